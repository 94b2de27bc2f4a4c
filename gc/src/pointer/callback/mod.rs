//! Closures and futures whose captures are traced.
//!
//! Each is two parts: its listed captures, as nested pairs, and an ordinary closure that holds the
//! unlisted ones. Only the first part is traced. `gc-derive` writes the code that joins them.

mod captures;
mod closure;
mod environment;
mod future;
mod handle;
#[cfg(test)]
mod hiding_tests;
mod macros;
mod once;

pub use closure::Closure;
pub use future::TracedFuture;
pub use once::OnceClosure;

/// What the expansions name.
pub mod expansion {
    pub use super::captures::{Checked, Site, Unchecked, borrow_mutably};
    pub use super::environment::{Captures, Unfinished};
    pub use super::future::{Borrower, Lent};
    pub use unknot_gc_derive::__callback as callback;
}
