//! Dead handles, and what a `Drop` may do.

use crate::support::*;
use gc::{Gc, Root, Trace, WeakMap, unsize};
use std::any::Any;
use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};

#[test]
fn a_neighbour_in_the_same_cycle_is_dead() {
    with_each_collection(|collect| {
        let (escaped, store) = shared();
        drop(join([(); 3].map(|()| {
            let store = store.clone();
            actor(move |this| {
                let mut neighbour = this.next.take().unwrap();
                assert_eq!(Gc::strong_count(&neighbour), 1);
                assert!(
                    Gc::try_deref(&neighbour).is_none() && Gc::get_mut(&mut neighbour).is_none()
                );
                store
                    .borrow_mut()
                    .push(Gc::try_unwrap(neighbour).err().unwrap());
            })
        })));
        collect();
        assert_eq!((escaped.borrow().len(), live()), (3, 0));

        let reuse: Vec<_> = (0..100).map(|_| actor(|_| {})).collect();
        for dead in escaped.take() {
            assert!(reuse.iter().all(|new| Gc::id(new) != Gc::id(&dead)));
            assert!(Gc::try_deref(&dead.clone()).is_none());
            assert!(Gc::into_inner(dead).is_none());
        }
    });
}

#[test]
fn every_use_of_a_dead_handle_is_safe() {
    #[derive(Trace, Clone, Debug, PartialEq)]
    struct Escapee(OnceCell<Gc<Escapee>>);

    thread_local!(static ESCAPED: Link<Escapee> = const { Link::new(None) });

    impl Drop for Escapee {
        fn drop(&mut self) {
            ESCAPED.set(self.0.take());
        }
    }

    impl std::hash::Hash for Escapee {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    let escapee = Gc::new(Escapee(OnceCell::new()));
    escapee.0.get_or_init(|| escapee.clone());
    drop(escapee);
    gc::collect();
    let dead = ESCAPED.with(follow);

    let needs_the_value: [&dyn Fn(); 6] = [
        &|| _ = dead.0.get(),
        &|| _ = Gc::make_mut(&mut dead.clone()),
        &|| _ = Root::new(dead.clone()),
        &|| _ = dead == dead.clone(),
        &|| _ = RandomState::new().hash_one(&dead),
        &|| _ = Gc::unwrap_or_clone(dead.clone()),
    ];
    for action in needs_the_value {
        assert_mentions(
            &panic_message(action),
            &["Escapee", "try_deref", "finalizer"],
        );
    }
    assert_eq!(format!("{dead:?}"), "<dead>");
    assert!(Gc::downgrade(&dead).upgrade().is_none());
    assert!(
        unsize!(dead.clone() => dyn Any)
            .downcast::<Escapee>()
            .is_err()
    );

    let drops = Counter::default();
    let (captured, map) = (drops.actor(), WeakMap::new());
    Gc::set_finalizer_with(&dead, captured, |_, captured| {
        unreachable!("{:p}", captured)
    });
    map.insert(&dead, drops.actor());
    assert_eq!((drops.get(), map.len()), (2, 0));

    // It may be stored in the heap, and traced there.
    let holder = Gc::new(vec![dead]);
    drop(holder.clone());
    assert_eq!(gc::collect().objects_freed, 0);
}

#[test]
fn a_reference_from_a_leaked_clone_stays_valid() {
    with_each_collection(|collect| {
        let (leaks, store) = shared::<(*const Actor, &'static Actor)>();
        let downstream = join([actor(|_| {})]);
        let upstream = join([actor(move |this| {
            let leaked = Gc::into_raw(follow(&this.other));
            // SAFETY: the leaked count keeps the value alive.
            store.borrow_mut().push((leaked, unsafe { &*leaked }));
        })]);
        link(&upstream.other, &downstream);
        drop((upstream, downstream));
        collect();
        gc::collect();
        let (leaked, value) = leaks.take()[0];
        assert_eq!((Gc::as_ptr(&follow(&value.next)), live()), (leaked, 1));
        // SAFETY: it came from `into_raw`, and is not used again.
        unsafe { Gc::decrement_strong_count(leaked) };
    });
}

fn use_the_collector(_: &Actor) {
    drop(ring(2));
    let kept = node(7);
    gc::configure(|config| config.growth_factor = 3.0);
    let live_before = live();
    let freed = gc::collect().objects_freed + gc::collect_young().objects_freed;
    gc::step(std::time::Duration::ZERO);
    assert_eq!((kept.value, live()), (7, live_before - freed));
}

#[test]
fn a_drop_at_count_zero_may_use_the_collector() {
    let head = (0..sized(200, 70)).fold(None, |next, _| {
        let actor = actor(use_the_collector);
        actor.next.replace(next);
        Some(actor.clone())
    });
    drop(head);
    gc::collect();
    assert_eq!(
        (live(), gc::configure(|config| config.growth_factor)),
        (0, 3.0)
    );
}

#[test]
fn a_drop_in_a_sweep_may_use_the_collector() {
    with_each_collection(|collect| {
        drop(join([(); 3].map(|()| actor(use_the_collector))));
        collect();
        assert_eq!(live(), 6, "a collection inside a collection does nothing");
        collect();
        assert_eq!(live(), 0);
    });
}
