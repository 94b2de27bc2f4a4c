//! A pointer whose type has been forgotten.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// Has room for a wide pointer.
#[derive(Clone, Copy)]
pub(crate) struct AnyPointer(MaybeUninit<[*const (); 2]>);

impl AnyPointer {
    #[inline]
    pub fn new<T: ?Sized>(pointer: NonNull<T>) -> AnyPointer {
        const { assert!(size_of::<NonNull<T>>() <= size_of::<AnyPointer>()) };
        let mut room = MaybeUninit::<[*const (); 2]>::uninit();
        // SAFETY: it fits, and has a pointer's alignment.
        unsafe { room.as_mut_ptr().cast::<NonNull<T>>().write(pointer) };
        AnyPointer(room)
    }

    /// # Safety
    /// It must have been made from a pointer to a `T`.
    #[inline]
    pub unsafe fn get<T: ?Sized>(self) -> NonNull<T> {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ptr().cast::<NonNull<T>>().read() }
    }
}
