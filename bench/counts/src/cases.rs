//! What is counted, and at what size.

use crate::callgrind::counted;
use crate::operations::{self, Operation};
use anyhow::{Context, Result};
use clap::ValueEnum;
use programs::{Pointer, Program, Scale};
use std::num::NonZeroUsize;
use workloads::pointers::{rc, unknot};
use workloads::{Divisor, WorkloadName};

const OPERATIONS: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Case {
    Operation(Operation),
    /// With the number that its full size is divided by.
    Workload(WorkloadName, usize),
    /// At a scale of one tenth.
    Program(Program),
    /// At this many tenths.
    LargeProgram(Program, usize),
}

/// These show the mechanisms that only a large heap sets off.
const LARGE_PROGRAMS: &[(Program, usize)] = &[
    (Program::ContextNumbers, 50),
    (Program::HugeVec, 10),
    (Program::FifoCycles, 20),
    (Program::DocumentReload, 10),
];

/// The larger scale workloads are left out: divided, they are `scale-100k`.
const WORKLOADS: &[(WorkloadName, usize)] = &[
    (WorkloadName::Trees, 4096),
    (WorkloadName::Walk, 400),
    (WorkloadName::Dom, 50),
    (WorkloadName::Cycles, 50),
    (WorkloadName::CyclesDrop, 50),
    (WorkloadName::OldHeap, 50),
    (WorkloadName::Rewire, 20),
    (WorkloadName::Scale100k, 20),
    (WorkloadName::Buffers, 30),
    (WorkloadName::BuffersFilledLater, 30),
    (WorkloadName::BuffersGrownOld, 30),
];

pub fn word(value: impl ValueEnum) -> String {
    let value = value.to_possible_value().expect("no variant is skipped");
    value.get_name().to_owned()
}

impl Case {
    pub fn all() -> impl Iterator<Item = Self> {
        let operations = Operation::value_variants()
            .iter()
            .copied()
            .map(Self::Operation);
        let workloads = WORKLOADS
            .iter()
            .map(|&(name, divisor)| Self::Workload(name, divisor));
        let programs = Program::value_variants().iter().copied().map(Self::Program);
        let large =
            (LARGE_PROGRAMS.iter()).map(|&(program, tenths)| Self::LargeProgram(program, tenths));
        operations.chain(workloads).chain(programs).chain(large)
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .find(|case| case.name() == name)
            .with_context(|| {
                let names: Vec<_> = Self::all().map(Self::name).collect();
                format!("the cases are {}", names.join(", "))
            })
    }

    pub fn name(self) -> String {
        match self {
            Self::Operation(operation) => word(operation),
            Self::Workload(workload, _) => word(workload),
            Self::Program(program) => word(program),
            Self::LargeProgram(program, _) => word(program) + "-large",
        }
    }

    /// Returns a checksum.
    pub fn run(self, pointer: Pointer, times: NonZeroUsize) -> Result<u64> {
        Ok(match self {
            Self::Operation(operation) => {
                let repeat = match pointer {
                    Pointer::Gc => operations::on_gc,
                    Pointer::Rc => operations::on_rc,
                };
                repeat(operation, OPERATIONS * times.get()) as u64
            }
            Self::Workload(workload, divisor) => {
                let measure = match pointer {
                    Pointer::Gc => unknot::measure,
                    Pointer::Rc => rc::measure,
                };
                let divisor = Divisor(divisor.div_ceil(times.get()).try_into()?);
                counted(|| measure(workload, divisor))?.checksum
            }
            Self::LargeProgram(program, tenths) => {
                Self::Program(program).run(pointer, times.saturating_mul(tenths.try_into()?))?
            }
            Self::Program(program) => counted(|| {
                let checksum = program.run(pointer, Scale::whole(times).tenth());
                gc::collect();
                checksum as u64
            }),
        })
    }
}
