//! Marking what a root reaches. Every kind of collection marks here.
//!
//! A `WeakMap` entry is an ephemeron (Hayes, 1997): it is marked when both its key and its map are.
//! Reaching it from its map clears its count of edges, so that it looks like a root, and marking its key
//! looks at it again. Either may happen any number of times, in either order.

use super::{BATCH, Colours, Entries, Region, prefetch_targets};
use crate::collector::rc::Heap;
use crate::heap::{Fallible, Life, Link, Object, OutOfMemory, Trial};

/// Which survivors of a region become old at once. The rest grow one age older.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Promoted {
    None,
    /// Once they are old, a fall in their count brings a look that may enter other old objects.
    Candidates,
    All,
}

impl Colours {
    /// The edges that there would be to an unmarked object if nothing outside held it.
    #[inline(always)]
    fn edges_if_garbage(self, object: Object) -> u32 {
        // An entry is not kept alive by its key alone.
        let is_outside = |key: Object| !key.is(self.unmarked()) && !key.is(self.marked());
        object.count() - u32::from(object.key().is_some_and(is_outside))
    }

    /// Something alive holds the object. Says whether that has just marked it.
    #[inline(always)]
    fn reach(self, object: Object) -> bool {
        if !object.is(self.unmarked()) || object.is(Link::Entry) && self.waits_for_key(object) {
            return false;
        }
        object.advance(self.marked());
        true
    }

    fn waits_for_key(self, entry: Object) -> bool {
        entry.set_scratch(0);
        // A third count is a handle that the map is using.
        entry.count() == 2 && entry.key().is_some_and(|key| key.is(self.unmarked()))
    }
}

impl Region {
    /// Marks the members that a root reaches, until it has done about `work`. Says whether it has ended.
    ///
    /// # Safety
    /// With `Colours::Exact`, no user code but `trace` may have run since they were counted.
    #[inline(always)]
    pub unsafe fn mark(&mut self, heap: &Heap, colours: Colours, work: usize) -> Fallible<bool> {
        self.walker.refuel(work);
        let limit = self.walker.work().saturating_add(work as u64);
        while colours == Colours::Exact || self.walker.work() < limit {
            let batch = self.grey.top_slice(BATCH);
            if !batch.is_empty() {
                // SAFETY: they are members, and the caller vouches for the time since they joined.
                let traced =
                    unsafe { self.walker.trace_each(heap, batch, colours, Entries::Held) }?;
                let (length, cut) = (batch.len(), batch.get(traced).copied());
                self.grey
                    .remove_from_top(length, traced + usize::from(cut.is_some()));
                if let Some(member) = cut {
                    // An exact region has endless fuel. If it ran out, a missed edge could condemn a live object.
                    if colours == Colours::Exact {
                        return Err(OutOfMemory);
                    }
                    self.trace_in_windows(member, Entries::Held)?;
                }
            } else if colours == Colours::Guess && !self.huge.is_empty() {
                self.trace_window(work)?;
            } else if self.checked < self.members.len() {
                self.find_roots(colours)?;
            } else {
                return Ok(true);
            }
            let edges = &mut self.walker.visitor.edges;
            prefetch_targets(edges);
            for &target in edges.iter().filter(|&&target| colours.reach(target)) {
                self.grey.push(target)?;
            }
            self.walker.steps += edges.len() as u64;
            edges.clear();
        }
        Ok(false)
    }

    /// Marks those of the next few members that have a handle which no counted edge explains.
    #[inline(always)]
    fn find_roots(&mut self, colours: Colours) -> Fallible {
        let (start, members) = (self.checked, &self.members);
        self.checked = members.len().min(start + BATCH);
        self.walker.step(self.checked - start);
        if colours == Colours::Guess {
            (members[self.checked..].iter().take(BATCH)).for_each(|ahead| ahead.prefetch());
        }
        for &member in &members[start..self.checked] {
            let is_plain = member.is(Life::Intact) & !member.is(Link::Entry);
            if !member.is(colours.unmarked()) || is_plain && self.scratch.has_all_edges(member) {
                continue;
            }
            if colours == Colours::Exact {
                self.check_edges(member);
            }
            // In a pass, a loan or fewer handles than edges shows that the program has used it.
            let is_held = member.is_alive()
                && (colours.edges_if_garbage(member) != self.scratch.get(member)
                    || member.is(Life::Lent));
            if is_held && colours.reach(member) {
                self.grey.push(member)?;
            }
        }
        Ok(())
    }

    /// Marks a region within this pause, and leaves only its garbage.
    ///
    /// # Safety
    /// No user code but `trace` may have run since the region began.
    #[inline(never)]
    pub unsafe fn keep_garbage(&mut self, heap: &Heap, promoted: Promoted) -> Fallible {
        // SAFETY: the caller's promise.
        unsafe { self.mark(heap, Colours::Exact, usize::MAX) }?;
        let before = self.members.len();
        self.members.retain(|&member| {
            if member.is(Trial::Member) {
                return true;
            }
            if promoted == Promoted::All
                || promoted == Promoted::Candidates && member.is_candidate()
            {
                heap.promote(member);
            }
            heap.spare(member);
            false
        });
        self.walker.survivors += (before - self.members.len()) as u64;
        self.park_exits(heap);
        Ok(())
    }
}
