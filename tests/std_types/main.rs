//! `Trace` for the types of the standard library, and of the crates behind features.

#![forbid(unsafe_code)]

mod buffers;
mod cells;
mod collections;
#[path = "../derive/cycle.rs"]
mod cycle;
mod leaves;
mod opaque;
mod third_party;
mod wrappers;
