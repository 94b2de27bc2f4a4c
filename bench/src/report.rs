//! Markdown tables, which are printed and can take the place of the manual's.

use crate::Options;
use anyhow::{Context, Result, ensure};
use procfs::{CpuInfo, Current};
use std::fs;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

/// Its first line is its header, by which it is found in the manual.
pub struct Table(String);

impl Table {
    pub fn new<Cell: AsRef<str>>(
        header: &[Cell],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Table {
        let header = Vec::from_iter(header.iter().map(|cell| cell.as_ref().to_owned()));
        let rule = format!("|---|{}\n", "---:|".repeat(header.len() - 1));
        let line = |row: Vec<String>| format!("| {} |\n", row.join(" | "));
        Table(line(header) + &rule + &String::from_iter(rows.into_iter().map(line)))
    }

    /// Says how a suite was run, and on what.
    pub fn of_setup(suite: &str, options: &Options) -> Result<Table> {
        let processors = CpuInfo::current()?;
        let model = processors.model_name(0).unwrap_or(std::env::consts::ARCH);
        let machine = format!("{model}, {} cores", std::thread::available_parallelism()?);
        let row = vec![
            machine,
            options.rounds.to_string(),
            options.size.to_string(),
        ];
        Ok(Table::new(
            &[&format!("Machine for {suite}"), "Rounds", "Size"],
            [row],
        ))
    }

    fn replace_in(&self, page: &str) -> Result<String> {
        let header = self.0.lines().next().expect("it has a header");
        let start = page.find(&format!("\n{header}\n"));
        let (before, rest) =
            page.split_at(start.with_context(|| format!("no table starts {header}"))? + 1);
        let after = rest
            .split_inclusive('\n')
            .skip_while(|line| line.starts_with('|'));
        Ok(before.to_owned() + &self.0 + &String::from_iter(after))
    }
}

/// Three significant figures, for the sizes that occur here.
pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}

/// Some figures in one cell, or why there are none.
pub fn cell(figures: impl IntoIterator<Item = Result<f64, &'static str>>) -> String {
    let numbers: Result<Vec<_>, _> = figures
        .into_iter()
        .map(|figure| figure.map(number))
        .collect();
    numbers.map_or_else(String::from, |numbers| numbers.join("/"))
}

pub fn print(tables: &[Table]) {
    tables.iter().for_each(|table| println!("{}", table.0));
}

/// To be called before a suite runs, so that a mistake costs no time.
pub fn check_update(options: &Options) -> Result<()> {
    ensure!(
        !options.update || options.cases.is_empty(),
        "the manual's tables need every case"
    );
    Ok(())
}

/// Prints the tables, and with `--update` puts them in a page of the manual.
pub fn publish(tables: &[Table], page: &str, options: &Options) -> Result<()> {
    print(tables);
    if options.update {
        let path = format!("{DOCS}/{page}");
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        fs::write(
            path,
            tables
                .iter()
                .try_fold(text, |text, table| table.replace_in(&text))?,
        )?;
    }
    Ok(())
}

/// Where a chart goes: in the manual with `--update`, and otherwise beside the binary.
#[cfg(feature = "timed")]
pub fn chart_path(file: &str, options: &Options) -> Result<std::path::PathBuf> {
    let path = match options.update {
        true => format!("{DOCS}/images/{file}").into(),
        false => std::env::current_exe()?.with_file_name(file),
    };
    eprintln!("The chart is {}", path.display());
    Ok(path)
}

#[test]
fn a_table_replaces_the_one_with_its_header_and_nothing_else() {
    let table = Table::new(&["a", "b"], [vec!["new".into(), "2".into()]]);
    let page = "Text\n\n| a | b | c |\n| kept |\n\n| a | b |\n| old |\n| older |\n\nEnd\n";
    let expected = "Text\n\n| a | b | c |\n| kept |\n\n| a | b |\n|---|---:|\n| new | 2 |\n\nEnd\n";
    assert_eq!(table.replace_in(page).unwrap(), expected);
    assert!(table.replace_in("Text\n").is_err());
}
