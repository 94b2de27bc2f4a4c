//! A stack that grows without copying, so that no push in a pause takes time in its length.

use crate::heap::{Fallible, push_reserved, try_reserve};
use std::mem;

/// It is small in unit tests under Miri, so that they cross from one segment to the next.
const SEGMENT: usize = if cfg!(all(test, miri)) { 8 } else { 4096 };

pub(in crate::collector) struct SegmentedStack<T> {
    /// Each holds exactly `SEGMENT` items.
    full: Vec<Vec<T>>,
    top: Vec<T>,
    /// Kept so that pushing and popping across a boundary does not allocate each time.
    spare: Vec<T>,
}

impl<T: Copy> SegmentedStack<T> {
    pub const fn new() -> Self {
        SegmentedStack {
            full: Vec::new(),
            top: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Takes room for a few items, and says whether there was memory for it.
    pub fn reserve(&mut self, items: usize) -> bool {
        self.top.try_reserve(items).is_ok()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.full.len() * SEGMENT + self.top.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.top.is_empty() && self.full.is_empty()
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Fallible {
        if self.top.len() == self.top.capacity().min(SEGMENT) {
            self.make_room()?;
        }
        // SAFETY: it has just been given room, if it had none.
        unsafe { push_reserved(&mut self.top, item) };
        Ok(())
    }

    #[cold]
    fn make_room(&mut self) -> Fallible {
        if self.top.len() < SEGMENT {
            return try_reserve(&mut self.top, 1);
        }
        try_reserve(&mut self.full, 1)?;
        try_reserve(&mut self.spare, SEGMENT)?;
        (self.full).push(mem::replace(&mut self.top, mem::take(&mut self.spare)));
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.top.pop().or_else(|| self.step_down()?.pop())
    }

    /// Pops, unless that would leave fewer than `floor` items.
    #[inline(always)]
    pub fn pop_above(&mut self, floor: usize) -> Option<T> {
        (self.len() > floor).then(|| self.pop())?
    }

    /// Puts `item` at `index`, which is at most the length. What was there moves to the top.
    pub fn push_at(&mut self, index: usize, item: T) -> Fallible {
        self.push(self.get(index).unwrap_or(item))?;
        let segment = self.full.get_mut(index / SEGMENT).unwrap_or(&mut self.top);
        segment[index % SEGMENT] = item;
        Ok(())
    }

    /// Replaces an empty top segment with the one below, if there is one.
    #[cold]
    fn step_down(&mut self) -> Option<&mut Vec<T>> {
        self.spare = mem::replace(&mut self.top, self.full.pop()?);
        Some(&mut self.top)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        match self.full.get(index / SEGMENT) {
            Some(segment) => segment.get(index % SEGMENT).copied(),
            None => self.top.get(index - self.full.len() * SEGMENT).copied(),
        }
    }

    #[inline]
    pub fn top(&self) -> Option<T> {
        (self.top.last().or_else(|| self.full.last()?.last())).copied()
    }

    #[inline]
    pub fn top_mut(&mut self) -> Option<&mut T> {
        (self.top.last_mut()).or_else(|| self.full.last_mut()?.last_mut())
    }

    /// It keeps the room of two segments at most.
    pub fn clear(&mut self) {
        self.full.clear();
        self.top.clear();
    }

    /// Up to `most` of the top items. It is empty only if the stack is.
    #[inline(always)]
    pub fn top_slice(&mut self, most: usize) -> &[T] {
        if self.top.is_empty() && !self.full.is_empty() {
            self.step_down();
        }
        &self.top[self.top.len().saturating_sub(most)..]
    }

    /// Removes the first `count` of the `length` items that `top_slice` gave.
    #[inline(always)]
    pub fn remove_from_top(&mut self, length: usize, count: usize) {
        let start = self.top.len() - length;
        match count == length {
            true => self.top.truncate(start),
            false => drop(self.top.drain(start..start + count)),
        }
    }

    /// The item that has `depth` others above it, if that is in the top segment.
    #[inline]
    pub fn peek_near(&self, depth: usize) -> Option<T> {
        self.top.iter().rev().nth(depth).copied()
    }

    #[cfg(gc_verify)]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.full.iter().flatten().chain(&self.top).copied()
    }

    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.pop())
    }
}

impl<T: Copy> Default for SegmentedStack<T> {
    fn default() -> Self {
        SegmentedStack::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_acts_as_a_vec_across_segments() {
        let (mut stack, mut vec) = (SegmentedStack::new(), Vec::new());
        for (pushes, pops) in [
            (SEGMENT, 1),
            (2, 2),
            (2 * SEGMENT, SEGMENT + 5),
            (0, 3 * SEGMENT),
        ] {
            for _ in 0..pushes {
                stack.push(vec.len()).unwrap();
                vec.push(vec.len());
            }
            let (middle, top) = (vec.len() / 2, vec.len());
            stack.push_at(middle, top).unwrap();
            vec.push(top);
            vec.swap(middle, top);
            assert_eq!(stack.pop_above(vec.len()), None);
            (0..pops).for_each(|_| assert_eq!(stack.pop(), vec.pop()));
            assert_eq!((stack.len(), stack.top()), (vec.len(), vec.last().copied()));
            assert!((0..=vec.len()).all(|index| stack.get(index) == vec.get(index).copied()));
        }
    }
}
