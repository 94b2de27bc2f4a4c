//! What the collector tells a program: about one pause, and about the whole heap.

use std::time::Duration;

/// The kind of work that a [`Report`] describes.
///
/// # Examples
///
/// ```
/// use gc::CollectionKind;
///
/// assert_eq!(gc::collect().kind, CollectionKind::Full);
/// assert_eq!(gc::collect_young().kind, CollectionKind::Young);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollectionKind {
    /// A short look at objects that have lately lost a handle.
    Young,
    /// A complete collection, in one pause.
    Full,
    /// One pause of a full collection that is spread over many.
    Incremental,
}

/// What one pause of the collector did.
///
/// # Examples
///
/// ```
/// let report = gc::collect();
/// println!("{} objects freed in {:?}", report.objects_freed, report.duration);
/// ```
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

/// The state of this thread's heap, and its totals so far. Made by [`stats`](crate::stats).
///
/// # Examples
///
/// ```
/// let number = gc::Gc::new(7_u64);
/// let stats = gc::stats();
/// assert_eq!((stats.live_objects, stats.live_bytes), (1, 24));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The objects whose value has not been dropped, uncollected garbage included. Each entry of a
    /// [`WeakMap`](crate::WeakMap) is one.
    pub live_objects: usize,
    /// Their size: a 16-byte header and the value, rounded up to 8 bytes or to its alignment.
    pub live_bytes: usize,
    /// The live objects that are in the young generation.
    pub young_objects: usize,
    /// Their size.
    pub young_bytes: usize,
    /// The live objects that are in the old generation, which [`collect_young`](crate::collect_young) leaves alone.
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
    /// The sum of every [`Report::objects_traced`](crate::Report::objects_traced).
    pub objects_traced: u64,
    /// The pauses so far, automatic and asked for.
    pub pauses: u64,
    /// Their total length.
    pub total_pause: Duration,
    /// The length of the longest.
    pub longest_pause: Duration,
}
