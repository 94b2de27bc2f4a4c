//! Automatic collection: asking the pacer, and doing what it says.

use super::pause::short_releases;
use super::{CollectionKind, Report, Runtime};
use crate::collector::Config;
use crate::collector::pacer::{Job, Tally, UNSIZED_PER_CHECK};
use crate::collector::plan::Cause;
use crate::heap::Object;
use std::cell::Ref;

/// While nothing may be collected, allocation looks this often at whether that has changed.
const BLOCKED_TICK: usize = 16 * 1024;
/// The objects that each poll of the soft limit weighs.
const SURVEY_PER_POLL: usize = 8;

impl Runtime {
    pub(super) fn may_collect_unasked(&self) -> bool {
        self.suspensions.get() == 0 && !std::thread::panicking() && !self.is_collecting()
    }

    /// Does the automatic work that is due, and returns the bytes to allocate before the next call.
    #[inline(always)]
    pub(super) fn pace(&self, requested: usize) -> usize {
        let (heap, config) = (&self.heap, &self.config());
        let (accounts, candidates) = (&heap.accounts, &heap.space.candidates);
        accounts.awaits_candidate.set(false);
        if self.is_collecting() {
            return BLOCKED_TICK;
        } else if !self.may_collect_unasked() || !config.automatic && !config.stress {
            accounts.unsized_left.set(usize::MAX);
            // No round will end, but their length also says how often a limited heap is surveyed.
            self.collector.borrow_mut().pacer.rounds.lengthen();
            return if config.automatic {
                BLOCKED_TICK
            } else {
                usize::MAX / 2
            };
        } else if config.stress {
            self.collect_all();
            return 0;
        }
        let pacer = || Ref::map(self.collector.borrow(), |collector| &collector.pacer);
        let rest_of_round = || pacer().rounds.rest(accounts.clock(), config);
        let rest_of_tick = || {
            let (last_tick, wait) = self.next_tick.get();
            wait.saturating_sub(accounts.clock().wrapping_sub(last_tick))
        };
        let is_counted_out = || accounts.unsized_left.get() == 0;
        if is_counted_out() && candidates.any_waiting() && self.weighing_tells_enough() {
            accounts.unsized_left.set(UNSIZED_PER_CHECK);
        }
        if is_counted_out() || rest_of_round() == 0 {
            self.end_round(config);
        }
        if rest_of_tick() == 0 || pacer().has_piled_up() {
            self.tick(requested, config);
        }
        if candidates.any_waiting() {
            (accounts.unsized_left).set(accounts.unsized_left.get().min(UNSIZED_PER_CHECK));
        } else if accounts.unsized_left.get() > UNSIZED_PER_CHECK {
            // The last round found nothing to look at, so the next can wait for a candidate.
            accounts.awaits_candidate.set(true);
            return rest_of_tick();
        }
        rest_of_tick().min(rest_of_round())
    }

    /// Weighs a few recent objects, and says whether that can take the place of a young collection.
    #[inline(always)]
    fn weighing_tells_enough(&self) -> bool {
        let any_opaque = &self.heap.accounts.any_opaque;
        if !any_opaque.get() {
            self.collector.borrow_mut().sample(&self.heap);
        }
        !any_opaque.get()
    }

    #[inline(always)]
    fn end_round(&self, config: &Config) {
        let (heap, accounts) = (&self.heap, &self.heap.accounts);
        if heap.space.candidates.any_waiting() {
            if accounts.unsized_left.get() == 0 {
                accounts.unsized_left.set(UNSIZED_PER_CHECK);
            }
            heap.space.candidates.samples.restart();
            let releases = short_releases(config.pause_work);
            self.pause(CollectionKind::Young, releases, |collector| {
                collector.run_young(heap, config)
            });
        } else {
            accounts.unsized_left.set(usize::MAX);
            accounts.any_opaque.set(false);
            let pacer = &mut self.collector.borrow_mut().pacer;
            pacer.end_round(accounts.clock(), accounts.opaque(), Tally::default(), false);
        }
    }

    #[inline(never)]
    fn tick(&self, requested: usize, config: &Config) {
        let heap = &self.heap;
        (heap.space.chunks).shrink_if_unneeded(heap.accounts.allocated().bytes);
        (self.collector.borrow_mut()).sample_tick(heap, self.next_tick.get().1);
        let mut gauges = self.collector.borrow().gauges(heap);
        let job = self.collector.borrow_mut().pacer.tick(&gauges, config);
        if let Some(job) = job {
            // A young candidate is cheaper to look at than to be a seed, which may lead to much that is in use.
            if matches!(job, Job::StartPass(_)) {
                self.end_round(config);
            }
            self.run(job, config);
            gauges = self.collector.borrow().gauges(heap);
        }
        let wait = (self.collector.borrow().pacer).wait(&gauges, requested, config);
        self.next_tick.set((gauges.clock, wait));
    }

    fn run(&self, job: Job, config: &Config) -> Report {
        let heap = &self.heap;
        let (Job::Slice(work) | Job::StartPass(work)) = job else {
            return self.pause(CollectionKind::Full, None, |it| {
                it.run_full(heap, Cause::Pacer)
            });
        };
        let releases = short_releases(config.pause_work.max(work));
        self.pause(CollectionKind::Incremental, releases, |collector| {
            if job == Job::StartPass(work) {
                collector.start_pass(heap);
            }
            collector.run_slice(heap, work, config, Cause::Pacer)
        })
    }

    /// To be called before an upgrade of an old candidate whose count has fallen. A program that upgrades all its
    /// observers, and only then allocates, would otherwise hold the dead ones through every collection.
    #[inline(never)]
    pub(super) fn before_upgrade(&self, object: Object) {
        if self.config().automatic && self.may_collect_unasked() && !self.is_exiting() {
            self.collector.borrow_mut().pacer.looks.note_upgrade();
            if self.heap.note_unsized(object) {
                self.end_round(&self.config());
            }
        }
    }

    pub fn is_over_soft_limit(&self) -> bool {
        let Some(limit) = self.config().soft_limit else {
            return false;
        };
        if let Ok(mut collector) = self.collector.try_borrow_mut() {
            collector.survey(&self.heap, SURVEY_PER_POLL);
        }
        self.heap.limited_bytes() > limit
    }
}
