//! The long-lived random graph that several workloads run beside.

use crate::heap::{Mutator, Shelf};
use fastrand::Rng;

/// Each node has two edges: one to a random earlier node, and one to any node at all.
pub struct Graph {
    pub nodes: usize,
    rng: Rng,
}

impl Graph {
    pub fn new(nodes: usize) -> Self {
        Self {
            nodes,
            rng: Rng::with_seed(1),
        }
    }

    pub fn set_up_steps(&self) -> usize {
        2 * self.nodes
    }

    pub fn set_up<M: Mutator>(&mut self, mutator: &mut M, step: usize) {
        if let Some(index) = step.checked_sub(self.nodes) {
            let node = mutator.shelved(Shelf::Graph, index);
            mutator.set_next(&node, self.random_node(mutator));
        } else {
            let earlier = (step > 0).then(|| mutator.shelved(Shelf::Graph, self.rng.usize(..step)));
            mutator.shelve(Shelf::Graph, mutator.node(step as u64, None, earlier));
        }
    }

    #[inline]
    pub fn random_node<M: Mutator>(&mut self, mutator: &M) -> M::Node {
        mutator.shelved(Shelf::Graph, self.rng.usize(..self.nodes))
    }
}
