//! Owners that share their contents. They cannot report a handle, so they must hold none.

use crate::trace::views::{Lenient, Skipped};
use crate::trace::{HidesNoHandle, Walk, impl_trace};
use std::mem::needs_drop;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender};

/// A payload below this size is not worth the read of its count, and a division.
const SMALL_PAYLOAD: usize = 64;

/// Describes a payload, of which each of its owners counts an equal part.
#[inline]
fn shared<T: ?Sized>(walk: &mut Walk<'_>, payload: &T, owners: impl FnOnce() -> usize) {
    let bytes = size_of_val(payload);
    let counts = bytes >= SMALL_PAYLOAD || matches!(walk, Walk::Name(_));
    walk.buffer(if counts { bytes / owners().max(1) } else { 0 });
}

macro_rules! counted {
    ($($pointer:ident),+) => {$(
        impl_trace!(
            impl[T: HidesNoHandle + ?Sized] for $pointer<T>, allocates[], opaque = needs_drop::<T>()
            => |this, walk| shared::<T>(walk, this, || $pointer::strong_count(this))
        );
        impl_trace!(
            impl[T: Skipped + ?Sized] for Lenient<$pointer<T>>, allocates[], opaque = needs_drop::<T>()
            => |Lenient(this), walk| {
                shared::<T>(walk, this, || $pointer::strong_count(this));
                walk.hidden::<$pointer<T>>();
            }
        );
    )+};
}

counted!(Rc, Arc);

macro_rules! channels {
    ($($end:ident),+) => {$(
        impl_trace!(impl[T: HidesNoHandle] for $end<T>, opaque = needs_drop::<T>() => |_, _walk| {});
    )+};
}

channels!(Sender, SyncSender, Receiver);
