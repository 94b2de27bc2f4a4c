//! The layout of a `.heapsnapshot` file.

use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashMap;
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
pub(super) enum NodeType {
    Object = 3,
    Synthetic = 9,
}

/// An index in `EDGE_TYPES`.
#[derive(Clone, Copy)]
pub(super) enum EdgeType {
    Element = 1,
    Property = 2,
    Internal = 3,
    Weak = 6,
}

/// What DevTools compares two snapshots by.
#[derive(Clone, Copy)]
pub(super) struct NodeId(pub u32);

impl NodeId {
    /// V8 numbers objects with the odd numbers, in order. Its readers keep them in 32 bits.
    pub fn nth(position: u64) -> io::Result<NodeId> {
        u32::try_from(position * 2 + 1).map(NodeId).map_err(|_| {
            io::Error::other(
                "this thread's snapshots have seen more objects than a .heapsnapshot has ids for",
            )
        })
    }
}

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
pub(super) struct Builder {
    file: File,
    string_indices: HashMap<String, u32>,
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
    pub fn edge(&mut self, name: Option<&str>, to_node: usize) {
        let position = self.file.edges.len() / EDGE_FIELDS.len() - self.edges_before;
        match name {
            Some(name) => self.named_edge(EdgeType::Property, name, to_node),
            None => self.push_edge(EdgeType::Element, clamp(position), to_node),
        }
    }

    pub fn named_edge(&mut self, kind: EdgeType, name: &str, to_node: usize) {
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

    /// Adds a node, with the edges that have been added since the last.
    pub fn node(&mut self, kind: NodeType, name: &str, id: NodeId, bytes: usize) {
        let edges = self.file.edges.len() / EDGE_FIELDS.len() - self.edges_before;
        self.edges_before += edges;
        let name = self.string(name);
        self.file
            .nodes
            .extend([kind as u32, name, id.0, clamp(bytes), clamp(edges), 0, 0]);
    }

    pub fn write(self, out: impl Write) -> io::Result<()> {
        let mut file = self.file;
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

#[test]
fn ids_run_out_and_do_not_wrap() {
    assert_eq!(NodeId::nth((1 << 31) - 1).unwrap().0, u32::MAX);
    assert!(NodeId::nth(1 << 31).is_err());
}
