//! What can be run, on what, and what one run reports.

use crate::callgrind::counted;
use crate::name;
use crate::operations::{self, Operation};
#[cfg(feature = "timed")]
use crate::peers;
use crate::probes::Probe;
use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use procfs::process::Process;
use programs::{Pointer, Program, Scale};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;
use std::time::Instant;
use workloads::{Divisor, WorkloadName, pointers};

/// The programs' scale at size 1, where most take some tenths of a second.
const FULL_SCALE: f64 = 10.0;
const OPERATIONS: f64 = 100_000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Operation(Operation),
    Program(Program),
    Workload(WorkloadName),
    Probe(Probe),
}

impl ValueEnum for Case {
    fn value_variants<'a>() -> &'a [Case] {
        fn each<T: ValueEnum>(case: fn(T) -> Case) -> Vec<Case> {
            T::value_variants().iter().cloned().map(case).collect()
        }
        static ALL: LazyLock<Vec<Case>> = LazyLock::new(|| {
            [
                each(Case::Operation),
                each(Case::Program),
                each(Case::Workload),
                each(Case::Probe),
            ]
            .concat()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Operation(operation) => operation.to_possible_value(),
            Self::Program(program) => program.to_possible_value(),
            Self::Workload(workload) => workload.to_possible_value(),
            Self::Probe(probe) => probe.to_possible_value(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Contender {
    /// This library
    Unknot,
    Rc,
    GcArena,
    BoaGc,
    /// The crate of that name
    Gc,
    RustCc,
    Dumpster,
}

/// A figure that the case or the meter does not give is zero.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Run {
    pub checksum: u64,
    /// With a last collection of all that the case left.
    pub milliseconds: f64,
    pub nanoseconds_per_operation: f64,
    pub pause_milliseconds: f64,
    pub peak_mebibytes: f64,
    pub instructions: f64,
    /// In the unit that the probe's description ends with.
    pub probed: f64,
}

impl Case {
    pub fn run(self, contender: Contender, size: f64) -> Result<Run> {
        let divisor = || {
            let divisor = (size <= 1.0).then(|| size.recip().round() as usize);
            anyhow::Ok(Divisor(
                divisor
                    .context("this case has no size over 1")?
                    .try_into()?,
            ))
        };
        let pointer = match contender {
            Contender::Unknot => Some(Pointer::Gc),
            Contender::Rc => Some(Pointer::Rc),
            _ => None,
        };
        let mut run = Run::default();
        match (self, pointer) {
            (Self::Operation(operation), Some(pointer)) => {
                let repeat = match pointer {
                    Pointer::Gc => operations::on_gc,
                    Pointer::Rc => operations::on_rc,
                };
                run.checksum = repeat(operation, (OPERATIONS * size) as usize) as u64;
            }
            (Self::Program(program), Some(pointer)) => counted(|| {
                let start = Instant::now();
                run.checksum = program.run(pointer, Scale(FULL_SCALE * size)) as u64;
                run.pause_milliseconds = unknot::stats().longest_pause.as_secs_f64() * 1e3;
                unknot::collect();
                run.milliseconds = start.elapsed().as_secs_f64() * 1e3;
            }),
            (Self::Workload(workload), _) => {
                let (measure, divisor) = (contender.measurer()?, divisor()?);
                let found = counted(|| measure(workload, divisor))?;
                run.checksum = found.checksum;
                run.milliseconds = found.seconds * 1e3;
                run.nanoseconds_per_operation = found.seconds_per_operation * 1e9;
                run.pause_milliseconds = found.worst_pause_seconds * 1e3;
            }
            (Self::Probe(probe), Some(Pointer::Gc)) => {
                run.probed = probe.run(divisor()?)?;
                unknot::collect();
            }
            _ => bail!("{} does not run on {}", name(&self), name(&contender)),
        }
        let left = unknot::stats().live_objects;
        ensure!(left == 0, "{left} objects were never reclaimed");
        run.peak_mebibytes = mebibytes_resident()?.1;
        Ok(run)
    }
}

type Measurer = fn(WorkloadName, Divisor) -> Result<workloads::Measurement>;

impl Contender {
    fn measurer(self) -> Result<Measurer> {
        Ok(match self {
            Self::Unknot => pointers::unknot::measure,
            Self::Rc => pointers::rc::measure,
            #[cfg(feature = "timed")]
            Self::GcArena => WorkloadName::measure::<peers::gc_arena::ArenaHeap>,
            #[cfg(feature = "timed")]
            Self::BoaGc => peers::boa_gc::measure,
            #[cfg(feature = "timed")]
            Self::Gc => peers::gc::measure,
            #[cfg(feature = "timed")]
            Self::RustCc => peers::rust_cc::measure,
            #[cfg(feature = "timed")]
            Self::Dumpster => peers::dumpster::measure,
            #[cfg(not(feature = "timed"))]
            peer => bail!("{} needs `--features timed`", name(&peer)),
        })
    }
}

/// This process's memory: now, and at its peak.
pub fn mebibytes_resident() -> Result<(f64, f64)> {
    let status = Process::myself()?.status()?;
    let (now, peak) = (status.vmrss.zip(status.vmhwm)).context("the kernel reports no memory")?;
    Ok((now as f64 / 1024.0, peak as f64 / 1024.0))
}
