//! How far apart young collections are, and when they are not worth running.
//!
//! The nearer they are, the more of the garbage is still in the cache, and the more is traced that
//! would have died a little later. So the distance follows the share that survives.

use super::Config;

/// While much survives, the distance grows to this many times `Config::young_bytes`.
const MOST_STRETCH: f64 = 64.0;
/// While nearly all survives even then, up to this many rounds in a row are promoted untraced.
const MOST_SKIPPED_ROUNDS: u32 = 16;
/// Sparing a suspect copies it, and a pause must stay short.
pub(super) const MOST_SPARED: usize = 16 * 1024;
/// Fewer survivors than this cost too little to matter.
const FEW: f64 = 128.0;

pub(super) struct Nursery {
    stretch: f64,
    /// Decaying sums over recent rounds, this one included.
    survived: f64,
    died: f64,
    is_skipping: bool,
    rounds_to_skip: u32,
    next_skip: u32,
}

impl Nursery {
    pub const fn new() -> Nursery {
        Nursery {
            stretch: 1.0,
            survived: 0.0,
            died: 0.0,
            is_skipping: false,
            rounds_to_skip: 0,
            next_skip: 0,
        }
    }

    /// The growth that starts a round.
    pub fn bytes(&self, config: &Config) -> f64 {
        config.young_bytes as f64 * self.stretch
    }

    /// Whether what is left of this round is to be promoted untraced.
    pub fn is_skipping(&self) -> bool {
        self.is_skipping
    }

    /// How many of a round's newest suspects are to wait for the next: they may still be in use.
    pub fn spared(&self, suspects: usize) -> usize {
        match self.stretch > 1.0 && !self.is_skipping {
            true => (suspects / 2).min(MOST_SPARED),
            false => 0,
        }
    }

    pub fn start_round(&mut self, may_skip: bool) {
        self.is_skipping = may_skip && self.rounds_to_skip > 0;
        if self.is_skipping {
            self.rounds_to_skip -= 1;
            return;
        }
        let change = match self.survived / (self.survived + self.died + 16.0 * FEW) {
            0.4.. => 2.0,
            0.08.. => 1.25,
            // Slowly, since a little less distance can mean many more survivors.
            _ => 1.0 - self.stretch / 128.0,
        };
        self.stretch = (self.stretch * change).clamp(1.0, MOST_STRETCH);
        self.survived *= 0.75;
        self.died *= 0.75;
    }

    /// Takes in the result of one young collection.
    pub fn note(&mut self, survived: u64, died: usize) {
        let (survived, died) = (survived as f64, died as f64);
        self.survived += survived;
        self.died += died;
        let is_wasted = survived > 4.0 * FEW && died < survived / 8.0;
        if !is_wasted {
            (self.rounds_to_skip, self.next_skip) = (0, 0);
        } else if self.stretch == MOST_STRETCH {
            self.is_skipping = true;
            self.rounds_to_skip = self.next_skip;
            self.next_skip = (self.next_skip * 2 + 1).min(MOST_SKIPPED_ROUNDS);
        }
    }
}
