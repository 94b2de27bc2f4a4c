//! The other collectors, each on its default settings, with its own derive and its own cell type.

pub mod boa_gc;
pub mod dumpster;
pub mod gc;
pub mod gc_arena;
pub mod rust_cc;
