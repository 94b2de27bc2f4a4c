// The benchmark driver.
//
// A `case` runs on one contender, in a process of its own. `turns` starts those processes, and reads
// a clock or `callgrind`. Each of the `suites` chooses what to run, and makes a `report` of it.
//
// `on_mimalloc.rs` includes this file. The two share no library, since code in one takes more
// instructions to reach a thread-local than a user's program does.

mod callgrind;
mod case;
#[cfg(feature = "timed")]
mod chart;
mod operations;
#[cfg(feature = "timed")]
mod peers;
mod probes;
mod report;
mod suites;
mod turns;

use anyhow::{Result, ensure};
use case::{Case, Contender};
use clap::{Args, Parser, ValueEnum};
use std::num::NonZeroUsize;

/// Measures unknot-gc.
#[derive(Parser)]
enum Cli {
    /// Compare instruction counts, as ratios of Gc to Rc, with bench/figures.json
    Counts(Options),
    /// Time ordinary programs on Gc and on Rc. It needs `--features timed`
    Programs(Options),
    /// Time workloads on Gc, Rc and five other collectors. It needs `--features timed`
    Collectors(Options),
    /// Time single costs of this library, such as a call on an Isolate
    Costs(Options),
    /// Run one case in this process, as for a profiler, and print JSON
    Single {
        case: Case,
        contender: Contender,
        #[arg(default_value = "1", value_parser = parse_size)]
        size: f64,
    },
}

#[derive(Args)]
struct Options {
    /// The cases to run [default: all]
    cases: Vec<String>,
    /// Multiplies the size of each case
    #[arg(short, long, default_value = "1", value_parser = parse_size)]
    size: f64,
    /// How many turns each contender gets. A count needs only one
    #[arg(short, long, default_value = "5")]
    rounds: NonZeroUsize,
    /// Seconds after which a timed run is stopped, and not tried again
    #[arg(short, long, default_value = "60")]
    timeout: u64,
    /// Rewrite what is checked in: the counts' figures, or the manual's tables and chart
    #[arg(long)]
    update: bool,
    /// Fail if one of the programs misses a target
    #[arg(long)]
    check: bool,
}

impl Options {
    /// Those of `all` that the command line names, or every one.
    fn choose<T>(
        &self,
        all: impl IntoIterator<Item = T>,
        name: impl Fn(&T) -> String,
    ) -> Result<Vec<T>> {
        let mut all = Vec::from_iter(all);
        let names = Vec::from_iter(all.iter().map(&name));
        for case in &self.cases {
            ensure!(
                names.contains(case),
                "{case} is not one of: {}",
                names.join(", ")
            );
        }
        all.retain(|case| self.cases.is_empty() || self.cases.contains(&name(case)));
        Ok(all)
    }
}

fn parse_size(text: &str) -> Result<f64> {
    let size = text.parse()?;
    ensure!(
        size > 0.0 && size <= 1000.0,
        "a size is over 0 and at most 1000"
    );
    Ok(size)
}

/// The word that stands for `value` on the command line and in reports.
fn name(value: &impl ValueEnum) -> String {
    let value = value.to_possible_value().expect("no variant is skipped");
    value.get_name().to_owned()
}

fn main() -> Result<()> {
    let (suite, options): (fn(&Options) -> Result<()>, _) = match Cli::parse() {
        Cli::Counts(options) => (suites::counts::run, options),
        Cli::Programs(options) => (suites::programs::run, options),
        Cli::Collectors(options) => (suites::collectors::run, options),
        Cli::Costs(options) => (suites::costs::run, options),
        Cli::Single {
            case,
            contender,
            size,
        } => {
            println!("{}", serde_json::to_string(&case.run(contender, size)?)?);
            return Ok(());
        }
    };
    ensure!(!cfg!(debug_assertions), "measure with `--release`");
    suite(&options)
}
