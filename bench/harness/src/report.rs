//! Markdown tables, and the files of a report.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::path::Path;
use tabled::builder::Builder;
use tabled::settings::Style;

pub type Row = Vec<String>;

/// Prints the tables, and saves them with the results and the chart.
pub fn write(
    directory: &Path,
    results: &impl Serialize,
    markdown: &str,
    chart: &str,
) -> Result<()> {
    println!("{markdown}");
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot create {}", directory.display()))?;
    fs::write(directory.join("results.md"), markdown)?;
    fs::write(directory.join("results.json"), serde_json::to_vec(results)?)?;
    fs::write(directory.join("chart.svg"), chart)?;
    eprintln!(
        "Wrote results.md, results.json and chart.svg to {}",
        directory.display()
    );
    Ok(())
}

/// Reads a saved results.json.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// An opening paragraph, and then each section that there is.
pub fn document(opening: String, sections: impl IntoIterator<Item = Option<String>>) -> String {
    (sections.into_iter().flatten()).fold(opening + "\n", |text, section| text + "\n" + &section)
}

/// A heading and a table, unless there are no rows.
pub fn section(title: &str, header: &[impl ToString], rows: Vec<Row>) -> Option<String> {
    rows.first()?;
    let header = header.iter().map(ToString::to_string).collect();
    let mut table = Builder::from_iter(std::iter::once(header).chain(rows)).build();
    Some(format!(
        "### {title}\n\n{}\n",
        table.with(Style::markdown())
    ))
}

/// Three significant figures, for the sizes that occur here.
pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1]
        .iter()
        .filter(|&&step| value < step)
        .count();
    format!("{value:.decimals$}")
}

pub fn verdict(value: f64, target: Option<f64>) -> String {
    match target {
        Some(target) if value <= target => format!("{target}: met"),
        Some(target) => format!("{target}: **missed**"),
        None => String::new(),
    }
}
