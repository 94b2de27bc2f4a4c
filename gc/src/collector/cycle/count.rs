//! Counting the edges between members, one group at a time.
//!
//! A *group* is a seed and the objects that it reaches and no earlier group did. Most garbage is a whole
//! group, and most live data is a tree, so most groups are settled by this one trace.

use super::{BATCH, Entries, Region};
use crate::collector::rc::Heap;
use crate::heap::{
    Extent, Life, Link, Object, OutOfMemory, Role, Trial, Visitor, try_push, try_reserve,
};

/// Edges are followed when there are this many, so that their cache misses overlap.
const EDGE_BATCH: usize = 64;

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
    /// Adds `seed` and what it reaches to the batch, as members, and counts their edges. It traces about
    /// `most` objects at most, and stops if the walker's fuel runs out.
    ///
    /// # Safety
    /// The seed must be traceable, and no user code may have run since the batch's members joined.
    #[inline(always)]
    pub unsafe fn count_group(
        &mut self,
        heap: &Heap,
        seed: Object,
        scope: Scope,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        let start = self.batch.len();
        try_push(&mut self.batch, seed)?;
        seed.join(Trial::Member, 0);
        // Breadth first: `start..next` is traced, and the rest waits.
        let (mut member, mut next, mut is_tree) = (seed, start, true);
        loop {
            // SAFETY: it is the seed, or an edge to it has just been seen.
            if unsafe { self.walker.trace(heap, member, Entries::All) }? == Extent::Cut {
                return self.cut(scope, start, next);
            }
            next += 1;
            if next == self.batch.len() || self.walker.visitor.edges.len() >= EDGE_BATCH {
                self.follow_edges(scope, &mut is_tree)?;
                if next == self.batch.len() {
                    break;
                }
                if next - start >= most {
                    return self.cut(scope, start, next);
                }
            }
            // SAFETY: `next` is below the length.
            member = unsafe { *self.batch.get_unchecked(next) };
        }
        self.walker.effort.traced += (next - start) as u64;
        if is_tree {
            self.walker.take_user_code();
            return Ok(Group::Acyclic);
        }
        // SAFETY: the group starts there.
        let members = unsafe { self.batch.get_unchecked(start..) };
        for &member in members {
            if self.scratch.get(member) != member.count() {
                self.runs_user_code |= self.walker.take_user_code();
                return Ok(Group::Open);
            }
        }
        let is_plain = !self.walker.visitor.saw_user_drop;
        if !(is_plain && self.outer.is_empty() || self.may_be_condemned(heap, start)?) {
            return Ok(Group::Open);
        }
        // SAFETY: the group starts there, and every handle to its members is among them.
        unsafe { (self.batch.get_unchecked(start..).iter()).for_each(|member| member.condemn()) };
        Ok(Group::Garbage)
    }

    #[cold]
    fn cut(&mut self, scope: Scope, start: usize, next: usize) -> Result<Group, OutOfMemory> {
        self.follow_edges(scope, &mut false)?;
        self.walker.effort.traced += (next - start) as u64;
        self.runs_user_code |= self.walker.take_user_code();
        Ok(Group::Cut(next))
    }

    /// Counts the edges that have been reported, and makes members of the new objects that they reach.
    /// It clears `is_tree` unless each leads to a new member or to a dead end.
    #[inline(always)]
    fn follow_edges(&mut self, scope: Scope, is_tree: &mut bool) -> Result<(), OutOfMemory> {
        let edges = &self.walker.visitor.edges[..];
        if edges.len() >= EDGE_BATCH && scope != Scope::Young {
            (edges[..EDGE_BATCH].iter()).for_each(|target| target.prefetch());
        }
        for &target in edges {
            if scope.admits(target) {
                try_push(&mut self.batch, target)?;
                target.join(Trial::Member, 1);
            } else if target.is(Trial::Member) {
                self.scratch.add_edge(target)?;
                *is_tree = false;
            } else if !scope.is_dead_end(target) {
                if target.is(Life::Condemned) {
                    self.over_reported(target);
                }
                *is_tree = false;
                if scope == Scope::Uncounted {
                    try_push(&mut self.outer, target)?;
                }
            }
        }
        self.walker.effort.steps += edges.len() as u64;
        self.walker.visitor.edges.clear();
        Ok(())
    }

    /// Whether a closed group can be swept now, all at once, though it runs user code or has outer edges.
    #[inline(never)]
    fn may_be_condemned(&mut self, heap: &Heap, start: usize) -> Result<bool, OutOfMemory> {
        let has_finalizer = self.walker.saw_finalizer;
        let runs_user_code = self.walker.take_user_code();
        let may = self.outer_objects_survive()
            && (!runs_user_code || !has_finalizer && self.may_die_together(heap, start)?);
        match may {
            true => self.sweep.runs_user_code |= runs_user_code,
            false => self.runs_user_code |= runs_user_code,
        }
        Ok(may)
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
    #[inline(always)]
    fn may_die_together(&mut self, heap: &Heap, start: usize) -> Result<bool, OutOfMemory> {
        let walker = &mut self.walker;
        let mut together = true;
        for &member in &self.batch[start..] {
            // SAFETY: a member is traceable. If the fuel runs out it has no edge, and fails the test.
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
        most: usize,
    ) -> Result<bool, OutOfMemory> {
        let start = self.batch.len();
        // SAFETY: the caller's promise.
        let group = unsafe { self.count_group(heap, seed, scope, most) }?;
        let members = &self.batch[start..];
        match group {
            Group::Garbage => return Ok(true),
            Group::Acyclic => {
                try_reserve(&mut self.acyclic, members.len())?;
                for &member in members {
                    try_push(&mut self.acyclic, member)?;
                    member.advance(Trial::Reached);
                }
            }
            Group::Open | Group::Cut(_) => {
                try_reserve(&mut self.open, members.len())?;
                (members.iter()).try_for_each(|&member| try_push(&mut self.open, member))?;
            }
        }
        if let Group::Cut(traced) = group {
            // Their edges were not counted, so marking need not follow them.
            (self.batch[traced..].iter()).for_each(|member| member.advance(Trial::Reached));
            // No young collection can see all of it, so another would be wasted.
            members.iter().for_each(|&member| heap.promote(member));
        }
        self.batch.truncate(start);
        Ok(!matches!(group, Group::Cut(_)))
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
        walker.refuel(usize::MAX);
        for (index, &member) in self.open.iter().enumerate() {
            if let Some(ahead) = self.open.get(index + BATCH / 2) {
                ahead.prefetch_value();
            }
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
        self.runs_user_code = walker.visitor.saw_user_drop;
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
