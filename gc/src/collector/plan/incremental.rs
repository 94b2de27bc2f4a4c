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

use super::Collector;
use super::worklist::Worklist;
use crate::collector::cycle::{
    BATCH, Colours, Component, Components, Entries, Group, LONE_SEEDS, Region, Scope,
};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Generation, Hold, Life, Link, Object, OutOfMemory, Trial, try_reserve};
use std::iter;

/// Garbage is swept in batches of about this many, so that each object is still in the cache.
const SWEEP_BATCH: usize = 256;
/// When sifting meets a group that is too large for a slice, this many times as much goes uncounted.
const UNCOUNTED_PER_CUT_MEMBER: usize = 16;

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
    /// Letting go of the marked, and freeing the groups that are now plainly garbage. The next `uncounted`
    /// of the unmarked are probably in a component that is too large for that.
    Sift {
        uncounted: usize,
    },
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
    members: SegmentedStack<Object>,
    acyclic: SegmentedStack<Object>,
    worklist: Worklist,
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
            members: SegmentedStack::new(),
            acyclic: SegmentedStack::new(),
            worklist: Worklist::new(),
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
                Stage::Count if pass.worklist.is_empty() => pass.count_seeds(slice)?,
                Stage::Count => pass.count_onward(slice)?,
                Stage::Settle => pass.settle(slice),
                Stage::Mark(next) if pass.worklist.is_empty() => pass.find_roots(slice, next)?,
                Stage::Mark(_) => pass.mark(slice)?,
                Stage::Sift { uncounted } => pass.sift(slice, uncounted)?,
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

/// Makes an object old and, unless it is a seed, gives it to `list`.
#[inline(always)]
fn hold(heap: &Heap, list: &mut SegmentedStack<Object>, object: Object) -> Result<(), OutOfMemory> {
    if object.is(Hold::Pinned) {
        return Ok(());
    }
    list.push(object)?;
    object.pin();
    promote(heap, object);
    Ok(())
}

#[inline(always)]
fn promote(heap: &Heap, object: Object) {
    if !object.is_old() {
        heap.promote(object);
        if object.is_candidate() {
            heap.space.candidates.insert(object);
        }
    }
}

/// Ends the pass's part in an object that needs no more looking at.
///
/// # Safety
/// The object has just left the list that pinned it, and the caller must not use it again.
#[inline(always)]
unsafe fn release(slice: &mut Slice, object: Object) {
    slice.region.walker.effort.survivors += u64::from(!object.is_dead());
    object.dismiss();
    object.unpin();
    // SAFETY: the caller's promise.
    unsafe { slice.heap.free_if_zombie(object) };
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

    fn enlist(&mut self, slice: &mut Slice, mut spans: [usize; 2]) -> Result<(), OutOfMemory> {
        let (heap, candidates) = (slice.heap, &slice.heap.space.candidates);
        let Some(generation) = Generation::BOTH
            .into_iter()
            .find(|&each| spans[each as usize] > 0)
        else {
            self.stage = Stage::Count;
            return Ok(());
        };
        // SAFETY: it frees nothing, and no candidate that it gets stays one.
        if let Some(mut scan) = unsafe { candidates.scan_oldest(generation) } {
            let slot_bytes = scan.slot_bytes();
            for candidate in &mut scan {
                // It may be a seed already, that has lost another handle since.
                if candidate.is(Hold::Free) {
                    self.seeds.push(candidate)?;
                }
                candidate.enlist();
                if generation == Generation::Young {
                    heap.accounts.add_old(1, slot_bytes);
                }
            }
            slice.region.walker.step(scan.finish());
        }
        spans[generation as usize] -= 1;
        self.stage = Stage::Enlist(spans);
        Ok(())
    }

    /// Counts groups from the next seeds, and sweeps those that are garbage.
    fn count_seeds(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let heap = slice.heap;
        slice.region.begin();
        slice.region.walker.refuel(slice.budget.saturating_mul(2));
        heap.tracing(|| {
            while slice.has_room_for_a_group() && self.worklist.is_empty() {
                if self.seeds.is_empty() {
                    self.stage = Stage::Settle;
                    break;
                }
                self.count_next_group(slice)?;
            }
            Ok(())
        })?;
        // The other seeds of a dead group would keep their slots. Most were enlisted next to its own.
        while let Some(seed) = self.seeds.top().filter(|seed| seed.is(Life::Condemned)) {
            self.seeds.pop();
            seed.unpin();
        }
        slice.sweep();
        Ok(())
    }

    /// Moves seeds to the batch. One that an earlier group has reached goes to its list instead.
    #[inline(always)]
    fn take_seeds(&mut self, slice: &mut Slice, most: usize) -> Result<(), OutOfMemory> {
        let (heap, region) = (slice.heap, &mut *slice.region);
        region.walker.step(most);
        try_reserve(&mut region.batch, most)?;
        for _ in 0..most {
            let Some(seed) = pop_ahead(&mut self.seeds) else {
                break;
            };
            seed.unpin();
            if !seed.is(Trial::Idle) {
                let list = match seed.is(Trial::Marked) {
                    true => &mut self.acyclic,
                    false => &mut self.members,
                };
                // SAFETY: no list has it if this one has no room.
                hold(heap, list, seed).inspect_err(|_| unsafe { heap.let_go(seed) })?;
            } else if seed.is_traceable() {
                // SAFETY: it is traceable, and only `trace` has run since the batch was last swept.
                unsafe { region.add_seeds(iter::once(seed), 1) }?;
            } else {
                // SAFETY: it has left the seeds.
                unsafe { heap.free_if_zombie(seed) };
            }
        }
        Ok(())
    }

    /// Neighbouring seeds tend to share a fate, so it tries many as one group. If they do not, that has
    /// at least brought them into the cache, and they are counted again one by one.
    #[inline(always)]
    fn count_next_group(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (start, outer) = (slice.region.batch.len(), slice.region.outer.len());
        let lone_seeds = self.lone_seeds;
        self.lone_seeds = lone_seeds.saturating_sub(1);
        self.take_seeds(
            slice,
            if lone_seeds > 0 {
                1
            } else {
                BATCH.min(slice.budget)
            },
        )?;
        let (heap, region) = (slice.heap, &mut *slice.region);
        let seeds = start..region.batch.len();
        let most = match seeds.len() {
            0 => return Ok(()),
            1 => slice.budget,
            _ => SWEEP_BATCH.min(slice.budget),
        };
        // SAFETY: they have just been added.
        let group = unsafe { region.count_group(heap, start, Scope::Uncounted, most) }?;
        let are_all_held = || {
            (region.batch[seeds.clone()].iter()).all(|&seed| !region.scratch.has_all_edges(seed))
        };
        let untraced = match group {
            Group::Garbage => return Ok(()),
            Group::Acyclic if region.batch.len() == seeds.end => {
                // Not worth remembering: at worst each is traced once more, in another seed's group.
                region.batch.drain(start..).for_each(Object::dismiss);
                region.walker.effort.survivors += seeds.len() as u64;
                return Ok(());
            }
            Group::Acyclic => {
                for &member in &region.batch[start..] {
                    hold(heap, &mut self.acyclic, member)?;
                    member.advance(Trial::Marked);
                }
                region.batch.truncate(start);
                return Ok(());
            }
            Group::Open if seeds.len() == 1 || are_all_held() => region.batch.len(),
            Group::Cut(traced) if seeds.len() == 1 => traced,
            Group::Open | Group::Cut(_) => {
                // Edges to counted objects are the likeliest to miss the cache.
                self.lone_seeds = match group == Group::Open && region.outer.len() > outer {
                    true => seeds.len(),
                    false => LONE_SEEDS,
                };
                region.outer.truncate(outer);
                for &seed in region.batch[seeds].iter().rev() {
                    hold(heap, &mut self.seeds, seed)?;
                }
                region.batch.drain(start..).for_each(Object::dismiss);
                return Ok(());
            }
        };
        for &member in &region.batch[start..] {
            region.check_edges(member);
            hold(heap, &mut self.members, member)?;
            member.advance(Trial::Counted);
        }
        for target in region.outer.drain(outer..) {
            target.end_loan();
            region.scratch.add_edge(target)?;
        }
        (region.batch[untraced..].iter()).try_for_each(|&member| self.worklist.push(member))?;
        region.batch.truncate(start);
        Ok(())
    }

    /// Goes on counting a group that was too large for one slice.
    fn count_onward(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, budget, members) = (slice.heap, slice.budget, &mut self.members);
        let (walker, scratch) = (&mut slice.region.walker, &mut slice.region.scratch);
        let follow = |worklist: &mut Worklist, target: Object| {
            if target.is(Trial::Counted) {
                target.end_loan();
                scratch.add_edge(target)?;
            } else if Scope::Uncounted.admits(target) {
                hold(heap, members, target)?;
                target.join(Trial::Counted, 1);
                worklist.push(target)?;
            }
            Ok(())
        };
        (self.worklist).trace_some(heap, walker, Entries::All, budget, follow)
    }

    fn settle(&mut self, slice: &mut Slice) {
        while slice.has_budget() {
            let Some(object) = pop_ahead(&mut self.acyclic) else {
                self.stage = Stage::Mark(0);
                break;
            };
            slice.region.walker.step(1);
            // SAFETY: it has just left its list.
            unsafe { release(slice, object) };
        }
    }

    fn find_roots(&mut self, slice: &mut Slice, next: usize) -> Result<(), OutOfMemory> {
        let (colours, region) = (Colours::GUESS, &mut *slice.region);
        let end = self.members.len().min(next + BATCH.min(slice.budget));
        for index in next..end {
            if let Some(ahead) = self.members.get(index + BATCH) {
                ahead.prefetch();
            }
            let member = self.members.get(index).expect("it is below the length");
            if member.is(Trial::Counted) && member.is_alive() {
                // Fewer handles than edges means that the program has changed it, so it was alive.
                let is_held = colours.edges_if_garbage(member) != region.scratch.get(member);
                if (is_held || member.is(Life::Lent)) && colours.reach(member) {
                    self.worklist.push(member)?;
                }
            }
        }
        region.walker.step(end - next);
        self.stage = match next == end {
            true => Stage::Sift { uncounted: 0 },
            false => Stage::Mark(end),
        };
        Ok(())
    }

    fn mark(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, walker) = (slice.heap, &mut slice.region.walker);
        let follow = |worklist: &mut Worklist, target: Object| {
            if Colours::GUESS.reach(target) {
                target.end_loan();
                worklist.push(target)?;
            }
            Ok(())
        };
        (self.worklist).trace_some(heap, walker, Entries::Held, slice.budget, follow)
    }

    fn sift(&mut self, slice: &mut Slice, mut uncounted: usize) -> Result<(), OutOfMemory> {
        let heap = slice.heap;
        slice.region.begin();
        slice.region.walker.refuel(slice.budget.saturating_mul(2));
        heap.tracing(|| {
            while slice.has_room_for_a_group() {
                let Some(object) = self.members.top() else {
                    self.stage = Stage::Search;
                    return Ok(());
                };
                let region = &mut *slice.region;
                region.walker.step(1);
                if !(Scope::Unmarked.admits(object) && object.is_traceable()) {
                } else if uncounted > 0 {
                    uncounted -= 1;
                    object.advance(Trial::Unvisited);
                } else {
                    let start = region.batch.len();
                    // SAFETY: it is traceable, and only `trace` has run since the batch was last swept.
                    let group = unsafe {
                        region.add_seeds(iter::once(object), 1)?;
                        region.count_group(heap, start, Scope::Unmarked, slice.budget)?
                    };
                    if let Group::Cut(_) = group {
                        uncounted = (region.batch.len() - start) * UNCOUNTED_PER_CUT_MEMBER;
                    }
                    if group != Group::Garbage {
                        (region.batch[start..].iter())
                            .for_each(|&member| region.check_edges(member));
                        (region.batch.drain(start..))
                            .for_each(|member| member.advance(Trial::Unvisited));
                    }
                }
                if object.is(Trial::Unvisited) {
                    self.components.add(object)?;
                    pop_ahead(&mut self.members);
                } else {
                    pop_ahead(&mut self.members);
                    // SAFETY: it has just left its list. If it is condemned, the batch has a count on it.
                    unsafe { release(slice, object) };
                }
            }
            self.stage = Stage::Sift { uncounted };
            Ok(())
        })?;
        slice.sweep();
        Ok(())
    }

    fn recount(
        &mut self,
        slice: &mut Slice,
        mut index: usize,
        mut handles: u64,
    ) -> Result<(), OutOfMemory> {
        while let Some(object) = self.components.peek(index) {
            // One root keeps a whole component alive only if no edge in it needs a second owner. An
            // entry that has died since the search still stands for such an edge.
            if object.is(Link::Entry) {
                return self.sweep_component(slice);
            }
            if !slice.has_budget() {
                self.stage = Stage::Recount { index, handles };
                return Ok(());
            }
            slice.region.walker.step(1);
            (self.components.peek(index + BATCH)).inspect(|ahead| ahead.prefetch());
            object.advance(Trial::Counted);
            (index, handles) = (index + 1, handles + u64::from(object.count()));
        }
        match self.components.next() {
            Some(Component { inner_edges, .. }) if inner_edges == handles => {
                self.sweep_recounted(slice)
            }
            _ => {
                self.stage = Stage::Spare;
                Ok(())
            }
        }
    }

    fn spare(&mut self, slice: &mut Slice) {
        let taken = self.components.take_one();
        if let Some((object, _)) = taken {
            // SAFETY: the search held it, and has handed it over.
            unsafe { slice.heap.let_go(object) };
        }
        if taken.is_none_or(|(_, is_last)| is_last) {
            self.stage = Stage::Sweep;
        }
    }

    fn sweep_recounted(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, region) = (slice.heap, &mut *slice.region);
        self.stage = Stage::Sweep;
        // SAFETY: sifting left no object `Counted`, and only the recount has made any so since.
        if !heap.tracing(|| unsafe { region.take_if_dead(heap, &mut self.components) })? {
            return self.sweep_taken(slice);
        }
        // SAFETY: it has just been checked.
        unsafe { region.condemn_open() }?;
        slice.sweep();
        Ok(())
    }

    fn sweep_component(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        self.stage = Stage::Sweep;
        self.components.take_next(&mut slice.region.open)?;
        self.sweep_taken(slice)
    }

    /// Checks the component in `open`, and sweeps what is garbage.
    fn sweep_taken(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, region) = (slice.heap, &mut *slice.region);
        let is_fresh = self.components.len() >= slice.stale_components;
        let size = region.open.len();
        region.check_placed(heap)?;
        let is_untouched = || region.open.iter().all(|object| object.is_untouched());
        let is_whole = || region.open.len() == size && (size == 1 || is_untouched());
        if region.runs_user_code && !is_fresh && !region.open.is_empty() && !is_whole() {
            // It may have split since it was found, and `Drop`s would see the order of the parts.
            slice.stale_components = self.components.len();
            self.components.adopt(&mut region.open)?;
            self.components.search(heap, region, u64::MAX)?;
            return self.sweep_component(slice);
        }
        // SAFETY: it has just been checked.
        unsafe { region.finalize_and_condemn(heap) }?;
        slice.sweep();
        Ok(())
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
