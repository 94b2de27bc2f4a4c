//! How far apart young collections are, and when they are not worth running.
//!
//! The nearer they are, the more of the garbage is still in the cache, and the more is traced that
//! would have died a little later. So the distance follows the share that survives.

use super::Config;
use super::constants::*;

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

    /// How many of a round's newest spans are to wait for the next: they may still be in use.
    pub fn spared(&self, spans: usize) -> usize {
        match self.stretch > 1.0 && !self.is_skipping {
            true => spans / 2,
            false => 0,
        }
    }

    pub fn start_round(&mut self, may_skip: bool) {
        self.is_skipping = may_skip && self.rounds_to_skip > 0;
        if self.is_skipping {
            self.rounds_to_skip -= 1;
            return;
        }
        let change = match self.survived / (self.survived + self.died + 16.0 * FEW_SURVIVORS) {
            MANY_SURVIVE.. => 2.0,
            SOME_SURVIVE.. => 1.25,
            _ => 1.0 - self.stretch / SHRINK_DIVISOR,
        };
        self.stretch = (self.stretch * change).clamp(1.0, MOST_STRETCH);
        self.survived *= ROUND_MEMORY;
        self.died *= ROUND_MEMORY;
    }

    /// Takes in the result of one young collection.
    pub fn note(&mut self, survived: f64, died: f64) {
        self.survived += survived;
        self.died += died;
        let is_wasted = survived > 4.0 * FEW_SURVIVORS && died < survived * LITTLE_GAIN;
        if !is_wasted {
            (self.rounds_to_skip, self.next_skip) = (0, 0);
        } else if self.stretch == MOST_STRETCH {
            self.is_skipping = true;
            self.rounds_to_skip = self.next_skip;
            self.next_skip = (self.next_skip * 2 + 1).min(MOST_SKIPPED_ROUNDS);
        }
    }
}
