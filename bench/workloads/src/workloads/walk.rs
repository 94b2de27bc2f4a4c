//! No allocation: clone, deref and drop, round a ring.

use super::Workload;
use crate::heap::{Mutator, Shelf};

const RING: usize = 500;

pub struct Walk {
    laps: usize,
}

impl Walk {
    pub fn new(steps: usize) -> Self {
        Self {
            laps: steps.div_ceil(RING),
        }
    }
}

impl Workload for Walk {
    const BATCH: usize = 16;

    fn set_up_steps(&self) -> usize {
        1
    }

    fn set_up<M: Mutator>(&mut self, mutator: &mut M, _step: usize) {
        let last = mutator.node(0, None, None);
        let first = (1..RING as u64).fold(last.clone(), |next, value| {
            mutator.node(value, Some(next), None)
        });
        mutator.set_next(&last, first);
        mutator.shelve(Shelf::Graph, last);
    }

    fn operations(&self) -> usize {
        self.laps
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, _index: usize) -> u64 {
        let mut node = mutator.shelved(Shelf::Graph, 0);
        let mut sum = 0;
        for _ in 0..RING {
            node = M::next(&node).expect("a ring has no end");
            sum += M::value(&node);
        }
        sum
    }
}
