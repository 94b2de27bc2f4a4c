//! Turns results into tables, JSON and a chart.

mod chart;
mod medians;
mod tables;
mod targets;

use crate::suite::Results;
use anyhow::Result;
use std::path::Path;

pub fn write(results: &Results, directory: &Path) -> Result<()> {
    harness::report::write(
        directory,
        results,
        &tables::markdown(results),
        &chart::svg(results)?,
    )
}
