//! What a workload may ask of a contender.

use std::cell::Cell;

/// A contender's heap, with the roots that outlive a batch.
pub trait Heap: Default {
    /// Whether dead cycles are ever freed.
    const COLLECTS_CYCLES: bool;

    /// Runs `batch`, and then whatever collection the contender expects its user to call for.
    fn mutate(&mut self, batch: impl Batch) -> u64;

    /// Drops the roots, and frees all that the contender can.
    fn reclaim(self);
}

/// A closure that is generic over the mutator, whose type gc-arena brands anew for each call.
pub trait Batch {
    /// Returns a checksum.
    fn run(self, mutator: &mut impl Mutator) -> u64;
}

/// A `Vec` of nodes among the roots.
#[derive(Clone, Copy)]
pub enum Shelf {
    Graph,
    Table,
}

/// How many cycles with buffers [`Mutator::keep_buffer`] can hold.
pub const BUFFER_SLOTS: usize = 16;

/// Makes, links and reads objects. Each associated type is the contender's pointer to one.
pub trait Mutator {
    /// Has two children or none.
    type Tree;
    /// Has a value, a mutable link `next` and a fixed link `other`.
    type Node: Clone;
    /// Has a value, a link to its parent and a `Vec` of children.
    type Element;
    /// Has a mutable link and a `Vec<u8>`.
    type Buffer;

    fn tree(&self, left: Option<Self::Tree>, right: Option<Self::Tree>) -> Self::Tree;
    fn subtrees(tree: &Self::Tree) -> Option<(&Self::Tree, &Self::Tree)>;
    fn keep_tree(&mut self, tree: Self::Tree);
    fn kept_tree(&self) -> Option<Self::Tree>;

    fn node(&self, value: u64, next: Option<Self::Node>, other: Option<Self::Node>) -> Self::Node;
    fn value(node: &Self::Node) -> u64;
    fn next(node: &Self::Node) -> Option<Self::Node>;
    fn set_next(&self, node: &Self::Node, next: Self::Node);
    fn shelve(&mut self, shelf: Shelf, node: Self::Node);
    fn shelved(&self, shelf: Shelf, index: usize) -> Self::Node;
    fn replace(&mut self, shelf: Shelf, index: usize, node: Self::Node) -> Self::Node;

    /// Makes and abandons a cycle of two nodes whose destructors call [`count_destructor`].
    /// Returns the value that the first one reads from the second.
    fn cycle_with_destructors(&self, value: u64) -> u64;

    /// Makes an element, and appends it to its parent's children.
    fn element(&self, value: u64, parent: Option<&Self::Element>) -> Self::Element;
    fn read_element(
        element: &Self::Element,
        read: impl FnOnce(u64, &[Self::Element]) -> u64,
    ) -> u64;

    /// Makes a cycle of two objects, and returns the one that owns `bytes`.
    fn buffer_cycle(&self, bytes: Vec<u8>) -> Self::Buffer;
    fn edit_buffer<R>(&self, buffer: &Self::Buffer, edit: impl FnOnce(&mut Vec<u8>) -> R) -> R;
    fn keep_buffer(&mut self, slot: usize, buffer: Self::Buffer);
}

thread_local! {
    static DESTRUCTORS_RUN: Cell<usize> = const { Cell::new(0) };
}

#[inline]
pub fn count_destructor() {
    DESTRUCTORS_RUN.set(DESTRUCTORS_RUN.get() + 1);
}

pub fn destructors_run() -> usize {
    DESTRUCTORS_RUN.get()
}
