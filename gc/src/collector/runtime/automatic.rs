//! Automatic collection: asking the pacer, and doing what it says.

use super::pause::Budgets;
use super::{CollectionKind, Runtime};
use crate::collector::Config;
use crate::collector::pacer::{Job, Sample};
use crate::collector::plan::{Cause, Collector};

/// While nothing may be collected, allocation looks this often at whether that has changed.
const BLOCKED_TICK: usize = 16 * 1024;
/// A wait is in bytes, but a tick costs the same whatever the objects' size. So it lasts for at least
/// this many objects of the size at hand, once ticks are longer than one of them would be if small.
const SMALL_OBJECT: usize = 256;
/// The objects that a survey measures: for each poll of the soft limit, and for each tick.
const SURVEY_PER_POLL: usize = 8;
const SURVEY_PER_TICK: usize = 64;

impl Runtime {
    pub(super) fn may_collect_unasked(&self) -> bool {
        self.suspensions.get() == 0 && !std::thread::panicking()
    }

    /// Does the automatic work that is due, and returns the bytes to allocate before the next call.
    pub(super) fn pace(&self, requested: usize) -> usize {
        let (heap, config) = (&self.heap, self.config());
        if !self.may_collect_unasked() || self.is_collecting() {
            return BLOCKED_TICK;
        }
        if config.stress {
            self.collect_all().resume();
            return 0;
        }
        if !config.automatic {
            return usize::MAX / 2;
        }
        heap.space
            .shrink_if_settled(heap.accounts.allocated().bytes);
        let job = self.choose_job(&mut self.collector.borrow_mut(), &config);
        if let Some(job) = job {
            self.run(job, &config);
        }
        let collector = &mut *self.collector.borrow_mut();
        let wait = (collector.pacer).wait(&collector.gauges(heap), job.is_some(), &config);
        heap.accounts.awaits_candidate.set(wait.until_candidate);
        match wait.until_candidate && config.soft_limit.is_none() {
            true => wait
                .bytes
                .saturating_mul((requested / SMALL_OBJECT).clamp(1, 16)),
            false => wait.bytes,
        }
    }

    fn choose_job(&self, collector: &mut Collector, config: &Config) -> Option<Job> {
        let heap = &self.heap;
        let mut sample = Sample::default();
        if collector.pacer.may_sample() {
            sample = collector.sampler.sample_recent(heap);
            if config.soft_limit.is_some() {
                sample.work += collector.sampler.survey(heap, SURVEY_PER_TICK);
            }
        }
        let decision = (collector.pacer).tick(&collector.gauges(heap), sample, config);
        if let Some(spans) = decision.round {
            collector.start_round(heap, spans);
        }
        decision.job
    }

    #[inline(never)]
    fn run(&self, job: Job, config: &Config) {
        let heap = &self.heap;
        let short = Budgets::short(config.pause_work / 4 + 1, config);
        let outcome = match job {
            Job::Promote => {
                return (self.collector.borrow_mut()).run_promotion(heap, config.young_work());
            }
            Job::Young => self.pause(CollectionKind::Young, short, |collector| {
                collector.run_young(heap, config.young_work(), Cause::Pacer)
            }),
            Job::Slice { budget } | Job::StartPass { budget } => {
                self.pause(CollectionKind::Incremental, short, |collector| {
                    if matches!(job, Job::StartPass { .. }) {
                        collector.start_pass(heap);
                    }
                    collector.run_slice(heap, budget, short.sweep, Cause::Pacer)
                })
            }
            Job::Full => self.pause(CollectionKind::Full, Budgets::UNBOUNDED, |collector| {
                collector.run_full(heap, Cause::Pacer)
            }),
        };
        outcome.resume();
    }

    pub fn is_over_soft_limit(&self) -> bool {
        let Some(limit) = self.config().soft_limit else {
            return false;
        };
        if let Ok(mut collector) = self.collector.try_borrow_mut() {
            collector.sampler.survey(&self.heap, SURVEY_PER_POLL);
        }
        self.heap.soft_size() > limit
    }
}
