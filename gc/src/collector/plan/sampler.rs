//! Measuring a few objects' buffers between collections, in constant time.
//!
//! A buffer can grow after its object is made, and nothing tells the heap. Without samples, the first
//! collection would come after thousands of small objects, each of which may own a megabyte.

use crate::collector::pacer::Sample;
use crate::collector::rc::{Heap, LARGE_BUFFER};
use crate::heap::{Extent, Object, Visitor};

/// A sample is a candidate and the nearest objects that it reaches, this many in all.
const NEIGHBOURS: usize = 4;
/// The elements and boxes that measuring one object may walk.
const FUEL: usize = 32;
/// An impl by hand can report any number of edges, whatever the fuel. Room for this many is kept.
const KEPT_EDGES: usize = 1024;
/// A survey passes over this many free slots for each object that it is to measure.
const SLOTS_PER_OBJECT: usize = 8;

pub(in crate::collector) struct Sampler {
    visitor: Visitor,
    /// Changes with each sample, so that they take different old candidates.
    turn: u32,
    /// The objects that surveys have measured lately, and their small buffers.
    surveyed: usize,
    small_buffers: usize,
}

impl Sampler {
    pub const fn new() -> Sampler {
        Sampler {
            visitor: Visitor::new(),
            turn: 0,
            surveyed: 0,
            small_buffers: 0,
        }
    }

    /// Measures the newest candidate; again the one from the last sample, which may not have had its
    /// buffers yet; and an old one.
    pub fn sample_recent(&mut self, heap: &Heap) -> Sample {
        let mut sample = Sample::default();
        let [newest, earlier] = heap.space.candidates.take_recent();
        self.turn = self.turn.wrapping_add(0x9e37_79b9);
        let old = newest.and_then(|_| heap.space.candidates.pick_old(self.turn));
        for slot in [
            newest,
            earlier.filter(|&earlier| Some(earlier) != newest),
            old,
        ] {
            let Some(mut next) = slot.filter(|slot| slot.is_traceable()) else {
                continue;
            };
            self.visitor.reset();
            for index in 0..NEIGHBOURS {
                self.measure(heap, next, &mut sample);
                match self.visitor.edges.get(index) {
                    Some(&neighbour) => next = neighbour,
                    None => break,
                }
            }
        }
        if self.visitor.edges.capacity() > KEPT_EDGES {
            self.visitor = Visitor::new();
        }
        sample
    }

    /// Measures the next few objects on a round of the whole heap, and the one that last grew. Returns
    /// the work that it did.
    pub fn survey(&mut self, heap: &Heap, objects: usize) -> u64 {
        let accounts = &heap.accounts;
        if let Some(growing) = accounts.growing.get() {
            self.visitor.reset();
            self.measure(heap, growing, &mut Sample::default());
        }
        let mut work = 0;
        let slots = (0..objects * SLOTS_PER_OBJECT).filter_map(|_| heap.space.next_in_rotation());
        for object in slots.filter(|slot| slot.is_traceable()).take(objects) {
            let mut sample = Sample::default();
            self.visitor.reset();
            self.measure(heap, object, &mut sample);
            if sample.discovered > 0 {
                accounts.growing.set(Some(object));
            }
            work += sample.work;
            self.surveyed += 1;
            self.small_buffers = self.small_buffers.saturating_add(sample.small_buffers);
        }
        // The mean covers about one round.
        let most = heap.live().objects.max(1);
        if self.surveyed > most {
            self.small_buffers = (self.small_buffers / self.surveyed).saturating_mul(most / 2);
            self.surveyed = most / 2;
        }
        if let Some(mean) = self.small_buffers.checked_div(self.surveyed) {
            accounts.small_per_object.set(mean);
        }
        work
    }

    /// Records the object's buffers if they are large, and adds it to the sample.
    fn measure(&mut self, heap: &Heap, object: Object, sample: &mut Sample) {
        if !object.is_traceable() {
            return;
        }
        let visitor = &mut self.visitor;
        (visitor.owned_bytes, visitor.fuel) = (0, FUEL);
        let edges = visitor.edges.len();
        // SAFETY: checked just above.
        let trace = |visitor: &mut Visitor| unsafe { object.trace_value(visitor) };
        let Ok(extent) = heap.tracing(|| visitor.gather(trace)) else {
            return;
        };
        let is_recorded = visitor.owned_bytes >= LARGE_BUFFER || object.record().is_some();
        if extent == Extent::Whole {
            object.forget_estimate();
        } else if is_recorded && object.try_make_record().is_some() {
            visitor.owned_bytes = object.apply_estimate(visitor.owned_bytes);
        }
        sample.work += 1 + ((FUEL - visitor.fuel + visitor.edges.len() - edges) / 4) as u64;
        sample.object_bytes += object.bytes();
        let (total, bytes) = match heap.record_buffers(object, visitor.owned_bytes) {
            Some(growth) => (&mut sample.discovered, growth),
            None => (&mut sample.small_buffers, visitor.owned_bytes),
        };
        *total = total.saturating_add(bytes);
    }
}
