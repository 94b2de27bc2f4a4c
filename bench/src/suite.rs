//! Runs every measurement in a process of its own, interleaved.

use crate::cli::{BINARY, Options};
use crate::contenders::{Contender, Run};
use crate::probes::{Figure, Probe};
use anyhow::{Result, ensure};
use harness::name;
use harness::process::{Allocator, Runs, build_binaries, describe_machine};
use rlimit::Resource;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use workloads::{Divisor, WorkloadName};

/// Several peers recurse over the graph. They get the stack that they need, and it counts as memory.
const STACK_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub machine: String,
    pub runs: usize,
    pub divisor: Divisor,
    pub timeout_seconds: u64,
    pub entries: Vec<Entry>,
    pub probes: Vec<(Probe, Runs<Vec<Figure>>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub workload: WorkloadName,
    pub contender: Contender,
    pub runs: Runs<Run>,
}

pub fn run(options: &Options, divisor: Divisor) -> Result<Results> {
    build_binaries(env!("CARGO_MANIFEST_DIR"))?;
    let (_, hard_limit) = Resource::STACK.get()?;
    Resource::STACK.set(STACK_BYTES.min(hard_limit), hard_limit)?;

    let mut entries = Vec::new();
    for &workload in &options.workloads {
        entries.extend(options.contenders.iter().map(|&contender| Entry {
            workload,
            contender,
            runs: Runs::Finished(Vec::new()),
        }));
    }
    let mut probes: Vec<_> = (options.probes.iter())
        .map(|&probe| (probe, Runs::Finished(Vec::new())))
        .collect();

    let timeout = Duration::from_secs(options.timeout);
    for round in 1..=options.runs.get() {
        let command = |allocator: Allocator, arguments: &[&str]| {
            eprintln!("[{round}/{}] {}", options.runs, arguments.join(" "));
            let mut command = allocator.command(BINARY)?;
            command
                .args(arguments)
                .arg(format!("--divisor={}", divisor.0));
            anyhow::Ok(command)
        };
        for entry in &mut entries {
            let arguments = ["single", &name(entry.workload), &name(entry.contender)];
            let mut command = command(entry.contender.allocator(), &arguments)?;
            entry.runs.run_again(&mut command, timeout)?;
        }
        for (probe, runs) in &mut probes {
            let mut command = command(Allocator::System, &["probe", &name(*probe)])?;
            runs.run_again(&mut command, timeout)?;
        }
        compare_checksums(&entries)?;
    }

    Ok(Results {
        machine: describe_machine()?,
        runs: options.runs.get(),
        divisor,
        timeout_seconds: options.timeout,
        entries,
        probes,
    })
}

fn compare_checksums(entries: &[Entry]) -> Result<()> {
    for group in entries.chunk_by(|a, b| a.workload == b.workload) {
        let mut first = None;
        for entry in group {
            let Runs::Finished(runs) = &entry.runs else {
                continue;
            };
            for run in runs {
                let (contender, checksum) =
                    *first.get_or_insert((entry.contender, run.measurement.checksum));
                ensure!(
                    run.measurement.checksum == checksum,
                    "on {}, the checksums of {} and {} differ",
                    name(entry.workload),
                    name(contender),
                    name(entry.contender)
                );
            }
        }
    }
    Ok(())
}
