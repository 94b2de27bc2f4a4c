//! Cells and locks. Contents that are borrowed exclusively are not reported, which makes their
//! handles roots. A shared borrow does not matter: its holder cannot run while a trace does.

use crate::Trace;
use crate::heap::Access;
use crate::trace::views::{Lenient, view};
use crate::trace::{Facts, Walk, impl_trace};
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::needs_drop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, OnceLock, RwLock, TryLockError, TryLockResult};

/// Implements `Trace` for cells and for their `Lenient` views, from one description, which looks at the
/// contents through `$view`. The brackets have the bounds of `T`, and the options of `impl_trace!`.
macro_rules! cells {
    ($($cell:ident),+: $bounds:tt $options:tt => |$this:ident, $walk:ident, $view:ident| $description:expr) => {
        $(cells!(@one $cell $bounds $options $this $walk $view $description);)+
    };
    (@one $cell:ident [$($bounds:tt)+] [$($options:tt)+] $this:ident $walk:ident $view:ident $description:expr) => {
        impl_trace!(impl[T: $($bounds)+] for $cell<T>, $($options)+ => |$this, $walk| {
            let $view = view::<T, T>;
            $description
        });
        impl_trace!(impl[T] for Lenient<$cell<T>>, where [Lenient<T>: Trace], holds[Lenient<T>] => |Lenient($this), $walk| {
            let $view = view::<T, Lenient<T>>;
            $description
        });
    };
}

cells!(Cell: [Trace + ?Sized] [facts = Facts::unknown::<T>(), inline(always)] => |cell, walk, view| {
    // SAFETY: a `Cell` is confined to this thread, and tracing changes nothing, so nothing writes
    // to it while this reference lasts.
    let contents = unsafe { &*cell.as_ptr() };
    walk.cell(#[inline(always)] |walk| walk.inner(view(contents)))
});

cells!(RefCell: [Trace + ?Sized] [facts = Facts::unknown::<T>(), inline(always)] => |cell, walk, view| {
    // SAFETY: tracing changes nothing, so no mutable borrow starts while this reference lasts.
    match unsafe { cell.try_borrow_unguarded() } {
        Ok(contents) => walk.cell(#[inline(always)] |walk| walk.inner(view(contents))),
        Err(_) => walk.unseen::<T>(),
    }
});

cells!(OnceCell, OnceLock: [Trace] [holds[T]] => |cell, walk, view| {
    walk.cell(#[inline(always)] |walk| walk.optional(cell.get().map(view)))
});

cells!(Mutex: [Trace + ?Sized] [facts = Facts::unknown::<T>()] => |lock, walk, view| {
    if needs_drop::<T>() && !locked(walk, lock.try_lock(), Access::Exclusive, view) {
        walk.unseen::<T>();
    }
});

cells!(RwLock: [Trace + ?Sized] [facts = Facts::unknown::<T>()] => |lock, walk, view| {
    if needs_drop::<T>()
        && !locked(walk, lock.try_write(), Access::Exclusive, view)
        && !locked(walk, lock.try_read(), Access::Shared, view)
    {
        walk.unseen::<T>();
    }
});

/// Describes a lock's contents, and says so, if they could be had without waiting.
///
/// Another thread can make two calls differ only if the contents are `Send`, and so hold no handle.
#[inline]
fn locked<T: ?Sized, View: Trace + ?Sized>(
    walk: &mut Walk<'_>,
    attempt: TryLockResult<impl Deref<Target = T>>,
    access: Access,
    view: impl Fn(&T) -> &View,
) -> bool {
    let guard = match attempt {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return false,
    };
    let outside = walk.visitor().map(|visitor| visitor.lock(access));
    // A guard that drops during unwinding would poison the lock.
    let describe = || walk.cell(|walk| walk.part(view(&guard)));
    let outcome = catch_unwind(AssertUnwindSafe(describe));
    drop(guard);
    if let Some((visitor, outside)) = walk.visitor().zip(outside) {
        visitor.scope = outside;
    }
    outcome.map_or_else(|panic| resume_unwind(panic), |()| true)
}
