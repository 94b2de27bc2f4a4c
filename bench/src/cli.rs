//! The command line.

use crate::contenders::Contender;
use crate::probes::Probe;
use crate::{report, suite};
use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};
use harness::name;
use harness::process::{Allocator, print_json};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use workloads::{Divisor, WorkloadName};

pub const BINARY: &str = "bench";

/// Compares unknot-gc with Rc and five other collectors.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
    /// Divide every size by this. The targets are meant for the full size.
    #[arg(short, long, global = true, default_value = "1")]
    divisor: Divisor,
}

#[derive(Subcommand)]
enum Command {
    /// Run one workload on one contender in this process, as for a profiler, and print JSON.
    Single {
        workload: WorkloadName,
        contender: Contender,
    },
    /// Run one probe in this process, and print JSON.
    Probe { probe: Probe },
    /// Write the tables and the chart again from a saved results.json.
    Report { results: PathBuf },
}

#[derive(Args)]
pub struct Options {
    /// The workloads to run [default: all, unless probes are named]
    #[arg(short, long, value_delimiter = ',')]
    pub workloads: Vec<WorkloadName>,
    /// The probes to run [default: all, unless workloads are named]
    #[arg(short, long, value_delimiter = ',')]
    pub probes: Vec<Probe>,
    /// The contenders to run [default: all]
    #[arg(short, long, value_delimiter = ',')]
    pub contenders: Vec<Contender>,
    /// How many runs each median is taken over.
    #[arg(short, long, default_value = "5")]
    pub runs: NonZeroUsize,
    /// Seconds after which a run is stopped, and not tried again.
    #[arg(short, long, default_value = "120")]
    pub timeout: u64,
    /// Where to write results.md, results.json and chart.svg.
    #[arg(short, long, global = true, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/target/report"))]
    pub output: PathBuf,
}

impl Options {
    fn with_defaults(mut self) -> Self {
        if self.workloads.is_empty() && self.probes.is_empty() {
            self.workloads = WorkloadName::value_variants().to_vec();
            self.probes = Probe::value_variants().to_vec();
        }
        if self.contenders.is_empty() {
            self.contenders = Contender::value_variants().to_vec();
        }
        self
    }
}

/// The whole program, for a binary whose global allocator is `allocator`.
pub fn main(allocator: Allocator) -> Result<()> {
    let cli = Cli::parse();
    let options = cli.options.with_defaults();
    match cli.command {
        None => report::write(&suite::run(&options, cli.divisor)?, &options.output),
        Some(Command::Single {
            workload,
            contender,
        }) => {
            let binary = contender.allocator().twin_of(BINARY);
            ensure!(
                contender.allocator() == allocator,
                "{} needs another allocator: use `--bin {binary}`",
                name(contender)
            );
            print_json(&contender.measure(workload, cli.divisor)?)
        }
        Some(Command::Probe { probe }) => print_json(&probe.run(cli.divisor)?),
        Some(Command::Report { results }) => {
            report::write(&harness::report::read(&results)?, &options.output)
        }
    }
}
