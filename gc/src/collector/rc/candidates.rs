//! Candidates: objects that lost a handle and lived. Every dead cycle can be reached from one.

use super::Heap;
use crate::heap::{Age, Generation, Hold, Object, Placement, Queue, Role};

impl Heap {
    /// A watched object has lost a handle, and has others.
    #[inline]
    pub fn nominate(&self, object: Object) {
        if !object.is_steady() {
            object.nominate();
            self.space.candidates.enqueue(object);
            if self.accounts.awaits_candidate.get() {
                self.accounts.set_allowance(0);
            }
        }
    }

    /// Does what `nominate` does, if that is quick, and says whether it did.
    #[inline(always)]
    pub(in crate::collector) fn try_nominate_fast(&self, object: Object) -> bool {
        let candidates = &self.space.candidates;
        // SAFETY: checked here.
        let is_queued = unsafe {
            if object.is_in_a_page_and(Generation::Young) {
                candidates.try_enqueue_fast(object, Generation::Young)
            } else if object.is_steady() {
                return true;
            } else {
                object.is(Placement::Page) && candidates.try_enqueue_fast(object, Generation::Old)
            }
        };
        if is_queued {
            object.nominate();
        }
        is_queued
    }

    /// Ends a collection's part in an object that has survived it. It grows older, and is no candidate.
    #[inline(always)]
    pub(in crate::collector) fn spare(&self, object: Object) {
        object.dismiss();
        object.withdraw();
        self.age(object);
    }

    /// Leaves an object to the next full collection.
    #[inline(always)]
    pub(in crate::collector) fn park(&self, object: Object) {
        object.park();
        self.space.candidates.insert(object, Queue::Parked);
    }

    /// Parks a candidate without a look. It becomes old, so a fall in its count will bring one.
    #[inline(always)]
    pub(in crate::collector) fn park_unseen(&self, candidate: Object) {
        self.promote(candidate);
        candidate.dismiss();
        self.park(candidate);
    }

    #[inline(always)]
    fn age(&self, object: Object) {
        match object.is(Age::New) {
            true => object.grow_to(Age::Survivor),
            false => self.promote(object),
        }
    }

    /// Ends a collection's part in an object of which it has proved nothing, and makes a candidate of it.
    ///
    /// # Safety
    /// Unless it is pinned, the caller must not use the object again.
    #[inline]
    pub(in crate::collector) unsafe fn let_go(&self, object: Object) {
        object.dismiss();
        if object.is_traceable() {
            self.age(object);
            if object.is_watched() {
                object.nominate();
            }
            if object.is(Role::Candidate) {
                self.space.candidates.enqueue(object);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.free_if_zombie(object) };
    }

    /// Like `let_go`, and ends the pin if there is one.
    ///
    /// # Safety
    /// The caller's list must be the last that holds the object, and must not use it again.
    pub(in crate::collector) unsafe fn unpin_and_let_go(&self, object: Object) {
        if object.is(Hold::Pinned) {
            object.unpin();
        }
        // SAFETY: the caller's promise.
        unsafe { self.let_go(object) };
    }
}
