//! The workloads and their sizes.

mod buffers;
mod cycles;
mod dom;
mod graph;
mod trees;
mod walk;

use crate::heap::{Heap, Mutator};
use crate::measure::{Measurement, measure};
use buffers::{Buffers, Life};
use clap::ValueEnum;
use cycles::{Cycles, CyclesWithDestructors, OldHeap, Rewire};
use std::num::NonZeroUsize;

/// A set-up phase that builds the long-lived data, and then a steady phase of operations.
pub trait Workload {
    /// Operations between two readings of the clock, and two chances for gc-arena to collect.
    const BATCH: usize;

    fn set_up_steps(&self) -> usize {
        0
    }

    fn set_up<M: Mutator>(&mut self, _mutator: &mut M, _step: usize) {}

    fn operations(&self) -> usize;

    /// Returns what it read, for the checksum.
    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64;

    /// How many counted destructors have run once everything is reclaimed.
    fn destructors(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WorkloadName {
    /// Binary trees of depth 4 to 17, built and dropped beside one long-lived tree
    Trees,
    /// 100 M steps round a ring of 500 nodes
    Walk,
    /// 2,500 trees of 1,365 nodes, with strong parent pointers
    Dom,
    /// 4 M two-node cycles, dead at once
    Cycles,
    /// The same, of nodes with destructors
    CyclesDrop,
    /// 8 M cycles that point into a live random graph of 1 M nodes
    OldHeap,
    /// 2 M replacements in a table of 100,000 cycles that point into a graph of 100,000 nodes
    Rewire,
    /// As rewire, with cycles that are read and so grow old, and 0.1 M live objects
    #[value(name = "scale-100k")]
    Scale100k,
    /// The same, with 1 M live objects
    #[value(name = "scale-1m")]
    Scale1m,
    /// The same, with 10 M live objects
    #[value(name = "scale-10m")]
    Scale10m,
    /// 3,000 dead cycles that own 1 MiB each, beside 100,000 live objects
    Buffers,
    /// The same, with each buffer filled after its cycle is made
    BuffersFilledLater,
    /// The same, with each cycle kept until 16 more have been made
    BuffersGrownOld,
}

impl WorkloadName {
    pub fn measure<H: Heap>(self, divisor: Divisor) -> anyhow::Result<Measurement> {
        let size = |full| divisor.apply(full);
        // Half of the live objects are in the graph, and half in the table. Each operation kills
        // two, so even the largest heap turns over four times.
        let scale = |live: usize| {
            let operations = (2 * live).max(2_000_000);
            Rewire::new(size(live / 2), size(live / 4), size(operations)).reading_cycles()
        };
        let buffers = |life| Buffers::new(size(100_000), size(3_000), life);
        match self {
            Self::Trees => measure::<H, _>(trees::Trees::new(divisor)),
            Self::Walk => measure::<H, _>(walk::Walk::new(size(100_000_000))),
            Self::Dom => measure::<H, _>(dom::Dom {
                documents: size(2_500),
            }),
            Self::Cycles => measure::<H, _>(Cycles(size(4_000_000))),
            Self::CyclesDrop => measure::<H, _>(CyclesWithDestructors(size(4_000_000))),
            Self::OldHeap => measure::<H, _>(OldHeap::new(size(1_000_000), size(8_000_000))),
            Self::Rewire => {
                measure::<H, _>(Rewire::new(size(100_000), size(100_000), size(2_000_000)))
            }
            Self::Scale100k => measure::<H, _>(scale(100_000)),
            Self::Scale1m => measure::<H, _>(scale(1_000_000)),
            Self::Scale10m => measure::<H, _>(scale(10_000_000)),
            Self::Buffers => measure::<H, _>(buffers(Life::Brief)),
            Self::BuffersFilledLater => measure::<H, _>(buffers(Life::FilledLater)),
            Self::BuffersGrownOld => measure::<H, _>(buffers(Life::GrownOld)),
        }
    }

    /// Whether it keeps making dead cycles, which `Rc` leaks.
    pub fn is_cyclic(self) -> bool {
        !matches!(self, Self::Trees | Self::Walk)
    }
}

/// Shrinks the workloads, for a quick check or a slow profiler.
#[derive(Clone, Copy)]
pub struct Divisor(pub NonZeroUsize);

impl Divisor {
    pub fn apply(self, full_size: usize) -> usize {
        full_size.div_ceil(self.0.get())
    }
}
