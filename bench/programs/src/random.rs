//! Seeded random numbers.

/// A linear congruential generator: three instructions a number, so that it hides no pointer's cost.
pub struct Rng(u64);

impl Rng {
    pub fn new() -> Self {
        Self::with_seed(1)
    }

    pub fn with_seed(seed: usize) -> Self {
        Self(seed as u64)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    /// Favours small numbers, as real keys and words do.
    pub fn skewed_below(&mut self, limit: usize) -> usize {
        let ceiling = 1 + self.below(limit);
        self.below(ceiling)
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
