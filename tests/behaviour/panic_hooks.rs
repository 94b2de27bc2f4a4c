//! A `trace` panics, and the panic hook or the payload's `Drop` drops handles.

use crate::support::*;
use gc::{Gc, Trace, Tracer};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any, set_hook, take_hook};
use std::sync::Once;

#[derive(Clone, Copy, PartialEq)]
enum Meddler {
    Hook,
    Payload,
}

thread_local! {
    static TRACES_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
    static MEDDLER: Cell<Meddler> = const { Cell::new(Meddler::Hook) };
    /// What the meddler drops.
    static VICTIMS: RefCell<Vec<Gc<Fragile>>> = const { RefCell::new(Vec::new()) };
    /// The names of the values that have not dropped.
    static INTACT: RefCell<HashSet<usize>> = RefCell::default();
    static NAMES: Cell<usize> = const { Cell::new(0) };
    static FAULTS: Cell<usize> = const { Cell::new(0) };
}

fn note_fault_unless(is_right: bool) {
    FAULTS.set(FAULTS.get() + usize::from(!is_right));
}

struct Payload;

impl Drop for Payload {
    fn drop(&mut self) {
        if MEDDLER.get() == Meddler::Payload {
            VICTIMS.take();
        }
    }
}

fn install_hook() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous = take_hook();
        set_hook(Box::new(move |info| match info.payload().is::<Payload>() {
            true if MEDDLER.get() == Meddler::Hook => drop(VICTIMS.take()),
            true => {}
            false => previous(info),
        }));
    });
}

struct Fragile {
    name: usize,
    next: Link<Fragile>,
}

/// Checks that a value is intact until its `trace` has ended, by unwinding too.
struct Tracing(usize);

impl Drop for Tracing {
    fn drop(&mut self) {
        note_fault_unless(INTACT.with_borrow(|intact| intact.contains(&self.0)));
    }
}

// SAFETY: it reports its handle once, and changes nothing that the heap can see.
unsafe impl Trace for Fragile {
    fn trace(&self, tracer: &mut Tracer) {
        let _tracing = Tracing(self.name);
        self.next.trace(tracer);
        if TRACES_LEFT.replace(TRACES_LEFT.get().wrapping_sub(1)) == 0 {
            panic_any(Payload);
        }
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        note_fault_unless(INTACT.with_borrow_mut(|intact| intact.remove(&self.name)));
    }
}

/// Returns the head and the tail. Each object is a candidate.
fn chain(length: usize, end: Option<Gc<Fragile>>) -> [Gc<Fragile>; 2] {
    let fragile = |next: Option<_>| {
        let name = NAMES.replace(NAMES.get() + 1);
        INTACT.with_borrow_mut(|intact| intact.insert(name));
        Gc::new(Fragile {
            name,
            next: next.into(),
        })
        .clone()
    };
    let tail = fragile(end);
    [
        (1..length).fold(tail.clone(), |next, _| fragile(Some(next))),
        tail,
    ]
}

fn fragile_ring(length: usize) -> Gc<Fragile> {
    let [head, tail] = chain(length, None);
    link(&tail.next, &head);
    head
}

/// Has each call of `trace` that `traces` makes panic in turn.
fn at_each_call(traces: fn()) {
    install_hook();
    for meddler in [Meddler::Hook, Meddler::Payload] {
        MEDDLER.set(meddler);
        for failing_call in interruptions(14) {
            let suspended = gc::suspend();
            let kept = fragile_ring(3);
            let [last_handle, _] = chain(4, Some(kept.clone()));
            let [owned_by_garbage, _] = chain(6, Some(last_handle.clone()));
            let garbage = Gc::new((RefCell::new(None), owned_by_garbage));
            garbage
                .0
                .replace(Some(gc::unsize!(garbage.clone() => dyn Trace)));
            let [alone, _] = chain(3, None);
            VICTIMS.set(vec![last_handle, alone, fragile_ring(3), kept.clone()]);
            drop((garbage, fragile_ring(2), suspended));

            TRACES_LEFT.set(failing_call);
            let has_panicked = catch_unwind(AssertUnwindSafe(traces)).is_err();
            TRACES_LEFT.set(usize::MAX);
            assert_eq!(VICTIMS.take().is_empty(), has_panicked);
            gc::collect();
            assert_eq!((live(), INTACT.with_borrow(HashSet::len)), (3, 3));
            assert!(Gc::ptr_eq(
                &follow(&follow(&follow(&kept.next).next).next),
                &kept
            ));
            drop(kept);
            gc::collect();
            assert_eq!(
                (live(), FAULTS.get()),
                (0, 0),
                "after a panic at call {failing_call}"
            );
            if !has_panicked {
                assert!(failing_call > 5);
                break;
            }
        }
    }
}

#[test]
fn in_a_full_collection() {
    manual();
    at_each_call(|| _ = gc::collect());
}

#[test]
fn in_a_young_collection() {
    manual();
    at_each_call(|| _ = gc::collect_young());
}

#[test]
fn in_slices() {
    manual();
    at_each_call(collect_in_slices);
}

#[test]
fn in_the_smallest_slices() {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, 1));
    at_each_call(collect_in_slices);
}

#[test]
fn while_allocation_measures_buffers_or_collects() {
    at_each_call(|| {
        gc::configure(|config| config.young_bytes = 256);
        (0..20).for_each(|_| drop(ring(1)));
    });
}

#[test]
fn while_the_soft_limit_is_polled() {
    manual();
    gc::configure(|config| config.soft_limit = Some(usize::MAX));
    at_each_call(|| (0..sized(20, 6)).for_each(|_| assert!(!gc::is_over_soft_limit())));
}

#[test]
fn in_a_snapshot() {
    manual();
    at_each_call(|| drop(gc::inspect::snapshot()));
}
