//! Acyclic allocation: binary trees, built, counted and dropped.

use super::{Divisor, Workload};
use crate::heap::Mutator;

const MIN_DEPTH: u32 = 4;
const MAX_DEPTH: u32 = 17;

/// Smaller trees are grouped up to this size, so that reading the clock costs nothing beside them.
const GROUP_DEPTH: u32 = 9;

pub struct Trees {
    /// The depth of each operation's trees. Every depth gets about the same number of nodes.
    depths: Vec<u32>,
}

impl Trees {
    pub fn new(divisor: Divisor) -> Self {
        let groups = |depth: u32| 1 << (MAX_DEPTH + MIN_DEPTH - depth.max(GROUP_DEPTH));
        let depths = (MIN_DEPTH..=MAX_DEPTH)
            .flat_map(|depth| std::iter::repeat_n(depth, divisor.apply(groups(depth))))
            .collect();
        Self { depths }
    }
}

impl Workload for Trees {
    const BATCH: usize = 1;

    fn set_up_steps(&self) -> usize {
        1
    }

    fn set_up<M: Mutator>(&mut self, mutator: &mut M, _step: usize) {
        mutator.keep_tree(build(mutator, MAX_DEPTH));
    }

    fn operations(&self) -> usize {
        self.depths.len() + 1
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64 {
        match self.depths.get(index) {
            Some(&depth) => (0..1 << GROUP_DEPTH.saturating_sub(depth))
                .map(|_| count::<M>(&build(mutator, depth)))
                .sum(),
            None => count::<M>(&mutator.kept_tree().expect("set-up kept a tree")),
        }
    }
}

fn build<M: Mutator>(mutator: &M, depth: u32) -> M::Tree {
    match depth.checked_sub(1) {
        Some(below) => mutator.tree(Some(build(mutator, below)), Some(build(mutator, below))),
        None => mutator.tree(None, None),
    }
}

fn count<M: Mutator>(tree: &M::Tree) -> u64 {
    match M::subtrees(tree) {
        Some((left, right)) => 1 + count::<M>(left) + count::<M>(right),
        None => 1,
    }
}
