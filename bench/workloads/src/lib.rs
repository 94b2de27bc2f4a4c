//! Workloads that any collector can run.
//!
//! Each is written once, against the traits in [`heap`]. [`pointers`] implements those for this
//! library and for `Rc`, and [`handle_contender`] does so for any pointer that is used like them.

pub mod heap;
mod measure;
pub mod pointers;
mod workloads;

pub use measure::Measurement;
pub use workloads::{Divisor, WorkloadName};
