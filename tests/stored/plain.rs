//! Handles outside a graph, which are written as an `Rc` is.

use crate::formats::json;
use crate::models::chain;
use crate::support::{assert_mentions, on_small_stack};
use gc::{Gc, Trace, Weak};
use serde::{Serialize, Serializer};
use std::cell::{Cell, RefCell};

#[test]
fn a_plain_handle_is_its_value() {
    type Plain = (
        Gc<u8>,
        Gc<u8>,
        Gc<str>,
        Gc<[Gc<u8>]>,
        Gc<std::path::Path>,
        Weak<u8>,
        Weak<u8>,
    );
    let text = r#"[1,1,"a",[2,3],"a/b",1,null]"#;
    let mut read: Plain = serde_json::from_str(text).unwrap();
    assert!(read.5.upgrade().is_none());
    (read.1, read.5) = (read.0.clone(), Gc::downgrade(&read.0));
    assert_eq!(json(&read), text);
    assert_eq!(json(&chain(300, false)).matches('[').count(), 300);
}

#[test]
fn a_plain_cycle_of_any_length_is_an_error() {
    on_small_stack(|| {
        for length in [1, 2, 127, 128, 200_000] {
            let error = serde_json::to_string(&chain(length, true)).unwrap_err();
            assert_mentions(&error.to_string(), &["cycle", "Node", "Graph"]);
        }
        assert_eq!(json(&chain(2, false)), "[1,[0,null]]");
    });
}

thread_local! {
    static WRITES: Cell<usize> = const { Cell::new(0) };
    static TRACES: Cell<usize> = const { Cell::new(0) };
}

/// Counts how often it is written, and how often traced.
#[derive(Default)]
struct Meter;

impl Serialize for Meter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WRITES.set(WRITES.get() + 1);
        serializer.serialize_unit()
    }
}

// SAFETY: it reports nothing.
unsafe impl Trace for Meter {
    fn trace(&self, _: &mut gc::Tracer) {
        TRACES.set(TRACES.get() + 1);
    }
}

#[derive(Trace, Serialize, Default)]
struct Link {
    meter: Meter,
    below: Vec<Gc<Link>>,
    weak: RefCell<Weak<Link>>,
    #[serde(skip)]
    unsaved: RefCell<Option<Gc<Link>>>,
}

fn above(below: Vec<Gc<Link>>) -> Gc<Link> {
    Gc::new(Link {
        below,
        ..Link::default()
    })
}

fn tower(height: usize, base: Gc<Link>) -> Gc<Link> {
    (1..height).fold(base, |below, _| above(vec![below]))
}

#[test]
fn a_cycle_that_is_not_written_is_no_error_at_any_depth() {
    let base = above(vec![]);
    let top = tower(200, base.clone());
    base.unsaved.replace(Some(top.clone()));
    assert_eq!(json(&top).matches("meter").count(), 200);
}

#[test]
fn a_deep_gc_of_a_gc_is_no_cycle() {
    #[derive(Trace, Serialize)]
    struct Twice(Option<Gc<Gc<Twice>>>);

    let top = (0..100).fold(Twice(None), |below, _| Twice(Some(Gc::new(Gc::new(below)))));
    assert_eq!(json(&top), "null");
}

#[test]
fn looking_ahead_costs_no_more_than_writing() {
    gc::configure(|config| config.automatic = false);
    let unsaved = tower(1000, above(vec![]));
    let leaves = Vec::from_iter((0..1000).map(|_| above(vec![])));
    for leaf in &leaves {
        leaf.unsaved.replace(Some(unsaved.clone()));
    }
    let top = tower(127, above(leaves));
    TRACES.set(0);
    assert_eq!(json(&top).matches("meter").count(), 1127);
    let visits = WRITES.get() + TRACES.get();
    assert!(visits <= 2 * 1127, "{visits} visits");
}

#[test]
fn a_ring_of_weaks_of_any_length_is_an_error() {
    for length in [1, 127, 128, 129, 100_000] {
        let links = Vec::from_iter((0..length).map(|_| above(vec![])));
        for (link, next) in links.iter().zip(links.iter().cycle().skip(1)) {
            link.weak.replace(Gc::downgrade(next));
        }
        let error = serde_json::to_string(&links[0]).unwrap_err();
        assert_mentions(&error.to_string(), &["cycle", "Link", "Graph"]);
    }
}
