//! [`Gc<T>`] is a shared pointer like [`Rc<T>`](std::rc::Rc), whose cycles are reclaimed.
//!
//! Derive [`Trace`](macro@Trace) on your types, and build graphs with std's cells. A value drops as
//! soon as its last handle does. Cycles go to a collector, one for each thread, which runs in short
//! pauses as the program allocates.
//!
//! ```
//! use gc::{Gc, Trace};
//! use std::cell::RefCell;
//!
//! #[derive(Trace)]
//! struct Node {
//!     name: String,
//!     next: RefCell<Option<Gc<Node>>>,
//! }
//!
//! let a = Gc::new(Node { name: "a".into(), next: RefCell::new(None) });
//! let b = Gc::new(Node { name: "b".into(), next: RefCell::new(Some(a.clone())) });
//! *a.next.borrow_mut() = Some(b);
//! drop(a);
//! assert_eq!(gc::collect().objects_freed, 2);
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | point at a trait object or a slice | [`unsize!`], `Gc::from`, [`Gc::with_slice`] |
//! | store a type from another crate | as a field, nothing if it is `Send`, else [`Untraced`]; as an object, [`Gc::new_untraced`] |
//! | keep a callback or a future that captures handles | [`closure!`], [`once!`], [`future!`] |
//! | refer to an object without keeping it | [`Weak`], [`WeakMap`] |
//! | act before a cycle dies | [`Gc::set_finalizer`] |
//! | choose when the collector runs | [`collect`], [`step`], [`suspend`], [`configure`] |
//! | watch or limit memory | [`stats`], [`set_collection_hook`], [`Config::max_bytes`], [`is_over_soft_limit`], [`ExternalBytes`] |
//! | call into a heap from other threads, or from async tasks | [`Isolate`] |
//! | find out why an object is alive | [`inspect`], [`Root`] |
//! | check that a test leaks nothing | [`testing::assert_no_leaks`] |
//!
//! # Features
//!
//! All are off by default.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `serde` | `Serialize` and `Deserialize` for handles, and `gc::serde::Graph`, which keeps sharing and cycles |
//! | `env` | `GC_STRESS=1` in the environment turns on [`Config::stress`] for every thread |
//! | `heapsnapshot` | `Snapshot::write_heapsnapshot`, for Chrome DevTools |
//! | `arrayvec`, `either`, `hashbrown`, `indexmap`, `slotmap`, `smallvec`, `thin-vec` | `Trace` for that crate's types |
//!
//! On a nightly compiler, `RUSTFLAGS="--cfg gc_nightly"` lets a [`Gc`] or a [`Weak`] coerce to an unsized
//! type as an `Rc` does. With `#![feature(arbitrary_self_types)]`, a method can then take `self: Gc<Self>`,
//! in a trait object too.

#![cfg_attr(gc_nightly, feature(derive_coerce_pointee))]
#![cfg_attr(docsrs, feature(doc_cfg))]

// It is first, since its macro writes the examples of types that other modules define.
#[macro_use]
pub mod inspect;

mod collector;
mod control;
mod heap;
mod isolate;
mod pointer;
#[cfg(feature = "serde")]
pub mod serde;
pub mod testing;
mod trace;

pub use collector::{CollectionKind, Config, Report, Stats};
pub use control::{
    SuspendGuard, collect, collect_with, collect_young, config, configure, is_over_soft_limit,
    remove_collection_hook, set_collection_hook, stats, step, suspend,
};
pub use heap::ObjectId;
pub use isolate::{CaughtPanic, Isolate, IsolateError, Reply};
pub use pointer::{AllocError, ById, Closure, ExternalBytes, Gc, Root, Weak, WeakMap};
pub use pointer::{OnceClosure, TracedFuture, WithSlice};
pub use trace::{Trace, Tracer, Untraced};
pub use unknot_gc_derive::Trace;

/// What the macros expand to. It is not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::pointer::Unsizing;
    pub use crate::pointer::expansion::*;
    pub use crate::trace::{Facts, Named, Skipped, Walk};
}
