//! Saving and loading with `serde`. It needs the feature `serde`.
//!
//! On its own, a [`Gc<T>`](crate::Gc) is written and read as a `T`, as an `Rc<T>` is. Sharing is
//! lost, and a cycle is an error. Inside a [`Graph`] or a [`TaggedGraph`], the same types keep
//! their sharing and cycles.

#![forbid(unsafe_code)]

pub mod cell;
mod contents;
mod dry_run;
mod format;
mod handles;
mod message;
mod methods;
pub mod once_cell;
mod plain;
mod read;
mod scope;
mod write;

use format::Version;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Saves and loads a value with every object that it reaches, keeping sharing and cycles.
///
/// **If a handle is inside a `#[serde(untagged)]` enum, write with [`TaggedGraph`].** `Graph` writes a
/// handle as a number or a string, so such an enum can read it back as another variant, with no error.
///
/// Each object is written once, in a flat table, so the depth of the graph costs no stack. It writes
/// version 1 of the format, and reads versions 1 and 2. Every later release will read both.
///
/// # What it asks of the types
///
/// - The `T` of each `Gc<T>` is sized, a slice or `str`. To be read, it is `DeserializeOwned` and
///   `Trace`.
/// - While a graph is read, a handle is [dead](crate::Gc#dead-handles) until its object's turn comes,
///   so no `Deserialize` may look through one. A `Drop` may meet such handles too.
/// - Sets and maps are the exception: a `Gc<T>` can be a key if its object is not on a cycle. A
///   `Gc<str>` or a [`ById`](crate::ById) can always be one.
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

/// Like [`Graph`], but it writes version 2 of the format, in which a handle is a map with a tag.
///
/// No handle can then be taken for a number or a string, so `#[serde(untagged)]` works. So does
/// `#[serde(flatten)]` on a handle. It reads versions 1 and 2, as `Graph` does.
///
/// # Examples
///
/// ```
/// use gc::Gc;
/// use gc::serde::TaggedGraph;
///
/// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
/// #[serde(untagged)]
/// enum Value {
///     Number(u64),
///     Shared(Gc<u64>),
/// }
///
/// let values = [Value::Number(0), Value::Shared(Gc::new(7))];
/// let json = serde_json::to_string(&TaggedGraph(&values))?;
/// assert_eq!(json, r#"{"format_version":2,"root":[0,{"$gc":0}],"table":[[0,7]]}"#);
///
/// let TaggedGraph(copy): TaggedGraph<[Value; 2]> = serde_json::from_str(&json)?;
/// assert_eq!(copy, values);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaggedGraph<T>(pub T);

macro_rules! wrappers {
    ($($wrapper:ident writes $version:ident),+) => {$(
        impl<T: Serialize> Serialize for $wrapper<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                write::graph(Version::$version, &self.0, serializer)
            }
        }

        impl<'de, T: Deserialize<'de>> Deserialize<'de> for $wrapper<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                read::graph(deserializer).map($wrapper)
            }
        }
    )+};
}

wrappers!(Graph writes Bare, TaggedGraph writes Tagged);
