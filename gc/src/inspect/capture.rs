//! Copying the heap's shape into a snapshot.

use super::names::{Label, Labels, WordMap};
use super::snapshot::{Generation, Link, Node, NodeIndex, RootInfo, Snapshot};
use crate::ObjectId;
use crate::collector::{Census, Seen, Serials, with_heap, with_runtime};
use crate::heap::{Life, Object};
use std::collections::HashMap;

/// A handle that is not to count as holding its object.
#[derive(Clone, Copy)]
pub(super) struct Ignored {
    pub address: usize,
    pub target: ObjectId,
}

pub(super) fn capture(ignored: Option<Ignored>) -> Snapshot {
    with_runtime(|runtime| runtime.with_serials(|serials| copy_heap(serials, ignored)))
}

fn copy_heap(serials: &Serials, ignored: Option<Ignored>) -> Snapshot {
    let census = with_heap(Census::take);
    let objects = census.objects();
    let mut snapshot = Snapshot {
        nodes: objects
            .iter()
            .map(|&object| describe(object, serials))
            .collect(),
        links: Vec::new(),
        labels: Labels::new(),
        indices: (objects.iter().enumerate())
            .map(|(index, object)| (object.id(), NodeIndex(index)))
            .collect(),
        roots: WordMap::default(),
        hidings: HashMap::new(),
        reached: Vec::new(),
    };
    let mut keyed = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        if let Some(rare) = object.rare().filter(|rare| !rare.roots.is_empty()) {
            let sites = rare.roots.keys().map(|site| RootInfo {
                name: site.name.clone(),
                location: site.location,
            });
            snapshot.roots.insert(NodeIndex(index), sites.collect());
        }
        if object.keyed_entries().next().is_some() {
            keyed.push(*object);
        }
    }
    let ignored_handle = ignored.map(|handle| handle.address);
    with_heap(|heap| census.walk(heap, ignored_handle, |seen| snapshot.add_edges(&seen)));
    // A lent key is not traced, but its entries are not in its value.
    for object in keyed.into_iter().filter(|key| key.is(Life::Lent)) {
        if snapshot
            .node(snapshot.indices[&object.id()])
            .links
            .is_empty()
        {
            snapshot.add_edges(&Seen {
                object,
                edges: &[],
                fields: &[],
                hidings: &[],
                owned_bytes: 0,
            });
        }
    }
    if let Some(&index) = ignored.and_then(|handle| snapshot.indices.get(&handle.target)) {
        snapshot.nodes[index.0].handles -= 1;
    }
    snapshot.find_reachable();
    snapshot
}

fn describe(object: Object, serials: &Serials) -> Node {
    Node {
        id: object.id(),
        serial: serials.of(object.id()),
        type_name: (object.vtable().type_name)(),
        own_bytes: object.bytes(),
        owned_bytes: 0,
        generation: if object.is_old() {
            Generation::Old
        } else {
            Generation::Young
        },
        is_entry: object.key().is_some(),
        handles: object.count(),
        edges_in: 0,
        links: 0..0,
        reached_by: None,
    }
}

impl Snapshot {
    fn add_edges(&mut self, seen: &Seen<'_>) {
        let Snapshot {
            nodes,
            links,
            labels,
            indices,
            ..
        } = self;
        let start = links.len();
        // A dead target is not in the snapshot.
        let mut add = |target: Object, label: Label| {
            if let Some(&target) = indices.get(&target.id()) {
                nodes[target.0].edges_in = nodes[target.0].edges_in.saturating_add(1);
                links.push(Link { target, label });
            }
        };
        (seen.object.keyed_entries()).for_each(|entry| add(entry, Label::KEY));
        labels.assign(seen.edges.len(), seen.fields, |index, label| {
            add(seen.edges[index], label)
        });
        links[start..].reverse();
        let index = indices[&seen.object.id()];
        let node = &mut nodes[index.0];
        node.links = start..links.len();
        node.owned_bytes = seen.owned_bytes;
        for &place in seen.hidings {
            self.hidings.entry(place).or_default().push(index);
        }
    }
}
