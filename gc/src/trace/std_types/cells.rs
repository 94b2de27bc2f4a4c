//! Cells and locks. Contents that are borrowed exclusively are not reported, which makes their
//! handles roots. A shared borrow does not matter: its holder cannot run while a trace does.

use crate::Trace;
use crate::heap::Access;
use crate::trace::{Facts, Walk, impl_trace};
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::needs_drop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, OnceLock, RwLock, TryLockError, TryLockResult};

impl_trace!(impl[T: Trace + ?Sized] for Cell<T>, facts = Facts::unknown::<T>(), inline(always) => |cell, walk| {
    walk.cell(#[inline(always)] |walk| walk.inner(peek(cell)))
});

/// Only for tracing.
#[inline]
pub(in crate::trace) fn peek<T: ?Sized>(cell: &Cell<T>) -> &T {
    // SAFETY: a `Cell` is confined to this thread, and tracing changes nothing, so nothing writes
    // to it while this reference lasts.
    unsafe { &*cell.as_ptr() }
}

impl_trace!(impl[T: Trace + ?Sized] for RefCell<T>, facts = Facts::unknown::<T>(), inline(always) => |cell, walk| {
    match try_peek(cell) {
        Some(contents) => walk.cell(#[inline(always)] |walk| walk.inner(contents)),
        None => walk.unseen::<T>(),
    }
});

/// Only for tracing. `None` while the cell is mutably borrowed.
#[inline]
pub(in crate::trace) fn try_peek<T: ?Sized>(cell: &RefCell<T>) -> Option<&T> {
    // SAFETY: tracing changes nothing, so no mutable borrow starts while this reference lasts.
    unsafe { cell.try_borrow_unguarded() }.ok()
}

macro_rules! cells_and_locks {
    ($($cell:ident, $lock:ident;)+) => {$(
        impl_trace!(impl[T: Trace] for $cell<T>, holds[T] => |cell, walk| {
            walk.cell(#[inline(always)] |walk| walk.optional(cell.get()))
        });
        impl_trace!(impl[T: Trace + ?Sized] for $lock<T>, facts = Facts::unknown::<T>() => |lock, walk| {
            locked(walk, lock, |contents| contents)
        });
    )+};
}

cells_and_locks! {
    OnceCell, Mutex;
    OnceLock, RwLock;
}

pub(in crate::trace) trait Lock<T: ?Sized> {
    /// Calls `read` with the lock held, and says so, if that takes no waiting.
    fn try_with(&self, read: impl FnMut(&T, Access)) -> bool;
}

impl<T: ?Sized> Lock<T> for Mutex<T> {
    fn try_with(&self, mut read: impl FnMut(&T, Access)) -> bool {
        holding(self.try_lock(), |guard| read(guard, Access::Exclusive))
    }
}

impl<T: ?Sized> Lock<T> for RwLock<T> {
    fn try_with(&self, mut read: impl FnMut(&T, Access)) -> bool {
        holding(self.try_write(), |guard| read(guard, Access::Exclusive))
            || holding(self.try_read(), |guard| read(guard, Access::Shared))
    }
}

fn holding<Guard>(attempt: TryLockResult<Guard>, read: impl FnOnce(&Guard)) -> bool {
    let guard = match attempt {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return false,
    };
    // A guard that drops during unwinding would poison the lock.
    let outcome = catch_unwind(AssertUnwindSafe(|| read(&guard)));
    drop(guard);
    outcome.map_or_else(|panic| resume_unwind(panic), |()| true)
}

/// Describes a lock's contents, if they can be had without waiting.
///
/// Another thread can make two calls differ only if the contents are `Send`, and so hold no handle.
#[inline]
pub(in crate::trace) fn locked<T: ?Sized, View: Trace + ?Sized>(
    walk: &mut Walk<'_>,
    lock: &(impl Lock<T> + ?Sized),
    view: impl Fn(&T) -> &View,
) {
    let describe = |contents: &T, access| {
        let outside = walk.visitor().map(|visitor| visitor.lock(access));
        walk.cell(|walk| walk.part(view(contents)));
        if let Some((visitor, outside)) = walk.visitor().zip(outside) {
            visitor.scope = outside;
        }
    };
    if needs_drop::<T>() && !lock.try_with(describe) {
        walk.unseen::<T>();
    }
}
