//! Sampling suspects for buffers that grew after their object was made.
//!
//! Sweeps teach pacing about such buffers, but only once there has been a sweep. Without this, the
//! first one would come after thousands of small objects, each of which may own a megabyte.

use super::Heap;
use crate::heap::{Object, Visitor};

/// A probe traces a suspect and the nearest objects that it reaches, this many in all.
const SAMPLE: usize = 3;

pub(super) struct Probe {
    visitor: Visitor,
    /// Counts the probes, so that they take different suspects.
    turn: usize,
    /// The edges that probes have seen, and later ticks have yet to make up for.
    edges_owed: usize,
}

impl Probe {
    pub const fn new() -> Probe {
        Probe {
            visitor: Visitor::new(),
            turn: 0,
            edges_owed: 0,
        }
    }

    /// An estimate of the buffer bytes behind the young suspects that the heap has not recorded.
    pub fn young(&mut self, heap: &Heap) -> f64 {
        let young = heap.suspects.young.borrow();
        // The newest may not have been filled yet.
        let recent = young.iter().rev().nth(self.turn % 4).copied();
        self.estimate(heap, recent, young.len())
    }

    /// The same, for the old suspects.
    pub fn old(&mut self, heap: &Heap) -> f64 {
        let old = heap.suspects.old.borrow();
        let scattered = self.turn.wrapping_mul(0x9e37_79b9).checked_rem(old.len());
        self.estimate(heap, scattered.and_then(|index| old.get(index)), old.len())
    }

    fn estimate(&mut self, heap: &Heap, suspect: Option<Object>, suspects: usize) -> f64 {
        self.turn = self.turn.wrapping_mul(5).wrapping_add(1);
        if self.edges_owed > 0 {
            self.edges_owed = self.edges_owed.saturating_sub(4);
            return 0.0;
        }
        let visitor = &mut self.visitor;
        visitor.edges.clear();
        suspect
            .into_iter()
            .for_each(|suspect| visitor.edges.push(suspect));
        let mut unrecorded = 0;
        for index in 0..SAMPLE {
            let Some(&object) = visitor.edges.get(index) else {
                break;
            };
            if object.is_traceable() && !object.is_rooted() {
                visitor.owned_bytes = 0;
                // SAFETY: checked just above.
                unsafe { object.trace_value(visitor) };
                if visitor.owned_bytes >= super::LARGE_BUFFER {
                    unrecorded = unrecorded.max(heap.record_buffers(object, visitor.owned_bytes));
                }
            }
        }
        self.edges_owed = visitor.edges.len().saturating_sub(SAMPLE * 4);
        if self.edges_owed > 1024 {
            *visitor = Visitor::new();
        }
        unrecorded as f64 * suspects as f64
    }
}
