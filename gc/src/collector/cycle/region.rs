//! The objects of one trial deletion, and how far it has come.

use super::scratch::Scratch;
use super::sweep::Sweep;
use super::{Entries, Walker};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Cursor, Fallible, Object, Role, Trial, try_push};

/// Between collections, a list keeps room for at most this many objects.
const KEPT_CAPACITY: usize = 32 * 1024;
/// Each list has room for this many even when the system has no memory.
const RESERVED_CAPACITY: usize = 128;

/// Which pair of states a region's members have. Each pair is ignored by regions that use the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Colours {
    /// For a region that is counted and marked within one pause.
    Exact,
    /// For the incremental pass. The program runs between its slices, so a member may change or die.
    Guess,
}

impl Colours {
    #[inline(always)]
    pub fn unmarked(self) -> Trial {
        match self {
            Colours::Exact => Trial::Member,
            Colours::Guess => Trial::Counted,
        }
    }

    #[inline(always)]
    pub fn marked(self) -> Trial {
        match self {
            Colours::Exact => Trial::Reached,
            Colours::Guess => Trial::Marked,
        }
    }
}

/// A seed, with all that it reaches and no earlier seed did. It is the end of the list of members.
#[derive(Clone, Copy, Default)]
pub(in crate::collector) struct Group {
    /// The index of its first member.
    pub start: usize,
    /// The index of the first that waits to be traced.
    pub next: usize,
    /// Whether it may be no tree: an edge has led back to an unmarked member, or one was left out.
    pub has_join: bool,
}

/// Notes the target of an edge that a count does not follow.
#[inline(always)]
pub(super) fn add_exit(exits: &mut Vec<Object>, target: Object) -> Fallible {
    if target.is_dead() {
        return Ok(());
    }
    target.end_loan();
    try_push(exits, target)
}

#[derive(Default)]
pub(in crate::collector) struct Region {
    pub walker: Walker,
    pub(super) scratch: Scratch,
    pub members: Vec<Object>,
    pub group: Group,
    /// The objects to park when it ends: above all, those that members point at and that it did not enter.
    pub exits: Vec<Object>,
    /// Members that are too large for one slice of a pass, and where the next window of each starts.
    pub huge: Vec<(Object, Cursor)>,
    /// Marked members that wait to be traced.
    pub(super) grey: SegmentedStack<Object>,
    /// The members before this index have been checked for being roots.
    pub(super) checked: usize,
    /// Whether dropping any unmarked member may run a user's `Drop` or finalizer.
    pub runs_user_code: bool,
    pub sweep: Sweep,
}

impl Region {
    /// A group of this many objects fits in the memory that `reserve` takes.
    pub const SMALL_GROUP: usize = RESERVED_CAPACITY / 4;

    /// Starts a trial deletion, whose first group is the members that there are.
    #[inline(always)]
    pub fn begin(&mut self) {
        (self.group, self.checked, self.runs_user_code) = (Group::default(), 0, false);
        self.walker.take_user_code();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty() && self.exits.is_empty()
    }

    #[cold]
    pub(super) fn trace_in_windows(&mut self, object: Object, entries: Entries) -> Fallible {
        self.walker.report_entries(object, entries)?;
        try_push(&mut self.huge, (object, Cursor::default()))
    }

    /// Has the newest huge member report about `work` more of its edges.
    #[inline(never)]
    pub fn trace_window(&mut self, work: usize) -> Fallible {
        if let Some((object, cursor)) = self.huge.pop().filter(|huge| huge.0.is_traceable()) {
            // SAFETY: checked just above.
            let next = unsafe { self.walker.trace_window(object, cursor, work) }?;
            self.huge.extend(next.map(|cursor| (object, cursor)));
        }
        Ok(())
    }

    /// A dead cycle that the region covers only in part has an exit on it. So the exits are all that a full
    /// collection has to start from, and no survivor need stay a candidate.
    #[inline]
    pub fn park_exits(&mut self, heap: &Heap) {
        for exit in self.exits.drain(..) {
            // One that is marked `acyclic` is taken at its word.
            if exit.is(Role::Watched) && exit.is_traceable() {
                if exit.is(Trial::Idle) {
                    exit.dismiss();
                }
                heap.park(exit);
            }
        }
    }

    /// Undoes the count, and makes a candidate of every member. A sweep that has begun goes on.
    pub fn abandon(&mut self, heap: &Heap) {
        self.walker.reset();
        self.huge.clear();
        self.grey.clear();
        self.park_exits(heap);
        self.sweep.reprieve(heap);
        // SAFETY: each is in the list once, and leaves it here.
        (self.members.drain(..)).for_each(|member| unsafe { heap.let_go(member) });
    }

    fn lists(&mut self) -> [&mut Vec<Object>; 4] {
        let (edges, condemned) = (&mut self.walker.visitor.edges, &mut self.sweep.condemned);
        [edges, &mut self.members, &mut self.exits, condemned]
    }

    /// Takes a little working memory while there is some, for the time when there is none.
    /// Says whether there was.
    pub fn reserve(&mut self) -> bool {
        self.grey.reserve(Region::SMALL_GROUP)
            & (self.lists().into_iter()).all(|list| list.try_reserve(RESERVED_CAPACITY).is_ok())
    }

    /// Gives back the room that a large collection needed. There must be no member.
    #[inline]
    pub fn trim(&mut self) {
        #[cold]
        fn shrink(list: &mut Vec<Object>) {
            let mut smaller = Vec::new();
            if list.is_empty() && smaller.try_reserve(RESERVED_CAPACITY).is_ok() {
                *list = smaller;
            }
        }

        self.scratch.clear();
        (self.lists().into_iter())
            .filter(|list| list.capacity() > KEPT_CAPACITY)
            .for_each(shrink);
    }
}
