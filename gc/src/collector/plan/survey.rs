//! Weighing the heap a few objects at a time, for its limits. A buffer can grow in an object that no
//! collection looks at.

use crate::collector::cycle::Scales;
use crate::collector::rc::Heap;

/// A survey passes over this many free slots for each object that it is to weigh.
const SLOTS_PER_OBJECT: usize = 8;

pub(in crate::collector) struct Survey {
    /// The objects that have been weighed lately, and their small buffers.
    objects: usize,
    small_buffers: usize,
}

impl Survey {
    pub const fn new() -> Survey {
        Survey {
            objects: 0,
            small_buffers: 0,
        }
    }

    /// Weighs the next few objects on a round of the whole heap, and the one that last grew. Says whether
    /// any has grown.
    pub fn advance(&mut self, heap: &Heap, scales: &mut Scales, objects: usize) -> bool {
        let accounts = &heap.accounts;
        let charged = accounts.charged.get();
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
            self.objects += 1;
        }
        self.small_buffers =
            (self.small_buffers).saturating_add(scales.small_buffers.wrapping_sub(before));
        // The mean covers about one round.
        let most = heap.live().objects.max(1);
        if let Some(mean) = self.small_buffers.checked_div(self.objects) {
            accounts.small_per_object.set(mean);
            if self.objects > most {
                (self.objects, self.small_buffers) = (most / 2, mean.saturating_mul(most / 2));
            }
        }
        accounts.charged.get() != charged
    }
}
