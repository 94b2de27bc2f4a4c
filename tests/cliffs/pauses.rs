//! Large structures make no long automatic pause.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace, WeakMap};
use std::collections::{BTreeMap, HashMap, VecDeque};

const PAUSE_WORK: usize = 1024;
const LARGE: usize = 30_000;

fn with_short_pauses(program: impl FnOnce(&mut Longest) + Send) -> Longest {
    on_new_heap(|| {
        gc::configure(|config| config.pause_work = PAUSE_WORK);
        let mut longest = Longest::default();
        program(&mut longest);
        longest
    })
}

/// A unit of work is four elements, and a pause may overrun what it set out to do.
#[track_caller]
fn assert_short(longest: Longest) {
    let is_short = longest.traced.max(longest.freed).max(longest.walked / 4) <= 4 * PAUSE_WORK;
    assert!(is_short, "{longest:?}");
}

#[test]
fn a_large_dead_cycle_is_dropped_over_many_pauses() {
    let longest = with_short_pauses(|longest| {
        drop(ring(LARGE));
        let is_gone = || gc::stats().live_bytes < LARGE * size_of::<Node>();
        longest.churn_until(is_gone);
    });
    assert!((1..=PAUSE_WORK).contains(&longest.freed), "{longest:?}");
}

#[test]
fn the_drops_of_a_large_dead_cycle_run_over_many_pauses_and_all_find_it_dead() {
    gc::configure(|config| config.pause_work = PAUSE_WORK);
    let (drops, mut seen) = (Counter::default(), 0);
    let finds_it_dead = |actor: &Actor| assert!(Gc::try_deref(&follow(&actor.next)).is_none());
    let members: Vec<_> = (0..LARGE / 2)
        .map(|_| drops.actor_then(finds_it_dead))
        .collect();
    let weaks: Vec<_> = members.iter().step_by(1000).map(Gc::downgrade).collect();
    drop(join(members));
    Longest::default().churn_until(|| {
        assert!(drops.get() - seen <= PAUSE_WORK);
        seen = drops.get();
        assert!(seen == 0 || weaks.iter().all(|weak| weak.upgrade().is_none()));
        seen == LARGE / 2
    });
}

#[test]
fn a_chain_that_was_built_in_one_pause_is_released_over_many() {
    type Builder = fn(Box<dyn FnOnce()>);
    let builders: [Builder; 2] = [
        |build| drop(join([actor(|_| build())])),
        |build| Gc::set_finalizer_with(&ring(1), gc::Untraced(build), |_, build| build.0()),
    ];
    for builder in builders {
        let longest = with_short_pauses(|longest| {
            let (built, chains) = shared();
            builder(Box::new(move || built.borrow_mut().push(list(LARGE))));
            Longest::default().churn_until(|| !chains.borrow().is_empty());
            let (head, tail) = chains.take().remove(0);
            let end = Gc::downgrade(&tail);
            drop(tail);
            gc::collect();
            ring(1).other.replace(Some(head));
            longest.churn_until(|| end.strong_count() == 0);
        });
        assert!((1..=PAUSE_WORK).contains(&longest.freed), "{longest:?}");
    }
}

/// Fills a live collection with handles, and then has passes go over it.
fn longest_with<C: Trace + Default + 'static>(add: fn(&mut C, usize, Slot)) -> Longest {
    with_short_pauses(|longest| {
        let all = looped(C::default());
        for index in 0..LARGE {
            let item = longest.measure(|| touched(node(index)));
            add(
                &mut touched(all.clone()).contents.borrow_mut(),
                index,
                slot(item),
            );
        }
        // Without a `Weak`, a pass would take its use as proof that it lives.
        let (before, _weak) = (walked(), Gc::downgrade(&all));
        longest.churn_through_a_pass(|| drop(all.clone()));
        assert!(walked() - before >= LARGE);
    })
}

#[test]
fn a_huge_sequence_of_handles() {
    assert_short(longest_with(|all: &mut Vec<_>, _, item| all.push(item)));
    assert_short(longest_with(|all: &mut VecDeque<_>, _, item| {
        all.push_front(item)
    }));
}

#[test]
fn a_huge_map_of_handles() {
    assert_short(longest_with(|all: &mut HashMap<_, _>, key, item| {
        drop(all.insert(key, item))
    }));
    assert_short(longest_with(|all: &mut BTreeMap<_, _>, key, item| {
        drop(all.insert(key, item))
    }));
}

#[test]
fn huge_sequences_inside_a_short_one() {
    assert_short(longest_with(|all: &mut [Vec<Vec<_>>; 2], index, item| {
        all[index % 2].resize_with(3, Vec::new);
        all[index % 2][index % 3].push(item);
    }));
}

#[test]
fn a_weak_map_with_many_entries_whose_keys_live_and_then_die() {
    assert_short(with_short_pauses(|longest| {
        let map = looped(WeakMap::new());
        let mut keys = Vec::new();
        for _ in 0..LARGE / 2 {
            let key = longest.measure(|| node(0));
            longest.measure(|| map.contents.borrow().insert(&key, slot(key.clone())));
            keys.push(key);
        }
        longest.churn_through_a_pass(|| drop(map.clone()));
        assert_eq!(map.contents.borrow().len(), LARGE / 2);
        drop(keys);
        longest.churn_until(|| map.contents.borrow().is_empty());
    }));
}

#[test]
fn a_large_dead_cycle_is_traced_three_times_and_once_in_its_longest_pause() {
    let longest = with_short_pauses(|longest| {
        let ring = ring(LARGE);
        gc::collect();
        drop(ring);
        let before = gc::stats().objects_traced;
        while longest.measure(|| gc::step(std::time::Duration::ZERO)) {}
        let traced = (gc::stats().objects_traced - before) as usize;
        assert!(traced < 3 * LARGE + LARGE / 4, "{traced}");
    });
    assert!(longest.traced < LARGE + PAUSE_WORK, "{longest:?}");
}

/// A pass can take such a tree for garbage, and then searches it for components.
#[test]
fn a_huge_live_parent_whose_only_root_moves_among_its_children() {
    #[derive(Trace, Default)]
    struct Family(std::cell::RefCell<Vec<Slot<Family>>>);

    assert_short(with_short_pauses(|longest| {
        let parent = Gc::<Family>::default();
        let child = |_| slot(Gc::new(Family(vec![slot(parent.clone())].into())));
        parent.0.replace((0..LARGE).map(child).collect());
        let relative = |of: &Family, index: usize| of.0.borrow()[index].1.clone().unwrap();
        let (mut root, mut index) = (relative(&parent, 0), 0);
        drop(parent);
        gc::collect();
        for _ in 0..8 {
            longest.churn_through_a_pass(|| {
                index = (index * 75 + 74) % 65_537;
                let sibling = relative(root.0.borrow()[0].1.as_ref().unwrap(), index % LARGE);
                root = sibling;
            });
        }
    }));
}
