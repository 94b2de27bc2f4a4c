//! Buffers that are too small to record, in the part of a cycle that a short look does not reach.

use crate::memory::*;
use gc::{Gc, Trace};
use std::cell::RefCell;

const BUFFER: usize = 4000;

#[derive(Trace, Default)]
struct Link {
    next: RefCell<Option<Gc<Link>>>,
    buffer: RefCell<Vec<u8>>,
}

/// Only its far half has buffers, and only its head ever loses a handle.
fn ring(length: usize, bytes: usize) -> Gc<Link> {
    let head = Gc::<Link>::default();
    let rest = (1..length).fold(head.clone(), |next, index| {
        let link = Gc::<Link>::default();
        link.next.replace(Some(next));
        if index < length / 2 {
            link.buffer.borrow_mut().reserve_exact(bytes);
        }
        link
    });
    head.next.replace(Some(rest));
    head
}

/// After so many looks that find nothing, most are skipped.
fn live_rings() -> Vec<Gc<Link>> {
    Vec::from_iter((0..2000).map(|_| ring(40, 0).clone()))
}

#[test]
fn are_counted_in_a_cycle_of_any_length() {
    for length in [12, 40, 300, 3000] {
        on_new_heap(|| {
            let (_live, payload) = (live_rings(), length / 2 * BUFFER);
            let most = bound(in_use() + payload, payload);
            for _ in 0..2 * most / payload {
                drop(ring(length, BUFFER));
                assert!(in_use() < most, "{length}");
            }
        });
    }
}

#[test]
fn looks_resume_once_a_pass_has_found_garbage() {
    on_new_heap(|| {
        let _live = live_rings();
        let before = gc::stats().full_collections;
        (0..2000).for_each(|_| drop(ring(40, BUFFER)));
        let passes = gc::stats().full_collections - before;
        assert!(passes <= 2, "{passes}");
    });
}
