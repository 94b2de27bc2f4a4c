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
use crate::heap::Queue;
use incremental::Pass;
pub(super) use jobs::Cause;
use survey::Survey;

#[derive(Default)]
pub(super) struct Collector {
    /// For the collections that run within one pause.
    pub region: Region,
    pub components: Components,
    /// The region of the pass. Its sweep may outlast the pass.
    pub sliced: Region,
    pub pass: Option<Pass>,
    pub pacer: Pacer,
    survey: Survey,
    /// Whether a full collection has ended in this pause.
    pub has_ended_full: bool,
}

impl Collector {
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
            bytes: heap.paced_bytes(),
            sampled: heap.accounts.sampled.get(),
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
