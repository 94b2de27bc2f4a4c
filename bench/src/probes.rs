//! Measurements of this library alone.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use harness::memory::{self, MIB};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::time::{Duration, Instant};
use unknot::{Gc, Trace};
use workloads::Divisor;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Probe {
    /// The memory kept after 5 M objects are dropped and collected
    Shrink,
    /// The longest slice of a pass that frees one cycle of 1 M objects
    LargeComponent,
    /// The longest slice of a pass that meets one object with 1 M handles
    HugeObject,
    /// A snapshot of 1 M live objects, against a full collection of them
    Snapshot,
}

/// One named result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    pub value: f64,
    /// The most that it should be.
    pub target: Option<f64>,
}

impl Figure {
    pub fn new(name: impl Into<String>, value: f64) -> Self {
        Self {
            name: name.into(),
            value,
            target: None,
        }
    }

    pub fn at_most(self, target: f64) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }
}

impl Probe {
    pub fn run(self, divisor: Divisor) -> Result<Vec<Figure>> {
        let figures = match self {
            Self::Shrink => shrink(divisor.apply(5_000_000))?,
            Self::LargeComponent => large_component(divisor.apply(1_000_000))?,
            Self::HugeObject => huge_object(divisor.apply(1_000_000)),
            Self::Snapshot => snapshot(divisor.apply(1_000_000))?,
        };
        unknot::collect();
        let left = unknot::stats().live_objects;
        ensure!(left == 0, "{left} objects were never reclaimed");
        Ok(figures)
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

fn shrink(objects: usize) -> Result<Vec<Figure>> {
    const RING: usize = 10;
    let rings: Vec<_> = (0..objects.div_ceil(RING)).map(|_| ring(RING)).collect();
    let peak_reserved = unknot::stats().reserved_bytes as f64;
    drop(rings);
    unknot::collect();
    let reserved = unknot::stats().reserved_bytes as f64;
    let resident = memory::resident_bytes()? as f64;
    let peak_resident = memory::peak_resident_bytes()? as f64;
    Ok(vec![
        Figure::new("peak reserved_bytes, MiB", peak_reserved / MIB),
        Figure::new("reserved_bytes afterwards / peak", reserved / peak_reserved).at_most(0.05),
        Figure::new("peak resident memory, MiB", peak_resident / MIB),
        Figure::new(
            "resident memory afterwards / peak",
            resident / peak_resident,
        )
        .at_most(0.25),
    ])
}

fn large_component(objects: usize) -> Result<Vec<Figure>> {
    let ring = ring(objects);
    unknot::collect();
    drop(ring);
    let figures = time_one_pass();
    ensure!(unknot::stats().live_objects == 0, "the pass left the ring");
    Ok(figures)
}

fn huge_object(handles: usize) -> Vec<Figure> {
    let table = Gc::new((0..handles).map(|_| node(None)).collect::<Vec<_>>());
    unknot::collect();
    // A dropped handle is what makes the next pass look at the table.
    drop(table.clone());
    time_one_pass()
}

fn snapshot(objects: usize) -> Result<Vec<Figure>> {
    let ring = ring(objects);
    unknot::collect();
    drop(ring.clone());

    let start = Instant::now();
    let traced = unknot::collect().objects_traced;
    let collection = start.elapsed().as_secs_f64();
    ensure!(
        traced >= objects as u64,
        "the collection passed over the ring"
    );

    let start = Instant::now();
    let seen = unknot::inspect::snapshot().objects().len();
    let snapshot = start.elapsed().as_secs_f64();
    ensure!(
        seen == objects,
        "the snapshot has {seen} of {objects} objects"
    );

    Ok(vec![
        Figure::new("full collection, ms", collection * 1e3),
        Figure::new("snapshot, ms", snapshot * 1e3),
        Figure::new("snapshot / full collection", snapshot / collection).at_most(20.0),
    ])
}

/// Takes an incremental pass to its end, a slice at a time.
fn time_one_pass() -> Vec<Figure> {
    let (mut longest, mut total) = (Duration::ZERO, Duration::ZERO);
    let mut work_remains = true;
    while work_remains {
        let start = Instant::now();
        work_remains = unknot::step(Duration::ZERO);
        let slice = start.elapsed();
        longest = longest.max(slice);
        total += slice;
    }
    vec![
        Figure::new("longest slice, ms", longest.as_secs_f64() * 1e3),
        Figure::new("whole pass, ms", total.as_secs_f64() * 1e3),
    ]
}
