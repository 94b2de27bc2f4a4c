//! Suspects: objects that lost a handle and lived. All garbage can be reached from one.

use super::pile::Pile;
use super::{Heap, with_heap};
use crate::heap::{Flags, Object, try_push};
use std::cell::{Cell, RefCell};

/// Each listed object is in exactly one list, here or in the collector.
pub(super) struct Suspects {
    /// An object's scratch number hints at its index here, unless it has grown old since.
    pub young: RefCell<Vec<Object>>,
    pub old: RefCell<Pile<Object>>,
    /// A suspect went unlisted for want of memory, so the next full collection suspects everything.
    pub lost: Cell<bool>,
}

/// Tells the collector that a handle to an object that is not quiet has dropped, and others remain.
#[inline(never)]
pub(crate) fn handle_dropped(object: Object) {
    with_heap(|heap| {
        if !object.has(Flags::LISTED | Flags::OLD) {
            let mut young = heap.suspects.young.borrow_mut();
            if young.len() < young.capacity() {
                // A second handle existed, so any `&mut` through the first has ended.
                object.change(Flags::LENT, Flags::LISTED | Flags::QUIET);
                object.set_scratch(young.len() as u32);
                return young.push(object);
            }
        }
        heap.handle_dropped_slow(object);
    });
}

impl Suspects {
    pub const fn new() -> Suspects {
        Suspects {
            young: RefCell::new(Vec::new()),
            old: RefCell::new(Pile::new()),
            lost: Cell::new(false),
        }
    }

    pub fn any_old(&self) -> bool {
        !self.old.borrow().is_empty() || self.lost.get()
    }

    pub fn any_young(&self) -> bool {
        !self.young.borrow().is_empty()
    }

    /// Makes a suspect of an object that the collector could not prove alive.
    #[inline]
    pub fn add(&self, object: Object) {
        if object.is_traceable() && !object.has(Flags::QUIET) {
            self.list(object);
        }
    }

    #[inline]
    fn list(&self, object: Object) {
        if object.has(Flags::LISTED) {
            return object.set(Flags::QUIET);
        }
        let pushed = if object.has(Flags::OLD) {
            self.old.borrow_mut().push(object)
        } else {
            let mut young = self.young.borrow_mut();
            object.set_scratch(young.len() as u32);
            try_push(&mut young, object)
        };
        match pushed {
            Ok(()) => object.set(Flags::LISTED | Flags::QUIET),
            Err(_) => self.lost.set(true),
        }
    }

    /// Takes a dying young object off the list, if its hint is right, so that its slot can be reused.
    #[inline]
    pub fn unlist(&self, object: Object) -> bool {
        let mut young = self.young.borrow_mut();
        let index = object.scratch() as usize;
        if young.get(index) != Some(&object) {
            return false;
        }
        young.swap_remove(index);
        // An incremental pass may be using an old object's scratch number.
        if let Some(moved) = young.get(index).filter(|moved| !moved.has(Flags::OLD)) {
            moved.set_scratch(index as u32);
        }
        object.clear(Flags::LISTED);
        true
    }
}

impl Heap {
    #[inline(never)]
    fn handle_dropped_slow(&self, object: Object) {
        object.clear(Flags::LENT);
        self.suspects.list(object);
        self.tidy_if_exited();
    }

    /// Clears the flags of a suspect that has left its list. Returns it if it can be traced.
    #[inline(always)]
    pub(super) fn take_suspect(&self, object: Object) -> Option<Object> {
        if object.has(Flags::DEAD) {
            object.clear(Flags::LISTED);
            // SAFETY: the list's claim has ended, and the object is not returned.
            unsafe { self.free_if_husk(object) };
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
        object.clear(Flags::HELD | Flags::MEMBER | Flags::MARKED | Flags::TANGLED);
        self.suspects.add(object);
        // SAFETY: the caller's promise.
        unsafe { self.free_if_husk(object) };
    }

    /// Frees the slots that only the lists of suspects still point at.
    pub(super) fn purge_suspects(&self) {
        let (young, mut old) = (self.suspects.young.take(), self.suspects.old.take());
        young
            .into_iter()
            .chain(old.drain())
            .for_each(|object| self.relist(object));
    }

    pub(super) fn recover_lost_suspects(&self) {
        if self.suspects.lost.take() {
            self.space
                .live_objects()
                .for_each(|object| self.suspects.add(object));
        }
    }
}
