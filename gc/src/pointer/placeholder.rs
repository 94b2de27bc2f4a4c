//! Objects that have handles before they have a value, which is how a cycle is read from a file.

use super::construct::Unborn;
use super::vtables::write_trailer;
use crate::collector::with_heap;
use crate::trace::role_for;
use crate::{ExternalBytes, Gc, Trace};
use std::alloc::Layout;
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
    unsafe fn from_unborn(unborn: Unborn, value: NonNull<T>) -> Self {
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

    pub fn handle(&self) -> Gc<T> {
        self.handle.clone()
    }

    pub fn into_handle(self) -> Gc<T> {
        self.handle
    }

    /// # Safety
    /// `write` must initialise the whole value, and run no user code.
    unsafe fn fill_with(&self, write: impl FnOnce(NonNull<T>)) {
        assert!(
            Gc::try_deref(&self.handle).is_none(),
            "a placeholder is filled once"
        );
        write(Gc::pointer(&self.handle));
        self.charge.set(0);
        let object = Gc::object(&self.handle);
        with_heap(|heap| {
            // SAFETY: the value has just been written.
            unsafe { heap.fill_placeholder(object) };
            object.assign(role_for::<T>(&self.handle));
            heap.record_buffers(object, T::__owned_bytes(&self.handle));
        });
    }
}

impl<T: Trace + 'static> Placeholder<T> {
    pub fn new() -> Result<Self, String> {
        let unborn = Unborn::try_for::<T>(Some(Layout::new::<T>()))?;
        let value = unborn.place();
        // SAFETY: it was made for a `T`.
        Ok(unsafe { Placeholder::from_unborn(unborn, value) })
    }

    pub fn fill(&self, value: T) {
        // SAFETY: the place is for a `T`, and holds none yet.
        unsafe { self.fill_with(|place| place.write(value)) };
    }
}

impl<T: Trace + 'static> Placeholder<[T]> {
    pub fn with_length(length: usize) -> Result<Self, String> {
        let unborn = Unborn::try_for::<[T]>(Layout::array::<T>(length).ok())?;
        let value = NonNull::slice_from_raw_parts(unborn.place(), length);
        // SAFETY: it was made for a slice of this length.
        Ok(unsafe { Placeholder::from_unborn(unborn, value) })
    }

    pub fn length(&self) -> usize {
        Gc::pointer(&self.handle).len()
    }

    pub fn fill_slice(&self, mut items: Vec<T>) {
        assert_eq!(items.len(), self.length());
        // SAFETY: the place is for that many, and the vector forgets them once they have moved.
        unsafe {
            self.fill_with(|place| {
                let first = place.cast::<T>().as_ptr();
                first.copy_from_nonoverlapping(items.as_ptr(), items.len());
                items.set_len(0);
            });
        }
    }
}

/// A string type: a copy of its bytes is a value of its own.
pub(crate) trait Text: Trace + 'static {}

impl Text for str {}
impl Text for std::path::Path {}
impl Text for std::ffi::CStr {}
impl Text for std::ffi::OsStr {}

impl<T: ?Sized> Gc<T> {
    /// Like `Gc::from`, but a full heap is an error, as everywhere else in reading.
    pub(crate) fn try_copy(text: &T) -> Result<Gc<T>, String>
    where
        T: Text,
    {
        let unborn = Unborn::try_for::<T>(Some(Layout::for_value(text)))?;
        // SAFETY: it was made for this value, which is plain data.
        Ok(unsafe { unborn.move_in(NonNull::from(text)) })
    }
}
