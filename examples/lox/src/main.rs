//! A bytecode VM for Lox, the language of the book Crafting Interpreters.
//!
//! `scanner` and `compiler` turn source into `code`, which `vm` runs. Every heap object is in
//! `object`, and derives `Trace`. There is no marking code: whatever holds a `Gc` keeps it alive.

#![forbid(unsafe_code)]

mod code;
mod compiler;
mod error;
mod fields;
mod heap;
mod object;
mod scanner;
mod source;
mod strings;
mod value;
mod vm;

use clap::Parser;
use error::{EXIT_USAGE, Error};
use std::fs::File;
use std::io::{self, BufRead, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use vm::Vm;

/// Runs a Lox script, or a prompt if none is given.
#[derive(Parser)]
struct Arguments {
    script: Option<PathBuf>,
    #[command(flatten)]
    heap: heap::Options,
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(mistake) => {
            eprint!("{mistake}");
            return ExitCode::from(EXIT_USAGE);
        }
    };
    arguments.heap.apply();
    let status = run(&arguments).unwrap_or_else(report);
    arguments.heap.report_at_exit();
    status
}

fn report(error: Error) -> ExitCode {
    eprintln!("{error}");
    ExitCode::from(error.exit_code())
}

fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let stdout = io::stdout().lock();
    // A terminal sees each line as it is printed.
    let buffer_bytes = if stdout.is_terminal() { 0 } else { 8192 };
    let mut vm = Vm::new(BufWriter::with_capacity(buffer_bytes, stdout))?;
    let result = match &arguments.script {
        Some(path) => run_file(&mut vm, path),
        None => run_prompt(&mut vm),
    };
    // A script that failed, above all for lack of memory, still gets its snapshot.
    let status = result.map_or_else(report, |()| ExitCode::SUCCESS);
    arguments.heap.write_snapshot()?;
    Ok(status)
}

fn run_file(vm: &mut Vm<impl Write>, path: &Path) -> Result<(), Error> {
    let source = File::open(path).and_then(source::read);
    let source = source.map_err(|cause| Error::ReadFile(path.into(), cause))?;
    vm.interpret(&source)
}

fn run_prompt(vm: &mut Vm<impl Write>) -> Result<(), Error> {
    show("> ")?;
    for input in io::stdin().lock().split(b'\n') {
        // Where lines end in CR alone, this holds several.
        let input = input
            .and_then(|input| source::read(&input[..]))
            .map_err(Error::Input)?;
        for line in input
            .strip_suffix(b"\n")
            .unwrap_or(&input)
            .split(|&byte| byte == b'\n')
        {
            match vm.interpret(line) {
                Err(error @ Error::Output(_)) => return Err(error),
                Err(error) => eprintln!("{error}"),
                Ok(()) => {}
            }
            show("> ")?;
        }
    }
    show("\n")
}

fn show(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout();
    (stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush()))
    .map_err(Error::Output)
}
