//! Full collections in one pause: trial deletion on all that any candidate reaches.

use super::young::{look_at_old, spare_survivors};
use super::{Cause, Collector};
use crate::collector::cycle::{Region, Scope};
use crate::collector::pacer::Looks;
use crate::collector::rc::Heap;
use crate::heap::{End, Object, OutOfMemory, Queue, Role, Trial};

impl Collector {
    pub fn collect_full(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.abandon(heap);
        let result = self.collect_everything(heap);
        if result.is_err() {
            self.abandon(heap);
            self.collect_with_no_memory(heap);
        }
        result
    }

    fn collect_everything(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        let (region, candidates) = (&mut self.region, &heap.space.candidates);
        let is_proved_alive = |survivor: Object| {
            survivor.dismiss();
            survivor.withdraw();
            heap.promote(survivor);
        };
        region.begin();
        heap.tracing(|| {
            for queue in Queue::ALL {
                for _ in 0..candidates.spans(queue) {
                    let add = |seed: Object| match seed.is(Trial::Idle) {
                        // SAFETY: a candidate is traceable, and only `trace` has run since the region began.
                        true => unsafe {
                            region.add_group(heap, &[seed], Scope::ALL, usize::MAX, is_proved_alive)
                        }
                        .map(drop),
                        false => Ok(()),
                    };
                    // SAFETY: counting frees nothing, and each candidate is withdrawn or becomes a member.
                    let read = unsafe { candidates.drain_oldest(queue, add) }?;
                    region.walker.step(read);
                }
            }
            // SAFETY: they have just been counted.
            unsafe { region.keep_garbage(heap, is_proved_alive) }
        })?;
        // SAFETY: marking has just ended.
        unsafe { region.sweep_in_order(heap, &mut self.components) }
    }

    /// Frees the garbage that can be found a few objects at a time, in the lists' reserved memory. It makes
    /// every candidate old and waiting, and gives each a look.
    #[cold]
    fn collect_with_no_memory(&mut self, heap: &Heap) {
        let candidates = &heap.space.candidates;
        let requeue = |candidate: Object| {
            if candidate.is(Role::Parked) {
                candidate.nominate();
            }
            heap.promote(candidate);
            candidates.enqueue(candidate);
            Ok::<(), OutOfMemory>(())
        };
        for queue in [Queue::Young, Queue::Parked] {
            for _ in 0..candidates.spans(queue) {
                // SAFETY: it frees nothing, and moves each candidate to the other queue.
                _ = unsafe { candidates.drain_oldest(queue, requeue) };
            }
        }
        // Each turn looks at one candidate at least. The bound is for `Drop`s that make more.
        for _ in 0..2 * heap.live().objects {
            match self.look_at_one(heap) {
                Ok(true) => {}
                Ok(false) => break,
                Err(OutOfMemory) => {
                    // Parking its seed lets the next turn come to another.
                    let seed = self
                        .region
                        .members
                        .first()
                        .copied()
                        .filter(|seed| seed.is_traceable());
                    self.abandon(heap);
                    seed.inspect(|&seed| heap.spare(seed));
                }
            }
        }
    }

    /// Says whether any old candidate may still wait.
    fn look_at_one(&mut self, heap: &Heap) -> Result<bool, OutOfMemory> {
        let region = &mut self.region;
        region.begin();
        let has_more = heap.tracing(|| {
            let has_more = look_at_old(
                heap,
                region,
                &mut Looks::at_all(Region::SMALL_GROUP),
                1,
                End::Oldest,
            )?;
            // SAFETY: they have just been counted.
            unsafe { spare_survivors(heap, region, Cause::Program) }.map(|_| has_more)
        })?;
        // SAFETY: marking has just ended.
        unsafe { region.sweep_in_order(heap, &mut self.components) }.map(|()| has_more)
    }
}
