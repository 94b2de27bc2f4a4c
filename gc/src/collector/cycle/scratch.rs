//! Each object's scratch number: a count of edges, or a position on the search's path.
//!
//! A small one is in the header. A large one is in a table that mirrors that part of memory, so that
//! any number costs constant time.

use crate::heap::{AddressHash, Object, OutOfMemory, SCRATCH_LIMIT, try_reserve};
use std::collections::HashMap;

/// No two headers are nearer than this.
const GRAIN: usize = 16;
const NUMBERS_PER_BLOCK: usize = 1024;

pub(in crate::collector) struct Scratch {
    /// For each block of addresses, where its numbers start.
    blocks: HashMap<usize, usize, AddressHash>,
    numbers: Vec<u32>,
}

/// The object's block, and its place in it.
fn locate(object: Object) -> (usize, usize) {
    let grain = object.id().address() / GRAIN;
    (grain / NUMBERS_PER_BLOCK, grain % NUMBERS_PER_BLOCK)
}

impl Scratch {
    pub const fn new() -> Scratch {
        Scratch {
            blocks: HashMap::with_hasher(AddressHash::new()),
            numbers: Vec::new(),
        }
    }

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
        self.numbers[self.blocks[&block] + place]
    }

    #[inline(always)]
    pub fn set(&mut self, object: Object, number: u32) -> Result<(), OutOfMemory> {
        if number >= SCRATCH_LIMIT {
            *self.large(object)? = number;
        }
        object.set_scratch(number.min(SCRATCH_LIMIT));
        Ok(())
    }

    #[inline(always)]
    pub fn add_edge(&mut self, target: Object) -> Result<(), OutOfMemory> {
        match target.try_count_edge() {
            true => Ok(()),
            false => self.add_edge_to_many(target),
        }
    }

    #[inline(never)]
    fn add_edge_to_many(&mut self, target: Object) -> Result<(), OutOfMemory> {
        match target.scratch() {
            SCRATCH_LIMIT => self
                .large(target)
                .map(|edges| *edges = edges.saturating_add(1)),
            small => self.set(target, small + 1),
        }
    }

    /// Frees the table. No object may be using it.
    #[inline]
    pub fn clear(&mut self) {
        if !self.numbers.is_empty() {
            *self = Scratch::new();
        }
    }

    fn large(&mut self, object: Object) -> Result<&mut u32, OutOfMemory> {
        let (block, place) = locate(object);
        let start = match self.blocks.get(&block) {
            Some(&start) => start,
            None => self.add_block(block)?,
        };
        Ok(&mut self.numbers[start + place])
    }

    #[cold]
    fn add_block(&mut self, block: usize) -> Result<usize, OutOfMemory> {
        let start = self.numbers.len();
        self.blocks.try_reserve(1).map_err(|_| OutOfMemory)?;
        try_reserve(&mut self.numbers, NUMBERS_PER_BLOCK)?;
        self.numbers.resize(start + NUMBERS_PER_BLOCK, 0);
        self.blocks.insert(block, start);
        Ok(start)
    }
}
