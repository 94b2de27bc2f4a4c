//! `==` ends on any graph. Hashing and ordering refuse a cycle.

use crate::support::*;
use gc::{Gc, Root, Trace, unsize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

thread_local!(static COMPARISONS: Cell<usize> = const { Cell::new(0) });

/// A number that counts how often it is compared.
#[derive(Trace, Debug, Eq, PartialOrd, Ord)]
struct Label(u8);

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        COMPARISONS.set(COMPARISONS.get() + 1);
        assert!(COMPARISONS.get() < 1_000_000, "it follows every path");
        self.0 == other.0
    }
}

#[derive(Trace, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Vertex(Label, RefCell<Vec<Gc<Vertex>>>);

impl Hash for Vertex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.0, &*self.1.borrow()).hash(state);
    }
}

fn vertex(label: u8, edges: Vec<Gc<Vertex>>) -> Gc<Vertex> {
    Gc::new(Vertex(Label(label), edges.into()))
}

fn chain(length: usize, end: Gc<Vertex>) -> Gc<Vertex> {
    (0..length).fold(end, |next, _| vertex(0, vec![next]))
}

/// Every label is zero but the last.
fn circle(length: usize, last: u8) -> Gc<Vertex> {
    let end = vertex(last, vec![]);
    let start = chain(length - 1, end.clone());
    end.1.borrow_mut().push(start.clone());
    start
}

#[test]
fn cycles_are_equal_if_they_unfold_alike() {
    assert!(circle(1, 0) == circle(3, 0) && circle(sized(50, 35), 1) == circle(sized(50, 35), 1));
    assert!(
        circle(sized(50, 35), 1) != circle(sized(50, 35), 2)
            && circle(sized(50, 35), 1) != circle(sized(51, 36), 1)
    );
    assert!(circle(1, 0) != chain(sized(50, 35), vertex(0, vec![])));
    assert!(Root::new(circle(2, 0)) == Root::new(circle(5, 0)));
    gc::collect();
    assert_eq!(live(), 0);
}

#[test]
fn circles_of_different_lengths_take_a_step_for_each_object() {
    assert!(circle(100, 0) == circle(101, 0));
    assert!(COMPARISONS.get() < 500, "{}", COMPARISONS.get());
}

#[test]
fn shared_parts_are_compared_once_even_if_nothing_is_mutable() {
    #[derive(Trace, PartialEq)]
    struct Fork(Label, Option<[Gc<Fork>; 2]>);

    let ladder = |foot| {
        let foot = Gc::new(Fork(Label(foot), None));
        (0..60).fold(foot, |below, _| {
            Gc::new(Fork(Label(0), Some([below.clone(), below])))
        })
    };
    assert!(ladder(1) == ladder(1) && ladder(1) != ladder(2));
    assert!(COMPARISONS.get() < 300, "{}", COMPARISONS.get());
}

#[test]
fn a_cycle_with_a_nan_differs_from_itself() {
    #[derive(Trace, PartialEq)]
    struct Reading(Link<Reading>, f64);

    for (number, is_equal) in [(1.0, true), (f64::NAN, false)] {
        let end = Gc::new(Reading(None.into(), number));
        let start = (0..50).fold(end.clone(), |next, _| {
            Gc::new(Reading(Some(next).into(), 0.0))
        });
        link(&end.0, &start);
        assert_eq!(start == start.clone(), is_equal);
    }
}

/// Is equal to another if its function says so, which runs deep inside a comparison.
#[derive(Trace)]
struct Deep(#[trace(skip)] fn() -> bool, Option<Gc<Deep>>);

impl PartialEq for Deep {
    fn eq(&self, other: &Self) -> bool {
        self.1.as_ref().map_or_else(self.0, |_| self.1 == other.1)
    }
}

fn inside_a_comparison(check: fn() -> bool) -> bool {
    let deep = || (0..40).fold(None, |below, _| Some(Gc::new(Deep(check, below))));
    deep() == deep()
}

#[test]
fn an_object_in_the_place_of_a_dropped_one_is_compared_afresh() {
    assert!(inside_a_comparison(|| {
        (0..if cfg!(miri) { 40 } else { 2000 }).all(|round: u32| {
            let label = round.count_ones() as u8 % 2;
            let pair = [0, label].map(|label| vertex(label, vec![]));
            (pair[0].clone() == pair[1].clone()) == (label == 0)
        })
    }));
    assert_eq!(live(), 0);
}

#[test]
fn an_object_is_compared_afresh_as_another_type() {
    trait Shape {}
    impl Shape for Vertex {}
    impl PartialEq for dyn Shape {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }

    assert!(inside_a_comparison(|| {
        let (one, two) = (vertex(1, vec![]), vertex(2, vec![]));
        unsize!(one.clone() => dyn Shape) == unsize!(two.clone() => dyn Shape) && one != two
    }));
}

#[test]
fn a_panic_while_comparing_leaves_no_assumption() {
    assert!(inside_a_comparison(|| {
        let (one, two) = (circle(2, 1), circle(2, 2));
        let busy = one.1.borrow_mut();
        panic_message(|| one == two);
        drop(busy);
        one != two
    }));
}

/// Its edges are a set, so a comparison goes on after it finds a difference.
#[derive(Trace)]
struct Bag(u8, RefCell<Vec<Gc<Bag>>>);

fn match_up<T>(left: &[T], right: &[T], equal: impl Fn(&T, &T) -> bool) -> bool {
    left.iter().all(|l| right.iter().any(|r| equal(l, r)))
        && right.iter().all(|r| left.iter().any(|l| equal(l, r)))
}

impl PartialEq for Bag {
    fn eq(&self, other: &Self) -> bool {
        // The label comes last, so that much is concluded before an assumption proves wrong.
        match_up(&self.1.borrow(), &other.1.borrow(), Gc::eq) && self.0 == other.0
    }
}

const BAGS: usize = 7;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if cfg!(miri) { 1 } else { 300 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn equality_is_the_largest_consistent_relation(
        graph in prop::collection::vec((0..5_u8, prop::collection::vec(0..BAGS, 1..3)), BAGS)
    ) {
        let bags = Vec::from_iter(graph.iter().map(|(label, _)| Gc::new(Bag(label / 4, vec![].into()))));
        for (bag, (_, edges)) in bags.iter().zip(&graph) {
            bag.1.replace(edges.iter().map(|&to| bags[to].clone()).collect());
        }
        let pairs = || (0..BAGS).flat_map(|l| (0..BAGS).map(move |r| (l, r)));
        let mut expected = [[true; BAGS]; BAGS];
        for (l, r) in (0..BAGS).flat_map(|_| pairs()) {
            expected[l][r] &= bags[l].0 == bags[r].0
                && match_up(&graph[l].1, &graph[r].1, |&l, &r| expected[l][r]);
        }
        for (l, r) in pairs().take(if cfg!(miri) { 3 } else { usize::MAX }) {
            prop_assert_eq!(bags[l] == bags[r], expected[l][r], "{} and {}", l, r);
        }
    }
}

#[test]
fn hashing_or_ordering_a_cycle_panics_and_names_by_id() {
    let (one, other, hasher) = (circle(40, 0), circle(41, 0), RandomState::new());
    for message in [
        panic_message(|| hasher.hash_one(&one)),
        panic_message(|| hasher.hash_one(Root::new(circle(1, 0)))),
        panic_message(|| one.cmp(&other)),
        panic_message(|| one.partial_cmp(&one)),
        panic_message(|| one < other),
    ] {
        assert_mentions(&message, &["Vertex", "ById"]);
    }
    // Once the cycle is broken, nothing is remembered of it.
    let next = one.1.take();
    assert_eq!(
        hasher.hash_one(&next),
        hasher.hash_one([chain(39, vertex(0, vec![]))].as_slice())
    );
}

#[test]
fn hashing_and_ordering_accept_what_ends() {
    let shared = chain(40, vertex(1, vec![]));
    let twice = chain(40, vertex(0, vec![shared.clone(), shared.clone()]));
    let hasher = RandomState::new();
    assert_ne!(hasher.hash_one(&twice), hasher.hash_one(&shared));
    assert_eq!(twice.cmp(&twice), Ordering::Equal);
    assert_eq!(chain(1, shared.clone()).cmp(&shared), Ordering::Less);
    assert_eq!(circle(1, 0).cmp(&shared), Ordering::Less);
}
