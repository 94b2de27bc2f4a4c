//! Finding out what is in the heap, and why it is still there.
//!
//! [`why_alive`] gives the path from a root to one object. [`snapshot`] copies the shape of the whole
//! heap, to print, compare or draw. Both may be called at any moment, inside a `Drop` or a finalizer
//! too. They change no count and free nothing, and take time in proportion to the heap.

#![forbid(unsafe_code)]

/// An example that checks one thing about a snapshot of a list.
macro_rules! example {
    ($check:literal) => {
        concat!(
            "\n# Examples\n\n```\n",
            "# use gc::{Gc, Root, inspect::*};\n",
            "let list = Root::named(Gc::new(vec![Gc::new(5)]), \"list\");\n",
            "let snapshot = snapshot();\n",
            "let object = snapshot.object(Gc::id(Root::as_gc(&list))).unwrap();\n",
            $check,
            "\n```"
        )
    };
}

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

pub use crate::heap::{Generation, RootInfo};
pub use retention::{Holder, Retention, Step, why_alive};
pub use snapshot::{Edge, ObjectInfo, Snapshot, snapshot};
pub use types::{Diff, TypeChange, TypeTotal};
