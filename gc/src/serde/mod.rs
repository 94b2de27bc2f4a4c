//! Saving and loading with `serde`. It needs the feature `serde`.
//!
//! On its own, a [`Gc<T>`](crate::Gc) is written and read as a `T`, as an `Rc<T>` is. Sharing is
//! lost, and a cycle is an error. Inside a [`Graph`], the same types keep their sharing and cycles.

#![forbid(unsafe_code)]

mod format;
mod handles;
mod plain;
mod read;
mod scope;
mod write;

/// Saves and loads a value with every object that it reaches, keeping sharing and cycles.
///
/// Each object is written once, in a flat table, so the depth of the graph costs no stack. The format
/// has a version, and every later release will read it.
///
/// # What it asks of the types
///
/// - The `T` of each `Gc<T>` is sized, a slice or `str`. To be read, it is `DeserializeOwned` and
///   `Trace`.
/// - While a graph is read, a handle is [dead](crate::Gc#dead-handles) until its object's turn comes.
///   So no `Deserialize` may look through one, as a set or a map keyed by `Gc<T>` does. `Gc<str>` is
///   the exception: it is whole at once. If reading fails, a `Drop` may meet such handles too.
/// - No handle is inside `#[serde(untagged)]`, which tries each type in turn.
/// - The format can write a sequence of unknown length, as JSON and CBOR can.
///
/// # Examples
///
/// ```
/// use gc::serde::Graph;
/// use gc::{Gc, Trace};
/// use serde::{Deserialize, Serialize};
/// use std::cell::RefCell;
///
/// #[derive(Trace, Serialize, Deserialize)]
/// struct Node(RefCell<Option<Gc<Node>>>);
///
/// let node = Gc::new(Node(RefCell::new(None)));
/// node.0.replace(Some(node.clone()));
///
/// let json = serde_json::to_string(&Graph(&node))?;
/// assert_eq!(json, r#"{"format_version":1,"root":0,"table":[[0,0]]}"#);
///
/// let Graph(copy): Graph<Gc<Node>> = serde_json::from_str(&json)?;
/// assert!(Gc::ptr_eq(&copy, copy.0.borrow().as_ref().unwrap()));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Graph<T>(pub T);
