//! Tests that watch or break the global allocator.

#![cfg_attr(gc_emulated_tls, feature(thread_local))]

mod exhaustion;
mod thread_exit;
mod watched;

use gc::{Gc, Trace};
use std::cell::RefCell;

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
