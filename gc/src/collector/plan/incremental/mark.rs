//! The middle stages of a pass: guessing what is alive, and letting go of it.

use super::worklist::Worklist;
use super::{Pass, Slice, Stage, pop_ahead};
use crate::collector::cycle::{BATCH, Colours, Entries, Group, Scope};
use crate::heap::{Life, Object, OutOfMemory, Trial};
use std::iter;

/// When a slice's worth of members in a row are in no dead group, this many times as many go uncounted.
const UNCOUNTED_PER_MISS: usize = 16;

/// Whether it is worth counting groups among the unmarked. In a large component it is not.
#[derive(Clone, Copy)]
pub(super) enum Sifting {
    /// This many members in a row have been in no dead group.
    Counting {
        misses: usize,
    },
    Skipping {
        left: usize,
    },
}

impl Sifting {
    const START: Sifting = Sifting::Counting { misses: 0 };

    fn after(self, members: usize, budget: usize) -> Sifting {
        match self {
            Sifting::Counting { misses } if misses + members < budget => Sifting::Counting {
                misses: misses + members,
            },
            Sifting::Counting { misses } => Sifting::Skipping {
                left: (misses + members) * UNCOUNTED_PER_MISS,
            },
            Sifting::Skipping { left } if left > members => Sifting::Skipping {
                left: left - members,
            },
            Sifting::Skipping { .. } => Sifting::START,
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

impl Pass {
    pub(super) fn settle(&mut self, slice: &mut Slice) {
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

    pub(super) fn find_roots(&mut self, slice: &mut Slice, next: usize) -> Result<(), OutOfMemory> {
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
            true => Stage::Sift(Sifting::START),
            false => Stage::Mark(end),
        };
        Ok(())
    }

    pub(super) fn mark(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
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

    pub(super) fn sift(
        &mut self,
        slice: &mut Slice,
        mut sifting: Sifting,
    ) -> Result<(), OutOfMemory> {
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
                } else if let Sifting::Skipping { .. } = sifting {
                    sifting = sifting.after(1, slice.budget);
                    object.advance(Trial::Unvisited);
                } else {
                    let start = region.batch.len();
                    // SAFETY: it is traceable, and only `trace` has run since the batch was last swept.
                    let group = unsafe {
                        region.add_seeds(iter::once(object), 1)?;
                        region.count_group(heap, start, Scope::Unmarked, slice.budget)?
                    };
                    if group == Group::Garbage {
                        sifting = Sifting::START;
                    } else {
                        sifting = sifting.after(region.batch.len() - start, slice.budget);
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
            self.stage = Stage::Sift(sifting);
            Ok(())
        })?;
        slice.sweep();
        Ok(())
    }
}
