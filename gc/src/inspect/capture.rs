//! Copying the heap's shape into a snapshot.

use super::names::{Label, Labels};
use super::snapshot::{Link, Node, Snapshot};
use crate::ObjectId;
use crate::collector::{Census, Serials, with_heap, with_runtime};
use crate::heap::{Generation, Object, Visitor};
use std::collections::HashMap;

/// `ignored` is the address and the target of a handle that is not to count as holding its object.
pub(super) fn capture(ignored: Option<(usize, ObjectId)>) -> Snapshot {
    with_runtime(|runtime| runtime.with_serials(|serials| copy_heap(serials, ignored)))
}

fn copy_heap(serials: &Serials, ignored: Option<(usize, ObjectId)>) -> Snapshot {
    let (ignored_handle, ignored_target) = ignored.unzip();
    let census = with_heap(Census::take);
    let mut snapshot = Snapshot {
        nodes: Vec::from_iter(census.0.iter().map(|&object| describe(object, serials))),
        links: Vec::new(),
        labels: Labels::new(),
        indices: census.0.iter().map(|object| object.id()).zip(0..).collect(),
        hidings: HashMap::new(),
        reached: Vec::new(),
    };
    with_heap(|heap| {
        census.walk(heap, ignored_handle, |it, seen| {
            snapshot.add_edges(it, seen)
        })
    });
    if let Some(&index) = ignored_target.and_then(|target| snapshot.indices.get(&target)) {
        snapshot.nodes[index].handles -= 1;
    }
    snapshot.find_reachable();
    snapshot
}

fn describe(object: Object, serials: &Serials) -> Node {
    let roots = (object.rare()).map(|rare| rare.roots.keys().cloned().collect());
    Node {
        id: object.id(),
        serial: serials.of(object.id()),
        type_name: (object.vtable().type_name)(),
        own_bytes: object.bytes(),
        owned_bytes: 0,
        generation: Generation::of(object),
        is_entry: object.key().is_some(),
        handles: object.count(),
        roots: roots.unwrap_or_default(),
        edges_in: 0,
        links: 0..0,
        is_reachable: false,
        reached_by: None,
    }
}

impl Snapshot {
    fn add_edges(&mut self, object: Object, report: &Visitor) {
        let (index, start) = (self.indices[&object.id()], self.links.len());
        // A dead target is not in the snapshot.
        let mut add = |target: Object, label: Label| {
            if let Some(&target) = self.indices.get(&target.id()) {
                self.nodes[target].edges_in = self.nodes[target].edges_in.saturating_add(1);
                self.links.push(Link { target, label });
            }
        };
        // A lent key is not traced, but its entries are not in its value.
        (object.keyed_entries()).for_each(|entry| add(entry, Label::KEY));
        let add_edge = |edge: usize, label: Label| add(report.edges[edge], label);
        (self.labels).assign(report.edges.len(), &report.fields, add_edge);
        self.links[start..].reverse();
        self.nodes[index].links = start..self.links.len();
        self.nodes[index].owned_bytes = report.owned_bytes;
        for &place in &report.hidings {
            self.hidings.entry(place).or_default().push(index);
        }
    }
}
