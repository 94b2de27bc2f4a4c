//! Where objects are placed: slots in pages, which are carved from chunks, or allocations of their own.

mod amount;
mod block;
mod cards;
mod chain;
mod chunk;
mod large;
mod page;
mod samples;
mod space;
mod span;
mod table;
#[cfg(gc_verify)]
mod verify;

pub(crate) use amount::Amount;
pub(crate) use block::Block;
pub(crate) use cards::{End, Queue};
pub(crate) use large::Reuse;
pub(crate) use space::Space;
