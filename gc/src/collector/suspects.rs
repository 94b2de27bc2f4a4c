//! Suspects: objects that lost a handle and lived. All garbage can be reached from one.

use super::pile::Pile;
use super::roster::Roster;
use super::{Heap, with_heap};
use crate::heap::{Flags, Object, SCRATCH_LIMIT};
use std::cell::{Cell, RefCell};

/// Each listed object is in exactly one list, here or in the collector.
pub(super) struct Suspects {
    pub young: Roster,
    pub old: RefCell<Pile<Object>>,
    /// A suspect went unlisted for want of memory, so the next full collection suspects everything.
    pub lost: Cell<bool>,
}

/// Tells the collector that a handle to an object that is not quiet has dropped, and others remain.
#[inline(never)]
pub(crate) fn handle_dropped(object: Object) {
    with_heap(|heap| {
        if !object.has(Flags::LISTED | Flags::OLD) {
            if let Some(index) = heap.suspects.young.push_in_place(object) {
                // A second handle existed, so any `&mut` through the first has ended.
                return object.restate(Flags::LENT, Flags::LISTED | Flags::QUIET, index);
            }
        }
        handle_dropped_slow(object);
    });
}

#[inline(never)]
fn handle_dropped_slow(object: Object) {
    with_heap(|heap| {
        object.clear(Flags::LENT);
        heap.suspects.list(object);
        heap.tidy_if_exited();
    });
}

/// Notes where an old suspect is in its list, unless a collection is using its scratch number.
#[inline]
fn hint_index(suspect: Object, index: usize) {
    if !suspect.has(Flags::HELD | Flags::MEMBER) {
        suspect.set_scratch(index as u32);
    }
}

impl Suspects {
    pub const fn new() -> Suspects {
        Suspects {
            young: Roster::new(),
            old: RefCell::new(Pile::new()),
            lost: Cell::new(false),
        }
    }

    pub fn any_old(&self) -> bool {
        !self.old.borrow().is_empty() || self.lost.get()
    }

    pub fn any_young(&self) -> bool {
        self.young.len() > 0
    }

    /// Makes a suspect of an object that the collector could not prove alive.
    #[inline]
    pub fn add(&self, object: Object) {
        if object.is_traceable() && !object.has(Flags::QUIET) {
            self.list(object);
        }
    }

    /// Lets the slot of a dying object be reused before the next collection.
    #[inline]
    pub fn unlist(&self, object: Object) {
        match (object.has(Flags::LISTED), object.has(Flags::OLD)) {
            (true, false) => _ = self.young.unlist(object),
            (true, true) => self.unlist_old(object),
            (false, _) => {}
        }
    }

    /// Its scratch number is a hint of its index, which is checked. Only the newest are looked for.
    fn unlist_old(&self, object: Object) {
        let mut old = self.old.borrow_mut();
        let top = old.len().wrapping_sub(1);
        let depth = top.wrapping_sub(object.scratch() as usize) % SCRATCH_LIMIT as usize;
        if old.peek(depth) == Some(object) {
            if let Some(moved) = old.swap_remove(top - depth) {
                hint_index(moved, top - depth);
            }
            object.clear(Flags::LISTED);
        }
    }

    #[inline]
    fn list(&self, object: Object) {
        if object.has(Flags::LISTED) {
            return object.set(Flags::QUIET);
        }
        let pushed = if object.has(Flags::OLD) {
            let mut old = self.old.borrow_mut();
            hint_index(object, old.len());
            old.push(object)
        } else {
            self.young.push(object)
        };
        match pushed {
            Ok(()) => object.set(Flags::LISTED | Flags::QUIET),
            Err(_) => self.lost.set(true),
        }
    }
}

impl Heap {
    /// Clears the flags of a suspect that has left its list. Returns it if it can be traced.
    #[inline(always)]
    pub(super) fn take_suspect(&self, object: Object) -> Option<Object> {
        if object.has(Flags::DEAD) {
            object.clear(Flags::LISTED);
            if object.count() == 0 {
                // SAFETY: the list's claim has ended, and the object is not returned.
                unsafe { self.free_if_husk(object) };
            }
            return None;
        }
        object.clear(Flags::LISTED | Flags::QUIET);
        object.is_traceable().then_some(object)
    }

    /// Puts a suspect that has left its list into the one for its age.
    pub(super) fn relist(&self, object: Object) {
        if let Some(object) = self.take_suspect(object) {
            self.suspects.add(object);
        }
    }

    /// Ends the collector's hold on an object that it has not proved alive.
    ///
    /// # Safety
    /// The caller's list must be the one that holds it, and must not use it again.
    #[inline]
    pub(super) unsafe fn let_go(&self, object: Object) {
        object.clear(Flags::HELD | Flags::MEMBER | Flags::MARKED | Flags::TANGLED | Flags::PROMPT);
        self.suspects.add(object);
        // SAFETY: the caller's promise.
        unsafe { self.free_if_husk(object) };
    }

    pub(super) fn recover_lost_suspects(&self) {
        if self.suspects.lost.take() {
            self.space
                .live_objects()
                .for_each(|object| self.suspects.add(object));
        }
    }
}
