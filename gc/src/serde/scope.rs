//! State that lasts for one call, and that the handles inside it can reach.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::thread::LocalKey;

/// With no destructor, it works in any other thread-local's. It is `None` between uses.
pub(super) type Slot<S> = ManuallyDrop<RefCell<Option<S>>>;

pub(super) const fn empty<S>() -> Slot<S> {
    ManuallyDrop::new(RefCell::new(None))
}

/// Holds a state in its slot, and puts the outer one back when it is dropped.
pub(super) struct Scope<S: 'static> {
    slot: &'static LocalKey<Slot<S>>,
    outer: Option<S>,
}

impl<S> Scope<S> {
    pub fn enter(slot: &'static LocalKey<Slot<S>>, state: S) -> Scope<S> {
        Scope {
            slot,
            outer: slot.with(|slot| slot.replace(Some(state))),
        }
    }
}

impl<S> Drop for Scope<S> {
    fn drop(&mut self) {
        drop(self.slot.with(|slot| slot.replace(self.outer.take())));
    }
}

/// `None` outside a scope. `f` must run no user code.
pub(super) fn with<S, R>(
    slot: &'static LocalKey<Slot<S>>,
    f: impl FnOnce(&mut S) -> R,
) -> Option<R> {
    slot.with(|slot| slot.borrow_mut().as_mut().map(f))
}

/// Runs `action` with one field of the state set to `value`, and then puts the old value back.
pub(super) fn with_field<S, F: Copy, R>(
    slot: &'static LocalKey<Slot<S>>,
    field: fn(&mut S) -> &mut F,
    value: F,
    action: impl FnOnce() -> R,
) -> R {
    let old = with(slot, |state| std::mem::replace(field(state), value));
    let result = action();
    if let Some(old) = old {
        with(slot, |state| *field(state) = old);
    }
    result
}
