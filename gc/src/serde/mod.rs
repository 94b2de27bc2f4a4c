//! Saving and loading with `serde`. It needs the feature `serde`.
//!
//! On its own, a [`Gc<T>`](crate::Gc) is written and read as a `T`, as an `Rc<T>` is. Sharing is
//! lost, and a cycle is an error. Inside a [`Graph`], the same types keep their sharing and cycles.

#![forbid(unsafe_code)]

pub mod cell;
mod format;
mod handles;
mod limits;
pub mod once_cell;
mod plain;
mod read;
mod write;

pub(crate) use read::note_dead_handle;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Saves and loads a value with every object that it reaches, keeping sharing and cycles.
///
/// Each object is written once, in a flat table, so the depth of the graph costs no stack. It writes
/// version 2 of the format, and reads versions 1 and 2. Every later release will read both.
///
/// # What it asks of the types
///
/// - The `T` of each `Gc<T>` is sized, a slice or `str`. To be read, it is `DeserializeOwned` and
///   `Trace`.
/// - A value serializes the same way twice, since a dry run first finds what the graph reaches.
/// - While a graph is read, a handle is [dead](crate::Gc#dead-handles) until its object's turn comes,
///   so no `Deserialize` may look through one, but for those of std's sets and maps. A `Drop` may meet
///   such handles too.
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
/// assert_eq!(json, r#"{"format_version":2,"root":{"$gc":0},"table":[[0,{"$gc":0}]]}"#);
///
/// let Graph(copy): Graph<Gc<Node>> = serde_json::from_str(&json)?;
/// assert!(Gc::ptr_eq(&copy, copy.0.borrow().as_ref().unwrap()));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Graph<T>(pub T);

impl<T: Serialize> Serialize for Graph<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::graph(&self.0, serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Graph<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::graph(deserializer).map(Graph)
    }
}
