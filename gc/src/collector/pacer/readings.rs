//! What the pacer is told.

/// The state of the heap.
#[derive(Clone, Copy)]
pub(in crate::collector) struct Gauges {
    /// The bytes in objects, recorded and sampled buffers, and external charges.
    pub bytes: usize,
    /// The part of those that samples stand for.
    pub sampled: usize,
    pub objects: usize,
    /// The objects that may own memory that cannot be seen.
    pub opaque: usize,
    /// Running totals, which wrap: of bytes, buffers included, and of objects.
    pub clock: usize,
    pub allocated_objects: usize,
    /// What the limits are compared with.
    pub limited_bytes: usize,
    /// Whether any candidate waits for a look.
    pub any_waiting: bool,
    /// Whether there is any candidate that a young collection may not get to.
    pub any_left_to_a_pass: bool,
    pub has_pass: bool,
    /// Whether a pass is under way, or a pause has left releases, finalizers or a sweep for a later one.
    pub is_busy: bool,
}

/// Running totals, which wrap. What a job has done is the difference between two of them.
#[derive(Clone, Copy, Default)]
pub(in crate::collector) struct Tally {
    pub work: usize,
    pub survivors: usize,
    /// The buffers that tracing saw, and that are too small to record.
    pub small_buffers: usize,
    /// The growth that it found in large ones.
    pub discovered: usize,
    pub dead_objects: usize,
    pub dead_bytes: usize,
    pub dead_opaque: usize,
}

impl Tally {
    #[inline(always)]
    pub fn combine(self, other: Tally, each: impl Fn(usize, usize) -> usize) -> Tally {
        Tally {
            work: each(self.work, other.work),
            survivors: each(self.survivors, other.survivors),
            small_buffers: each(self.small_buffers, other.small_buffers),
            discovered: each(self.discovered, other.discovered),
            dead_objects: each(self.dead_objects, other.dead_objects),
            dead_bytes: each(self.dead_bytes, other.dead_bytes),
            dead_opaque: each(self.dead_opaque, other.dead_opaque),
        }
    }
}
