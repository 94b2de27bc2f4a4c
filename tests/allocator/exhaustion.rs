//! The system allocator fails.

use crate::size::sized;
use crate::watched::{bytes_left_by, failing_after, refuse_one_after, with_no_more_memory};
use crate::{Node, ring};
use gc::{Gc, Trace};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

#[test]
fn try_new_gives_the_value_back_and_the_heap_works_afterwards() {
    let left = bytes_left_by(|| {
        // An emulated thread-local is boxed at its first use, and std aborts if that fails.
        if cfg!(gc_emulated_tls) {
            _ = gc::stats();
        }
        let (refused, _) = failing_after(0, || Gc::try_new([7_u8; 64]));
        let refused = refused.unwrap_err();
        assert!(refused.to_string().contains("the system has no memory"));
        assert_eq!(*Gc::new(refused.into_inner()), [7; 64]);
    });
    assert_eq!(left, 0);
}

#[cfg(not(gc_no_pages))]
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn garbage_is_collected_to_make_room() {
    let left = bytes_left_by(|| {
        gc::configure(|config| config.automatic = false);
        (0..500).for_each(|_| drop(ring(2)));
        let mut kept = Vec::with_capacity(10_000);
        failing_after(0, || {
            kept.extend(std::iter::from_fn(|| Gc::try_new(Node::default()).ok()))
        });
        assert_eq!(gc::stats().live_objects, kept.len());
        assert!(kept.len() >= 1000, "{}", kept.len());
    });
    assert_eq!(left, 0);
}

#[test]
fn the_limit_holds_though_the_collection_after_a_refusal_fills_the_heap() {
    const LIMIT: usize = 20_000;
    gc::configure(|config| (config.automatic, config.max_bytes) = (false, Some(LIMIT)));
    let kept = Rc::new(RefCell::new(Vec::new()));
    let filling = Rc::clone(&kept);
    Gc::set_finalizer_with(&ring(2), gc::Untraced(filling), |_, filling| {
        filling.replace(std::iter::from_fn(|| Gc::try_new([0_u8; 2000]).ok()).collect());
    });
    // This lets the heap take the memory with which it weighs objects.
    drop(Gc::new(0));
    refuse_one_after(0);
    let refused = Gc::try_new([0_u8; 5000]).map(drop).unwrap_err();
    assert!(refused.to_string().contains("at its limit"), "{refused}");
    assert_eq!(kept.borrow().len(), 9);
    assert!(gc::stats().live_bytes <= LIMIT);
}

/// Its `Drop` makes the collector look for components.
#[derive(Trace)]
struct Ordered(RefCell<Option<Gc<Ordered>>>, Gc<Node>);

impl Drop for Ordered {
    fn drop(&mut self) {
        assert!(self.1.next.borrow().is_some());
    }
}

/// Has `collect` run out of memory at each point in turn.
fn assert_forgets_nothing(collect: fn()) {
    const POINTS: usize = sized(80, 4);
    const KEPT: usize = sized(40, 3);
    let mut failures = 0;
    for grants in (0..POINTS).map(|point| sized(point, [0, 4, 12, 79][point % 4])) {
        let (sender, failed) = std::sync::mpsc::sync_channel(1);
        let left = bytes_left_by(move || {
            gc::configure(|config| (config.automatic, config.pause_work) = (false, 64));
            let kept = ring(KEPT);
            let garbage = [(); sized(20, 4)].map(|()| {
                let ordered = Gc::new(Ordered(None.into(), ring(20)));
                ordered.0.replace(Some(ordered.clone()));
                ordered.1.other.replace(Some(kept.clone()));
                ordered
            });
            let ((), failed) = failing_after(grants, || {
                drop(garbage);
                collect();
            });
            sender.send(failed).unwrap();
            gc::collect();
            assert_eq!(gc::stats().live_objects, KEPT, "after {grants} allocations");
        });
        failures += usize::from(failed.recv().unwrap());
        assert_eq!(left, 0);
    }
    assert!((sized(10, 1)..POINTS).contains(&failures), "{failures}");
}

#[test]
fn a_full_collection_that_runs_out_of_memory_forgets_nothing() {
    assert_forgets_nothing(|| _ = gc::collect());
}

#[test]
fn a_young_collection_that_runs_out_of_memory_forgets_nothing() {
    assert_forgets_nothing(|| _ = gc::collect_young());
}

#[test]
fn a_pass_that_runs_out_of_memory_forgets_nothing() {
    assert_forgets_nothing(|| while gc::step(Duration::ZERO) {});
}

#[test]
fn a_deep_structure_drops_with_no_memory_and_no_recursion() {
    // The leaves of a comb wait in the queue, and outgrow the room that it has.
    for is_comb in [false, true] {
        let program = move || {
            let link = |next, _| {
                Gc::new(Node {
                    next: is_comb.then(Gc::default).into(),
                    other: Some(next).into(),
                })
            };
            let head = (0..sized(100_000, 130)).fold(Gc::default(), link);
            failing_after(0, || drop(head));
            assert_eq!(gc::stats().live_objects, 0);
        };
        let small_stack = std::thread::Builder::new().stack_size(256 * 1024);
        small_stack.spawn(program).unwrap().join().unwrap();
    }
}

#[test]
fn working_memory_is_reserved_whatever_the_thread_does_first() {
    let first_calls: [fn(); 5] = [
        || gc::set_collection_hook(|_| {}),
        gc::remove_collection_hook,
        || _ = gc::collect(),
        || drop(gc::ExternalBytes::new(1)),
        || drop(gc::suspend()),
    ];
    for first_call in first_calls {
        let left = bytes_left_by(move || {
            first_call();
            gc::configure(|config| config.automatic = false);
            (0..10).for_each(|_| drop(ring(2)));
            let (report, _) = failing_after(0, gc::collect);
            assert_eq!(report.objects_freed, 20);
        });
        assert_eq!(left, 0);
    }
}

#[test]
fn working_memory_that_was_refused_in_part_is_reserved_later() {
    for grants in (0..16).step_by(sized(1, 3)) {
        let left = bytes_left_by(move || {
            gc::configure(|config| config.automatic = false);
            refuse_one_after(grants);
            let ordered = Gc::new(Ordered(None.into(), ring(20)));
            ordered.0.replace(Some(ordered.clone()));
            drop(ordered);
            let (report, _) = failing_after(0, gc::collect);
            assert_eq!(report.objects_freed, 21, "after {grants} allocations");
        });
        assert_eq!(left, 0);
    }
}

#[test]
fn one_list_that_is_refused_does_not_keep_the_others_from_being_reserved() {
    let left = bytes_left_by(|| {
        gc::configure(|config| config.automatic = false);
        refuse_one_after(0);
        drop(ring(1));
        let (report, _) = failing_after(0, gc::collect);
        assert_eq!(report.objects_freed, 1);
    });
    assert_eq!(left, 0);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn a_great_deal_of_garbage_is_collected_with_no_memory_to_do_it_in() {
    for (length, is_old) in [(1, false), (2, true), (20, false)] {
        let left = bytes_left_by(move || {
            gc::configure(|config| config.automatic = false);
            let rings: Vec<_> = (0..60_000 / length).map(|_| ring(length)).collect();
            if is_old {
                gc::collect();
            }
            drop(rings);
            // It takes most of what the garbage holds.
            let bytes = gc::stats().live_bytes * 3 / 4;
            let mut kept = Vec::with_capacity(bytes / 10_000);
            with_no_more_memory(|| {
                let attempts = std::iter::from_fn(|| Gc::try_new([0_u8; 10_000]).ok());
                kept.extend(attempts.take(bytes / 10_000));
            });
            assert_eq!(kept.len(), bytes / 10_000, "rings of {length}");
        });
        assert_eq!(left, 0);
    }
}

#[test]
fn with_no_memory_a_large_cycle_waits_and_small_ones_go() {
    let left = bytes_left_by(|| {
        gc::configure(|config| config.automatic = false);
        let (large, small) = (
            ring(sized(1000, 200)),
            [(); sized(100, 2)].map(|()| ring(32)),
        );
        drop((large, small));
        failing_after(0, gc::collect);
        assert_eq!(gc::stats().live_objects, sized(1000, 200));
        assert_eq!(gc::collect().objects_freed, sized(1000, 200));
    });
    assert_eq!(left, 0);
}

#[test]
fn a_candidate_with_too_many_handles_to_trace_holds_up_no_other() {
    gc::configure(|config| config.automatic = false);
    let wide = Gc::new(RefCell::new(vec![ring(1); 200]));
    drop(wide.clone());
    (0..20).for_each(|_| drop(ring(2)));
    assert_eq!(failing_after(0, gc::collect).0.objects_freed, 40);
}

#[test]
fn a_candidate_whose_exits_there_is_no_room_to_list_stays_one() {
    #[derive(Trace, Default)]
    struct Hub(RefCell<Vec<Gc<Hub>>>);

    let left = bytes_left_by(|| {
        gc::configure(|config| config.automatic = false);
        let old = Vec::from_iter((0..200).map(|_| Gc::<Hub>::default()));
        // This makes them old, and makes room for their edges but for no exit.
        let owner = Gc::new(Hub(old.clone().into()));
        drop(owner.clone());
        gc::collect();
        let hub = Gc::new(Hub(old.clone().into()));
        drop(hub.clone());
        with_no_more_memory(gc::collect_young);
        gc::collect_young();
        hub.0.borrow_mut().push(hub.clone());
        drop(hub);
        assert_eq!(gc::collect().objects_freed, 1);
    });
    assert_eq!(left, 0);
}
