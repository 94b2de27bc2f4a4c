//! A pause: the frame around every piece of collector work.

use super::{CollectionKind, Report, Runtime};
use crate::collector::plan::Collector;
use crate::collector::rc::{MAX_DEPTH, Panic};
use crate::heap::OutOfMemory;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Shared, so that a hook may replace itself while it runs.
pub(crate) type Hook = Rc<RefCell<dyn FnMut(&Report)>>;

/// What a pause did, and the first panic that it held back.
#[must_use]
pub(crate) struct Outcome {
    report: Report,
    /// Whether the work ran to its end, and was not abandoned.
    pub(super) finished: bool,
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

/// How many values may die by count in a pause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Releases {
    All,
    /// What the next ones hold is left to later pauses.
    AtMost(usize),
}

impl Releases {
    /// For a pause that may do this much work.
    pub fn short(work: usize) -> Releases {
        Releases::AtMost(work / 4 + 1)
    }

    pub fn budget(self) -> Option<usize> {
        match self {
            Releases::All => None,
            Releases::AtMost(values) => Some(values),
        }
    }
}

impl Runtime {
    pub fn is_collecting(&self) -> bool {
        self.collector.try_borrow_mut().is_err()
    }

    /// Runs `work`, unless a pause is under way. If a `trace` panics or memory runs out, the work is
    /// abandoned.
    pub(super) fn pause(
        &self,
        kind: CollectionKind,
        most: Releases,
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
        let (heap, releases) = (&self.heap, &self.heap.releases);
        #[cfg(gc_verify)]
        crate::collector::verify::verify(heap, &collector);
        let stopwatch = Stopwatch::start();
        let (died, traced) = (heap.accounts.died(), collector.traced());
        let ended = (collector.young_collections, collector.full_collections);
        // A pause may start inside a `Drop`, whose release keeps its own panic.
        let outer_panic = heap.panics.first.take();
        let depth = releases.depth.replace(releases.depth.get() + 1);
        if most != Releases::All || heap.accounts.is_naming_deaths() {
            releases.fast_depth.set(0);
        }
        heap.drain_queue();
        heap.deferral.set_budget(most.budget());
        heap.accounts.set_allowance(0);

        let result = catch_unwind(AssertUnwindSafe(|| work(&mut collector)));
        let finished = matches!(result, Ok(Ok(())));
        if !finished {
            collector.give_up(heap);
        }
        if let Err(panic) = result {
            heap.hold_back(panic);
        }
        heap.drain_queue();
        heap.deferral.set_budget(None);
        collector.region.trim();

        let freed = heap.accounts.died() - died;
        (report.objects_freed, report.bytes_freed) = (freed.objects, freed.bytes);
        report.objects_traced = collector.traced() - traced;
        report.duration = stopwatch.elapsed().unwrap_or_default();
        let mut totals = self.totals.get();
        totals.add_pause(&report);
        totals.young_collections += collector.young_collections - ended.0;
        totals.full_collections += collector.full_collections - ended.1;
        self.totals.set(totals);
        // What the hook frees is not the pause's doing.
        let deaths = heap.accounts.deaths.take();
        self.call_hook(&report);
        heap.accounts.deaths.replace(deaths);

        releases.depth.set(depth);
        (releases.fast_depth).set(if self.is_exiting() { 0 } else { MAX_DEPTH });
        if depth == 0 {
            heap.finalizers.end_call();
        }
        #[cfg(gc_verify)]
        crate::collector::verify::verify(heap, &collector);
        Outcome {
            report,
            finished,
            panic: heap.panics.first.replace(outer_panic),
        }
    }

    pub fn replace_hook(&self, hook: Option<Hook>) {
        self.start();
        drop(self.hook.replace(hook));
        self.tidy_if_exited();
    }

    fn call_hook(&self, report: &Report) {
        let hook = self.hook.borrow().clone();
        if let Some(hook) = hook {
            self.heap.guarded(|| hook.borrow_mut()(report));
            self.heap.guarded(|| drop(hook));
            self.heap.drain_queue();
        }
    }
}
