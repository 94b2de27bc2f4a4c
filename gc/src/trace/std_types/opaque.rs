//! Iterators, lazy cells and trait objects, which show some of what they hold, or none of it.

use crate::Trace;
use crate::trace::Sealed;
use crate::trace::macros::impl_trace;
use crate::trace::walk::Walk;
use std::any::{Any, TypeId};
use std::cell::LazyCell;
use std::error::Error;
use std::iter::Peekable;
use std::mem::needs_drop;
use std::sync::LazyLock;
use std::{array, fmt, io, vec};

impl_trace!(impl[T: Trace] for vec::IntoIter<T>, holds[T] => |rest, walk| {
    walk.buffer_of::<T>(rest.len());
    walk.slice(rest.as_slice());
});

impl_trace!(impl[T: Trace, const N: usize] for array::IntoIter<T, N>, holds[T] => |rest, walk| {
    walk.slice(rest.as_slice())
});

impl_trace!(
    impl[I: Iterator] for Peekable<I>, holds[], user_drop = needs_drop::<Self>()
    => |_iterator, walk| walk.hidden::<Self, Self>()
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
            impl[T: Trace, F: FnOnce() -> T] for $lazy<T, F>, holds[T], user_drop = needs_drop::<F>()
            => |lazy, walk| {
                #[allow(unstable_name_collisions, clippy::incompatible_msrv)]
                let value = $lazy::get(lazy);
                match value {
                    Some(value) => walk.field(value),
                    None if can_read_lazy_values() => walk.hidden::<Self, F>(),
                    None => {
                        walk.unseen::<T>();
                        walk.hidden::<Self, Self>();
                    }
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

/// Implements `Trace` for an object of each trait, with and without the auto traits.
macro_rules! trait_objects {
    ($($trait:path),+; $lifetime:lifetime $items:tt) => {$(
        trait_objects!(@one dyn $trait + $lifetime, $items);
        trait_objects!(@one dyn $trait + Send + $lifetime, $items);
        trait_objects!(@one dyn $trait + Send + Sync + $lifetime, $items);
    )+};
    (@one $object:ty, $items:tt) => {
        impl_trace!(
            impl[] for $object, holds[], user_drop = true
            => |_object, walk| walk.hidden::<Self, Self>(), $items
        );
    };
}

trait_objects!(Error, fmt::Debug, fmt::Display, fmt::Write, io::BufRead, io::Read, io::Write; '_ {});

trait_objects!(Any; 'static {
    fn __type_id(&self, _: Sealed) -> TypeId {
        Any::type_id(self)
    }
});
