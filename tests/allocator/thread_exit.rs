//! Threads end clean.

use crate::size::sized;
use crate::watched::{bytes_held, bytes_left_by};
use crate::{Node, RUNTIME_BYTES, ring};
use gc::{Gc, Root, Trace, WeakMap};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

#[test]
fn a_thread_pays_little_for_one_handle_and_nothing_for_none() {
    let left = bytes_left_by(|| {
        gc::configure(|config| config.growth_factor = 2.0);
        assert_eq!(
            (gc::collect().objects_freed, gc::stats().live_objects),
            (0, 0)
        );
        assert!(RUNTIME_BYTES.contains(&bytes_held()), "{}", bytes_held());
        let one = Gc::new(Node::default());
        drop(one.clone());
        assert!((1..=128 * 1024).contains(&bytes_held()));
    });
    assert_eq!(left, 0);
}

#[test]
fn everything_that_a_thread_used_is_given_back() {
    let left = bytes_left_by(|| {
        gc::set_collection_hook({
            let captured = ring(2);
            move |_| assert!(captured.next.borrow().is_some())
        });
        let (map, key) = (WeakMap::new(), ring(3));
        map.insert(
            &key,
            (
                key.clone(),
                Gc::<[u8]>::from(vec![0; 10_000]),
                Gc::downgrade(&key),
            ),
        );
        Gc::set_finalizer(&key, |_| drop(ring(2)));
        let _root = Root::named(ring(2), String::from("root"));
        (0..sized(50_000, 50)).for_each(|_| drop(ring(2)));
    });
    assert_eq!(left, 0);
}

#[test]
fn what_snapshots_remember_is_bounded_and_given_back() {
    struct SnapshotOnDrop(#[expect(dead_code)] Gc<Node>);
    impl Drop for SnapshotOnDrop {
        fn drop(&mut self) {
            assert_eq!(gc::inspect::snapshot().objects().len(), 2);
        }
    }

    let left = bytes_left_by(|| {
        // It is destroyed after the heap's own clean-up, since it is used first.
        STASH.with_borrow_mut(|stash| stash.push(Box::new(SnapshotOnDrop(ring(2)))));
        // Each object has an allocation of its own, so that its slot goes when it does.
        let held_after = |objects: usize| {
            let many = Vec::from_iter((0..objects).map(|_| Gc::new([0_u8; 40_000])));
            drop((gc::inspect::snapshot(), many));
            gc::collect();
            drop(gc::inspect::snapshot());
            bytes_held() - gc::stats().reserved_bytes
        };
        let first = held_after(1);
        assert!(held_after(sized(1000, 100)) < first + 1000);
    });
    assert_eq!(left, 0);
}

#[test]
fn a_thread_may_exit_between_any_two_slices() {
    for slices in (0..120).step_by(sized(1, 13)) {
        let left = bytes_left_by(move || {
            gc::configure(|config| config.pause_work = 1);
            let _kept = ring(3);
            ring(3).other.replace(Some(ring(4)));
            (0..slices).for_each(|_| _ = gc::step(Duration::ZERO));
        });
        assert_eq!(left, 0, "after {slices} slices");
    }
}

thread_local!(static STASH: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

#[test]
fn handles_in_a_thread_local_are_reclaimed_in_either_order_with_linear_work() {
    static TRACED: AtomicU64 = AtomicU64::new(0);

    /// It is in the graph, and counts how often the collector walks that.
    struct Witness(Gc<Node>, RefCell<Option<Gc<Witness>>>);

    // SAFETY: it reports each handle once.
    unsafe impl Trace for Witness {
        fn trace(&self, tracer: &mut gc::Tracer) {
            TRACED.fetch_add(1, Ordering::Relaxed);
            self.0.trace(tracer);
            self.1.trace(tracer);
        }
    }

    for stash_comes_first in [true, false] {
        let left = bytes_left_by(move || {
            if stash_comes_first {
                STASH.take();
            }
            let witness = Gc::new(Witness(ring(sized(100_000, 60)), None.into()));
            witness.1.replace(Some(witness.clone()));
            let graph =
                std::iter::successors(Some(witness.0.clone()), |node| node.next.borrow().clone());
            let handles = graph
                .take(sized(100_000, 60))
                .map(|node| (node, witness.clone()));
            STASH.set(vec![Box::new(Vec::from_iter(handles))]);
        });
        assert_eq!(left, 0);
        assert!((1..20).contains(&TRACED.swap(0, Ordering::Relaxed)));
    }
}

/// Has values dropped after the heap has seen the thread exit, by more destructors than it has guards.
/// The thread must not have used the heap yet.
fn in_late_destructors<T: 'static>(make: impl Fn() -> T) {
    macro_rules! locals {
        ($($name:ident)+) => {{
            thread_local!($(static $name: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };)+);
            [$(&$name),+]
        }};
    }

    let locals = locals!(A B C D E F G H I J K L);
    locals.iter().for_each(|local| drop(local.take()));
    (locals.iter()).for_each(|local| local.set(Some(Box::new(make()))));
}

#[test]
fn more_late_destructors_than_there_are_guards_still_end_clean() {
    struct Late(Gc<Node>, gc::Weak<Node>);

    impl Drop for Late {
        fn drop(&mut self) {
            self.0.other.replace(Some(ring(2)));
            assert!(self.1.upgrade().is_none());
        }
    }

    let left = bytes_left_by(|| {
        in_late_destructors(|| Late(ring(2), Gc::downgrade(&Gc::default())));
    });
    assert_eq!(left, 0);
}

/// Runs when its thread-local is destroyed.
struct AtExit(Cell<Option<Box<dyn FnOnce()>>>);

impl Drop for AtExit {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|action| action());
    }
}

/// Has a thread call `prepare`, and call its result at exit: once before the heap's own destructors, and
/// once after them. Each thread must end clean.
fn at_exit_in_either_order(prepare: fn() -> Box<dyn FnOnce()>) {
    thread_local! {
        static OLDER: AtExit = const { AtExit(Cell::new(None)) };
        static NEWER: AtExit = const { AtExit(Cell::new(None)) };
    }
    // Emulated thread-locals are destroyed in the order of their first use in the process, or its reverse.
    // One that is set by the destructor of another comes late, whatever that order is.
    for is_handed_on in [false, true] {
        for is_older in [false, true] {
            let (sender, finished) = std::sync::mpsc::sync_channel(1);
            let left = bytes_left_by(move || {
                if is_older {
                    OLDER.with(|_| {});
                }
                let action = prepare();
                let last = Box::new(move || {
                    action();
                    sender.send(()).unwrap();
                });
                let first: Box<dyn FnOnce()> = match is_handed_on {
                    true => Box::new(|| NEWER.with(|newer| newer.0.set(Some(last)))),
                    false => last,
                };
                OLDER.with(|older| older.0.set(Some(first)));
            });
            assert_eq!((finished.try_recv(), left), (Ok(()), 0));
        }
    }
}

#[test]
fn a_late_destructor_finds_the_heap_that_its_thread_had() {
    at_exit_in_either_order(|| {
        gc::configure(|config| config.growth_factor = 3.0);
        let kept = ring(3);
        Box::new(move || {
            assert_eq!(
                (gc::stats().live_objects, gc::config().growth_factor),
                (3, 3.0)
            );
            drop(kept);
        })
    });
}

#[test]
fn whatever_is_left_alone_in_a_thread_local_keeps_the_heap() {
    at_exit_in_either_order(|| {
        let weak = Gc::downgrade(&Gc::new(1));
        Box::new(move || assert!(weak.upgrade().is_none() && gc::stats().reserved_bytes > 0))
    });
    at_exit_in_either_order(|| {
        let charge = gc::ExternalBytes::new(7);
        Box::new(move || assert_eq!(gc::stats().external_bytes, charge.get()))
    });
    at_exit_in_either_order(|| {
        let guard = gc::suspend();
        Box::new(move || drop(guard))
    });
}

#[test]
fn a_destructor_may_be_the_first_to_use_the_heap() {
    at_exit_in_either_order(|| Box::new(|| drop(ring(3))));
}

#[test]
fn a_late_destructor_can_format_and_store_handles() {
    fn use_every_thread_local(names: &Gc<Vec<String>>) {
        assert_eq!(format!("{names:?}"), r#"["a"]"#);
        #[cfg(feature = "serde")]
        {
            use gc::serde::Graph;
            assert_eq!(serde_json::to_string(names).unwrap(), r#"["a"]"#);
            let stored = serde_json::to_string(&Graph(names)).unwrap();
            let Graph::<Gc<Vec<String>>>(read) = serde_json::from_str(&stored).unwrap();
            assert_eq!(&read, names);
        }
    }

    at_exit_in_either_order(|| {
        let names = Gc::new(vec![String::from("a")]);
        use_every_thread_local(&names);
        Box::new(move || use_every_thread_local(&names))
    });
}

#[test]
fn collection_at_exit_can_be_turned_off() {
    static KEPT: std::sync::atomic::AtomicPtr<Node> =
        std::sync::atomic::AtomicPtr::new(std::ptr::null_mut());
    let left = bytes_left_by(|| {
        gc::configure(|config| config.collect_at_exit = false);
        // Keeping its address tells leak checkers that this leak is meant.
        KEPT.store(Gc::as_ptr(&ring(2)).cast_mut(), Ordering::Relaxed);
    });
    assert!((1..=32 * 1024).contains(&left));
}

#[test]
fn a_leaked_reference_outlives_its_thread() {
    static LEAKED: std::sync::OnceLock<&u64> = std::sync::OnceLock::new();
    bytes_left_by(|| {
        // SAFETY: the count is never given up, as after `Box::leak` of a handle.
        LEAKED.get_or_init(|| unsafe { &*Gc::into_raw(Gc::new(42_u64)) });
    });
    assert_eq!(
        bytes_left_by(|| drop(Vec::from_iter((0..sized(10_000, 100)).map(Gc::new)))),
        0
    );
    assert_eq!(LEAKED.get(), Some(&&42));
}

// It leaks on purpose, which the sanitizer would report.
#[cfg(not(gc_no_pages))]
#[test]
#[cfg_attr(miri, ignore = "it leaks on purpose")]
fn exit_gives_up_on_finalizers_that_make_garbage_for_ever() {
    static RUNS: AtomicU64 = AtomicU64::new(0);

    fn sow(offspring: usize) {
        Gc::set_finalizer(&ring(1), move |_| {
            // The ceiling turns an exit that would never end into a failure.
            if RUNS.fetch_add(1, Ordering::Relaxed) < 100_000 {
                (0..offspring).for_each(|_| sow(offspring));
            }
        });
    }

    for (offspring, expected) in [(1, 32..=32), (2, 1024..=4096)] {
        bytes_left_by(move || sow(offspring));
        let runs = RUNS.swap(0, Ordering::Relaxed);
        assert!(expected.contains(&runs), "{runs} with {offspring} each");
    }
}

/// Its `Drop` does what the test says.
#[derive(Trace)]
struct OnDrop(#[trace(skip)] Option<Box<dyn FnOnce()>>);

fn on_drop(action: impl FnOnce() + 'static) -> OnDrop {
    OnDrop(Some(Box::new(action)))
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

#[derive(Trace)]
struct Cycle(RefCell<Option<Gc<Cycle>>>, OnDrop);

fn cycle(action: impl FnOnce() + 'static) -> Gc<Cycle> {
    let cycle = Gc::new(Cycle(None.into(), on_drop(action)));
    cycle.0.replace(Some(cycle.clone()));
    cycle
}

#[test]
fn a_key_has_one_entry_though_replacing_its_value_collects_and_a_drop_inserts_it() {
    static MOST_ENTRIES: AtomicU64 = AtomicU64::new(0);
    let left = bytes_left_by(|| {
        in_late_destructors(|| {
            let (map, key) = (Rc::new(WeakMap::new()), Gc::new(0));
            let (same_map, same_key) = (map.clone(), key.clone());
            map.insert(&key, Some(cycle(move || same_map.insert(&same_key, None))));
            on_drop(move || {
                let (same_map, same_key) = (map.clone(), key.clone());
                let captured = on_drop(move || same_map.insert(&same_key, None));
                map.insert(&key, None);
                // Cleaning up drops the hook, so that is a `Drop` which any collection may run.
                gc::set_collection_hook(move |_| _ = &captured);
                map.insert(&key, None);
                MOST_ENTRIES.fetch_max(map.len() as u64, Ordering::Relaxed);
            })
        });
    });
    assert_eq!((MOST_ENTRIES.load(Ordering::Relaxed), left), (1, 0));
}

#[test]
fn a_hook_that_is_set_during_exit_is_dropped() {
    type SetHook = Box<dyn FnOnce()>;
    let setters: [fn(&dyn Fn() -> SetHook); 4] = [
        |set_hook| drop(cycle(set_hook())),
        |set_hook| STASH.set(vec![Box::new((on_drop(set_hook()), ring(1)))]),
        |set_hook| in_late_destructors(|| (on_drop(set_hook()), ring(1))),
        |set_hook| {
            let captured = on_drop(set_hook());
            gc::set_collection_hook(move |_| _ = &captured);
        },
    ];
    for (index, setter) in setters.into_iter().enumerate() {
        let exists = Arc::new(());
        let witness = exists.clone();
        let left = bytes_left_by(move || {
            setter(&|| {
                let witness = witness.clone();
                Box::new(|| {
                    let captured = (witness, ring(2));
                    gc::set_collection_hook(move |_| _ = &captured);
                })
            });
        });
        assert_eq!((Arc::strong_count(&exists), left), (1, 0), "setter {index}");
    }
}

#[test]
#[cfg_attr(miri, ignore = "one pause sweeps a thousand objects")]
fn a_collection_works_after_exit_has_left_a_sweep_unfinished() {
    use std::sync::mpsc::{Sender, channel};
    use std::time::Duration;

    const RING: usize = 5000;

    thread_local!(static DROPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

    #[derive(Trace)]
    struct Node {
        next: RefCell<Option<Gc<Node>>>,
        keeper: Gc<RefCell<Vec<Gc<Node>>>>,
    }

    impl Drop for Node {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
            self.keeper.borrow_mut().extend(self.next.take());
        }
    }

    struct Late(Gc<RefCell<Vec<Gc<Node>>>>, Sender<usize>);

    impl Drop for Late {
        fn drop(&mut self) {
            ring(1, &self.0);
            let before = DROPS.get();
            gc::collect();
            self.1.send(DROPS.get() - before).unwrap();
        }
    }

    fn ring(length: usize, keeper: &Gc<RefCell<Vec<Gc<Node>>>>) {
        let node = |next| {
            Gc::new(Node {
                next: RefCell::new(next),
                keeper: keeper.clone(),
            })
        };
        let last = node(None);
        let first = (1..length).fold(last.clone(), |next, _| node(Some(next)));
        last.next.replace(Some(first));
    }

    thread_local!(static LATE: RefCell<Option<Late>> = const { RefCell::new(None) });

    let (sender, receiver) = channel();
    let thread = std::thread::spawn(move || {
        // It is touched before the heap is, so it is destroyed after.
        LATE.take();
        gc::configure(|config| {
            (config.automatic, config.collect_at_exit) = (false, false);
            config.pause_work = 64;
        });
        let keeper = Gc::new(RefCell::new(Vec::new()));
        ring(RING, &keeper);
        while DROPS.get() == 0 {
            assert!(gc::step(Duration::ZERO));
        }
        assert!(DROPS.get() < RING);
        LATE.set(Some(Late(keeper, sender)));
    });
    thread.join().unwrap();
    assert_ne!(receiver.recv().unwrap(), 0, "the late cycle was not freed");
}
