//! The layout of a `.heapsnapshot` file.

use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{self, BufWriter, Write};

/// How many numbers a node takes, and how many an edge. The header names them.
const NODE_FIELDS: usize = 7;
const EDGE_FIELDS: usize = 3;
const NO_MORE_IDS: &str =
    "this thread's snapshots have seen more objects than a .heapsnapshot has ids for";

/// An edge's type and name. An element is named by its place among the edges of its node.
pub(super) enum Edge<'a> {
    Element,
    Property(&'a str),
    Internal(&'a str),
    Weak(&'a str),
}

/// What DevTools compares two snapshots by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeId(pub u32);

impl NodeId {
    pub const TOP: NodeId = NodeId(1);
    pub const GARBAGE: NodeId = NodeId(3);
    /// Stands for the `WeakMap`s that no object holds. It is written last, and only if there are any.
    pub const OUTSIDE_MAPS: NodeId = NodeId(5);

    /// V8 numbers objects with the odd numbers, in order. Its readers keep them in 32 bits.
    pub fn nth(position: u64) -> io::Result<NodeId> {
        let id = u32::try_from(position * 2 + 1).map_err(|_| io::Error::other(NO_MORE_IDS))?;
        Ok(NodeId(id))
    }
}

/// DevTools reads the file as a stream, and needs the fields in this order.
#[derive(Default, Serialize)]
pub(super) struct File {
    snapshot: Value,
    nodes: Vec<u32>,
    edges: Vec<u32>,
    trace_function_infos: [u32; 0],
    trace_tree: [u32; 0],
    samples: [u32; 0],
    locations: [u32; 0],
    strings: Vec<String>,
    #[serde(skip)]
    string_indices: HashMap<String, usize>,
    /// The edges that have been added since the last node.
    #[serde(skip)]
    new_edges: usize,
}

/// The readers keep every number in 32 bits.
fn clamp(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

impl File {
    fn string(&mut self, text: &str) -> usize {
        if let Some(&index) = self.string_indices.get(text) {
            return index;
        }
        self.string_indices.insert(text.into(), self.strings.len());
        self.strings.push(text.into());
        self.strings.len() - 1
    }

    /// Adds an edge of the node that is added next.
    pub fn edge(&mut self, edge: Edge<'_>, to_node: usize) {
        // The first is an index in the header's `edge_types`.
        let (kind, name_or_index) = match edge {
            Edge::Element => (1, self.new_edges),
            Edge::Property(name) => (2, self.string(name)),
            Edge::Internal(name) => (3, self.string(name)),
            Edge::Weak(name) => (6, self.string(name)),
        };
        let fields = [kind, name_or_index, to_node * NODE_FIELDS];
        self.edges.extend(fields.map(clamp));
        self.new_edges += 1;
    }

    /// Adds a node, with the edges that have been added since the last.
    pub fn node(&mut self, name: &str, id: NodeId, bytes: usize) {
        // These are indices in the header's `node_types`. DevTools measures no distance from a synthetic
        // node, so the one for the outside maps passes for an object.
        let is_synthetic = matches!(id, NodeId::TOP | NodeId::GARBAGE);
        let kind = if is_synthetic { 9 } else { 3 };
        let (name, edges) = (self.string(name), std::mem::take(&mut self.new_edges));
        let fields = [kind, name, id.0 as usize, bytes, edges, 0, 0];
        self.nodes.extend(fields.map(clamp));
    }

    pub fn write(mut self, out: impl Write) -> io::Result<()> {
        self.snapshot = json!({
            "meta": {
                "node_fields":
                    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"],
                "node_types": [
                    ["hidden", "array", "string", "object", "code", "closure", "regexp", "number",
                     "native", "synthetic"],
                    "string", "number", "number", "number", "number", "number",
                ],
                "edge_fields": ["type", "name_or_index", "to_node"],
                "edge_types": [
                    ["context", "element", "property", "internal", "hidden", "shortcut", "weak"],
                    "string_or_number", "node",
                ],
                "trace_function_info_fields":
                    ["function_id", "name", "script_name", "script_id", "line", "column"],
                "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
                "sample_fields": ["timestamp_us", "last_assigned_id"],
                "location_fields": ["object_index", "script_id", "line", "column"],
            },
            "node_count": self.nodes.len() / NODE_FIELDS,
            "edge_count": self.edges.len() / EDGE_FIELDS,
            "trace_function_count": 0,
        });
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &self)?;
        out.flush()
    }
}

#[test]
fn ids_run_out_and_do_not_wrap() {
    assert_eq!(NodeId::nth((1 << 31) - 1).unwrap().0, u32::MAX);
    assert!(NodeId::nth(1 << 31).is_err());
}
