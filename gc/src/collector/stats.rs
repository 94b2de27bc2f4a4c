//! What the collector says about itself.

use super::{Heap, with_heap};
use std::time::Duration;

/// The kind of work that a [`Report`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollectionKind {
    /// A collection of recently made objects.
    Young,
    /// A complete collection, in one pause.
    Full,
    /// One pause of a full collection that is spread over many.
    Incremental,
}

/// What one pause of the collector did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The kind of work.
    pub kind: CollectionKind,
    /// The objects that died in it, whether they were swept or lost their last handle.
    pub objects_freed: usize,
    /// Their size, as [`Stats::live_bytes`] counts it.
    pub bytes_freed: usize,
    /// How many times it traced an object. One object may be traced more than once.
    pub objects_traced: u64,
    /// How long it took, with the `Drop`s and finalizers that it ran.
    pub duration: Duration,
}

impl Report {
    pub(super) fn empty(kind: CollectionKind) -> Report {
        Report {
            kind,
            objects_freed: 0,
            bytes_freed: 0,
            objects_traced: 0,
            duration: Duration::ZERO,
        }
    }
}

/// The state of this thread's heap, and its totals so far. Made by [`stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The objects whose value has not been dropped, uncollected garbage included. Each entry of a
    /// [`WeakMap`](crate::WeakMap) is one.
    pub live_objects: usize,
    /// Their size: a 16-byte header and the value, rounded up to 8 bytes or to its alignment.
    pub live_bytes: usize,
    /// The live objects that young collections look at.
    pub young_objects: usize,
    /// Their size.
    pub young_bytes: usize,
    /// The live objects that only full collections look at.
    pub old_objects: usize,
    /// Their size.
    pub old_bytes: usize,
    /// What [`ExternalBytes`](crate::ExternalBytes) guards have charged.
    pub external_bytes: usize,
    /// The memory that the heap holds for objects, free slots included.
    pub reserved_bytes: usize,
    /// The young collections so far.
    pub young_collections: u64,
    /// The full collections that have ended, incremental ones included.
    pub full_collections: u64,
    /// The sum of every [`Report::objects_traced`].
    pub objects_traced: u64,
    /// The pauses so far, automatic and asked for.
    pub pauses: u64,
    /// Their total length.
    pub total_pause: Duration,
    /// The length of the longest.
    pub longest_pause: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub young_collections: u64,
    pub full_collections: u64,
    objects_traced: u64,
    pauses: u64,
    total_pause: Duration,
    longest_pause: Duration,
}

impl Totals {
    pub const ZERO: Totals = Totals {
        young_collections: 0,
        full_collections: 0,
        objects_traced: 0,
        pauses: 0,
        total_pause: Duration::ZERO,
        longest_pause: Duration::ZERO,
    };

    pub fn add_pause(&mut self, report: &Report) {
        self.objects_traced += report.objects_traced;
        self.pauses += 1;
        self.total_pause += report.duration;
        self.longest_pause = self.longest_pause.max(report.duration);
    }
}

impl Heap {
    pub(super) fn update_totals(&self, update: impl FnOnce(&mut Totals)) {
        let mut totals = self.totals.get();
        update(&mut totals);
        self.totals.set(totals);
    }
}

/// The state of this thread's heap. It takes constant time, and may be called anywhere.
///
/// # Examples
///
/// ```
/// let before = gc::stats().live_objects;
/// let number = gc::Gc::new(7);
/// assert_eq!(gc::stats().live_objects, before + 1);
/// ```
#[must_use]
pub fn stats() -> Stats {
    with_heap(|heap| {
        let (live, old, totals) = (heap.live(), heap.ledger.old.get(), heap.totals.get());
        let young = live - old;
        Stats {
            live_objects: live.objects,
            live_bytes: live.bytes,
            young_objects: young.objects,
            young_bytes: young.bytes,
            old_objects: old.objects,
            old_bytes: old.bytes,
            external_bytes: heap.ledger.external.get(),
            reserved_bytes: heap.space.reserved_bytes(),
            young_collections: totals.young_collections,
            full_collections: totals.full_collections,
            objects_traced: totals.objects_traced,
            pauses: totals.pauses,
            total_pause: totals.total_pause,
            longest_pause: totals.longest_pause,
        }
    })
}
