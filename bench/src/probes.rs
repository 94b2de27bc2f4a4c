//! Measurements of this library alone.

use crate::case::mebibytes_resident;
use anyhow::{Result, ensure};
use clap::ValueEnum;
use std::cell::RefCell;
use std::time::{Duration, Instant};
use unknot::{Gc, Isolate, Trace};
use workloads::Divisor;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Probe {
    /// A call on an Isolate and its reply, µs
    RoundTrip,
    /// The longest pause in freeing a cycle of 1 M objects, ms
    LargeComponent,
    /// The longest pause in tracing a live Vec of 1 M handles, ms
    HugeObject,
    /// A snapshot of 1 M objects, ms
    Snapshot,
    /// Memory still resident after freeing 5 M objects, % of the peak
    Shrink,
}

impl Probe {
    pub fn run(self, divisor: Divisor) -> Result<f64> {
        let objects = divisor.apply(1_000_000);
        match self {
            Self::RoundTrip => round_trip(divisor.apply(50_000)),
            Self::LargeComponent => large_component(objects),
            Self::HugeObject => Ok(huge_object(objects)),
            Self::Snapshot => snapshot(objects),
            Self::Shrink => shrink(5 * objects),
        }
    }
}

#[derive(Trace)]
#[trace(crate = unknot)]
struct Node {
    next: RefCell<Option<Gc<Node>>>,
    other: Option<Gc<Node>>,
}

fn node(next: Option<Gc<Node>>) -> Gc<Node> {
    Gc::new(Node {
        next: RefCell::new(next),
        other: None,
    })
}

fn ring(length: usize) -> Gc<Node> {
    let last = node(None);
    let first = (1..length).fold(last.clone(), |next, _| node(Some(next)));
    *last.next.borrow_mut() = Some(first);
    last
}

/// Each call drops a handle, so that the isolate has the collector's work to do between calls.
fn round_trip(calls: usize) -> Result<f64> {
    let isolate = Isolate::spawn(|| ring(2));
    isolate.call(|_| ()).wait()?;
    let start = Instant::now();
    for _ in 0..calls {
        isolate.call(|ring| drop(ring.clone())).wait()?;
    }
    let microseconds = start.elapsed().as_secs_f64() * 1e6;
    isolate.join()?;
    Ok(microseconds / calls as f64)
}

fn large_component(objects: usize) -> Result<f64> {
    let ring = ring(objects);
    unknot::collect();
    drop(ring);
    let longest = longest_slice();
    ensure!(unknot::stats().live_objects == 0, "the pass left the ring");
    Ok(longest)
}

fn huge_object(handles: usize) -> f64 {
    let table = Gc::new(RefCell::new(Vec::from_iter(
        (0..handles).map(|_| node(None)),
    )));
    unknot::collect();
    // A dropped handle is what makes the next pass look at the table.
    drop(table.clone());
    longest_slice()
}

fn snapshot(objects: usize) -> Result<f64> {
    let _ring = ring(objects);
    let start = Instant::now();
    let seen = unknot::inspect::snapshot().objects().len();
    ensure!(
        seen == objects,
        "the snapshot has {seen} of {objects} objects"
    );
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn shrink(objects: usize) -> Result<f64> {
    const RING: usize = 10;
    drop(Vec::from_iter(
        (0..objects.div_ceil(RING)).map(|_| ring(RING)),
    ));
    unknot::collect();
    let (now, peak) = mebibytes_resident()?;
    Ok(100.0 * now / peak)
}

/// Takes an incremental pass to its end, and returns milliseconds.
fn longest_slice() -> f64 {
    let (mut longest, mut work_remains) = (Duration::ZERO, true);
    while work_remains {
        let start = Instant::now();
        work_remains = unknot::step(Duration::ZERO);
        longest = longest.max(start.elapsed());
    }
    longest.as_secs_f64() * 1e3
}
