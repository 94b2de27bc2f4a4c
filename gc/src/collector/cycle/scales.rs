//! Measuring one object's buffers in constant time. They can grow after it is made, and nothing tells the heap.

use crate::collector::rc::{Heap, LARGE_BUFFER};
use crate::heap::{Extent, Object, Visitor};

/// The elements and boxes that weighing one object may walk.
const FUEL: usize = 32;
/// An impl by hand can report any number of edges, whatever the fuel. Room for this many is kept.
const KEPT_EDGES: usize = 1024;

#[derive(Default)]
pub(in crate::collector) struct Scales {
    visitor: Visitor,
    /// Whether the last object may own more than was seen.
    pub was_guess: bool,
    /// The running total of the buffers that were too small to record.
    pub small_buffers: usize,
}

impl Scales {
    /// Records the object's buffers, if it is traceable and they are large. Says whether they have grown.
    #[inline(never)]
    pub fn weigh(&mut self, heap: &Heap, object: Object) -> bool {
        if !object.is_traceable() {
            return false;
        }
        let visitor = &mut self.visitor;
        match visitor.edges.capacity() > KEPT_EDGES {
            true => *visitor = Visitor::new(FUEL),
            false => visitor.reset(FUEL),
        }
        // SAFETY: checked just above.
        let Ok(extent) = (unsafe { heap.trace_alone(object, visitor) }) else {
            return false;
        };
        self.was_guess = extent == Extent::Cut || visitor.saw_user_drop;
        let mut bytes = visitor.owned_bytes;
        let was_recorded = object.record().is_some_and(|it| it.owned_bytes.get() > 0);
        let is_recorded = was_recorded || bytes >= LARGE_BUFFER;
        if extent == Extent::Whole {
            object.forget_estimate();
        } else if is_recorded && object.try_make_record().is_some() {
            bytes = object.apply_estimate(bytes);
        }
        let growth = heap.record_buffers(object, bytes);
        if growth.is_none() {
            self.small_buffers = self.small_buffers.wrapping_add(bytes);
        }
        growth.is_some_and(|bytes| bytes > 0)
    }
}
