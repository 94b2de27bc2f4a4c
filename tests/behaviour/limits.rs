//! `max_bytes`.

use crate::support::*;
use gc::{ExternalBytes, Gc};

fn limit_to(nodes: usize) {
    gc::configure(|config| {
        (config.automatic, config.max_bytes) = (false, Some(nodes * NODE_BYTES))
    });
}

#[test]
fn the_limit_is_exact_and_loses_nothing() {
    limit_to(100);
    let mut kept: Vec<_> = (0..100).map(node).collect();
    let refused = Gc::try_new(Node {
        value: 7,
        next: kept.pop().into(),
        other: None.into(),
    })
    .unwrap_err();
    let figures = [NODE_BYTES.to_string(), (100 * NODE_BYTES).to_string()];
    assert_mentions(
        &refused.to_string(),
        &[&figures[0], &figures[1], "max_bytes"],
    );
    assert_eq!(panic_message(|| node(0)), refused.to_string());
    assert_mentions(&panic_message(|| Gc::<str>::from("text")), &["max_bytes"]);

    let value = refused.into_inner();
    assert_eq!((value.value, follow(&value.next).value), (7, 99));
    drop(value);
    assert_eq!(node(5).value, 5);
}

#[test]
fn reaching_the_limit_collects_even_if_nothing_else_does() {
    limit_to(sized(100, 10));
    (0..sized(1000, 100)).for_each(|_| drop(ring(2)));
    assert_eq!(gc::stats().full_collections, 19);
}

#[test]
fn under_suspend_it_is_refused_without_collecting() {
    limit_to(100);
    drop(ring(100));
    let guard = gc::suspend();
    assert!(Gc::try_new(1).is_err());
    assert_eq!(gc::stats().pauses, 0);
    drop(guard);
    assert!(Gc::try_new(1).is_ok());
}

#[test]
fn a_heap_that_is_nearly_full_is_refused_and_not_collected_again_and_again() {
    limit_to(sized(1600, 160));
    let _kept = ring(sized(1520, 152));
    let made = (0..1000)
        .map_while(|_| Gc::try_new(Node::default()).ok())
        .map(|new| link(&new.next, &new));
    assert_eq!(
        (made.count(), gc::stats().full_collections),
        (sized(80, 8), 1)
    );
}

#[test]
fn external_bytes_count_towards_the_limit() {
    limit_to(100);
    drop(node(0));
    let charge = ExternalBytes::new(100 * NODE_BYTES);
    assert!(Gc::try_new(1).is_err());
    charge.set(50 * NODE_BYTES);
    assert!(Gc::try_new(1).is_ok());
    assert_mentions(
        &panic_message(|| ExternalBytes::new(usize::MAX)),
        &["ExternalBytes"],
    );
    drop(charge);
    assert_eq!(gc::stats().external_bytes, 0);
}

#[test]
fn make_mut_at_the_limit_keeps_the_value() {
    let mut text = Gc::new(String::from("kept"));
    let weak = Gc::downgrade(&text);
    limit_to(0);
    assert_mentions(
        &panic_message(|| Gc::make_mut(&mut text).clear()),
        &["max_bytes"],
    );
    assert_eq!(*weak.upgrade().unwrap(), "kept");
}

#[test]
fn a_limit_that_changes_during_its_collection_applies_at_once() {
    for (new_limit, fit) in [(Some(10 * NODE_BYTES), 10), (Some(0), 0), (None, 200)] {
        limit_to(100);
        let change = move |_| gc::configure(|config| config.max_bytes = new_limit);
        Gc::set_finalizer(&ring(100), change);
        let attempts = std::iter::from_fn(|| Gc::try_new(Node::default()).ok());
        assert_eq!(attempts.take(200).collect::<Vec<_>>().len(), fit);
    }
}
