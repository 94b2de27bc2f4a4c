//! The first stages of a pass: taking the candidates as seeds, and counting what they reach.

use super::worklist::Worklist;
use super::{Pass, SWEEP_BATCH, Slice, Stage, pop_ahead};
use crate::collector::cycle::{BATCH, Entries, Group, LONE_SEEDS, Scope};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Extent, Generation, Hold, Life, Object, OutOfMemory, Trial, try_reserve};
use std::iter;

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

impl Pass {
    pub(super) fn enlist(
        &mut self,
        slice: &mut Slice,
        mut spans: [usize; 2],
    ) -> Result<(), OutOfMemory> {
        let (heap, candidates) = (slice.heap, &slice.heap.space.candidates);
        let Some(generation) = [Generation::Old, Generation::Young]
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
    pub(super) fn count_seeds(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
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
        if self.is_settling {
            return self.settle_seeds(slice);
        }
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
                self.is_settling = seeds.len() == 1;
                region.batch.truncate(start);
                return Ok(());
            }
            Group::Open if seeds.len() == 1 || are_all_held() => region.batch.len(),
            Group::Cut { traced, is_tree } if seeds.len() == 1 => {
                let mut tree = region.batch[start..].iter().filter(|_| is_tree);
                tree.try_for_each(|&member| self.tree.push(member))?;
                traced
            }
            Group::Open | Group::Cut { .. } => {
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

    /// Marks seeds, for as long as each points only at what leads to no cycle. A list or a tree whose
    /// seeds come from the bottom up is all like that, and needs no groups.
    fn settle_seeds(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, walker) = (slice.heap, &mut slice.region.walker);
        for _ in 0..BATCH.min(slice.budget) {
            let seed = self.seeds.top();
            if let Some(settled) = seed.filter(|seed| seed.is(Trial::Marked)) {
                self.acyclic.push(settled)?;
                pop_ahead(&mut self.seeds);
                walker.step(1);
                continue;
            }
            let Some(seed) = seed.filter(|seed| seed.is(Trial::Idle) && seed.is_traceable()) else {
                self.is_settling = false;
                break;
            };
            // SAFETY: checked just above.
            let extent = unsafe { walker.trace(heap, seed, Entries::All) }?;
            walker.effort.traced += 1;
            let edges = &mut walker.visitor.edges;
            walker.effort.steps += edges.len() as u64;
            let is_dead_end = |&target: &Object| Scope::Uncounted.is_dead_end(target);
            self.is_settling = extent == Extent::Whole && edges.iter().all(is_dead_end);
            edges.clear();
            if !self.is_settling {
                break;
            }
            self.acyclic.push(seed)?;
            pop_ahead(&mut self.seeds);
            seed.join(Trial::Marked, 0);
        }
        walker.take_user_code();
        Ok(())
    }

    /// Marks a large group that has turned out to lead to no cycle. Otherwise nothing that points at it
    /// could be known to lead to none.
    pub(super) fn settle_tree(&mut self, slice: &mut Slice) {
        for _ in 0..BATCH.min(slice.budget) {
            let member = pop_ahead(&mut self.tree).filter(|member| member.is(Trial::Counted));
            member.inspect(|member| member.advance(Trial::Marked));
        }
        slice.region.walker.step(BATCH.min(slice.budget));
    }

    /// Goes on counting a group that was too large for one slice.
    pub(super) fn count_onward(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, budget) = (slice.heap, slice.budget);
        let (members, tree) = (&mut self.members, &mut self.tree);
        let (walker, scratch) = (&mut slice.region.walker, &mut slice.region.scratch);
        let follow = |worklist: &mut Worklist, target: Object| {
            if target.is(Trial::Counted) {
                target.end_loan();
                scratch.add_edge(target)?;
                if !tree.is_empty() {
                    tree.clear();
                }
            } else if Scope::Uncounted.admits(target) {
                hold(heap, members, target)?;
                target.join(Trial::Counted, 1);
                worklist.push(target)?;
                if !tree.is_empty() {
                    tree.push(target)?;
                }
            }
            Ok(())
        };
        (self.worklist).trace_some(heap, walker, Entries::All, budget, follow)
    }
}
