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
pub use report::{CollectionKind, Report, Stats};

use super::Config;
use super::cycle::Serials;
use super::plan::Collector;
use super::rc::Heap;
use crate::heap::Reuse;
use std::cell::{Cell, LazyCell, RefCell};
use std::sync::LazyLock;

pub(crate) struct Runtime {
    heap: Heap,
    collector: LazyCell<RefCell<Collector>>,
    config: LazyCell<Cell<Config>>,
    /// The number of `SuspendGuard`s.
    suspensions: Cell<usize>,
    /// A *tick* is an allocation that consults the pacer. This is `Accounts::clock` at the last one, and
    /// the bytes from then until the next.
    next_tick: Cell<(usize, usize)>,
    /// The fields that pauses add to. `stats` fills in the rest.
    totals: LazyCell<Cell<Stats>>,
    hook: RefCell<Option<pause::Hook>>,
    serials: LazyCell<RefCell<Serials>>,
    lifetime: Cell<exit::Lifetime>,
    /// How many of the guards that clean up at exit have been armed.
    guards_used: Cell<usize>,
    /// Whether the collector has the lists with which it can work when memory has run out.
    has_reserved: Cell<bool>,
}

/// Calls `f` outside `LocalKey::with`, which the compiler inlines only when its closure is tiny.
#[inline(always)]
pub(crate) fn with_runtime<R>(f: impl FnOnce(&Runtime) -> R) -> R {
    let runtime = storage::locate();
    // SAFETY: the runtime outlives any call that its thread makes after reaching it.
    f(unsafe { &*runtime })
}

/// Gives `f` this thread's heap. Work that may drop a value or free a slot goes through `releasing`.
#[inline(always)]
pub(crate) fn with_heap<R>(f: impl FnOnce(&Heap) -> R) -> R {
    with_runtime(|runtime| f(&runtime.heap))
}

/// The settings that a thread starts with.
fn first_config() -> Cell<Config> {
    static STRESS: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("GC_STRESS").is_some_and(|value| !value.is_empty() && value != "0")
    });
    let mut config = Config::DEFAULT;
    config.stress = cfg!(feature = "env") && *STRESS;
    Cell::new(config)
}

impl Runtime {
    const fn new() -> Runtime {
        Runtime {
            heap: Heap::new(),
            collector: LazyCell::new(RefCell::default),
            config: LazyCell::new(first_config),
            suspensions: Cell::new(0),
            next_tick: Cell::new((0, 0)),
            totals: LazyCell::new(Cell::default),
            hook: RefCell::new(None),
            serials: LazyCell::new(RefCell::default),
            lifetime: Cell::new(exit::Lifetime::Unused),
            guards_used: Cell::new(0),
            has_reserved: Cell::new(false),
        }
    }

    #[inline]
    pub fn config(&self) -> Config {
        self.config.get()
    }

    pub fn set_config(&self, config: Config) {
        self.config.set(config);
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

    #[inline]
    pub fn stats(&self) -> Stats {
        let totals = self.totals.get();
        let (live, old) = (self.heap.live(), self.heap.accounts.old());
        Stats {
            live_objects: live.objects,
            live_bytes: live.bytes,
            young_objects: (live - old).objects,
            young_bytes: (live - old).bytes,
            old_objects: old.objects,
            old_bytes: old.bytes,
            external_bytes: self.heap.accounts.external.get(),
            reserved_bytes: self.heap.space.reserved_bytes(),
            ..totals
        }
    }
}
