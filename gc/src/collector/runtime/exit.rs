//! Cleaning up when a thread exits.
//!
//! The heap has no destructor, so other thread-locals' destructors can use it. A guard's destructor cleans up
//! instead. A user's thread-local may be destroyed after it and drop more handles; a guard cannot be
//! armed twice, so that arms the next of a few spare ones. Where thread-locals are emulated, `storage`
//! cleans up each time that it moves the runtime, and no guard is used.

use super::{CollectionKind, Runtime, releasing, storage, with_runtime};
use crate::collector::plan::Collector;
use crate::heap::Object;
use std::thread::LocalKey;

/// `Drop`s may make more garbage, so exit collects again: this many times whatever happens…
const SURE_ROUNDS: u32 = 4;
/// …and up to this many,
const MOST_ROUNDS: u32 = 256;
/// unless this many in a row do not shrink the heap,
const MOST_STALLED_ROUNDS: u32 = 32;
/// or it grows to twice its objects and this many more.
const GROWTH_ALLOWED: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifetime {
    /// Nothing has been allocated, and no hook has been set.
    Unused,
    Running,
    /// The heap is being cleaned, or a guard is armed to clean it.
    Exiting,
    /// The heap has been cleaned, and no guard is armed.
    Exited,
}

struct Guard;

macro_rules! guards {
    ($($name:ident)+) => {
        thread_local! { $(static $name: Guard = const { Guard };)+ }
        const GUARDS: &[&LocalKey<Guard>] = &[$(&$name),+];
    };
}

guards!(FIRST SPARE_1 SPARE_2 SPARE_3 SPARE_4 SPARE_5 SPARE_6 SPARE_7 SPARE_8);

impl Drop for Guard {
    fn drop(&mut self) {
        with_runtime(Runtime::clean_up);
    }
}

impl Runtime {
    pub(super) fn is_exiting(&self) -> bool {
        matches!(self.lifetime.get(), Lifetime::Exiting | Lifetime::Exited)
    }

    /// Whether it has been cleaned, and no handle, `ExternalBytes` or `SuspendGuard` still needs it.
    pub(super) fn is_vacant(&self) -> bool {
        self.lifetime.get() == Lifetime::Exited
            && self.heap.space.reserved_bytes() == 0
            && self.heap.accounts.external.get() == 0
            && self.suspensions.get() == 0
    }

    /// To be called before the heap takes on anything that exit must clean up.
    pub(super) fn start(&self) {
        if self.lifetime.get() == Lifetime::Unused {
            storage::assert_supported();
            // The first settings may ask for `stress`.
            self.set_config(self.config());
        }
        self.arm_exit_guard();
    }

    /// Sees to it that a guard will run, if one is left.
    fn arm_exit_guard(&self) {
        let armed = match self.lifetime.get() {
            Lifetime::Unused => Lifetime::Running,
            Lifetime::Exited => Lifetime::Exiting,
            Lifetime::Running | Lifetime::Exiting => return,
        };
        let next = GUARDS.get(self.guards_used.get());
        // The first use of a thread-local registers its destructor.
        if storage::is_emulated() || next.is_some_and(|guard| guard.try_with(|_| {}).is_ok()) {
            self.guards_used.set(self.guards_used.get() + 1);
            self.lifetime.set(armed);
        }
    }

    /// To be called after anything that may leave garbage or free memory.
    #[inline]
    pub(super) fn tidy_if_exited(&self) {
        if self.lifetime.get() == Lifetime::Exited {
            self.clean_up_later_or_now();
        }
    }

    #[cold]
    fn clean_up_later_or_now(&self) {
        self.arm_exit_guard();
        if self.lifetime.get() == Lifetime::Exited {
            self.clean_up();
        }
    }

    pub(super) fn clean_up(&self) {
        let heap = &self.heap;
        // `process::exit` runs the guard wherever it is called, in a `Drop` too.
        if self.is_collecting() || heap.releases.depth.get() > 0 {
            return;
        }
        self.lifetime.set(Lifetime::Exiting);
        heap.releases.discards_panics.set(true);
        // From here on, every allocation and release takes a slow path, which looks at `lifetime`.
        heap.releases.fast_depth.set(0);
        heap.accounts.set_allowance(0);
        self.collect_in_rounds();
        self.free_lists();
        heap.space.release_spare_memory();
        self.lifetime.set(Lifetime::Exited);
    }

    fn collect_in_rounds(&self) {
        let heap = &self.heap;
        let most_objects = 2 * heap.live().objects + GROWTH_ALLOWED;
        let mut stalled = 0;
        for round in 1..=MOST_ROUNDS {
            // A `Drop` may set another hook, and so may the `Drop` of a hook.
            releasing(|heap| heap.guarded(|| drop(self.hook.take())));
            let has_work = self.config().collect_at_exit && self.collector.borrow().has_work(heap);
            if !has_work {
                self.finish_drops();
            }
            if !has_work && self.hook.borrow().is_none() {
                break;
            }
            let before = heap.live().objects;
            if has_work {
                self.collect_all();
            }
            let after = heap.live().objects;
            stalled = if after < before { 0 } else { stalled + 1 };
            if stalled == MOST_STALLED_ROUNDS || round >= SURE_ROUNDS && after > most_objects {
                break;
            }
        }
    }

    /// Drops the values that earlier pauses found dead, even if `collect_at_exit` is off.
    fn finish_drops(&self) {
        let heap = &self.heap;
        if self.collector.borrow().any_leftover(heap) {
            let finish = |collector: &mut Collector| {
                collector.finish_drops(heap, usize::MAX);
                Ok(())
            };
            self.pause(CollectionKind::Incremental, None, finish);
        }
    }

    /// Forgets the work that is left, so that no list holds memory.
    fn free_lists(&self) {
        let (heap, candidates) = (&self.heap, &self.heap.space.candidates);
        self.collector.borrow_mut().abandon(heap);
        *self.collector.borrow_mut() = Collector::default();
        let withdraw = |candidate: Object| {
            candidate.withdraw();
            Ok(())
        };
        // SAFETY: it frees nothing, and none stays a candidate.
        _ = unsafe { candidates.drain(withdraw) };
        heap.releases.queue.take();
        heap.releases.backlog.set(0);
        heap.finalizers.postponed.take();
        self.serials.borrow_mut().forget();
    }
}
