//! What dropping a handle calls, when it has more to do than count.

use super::exit::Lifetime;
use super::{Runtime, with_heap, with_runtime};
use crate::collector::rc::Heap;
use crate::heap::{Cohort, Object, abort_with};
use std::mem::needs_drop;
use std::panic::resume_unwind;
use std::ptr::NonNull;

/// An object does not record its thread, but a thread that has never made one can have no handle.
#[inline(always)]
fn check_thread() {
    if cfg!(debug_assertions) && with_runtime(|runtime| runtime.lifetime.get() == Lifetime::Unused)
    {
        abort_with(
            "a Gc was dropped on a thread that did not make it. `unsafe impl Send` around handles is \
             undefined behaviour, even for a closed graph: use `gc::Isolate`",
        );
    }
}

/// Drops the value and frees the object. It is generic so that the drop is a direct call.
///
/// # Safety
/// `value` must be an object's value, whose last handle has just been uncounted.
#[inline(never)]
pub(crate) unsafe fn release<T: ?Sized>(value: NonNull<T>) {
    check_thread();
    // Whatever is rare is a tail call, so that this function needs few registers.
    // SAFETY: the caller's promise, and each step follows the one that it must.
    with_heap(|heap| unsafe {
        if !heap.try_drop_fast(value) {
            release_slow(value.cast());
        } else if !heap.try_free_fast(Object::of(value), Cohort::YOUNG) {
            free_released(value.cast());
        } else if needs_drop::<T>() && heap.releases.unfinished.get() {
            finish_release();
        }
    });
}

/// # Safety
/// As for `Heap::try_free_fast`.
#[inline(never)]
unsafe fn free_released(value: NonNull<()>) {
    #[inline(never)]
    unsafe fn bury(object: Object) {
        with_runtime(|runtime| {
            // SAFETY: as below.
            unsafe { runtime.heap.bury(object) };
            runtime.finish_release();
        });
    }

    // SAFETY: the caller's promise, and the object is ended once.
    with_heap(|heap| unsafe {
        let object = Object::of(value);
        if !heap.try_free_fast(object, Cohort::of(object)) {
            bury(object);
        } else if heap.releases.unfinished.get() {
            finish_release();
        }
    });
}

#[cold]
#[inline(never)]
fn finish_release() {
    with_runtime(Runtime::finish_if_outermost);
}

/// # Safety
/// As for `release`.
#[inline(never)]
unsafe fn release_slow(value: NonNull<()>) {
    with_runtime(|runtime| {
        // SAFETY: the caller's promise.
        unsafe { runtime.heap.release(Object::of(value)) };
        runtime.finish_release();
    });
}

/// Tells the collector that a watched object has lost a handle, and has others.
#[inline(never)]
pub(crate) fn handle_dropped(object: Object) {
    #[inline(never)]
    fn nominate(object: Object) {
        with_runtime(|runtime| {
            runtime.heap.nominate(object);
            runtime.tidy_if_exited();
        });
    }

    check_thread();
    if !with_heap(|heap| heap.try_nominate_fast(object)) {
        nominate(object);
    }
}

/// Gives the collector a chance to find that an old candidate is garbage, before a `Weak` revives it.
#[cold]
#[inline(never)]
pub(crate) fn before_upgrade(object: Object) {
    if object.has_fallen() {
        with_runtime(|runtime| runtime.before_upgrade(object));
    }
}

/// Frees the slot of a dead object, if the `Weak` that has just been uncounted was all that kept it.
///
/// # Safety
/// The caller must not use the object again.
#[inline(never)]
pub(crate) unsafe fn free_zombie(object: Object) {
    with_runtime(|runtime| {
        // SAFETY: the caller's promise.
        unsafe { runtime.heap.free_if_zombie(object) };
        runtime.tidy_if_exited();
    });
}

/// Runs `work`, which must not unwind, as one release: what it queues is dropped, and the first panic
/// that it holds back resumes, when the outermost release ends.
#[inline]
pub(crate) fn releasing(work: impl FnOnce(&Heap)) {
    with_runtime(|runtime| {
        runtime.heap.nested(|| work(&runtime.heap));
        runtime.finish_release();
    });
}

impl Runtime {
    #[inline]
    fn finish_release(&self) {
        if self.heap.releases.unfinished.get() {
            self.finish_if_outermost();
        }
        self.tidy_if_exited();
    }

    #[cold]
    #[inline(never)]
    fn finish_if_outermost(&self) {
        let heap = &self.heap;
        if heap.releases.depth.get() > 0 {
            return;
        }
        heap.nested(|| heap.drain_queue());
        heap.releases.unfinished.set(false);
        heap.finalizers.end_call();
        if heap.finalizers.any_postponed() {
            self.tick_soon();
        }
        if let Some(panic) = heap.releases.first_panic.take() {
            resume_unwind(panic);
        }
    }
}
