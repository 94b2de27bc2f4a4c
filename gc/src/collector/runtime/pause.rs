//! A pause: the frame around every piece of collector work.

use super::{CollectionKind, Report, Runtime};
use crate::collector::plan::Collector;
use crate::collector::rc::MAX_DEPTH;
use crate::heap::Fallible;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::Instant;

/// Shared, so that a hook may replace itself while it runs.
pub(crate) type Hook = Rc<RefCell<dyn FnMut(&Report)>>;

/// The time, if the target has a clock. No decision of the automatic collector depends on it.
pub(super) fn now() -> Option<Instant> {
    (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now)
}

/// How many values may die by count in a pause that may do this much work.
pub(super) fn short_releases(work: usize) -> Option<usize> {
    Some(work / 4 + 1)
}

impl Runtime {
    pub fn is_collecting(&self) -> bool {
        self.collector.try_borrow_mut().is_err()
    }

    /// Runs `work`, unless a pause is under way. If a `trace` panics or memory runs out, the work is
    /// abandoned. The first panic that it holds back resumes at its end.
    ///
    /// Once `most_releases` values have died by count, what the next ones hold is left to later pauses.
    pub(super) fn pause(
        &self,
        kind: CollectionKind,
        most_releases: Option<usize>,
        work: impl FnOnce(&mut Collector) -> Fallible,
    ) -> Report {
        let mut report = Report::empty(kind);
        let Ok(mut collector) = self.collector.try_borrow_mut() else {
            return report;
        };
        let (heap, releases) = (&self.heap, &self.heap.releases);
        #[cfg(gc_verify)]
        crate::collector::verify::verify(heap, &collector);
        let traced = |it: &Collector| it.region.walker.traced + it.sliced.walker.traced;
        let (start, died, traced_before) = (now(), heap.accounts.died(), traced(&collector));
        // A pause may start inside a `Drop`, whose release keeps its own panic.
        let outer_panic = releases.first_panic.take();
        let depth = releases.depth.replace(releases.depth.get() + 1);
        if most_releases.is_some() || heap.accounts.is_naming_deaths() {
            releases.fast_depth.set(0);
        }
        heap.drain_queue();
        heap.deferral.set_budget(most_releases);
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
        report.objects_traced = traced(&collector) - traced_before;
        report.duration = start.map(|start| start.elapsed()).unwrap_or_default();
        let mut totals = self.totals.get();
        totals.pauses += 1;
        totals.young_collections += u64::from(finished && kind == CollectionKind::Young);
        totals.full_collections += u64::from(std::mem::take(&mut collector.has_ended_full));
        totals.objects_traced += report.objects_traced;
        totals.total_pause += report.duration;
        totals.longest_pause = totals.longest_pause.max(report.duration);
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
        (releases.first_panic.replace(outer_panic)).map_or(report, |panic| resume_unwind(panic))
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
