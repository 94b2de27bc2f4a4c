//! `Config::soft_limit`, as a host that polls it sees it.

use crate::meter::*;
use crate::support::*;
use gc::{ExternalBytes, Gc, Trace, Tracer};
use std::cell::RefCell;
use std::collections::HashMap;

const LIMIT: usize = 512 << 10;

fn set_limit(limit: usize) {
    gc::configure(|config| config.soft_limit = Some(limit));
}

/// Each call of `script` adds to a live value, and returns about how many bytes that holds. It must be
/// stopped between half the limit and twice the limit.
#[track_caller]
fn assert_stopped<T: Trace + Default + 'static>(script: fn(&mut T) -> usize) {
    for bystanders in [0, 200] {
        let held = on_new_heap(|| {
            set_limit(LIMIT);
            let _bystanders: Vec<_> = (0..bystanders).map(Gc::new).collect();
            let value = Gc::new(RefCell::new(T::default()));
            let mut held = 0;
            while !gc::is_over_soft_limit() && held < 2 * LIMIT {
                held = script(&mut value.borrow_mut());
            }
            held
        });
        assert!(
            (LIMIT / 2..2 * LIMIT).contains(&held),
            "{held} beside {bystanders}"
        );
    }
}

fn push<T>(all: &mut Vec<T>, item: T, bytes_each: usize) -> usize {
    all.push(item);
    all.len() * (size_of::<T>() + bytes_each)
}

#[test]
fn a_script_that_grows_one_collection_is_stopped() {
    assert_stopped(|all| push(all, [0_u64; 8], 0));
    assert_stopped(|all| push(all, <[Slot; 8]>::default(), 0));
    assert_stopped(|text: &mut String| {
        text.push_str(&" ".repeat(100));
        text.len()
    });
    assert_stopped(|map: &mut HashMap<usize, [u64; 7]>| {
        map.insert(map.len(), [0; 7]);
        map.capacity() * 64
    });
}

#[test]
fn a_script_that_keeps_objects_is_stopped() {
    assert_stopped(|all| push(all, node(0), 16 + size_of::<Node>()));
    assert_stopped(|all| push(all, Gc::new([0_u8; 1000]), 1016));
}

#[test]
fn a_script_that_keeps_buffers_of_any_size_is_stopped() {
    fn check<const BYTES: usize>() {
        assert_stopped(|all| push(all, String::with_capacity(BYTES), BYTES));
        assert_stopped(|all| {
            push(
                all,
                (Slot::<Node>::default(), String::with_capacity(BYTES)),
                BYTES,
            )
        });
        assert_stopped(|all| push(all, Gc::new(String::with_capacity(BYTES)), BYTES + 40));
    }

    check::<200>();
    check::<4095>();
    check::<4096>();
    check::<10_000>();
}

#[test]
fn a_buffer_that_an_impl_reports_by_hand_counts() {
    #[derive(Default)]
    struct Foreign(usize);

    impl Drop for Foreign {
        fn drop(&mut self) {}
    }

    // SAFETY: it reports no handle.
    unsafe impl Trace for Foreign {
        fn trace(&self, tracer: &mut Tracer) {
            tracer.owned_bytes(self.0);
        }
    }

    assert_stopped(|foreign: &mut Foreign| {
        foreign.0 += 100;
        foreign.0
    });
}

#[test]
fn external_bytes_count_at_once_and_nothing_is_refused() {
    assert!(!gc::is_over_soft_limit());
    let charge = ExternalBytes::new(LIMIT);
    assert!(!gc::is_over_soft_limit());
    set_limit(LIMIT);
    assert!(!gc::is_over_soft_limit());
    let one_more = Gc::try_new(1).unwrap();
    assert!(gc::is_over_soft_limit());
    charge.set(LIMIT - 24);
    assert!(!gc::is_over_soft_limit());
    drop(one_more);
}

#[test]
fn a_buffer_that_shrinks_or_dies_stops_counting() {
    set_limit(LIMIT);
    let comes_to = |is_over| (0..100).any(|_| gc::is_over_soft_limit() == is_over);
    let buffer = Gc::new(RefCell::new(Vec::<u8>::with_capacity(2 * LIMIT)));
    assert!(gc::is_over_soft_limit());
    buffer.take();
    assert!(comes_to(false));
    buffer.borrow_mut().reserve(2 * LIMIT);
    assert!(comes_to(true));
    drop(buffer);
    assert!(!gc::is_over_soft_limit());
}

#[test]
fn garbage_is_collected_before_it_stops_a_script() {
    set_limit(LIMIT);
    // Each cycle lives until it is old, and the live ones take half the limit.
    let mut open = vec![None; LIMIT / 2 / (16 + size_of::<Node>())];
    for turn in 0..6 * open.len() {
        let index = turn % open.len();
        open[index] = Some(ring(1));
        assert!(!gc::is_over_soft_limit(), "at turn {turn}");
    }
}

#[test]
fn a_heap_that_stays_over_the_limit_is_not_collected_again_and_again() {
    set_limit(LIMIT / 8);
    let model = ring(10_000);
    (0..50_000).for_each(|_| link(&ring(1).other, &model));
    assert!(gc::is_over_soft_limit());
    assert!(
        gc::stats().objects_traced < 32 * 60_000,
        "{:?}",
        gc::stats()
    );
}

#[test]
fn a_poll_walks_little_and_collects_nothing() {
    manual();
    set_limit(1);
    let _large: Vec<_> = (0..100)
        .map(|_| looped(vec![Slot::<Node>::default(); 10_000]))
        .collect();
    drop(ring(2));
    for _ in 0..100 {
        let before = walked();
        assert!(gc::is_over_soft_limit());
        assert!(walked() - before < 1000);
    }
    assert_eq!((gc::stats().pauses, live()), (0, 102));
}

#[test]
fn an_outsized_element_is_not_taken_for_typical() {
    set_limit(16 * LIMIT);
    let mut values: Vec<(Slot, String)> = vec![Default::default(); 10_000];
    values[0].1.reserve(LIMIT / 8);
    let _values = Gc::new(values);
    assert!((0..100).all(|_| !gc::is_over_soft_limit()));
}

#[test]
fn a_buffer_that_is_replaced_counts_once_and_in_full() {
    set_limit(16 * LIMIT);
    let slots = |limits: usize| vec![None::<Gc<Node>>; limits * LIMIT / size_of::<usize>()];
    let is_over = || (0..100).fold(false, |_, _| gc::is_over_soft_limit());
    let list = Gc::new(std::cell::RefCell::new(slots(1)));
    assert!(!is_over());
    list.replace(slots(10));
    drop(list.clone());
    gc::collect();
    assert!(!is_over());
    list.take();
    assert!(!is_over());
    list.replace(slots(20));
    assert!(is_over());
}

#[test]
fn a_buffer_that_grew_once_does_not_bring_a_survey_at_every_allocation() {
    gc::configure(|config| config.automatic = false);
    set_limit(1 << 30);
    let kept: Vec<_> = (0..100)
        .map(|_| looped((Meter, Vec::<u8>::new())))
        .collect();
    kept[0].contents.borrow_mut().1.resize(8192, 0);
    (0..100_000).for_each(|_| drop(node(0)));
    assert!((100..20_000).contains(&walked()), "{}", walked());
}
