//! Tracing objects for the collector: their edges, their buffers, and the work that it takes.

use super::{Colours, Scales};
use crate::collector::rc::{Heap, LARGE_BUFFER};
use crate::heap::{Cursor, Extent, Fallible, Link, Object, Visitor, try_push};
use std::mem;

/// Objects are traced this many at a time, so that their cache misses overlap.
pub(in crate::collector) const BATCH: usize = 32;
/// This many edges, elements or headers count as much work as one object traced.
const STEPS_PER_UNIT: usize = 4;

/// Starts to load the first of many edges' targets.
#[inline(always)]
pub(super) fn prefetch_targets(edges: &[Object]) {
    if edges.len() > BATCH / 2 {
        (edges.iter().take(4 * BATCH)).for_each(|target| target.prefetch_value());
    }
}

/// Which of a key's `WeakMap` entries count as its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::collector) enum Entries {
    All,
    /// Those whose map is known to be alive. They are the ones with no counted edge but their key's.
    Held,
}

#[derive(Default)]
pub(in crate::collector) struct Walker {
    /// Its `owned_bytes` is the running total of the buffers that were too small to record.
    pub visitor: Visitor,
    /// Running totals: of objects traced; of edges followed, elements walked and headers read; and of the objects
    /// that collections have traced and not freed.
    pub traced: u64,
    pub steps: u64,
    pub survivors: u64,
    pub scales: Scales,
    pub saw_finalizer: bool,
    /// The fuel that the visitor was last given.
    granted: usize,
}

impl Walker {
    /// Forgets the edges, and whatever a `trace` that panicked left behind.
    pub fn reset(&mut self) {
        self.step(self.granted.saturating_sub(self.visitor.fuel));
        let small_buffers = self.visitor.owned_bytes;
        self.visitor.reset(0);
        (self.visitor.owned_bytes, self.granted) = (small_buffers, 0);
    }

    /// The unit of `Config::pause_work`.
    #[inline(always)]
    pub fn work(&self) -> u64 {
        let walked = (self.granted - self.visitor.fuel) as u64;
        self.traced + (self.steps + walked) / STEPS_PER_UNIT as u64
    }

    /// What is left before `work` reaches `limit`.
    pub fn work_until(&self, limit: u64) -> usize {
        usize::try_from(limit.saturating_sub(self.work())).unwrap_or(usize::MAX)
    }

    #[inline(always)]
    pub fn step(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Charges for the elements walked so far, and allows about `work` more.
    #[inline(always)]
    pub fn refuel(&mut self, work: usize) {
        self.step(self.granted - self.visitor.fuel);
        self.granted = work.saturating_mul(STEPS_PER_UNIT);
        self.visitor.fuel = self.granted;
    }

    /// Whether dropping anything traced since the last call may run a user's `Drop` or finalizer.
    #[inline(always)]
    pub fn take_user_code(&mut self) -> bool {
        self.saw_finalizer = false;
        mem::take(&mut self.visitor.saw_user_drop)
    }

    /// Adds the object's edges to the visitor's: the handles in its value and its finalizer's data, and
    /// its `WeakMap` entries. If the fuel runs out, it adds none. The caller counts the object in
    /// `traced`.
    ///
    /// A value that a `Root` holds reports none. All that it reaches is alive, and looks like a root.
    ///
    /// # Safety
    /// The object must be traceable.
    #[inline(always)]
    pub unsafe fn trace(
        &mut self,
        heap: &Heap,
        object: Object,
        entries: Entries,
    ) -> Fallible<Extent> {
        let (edges, small_buffers) = (self.visitor.edges.len(), self.visitor.owned_bytes);
        if object.is(Link::Vtable) {
            // SAFETY: the caller's promise. With no record it has no finalizer, and so only a value.
            unsafe { (object.vtable().trace)(object, &mut self.visitor) };
            let buffers = self.visitor.owned_bytes.wrapping_sub(small_buffers);
            if buffers < LARGE_BUFFER && self.visitor.is_finished() {
                return Ok(Extent::Whole);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.finish_trace(heap, object, entries, edges, small_buffers) }
    }

    /// Traces the objects in turn until one is too large for the fuel, and returns how many it got through.
    ///
    /// # Safety
    /// With `Colours::Exact`, they must be traceable.
    #[inline(always)]
    pub unsafe fn trace_each(
        &mut self,
        heap: &Heap,
        objects: &[Object],
        colours: Colours,
        entries: Entries,
    ) -> Fallible<usize> {
        self.traced += objects.len() as u64;
        let mut rest = objects.iter();
        while let Some(&object) = rest.next() {
            if colours == Colours::Guess && !object.is_traceable() {
                // A lent key's entries are not in its value.
                self.report_entries(object, entries)?;
            // SAFETY: the caller's promise, or the check above.
            } else if unsafe { self.trace(heap, object, entries) }? == Extent::Cut {
                self.traced -= rest.len() as u64;
                return Ok(objects.len() - rest.len() - 1);
            }
        }
        Ok(objects.len())
    }

    /// The rest of `trace`, which began with this many edges and bytes reported.
    ///
    /// # Safety
    /// As for `trace`, which has traced the value already if the object has no record.
    #[cold]
    #[inline(never)]
    unsafe fn finish_trace(
        &mut self,
        heap: &Heap,
        object: Object,
        entries: Entries,
        edges: usize,
        small_buffers: usize,
    ) -> Fallible<Extent> {
        // SAFETY: the caller's promise.
        let trace = |visitor: &mut Visitor| unsafe { object.trace_value(visitor) };
        if object.has_finalizer() {
            (self.saw_finalizer, self.visitor.saw_user_drop) = (true, true);
        }
        if !object.is_rooted() {
            let extent = match object.is(Link::Vtable) {
                true => self.visitor.finish(edges, small_buffers, &trace),
                false => self.visitor.gather(trace),
            }?;
            if extent == Extent::Cut {
                self.visitor.edges.truncate(edges);
                self.visitor.owned_bytes = small_buffers;
                return Ok(Extent::Cut);
            }
            let bytes = self.visitor.owned_bytes.wrapping_sub(small_buffers);
            if heap.record_buffers(object, bytes).is_some() {
                self.visitor.owned_bytes = small_buffers;
            }
        }
        self.report_entries(object, entries)?;
        Ok(Extent::Whole)
    }

    pub fn report_entries(&mut self, key: Object, entries: Entries) -> Fallible {
        let is_wanted = |entry: &Object| entries == Entries::All || entry.scratch() < entry.count();
        (key.keyed_entries().filter(is_wanted))
            .try_for_each(|entry| try_push(&mut self.visitor.edges, entry))
    }

    /// Adds about `work` of the value's edges, from `cursor` on. Returns where the rest start, if any
    /// are left.
    ///
    /// # Safety
    /// The object must be traceable.
    pub unsafe fn trace_window(
        &mut self,
        object: Object,
        cursor: Cursor,
        work: usize,
    ) -> Fallible<Option<Cursor>> {
        // A window takes no fuel, and counts what it walks.
        self.refuel(0);
        let small_buffers = self.visitor.owned_bytes;
        // SAFETY: the caller's promise.
        let trace = |visitor: &mut Visitor| unsafe { object.trace_value(visitor) };
        let (next, walked) = self.visitor.gather_window(cursor, work, trace)?;
        self.visitor.fuel = self.granted;
        self.step(walked);
        self.visitor.owned_bytes = small_buffers;
        self.refuel(work);
        Ok(next)
    }
}
