//! The usual shapes are settled in few traces.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace};

fn traced_by(collect: impl FnOnce()) -> usize {
    let before = gc::stats().objects_traced;
    collect();
    (gc::stats().objects_traced - before) as usize
}

#[test]
fn a_live_list_is_traced_once_by_a_pass_whichever_of_its_nodes_are_candidates() {
    const LENGTH: usize = 30_000;
    for step in [1, 7, LENGTH] {
        on_new_heap(|| {
            manual();
            let (head, _tail) = list(LENGTH);
            let nodes = std::iter::successors(Some(&head), |node| {
                // SAFETY: nothing changes the list meanwhile.
                unsafe { node.next.try_borrow_unguarded() }
                    .unwrap()
                    .as_ref()
            });
            nodes.step_by(step).for_each(|node| drop(node.clone()));
            let traced = traced_by(collect_in_slices);
            assert!(traced < LENGTH + LENGTH / 4, "{traced} for every {step}");
        });
    }
}

#[test]
fn a_pass_does_not_trace_what_a_look_has_seen_whole() {
    manual();
    let hub = touched(ring(2));
    gc::collect();
    let spokes = Vec::from_iter((0..1000).map(|_| touched(ring(2))));
    spokes.iter().for_each(|spoke| link(&spoke.other, &hub));
    gc::collect_young();
    assert_eq!(traced_by(collect_in_slices), 4);
}

#[test]
fn a_pass_needs_no_search_for_dead_cycles_that_point_into_live_data() {
    const CYCLES: usize = 1000;
    manual();
    let hub = ring(2);
    (0..CYCLES).for_each(|_| link(&ring(2).other, &hub));
    let traced = traced_by(collect_in_slices);
    assert!(live() == 2 && traced < 5 * CYCLES, "{traced}");
}

#[test]
fn a_pass_does_not_trace_from_an_object_that_the_program_keeps_using() {
    const ITEMS: usize = 200_000;
    let all = Gc::new(std::cell::RefCell::new(Vec::new()));
    (0..ITEMS).for_each(|_| all.clone().borrow_mut().push(node(0)));
    let stats = gc::stats();
    assert!(
        stats.full_collections > 2 && stats.objects_traced < ITEMS as u64 / 20,
        "{stats:?}"
    );
}

#[test]
fn what_a_dead_cycle_owns_needs_no_search_and_is_intact_when_the_cycle_drops() {
    #[derive(Trace)]
    struct Part(Option<Gc<Part>>, #[trace(skip)] Counter);

    impl Drop for Part {
        fn drop(&mut self) {
            assert!(self.0.iter().all(|part| Gc::try_deref(part).is_some()));
            self.1.bump();
        }
    }

    const CYCLES: usize = 1000;
    with_each_collection(|collect| {
        manual();
        let drops = Counter::default();
        let part = |owned| Part(owned, drops.clone());
        for _ in 0..CYCLES {
            let inner = Gc::new(part(None));
            looped(part(Some(Gc::new(part(Some(inner))))));
        }
        let traced = traced_by(collect);
        assert_eq!((drops.get(), live()), (3 * CYCLES, 0));
        assert!(traced < 7 * CYCLES, "{traced}");
    });
}
