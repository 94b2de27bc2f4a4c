//! Cells and locks. Contents that are borrowed exclusively are not reported, which makes their
//! handles roots. A shared borrow does not matter: its holder cannot run while a trace does.

use crate::Trace;
use crate::trace::macros::impl_trace;
use crate::trace::walk::Walk;
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::needs_drop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, OnceLock, RwLock, TryLockError, TryLockResult};

impl_trace!(impl[T: Trace + ?Sized] for Cell<T>, holds[?T],
    ask = |cell, sought| peek(cell).__value_may_hold(sought)
    => |cell, walk| walk.field(peek(cell))
);

/// Only for tracing.
#[inline]
pub(in crate::trace) fn peek<T: ?Sized>(cell: &Cell<T>) -> &T {
    // SAFETY: a `Cell` is confined to this thread, and tracing changes nothing, so nothing writes
    // to it while this reference lasts.
    unsafe { &*cell.as_ptr() }
}

impl_trace!(impl[T: Trace + ?Sized] for RefCell<T>, holds[?T],
    ask = |cell, sought| try_peek(cell).is_none_or(|contents| contents.__value_may_hold(sought))
    => |cell, walk| match try_peek(cell) {
        Some(contents) => walk.field(contents),
        None => walk.unseen::<T>(),
    }
);

/// Only for tracing. `None` while the cell is mutably borrowed.
#[inline]
pub(in crate::trace) fn try_peek<T: ?Sized>(cell: &RefCell<T>) -> Option<&T> {
    // SAFETY: tracing changes nothing, so no mutable borrow starts while this reference lasts.
    unsafe { cell.try_borrow_unguarded() }.ok()
}

impl_trace!(impl[T: Trace] for OnceCell<T>, holds[T] => |cell, walk| walk.optional(cell.get()));
impl_trace!(impl[T: Trace] for OnceLock<T>, holds[T] => |cell, walk| walk.optional(cell.get()));

impl_trace!(impl[T: Trace + ?Sized] for Mutex<T>, holds[?T] => |lock, walk| {
    locked(walk, || lock.try_lock(), |contents| contents)
});
impl_trace!(impl[T: Trace + ?Sized] for RwLock<T>, holds[?T] => |lock, walk| {
    locked(walk, || lock.try_read(), |contents| contents)
});

/// Describes a lock's contents, if they can be had without waiting.
///
/// Another thread can make two calls differ only if the contents are `Send`, and so hold no handle.
#[inline]
pub(in crate::trace) fn locked<T: ?Sized, View: Trace + ?Sized, Guard: Deref<Target = T>>(
    walk: &mut impl Walk,
    try_lock: impl FnOnce() -> TryLockResult<Guard>,
    view: impl FnOnce(&T) -> &View,
) {
    if !needs_drop::<T>() {
        return;
    }
    let guard = match try_lock() {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return walk.unseen::<T>(),
    };
    // A guard that drops during unwinding would poison the lock.
    let outcome = catch_unwind(AssertUnwindSafe(|| walk.field(view(&guard))));
    drop(guard);
    if let Err(panic) = outcome {
        resume_unwind(panic);
    }
}
