//! Weighing a few objects at a time. A buffer can grow in an object that no collection looks at.

use super::Collector;
use crate::collector::rc::Heap;
use std::mem;

/// A survey passes over this many free slots for each object that it is to weigh.
const SLOTS_PER_OBJECT: usize = 8;

/// The objects that have been surveyed lately, and their small buffers.
#[derive(Default)]
pub(super) struct Survey {
    objects: usize,
    small_buffers: usize,
    /// The bytes that had been allocated at the last tick.
    last_tick: usize,
}

impl Collector {
    /// Weighs the heap's samples, and counts any whose size cannot be told as opaque.
    pub fn sample(&mut self, heap: &Heap) {
        let scales = &mut self.region.walker.scales;
        for object in (heap.space.candidates.samples.recent()).filter(|slot| slot.is_traceable()) {
            if scales.weigh(heap, object) {
                self.pacer.rounds.note_discovery();
            }
            if scales.was_guess {
                heap.count_as_opaque(object);
            }
        }
    }

    /// Weighs the object of the last tick, which stands for all that was allocated in a tick of this length.
    /// Whichever objects last, the samples among them add up to an estimate of their small buffers.
    pub fn sample_tick(&mut self, heap: &Heap, length: usize) {
        let (candidates, allocated) = (&heap.space.candidates, heap.accounts.allocated().bytes);
        let since = allocated.wrapping_sub(mem::replace(&mut self.survey.last_tick, allocated));
        let sample = candidates.samples.of_tick().take();
        // With no candidate, growth starts no collection.
        let Some(object) = sample.filter(|_| !candidates.is_empty()) else {
            return;
        };
        let scales = &mut self.region.walker.scales;
        let before = scales.small_buffers;
        if scales.weigh(heap, object) {
            self.pacer.rounds.note_discovery();
        }
        let bytes = scales.small_buffers.wrapping_sub(before);
        if bytes > 0 {
            let total = bytes.saturating_mul(since.min(length)) / object.bytes();
            heap.record_sample(object, total.max(bytes));
        }
    }

    /// For the heap's limits: weighs the next few objects on a round of the whole heap, and the one that last grew.
    pub fn survey(&mut self, heap: &Heap, objects: usize) {
        let (accounts, scales) = (&heap.accounts, &mut self.region.walker.scales);
        let (charged, seen) = (accounts.charged.get(), &mut self.survey);
        if let Some(growing) = accounts.growing.get() {
            scales.weigh(heap, growing);
        }
        let before = scales.small_buffers;
        let slots = (0..objects.saturating_mul(SLOTS_PER_OBJECT))
            .filter_map(|_| heap.space.next_in_rotation());
        for object in slots.filter(|slot| slot.is_traceable()).take(objects) {
            if scales.weigh(heap, object) {
                accounts.growing.set(Some(object));
            }
            seen.objects += 1;
        }
        let small_buffers = scales.small_buffers.wrapping_sub(before);
        seen.small_buffers = seen.small_buffers.saturating_add(small_buffers);
        // The mean covers about one round.
        let most = heap.live().objects.max(1);
        if let Some(mean) = seen.small_buffers.checked_div(seen.objects) {
            accounts.small_per_object.set(mean);
            if seen.objects > most {
                (seen.objects, seen.small_buffers) = (most / 2, mean.saturating_mul(most / 2));
            }
        }
        if accounts.charged.get() != charged {
            self.pacer.rounds.note_discovery();
        }
    }
}
