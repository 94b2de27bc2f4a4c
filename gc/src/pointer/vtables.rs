//! The vtable of each type, and how it finds the value in an object.
//!
//! The header has no room for a length or a trait object's metadata. So an object that is made from
//! an unsized value ends in a *trailer*: a wide pointer to its own value. A type with nothing to drop
//! owns no handle either, and needs none.

use super::callback::expansion::Site;
use crate::Trace;
use crate::collector::release;
use crate::heap::{Block, Object, Visitor, Vtable};
use crate::trace::{Sealed, Walk};
use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::mem::{needs_drop, transmute_copy};
use std::ptr::NonNull;

pub(super) const fn is_wide<T: ?Sized>() -> bool {
    size_of::<NonNull<T>>() > size_of::<NonNull<u8>>()
}

const fn has_trailer<T: ?Sized>() -> bool {
    is_wide::<T>() && needs_drop::<T>()
}

/// The room for a `T` with this layout. `None` if no allocation can be that large.
pub(super) fn block_for<T: ?Sized>(value: Layout) -> Option<Block> {
    match has_trailer::<T>() {
        true => Block::for_value(value.extend(Layout::new::<NonNull<T>>()).ok()?.0),
        false => Block::for_value(value),
    }
}

/// # Safety
/// The object's block must have come from `block_for::<T>`, and `T` must have a trailer.
unsafe fn trailer<T: ?Sized>(object: Object) -> NonNull<NonNull<T>> {
    // SAFETY: the block has room for it after the value, and its end is aligned to a pointer.
    unsafe { object.end().cast().sub(1) }
}

/// # Safety
/// The block of `value`'s object must have come from `block_for::<T>`.
#[inline(always)]
pub(super) unsafe fn write_trailer<T: ?Sized>(value: NonNull<T>) {
    if has_trailer::<T>() {
        // SAFETY: the caller's promise.
        unsafe { trailer(Object::of(value)).write(value) };
    }
}

/// `None` for unsized plain data.
///
/// # Safety
/// The object must have been made for a `T`.
#[inline(always)]
unsafe fn locate<T: ?Sized>(object: Object) -> Option<NonNull<T>> {
    if has_trailer::<T>() {
        // SAFETY: it was written when the object was made.
        Some(unsafe { trailer(object).read() })
    } else if is_wide::<T>() {
        None
    } else {
        // SAFETY: a pointer that is not wide is only an address.
        Some(unsafe { transmute_copy(&object.value::<u8>()) })
    }
}

/// # Safety
/// The object must hold an intact `T`, which is not mutably borrowed.
#[inline(always)]
unsafe fn borrow<'a, T: ?Sized>(object: Object) -> Option<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { locate::<T>(object).map(|value| value.as_ref()) }
}

const fn functions<T: Trace + ?Sized + 'static>() -> Vtable {
    Vtable {
        trace: trace::<T, false>,
        trace_named: trace::<T, true>,
        drop_value: drop_value::<T>,
        release: None,
        type_name: type_name::<T>,
        type_id: type_id::<T>,
    }
}

#[inline(always)]
pub(super) fn vtable<T: Trace + ?Sized + 'static>() -> &'static Vtable {
    const { &functions::<T>() }
}

/// For the object behind a `Closure` or a `TracedFuture`, which is named by where it was written.
#[inline(always)]
pub(super) fn callback_vtable<T: Trace + 'static, S: Site>() -> &'static Vtable {
    const {
        &Vtable {
            // SAFETY: the vtable's contract.
            release: Some(|object| unsafe { release(object.value::<T>()) }),
            type_name: || S::NAME,
            ..functions::<T>()
        }
    }
}

/// For a type that need not be `Trace`.
#[inline(always)]
pub(super) fn untraced_vtable<T: 'static>() -> &'static Vtable {
    const {
        &Vtable {
            trace: |_, visitor| visitor.saw_user_drop |= needs_drop::<T>(),
            trace_named: |_, visitor| Walk::Name(visitor).hidden::<T>(),
            release: None,
            drop_value: drop_value::<T>,
            type_name: type_name::<T>,
            type_id: |_| TypeId::of::<T>(),
        }
    }
}

unsafe fn trace<T: Trace + ?Sized, const IS_NAMED: bool>(object: Object, visitor: &mut Visitor) {
    // SAFETY: the vtable's contract.
    match unsafe { borrow::<T>(object) } {
        Some(value) if IS_NAMED => Walk::Name(visitor).inner(value),
        Some(value) => Walk::Trace(visitor).inner(value),
        None => {}
    }
}

unsafe fn drop_value<T: ?Sized>(object: Object) {
    // SAFETY: the vtable's contract.
    unsafe { locate::<T>(object).map(|value| value.drop_in_place()) };
}

unsafe fn type_id<T: Trace + ?Sized + 'static>(object: Object) -> TypeId {
    // SAFETY: the vtable's contract.
    unsafe { borrow::<T>(object) }.map_or(TypeId::of::<T>(), |value| T::__type_id(value, Sealed))
}
