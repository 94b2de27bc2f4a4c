//! `.heapsnapshot` files, as DevTools understands them. `tests/consumers` gives one to a real reader.

use crate::support::*;
use gc::{Gc, Root, Trace, WeakMap};
use serde_json::Value;
use std::collections::BTreeSet;

struct FileNode {
    name: String,
    id: usize,
    edges: Vec<FileEdge>,
}

struct FileEdge {
    kind: String,
    /// Empty for an element.
    name: String,
    target_id: usize,
}

fn write_and_read() -> Vec<FileNode> {
    let mut bytes = Vec::new();
    let snapshot = gc::inspect::snapshot();
    snapshot.write_heapsnapshot(&mut bytes).unwrap();
    let file: Value = serde_json::from_slice(&bytes).unwrap();
    let numbers = |key: &str| serde_json::from_value::<Vec<usize>>(file[key].clone()).unwrap();
    let text = |list: &Value, index: usize| list[index].as_str().unwrap().to_owned();
    let (nodes, edges, header) = (numbers("nodes"), numbers("edges"), &file["snapshot"]);
    assert_eq!(header["node_count"], nodes.len() / 7);
    assert_eq!(header["edge_count"], edges.len() / 3);

    let mut edges = edges.chunks(3).map(|edge| {
        let kind = text(&header["meta"]["edge_types"][0], edge[0]);
        let name = (kind != "element").then(|| text(&file["strings"], edge[1]));
        FileEdge {
            kind,
            name: name.unwrap_or_default(),
            target_id: nodes[edge[2] + 2],
        }
    });
    let nodes = Vec::from_iter(nodes.chunks(7).map(|node| FileNode {
        name: text(&file["strings"], node[1]),
        id: node[2],
        edges: (0..node[4]).map(|_| edges.next().unwrap()).collect(),
    }));
    assert!(edges.next().is_none());
    assert_eq!(ids(&nodes).len(), nodes.len());
    nodes
}

fn ids(nodes: &[FileNode]) -> BTreeSet<usize> {
    nodes.iter().map(|node| node.id).collect()
}

#[track_caller]
fn named<'a>(nodes: &'a [FileNode], name: &str) -> &'a FileNode {
    let found = nodes.iter().find(|node| node.name == name);
    found.unwrap_or_else(|| panic!("no node is named {name}"))
}

#[test]
fn a_roots_name_stays_text() {
    let _root = Root::named(ring(3), AWKWARD);
    let nodes = write_and_read();
    assert_eq!(nodes.len(), 5);
    assert_eq!(nodes[0].edges[1].name, format!("root \"{AWKWARD}\""));
}

#[test]
fn ids_last_as_long_as_their_objects_and_are_not_reused() {
    fn check<T: Trace + 'static>(make: fn() -> T) {
        let mut kept = Vec::from_iter((0..sized(300, 3)).map(|_| Gc::new(make())));
        let mut earlier = ids(&write_and_read());
        for _ in 0..sized(3, 1) {
            kept.drain(..sized(200, 2));
            kept.extend((0..sized(200, 2)).map(|_| Gc::new(make())));
            gc::collect();
            let later = ids(&write_and_read());
            let new = Vec::from_iter(later.difference(&earlier));
            assert_eq!(new.len(), sized(200, 2));
            // DevTools finds the objects made between two snapshots by a range of odd ids.
            assert!(new[0] > earlier.last().unwrap() && new.iter().all(|&id| id % 2 == 1));
            earlier = later;
        }
    }
    check(Node::default);
    if !cfg!(miri) {
        check(|| [0_u8; 40_000]);
    }
}

/// Deep in a release, an object waits in a queue with no handle, and no snapshot shows it.
#[test]
#[cfg_attr(miri, ignore = "it takes a snapshot at each level of a deep drop")]
fn an_object_keeps_its_id_while_it_waits_for_its_finalizer() {
    #[derive(Trace)]
    struct Level(Gc<u16>, Actor, Option<Gc<Level>>);

    let number_ids = || {
        let mut nodes = write_and_read();
        nodes.retain(|node| node.name == "u16");
        ids(&nodes)
    };
    let (revived, keeper) = shared();
    let chain = (0..100).fold(None, |rest, number| {
        let (number, keeper) = (Gc::new(number), keeper.clone());
        Gc::set_finalizer_with(&number, gc::Untraced(keeper), |number, keeper| {
            keeper.borrow_mut().push(number)
        });
        let observer = Actor::new(|_| drop(gc::inspect::snapshot()));
        Some(Gc::new(Level(number, observer, rest)))
    });
    let before = number_ids();
    drop(chain);
    assert_eq!((revived.borrow().len(), number_ids()), (100, before));
}

#[test]
fn types_are_not_taken_for_each_other_or_for_javascripts() {
    #[derive(Trace)]
    struct Object;
    #[derive(Trace)]
    struct Array;

    let _kept = (Gc::new(Object), Gc::new(Array), Gc::new(vec![Object]));
    let _namesakes = (node(0), Gc::new(other::Node));
    let nodes = write_and_read();
    for name in [
        std::any::type_name::<Object>(),
        std::any::type_name::<Array>(),
        std::any::type_name::<Node>(),
        std::any::type_name::<other::Node>(),
        "Vec<Object>",
    ] {
        named(&nodes, name);
    }
}

#[derive(Trace, Default)]
struct Owner {
    map: WeakMap<Owner, u8>,
}

/// Each edge to the one entry, as the name of its start, its kind and its own name.
fn edges_to_the_entry(nodes: &[FileNode]) -> BTreeSet<(&str, &str, &str)> {
    let entry = named(nodes, "WeakMapEntry<u8>").id;
    let edges = (nodes.iter()).flat_map(|node| node.edges.iter().map(move |edge| (node, edge)));
    edges
        .filter(|(_, edge)| edge.target_id == entry)
        .map(|(node, edge)| (&*node.name, &*edge.kind, &*edge.name))
        .collect()
}

fn assert_is_a_pair(key: &str, table: &str) {
    let nodes = write_and_read();
    let [key_id, entry_id, table_id] =
        [key, "WeakMapEntry<u8>", table].map(|name| named(&nodes, name).id);
    let name = format!(
        "1 / part of key ({key} @{key_id}) -> value (WeakMapEntry<u8> @{entry_id}) \
         pair in WeakMap (table @{table_id})"
    );
    assert_eq!(
        edges_to_the_entry(&nodes),
        [(key, "internal", &*name), (table, "internal", &*name)].into()
    );
}

#[test]
fn an_entry_is_a_pair_of_edges_from_its_key_and_its_map() {
    let (map, key) = (WeakMap::new(), node(0));
    map.insert(&key, 0_u8);
    assert_is_a_pair("Node", "(WeakMaps outside the heap)");
    let _owner = Gc::new(map);
    assert_is_a_pair("Node", "WeakMap<Node, u8>");
}

/// DevTools would take both edges of a pair for the map's, and find nothing that retains the entry.
#[test]
fn an_entry_whose_key_owns_its_map_has_plain_edges() {
    let owner = Gc::new(Owner::default());
    owner.map.insert(&owner, 0);
    assert_eq!(
        edges_to_the_entry(&write_and_read()),
        [
            ("Owner", "property", "(WeakMap key)"),
            ("Owner", "property", "map")
        ]
        .into()
    );
}

#[test]
fn a_live_map_does_not_retain_the_entry_of_a_dead_key() {
    manual();
    let map = WeakMap::new();
    map.insert(&ring(1), 0_u8);
    let nodes = write_and_read();
    let edges = edges_to_the_entry(&nodes);
    assert_eq!(
        Vec::from_iter(edges.iter().map(|&(from, kind, _)| (from, kind))),
        [
            ("(WeakMaps outside the heap)", "weak"),
            ("(uncollected garbage)", "element"),
            ("Node", "internal")
        ]
    );
}
