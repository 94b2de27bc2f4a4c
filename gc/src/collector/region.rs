//! The exact routine: count the edges inside a set of objects, and mark from its roots.
//!
//! No user code but `trace` runs from the first count until the garbage is flagged dead.

use super::tally::{Tally, is_root, reach, report, trace};
use super::{Heap, LARGE_BUFFER};
use crate::heap::{Flags, Object, OutOfMemory, Visitor, try_push};
use std::mem::take;

/// Objects are traced this many at a time, so that their cache misses overlap.
pub(super) const BATCH: usize = 32;
/// A group of more objects than this is unlikely to be in the cache.
pub(super) const CACHED: usize = 8192;

/// Which objects that are not yet members may join a group: those with exactly the flags `want`, among those in `mask`.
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
        object.flags() & (self.mask | Flags::MEMBER) == self.want
    }
}

/// What counting found out about the objects that some seeds reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    /// They are garbage that may die together, and have been flagged dead.
    Doomed,
    /// They have been added to `Region::open`.
    Open,
}

/// How much the collector has done. The totals only grow.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub traced: u64,
    /// The part of `traced` that was marking.
    pub marked: u64,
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
                marked: 0,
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

    /// Starts a group with those of `objects` that may join, and clears the flags `clear` on them.
    /// The others go to `refused`. Returns where the group starts.
    #[inline(always)]
    pub fn add_seeds(
        &mut self,
        objects: &[Object],
        scope: Scope,
        clear: Flags,
        mut refused: impl FnMut(Object),
    ) -> Result<usize, OutOfMemory> {
        let list = &mut *self.visitor.edges;
        list.try_reserve(objects.len()).map_err(|_| OutOfMemory)?;
        let (start, room) = (list.len(), list.as_mut_ptr());
        let mut end = start;
        for &object in objects {
            if scope.admits(object) && object.is_traceable() {
                object.restate(clear, Flags::MEMBER, 0);
                // SAFETY: there is room for all of `objects`.
                unsafe { room.add(end).write(object) };
                end += 1;
            } else {
                refused(object);
            }
        }
        // SAFETY: that many have been written.
        unsafe { list.set_len(end) };
        Ok(start)
    }

    /// Adds to the seeds from `start` on what they reach, up to `most` objects, and counts the edges.
    ///
    /// # Safety
    /// `add_seeds` must have returned `start`, and no user code may have run since.
    #[inline(always)]
    pub unsafe fn count_group(
        &mut self,
        start: usize,
        scope: Scope,
        most: usize,
    ) -> Result<Group, OutOfMemory> {
        // Breadth first: `start..next` is traced, `next..end` waits, and new edges land after that.
        let (mut next, mut end) = (start, self.visitor.edges.len());
        let full = end.saturating_add(most - 1);
        while next < end {
            let batch = next..end.min(next + BATCH);
            self.visitor.gather(|visitor| {
                for index in batch.clone() {
                    // SAFETY: it is in the list. It is a seed, or an edge to it has just been seen.
                    unsafe { report(*visitor.edges.get_unchecked(index), visitor) };
                }
            })?;
            next = batch.end;
            let list = &mut self.visitor.edges[..];
            let first_edge = end;
            if end - start > CACHED {
                list[first_edge..]
                    .iter()
                    .take(BATCH * 4)
                    .for_each(|target| target.prefetch());
            }
            for index in first_edge..list.len() {
                let target = list[index];
                if target.flags() & (Flags::MEMBER | Flags::DEAD) == Flags::MEMBER {
                    self.tally.add_edge(target)?;
                } else if scope.admits(target) {
                    if end < full {
                        target.restate(Flags::LENT, Flags::MEMBER, 1);
                        // SAFETY: `end` is at most `index`.
                        unsafe { *list.get_unchecked_mut(end) = target };
                        end += 1;
                    }
                } else if target.has(Flags::MEMBER) {
                    self.over_reported(target);
                }
            }
            self.effort.steps += (list.len() - first_edge) as u64;
            // SAFETY: it only gets shorter.
            unsafe { self.visitor.edges.set_len(end) };
        }
        self.effort.traced += (end - start) as u64;

        let is_closed = self.visitor.edges[start..]
            .iter()
            .all(|member| member.scratch() == member.count());
        let runs_user_code = self.visitor.saw_user_drop | self.visitor.saw_finalizer;
        if is_closed && (!runs_user_code || self.may_die_together(start)?) {
            for &member in &self.visitor.edges[start..] {
                // SAFETY: every handle to them is among them. Its count is small, as its scratch is.
                unsafe { doom(member, member.count() + 1) };
            }
            return Ok(Group::Doomed);
        }
        self.open_group(start, end >= full)
    }

    /// Moves what the last group's values reported of themselves into the region's own account.
    fn note_user_code(&mut self) {
        let visitor = &mut self.visitor;
        self.runs_user_code |= take(&mut visitor.saw_user_drop) | take(&mut visitor.saw_finalizer);
    }

    /// Whether no `Drop` in a closed group can be promised a member, and no finalizer is owed.
    ///
    /// If each member has as many edges out to members as in from them, every edge lies on a cycle.
    /// That holds for rings, doubly linked lists and trees with parent pointers.
    #[inline(never)]
    fn may_die_together(&mut self, start: usize) -> Result<bool, OutOfMemory> {
        let visitor = &mut self.visitor;
        let (end, owned_bytes) = (visitor.edges.len(), visitor.owned_bytes);
        let mut together = !visitor.saw_finalizer;
        let mut next = start;
        while together && next < end {
            let member = visitor.edges[next];
            // SAFETY: a member is traceable.
            unsafe { trace(member, visitor) }?;
            let mut edges_out = 0;
            while visitor.edges.len() > end {
                edges_out += usize::from(
                    visitor
                        .edges
                        .pop()
                        .is_some_and(|target| target.has(Flags::MEMBER)),
                );
            }
            together = edges_out == member.count() as usize;
            next += 1;
        }
        visitor.owned_bytes = owned_bytes;
        self.effort.traced += (next - start) as u64;
        self.note_user_code();
        Ok(together)
    }

    #[inline(never)]
    fn open_group(&mut self, start: usize, truncated: bool) -> Result<Group, OutOfMemory> {
        self.note_user_code();
        let group = &self.visitor.edges[start..];
        self.open
            .try_reserve(group.len())
            .map_err(|_| OutOfMemory)?;
        // No young collection can see all of a truncated group, so a second would be wasted.
        let age = if truncated { Flags::AGED } else { Flags::NONE };
        self.open
            .extend(group.iter().inspect(|member| member.set(age)));
        self.visitor.edges.truncate(start);
        Ok(Group::Open)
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
            unsafe { trace(object, &mut self.visitor) }?;
            self.effort.steps += self.visitor.edges.len() as u64;
            while let Some(target) = self.visitor.edges.pop() {
                if target.has(Flags::MEMBER) {
                    self.tally.add_edge(target)?;
                }
            }
        }
        self.effort.traced += self.open.len() as u64;
        self.runs_user_code = self.visitor.saw_user_drop | self.visitor.saw_finalizer;
        Ok(())
    }

    /// The edges into a member. They are exact, so there cannot be more than it has handles.
    #[inline]
    pub fn checked_edges(&self, member: Object) -> u64 {
        let edges = self.tally.edges(member);
        if edges > u64::from(member.count()) {
            self.over_reported(member);
        }
        edges
    }

    /// Marks the open members that a root reaches.
    ///
    /// # Safety
    /// No user code but `trace` may have run since they were counted.
    pub unsafe fn mark(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        let base = self.visitor.edges.len();
        for &object in &self.open {
            if is_root(object, self.checked_edges(object)) {
                object.set(Flags::MARKED);
                try_push(&mut self.visitor.edges, object)?;
            }
        }
        while self.visitor.edges.len() > base {
            let mut end = self.visitor.edges.len() - 1;
            let object = self.visitor.edges.swap_remove(end);
            // SAFETY: a member is traceable.
            unsafe { self.trace_survivor(heap, object) }?;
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
        Ok(())
    }

    /// Traces an object that is being marked, and records its buffers for pacing.
    ///
    /// # Safety
    /// The object must be traceable.
    #[inline(always)]
    pub unsafe fn trace_survivor(
        &mut self,
        heap: &Heap,
        object: Object,
    ) -> Result<(), OutOfMemory> {
        let counted = self.visitor.owned_bytes;
        // SAFETY: the caller's promise.
        unsafe { trace(object, &mut self.visitor) }?;
        let owned = std::mem::replace(&mut self.visitor.owned_bytes, counted).wrapping_sub(counted);
        self.effort.traced += 1;
        self.effort.marked += 1;
        self.marked_bytes = self.marked_bytes.wrapping_add(owned);
        if owned >= LARGE_BUFFER || object.has(Flags::SIDE) && !object.is_rooted() {
            heap.record_buffers(object, owned);
        } else {
            self.marked_small_bytes = self.marked_small_bytes.wrapping_add(owned);
        }
        Ok(())
    }

    #[cold]
    fn over_reported(&self, target: Object) -> ! {
        let members = self.visitor.edges.iter().chain(&self.open);
        let mut holders = Vec::new();
        for &member in members.filter(|member| member.has(Flags::MEMBER)) {
            let mut visitor = Visitor::new();
            // SAFETY: no member has been dropped yet.
            let _only_for_the_message = unsafe { trace(member, &mut visitor) };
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
        self.abandon_all_but(0, heap);
    }

    /// Like `abandon`, but the first `doomed` objects stay doomed.
    pub fn abandon_all_but(&mut self, doomed: usize, heap: &Heap) {
        // The worklist also has objects that are not members, and some that are there twice.
        for object in self
            .visitor
            .edges
            .drain(doomed..)
            .filter(|object| object.has(Flags::MEMBER))
        {
            if object.has(Flags::DEAD) {
                object.decrement();
                object.clear(Flags::DEAD | Flags::QUIET);
            }
            object.clear(Flags::MEMBER | Flags::MARKED | Flags::PROMPT);
            heap.suspects.add(object);
        }
        for object in self.open.drain(..) {
            if object.has(Flags::MEMBER) {
                // If it is held too, that is by the incremental pass, which lets go of it itself.
                object.clear(Flags::MEMBER | Flags::MARKED | Flags::PROMPT);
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
pub(super) unsafe fn doom(member: Object, count_plus_one: u32) {
    member.set(Flags::DEAD | Flags::QUIET);
    member.set_count(count_plus_one);
}
