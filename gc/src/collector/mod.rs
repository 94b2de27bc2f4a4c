//! One thread's heap, and all that happens to an object between allocation and reuse.
//!
//! [`Heap`] is shared state, in cells whose borrows never span user code. [`Collector`] is the state
//! of a collection. A pause borrows it from start to end, which is what keeps out a second one.

mod allocate;
mod census;
mod collect;
mod components;
mod config;
mod control;
mod ephemeron;
mod exit;
mod finalize;
mod incremental;
mod ledger;
mod nursery;
mod pacing;
mod pause;
mod pile;
mod probe;
mod region;
mod release;
mod roster;
mod screen;
mod stats;
mod suspects;
mod sweep;
mod tally;

pub(crate) use allocate::Refusal;
pub(crate) use census::{Census, Seen};
pub use config::{Config, SuspendGuard, configure, suspend};
pub use control::{
    collect, collect_with, collect_young, remove_collection_hook, set_collection_hook, step,
};
pub(crate) use ephemeron::link_entry;
pub(crate) use ledger::LARGE_BUFFER;
pub(crate) use release::{release, release_erased};
pub use stats::{CollectionKind, Report, Stats, stats};
pub(crate) use suspects::handle_dropped;

use crate::heap::Space;
use collect::Collector;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

pub(crate) struct Heap {
    space: Space,
    ledger: ledger::Ledger,
    releases: release::Releases,
    finalizers: finalize::Finalizers,
    suspects: suspects::Suspects,
    collector: RefCell<Collector>,
    config: Cell<Config>,
    /// The number of `SuspendGuard`s.
    suspensions: Cell<usize>,
    totals: Cell<stats::Totals>,
    hook: RefCell<Option<pause::Hook>>,
    life: Cell<exit::Life>,
}

thread_local! {
    // With no destructor, it works in any other thread-local's. `exit` cleans it up.
    static HEAP: ManuallyDrop<Heap> = const {
        ManuallyDrop::new(Heap {
            space: Space::new(),
            ledger: ledger::Ledger::new(),
            releases: release::Releases::new(),
            finalizers: finalize::Finalizers::new(),
            suspects: suspects::Suspects::new(),
            collector: RefCell::new(Collector::new()),
            config: Cell::new(Config::DEFAULT),
            suspensions: Cell::new(0),
            totals: Cell::new(stats::Totals::ZERO),
            hook: RefCell::new(None),
            life: Cell::new(exit::Life::Unused),
        })
    };
}

/// Calls `f` outside `LocalKey::with`, which the compiler inlines only when its closure is tiny.
#[inline(always)]
pub(crate) fn with_heap<R>(f: impl FnOnce(&Heap) -> R) -> R {
    let heap = HEAP.with(|heap| std::ptr::from_ref::<Heap>(heap));
    // SAFETY: a thread-local outlives any call that its thread makes after reaching it.
    f(unsafe { &*heap })
}
