//! The graph as the program made it, and what the contract says of it. It never asks the collector.
//!
//! A handle leaves this graph just before the real one drops, so a death never comes too early for it.

use super::milestones::Milestone;
use gc::{ObjectId, Trace};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::{Index, IndexMut};
use std::sync::{LazyLock, Mutex, PoisonError};

/// A static, so that it outlasts the program's thread and all of its thread-locals.
static ORACLE: LazyLock<Mutex<Oracle>> = LazyLock::new(Mutex::default);

/// `f` must drop no handle.
pub fn with<R>(f: impl FnOnce(&mut Oracle) -> R) -> R {
    f(&mut ORACLE.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Never reused, unlike an `ObjectId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Trace)]
pub struct NodeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FinalizerId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// A value outside the heap, whose links are roots.
    #[default]
    Loose,
    Alive,
    /// Handles to it are dead, and its `Drop` is yet to run.
    Condemned,
    Dead,
}

#[derive(Default)]
pub struct Record {
    pub state: State,
    pub object: Option<ObjectId>,
    pub bytes: usize,
    /// Whether it tells the oracle when it drops.
    pub has_drop: bool,
    /// The handles to it that tracing cannot see.
    pub roots: usize,
    pub links: Vec<NodeId>,
    /// Its `WeakMap`, from key to value.
    pub entries: BTreeMap<NodeId, NodeId>,
    pub finalizer: Option<FinalizerId>,
    /// What its finalizer's data points at.
    pub data: Option<NodeId>,
    /// `get_mut` has lent it, so a snapshot may be unable to look inside.
    pub was_lent: bool,
    pub is_borrowed_mutably: bool,
    /// `make_mut` is taking it from its `Weak`s.
    pub is_moving: bool,
    /// It has handles, but `new_cyclic_strong` has not returned it, and may never.
    pub is_unborn: bool,
    /// It is unborn, and the closure that makes its value is still running.
    pub is_being_made: bool,
}

impl Record {
    /// What tracing finds, in its order, apart from `WeakMap` entries.
    pub fn edges(&self) -> impl Iterator<Item = NodeId> {
        self.data.into_iter().chain(self.links.iter().copied())
    }
}

/// The death of a key or of a map has dropped an entry's value.
pub struct Release {
    pub cause: NodeId,
    pub value: NodeId,
}

/// What has happened during the current top-level operation.
#[derive(Default)]
pub struct Turn {
    pub panics: usize,
    /// User code may have made or changed garbage.
    pub disturbed: bool,
    pub released: Vec<Release>,
    /// Edges that are gone, but that a sweep may have begun with.
    former_edges: Vec<(NodeId, NodeId)>,
    /// The nodes that were unreachable when some finalizer started.
    pub finalizable: BTreeSet<NodeId>,
}

#[derive(Default)]
pub struct Oracle {
    records: Vec<Record>,
    /// The nodes that are not dead, in the order they were made.
    present: Vec<NodeId>,
    finalizers: usize,
    pub turn: Turn,
    /// An insertion is under way, and what its map holds is known only when it ends.
    pub is_inserting: bool,
    pub milestones: BTreeSet<Milestone>,
}

impl Index<NodeId> for Oracle {
    type Output = Record;

    fn index(&self, node: NodeId) -> &Record {
        &self.records[node.0]
    }
}

impl IndexMut<NodeId> for Oracle {
    fn index_mut(&mut self, node: NodeId) -> &mut Record {
        &mut self.records[node.0]
    }
}

/// A number for each node.
pub struct Tally(Vec<usize>);

impl Index<NodeId> for Tally {
    type Output = usize;

    fn index(&self, node: NodeId) -> &usize {
        &self.0[node.0]
    }
}

impl IndexMut<NodeId> for Tally {
    fn index_mut(&mut self, node: NodeId) -> &mut usize {
        &mut self.0[node.0]
    }
}

impl Oracle {
    pub fn tally(&self) -> Tally {
        Tally(vec![0; self.records.len()])
    }

    pub fn present(&self) -> impl Iterator<Item = NodeId> {
        self.present.iter().copied()
    }

    pub fn is_alive(&self, node: NodeId) -> bool {
        self[node].state == State::Alive
    }

    pub fn alive(&self) -> impl Iterator<Item = NodeId> {
        self.present().filter(|&node| self.is_alive(node))
    }

    pub fn add(&mut self, has_drop: bool) -> NodeId {
        let node = NodeId(self.records.len());
        self.records.push(Record {
            has_drop,
            ..Record::default()
        });
        self.present.push(node);
        node
    }

    pub fn allocated(&mut self, node: NodeId, object: ObjectId, bytes: usize) {
        let last_tenant = self
            .present()
            .find(|&other| self[other].object == Some(object));
        if let Some(tenant) = last_tenant {
            self.vanished(tenant);
        }
        let record = &mut self[node];
        (record.state, record.object, record.bytes) = (State::Alive, Some(object), bytes);
    }

    pub fn unlink(&mut self, owner: NodeId, index: usize) {
        let target = self[owner].links.remove(index);
        self.turn.former_edges.push((owner, target));
    }

    pub fn remove_entry(&mut self, owner: NodeId, key: NodeId) -> Option<NodeId> {
        let value = self[owner].entries.remove(&key)?;
        self.turn
            .former_edges
            .extend([(owner, value), (key, value)]);
        Some(value)
    }

    /// Whether the node can be given a finalizer, and be a key.
    pub fn takes_attachments(&self, node: NodeId) -> bool {
        self.is_alive(node) || self[node].is_being_made
    }

    pub fn set_finalizer(&mut self, node: NodeId, data: Option<NodeId>) -> FinalizerId {
        self.finalizers += 1;
        let finalizer = FinalizerId(self.finalizers);
        if self.takes_attachments(node) {
            self.take_finalizer(node);
            (self[node].finalizer, self[node].data) = (Some(finalizer), data);
        }
        finalizer
    }

    fn take_finalizer(&mut self, node: NodeId) -> Option<FinalizerId> {
        let data = self[node].data.take();
        self.turn.former_edges.extend(data.map(|data| (node, data)));
        self[node].finalizer.take()
    }

    /// Ends the node's finalizer, and the entries whose key it is.
    pub fn drop_attachments(&mut self, node: NodeId) {
        self.take_finalizer(node);
        for owner in self.present.clone() {
            self.release_entry(owner, node, node);
        }
    }

    fn release_entry(&mut self, owner: NodeId, key: NodeId, cause: NodeId) {
        if let Some(value) = self.remove_entry(owner, key) {
            self.turn.released.push(Release { cause, value });
        }
    }

    /// The number of nodes on a shortest path to each from a root, or zero if there is none.
    pub fn distances(&self) -> Tally {
        let mut distances = self.tally();
        let mut queue = VecDeque::new();
        let mut entries = Vec::new();
        for node in self.present() {
            let record = &self[node];
            if record.roots > 0 {
                queue.push_back((node, 1));
            }
            if record.state == State::Loose {
                queue.extend(record.edges().map(|target| (target, 1)));
            }
            entries.extend(
                record
                    .entries
                    .iter()
                    .map(|(&key, &value)| (node, key, value)),
            );
        }
        while !queue.is_empty() {
            while let Some((node, distance)) = queue.pop_front() {
                if distances[node] == 0 && self.is_alive(node) {
                    distances[node] = distance;
                    queue.extend(self[node].edges().map(|target| (target, distance + 1)));
                }
            }
            entries.retain(|&(owner, key, value)| {
                let has_map = distances[owner] > 0 || self[owner].state == State::Loose;
                let holds = has_map && (distances[key] > 0 || self[key].is_being_made);
                if holds {
                    queue.push_back((value, distances[key] + 2));
                }
                !holds
            });
        }
        distances
    }

    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.distances()[node] > 0
    }

    pub fn garbage(&self) -> Vec<NodeId> {
        let distances = self.distances();
        self.alive().filter(|&node| distances[node] == 0).collect()
    }

    pub fn strong_counts(&self) -> Tally {
        let mut counts = Tally(self.records.iter().map(|record| record.roots).collect());
        for node in self.present() {
            for target in self[node]
                .edges()
                .chain(self[node].entries.values().copied())
            {
                counts[target] += 1;
            }
        }
        counts
    }

    pub fn entry_count(&self) -> usize {
        self.present().map(|node| self[node].entries.len()).sum()
    }

    fn links(&self) -> Vec<(NodeId, NodeId)> {
        let links_of = |node| self[node].edges().map(move |target| (node, target));
        self.present().flat_map(links_of).collect()
    }

    /// The nodes with a path of one or more `edges` to `end`.
    fn upstream(end: NodeId, mut edges: Vec<(NodeId, NodeId)>) -> BTreeSet<NodeId> {
        edges.sort_unstable_by_key(|&(_, to)| to);
        let (mut found, mut work) = (BTreeSet::new(), vec![end]);
        while let Some(node) = work.pop() {
            let first = edges.partition_point(|&(_, to)| to < node);
            let into = edges[first..].iter().take_while(|&&(_, to)| to == node);
            work.extend(
                into.map(|&(from, _)| from)
                    .filter(|&from| found.insert(from)),
            );
        }
        found
    }

    /// Whether `start` led to `end` at any moment at which the current sweep can have begun.
    fn led_to(&self, start: NodeId, end: NodeId) -> bool {
        let mut edges = self.links();
        edges.extend(&self.turn.former_edges);
        for owner in self.present() {
            for (&key, &value) in &self[owner].entries {
                edges.extend([(owner, value), (key, value)]);
            }
        }
        Oracle::upstream(end, edges).contains(&start)
    }

    /// Handles to the node have turned out to be dead, so all those into its cycle must be.
    fn condemn(&mut self, node: NodeId) {
        if !self.is_alive(node) {
            return;
        }
        ensure!(!self.is_reachable(node), "{node:?} died while reachable");
        let mut links = self.links();
        links.retain(|&(from, to)| self.is_alive(from) && self.is_alive(to));
        let reversed = links.iter().map(|&(from, to)| (to, from)).collect();
        let cycle = &Oracle::upstream(node, links) & &Oracle::upstream(node, reversed);
        for member in cycle.into_iter().chain([node]) {
            ensure!(
                self[member].finalizer.is_none(),
                "{member:?} died before its finalizer ran"
            );
            self[member].state = State::Condemned;
        }
    }

    /// A `Drop` has started, and has found the links in `unreadable` newly dead.
    pub fn dropping(&mut self, node: NodeId, unreadable: &[NodeId]) {
        ensure!(self[node].state != State::Dead, "{node:?} dropped twice");
        self.condemn(node);
        for &target in unreadable {
            ensure!(
                self.led_to(target, node),
                "the Drop of {node:?} cannot read {target:?}, which does not lead back to it"
            );
            self.condemn(target);
        }
    }

    /// The node's fields are about to drop, or have.
    pub fn bury(&mut self, node: NodeId) {
        self[node].state = State::Dead;
        while !self[node].links.is_empty() {
            self.unlink(node, 0);
        }
        self.present.retain(|&other| other != node);
        for key in Vec::from_iter(self[node].entries.keys().copied()) {
            self.release_entry(node, key, node);
        }
        self.drop_attachments(node);
    }

    /// The node is no longer in the heap, and no `Drop` has said so.
    pub fn vanished(&mut self, node: NodeId) {
        ensure!(!self[node].has_drop, "{node:?} was freed without its Drop");
        self.condemn(node);
        self.bury(node);
    }

    /// A new node outside the heap, with the same links.
    pub fn copy(&mut self, node: NodeId) -> NodeId {
        let copy = self.add(self[node].has_drop);
        self[copy].links = self[node].links.clone();
        self[copy].entries = self[node].entries.clone();
        copy
    }

    /// Ends the object, and gives its value a new identity outside the heap.
    pub fn move_out(&mut self, node: NodeId) -> NodeId {
        let value = self.copy(node);
        self.bury(node);
        value
    }

    /// Like `move_out`, but the finalizer and the entries whose key it is follow the value.
    pub fn relocate(&mut self, node: NodeId) -> NodeId {
        let value = self.copy(node);
        (self[value].finalizer, self[value].data) = (self[node].finalizer, self[node].data);
        for owner in self.present.clone() {
            let entries = &mut self[owner].entries;
            let moved = entries.remove(&node);
            entries.extend(moved.map(|target| (value, target)));
        }
        self.bury(node);
        value
    }

    pub fn finalizing(&mut self, node: NodeId, finalizer: FinalizerId) {
        let expected = self[node].finalizer;
        ensure!(
            expected == Some(finalizer),
            "{node:?} ran {finalizer:?}, and not {expected:?}"
        );
        ensure!(self.is_alive(node), "{node:?} was finalized after it died");
        // An earlier finalizer of the same cycle may have revived it.
        let garbage = self.garbage();
        self.turn.finalizable.extend(garbage);
        ensure!(
            self.turn.finalizable.contains(&node),
            "{node:?} was finalized while reachable"
        );
        self.take_finalizer(node);
    }
}
