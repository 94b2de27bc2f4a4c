//! Runs a case on several contenders in turns, each run in a process of its own.

use crate::case::{Case, Contender, Run};
use crate::{Options, callgrind, name};
use anyhow::{Context, Result, ensure};
use rlimit::Resource;
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

/// Several other collectors recurse over the graph. They get the stack that they need, and it counts as memory.
const STACK_BYTES: u64 = 4 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Allocator {
    System,
    Mimalloc,
}

#[derive(Clone, Copy)]
pub enum Meter<'a> {
    Clock(&'a Options),
    /// It leaves a profile of this name for each contender.
    Callgrind(&'a str),
}

/// One contender's runs, or how one failed, after which it gets no more turns.
pub type Runs = Result<Vec<Run>, &'static str>;

pub type Figure = fn(&Run) -> f64;

/// The rounds of a case are back to back. A virtual machine takes idle memory back, so the first run
/// after another case is slow, and the median must be able to leave it out.
pub fn take_turns(
    case: Case,
    size: f64,
    contenders: &[Contender],
    allocator: Allocator,
    meter: Meter<'_>,
) -> Result<Vec<Runs>> {
    let rounds = match meter {
        Meter::Clock(options) => options.rounds.get(),
        Meter::Callgrind(_) => 1,
    };
    let mut all: Vec<Runs> = vec![Ok(Vec::new()); contenders.len()];
    let mut checksum = None;
    for _ in 0..rounds {
        for (contender, runs) in contenders.iter().zip(&mut all) {
            let Ok(finished) = runs else { continue };
            let arguments = [name(&case), name(contender), size.to_string()];
            match run_once(&arguments, allocator, meter)? {
                Ok(run) => {
                    let agrees = *checksum.get_or_insert(run.checksum) == run.checksum;
                    ensure!(
                        agrees,
                        "`single {}` gives another checksum",
                        arguments.join(" ")
                    );
                    finished.push(run);
                }
                Err(failure) => *runs = Err(failure),
            }
        }
    }
    Ok(all)
}

fn run_once(
    arguments @ [_, contender, _]: &[String; 3],
    allocator: Allocator,
    meter: Meter<'_>,
) -> Result<Result<Run, &'static str>> {
    let binary = std::env::current_exe()?.with_file_name(match allocator {
        Allocator::System => "bench",
        Allocator::Mimalloc => "bench-mimalloc",
    });
    let (mut command, timeout, profile) = match meter {
        Meter::Clock(options) => (Command::new(binary), Some(options.timeout), None),
        Meter::Callgrind(name) => {
            let profile = callgrind::profile(&format!("{name}.{contender}"))?;
            let mut command = callgrind::command(&profile);
            command.arg(binary);
            (command, None, Some(profile))
        }
    };
    let child = command
        .arg("single")
        .args(arguments)
        .stdout(Stdio::piped())
        .spawn();
    let mut child = child.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    if let Some(seconds) = timeout
        && child.wait_timeout(Duration::from_secs(seconds))?.is_none()
    {
        child.kill()?;
        child.wait()?;
        return Ok(Err("timed out"));
    }
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Ok(Err("crashed"));
    }
    let mut run: Run = serde_json::from_slice(&output.stdout)?;
    if let Some(profile) = profile {
        run.instructions = callgrind::instructions(&profile)?;
    }
    Ok(Ok(run))
}

/// Builds the twin on mimalloc, since `cargo run` builds only the binary that it runs.
pub fn build_twin() -> Result<()> {
    ensure!(
        cfg!(feature = "timed"),
        "this suite needs `--features timed`"
    );
    let status = Command::new(env!("CARGO"))
        .args([
            "build",
            "--quiet",
            "--release",
            "--features=timed",
            "--bin=bench-mimalloc",
        ])
        .arg(concat!(
            "--manifest-path=",
            env!("CARGO_MANIFEST_DIR"),
            "/Cargo.toml"
        ))
        .status()?;
    ensure!(status.success(), "cannot build bench-mimalloc");
    Ok(())
}

/// It holds for the processes that are started from now on.
pub fn enlarge_stack() -> Result<()> {
    let (_, hard_limit) = Resource::STACK.get()?;
    Ok(Resource::STACK.set(STACK_BYTES.min(hard_limit), hard_limit)?)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

/// The median of a figure.
pub fn typical(runs: &Runs, figure: Figure) -> Result<f64, &'static str> {
    Ok(median(
        runs.as_ref()
            .map_err(|failure| *failure)?
            .iter()
            .map(figure),
    ))
}

/// The median ratio of a figure, between runs of one round, which found the machine in much the same state.
pub fn ratio(pair: &[Runs], figure: Figure) -> Result<f64, &'static str> {
    let [over, under] = [0, 1].map(|side| pair[side].as_ref().map_err(|failure| *failure));
    Ok(median(
        (over?.iter().zip(under?)).map(|(over, under)| figure(over) / figure(under)),
    ))
}
