//! The invariants that the verifier checks, with the numbers that `docs/internals.md` gives them.

use std::fmt::Debug;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Invariant {
    Zombies = 1,
    CandidatesHaveCards,
    Entries,
    HeldByAList,
    CondemnedBySweep,
    FrozenObjects,
    FreeLists,
    PageStatus,
    CardChains,
    Accounts,
    NothingOutlivesAPause,
    BoundedWork,
}

impl Invariant {
    /// Aborts if it is broken.
    #[track_caller]
    pub fn check(self, holds: bool, culprit: impl Debug) {
        if !holds {
            let (number, place) = (self as u8, std::panic::Location::caller());
            let name = format!("invariant {number} ({self:?})");
            super::abort_with(&format!("{name} is broken by {culprit:?}, at {place}"));
        }
    }
}
