//! The exact count of objects and bytes.

use super::Heap;
use crate::heap::{Amount, Flags, Object, ObjectId};
use std::cell::{Cell, RefCell};

/// Buffers of this size are recorded on their object. Pacing learns of smaller ones from sweeps.
pub(crate) const LARGE_BUFFER: usize = 512;

pub(super) struct Ledger {
    /// The bytes that may be allocated before the slow path must run.
    pub allowance: Cell<usize>,
    pub allocated_objects: Cell<usize>,
    /// What will have been allocated in all, once the allowance is spent.
    allocated_at_zero: Cell<usize>,
    /// Objects whose value is gone, but whose slot is still pointed at.
    husks: Cell<Amount>,
    pub old: Cell<Amount>,
    /// The sum of every side record's `owned_bytes`.
    pub recorded: Cell<usize>,
    pub external: Cell<usize>,
    /// The running total of increases in `recorded` and `external`.
    pub charged: Cell<usize>,
    /// Whether `collect_with` is running, and `deaths` is being filled.
    pub naming: Cell<bool>,
    pub deaths: RefCell<Vec<ObjectId>>,
}

impl Ledger {
    pub const fn new() -> Ledger {
        Ledger {
            allowance: Cell::new(0),
            allocated_objects: Cell::new(0),
            allocated_at_zero: Cell::new(0),
            husks: Cell::new(Amount::ZERO),
            old: Cell::new(Amount::ZERO),
            recorded: Cell::new(0),
            external: Cell::new(0),
            charged: Cell::new(0),
            naming: Cell::new(false),
            deaths: RefCell::new(Vec::new()),
        }
    }

    pub fn allocated(&self) -> Amount {
        Amount {
            objects: self.allocated_objects.get(),
            bytes: self
                .allocated_at_zero
                .get()
                .wrapping_sub(self.allowance.get()),
        }
    }

    pub fn set_allowance(&self, bytes: usize) {
        self.allocated_at_zero
            .set(self.allocated().bytes.wrapping_add(bytes));
        self.allowance.set(bytes);
    }

    /// Counts an object that the slow path made, whether or not the allowance covers it.
    pub fn count_allocation(&self, bytes: usize) {
        self.allocated_objects
            .set(self.allocated_objects.get().wrapping_add(1));
        self.allocated_at_zero
            .set(self.allocated_at_zero.get().wrapping_add(bytes));
        self.spend(bytes);
    }

    fn spend(&self, bytes: usize) {
        self.set_allowance(self.allowance.get().saturating_sub(bytes));
    }

    /// Changes one part of `total` from `before` to `after`.
    fn adjust(&self, total: &Cell<usize>, before: usize, after: usize) {
        total.set(total.get().wrapping_sub(before).wrapping_add(after));
        let growth = after.saturating_sub(before);
        self.charged.set(self.charged.get().wrapping_add(growth));
        self.spend(growth);
    }
}

impl Heap {
    /// The running total of objects whose value is gone.
    pub(super) fn died(&self) -> Amount {
        self.space.freed() + self.ledger.husks.get()
    }

    pub(super) fn live(&self) -> Amount {
        self.ledger.allocated() - self.died()
    }

    /// Live objects and husks.
    pub(super) fn used(&self) -> Amount {
        self.ledger.allocated() - self.space.freed()
    }

    /// Replaces one `ExternalBytes`' charge.
    ///
    /// # Panics
    /// If the total would overflow.
    #[track_caller]
    pub fn charge_external(&self, before: usize, after: usize) {
        let others = self.ledger.external.get() - before;
        assert!(
            others.checked_add(after).is_some(),
            "ExternalBytes: {after} bytes on top of {others} is more than a usize can count"
        );
        self.ledger.adjust(&self.ledger.external, before, after);
    }

    /// Notes the size of an object's buffers, and returns the part that was not known.
    pub fn record_buffers(&self, object: Object, bytes: usize) -> usize {
        let side = if bytes >= LARGE_BUFFER {
            object.try_make_side()
        } else {
            object.side()
        };
        let Some(side) = side else { return bytes };
        let before = side.owned_bytes.replace(bytes);
        self.ledger.adjust(&self.ledger.recorded, before, bytes);
        bytes.saturating_sub(before)
    }

    #[inline]
    pub(super) fn promote(&self, object: Object) {
        if !object.has(Flags::OLD) {
            object.set(Flags::OLD);
            self.ledger
                .old
                .set(self.ledger.old.get() + Amount::one(object.bytes()));
        }
    }

    /// Accounts for an object's death, and frees its slot if nothing points at it.
    ///
    /// # Safety
    /// The value must be gone, and this must be the only call for it. Only a count, or one of
    /// `Flags::PINS`, keeps the object usable afterwards.
    #[inline]
    pub unsafe fn bury(&self, object: Object) {
        let ledger = &self.ledger;
        object.set(Flags::DEAD | Flags::QUIET);
        if object.has(Flags::OLD) {
            ledger
                .old
                .set(ledger.old.get() - Amount::one(object.bytes()));
        }
        if let Some(side) = object.side() {
            ledger
                .recorded
                .set(ledger.recorded.get().wrapping_sub(side.owned_bytes.take()));
        }
        if ledger.naming.get() {
            ledger.deaths.borrow_mut().push(object.id());
        }
        if is_unreferenced(object) {
            // SAFETY: its value is gone, and nothing points at it.
            unsafe { self.space.free(object) };
        } else {
            ledger
                .husks
                .set(ledger.husks.get() + Amount::one(object.bytes()));
        }
    }

    /// Frees the slot of a dead object, if nothing points at it any more.
    ///
    /// # Safety
    /// The caller has just given up its claim on the slot, and must not use the object again.
    #[inline]
    pub unsafe fn free_if_husk(&self, object: Object) {
        if object.has(Flags::DEAD) && is_unreferenced(object) {
            self.ledger
                .husks
                .set(self.ledger.husks.get() - Amount::one(object.bytes()));
            // SAFETY: outside a sweep's batch, a dead object has been buried or never had a value.
            unsafe { self.space.free(object) };
        }
    }

    /// Turns a new object into a husk with one handle, for `fill_placeholder` to bring to life.
    ///
    /// # Safety
    /// `object` must have no value, and no handle.
    #[cfg(feature = "serde")]
    pub unsafe fn make_placeholder(&self, object: Object) {
        object.set_count(1);
        object.set(Flags::DEAD | Flags::QUIET);
        self.ledger
            .husks
            .set(self.ledger.husks.get() + Amount::one(object.bytes()));
    }

    /// # Safety
    /// `object` must be a placeholder, whose value has just been written.
    #[cfg(feature = "serde")]
    pub unsafe fn fill_placeholder(&self, object: Object) {
        object.clear(Flags::DEAD | Flags::QUIET);
        self.ledger
            .husks
            .set(self.ledger.husks.get() - Amount::one(object.bytes()));
        self.ledger.spend(object.bytes());
    }
}

#[inline]
fn is_unreferenced(object: Object) -> bool {
    object.count() == 0 && !object.has(Flags::PINS) && object.weak_count() == 0
}
