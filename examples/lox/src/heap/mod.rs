//! The pointer types that the VM is built on. `--cfg lox_rc` swaps in `Rc`, for the benchmark.

#[cfg_attr(not(lox_rc), path = "on_gc.rs")]
#[cfg_attr(lox_rc, path = "on_rc.rs")]
mod pointers;

pub use pointers::{ExternalBytes, Gc, Options, Root, SoftLimit, Trace, Weak, allocate};
