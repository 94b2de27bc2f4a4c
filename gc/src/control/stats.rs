//! What the collector says about itself.

use crate::collector::with_runtime;
use std::time::Duration;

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
    /// The sum of every [`Report::objects_traced`](crate::Report::objects_traced).
    pub objects_traced: u64,
    /// The pauses so far, automatic and asked for.
    pub pauses: u64,
    /// Their total length.
    pub total_pause: Duration,
    /// The length of the longest.
    pub longest_pause: Duration,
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
    with_runtime(|runtime| {
        let (usage, totals) = (runtime.usage(), runtime.totals());
        let (live, old) = (usage.live, usage.old);
        let young = live - old;
        Stats {
            live_objects: live.objects,
            live_bytes: live.bytes,
            young_objects: young.objects,
            young_bytes: young.bytes,
            old_objects: old.objects,
            old_bytes: old.bytes,
            external_bytes: usage.external_bytes,
            reserved_bytes: usage.reserved_bytes,
            young_collections: totals.young_collections,
            full_collections: totals.full_collections,
            objects_traced: totals.objects_traced,
            pauses: totals.pauses,
            total_pause: totals.total_pause,
            longest_pause: totals.longest_pause,
        }
    })
}
