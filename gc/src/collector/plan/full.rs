//! Full collections in one pause: trial deletion on all that any candidate reaches.

use super::Collector;
use super::young::look_at_old;
use crate::collector::cycle::{Promoted, Region, Scope};
use crate::collector::pacer::Looks;
use crate::collector::rc::Heap;
use crate::heap::{End, Fallible, Object, OutOfMemory, Queue, Role, Trial};

impl Collector {
    pub fn collect_full(&mut self, heap: &Heap) -> Fallible {
        self.abandon(heap);
        let count = |region: &mut Region| {
            let add = |seed: Object| {
                if seed.is(Trial::Idle) {
                    // SAFETY: a candidate is traceable, and only `trace` has run since the region began.
                    unsafe { region.add_group(heap, &[seed], Scope::ALL, usize::MAX) }?;
                }
                Ok(())
            };
            // SAFETY: counting frees nothing, and each candidate is spared or becomes a member.
            let read = unsafe { heap.space.candidates.drain(add) }?;
            region.walker.step(read);
            Ok(())
        };
        self.collect_region(heap, count).inspect_err(|_| {
            self.abandon(heap);
            self.collect_with_no_memory(heap);
        })
    }

    /// Runs trial deletion on the groups that `count` adds, which must run no user code but `trace`.
    fn collect_region<R>(
        &mut self,
        heap: &Heap,
        count: impl FnOnce(&mut Region) -> Fallible<R>,
    ) -> Fallible<R> {
        let region = &mut self.region;
        region.begin();
        let result = heap.tracing(|| count(region))?;
        // SAFETY: they have just been counted.
        unsafe {
            heap.tracing(|| region.keep_garbage(heap, Promoted::All))?;
            region.sweep_in_order(heap, &mut self.components)?;
        }
        Ok(result)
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
            Ok(())
        };
        for queue in [Queue::Young, Queue::Parked] {
            for _ in 0..candidates.spans(queue) {
                // SAFETY: it frees nothing, and moves each candidate to the other queue.
                _ = unsafe { candidates.drain_oldest(queue, requeue) };
            }
        }
        let looks = Looks::at_all(Region::SMALL_GROUP);
        let look_at_one =
            |region: &mut Region| look_at_old(heap, region, &mut { looks }, 1, End::Oldest);
        // Each turn looks at one candidate at least. The bound is for `Drop`s that make more.
        for _ in 0..2 * heap.live().objects {
            match self.collect_region(heap, look_at_one) {
                Ok(true) => {}
                Ok(false) => break,
                Err(OutOfMemory) => {
                    // Parking its seed lets the next turn come to another.
                    let seed = self.region.members.first().copied();
                    let seed = seed.filter(|seed| seed.is_traceable() && !seed.is(Role::Acyclic));
                    self.abandon(heap);
                    seed.inspect(|&seed| heap.park_unseen(seed));
                }
            }
        }
    }
}
