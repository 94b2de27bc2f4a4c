//! Which objects the roots reach, and by what shortest path.

use super::names::{Label, WordMap};
use super::snapshot::{NodeIndex, RootInfo, Snapshot};
use std::collections::HashMap;

/// The last step of a shortest path to an object.
#[derive(Clone, Copy)]
pub(super) enum ReachedBy {
    BeingARoot,
    Edge { from: NodeIndex, label: Label },
}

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
            let (before, leg) = match self.node(index).reached_by {
                Some(ReachedBy::Edge { from, label }) => {
                    (routes[from.0], Leg::Field(self.node(from).type_name, label))
                }
                _ => (None, Leg::Start(self.info(index).roots())),
            };
            routes[index.0] = *known.entry((before, leg)).or_insert_with(|| {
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
        let all = (0..self.nodes.len()).map(NodeIndex);
        let (mut reached, others): (Vec<_>, Vec<_>) = (all
            .filter(|&index| self.info(index).is_root()))
        .partition(|index| self.roots.contains_key(index));
        reached.extend(others);
        for root in &reached {
            self.nodes[root.0].reached_by = Some(ReachedBy::BeingARoot);
        }
        // A `WeakMap` entry is reached by the last of its owners in the heap.
        let mut owners_reached = WordMap::<NodeIndex, u32>::default();
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            next += 1;
            for link in &self.links[self.nodes[from.0].links.clone()] {
                let target = &mut self.nodes[link.target.0];
                if target.is_entry {
                    let owners = owners_reached.entry(link.target).or_default();
                    *owners += 1;
                    if *owners < target.edges_in {
                        continue;
                    }
                }
                if target.reached_by.is_none() {
                    target.reached_by = Some(ReachedBy::Edge {
                        from,
                        label: link.label,
                    });
                    reached.push(link.target);
                }
            }
        }
        self.reached = reached;
    }

    /// For each object, whether it is `start`, or edges lead to it from there.
    pub(super) fn reach_of(&self, start: NodeIndex) -> Vec<bool> {
        let (mut is_reached, mut work) = (vec![false; self.nodes.len()], vec![start]);
        while let Some(index) = work.pop() {
            if !std::mem::replace(&mut is_reached[index.0], true) {
                work.extend(self.info(index).links().iter().map(|link| link.target));
            }
        }
        is_reached
    }
}
