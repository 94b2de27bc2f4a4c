//! The two owners of each `WeakMap` entry.

use crate::inspect::Snapshot;
use crate::inspect::names::{Label, WordMap};
use crate::inspect::snapshot::NodeIndex;

/// Each is `None` if the snapshot has no edge from it.
#[derive(Clone, Copy, Default)]
pub(super) struct Owners {
    pub key: Option<NodeIndex>,
    /// The object that holds the map.
    pub map: Option<NodeIndex>,
}

impl Snapshot {
    pub(super) fn entry_owners(&self) -> WordMap<NodeIndex, Owners> {
        let mut entries = WordMap::<NodeIndex, Owners>::default();
        for object in self.objects() {
            for link in (object.links().iter()).filter(|link| self.node(link.target).is_entry) {
                let owners = entries.entry(link.target).or_default();
                match link.label {
                    Label::KEY => owners.key = Some(object.index),
                    _ => owners.map = Some(object.index),
                }
            }
        }
        entries
    }
}
