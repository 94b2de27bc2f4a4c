//! A full collection in slices.
//!
//! The program runs between slices, and there is no write barrier, so the count and the marks here
//! are only a guess. Nothing is freed on them: they choose the regions that the exact routine checks.
//! Garbage does not change, so whatever was garbage when the pass began is guessed right.
//!
//! Each member is held and old, which keeps young collections away from its scratch number.

use super::Heap;
use super::collect::Collector;
use super::components::Components;
use super::pile::Pile;
use super::region::{BATCH, Region, Scope};
use super::screen::{Screen, Verdict};
use super::tally::{Tally, is_root, reach, trace};
use crate::heap::{Flags, Object, OutOfMemory, Visitor, try_push};
use std::mem;

enum Stage {
    /// Clearing the suspects' flags, which must end before any count is read.
    Enlist,
    /// Counting edges. The members before this index have been traced.
    Count(usize),
    /// Marking. The members before this index have been checked for being roots.
    Mark(usize),
    /// Letting go of the marked, and freeing the groups that are plainly garbage.
    Sift,
    /// Finding the components of the rest.
    Search,
    /// Checking and sweeping each component. A large one is screened first.
    Sweep(Option<Screen>),
    Ended,
}

pub(super) struct Pass {
    stage: Stage,
    young_suspects: [Vec<Object>; 2],
    old_suspects: Pile<Object>,
    members: Pile<Object>,
    tally: Tally,
    /// Marked members that have yet to be traced.
    grey: Pile<Object>,
    components: Components,
    /// Has room for the first few edges of an object, and only counts the rest.
    scout: Visitor,
    /// The buffers of the members that were not marked.
    pub garbage_buffers: usize,
}

impl Collector {
    /// Starts a pass with every suspect there is.
    pub fn start_pass(&mut self, heap: &Heap) {
        heap.recover_lost_suspects();
        self.pacer.start_full(heap);
        self.pass = Some(Pass {
            stage: Stage::Enlist,
            young_suspects: [
                mem::take(&mut self.due),
                heap.suspects.young.replace(Vec::new()),
            ],
            old_suspects: heap.suspects.old.take(),
            members: Pile::new(),
            tally: Tally::new(),
            grey: Pile::new(),
            components: Components::new(),
            scout: Visitor::with_room_for(8),
            garbage_buffers: 0,
        });
    }

    /// Does about `budget` work on the pass, and returns it if it has ended.
    pub fn slice(&mut self, heap: &Heap, budget: usize) -> Result<Option<Pass>, OutOfMemory> {
        let Some(pass) = &mut self.pass else {
            return Ok(None);
        };
        let region = &mut self.region;
        let limit = region.effort.work().saturating_add(budget as u64);
        // What a waiting release holds would look like a root.
        while region.effort.work() < limit && !heap.releases.has_backlog() {
            region.effort.steps += 1;
            let batch = BATCH.min(budget);
            match pass.stage {
                Stage::Enlist => pass.enlist(heap, region, batch)?,
                Stage::Count(next) => pass.count(heap, region, next, batch)?,
                Stage::Mark(next) => pass.mark(heap, region, next, batch)?,
                Stage::Sift => pass.sift(heap, region, limit, budget)?,
                Stage::Search => {
                    if pass.components.search(region, limit)? {
                        pass.stage = Stage::Sweep(None);
                    }
                }
                Stage::Sweep(_) => pass.sweep(heap, region, &mut self.components, budget)?,
                Stage::Ended => break,
            }
        }
        Ok(self.pass.take_if(|pass| matches!(pass.stage, Stage::Ended)))
    }
}

impl Pass {
    #[inline(always)]
    fn join(&mut self, heap: &Heap, object: Object) -> Result<(), OutOfMemory> {
        self.members.push(object)?;
        object.change(Flags::LENT, Flags::HELD);
        object.set_scratch(0);
        heap.promote(object);
        Ok(())
    }

    fn next_suspect(&mut self) -> Option<Object> {
        let [due, young] = &mut self.young_suspects;
        if let Some(ahead) = self.old_suspects.peek(BATCH / 2) {
            ahead.prefetch();
        }
        self.old_suspects
            .pop()
            .or_else(|| due.pop())
            .or_else(|| young.pop())
    }

    fn enlist(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        batch: usize,
    ) -> Result<(), OutOfMemory> {
        for _ in 0..batch {
            let Some(suspect) = self.next_suspect() else {
                self.stage = Stage::Count(0);
                break;
            };
            region.effort.steps += 2;
            if let Some(seed) = heap.take_suspect(suspect) {
                self.join(heap, seed)
                    .inspect_err(|_| heap.suspects.add(seed))?;
            }
        }
        Ok(())
    }

    fn count(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        next: usize,
        batch: usize,
    ) -> Result<(), OutOfMemory> {
        let end = self.members.len().min(next + batch);
        let buffers_before = region.visitor.owned_bytes;
        for index in next..end {
            if let Some(ahead) = self.members.get(index + BATCH) {
                ahead.prefetch_value();
            }
            let Some(object) = self.members.get(index) else {
                break;
            };
            report_hidden_entries(object, &mut region.visitor)?;
            if object.is_traceable() {
                // SAFETY: checked just above.
                unsafe { trace(object, &mut region.visitor) }?;
            }
        }
        let buffers = region.visitor.owned_bytes.wrapping_sub(buffers_before);
        self.garbage_buffers = self.garbage_buffers.saturating_add(buffers);
        region.effort.traced += (end - next) as u64;
        take_edges(region, |target| {
            if !target.has(Flags::HELD) {
                self.join(heap, target)?;
            }
            target.clear(Flags::LENT);
            self.tally.add_edge(target)
        })?;
        self.stage = if end == self.members.len() {
            Stage::Mark(0)
        } else {
            Stage::Count(end)
        };
        Ok(())
    }

    fn mark(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        next: usize,
        batch: usize,
    ) -> Result<(), OutOfMemory> {
        if self.grey.is_empty() {
            return self.find_roots(region, next, batch);
        }
        let buffers_before = region.marked_bytes;
        for object in self.grey.drain().take(batch) {
            region.effort.steps += 1;
            report_hidden_entries(object, &mut region.visitor)?;
            if object.is_traceable() {
                // SAFETY: checked just above.
                unsafe { region.trace_survivor(heap, object) }?;
            }
        }
        let buffers = region.marked_bytes.wrapping_sub(buffers_before);
        self.garbage_buffers = self.garbage_buffers.saturating_sub(buffers);
        take_edges(region, |target| {
            if target.flags() & (Flags::HELD | Flags::MARKED) == Flags::HELD
                && reach(target)
                && !waits_for_key(target)
            {
                target.change(Flags::LENT, Flags::MARKED);
                target.prefetch_value();
                self.grey.push(target)?;
            }
            Ok(())
        })
    }

    fn find_roots(
        &mut self,
        region: &mut Region,
        next: usize,
        batch: usize,
    ) -> Result<(), OutOfMemory> {
        let end = self.members.len().min(next + batch);
        for index in next..end {
            if let Some(ahead) = self.members.get(index + BATCH) {
                ahead.prefetch();
            }
            let Some(object) = self.members.get(index) else {
                break;
            };
            // An object that the program has used since the pass began was not garbage then.
            let is_used = object.has(Flags::LISTED | Flags::LENT) || !object.is_alive();
            if !object.has(Flags::MARKED)
                && (is_used || is_root(object, self.tally.edges(object)) && !waits_for_key(object))
            {
                object.set(Flags::MARKED);
                self.grey.push(object)?;
            }
        }
        region.effort.steps += (end - next) as u64;
        self.stage = if next == end {
            Stage::Sift
        } else {
            Stage::Mark(end)
        };
        Ok(())
    }

    fn sift(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        limit: u64,
        most: usize,
    ) -> Result<(), OutOfMemory> {
        region.begin();
        // Sweeping in small batches finds each object still in the cache.
        while region.visitor.edges.len() < BATCH * 8 {
            let Some(object) = self.members.peek(0) else {
                self.stage = Stage::Search;
                break;
            };
            self.prefetch_for_sift();
            region.effort.steps += 2;
            if Scope::UNSIFTED.admits(object) && object.is_traceable() {
                let start = region.add_seeds(&[object], Scope::UNSIFTED, Flags::NONE, |_| {})?;
                // SAFETY: the seed has just been added.
                unsafe { region.count_group(start, Scope::UNSIFTED, most) }?;
                region
                    .open
                    .iter()
                    .for_each(|&member| _ = region.checked_edges(member));
                for member in region.open.drain(..) {
                    member.change(Flags::MEMBER, Flags::TANGLED);
                }
            }
            if object.has(Flags::TANGLED) && object.is_alive() {
                self.components.add(object)?;
            } else if object.has(Flags::MEMBER) {
                object.clear(Flags::HELD);
            } else {
                object.clear(Flags::HELD | Flags::MARKED | Flags::TANGLED);
                // SAFETY: it leaves the list of members below.
                unsafe { heap.free_if_husk(object) };
            }
            self.members.pop();
            if region.effort.work() >= limit {
                break;
            }
        }
        region.effort.steps += 2 * region.visitor.edges.len() as u64;
        // SAFETY: counting leaves only doomed groups in the edge list.
        unsafe { region.sweep(heap) };
        Ok(())
    }

    /// Loads the members that are soon to be sifted, and what the unmarked ones point at.
    #[inline(always)]
    fn prefetch_for_sift(&mut self) {
        if let Some(far) = self.members.peek(BATCH) {
            far.prefetch_value();
        }
        let near = self.members.peek(BATCH / 2);
        if let Some(near) = near.filter(|&near| Scope::UNSIFTED.admits(near) && near.is_traceable())
        {
            // SAFETY: checked just above.
            unsafe { near.trace_value(&mut self.scout) };
            self.scout.edges.drain(..).for_each(Object::prefetch_value);
        }
    }

    fn sweep(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        exact: &mut Components,
        budget: usize,
    ) -> Result<(), OutOfMemory> {
        let Some(size) = self.components.next_size() else {
            self.stage = Stage::Ended;
            return Ok(());
        };
        if let Stage::Sweep(screen) = &mut self.stage {
            if size > budget || screen.is_some() {
                let screening = screen.get_or_insert_with(Screen::new);
                match screening.step(heap, region, &mut self.components)? {
                    Verdict::Undecided => return Ok(()),
                    Verdict::Spared => {
                        *screen = None;
                        return Ok(());
                    }
                    Verdict::NeedsCheck => *screen = None,
                }
            }
        }
        self.components.take_next(&mut region.open)?;
        region.check_held(heap)?;
        // An entry's death, or the program, may have split it since. One part that waited for its
        // release would look like a root of the next.
        for object in &region.open {
            object.change(Flags::DEFERRABLE, Flags::PROMPT);
        }
        region.sweep_in_order(heap, exact)
    }

    /// Puts the suspects back, and makes one of every member.
    pub fn abandon(mut self, heap: &Heap) {
        while let Some(suspect) = self.next_suspect() {
            heap.relist(suspect);
        }
        for member in self.members.drain() {
            // SAFETY: this list holds them, and ends here.
            unsafe { heap.let_go(member) };
        }
        self.components.abandon(heap);
    }
}

/// Reports the entries of a key that `trace` will not, because it is rooted or lent.
///
/// That can change between the count and the marks. An edge that only marking saw would stand in for
/// the entry's other owner, and keep a dead map.
#[inline(always)]
fn report_hidden_entries(key: Object, visitor: &mut Visitor) -> Result<(), OutOfMemory> {
    match key.rare() {
        Some(rare) if !rare.roots.is_empty() || !key.is_traceable() => {
            let mut entries = rare.entries.iter();
            entries.try_for_each(|&entry| try_push(&mut visitor.edges, entry))
        }
        _ => Ok(()),
    }
}

/// Whether this is an entry whose key is a member that is not marked yet.
///
/// A map can move, or be borrowed, so marking may see its edge more often than the count did.
#[inline(always)]
fn waits_for_key(object: Object) -> bool {
    let key = object.rare().and_then(|rare| Some(rare.link.as_ref()?.key));
    key.is_some_and(|key| key.flags() & (Flags::HELD | Flags::MARKED) == Flags::HELD)
}

/// Gives each edge that has been reported to `follow`, unless its target is dead.
#[inline(always)]
fn take_edges(
    region: &mut Region,
    mut follow: impl FnMut(Object) -> Result<(), OutOfMemory>,
) -> Result<(), OutOfMemory> {
    let edges = &mut region.visitor.edges;
    region.effort.steps += edges.len() as u64;
    edges
        .iter()
        .take(BATCH * 4)
        .for_each(|target| target.prefetch());
    for &target in edges.iter().filter(|target| !target.has(Flags::DEAD)) {
        follow(target)?;
    }
    edges.clear();
    Ok(())
}
