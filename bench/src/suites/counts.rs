//! Counts the instructions of short cases, and fails if any has grown dearer.
//!
//! What is checked in is `Gc`'s count over `Rc`'s, since a new compiler moves both alike.

use super::GC_AND_RC;
use crate::case::Case;
use crate::report::{self, Table};
use crate::turns::{Allocator, Meter, take_turns, typical};
use crate::{Options, callgrind, name};
use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use programs::Program;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use workloads::WorkloadName::*;

const FIGURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/figures.json");
const TOLERANCE_PERCENT: f64 = 3.0;

/// These sizes show the mechanisms that only a large heap sets off.
const LARGE_PROGRAMS: [(Program, f64); 4] = [
    (Program::ContextNumbers, 0.5),
    (Program::HugeVec, 0.1),
    (Program::FifoCycles, 0.2),
    (Program::DocumentReload, 0.1),
];

struct Counted {
    name: String,
    case: Case,
    size: f64,
}

fn all() -> impl Iterator<Item = Counted> {
    let usual = Case::value_variants().iter().filter_map(|&case| {
        let divisor = match case {
            Case::Operation(_) => 1.0,
            Case::Program(_) => 100.0,
            Case::Workload(Trees) => 4096.0,
            Case::Workload(Walk) => 400.0,
            Case::Workload(Dom | Cycles | CyclesDrop | OldHeap) => 50.0,
            Case::Workload(Rewire | Scale100k) => 20.0,
            Case::Workload(Buffers | BuffersFilledLater | BuffersGrownOld) => 30.0,
            // Made small, those two are `Scale100k`.
            Case::Workload(Scale1m | Scale10m) | Case::Probe(_) => return None,
        };
        Some((name(&case), case, 1.0 / divisor))
    });
    let large = LARGE_PROGRAMS
        .map(|(program, size)| (name(&program) + "-large", Case::Program(program), size));
    usual
        .chain(large)
        .map(|(name, case, size)| Counted { name, case, size })
}

/// On `Gc`, and on `Rc`.
fn count(Counted { name, case, size }: &Counted, times: f64) -> Result<(f64, f64)> {
    let runs = take_turns(
        *case,
        size * times,
        GC_AND_RC,
        Allocator::System,
        Meter::Callgrind(name),
    )?;
    let count =
        |runs| typical(runs, |run| run.instructions).map_err(|failure| anyhow!("{name} {failure}"));
    Ok((count(&runs[0])?, count(&runs[1])?))
}

pub fn run(options: &Options) -> Result<()> {
    let has_figures = options.size == 1.0;
    ensure!(has_figures || !options.update, "the figures are for size 1");
    let text = fs::read(FIGURES).with_context(|| format!("cannot read {FIGURES}"))?;
    let mut figures: BTreeMap<String, f64> = serde_json::from_slice(&text)?;
    figures.retain(|name, _| has_figures && all().any(|counted| counted.name == *name));

    let cases = options.choose(all(), |counted| counted.name.clone())?;
    let counts = cases.par_iter().map(|counted| count(counted, options.size));
    let (mut rows, mut failed) = (Vec::new(), Vec::new());
    for (Counted { name, .. }, (gc, rc)) in cases.iter().zip(counts.collect::<Result<Vec<_>>>()?) {
        let figure = figures.insert(name.clone(), (gc / rc * 1e4).round() / 1e4);
        let change = figure.map(|figure| (gc / rc / figure - 1.0) * 100.0);
        if has_figures && change.is_none_or(|change| change > TOLERANCE_PERCENT) {
            failed.push(name.as_str());
        }
        let change = change.map_or("no figure".into(), |change| format!("{change:+.1}%"));
        let ratio = format!("{:.3}", gc / rc);
        rows.push(vec![
            format!("{name:21}"),
            format!("{gc:10}"),
            format!("{rc:10}"),
            ratio,
            change,
        ]);
    }
    report::print(&[Table::new(&["Case", "Gc", "Rc", "Gc/Rc", "Change"], rows)]);
    eprintln!("The profiles are in {}", callgrind::profile("")?.display());

    if options.update {
        return Ok(fs::write(
            FIGURES,
            serde_json::to_string_pretty(&figures)? + "\n",
        )?);
    }
    ensure!(
        failed.is_empty(),
        "these rose by over {TOLERANCE_PERCENT}%, or have no figure: {}. If that is meant, run again with `--update`",
        failed.join(", ")
    );
    Ok(())
}
