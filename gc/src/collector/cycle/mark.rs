//! Marking what a root reaches.
//!
//! A `WeakMap` entry is marked when both its key and its map are. Reaching it from its map clears its
//! count of edges, so that it looks like a root, and marking its key looks at it again. Either may
//! happen any number of times, in either order.

use super::{Entries, Region};
use crate::collector::rc::Heap;
use crate::heap::{Extent, Link, Object, OutOfMemory, Trial, try_push};

/// The two states between which one marking moves objects.
#[derive(Clone, Copy)]
pub(in crate::collector) struct Colours {
    unmarked: Trial,
    marked: Trial,
}

impl Colours {
    const EXACT: Colours = Colours {
        unmarked: Trial::Member,
        marked: Trial::Reached,
    };
    pub const GUESS: Colours = Colours {
        unmarked: Trial::Counted,
        marked: Trial::Marked,
    };

    /// The edges that there would be to an unmarked object if nothing outside held it.
    #[inline(always)]
    pub fn edges_if_garbage(self, object: Object) -> u32 {
        // An entry is not kept alive by its key alone.
        let is_outside = |key: Object| !key.is(self.unmarked) && !key.is(self.marked);
        object.count() - u32::from(object.key().is_some_and(is_outside))
    }

    /// Something alive holds the object. Says whether that has just marked it.
    #[inline(always)]
    pub fn reach(self, object: Object) -> bool {
        if !object.is(self.unmarked) || object.is(Link::Entry) && self.waits_for_key(object) {
            return false;
        }
        object.advance(self.marked);
        true
    }

    fn waits_for_key(self, entry: Object) -> bool {
        entry.set_scratch(0);
        // A third count is a handle that the map is using.
        entry.count() == 2 && entry.key().is_some_and(|key| key.is(self.unmarked))
    }
}

impl Region {
    /// Marks the open members that a root reaches, hands each to `survives`, and leaves only garbage.
    ///
    /// # Safety
    /// No user code but `trace` may have run since they were counted.
    pub unsafe fn mark(
        &mut self,
        heap: &Heap,
        survives: impl Fn(Object),
    ) -> Result<(), OutOfMemory> {
        let colours = Colours::EXACT;
        self.walker.refuel(usize::MAX);
        let members = self.open.len();
        let mut any_survivor = false;
        for index in 0..members {
            let member = self.open[index];
            let is_plain = member.is(Trial::Member) & !member.is(Link::Entry);
            if is_plain && self.scratch.has_all_edges(member) {
                continue;
            }
            any_survivor = true;
            self.check_edges(member);
            if member.is(Trial::Member)
                && colours.edges_if_garbage(member) > self.scratch.get(member)
                && colours.reach(member)
            {
                // SAFETY: the caller's promise.
                unsafe { self.mark_from(heap, member) }?;
            }
        }
        if any_survivor {
            self.open.retain(|&member| {
                let is_garbage = member.is(Trial::Member);
                if !is_garbage {
                    survives(member);
                }
                is_garbage
            });
        }
        self.walker.step(members);
        self.walker.effort.survivors += (members - self.open.len()) as u64;
        Ok(())
    }

    /// Hands each member that leads to no cycle to `survives`.
    pub fn dismiss_acyclic(&mut self, survives: impl Fn(Object)) {
        self.walker.effort.survivors += self.acyclic.len() as u64;
        self.acyclic.drain(..).for_each(survives);
    }

    /// # Safety
    /// As for `mark`.
    unsafe fn mark_from(&mut self, heap: &Heap, root: Object) -> Result<(), OutOfMemory> {
        let walker = &mut self.walker;
        // The list of edges is the stack too.
        try_push(&mut walker.visitor.edges, root)?;
        while let Some(object) = walker.visitor.edges.pop() {
            let first = walker.visitor.edges.len();
            // SAFETY: a member is traceable.
            if unsafe { walker.trace(heap, object, Entries::Held) }? == Extent::Cut {
                // The fuel should be endless, but a missed edge here would condemn a live object.
                return Err(OutOfMemory);
            }
            walker.effort.traced += 1;
            let edges = &mut walker.visitor.edges;
            walker.effort.steps += (edges.len() - first) as u64;
            let mut end = first;
            for index in first..edges.len() {
                let target = edges[index];
                if Colours::EXACT.reach(target) {
                    edges[end] = target;
                    end += 1;
                }
            }
            edges.truncate(end);
        }
        Ok(())
    }
}
