//! Which objects the roots reach, and by what shortest path.

use super::names::{Label, WordMap};
use super::snapshot::{NodeIndex, Snapshot};
use crate::heap::RootInfo;
use std::collections::HashMap;
use std::mem::replace;

/// What paths have in common when they start alike, and go through the same fields of the same types.
/// A field counts only the first time, so that the nodes of a list or a tree share a few routes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Route(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Leg<'a> {
    /// With no `Root`, it starts at handles outside the heap.
    Start(&'a [RootInfo]),
    Field(&'static str, Label),
}

impl Snapshot {
    /// The route of each object's shortest path. Garbage has none.
    pub(super) fn routes(&self) -> Vec<Option<Route>> {
        let mut routes = vec![None::<Route>; self.nodes.len()];
        // Each route is a shorter one and a last leg.
        let (mut parts, mut known) = (Vec::<(Option<Route>, Leg<'_>)>::new(), HashMap::new());
        for &index in &self.reached {
            let (before, leg) = match self.nodes[index].reached_by {
                Some((from, label)) => {
                    (routes[from], Leg::Field(self.nodes[from].type_name, label))
                }
                None => (None, Leg::Start(&self.nodes[index].roots)),
            };
            routes[index] = *known.entry((before, leg)).or_insert_with(|| {
                let mut earlier = std::iter::successors(before, |route| parts[route.0].0);
                if earlier.any(|route| parts[route.0].1 == leg) {
                    return before;
                }
                parts.push((before, leg));
                Some(Route(parts.len() - 1))
            });
        }
        routes
    }

    /// A breadth-first search. Declared roots come first, so that a tie goes to one with a name.
    pub(super) fn find_reachable(&mut self) {
        let roots = self.objects().filter(|object| object.is_root());
        self.reached = roots.map(|root| root.index).collect();
        (self.reached).sort_by_key(|&root| self.nodes[root].roots.is_empty());
        for &root in &self.reached {
            self.nodes[root].is_reachable = true;
        }
        // A `WeakMap` entry is reached by the last of its owners in the heap.
        let mut owners_reached = WordMap::<NodeIndex, u32>::default();
        let mut next = 0;
        while let Some(&from) = self.reached.get(next) {
            next += 1;
            for &link in &self.links[self.nodes[from].links.clone()] {
                let node = &mut self.nodes[link.target];
                if node.is_entry {
                    let owners = owners_reached.entry(link.target).or_default();
                    *owners += 1;
                    if *owners < node.edges_in {
                        continue;
                    }
                }
                if !replace(&mut node.is_reachable, true) {
                    node.reached_by = Some((from, link.label));
                    self.reached.push(link.target);
                }
            }
        }
    }

    /// For each object, whether it is `start`, or edges lead to it from there.
    pub(super) fn reach_of(&self, start: NodeIndex) -> Vec<bool> {
        let (mut is_reached, mut work) = (vec![false; self.nodes.len()], vec![start]);
        while let Some(index) = work.pop() {
            if !replace(&mut is_reached[index], true) {
                work.extend(self.info(index).links().iter().map(|link| link.target));
            }
        }
        is_reached
    }
}
