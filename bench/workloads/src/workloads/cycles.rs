//! Two-node cycles: alone, beside a large live graph, and dying old.

use super::Workload;
use super::graph::Graph;
use crate::heap::{Mutator, Shelf};
use fastrand::Rng;
use std::hint::black_box;

const BATCH: usize = 256;

/// Two nodes that point at each other. The one returned also points at `other`.
#[inline]
pub fn cycle<M: Mutator>(mutator: &M, value: u64, other: Option<M::Node>) -> M::Node {
    let first = mutator.node(value, None, other);
    let second = mutator.node(value + 1, Some(first.clone()), None);
    mutator.set_next(&first, second);
    black_box(first)
}

#[inline]
fn partner_value<M: Mutator>(node: &M::Node) -> u64 {
    M::value(&M::next(node).expect("the node is in a cycle"))
}

pub struct Cycles(pub usize);

impl Workload for Cycles {
    const BATCH: usize = BATCH;

    fn operations(&self) -> usize {
        self.0
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64 {
        partner_value::<M>(&cycle(mutator, index as u64, None))
    }
}

pub struct CyclesWithDestructors(pub usize);

impl Workload for CyclesWithDestructors {
    const BATCH: usize = BATCH;

    fn operations(&self) -> usize {
        self.0
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64 {
        mutator.cycle_with_destructors(index as u64)
    }

    fn destructors(&self) -> usize {
        2 * self.0
    }
}

pub struct OldHeap {
    graph: Graph,
    cycles: usize,
}

impl OldHeap {
    pub fn new(nodes: usize, cycles: usize) -> Self {
        Self {
            graph: Graph::new(nodes),
            cycles,
        }
    }
}

impl Workload for OldHeap {
    const BATCH: usize = BATCH;

    fn set_up_steps(&self) -> usize {
        self.graph.set_up_steps()
    }

    fn set_up<M: Mutator>(&mut self, mutator: &mut M, step: usize) {
        self.graph.set_up(mutator, step);
    }

    fn operations(&self) -> usize {
        self.cycles
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, _index: usize) -> u64 {
        let target = self.graph.random_node(mutator);
        partner_value::<M>(&cycle(mutator, M::value(&target), Some(target)))
    }
}

pub struct Rewire {
    graph: Graph,
    slots: usize,
    replacements: usize,
    reads_cycles: bool,
    rng: Rng,
}

impl Rewire {
    pub fn new(nodes: usize, slots: usize, replacements: usize) -> Self {
        Self {
            graph: Graph::new(nodes),
            slots,
            replacements,
            reads_cycles: false,
            rng: Rng::with_seed(2),
        }
    }

    /// Follows an edge of each new cycle. An object ages only once a handle to it has dropped, so
    /// this is what makes the cycles old when they die.
    pub fn reading_cycles(self) -> Self {
        Self {
            reads_cycles: true,
            ..self
        }
    }

    #[inline]
    fn new_cycle<M: Mutator>(&mut self, mutator: &M) -> M::Node {
        let target = self.graph.random_node(mutator);
        let new = cycle(mutator, M::value(&target), Some(target));
        if self.reads_cycles {
            black_box(partner_value::<M>(&new));
        }
        new
    }
}

impl Workload for Rewire {
    const BATCH: usize = BATCH;

    fn set_up_steps(&self) -> usize {
        self.graph.set_up_steps() + self.slots
    }

    fn set_up<M: Mutator>(&mut self, mutator: &mut M, step: usize) {
        if step < self.graph.set_up_steps() {
            self.graph.set_up(mutator, step);
        } else {
            mutator.shelve(Shelf::Table, self.new_cycle(mutator));
        }
    }

    fn operations(&self) -> usize {
        self.replacements
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, _index: usize) -> u64 {
        let new = self.new_cycle(mutator);
        M::value(&mutator.replace(Shelf::Table, self.rng.usize(..self.slots), new))
    }
}
