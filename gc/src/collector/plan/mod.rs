//! Which region to collect, and in what slices.
//!
//! [`Collector`] is the state of collection. A pause borrows it from start to end, which is what keeps
//! out a second one.

mod full;
mod incremental;
mod jobs;
mod sampler;
mod young;

use super::cycle::{Components, Region};
use super::pacer::{Gauges, Level, Pacer};
use super::rc::Heap;
use crate::heap::{Generation, Hold};
use incremental::Pass;
pub(super) use jobs::Cause;
use sampler::Sampler;

pub(super) struct Collector {
    pub region: Region,
    /// For the searches that run within one pause.
    components: Components,
    /// How many spans of young candidates the current round has yet to see. It may take many pauses.
    due: usize,
    pub pass: Option<Pass>,
    pub pacer: Pacer,
    pub sampler: Sampler,
    /// The collections of each kind that have ended.
    young_collections: u64,
    full_collections: u64,
}

/// Running totals, for statistics.
pub(super) struct Counters {
    pub traced: u64,
    pub young_collections: u64,
    pub full_collections: u64,
}

fn level(heap: &Heap) -> Level {
    Level {
        objects: heap.live().bytes,
        buffers: heap.buffer_bytes(),
    }
}

impl Collector {
    pub const fn new() -> Collector {
        Collector {
            region: Region::new(),
            components: Components::new(Hold::Free),
            due: 0,
            pass: None,
            pacer: Pacer::new(),
            sampler: Sampler::new(),
            young_collections: 0,
            full_collections: 0,
        }
    }

    /// Whether a pause has left releases, finalizers or a sweep for a later one.
    pub fn any_leftover(&self, heap: &Heap) -> bool {
        heap.has_waiting_releases() || self.region.is_sweeping()
    }

    /// Whether a collection could free anything.
    pub fn has_work(&self, heap: &Heap) -> bool {
        !heap.space.candidates.is_empty() || self.pass.is_some() || self.any_leftover(heap)
    }

    pub fn gauges(&self, heap: &Heap) -> Gauges {
        let (allocated, candidates) = (heap.accounts.allocated(), &heap.space.candidates);
        // A pass that is enlisting takes the young candidates too.
        let young_spans = match self.pass.as_ref().is_some_and(Pass::is_enlisting) {
            true => 0,
            false => candidates.spans(Generation::Young),
        };
        Gauges {
            level: level(heap),
            live_objects: heap.live().objects,
            allocated: Level {
                objects: allocated.bytes,
                buffers: heap.accounts.charged.get(),
            },
            allocated_objects: allocated.objects,
            soft_size: heap.soft_size(),
            young_spans,
            due_spans: self.due.min(young_spans),
            any_old_candidate: candidates.spans(Generation::Old) > 0,
            is_pass_running: self.pass.is_some(),
            any_leftover: self.any_leftover(heap),
        }
    }

    pub fn counters(&self) -> Counters {
        Counters {
            traced: self.region.walker.effort.traced,
            young_collections: self.young_collections,
            full_collections: self.full_collections,
        }
    }

    /// Abandons a collection that has failed, and waits for the heap to grow before the next.
    pub fn give_up(&mut self, heap: &Heap) {
        self.abandon(heap);
        self.pacer.give_up(level(heap));
    }

    /// Gives up whatever is under way. Nothing is freed on its account, and no candidate is forgotten.
    pub fn abandon(&mut self, heap: &Heap) {
        self.region.abandon(heap);
        self.components.abandon(heap);
        if let Some(pass) = self.pass.take() {
            pass.abandon(heap);
        }
    }

    /// Takes a little working memory while there is some, for the time when there is none.
    /// Says whether there was.
    pub fn reserve(&mut self, heap: &Heap) -> bool {
        let mut queue = heap.releases.queue.borrow_mut();
        queue.reserve(Region::SMALL_GROUP) & self.components.reserve() & self.region.reserve()
    }

    #[cfg(gc_verify)]
    pub fn is_at_rest(&self) -> bool {
        self.region.is_at_rest() && self.components.held().next().is_none()
    }

    /// Gives back the room that a large collection needed.
    pub fn trim(&mut self) {
        self.region.trim();
        if self.pass.is_none() {
            self.region.clear_scratch();
        }
    }
}
