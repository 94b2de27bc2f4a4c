//! The contenders, each on its default settings, with its own derive and its own cell type.

mod boa_gc;
mod dumpster;
mod gc;
mod gc_arena;
mod rust_cc;

use clap::ValueEnum;
use harness::memory;
use harness::process::Allocator;
use serde::{Deserialize, Serialize};
use workloads::pointers::{rc, unknot};
use workloads::{Divisor, Measurement, WorkloadName};

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    Unknot,
    Rc,
    GcArena,
    BoaGc,
    Gc,
    RustCc,
    Dumpster,
    UnknotMimalloc,
    RcMimalloc,
    GcArenaMimalloc,
}

/// What one process reports.
#[derive(Serialize, Deserialize)]
pub struct Run {
    #[serde(flatten)]
    pub measurement: Measurement,
    pub peak_resident_bytes: u64,
}

impl Contender {
    pub fn measure(self, workload: WorkloadName, divisor: Divisor) -> anyhow::Result<Run> {
        let measurement = match self {
            Self::Unknot | Self::UnknotMimalloc => unknot::measure(workload, divisor),
            Self::Rc | Self::RcMimalloc => rc::measure(workload, divisor),
            Self::GcArena | Self::GcArenaMimalloc => {
                workload.measure::<gc_arena::ArenaHeap>(divisor)
            }
            Self::BoaGc => boa_gc::measure(workload, divisor),
            Self::Gc => gc::measure(workload, divisor),
            Self::RustCc => rust_cc::measure(workload, divisor),
            Self::Dumpster => dumpster::measure(workload, divisor),
        }?;
        Ok(Run {
            measurement,
            peak_resident_bytes: memory::peak_resident_bytes()?,
        })
    }

    pub fn allocator(self) -> Allocator {
        match self {
            Self::UnknotMimalloc | Self::RcMimalloc | Self::GcArenaMimalloc => Allocator::Mimalloc,
            _ => Allocator::System,
        }
    }

    /// This library, on that allocator.
    pub fn ours(allocator: Allocator) -> Self {
        match allocator {
            Allocator::System => Self::Unknot,
            Allocator::Mimalloc => Self::UnknotMimalloc,
        }
    }

    pub fn is_ours(self) -> bool {
        self == Self::ours(self.allocator())
    }

    pub fn is_rc(self) -> bool {
        matches!(self, Self::Rc | Self::RcMimalloc)
    }
}
