//! The pieces of work that a pause runs, each with what the pacer learns from it.

use super::{Collector, SliceBudgets, level};
use crate::collector::Config;
use crate::collector::cycle::{Effort, Region};
use crate::collector::pacer::{Level, Outcome};
use crate::collector::rc::Heap;
use crate::heap::OutOfMemory;

/// Who wanted a job. Allocation pays only for those that the pacer chose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Cause {
    Pacer,
    Program,
}

/// Running totals, from whose changes an `Outcome` is made.
struct Readings {
    effort: Effort,
    work: u64,
    level: Level,
    charged: usize,
    opaque: usize,
    died_objects: usize,
    small_buffers: usize,
}

impl Readings {
    #[inline(always)]
    fn take(heap: &Heap, region: &Region) -> Readings {
        let walker = &region.walker;
        Readings {
            effort: walker.effort,
            work: walker.work() + heap.finalizers.runs.get(),
            level: level(heap),
            charged: heap.accounts.charged.get(),
            opaque: heap.accounts.opaque.get(),
            died_objects: heap.died().objects,
            small_buffers: (walker.visitor.owned_bytes).wrapping_add(walker.scales.small_buffers),
        }
    }

    #[inline(always)]
    fn outcome(self, heap: &Heap, region: &Region) -> Outcome {
        let now = Readings::take(heap, region);
        let discovered = now.charged.wrapping_sub(self.charged);
        let mut highest = self.level;
        highest.buffers = highest.buffers.saturating_add(discovered);
        Outcome {
            work: now.work.saturating_sub(self.work),
            traced: now.effort.traced - self.effort.traced,
            survivors: now.effort.survivors - self.effort.survivors,
            died_objects: now.died_objects.wrapping_sub(self.died_objects),
            fall: highest.less(now.level),
            small_buffers: now.small_buffers.wrapping_sub(self.small_buffers),
            opaque_fall: self.opaque.saturating_sub(now.opaque),
            opaque_left: now.opaque,
            discovered,
        }
    }
}

impl Collector {
    /// Goes on with what earlier pauses left, and says whether that was all.
    fn finish_leftovers(&mut self, heap: &Heap, sweep_budget: usize) -> bool {
        heap.release_postponed();
        self.finish_drops(heap, sweep_budget)
    }

    /// The same, for the values that are already dead.
    pub fn finish_drops(&mut self, heap: &Heap, sweep_budget: usize) -> bool {
        self.sliced.sweep(heap, sweep_budget);
        heap.drain_backlog() && !self.sliced.sweep.is_under_way()
    }

    /// One automatic young collection.
    pub fn run_young(&mut self, heap: &Heap, config: &Config) -> Result<(), OutOfMemory> {
        let before = Readings::take(heap, &self.region);
        let has_more = self.collect_young(heap, config.young_work(), Cause::Pacer)?;
        let done = before.outcome(heap, &self.region);
        (self.pacer).end_round(heap.accounts.clock(), done, has_more);
        self.young_collections += 1;
        Ok(())
    }

    /// The young collection that a program asks for. It takes every young candidate, and no old one.
    pub fn run_whole_young(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.finish_leftovers(heap, usize::MAX);
        self.collect_young(heap, usize::MAX, Cause::Program)?;
        self.young_collections += 1;
        Ok(())
    }

    /// Works on what earlier pauses left, and then on the pass if there is one.
    pub fn run_slice(
        &mut self,
        heap: &Heap,
        budgets: SliceBudgets,
        cause: Cause,
    ) -> Result<(), OutOfMemory> {
        let before = Readings::take(heap, &self.sliced);
        let has_ended = self.finish_leftovers(heap, budgets.sweep) && self.slice(heap, budgets)?;
        (self.pacer).note_full_work(before.outcome(heap, &self.sliced), cause == Cause::Pacer);
        if has_ended {
            self.end_full(heap);
        }
        if self.pass.is_none() {
            self.sliced.trim();
        }
        Ok(())
    }

    /// A complete, exact collection.
    pub fn run_full(&mut self, heap: &Heap, cause: Cause) -> Result<(), OutOfMemory> {
        self.pacer.start_full(&self.gauges(heap));
        let before = Readings::take(heap, &self.region);
        self.finish_leftovers(heap, usize::MAX);
        self.collect_full(heap)?;
        (self.pacer).note_full_work(before.outcome(heap, &self.region), cause == Cause::Pacer);
        self.end_full(heap);
        // The lists go first, so that the system gets their memory back too.
        self.region.trim();
        heap.space.shrink();
        Ok(())
    }

    fn end_full(&mut self, heap: &Heap) {
        self.pacer.end_full(&self.gauges(heap));
        self.full_collections += 1;
    }
}
