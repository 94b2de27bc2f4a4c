//! Runs each program in a process of its own, on the two pointers in turn.

use crate::Options;
use against_rc::Run;
use anyhow::{Result, ensure};
use harness::name;
use harness::process::{Allocator, Runs, build_binaries, describe_machine};
use programs::{Pointer, Program, Scale};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub machine: String,
    pub runs: usize,
    pub scale: Scale,
    pub series: Vec<Series>,
}

/// All the programs, on one allocator.
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub allocator: Allocator,
    pub entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub program: Program,
    /// At a tenth of the scale.
    pub small: Pair,
    pub large: Pair,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub gc: Runs<Run>,
    pub rc: Runs<Run>,
}

impl Pair {
    /// The runs are back to back. A virtual machine takes idle memory back, so the first run after
    /// another program is slow, and the median must be able to leave it out.
    fn measure(
        program: Program,
        scale: Scale,
        allocator: Allocator,
        options: &Options,
    ) -> Result<Self> {
        let mut pair = Self {
            gc: Runs::Finished(Vec::new()),
            rc: Runs::Finished(Vec::new()),
        };
        let timeout = Duration::from_secs(options.timeout);
        for _ in 0..options.runs.get() {
            pair.run_again(program, scale, allocator, timeout)?;
        }
        Ok(pair)
    }

    fn run_again(
        &mut self,
        program: Program,
        scale: Scale,
        allocator: Allocator,
        timeout: Duration,
    ) -> Result<()> {
        let mut checksums = Vec::new();
        for (pointer, runs) in [(Pointer::Gc, &mut self.gc), (Pointer::Rc, &mut self.rc)] {
            let mut command = allocator.command("program")?;
            command.args([name(pointer), name(program), scale.to_string()]);
            runs.run_again(&mut command, timeout)?;
            if let Runs::Finished(runs) = runs {
                checksums.extend(runs.iter().map(|run| run.checksum));
            }
        }
        checksums.dedup();
        ensure!(
            checksums.len() <= 1,
            "the checksums of {} differ at scale {scale}",
            name(program)
        );
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<Results> {
    build_binaries(env!("CARGO_MANIFEST_DIR"))?;
    let mut series = Vec::new();
    for &allocator in &options.allocators {
        let entry = |&program| {
            eprintln!("{} {}", name(allocator), name(program));
            Ok(Entry {
                program,
                small: Pair::measure(program, options.scale.tenth(), allocator, options)?,
                large: Pair::measure(program, options.scale, allocator, options)?,
            })
        };
        let entries = options.programs.iter().map(entry).collect::<Result<_>>()?;
        series.push(Series { allocator, entries });
    }
    Ok(Results {
        machine: describe_machine()?,
        runs: options.runs.get(),
        scale: options.scale,
        series,
    })
}
