//! A smart pointer that works like `Rc` and reclaims cycles.

mod heap;
mod trace;

pub use trace::{Trace, Tracer};
pub use unknot_gc_derive::Trace;
