//! Faults that the model found, as plain programs.

use gc::{Gc, Root, Trace, WeakMap};
use std::cell::RefCell;
use std::time::Duration;

#[derive(Default, Trace)]
struct Node {
    map: RefCell<WeakMap<Node, Gc<Node>>>,
}

/// A node that the next pass will look at, though it stays alive.
fn live_suspect() -> Gc<Node> {
    let node = Gc::new(Node::default());
    drop(node.clone());
    node
}

/// Runs a pass in the smallest slices, and drops `guard` after `slices` of them.
fn run_pass<Guard>(slices: usize, guard: Guard) {
    gc::configure(|config| config.pause_work = 1);
    let has_ended = (0..slices).any(|_| !gc::step(Duration::ZERO));
    drop(guard);
    while !has_ended && gc::step(Duration::ZERO) {}
}

#[test]
fn a_dead_key_is_freed_though_its_map_was_borrowed_during_the_count() {
    for slices in 0..32 {
        let (owner, key) = (live_suspect(), Gc::new(Node::default()));
        owner.map.borrow().insert(&key, key.clone());
        let dead = Gc::downgrade(&key);
        drop(key);
        run_pass(slices, owner.map.borrow_mut());
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
    }
}

#[test]
fn a_dead_map_is_freed_though_its_key_was_rooted_during_the_count() {
    for slices in 0..32 {
        let (owner, key) = (Gc::new(Node::default()), live_suspect());
        owner.map.borrow().insert(&key, owner.clone());
        let dead = Gc::downgrade(&owner);
        drop(owner);
        run_pass(slices, Root::new(key.clone()));
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
    }
}

#[test]
fn a_dead_map_is_freed_though_it_shares_a_guessed_component_with_its_live_key() {
    gc::configure(|config| config.pause_work = 1);
    for slices in 0..32 {
        let (owner, key) = (Gc::new(Node::default()), Gc::new(Node::default()));
        owner.map.borrow().insert(&key, owner.clone());
        owner.map.borrow().insert(&owner, key.clone());
        let holder = Gc::new(RefCell::new(Some(key)));
        drop(holder.clone());
        let dead = Gc::downgrade(&owner);
        drop(owner);
        let has_ended = (0..slices).any(|_| !gc::step(Duration::ZERO));
        // Moving the key between the count and the marks makes the pass take it for garbage.
        let key = holder.take();
        while !has_ended && gc::step(Duration::ZERO) {}
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
        drop((key, holder));
        gc::collect();
    }
}
