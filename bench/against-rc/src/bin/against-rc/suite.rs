//! Runs each program in a process of its own, interleaved.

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
    fn new() -> Self {
        Self {
            gc: Runs::Finished(Vec::new()),
            rc: Runs::Finished(Vec::new()),
        }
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
    let entry = |&program| Entry {
        program,
        small: Pair::new(),
        large: Pair::new(),
    };
    let mut series: Vec<_> = (options.allocators.iter())
        .map(|&allocator| Series {
            allocator,
            entries: options.programs.iter().map(entry).collect(),
        })
        .collect();

    let timeout = Duration::from_secs(options.timeout);
    for round in 1..=options.runs.get() {
        for Series { allocator, entries } in &mut series {
            for Entry {
                program,
                small,
                large,
            } in entries
            {
                eprintln!(
                    "[{round}/{}] {} {}",
                    options.runs,
                    name(*allocator),
                    name(*program)
                );
                small.run_again(*program, options.scale.tenth(), *allocator, timeout)?;
                large.run_again(*program, options.scale, *allocator, timeout)?;
            }
        }
    }
    Ok(Results {
        machine: describe_machine()?,
        runs: options.runs.get(),
        scale: options.scale,
        series,
    })
}
