//! Running finalizers, so that every call returns though finalizers set more.

use super::Heap;
use crate::heap::{Call, Finalize, Finalizer, Object};
use std::cell::{Cell, RefCell};

/// One call may run this many finalizers that were set during it…
const BUDGET: usize = 1024;
/// …and this many more for each one that the program set.
const BUDGET_PER_FINALIZER: usize = 16;

pub(in crate::collector) struct Finalizers {
    running: Cell<bool>,
    call: Cell<Call>,
    budget: Cell<usize>,
    /// Objects whose finalizer waits for the next pause. The list owns a count on each.
    pub postponed: RefCell<Vec<Object>>,
    /// The running total of finalizers that have run.
    pub runs: Cell<u64>,
}

impl Finalizers {
    pub const fn new() -> Finalizers {
        Finalizers {
            running: Cell::new(false),
            call: Cell::new(Call(0)),
            budget: Cell::new(BUDGET),
            postponed: RefCell::new(Vec::new()),
            runs: Cell::new(0),
        }
    }

    /// The program's call into the heap is returning.
    pub fn end_call(&self) {
        self.call.set(Call(self.call.get().0 + 1));
        self.budget.set(BUDGET);
    }

    pub fn any_postponed(&self) -> bool {
        !self.postponed.borrow().is_empty()
    }

    /// Says whether a finalizer may run in this call.
    fn draw(&self, set_during: Option<Call>) -> bool {
        let budget = self.budget.get();
        let left = match set_during {
            None => Some(budget.saturating_add(BUDGET_PER_FINALIZER)),
            Some(call) if call != self.call.get() => Some(budget),
            Some(_) => budget.checked_sub(1),
        };
        left.inspect(|&left| self.budget.set(left)).is_some()
    }
}

impl Heap {
    /// Gives an object a finalizer.
    ///
    /// # Safety
    /// The object must take attachments, and `action` must have been made for its value.
    pub unsafe fn set_finalizer(&self, object: Object, action: Box<dyn Finalize>) {
        let set_during = (self.finalizers.running.get()).then(|| self.finalizers.call.get());
        let replaced = (object.make_rare().finalizer).replace(Finalizer { action, set_during });
        // Dropping it may run user code, so the borrow above has to end first.
        drop(replaced);
    }

    /// # Safety
    /// The object must be at count zero with its value intact, and in no queue.
    #[cold]
    pub(super) unsafe fn finalize_unreferenced(&self, object: Object) {
        let Some(finalizer) = object.take_finalizer() else {
            return;
        };
        self.revive(object);
        self.releases.unfinished.set(true);
        if self.finalizers.draw(finalizer.set_during) {
            // SAFETY: the count was just made.
            unsafe { self.run_finalizer(object, finalizer) };
        } else {
            object.make_rare().finalizer = Some(finalizer);
            self.finalizers.postponed.borrow_mut().push(object);
        }
    }

    /// Runs the finalizer of an object that a collection found to be garbage.
    pub(in crate::collector) fn finalize_garbage(&self, object: Object) {
        // An earlier finalizer may have released it, or may have kept a `&mut` to it.
        if !object.is_traceable() {
            return;
        }
        if let Some(finalizer) = object.take_finalizer() {
            self.finalizers.draw(finalizer.set_during);
            object.increment();
            // SAFETY: the count was just made.
            unsafe { self.run_finalizer(object, finalizer) };
        }
    }

    /// # Safety
    /// The finalizer must be the object's, and takes over one of the caller's counts.
    unsafe fn run_finalizer(&self, object: Object, finalizer: Finalizer) {
        let finalizers = &self.finalizers;
        finalizers.runs.set(finalizers.runs.get().wrapping_add(1));
        let was_running = finalizers.running.replace(true);
        // SAFETY: the caller's promise.
        self.guarded(|| unsafe { finalizer.action.run(object) });
        finalizers.running.set(was_running);
    }

    pub(in crate::collector) fn release_postponed(&self) {
        for object in self.finalizers.postponed.take() {
            // SAFETY: the list owned a count.
            unsafe { self.drop_handle(object) };
            self.drain_queue();
        }
    }
}
