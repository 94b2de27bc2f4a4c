//! A full collection in slices: a *pass*.
//!
//! The program runs between slices, and there is no write barrier, so counts and marks that span slices
//! are only a guess. Nothing is freed on them. They choose regions, and an object is condemned only by a
//! trial deletion that begins and ends within one pause.
//!
//! The guess is right about whatever was garbage when the pass began, as long as that does not change.
//! It can change: a `Weak` can be upgraded, and a `Drop`, a finalizer or the death of a `WeakMap` entry
//! can drop one of its handles. Such garbage may be left for the next pass.

mod count;
mod sweep;

use super::Collector;
use crate::collector::Config;
use crate::collector::cycle::{BATCH, Colours, Components, Region};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Fallible, Hold, Object, Queue, Role, Trial};

/// A smaller cycle than this is not worth dropping over many pauses.
const LEAST_SWEEP: usize = 1024;
/// Nor is one of less work than this worth counting over many.
const LEAST_GROUP: usize = 4;

#[derive(Clone, Copy)]
enum Stage {
    /// Turning the candidates in this many more spans of a queue into seeds. It must end before any count
    /// is read, so that a handle that drops after that makes a new candidate.
    Enlist(Queue, usize),
    /// Counting the edges between all that the seeds reach. A group that is plainly garbage goes at once.
    Count,
    /// Taking the members from this index on, which lead to no cycle, out of the region.
    Prune(usize),
    Mark,
    /// Letting go of the marked, and handing the rest to the search.
    Dismiss,
    /// Finding their components.
    Search,
    /// Checking and sweeping each component.
    Sweep,
    /// Looking for signs of life in a component whose check would be a long pause.
    Recount(sweep::Recount),
    /// Letting go of a component that has shown one.
    Spare,
    Ended,
}

pub(in crate::collector) struct Pass {
    stage: Stage,
    /// Each is pinned.
    seeds: SegmentedStack<Object>,
    /// Marked objects that lead to no cycle, and that a later group may point at.
    acyclic: SegmentedStack<Object>,
    /// When the last window was opened: the number of members, and of huge ones that still waited.
    before_window: Option<(usize, usize)>,
    components: Components,
}

/// What one slice works with.
struct Slice<'a> {
    heap: &'a Heap,
    region: &'a mut Region,
    budgets: SliceBudgets,
    /// The walker's work at which the slice ends.
    limit: u64,
    /// The components above this many were found in this slice, so the program has not changed them.
    stale_components: usize,
}

/// How much one slice may do.
#[derive(Clone, Copy)]
pub(in crate::collector) struct SliceBudgets {
    /// The work that it sets out to do.
    pub work: usize,
    /// The work that one group or component may take, so that it is judged within one pause.
    pub group: usize,
    /// The values of a condemned batch that it may drop.
    pub sweep: usize,
}

impl SliceBudgets {
    /// Only a pass that is behind sets out to do more than `pause_work`.
    pub fn new(work: usize, config: &Config) -> SliceBudgets {
        let half_a_pause = config.pause_work.max(work).div_ceil(2);
        let (group, sweep) = (half_a_pause.max(LEAST_GROUP), half_a_pause.max(LEAST_SWEEP));
        SliceBudgets { work, group, sweep }
    }
}

impl Slice<'_> {
    /// It stops while drops are pending, since the handles in those values would look like roots.
    fn goes_on(&self) -> bool {
        self.has_budget() && !self.heap.has_backlog() && !self.region.sweep.is_under_way()
    }

    #[inline(always)]
    fn has_budget(&self) -> bool {
        self.region.walker.work() < self.limit
    }

    fn sweep(&mut self) {
        self.region.sweep(self.heap, self.budgets.sweep);
    }

    /// Pops a member, and starts to load one that will be popped soon.
    #[inline(always)]
    fn pop_member(&mut self) -> Option<Object> {
        let members = &mut self.region.members;
        (members.get(members.len().wrapping_sub(BATCH))).inspect(|ahead| ahead.prefetch());
        self.region.walker.step(1);
        members.pop()
    }

    /// Ends the pass's part in an object that needs no more looking at.
    ///
    /// # Safety
    /// The object has just left the list that held it, and the caller must not use it again.
    #[inline(always)]
    unsafe fn dismiss(&mut self, object: Object) {
        object.dismiss();
        if object.is_alive() {
            self.region.walker.survivors += 1;
            self.heap.promote(object);
            // It lost a handle during the pass, when no young collection could look at it.
            if object.is(Role::Candidate) {
                self.heap.space.candidates.enqueue(object);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.heap.free_if_zombie(object) };
    }
}

impl Collector {
    /// Starts a pass.
    pub fn start_pass(&mut self, heap: &Heap) {
        self.pacer.start_full(&self.gauges(heap));
        // So that no slice has to copy a long list. Room that is not used is not touched.
        let _or_it_grows = self.sliced.members.try_reserve(heap.live().objects);
        self.sliced.begin();
        let mut pinning = Components::default();
        pinning.hold = Hold::Pinned;
        self.pass = Some(Pass {
            stage: Stage::Enlist(Queue::Young, heap.space.candidates.spans(Queue::Young)),
            seeds: SegmentedStack::new(),
            acyclic: SegmentedStack::new(),
            before_window: None,
            components: pinning,
        });
    }

    /// Works on the pass, and says whether it has just ended.
    pub fn slice(&mut self, heap: &Heap, budgets: SliceBudgets) -> Fallible<bool> {
        let Some(pass) = &mut self.pass else {
            return Ok(false);
        };
        let slice = &mut Slice {
            heap,
            budgets,
            limit: (self.sliced.walker.work()).saturating_add(budgets.work as u64),
            stale_components: usize::MAX,
            region: &mut self.sliced,
        };
        while slice.goes_on() {
            slice.region.walker.step(1);
            match pass.stage {
                Stage::Enlist(queue, spans) => pass.enlist(slice, queue, spans)?,
                Stage::Count => pass.count(slice)?,
                Stage::Prune(start) => pass.prune(slice, start)?,
                Stage::Mark => pass.mark(slice)?,
                Stage::Dismiss => pass.dismiss(slice)?,
                Stage::Search => {
                    if pass.components.search(heap, slice.region, slice.limit)? {
                        pass.stage = Stage::Sweep;
                    }
                }
                Stage::Sweep => pass.sweep_next(slice)?,
                Stage::Recount(so_far) => pass.recount(slice, so_far)?,
                Stage::Spare => pass.spare(slice),
                Stage::Ended => break,
            }
        }
        let ended = self.pass.take_if(|pass| matches!(pass.stage, Stage::Ended));
        Ok(ended.is_some())
    }
}

impl Pass {
    fn mark(&mut self, slice: &mut Slice) -> Fallible {
        let (heap, region) = (slice.heap, &mut *slice.region);
        let work = region.walker.work_until(slice.limit).max(1);
        // SAFETY: a guess asks nothing of its caller.
        if heap.tracing(|| unsafe { region.mark(heap, Colours::Guess, work) })? {
            self.stage = Stage::Dismiss;
        }
        Ok(())
    }

    fn dismiss(&mut self, slice: &mut Slice) -> Fallible {
        while slice.has_budget() {
            let Some(object) = slice.pop_member().or_else(|| self.acyclic.pop()) else {
                self.stage = Stage::Search;
                break;
            };
            if object.is(Trial::Counted) && object.is_traceable() {
                // The list has just had room for it.
                (self.components.add(object)).inspect_err(|_| slice.region.members.push(object))?;
            } else {
                // SAFETY: it has just left its list.
                unsafe { slice.dismiss(object) };
            }
        }
        Ok(())
    }

    /// Makes a candidate of every object that it holds. Its region must have been abandoned.
    pub fn abandon(mut self, heap: &Heap) {
        // SAFETY: each list holds them, and ends here. A seed's pin keeps it until its own turn.
        unsafe {
            self.acyclic.drain().for_each(|object| heap.let_go(object));
            (self.seeds.drain()).for_each(|seed| heap.unpin_and_let_go(seed));
        }
        self.components.abandon(heap);
    }

    #[cfg(gc_verify)]
    pub fn held(&self) -> impl Iterator<Item = Object> {
        (self.seeds.iter().chain(self.acyclic.iter())).chain(self.components.held())
    }
}
