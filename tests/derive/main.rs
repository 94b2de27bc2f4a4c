//! `#[derive(Trace)]` on every shape of type. What it refuses is in `tests/ui`.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

mod attributes;
mod bounds;
mod cycle;
mod hygiene;
mod shapes;

/// Implements no trait at all.
struct Opaque;
