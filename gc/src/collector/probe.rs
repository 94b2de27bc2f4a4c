//! Sampling suspects for buffers that grew after their object was made.
//!
//! Sweeps teach pacing about such buffers, but only once there has been a sweep. Without this, the
//! first one would come after thousands of small objects, each of which may own a megabyte.

use super::{Heap, LARGE_BUFFER};
use crate::heap::{Object, Visitor};

/// A sample is a suspect and the nearest objects that it reaches, this many in all.
const SAMPLE: usize = 3;
/// One sample that finds a buffer may be chance. The estimate comes from this many more.
const CONFIRMATIONS: usize = 6;
/// A list is sampled again when it has gained this many suspects.
const NEW_SUSPECTS: usize = 4;

/// Samples one list of suspects.
pub(super) struct Probe {
    visitor: Visitor,
    /// Changes with each sample, so that they take different suspects.
    turn: usize,
    /// The list's length at the last sample, or the least that it has been since.
    length: usize,
    /// The edges that samples have seen, and later ticks have yet to make up for.
    edges_owed: usize,
}

impl Probe {
    pub const fn new() -> Probe {
        Probe {
            visitor: Visitor::new(),
            turn: 0,
            length: 0,
            edges_owed: 0,
        }
    }

    /// An estimate of the buffer bytes behind the young suspects that the heap has not recorded.
    pub fn young(&mut self, heap: &Heap) -> f64 {
        let young = &heap.suspects.young;
        self.estimate(heap, young.len(), |turn| {
            young.peek(turn % young.len().min(16))
        })
    }

    /// The same, for the old suspects.
    pub fn old(&mut self, heap: &Heap) -> f64 {
        let old = heap.suspects.old.borrow();
        self.estimate(heap, old.len(), |turn| old.get(turn % old.len()))
    }

    fn estimate(
        &mut self,
        heap: &Heap,
        length: usize,
        pick: impl Fn(usize) -> Option<Object>,
    ) -> f64 {
        self.length = self.length.min(length);
        self.edges_owed = self.edges_owed.saturating_sub(16);
        if length < self.length + NEW_SUSPECTS || self.edges_owed > 0 {
            return 0.0;
        }
        self.length = length;
        let mut sample = || {
            self.turn = self.turn.wrapping_add(0x9e37_79b9);
            pick(self.turn).map_or(0.0, |suspect| self.unrecorded(heap, suspect) as f64)
        };
        if sample() == 0.0 {
            return 0.0;
        }
        let found: f64 = (0..CONFIRMATIONS).map(|_| sample()).sum();
        found / CONFIRMATIONS as f64 * length as f64
    }

    /// Records the large buffers in one sample, and returns what was not known of them.
    fn unrecorded(&mut self, heap: &Heap, suspect: Object) -> usize {
        let visitor = &mut self.visitor;
        visitor.edges.clear();
        let (mut next, mut unrecorded) = (Some(suspect), 0_usize);
        for index in 0..SAMPLE {
            let Some(object) = next else { break };
            if object.is_traceable() && !object.is_rooted() {
                visitor.owned_bytes = 0;
                // SAFETY: checked just above.
                let traced = visitor.gather(|visitor| unsafe { object.trace_value(visitor) });
                if traced.is_ok() && visitor.owned_bytes >= LARGE_BUFFER {
                    let new = heap.record_buffers(object, visitor.owned_bytes);
                    unrecorded = unrecorded.saturating_add(new);
                }
            }
            next = visitor.edges.get(index).copied();
        }
        self.edges_owed += visitor.edges.len();
        if visitor.edges.capacity() > 1024 {
            *visitor = Visitor::new();
        }
        unrecorded
    }
}
