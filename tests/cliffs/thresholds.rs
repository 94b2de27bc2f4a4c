//! Both sides of each width and size at which the collector changes how it works.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace};
use std::cell::RefCell;
use std::rc::Rc;

fn around(threshold: usize) -> impl Iterator<Item = usize> {
    threshold - 2..=threshold + 2
}

/// Each call of `make` gives the only outside handle to a cycle of new objects.
#[track_caller]
fn assert_kept_and_then_freed<T>(collect: fn(), objects: usize, make: impl FnOnce() -> Gc<T>) {
    let cycle = touched(make());
    collect();
    assert_eq!(live(), objects);
    drop(cycle);
    collect();
    assert_eq!(live(), 0, "of {objects}");
}

/// A header counts up to 127 edges, and a table counts more.
#[test]
fn edges_into_one_object() {
    with_each_collection(|collect| {
        for edges in around(127)
            .chain(around(255))
            .skip(sized(0, 3))
            .take(sized(10, 1))
        {
            assert_kept_and_then_freed(collect, edges + 1, || {
                let hub = looped(Vec::<Gc<dyn Trace>>::new());
                let spoke = |_| gc::unsize!(Gc::new(hub.clone()) => dyn Trace);
                hub.contents.replace((0..edges).map(spoke).collect());
                hub
            });
        }
    });
}

/// The table lasts as long as a pass does, so young collections find their own old numbers in it.
#[test]
fn large_edge_counts_in_the_same_slots_again_and_again() {
    #[derive(Trace, Default)]
    struct Hub(RefCell<Vec<Gc<Hub>>>);

    gc::configure(|config| (config.automatic, config.pause_work) = (false, 8));
    let _keeps_the_pass_going = ring(sized(1000, 100));
    (0..20).for_each(|_| assert!(gc::step(std::time::Duration::ZERO)));
    for edges in [300, 127, 128, 126, 200, 127].repeat(sized(8, 1)) {
        let hub = Gc::new(Hub::default());
        hub.0.replace(vec![hub.clone(); edges]);
        drop(hub.clone());
        assert_eq!(gc::collect_young().objects_freed, 0);
        drop(hub);
        assert_eq!(gc::collect_young().objects_freed, 1);
    }
}

/// The search for components keeps positions on its path where the counts of edges were.
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_length_of_a_cycle_whose_drops_need_an_order() {
    with_each_collection(|collect| {
        for length in around(127).chain(around(255)) {
            let drops = Counter::default();
            let inner = join((0..length).map(|_| drops.actor()));
            let is_intact = |actor: &Actor| assert!(follow(&actor.other).next.borrow().is_some());
            let outer = (0..length).map(|_| {
                let member = drops.actor_then(is_intact);
                link(&member.other, &inner);
                member
            });
            drop((join(outer), inner));
            collect();
            assert_eq!((drops.get(), live()), (2 * length, 0));
        }
    });
}

/// The first objects of a size, batches, sweeps and the segments of lists all end at a power of two.
#[test]
fn the_length_of_a_cycle() {
    with_each_collection(|collect| {
        gc::configure(|config| config.pause_work = config.pause_work.max(256));
        let thresholds = [16, 32, 128, 256, 1024, 4096];
        for length in thresholds
            .into_iter()
            .take(sized(6, 1))
            .flat_map(|each| each - 1..=each + 1)
        {
            assert_kept_and_then_freed(collect, length, || ring(length));
        }
    });
}

/// A header counts up to 511, and a side record counts more.
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn weaks_to_one_object() {
    let mut object = Gc::new(String::from("kept"));
    let mut weaks = Vec::new();
    for count in (1..=520)
        .chain((500..520).rev())
        .chain(501..2060)
        .chain((0..2059).rev())
    {
        weaks.resize_with(count, || Gc::downgrade(&object));
        assert_eq!(Gc::weak_count(&object), count);
        assert_eq!(Gc::get_mut(&mut object).is_some(), count == 0);
    }
    assert_eq!((Gc::strong_count(&object), &**object), (1, "kept"));
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn weaks_keep_the_slot_of_a_dead_object_until_the_last_one_goes() {
    let ends: [fn(Gc<Node>); 3] = [
        drop,
        |node| drop(Gc::try_unwrap(node).unwrap()),
        |node| {
            link(&node.next, &node);
            drop(node);
            gc::collect();
        },
    ];
    // Each object is then an allocation of its own, which `reserved_bytes` shows.
    gc::configure(|config| config.stress = true);
    for (end, before) in ends
        .into_iter()
        .flat_map(|end| around(511).map(move |n| (end, n)))
    {
        let object = node(0);
        let mut weaks = vec![Gc::downgrade(&object); before];
        end(object);
        weaks.extend(vec![weaks[0].clone(); 2]);
        while let Some(weak) = weaks.pop() {
            assert!(weak.upgrade().is_none() && gc::stats().reserved_bytes > 0);
        }
        assert_eq!((live(), gc::stats().reserved_bytes), (0, 0));
    }
}

/// The first 16 of a size have no page, nor has any object of over 1 KiB. Freed ones of up to 64 KiB
/// are kept for the next.
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_size_of_an_object_and_its_place_among_the_first() {
    fn check<const BYTES: usize>(collect: fn()) {
        let make = |fill| touched(looped([fill; BYTES]));
        let mut objects: Vec<_> = (0..40_u8).map(make).collect();
        let size = 16 + size_of::<Looped<[u8; BYTES]>>();
        assert_eq!(gc::stats().live_bytes, 40 * size);
        objects.retain(|object| object.contents.borrow()[0] % 2 == 0);
        collect();
        assert_eq!(gc::stats().live_bytes, 20 * size);
        objects.extend((20..40).map(|half| make(half * 2)));
        for (half, object) in (0..).zip(objects) {
            assert!(*object.contents.borrow() == [half * 2; BYTES]);
        }
        gc::collect();
        assert_eq!(gc::stats().live_bytes, 0);
    }

    const OVERHEAD: usize = 16 + size_of::<Looped<[u8; 0]>>();
    let kinds: [fn(); 3] = [
        || _ = gc::collect(),
        || _ = gc::collect_young(),
        collect_in_slices,
    ];
    for collect in kinds {
        on_new_heap(|| {
            manual();
            check::<1>(collect);
            check::<{ 256 - OVERHEAD + 16 }>(collect);
            check::<{ 256 - OVERHEAD + 24 }>(collect);
            check::<{ 1016 - OVERHEAD }>(collect);
            check::<{ 1024 - OVERHEAD }>(collect);
            check::<{ 1032 - OVERHEAD }>(collect);
            check::<{ (64 << 10) - 256 }>(collect);
            check::<{ 64 << 10 }>(collect);
        });
    }
}

/// Buffers of 4,096 bytes and more are recorded, and smaller ones are estimated from samples.
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_size_of_a_buffer_in_dead_cycles() {
    for bytes in [1024, 4095, 4096, 4097, 16_384] {
        for is_late in [false, true] {
            on_new_heap(|| {
                let exists = Rc::new(());
                for _ in 0..5000 {
                    let buffer = Vec::<u8>::with_capacity(if is_late { 0 } else { bytes });
                    let owner = looped((buffer, exists.clone()));
                    owner.contents.borrow_mut().0.reserve_exact(bytes);
                    let dead = Rc::strong_count(&exists) * bytes;
                    assert!(
                        dead < 3 << 20,
                        "{dead} in buffers of {bytes}, late: {is_late}"
                    );
                }
            });
        }
    }
}

/// Arrays of up to 12 are traced as fields are, and longer ones as slices.
#[test]
fn the_length_of_an_array() {
    fn check<const LENGTH: usize>(collect: fn()) {
        let make = || looped([(); LENGTH].map(|()| ring(1)));
        assert_kept_and_then_freed(collect, LENGTH + 1, make);
    }

    with_each_collection(|collect| {
        check::<12>(collect);
        check::<13>(collect);
    });
}

/// One call runs 1,024 finalizers that were set during it, and 16 for each of the program's.
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn finalizers_that_each_set_the_next() {
    fn pass_on(left: usize, runs: Counter) {
        Gc::set_finalizer_with(
            &node(0),
            gc::Untraced(runs),
            move |_, gc::Untraced(runs)| {
                runs.bump();
                if left > 1 {
                    pass_on(left - 1, runs);
                }
            },
        );
    }

    for length in around(1024).chain(around(1041)).chain([5000]) {
        let runs = Counter::default();
        pass_on(length, runs.clone());
        assert!(runs.get() >= length.min(1024));
        Longest::default().churn_until(|| runs.get() == length);
        assert_eq!(live(), 0);
    }
}

/// Only an optimised build can make so many elements.
#[cfg(not(debug_assertions))]
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn endless_elements_of_no_size_do_not_use_up_the_fuel_of_marking() {
    #[derive(Trace)]
    struct Child(Option<Gc<Child>>);

    #[derive(Trace)]
    struct Void(std::convert::Infallible, std::marker::PhantomData<Gc<u8>>);

    impl Drop for Void {
        fn drop(&mut self) {}
    }

    #[derive(Trace)]
    struct In<T>(T);

    /// It has no size, and is too deep for the search that would show it to hold no handle.
    type Nothing = Option<In<In<In<In<In<In<In<Void>>>>>>>>;

    #[derive(Trace)]
    struct Holder {
        nothings: RefCell<Vec<Nothing>>,
        this: RefCell<Option<Gc<Holder>>>,
        child: Gc<Child>,
    }

    let holder = || {
        let holder = Gc::new(Holder {
            nothings: RefCell::default(),
            this: RefCell::default(),
            child: Gc::new(Child(None)),
        });
        holder.this.replace(Some(holder.clone()));
        drop(holder.clone());
        holder
    };
    gc::configure(|config| config.automatic = false);
    let old = holder();
    gc::collect();
    let young = holder();
    for each in [&old, &young] {
        each.nothings
            .replace((0..usize::MAX / 2 + 1).map(|_| None).collect());
        drop(each.clone());
    }
    let _borrowed: &Child = &old.child;
    gc::collect();
    let is_intact = Gc::try_deref(&old.child).is_some();
    old.nothings.take();
    young.nothings.take();
    assert!(is_intact, "a value was dropped while it was borrowed");
}

#[test]
fn a_cycle_that_is_too_large_for_a_look_is_not_forgotten_beside_a_small_one() {
    let shared = node(0);
    for handles in [0, 0, 100_000].repeat(20) {
        looped(vec![shared.clone(); handles]);
    }
    gc::collect();
    assert_eq!(live(), 1);
}
