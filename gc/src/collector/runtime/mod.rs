//! The thread-local that owns a heap and its collector: pauses, automatic work and thread exit.

mod allocate;
mod automatic;
mod exit;
mod handles;
mod pause;
mod report;
mod requests;
mod storage;

pub(crate) use allocate::{Refusal, allocate_slow};
pub(crate) use handles::{before_upgrade, free_zombie, handle_dropped, release, releasing};
pub use report::{CollectionKind, Report};

use super::Config;
use super::cycle::Serials;
use super::plan::Collector;
use super::rc::Heap;
use crate::heap::{Amount, Reuse};
use report::Totals;
use std::cell::{Cell, RefCell};

pub(crate) struct Runtime {
    heap: Heap,
    collector: RefCell<Collector>,
    /// `None` until it is first read.
    config: Cell<Option<Config>>,
    /// The number of `SuspendGuard`s.
    suspensions: Cell<usize>,
    /// The clock of the accounts at the last tick, and the bytes from then until the next.
    next_tick: Cell<(usize, usize)>,
    totals: Cell<Totals>,
    hook: RefCell<Option<pause::Hook>>,
    serials: RefCell<Serials>,
    lifetime: Cell<exit::Lifetime>,
    has_reserved: Cell<bool>,
}

/// How much the heap holds.
pub(crate) struct Usage {
    pub live: Amount,
    pub old: Amount,
    pub external_bytes: usize,
    pub reserved_bytes: usize,
}

/// Calls `f` outside `LocalKey::with`, which the compiler inlines only when its closure is tiny.
#[inline(always)]
pub(crate) fn with_runtime<R>(f: impl FnOnce(&Runtime) -> R) -> R {
    let runtime = storage::locate();
    // SAFETY: the runtime outlives any call that its thread makes after reaching it.
    f(unsafe { &*runtime })
}

/// For work that can drop no value and free no slot. `releasing` is for the rest.
#[inline(always)]
pub(crate) fn with_heap<R>(f: impl FnOnce(&Heap) -> R) -> R {
    with_runtime(|runtime| f(&runtime.heap))
}

/// The settings that a thread starts with.
#[cold]
fn first_config() -> Config {
    #[cfg(feature = "env")]
    {
        static STRESS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            std::env::var_os("GC_STRESS").is_some_and(|value| !value.is_empty() && value != "0")
        });
        Config {
            stress: *STRESS,
            ..Config::DEFAULT
        }
    }
    #[cfg(not(feature = "env"))]
    Config::DEFAULT
}

impl Runtime {
    const fn new() -> Runtime {
        Runtime {
            heap: Heap::new(),
            collector: RefCell::new(Collector::new()),
            config: Cell::new(None),
            suspensions: Cell::new(0),
            next_tick: Cell::new((0, 0)),
            totals: Cell::new(Totals::ZERO),
            hook: RefCell::new(None),
            serials: RefCell::new(Serials::new()),
            lifetime: Cell::new(exit::Lifetime::Unused),
            has_reserved: Cell::new(false),
        }
    }

    #[inline]
    pub fn config(&self) -> Config {
        self.config.get().unwrap_or_else(|| {
            let config = first_config();
            self.set_config(config);
            config
        })
    }

    pub fn set_config(&self, config: Config) {
        self.config.set(Some(config));
        self.tick_soon();
        self.heap.space.reuse.set(match config.stress {
            true => Reuse::Never,
            false => Reuse::Allowed,
        });
    }

    /// Whether the program lets collections start without its asking.
    pub fn is_automatic(&self) -> bool {
        self.config().automatic && self.suspensions.get() == 0
    }

    pub fn suspend(&self) {
        self.suspensions.set(self.suspensions.get() + 1);
    }

    pub fn resume(&self) {
        self.suspensions.set(self.suspensions.get() - 1);
        self.tick_soon();
    }

    /// Has the next allocation consult the pacer.
    fn tick_soon(&self) {
        self.next_tick.set((0, 0));
        self.heap.accounts.set_allowance(0);
    }

    /// Gives `read` the serials of the objects that are alive now.
    pub fn with_serials<R>(&self, read: impl FnOnce(&Serials) -> R) -> R {
        self.serials.borrow_mut().update(&self.heap);
        let result = read(&self.serials.borrow());
        self.tidy_if_exited();
        result
    }

    pub fn totals(&self) -> Totals {
        self.totals.get()
    }

    pub fn usage(&self) -> Usage {
        Usage {
            live: self.heap.live(),
            old: self.heap.accounts.old.get(),
            external_bytes: self.heap.accounts.external.get(),
            reserved_bytes: self.heap.space.reserved_bytes(),
        }
    }
}
