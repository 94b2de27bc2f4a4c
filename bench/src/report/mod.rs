//! Turns results into tables, JSON and a chart.

mod chart;
mod medians;
mod tables;
mod targets;

use crate::suite::Results;
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

pub fn write(results: &Results, directory: &Path) -> Result<()> {
    let markdown = tables::markdown(results);
    println!("{markdown}");
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot create {}", directory.display()))?;
    fs::write(directory.join("results.md"), markdown)?;
    fs::write(directory.join("results.json"), serde_json::to_vec(results)?)?;
    fs::write(directory.join("chart.svg"), chart::svg(results)?)?;
    eprintln!(
        "Wrote results.md, results.json and chart.svg to {}",
        directory.display()
    );
    Ok(())
}
