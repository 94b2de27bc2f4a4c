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
    /// Aborts if it is broken, since the heap cannot be trusted to unwind.
    #[track_caller]
    pub fn check(self, holds: bool, culprit: impl Debug) {
        if !holds {
            let (number, place) = (self as u8, std::panic::Location::caller());
            let message =
                format!("gc: invariant {number} ({self:?}) is broken by {culprit:?}, at {place}\n");
            // Not `eprintln!`, whose output a test harness would swallow.
            _ = std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes());
            std::process::abort();
        }
    }
}
