//! Ways to see a field that is not `Trace` as something that is, and that hides no handle.

use super::std_types::{locked, peek, shared, try_peek};
use super::{Facts, Trace, impl_trace};
use crate::heap::Seek;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::mem::needs_drop;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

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
fn view<T: ?Sized, V: View<T> + ?Sized>(value: &T) -> &V {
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

macro_rules! counted {
    ($($pointer:ident),+) => {$(
        impl_trace!(
            impl[T: Skipped + ?Sized] for Lenient<$pointer<T>>, allocates[], opaque = needs_drop::<T>()
            => |this, walk| {
                shared::<T>(walk, &this.0, || $pointer::strong_count(&this.0));
                walk.hidden::<$pointer<T>>();
            }
        );
    )+};
}

counted!(Rc, Arc);

macro_rules! wrappers {
    ($($($wrapper:ident),+ $(+ $facts:ident)? => |$value:ident, $walk:ident| $description:expr;)+) => {
        $(wrappers!(@each [$($wrapper)+] Facts::NONE $(| Facts::$facts)?, $value, $walk, $description);)+
    };
    (@each [$($wrapper:ident)+] $facts:expr, $value:ident, $walk:ident, $description:expr) => {$(
        impl_trace!(
            impl[T] for Lenient<$wrapper<T>>, where [Lenient<T>: Trace], holds[Lenient<T>],
            facts = $facts => |Lenient($value), $walk| $description
        );
    )+};
}

#[inline(always)]
fn lenient<T>(value: &T) -> &Lenient<T> {
    view(value)
}

wrappers! {
    Option => |option, walk| walk.optional(option.as_ref().map(lenient));
    OnceCell, OnceLock => |cell, walk| walk.cell(|walk| walk.optional(cell.get().map(lenient)));
    Cell => |cell, walk| walk.cell(|walk| walk.part(lenient(peek(cell))));
    RefCell => |cell, walk| match try_peek(cell) {
        Some(contents) => walk.cell(|walk| walk.part(lenient(contents))),
        None => walk.unseen::<T>(),
    };
    Mutex, RwLock => |lock, walk| locked(walk, lock, lenient);
    Box + BUFFERS => |boxed, walk| {
        walk.buffer_of::<T>(1);
        walk.pointee(lenient::<T>(boxed));
    };
    Vec, VecDeque + BUFFERS => |list, walk| {
        walk.buffer_of::<T>(list.capacity());
        walk.elements(list.iter().map(lenient), Seek::Scanning);
    };
}
