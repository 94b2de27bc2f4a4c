//! The contenders, each on its default settings, with its own derive and its own cell type.

mod boa_gc;
mod dumpster;
mod gc;
mod gc_arena;
mod handles;
mod rc;
mod rust_cc;
mod unknot;

use crate::measure::Measurement;
use crate::workloads::{Divisor, WorkloadName};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The global allocator of a binary.
#[derive(Clone, Copy, PartialEq)]
pub enum Allocator {
    System,
    Mimalloc,
}

impl Allocator {
    pub(crate) fn binary(self) -> &'static str {
        match self {
            Self::System => "bench",
            Self::Mimalloc => "bench-mimalloc",
        }
    }

    /// This library, on this allocator.
    pub(crate) fn ours(self) -> Contender {
        match self {
            Self::System => Contender::Unknot,
            Self::Mimalloc => Contender::UnknotMimalloc,
        }
    }
}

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

impl Contender {
    pub fn measure(self, workload: WorkloadName, divisor: Divisor) -> anyhow::Result<Measurement> {
        match self {
            Self::Unknot | Self::UnknotMimalloc => workload.measure::<unknot::Roots>(divisor),
            Self::Rc | Self::RcMimalloc => workload.measure::<rc::Roots>(divisor),
            Self::GcArena | Self::GcArenaMimalloc => {
                workload.measure::<gc_arena::ArenaHeap>(divisor)
            }
            Self::BoaGc => workload.measure::<boa_gc::Roots>(divisor),
            Self::Gc => workload.measure::<gc::Roots>(divisor),
            Self::RustCc => workload.measure::<rust_cc::Roots>(divisor),
            Self::Dumpster => workload.measure::<dumpster::Roots>(divisor),
        }
    }

    pub fn allocator(self) -> Allocator {
        match self {
            Self::UnknotMimalloc | Self::RcMimalloc | Self::GcArenaMimalloc => Allocator::Mimalloc,
            _ => Allocator::System,
        }
    }

    pub fn is_ours(self) -> bool {
        self == self.allocator().ours()
    }

    pub fn is_rc(self) -> bool {
        matches!(self, Self::Rc | Self::RcMimalloc)
    }
}
