//! Finding out what is in the heap, and why it is still there.
//!
//! [`why_alive`] gives the path from a root to one object. [`snapshot`] copies the shape of the whole
//! heap, to print, compare or draw. Both may be called at any moment, inside a `Drop` or a finalizer
//! too. They change no count and free nothing, and take time in proportion to the heap.

#![forbid(unsafe_code)]

mod capture;
mod dot;
#[cfg(feature = "heapsnapshot")]
mod heapsnapshot;
mod hiding;
mod leaks;
mod names;
mod reach;
mod retention;
mod snapshot;
mod types;

pub use retention::{Holder, Retention, Step, why_alive};
pub use snapshot::{Edge, Generation, ObjectInfo, RootInfo, Snapshot, snapshot};
pub use types::{Diff, TypeChange, TypeTotal};
