//! Runs the `lox` binary as a user does.

mod command_line;
mod compile_errors;
mod limits;
mod memory;
mod runner;
mod runtime_errors;
mod saved_forms;
mod scripts;
