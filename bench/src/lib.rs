//! Compares `unknot-gc` with `Rc` and five other collectors.
//!
//! Each of the `contenders` implements the traits that the [`workloads`] are written against.
//! `suite` runs every pair in a process of its own, with the `probes` that only this library can
//! answer; `report` writes up the results.

mod cli;
mod contenders;
mod probes;
mod report;
mod suite;

pub use cli::main;
pub use harness::process::Allocator;
