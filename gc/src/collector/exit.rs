//! Cleaning up when a thread exits.
//!
//! The heap has no destructor, so that it works inside any other. A guard's destructor cleans up
//! instead. A user's thread-local may be destroyed after it and drop more handles; a guard cannot be
//! armed twice, so that arms the next of a few spare ones.

use super::collect::Collector;
use super::{Heap, with_heap};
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
pub(super) enum Life {
    /// Nothing has been allocated.
    Unused,
    Running,
    /// The heap is being cleaned, or a guard is armed to clean it. The index is the next spare's.
    Exiting {
        next_guard: usize,
    },
    /// The heap has been cleaned, and no guard is armed.
    Exited {
        next_guard: usize,
    },
}

struct Guard;

macro_rules! guards {
    ($($name:ident)+) => {
        thread_local! { $(static $name: Guard = const { Guard };)+ }
        const GUARDS: &[&LocalKey<Guard>] = &[$(&$name),+];
    };
}

guards!(FIRST SPARE_1 SPARE_2 SPARE_3 SPARE_4 SPARE_5 SPARE_6 SPARE_7 SPARE_8);

/// Says whether the guard's destructor will run.
fn arm(index: usize) -> bool {
    GUARDS
        .get(index)
        .is_some_and(|guard| guard.try_with(|_| {}).is_ok())
}

impl Drop for Guard {
    fn drop(&mut self) {
        with_heap(Heap::clean_up);
    }
}

impl Heap {
    pub(super) fn is_exiting(&self) -> bool {
        matches!(self.life.get(), Life::Exiting { .. } | Life::Exited { .. })
    }

    /// Sees to it that a guard will run, if one is left.
    pub(super) fn arm_exit_guard(&self) {
        match self.life.get() {
            Life::Unused if arm(0) => self.life.set(Life::Running),
            Life::Exited { next_guard } if arm(next_guard) => {
                self.life.set(Life::Exiting {
                    next_guard: next_guard + 1,
                });
            }
            _ => {}
        }
    }

    /// To be called after anything that may leave garbage or free memory.
    #[inline]
    pub fn tidy_if_exited(&self) {
        if matches!(self.life.get(), Life::Exited { .. }) {
            self.clean_up_later_or_now();
        }
    }

    #[cold]
    fn clean_up_later_or_now(&self) {
        self.arm_exit_guard();
        if matches!(self.life.get(), Life::Exited { .. }) {
            self.clean_up();
        }
    }

    fn clean_up(&self) {
        // `process::exit` runs the guard wherever it is called, in a `Drop` too.
        if self.is_collecting() || self.releases.depth.get() > 0 {
            return;
        }
        let next_guard = match self.life.get() {
            Life::Unused | Life::Running => 1,
            Life::Exiting { next_guard } | Life::Exited { next_guard } => next_guard,
        };
        self.life.set(Life::Exiting { next_guard });
        // From here on, every allocation and release takes a slow path, which looks at `life`.
        self.releases.fast_depth.set(0);
        self.ledger.set_allowance(0);
        self.nested(|| self.guarded(|| drop(self.hook.take())));
        if self.config.get().collect_at_exit {
            self.collect_until_settled();
        }
        self.free_lists();
        self.space.release_empty_pages();
        self.life.set(Life::Exited { next_guard });
    }

    fn collect_until_settled(&self) {
        let most_objects = 2 * self.live().objects + GROWTH_ALLOWED;
        let mut stalled = 0;
        for round in 1..=MOST_ROUNDS {
            if !self.has_work() {
                break;
            }
            let before = self.live().objects;
            self.collect_all().resume();
            let after = self.live().objects;
            stalled = if after < before { 0 } else { stalled + 1 };
            if stalled == MOST_STALLED_ROUNDS || round >= SURE_ROUNDS && after > most_objects {
                break;
            }
        }
    }

    /// Whether a collection could free anything.
    pub(super) fn has_work(&self) -> bool {
        let collector = self.collector.borrow();
        collector.any_suspects(self)
            || collector.pass.is_some()
            || self.releases.has_backlog()
            || self.finalizers.any_postponed()
    }

    /// Forgets the suspects that are left, so that no list holds memory.
    fn free_lists(&self) {
        let mut collector = self.collector.replace(Collector::new());
        collector.abandon(self);
        let (young, mut old) = (
            self.suspects.young.replace(Vec::new()),
            self.suspects.old.take(),
        );
        for suspect in young
            .into_iter()
            .chain(old.drain())
            .chain(collector.due.drain(..))
        {
            self.take_suspect(suspect);
        }
        self.releases.queue.take();
        self.releases.backlog.take();
        self.finalizers.forget_postponed();
    }
}
