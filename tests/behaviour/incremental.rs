//! Slices: what the program may do between them, and how much work each does.

use crate::support::*;
use gc::{CollectionKind, Gc, Weak};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

struct Scene {
    holder: Gc<Node>,
    weak_to_garbage: Weak<Node>,
    untouched_garbage: Weak<Node>,
    alone: Option<Gc<Node>>,
}

/// Does `action` between each two slices of a pass in turn. It returns the ring that it kept.
fn between_any_slices(action: fn(&mut Scene) -> Option<Gc<Node>>) {
    for slices in interruptions(12) {
        let pass_was_running = std::thread::spawn(move || {
            gc::configure(|config| (config.automatic, config.pause_work) = (false, 1));
            let holder = ring(2);
            link(&holder.other, &ring(3));
            let (weak_to_garbage, untouched_garbage) =
                (Gc::downgrade(&ring(3)), Gc::downgrade(&ring(4)));
            let alone = node(9);
            link(&alone.other, &ring(3));
            let mut scene = Scene {
                holder,
                weak_to_garbage,
                untouched_garbage,
                alone: Some(alone.clone()),
            };
            drop(alone);

            let running = (0..slices).all(|_| gc::step(Duration::ZERO));
            let kept = action(&mut scene);
            collect_in_slices();
            assert_eq!(scene.untouched_garbage.strong_count(), 0);
            if let Some(kept) = &kept {
                assert!(Gc::ptr_eq(
                    &follow(&follow(&follow(&kept.next).next).next),
                    kept
                ));
            }
            drop((scene, kept));
            collect_in_slices();
            assert_eq!(live(), 0, "after {slices} slices");
            running
        });
        if !pass_was_running.join().unwrap() {
            return assert!(slices > 20);
        }
    }
}

#[test]
fn a_handle_may_move_out_of_the_heap() {
    between_any_slices(|scene| scene.holder.other.take());
}

#[test]
fn a_handle_may_move_between_cells() {
    between_any_slices(|scene| {
        scene.holder.other.swap(&scene.alone.as_ref()?.other);
        scene.holder.other.swap(&follow(&scene.holder.next).other);
        None
    });
}

#[test]
fn the_last_outside_handle_may_drop() {
    between_any_slices(|scene| {
        scene.holder = node(0);
        None
    });
}

#[test]
fn a_weak_may_be_upgraded() {
    between_any_slices(|scene| scene.weak_to_garbage.upgrade());
}

#[test]
fn an_object_may_be_lent() {
    between_any_slices(|scene| {
        let lent = Gc::get_mut(scene.alone.as_mut()?).unwrap();
        collect_in_slices();
        lent.other.get_mut().take()
    });
}

#[test]
fn a_listed_object_may_be_unwrapped_or_freed() {
    between_any_slices(|scene| Gc::try_unwrap(scene.alone.take()?).unwrap().other.take());
    between_any_slices(|scene| scene.alone.take()?.other.take());
}

#[test]
fn other_collections_may_run() {
    between_any_slices(|scene| {
        gc::collect();
        scene.holder.other.take()
    });
    between_any_slices(|scene| {
        link(&ring(2).other, &scene.holder);
        assert!(gc::collect_young().objects_freed >= 2);
        scene.holder.other.take()
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore = "it catches a panic")]
fn a_guessed_component_that_has_split_is_swept_in_order() {
    for slices in interruptions(5).take_while(|&slices| slices < sized(150, 50)) {
        on_small_stack(move || {
            gc::configure(|config| (config.automatic, config.pause_work) = (false, 1));
            let read_other = |this: &Actor| {
                _ = this
                    .other
                    .borrow()
                    .as_ref()
                    .map(|other| other.next.borrow().is_some())
            };
            let (reader, read) = (join([actor(read_other)]), join([actor(|_| {})]));
            let go_between = actor(|_| {});
            link(&reader.other, &read);
            link(&read.other, &go_between);
            link(&go_between.next, &reader);
            let weak = Gc::downgrade(&read);
            drop((reader, read, go_between));

            // Until the cycle is cut, the reader's `Drop` panics.
            let outcome =
                std::panic::catch_unwind(|| (0..slices).all(|_| gc::step(Duration::ZERO)));
            if let (Ok(true), Some(read)) = (outcome, weak.upgrade()) {
                read.other.take();
                drop(read);
                collect_in_slices();
                collect_in_slices();
                assert_eq!(live(), 0);
            }
        });
    }
}

/// The most that an automatic pause traces and frees, while old cycles die beside a live graph.
fn largest_pause(live_objects: usize) -> (u64, usize) {
    let run = move || {
        let largest = Rc::new(Cell::new((0, 0)));
        let seen = largest.clone();
        gc::set_collection_hook(move |report| {
            assert_ne!(report.kind, CollectionKind::Full);
            let (traced, freed) = seen.get();
            seen.set((
                report.objects_traced.max(traced),
                report.objects_freed.max(freed),
            ));
        });
        let graph = ring(live_objects / 2);
        // A dead cycle that owns a long list, which is released by count.
        link(&ring(2).other, &list(live_objects / 2).0);
        let mut table = vec![None; live_objects / 4];
        let mut full_collections = None;
        for turn in 0.. {
            let cycle = ring(2);
            link(&cycle.other, &graph);
            let length = table.len();
            table[turn % length * 7919 % length] = Some(cycle);
            let ended = gc::stats().full_collections;
            if turn > table.len() && ended > *full_collections.get_or_insert(ended) {
                break;
            }
        }
        assert!(live() < live_objects * 2);
        gc::configure(|config| config.collect_at_exit = cfg!(gc_no_pages));
        largest.get()
    };
    std::thread::spawn(run).join().unwrap()
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_work_of_a_pause_does_not_depend_on_the_live_heap() {
    let bound = 2 * gc::Config::default().pause_work;
    for live_objects in [100_000, 1_000_000] {
        let (traced, freed) = largest_pause(live_objects);
        assert!(
            (1000..=bound as u64).contains(&traced),
            "{traced} traced with {live_objects}"
        );
        assert!(
            (100..=bound).contains(&freed),
            "{freed} freed with {live_objects}"
        );
    }
}

#[test]
fn a_live_graph_whose_one_root_keeps_moving_is_not_checked_in_one_pause() {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, sized(800, 8)));
    let holder = ring(1);
    holder.other.replace(Some(ring(sized(20_000, 200))));
    gc::set_collection_hook(|report| assert!(report.objects_traced < sized(1000, 20) as u64));
    // Counted as an edge, and then a root that no scan has seen.
    (0..20).for_each(|_| assert!(gc::step(Duration::ZERO)));
    let traced_before = gc::stats().objects_traced;
    while gc::stats().objects_traced < traced_before + sized(10_000, 100) as u64 {
        gc::step(Duration::ZERO);
    }
    let graph = holder.other.take().unwrap();
    collect_in_slices();
    assert_eq!(
        (graph.value, live()),
        (sized(19_999, 199), sized(20_001, 201))
    );
}

#[test]
fn step_does_a_whole_collection_if_it_has_the_time() {
    assert!(!gc::step(Duration::MAX));
    let _suspended = gc::suspend();
    (0..sized(10_000, 30)).for_each(|_| drop(ring(3)));
    assert!(!gc::step(Duration::MAX));
    assert_eq!(
        (live(), gc::stats().full_collections, gc::stats().pauses),
        (0, 1, 1)
    );
}

#[test]
fn a_handle_that_a_drop_makes_is_released_at_once_in_a_short_pause() {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, 1));
    let drops = Counter::default();
    let chain = (0..sized(200, 30)).fold(None, |next, _| {
        let actor = drops.actor_then(|_| {
            let before = live();
            drop(list(3));
            assert_eq!(live(), before);
        });
        actor.next.replace(next);
        Some(actor)
    });
    join([drops.actor()]).other.replace(chain);
    let mut most_at_once = 0;
    while drops.get() < sized(201, 31) {
        let before = drops.get();
        gc::step(Duration::ZERO);
        most_at_once = most_at_once.max(drops.get() - before);
    }
    assert!(most_at_once < 10, "{most_at_once}");
}

#[test]
fn a_component_that_outlived_its_sweep_is_later_released_in_short_pauses() {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, sized(256, 16)));
    let head = ring(sized(5000, 150));
    Gc::set_finalizer(&head, |head| Gc::set_finalizer(&head, drop));
    let weak = Gc::downgrade(&head);
    drop(head);
    collect_in_slices();

    let list = weak.upgrade().unwrap().next.take();
    // With no candidates left in it, the list can only be released from its head.
    gc::collect();
    ring(1).other.replace(list);
    let mut has_work = true;
    while has_work {
        let before = live();
        has_work = gc::step(Duration::ZERO);
        assert!(
            before - live() <= sized(256, 16),
            "{before} fell to {}",
            live()
        );
    }
    assert_eq!(live(), 0);
}

#[test]
fn what_one_pause_could_have_put_off_drops_at_once_when_a_later_one_drops_it_by_hand() {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, 1));
    let release_in_slices = |actors: Vec<Gc<Actor>>| {
        let chain = actors.into_iter().reduce(|next, actor| {
            actor.next.replace(Some(next));
            actor
        });
        gc::collect();
        join([actor(|_| {})]).other.replace(chain);
        collect_in_slices();
    };
    let drops = Counter::default();
    let survivors: Vec<_> = (0..sized(50, 20)).map(|_| drops.actor()).collect();
    let holder = |survivor| {
        let holder = actor(|_| {});
        link(&holder.other, survivor);
        holder
    };
    release_in_slices(survivors.iter().map(holder).collect());
    assert_eq!(drops.get(), 0);

    let dropper = |survivor| {
        let drops = drops.clone();
        actor(move |_| {
            let before = drops.get();
            drop(survivor);
            assert_eq!(drops.get(), before + 1);
        })
    };
    release_in_slices(survivors.into_iter().map(dropper).collect());
    assert_eq!((drops.get(), live()), (sized(50, 20), 0));
}

#[test]
fn a_dead_group_that_uses_most_of_a_slices_fuel_may_point_at_an_earlier_one() {
    #[derive(gc::Trace, Default)]
    struct Holder(std::cell::RefCell<Vec<Option<Gc<Holder>>>>);

    let point = |from: &Gc<Holder>, to: &Gc<Holder>| from.0.borrow_mut().push(Some(to.clone()));
    gc::configure(|config| (config.automatic, config.pause_work) = (false, 64));
    for gaps in (0..140).step_by(sized(7, 70)) {
        let [first, wide, kept, its_cycle] = [(); 4].map(|()| Gc::<Holder>::default());
        wide.0.borrow_mut().resize(gaps, None);
        for to in [&wide, &kept, &kept, &kept] {
            point(&first, to);
        }
        point(&wide, &wide);
        point(&wide, &first);
        point(&kept, &its_cycle);
        point(&its_cycle, &its_cycle);
        // These two move into the heap, so that they are no seeds.
        first.0.borrow_mut()[0] = Some(wide);
        kept.0.borrow_mut()[0] = Some(its_cycle);
        gc::collect();
        drop((first, kept.clone()));
        collect_in_slices();
        assert_eq!(live(), 2, "with {gaps} gaps");
        drop(kept);
        gc::collect();
    }
}
