//! The report on the objects that have outlived a test.

use super::Snapshot;
use super::hiding::list;
use super::names::TypeNames;
use super::snapshot::NodeIndex;
use crate::collector::Serial;
use crate::heap::Hiding;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The report gives each type this many paths, and then one line for the rest.
const ROUTES_SHOWN: usize = 4;
const HIDING_HEADINGS: [&str; 2] = [
    "In the leaked objects, a handle may hide in:",
    "In older objects, a handle may hide in:",
];
const ACYCLIC_HEADING: &str =
    "These types are marked `#[trace(acyclic)]`, but are in a dead cycle:";

impl Snapshot {
    /// Reports the objects that no earlier snapshot had seen. `None` if all are older than `first_new`.
    pub(crate) fn leaks_since(&self, first_new: Serial) -> Option<String> {
        let is_new = |index: NodeIndex| self.nodes[index].serial >= first_new;
        // Those nearest to the roots first, and garbage last.
        let all = self.reached.iter().copied().chain(self.garbage());
        let survivors = Vec::from_iter(all.filter(|&index| is_new(index)));
        let mut report = match survivors.len() {
            0 => return None,
            1 => "1 object leaked:".into(),
            count => format!("{count} objects leaked:"),
        };
        let names = self.type_and_owner_names();
        report.extend(self.groups(&survivors, &names));
        if self.nodes[survivors[0]].is_reachable {
            report += &self.hiding_places(is_new, HIDING_HEADINGS);
        }
        let (on_cycle, mut wrongly_acyclic) = (self.garbage_on_cycles(), BTreeSet::new());
        for (place, objects) in &self.hidings {
            if let Hiding::Acyclic(name) = place {
                let is_wrong = objects.iter().any(|&index| on_cycle[index]);
                wrongly_acyclic.extend(is_wrong.then(|| names.of(name)));
            }
        }
        Some(report + &list(ACYCLIC_HEADING, wrongly_acyclic))
    }

    /// A line for the survivors of each type and route, the commonest first.
    fn groups(&self, survivors: &[NodeIndex], names: &TypeNames) -> impl Iterator<Item = String> {
        let routes = self.routes();
        let mut types = BTreeMap::<_, BTreeMap<_, Vec<NodeIndex>>>::new();
        for &index in survivors {
            let by_route = types.entry(self.nodes[index].type_name).or_default();
            by_route.entry(routes[index]).or_default().push(index);
        }
        let mut lines = Vec::new();
        for (type_name, by_route) in types {
            let mut groups = Vec::from_iter(by_route.into_values());
            groups.sort_by_key(|group| Reverse(group.len()));
            let (common, rare) = groups.split_at(groups.len().min(ROUTES_SHOWN));
            for groups in common.chunks(1).chain([rare]) {
                let path = match groups {
                    [] => continue,
                    [group] => self.path_to(group[0]).path(names),
                    _ => format!("by {} other paths", groups.len()),
                };
                let count: usize = groups.iter().map(Vec::len).sum();
                let line = format!("\n  {count} × {}: {path}", names.of(type_name));
                lines.push(((groups.len() > 1, Reverse(count)), line));
            }
        }
        lines.sort_by_key(|&(rank, _)| rank);
        lines.into_iter().map(|(_, line)| line)
    }

    /// For each object, whether it is garbage that is on a cycle of garbage, or leads to one.
    fn garbage_on_cycles(&self) -> Vec<bool> {
        let mut owners = vec![Vec::new(); self.nodes.len()];
        let mut edges_left = vec![0_usize; self.nodes.len()];
        for from in self.garbage() {
            for link in self.info(from).links() {
                if !self.nodes[link.target].is_reachable {
                    owners[link.target].push(from);
                    edges_left[from] += 1;
                }
            }
        }
        let mut ends = Vec::from_iter(self.garbage().filter(|&end| edges_left[end] == 0));
        while let Some(end) = ends.pop() {
            for &owner in &owners[end] {
                edges_left[owner] -= 1;
                if edges_left[owner] == 0 {
                    ends.push(owner);
                }
            }
        }
        edges_left.into_iter().map(|edges| edges > 0).collect()
    }
}
