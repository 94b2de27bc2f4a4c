//! Counting the edges between members, one group at a time.
//!
//! A *group* is a seed and the objects that it reaches and no earlier group did. Most garbage is a whole
//! group, and most live data is a tree, so most groups are settled by this one trace.

use super::{BATCH, Entries, Region};
use crate::collector::rc::Heap;
use crate::heap::{
    Extent, Life, Link, Object, OutOfMemory, Role, Trial, Visitor, try_push, try_reserve,
};

/// A group of more objects than this is unlikely to be in the cache.
const CACHED: usize = 4096;

/// Which objects may join a group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Scope {
    Young,
    All,
    /// Those that the incremental pass has not counted yet.
    Uncounted,
    /// Those that it has counted and not marked, and so guesses to be garbage.
    Unmarked,
}

impl Scope {
    #[inline(always)]
    pub fn admits(self, object: Object) -> bool {
        let is_free = object.is(Trial::Idle) & !object.is_dead();
        match self {
            Scope::Young => is_free & !object.is_old() && !object.is(Role::Leaf),
            Scope::All | Scope::Uncounted => is_free && !object.is(Role::Leaf),
            Scope::Unmarked => object.is(Trial::Counted) & !object.is_dead(),
        }
    }

    /// Whether an object that is not admitted is known to lead to no cycle.
    #[inline(always)]
    fn is_dead_end(self, object: Object) -> bool {
        let acyclic = match self {
            Scope::Young | Scope::All => Trial::Reached,
            Scope::Uncounted | Scope::Unmarked => Trial::Marked,
        };
        object.is(Role::Leaf) || object.is(acyclic) || object.is(Life::Zombie)
    }
}

/// What counting found out about a group. Its objects are the last in `Region::batch`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Group {
    /// They are garbage that may die together, and have been condemned.
    Garbage,
    /// They lead to no cycle, so if they are garbage they will die by count.
    Acyclic,
    Open,
    /// The budget ran out. Those from this index in the batch on have not been traced.
    Cut(usize),
}

impl Region {
    /// Adds `seed` and what it reaches to the batch, as members, and counts their edges. It does about
    /// `budget` work at most.
    ///
    /// # Safety
    /// The seed must be traceable, and no user code may have run since the batch's members joined.
    #[inline(always)]
    pub unsafe fn count_group(
        &mut self,
        heap: &Heap,
        seed: Object,
        scope: Scope,
        budget: usize,
    ) -> Result<Group, OutOfMemory> {
        let start = self.batch.len();
        try_push(&mut self.batch, seed)?;
        seed.join(Trial::Member, 0);
        self.walker.refuel(budget);
        // Breadth first: `start..next` is traced, and the rest waits.
        let (mut next, mut is_tree, mut is_cut) = (start, true, false);
        loop {
            let end = self.batch.len().min(next + BATCH.min(budget));
            while next < end && !is_cut {
                // SAFETY: it is in the batch. It is the seed, or an edge to it has just been seen.
                let extent = unsafe {
                    let member = *self.batch.get_unchecked(next);
                    self.walker.trace(heap, member, Entries::All)
                }?;
                is_cut = extent == Extent::Cut;
                next += usize::from(!is_cut);
            }
            is_tree &= self.follow_edges(scope, next - start > CACHED)?;
            if next == self.batch.len() {
                break;
            }
            if is_cut || next - start >= budget {
                self.walker.effort.traced += (next - start) as u64;
                self.runs_user_code |= self.walker.take_user_code();
                return Ok(Group::Cut(next));
            }
        }
        self.walker.effort.traced += (next - start) as u64;
        let has_finalizer = self.walker.saw_finalizer;
        let runs_user_code = self.walker.take_user_code();
        if is_tree {
            return Ok(Group::Acyclic);
        }
        let is_closed = |&member: &Object| self.scratch.get(member) == member.count();
        if self.batch[start..].iter().all(is_closed)
            && (scope != Scope::Uncounted || self.outer_objects_survive())
            && (!runs_user_code || !has_finalizer && self.may_die_together(heap, start)?)
        {
            // SAFETY: every handle to them is among them.
            unsafe { self.condemn_from(start, runs_user_code) };
            return Ok(Group::Garbage);
        }
        self.runs_user_code |= runs_user_code;
        Ok(Group::Open)
    }

    /// Counts the edges that have been reported, and makes members of the new objects that they reach.
    /// Says whether each led to a new member or to a dead end.
    #[inline(always)]
    fn follow_edges(&mut self, scope: Scope, prefetch: bool) -> Result<bool, OutOfMemory> {
        let edges = &self.walker.visitor.edges[..];
        if prefetch {
            (edges.iter().take(BATCH * 4)).for_each(|target| target.prefetch());
        }
        let mut is_tree = true;
        for &target in edges {
            if scope.admits(target) {
                try_push(&mut self.batch, target)?;
                target.join(Trial::Member, 1);
            } else if target.is(Trial::Member) {
                self.scratch.add_edge(target)?;
                is_tree = false;
            } else if target.is(Life::Condemned) {
                self.over_reported(target);
            } else if !scope.is_dead_end(target) {
                is_tree = false;
                if scope == Scope::Uncounted {
                    try_push(&mut self.outer, target)?;
                }
            }
        }
        self.walker.effort.steps += edges.len() as u64;
        self.walker.visitor.edges.clear();
        Ok(is_tree)
    }

    /// Whether dropping the group is sure to release nothing that the pass has counted. The counts of
    /// what that pointed at would then be wrong.
    #[inline(always)]
    fn outer_objects_survive(&self) -> bool {
        let survives = |target: &Object| target.count() as usize > self.outer.len();
        (self.outer.iter()).all(|target| survives(target) && !target.is(Link::Entry))
    }

    /// Whether no `Drop` in a closed group can be promised a member.
    ///
    /// If each member has as many edges out to members as in from them, every edge lies on a cycle.
    /// That holds for rings, doubly linked lists and trees with parent pointers.
    #[inline(never)]
    fn may_die_together(&mut self, heap: &Heap, start: usize) -> Result<bool, OutOfMemory> {
        let walker = &mut self.walker;
        walker.refuel(usize::MAX);
        let mut together = true;
        for &member in &self.batch[start..] {
            // SAFETY: a member is traceable.
            unsafe { walker.trace(heap, member, Entries::All) }?;
            walker.effort.traced += 1;
            let edges = &mut walker.visitor.edges;
            let edges_out = edges.iter().filter(|edge| edge.is(Trial::Member)).count();
            edges.clear();
            together = edges_out == member.count() as usize;
            if !together {
                break;
            }
        }
        walker.take_user_code();
        Ok(together)
    }

    /// Counts a group in a region that is marked within this pause, and moves it to the list where it
    /// belongs. Says whether it was counted whole. If not, no other group may follow it.
    ///
    /// # Safety
    /// As for `count_group`.
    #[inline(always)]
    pub unsafe fn add_group(
        &mut self,
        heap: &Heap,
        seed: Object,
        scope: Scope,
        budget: usize,
    ) -> Result<bool, OutOfMemory> {
        let start = self.batch.len();
        // SAFETY: the caller's promise.
        match unsafe { self.count_group(heap, seed, scope, budget) }? {
            Group::Garbage => Ok(true),
            group => self.keep_group(heap, start, group),
        }
    }

    #[inline(never)]
    fn keep_group(&mut self, heap: &Heap, start: usize, group: Group) -> Result<bool, OutOfMemory> {
        let members = &self.batch[start..];
        let (list, untraced) = match group {
            Group::Acyclic => (&mut self.acyclic, members),
            Group::Cut(traced) => (&mut self.open, &self.batch[traced..]),
            _ => (&mut self.open, &[][..]),
        };
        try_reserve(list, members.len())?;
        // Their edges were not counted, or lead nowhere, so marking need not follow them.
        (untraced.iter()).for_each(|member| member.advance(Trial::Reached));
        let is_cut = matches!(group, Group::Cut(_));
        for &member in members {
            list.push(member);
            if is_cut {
                // No young collection can see all of it, so another would be wasted.
                heap.promote(member);
            }
        }
        self.batch.truncate(start);
        Ok(!is_cut)
    }

    /// Makes members of the objects in `open`, which are `Trial::Placed`, and counts the edges between
    /// them alone. Says whether every handle to them is among them.
    pub fn count_placed(&mut self, heap: &Heap) -> Result<bool, OutOfMemory> {
        self.begin();
        let mut outside_handles = 0_u64;
        self.open.retain(|&object| {
            let is_traceable = object.is_traceable();
            if is_traceable {
                object.join(Trial::Member, 0);
                outside_handles += u64::from(object.count());
            } else {
                // SAFETY: this list holds it, and drops it here.
                unsafe { heap.let_go(object) };
            }
            is_traceable
        });
        let walker = &mut self.walker;
        for (index, &member) in self.open.iter().enumerate() {
            if let Some(ahead) = self.open.get(index + BATCH / 2) {
                ahead.prefetch_value();
            }
            walker.refuel(usize::MAX);
            // SAFETY: it was traceable above, and only `trace` has run since.
            unsafe { walker.trace(heap, member, Entries::All) }?;
            walker.step(walker.visitor.edges.len());
            for target in walker.visitor.edges.drain(..) {
                if target.is(Trial::Member) {
                    self.scratch.add_edge(target)?;
                    outside_handles = outside_handles.wrapping_sub(1);
                }
            }
        }
        walker.effort.traced += self.open.len() as u64;
        self.runs_user_code = walker.visitor.saw_user_drop | walker.saw_finalizer;
        Ok(outside_handles == 0)
    }

    /// Exact counts cannot find more edges into a member than it has handles.
    #[inline(always)]
    pub fn check_edges(&self, member: Object) {
        if self.scratch.get(member) > member.count() {
            self.over_reported(member);
        }
    }

    #[cold]
    fn over_reported(&self, target: Object) -> ! {
        let mut holders = Vec::new();
        for &member in self.batch.iter().chain(&self.open) {
            let mut visitor = Visitor::new();
            // SAFETY: no member has been dropped yet.
            let trace = |visitor: &mut _| unsafe { member.trace_value(visitor) };
            let _only_for_the_message = visitor.gather(trace);
            let name = (member.vtable().type_name)();
            if visitor.edges.contains(&target) && !holders.contains(&name) {
                holders.push(name);
            }
        }
        panic!(
            "a `Trace` impl reported more handles to a `{}` than the {} that exist; it is held by \
             `{}`. Report each handle once, and none that is shared",
            (target.vtable().type_name)(),
            target.handles(),
            holders.join("`, `"),
        );
    }
}
