//! What the two timed suites share: running processes, reading their memory and writing reports.

pub mod memory;
pub mod process;
pub mod report;

use clap::ValueEnum;

/// The word that stands for `value` on the command line and in reports.
pub fn name(value: impl ValueEnum) -> String {
    let value = value.to_possible_value().expect("no variant is skipped");
    value.get_name().to_owned()
}
