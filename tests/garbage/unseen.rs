//! Memory that a short look does not reach, in a program whose looks are mostly skipped.

use crate::memory::*;
use gc::{Gc, Trace};
use std::cell::RefCell;

/// It is just too small to be recorded.
const SMALL: usize = 4000;

#[derive(Trace, Default)]
struct Link {
    next: RefCell<Option<Gc<Link>>>,
    buffer: RefCell<Vec<u8>>,
}

/// Only its head ever loses a handle. `fill` gets each other link, and its distance from the head.
fn ring(length: usize, mut fill: impl FnMut(&Link, usize)) -> Gc<Link> {
    let head = Gc::<Link>::default();
    let rest = (1..length).rev().fold(head.clone(), |next, distance| {
        let link = Gc::<Link>::default();
        link.next.replace(Some(next));
        fill(&link, distance);
        link
    });
    head.next.replace(Some(rest));
    head
}

fn fill_far_half(link: &Link, distance: usize, length: usize) {
    if distance > length / 2 {
        link.buffer.borrow_mut().reserve_exact(SMALL);
    }
}

/// After so many looks that find nothing, most are skipped.
fn live_rings() -> Vec<Gc<Link>> {
    Vec::from_iter((0..2000).map(|_| ring(40, |_, _| {}).clone()))
}

/// Makes and drops cycles that each own about `payload` bytes.
#[track_caller]
fn assert_bounded(payload: usize, mut make: impl FnMut() -> Gc<Link>) {
    let most = bound(in_use() + payload, payload);
    for turn in 0..2 * most / payload {
        drop(make());
        assert!(in_use() < most, "after {turn} cycles of {payload} bytes");
    }
}

#[test]
fn small_buffers_deep_in_a_cycle_of_any_length() {
    for length in [12, 40, 300, 3000] {
        on_new_heap(|| {
            let _live = live_rings();
            let fill = |link: &Link, distance| fill_far_half(link, distance, length);
            assert_bounded(length / 2 * SMALL, || ring(length, fill));
        });
    }
}

#[test]
fn small_buffers_while_other_objects_die_as_fast() {
    const LENGTH: usize = 3000;
    let _live = live_rings();
    let mut tokens = Vec::from_iter((0..150_000).map(Gc::new));
    assert_bounded(LENGTH / 2 * SMALL, || {
        ring(LENGTH, |link, distance| {
            fill_far_half(link, distance, LENGTH);
            tokens.pop();
        })
    });
}

#[test]
fn small_buffers_in_every_other_object() {
    const LENGTH: usize = 6000;
    for parity in [0, 1] {
        on_new_heap(|| {
            let _live = live_rings();
            let mut tokens = Vec::from_iter((0..500_000).map(Gc::new));
            assert_bounded(LENGTH / 4 * SMALL, || {
                ring(LENGTH, |link, distance| {
                    if distance % 2 == parity {
                        fill_far_half(link, distance, LENGTH);
                    }
                    tokens.pop();
                })
            });
        });
    }
}

/// It clones no handle, so no candidate shows where the buffer is.
fn fill_at(link: &Link, distance: usize) {
    match distance {
        0 => link.buffer.borrow_mut().reserve_exact(MIB),
        _ => fill_at(link.next.borrow().as_ref().unwrap(), distance - 1),
    }
}

#[test]
fn one_large_buffer_that_is_filled_once_its_cycle_is_whole() {
    for length in [23, 46, 69, 115] {
        on_new_heap(|| {
            let _live = live_rings();
            assert_bounded(MIB, || {
                let head = ring(length, |_, _| {});
                fill_at(&head, length / 2);
                head
            });
        });
    }
}

#[test]
fn looks_resume_when_small_cycles_begin_to_die() {
    for length in [12, 40, 200] {
        on_new_heap(|| {
            let _live = live_rings();
            let fill = |link: &Link, distance| fill_far_half(link, distance, length);
            let churn = || (0..40_000 / length).for_each(|_| drop(ring(length, fill)));
            churn();
            let before = gc::stats().full_collections;
            churn();
            let passes = gc::stats().full_collections - before;
            assert!(passes <= 3, "{passes} passes for cycles of {length}");
        });
    }
}

#[test]
fn small_buffers_that_live_objects_have_given_up_make_no_room_for_garbage() {
    const LENGTH: usize = 6000;
    let mut live = live_rings();
    live.extend((0..50).map(|_| ring(1000, |link, _| fill_far_half(link, 1, 0)).clone()));
    gc::collect();
    for head in &live[2000..] {
        let links = std::iter::successors(Some(head.clone()), |link| link.next.borrow().clone());
        links.take(1000).for_each(|link| drop(link.buffer.take()));
    }
    gc::collect();
    // These are too long for a look, and own 24 MB in all.
    let before = gc::stats().full_collections;
    for _ in 0..2 {
        ring(LENGTH, |link, distance| {
            fill_far_half(link, distance, LENGTH)
        });
    }
    assert!(gc::stats().full_collections > before);
}
