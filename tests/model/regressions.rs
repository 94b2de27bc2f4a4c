//! Faults that the model's rules forbid, as plain programs.

use gc::{Gc, Root, Trace, WeakMap};
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

/// Miri is slow, so it tries only some of the values in each range.
const STRIDE: usize = if cfg!(miri) { 6 } else { 1 };

#[derive(Default, Trace)]
struct Node {
    map: RefCell<WeakMap<Node, Gc<Node>>>,
    edges: RefCell<Vec<Gc<Node>>>,
    ordered: RefCell<Option<Ordered>>,
}

/// A node that the next pass will look at, though it stays alive.
fn live_candidate() -> Gc<Node> {
    let node = Gc::new(Node::default());
    drop(node.clone());
    node
}

/// Runs a pass in the smallest slices, and calls `interrupt` after `slices` of them.
fn run_pass<R>(slices: usize, interrupt: impl FnOnce() -> R) -> R {
    gc::configure(|config| config.pause_work = 1);
    let has_ended = (0..slices).any(|_| !gc::step(Duration::ZERO));
    let result = interrupt();
    while !has_ended && gc::step(Duration::ZERO) {}
    result
}

#[test]
fn a_dead_key_is_freed_though_its_map_was_borrowed_during_the_count() {
    for slices in (0..32).step_by(STRIDE) {
        let (owner, key) = (live_candidate(), Gc::new(Node::default()));
        owner.map.borrow().insert(&key, key.clone());
        let dead = Gc::downgrade(&key);
        drop(key);
        let borrow = owner.map.borrow_mut();
        run_pass(slices, || drop(borrow));
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
    }
}

#[test]
fn a_dead_map_is_freed_though_its_key_was_rooted_during_the_count() {
    for slices in (0..32).step_by(STRIDE) {
        let (owner, key) = (Gc::new(Node::default()), live_candidate());
        owner.map.borrow().insert(&key, owner.clone());
        let dead = Gc::downgrade(&owner);
        drop(owner);
        let root = Root::new(key.clone());
        run_pass(slices, || drop(root));
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
    }
}

/// Runs a pass that takes `live` for garbage, if `slices` falls between its count and its marks.
fn run_pass_moving(slices: usize, live: Gc<Node>) -> Option<Gc<Node>> {
    let holder = Gc::new(RefCell::new(Some(live)));
    drop(holder.clone());
    run_pass(slices, || holder.take())
}

#[test]
fn a_dead_map_is_freed_though_it_shares_a_guessed_component_with_its_live_key() {
    for slices in (0..32).step_by(STRIDE) {
        let (owner, key) = (Gc::new(Node::default()), Gc::new(Node::default()));
        owner.map.borrow().insert(&key, owner.clone());
        owner.map.borrow().insert(&owner, key.clone());
        let dead = Gc::downgrade(&owner);
        drop(owner);
        let key = run_pass_moving(slices, key);
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
        drop(key);
        gc::collect();
    }
}

#[test]
fn a_value_is_freed_though_its_entry_died_after_the_search_for_components() {
    for slices in (0..32).step_by(STRIDE) {
        let [owner, partner, key, value] = [(); 4].map(|()| Gc::new(Node::default()));
        // Too large to be freed while sifting, so the entry dies only once components are known.
        owner.edges.borrow_mut().push(partner.clone());
        partner.edges.borrow_mut().push(owner.clone());
        value.edges.replace(vec![value.clone(), key.clone()]);
        let dead = Gc::downgrade(&value);
        owner.map.borrow().insert(&key, value);
        drop((owner, partner));
        let key = run_pass_moving(slices, key);
        assert_eq!(dead.strong_count(), 0, "after {slices} slices");
        drop(key);
        gc::collect();
    }
}

#[derive(Trace)]
struct Ordered;

impl Drop for Ordered {
    fn drop(&mut self) {}
}

#[test]
fn a_component_is_freed_whole_though_the_pause_may_release_no_more() {
    for pause_work in (1..64).step_by(STRIDE * STRIDE) {
        gc::configure(|config| config.pause_work = pause_work);
        let [owner, key, last] = [(); 3].map(|()| Gc::new(Node::default()));
        let dead = Gc::downgrade(&last);
        // Once the entry is gone, this is a cycle, a chain that dies at count zero, and a cycle.
        let first = Gc::new(Node::default());
        let link = |next, _| {
            let node = Gc::new(Node::default());
            node.edges.borrow_mut().push(next);
            node
        };
        last.edges.replace(vec![last.clone(), key.clone()]);
        last.ordered.replace(Some(Ordered));
        first
            .edges
            .replace(vec![first.clone(), (0..40).fold(last, link)]);
        owner.map.borrow().insert(&key, first);
        owner
            .edges
            .borrow_mut()
            .push((0..80).fold(owner.clone(), link));
        drop((owner, key));
        while gc::step(Duration::ZERO) {}
        assert_eq!(dead.strong_count(), 0, "with pause_work = {pause_work}");
    }
}

#[test]
fn thread_exit_outlasts_finalizers_that_put_off_a_cycle_again_and_again() {
    fn put_off(node: &Gc<Node>, times: u32, witness: Arc<()>) {
        Gc::set_finalizer(node, move |node| match times {
            0 => drop(witness),
            _ => put_off(&node, times - 1, witness),
        });
    }
    for times in (0..24).step_by(STRIDE) {
        let witness = Arc::new(());
        let held = Arc::clone(&witness);
        let program = move || {
            let node = Gc::new(Node::default());
            node.edges.borrow_mut().push(node.clone());
            put_off(&node, times, held);
        };
        std::thread::spawn(program).join().unwrap();
        assert_eq!(Arc::strong_count(&witness), 1, "put off {times} times");
    }
}
