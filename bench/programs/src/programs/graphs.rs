//! Searches, with handles in a priority queue.

use super::*;
use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashSet};

/// Puts the least cost at the top of a `BinaryHeap`.
struct Queued<T> {
    cost: usize,
    item: Ptr<T>,
}

impl<T> Ord for Queued<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cost.cmp(&self.cost)
    }
}

impl<T> PartialOrd for Queued<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Queued<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cost == other.cost
    }
}

impl<T> Eq for Queued<T> {}

#[derive(Trace, Default)]
struct Junction {
    roads: RefCell<Vec<(usize, Ptr<Junction>)>>,
    distance: Cell<usize>,
    reached_from: RefCell<Option<Ptr<Junction>>>,
}

fn road_map(size: usize, rng: &mut Rng) -> Vec<Ptr<Junction>> {
    let junctions: Vec<Ptr<Junction>> = (0..size).map(|_| Ptr::default()).collect();
    for (at, from) in junctions.iter().enumerate() {
        for step in [1, 2 + rng.below(200)] {
            let (to, length) = (&junctions[(at + step) % size], 1 + rng.below(100));
            from.roads.borrow_mut().push((length, to.clone()));
            to.roads.borrow_mut().push((length, from.clone()));
        }
    }
    junctions
}

fn settle_distances(start: Ptr<Junction>) {
    start.distance.set(0);
    let mut queue = BinaryHeap::from([Queued {
        cost: 0,
        item: start,
    }]);
    while let Some(Queued { cost, item: here }) = queue.pop() {
        if cost > here.distance.get() {
            continue;
        }
        for (length, next) in here.roads.borrow().iter() {
            if cost + length < next.distance.get() {
                next.distance.set(cost + length);
                next.reached_from.replace(Some(here.clone()));
                queue.push(Queued {
                    cost: cost + length,
                    item: next.clone(),
                });
            }
        }
    }
}

pub fn shortest_paths(scale: Scale) -> usize {
    let mut rng = Rng::new();
    let junctions = road_map(20_000 * scale, &mut rng);
    let mut total = 0;
    for _ in 0..6 {
        junctions
            .iter()
            .for_each(|junction| junction.distance.set(usize::MAX));
        settle_distances(rng.pick(&junctions).clone());
        total += rng.pick(&junctions).distance.get();
    }
    if !COLLECTS {
        for junction in &junctions {
            junction.roads.take();
            junction.reached_from.take();
        }
    }
    total
}

/// A position of the fifteen puzzle. Tile 0 is the gap.
#[derive(Trace)]
struct Position {
    tiles: [u8; 16],
    moves: usize,
    before: Option<Ptr<Position>>,
}

fn squares_apart(a: usize, b: usize) -> usize {
    (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)
}

/// Looks at a fixed number of positions, and gives the length of the path to the last.
fn search(tiles: [u8; 16], effort: usize) -> usize {
    let mut best = Ptr::new(Position {
        tiles,
        moves: 0,
        before: None,
    });
    let mut seen = HashSet::from([tiles]);
    let mut queue = BinaryHeap::new();
    for _ in 0..effort {
        let gap = best
            .tiles
            .iter()
            .position(|&tile| tile == 0)
            .expect("there is a gap");
        for square in (0..16).filter(|&square| squares_apart(square, gap) == 1) {
            let mut tiles = best.tiles;
            tiles.swap(gap, square);
            if seen.insert(tiles) {
                let moves = best.moves + 1;
                let left: usize = (0..16).map(|at| squares_apart(at, tiles[at].into())).sum();
                let item = Ptr::new(Position {
                    tiles,
                    moves,
                    before: Some(best.clone()),
                });
                queue.push(Queued {
                    cost: moves + left,
                    item,
                });
            }
        }
        best = queue.pop().expect("the puzzle has more positions").item;
    }
    std::iter::successors(Some(&best), |position| position.before.as_ref()).count() + seen.len()
}

pub fn puzzle_search(scale: Scale) -> usize {
    let shuffled = |stride: usize| std::array::from_fn(|at| ((at * stride + 3) % 16) as u8);
    [5, 7, 11]
        .into_iter()
        .map(|stride| search(shuffled(stride), 15_000 * scale))
        .sum()
}
