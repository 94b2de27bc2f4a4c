//! What the pacer is told.

/// The size of the heap, or a change in it.
#[derive(Clone, Copy, Default)]
pub(in crate::collector) struct Level {
    /// Objects' own bytes.
    pub objects: usize,
    /// Recorded buffers and external bytes.
    pub buffers: usize,
}

impl Level {
    pub const ZERO: Level = Level {
        objects: 0,
        buffers: 0,
    };

    #[inline(always)]
    fn combine(self, other: Level, each: impl Fn(usize, usize) -> usize) -> Level {
        Level {
            objects: each(self.objects, other.objects),
            buffers: each(self.buffers, other.buffers),
        }
    }

    #[inline(always)]
    pub fn less(self, other: Level) -> Level {
        self.combine(other, usize::saturating_sub)
    }

    pub(super) fn least(self, other: Level) -> Level {
        self.combine(other, usize::min)
    }

    pub(super) fn bytes(self) -> f64 {
        self.objects as f64 + self.buffers as f64
    }
}

/// The state of the heap.
#[derive(Clone, Copy)]
pub(in crate::collector) struct Gauges {
    pub level: Level,
    pub live_objects: usize,
    /// Those that may own memory that cannot be seen.
    pub opaque_objects: usize,
    /// Running totals, which wrap: of bytes, buffers included, and of objects.
    pub clock: usize,
    pub allocated_objects: usize,
    /// What the limits are compared with.
    pub limited_bytes: usize,
    /// Whether any candidate waits for a look.
    pub any_waiting: bool,
    /// Whether there is any candidate that a young collection may not get to.
    pub any_left_to_a_pass: bool,
    /// Whether a pass is under way, or a pause has left releases, finalizers or a sweep for a later one.
    pub is_busy: bool,
}

/// What a job did.
#[derive(Clone, Copy, Default)]
pub(in crate::collector) struct Outcome {
    pub work: u64,
    pub traced: u64,
    pub survivors: u64,
    pub died_objects: usize,
    /// How far the heap's level fell.
    pub fall: Level,
    pub opaque_fall: usize,
    pub opaque_left: usize,
    /// The buffers that it saw and that are too small to record.
    pub small_buffers: usize,
    /// The growth that it found in large ones.
    pub discovered: usize,
}

impl Outcome {
    pub(super) fn add(&mut self, more: Outcome) {
        self.work += more.work;
        self.traced += more.traced;
        self.survivors += more.survivors;
        self.died_objects = self.died_objects.saturating_add(more.died_objects);
        self.fall = self.fall.combine(more.fall, usize::saturating_add);
        self.opaque_fall += more.opaque_fall;
        self.small_buffers = self.small_buffers.saturating_add(more.small_buffers);
        self.discovered = self.discovered.saturating_add(more.discovered);
    }
}
