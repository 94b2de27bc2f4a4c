//! Closures and futures whose captures are traced.
//!
//! Each is two parts: its listed captures, as nested pairs, and an ordinary closure that holds the
//! unlisted ones. Only the first part is traced, so the second must be `Send`, as no handle is.
//! `gc-derive` writes the code that joins them.

mod captures;
mod closure;
mod future;
mod macros;
mod once;
mod signature;

pub use closure::Closure;
pub use future::TracedFuture;
#[cfg(feature = "serde")]
pub(super) use future::is_suspended;
pub use once::OnceClosure;

/// What the expansions name.
pub mod expansion {
    pub use super::captures::{AnyVariable, Captures, Site, Variable, borrow_mutably};
    pub use super::closure::Unfinished;
    pub use super::future::Borrower;
    pub use super::signature::Signature;
    pub use unknot_gc_derive::__callback as callback;
}
