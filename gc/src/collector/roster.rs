//! The list of young suspects, which every program's `drop` pushes to.

use crate::heap::{Flags, Object, OutOfMemory, try_push};
use std::cell::UnsafeCell;

/// An object's scratch number hints at its index here, unless it has grown old since.
///
/// It has no `RefCell`, for speed. No method runs user code or lets a reference out.
pub(super) struct Roster(UnsafeCell<Vec<Object>>);

impl Roster {
    pub const fn new() -> Roster {
        Roster(UnsafeCell::new(Vec::new()))
    }

    /// `f` must not allocate, or reach this list again.
    #[inline(always)]
    fn with<R>(&self, f: impl FnOnce(&mut Vec<Object>) -> R) -> R {
        // SAFETY: only this file's closures get the reference, and none of them makes another.
        f(unsafe { &mut *self.0.get() })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.with(|list| list.len())
    }

    /// The suspect that has `depth` newer ones.
    pub fn peek(&self, depth: usize) -> Option<Object> {
        self.with(|list| list.iter().rev().nth(depth).copied())
    }

    pub fn replace(&self, new: Vec<Object>) -> Vec<Object> {
        self.with(|list| std::mem::replace(list, new))
    }

    /// Returns the object's index, or `None` if the list would have to grow.
    #[inline(always)]
    pub fn push_in_place(&self, object: Object) -> Option<u32> {
        self.with(|list| {
            let index = list.len();
            (index != list.capacity() && try_push(list, object).is_ok()).then_some(index as u32)
        })
    }

    pub fn push(&self, object: Object) -> Result<(), OutOfMemory> {
        let mut list = self.replace(Vec::new());
        object.set_scratch(list.len() as u32);
        let pushed = try_push(&mut list, object);
        self.replace(list);
        pushed
    }

    /// Takes a dying young object off the list, if its hint is right, so that its slot can be reused.
    #[inline(always)]
    pub fn unlist(&self, object: Object) -> bool {
        self.with(|list| {
            let index = object.scratch() as usize;
            if list.get(index) != Some(&object) {
                return false;
            }
            list.swap_remove(index);
            // An incremental pass may be using an old object's scratch number.
            if let Some(moved) = list.get(index).filter(|moved| !moved.has(Flags::OLD)) {
                moved.set_scratch(index as u32);
            }
            object.clear(Flags::LISTED);
            true
        })
    }
}
