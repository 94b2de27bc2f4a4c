//! What a group's count alone can show. Most garbage is a whole group, and most live data is a tree, so
//! most groups need no marking.

use super::region::Group;
use super::{Colours, Entries, Region, Scope};
use crate::collector::rc::Heap;
use crate::heap::{Extent, Object, OutOfMemory, Trial, try_push};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Verdict {
    /// The group is garbage that may die together, and has been condemned.
    Garbage,
    /// It leads to no cycle, so if it is garbage it will die by count. It has been marked.
    Acyclic,
    /// Only marking can tell.
    Open,
}

impl Region {
    /// Counts and judges the group of some seeds, in a region that is marked within this pause. Once about
    /// `most` of its members have been traced, the rest are left out. A seed that points only at leaves needs no
    /// group, and goes to `is_acyclic` at once.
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
        is_acyclic: impl Fn(Object),
    ) -> Result<Verdict, OutOfMemory> {
        self.walker.refuel(most.saturating_mul(2));
        self.group = Group::at(self.members.len());
        self.walker.effort.traced += seeds.len() as u64;
        for &seed in seeds {
            let (first, saw_user_drop) = (
                self.walker.visitor.edges.len(),
                self.walker.visitor.saw_user_drop,
            );
            // SAFETY: the caller's promise.
            let extent = unsafe { self.walker.trace(heap, seed, Entries::All) };
            // One that there is no room to trace must not be the first again next time.
            let extent = extent.inspect_err(|_| self.leave_out(heap, seed))?;
            let visitor = &mut self.walker.visitor;
            if extent == Extent::Cut {
                self.leave_out(heap, seed);
            } else if visitor.edges[first..].iter().all(|target| target.is_leaf()) {
                visitor.edges.truncate(first);
                visitor.saw_user_drop = saw_user_drop;
                is_acyclic(seed);
            } else {
                try_push(&mut self.members, seed)?;
                seed.join(Trial::Member, 0);
            }
        }
        self.group.next = self.members.len();
        match self.group.next == self.group.start {
            true => Ok(Verdict::Acyclic),
            // SAFETY: the caller's promise.
            false => unsafe { self.finish_group(heap, scope, most) },
        }
    }

    /// # Safety
    /// As for `add_group`.
    #[inline(never)]
    unsafe fn finish_group(
        &mut self,
        heap: &Heap,
        scope: Scope,
        most: usize,
    ) -> Result<Verdict, OutOfMemory> {
        let end = self.walker.effort.traced.saturating_add(most as u64);
        let is_spent =
            |region: &Region| region.walker.effort.traced >= end || region.walker.visitor.fuel == 0;
        // SAFETY: the caller's promise.
        let is_whole = unsafe { self.count(heap, Colours::Exact, scope, is_spent) }?;
        if !is_whole {
            (self.members.drain(self.group.next..)).for_each(Object::dismiss);
        } else if self.group.is_tree {
            for member in &self.members[self.group.start..] {
                member.advance(Colours::Exact.marked());
                member.withdraw();
            }
            self.walker.take_user_code();
            return Ok(Verdict::Acyclic);
        }
        // SAFETY: the caller's promise.
        Ok(
            match unsafe { self.try_condemn_group(heap, Colours::Exact) }? {
                true => Verdict::Garbage,
                false => Verdict::Open,
            },
        )
    }

    /// Condemns the group if its own edges account for all its handles, and the order of its drops cannot
    /// matter. Says whether it did.
    ///
    /// # Safety
    /// Each of its members must have been traced whole, and no other user code may have run since its seed
    /// joined.
    #[inline(always)]
    pub unsafe fn try_condemn_group(
        &mut self,
        heap: &Heap,
        colours: Colours,
    ) -> Result<bool, OutOfMemory> {
        let members = &self.members[self.group.start..];
        let has_all_edges = |&member: &Object| self.scratch.has_all_edges(member);
        let mut is_dead = !members.is_empty() && members.iter().all(has_all_edges);
        if colours == Colours::Guess {
            members.iter().for_each(|&member| self.check_edges(member));
            // Its drops would take handles from earlier groups, whose counts of edges would then be wrong.
            let handles = members.iter().map(|member| u64::from(member.count()));
            is_dead = is_dead && handles.sum::<u64>() == self.group.edges;
        }
        let has_finalizer = self.walker.saw_finalizer;
        let runs_user_code = self.walker.take_user_code();
        if is_dead && (!runs_user_code || !has_finalizer && self.may_die_together(heap, colours)?) {
            // SAFETY: every handle to one of them is in another, or in a tail, which points at none.
            unsafe { self.condemn_from(self.group.start, colours, runs_user_code) }?;
            return Ok(true);
        }
        self.runs_user_code |= runs_user_code;
        Ok(false)
    }

    /// Whether every edge between the members of a dead group lies on a cycle, so that no `Drop` has a right
    /// to follow one. That is so if each has as many edges out as in, as in a ring, a doubly linked list or a
    /// tree with parent pointers.
    ///
    /// A *tail*, which points at no unmarked member, is marked and left out. It dies by count, after its holder.
    #[inline(never)]
    fn may_die_together(&mut self, heap: &Heap, colours: Colours) -> Result<bool, OutOfMemory> {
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
        walker.effort.traced += members.len() as u64;
        walker.take_user_code();
        if !together {
            let tails = members.iter().filter(|member| member.is(colours.marked()));
            tails.for_each(|tail| tail.advance(colours.unmarked()));
        }
        Ok(together)
    }
}
