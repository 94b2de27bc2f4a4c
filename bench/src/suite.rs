//! Runs every measurement in a process of its own, interleaved.

use crate::cli::{Options, name};
use crate::contenders::Run;
use crate::contenders::{Allocator, Contender};
use crate::probes::{Figure, Probe};
use anyhow::{Context, Result, ensure};
use procfs::{CpuInfo, Current};
use rlimit::Resource;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;
use workloads::{Divisor, WorkloadName};

/// Several peers recurse over the graph. They get the stack that they need, and it counts as memory.
const STACK_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub processor: String,
    pub cores: usize,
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

/// Every run's result, or the first failure, after which there are no more runs.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs<T> {
    Finished(Vec<T>),
    TimedOut,
    Crashed(String),
}

impl<T: DeserializeOwned> Runs<T> {
    fn run_again(&mut self, command: &mut Command, timeout: Duration) -> Result<()> {
        let Self::Finished(results) = self else {
            return Ok(());
        };
        let mut child = (command.stdout(Stdio::piped()).spawn())
            .with_context(|| format!("cannot start {command:?}"))?;
        match child.wait_timeout(timeout)? {
            Some(status) if status.success() => {
                let stdout = child.stdout.take().expect("it was piped");
                results.push(serde_json::from_reader(stdout)?);
            }
            Some(status) => *self = Self::Crashed(status.to_string()),
            None => {
                child.kill()?;
                child.wait()?;
                *self = Self::TimedOut;
            }
        }
        Ok(())
    }
}

pub fn run(options: &Options, divisor: Divisor) -> Result<Results> {
    ensure!(
        !cfg!(debug_assertions),
        "run the benchmark with `--release`"
    );
    build_binaries()?;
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
    let this_binary = std::env::current_exe()?;
    for round in 1..=options.runs.get() {
        let command = |allocator: Allocator, arguments: &[&str]| {
            eprintln!("[{round}/{}] {}", options.runs, arguments.join(" "));
            let mut command = Command::new(this_binary.with_file_name(allocator.binary()));
            command
                .args(arguments)
                .arg(format!("--divisor={}", divisor.0));
            command
        };
        for entry in &mut entries {
            let arguments = ["single", &name(entry.workload), &name(entry.contender)];
            let mut command = command(entry.contender.allocator(), &arguments);
            entry.runs.run_again(&mut command, timeout)?;
        }
        for (probe, runs) in &mut probes {
            let mut command = command(Allocator::System, &["probe", &name(*probe)]);
            runs.run_again(&mut command, timeout)?;
        }
        compare_checksums(&entries)?;
    }

    let processors = CpuInfo::current()?;
    Ok(Results {
        processor: processors
            .model_name(0)
            .unwrap_or(std::env::consts::ARCH)
            .to_owned(),
        cores: std::thread::available_parallelism()?.get(),
        runs: options.runs.get(),
        divisor,
        timeout_seconds: options.timeout,
        entries,
        probes,
    })
}

/// `cargo run` builds only the binary that it runs.
fn build_binaries() -> Result<()> {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let status = Command::new(env!("CARGO"))
        .args([
            "build",
            "--quiet",
            "--release",
            "--bins",
            "--manifest-path",
            manifest,
        ])
        .status()?;
    ensure!(status.success(), "cannot build the benchmark's binaries");
    Ok(())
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
