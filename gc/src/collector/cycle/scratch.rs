//! Each object's scratch number: a count of edges, or a position on the search's path.
//!
//! A small one is in the header. A large one is in a table that mirrors that part of memory, so that
//! any number costs constant time.

use crate::heap::{AddressHash, Fallible, Object, OutOfMemory, SCRATCH_LIMIT, try_reserve};
use std::collections::HashMap;

/// No two headers are nearer than this.
const GRAIN: usize = 16;
const NUMBERS_PER_BLOCK: usize = 1024;

#[derive(Default)]
pub(in crate::collector) struct Scratch {
    /// The numbers for each block of addresses.
    blocks: HashMap<usize, Vec<u32>, AddressHash>,
}

/// The object's block, and its place in it.
fn locate(object: Object) -> (usize, usize) {
    let grain = object.id().address() / GRAIN;
    (grain / NUMBERS_PER_BLOCK, grain % NUMBERS_PER_BLOCK)
}

impl Scratch {
    #[inline(always)]
    pub fn get(&self, object: Object) -> u32 {
        match object.scratch() {
            SCRATCH_LIMIT => self.get_large(object),
            small => small,
        }
    }

    /// Whether an edge has been counted for each of the object's handles.
    #[inline(always)]
    pub fn has_all_edges(&self, object: Object) -> bool {
        // The first test spares the table. It also passes an object that has exactly `SCRATCH_LIMIT` handles
        // and more edges than that, which only a wrong `Trace` or a stale guess can give it.
        object.scratch() == object.count() || self.get(object) == object.count()
    }

    #[inline(never)]
    fn get_large(&self, object: Object) -> u32 {
        let (block, place) = locate(object);
        self.blocks[&block][place]
    }

    #[inline(always)]
    pub fn set(&mut self, object: Object, number: u32) -> Fallible {
        if number >= SCRATCH_LIMIT {
            *self.large(object)? = number;
        }
        object.set_scratch(number.min(SCRATCH_LIMIT));
        Ok(())
    }

    #[inline(always)]
    pub fn add_edge(&mut self, target: Object) -> Fallible {
        match target.try_count_edge() {
            true => Ok(()),
            false => self.add_edge_to_many(target),
        }
    }

    #[inline(never)]
    fn add_edge_to_many(&mut self, target: Object) -> Fallible {
        match target.scratch() {
            SCRATCH_LIMIT => self.large(target).map(|n| *n = n.saturating_add(1)),
            small => self.set(target, small + 1),
        }
    }

    /// Frees the table. No object may be using it.
    #[inline]
    pub fn clear(&mut self) {
        if self.blocks.capacity() > 0 {
            *self = Scratch::default();
        }
    }

    fn large(&mut self, object: Object) -> Fallible<&mut u32> {
        let (block, place) = locate(object);
        self.blocks.try_reserve(1).map_err(|_| OutOfMemory)?;
        let numbers = self.blocks.entry(block).or_default();
        if numbers.is_empty() {
            try_reserve(numbers, NUMBERS_PER_BLOCK)?;
            numbers.resize(NUMBERS_PER_BLOCK, 0);
        }
        Ok(&mut numbers[place])
    }
}
