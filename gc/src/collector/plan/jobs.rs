//! The pieces of work that a pause runs, each with what the pacer learns from it.

use super::{Collector, level};
use crate::collector::cycle::Effort;
use crate::collector::pacer::{Level, Outcome};
use crate::collector::rc::Heap;
use crate::heap::{Generation, OutOfMemory};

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
    died_objects: usize,
    finalizer_runs: usize,
    small_buffers: usize,
}

impl Collector {
    fn readings(&mut self, heap: &Heap) -> Readings {
        let walker = &mut self.region.walker;
        walker.refuel(usize::MAX);
        Readings {
            effort: walker.effort,
            work: walker.work(),
            level: level(heap),
            died_objects: heap.died().objects,
            finalizer_runs: heap.finalizers.runs.get(),
            small_buffers: walker.visitor.owned_bytes,
        }
    }

    fn outcome(&mut self, heap: &Heap, before: Readings) -> Outcome {
        let now = self.readings(heap);
        let discovered = now.effort.discovered.wrapping_sub(before.effort.discovered);
        let mut highest = before.level;
        highest.buffers = highest.buffers.saturating_add(discovered);
        let finalizer_runs = now.finalizer_runs.wrapping_sub(before.finalizer_runs);
        Outcome {
            work: now.work - before.work + finalizer_runs as u64,
            traced: now.effort.traced - before.effort.traced,
            survivors: now.effort.survivors - before.effort.survivors,
            died_objects: now.died_objects.wrapping_sub(before.died_objects),
            fall: highest.less(now.level),
            small_buffers: now.small_buffers.wrapping_sub(before.small_buffers),
            discovered,
        }
    }

    /// Goes on with what earlier pauses left, and says whether that was all.
    fn finish_leftovers(&mut self, heap: &Heap, sweep_budget: usize) -> bool {
        heap.release_postponed();
        self.finish_drops(heap, sweep_budget)
    }

    /// The same, for the values that are already dead.
    pub fn finish_drops(&mut self, heap: &Heap, sweep_budget: usize) -> bool {
        // SAFETY: between two jobs, the batch holds only a sweep that has begun.
        unsafe { self.region.sweep(heap, sweep_budget) };
        heap.drain_backlog() && !self.region.is_sweeping()
    }

    /// One young collection, of the due candidates.
    pub fn run_young(
        &mut self,
        heap: &Heap,
        budget: usize,
        cause: Cause,
    ) -> Result<(), OutOfMemory> {
        let before = self.readings(heap);
        if cause == Cause::Program {
            self.finish_leftovers(heap, usize::MAX);
            self.start_round(heap, heap.space.candidates.spans(Generation::Young));
        }
        self.collect_young(heap, budget)?;
        self.end_young_job(heap, before, cause);
        Ok(())
    }

    pub fn run_promotion(&mut self, heap: &Heap, budget: usize) {
        let before = self.readings(heap);
        self.promote_due(heap, budget);
        self.end_young_job(heap, before, Cause::Pacer);
    }

    fn end_young_job(&mut self, heap: &Heap, before: Readings, cause: Cause) {
        let done = self.outcome(heap, before);
        self.pacer.note_young_work(done, cause == Cause::Pacer);
        if self.due == 0 {
            self.pacer.end_round(level(heap));
        }
    }

    /// Works on what earlier pauses left, and then on the pass if there is one.
    pub fn run_slice(
        &mut self,
        heap: &Heap,
        budget: usize,
        sweep_budget: usize,
        cause: Cause,
    ) -> Result<(), OutOfMemory> {
        let before = self.readings(heap);
        let has_ended =
            self.finish_leftovers(heap, sweep_budget) && self.slice(heap, budget, sweep_budget)?;
        let done = self.outcome(heap, before);
        self.pacer.note_full_work(done, cause == Cause::Pacer);
        if has_ended {
            self.end_full(heap);
        }
        Ok(())
    }

    /// A complete, exact collection.
    pub fn run_full(&mut self, heap: &Heap, cause: Cause) -> Result<(), OutOfMemory> {
        self.pacer.start_full(&self.gauges(heap));
        let before = self.readings(heap);
        self.finish_leftovers(heap, usize::MAX);
        self.collect_full(heap)?;
        let done = self.outcome(heap, before);
        self.pacer.note_full_work(done, cause == Cause::Pacer);
        self.end_full(heap);
        self.pacer.end_round(level(heap));
        // The lists go first, so that the system gets their memory back too.
        self.trim();
        heap.space.shrink();
        Ok(())
    }

    fn end_full(&mut self, heap: &Heap) {
        self.pacer.end_full(&self.gauges(heap));
        self.full_collections += 1;
    }
}
