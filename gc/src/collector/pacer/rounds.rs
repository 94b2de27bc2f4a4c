//! When the next young collection is due. The time between two is a *round*.

use super::constants::*;
use super::{Config, Tally};

#[derive(Default)]
pub(in crate::collector) struct Rounds {
    /// The clock when this one began.
    start: usize,
    /// Its length, if discoveries have made that less than `Config::young_bytes`.
    most_bytes: Option<f64>,
    /// Whether the last collection ran out of budget, so that the next is due at once.
    pub has_more: bool,
}

impl Rounds {
    /// The bytes that may be allocated before a young collection is due.
    #[inline]
    pub fn rest(&self, clock: usize, config: &Config) -> usize {
        let length = self.at_most(config.young_bytes);
        let length = if self.has_more { 0 } else { length };
        length.saturating_sub(clock.wrapping_sub(self.start))
    }

    #[inline]
    pub(super) fn end(&mut self, clock: usize, done: Tally, has_more: bool) {
        let elapsed = (clock.wrapping_sub(self.start)).saturating_sub(done.discovered);
        self.lengthen();
        if done.discovered > 0 {
            let enough = elapsed as f64 * DISCOVERIES_PER_ROUND / done.discovered as f64;
            self.most_bytes = Some(self.most_bytes.map_or(enough, |most| most.min(enough)));
        }
        (self.start, self.has_more) = (clock, has_more);
    }

    #[inline]
    pub fn lengthen(&mut self) {
        self.most_bytes = self.most_bytes.map(|most| 2.0 * most + 1.0);
    }

    /// A buffer has been found to have grown. Where there was one, there may soon be more.
    pub fn note_discovery(&mut self) {
        self.most_bytes = Some(0.0);
    }

    /// Whether rounds are short on account of such buffers.
    #[inline]
    pub fn are_shortened(&self) -> bool {
        self.most_bytes.is_some_and(|most| most < LONGEST_TICK)
    }

    /// The bytes to allocate between two surveys of a heap that has this limit.
    pub fn survey_wait(&self, limit: usize) -> usize {
        self.at_most((limit as f64 * LIMITED_TICK) as usize)
    }

    #[inline]
    fn at_most(&self, bytes: usize) -> usize {
        (self.most_bytes).map_or(bytes, |most| bytes.min(most as usize))
    }
}
