//! How much the heap has grown since a collection, counting buffers that have not been seen.

use super::constants::LATE_BUFFER_MEMORY;

/// The size of the heap, or a change in it.
#[derive(Clone, Copy, Debug, Default)]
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

    pub fn combine(self, other: Level, each: impl Fn(usize, usize) -> usize) -> Level {
        Level {
            objects: each(self.objects, other.objects),
            buffers: each(self.buffers, other.buffers),
        }
    }

    pub fn less(self, other: Level) -> Level {
        self.combine(other, usize::saturating_sub)
    }

    pub fn bytes(self) -> f64 {
        self.objects as f64 + self.buffers as f64
    }
}

/// What one kind of collection goes by.
pub(super) struct Growth {
    /// The lowest level since the last collection.
    pub floor: Level,
    /// What has been seen above the floor.
    pub seen: Level,
    /// An estimate of the unrecorded buffers of the objects in `seen`.
    unseen: f64,
    /// The large buffers that collections have found unrecorded, for each byte of new objects.
    pub late_ratio: f64,
}

impl Growth {
    pub const NONE: Growth = Growth {
        floor: Level::ZERO,
        seen: Level::ZERO,
        unseen: 0.0,
        late_ratio: 0.0,
    };

    pub fn bytes(&self) -> f64 {
        self.seen.bytes() + self.unseen
    }

    /// Takes in the heap's level. Each byte of new objects is thought to own `unseen_ratio` more.
    pub fn update(&mut self, level: Level, unseen_ratio: f64) {
        self.floor = self.floor.combine(level, usize::min);
        let before = self.seen.objects as f64;
        self.seen = level.less(self.floor);
        let now = self.seen.objects as f64;
        match now < before {
            true => self.unseen *= now / before,
            false => self.unseen += (now - before) * unseen_ratio,
        }
    }

    pub fn restart(&mut self, floor: Level) {
        (self.floor, self.seen, self.unseen) = (floor, Level::ZERO, 0.0);
    }

    /// Learns at once, and forgets by degrees.
    pub fn learn(&mut self, discovered: usize, object_bytes: usize) {
        let ratio = discovered as f64 / object_bytes.max(1) as f64;
        self.late_ratio = ratio.max(self.late_ratio * LATE_BUFFER_MEMORY);
    }
}
