//! The report on the objects that have outlived a test.

use super::Snapshot;
use super::hiding::write_list;
use super::snapshot::NodeIndex;
use crate::collector::Serial;
use crate::heap::Hiding;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The report gives each type this many paths, and then one line for the rest.
const ROUTES_SHOWN: usize = 4;

/// Survivors of one type.
struct Group {
    objects: usize,
    /// The one that is nearest to a root.
    nearest: NodeIndex,
    routes: usize,
}

/// The objects of a snapshot that no earlier one had seen.
pub(crate) struct Leaks {
    snapshot: Snapshot,
    /// Those nearest to the roots first, and garbage last.
    survivors: Vec<NodeIndex>,
    first_new: Serial,
}

impl Snapshot {
    /// `None` if every object is older than `first_new`.
    pub(crate) fn leaks_since(self, first_new: Serial) -> Option<Leaks> {
        let survivors: Vec<_> = (self.reached.iter().copied().chain(self.garbage()))
            .filter(|&index| self.node(index).serial >= first_new)
            .collect();
        (!survivors.is_empty()).then_some(Leaks {
            snapshot: self,
            survivors,
            first_new,
        })
    }

    /// For each object, whether it is garbage that is on a cycle of garbage, or leads to one.
    fn garbage_on_cycles(&self) -> Vec<bool> {
        let mut owners = vec![Vec::new(); self.nodes.len()];
        let mut edges_left = vec![0_usize; self.nodes.len()];
        for from in self.garbage() {
            for link in self.info(from).links() {
                if !self.info(link.target).is_reachable() {
                    owners[link.target.0].push(from);
                    edges_left[from.0] += 1;
                }
            }
        }
        let mut ends: Vec<_> = self
            .garbage()
            .filter(|end| edges_left[end.0] == 0)
            .collect();
        while let Some(end) = ends.pop() {
            for &owner in &owners[end.0] {
                edges_left[owner.0] -= 1;
                if edges_left[owner.0] == 0 {
                    ends.push(owner);
                }
            }
        }
        edges_left.into_iter().map(|edges| edges > 0).collect()
    }
}

impl Leaks {
    /// The survivors by type and route, the commonest first.
    fn groups(&self) -> Vec<Group> {
        let routes = self.snapshot.routes();
        let mut types = BTreeMap::<_, BTreeMap<_, _>>::new();
        for &nearest in &self.survivors {
            let by_route = types
                .entry(self.snapshot.node(nearest).type_name)
                .or_default();
            let empty = Group {
                objects: 0,
                nearest,
                routes: 1,
            };
            by_route.entry(routes[nearest.0]).or_insert(empty).objects += 1;
        }
        let mut all = Vec::new();
        for by_route in types.into_values() {
            let mut groups: Vec<Group> = by_route.into_values().collect();
            groups.sort_by_key(|group| Reverse(group.objects));
            let rare = groups.split_off(groups.len().min(ROUTES_SHOWN));
            all.extend(groups);
            all.extend(rare.into_iter().reduce(|sum, group| Group {
                objects: sum.objects + group.objects,
                routes: sum.routes + 1,
                ..sum
            }));
        }
        all.sort_by_key(|group| (group.routes > 1, Reverse(group.objects)));
        all
    }

    fn wrongly_acyclic(&self) -> BTreeSet<&'static str> {
        let on_cycle = self.snapshot.garbage_on_cycles();
        let wrong = |(place, objects): (&Hiding, &Vec<NodeIndex>)| match *place {
            Hiding::Acyclic(name) if objects.iter().any(|index| on_cycle[index.0]) => Some(name),
            _ => None,
        };
        self.snapshot.hidings.iter().filter_map(wrong).collect()
    }
}

impl fmt::Display for Leaks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (snapshot, names) = (&self.snapshot, self.snapshot.type_and_owner_names());
        match self.survivors.len() {
            1 => write!(f, "1 object leaked:")?,
            count => write!(f, "{count} objects leaked:")?,
        }
        for group in self.groups() {
            let name = names.of(snapshot.node(group.nearest).type_name);
            write!(f, "\n  {} × {name}: ", group.objects)?;
            match group.routes {
                1 => snapshot.path_to(group.nearest).write_path(f, &names)?,
                routes => write!(f, "by {routes} other paths")?,
            }
        }
        if (self.survivors.iter()).any(|&index| snapshot.info(index).is_reachable()) {
            (snapshot.hiding_places(|index| snapshot.node(index).serial >= self.first_new)).write(
                f,
                "In the leaked objects, a handle may hide in:",
                "In older objects, a handle may hide in:",
            )?;
        }
        let wrong = self.wrongly_acyclic().into_iter();
        write_list(
            f,
            "These types are marked `#[trace(acyclic)]`, but are in a dead cycle:",
            &wrong.map(|name| names.of(name).into_owned()).collect(),
        )
    }
}
