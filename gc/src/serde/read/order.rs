//! An order for the objects in which each comes after all that it reaches, cycles aside.

/// The nodes of a graph by strongly connected component, and whether each node is on a cycle.
pub(super) struct Order {
    pub targets_first: Vec<usize>,
    pub is_on_cycle: Vec<bool>,
}

/// Kosaraju's algorithm. `targets` gives the edges that leave each of `count` nodes.
pub(super) fn of<'a>(count: usize, targets: impl Fn(usize) -> &'a [usize]) -> Order {
    let mut sources = vec![Vec::new(); count];
    for node in 0..count {
        for &target in targets(node) {
            sources[target].push(node);
        }
    }
    let mut backwards = Search::new(count);
    for node in 0..count {
        backwards.run(node, |node| &sources[node]);
    }

    let mut forwards = Search::new(count);
    let mut is_on_cycle = vec![false; count];
    for &node in backwards.finished.iter().rev() {
        let component = forwards.run(node, &targets);
        for &member in component {
            is_on_cycle[member] = component.len() > 1 || targets(member).contains(&member);
        }
    }
    Order {
        targets_first: forwards.finished,
        is_on_cycle,
    }
}

/// A depth-first search that uses no stack.
struct Search {
    is_seen: Vec<bool>,
    finished: Vec<usize>,
}

impl Search {
    fn new(count: usize) -> Search {
        Search {
            is_seen: vec![false; count],
            finished: Vec::with_capacity(count),
        }
    }

    /// Returns the nodes that `start` reaches and no earlier run did.
    fn run<'a>(&mut self, start: usize, edges: impl Fn(usize) -> &'a [usize]) -> &[usize] {
        let first = self.finished.len();
        let mut path = Vec::new();
        let mut next = Some(start);
        loop {
            if let Some(node) = next.filter(|&node| !self.is_seen[node]) {
                self.is_seen[node] = true;
                path.push((node, edges(node).iter()));
            }
            let Some((node, untried)) = path.last_mut() else {
                return &self.finished[first..];
            };
            next = untried.next().copied();
            if next.is_none() {
                self.finished.push(*node);
                path.pop();
            }
        }
    }
}
