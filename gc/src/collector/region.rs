//! The exact routine: count the edges inside a set of objects, and mark from its roots.
//!
//! No user code but `trace` runs from the first count until the garbage is flagged dead.

use super::tally::{Tally, is_root, reach, trace};
use super::{Heap, LARGE_BUFFER};
use crate::heap::{Flags, Object, OutOfMemory, Visitor, try_push};

/// Which objects may join a group: those with exactly the flags `want`, among those in `mask`.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    mask: Flags,
    want: Flags,
}

impl Scope {
    pub const ALL: Scope = Scope {
        mask: Flags::DEAD,
        want: Flags::NONE,
    };
    pub const YOUNG: Scope = Scope {
        mask: Flags::DEAD.with(Flags::OLD),
        want: Flags::NONE,
    };
    /// What an incremental pass guesses to be garbage, and has not yet tried to free.
    pub const UNSIFTED: Scope = Scope {
        mask: Flags::DEAD
            .with(Flags::HELD)
            .with(Flags::MARKED)
            .with(Flags::TANGLED),
        want: Flags::HELD,
    };

    #[inline(always)]
    pub fn admits(self, object: Object) -> bool {
        object.flags() & self.mask == self.want
    }
}

/// What counting found out about the objects that one seed reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    /// They are garbage that may die together, and have been flagged dead.
    Doomed,
    /// They have been added to `Region::open`.
    Open,
    /// As for `Open`, and there were more than the limit.
    Truncated,
}

/// How much the collector has done. The totals only grow.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub traced: u64,
    /// Edges followed, and objects looked at without being traced.
    pub steps: u64,
}

impl Effort {
    /// The unit of `Config::pause_work`.
    #[inline]
    pub fn work(self) -> u64 {
        self.traced + self.steps / 4
    }
}

pub(super) struct Region {
    /// Its edge list starts with the doomed objects. Counting and marking use the rest as a worklist.
    pub visitor: Visitor,
    /// The members that are not known to be garbage.
    pub open: Vec<Object>,
    pub tally: Tally,
    /// Whether dropping any member may run a user's `Drop` or finalizer.
    pub runs_user_code: bool,
    pub effort: Effort,
    /// The running total of the buffers that marking has seen.
    pub marked_bytes: usize,
    /// The part of `marked_bytes` that is too scattered to record.
    pub marked_small_bytes: usize,
}

impl Region {
    pub const fn new() -> Region {
        Region {
            visitor: Visitor::new(),
            open: Vec::new(),
            tally: Tally::new(),
            runs_user_code: false,
            effort: Effort {
                traced: 0,
                steps: 0,
            },
            marked_bytes: 0,
            marked_small_bytes: 0,
        }
    }

    pub fn begin(&mut self) {
        self.tally.clear();
        self.runs_user_code = false;
        self.visitor.saw_user_drop = false;
        self.visitor.saw_finalizer = false;
    }

    /// Counts the edges of up to `most` objects that `seed` reaches and that are not yet members.
    ///
    /// # Safety
    /// `seed` must be traceable, and not a member.
    #[inline(always)]
    pub unsafe fn count_group(
        &mut self,
        seed: Object,
        scope: Scope,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        let start = self.visitor.edges.len();
        try_push(&mut self.visitor.edges, seed)?;
        seed.set(Flags::MEMBER);
        seed.set_scratch(0);
        let (mut next, mut end, mut steps) = (start, start + 1, 0);
        let (mut truncated, mut one_component) = (false, true);

        // Breadth first: `start..next` is traced and marked, and `next..end` waits.
        while next < end {
            let object = self.visitor.edges[next];
            // SAFETY: it is the seed, or a shared reference to a handle to it has just been seen.
            unsafe { trace(object, &mut self.visitor) };
            let mut leads_back = next == start;
            let reported = self.visitor.edges.len();
            steps += reported - end;
            let first_edge = end;
            for index in first_edge..reported {
                let target = self.visitor.edges[index];
                let flags = target.flags();
                if flags.has(Flags::MEMBER) {
                    if flags.has(Flags::DEAD) {
                        self.over_reported(target);
                    }
                    leads_back |= flags.has(Flags::MARKED);
                    self.tally.add_edge(target)?;
                } else if scope.admits(target) {
                    if end - start >= most {
                        truncated = true;
                        continue;
                    }
                    target.change(Flags::LENT, Flags::MEMBER);
                    target.set_scratch(1);
                    self.visitor.edges[end] = target;
                    end += 1;
                }
            }
            self.visitor.edges.truncate(end);
            object.set(Flags::MARKED);
            one_component &= leads_back;
            next += 1;
        }
        self.visitor.edges.check()?;
        self.effort.traced += (end - start) as u64;
        self.effort.steps += steps as u64;

        let user_drop = std::mem::take(&mut self.visitor.saw_user_drop);
        let finalizer = std::mem::take(&mut self.visitor.saw_finalizer);
        self.runs_user_code |= user_drop | finalizer;
        let group = &self.visitor.edges[start..];
        if !finalizer
            && (one_component || !user_drop)
            && group
                .iter()
                .all(|member| member.scratch() == member.count())
        {
            // SAFETY: every handle to them is among them. If they have a `Drop`, each leads back
            // to an earlier one and so to the seed, which makes them one component.
            group.iter().for_each(|&member| unsafe { doom(member) });
            return Ok(Group::Doomed);
        }
        self.open_group(start)?;
        Ok(if truncated {
            Group::Truncated
        } else {
            Group::Open
        })
    }

    fn open_group(&mut self, start: usize) -> Result<(), OutOfMemory> {
        let group = &self.visitor.edges[start..];
        self.open
            .try_reserve(group.len())
            .map_err(|_| OutOfMemory)?;
        self.open
            .extend(group.iter().inspect(|member| member.clear(Flags::MARKED)));
        self.visitor.edges.truncate(start);
        Ok(())
    }

    /// Makes members of the held objects in `open`, and counts the edges between them alone.
    pub fn count_held(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.begin();
        self.open.retain(|&object| {
            let traceable = object.is_traceable();
            if traceable {
                object.change(Flags::HELD | Flags::MARKED | Flags::TANGLED, Flags::MEMBER);
                object.set_scratch(0);
            } else {
                // SAFETY: this list holds it, and drops it here.
                unsafe { heap.let_go(object) };
            }
            traceable
        });
        for &object in &self.open {
            // SAFETY: it was traceable above, and only `trace` has run since.
            unsafe { trace(object, &mut self.visitor) };
            self.effort.steps += self.visitor.edges.len() as u64;
            while let Some(target) = self.visitor.edges.pop() {
                if target.has(Flags::MEMBER) {
                    self.tally.add_edge(target)?;
                }
            }
        }
        self.effort.traced += self.open.len() as u64;
        self.runs_user_code = self.visitor.saw_user_drop | self.visitor.saw_finalizer;
        self.visitor.edges.check()
    }

    /// Marks the open members that a root reaches.
    pub fn mark(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        let base = self.visitor.edges.len();
        for &object in &self.open {
            let edges = self.tally.edges(object);
            if edges > u64::from(object.count()) {
                self.over_reported(object);
            }
            if is_root(object, edges) {
                object.set(Flags::MARKED);
                try_push(&mut self.visitor.edges, object)?;
            }
        }
        while self.visitor.edges.len() > base {
            let mut end = self.visitor.edges.len() - 1;
            let object = self.visitor.edges.swap_remove(end);
            // SAFETY: a member is traceable.
            unsafe { self.trace_survivor(heap, object) };
            let (first_edge, reported) = (end, self.visitor.edges.len());
            self.effort.steps += (reported - first_edge) as u64;
            for index in first_edge..reported {
                let target = self.visitor.edges[index];
                if target.flags() & (Flags::MEMBER | Flags::MARKED) == Flags::MEMBER
                    && reach(target)
                {
                    target.set(Flags::MARKED);
                    self.visitor.edges[end] = target;
                    end += 1;
                }
            }
            self.visitor.edges.truncate(end);
        }
        self.visitor.edges.check()
    }

    /// Traces an object that is being marked, and records its buffers for pacing.
    ///
    /// # Safety
    /// The object must be traceable.
    #[inline(always)]
    pub unsafe fn trace_survivor(&mut self, heap: &Heap, object: Object) {
        let counted = std::mem::take(&mut self.visitor.owned_bytes);
        // SAFETY: the caller's promise.
        unsafe { trace(object, &mut self.visitor) };
        let owned = std::mem::replace(&mut self.visitor.owned_bytes, counted);
        self.effort.traced += 1;
        self.marked_bytes = self.marked_bytes.wrapping_add(owned);
        if owned >= LARGE_BUFFER || object.has(Flags::SIDE) && !object.is_rooted() {
            heap.record_buffers(object, owned);
        } else {
            self.marked_small_bytes = self.marked_small_bytes.wrapping_add(owned);
        }
    }

    #[cold]
    fn over_reported(&self, target: Object) -> ! {
        let members = self.visitor.edges.iter().chain(&self.open);
        let mut holders = Vec::new();
        for &member in members.filter(|member| member.has(Flags::MEMBER)) {
            let mut visitor = Visitor::new();
            // SAFETY: no member has been dropped yet.
            unsafe { trace(member, &mut visitor) };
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

    /// Undoes the count, and makes a suspect of every member.
    pub fn abandon(&mut self, heap: &Heap) {
        // The worklist also has objects that are not members, and some that are there twice.
        for &object in self
            .visitor
            .edges
            .iter()
            .filter(|object| object.has(Flags::MEMBER))
        {
            if object.has(Flags::DEAD) {
                object.decrement();
                object.clear(Flags::DEAD | Flags::QUIET);
            }
            object.clear(Flags::MEMBER | Flags::MARKED);
            heap.suspects.add(object);
        }
        self.visitor.edges.clear();
        let _already_abandoning = self.visitor.edges.check();
        for object in self.open.drain(..) {
            if object.has(Flags::MEMBER) {
                // If it is held too, that is by the incremental pass, which lets go of it itself.
                object.clear(Flags::MEMBER | Flags::MARKED);
                heap.suspects.add(object);
            } else {
                // SAFETY: this list holds it, and drops it here.
                unsafe { heap.let_go(object) };
            }
        }
    }
}

/// Flags a member dead. The extra count keeps the sweep's own drops from releasing it.
///
/// # Safety
/// Every handle that can still be used to reach it must be inside a value that is doomed with it.
#[inline(always)]
pub(super) unsafe fn doom(member: Object) {
    member.set(Flags::DEAD | Flags::QUIET);
    member.increment();
}
