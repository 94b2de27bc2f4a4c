//! The exact count of objects and bytes, and the allowance that decides when allocation slows down.

use super::Heap;
use crate::heap::{Age, Amount, Block, Cohort, Heft, Object, ObjectId, Role, Vtable};
use std::cell::{Cell, RefCell};

/// Buffers of this size are recorded on their object. Smaller ones are estimated from a mean.
pub(crate) const LARGE_BUFFER: usize = 4096;

pub(in crate::collector) struct Accounts {
    /// The bytes that may be allocated before the slow path must run.
    allowance: Cell<usize>,
    allocated_objects: Cell<usize>,
    /// What will have been allocated in all, once the allowance is spent.
    allocated_at_zero: Cell<usize>,
    /// Whether the next new candidate is to end the allowance.
    pub awaits_candidate: Cell<bool>,
    /// How many more objects of unknown size may be made before the allowance ends. While no candidate waits,
    /// there is nothing to look for, and it is too large to run out.
    pub unsized_left: Cell<usize>,
    /// Whether an object has become opaque since the last young collection.
    pub any_opaque: Cell<bool>,
    /// Running totals of the objects that have become old, and of those that have become `Heft::Opaque`.
    made_old: Cell<Amount>,
    made_opaque: Cell<usize>,
    /// For each cohort, running totals of the objects whose value is gone, and of their size. The two are
    /// apart, or the compiler adds them as one vector, which is slower.
    dead_objects: [Cell<usize>; 4],
    dead_bytes: [Cell<usize>; 4],
    /// The sums of every record's `owned_bytes` and `sampled_bytes`.
    pub recorded: Cell<usize>,
    pub sampled: Cell<usize>,
    pub external: Cell<usize>,
    /// The running total of increases in `recorded`, `sampled` and `external`.
    pub charged: Cell<usize>,
    /// An estimate of the buffers that are too small to record, for each live object.
    pub small_per_object: Cell<usize>,
    /// The live object whose recorded buffers were last seen to grow.
    pub growing: Cell<Option<Object>>,
    /// The objects that have died, while `collect_with` is running.
    pub deaths: RefCell<Option<Vec<ObjectId>>>,
}

/// Adds to a running total.
#[inline(always)]
fn add(total: &Cell<usize>, more: usize) {
    total.set(total.get().wrapping_add(more));
}

impl Accounts {
    pub const fn new() -> Accounts {
        Accounts {
            allowance: Cell::new(0),
            allocated_objects: Cell::new(0),
            allocated_at_zero: Cell::new(0),
            awaits_candidate: Cell::new(false),
            unsized_left: Cell::new(usize::MAX),
            any_opaque: Cell::new(false),
            made_old: Cell::new(Amount::ZERO),
            made_opaque: Cell::new(0),
            dead_objects: [const { Cell::new(0) }; 4],
            dead_bytes: [const { Cell::new(0) }; 4],
            recorded: Cell::new(0),
            sampled: Cell::new(0),
            external: Cell::new(0),
            charged: Cell::new(0),
            small_per_object: Cell::new(0),
            growing: Cell::new(None),
            deaths: RefCell::new(None),
        }
    }

    #[inline]
    pub fn allowance(&self) -> usize {
        self.allowance.get()
    }

    #[inline]
    pub fn allocated(&self) -> Amount {
        let bytes = self.allocated_at_zero.get().wrapping_sub(self.allowance());
        Amount::new(self.allocated_objects.get(), bytes)
    }

    /// What pacing goes by: the running total of the bytes in objects, known buffers and charges.
    #[inline]
    pub fn clock(&self) -> usize {
        self.allocated().bytes.wrapping_add(self.charged.get())
    }

    #[inline]
    pub fn set_allowance(&self, bytes: usize) {
        self.allocated_at_zero
            .set(self.allocated().bytes.wrapping_add(bytes));
        self.allowance.set(bytes);
    }

    /// Counts an object that the slow path made, whether or not the allowance covers it.
    #[inline]
    pub fn count_allocation(&self, bytes: usize) {
        add(&self.allocated_objects, 1);
        add(&self.allocated_at_zero, bytes);
        self.spend(bytes);
    }

    #[inline]
    fn spend(&self, bytes: usize) {
        self.set_allowance(self.allowance().saturating_sub(bytes));
    }

    /// Changes one part of `total` from `before` to `after`.
    #[inline]
    fn adjust(&self, total: &Cell<usize>, before: usize, after: usize) {
        total.set(total.get().wrapping_sub(before).wrapping_add(after));
        let growth = after.saturating_sub(before);
        add(&self.charged, growth);
        self.spend(growth);
    }

    #[inline(always)]
    pub fn count_deaths(&self, cohort: Cohort, dead: Amount) {
        add(&self.dead_objects[cohort.index()], dead.objects);
        add(&self.dead_bytes[cohort.index()], dead.bytes);
    }

    #[inline(always)]
    fn dead(&self, cohort: Cohort) -> Amount {
        let index = cohort.index();
        Amount::new(self.dead_objects[index].get(), self.dead_bytes[index].get())
    }

    /// The running total of objects whose value is gone.
    #[inline]
    pub fn died(&self) -> Amount {
        self.dead(Cohort::YOUNG)
            + self.dead(Cohort::OLD)
            + self.dead(Cohort::YOUNG_OPAQUE)
            + self.dead(Cohort::OLD_OPAQUE)
    }

    #[inline]
    pub fn dead_opaque(&self) -> usize {
        (self.dead(Cohort::YOUNG_OPAQUE) + self.dead(Cohort::OLD_OPAQUE)).objects
    }

    #[inline]
    pub fn opaque(&self) -> usize {
        self.made_opaque.get().wrapping_sub(self.dead_opaque())
    }

    pub fn old(&self) -> Amount {
        self.made_old.get() - self.dead(Cohort::OLD) - self.dead(Cohort::OLD_OPAQUE)
    }

    pub fn is_naming_deaths(&self) -> bool {
        self.deaths.borrow().is_some()
    }
}

impl Heap {
    /// Makes an object with a count of zero and no value yet, if that takes no more than a pop.
    #[inline(always)]
    pub fn allocate_fast(&self, block: Block, vtable: &'static Vtable) -> Option<Object> {
        let accounts = &self.accounts;
        let allowance = accounts.allowance().checked_sub(block.bytes())?;
        let slot = self.space.pop(block)?;
        accounts.allowance.set(allowance);
        add(&accounts.allocated_objects, 1);
        Some(slot.start(vtable))
    }

    /// Takes in an object that may own memory which the accounts do not know of. Says whether it is time to
    /// take stock.
    #[inline(always)]
    pub fn note_unsized(&self, object: Object) -> bool {
        #[cold]
        fn end_allowance(heap: &Heap, object: Object) {
            if heap.accounts.unsized_left.replace(0) > 0 {
                heap.space.candidates.samples.note_newborn(object);
            }
            heap.accounts.set_allowance(0);
        }

        let left = self.accounts.unsized_left.get();
        match left > 1 {
            true => self.accounts.unsized_left.set(left - 1),
            false => end_allowance(self, object),
        }
        left <= 1
    }

    pub(in crate::collector) fn live(&self) -> Amount {
        self.accounts.allocated() - self.accounts.died()
    }

    /// What pacing goes by: the counted bytes, and the small buffers that samples stand for.
    #[inline]
    pub(in crate::collector) fn paced_bytes(&self) -> usize {
        (self.counted_bytes()).saturating_add(self.accounts.sampled.get())
    }

    /// The bytes in live objects, recorded buffers and external charges.
    #[inline]
    fn counted_bytes(&self) -> usize {
        let buffers = (self.accounts.recorded.get()).saturating_add(self.accounts.external.get());
        self.live().bytes.saturating_add(buffers)
    }

    /// What both limits are compared with: that, and an estimate of the small buffers.
    pub(in crate::collector) fn limited_bytes(&self) -> usize {
        let small = (self.live().objects).saturating_mul(self.accounts.small_per_object.get());
        self.counted_bytes().saturating_add(small)
    }

    /// Replaces one `ExternalBytes`' charge.
    ///
    /// # Panics
    /// If the total would overflow.
    #[inline]
    #[track_caller]
    pub fn charge_external(&self, before: usize, after: usize) {
        let others = self.accounts.external.get() - before;
        assert!(
            others.checked_add(after).is_some(),
            "ExternalBytes: {after} bytes on top of {others} is more than a usize can count"
        );
        self.accounts.adjust(&self.accounts.external, before, after);
    }

    /// Notes the size of a live object's buffers. Returns how much more that is than was recorded, or
    /// `None` if they are too small to record.
    pub fn record_buffers(&self, object: Object, bytes: usize) -> Option<usize> {
        let record = match bytes >= LARGE_BUFFER {
            true => object.try_make_record()?,
            false => object.record()?,
        };
        let recorded = if bytes >= LARGE_BUFFER { bytes } else { 0 };
        let before = record.owned_bytes.replace(recorded);
        (self.accounts).adjust(&self.accounts.recorded, before, recorded);
        (recorded != 0).then(|| recorded.saturating_sub(before))
    }

    /// Counts this many bytes of small buffers for as long as the object lives.
    pub fn record_sample(&self, object: Object, bytes: usize) {
        if let Some(sampled) = object.try_make_record().and(object.sampled_bytes()) {
            (self.accounts).adjust(&self.accounts.sampled, sampled.replace(bytes), bytes);
        }
    }

    /// Makes a live object old. If it is a candidate, the caller must see to its card.
    #[inline(always)]
    pub(in crate::collector) fn promote(&self, object: Object) {
        if !object.is_old() {
            object.grow_to(Age::Old);
            let old = &self.accounts.made_old;
            old.set(old.get() + object.amount());
        }
    }

    /// Notes that a live object may own memory that cannot be seen.
    #[inline(always)]
    pub fn count_as_opaque(&self, object: Object) {
        if object.is(Heft::Known) {
            object.become_opaque();
            add(&self.accounts.made_opaque, 1);
            self.accounts.any_opaque.set(true);
            self.note_unsized(object);
        }
    }

    /// Accounts for an object's death, and frees its slot if nothing points at it.
    ///
    /// # Safety
    /// The value must be gone, and this must be the only call for it. Only a count, or the collector's
    /// hold, keeps the object usable afterwards.
    #[inline]
    pub unsafe fn bury(&self, object: Object) {
        let accounts = &self.accounts;
        object.become_zombie();
        accounts.count_deaths(Cohort::of(object), object.amount());
        if let Some(record) = object.record() {
            accounts.adjust(&accounts.recorded, record.owned_bytes.take(), 0);
            accounts.adjust(
                &accounts.sampled,
                object.sampled_bytes().map_or(0, Cell::take),
                0,
            );
            (accounts.growing).set(accounts.growing.get().filter(|&other| other != object));
        }
        if let Some(deaths) = &mut *accounts.deaths.borrow_mut() {
            deaths.push(object.id());
        }
        if is_unreferenced(object) {
            // SAFETY: its value is gone, and nothing points at it.
            unsafe { self.space.free(object) };
        }
    }

    /// Frees the slot of a zombie, if nothing points at it any more.
    ///
    /// # Safety
    /// The caller has just given up its claim on the slot, and must not use the object again.
    #[inline(always)]
    pub unsafe fn free_if_zombie(&self, object: Object) {
        // A condemned object has a count, so only a zombie can pass.
        if object.is_dead() && is_unreferenced(object) {
            // SAFETY: checked just above.
            unsafe { self.space.free(object) };
        }
    }

    /// Turns a new object into a zombie with one handle, for `fill_placeholder` to bring to life.
    ///
    /// # Safety
    /// `object` must have no value, and no handle.
    pub unsafe fn make_placeholder(&self, object: Object) {
        object.set_count(1);
        object.become_zombie();
        object.assign(Role::Unborn);
        (self.accounts).count_deaths(Cohort::YOUNG, object.amount());
    }

    /// # Safety
    /// `object` must be a placeholder, whose value has just been written.
    pub unsafe fn fill_placeholder(&self, object: Object) {
        // SAFETY: the caller's promise.
        unsafe { object.come_alive() };
        (self.accounts).count_deaths(Cohort::YOUNG, Amount::ZERO - object.amount());
        self.accounts.spend(object.bytes());
    }
}

#[inline(always)]
fn is_unreferenced(object: Object) -> bool {
    object.count() == 0 && !object.is_held() && !object.has_weaks()
}
