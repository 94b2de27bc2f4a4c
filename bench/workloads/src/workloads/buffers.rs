//! Small dead cycles that own large buffers. No contender is told about the buffers.

use super::Workload;
use super::cycles::cycle;
use super::graph::Graph;
use crate::heap::{BUFFER_SLOTS, Mutator};
use std::hint::black_box;

const BUFFER_BYTES: usize = 1 << 20;

/// Small garbage per operation, so that collections happen while a kept cycle waits.
const AGEING_CYCLES: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Brief,
    FilledLater,
    GrownOld,
}

pub struct Buffers {
    graph: Graph,
    cycles: usize,
    life: Life,
}

impl Buffers {
    pub fn new(nodes: usize, cycles: usize, life: Life) -> Self {
        Self {
            graph: Graph::new(nodes),
            cycles,
            life,
        }
    }
}

impl Workload for Buffers {
    const BATCH: usize = 1;

    fn set_up_steps(&self) -> usize {
        self.graph.set_up_steps()
    }

    fn set_up<M: Mutator>(&mut self, mutator: &mut M, step: usize) {
        self.graph.set_up(mutator, step);
    }

    fn operations(&self) -> usize {
        self.cycles
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64 {
        // Never zero: untouched zeroed pages would not be resident.
        let filler = index as u8 | 1;
        let buffer = if self.life == Life::FilledLater {
            let buffer = mutator.buffer_cycle(Vec::new());
            mutator.edit_buffer(&buffer, |bytes| bytes.resize(BUFFER_BYTES, filler));
            buffer
        } else {
            mutator.buffer_cycle(vec![filler; BUFFER_BYTES])
        };
        let read = mutator.edit_buffer(&buffer, |bytes| black_box(bytes)[index]);
        if self.life == Life::GrownOld {
            mutator.keep_buffer(index % BUFFER_SLOTS, buffer);
            (0..AGEING_CYCLES).for_each(|value| drop(cycle(mutator, value, None)));
        }
        read.into()
    }
}
