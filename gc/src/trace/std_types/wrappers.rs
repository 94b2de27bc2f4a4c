//! Types with a fixed number of parts.

use crate::trace::macros::impl_trace;
use crate::trace::{Facts, HidesNoHandle};
use crate::{Gc, Trace};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{BufReader, BufWriter, Cursor, LineWriter, Write};
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, ControlFlow, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

impl_trace!(
    impl[T: Trace + ?Sized] for Box<T>, allocates[], facts = Facts::unknown::<T>() => |boxed, walk| {
        walk.buffer(size_of_val::<T>(boxed));
        walk.pointee::<T>(boxed);
    }
);

/// A type that tracing may take a reference to, though it is pinned. One that is not `Unpin` may be a
/// suspended `async` block, whose borrows of itself a shared reference would invalidate.
#[diagnostic::on_unimplemented(
    message = "the collector cannot look inside a pinned `{Self}`, which is not `Unpin`",
    note = "keep its handles outside the pinned box; for a future, use `TracedFuture`, from `future!`",
    note = "if it holds no `Gc`, wrap the box in `Untraced`"
)]
pub trait ReadableWhenPinned {}

#[diagnostic::do_not_recommend]
impl<T: Unpin + ?Sized> ReadableWhenPinned for T {}

macro_rules! pinned {
    ($([$($bounds:tt)*] $pointer:ty;)+) => {$(
        impl_trace!(impl[T: $($bounds)* ?Sized] for Pin<$pointer>, holds[$pointer] => |pin, walk| {
            // SAFETY: `Pin<P>` has the layout of `P`, and tracing moves nothing.
            walk.inner(unsafe { &*std::ptr::from_ref(pin).cast::<$pointer>() })
        });
    )+};
}

pinned! {
    [ReadableWhenPinned + Trace +] Box<T>;
    [] Gc<T>;
    [] &'static T;
    [HidesNoHandle +] Rc<T>;
    [HidesNoHandle +] Arc<T>;
}

impl_trace!(impl[T: Trace] for Option<T>, holds[T] => |option, walk| walk.optional(option.as_ref()));

macro_rules! enums {
    ($([$($generics:tt)*] $ty:ty, holds $parts:tt: $($($variant:path)|+),+;)+) => {$(
        impl_trace!(impl[$($generics)*] for $ty, holds $parts => |this, walk| {
            walk.__variants::<Self>();
            $(if let $($variant(part))|+ = this {
                walk.part(part);
            })+
        });
    )+};
}

enums! {
    [T: Trace, E: Trace] Result<T, E>, holds[T, E]: Ok, Err;
    [B: Trace, C: Trace] ControlFlow<B, C>, holds[B, C]: ControlFlow::Break, ControlFlow::Continue;
    [B: ToOwned<Owned: Trace> + ?Sized] Cow<'_, B>, holds[B::Owned]: Cow::Owned;
    [T: Trace] Poll<T>, holds[T]: Poll::Ready;
    [T: Trace] Bound<T>, holds[T]: Bound::Included | Bound::Excluded;
}

impl_trace!(impl[T: Trace] for RangeInclusive<T>, holds[T] => |range, walk| {
    walk.part(range.start());
    walk.part(range.end());
});

macro_rules! structs {
    ($($name:ident { $($field:tt),+ })+) => {$(
        impl_trace!(impl[T: Trace] for $name<T>, holds[T] => |value, walk| {
            $(walk.part(&value.$field);)+
        });
    )+};
}

structs! {
    Range { start, end }
    RangeFrom { start }
    RangeTo { end }
    RangeToInclusive { end }
    Reverse { 0 }
    Wrapping { 0 }
    Saturating { 0 }
    AssertUnwindSafe { 0 }
}

/// Each prefix of the list.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($name:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        impl_trace!(impl[$($name: Trace,)* $next: Trace] for ($($name,)* $next,), holds[$($name,)* $next] => |tuple, walk| {
            $(walk.part(&tuple.$index);)*
            walk.part(&tuple.$next_index);
        });
        tuples!([$($name $index)* $next $next_index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl_trace!(impl[T: Trace] for Cursor<T>, holds[T] => |cursor, walk| walk.part(cursor.get_ref()));

impl_trace!(impl[R: Trace + ?Sized] for BufReader<R>, allocates[], facts = Facts::unknown::<R>() => |reader, walk| {
    walk.buffer(reader.capacity());
    walk.part(reader.get_ref());
});

// These two flush when they drop, which runs the user's `write`.
impl_trace!(impl[W: Trace + Write + ?Sized] for BufWriter<W>, allocates[], facts = Facts::unknown::<W>(), opaque = true => |writer, walk| {
    walk.buffer(writer.capacity());
    walk.part(writer.get_ref());
});

impl_trace!(impl[W: Trace + Write] for LineWriter<W>, holds[W], opaque = true => |writer, walk| {
    walk.part(writer.get_ref())
});
