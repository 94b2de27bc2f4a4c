//! Tests that watch or break the global allocator.

#![cfg_attr(gc_emulated_tls, feature(thread_local))]

// The verifier needs memory of its own.
#[cfg(not(gc_verify))]
mod exhaustion;
mod footprint;
#[path = "../behaviour/size.rs"]
mod size;
mod thread_exit;
#[cfg_attr(gc_verify, allow(dead_code))]
mod watched;

use gc::{Gc, Trace};
use std::cell::RefCell;
use std::ops::RangeInclusive;

/// What a thread's runtime takes from the allocator. An emulated thread-local is a box.
const RUNTIME_BYTES: RangeInclusive<usize> = match cfg!(gc_emulated_tls) {
    true => 1..=10 * 1024,
    false => 0..=0,
};

#[derive(Trace, Default)]
struct Node {
    next: RefCell<Option<Gc<Node>>>,
    other: RefCell<Option<Gc<Node>>>,
}

fn ring(length: usize) -> Gc<Node> {
    let tail = Gc::new(Node::default());
    let head = (1..length).fold(tail.clone(), |next, _| {
        Gc::new(Node {
            next: Some(next).into(),
            other: None.into(),
        })
    });
    tail.next.replace(Some(head.clone()));
    head
}
