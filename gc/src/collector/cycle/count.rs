//! Counting the edges between members, one group at a time. Every kind of collection counts here.

use super::region::add_exit;
use super::{BATCH, Colours, Entries, Region, prefetch_targets};
use crate::collector::rc::Heap;
use crate::heap::{
    Among, Fallible, Heft, Life, Object, Trial, Visitor, push_reserved, try_push, try_reserve,
};

/// Which objects may join a group. An edge to any other is not counted, so it can only make a root.
#[derive(Clone, Copy)]
pub(in crate::collector) struct Scope {
    pub among: Among,
    /// An object with more handles stays out.
    pub most_handles: u32,
}

impl Scope {
    pub const ALL: Scope = Scope {
        among: Among::All,
        most_handles: u32::MAX,
    };
    pub const YOUNG: Scope = Scope {
        among: Among::Young,
        ..Scope::ALL
    };
    const NONE: Scope = Scope {
        most_handles: 0,
        ..Scope::ALL
    };

    #[inline(always)]
    pub fn admits(self, object: Object) -> bool {
        object.may_join(self.among) && object.count() <= self.most_handles
    }
}

impl Region {
    /// Starts a group, with no member yet.
    #[inline(always)]
    pub fn open_group(&mut self) {
        let (group, start) = (&mut self.group, self.members.len());
        (group.start, group.next, group.has_join) = (start, start, false);
    }

    /// # Safety
    /// The seed must be traceable, and `Trial::Idle`.
    #[inline(always)]
    pub unsafe fn add_seed(&mut self, seed: Object, colours: Colours) -> Fallible {
        try_push(&mut self.members, seed)?;
        seed.join(colours.unmarked(), 0);
        Ok(())
    }

    /// Counts the edges that have been reported, makes members of what they reach, and traces those in turn,
    /// nearest first. It stops early once `is_spent`, and says whether no member waits.
    ///
    /// # Safety
    /// With `Colours::Exact`, no user code but `trace` may have run since the region began.
    #[inline(always)]
    pub unsafe fn count(
        &mut self,
        heap: &Heap,
        colours: Colours,
        scope: Scope,
        is_spent: impl Fn(&Region) -> bool,
    ) -> Fallible<bool> {
        loop {
            self.follow_edges(heap, colours, scope)?;
            let next = self.group.next;
            if next == self.members.len() {
                return Ok(true);
            }
            if is_spent(self) {
                return Ok(false);
            }
            let rest = &self.members[next..];
            let (waiting, later) = rest.split_at(BATCH.min(rest.len()));
            (later.iter().take(BATCH)).for_each(|member| member.prefetch_value());
            // SAFETY: each is a seed or an edge to it has been seen, and the caller vouches for the time since.
            let traced = unsafe { self.walker.trace_each(heap, waiting, colours, Entries::All) }?;
            self.group.next += traced;
            if traced < waiting.len() {
                self.set_aside(heap, colours)?;
            }
        }
    }

    /// Deals with the next member, which is too large for the fuel that is left.
    #[cold]
    fn set_aside(&mut self, heap: &Heap, colours: Colours) -> Fallible {
        let member = self.members[self.group.next];
        if colours == Colours::Exact {
            self.leave_out(heap, member)?;
            self.members.swap_remove(self.group.next);
            return Ok(());
        }
        self.group.next += 1;
        self.walker.scales.weigh(heap, member);
        self.trace_in_windows(member, Entries::All)
    }

    /// Leaves an object that is too large for a young collection to a full one.
    #[cold]
    pub(super) fn leave_out(&mut self, heap: &Heap, object: Object) -> Fallible {
        self.walker.scales.weigh(heap, object);
        try_push(&mut self.exits, object)?;
        self.group.has_join = true;
        heap.promote(object);
        heap.spare(object);
        Ok(())
    }

    /// Counts the edges that have been reported, and makes members of the new objects that they reach.
    #[inline(always)]
    fn follow_edges(&mut self, heap: &Heap, colours: Colours, scope: Scope) -> Fallible {
        let (edges, group) = (&self.walker.visitor.edges[..], &mut self.group);
        prefetch_targets(edges);
        try_reserve(&mut self.members, edges.len())?;
        for &target in edges {
            if target.is_leaf() {
                if target.is(Heft::Opaque) && colours == Colours::Exact {
                    self.walker.scales.weigh(heap, target);
                }
            } else if scope.admits(target) {
                target.join(colours.unmarked(), 1);
                // SAFETY: there is room for each edge's target.
                unsafe { push_reserved(&mut self.members, target) };
            } else if target.is(colours.unmarked()) {
                self.scratch.add_edge(target)?;
                group.has_join = true;
            } else if target.is(Life::Condemned) && self.sweep.condemned.contains(&target) {
                self.over_reported(target);
            } else if colours == Colours::Exact && !target.is(Trial::Reached) {
                add_exit(&mut self.exits, target)?;
            }
        }
        self.walker.steps += edges.len() as u64;
        self.walker.visitor.edges.clear();
        Ok(())
    }

    /// Counts the edges between the members alone, which are `Trial::Placed`.
    pub(super) fn count_placed(&mut self, heap: &Heap) -> Fallible {
        self.members.retain(|&object| {
            let is_traceable = object.is_traceable();
            match is_traceable {
                true => object.join(Trial::Member, 0),
                // SAFETY: this list holds it, and drops it here.
                false => unsafe { heap.let_go(object) },
            }
            is_traceable
        });
        self.begin();
        self.walker.refuel(usize::MAX);
        // SAFETY: they were traceable just above.
        unsafe { self.count(heap, Colours::Exact, Scope::NONE, |_| false) }?;
        self.runs_user_code = self.walker.visitor.saw_user_drop;
        Ok(())
    }

    /// Exact counts cannot find more edges into a member than it has handles.
    #[inline(always)]
    pub(super) fn check_edges(&self, member: Object) {
        if self.scratch.get(member) > member.count() {
            self.over_reported(member);
        }
    }

    #[cold]
    fn over_reported(&self, target: Object) -> ! {
        let mut holders = Vec::new();
        let members = self.members.iter().filter(|member| member.is_traceable());
        for &member in members.chain(&self.sweep.condemned) {
            let mut visitor = Visitor::new(usize::MAX);
            // SAFETY: it is traceable, or is condemned and its sweep has not begun.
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
