//! Each measurement is a process of its own, which prints its result as JSON.

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use procfs::{CpuInfo, Current};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

/// A global allocator. Each has a binary of its own, so that no allocation pays for the choice.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Allocator {
    System,
    Mimalloc,
}

impl Allocator {
    /// The name of the twin of `binary` that uses this allocator.
    pub fn twin_of(self, binary: &str) -> String {
        match self {
            Self::System => binary.to_owned(),
            Self::Mimalloc => format!("{binary}-mimalloc"),
        }
    }

    /// Starts that twin, from beside the running binary.
    pub fn command(self, binary: &str) -> Result<Command> {
        Ok(Command::new(
            std::env::current_exe()?.with_file_name(self.twin_of(binary)),
        ))
    }
}

/// Builds the package in `directory`, since `cargo run` builds only the binary that it runs.
pub fn build_binaries(directory: &str) -> Result<()> {
    ensure!(
        !cfg!(debug_assertions),
        "run the benchmark with `--release`"
    );
    let status = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--release", "--bins", "--manifest-path"])
        .arg(format!("{directory}/Cargo.toml"))
        .status()?;
    ensure!(status.success(), "cannot build the benchmark's binaries");
    Ok(())
}

/// The processor's model, and how many cores there are.
pub fn describe_machine() -> Result<String> {
    let processors = CpuInfo::current()?;
    let model = processors.model_name(0).unwrap_or(std::env::consts::ARCH);
    Ok(format!(
        "{model}, {} cores",
        std::thread::available_parallelism()?
    ))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    println!("{}", serde_json::to_string(value)?);
    Ok(())
}

/// Every run's result, or the first failure, after which there are no more runs.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs<T> {
    Finished(Vec<T>),
    TimedOut,
    Crashed(String),
}

impl<T: DeserializeOwned> Runs<T> {
    pub fn run_again(&mut self, command: &mut Command, timeout: Duration) -> Result<()> {
        let Self::Finished(results) = self else {
            return Ok(());
        };
        let mut child = (command.stdout(Stdio::piped()).spawn())
            .with_context(|| format!("cannot start {command:?}"))?;
        match child.wait_timeout(timeout)? {
            Some(status) if status.success() => {
                let stdout = child.stdout.take().expect("it was piped");
                results.push(serde_json::from_reader(stdout)?);
            }
            Some(status) => *self = Self::Crashed(status.to_string()),
            None => {
                child.kill()?;
                child.wait()?;
                *self = Self::TimedOut;
            }
        }
        Ok(())
    }
}

impl<T> Runs<T> {
    pub fn median(&self, figure: impl Fn(&T) -> f64) -> Option<f64> {
        let Self::Finished(runs) = self else {
            return None;
        };
        median(runs.iter().map(figure))
    }

    /// What a table shows in place of a figure.
    pub fn failure(&self) -> &'static str {
        match self {
            Self::Finished(_) => "",
            Self::TimedOut => "timed out",
            Self::Crashed(_) => "crashed",
        }
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
