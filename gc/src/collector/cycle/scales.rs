//! Measuring one object's buffers in constant time. They can grow after it is made, and nothing tells the heap.

use crate::collector::rc::{Heap, LARGE_BUFFER};
use crate::heap::{Extent, Object, Visitor};

/// The elements and boxes that weighing one object may walk.
const FUEL: usize = 32;
/// The objects that stand for a candidate's cycle.
const NEIGHBOURS: usize = 3;
/// An impl by hand can report any number of edges, whatever the fuel. Room for this many is kept.
const KEPT_EDGES: usize = 1024;

pub(in crate::collector) struct Scales {
    visitor: Visitor,
    /// The running total of the buffers that were too small to record.
    pub small_buffers: usize,
}

impl Scales {
    pub const fn new() -> Scales {
        Scales {
            visitor: Visitor::new(),
            small_buffers: 0,
        }
    }

    /// Weighs a few candidates, which stand for their kind, and what the newest owns alone. One that has come
    /// to own something of unknown size is counted as opaque. Says whether any has grown.
    pub fn weigh_samples(&mut self, heap: &Heap) -> bool {
        let mut has_grown = false;
        let [newest, previous, first] = heap.space.candidates.samples();
        for (mut next, objects) in [(newest, NEIGHBOURS), (previous, 1), (first, 1)] {
            for _ in 0..objects {
                let Some(object) = next.filter(|object| object.is_traceable()) else {
                    break;
                };
                has_grown |= self.weigh(heap, object);
                if self.visitor.saw_user_drop {
                    heap.count_as_opaque(object);
                }
                let is_owned =
                    |&target: &Object| target.count() == 1 && !target.is_leaf() && target != object;
                next = self.visitor.edges.iter().copied().find(is_owned);
            }
        }
        has_grown
    }

    /// Records the object's buffers, if it is traceable and they are large. Says whether they have grown.
    #[inline(never)]
    pub fn weigh(&mut self, heap: &Heap, object: Object) -> bool {
        if !object.is_traceable() {
            return false;
        }
        let visitor = &mut self.visitor;
        match visitor.edges.capacity() > KEPT_EDGES {
            true => *visitor = Visitor::new(),
            false => visitor.reset(),
        }
        visitor.fuel = FUEL;
        // SAFETY: checked just above.
        let trace = |visitor: &mut Visitor| unsafe { object.trace_value(visitor) };
        let Ok(extent) = heap.tracing(|| visitor.gather(trace)) else {
            return false;
        };
        let mut bytes = visitor.owned_bytes;
        let is_recorded = bytes >= LARGE_BUFFER || object.record().is_some();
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
