//! A module for `wasm32-unknown-unknown`, which has no clock, no threads and no unwinding.

use gc::{Gc, Trace};
use std::cell::RefCell;
use std::time::Duration;

#[derive(Trace)]
struct Node {
    next: RefCell<Option<Gc<Node>>>,
    traps: bool,
}

impl Drop for Node {
    fn drop(&mut self) {
        assert!(!self.traps);
    }
}

/// Makes `count` dead cycles of one object each, whose `Drop` panics if `traps`.
// SAFETY: here and below, no other symbol has the name.
#[unsafe(no_mangle)]
pub extern "C" fn litter(count: usize, traps: bool) {
    for _ in 0..count {
        let node = Gc::new(Node {
            next: RefCell::default(),
            traps,
        });
        node.next.replace(Some(node.clone()));
    }
}

/// Makes an object that dies by its count, and whose `Drop` panics if `traps`.
#[unsafe(no_mangle)]
pub extern "C" fn make_and_drop(traps: bool) {
    drop(Gc::new(Node {
        next: RefCell::default(),
        traps,
    }));
}

/// Turns automatic collection off.
#[unsafe(no_mangle)]
pub extern "C" fn collect_by_hand() {
    gc::configure(|config| config.automatic = false);
}

/// Offers the collector an hour, and says whether work remains.
#[unsafe(no_mangle)]
pub extern "C" fn step_for_an_hour() -> bool {
    gc::step(Duration::from_secs(3600))
}

/// Returns how many objects it freed.
#[unsafe(no_mangle)]
pub extern "C" fn collect() -> usize {
    gc::collect().objects_freed
}

/// Uncollected garbage included.
#[unsafe(no_mangle)]
pub extern "C" fn live_objects() -> usize {
    gc::stats().live_objects
}

/// The total so far.
#[unsafe(no_mangle)]
pub extern "C" fn objects_traced() -> f64 {
    gc::stats().objects_traced as f64
}

/// The most work that a pause should do.
#[unsafe(no_mangle)]
pub extern "C" fn pause_work() -> usize {
    gc::Config::default().pause_work
}
