//! Counting the edges between members, one group at a time.
//!
//! A *group* is some seeds and the objects that they reach and no earlier group did. Most garbage is a whole
//! group, and most live data is a tree, so most groups are settled by this one trace.

use super::{BATCH, Components, Entries, Region};
use crate::collector::rc::Heap;
use crate::heap::{
    Appender, Extent, Hold, Life, Link, Object, OutOfMemory, Trial, Visitor, try_extend, try_push,
    try_reserve,
};

/// A group has at most this many seeds.
pub(in crate::collector) const MOST_SEEDS: usize = 2 * BATCH;
/// When seeds that were counted together turn out to differ, this many are then counted one by one.
pub(in crate::collector) const LONE_SEEDS: usize = 16 * BATCH;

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
        let is_free = object.is(Trial::Idle) & !object.is_dead() & !object.is_leaf();
        match self {
            Scope::Young => is_free & !object.is_old(),
            Scope::All | Scope::Uncounted => is_free,
            Scope::Unmarked => object.is(Trial::Counted) & !object.is_dead(),
        }
    }

    /// Whether an object that is not admitted is known to lead to no cycle.
    #[inline(always)]
    pub fn is_dead_end(self, object: Object) -> bool {
        let acyclic = match self {
            Scope::Young | Scope::All => Trial::Reached,
            Scope::Uncounted | Scope::Unmarked => Trial::Marked,
        };
        object.is_leaf() || object.is(acyclic) || object.is(Life::Zombie)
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
    /// The budget ran out. Those from the index `traced` in the batch on have not been traced.
    Cut {
        traced: usize,
        is_tree: bool,
    },
}

impl Region {
    /// Makes members of up to `most` objects that no edge has led to.
    ///
    /// # Safety
    /// They must be traceable, and no user code may have run since the batch's members joined.
    #[inline(always)]
    pub unsafe fn add_seeds(
        &mut self,
        seeds: impl Iterator<Item = Object>,
        most: usize,
    ) -> Result<(), OutOfMemory> {
        let mut batch = Appender::new(&mut self.batch, most)?;
        for seed in seeds.take(most) {
            seed.join(Trial::Member, 0);
            // SAFETY: there is room for `most`.
            unsafe { batch.push(seed) };
        }
        Ok(())
    }

    /// Adds what the seeds from `start` on reach to the batch, as members, and counts their edges. It
    /// traces about `most` objects at most, and stops if the walker's fuel runs out.
    ///
    /// # Safety
    /// `add_seeds` must have added them, and no user code may have run since.
    #[inline(always)]
    pub unsafe fn count_group(
        &mut self,
        heap: &Heap,
        start: usize,
        scope: Scope,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        // Breadth first: `start..next` is traced, and the rest waits.
        let (mut next, mut is_tree, outer) = (start, true, self.outer.len());
        loop {
            let end = self.batch.len().min(next + MOST_SEEDS);
            // SAFETY: `next` is at most the length.
            let waiting = unsafe { self.batch.get_unchecked(next..end) };
            // SAFETY: each is a seed, or an edge to it has just been seen.
            next += unsafe { self.walker.trace_each(heap, waiting) }?;
            self.follow_edges(scope, &mut is_tree)?;
            if next == self.batch.len() {
                break;
            }
            if next < end || next - start >= most {
                return Ok(self.cut(start, next, is_tree));
            }
        }
        self.walker.effort.traced += (next - start) as u64;
        if is_tree {
            self.walker.take_user_code();
            return Ok(Group::Acyclic);
        }
        // SAFETY: the group starts there.
        let members = unsafe { self.batch.get_unchecked(start..) };
        if !(members.iter()).all(|&member| self.scratch.has_all_edges(member)) {
            self.runs_user_code |= self.walker.take_user_code();
            return Ok(Group::Open);
        }
        let is_plain = !self.walker.visitor.saw_user_drop && self.outer.len() == outer;
        if !(is_plain || self.may_be_condemned(heap, start, outer)?) {
            return Ok(Group::Open);
        }
        // SAFETY: the group starts there, and every handle to its members is among them.
        unsafe {
            (self.batch.get_unchecked(start..).iter())
                .for_each(|member| member.condemn(Trial::Member))
        };
        Ok(Group::Garbage)
    }

    /// The hottest loops of all get the registers to themselves.
    ///
    /// # Safety
    /// As for `count_group`.
    #[inline(never)]
    unsafe fn count_young_group(
        &mut self,
        heap: &Heap,
        start: usize,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        // SAFETY: the caller's promise.
        unsafe { self.count_group(heap, start, Scope::Young, most) }
    }

    #[cold]
    fn cut(&mut self, start: usize, next: usize, is_tree: bool) -> Group {
        self.walker.effort.traced += (next - start) as u64;
        self.runs_user_code |= self.walker.take_user_code();
        Group::Cut {
            traced: next,
            is_tree,
        }
    }

    /// Counts the edges that have been reported, and makes members of the new objects that they reach.
    /// It clears `is_tree` unless each leads to a new member or to a dead end.
    #[inline(always)]
    fn follow_edges(&mut self, scope: Scope, is_tree: &mut bool) -> Result<(), OutOfMemory> {
        let edges = &self.walker.visitor.edges[..];
        // Most young objects that point only at one another are in the cache.
        if scope != Scope::Young || edges.len() > MOST_SEEDS {
            (edges.iter().take(4 * BATCH)).for_each(|target| target.prefetch());
        }
        let mut batch = Appender::new(&mut self.batch, edges.len())?;
        for &target in edges {
            if scope.admits(target) {
                target.join(Trial::Member, 1);
                // SAFETY: there is room for each edge's target.
                unsafe { batch.push(target) };
            } else if target.try_count_edge_to_member() {
                *is_tree = false;
            } else if target.is(Trial::Member) {
                self.scratch.add_edge(target)?;
                *is_tree = false;
            } else if !scope.is_dead_end(target) {
                if target.is(Life::Condemned) {
                    drop(batch);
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
    fn may_be_condemned(
        &mut self,
        heap: &Heap,
        start: usize,
        outer: usize,
    ) -> Result<bool, OutOfMemory> {
        let has_finalizer = self.walker.saw_finalizer;
        let runs_user_code = self.walker.take_user_code();
        let may = self.outer_objects_survive(outer)
            && (!runs_user_code || !has_finalizer && self.may_die_together(heap, start)?);
        match may {
            true => self.sweep.runs_user_code |= runs_user_code,
            false => self.runs_user_code |= runs_user_code,
        }
        Ok(may)
    }

    /// Whether dropping the batch is sure to release none of the objects from `outer[first]` on. The
    /// pass has counted them, and the counts of what they point at would then be wrong.
    #[inline(always)]
    fn outer_objects_survive(&self, first: usize) -> bool {
        let edges = &self.outer[..];
        let survives = |&target: &Object| {
            let most_lost = || match edges.len() <= 4 * MOST_SEEDS {
                true => edges.iter().filter(|&&other| other == target).count(),
                false => edges.len(),
            };
            // What the pass has counted an edge to keeps that handle.
            !target.is(Link::Entry)
                && (target.scratch() > 0 || target.count() as usize > most_lost())
        };
        edges[first..].iter().all(survives)
    }

    /// Whether no `Drop` in a closed group can be promised a member, once its *tails* have left it.
    ///
    /// A tail leads to no cycle, and dies by count after its holder. If each other member has as many
    /// edges out to those others as in from them, every such edge lies on a cycle. That holds for rings,
    /// doubly linked lists and trees with parent pointers.
    #[inline(always)]
    fn may_die_together(&mut self, heap: &Heap, start: usize) -> Result<bool, OutOfMemory> {
        let (walker, members) = (&mut self.walker, &self.batch[start..]);
        let (mut together, mut any_tail) = (true, false);
        // A tail that is found after an edge to it leaves some member with an edge out too many.
        for &member in members.iter().rev() {
            // SAFETY: a member is traceable.
            let extent = unsafe { walker.trace(heap, member, Entries::All) }?;
            let mut edges_out = 0_u32;
            for target in walker.visitor.edges.iter() {
                if target.is(Trial::Member) {
                    edges_out = edges_out.wrapping_add(1);
                    // Or the loop is unrolled, which costs more than it saves on a few edges.
                    std::hint::black_box(());
                }
            }
            walker.visitor.edges.clear();
            if edges_out == member.count() {
            } else if edges_out == 0 && extent == Extent::Whole {
                member.advance(Trial::Reached);
                any_tail = true;
            } else {
                together = false;
                break;
            }
        }
        walker.effort.traced += members.len() as u64;
        walker.take_user_code();
        if any_tail {
            self.settle_tails(start, together);
        }
        Ok(together)
    }

    /// Takes the tails out of the group, or makes members of them again.
    fn settle_tails(&mut self, start: usize, do_leave: bool) {
        let mut end = start;
        for index in start..self.batch.len() {
            let member = self.batch[index];
            match (member.is(Trial::Reached), do_leave) {
                (true, true) => {
                    // The pass has yet to come to a pinned one, and must not count its edges then.
                    match member.is(Hold::Pinned) {
                        true => member.advance(Trial::Marked),
                        false => member.dismiss(),
                    }
                    member.withdraw();
                    continue;
                }
                (true, false) => member.advance(Trial::Member),
                (false, _) => {}
            }
            self.batch[end] = member;
            end += 1;
        }
        self.batch.truncate(end);
    }

    /// Counts a group in a region that is marked within this pause, and moves it to the list where it
    /// belongs. No other group may follow one that was cut.
    ///
    /// # Safety
    /// As for `count_group`.
    #[inline(always)]
    pub unsafe fn add_group(
        &mut self,
        heap: &Heap,
        start: usize,
        scope: Scope,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        // SAFETY: the caller's promise.
        let group = unsafe {
            match scope {
                Scope::Young => self.count_young_group(heap, start, most),
                _ => self.count_group(heap, start, scope, most),
            }
        }?;
        let members = &self.batch[start..];
        match group {
            Group::Garbage => return Ok(group),
            Group::Acyclic => {
                try_extend(&mut self.acyclic, members)?;
                (members.iter()).for_each(|member| member.advance(Trial::Reached));
            }
            Group::Open | Group::Cut { .. } => try_extend(&mut self.open, members)?,
        }
        if let Group::Cut { traced, .. } = group {
            // Their edges were not counted, so marking need not follow them.
            (self.batch[traced..].iter()).for_each(|member| member.advance(Trial::Reached));
            // No young collection can see all of it, so another would be wasted.
            members.iter().for_each(|&member| heap.promote(member));
        }
        self.batch.truncate(start);
        Ok(group)
    }

    /// Makes members of the objects in `open`, which are `Trial::Placed`, and counts the edges between
    /// them alone.
    pub fn count_placed(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.begin();
        self.open.retain(|&object| {
            let is_traceable = object.is_traceable();
            if is_traceable {
                object.join(Trial::Member, 0);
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
                }
            }
        }
        walker.effort.traced += self.open.len() as u64;
        self.runs_user_code = walker.visitor.saw_user_drop;
        Ok(())
    }

    /// Moves the next component to `open`, and says whether it is garbage that may be condemned at once.
    /// It reads each object once, which matters in a pause that grows with the component.
    ///
    /// # Safety
    /// Its objects must be `Trial::Counted`, and no others may be.
    pub unsafe fn take_if_dead(
        &mut self,
        heap: &Heap,
        components: &mut Components,
    ) -> Result<bool, OutOfMemory> {
        self.begin();
        try_reserve(
            &mut self.open,
            components.next().map_or(0, |next| next.size),
        )?;
        let walker = &mut self.walker;
        walker.refuel(usize::MAX);
        let (mut outside_handles, mut is_untouched) = (0_u64, true);
        while let Some((object, is_last)) = components.take_one() {
            self.open.push(object);
            components.prefetch();
            is_untouched &= object.is_untouched();
            if is_untouched {
                outside_handles = outside_handles.wrapping_add(u64::from(object.count()));
                // SAFETY: an untouched object is traceable.
                unsafe { walker.trace(heap, object, Entries::All) }?;
                walker.effort.traced += 1;
            }
            let edges = &mut walker.visitor.edges;
            if edges.len() >= 8 * BATCH || is_last {
                let inner = edges.iter().filter(|edge| edge.is(Trial::Counted)).count();
                outside_handles = outside_handles.wrapping_sub(inner as u64);
                walker.effort.steps += edges.len() as u64;
                edges.clear();
            }
            if is_last {
                break;
            }
        }
        self.runs_user_code = walker.visitor.saw_user_drop;
        Ok(is_untouched && outside_handles == 0 && !walker.saw_finalizer)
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
