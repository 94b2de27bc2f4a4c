//! A pause: the frame around every piece of collector work.

use super::collect::Collector;
use super::release::{MAX_DEPTH, Panic};
use super::{CollectionKind, Heap, Report};
use crate::heap::OutOfMemory;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Shared, so that a hook may replace itself while it runs.
pub(super) type Hook = Rc<RefCell<dyn FnMut(&Report)>>;

/// What a pause did, and the first panic that it held back.
#[must_use]
pub(super) struct Outcome {
    report: Report,
    /// Whether the work ran to its end, and was not abandoned.
    pub finished: bool,
    panic: Option<Panic>,
}

impl Outcome {
    pub fn resume(self) -> Report {
        match self.panic {
            Some(panic) => resume_unwind(panic),
            None => self.report,
        }
    }
}

/// Measures pauses. No decision of the automatic collector depends on it.
pub(super) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Stopwatch {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        Stopwatch(has_clock.then(Instant::now))
    }

    pub fn elapsed(&self) -> Option<Duration> {
        self.0.map(|start| start.elapsed())
    }
}

impl Heap {
    pub(super) fn is_collecting(&self) -> bool {
        self.collector.try_borrow_mut().is_err()
    }

    /// Runs `work`, unless a pause is under way. It may release `quota` values beside those it sweeps.
    ///
    /// If a `trace` panics or memory runs out, the work is abandoned.
    pub(super) fn pause(
        &self,
        kind: CollectionKind,
        quota: Option<usize>,
        work: impl FnOnce(&mut Collector) -> Result<(), OutOfMemory>,
    ) -> Outcome {
        let mut report = Report::empty(kind);
        let Ok(mut collector) = self.collector.try_borrow_mut() else {
            return Outcome {
                report,
                finished: true,
                panic: None,
            };
        };
        let releases = &self.releases;
        let stopwatch = Stopwatch::start();
        let (died, effort) = (self.died(), collector.region.effort);
        // A pause may start inside a `Drop`, whose release keeps its own panic.
        let outer_panic = releases.first_panic.take();
        let depth = releases.depth.replace(releases.depth.get() + 1);
        releases.fast_depth.set(0);
        self.drain_queue();
        self.release_postponed();
        releases.quota.set(quota);
        self.ledger.set_allowance(0);

        let result = catch_unwind(AssertUnwindSafe(|| match self.drain_backlog() {
            true => work(&mut collector),
            false => Ok(()),
        }));
        let finished = matches!(result, Ok(Ok(())));
        match result {
            Ok(Ok(())) => {}
            Ok(Err(OutOfMemory)) => collector.salvage(self),
            Err(panic) => {
                collector.abandon(self);
                self.hold_back(panic);
            }
        }
        if !finished {
            collector.pacer.give_up(self);
        }
        self.drain_queue();
        releases.quota.set(None);
        collector.trim();

        let freed = self.died() - died;
        (report.objects_freed, report.bytes_freed) = (freed.objects, freed.bytes);
        report.objects_traced = collector.region.effort.traced - effort.traced;
        report.duration = stopwatch.elapsed().unwrap_or_default();
        self.ledger.naming.set(false);
        self.update_totals(|totals| totals.add_pause(&report));
        self.call_hook(&report);

        releases.depth.set(depth);
        releases
            .fast_depth
            .set(if self.is_exiting() { 0 } else { MAX_DEPTH });
        if depth == 0 {
            self.finalizers.renew_ration();
        }
        Outcome {
            report,
            finished,
            panic: releases.first_panic.replace(outer_panic),
        }
    }

    fn call_hook(&self, report: &Report) {
        let hook = self.hook.borrow().clone();
        if let Some(hook) = hook {
            self.guarded(|| hook.borrow_mut()(report));
            self.guarded(|| drop(hook));
            self.drain_queue();
        }
    }

    /// A complete, exact collection.
    pub(super) fn collect_all(&self) -> Outcome {
        self.pause(CollectionKind::Full, None, |collector| {
            collector.pacer.start_full(self);
            let before = collector.readings(self);
            collector.collect_full(self)?;
            let reclaimed = collector.readings(self).since(before);
            collector.pacer.note_full_work(reclaimed);
            collector.pacer.end_full(self, reclaimed.garbage_buffers);
            collector.pacer.end_round(self);
            self.update_totals(|totals| totals.full_collections += 1);
            // The lists go first, so that the system gets their memory back too.
            collector.trim();
            self.space.shrink();
            Ok(())
        })
    }
}

impl Collector {
    /// One young collection, with what pacing learns from it.
    pub fn run_young(&mut self, heap: &Heap, budget: usize) -> Result<(), OutOfMemory> {
        let before = self.readings(heap);
        self.collect_young(heap, budget)?;
        self.pacer
            .note_young_work(self.readings(heap).since(before));
        if self.due.is_empty() {
            self.pacer.end_round(heap);
        }
        heap.update_totals(|totals| totals.young_collections += 1);
        Ok(())
    }

    /// One slice of the incremental pass, which is started if there is none.
    pub fn run_slice(&mut self, heap: &Heap, budget: usize) -> Result<(), OutOfMemory> {
        if self.pass.is_none() {
            self.start_pass(heap);
        }
        let before = self.readings(heap);
        let ended = self.slice(heap, budget)?;
        self.pacer.note_full_work(self.readings(heap).since(before));
        if let Some(pass) = ended {
            self.pacer.end_full(heap, pass.garbage_buffers);
            heap.update_totals(|totals| totals.full_collections += 1);
        }
        Ok(())
    }
}
