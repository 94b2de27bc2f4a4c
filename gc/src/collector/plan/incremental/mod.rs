//! A full collection in slices: a *pass*.
//!
//! The program runs between slices, and there is no write barrier, so counts and marks that span slices
//! are only a guess. Nothing is freed on them. They choose regions, and an object is condemned only by a
//! trial deletion that begins and ends within one pause.
//!
//! The guess is right about whatever was garbage when the pass began, as long as that does not change.
//! It can change: a `Weak` can be upgraded, and a `Drop`, a finalizer or the death of a `WeakMap` entry
//! can drop one of its handles. Such garbage may be left for the next pass.
//!
//! Each object that the pass holds is old, which keeps young collections away from it.

mod count;
mod mark;
mod sweep;
mod worklist;

use super::Collector;
use crate::collector::cycle::{BATCH, Components, Region};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Generation, Hold, Object, OutOfMemory};
use worklist::Worklist;

/// Garbage is swept in batches of about this many, so that each object is still in the cache.
const SWEEP_BATCH: usize = 256;

#[derive(Clone, Copy)]
enum Stage {
    /// Turning the candidates in this many spans of each generation into seeds. It must end before any
    /// count is read, so that a handle that drops after that makes a new candidate.
    Enlist([usize; 2]),
    /// Counting the edges between all that the seeds reach. A group that is plainly garbage goes at once.
    Count,
    /// Letting go of what leads to no cycle.
    Settle,
    /// Marking. The members before this index have been checked for being roots.
    Mark(usize),
    /// Letting go of the marked, and freeing the groups that are now plainly garbage.
    Sift(mark::Sifting),
    /// Finding the components of the rest.
    Search,
    /// Checking and sweeping each component.
    Sweep,
    /// Adding up the handles to a component that is too large for one slice, this far. The guess takes
    /// a live component for garbage if its root moved meanwhile, and the check would be a long pause.
    Recount {
        index: usize,
        handles: u64,
    },
    /// Letting go of a component that has turned out to have a root.
    Spare,
    Ended,
}

impl Stage {
    fn enlist(heap: &Heap) -> Stage {
        Stage::Enlist(Generation::BOTH.map(|each| heap.space.candidates.spans(each)))
    }
}

/// Each object that the pass pins is in exactly one of `seeds`, `members`, `acyclic` and `components`.
pub(in crate::collector) struct Pass {
    stage: Stage,
    seeds: SegmentedStack<Object>,
    /// How many more seeds are to have a group each.
    lone_seeds: usize,
    /// Whether the last seed led to no cycle, and pointed at something.
    is_settling: bool,
    members: SegmentedStack<Object>,
    acyclic: SegmentedStack<Object>,
    worklist: Worklist,
    /// The large group that is being counted, for as long as no edge has led to a counted object.
    tree: SegmentedStack<Object>,
    components: Components,
}

/// What one slice works with.
struct Slice<'a> {
    heap: &'a Heap,
    region: &'a mut Region,
    budget: usize,
    /// The walker's work at which the slice ends.
    limit: u64,
    sweep_budget: usize,
    /// The components above this many were found in this slice, so the program has not changed them.
    stale_components: usize,
}

impl Slice<'_> {
    /// What a waiting release or a half-swept batch holds would look like a root.
    fn goes_on(&self) -> bool {
        self.has_budget() && !self.heap.deferral.has_backlog() && !self.region.is_sweeping()
    }

    #[inline(always)]
    fn has_budget(&self) -> bool {
        self.region.walker.work() < self.limit
    }

    #[inline(always)]
    fn has_room_for_a_group(&self) -> bool {
        self.has_budget() && self.region.batch.len() + self.region.outer.len() < SWEEP_BATCH
    }

    fn sweep(&mut self) {
        // SAFETY: each caller has moved all but the condemned out of the batch.
        unsafe { self.region.sweep(self.heap, self.sweep_budget) };
    }
}

impl Collector {
    /// Starts a pass with every candidate there is.
    pub fn start_pass(&mut self, heap: &Heap) {
        self.pacer.start_full(&self.gauges(heap));
        self.due = 0;
        self.pass = Some(Pass {
            stage: Stage::enlist(heap),
            seeds: SegmentedStack::new(),
            lone_seeds: 0,
            is_settling: false,
            members: SegmentedStack::new(),
            acyclic: SegmentedStack::new(),
            worklist: Worklist::new(),
            tree: SegmentedStack::new(),
            components: Components::new(Hold::Pinned),
        });
    }

    /// Does about `budget` work on the pass, and says whether it has just ended.
    pub fn slice(
        &mut self,
        heap: &Heap,
        budget: usize,
        sweep_budget: usize,
    ) -> Result<bool, OutOfMemory> {
        let Some(pass) = &mut self.pass else {
            return Ok(false);
        };
        let slice = &mut Slice {
            heap,
            budget,
            limit: self.region.walker.work().saturating_add(budget as u64),
            sweep_budget,
            stale_components: usize::MAX,
            region: &mut self.region,
        };
        while slice.goes_on() {
            slice.region.walker.step(1);
            match pass.stage {
                Stage::Enlist(spans) => pass.enlist(slice, spans)?,
                Stage::Count if !pass.worklist.is_empty() => pass.count_onward(slice)?,
                Stage::Count if !pass.tree.is_empty() => pass.settle_tree(slice),
                Stage::Count => pass.count_seeds(slice)?,
                Stage::Settle => pass.settle(slice),
                Stage::Mark(next) if pass.worklist.is_empty() => pass.find_roots(slice, next)?,
                Stage::Mark(_) => pass.mark(slice)?,
                Stage::Sift(sifting) => pass.sift(slice, sifting)?,
                Stage::Search => {
                    if pass.components.search(heap, slice.region, slice.limit)? {
                        pass.stage = Stage::Sweep;
                    }
                }
                Stage::Sweep => match pass.components.next() {
                    Some(next) if next.size > budget => {
                        pass.stage = Stage::Recount {
                            index: 0,
                            handles: 0,
                        }
                    }
                    Some(_) => pass.sweep_component(slice)?,
                    None => pass.stage = Stage::Ended,
                },
                Stage::Recount { index, handles } => pass.recount(slice, index, handles)?,
                Stage::Spare => pass.spare(slice),
                Stage::Ended => break,
            }
        }
        let ended = self.pass.take_if(|pass| matches!(pass.stage, Stage::Ended));
        Ok(ended.is_some())
    }
}

/// Pops an object, and starts to load one that will be popped soon.
#[inline(always)]
fn pop_ahead(list: &mut SegmentedStack<Object>) -> Option<Object> {
    if let Some(ahead) = list.peek_near(BATCH / 2) {
        ahead.prefetch_value();
    }
    list.pop()
}

impl Pass {
    pub fn is_enlisting(&self) -> bool {
        matches!(self.stage, Stage::Enlist(_))
    }

    /// A young collection has changed the order of the spans, so the pass must look at them all.
    pub fn note_young_collection(&mut self, heap: &Heap) {
        if self.is_enlisting() {
            self.stage = Stage::enlist(heap);
        }
    }

    /// Makes a candidate of every object that it holds.
    pub fn abandon(mut self, heap: &Heap) {
        for list in [&mut self.seeds, &mut self.members, &mut self.acyclic] {
            // SAFETY: this list holds them, and ends here.
            (list.drain()).for_each(|object| unsafe { heap.unpin_and_let_go(object) });
        }
        self.components.abandon(heap);
    }

    #[cfg(gc_verify)]
    pub fn held(&self) -> impl Iterator<Item = Object> {
        let lists = [&self.seeds, &self.members, &self.acyclic];
        (lists.into_iter().flat_map(SegmentedStack::iter)).chain(self.components.held())
    }
}
