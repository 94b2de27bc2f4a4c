//! Runs one workload on one heap, and times it from outside.

use crate::heap::{Batch, Heap, Mutator, destructors_run};
use crate::workloads::Workload;
use anyhow::{Result, ensure};
use std::ops::Range;
use std::time::{Duration, Instant};

/// The result of one run.
pub struct Measurement {
    pub checksum: u64,
    /// Set-up, the steady phase, and reclaiming everything.
    pub seconds: f64,
    /// In the steady phase.
    pub seconds_per_operation: f64,
    /// The longest batch of the steady phase, its own work included.
    pub worst_pause_seconds: f64,
}

const SET_UP_BATCH: usize = 256;

struct SetUp<'a, W>(&'a mut W, Range<usize>);

impl<W: Workload> Batch for SetUp<'_, W> {
    fn run(self, mutator: &mut impl Mutator) -> u64 {
        self.1.for_each(|step| self.0.set_up(mutator, step));
        0
    }
}

struct Operate<'a, W>(&'a mut W, Range<usize>);

impl<W: Workload> Batch for Operate<'_, W> {
    // A symbol of its own, for profilers.
    #[inline(never)]
    fn run(self, mutator: &mut impl Mutator) -> u64 {
        self.1.map(|index| self.0.operate(mutator, index)).sum()
    }
}

fn batches(total: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total)
        .step_by(size)
        .map(move |first| first..total.min(first + size))
}

pub fn measure<H: Heap, W: Workload>(mut workload: W) -> Result<Measurement> {
    let start = Instant::now();
    let mut heap = H::default();
    for steps in batches(workload.set_up_steps(), SET_UP_BATCH) {
        heap.mutate(SetUp(&mut workload, steps));
    }

    let operations = workload.operations();
    let steady_start = Instant::now();
    let mut batch_start = steady_start;
    let mut worst_pause = Duration::ZERO;
    let mut checksum = 0_u64;
    for indices in batches(operations, W::BATCH) {
        let sum = heap.mutate(Operate(&mut workload, indices));
        checksum = checksum.rotate_left(1).wrapping_add(sum);
        let now = Instant::now();
        worst_pause = worst_pause.max(now - batch_start);
        batch_start = now;
    }
    let steady = batch_start - steady_start;

    heap.reclaim();
    let total = start.elapsed();

    let (expected, run) = (workload.destructors(), destructors_run());
    ensure!(
        !H::COLLECTS_CYCLES || run == expected,
        "{run} of {expected} destructors ran"
    );
    Ok(Measurement {
        checksum,
        seconds: total.as_secs_f64(),
        seconds_per_operation: steady.as_secs_f64() / operations as f64,
        worst_pause_seconds: worst_pause.as_secs_f64(),
    })
}
