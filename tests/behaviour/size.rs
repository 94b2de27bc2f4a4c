//! How large a test is.

/// Miri is some thousands of times slower, so there a test makes a few hundred allocations at most.
pub const fn sized(native: usize, under_miri: usize) -> usize {
    if cfg!(miri) { under_miri } else { native }
}
