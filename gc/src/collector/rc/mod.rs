//! Reference counting: allocation, release at count zero, candidates, and the accounts.
//!
//! [`Heap`] is state that user code may reach at any moment, so it is in cells whose borrows never span
//! user code.

mod accounting;
mod candidates;
mod deferral;
mod finalizers;
mod freezing;
mod panics;
mod release;
mod segmented_stack;

pub(crate) use accounting::LARGE_BUFFER;
pub(super) use deferral::Waiting;
use panics::Panic;
pub(super) use panics::abort_on_panic;
pub(super) use release::MAX_DEPTH;
pub(super) use segmented_stack::SegmentedStack;

use crate::heap::Space;
use std::cell::Cell;

pub(crate) struct Heap {
    pub(super) space: Space,
    pub(super) accounts: accounting::Accounts,
    pub(super) releases: release::Releases,
    pub(super) deferral: deferral::Deferral,
    pub(super) finalizers: finalizers::Finalizers,
    has_thawed: Cell<bool>,
}

impl Heap {
    pub(super) const fn new() -> Heap {
        Heap {
            space: Space::new(),
            accounts: accounting::Accounts::new(),
            releases: release::Releases::new(),
            deferral: deferral::Deferral::new(),
            finalizers: finalizers::Finalizers::new(),
            has_thawed: Cell::new(false),
        }
    }
}
