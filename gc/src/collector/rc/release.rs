//! What happens when a count reaches zero: dropping at a bounded depth.
//!
//! Each value drops *inside a release*: with `depth` above zero, so that what it queues and the panics
//! that it holds back are left to the outermost one. The runtime starts and ends that.

use super::{Heap, Panic, SegmentedStack, Waiting, abort_on_panic};
use crate::heap::{Cohort, Extent, Fallible, Link, Object, OnDrop, Role, Visitor};
use std::cell::{Cell, RefCell};
use std::mem::needs_drop;
use std::ptr::NonNull;

/// Values drop inside one another, in `Rc`'s order, down to this depth. Deeper ones are queued.
pub(in crate::collector) const MAX_DEPTH: u32 = 64;

pub(in crate::collector) struct Releases {
    pub depth: Cell<u32>,
    /// `MAX_DEPTH`, or zero when every release must take the slow path.
    pub fast_depth: Cell<u32>,
    /// Whether the outermost release has anything to do when its own value has dropped.
    pub unfinished: Cell<bool>,
    /// Objects at count zero, with their values intact. Those above the backlog were too deep to drop.
    pub queue: RefCell<SegmentedStack<Object>>,
    /// How many objects, at the bottom of the queue, wait for a later pause.
    pub backlog: Cell<usize>,
    /// Whether any object is `Role::Stranded`: too deep to drop, when the queue had no memory to grow.
    any_stranded: Cell<bool>,
    /// The first panic that was caught. It resumes when the outermost release, or the pause, ends.
    pub first_panic: Cell<Option<Panic>>,
    /// Set at thread exit, when nothing could catch a panic.
    pub discards_panics: Cell<bool>,
}

impl Releases {
    pub const fn new() -> Releases {
        Releases {
            depth: Cell::new(0),
            fast_depth: Cell::new(MAX_DEPTH),
            unfinished: Cell::new(false),
            queue: RefCell::new(SegmentedStack::new()),
            backlog: Cell::new(0),
            any_stranded: Cell::new(false),
            first_panic: Cell::new(None),
            discards_panics: Cell::new(false),
        }
    }
}

impl Heap {
    /// Drops the value with a direct call, if nothing else must happen first, and says whether it did. The caller
    /// must then free the slot, with `try_free_fast` or `bury`.
    ///
    /// # Safety
    /// `value` must be an object's value, whose last handle has just been uncounted.
    #[inline(always)]
    pub(in crate::collector) unsafe fn try_drop_fast<T: ?Sized>(&self, value: NonNull<T>) -> bool {
        // SAFETY: the handle kept the slot in use.
        let object = unsafe { Object::of(value) };
        let depth = &self.releases.depth;
        if !object.has_plain_release() || depth.get() >= self.releases.fast_depth.get() {
            return false;
        }
        if needs_drop::<T>() {
            depth.set(depth.get() + 1);
            // SAFETY: the value is intact, and at count zero no handle can be made.
            self.guarded(|| unsafe { value.drop_in_place() });
            depth.set(depth.get() - 1);
        }
        true
    }

    /// Frees the slot if it is of this cohort and that takes only a push on a free list. Says whether it did.
    ///
    /// # Safety
    /// `try_drop_fast` must have just dropped the value.
    #[inline(always)]
    pub(in crate::collector) unsafe fn try_free_fast(
        &self,
        object: Object,
        cohort: Cohort,
    ) -> bool {
        // SAFETY: the value is gone, and the state says that nothing points at the slot.
        let freed =
            (object.has_plain_slot(cohort)).then(|| unsafe { self.space.try_free_slot(object) });
        (freed.flatten())
            .inspect(|&freed| self.accounts.count_deaths(cohort, freed))
            .is_some()
    }

    /// Runs `work`, which must not unwind, one level deeper.
    #[inline(always)]
    pub(in crate::collector) fn nested(&self, work: impl FnOnce()) {
        let depth = self.releases.depth.get();
        self.releases.depth.set(depth + 1);
        abort_on_panic(work);
        self.releases.depth.set(depth);
    }

    /// Runs `work`, which calls `trace`, so deep that every release is queued. Only a panic hook can
    /// cause one, and it must not free what is being traced.
    #[inline(always)]
    pub(in crate::collector) fn tracing<R>(&self, work: impl FnOnce() -> R) -> R {
        let depth = self.releases.depth.replace(MAX_DEPTH);
        let _restore = OnDrop(|| self.releases.depth.set(depth));
        work()
    }

    /// Traces one object, outside any count.
    ///
    /// # Safety
    /// The value must be initialised, not dropped, and not mutably borrowed.
    #[inline]
    pub unsafe fn trace_alone(&self, object: Object, visitor: &mut Visitor) -> Fallible<Extent> {
        // SAFETY: the caller's promise.
        self.tracing(|| visitor.gather(|visitor| unsafe { object.trace_value(visitor) }))
    }

    /// Drops the value and frees the object, now or later.
    ///
    /// # Safety
    /// The object's last handle must have just been uncounted.
    #[inline]
    pub(in crate::collector) unsafe fn release(&self, object: Object) {
        if object.is_dead() {
            // SAFETY: the caller's handle is gone.
            unsafe { self.free_if_zombie(object) };
        } else if self.deferral.is_spent() && self.try_defer(object) {
        } else if self.releases.depth.get() < MAX_DEPTH {
            // SAFETY: the caller's promise.
            self.nested(|| unsafe { self.destroy(object) });
        } else {
            self.enqueue(object);
        }
    }

    fn enqueue(&self, object: Object) {
        self.releases.unfinished.set(true);
        if self.releases.queue.borrow_mut().push(object).is_err() {
            object.strand();
            self.releases.any_stranded.set(true);
        }
    }

    /// # Safety
    /// The caller must own a count on the object, and gives it up.
    pub(super) unsafe fn drop_handle(&self, object: Object) {
        if object.decrement() == 0 {
            // SAFETY: that was the last handle.
            unsafe { self.release(object) };
        } else if object.is_watched() {
            self.nominate(object);
        }
    }

    /// Drops everything in the queue but the backlog.
    pub(in crate::collector) fn drain_queue(&self) {
        let backlog = &self.releases.backlog;
        let next = || self.releases.queue.borrow_mut().pop_above(backlog.get());
        let stranded = || self.releases.any_stranded.get().then(|| self.rescue())?;
        while let Some(object) = next().or_else(stranded) {
            // SAFETY: it was put off at count zero, where no handle can be made.
            abort_on_panic(|| unsafe { self.destroy(object) });
        }
    }

    /// Searches the heap for stranded objects. It queues those that fit, and returns one more.
    #[cold]
    fn rescue(&self) -> Option<Object> {
        let mut queue = self.releases.queue.borrow_mut();
        for object in self.space.slots().filter(|slot| slot.is(Role::Stranded)) {
            object.rescue();
            if queue.push(object).is_err() {
                return Some(object);
            }
        }
        self.releases.any_stranded.set(false);
        queue.pop_above(self.releases.backlog.get())
    }

    /// # Safety
    /// The object must be at count zero with its value intact, and in no queue.
    #[inline]
    pub(super) unsafe fn destroy(&self, object: Object) {
        let outer = self.deferral.waiting.replace(Waiting::Listed);
        // SAFETY: no handle can reach the value, which is dropped once and then buried.
        unsafe {
            if object.has_finalizer() {
                self.finalize_unreferenced(object);
            } else {
                if self.deferral.is_bounded() {
                    self.deferral.waiting.set(self.charge_release(object));
                }
                self.drop_value(object);
                self.bury(object);
            }
        }
        self.deferral.waiting.set(outer);
    }

    /// Drops the value and the `WeakMap` entries that it is the key of. It does not unwind.
    ///
    /// # Safety
    /// The value must be intact and out of every handle's reach, and is not to be used again.
    #[inline(always)]
    pub(in crate::collector) unsafe fn drop_value(&self, object: Object) {
        if !object.is(Link::Vtable) {
            self.sever_entries(object);
        }
        // SAFETY: the caller's promise.
        self.guarded(|| unsafe { object.drop_value() });
    }

    /// Ends an object whose value has been moved out, and cancels its finalizer.
    ///
    /// # Safety
    /// The caller must own the object's only count, and gives it up.
    pub unsafe fn release_moved(&self, object: Object) {
        object.set_count(0);
        self.drop_attachments(object);
        // SAFETY: the value is gone, and at count zero nothing else ends the object.
        unsafe { self.bury(object) };
    }

    /// Cancels the finalizer of an object that has no value, and drops its `WeakMap` entries.
    pub fn drop_attachments(&self, object: Object) {
        let finalizer = object.take_finalizer();
        self.guarded(|| drop(finalizer));
        self.sever_entries(object);
    }

    /// Takes a `WeakMap` entry from its key and its map, and gives up both their counts.
    pub fn unlink_entry(&self, entry: Object) {
        if entry.unlink() {
            entry.decrement();
            // SAFETY: a linked entry has two counts, and this is the second.
            unsafe { self.drop_handle(entry) };
        }
    }

    /// Ends a dying object's part in any `WeakMap`, as an entry or as a key.
    #[inline(never)]
    fn sever_entries(&self, object: Object) {
        self.unlink_entry(object);
        while let Some(entry) = object.keyed_entries().next() {
            self.unlink_entry(entry);
        }
    }
}
