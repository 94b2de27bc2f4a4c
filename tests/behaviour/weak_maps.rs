//! An entry lives while both its map and its key can be reached without it.

use crate::support::*;
use gc::{Gc, Trace, WeakMap};
use std::rc::Rc;

type Held = (Option<Gc<Node>>, Option<Gc<Owner>>);

#[derive(Trace, Default)]
struct Owner {
    map: WeakMap<Node, Held>,
}

#[test]
fn a_value_does_not_keep_its_own_key_alive() {
    with_each_collection(|collect| {
        let (on_stack, in_heap) = (Owner::default(), Gc::new(Owner::default()));
        let kept = node(0);
        for map in [&on_stack.map, &in_heap.clone().map] {
            for key in [&kept, &node(1)] {
                map.insert(key, (Some(key.clone()), None));
            }
        }
        collect();
        assert_eq!((on_stack.map.len(), in_heap.map.len(), live()), (1, 1, 4));
        assert!(Gc::ptr_eq(
            &in_heap.map.get(&kept).unwrap().0.unwrap(),
            &kept
        ));
    });
}

#[test]
fn a_value_does_not_keep_its_own_map_alive() {
    with_each_collection(|collect| {
        let (key, owner) = (node(0), Gc::new(Owner::default()));
        owner.map.insert(&key, (Some(ring(2)), Some(owner.clone())));
        drop((owner, key.clone()));
        collect();
        assert_eq!((live(), Gc::strong_count(&key)), (1, 1));
    });
}

#[test]
fn plain_data_can_be_a_key_in_a_cycle() {
    let (map, key) = (WeakMap::new(), Gc::new(5));
    map.insert(&key, key.clone());
    drop(key);
    assert_eq!((gc::collect().objects_freed, map.len()), (2, 0));
}

#[test]
fn entries_vanish_when_either_owner_goes_at_count_zero() {
    let drops = Counter::default();
    let (first, second) = (WeakMap::new(), WeakMap::new());
    let keys = [0, 1, 2].map(node);
    for key in &keys {
        first.insert(key, drops.actor());
        second.insert(key, drops.actor());
    }
    let [dropped, unwrapped, kept] = keys;
    drop(dropped);
    assert_eq!(Gc::into_inner(unwrapped).unwrap().value, 1);
    assert_eq!((drops.get(), first.len(), second.len()), (4, 1, 1));
    drop(first);
    assert_eq!(
        (drops.get(), second.contains_key(&kept), live()),
        (5, true, 3)
    );
}

#[test]
fn a_chain_of_entries_resolves_in_linear_work_in_any_order() {
    const LENGTH: usize = if cfg!(miri) { 20 } else { 30_000 };
    for stride in [1, LENGTH - 1, 7919] {
        on_small_stack(move || {
            manual();
            let map = WeakMap::new();
            let keys: Vec<_> = (0..=LENGTH).map(node).collect();
            for index in (0..LENGTH).map(|turn| turn * stride % LENGTH) {
                map.insert(&keys[index], keys[index + 1].clone());
            }
            let first = keys[0].clone();
            drop(keys);
            let report = gc::collect();
            assert_eq!((report.objects_freed, map.len()), (0, LENGTH));
            assert!(report.objects_traced < 5 * LENGTH as u64);

            if stride == 1 {
                link(&first.next, &first);
            }
            drop(first);
            assert!(gc::collect().objects_traced < 5 * LENGTH as u64);
            assert_eq!((map.len(), live()), (0, 0));
        });
    }
}

#[test]
fn a_clone_inside_get_may_remove_the_entry_and_collect() {
    #[derive(Trace)]
    struct Meddler {
        #[trace(skip)]
        map: Rc<WeakMap<Node, Meddler>>,
        key: gc::Weak<Node>,
        payload: Gc<Node>,
    }

    impl Clone for Meddler {
        fn clone(&self) -> Self {
            assert!(self.map.remove(&self.key.upgrade().unwrap()).is_none());
            gc::collect();
            Meddler {
                map: self.map.clone(),
                key: self.key.clone(),
                payload: follow(&self.payload.next),
            }
        }
    }

    let (map, key) = (Rc::new(WeakMap::new()), node(0));
    map.insert(
        &key,
        Meddler {
            map: map.clone(),
            key: Gc::downgrade(&key),
            payload: ring(3),
        },
    );
    assert_eq!((map.get(&key).unwrap().payload.value, map.len()), (1, 0));
}

#[test]
fn a_replaced_value_may_use_the_map_as_it_drops() {
    let (map, key) = (Rc::new(WeakMap::new()), node(0));
    let (drops, (same_map, same_key)) = (Counter::default(), (map.clone(), key.clone()));
    let last = drops.actor();
    let last_id = Gc::id(&last);
    map.insert(&key, actor(move |_| same_map.insert(&same_key, last)));
    map.insert(&key, drops.actor());
    assert_eq!(
        (map.len(), drops.get(), Gc::id(&map.remove(&key).unwrap())),
        (1, 1, last_id)
    );
}

#[test]
fn a_revived_key_keeps_its_entry() {
    let (map, key, (revived, store)) = (WeakMap::new(), ring(2), shared());
    map.insert(&key, ring(3));
    Gc::set_finalizer_with(&key, gc::Untraced(store), |key, store| {
        store.borrow_mut().push(key)
    });
    drop(key);
    assert_eq!(gc::collect().objects_freed, 0);
    assert_eq!(map.get(&revived.borrow()[0]).unwrap().value, 2);
}

#[test]
#[cfg_attr(miri, ignore = "it takes many allocations to start a pause")]
fn pacing_does_not_depend_on_the_hashes_of_keys() {
    let pauses_after_each_map = || {
        let keys = Vec::from_iter((0..220).map(Gc::new));
        let mut maps = Vec::new();
        Vec::from_iter((0..300).map(|_| {
            let map = WeakMap::new();
            keys.iter().for_each(|key| map.insert(key, 0_u8));
            keys[10..].iter().for_each(|key| _ = map.remove(key));
            maps.push(Gc::clone(&Gc::new(map)));
            gc::stats().pauses
        }))
    };
    let run = || std::thread::spawn(pauses_after_each_map).join().unwrap();
    let first = run();
    assert!(first[299] > 0 && (0..4).all(|_| run() == first));
}

#[test]
fn replace_returns_the_value_that_the_key_had() {
    let (map, key) = (WeakMap::new(), node(0));
    assert_eq!(map.replace(&key, "first"), None);
    assert_eq!(map.replace(&key, "second"), Some("first"));
    assert_eq!((map.get(&key), map.len(), live()), (Some("second"), 1, 2));
}

#[test]
fn try_insert_gives_the_value_back_and_keeps_the_old_one() {
    let (map, key) = (WeakMap::new(), node(0));
    assert!(map.try_insert(&key, "first").is_ok());
    gc::configure(|config| config.max_bytes = Some(0));
    assert_eq!(
        map.try_insert(&key, "second").unwrap_err().into_inner(),
        "second"
    );
    assert_eq!(map.get(&key), Some("first"));
}

#[test]
fn clear_drops_every_value_and_leaves_the_map_usable() {
    let (map, keys, drops) = (WeakMap::new(), [node(0), node(1)], Counter::default());
    keys.iter().for_each(|key| map.insert(key, drops.actor()));
    map.clear();
    assert_eq!((drops.get(), map.len(), live()), (2, 0, 2));
    map.insert(&keys[0], drops.actor());
    assert!(map.contains_key(&keys[0]) && !map.contains_key(&keys[1]));
}

#[test]
fn keys_gives_the_living_ones_and_borrows_nothing() {
    let map = WeakMap::<str, ()>::new();
    let mut names = Vec::from(["a", "bb", "ccc", "dddd"].map(Gc::<str>::from));
    names.iter().for_each(|name| map.insert(name, ()));
    names.remove(1);
    let mut keys = map.keys();
    keys.sort();
    assert_eq!(keys, names);
    for key in map.keys() {
        assert_eq!(map.remove(&key), Some(()));
    }
    assert!(map.is_empty());
}

#[test]
fn keys_leaves_out_one_that_is_mutably_borrowed() {
    let (map, mut key) = (WeakMap::new(), Gc::new(1));
    map.insert(&key, ());
    let value = Gc::get_mut(&mut key).unwrap();
    assert!(map.keys().is_empty());
    *value = 2;
    assert!(map.contains_key(&key));
    assert_eq!(map.keys(), [key]);
}

#[test]
fn a_dead_key_takes_no_value_by_any_method() {
    let map = Rc::new(WeakMap::new());
    let (inner, exists) = (map.clone(), Rc::new(()));
    let value = exists.clone();
    drop(join([actor(move |actor| {
        let dead = follow(&actor.next);
        assert!(inner.replace(&dead, value.clone()).is_none());
        assert!(inner.try_insert(&dead, value).is_ok());
    })]));
    gc::collect();
    assert_eq!((map.len(), Rc::strong_count(&exists), live()), (0, 1, 0));
}

#[test]
fn clear_drops_every_value_even_one_that_a_drop_puts_in() {
    let (map, other, drops) = (Rc::new(WeakMap::new()), WeakMap::new(), Counter::default());
    let keys: Vec<_> = (0..10).map(node).collect();
    for key in &keys {
        let (inner, same_key, late) = (map.clone(), key.clone(), drops.actor());
        map.insert(
            key,
            drops.actor_then(move |_| inner.insert(&same_key, late)),
        );
        other.insert(key, ());
    }
    map.clear();
    assert_eq!(
        (map.len(), other.len(), drops.get(), live()),
        (0, 10, 20, 20)
    );
    map.insert(&keys[0], drops.actor());
    assert!(map.contains_key(&keys[0]) && !map.contains_key(&keys[1]));
}

#[test]
fn keys_follow_removals_and_deaths_whatever_their_pointers_hold() {
    fn check<K: ?Sized + PartialEq + 'static>(make: fn(usize) -> Gc<K>) {
        let map = WeakMap::new();
        let mut kept: Vec<_> = (0..12).map(make).collect();
        kept.iter().for_each(|key| map.insert(key, ()));
        map.insert(&kept[2], ());
        map.remove(&kept.remove(0));
        kept.drain(3..6);
        let keys = map.keys();
        assert_eq!(keys.len(), 8);
        drop(kept);
        assert!(
            [1, 2, 3, 7, 8, 9, 10, 11]
                .iter()
                .all(|&index| keys.contains(&make(index)))
        );
        assert!(keys.iter().all(|key| map.remove(key).is_some()));
        assert!(map.keys().is_empty());
    }

    check(Gc::new);
    check::<[usize]>(|length| Gc::from(vec![length; length]));
    check::<str>(|length| Gc::from("é".repeat(length)));
}

#[test]
fn keys_revive_garbage_that_is_not_collected_and_leave_out_the_dead() {
    with_each_collection(|collect| {
        let map = Rc::new(WeakMap::new());
        let (seen, log) = shared();
        let counts_keys = |_| {
            let (map, log) = (map.clone(), log.clone());
            actor(move |_| log.borrow_mut().push(map.keys().len()))
        };
        let members: Vec<_> = (0..3).map(counts_keys).collect();
        members.iter().for_each(|key| map.insert(key, ()));
        drop(join(members));
        let revived = map.keys();
        collect();
        assert_eq!((revived.len(), map.len()), (3, 3));
        drop(revived);
        collect();
        assert_eq!((seen.take(), live()), (vec![0; 3], 0));
    });
}
