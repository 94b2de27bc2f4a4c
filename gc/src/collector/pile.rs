//! A stack that grows without copying, so that no push in a pause takes time in its length.

use crate::heap::{OutOfMemory, try_push};
use std::mem;

const SEGMENT: usize = 4096;

pub(super) struct Pile<T> {
    /// Each holds exactly `SEGMENT` items.
    full: Vec<Vec<T>>,
    top: Vec<T>,
    /// Kept so that pushing and popping across a boundary does not allocate each time.
    spare: Vec<T>,
}

impl<T: Copy> Pile<T> {
    pub const fn new() -> Self {
        Pile {
            full: Vec::new(),
            top: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Takes room for a few items, if there is memory for it.
    pub fn reserve(&mut self, items: usize) {
        let _only_a_precaution = self.top.try_reserve(items);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.full.len() * SEGMENT + self.top.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.top.is_empty() && self.full.is_empty()
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        if self.top.len() == SEGMENT {
            self.start_segment()?;
        }
        try_push(&mut self.top, item)
    }

    #[cold]
    fn start_segment(&mut self) -> Result<(), OutOfMemory> {
        self.full.try_reserve(1).map_err(|_| OutOfMemory)?;
        self.spare
            .try_reserve_exact(SEGMENT)
            .map_err(|_| OutOfMemory)?;
        self.full
            .push(mem::replace(&mut self.top, mem::take(&mut self.spare)));
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        if self.top.is_empty() {
            self.spare = mem::replace(&mut self.top, self.full.pop()?);
        }
        self.top.pop()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        match self.full.get(index / SEGMENT) {
            Some(segment) => segment.get(index % SEGMENT).copied(),
            None => self.top.get(index - self.full.len() * SEGMENT).copied(),
        }
    }

    /// Puts the top item in the place of the one at `index`, and returns it, unless they are the same.
    #[inline]
    pub fn swap_remove(&mut self, index: usize) -> Option<T> {
        let top = self.pop()?;
        let below_top = self.full.len() * SEGMENT;
        let place = match self.full.get_mut(index / SEGMENT) {
            Some(segment) => segment.get_mut(index % SEGMENT),
            None => self.top.get_mut(index - below_top),
        };
        *place? = top;
        Some(top)
    }

    /// The item that has `depth` others above it.
    #[inline]
    pub fn peek(&self, depth: usize) -> Option<T> {
        self.get(self.len().checked_sub(depth + 1)?)
    }

    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.pop())
    }
}

impl<T: Copy> Default for Pile<T> {
    fn default() -> Self {
        Pile::new()
    }
}
