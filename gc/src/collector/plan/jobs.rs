//! The pieces of work that a pause runs, each with what the pacer learns from it.

use super::Collector;
use super::incremental::SliceBudgets;
use crate::collector::Config;
use crate::collector::cycle::Region;
use crate::collector::pacer::Tally;
use crate::collector::rc::Heap;
use crate::heap::Fallible;

/// Who wanted a job. Allocation pays only for those that the pacer chose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Cause {
    Pacer,
    Program,
}

/// The running totals of the jobs that use this region.
#[inline(always)]
fn tally(Region { walker, .. }: &Region, heap: &Heap) -> Tally {
    let accounts = &heap.accounts;
    Tally {
        work: (walker.work() + heap.finalizers.runs.get()) as usize,
        survivors: walker.survivors as usize,
        small_buffers: (walker.visitor.owned_bytes).wrapping_add(walker.scales.small_buffers),
        discovered: accounts.charged.get(),
        dead_objects: accounts.died().objects,
        dead_bytes: accounts.clock().wrapping_sub(heap.paced_bytes()),
        dead_opaque: accounts.dead_opaque(),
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
    pub fn run_young(&mut self, heap: &Heap, config: &Config) -> Fallible {
        let before = tally(&self.region, heap);
        let has_more = self.collect_young(heap, config.young_work(), Cause::Pacer)?;
        let done = tally(&self.region, heap).combine(before, usize::wrapping_sub);
        let (clock, opaque) = (heap.accounts.clock(), heap.accounts.opaque());
        self.pacer.end_round(clock, opaque, done, has_more);
        Ok(())
    }

    /// The young collection that a program asks for. It takes every young candidate, and no old one.
    pub fn run_whole_young(&mut self, heap: &Heap) -> Fallible {
        self.finish_leftovers(heap, usize::MAX);
        (self.collect_young(heap, usize::MAX, Cause::Program)).map(drop)
    }

    /// Works on what earlier pauses left, and then does about `work` on the pass if there is one.
    pub fn run_slice(&mut self, heap: &Heap, work: usize, config: &Config, by: Cause) -> Fallible {
        let (before, budgets) = (tally(&self.sliced, heap), SliceBudgets::new(work, config));
        let has_ended = self.finish_leftovers(heap, budgets.sweep) && self.slice(heap, budgets)?;
        let done = tally(&self.sliced, heap).combine(before, usize::wrapping_sub);
        self.pacer.note_full_work(done, by == Cause::Pacer);
        if has_ended {
            self.end_full(heap);
        }
        if self.pass.is_none() {
            self.sliced.trim();
        }
        Ok(())
    }

    /// A complete, exact collection.
    pub fn run_full(&mut self, heap: &Heap, by: Cause) -> Fallible {
        self.pacer.start_full(&self.gauges(heap));
        let before = tally(&self.region, heap);
        self.finish_leftovers(heap, usize::MAX);
        self.collect_full(heap)?;
        let done = tally(&self.region, heap).combine(before, usize::wrapping_sub);
        self.pacer.note_full_work(done, by == Cause::Pacer);
        self.end_full(heap);
        // The lists go first, so that the system gets their memory back too.
        self.region.trim();
        heap.space.chunks.shrink();
        Ok(())
    }

    fn end_full(&mut self, heap: &Heap) {
        self.pacer.end_full(&self.gauges(heap));
        self.has_ended_full = true;
    }
}
