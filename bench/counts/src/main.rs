//! Counts the instructions that short programs take, and fails if any has grown dearer.
//!
//! Each of the `cases` runs under `callgrind`, once on `Gc` and once on `Rc`. The ratio of the two
//! is compared with the checked-in `figures`, since a new compiler moves both counts alike.

mod callgrind;
mod cases;
mod figures;
mod operations;

use anyhow::{Result, ensure};
use cases::Case;
use clap::{Parser, Subcommand};
use figures::{Figures, Verdict};
use programs::Pointer;
use rayon::prelude::*;
use std::num::NonZeroUsize;

/// Compares instruction counts, as ratios of Gc to Rc, with bench/counts/figures.json.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The cases to count [default: all]
    #[arg(value_parser = Case::named)]
    cases: Vec<Case>,
    /// Rewrite the figures of these cases, whether they rose or fell.
    #[arg(long, conflicts_with = "times")]
    update: bool,
    /// Make each case this many times as large. There are then no figures to compare with.
    #[arg(long, global = true)]
    times: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Run one case on one pointer in this process. This is what callgrind is given.
    Single {
        #[arg(value_parser = Case::named)]
        case: Case,
        pointer: Pointer,
    },
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let times = cli.times.unwrap_or(NonZeroUsize::MIN);
    if let Some(Command::Single { case, pointer }) = cli.command {
        println!("{}", case.run(pointer, times)?);
        return Ok(());
    }
    ensure!(!cfg!(debug_assertions), "count with `--release`");

    let cases = if cli.cases.is_empty() {
        Case::all().collect()
    } else {
        cli.cases
    };
    let counts: Vec<_> = (cases.par_iter())
        .map(|&case| Ok((case.name(), callgrind::count(case, times)?)))
        .collect::<Result<_>>()?;

    let mut figures = if cli.times.is_some() {
        Figures::default()
    } else {
        Figures::load()?
    };
    let mut failed = Vec::new();
    println!(
        "{:22}{:>13}{:>13}{:>9}  against the figure",
        "case", "Gc", "Rc", "Gc/Rc"
    );
    for (name, (gc, rc)) in counts {
        let ratio = gc as f64 / rc as f64;
        let verdict = figures.judge(&name, ratio);
        println!("{name:22}{gc:13}{rc:13}{ratio:9.3}  {verdict}");
        figures.set(&name, ratio);
        if matches!(verdict, Verdict::Rose(_) | Verdict::NoFigure) {
            failed.push(name);
        }
    }
    eprintln!(
        "The profiles, for callgrind_annotate, are in {}",
        callgrind::directory()?.display()
    );

    if cli.update {
        return figures.save();
    }
    ensure!(
        failed.is_empty() || cli.times.is_some(),
        "these rose by over {}%, or have no figure: {}. If that is meant, run again with `--update`",
        figures::TOLERANCE_PERCENT,
        failed.join(", ")
    );
    Ok(())
}
