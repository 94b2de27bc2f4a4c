//! A smart pointer that works like `Rc` and reclaims cycles.

mod heap;
mod trace;

pub use trace::{Trace, Tracer};
