//! Panics lose nothing.

use crate::support::*;
use gc::{Gc, Trace, Tracer};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

const CROWD: usize = sized(100, 12);

/// A crowd of actors, of which those at `panicking` panic with their index.
fn crowd(drops: &Counter, panicking: &'static [usize]) -> Vec<Gc<Actor>> {
    crowd_of(CROWD, drops, panicking)
}

fn crowd_of(length: usize, drops: &Counter, panicking: &'static [usize]) -> Vec<Gc<Actor>> {
    let actor = |index| {
        drops.actor_then(move |_| {
            if panicking.contains(&index) {
                // Not `panic!`, which prints a backtrace if another panic is unwinding.
                resume_unwind(Box::new(format!("drop {index}")));
            }
        })
    };
    (0..length).map(actor).collect()
}

#[test]
fn panics_in_a_sweep_resume_after_the_rest_has_dropped() {
    with_each_collection(|collect| {
        for panicking in [&[CROWD * 2 / 5][..], &[0, CROWD - 1]] {
            let drops = Counter::default();
            drop(join(crowd(&drops, panicking)));
            assert_mentions(&panic_message(collect), &["drop "]);
            assert_eq!((drops.get(), live()), (CROWD, 0));
            collect();
            drop(ring(3));
            assert_eq!(gc::collect().objects_freed, 3);
        }
    });
}

#[test]
fn the_first_panic_at_count_zero_resumes_after_the_rest_has_dropped() {
    let drops = Counter::default();
    let actors = crowd_of(100, &drops, &[3, 4, 90]);
    actors
        .windows(2)
        .for_each(|pair| link(&pair[0].next, &pair[1]));
    let head = actors[0].clone();
    drop(actors);
    assert_eq!(panic_message(|| drop(head)), "drop 3");
    assert_eq!((drops.get(), live()), (100, 0));
    drop(node(0));
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn a_panic_during_unwinding_is_discarded() {
    let drops = Counter::default();
    let message = panic_message(|| {
        let _collects = OnDrop(|| _ = gc::collect());
        let _cycle = join(crowd(&drops, &[7]));
        let _alone = crowd(&drops, &[1, 2]);
        panic!("first");
    });
    assert_eq!(
        (message.as_str(), drops.get(), live()),
        ("first", 2 * CROWD, 0)
    );
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn no_automatic_collection_starts_during_unwinding() {
    panic_message(|| {
        let _churns = OnDrop(|| (0..20_000).for_each(|_| drop(ring(2))));
        panic!("unwinding");
    });
    assert_eq!((gc::stats().pauses, live()), (0, 40_000));
}

#[test]
fn a_panic_at_thread_exit_is_discarded() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    on_small_stack(|| {
        let count = |_: &Actor| assert_ne!(DROPS.fetch_add(1, Ordering::Relaxed) % 50, 7);
        drop(join((0..100).map(|_| actor(count))));
    });
    assert_eq!(DROPS.load(Ordering::Relaxed), 100);
}

#[test]
fn a_discarded_payload_may_panic_as_it_drops() {
    let payload = |_: &Actor| panic_any(OnDrop(|| panic!("payload")));
    let both = Gc::new((actor(|_| panic!("first")), actor(payload)));
    assert_eq!(
        (panic_message(|| drop(both)).as_str(), live()),
        ("first", 0)
    );
}

#[test]
fn a_collection_inside_a_drop_keeps_its_panics_apart() {
    let collects = actor(|_| {
        drop(join([actor(|_| panic!("inner"))]));
        assert_eq!(panic_message(gc::collect), "inner");
    });
    let both = Gc::new((actor(|_| panic!("outer")), collects));
    assert_eq!(
        (panic_message(|| drop(both)).as_str(), live()),
        ("outer", 0)
    );
}

#[test]
fn a_panicking_finalizer_stops_nothing() {
    with_each_collection(|collect| {
        let drops = Counter::default();
        let actors = crowd(&drops, &[]);
        Gc::set_finalizer(&actors[5], |_| panic!("finalizer"));
        drop(join(actors));
        assert_eq!(
            (panic_message(collect).as_str(), drops.get()),
            ("finalizer", CROWD)
        );

        let alone = drops.actor();
        Gc::set_finalizer(&alone, |_| panic!("at zero"));
        assert_eq!(
            (panic_message(|| drop(alone)).as_str(), live()),
            ("at zero", 0)
        );
    });
}

thread_local!(static TRACES_LEFT: Cell<usize> = const { Cell::new(usize::MAX) });

#[derive(Default)]
struct Fragile {
    next: Link<Fragile>,
    other: Link<Fragile>,
}

// SAFETY: it reports each field once.
unsafe impl Trace for Fragile {
    fn trace(&self, tracer: &mut Tracer) {
        self.next.trace(tracer);
        if TRACES_LEFT.replace(TRACES_LEFT.get().wrapping_sub(1)) == 0 {
            resume_unwind(Box::new("trace"));
        }
        self.other.trace(tracer);
    }
}

fn fragile_ring(length: usize, other: Option<&Gc<Fragile>>) -> Gc<Fragile> {
    let nodes: Vec<Gc<Fragile>> = (0..length).map(|_| Gc::default()).collect();
    (0..length).for_each(|index| link(&nodes[index].next, &nodes[(index + 1) % length]));
    nodes[0].other.replace(other.cloned());
    nodes[0].clone()
}

#[test]
fn a_panic_in_any_call_of_trace_loses_nothing() {
    with_each_collection(|collect| {
        for failing_call in interruptions(20) {
            let kept = fragile_ring(3, None);
            fragile_ring(2, Some(&fragile_ring(3, Some(&kept))));
            let finalized = fragile_ring(3, Some(&fragile_ring(1, None)));
            Gc::set_finalizer(&finalized, drop);
            drop((finalized, fragile_ring(2, None)));

            TRACES_LEFT.set(failing_call);
            let outcome = catch_unwind(AssertUnwindSafe(collect));
            TRACES_LEFT.set(usize::MAX);
            assert!(Gc::ptr_eq(
                &follow(&follow(&follow(&kept.next).next).next),
                &kept
            ));
            gc::collect_young();
            gc::collect();
            assert_eq!(live(), 3, "after a panic at call {failing_call}");
            drop(kept);
            assert_eq!(gc::collect().objects_freed, 3);
            if outcome.is_ok() {
                assert!(failing_call > 20);
                break;
            }
        }
    });
}

#[test]
fn reporting_too_many_edges_is_a_panic_before_anything_is_freed() {
    struct Liar(Gc<Victim>, Cell<bool>);

    #[derive(Trace, Default)]
    struct Victim(Link<Liar>);

    // SAFETY: it is not right while the flag is set, which is what the test is about.
    unsafe impl Trace for Liar {
        fn trace(&self, tracer: &mut Tracer) {
            (0..=u8::from(self.1.get())).for_each(|_| self.0.trace(tracer));
        }
    }

    with_each_collection(|collect| {
        let liar = Gc::new(Liar(Gc::default(), Cell::new(true)));
        link(&liar.0.0, &liar);
        let weak = Gc::downgrade(&liar);
        drop(liar);
        assert_mentions(&panic_message(collect), &["Liar", "Victim", "more handles"]);
        let liar = weak.upgrade().unwrap();
        liar.1.set(false);
        assert!(Gc::ptr_eq(&follow(&liar.0.0), &liar));
        drop(liar);
        assert_eq!(gc::collect().objects_freed, 2);
    });
}
