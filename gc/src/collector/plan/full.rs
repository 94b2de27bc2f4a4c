//! Full collections in one pause: trial deletion on all that any candidate reaches.

use super::Collector;
use crate::collector::cycle::{Region, Scope};
use crate::collector::rc::Heap;
use crate::heap::{Generation, Object, OutOfMemory};

impl Collector {
    pub fn collect_full(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.abandon(heap);
        let result = self.collect_everything(heap);
        if result.is_err() {
            self.abandon(heap);
            self.collect_with_no_memory(heap);
        }
        self.due = 0;
        result
    }

    fn collect_everything(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.region.begin();
        heap.tracing(|| {
            for generation in Generation::BOTH {
                let mut all = usize::MAX;
                self.count_spans(heap, generation, Scope::All, &mut all, usize::MAX)?;
            }
            let is_proved_alive = |survivor: Object| {
                survivor.dismiss();
                survivor.withdraw();
                heap.promote(survivor);
            };
            // SAFETY: they have just been counted.
            unsafe { self.region.mark(heap, is_proved_alive) }?;
            self.region.dismiss_acyclic(is_proved_alive);
            Ok(())
        })?;
        // SAFETY: marking has just ended.
        unsafe { self.region.sweep_in_order(heap, &mut self.components) }
    }

    /// Frees the garbage that can be found a few objects at a time, in the lists' reserved memory.
    #[cold]
    fn collect_with_no_memory(&mut self, heap: &Heap) {
        for generation in Generation::BOTH {
            let mut due = heap.space.candidates.spans(generation);
            while due > 0 {
                // A survivor gets its card again, so each span has a bounded number of turns.
                let mut one = 1;
                for _ in 0..MOST_TURNS {
                    let budget = Region::SMALL_GROUP;
                    if (self.collect_some(heap, generation, Scope::All, &mut one, budget)).is_err()
                    {
                        self.abandon(heap);
                        break;
                    }
                    if one == 0 {
                        break;
                    }
                }
                if one > 0 {
                    heap.space.candidates.postpone_oldest(generation);
                }
                due -= 1;
            }
        }
    }
}

/// Enough to get through a page of the smallest objects.
const MOST_TURNS: usize = 64;
