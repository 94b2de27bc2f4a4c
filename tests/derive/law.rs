//! What compiles does not leak: a handle is hidden only where the program says so.

use gc::{Closure, Gc, OnceClosure, Trace, TracedFuture, Untraced, WeakMap, closure, future, once};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};
use std::sync::{Mutex, RwLock};
use uuid::Uuid;

type Value = Box<dyn Trace + 'static>;

#[derive(Trace, Default)]
struct Node(RefCell<Vec<Value>>);

#[derive(Trace)]
enum Derived {
    Beside(Uuid, Value),
    Keyed(RefCell<HashMap<Uuid, Value>>),
    Nested(Vec<Option<Box<Derived>>>),
    Callbacks(
        Option<Closure<dyn Fn()>>,
        Option<OnceClosure<(), ()>>,
        Option<TracedFuture<()>>,
    ),
    Skipped(
        #[trace(skip)]
        #[expect(dead_code)]
        Value,
    ),
}

/// Each puts a value inside another, with no word that hides it.
const HONEST: &[fn(Value) -> Value] = &[
    |value| Box::new((1, Some(value))),
    |value| Box::new(Err::<u8, _>([value])),
    |value| Box::new(vec![vec![vec![value]]]),
    |value| Box::new(VecDeque::from([LinkedList::from([value])])),
    |value| Box::new(BTreeMap::from([(String::new(), value)])),
    |value| Box::new(Cell::new(value)),
    |value| Box::new(OnceCell::from(Box::pin(value))),
    |value| Box::new(Mutex::new(value)),
    |value| Box::new(RwLock::new(value)),
    |value| Box::new(Gc::new(value)),
    |value| Box::new(Gc::<[Value]>::from(vec![value])),
    |value| (0..40).fold(value, |inner, _| Box::new(inner)),
    |value| Box::new(Derived::Beside(Uuid::nil(), value)),
    |value| Box::new(Derived::Keyed(HashMap::from([(Uuid::nil(), value)]).into())),
    |value| {
        Box::new(Derived::Nested(vec![
            None,
            Some(Box::new(Derived::Beside(Uuid::nil(), value))),
        ]))
    },
    |value| {
        Box::new(Derived::Callbacks(
            Some(closure!([kept = value], || {})),
            None,
            None,
        ))
    },
    |value| {
        Box::new(Derived::Callbacks(
            None,
            Some(once!([_kept = value], || {})),
            None,
        ))
    },
    |value| {
        Box::new(Derived::Callbacks(
            None,
            None,
            Some(future!([_kept = value], async {})),
        ))
    },
    |value| {
        let (map, key) = (WeakMap::new(), Gc::new(0));
        map.insert(&key, value);
        Box::new((map, key))
    },
    // These two get the value after their objects are made.
    |value| {
        let mut object = Gc::new(Vec::new());
        Gc::get_mut(&mut object).unwrap().push(value);
        Box::new(object)
    },
    |value| {
        let object = Gc::new(RefCell::new(Box::new(0) as Value));
        object.replace(value);
        Box::new(object)
    },
];

const HIDING: &[fn(Value) -> Value] = &[
    |value| Box::new(Untraced(value)),
    |value| Box::new(Derived::Skipped(value)),
    |value| Box::new(Gc::new_untraced(value)),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if cfg!(miri) { 2 } else { 300 },
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_ring_leaks_exactly_if_a_link_says_that_it_hides(
        links in prop::collection::vec(prop::collection::vec(0..HONEST.len(), 0..8), 1..5),
        hiding in prop::option::weighted(0.2, 0..HIDING.len()),
    ) {
        let nodes = links.iter().map(|_| Gc::new(Node::default())).collect::<Vec<_>>();
        for (index, layers) in links.iter().enumerate() {
            let mut value: Value = Box::new(nodes[(index + 1) % nodes.len()].clone());
            if let (0, Some(hiding)) = (index, hiding) {
                value = HIDING[hiding](value);
            }
            let value = layers.iter().fold(value, |value, &layer| HONEST[layer](value));
            nodes[index].0.borrow_mut().push(value);
        }
        let first = Gc::downgrade(&nodes[0]);
        drop(nodes);
        gc::collect();
        let leaked = first.upgrade().map(|first| drop(first.0.take())).is_some();
        gc::collect();
        prop_assert_eq!((leaked, gc::stats().live_objects), (hiding.is_some(), 0));
    }
}
