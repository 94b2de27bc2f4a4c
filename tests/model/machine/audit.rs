//! Comparing the real heap with the oracle, without making or dropping a handle.

use super::handles::{Handle, Held, Pointer, object_bytes, typed};
use super::nodes::{Body, Node, without_fuse};
use super::oracle::{self, NodeId, Oracle, State, Tally};
use super::world::World;
use gc::ObjectId;
use gc::inspect::{self, Holder, ObjectInfo, Snapshot};
use std::collections::HashMap;

/// Reads all that some handles reach.
pub struct Reader<'a> {
    oracle: &'a Oracle,
    /// The strong counts, if no release is under way.
    counts: Option<&'a Tally>,
    visits: Tally,
}

impl<'a> Reader<'a> {
    pub fn new(oracle: &'a Oracle, counts: Option<&'a Tally>) -> Reader<'a> {
        Reader {
            oracle,
            counts,
            visits: oracle.tally(),
        }
    }

    pub fn read(&mut self, handle: &Handle) {
        let (id, found) = (handle.id, handle.read());
        let expected = self.oracle.is_alive(id).then_some(id);
        ensure!(
            found == expected,
            "a handle to {id:?} reads {found:?}, and not {expected:?}"
        );
        self.visits[id] += 1;
        if expected.is_none() || self.visits[id] > 1 {
            return;
        }
        if let Some(counts) = self.counts {
            let count = handle.strong_count();
            ensure!(
                count == counts[id],
                "{id:?} has count {count}, and not {}",
                counts[id]
            );
        }
        if let Some(body) = handle.body() {
            self.read_body(body);
        }
        if let Some(links) = handle.fixed_links() {
            self.read_links(id, links);
        }
        if let Some(carrier) = handle.carrier() {
            let oracle = self.oracle;
            carrier.show(|closure| oracle.is_alive(closure), &mut |capture| {
                self.read(capture)
            });
        }
    }

    fn read_body(&mut self, body: &Body) {
        let (id, oracle) = (body.id(), self.oracle);
        if self.counts.is_some() {
            let entries = body.map.len();
            ensure!(
                entries == oracle[id].entries.len(),
                "the map of {id:?} has {entries} entries"
            );
        }
        if let Ok(links) = body.links.try_borrow() {
            self.read_links(id, &links);
        }
    }

    fn read_links(&mut self, id: NodeId, links: &[Handle]) {
        ensure!(
            links.iter().map(|link| &link.id).eq(&self.oracle[id].links),
            "the links of {id:?} changed"
        );
        links.iter().for_each(|link| self.read_link(id, link));
    }

    pub fn read_link(&mut self, id: NodeId, link: &Handle) {
        ensure!(
            link.stored_dead || self.oracle.is_alive(link.id) || self.oracle[link.id].is_unborn,
            "{:?} died before {id:?}, which holds it",
            link.id
        );
        self.read(link);
    }
}

fn is_entry(object: &ObjectInfo<'_>) -> bool {
    object.type_name().contains("WeakMapEntry")
}

fn find<'a>(snapshot: &'a Snapshot, oracle: &Oracle, node: NodeId) -> Option<ObjectInfo<'a>> {
    snapshot
        .object(oracle[node].object?)
        .filter(|object| !is_entry(object))
}

/// This much is true at any moment.
pub fn check_reachable_are_in(snapshot: &Snapshot, oracle: &Oracle) {
    let distances = oracle.distances();
    for node in oracle
        .alive()
        .filter(|&node| distances[node] > 0 && !oracle[node].is_moving)
    {
        ensure!(
            find(snapshot, oracle, node).is_some(),
            "reachable {node:?} is not in the heap"
        );
    }
}

/// Whether a bounded pause has left objects at count zero for a later one to release.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Releases {
    Finished,
    Waiting,
}

/// Checks the heap between two operations, and learns which of the nodes with no `Drop` have died.
pub fn check_heap(world: &World) -> Releases {
    let (snapshot, stats) = (without_fuse(inspect::snapshot), gc::stats());
    let external = world
        .external
        .borrow()
        .as_ref()
        .map_or(0, |external| external.get());
    ensure!(
        stats.young_objects + stats.old_objects == stats.live_objects
            && stats.young_bytes + stats.old_bytes == stats.live_bytes
            && stats.old_objects <= stats.live_objects
            && stats.live_bytes <= stats.reserved_bytes
            && stats.external_bytes == external,
        "{stats:?} does not add up"
    );
    oracle::with(|oracle| {
        if snapshot.objects().len() < stats.live_objects {
            check_reachable_are_in(&snapshot, oracle);
            check_variables(world, oracle, None);
            return Releases::Waiting;
        }
        for node in oracle.present().collect::<Vec<_>>() {
            if oracle[node].state != State::Loose && find(&snapshot, oracle, node).is_none() {
                oracle.vanished(node);
            }
        }
        let entries = oracle.entry_count();
        let objects = oracle.alive().count() + entries;
        let node_bytes: usize = oracle.alive().map(|node| oracle[node].bytes).sum();
        let bytes = node_bytes + entries * object_bytes(size_of::<Handle>());
        ensure!(
            (stats.live_objects, stats.live_bytes) == (objects, bytes),
            "{objects} objects of {bytes} bytes should be live: {stats:?}"
        );
        let counts = oracle.strong_counts();
        check_variables(world, oracle, Some(&counts));
        check_snapshot(&snapshot, oracle, &counts);
        Releases::Finished
    })
}

fn check_variables(world: &World, oracle: &Oracle, counts: Option<&Tally>) {
    let mut weak_counts = oracle.tally();
    for weak in &world.weaks {
        if let Some(weak) = &*weak.borrow() {
            weak_counts[weak.id] += 1;
            let expected = counts.map(|counts| {
                if oracle.is_alive(weak.id) {
                    counts[weak.id]
                } else {
                    0
                }
            });
            let count = weak.strong_count();
            ensure!(
                expected.is_none_or(|expected| count == expected),
                "a Weak to {:?} counts {count}",
                weak.id
            );
        }
    }
    let mut reader = Reader::new(oracle, counts);
    for held in world
        .registers
        .iter()
        .filter_map(|register| register.borrow().clone())
    {
        reader.read(&held.handle);
        let (id, count) = (held.id(), held.handle.weak_count());
        ensure!(
            !oracle.is_alive(id) || count == weak_counts[id],
            "{id:?} has weak count {count}"
        );
    }
    if let Some(value) = &*world.stack_value.borrow() {
        reader.read_body(&value.body);
    }
}

fn nodes_by_object(oracle: &Oracle) -> HashMap<ObjectId, NodeId> {
    oracle
        .alive()
        .filter_map(|node| Some((oracle[node].object?, node)))
        .collect()
}

fn check_snapshot(snapshot: &Snapshot, oracle: &Oracle, counts: &Tally) {
    let (nodes, distances) = (nodes_by_object(oracle), oracle.distances());
    let mut edges_in = oracle.tally();
    for object in snapshot.objects() {
        let targets = object
            .edges()
            .filter_map(|edge| nodes.get(&edge.target).copied());
        let targets: Vec<NodeId> = targets.inspect(|&target| edges_in[target] += 1).collect();
        if let Some(&node) = nodes.get(&object.id()) {
            let record = &oracle[node];
            let is_alive = |&target: &NodeId| oracle.is_alive(target);
            let is_opaque = targets.is_empty() && record.was_lent
                || record.is_borrowed_mutably && targets == record.data.filter(is_alive).as_slice();
            ensure!(
                is_opaque || record.edges().filter(is_alive).eq(targets.iter().copied()),
                "a snapshot links {node:?} to {targets:?}"
            );
            ensure!(
                object.own_bytes() == record.bytes,
                "a snapshot has the wrong size for {node:?}"
            );
        }
    }
    for node in oracle.alive() {
        ensure!(counts[node] > 0, "{node:?} outlived its last handle");
        if let Some(object) = find(snapshot, oracle, node) {
            let (roots, reachable) = (object.root_count(), object.is_reachable());
            ensure!(
                roots + edges_in[node] == counts[node],
                "a snapshot gives {node:?} {roots} roots"
            );
            ensure!(
                reachable == (distances[node] > 0),
                "a snapshot has {node:?} reachable: {reachable}"
            );
        }
    }
}

pub fn check_why_alive(held: &Held) {
    let id = held.id();
    let answer = without_fuse(|| typed!(&held.handle.pointer, |gc| inspect::why_alive(gc)));
    oracle::with(|oracle| {
        ensure!(
            (answer.holder == Holder::Dead) != oracle.is_alive(id),
            "why_alive of {id:?}: {answer}"
        );
        // The handles inside an object that cannot be traced pass for roots.
        let is_opaque = |node| oracle[node].was_lent || oracle[node].is_borrowed_mutably;
        if !oracle.is_alive(id) || oracle.alive().any(is_opaque) {
            return;
        }
        oracle[id].roots -= 1;
        let distance = oracle.distances()[id];
        oracle[id].roots += 1;
        let nodes = nodes_by_object(oracle);
        let path: Vec<_> = answer
            .steps
            .iter()
            .map(|step| nodes.get(&step.id).copied())
            .collect();
        let is_link = |pair: &[Option<NodeId>]| {
            pair[0]
                .zip(pair[1])
                .is_none_or(|(from, to)| oracle[from].edges().any(|target| target == to))
        };
        ensure!(
            (answer.holder == Holder::OnlyThisHandle) == (distance == 0)
                && path.last() == Some(&Some(id))
                && path.windows(2).all(is_link)
                && (oracle.entry_count() > 0 || path.len() == distance.max(1)),
            "{id:?} is at distance {distance}, but why_alive says: {answer}"
        );
    });
}
