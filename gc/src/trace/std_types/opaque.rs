//! Iterators, lazy cells and trait objects, which show some of what they hold, or none of it.

use crate::Trace;
use crate::trace::macros::impl_trace;
use crate::trace::{HidesNoHandle, Sealed};
use std::any::{Any, TypeId};
use std::cell::LazyCell;
use std::error::Error;
use std::iter::Peekable;
use std::mem::needs_drop;
use std::sync::LazyLock;
use std::{array, fmt, io, vec};

impl_trace!(impl[T: Trace] for vec::IntoIter<T>, allocates[T] => |rest, walk| {
    walk.buffer_of::<T>(rest.len());
    walk.allocated_slice(rest.as_slice());
});

impl_trace!(impl[T: Trace, const N: usize] for array::IntoIter<T, N>, holds[T] => |rest, walk| {
    walk.inner::<[_]>(rest.as_slice())
});

impl_trace!(
    impl[I: Iterator<Item: HidesNoHandle> + HidesNoHandle] for Peekable<I>, opaque = needs_drop::<Self>()
    => |_, _walk| {}
);

/// Stands in for `LazyCell::get` and `LazyLock::get` before Rust 1.94, where they are unstable.
#[allow(dead_code, reason = "newer compilers choose the inherent function")]
trait Unreadable<T> {
    fn get(_: &Self) -> Option<&T> {
        None
    }
}

macro_rules! lazy {
    ($($lazy:ident),+) => {$(
        impl<T, F> Unreadable<T> for $lazy<T, F> {}

        impl_trace!(
            impl[T: Trace, F: FnOnce() -> T + HidesNoHandle] for $lazy<T, F>, holds[T], opaque = needs_drop::<F>()
            => |lazy, walk| {
                #[allow(unstable_name_collisions, clippy::incompatible_msrv)]
                let value = $lazy::get(lazy);
                if value.is_some() || can_read_lazy_values() {
                    walk.cell(|walk| walk.optional(value));
                } else {
                    walk.unseen::<T>();
                    walk.hidden::<Self>();
                }
            }
        );
    )+};
}

lazy!(LazyCell, LazyLock);

#[inline]
#[allow(unstable_name_collisions, clippy::incompatible_msrv)]
fn can_read_lazy_values() -> bool {
    let cell = LazyCell::new(|| ());
    LazyCell::force(&cell);
    LazyCell::get(&cell).is_some()
}

/// Implements `Trace` for an object of each trait that is `Send`, and so holds no handle.
macro_rules! trait_objects {
    ($($trait:path),+; $lifetime:lifetime $items:tt) => {$(
        trait_objects!(@one dyn $trait + Send + $lifetime, $items);
        trait_objects!(@one dyn $trait + Send + Sync + $lifetime, $items);
    )+};
    (@one $object:ty, $items:tt) => {
        impl_trace!(#[diagnostic::do_not_recommend] impl[] for $object, opaque = true => |_, _walk| {}, $items);
    };
}

trait_objects!(Error, fmt::Debug, fmt::Display, fmt::Write, io::BufRead, io::Read, io::Write; '_ {});

trait_objects!(Any; 'static {
    fn __type_id(&self, _: Sealed) -> TypeId {
        Any::type_id(self)
    }
});
