//! The slow path of allocation, which is where automatic collection and the heap limit come in.

use super::{CollectionKind, Runtime, with_runtime};
use crate::collector::plan::Cause;
use crate::heap::{Block, Object, Role, Vtable};
use std::fmt;

/// A collection at the limit must leave this fraction of it free. Otherwise a heap that is nearly
/// full would be collected at every allocation.
const HEADROOM: usize = 16;
/// A heap that has a limit has one object weighed for this many bytes allocated…
const BYTES_PER_SURVEYED_OBJECT: usize = 64;
/// …and this many at a time, at least and at most.
const SURVEY: (usize, usize) = (8, 64);

/// Why an allocation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Limit {
        requested: usize,
        in_use: usize,
        limit: usize,
    },
    System {
        requested: usize,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Limit {
                requested,
                in_use,
                limit,
            } => write!(
                f,
                "the Gc heap is at its limit: {requested} bytes requested, with {in_use} in use \
                 and max_bytes = {limit}"
            ),
            Refusal::System { requested } => {
                write!(
                    f,
                    "the system has no memory for a Gc object of {requested} bytes"
                )
            }
        }
    }
}

/// Makes an object with a count of zero and no value yet, when `Heap::allocate_fast` cannot. Automatic
/// pauses start here, or in `before_upgrade`. `role` is the one that the object is expected to get.
#[inline(never)]
pub(crate) fn allocate_slow(
    block: Block,
    vtable: &'static Vtable,
    role: Role,
) -> Result<Object, Refusal> {
    with_runtime(|runtime| {
        let heap = &runtime.heap;
        if heap.space.is_new_size(block) {
            runtime.weigh_newcomers();
        }
        if heap.accounts.allowance() < block.bytes() {
            runtime.renew_allowance(block.bytes())?;
        }
        // A leaf needs no collector. But once its size has a page, objects that are no leaves can skip this path.
        if !runtime.has_reserved.get() && (role != Role::Leaf || !heap.space.is_new_size(block)) {
            runtime.reserve();
        }
        let placed = heap.space.allocate(block, vtable);
        let object = placed.map_or_else(|| runtime.allocate_after_refusal(block, vtable), Ok)?;
        heap.accounts.count_allocation(block.bytes());
        heap.space.candidates.bring_forward(object);
        let of_tick = heap.space.candidates.samples.of_tick();
        of_tick.set(of_tick.get().or(Some(object)));
        if heap.deferral.is_bounded() {
            heap.deferral.note_newborn(object);
        }
        Ok(object)
    })
}

impl Runtime {
    /// The first objects of a size may be a new kind, of which each owns a large buffer. Finding that out
    /// uses up the allowance, so they are collected sooner than they would be.
    fn weigh_newcomers(&self) {
        let config = self.config();
        if config.limit().is_some() {
            self.heap.accounts.set_allowance(0);
        }
        if config.automatic && self.may_collect_unasked() {
            self.collector.borrow_mut().sample(&self.heap);
        }
    }

    /// Does the automatic work that is due, and checks the limit.
    #[inline(never)]
    fn renew_allowance(&self, requested: usize) -> Result<(), Refusal> {
        self.start();
        let mut allowance = self.pace(requested);
        if let Some(limit) = self.config().limit() {
            allowance = allowance.min(self.survey(limit));
            allowance = allowance.min(self.make_room(requested)?);
        }
        let sees_each =
            self.config().stress || self.is_exiting() || self.heap.deferral.is_bounded();
        let allowance = if sees_each { 0 } else { allowance };
        self.heap.accounts.set_allowance(allowance);
        Ok(())
    }

    /// Weighs a few more objects of a heap that has a limit. Returns the bytes to allocate before the next call.
    fn survey(&self, limit: usize) -> usize {
        match self.collector.try_borrow_mut() {
            Ok(mut collector) if !std::thread::panicking() => {
                let objects = collector.pacer.rounds.survey_wait(limit) / BYTES_PER_SURVEYED_OBJECT;
                collector.survey(&self.heap, objects.clamp(SURVEY.0, SURVEY.1));
                collector.pacer.rounds.survey_wait(limit)
            }
            _ => usize::MAX,
        }
    }

    /// Takes the collector's working memory while there is some.
    #[cold]
    fn reserve(&self) {
        if let (false, Ok(mut collector)) = (self.is_exiting(), self.collector.try_borrow_mut()) {
            self.has_reserved.set(collector.reserve(&self.heap));
        }
    }

    #[cold]
    fn allocate_after_refusal(
        &self,
        block: Block,
        vtable: &'static Vtable,
    ) -> Result<Object, Refusal> {
        let (space, requested) = (&self.heap.space, block.bytes());
        space.release_spare_memory();
        self.collect_for_room();
        // Its `Drop`s and finalizers may have taken the room.
        self.make_room(requested)?;
        let place = || space.allocate(block, vtable);
        if let Some(object) = place().or_else(|| space.allocate_in_page(block, vtable)) {
            return Ok(object);
        }
        space.release_spare_memory();
        place().ok_or(Refusal::System { requested })
    }

    /// Returns the room under the limit, which is at least `requested`.
    fn make_room(&self, requested: usize) -> Result<usize, Refusal> {
        let heap = &self.heap;
        // The collection runs user code, which can change the limit too.
        let limit = || self.config().max_bytes;
        let in_use = || heap.limited_bytes();
        let room = || limit().map_or(usize::MAX, |limit| limit.saturating_sub(in_use()));
        if room() < requested {
            self.collect_for_room();
            let missed_limit = || limit().filter(|limit| room() < requested.max(limit / HEADROOM));
            if missed_limit().is_some() && self.may_collect_unasked() {
                // Buffers may have shrunk since they were weighed.
                (self.collector.borrow_mut()).survey(heap, heap.live().objects);
            }
            if let Some(limit) = missed_limit() {
                heap.accounts.set_allowance(0);
                return Err(Refusal::Limit {
                    requested,
                    in_use: in_use(),
                    limit,
                });
            }
        }
        Ok(room())
    }

    fn collect_for_room(&self) {
        // Short of working memory, a collection frees only part of the garbage.
        let mut is_done = false;
        while !is_done && self.may_collect_unasked() {
            let report = self.pause(CollectionKind::Full, None, |collector| {
                (collector.run_full(&self.heap, Cause::Program)).inspect(|()| is_done = true)
            });
            is_done |= report.objects_freed == 0;
        }
    }
}
