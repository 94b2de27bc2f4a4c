//! The names and numbers of the graph format. `docs/serde.md` describes it.

use serde::{Deserialize, Serialize};
use std::fmt;

pub(super) const VERSION: u32 = 1;
pub(super) const NAME: &str = "Graph";
/// They must be read in this order. It is alphabetical, so that sorting the keys does no harm.
pub(super) const FIELDS: &[&str; 3] = &["format_version", "root", "table"];

/// An object's number in one document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Id(pub u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A `Gc<str>` is written in place, as a string, so that it can be the key of a map.
pub(super) fn join_text(id: Id, text: &str) -> String {
    format!("{id}:{text}")
}

pub(super) fn split_text(joined: &str) -> Option<(Id, &str)> {
    let (id, text) = joined.split_once(':')?;
    Some((Id(id.parse().ok()?), text))
}
