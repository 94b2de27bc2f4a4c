//! Bounding the releases of a short pause.
//!
//! A dead cycle may own a long list, which dies by count. Once a pause has released its budget of
//! values, the fields of the next ones wait for a later pause, in the *backlog* at the bottom of the
//! release queue. Nothing else may wait, since a `Drop` that builds a structure and drops it expects
//! it to go at once, as with `Rc`.

use super::Heap;
use super::release::Releases;
use crate::heap::{AddressHash, AddressSet, Object, Role, Visitor};
use std::cell::{Cell, RefCell};

/// Dropping a value releases other objects. This says which of them are its fields, and so may wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::collector) enum Waiting {
    /// Those in `Deferral::fields`.
    Listed,
    /// All of them, since dropping it runs no `Drop` that a user wrote.
    All,
}

pub(in crate::collector) struct Deferral {
    /// How many more values this pause may release. `None` if there is no bound, or no pause.
    budget: Cell<Option<usize>>,
    pub waiting: Cell<Waiting>,
    /// The objects that values pointed at, if they dropped after the budget was spent.
    fields: RefCell<AddressSet>,
    /// What was allocated in this pause. If an address in `fields` has been reused, it is here.
    newborn: RefCell<AddressSet>,
}

const fn empty_set() -> AddressSet {
    AddressSet::with_hasher(AddressHash::new())
}

/// Says whether there was memory for it.
fn try_insert(set: &RefCell<AddressSet>, object: Object) -> bool {
    let mut set = set.borrow_mut();
    set.try_reserve(1).map(|()| set.insert(object.id())).is_ok()
}

impl Deferral {
    pub const fn new() -> Deferral {
        Deferral {
            budget: Cell::new(None),
            waiting: Cell::new(Waiting::Listed),
            fields: RefCell::new(empty_set()),
            newborn: RefCell::new(empty_set()),
        }
    }

    /// Starts a short pause, or with `None` ends one.
    pub fn set_budget(&self, budget: Option<usize>) {
        self.budget.set(budget);
        for set in [&self.fields, &self.newborn] {
            if set.borrow().capacity() > 0 {
                set.replace(empty_set());
            }
        }
    }

    #[inline]
    pub fn is_bounded(&self) -> bool {
        self.budget.get().is_some()
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.budget.get() == Some(0)
    }

    pub fn note_newborn(&self, object: Object) {
        if !try_insert(&self.newborn, object) {
            // With no memory to tell it from the rest, nothing more waits.
            self.set_budget(None);
        }
    }

    fn is_newborn(&self, object: Object) -> bool {
        let newborn = self.newborn.borrow();
        !newborn.is_empty() && newborn.contains(&object.id())
    }

    #[cfg(gc_verify)]
    pub fn is_at_rest(&self) -> bool {
        let sets_are_empty = self.fields.borrow().is_empty() && self.newborn.borrow().is_empty();
        !self.is_bounded() && self.waiting.get() == Waiting::Listed && sets_are_empty
    }
}

impl Heap {
    pub(in crate::collector) fn has_backlog(&self) -> bool {
        self.releases.backlog.get() > 0
    }

    /// Once the budget is spent: puts an object at count zero in the backlog if it may wait, and says whether it did.
    pub(super) fn try_defer(&self, object: Object) -> bool {
        let (deferral, Releases { queue, backlog, .. }) = (&self.deferral, &self.releases);
        let waits = (deferral.waiting.get() == Waiting::All
            || deferral.fields.borrow().contains(&object.id()))
            && !deferral.is_newborn(object)
            && queue.borrow_mut().push_at(backlog.get(), object).is_ok();
        backlog.set(backlog.get() + usize::from(waits));
        waits
    }

    /// Charges the budget for a value that is about to drop, and finds which releases may then wait.
    ///
    /// # Safety
    /// The value must be intact, and not borrowed.
    #[inline]
    pub(super) unsafe fn charge_release(&self, object: Object) -> Waiting {
        let deferral = &self.deferral;
        match deferral.budget.get() {
            _ if deferral.is_newborn(object) => {}
            // SAFETY: the caller's promise.
            Some(0) if !object.is(Role::Leaf) => return unsafe { self.find_fields(object) },
            Some(left) => deferral.budget.set(Some(left.saturating_sub(1))),
            None => {}
        }
        Waiting::Listed
    }

    /// # Safety
    /// As for `charge_release`.
    #[cold]
    unsafe fn find_fields(&self, object: Object) -> Waiting {
        let (mut visitor, mut is_traced) = (Visitor::new(usize::MAX), false);
        // SAFETY: the caller's promise.
        self.guarded(|| is_traced = unsafe { self.trace_alone(object, &mut visitor) }.is_ok());
        // After a panic, or with no memory for the list, the fields do not wait.
        if is_traced && !visitor.saw_user_drop {
            return Waiting::All;
        }
        for &field in visitor.edges.iter().filter(|_| is_traced) {
            try_insert(&self.deferral.fields, field);
        }
        Waiting::Listed
    }

    /// Releases what earlier pauses left, as far as the budget allows, and says whether that was all.
    pub(in crate::collector) fn drain_backlog(&self) -> bool {
        while self.has_backlog() && !self.deferral.is_spent() {
            // This makes the top of the backlog an ordinary entry of the queue.
            self.releases.backlog.set(self.releases.backlog.get() - 1);
            self.drain_queue();
        }
        !self.has_backlog()
    }
}
