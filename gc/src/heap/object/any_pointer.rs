//! A pointer whose type has been forgotten.

use std::mem::MaybeUninit;

/// Has room for a wide pointer.
pub(crate) type AnyPointer = MaybeUninit<[*const (); 2]>;

/// Converts between the two, with no function to compile for each type. `any` can always be read, and
/// `typed` if the pointer was made as that type.
#[repr(C)]
pub(crate) union Erased<T: ?Sized> {
    pub typed: *const T,
    pub any: AnyPointer,
}
