//! Which region to collect, and in what slices.
//!
//! [`Collector`] is the state of collection. A pause borrows it from start to end, which is what keeps
//! out a second one.

mod full;
mod incremental;
mod jobs;
mod survey;
mod young;

use super::cycle::{Components, Region};
use super::pacer::{Gauges, Pacer};
use super::rc::Heap;
use crate::heap::{Hold, Queue};
use incremental::Pass;
pub(super) use incremental::SliceBudgets;
pub(super) use jobs::Cause;
use survey::Survey;

pub(super) struct Collector {
    /// For the collections that run within one pause.
    pub region: Region,
    pub components: Components,
    /// The region of the pass. Its sweep may outlast the pass.
    pub sliced: Region,
    pub pass: Option<Pass>,
    pub pacer: Pacer,
    survey: Survey,
    /// The collections of each kind that have ended.
    pub young_collections: u64,
    pub full_collections: u64,
}

impl Collector {
    pub const fn new() -> Collector {
        Collector {
            region: Region::new(),
            components: Components::new(Hold::Free),
            sliced: Region::new(),
            pass: None,
            pacer: Pacer::new(),
            survey: Survey::new(),
            young_collections: 0,
            full_collections: 0,
        }
    }

    /// Whether a pause has left releases, finalizers or a sweep for a later one.
    pub fn any_leftover(&self, heap: &Heap) -> bool {
        heap.has_backlog() || heap.finalizers.any_postponed() || self.sliced.sweep.is_under_way()
    }

    /// Whether a collection could free anything.
    pub fn has_work(&self, heap: &Heap) -> bool {
        !heap.space.candidates.is_empty() || self.pass.is_some() || self.any_leftover(heap)
    }

    pub fn gauges(&self, heap: &Heap) -> Gauges {
        let candidates = &heap.space.candidates;
        Gauges {
            bytes: heap.counted_bytes(),
            objects: heap.live().objects,
            opaque: heap.accounts.opaque(),
            clock: heap.accounts.clock(),
            allocated_objects: heap.accounts.allocated().objects,
            limited_bytes: heap.limited_bytes(),
            any_waiting: candidates.any_waiting(),
            any_left_to_a_pass: candidates.spans(Queue::Old) + candidates.spans(Queue::Parked) > 0,
            has_pass: self.pass.is_some(),
            is_busy: self.pass.is_some() || self.any_leftover(heap),
        }
    }

    /// The running total of objects traced.
    #[inline]
    pub fn traced(&self) -> u64 {
        self.region.walker.effort.traced + self.sliced.walker.effort.traced
    }

    /// Measures the buffers of this many more objects of the heap.
    pub fn survey(&mut self, heap: &Heap, objects: usize) {
        if (self.survey).advance(heap, &mut self.region.walker.scales, objects) {
            self.pacer.rounds.note_discovery();
        }
    }

    /// Measures the buffers of a few recent objects.
    pub fn sample(&mut self, heap: &Heap) {
        if self.region.walker.scales.weigh_samples(heap) {
            self.pacer.rounds.note_discovery();
        }
    }

    /// Abandons a collection that has failed, and waits for the heap to grow before the next.
    pub fn give_up(&mut self, heap: &Heap) {
        self.abandon(heap);
        self.pacer.give_up(&self.gauges(heap));
    }

    /// Gives up whatever is under way. Nothing is freed on its account, and no candidate is forgotten.
    pub fn abandon(&mut self, heap: &Heap) {
        self.region.abandon(heap);
        self.components.abandon(heap);
        if let Some(pass) = self.pass.take() {
            self.sliced.abandon(heap);
            pass.abandon(heap);
        }
        self.sliced.trim();
    }

    /// Takes a little working memory while there is some, for the time when there is none.
    /// Says whether there was.
    pub fn reserve(&mut self, heap: &Heap) -> bool {
        let mut queue = heap.releases.queue.borrow_mut();
        queue.reserve(Region::SMALL_GROUP) & self.components.reserve() & self.region.reserve()
    }
}
