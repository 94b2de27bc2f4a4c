//! Times the ordinary programs on `Gc` and on `Rc`.
//!
//! `suite` runs them, `comparison` turns the runs into ratios, and `targets` judges those. `tables`
//! and `chart` write the report.

mod chart;
mod comparison;
mod suite;
mod tables;
mod targets;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use harness::process::Allocator;
use harness::report;
use programs::{Program, Scale};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use targets::Concern;

/// Times ordinary programs on Gc and on Rc.
#[derive(Parser)]
struct Options {
    /// The programs to run [default: all]
    programs: Vec<Program>,
    /// The allocators to run them on. The chart shows the first.
    #[arg(short, long, value_delimiter = ',', default_value = "system,mimalloc")]
    allocators: Vec<Allocator>,
    /// Each program runs at this scale, and at a tenth of it. The targets are meant for 10.
    #[arg(short, long, default_value = "10")]
    scale: Scale,
    /// How many runs each median is taken over.
    #[arg(short, long, default_value = "11")]
    runs: NonZeroUsize,
    /// Seconds after which a run is stopped, and not tried again.
    #[arg(short, long, default_value = "120")]
    timeout: u64,
    /// Fail if a target of these kinds is missed.
    #[arg(short, long, value_delimiter = ',')]
    check: Vec<Concern>,
    /// Run nothing, and write the report again from a saved results.json.
    #[arg(long, conflicts_with_all = ["programs", "allocators", "scale", "runs", "timeout"])]
    from: Option<PathBuf>,
    /// Where to write results.md, results.json and chart.svg.
    #[arg(short, long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/against-rc"))]
    output: PathBuf,
}

fn main() -> Result<()> {
    let mut options = Options::parse();
    if options.programs.is_empty() {
        options.programs = Program::value_variants().to_vec();
    }
    let results = match &options.from {
        Some(path) => report::read(path)?,
        None => suite::run(&options)?,
    };
    report::write(
        &options.output,
        &results,
        &tables::markdown(&results),
        &chart::svg(&results)?,
    )?;

    let missed = (results.series.iter().flat_map(targets::misses))
        .filter(|miss| options.check.iter().any(|&concern| miss.bears_on(concern)))
        .count();
    ensure!(missed == 0, "missed {missed} of the targets");
    Ok(())
}
