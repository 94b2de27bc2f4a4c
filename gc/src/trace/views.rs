//! Ways to see a field that is not `Trace` as something that is, and that hides no handle.

use super::{Trace, impl_trace};
use crate::heap::Seek;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::mem::needs_drop;
use std::sync::{Mutex, RwLock};

/// A value that is `Send`, and so holds no handle.
#[repr(transparent)]
pub struct Foreign<T: ?Sized>(T);

impl_trace! { impl[T: Send + ?Sized] for Foreign<T>, opaque = needs_drop::<T>(); }

/// It is `Trace` if `T` is a map whose keys are only `Send`, or an `Rc` or `Arc` of a [`Skipped`] type,
/// alone or inside std's wrappers.
#[repr(transparent)]
pub struct Lenient<T>(pub(super) T);

/// A type that the collector may look at in place of a `T`.
///
/// # Safety
/// It must be `T`, or a transparent wrapper of `T`.
pub unsafe trait View<T: ?Sized> {}

// SAFETY: it is `T`.
unsafe impl<T: ?Sized> View<T> for T {}
// SAFETY: it is a transparent wrapper.
unsafe impl<T: ?Sized> View<T> for Foreign<T> {}
// SAFETY: it is a transparent wrapper.
unsafe impl<T> View<T> for Lenient<T> {}

pub(super) union Cast<'a, T: ?Sized, V: ?Sized> {
    pub value: &'a T,
    pub view: &'a V,
}

#[inline(always)]
pub(super) fn view<T: ?Sized, V: View<T> + ?Sized>(value: &T) -> &V {
    // SAFETY: the two have one layout, by the rule of `View`.
    unsafe { Cast { value }.view }
}

#[inline(always)]
pub(super) fn with_foreign_key<'a, K, V>((key, value): (&'a K, &'a V)) -> (&'a Foreign<K>, &'a V) {
    (view(key), value)
}

impl_trace!(
    impl[K: Send, V: Trace] for Lenient<BTreeMap<K, V>>, allocates[Foreign<K>, V] => |map, walk| {
        walk.buffer_of::<(K, V)>(map.0.len());
        walk.entries(map.0.iter().map(with_foreign_key), Seek::Linked);
    }
);

/// A type that is marked `#[trace(skip)]`, which says that it holds no handle, or a cell of one.
pub trait Skipped {}

impl<T: Skipped + ?Sized> Skipped for Cell<T> {}
impl<T: Skipped + ?Sized> Skipped for RefCell<T> {}
impl<T: Skipped + ?Sized> Skipped for Mutex<T> {}
impl<T: Skipped + ?Sized> Skipped for RwLock<T> {}

impl_trace!(impl[T] for Lenient<Option<T>>, where [Lenient<T>: Trace], holds[Lenient<T>] => |option, walk| {
    walk.optional(option.0.as_ref().map(view::<T, Lenient<T>>))
});

impl_trace!(impl[T] for Lenient<Box<T>>, where [Lenient<T>: Trace], holds[Lenient<T>], allocates[] => |boxed, walk| {
    walk.buffer_of::<T>(1);
    walk.pointee(view::<T, Lenient<T>>(&boxed.0));
});

macro_rules! lists {
    ($($list:ident),+) => {$(
        impl_trace!(impl[T] for Lenient<$list<T>>, where [Lenient<T>: Trace], holds[Lenient<T>], allocates[] => |list, walk| {
            walk.buffer_of::<T>(list.0.capacity());
            walk.elements(list.0.iter().map(view::<T, Lenient<T>>), Seek::Scanning);
        });
    )+};
}

lists!(Vec, VecDeque);
