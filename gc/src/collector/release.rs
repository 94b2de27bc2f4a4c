//! What happens when a count reaches zero: dropping at a bounded depth, with panics held back.

use super::pile::Pile;
use super::{Heap, with_heap};
use crate::heap::{Flags, Object, Visitor};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;

/// Values drop inside one another, in `Rc`'s order, down to this depth. Deeper ones are queued.
pub(super) const MAX_DEPTH: u32 = 64;

/// An object with any of these needs more than a drop and a push on a free list.
pub(super) const UNUSUAL: Flags = Flags::PINS
    .with(Flags::DEAD)
    .with(Flags::SIDE)
    .with(Flags::SOLO)
    .with(Flags::OLD)
    .with(Flags::DEFERRABLE);

pub(super) type Panic = Box<dyn Any + Send>;

pub(super) struct Releases {
    pub depth: Cell<u32>,
    /// `MAX_DEPTH`, or zero when every release must take the slow path.
    pub fast_depth: Cell<u32>,
    /// Whether the outermost release has anything to do when its own value has dropped.
    pub unfinished: Cell<bool>,
    /// Objects at count zero that were too deep to drop.
    pub queue: RefCell<Pile<Object>>,
    /// Whether any object is flagged `STRANDED`.
    any_stranded: Cell<bool>,
    /// Objects at count zero that a pause had no work left for.
    pub backlog: RefCell<Pile<Object>>,
    /// How many more values the current pause may release. `None` if there is no bound.
    pub quota: Cell<Option<usize>>,
    pub first_panic: Cell<Option<Panic>>,
}

impl Releases {
    pub const fn new() -> Releases {
        Releases {
            depth: Cell::new(0),
            fast_depth: Cell::new(MAX_DEPTH),
            unfinished: Cell::new(false),
            queue: RefCell::new(Pile::new()),
            any_stranded: Cell::new(false),
            backlog: RefCell::new(Pile::new()),
            quota: Cell::new(None),
            first_panic: Cell::new(None),
        }
    }

    pub fn has_backlog(&self) -> bool {
        !self.backlog.borrow().is_empty()
    }

    fn is_over_quota(&self) -> bool {
        self.quota.get() == Some(0)
    }
}

/// Drops the value and frees the object. It is generic so that the drop is a direct call.
///
/// # Safety
/// `value` must be an object's value, whose last handle has just been uncounted.
#[inline(never)]
pub(crate) unsafe fn release<T: ?Sized>(value: NonNull<T>) {
    // SAFETY: the handle kept the slot in use.
    let object = unsafe { Object::of(value) };
    if object.has(UNUSUAL) {
        // SAFETY: the caller's promise.
        return unsafe { release_unusual(value) };
    }
    with_heap(|heap| {
        let releases = &heap.releases;
        let depth = releases.depth.get();
        if depth >= releases.fast_depth.get() {
            // SAFETY: the caller's promise.
            return unsafe { release_erased(object) };
        }
        if std::mem::needs_drop::<T>() {
            releases.depth.set(depth + 1);
            // SAFETY: the value is intact, and nothing points at the object.
            heap.guarded(|| unsafe { value.drop_in_place() });
            releases.depth.set(depth);
        }
        // SAFETY: it is in a page, with no side record; and nothing could come to point at it.
        unsafe { heap.space.free_slot(object) };
        if std::mem::needs_drop::<T>() && releases.unfinished.get() {
            heap.finish_if_outermost();
        }
    });
}

/// A young suspect needs only to leave its list to take the fast path.
///
/// # Safety
/// As for `release`.
#[inline(never)]
unsafe fn release_unusual<T: ?Sized>(value: NonNull<T>) {
    // SAFETY: the caller's promise.
    unsafe {
        let object = Object::of(value);
        let is_only_listed = object.flags() & UNUSUAL == Flags::LISTED;
        if is_only_listed && with_heap(|heap| heap.suspects.young.unlist(object)) {
            release(value);
        } else {
            release_erased(object);
        }
    }
}

/// # Safety
/// The object's last handle must have just been uncounted.
#[inline(never)]
pub(crate) unsafe fn release_erased(object: Object) {
    with_heap(|heap| {
        if object.has(Flags::DEAD) {
            // SAFETY: the caller's handle is gone.
            unsafe { heap.free_if_husk(object) };
        } else if !heap.put_off(object) {
            // SAFETY: the caller's promise.
            heap.nested(|| unsafe { heap.destroy(object) });
        }
        heap.tidy_if_exited();
    });
}

impl Heap {
    /// Queues a release that may not happen now, and says whether it did.
    #[inline]
    fn put_off(&self, object: Object) -> bool {
        let releases = &self.releases;
        let may_wait = object.has(Flags::DEFERRABLE) && releases.is_over_quota();
        if may_wait && releases.backlog.borrow_mut().push(object).is_ok() {
            return true;
        }
        if releases.depth.get() < MAX_DEPTH {
            return false;
        }
        releases.unfinished.set(true);
        if releases.queue.borrow_mut().push(object).is_err() {
            object.set(Flags::STRANDED);
            releases.any_stranded.set(true);
        }
        true
    }

    /// Runs `work`, which must not unwind, as one release: what it queues is dropped, and the first
    /// panic that it holds back resumes, when the outermost release ends.
    #[inline]
    pub fn nested(&self, work: impl FnOnce()) {
        let depth = self.releases.depth.get();
        self.releases.depth.set(depth + 1);
        work();
        self.releases.depth.set(depth);
        if self.releases.unfinished.get() {
            self.finish_if_outermost();
        }
    }

    #[cold]
    #[inline(never)]
    fn finish_if_outermost(&self) {
        if self.releases.depth.get() > 0 {
            return;
        }
        self.releases.depth.set(1);
        self.drain_queue();
        self.releases.depth.set(0);
        self.releases.unfinished.set(false);
        self.finalizers.renew_ration();
        if let Some(panic) = self.releases.first_panic.take() {
            self.tidy_if_exited();
            resume_unwind(panic);
        }
    }

    pub(super) fn drain_queue(&self) {
        let next = || self.releases.queue.borrow_mut().pop();
        let stranded = || self.releases.any_stranded.get().then(|| self.rescue())?;
        while let Some(object) = next().or_else(stranded) {
            // SAFETY: it was put off at count zero, where no handle can be made.
            unsafe { self.destroy(object) };
        }
    }

    /// Searches the heap for stranded objects. It queues those that fit, and returns one more.
    #[cold]
    fn rescue(&self) -> Option<Object> {
        let mut queue = self.releases.queue.borrow_mut();
        for object in self.space.slots().filter(|slot| slot.has(Flags::STRANDED)) {
            object.clear(Flags::STRANDED);
            if queue.push(object).is_err() {
                return Some(object);
            }
        }
        self.releases.any_stranded.set(false);
        queue.pop()
    }

    /// Releases what earlier pauses left, as far as the quota allows, and says whether that was all.
    pub(super) fn drain_backlog(&self) -> bool {
        let next = || self.releases.backlog.borrow_mut().pop();
        while !self.releases.is_over_quota() {
            let Some(object) = next() else { break };
            // SAFETY: it was put off at count zero, where no handle can be made.
            unsafe { self.destroy(object) };
            self.drain_queue();
        }
        !self.releases.has_backlog()
    }

    /// # Safety
    /// The object must be at count zero with its value intact, and in no queue.
    #[inline]
    unsafe fn destroy(&self, object: Object) {
        if object.has_finalizer() {
            // SAFETY: the caller's promise.
            return unsafe { self.finalize_unreferenced(object) };
        }
        self.suspects.unlist(object);
        match self.releases.quota.get() {
            None => {}
            Some(_) if object.has(Flags::PROMPT) => {}
            // SAFETY: the caller's promise.
            Some(0) => unsafe { self.let_fields_wait(object) },
            Some(left) => self.releases.quota.set(Some(left - 1)),
        }
        // SAFETY: no handle can reach the value, which is dropped once and then buried.
        unsafe {
            self.drop_value(object);
            self.bury(object);
        }
    }

    /// Lets a later pause release what the value holds.
    ///
    /// # Safety
    /// The value must be intact, and not borrowed.
    #[cold]
    unsafe fn let_fields_wait(&self, object: Object) {
        let mut visitor = Visitor::new();
        // SAFETY: the caller's promise.
        let trace = |visitor: &mut Visitor| unsafe { object.trace_value(visitor) };
        // With no memory for the list, the fields do not wait.
        self.guarded(|| _ = visitor.gather(trace));
        for field in visitor.edges.iter() {
            field.set(Flags::DEFERRABLE);
        }
    }

    /// Drops the value and the `WeakMap` entries that it is the key of. It does not unwind.
    ///
    /// # Safety
    /// The value must be intact and out of every handle's reach, and is not to be used again.
    #[inline(always)]
    pub(super) unsafe fn drop_value(&self, object: Object) {
        if object.has(Flags::SIDE) {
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
        self.nested(|| {
            let finalizer = object.take_finalizer();
            self.guarded(|| drop(finalizer));
            self.sever_entries(object);
            self.suspects.unlist(object);
            // SAFETY: the value is gone, and at count zero nothing else ends the object.
            unsafe { self.bury(object) };
        });
        self.tidy_if_exited();
    }

    /// Runs user code, and holds back its panic so that every other value still drops.
    #[inline(always)]
    pub(super) fn guarded(&self, user_code: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(user_code)) {
            self.hold_back(panic);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn hold_back(&self, panic: Panic) {
        let first = self.releases.first_panic.take();
        if first.is_none() && !std::thread::panicking() && !self.is_exiting() {
            self.releases.first_panic.set(Some(panic));
            self.releases.unfinished.set(true);
        } else {
            self.releases.first_panic.set(first);
            discard(panic);
        }
    }
}

/// A payload's own `Drop` may panic too, and so may the next one's.
fn discard(panic: Panic) {
    let drop_payload = |panic: Panic| catch_unwind(AssertUnwindSafe(|| drop(panic)));
    if let Err(third) = drop_payload(panic).or_else(drop_payload) {
        std::mem::forget(third);
    }
}
