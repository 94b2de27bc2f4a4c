//! What a group's count alone can show. Most garbage is a whole group, and most live data is a tree, so
//! most groups need no marking.

use super::region::add_exit;
use super::{Colours, Entries, Region, Scope};
use crate::collector::rc::Heap;
use crate::heap::{Among, Extent, Fallible, Link, Object, Trial, try_push, try_reserve};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Verdict {
    /// The group is garbage that may die together, and has been condemned.
    Garbage,
    /// It has no cycle of its own, and finding that took one trace. It needs no marking.
    Acyclic,
    /// It may be on a cycle, of its own or through its exits.
    Open,
}

impl Region {
    /// Counts and judges the group of some seeds, in a region that is marked within this pause. Once about
    /// `most` of its members have been traced, the rest are left out. A seed that leads to no object in the
    /// scope needs no group, and is spared at once.
    ///
    /// # Safety
    /// The seeds must be traceable and `Trial::Idle`. No user code but `trace` may have run since `begin`.
    #[inline(always)]
    pub unsafe fn add_group(
        &mut self,
        heap: &Heap,
        seeds: &[Object],
        scope: Scope,
        most: usize,
    ) -> Fallible<Verdict> {
        self.walker.refuel(most.saturating_mul(2));
        self.open_group();
        self.walker.traced += seeds.len() as u64;
        let stays_out = |target: &Object| match scope.among {
            Among::Young => target.is_leaf_or_old(),
            Among::All | Among::Unpinned => target.is_leaf(),
        };
        for &seed in seeds {
            let first = self.walker.visitor.edges.len();
            // SAFETY: the caller's promise.
            let extent = unsafe { self.walker.trace(heap, seed, Entries::All) };
            let edges = &mut self.walker.visitor.edges;
            // A seed that is too large for the fuel or the memory is left out, or it would block every retry.
            if !matches!(extent, Ok(Extent::Whole)) {
                self.leave_out(heap, seed).and(extent)?;
            } else if edges[first..].iter().all(stays_out) {
                let mut is_promoted = matches!(scope.among, Among::All);
                for &target in edges[first..].iter().filter(|target| !target.is_leaf()) {
                    add_exit(&mut self.exits, target)?;
                    is_promoted = true;
                }
                edges.truncate(first);
                // Not before the last step that can fail, since its card is in its generation's queue.
                if is_promoted {
                    heap.promote(seed);
                }
                heap.spare(seed);
            } else {
                // SAFETY: the caller's promise.
                unsafe { self.add_seed(seed, Colours::Exact) }?;
            }
        }
        self.group.next = self.members.len();
        if self.group.next == self.group.start {
            self.walker.take_user_code();
            return Ok(Verdict::Acyclic);
        }
        // SAFETY: the caller's promise.
        unsafe { self.finish_group(heap, scope, most) }
    }

    /// # Safety
    /// As for `add_group`.
    #[inline(never)]
    unsafe fn finish_group(&mut self, heap: &Heap, scope: Scope, most: usize) -> Fallible<Verdict> {
        // The seeds that were left out come before this. The group does not point at them.
        let first_exit = self.exits.len();
        let end = self.walker.traced.saturating_add(most as u64);
        let is_spent =
            |region: &Region| region.walker.traced >= end || region.walker.visitor.fuel == 0;
        // SAFETY: the caller's promise.
        let is_whole = unsafe { self.count(heap, Colours::Exact, scope, is_spent) }?;
        let (start, next) = (self.group.start, self.group.next);
        if !is_whole {
            try_reserve(&mut self.exits, self.members.len() - next)?;
            let untraced = self.members.drain(next..);
            self.exits
                .extend(untraced.inspect(|member| member.dismiss()));
        } else if !self.group.has_join {
            self.walker.take_user_code();
            let members = &self.members[start..];
            members.iter().for_each(|it| it.advance(Trial::Reached));
            if self.exits.len() > first_exit {
                return Ok(Verdict::Open);
            }
            members.iter().for_each(|member| member.withdraw());
            return Ok(Verdict::Acyclic);
        }
        // SAFETY: the caller's promise.
        if !unsafe { self.try_condemn_group(heap, Colours::Exact) }? {
            return Ok(Verdict::Open);
        }
        // Its drops will make candidates of them.
        self.exits.truncate(first_exit);
        Ok(Verdict::Garbage)
    }

    /// Condemns the group if its own edges account for all its handles, and the order of its drops cannot
    /// matter. Says whether it did.
    ///
    /// # Safety
    /// Each of its members must have been traced whole, and no other user code may have run since its seed
    /// joined.
    #[inline(always)]
    pub unsafe fn try_condemn_group(&mut self, heap: &Heap, colours: Colours) -> Fallible<bool> {
        let members = &self.members[self.group.start..];
        let has_all_edges = |&member: &Object| self.scratch.has_all_edges(member);
        let is_dead = !members.is_empty() && members.iter().all(has_all_edges);
        if colours == Colours::Guess {
            members.iter().for_each(|&member| self.check_edges(member));
        }
        let has_finalizer = self.walker.saw_finalizer;
        let runs_user_code = self.walker.take_user_code();
        if is_dead
            && (!runs_user_code || !has_finalizer && self.may_die_together(heap, colours)?)
            && (colours == Colours::Exact || self.try_uncount(heap)?)
        {
            // SAFETY: every handle to one of them is in another, or in a tail, which points at none.
            unsafe { self.condemn_from(self.group.start, colours, runs_user_code) }?;
            return Ok(true);
        }
        self.runs_user_code |= runs_user_code;
        Ok(false)
    }

    /// Subtracts a dead group's edges from the earlier members of a pass. Once it has dropped, they would otherwise
    /// have more edges than handles, and look alive. It refuses if the drops might release such a member too.
    fn try_uncount(&mut self, heap: &Heap) -> Fallible<bool> {
        let (walker, scratch) = (&mut self.walker, &mut self.scratch);
        let members = &self.members[self.group.start..];
        // It takes no longer than their count did.
        walker.refuel(usize::MAX);
        // SAFETY: they have just been traced.
        let traced = unsafe { walker.trace_each(heap, members, Colours::Exact, Entries::All) }?;
        walker.take_user_code();
        if traced < members.len() {
            walker.visitor.edges.clear();
            return Ok(false);
        }
        let edges = &mut walker.visitor.edges;
        let is_counted = |object: &Object| object.is(Trial::Counted);
        edges.retain(is_counted);
        for &target in edges.iter() {
            scratch.set(target, scratch.get(target).saturating_sub(1))?;
        }
        let may_go = |target: &&Object| target.scratch() == 0 || target.is(Link::Entry);
        let dead = members.iter().copied().filter(is_counted);
        let own_edges: usize = dead.map(|member| member.count() as usize).sum();
        let releases_no_other = edges.iter().filter(may_go).count() == own_edges;
        for target in edges.drain(..) {
            if !releases_no_other {
                scratch.add_edge(target)?;
            } else if target.scratch() != 0 && target.is_watched() {
                try_push(&mut self.exits, target)?;
            }
        }
        Ok(releases_no_other)
    }

    /// Whether every edge between the members of a dead group lies on a cycle, so that no `Drop` has a right
    /// to follow one. That is so if each has as many edges out as in, as in a ring, a doubly linked list or a
    /// tree with parent pointers.
    ///
    /// A *tail*, which points at no unmarked member, is marked and left out. It dies by count, after its holder.
    #[inline(never)]
    fn may_die_together(&mut self, heap: &Heap, colours: Colours) -> Fallible<bool> {
        let (walker, members) = (&mut self.walker, &self.members[self.group.start..]);
        let mut together = true;
        // Tails come after their holders, so going backwards marks them before the edges to them are seen.
        for &member in members.iter().rev() {
            // SAFETY: it has just been traced.
            let extent = unsafe { walker.trace(heap, member, Entries::All) }?;
            let edges = walker.visitor.edges.drain(..);
            let edges_out = edges.filter(|target| target.is(colours.unmarked())).count();
            if edges_out == 0 && extent == Extent::Whole {
                member.advance(colours.marked());
            } else if edges_out != member.count() as usize {
                together = false;
                break;
            }
        }
        walker.traced += members.len() as u64;
        walker.take_user_code();
        Ok(together)
    }
}
