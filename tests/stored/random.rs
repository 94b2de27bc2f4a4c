//! What saves, loads: random graphs come back with the same shape, sharing and collection sizes.

#![allow(clippy::mutable_key_type, reason = "no key is compared by its cells")]

use crate::formats::{ALL, BUFFERABLE, Format, assert_heap_is_empty};
use crate::models::keyed_by;
use gc::{ById, Gc, ObjectId, Trace, Weak};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

/// Each has a label of its own.
#[derive(Trace, Serialize, Deserialize)]
struct Node {
    label: usize,
    links: RefCell<Vec<Link>>,
}

keyed_by!(Node, |node| node.label);

#[derive(Trace, Serialize, Deserialize)]
struct Watcher {
    of: Weak<Node>,
}

keyed_by!(Watcher, |it| it.of.upgrade().map(|node| node.label));

#[derive(Trace, Serialize, Deserialize)]
enum Link {
    List(Vec<Gc<Node>>),
    Weaks(Vec<Watcher>),
    Slice(Gc<[Gc<Node>]>),
    Text(Gc<str>),
    HashSet(HashSet<Gc<Node>>),
    BTreeSet(BTreeSet<Gc<Node>>),
    BinaryHeap(BinaryHeap<Gc<Node>>),
    HashMap(HashMap<Gc<Node>, Gc<str>>),
    BTreeMap(BTreeMap<Gc<Node>, Gc<str>>),
    #[cfg(feature = "indexmap")]
    IndexSet(indexmap::IndexSet<Gc<Node>>),
    #[cfg(feature = "indexmap")]
    IndexMap(indexmap::IndexMap<Gc<Node>, Gc<str>>),
    ById(HashSet<ById<Gc<Node>>>),
    Pairs(HashSet<(u8, Gc<Node>)>),
    Sets(HashSet<Gc<BTreeSet<Gc<Node>>>>),
    Watchers(BTreeSet<Watcher>),
    Untagged(Vec<Untagged>),
    Internal(Vec<Internal>),
    Adjacent(Vec<Adjacent>),
    Flat(Vec<Flat>),
}

#[derive(Trace, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u64),
    Map(BTreeMap<String, u64>),
    Wrong(Gc<bool>),
    Node(Gc<Node>),
}

#[derive(Trace, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Internal {
    Whole(Gc<Node>),
    Field { node: Gc<Node> },
}

#[derive(Trace, Serialize, Deserialize)]
#[serde(tag = "kind", content = "of")]
enum Adjacent {
    Node(Gc<Node>),
}

#[derive(Trace, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    node: Gc<Node>,
    #[serde(flatten)]
    rest: BTreeMap<String, Gc<str>>,
}

/// What a link is made of.
struct Parts<'a> {
    nodes: &'a [Gc<Node>],
    text: &'a Gc<str>,
    slice: &'a Gc<[Gc<Node>]>,
}

impl Parts<'_> {
    fn each<T, C: FromIterator<T>>(&self, make: impl Fn(Gc<Node>) -> T) -> C {
        self.nodes.iter().cloned().map(make).collect()
    }
}

fn watcher(node: Gc<Node>) -> Watcher {
    Watcher {
        of: Gc::downgrade(&node),
    }
}

/// The last [`BUFFERED`] go through serde's buffer.
const KINDS: &[fn(&Parts<'_>) -> Link] = &[
    |it| Link::List(it.each(|node| node)),
    |it| Link::Weaks(it.each(watcher)),
    |it| Link::Slice(it.slice.clone()),
    |it| Link::Text(it.text.clone()),
    |it| Link::HashSet(it.each(|node| node)),
    |it| Link::BTreeSet(it.each(|node| node)),
    |it| Link::BinaryHeap(it.each(|node| node)),
    |it| Link::HashMap(it.each(|node| (node, it.text.clone()))),
    |it| Link::BTreeMap(it.each(|node| (node, it.text.clone()))),
    #[cfg(feature = "indexmap")]
    |it| Link::IndexSet(it.each(|node| node)),
    #[cfg(feature = "indexmap")]
    |it| Link::IndexMap(it.each(|node| (node, it.text.clone()))),
    |it| Link::ById(it.each(ById)),
    |it| Link::Pairs(it.each(|node| (1, node))),
    |it| Link::Sets(it.each(|node| Gc::new([node, it.nodes[0].clone()].into()))),
    |it| Link::Watchers(it.each(watcher)),
    |it| Link::Untagged(it.each(Untagged::Node)),
    |it| Link::Internal(it.each(Internal::Whole)),
    |it| Link::Internal(it.each(|node| Internal::Field { node })),
    |it| Link::Adjacent(it.each(Adjacent::Node)),
    |it| {
        Link::Flat(it.each(|node| Flat {
            node,
            rest: [("a".into(), it.text.clone())].into(),
        }))
    },
];
const BUFFERED: usize = 5;

impl Link {
    /// The nodes that it holds, in their order if they have one. A set must find each of its keys.
    fn nodes(&self) -> Vec<Gc<Node>> {
        fn all<'a>(nodes: impl IntoIterator<Item = &'a Gc<Node>>) -> Vec<Gc<Node>> {
            nodes.into_iter().cloned().collect()
        }

        let sorted = |nodes| BinaryHeap::from(nodes).into_sorted_vec();
        match self {
            Link::List(list) => list.clone(),
            Link::Slice(slice) => slice.to_vec(),
            Link::Weaks(_) | Link::Watchers(_) | Link::Text(_) => Vec::new(),
            Link::HashSet(set) => sorted(all(set.iter().map(|key| set.get(key).unwrap()))),
            Link::BTreeSet(set) => all(set),
            Link::BinaryHeap(heap) => heap.clone().into_sorted_vec(),
            Link::HashMap(map) => {
                sorted(all(map.keys().map(|key| map.get_key_value(key).unwrap().0)))
            }
            Link::BTreeMap(map) => all(map.keys()),
            #[cfg(feature = "indexmap")]
            Link::IndexSet(set) => all(set.iter().map(|key| set.get(key).unwrap())),
            // TOML sorts the keys of a map.
            #[cfg(feature = "indexmap")]
            Link::IndexMap(map) => {
                sorted(all(map.keys().map(|key| map.get_key_value(key).unwrap().0)))
            }
            Link::ById(set) => sorted(all(set.iter().map(|key| &set.get(key).unwrap().0))),
            Link::Pairs(set) => sorted(all(set.iter().map(|key| &set.get(key).unwrap().1))),
            Link::Sets(sets) => sorted(all(sets.iter().flat_map(|key| &**sets.get(key).unwrap()))),
            Link::Untagged(items) => all(items.iter().map(|item| match item {
                Untagged::Node(node) => node,
                _ => panic!("it is another variant"),
            })),
            Link::Internal(items) => all(items
                .iter()
                .map(|(Internal::Whole(node) | Internal::Field { node })| node)),
            Link::Adjacent(items) => all(items.iter().map(|Adjacent::Node(node)| node)),
            Link::Flat(items) => all(items.iter().map(|item| &item.node)),
        }
    }

    /// The strings and slices that it holds.
    fn shared(&self) -> Vec<(ObjectId, String)> {
        let text = |text: &Gc<str>| (Gc::id(text), text.to_string());
        match self {
            Link::Slice(slice) => vec![(Gc::id(slice), String::new())],
            Link::Text(one) => vec![text(one)],
            Link::HashMap(map) => map.values().map(text).collect(),
            Link::BTreeMap(map) => map.values().map(text).collect(),
            Link::Flat(items) => items
                .iter()
                .flat_map(|item| item.rest.values())
                .map(text)
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// The nodes that `Gc`s reach, by label. No label may be on two objects.
fn reached(root: &[Link]) -> BTreeMap<usize, Gc<Node>> {
    let mut found = BTreeMap::new();
    let mut work = Vec::from_iter(root.iter().flat_map(Link::nodes));
    while let Some(node) = work.pop() {
        match found.insert(node.label, node.clone()) {
            Some(known) => assert!(Gc::ptr_eq(&known, &node), "sharing is lost"),
            None => work.extend(node.links.borrow().iter().flat_map(Link::nodes)),
        }
    }
    found
}

/// Describes a graph without the help of the writer.
fn describe(root: &[Link]) -> Vec<String> {
    let nodes = reached(root);
    let label = |Watcher { of }: &Watcher| {
        let target = of.upgrade()?;
        let inside = nodes.get(&target.label)?;
        assert!(Gc::ptr_eq(inside, &target));
        Some(target.label)
    };
    let mut numbers = HashMap::new();
    let mut describe = |link: &Link| {
        let labels = Vec::from_iter(link.nodes().iter().map(|node| node.label));
        let watched = match link {
            Link::Weaks(list) => list.iter().map(label).collect(),
            Link::Watchers(set) => set.iter().map(label).collect(),
            _ => Vec::new(),
        };
        let shared = Vec::from_iter(link.shared().into_iter().map(|(id, text)| {
            let next = numbers.len();
            (*numbers.entry(id).or_insert(next), text)
        }));
        format!(
            "{:?} {labels:?} {watched:?} {shared:?}",
            std::mem::discriminant(link)
        )
    };
    let mut lines = Vec::from_iter(root.iter().map(&mut describe));
    for (label, node) in &nodes {
        lines.push(format!("node {label}"));
        lines.extend(node.links.borrow().iter().map(&mut describe));
    }
    lines
}

/// For the root and then for each node, its links: a kind, and the labels of the targets.
type Plan = Vec<Vec<(usize, Vec<usize>)>>;

fn check(format: Format, plan: &Plan) {
    let node = |label| {
        Gc::new(Node {
            label,
            links: RefCell::default(),
        })
    };
    let nodes = Vec::from_iter((0..plan.len()).map(node));
    let texts: [Gc<str>; 3] = ["0:a", "0:a", "$gc"].map(Gc::from);
    let slices = [0, 1, 2].map(|length| nodes.iter().rev().take(length).cloned().collect());
    let kinds = &KINDS[..KINDS.len()
        - if BUFFERABLE.contains(&format) {
            0
        } else {
            BUFFERED
        }];
    for (node, links) in nodes.iter().zip(plan) {
        node.links
            .replace(Vec::from_iter(links.iter().map(|(kind, targets)| {
                let (text, slice) = (&texts[targets.len() % 3], &slices[targets.len() % 3]);
                let nodes =
                    &Vec::from_iter(targets.iter().map(|at| nodes[at % nodes.len()].clone()));
                kinds[kind % kinds.len()](&Parts { nodes, text, slice })
            })));
    }

    let root = RefCell::new(nodes[0].links.take());
    // A key that is ordered by an object outside the graph cannot keep its place.
    let inside = reached(&root.borrow());
    for links in nodes.iter().map(|node| &node.links).chain([&root]) {
        for link in &mut *links.borrow_mut() {
            if let Link::Watchers(set) = link {
                set.retain(|it| inside.contains_key(&it.of.upgrade().unwrap().label));
            }
        }
    }
    assert_eq!(
        describe(&format.copy(&root).borrow()),
        describe(&root.borrow())
    );
}

fn config() -> Config {
    let default = Config::default();
    let cases = if cfg!(miri) { 3 } else { default.cases * 4 };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        ..default
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_saves_loads(
        format in select(ALL),
        plan in vec(vec((0..1000_usize, vec(0..8_usize, 0..5)), 0..5), 1..8),
        stress in prop::bool::weighted(if cfg!(miri) { 0.0 } else { 0.1 }),
    ) {
        gc::configure(|config| config.stress = stress);
        check(format, &plan);
        assert_heap_is_empty();
    }
}
