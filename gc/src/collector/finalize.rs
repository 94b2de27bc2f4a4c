//! Running finalizers, and rationing those that other finalizers set.

use super::{Heap, handle_dropped, release_erased};
use crate::heap::{Finalizer, Flags, Object, Origin};
use std::cell::{Cell, RefCell};

/// How many finalizers that were set by finalizers may run in one call…
const RATION: usize = 1024;
/// …and how many more for each one that the program set.
const RATION_PER_FINALIZER: usize = 16;

pub(super) struct Finalizers {
    running: Cell<bool>,
    ration: Cell<usize>,
    /// Objects whose finalizer waits for the next collection. The list owns a count on each.
    postponed: RefCell<Vec<Object>>,
}

impl Finalizers {
    pub const fn new() -> Finalizers {
        Finalizers {
            running: Cell::new(false),
            ration: Cell::new(RATION),
            postponed: RefCell::new(Vec::new()),
        }
    }

    pub fn renew_ration(&self) {
        self.ration.set(RATION);
    }

    pub fn any_postponed(&self) -> bool {
        !self.postponed.borrow().is_empty()
    }

    pub fn forget_postponed(&self) {
        self.postponed.take();
    }

    fn draw(&self, origin: Origin) -> bool {
        let ration = self.ration.get();
        self.ration.set(match origin {
            Origin::Program => ration.saturating_add(RATION_PER_FINALIZER),
            Origin::Finalizer => ration.saturating_sub(1),
            Origin::Postponed => ration,
        });
        origin != Origin::Finalizer || ration > 0
    }
}

impl Heap {
    /// Gives an object a finalizer.
    ///
    /// # Safety
    /// The object must be alive, and `run` must take over one count on it when it is called.
    pub unsafe fn set_finalizer(&self, object: Object, run: Box<dyn FnOnce()>) {
        let running = self.finalizers.running.get();
        let origin = if running {
            Origin::Finalizer
        } else {
            Origin::Program
        };
        let replaced = object
            .make_side()
            .make_rare()
            .finalizer
            .replace(Finalizer { run, origin });
        // Its captures may run user code, so the borrow above has to end first.
        drop(replaced);
    }

    /// # Safety
    /// The object must be at count zero with its value intact, and in no queue.
    #[cold]
    pub(super) unsafe fn finalize_unreferenced(&self, object: Object) {
        let Some(mut finalizer) = object.take_finalizer() else {
            return;
        };
        object.set_count(1);
        object.clear(Flags::LENT | Flags::DEFERRABLE);
        self.releases.unfinished.set(true);
        if self.finalizers.draw(finalizer.origin) {
            self.run_finalizer(finalizer);
        } else {
            finalizer.origin = Origin::Postponed;
            object.make_side().make_rare().finalizer = Some(finalizer);
            self.finalizers.postponed.borrow_mut().push(object);
        }
    }

    /// Runs the finalizer of an object that a collection found to be garbage.
    pub(super) fn finalize_garbage(&self, object: Object) {
        // An earlier finalizer may have released it, or may have kept a `&mut` to it.
        if !object.is_traceable() {
            return;
        }
        if let Some(finalizer) = object.take_finalizer() {
            self.finalizers.draw(finalizer.origin);
            object.increment();
            self.run_finalizer(finalizer);
        }
    }

    fn run_finalizer(&self, finalizer: Finalizer) {
        let was_running = self.finalizers.running.replace(true);
        self.guarded(finalizer.run);
        self.finalizers.running.set(was_running);
    }

    pub(super) fn release_postponed(&self) {
        for object in self.finalizers.postponed.take() {
            // SAFETY: the list owned a count.
            unsafe { drop_handle(object) };
            self.drain_queue();
        }
    }
}

/// # Safety
/// The caller must own a count on the object, and gives it up.
pub(super) unsafe fn drop_handle(object: Object) {
    if object.decrement() == 0 {
        // SAFETY: that was the last handle.
        unsafe { release_erased(object) };
    } else if !object.has(Flags::QUIET) {
        handle_dropped(object);
    }
}
