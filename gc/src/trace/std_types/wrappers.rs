//! Types with a fixed number of parts.

use crate::Trace;
use crate::trace::contents::pointee_may_hold;
use crate::trace::macros::impl_trace;
use crate::trace::walk::Walk;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{BufReader, BufWriter, Cursor, LineWriter, Write};
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, ControlFlow, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::task::Poll;

impl_trace!(impl[T: Trace + ?Sized] for Box<T>, holds[?T],
    ask = |boxed, sought| pointee_may_hold::<T>(boxed, sought)
    => |boxed, walk| {
        walk.buffer(size_of_val::<T>(boxed));
        walk.pointee::<T>(boxed);
    }
);

impl_trace!(impl[P: Trace] for Pin<P>, holds[P] => |pin, walk| {
    // SAFETY: `Pin<P>` has the layout of `P`, and tracing moves nothing. Going through `Deref`
    // would run a user's code.
    walk.field(unsafe { &*std::ptr::from_ref(pin).cast::<P>() })
});

impl_trace!(impl[T: Trace] for Option<T>, holds[T] => |option, walk| walk.optional(option.as_ref()));

impl_trace!(impl[T: Trace, E: Trace] for Result<T, E>, holds[T, E] => |result, walk| match result {
    Ok(value) => walk.field(value),
    Err(error) => walk.field(error),
});

impl_trace!(impl[B: Trace, C: Trace] for ControlFlow<B, C>, holds[B, C] => |flow, walk| match flow {
    ControlFlow::Break(value) => walk.field(value),
    ControlFlow::Continue(value) => walk.field(value),
});

impl_trace!(impl[B: ToOwned<Owned: Trace> + ?Sized] for Cow<'_, B>, holds[B::Owned] => |cow, walk| {
    if let Cow::Owned(owned) = cow {
        walk.field(owned);
    }
});

impl_trace!(impl[T: Trace] for Poll<T>, holds[T] => |poll, walk| {
    if let Poll::Ready(value) = poll {
        walk.field(value);
    }
});

impl_trace!(impl[T: Trace] for Bound<T>, holds[T] => |bound, walk| {
    if let Bound::Included(value) | Bound::Excluded(value) = bound {
        walk.field(value);
    }
});

impl_trace!(impl[T: Trace] for RangeInclusive<T>, holds[T] => |range, walk| {
    walk.field(range.start());
    walk.field(range.end());
});

macro_rules! structs {
    ($($name:ident { $($field:tt),+ })+) => {$(
        impl_trace!(impl[T: Trace] for $name<T>, holds[T] => |value, walk| {
            $(walk.field(&value.$field);)+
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
            $(walk.field(&tuple.$index);)*
            walk.field(&tuple.$next_index);
        });
        tuples!([$($name $index)* $next $next_index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl_trace!(impl[T: Trace] for Cursor<T>, holds[T] => |cursor, walk| walk.field(cursor.get_ref()));

impl_trace!(impl[R: Trace + ?Sized] for BufReader<R>, holds[?R] => |reader, walk| {
    walk.buffer(reader.capacity());
    walk.field(reader.get_ref());
});

// These two flush when they drop, which runs the user's `write`.
impl_trace!(impl[W: Trace + Write + ?Sized] for BufWriter<W>, holds[?W], user_drop = true => |writer, walk| {
    walk.buffer(writer.capacity());
    walk.field(writer.get_ref());
});

impl_trace!(impl[W: Trace + Write] for LineWriter<W>, holds[W], user_drop = true => |writer, walk| {
    walk.field(writer.get_ref())
});
