//! The collections that a program asks for.

use super::pause::now;
use super::{CollectionKind, Report, Runtime};
use crate::collector::plan::Cause;
use crate::heap::ObjectId;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

impl Runtime {
    /// A complete, exact collection.
    pub fn collect_all(&self) -> Report {
        self.pause(CollectionKind::Full, None, |collector| {
            collector.run_full(&self.heap, Cause::Program)
        })
    }

    /// Like `collect_all`, and then gives `reclaimed` each object that died, before any panic resumes.
    pub fn collect_naming_deaths(&self, reclaimed: impl FnMut(ObjectId)) -> Report {
        if self.is_collecting() {
            return self.collect_all();
        }
        let deaths = &self.heap.accounts.deaths;
        deaths.replace(Some(Vec::new()));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.collect_all()));
        deaths.take().into_iter().flatten().for_each(reclaimed);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    pub fn collect_young(&self) -> Report {
        self.pause(CollectionKind::Young, None, |collector| {
            collector.run_whole_young(&self.heap)
        })
    }

    /// Runs slices for about `time`, and says whether any work remains.
    pub fn step(&self, time: Duration) -> bool {
        let heap = &self.heap;
        if self.is_collecting() || !self.collector.borrow().has_work(heap) {
            return false;
        }
        let (start, config) = (now(), self.config());
        let (work, mut is_out_of_time) = (config.slice_work(), false);
        self.pause(CollectionKind::Incremental, Some(work), |collector| {
            // Postponed finalizers may make candidates, which the pass is to include.
            heap.release_postponed();
            if collector.pass.is_none() && !heap.space.candidates.is_empty() {
                collector.start_pass(heap);
            }
            loop {
                collector.run_slice(heap, work, &config, Cause::Program)?;
                let is_sweeping = collector.sliced.sweep.is_under_way();
                let remains = collector.pass.is_some() || is_sweeping || heap.has_backlog();
                is_out_of_time = remains && start.is_none_or(|start| start.elapsed() >= time);
                if !remains || is_out_of_time {
                    return Ok(());
                }
                heap.deferral.set_budget(Some(work));
            }
        });
        is_out_of_time || heap.has_backlog()
    }
}
