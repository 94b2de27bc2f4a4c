//! Owners that share their contents. They report no handle, but may be the last to drop one.

use crate::trace::macros::impl_trace;
use crate::trace::type_tests::is_same;
use crate::trace::walk::Walk;
use std::mem::needs_drop;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender};

macro_rules! counted {
    ($($pointer:ident),+) => {$(
        impl_trace!(
            impl[T: ?Sized] for $pointer<T>, holds[],
            user_drop = needs_drop::<T>() && !is_bytes::<T>() => |shared, walk| {
                walk.shared_buffer(payload::<T>(shared), || $pointer::strong_count(shared));
                walk.hidden::<Self, T>();
            }
        );
    )+};
}

counted!(Rc, Arc);

macro_rules! channels {
    ($($end:ident),+) => {$(
        impl_trace!(
            impl[T] for $end<T>, holds[], user_drop = needs_drop::<T>()
            => |_end, walk| walk.hidden::<Self, T>()
        );
    )+};
}

channels!(Sender, SyncSender, Receiver);

#[inline]
fn is_bytes<T: ?Sized>() -> bool {
    is_same::<T, String>() || is_same::<T, Vec<u8>>()
}

/// The size of a shared value. It need not be `Trace`, so only the commonest buffers are known.
#[inline]
fn payload<T: ?Sized>(value: &T) -> usize {
    let buffer = if let Some(text) = downcast::<T, String>(value) {
        text.capacity()
    } else {
        downcast::<T, Vec<u8>>(value).map_or(0, Vec::capacity)
    };
    size_of_val(value) + buffer
}

#[inline]
fn downcast<T: ?Sized, U: Bytes>(value: &T) -> Option<&U> {
    // SAFETY: the types differ in nothing but lifetimes, of which `U` has none.
    is_same::<T, U>().then(|| unsafe { &*std::ptr::from_ref(value).cast() })
}

/// Buffers whose types have no lifetime in them.
trait Bytes {}
impl Bytes for String {}
impl Bytes for Vec<u8> {}
