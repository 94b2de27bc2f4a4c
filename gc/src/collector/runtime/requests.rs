//! The collections that a program asks for.

use super::automatic::slice_budgets;
use super::pause::{Outcome, Releases, Stopwatch};
use super::{CollectionKind, Runtime};
use crate::collector::plan::Cause;
use crate::heap::ObjectId;
use std::time::Duration;

impl Runtime {
    /// A complete, exact collection.
    pub fn collect_all(&self) -> Outcome {
        self.pause(CollectionKind::Full, Releases::All, |collector| {
            collector.run_full(&self.heap, Cause::Program)
        })
    }

    /// Like `collect_all`, and returns the objects that died.
    pub fn collect_naming_deaths(&self) -> (Outcome, Vec<ObjectId>) {
        if self.is_collecting() {
            return (self.collect_all(), Vec::new());
        }
        let deaths = &self.heap.accounts.deaths;
        deaths.replace(Some(Vec::new()));
        (self.collect_all(), deaths.take().unwrap_or_default())
    }

    pub fn collect_young(&self) -> Outcome {
        self.pause(CollectionKind::Young, Releases::All, |collector| {
            collector.run_whole_young(&self.heap)
        })
    }

    /// Runs slices for about `time`, and says whether any work remains.
    pub fn step(&self, time: Duration) -> bool {
        let heap = &self.heap;
        if self.is_collecting() || !self.collector.borrow().has_work(heap) {
            return false;
        }
        let (stopwatch, config) = (Stopwatch::start(), self.config());
        let work = config.slice_work();
        let budgets = slice_budgets(work, &config);
        let releases = Releases::AtMost(work);
        let mut remains = false;
        let outcome = self.pause(CollectionKind::Incremental, releases, |collector| {
            // Postponed finalizers may make candidates, which the pass is to include.
            heap.release_postponed();
            if collector.pass.is_none() && !heap.space.candidates.is_empty() {
                collector.start_pass(heap);
            }
            loop {
                collector.run_slice(heap, budgets, Cause::Program)?;
                remains = collector.pass.is_some()
                    || collector.sliced.sweep.is_under_way()
                    || heap.has_backlog();
                if !remains || stopwatch.elapsed().is_none_or(|elapsed| elapsed >= time) {
                    return Ok(());
                }
                heap.deferral.set_budget(releases.budget());
            }
        });
        let finished = outcome.finished;
        outcome.resume();
        remains && finished || heap.has_backlog()
    }
}
