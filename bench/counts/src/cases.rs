//! What is counted, and at what size.

use crate::callgrind::counted;
use crate::operations::{self, Operation};
use anyhow::{Context, Result};
use clap::ValueEnum;
use std::fmt;
use std::num::NonZeroUsize;
use workloads::pointers::{rc, unknot};
use workloads::{Divisor, WorkloadName};

const OPERATIONS: usize = 100_000;

#[derive(Clone, Copy, ValueEnum)]
pub enum Pointer {
    Gc,
    Rc,
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(*self))
    }
}

#[derive(Clone, Copy)]
pub enum Case {
    Operation(Operation),
    /// With the number that its full size is divided by.
    Workload(WorkloadName, usize),
}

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

fn word(value: impl ValueEnum) -> String {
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
        operations.chain(workloads)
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
        }
    }

    pub fn run(self, pointer: Pointer, times: NonZeroUsize) -> Result<()> {
        match self {
            Self::Operation(operation) => {
                let repeat = match pointer {
                    Pointer::Gc => operations::on_gc,
                    Pointer::Rc => operations::on_rc,
                };
                repeat(operation, OPERATIONS * times.get());
            }
            Self::Workload(workload, divisor) => {
                let measure = match pointer {
                    Pointer::Gc => unknot::measure,
                    Pointer::Rc => rc::measure,
                };
                let divisor = Divisor(divisor.div_ceil(times.get()).try_into()?);
                counted(|| measure(workload, divisor))?;
            }
        }
        Ok(())
    }
}
