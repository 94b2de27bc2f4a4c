//! V8's `.heapsnapshot` format, which Chrome DevTools and memlab read.

use super::names::short_type_name;
use super::retention::outside_handles;
use super::snapshot::NodeIndex;
use super::{ObjectInfo, Snapshot};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::io::{self, BufWriter, Write};

const NODE_FIELDS: [&str; 7] = [
    "type",
    "name",
    "id",
    "self_size",
    "edge_count",
    "trace_node_id",
    "detachedness",
];
const NODE_TYPES: [&str; 10] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
];
const EDGE_FIELDS: [&str; 3] = ["type", "name_or_index", "to_node"];
const EDGE_TYPES: [&str; 7] = [
    "context", "element", "property", "internal", "hidden", "shortcut", "weak",
];

/// An index in `NODE_TYPES`.
#[derive(Clone, Copy)]
enum NodeType {
    Object = 3,
    Synthetic = 9,
}

/// An index in `EDGE_TYPES`.
#[derive(Clone, Copy)]
enum EdgeType {
    Element = 1,
    Property = 2,
    Weak = 6,
}

/// The nodes that come before the objects: the root of all, and the holder of the garbage.
const SYNTHETIC_NODES: usize = 2;
const GARBAGE_HOLDER: usize = 1;

/// DevTools reads the file as a stream, and needs the fields in this order.
#[derive(Default, Serialize)]
struct File {
    snapshot: Value,
    nodes: Vec<u32>,
    edges: Vec<u32>,
    trace_function_infos: [u32; 0],
    trace_tree: [u32; 0],
    samples: [u32; 0],
    locations: [u32; 0],
    strings: Vec<String>,
}

#[derive(Default)]
struct Builder {
    file: File,
    string_indices: HashMap<String, u32>,
    ids: HashSet<u32>,
    /// The edges of the nodes that have been added.
    edges_before: usize,
}

/// The readers keep every number in 32 bits.
fn clamp(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

impl Builder {
    fn string(&mut self, text: &str) -> u32 {
        if let Some(&index) = self.string_indices.get(text) {
            return index;
        }
        let index = clamp(self.file.strings.len());
        self.file.strings.push(text.into());
        self.string_indices.insert(text.into(), index);
        index
    }

    /// Adds an edge of the node that is added next.
    fn edge(&mut self, name: Option<&str>, to_node: usize) {
        let position = self.file.edges.len() / EDGE_FIELDS.len() - self.edges_before;
        match name {
            Some(name) => self.named_edge(EdgeType::Property, name, to_node),
            None => self.push_edge(EdgeType::Element, clamp(position), to_node),
        }
    }

    fn named_edge(&mut self, kind: EdgeType, name: &str, to_node: usize) {
        let name = self.string(name);
        self.push_edge(kind, name, to_node);
    }

    fn push_edge(&mut self, kind: EdgeType, name_or_index: u32, to_node: usize) {
        self.file.edges.extend([
            kind as u32,
            name_or_index,
            clamp(to_node * NODE_FIELDS.len()),
        ]);
    }

    /// Comparing two snapshots goes by ids, so `key` should be the same for an object in both.
    fn node(&mut self, kind: NodeType, name: &str, key: usize, bytes: usize) {
        const ID_MASK: u32 = u32::MAX >> 1;
        // V8 gives its objects odd ids.
        let mut id = (key as u32).wrapping_mul(2) & ID_MASK | 1;
        while !self.ids.insert(id) {
            id = id.wrapping_add(0x3c6e_f372) & ID_MASK;
        }
        let edges = self.file.edges.len() / EDGE_FIELDS.len() - self.edges_before;
        self.edges_before += edges;
        let name = self.string(name);
        self.file
            .nodes
            .extend([kind as u32, name, id, clamp(bytes), clamp(edges), 0, 0]);
    }
}

fn position(index: NodeIndex) -> usize {
    SYNTHETIC_NODES + index.0
}

fn root_name(object: ObjectInfo<'_>) -> String {
    match object.roots() {
        [] => outside_handles(object.root_count()),
        roots => roots
            .iter()
            .map(super::RootInfo::title)
            .collect::<Vec<_>>()
            .join(", "),
    }
}

impl Snapshot {
    /// Writes V8's `.heapsnapshot` format, for the Memory panel of Chrome DevTools.
    ///
    /// It needs the feature `heapsnapshot`. An object's size includes the buffers that it owns.
    /// Garbage hangs from a node named `(uncollected garbage)`.
    ///
    /// # Errors
    ///
    /// If `out` does.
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
        let mut builder = Builder::default();
        builder.edge(None, GARBAGE_HOLDER);
        for root in self.objects().filter(ObjectInfo::is_root) {
            builder.edge(Some(&root_name(root)), position(root.index));
        }
        builder.node(NodeType::Synthetic, "", 0, 0);
        for garbage in self.objects().filter(|object| !object.is_reachable()) {
            builder.edge(None, position(garbage.index));
        }
        builder.node(
            NodeType::Synthetic,
            "(uncollected garbage)",
            GARBAGE_HOLDER,
            0,
        );

        let mut short_names = HashMap::new();
        for object in self.objects() {
            for link in object.links() {
                let (name, target) = (self.labels.name(link.label), position(link.target));
                if object.is_reachable() == self.info(link.target).is_reachable() {
                    builder.edge(name, target);
                } else {
                    // Garbage retains nothing that is alive, and must not change its dominators.
                    builder.named_edge(EdgeType::Weak, name.unwrap_or_default(), target);
                }
            }
            let full_name = object.type_name();
            let name = short_names
                .entry(full_name)
                .or_insert_with(|| short_type_name(full_name));
            let bytes = object.own_bytes().saturating_add(object.owned_bytes());
            // Objects are at least 16 bytes apart.
            builder.node(NodeType::Object, name, object.id().address() / 16, bytes);
        }

        let mut file = builder.file;
        file.snapshot = header(
            file.nodes.len() / NODE_FIELDS.len(),
            file.edges.len() / EDGE_FIELDS.len(),
        );
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &file)?;
        out.flush()
    }
}

fn header(node_count: usize, edge_count: usize) -> Value {
    json!({
        "meta": {
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number"],
            "edge_fields": EDGE_FIELDS,
            "edge_types": [EDGE_TYPES, "string_or_number", "node"],
            "trace_function_info_fields":
                ["function_id", "name", "script_name", "script_id", "line", "column"],
            "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
            "sample_fields": ["timestamp_us", "last_assigned_id"],
            "location_fields": ["object_index", "script_id", "line", "column"],
        },
        "node_count": node_count,
        "edge_count": edge_count,
        "trace_function_count": 0,
    })
}
