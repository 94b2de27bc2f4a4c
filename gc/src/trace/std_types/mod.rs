//! `Trace` for the standard library's types.
//!
//! `ManuallyDrop`, `MaybeUninit`, `UnsafeCell` and raw pointers have no impl: only their owner
//! knows whether what they hold is there, and whose it is.

mod cells;
mod collections;
mod functions;
mod leaves;
mod opaque;
mod shared;
mod wrappers;
