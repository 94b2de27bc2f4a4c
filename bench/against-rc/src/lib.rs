//! One run of one program. The suite starts a process for each, and so can a profiler.

use anyhow::{Result, ensure};
use clap::Parser;
use harness::{memory, process};
use programs::{Pointer, Program, Scale};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Runs one program on one pointer in this process, and prints JSON.
#[derive(Parser)]
struct Cli {
    pointer: Pointer,
    program: Program,
    /// Multiplies the program's data and its work. It may be a fraction.
    #[arg(default_value = "1")]
    scale: Scale,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub checksum: usize,
    /// The program, and then a collection of all that it left.
    pub milliseconds: f64,
    pub peak_mebibytes: f64,
    /// On the main thread, before that last collection.
    pub longest_pause_milliseconds: f64,
}

pub fn run_one() -> Result<()> {
    let cli = Cli::parse();
    let start = Instant::now();
    let checksum = cli.program.run(cli.pointer, cli.scale);
    let longest_pause = gc::stats().longest_pause;
    gc::collect();
    let elapsed = start.elapsed();

    let left = gc::stats().live_objects;
    ensure!(left == 0, "{left} objects were never reclaimed");
    process::print_json(&Run {
        checksum,
        milliseconds: elapsed.as_secs_f64() * 1e3,
        peak_mebibytes: memory::peak_resident_bytes()? as f64 / memory::MIB,
        longest_pause_milliseconds: longest_pause.as_secs_f64() * 1e3,
    })
}
