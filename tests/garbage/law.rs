//! Generated programs, in which cycles that each own a payload are made and let go.

use crate::memory::*;
use crate::places::*;
use gc::{Gc, Trace};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::RefCell;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Filled {
    BeforeItIsMade,
    JustAfter,
    JustBeforeItDies,
}

/// What the program does before its first payload.
#[derive(Clone, Copy, Debug)]
enum Prelude {
    Nothing,
    /// It makes the same cycles, with no payload.
    LightCycles,
    /// It builds a live structure, in which each node loses a handle.
    Building,
}

#[derive(Clone, Copy, Debug)]
struct Mix {
    bytes: usize,
    filled: Filled,
    /// How many cycles are in use at once, and so how old one is when it dies.
    kept: usize,
    /// Whether those have their handles cloned and dropped.
    are_touched: bool,
    /// The objects that point back at a cycle's first.
    children: usize,
    /// The nodes of a live document, at which each cycle points.
    document: usize,
    /// Small cycles with no payload, made between two that have one.
    between: usize,
    prelude: Prelude,
}

#[derive(Trace, Default)]
struct Node(RefCell<Vec<Gc<Node>>>);

#[derive(Trace)]
struct Session<P> {
    payload: P,
    document: Gc<Node>,
    children: RefCell<Vec<Gc<Child<P>>>>,
}

#[derive(Trace)]
struct Child<P>(Gc<Session<P>>);

fn adopt(parent: &Gc<Node>) -> Gc<Node> {
    let child = Gc::new(Node(RefCell::new(vec![parent.clone()])));
    parent.0.borrow_mut().push(child.clone());
    child
}

fn session<P: Place>(payload: P, document: &Gc<Node>, children: usize) -> Gc<Session<P>> {
    let session = Gc::new(Session {
        payload,
        document: document.clone(),
        children: RefCell::default(),
    });
    let child = |_| Gc::new(Child(session.clone()));
    session.children.replace((0..children).map(child).collect());
    session
}

/// The first turn after which memory is over the bound.
fn first_breach<P: Place>(mix: Mix) -> Option<usize> {
    let document = Gc::<Node>::default();
    let mut parents = vec![document.clone()];
    for index in 0..mix.document {
        parents.push(adopt(&parents[index / 20]));
    }
    drop(parents);
    match mix.prelude {
        Prelude::Nothing => {}
        Prelude::LightCycles => (0..3000).for_each(|_| drop(session(P::default(), &document, 1))),
        Prelude::Building => (0..5000).for_each(|_| drop(adopt(&document))),
    }
    let most = bound(
        gc::stats().live_bytes + (mix.kept + 1) * mix.bytes,
        mix.bytes,
    );
    let fill_if = |when: Filled, payload: &P| (mix.filled == when).then(|| payload.fill(mix.bytes));

    let mut in_use = VecDeque::new();
    (0..mix.kept + 3 * most / mix.bytes).position(|_| {
        let payload = P::default();
        fill_if(Filled::BeforeItIsMade, &payload);
        let new = session(payload, &document, mix.children);
        fill_if(Filled::JustAfter, &new.payload);
        in_use.push_back(new);
        if mix.are_touched {
            in_use.iter().for_each(|session| drop(session.clone()));
        }
        if in_use.len() > mix.kept {
            fill_if(
                Filled::JustBeforeItDies,
                &in_use.pop_front().unwrap().payload,
            );
        }
        (0..mix.between).for_each(|_| drop(adopt(&Gc::default())));
        crate::memory::in_use() > most
    })
}

fn mixes() -> impl Strategy<Value = Mix> {
    use {Filled::*, Prelude::*};
    let payload = (
        select(vec![100 << 10, MIB, 6 * MIB]),
        select(vec![BeforeItIsMade, JustAfter, JustBeforeItDies]),
    );
    let cycle = (
        select(vec![0, 3, 20, 150]),
        any::<bool>(),
        select(vec![1, 2, 40]),
    );
    let heap = (
        select(vec![0, 300, 30_000]),
        select(vec![0, 1, 7, 40]),
        select(vec![Nothing, LightCycles, Building]),
    );
    (payload, cycle, heap).prop_map(
        |((bytes, filled), (kept, are_touched, children), (document, between, prelude))| Mix {
            bytes,
            filled,
            kept,
            are_touched,
            children,
            document,
            between,
            prelude,
        },
    )
}

fn check<P: Place>(seed: u64) {
    let defaults = Config::default();
    let is_asked_for = std::env::var_os("PROPTEST_CASES").is_some();
    let mut runner = TestRunner::new(Config {
        cases: if is_asked_for { defaults.cases } else { 6 },
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..defaults
    });
    let holds = |mix: Mix| {
        prop_assert_eq!(on_new_heap(|| first_breach::<P>(mix)), None);
        Ok(())
    };
    runner.run(&mixes(), holds).unwrap();
}

#[test]
fn after_a_pass_whose_sweep_makes_the_only_candidate() {
    let mix = Mix {
        bytes: MIB,
        filled: Filled::BeforeItIsMade,
        kept: 3,
        are_touched: true,
        children: 2,
        document: 0,
        between: 0,
        prelude: Prelude::Building,
    };
    assert_eq!(on_new_heap(|| first_breach::<OneLongRow>(mix)), None);
}

macro_rules! tests {
    ($($seed:literal $name:ident: $place:ty,)+) => {$(
        #[test]
        fn $name() {
            check::<$place>($seed);
        }
    )+};
}

tests! {
    1 in_a_field: Field,
    2 in_a_leaf: Leaf,
    3 in_the_rows_of_a_leaf: Rows,
    4 in_one_row_of_many: OneLongRow,
    5 in_a_vec_of_handles: Handles,
    6 in_a_list_of_objects: Chunks,
    7 in_a_foreign_type: Foreign,
    8 in_a_foreign_leaf: ForeignLeaf,
    9 behind_an_rc: Shared,
    10 in_a_trait_object: Boxed,
    11 in_a_capture: Capture,
    12 in_a_variable_of_a_future: Variable,
    13 in_a_weak_map: Entry,
    14 in_a_cycle_that_it_owns: Inner,
}
