//! Objects that have handles before they have a value, which is how a cycle is made with no cell.

use super::construct::Unborn;
use super::enrol::{enrol, enrol_attachments};
use super::vtables::write_trailer;
use crate::collector::{releasing, with_heap};
use crate::heap::{Object, Role};
use crate::trace::appraise;
use crate::{ExternalBytes, Gc, Trace};
use std::alloc::Layout;
use std::ptr::NonNull;

/// Its handles are dead until it is filled. It is a root, so nothing else can make them dead.
pub(crate) struct Placeholder<T: ?Sized> {
    /// It is first, so that it drops while the handle keeps the slot.
    _attachments: Attachments,
    handle: Gc<T>,
    /// It is not live until it is filled, but the heap's limit must count it.
    charge: ExternalBytes,
}

/// Drops the finalizer and the `WeakMap` entries of a placeholder that is never filled.
struct Attachments(Object);

impl Drop for Attachments {
    #[inline]
    fn drop(&mut self) {
        if self.0.is(Role::Unborn) {
            self.0.stop_waiting();
            releasing(|heap| heap.drop_attachments(self.0));
        }
    }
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
        Placeholder {
            _attachments: Attachments(object),
            handle,
            charge,
        }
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
        enrol(object, appraise::<T>(&self.handle));
        // Reading a graph may give it another value. No frozen object points at it, since it was dead.
        if object.is(Role::Frozen) {
            object.watch();
        }
        if object.record().is_some() {
            enrol_attachments(object);
        }
    }
}

impl<T: Trace + 'static> Placeholder<T> {
    pub fn fill(&self, value: T) {
        // SAFETY: the place is for a `T`, and holds none yet.
        unsafe { self.fill_with(|place| place.write(value)) };
    }
}

impl<T: Trace + 'static> Gc<T> {
    /// Makes a value that holds a `Gc` to itself, with no cell and no `Option`.
    ///
    /// The handle that `make` is given is [dead](Gc#dead-handles) until this call returns: it may be
    /// cloned, stored and downgraded, but not followed. If `make` panics, it stays dead for ever.
    /// It may be given a finalizer, and be a [`WeakMap`](crate::WeakMap)'s key. A panic drops both unused.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`], and if `make` does.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace};
    ///
    /// #[derive(Trace)]
    /// struct Ring {
    ///     number: u8,
    ///     next: Gc<Ring>,
    /// }
    ///
    /// let first = Gc::new_cyclic_strong(|first: &Gc<Ring>| {
    ///     let second = Gc::new(Ring { number: 2, next: first.clone() });
    ///     Ring { number: 1, next: second }
    /// });
    /// assert_eq!(first.next.next.number, 1);
    ///
    /// drop(first);
    /// assert_eq!(gc::collect().objects_freed, 2);
    /// ```
    #[track_caller]
    pub fn new_cyclic_strong<F: FnOnce(&Gc<T>) -> T>(make: F) -> Gc<T> {
        let unborn = Unborn::for_layout::<T>(Layout::new::<T>());
        let place = unborn.place();
        // SAFETY: it was made for a `T`.
        let placeholder = unsafe { Placeholder::from_unborn(unborn, place) };
        placeholder.fill(make(placeholder.handle()));
        placeholder.into_handle()
    }
}
