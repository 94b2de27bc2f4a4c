//! What pauses say about themselves.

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
    /// Their size, as [`Stats::live_bytes`](crate::Stats::live_bytes) counts it.
    pub bytes_freed: usize,
    /// How many times it traced an object. One object may be traced more than once.
    pub objects_traced: u64,
    /// How long it took, with the `Drop`s and finalizers that it ran.
    pub duration: Duration,
}

impl Report {
    pub(crate) fn empty(kind: CollectionKind) -> Report {
        Report {
            kind,
            objects_freed: 0,
            bytes_freed: 0,
            objects_traced: 0,
            duration: Duration::ZERO,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub young_collections: u64,
    pub full_collections: u64,
    pub objects_traced: u64,
    pub pauses: u64,
    pub total_pause: Duration,
    pub longest_pause: Duration,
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
