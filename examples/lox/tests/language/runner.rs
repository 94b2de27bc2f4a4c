//! Starts the binary, and checks that every run leaves the heap empty.

use std::io::{Seek, Write};
use std::process::Command;

pub const COMPILE_ERROR: i32 = 65;
pub const RUNTIME_ERROR: i32 = 70;

pub struct Run {
    pub code: i32,
    pub stdout: Vec<u8>,
    /// Without the statistics.
    pub stderr: String,
    statistics: String,
}

impl Run {
    pub fn printed(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn statistic(&self, name: &str) -> u64 {
        let prefix = format!("[gc] {name}: ");
        let value = self
            .statistics
            .lines()
            .find_map(|line| line.strip_prefix(&prefix));
        value
            .unwrap_or_else(|| panic!("no {name} in:\n{}", self.stderr))
            .parse()
            .unwrap()
    }
}

pub fn lox() -> Command {
    Command::new(env!("CARGO_BIN_EXE_lox"))
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.arg("--gc-stats").output().unwrap();
    let mut stderr = String::from_utf8(output.stderr).unwrap();
    let statistics = stderr.split_off(stderr.find("[gc]").unwrap_or(stderr.len()));
    let code = output
        .status
        .code()
        .unwrap_or_else(|| panic!("it crashed:\n{stderr}"));
    let run = Run {
        code,
        stdout: output.stdout,
        stderr,
        statistics,
    };
    assert_eq!(run.statistic("objects left"), 0);
    run
}

pub fn script(source: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(source.as_ref()).unwrap();
    finish(lox().args(flags).arg(file.path()))
}

pub fn prompt(lines: &str, flags: &[&str]) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(lines.as_bytes()).unwrap();
    file.rewind().unwrap();
    finish(lox().args(flags).stdin(file))
}

/// Runs `source` plain and under stress.
#[track_caller]
pub fn check(source: &str, code: i32, stdout: &str, stderr: &str) {
    for flags in [&[][..], &["--gc-stress"]] {
        let run = script(source, flags);
        let actual = (run.code, run.printed(), run.stderr.trim_end());
        assert_eq!(actual, (code, stdout, stderr), "{flags:?} {source:.200}");
    }
}

/// What the `// expect:` comments in `source` say that it prints.
pub fn expected_output(source: &str) -> String {
    let expectations = source
        .lines()
        .filter_map(|line| line.split_once("// expect:"));
    expectations
        .map(|(_, text)| text.trim_start().to_owned() + "\n")
        .collect()
}
