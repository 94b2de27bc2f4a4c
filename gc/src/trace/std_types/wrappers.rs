//! Types with a fixed number of parts.

use crate::Trace;
use crate::trace::walk::{Walk, impl_trace};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{BufReader, BufWriter, Cursor, LineWriter, Write};
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, ControlFlow, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::task::Poll;

impl_trace!(impl[T: Trace + ?Sized] for Box<T> => |boxed, walk| {
    walk.buffer(size_of_val::<T>(boxed));
    walk.deep(|walk| walk.field::<T>(boxed));
});

impl_trace!(impl[P: Trace] for Pin<P> => |pin, walk| {
    // SAFETY: `Pin<P>` has the layout of `P`, and tracing moves nothing. Going through `Deref`
    // would run a user's code.
    walk.field(unsafe { &*std::ptr::from_ref(pin).cast::<P>() })
});

impl_trace!(impl[T: Trace] for Option<T> => |option, walk| walk.optional(option.as_ref()));

impl_trace!(impl[T: Trace, E: Trace] for Result<T, E> => |result, walk| match result {
    Ok(value) => walk.field(value),
    Err(error) => walk.field(error),
});

impl_trace!(impl[B: Trace, C: Trace] for ControlFlow<B, C> => |flow, walk| match flow {
    ControlFlow::Break(value) => walk.field(value),
    ControlFlow::Continue(value) => walk.field(value),
});

impl_trace!(impl[B: ToOwned<Owned: Trace> + ?Sized] for Cow<'_, B> => |cow, walk| {
    if let Cow::Owned(owned) = cow {
        walk.field(owned);
    }
});

impl_trace!(impl[T: Trace] for Poll<T> => |poll, walk| {
    if let Poll::Ready(value) = poll {
        walk.field(value);
    }
});

impl_trace!(impl[T: Trace] for Bound<T> => |bound, walk| {
    if let Bound::Included(value) | Bound::Excluded(value) = bound {
        walk.field(value);
    }
});

impl_trace!(impl[T: Trace] for RangeInclusive<T> => |range, walk| {
    walk.field(range.start());
    walk.field(range.end());
});

macro_rules! structs {
    ($($name:ident { $($field:tt),+ })+) => {$(
        impl_trace!(impl[T: Trace] for $name<T> => |value, walk| {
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
        impl_trace!(impl[$($name: Trace,)* $next: Trace] for ($($name,)* $next,) => |tuple, walk| {
            $(walk.field(&tuple.$index);)*
            walk.field(&tuple.$next_index);
        });
        tuples!([$($name $index)* $next $next_index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl_trace!(impl[T: Trace] for Cursor<T> => |cursor, walk| walk.field(cursor.get_ref()));

impl_trace!(impl[R: Trace + ?Sized] for BufReader<R> => |reader, walk| {
    walk.buffer(reader.capacity());
    walk.field(reader.get_ref());
});

// These two flush when they drop, which runs the user's `write`.
impl_trace!(impl[W: Trace + Write + ?Sized] for BufWriter<W>, user_drop = true => |writer, walk| {
    walk.buffer(writer.capacity());
    walk.field(writer.get_ref());
});

impl_trace!(impl[W: Trace + Write] for LineWriter<W>, user_drop = true => |writer, walk| {
    walk.field(writer.get_ref())
});
