//! Young collections, ageing, and the work that automatic collection does.

use crate::support::*;
use gc::{Gc, Trace, Tracer};
use std::cell::RefCell;

#[test]
fn a_cycle_across_generations_goes_in_a_full_collection() {
    manual();
    for young_collections in 0..4 {
        for old_goes_last in [false, true] {
            let old = node(0);
            drop(old.clone());
            gc::collect();
            let young = node(1);
            assert_eq!((gc::stats().old_objects, gc::stats().young_objects), (1, 1));
            link(&old.next, &young);
            link(&young.next, &old);
            let (first, last) = if old_goes_last {
                (young, old)
            } else {
                (old, young)
            };
            drop(first);
            gc::collect_young();
            drop(last);
            (0..young_collections).for_each(|_| assert_eq!(gc::collect_young().objects_freed, 0));
            assert_eq!(gc::collect().objects_freed, 2);
            assert_eq!(gc::stats().old_bytes + gc::stats().young_bytes, 0);
        }
    }
}

#[test]
fn a_cycle_through_an_old_object_that_was_lent_outlasts_no_full_collection() {
    manual();
    let mut old = node(0);
    drop(old.clone());
    gc::collect();
    let young = node(1);
    Gc::get_mut(&mut old).unwrap().next = RefCell::new(Some(young.clone()));
    young.next.replace(Some(old));
    drop(young);
    assert_eq!(gc::collect_young().objects_freed, 0);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn an_object_is_old_after_two_young_collections_that_look_at_it() {
    let kept = ring(2);
    let old_after_each = [(); 3].map(|()| {
        drop(kept.clone());
        (gc::collect_young().objects_traced, gc::stats().old_objects)
    });
    assert_eq!(old_after_each, [(4, 0), (4, 2), (0, 2)]);
}

#[test]
fn young_work_does_not_grow_with_the_old_graph() {
    manual();
    let work = [sized(100, 10), sized(100_000, 100)].map(|size| {
        let old = ring(size);
        gc::collect();
        (0..sized(100, 20)).for_each(|_| link(&ring(2).other, &old));
        let report = gc::collect_young();
        (report.objects_freed, report.objects_traced)
    });
    assert_eq!(work, [(sized(200, 40), sized(200, 40) as u64); 2]);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn nothing_is_traced_per_push_or_per_drop() {
    struct Counted(RefCell<Vec<Gc<Node>>>, Counter);

    // SAFETY: it reports its one traced field.
    unsafe impl Trace for Counted {
        fn trace(&self, tracer: &mut Tracer) {
            self.1.bump();
            self.0.trace(tracer);
        }
    }

    let traces = Counter::default();
    let list = Gc::new(Counted(RefCell::default(), traces.clone()));
    (0..200_000).for_each(|value| list.clone().0.borrow_mut().push(node(value)));
    let after_pushes = traces.get();
    assert!(after_pushes < 1000, "{after_pushes}");
    assert!(gc::stats().objects_traced < 2_000_000);
    (0..1_000_000).for_each(|_| drop(list.clone()));
    assert_eq!(traces.get(), after_pushes);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn a_program_that_drops_no_shared_handle_never_collects() {
    let kept: Vec<_> = (0..100_000).map(node).collect();
    let numbers: Vec<_> = (0..100_000).map(|number| Gc::new(number).clone()).collect();
    assert_eq!(
        (live(), gc::stats().pauses),
        (kept.len() + numbers.len(), 0)
    );
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn cycles_made_in_a_loop_stay_bounded() {
    for (ring_length, window) in [(2, 1), (2, 20_000), (20_000, 1)] {
        on_small_stack(move || {
            let mut recent = vec![None; window];
            let mut peak = 0;
            for turn in 0..600_000 / ring_length {
                recent[turn % window] = Some(ring(ring_length));
                peak = peak.max(gc::stats().reserved_bytes);
            }
            // Without pages, each object has a span's header too.
            let overhead = if cfg!(gc_no_pages) { 256 } else { 48 };
            let live_data = (window + 1) * ring_length * (overhead + size_of::<Node>());
            assert!(
                peak < 2 * live_data + (4 << 20),
                "{peak} for rings of {ring_length}"
            );
        });
    }
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn candidates_that_die_at_count_zero_give_their_slots_back() {
    manual();
    for value in 0..100_000 {
        drop(node(value).clone());
    }
    assert!(gc::stats().reserved_bytes <= 64 * 1024);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn pages_go_back_to_the_system() {
    let rings: Vec<_> = (0..5000).map(|_| ring(1000)).collect();
    let peak = gc::stats().reserved_bytes;
    drop(rings);
    assert_eq!(gc::collect().objects_freed, 5_000_000);
    assert!(gc::stats().reserved_bytes < peak / 20);
}

#[test]
fn an_old_candidate_that_dies_gives_its_slot_back_at_once() {
    manual();
    let nodes = Vec::from_iter((0..sized(10_000, 100)).map(node));
    let nominate_all = || nodes.iter().for_each(|node| drop(node.clone()));
    nominate_all();
    gc::collect();
    nominate_all();
    assert_eq!(gc::stats().old_objects, sized(10_000, 100));
    let reserved = gc::stats().reserved_bytes;
    drop(nodes);
    let _others = Vec::from_iter((0..sized(10_000, 100)).map(node));
    assert_eq!(gc::stats().reserved_bytes, reserved);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn structures_that_are_still_being_built_are_seldom_traced() {
    const RING: usize = 1000;
    const RINGS: usize = 500;
    for _ in 0..RINGS {
        let first = node(0);
        let last = (1..RING).fold(first.clone(), |previous, value| {
            let next = node(value);
            link(&previous.next, &next);
            next
        });
        link(&last.next, &first);
    }
    let traced = gc::stats().objects_traced as usize;
    assert!(
        (RING * RINGS / 2..RING * RINGS * 9 / 4).contains(&traced),
        "{traced}"
    );
}
