//! Memory: what an object is, and where it is placed. `alloc` builds on `object`.

mod alloc;
#[cfg(gc_verify)]
mod invariant;
mod lists;
mod object;
mod unwinding;

pub(crate) use alloc::{Amount, Block, End, Queue, Reuse, Space};
#[cfg(gc_verify)]
pub(crate) use invariant::Invariant;
pub(crate) use lists::{Fallible, OutOfMemory, push_reserved, try_push, try_reserve};
pub(crate) use object::*;
pub use object::{Generation, ObjectId, RootInfo};
pub(crate) use unwinding::{OnDrop, abort_with};
