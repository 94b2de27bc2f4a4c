//! V8's `.heapsnapshot` format, which Chrome DevTools and memlab read.

mod file;

use super::names::{Label, TypeNames, WordMap};
use super::snapshot::NodeIndex;
use super::{ObjectInfo, Snapshot};
use file::{Edge, File, NodeId};
use std::collections::BTreeSet;
use std::io::{self, Write};

/// DevTools takes an object with one of these names for JavaScript's own.
const JAVASCRIPT_NAMES: [&str; 2] = ["Object", "Array"];
/// In the file, the objects follow the top node and the node that holds the garbage.
const GARBAGE_HOLDER: usize = 1;
const FIRST_OBJECT: usize = 2;

/// What the file says of `WeakMap` entries.
#[derive(Default)]
struct Entries {
    /// The name that V8 gives to both edges to an entry. DevTools parses it, and learns that the entry
    /// needs both of its owners.
    pair_names: WordMap<NodeIndex, String>,
    in_outside_maps: BTreeSet<NodeIndex>,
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
        let names = self.type_names();
        let entries = self.entries(&names)?;
        let add_link = |file: &mut File, is_from_reachable: bool, label: Label, to: NodeIndex| {
            let name = self.labels.name(label);
            let edge = match entries.pair_names.get(&to) {
                // Garbage retains nothing that is alive, and must not change its dominators.
                _ if is_from_reachable != self.nodes[to].is_reachable => {
                    Edge::Weak(name.unwrap_or_default())
                }
                Some(pair) => Edge::Internal(pair),
                None => name.map_or(Edge::Element, Edge::Property),
            };
            file.edge(edge, FIRST_OBJECT + to);
        };

        let mut file = File::default();
        file.edge(Edge::Element, GARBAGE_HOLDER);
        for root in self.objects().filter(ObjectInfo::is_root) {
            let name = root.holder_titles().join(", ");
            file.edge(Edge::Property(&name), FIRST_OBJECT + root.index);
        }
        if !entries.in_outside_maps.is_empty() {
            file.edge(Edge::Element, FIRST_OBJECT + self.nodes.len());
        }
        file.node("", NodeId::TOP, 0);

        for garbage in self.garbage() {
            file.edge(Edge::Element, FIRST_OBJECT + garbage);
        }
        file.node("(uncollected garbage)", NodeId::GARBAGE, 0);

        for object in self.objects() {
            for link in object.links() {
                add_link(&mut file, object.is_reachable(), link.label, link.target);
            }
            let (name, id) = self.name_and_id(object.index, &names)?;
            file.node(&name, id, object.bytes());
        }

        if !entries.in_outside_maps.is_empty() {
            for &entry in &entries.in_outside_maps {
                add_link(&mut file, true, Label::NONE, entry);
            }
            file.node("(WeakMaps outside the heap)", NodeId::OUTSIDE_MAPS, 0);
        }
        file.write(out)
    }

    fn name_and_id(&self, object: NodeIndex, names: &TypeNames) -> io::Result<(String, NodeId)> {
        let (type_name, serial) = (self.nodes[object].type_name, self.nodes[object].serial);
        let name = Some(names.of(type_name)).filter(|name| !JAVASCRIPT_NAMES.contains(&&**name));
        let name = name.unwrap_or_else(|| type_name.into());
        Ok((name, NodeId::nth(3 + serial.0)?))
    }

    fn entries(&self, names: &TypeNames) -> io::Result<Entries> {
        // Each entry's key, and the object that holds its map, if the snapshot has an edge from them.
        let (mut keys, mut maps) = (WordMap::default(), WordMap::default());
        for object in self.objects() {
            for link in (object.links().iter()).filter(|link| self.nodes[link.target].is_entry) {
                match link.label {
                    Label::KEY => keys.insert(link.target, object.index),
                    _ => maps.insert(link.target, object.index),
                };
            }
        }
        let describe = |index| {
            let (name, NodeId(id)) = self.name_and_id(index, names)?;
            io::Result::Ok(format!("{name} @{id}"))
        };
        let mut entries = Entries::default();
        for (entry, key) in keys {
            let NodeId(table) = match maps.get(&entry) {
                // DevTools lets the key alone retain the entry, and knows the map's edge by its start.
                Some(&map) if map == key => continue,
                Some(&map) => self.name_and_id(map, names)?.1,
                None => {
                    entries.in_outside_maps.insert(entry);
                    NodeId::OUTSIDE_MAPS
                }
            };
            let (key, value) = (describe(key)?, describe(entry)?);
            let name = format!(
                "1 / part of key ({key}) -> value ({value}) pair in WeakMap (table @{table})"
            );
            entries.pair_names.insert(entry, name);
        }
        Ok(entries)
    }
}
