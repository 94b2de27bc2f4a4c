//! The rare states of the collector that a run of many programs has to reach.

use gc::{Gc, Trace};
use std::cell::{Cell, OnceCell};
use std::panic::{catch_unwind, resume_unwind};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    FinalizerInAnAllocation,
    AutomaticLookFreesTheOld,
    YoungCollectionDuringASweep,
    CollectionInAnUpgrade,
}

impl Milestone {
    pub fn reach_if(self, is_reached: bool) {
        super::oracle::with(|oracle| oracle.milestones.extend(is_reached.then_some(self)));
    }
}

/// A pass drops 1,024 values in one pause, so this many take it three.
const BALLAST: usize = 2100;

thread_local! {
    static BALLAST_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Garbage that only makes a sweep long. The oracle does not know of it.
#[derive(Trace)]
struct Ballast(OnceCell<Gc<Ballast>>);

impl Drop for Ballast {
    fn drop(&mut self) {
        BALLAST_LEFT.set(BALLAST_LEFT.get() - 1);
    }
}

pub fn is_sweep_under_way() -> bool {
    BALLAST_LEFT.get() > 0
}

/// Runs a pass until it is part of the way through dropping a large ring.
pub fn begin_sweep() {
    if cfg!(miri) || is_sweep_under_way() || gc::configure(|config| config.max_bytes.is_some()) {
        return;
    }
    let suspension = gc::suspend();
    let tail = Gc::new(Ballast(OnceCell::new()));
    let head = (1..BALLAST).fold(tail.clone(), |next, _| Gc::new(Ballast(next.into())));
    tail.0.get_or_init(|| head);
    BALLAST_LEFT.set(BALLAST);
    drop((tail, suspension));
    // The audit could not account for ballast that is still intact, so a panic has to wait.
    let mut first_panic = None;
    while BALLAST_LEFT.get() == BALLAST {
        match catch_unwind(|| gc::step(Duration::ZERO)) {
            Err(panic) if first_panic.is_some() => super::faults::discard(panic),
            outcome => first_panic = first_panic.or(outcome.err()),
        }
    }
    if let Some(panic) = first_panic {
        resume_unwind(panic);
    }
}
