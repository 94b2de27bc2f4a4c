//! Compares `unknot-gc` with `Rc` and five other collectors.
//!
//! Each of the `workloads` is written once, against the traits in `heap`, which each of the
//! `contenders` implements. `measure` runs one pair; `suite` runs every pair in a process of its
//! own, with the `probes` that only this library can answer; `report` writes up the results.

mod cli;
mod contenders;
mod heap;
mod measure;
mod memory;
mod probes;
mod report;
mod suite;
mod workloads;

pub use cli::main;
pub use contenders::Allocator;
