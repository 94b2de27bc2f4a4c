//! The pieces of work that a pause runs, each with what the pacer learns from it.

use super::{Collector, SliceBudgets};
use crate::collector::Config;
use crate::collector::cycle::Region;
use crate::collector::pacer::Tally;
use crate::collector::rc::Heap;
use crate::heap::OutOfMemory;

/// Who wanted a job. Allocation pays only for those that the pacer chose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Cause {
    Pacer,
    Program,
}

/// Runs `job`, which uses the region that `region` chooses, and returns what it did.
#[inline(always)]
fn tallied<R>(
    collector: &mut Collector,
    heap: &Heap,
    region: impl Fn(&Collector) -> &Region,
    job: impl FnOnce(&mut Collector) -> Result<R, OutOfMemory>,
) -> Result<(R, Tally), OutOfMemory> {
    let read = |collector: &Collector| {
        let (walker, accounts) = (&region(collector).walker, &heap.accounts);
        Tally {
            work: (walker.work() + heap.finalizers.runs.get()) as usize,
            survivors: walker.effort.survivors as usize,
            small_buffers: (walker.visitor.owned_bytes).wrapping_add(walker.scales.small_buffers),
            discovered: accounts.charged.get(),
            dead_objects: accounts.died().objects,
            dead_bytes: accounts.clock().wrapping_sub(heap.counted_bytes()),
            dead_opaque: accounts.dead_opaque(),
        }
    };
    let before = read(collector);
    let result = job(collector)?;
    Ok((result, read(collector).combine(before, usize::wrapping_sub)))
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
        let job =
            |this: &mut Collector| this.collect_young(heap, config.young_work(), Cause::Pacer);
        let (has_more, done) = tallied(self, heap, |this| &this.region, job)?;
        self.end_round(heap, done, has_more);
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
        let job = |this: &mut Collector| {
            Ok(this.finish_leftovers(heap, budgets.sweep) && this.slice(heap, budgets)?)
        };
        let (has_ended, done) = tallied(self, heap, |this| &this.sliced, job)?;
        self.pacer.note_full_work(done, cause == Cause::Pacer);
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
        let job = |this: &mut Collector| {
            this.finish_leftovers(heap, usize::MAX);
            this.collect_full(heap)
        };
        let ((), done) = tallied(self, heap, |this| &this.region, job)?;
        self.pacer.note_full_work(done, cause == Cause::Pacer);
        self.end_full(heap);
        // The lists go first, so that the system gets their memory back too.
        self.region.trim();
        heap.space.chunks.shrink();
        Ok(())
    }

    #[inline(always)]
    pub fn end_round(&mut self, heap: &Heap, done: Tally, has_more: bool) {
        let accounts = &heap.accounts;
        (self.pacer).end_round(accounts.clock(), accounts.opaque(), done, has_more);
    }

    fn end_full(&mut self, heap: &Heap) {
        self.pacer.end_full(&self.gauges(heap));
        self.full_collections += 1;
    }
}
