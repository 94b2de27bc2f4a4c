//! A finalizer's data is part of its object. Finalizers and `WeakMap` entries go wherever the value does.

use crate::support::*;
use gc::{Gc, Root, Untraced, WeakMap};

/// Gives the object a finalizer that holds `data`, and counts its run.
fn count_run<T: ?Sized + 'static>(object: &Gc<T>, data: impl gc::Trace + 'static, runs: &Counter) {
    let data = (data, Untraced(runs.clone()));
    Gc::set_finalizer_with(object, data, |_, (_, runs)| runs.bump());
}

#[test]
fn data_may_lead_to_the_objects_owner_and_is_intact_when_it_is_given() {
    with_each_collection(|collect| {
        let ((seen, log), owner, object) = (shared(), node(7), node(0));
        link(&owner.next, &object);
        Gc::set_finalizer_with(&object, (owner, log), |_, (owner, log)| {
            log.borrow_mut().push(owner.value);
        });
        drop(object.clone());
        collect();
        assert_eq!((seen.borrow().len(), live()), (0, 2));
        drop(object);
        collect();
        gc::collect();
        assert_eq!((seen.take(), live()), (vec![7], 0));
    });
}

#[test]
fn long_data_is_traced_whole() {
    with_each_collection(|collect| {
        let (object, runs) = (node(0), Counter::default());
        let length = if cfg!(miri) { 50 } else { 2000 };
        count_run(&object, vec![object.clone(); length], &runs);
        drop(object);
        collect();
        assert_eq!((runs.get(), live()), (1, 0));
    });
}

#[test]
fn the_data_of_a_lent_or_rooted_object_stays() {
    with_each_collection(|collect| {
        let (mut lent, rooted, runs) = (node(0), Root::new(node(0)), Counter::default());
        count_run(&lent, ring(2), &runs);
        count_run(
            Root::as_gc(&rooted),
            (ring(2), Root::as_gc(&rooted).clone()),
            &runs,
        );
        let loan = Gc::get_mut(&mut lent).unwrap();
        collect();
        loan.value = 1;
        assert_eq!((runs.get(), live()), (0, 6));
        drop((lent, rooted));
        gc::collect();
        assert_eq!((runs.get(), live()), (2, 0));
    });
}

#[test]
fn a_drop_may_use_what_only_a_finalizers_data_led_to() {
    with_each_collection(|collect| {
        let drops = Counter::default();
        let holder =
            join([drops.actor_then(|this| assert!(Gc::try_deref(&follow(&this.other)).is_some()))]);
        Gc::set_finalizer_with(&holder, join([drops.actor()]), |holder, data| {
            link(&holder.other, &data)
        });
        drop(holder);
        collect();
        gc::collect();
        assert_eq!((drops.get(), live()), (2, 0));
    });
}

#[test]
fn the_buffers_of_data_count_towards_the_limit() {
    gc::configure(|config| config.max_bytes = Some(100_000));
    let make = || {
        let object = Gc::try_new(0).ok()?;
        Gc::set_finalizer_with(&object, vec![0_u8; 10_000], |_, _| {});
        Some(object)
    };
    let kept = Vec::from_iter(std::iter::from_fn(make).take(100));
    assert!((9..=11).contains(&kept.len()), "{}", kept.len());
}

#[test]
fn a_snapshot_shows_data_as_an_edge() {
    let (object, data) = (node(0), node(1));
    Gc::set_finalizer_with(&object, data.clone(), |_, _| {});
    assert_mentions(&gc::inspect::why_alive(&data).to_string(), &["finalizer"]);
}

#[test]
fn an_object_that_is_being_made_takes_a_finalizer_and_entries() {
    with_each_collection(|collect| {
        let (maps, runs) = ([(); 3].map(|()| WeakMap::new()), Counter::default());
        let finalized = Gc::new_cyclic_strong(|this: &Gc<u8>| {
            count_run(this, this.clone(), &runs);
            collect();
            1_u8
        });
        let key = Gc::new_cyclic_strong(|this: &Gc<u8>| {
            maps[0].insert(this, this.clone());
            maps[1].try_insert(this, this.clone()).unwrap();
            assert!(maps[2].replace(this, this.clone()).is_none());
            collect();
            assert!(maps[2].contains_key(this) && maps[2].keys().is_empty());
            2_u8
        });
        assert!(maps.iter().all(|map| map.get(&key) == Some(key.clone())));
        assert_eq!(runs.get(), 0);
        drop((finalized, key));
        gc::collect();
        assert_eq!((runs.get(), live()), (1, 0));
    });
}

#[test]
fn a_panic_while_it_is_made_drops_them_and_it_takes_no_more() {
    let (map, runs, (kept, keeper)) = (WeakMap::new(), Counter::default(), shared());
    let attach = |this: &Gc<u8>| {
        count_run(this, (this.clone(), node(0)), &runs);
        map.insert(this, (this.clone(), node(0)));
    };
    panic_message(|| {
        Gc::new_cyclic_strong(|this| {
            attach(this);
            keeper.borrow_mut().push(this.clone());
            panic!("unmade")
        })
    });
    assert_eq!((runs.get(), map.len(), live()), (0, 0, 0));
    attach(&kept.borrow()[0]);
    assert_eq!((Gc::strong_count(&kept.borrow()[0]), live()), (1, 0));
}

#[test]
fn they_follow_a_value_that_make_mut_moves_from_its_weaks() {
    let (mut text, (seen, log)) = (Gc::<str>::from("text"), shared());
    let (maps, weak) = ([WeakMap::new(), WeakMap::new()], Gc::downgrade(&text));
    Gc::set_finalizer_with(&text, log, |text, log| {
        log.borrow_mut().push(text.to_string())
    });
    maps.iter().for_each(|map| map.insert(&text, 1));
    Gc::make_mut(&mut text).make_ascii_uppercase();
    assert!(weak.upgrade().is_none() && seen.borrow().is_empty());
    for map in &maps {
        assert_eq!(map.get(&text), Some(1));
        assert!(Gc::ptr_eq(&map.keys()[0], &text));
    }
    drop(text);
    assert_eq!((seen.take(), live()), (vec![String::from("TEXT")], 0));
}

#[test]
fn a_moved_leaf_can_still_be_on_a_cycle_through_its_data() {
    let (mut number, owner) = (Gc::new(1), Gc::new(Link::default()));
    let _weak = Gc::downgrade(&number);
    Gc::set_finalizer_with(&number, owner.clone(), |_, owner| drop(owner.take()));
    *Gc::make_mut(&mut number) += 1;
    link(&owner, &number);
    drop((owner, number));
    gc::collect();
    assert_eq!(live(), 0);
}
