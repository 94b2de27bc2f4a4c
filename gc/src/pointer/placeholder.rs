//! Objects that have handles before they have a value, which is how a cycle is made with no cell.

use super::construct::Unborn;
use super::enrol::enrol;
use super::vtables::write_trailer;
use crate::collector::with_heap;
use crate::heap::Role;
use crate::{ExternalBytes, Gc, Trace};
use std::ptr::NonNull;

/// Its handles are dead until it is filled. It is a root, so nothing else can make them dead.
pub(crate) struct Placeholder<T: ?Sized> {
    handle: Gc<T>,
    /// It is not live until it is filled, but the heap's limit must count it.
    charge: ExternalBytes,
}

impl<T: Trace + ?Sized + 'static> Placeholder<T> {
    /// # Safety
    /// `unborn` must have been made for a `T`, and `value` must be the place for it.
    pub(super) unsafe fn from_unborn(unborn: Unborn, value: NonNull<T>) -> Self {
        let object = unborn.into_object();
        // SAFETY: an unborn object has neither a value nor a handle.
        with_heap(|heap| unsafe { heap.make_placeholder(object) });
        // SAFETY: the caller's promise. A placeholder starts with one count, which is this handle's.
        let handle = unsafe {
            write_trailer(value);
            Gc::adopt(value)
        };
        let charge = ExternalBytes::new(object.bytes());
        Placeholder { handle, charge }
    }

    pub fn handle(&self) -> &Gc<T> {
        &self.handle
    }

    pub fn into_handle(self) -> Gc<T> {
        self.handle
    }

    /// # Safety
    /// `write` must initialise the whole value, and run no user code.
    pub(super) unsafe fn fill_with(&self, write: impl FnOnce(NonNull<T>)) {
        assert!(
            Gc::try_deref(&self.handle).is_none(),
            "a placeholder is filled once"
        );
        write(Gc::pointer(&self.handle));
        self.charge.set(0);
        let object = Gc::object(&self.handle);
        // SAFETY: the value has just been written.
        with_heap(|heap| unsafe { heap.fill_placeholder(object) });
        enrol::<T>(object, &self.handle);
        // Reading a graph may give it another value. No frozen object points at it, since it was dead.
        if object.is(Role::Frozen) {
            object.watch();
        }
    }
}

impl<T: Trace + 'static> Placeholder<T> {
    pub fn fill(&self, value: T) {
        // SAFETY: the place is for a `T`, and holds none yet.
        unsafe { self.fill_with(|place| place.write(value)) };
    }
}
