//! A large document dies, and the program goes on allocating with no net growth.

use crate::meter::*;
use crate::support::*;
use gc::Gc;

const DOCUMENT: usize = 20_000;

/// Each call of `churn` allocates as much as `weight` small objects, and keeps nothing.
#[track_caller]
fn assert_collected(weight: usize, churn: fn()) {
    for is_old in [false, true] {
        let is_collected = on_new_heap(|| {
            let document = ring(DOCUMENT);
            if is_old {
                gc::collect();
            }
            let weak = Gc::downgrade(&document);
            drop(document);
            (0..16 * DOCUMENT / weight).any(|_| {
                churn();
                weak.strong_count() == 0
            })
        });
        assert!(is_collected, "old: {is_old}");
    }
}

#[test]
fn while_small_objects_die_by_count() {
    assert_collected(1, || drop(node(0)));
    assert_collected(1, || drop(Gc::new(0_u8)));
}

#[test]
fn while_young_cycles_come_and_go() {
    assert_collected(2, || drop(ring(2)));
}

#[test]
fn while_few_large_objects_or_buffers_come_and_go() {
    assert_collected(16, || drop(Gc::new([0_u8; 16 << 10])));
    assert_collected(64, || drop(Gc::new(Vec::<u8>::with_capacity(64 << 10))));
}

#[test]
fn a_live_document_is_traced_less_and_less_often() {
    let document = ring(DOCUMENT);
    let traced_in = |allocations| {
        let before = gc::stats().objects_traced;
        (0..allocations).for_each(|_| drop((Gc::new([0_u8; 16 << 10]), document.clone())));
        gc::stats().objects_traced - before
    };
    let (early, late) = (traced_in(DOCUMENT), traced_in(DOCUMENT));
    assert!(late < early, "{early}, and then {late}");
}

#[test]
fn while_a_finalizer_keeps_setting_itself_again() {
    fn arm(object: Gc<Node>) {
        Gc::set_finalizer(&object, arm);
    }
    gc::configure(|config| config.collect_at_exit = false);
    arm(node(0));
    (0..20).for_each(|_| drop(ring(DOCUMENT)));
    assert!(live() < 10 * DOCUMENT, "{}", live());
}

#[test]
fn with_no_limit_on_a_pause() {
    gc::configure(|config| config.pause_work = usize::MAX);
    Longest::default().churn_through_a_pass(|| {
        // A young collection cannot see the whole of a cycle that runs through an old object.
        let (old, young) = (touched(ring(100)), node(0));
        (0..2).for_each(|_| _ = (touched(old.clone()), gc::collect_young()));
        link(&young.other, &old);
        link(&old.other, &young);
        drop(old);
        gc::collect_young();
    });
}
