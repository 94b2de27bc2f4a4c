//! V8's `.heapsnapshot` format, which Chrome DevTools and memlab read.

mod entries;
mod file;

use super::names::{Label, TypeNames, WordMap};
use super::snapshot::{Link, NodeIndex};
use super::{ObjectInfo, Snapshot};
use entries::Owners;
use file::{Builder, EdgeType, NodeId, NodeType};
use std::borrow::Cow;
use std::io::{self, Write};

/// DevTools takes an object with one of these names for JavaScript's own.
const JAVASCRIPT_NAMES: [&str; 2] = ["Object", "Array"];

/// A node of the file.
#[derive(Clone, Copy)]
enum FileNode {
    Top,
    GarbageHolder,
    /// Stands for the `WeakMap`s that no object holds. It is written last, and only if there are any.
    OutsideMaps,
    Object(NodeIndex),
}

struct Writer<'a> {
    snapshot: &'a Snapshot,
    names: TypeNames,
    entries: WordMap<NodeIndex, Owners>,
    builder: Builder,
}

impl Snapshot {
    /// Writes V8's `.heapsnapshot` format, for the Memory panel of Chrome DevTools.
    ///
    /// It needs the feature `heapsnapshot`. An object's size includes the buffers that it owns.
    /// Garbage hangs from a node named `(uncollected garbage)`. An object has one id in all of its
    /// thread's files, and no other object has that id.
    ///
    /// # Errors
    ///
    /// If `out` does, or if the thread's snapshots have seen more objects than the format has ids for,
    /// which is about two billion.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut file = Vec::new();
    /// gc::inspect::snapshot().write_heapsnapshot(&mut file)?;
    /// assert!(file.starts_with(b"{\"snapshot\""));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn write_heapsnapshot(&self, out: impl Write) -> io::Result<()> {
        let mut writer = Writer {
            snapshot: self,
            names: self.type_names(),
            entries: self.entry_owners(),
            builder: Builder::default(),
        };
        writer.add_nodes()?;
        writer.builder.write(out)
    }
}

impl Writer<'_> {
    fn position(&self, node: FileNode) -> usize {
        match node {
            FileNode::Top => 0,
            FileNode::GarbageHolder => 1,
            FileNode::Object(index) => 2 + index.0,
            FileNode::OutsideMaps => 2 + self.snapshot.nodes.len(),
        }
    }

    fn id(&self, node: FileNode) -> io::Result<NodeId> {
        NodeId::nth(match node {
            FileNode::Top => 0,
            FileNode::GarbageHolder => 1,
            FileNode::OutsideMaps => 2,
            FileNode::Object(index) => 3 + self.snapshot.node(index).serial.0,
        })
    }

    fn name(&self, node: FileNode) -> Cow<'_, str> {
        match node {
            FileNode::Top => "".into(),
            FileNode::GarbageHolder => "(uncollected garbage)".into(),
            FileNode::OutsideMaps => "(WeakMaps outside the heap)".into(),
            FileNode::Object(index) => {
                let full = self.snapshot.node(index).type_name;
                Some(self.names.of(full))
                    .filter(|name| !JAVASCRIPT_NAMES.contains(&&**name))
                    .unwrap_or(full.into())
            }
        }
    }

    fn add_nodes(&mut self) -> io::Result<()> {
        let snapshot = self.snapshot;
        let has_outside_map = |index: &NodeIndex| {
            (self.entries.get(index)).is_some_and(|owners| owners.map.is_none())
        };
        let all = snapshot.objects().map(|object| object.index);
        let in_outside_maps: Vec<_> = all.filter(has_outside_map).collect();

        self.add_edge(None, FileNode::GarbageHolder);
        for root in snapshot.objects().filter(ObjectInfo::is_root) {
            let name = root.holder_titles().join(", ");
            self.add_edge(Some(&name), FileNode::Object(root.index));
        }
        if !in_outside_maps.is_empty() {
            self.add_edge(None, FileNode::OutsideMaps);
        }
        self.add_node(FileNode::Top, NodeType::Synthetic, 0)?;

        for garbage in snapshot.garbage() {
            self.add_edge(None, FileNode::Object(garbage));
        }
        self.add_node(FileNode::GarbageHolder, NodeType::Synthetic, 0)?;

        for object in snapshot.objects() {
            for &link in object.links() {
                self.add_link(object.is_reachable(), link)?;
            }
            let bytes = object.bytes();
            self.add_node(FileNode::Object(object.index), NodeType::Object, bytes)?;
        }

        if !in_outside_maps.is_empty() {
            for target in in_outside_maps {
                let label = Label::NONE;
                self.add_link(true, Link { target, label })?;
            }
            // DevTools measures no distance from a synthetic node.
            self.add_node(FileNode::OutsideMaps, NodeType::Object, 0)?;
        }
        Ok(())
    }

    fn add_node(&mut self, node: FileNode, kind: NodeType, bytes: usize) -> io::Result<()> {
        let (name, id) = (self.name(node).into_owned(), self.id(node)?);
        self.builder.node(kind, &name, id, bytes);
        Ok(())
    }

    fn add_edge(&mut self, name: Option<&str>, to: FileNode) {
        self.builder.edge(name, self.position(to));
    }

    fn add_link(&mut self, is_from_reachable: bool, link: Link) -> io::Result<()> {
        let name = self.snapshot.labels.name(link.label);
        let target = self.position(FileNode::Object(link.target));
        if is_from_reachable != self.snapshot.info(link.target).is_reachable() {
            // Garbage retains nothing that is alive, and must not change its dominators.
            (self.builder).named_edge(EdgeType::Weak, name.unwrap_or_default(), target);
        } else if let Some(pair) = self.pair_name(link.target)? {
            self.builder.named_edge(EdgeType::Internal, &pair, target);
        } else {
            self.builder.edge(name, target);
        }
        Ok(())
    }

    /// The name that V8 gives to both edges to a `WeakMap` entry. DevTools parses it, and learns
    /// that the entry needs both of its owners.
    fn pair_name(&self, entry: NodeIndex) -> io::Result<Option<String>> {
        let (key, map) = match self.entries.get(&entry) {
            // DevTools lets the key alone retain the entry, and knows the map's edge by its start.
            Some(&Owners {
                key: Some(key),
                map,
            }) if map != Some(key) => (key, map),
            _ => return Ok(None),
        };
        let describe = |index| {
            let node = FileNode::Object(index);
            io::Result::Ok(format!("{} @{}", self.name(node), self.id(node)?.0))
        };
        let (key, value) = (describe(key)?, describe(entry)?);
        let table = self
            .id(map.map_or(FileNode::OutsideMaps, FileNode::Object))?
            .0;
        Ok(Some(format!(
            "1 / part of key ({key}) -> value ({value}) pair in WeakMap (table @{table})"
        )))
    }
}
