//! The last stages of a pass: checking each component that it guesses to be garbage, and sweeping it.

use super::{Pass, Slice, Stage};
use crate::heap::{Fallible, Link, try_reserve};

/// What has been seen of a large component. The guess takes a live one for garbage if its root moves while
/// the pass looks for roots.
#[derive(Clone, Copy)]
pub(super) struct Recount {
    /// Its handles so far, less the edges that the search found inside it. It wraps.
    outside_handles: u64,
    /// Whether one of its objects lost a handle during the pass, as one does when a root moves.
    was_used: bool,
    /// Whether one of its objects has a back door.
    has_back_door: bool,
    /// Whether it runs through a `WeakMap` entry. One root then does not prove the rest alive.
    has_entry: bool,
}

impl Pass {
    pub(super) fn sweep_next(&mut self, slice: &mut Slice) -> Fallible {
        match self.components.next() {
            None => self.stage = Stage::Ended,
            Some(next) if next.size <= slice.budgets.group => return self.sweep_component(slice),
            Some(next) => {
                try_reserve(&mut slice.region.members, next.size)?;
                self.stage = Stage::Recount(Recount {
                    outside_handles: next.inner_edges.wrapping_neg(),
                    was_used: next.was_used,
                    has_back_door: false,
                    has_entry: false,
                });
            }
        }
        Ok(())
    }

    /// Moves the next component to the region, a few objects at a time.
    pub(super) fn recount(&mut self, slice: &mut Slice, mut seen: Recount) -> Fallible {
        while let Some((object, is_last)) = self.components.take_one() {
            slice.region.members.push(object);
            slice.region.walker.step(1);
            seen.outside_handles = seen.outside_handles.wrapping_add(object.count().into());
            seen.has_back_door |= object.has_back_door();
            seen.has_entry |= object.is(Link::Entry);
            if is_last {
                break;
            }
            if !slice.has_budget() {
                self.stage = Stage::Recount(seen);
                return Ok(());
            }
        }
        if !seen.has_entry && (seen.outside_handles != 0 || seen.was_used && !seen.has_back_door) {
            self.stage = Stage::Spare;
            return Ok(());
        }
        self.stage = Stage::Sweep;
        self.sweep_members(slice)
    }

    pub(super) fn spare(&mut self, slice: &mut Slice) {
        match slice.pop_member() {
            // SAFETY: it has just left its list.
            Some(member) => unsafe { slice.heap.let_go(member) },
            None => self.stage = Stage::Sweep,
        }
    }

    fn sweep_component(&mut self, slice: &mut Slice) -> Fallible {
        self.components.take_next(&mut slice.region.members)?;
        self.sweep_members(slice)
    }

    /// Checks the component that is in the region, and sweeps what is garbage.
    fn sweep_members(&mut self, slice: &mut Slice) -> Fallible {
        let (heap, region) = (slice.heap, &mut *slice.region);
        let is_fresh = self.components.len() >= slice.stale_components;
        let size = region.members.len();
        region.check_placed(heap)?;
        let is_untouched = || region.members.iter().all(|object| object.is_untouched());
        let is_whole = || region.members.len() == size && (size == 1 || is_untouched());
        if region.runs_user_code && !is_fresh && !region.members.is_empty() && !is_whole() {
            // It may have split since it was found, and `Drop`s would see the order of the parts.
            slice.stale_components = self.components.len();
            self.components.adopt(&mut region.members)?;
            self.components.search(heap, region, u64::MAX)?;
            return self.sweep_component(slice);
        }
        // SAFETY: it has just been checked.
        unsafe { region.finalize_and_condemn(heap) }?;
        slice.sweep();
        Ok(())
    }
}
