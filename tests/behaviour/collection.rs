//! What a collection frees, and what it keeps.

use crate::support::*;
use gc::{CollectionKind, Gc, Root, Trace};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

#[test]
fn keeps_a_rooted_pair_and_frees_loose_cycles() {
    let pair = Root::new(Gc::new((Gc::new(1), Gc::new(2))));
    let loose = HashSet::from([Gc::id(&ring(1)), Gc::id(&ring(1))]);
    let before = gc::stats();
    assert_eq!(before.live_objects, 5);

    let mut named = HashSet::new();
    let report = gc::collect_with(|id| assert!(named.insert(id)));
    assert_eq!(named, loose);
    assert_eq!(
        (report.kind, report.objects_freed),
        (CollectionKind::Full, 2)
    );
    assert_eq!(report.bytes_freed, 2 * NODE_BYTES);
    assert_eq!(
        (live(), gc::stats().live_bytes),
        (3, before.live_bytes - report.bytes_freed)
    );
    assert_eq!((*pair.0, *pair.1), (1, 2));
    assert_eq!(gc::collect().objects_freed, 0);
}

#[test]
fn reuses_freed_slots() {
    let round = || {
        (0..sized(2000, 10)).for_each(|_| drop(ring(2)));
        gc::collect();
        gc::stats().reserved_bytes
    };
    let first = round();
    assert!((0..10).all(|_| round() <= first));
}

#[test]
fn drops_the_shared_child_of_a_diamond_once() {
    with_each_collection(|collect| {
        let drops = Counter::default();
        let [top, left, right, child] = [(); 4].map(|()| drops.actor());
        link(&top.next, &left);
        link(&top.other, &right);
        link(&left.next, &child);
        link(&right.next, &child);
        link(&child.next, &top);
        drop((top, left, right, child));
        collect();
        assert_eq!((drops.get(), live()), (4, 0));
    });
}

#[test]
fn counts_millions_of_handles_to_one_object() {
    #[derive(Trace)]
    struct Hub(RefCell<Vec<Gc<Hub>>>);

    for (handles, collect) in [
        (sized(5_000_000, 200), (|| _ = gc::collect()) as fn()),
        (sized(1 << 19, 200), collect_in_slices),
    ] {
        let hub = Gc::new(Hub(RefCell::default()));
        hub.0.replace(vec![hub.clone(); handles]);
        drop(hub.clone());
        collect();
        assert_eq!(Gc::strong_count(&hub), handles + 1);
        drop(hub);
        collect();
        assert_eq!(live(), 0);
    }
}

#[test]
fn keeps_what_a_borrowed_cell_holds() {
    with_each_collection(|collect| {
        let [shared, exclusive, forgotten] = [(); 3].map(|()| ring(2));
        let reading = shared.next.borrow();
        let writing = exclusive.next.borrow_mut();
        std::mem::forget(forgotten.other.borrow_mut());
        drop(ring(3));
        collect();
        assert_eq!(live(), 6);
        assert_eq!(
            reading.as_ref().unwrap().value + writing.as_ref().unwrap().value,
            0
        );
    });
}

#[test]
fn a_handle_behind_a_forgotten_borrow_is_a_root_until_its_owner_drops() {
    let owner = ring(1);
    link(&owner.other, &ring(2));
    std::mem::forget(owner.other.borrow_mut());
    drop(owner);
    assert_eq!(gc::collect().objects_freed, 1);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn untraced_handles_are_roots_that_go_with_their_owner() {
    #[derive(Trace)]
    struct Owner {
        this: OnceCell<Gc<Owner>>,
        #[trace(skip)]
        skipped: Gc<Node>,
        #[trace(skip)]
        callback: Box<dyn Fn() -> usize>,
        #[trace(skip)]
        shared: Rc<Gc<Node>>,
    }

    let shared = Rc::new(ring(1));
    let [first, second] = [(); 2].map(|()| {
        let captured = ring(1);
        let callback = Box::new(move || captured.value);
        let owner = Owner {
            this: OnceCell::new(),
            skipped: ring(1),
            callback,
            shared: shared.clone(),
        };
        let owner = Gc::new(owner);
        owner.this.get_or_init(|| owner.clone());
        owner
    });
    drop((shared, first));
    assert_eq!([(); 2].map(|()| gc::collect().objects_freed), [1, 2]);
    assert_eq!(
        second.skipped.value + (second.callback)() + second.shared.value,
        0
    );
    drop(second);
    assert_eq!([(); 2].map(|()| gc::collect().objects_freed), [1, 3]);
}

#[test]
fn a_region_stops_at_a_root() {
    let root = Root::new(ring(sized(1000, 50)));
    let holder = ring(1);
    link(&holder.other, Root::as_gc(&root));
    gc::collect();
    drop((holder.clone(), Root::as_gc(&root).clone()));
    assert!(gc::collect().objects_traced < 10);
    drop((root, holder));
    assert_eq!(gc::collect().objects_freed, sized(1001, 51));
}

#[test]
fn places_values_of_any_size_and_alignment() {
    #[derive(Trace)]
    #[repr(align(4096))]
    struct Aligned(u8, Cell<Option<Gc<Aligned>>>);

    #[derive(Trace)]
    #[repr(align(4096))]
    struct AlignedNothing;

    let (first, second) = (Gc::new(()), Gc::new(()));
    assert!(!Gc::ptr_eq(&first, &second));
    assert_eq!(gc::stats().live_bytes, 32);
    assert_eq!(Gc::as_ptr(&Gc::new(AlignedNothing)).addr() % 4096, 0);
    assert!(
        [1_u128, 2, 3]
            .map(Gc::new)
            .iter()
            .all(|wide| Gc::as_ptr(wide).is_aligned())
    );

    let aligned = Gc::new(Aligned(7, Cell::new(None)));
    aligned.1.set(Some(aligned.clone()));
    assert_eq!((Gc::as_ptr(&aligned).addr() % 4096, aligned.0), (0, 7));
    drop(aligned);
    assert_eq!(gc::collect().bytes_freed, 16 + 4096);

    let large = std::thread::Builder::new().stack_size(64 << 20).spawn(|| {
        let large = Gc::new([9_u8; 1 << 20]);
        (large[(1 << 20) - 1], gc::stats().live_bytes)
    });
    assert_eq!(large.unwrap().join().unwrap(), (9, 16 + (1 << 20)));
}

#[test]
fn refuses_a_bad_configuration_whole() {
    let before = gc::configure(|config| *config);
    for factor in [0.0, 0.99, -1.0, f64::NAN] {
        let message = panic_message(|| {
            gc::configure(|config| (config.stress, config.growth_factor) = (true, factor));
        });
        assert_mentions(&message, &["growth_factor", "at least 1"]);
    }
    assert_mentions(
        &panic_message(|| gc::configure(|config| config.pause_work = 0)),
        &["pause_work"],
    );
    assert_eq!(gc::configure(|config| *config), before);
}

#[test]
fn works_at_the_extremes_of_each_setting() {
    let settings: [fn(&mut gc::Config); 5] = [
        |config| config.growth_factor = 1.0,
        |config| config.growth_factor = f64::INFINITY,
        |config| (config.young_bytes, config.pause_work) = (0, 1),
        |config| (config.young_bytes, config.pause_work) = (usize::MAX, usize::MAX),
        |config| config.max_bytes = Some(usize::MAX),
    ];
    for setting in settings {
        on_small_stack(move || {
            gc::configure(setting);
            let kept: Vec<_> = (0..sized(20_000, 20)).map(|_| ring(2)).step_by(2).collect();
            collect_in_slices();
            collect_in_slices();
            assert_eq!(live(), kept.len() * 2);
        });
    }
}

#[test]
fn stress_collects_at_every_allocation_unless_suspended() {
    gc::configure(|config| config.stress = true);
    drop(ring(2));
    let kept = node(0);
    assert_eq!((live(), gc::stats().full_collections), (1, 3));

    let (outer, inner) = (gc::suspend(), gc::suspend());
    drop(outer);
    drop((ring(2), ring(2)));
    assert_eq!(live(), 5);
    drop((inner, kept));
    drop(node(0));
    assert_eq!(live(), 0);
}

#[test]
fn the_hook_sees_every_pause_and_the_totals_agree() {
    gc::configure(|config| config.young_bytes /= sized(1, 32));
    let (reports, log) = shared();
    gc::set_collection_hook(move |report| {
        assert_eq!(gc::collect().objects_freed, 0);
        log.borrow_mut().push(*report);
    });
    (0..sized(20_000, 100)).for_each(|_| drop(ring(2)));
    gc::collect();
    let (stats, reports) = (gc::stats(), reports.borrow());
    assert!(stats.young_collections > 2);
    assert_eq!(stats.pauses, reports.len() as u64);
    assert_eq!(
        reports
            .iter()
            .map(|report| report.objects_freed)
            .sum::<usize>(),
        sized(40_000, 200)
    );
    assert_eq!(
        stats.total_pause,
        reports.iter().map(|report| report.duration).sum()
    );
    assert_eq!(
        Some(stats.longest_pause),
        reports.iter().map(|report| report.duration).max()
    );
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_same_program_collects_at_the_same_points() {
    let run = || {
        let (points, log) = shared();
        gc::set_collection_hook(move |report| {
            log.borrow_mut().push((
                report.kind,
                report.objects_freed,
                report.objects_traced,
                live(),
            ));
        });
        let mut table: Vec<_> = (0..10_000).map(|_| ring(2)).collect();
        (0..40_000).for_each(|turn| table[turn * 7919 % 10_000] = ring(2));
        points.take()
    };
    let [first, second] = [(); 2].map(|()| std::thread::spawn(run).join().unwrap());
    assert!(
        first
            .iter()
            .any(|point| point.0 == CollectionKind::Incremental)
    );
    assert_eq!(first, second);
}
