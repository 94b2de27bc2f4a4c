//! Candidates: objects that lost a handle and lived. Every dead cycle can be reached from one.

use super::Heap;
use crate::heap::{Hold, Object, Role};

impl Heap {
    /// A watched object has lost a handle, and has others. Says whether it is the first new candidate
    /// in its span.
    #[inline(always)]
    pub fn nominate(&self, object: Object) -> bool {
        object.nominate();
        self.space.candidates.note_newest(object);
        self.space.candidates.insert(object)
    }

    /// Does what `nominate` does if the object is young and another is near, and says whether it did.
    #[inline(always)]
    pub(in crate::collector) fn try_nominate_fast(&self, object: Object) -> bool {
        let candidates = &self.space.candidates;
        // SAFETY: checked here.
        let has_card =
            object.is_young_in_a_page() && unsafe { candidates.try_insert_young(object) };
        if has_card {
            object.nominate();
            candidates.note_newest(object);
        }
        has_card
    }

    /// Ends the allowance, if the pacer has asked to be told of the next candidate.
    pub(in crate::collector) fn wake_pacer(&self) {
        if self.accounts.awaits_candidate.take() {
            self.accounts.set_allowance(0);
        }
    }

    /// Sees to it that an object that a collection could not prove alive is a candidate, with a card.
    #[inline(always)]
    pub(in crate::collector) fn keep_as_candidate(&self, object: Object) {
        if object.is_traceable() && object.is(Role::Watched) {
            object.nominate();
        }
        if object.is_candidate() {
            self.space.candidates.insert(object);
        }
    }

    /// Ends a collection's part in an object that it has not proved alive. A pin stays.
    ///
    /// # Safety
    /// Unless it is pinned, the caller must not use the object again.
    #[inline]
    pub(in crate::collector) unsafe fn let_go(&self, object: Object) {
        object.dismiss();
        self.keep_as_candidate(object);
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
