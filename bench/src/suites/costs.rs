//! Single costs of this library.

use crate::case::{Case, Contender};
use crate::probes::Probe;
use crate::report::{self, Table, cell};
use crate::turns::{Allocator, Meter, take_turns, typical};
use crate::{Options, name};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

pub fn run(options: &Options) -> Result<()> {
    report::check_update(options)?;
    ensure!(
        options.size == 1.0 || !options.update,
        "the descriptions are for size 1"
    );
    let mut rows = Vec::new();
    for &probe in options.choose(Probe::value_variants(), |probe| name(*probe))? {
        let (case, meter) = (Case::Probe(probe), Meter::Clock(options));
        let runs = take_turns(
            case,
            options.size,
            &[Contender::Unknot],
            Allocator::System,
            meter,
        )?;
        let description = probe
            .to_possible_value()
            .and_then(|value| value.get_help().cloned());
        let description = description
            .context("a probe has no description")?
            .to_string();
        rows.push(vec![
            description,
            cell([typical(&runs[0], |run| run.probed)]),
        ]);
    }
    report::publish(
        &[Table::new(&["Case", "Cost"], rows)],
        "performance.md",
        options,
    )
}
