//! Programs whose garbage is hard to keep up with.

use crate::memory::*;
use gc::{Gc, Root, Trace};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::rc::Rc;

#[derive(Trace, Default)]
struct Node {
    edges: RefCell<Vec<Gc<Node>>>,
    buffer: RefCell<Vec<u8>>,
}

fn cycle(also: impl IntoIterator<Item = Gc<Node>>) -> Gc<Node> {
    let node = Gc::<Node>::default();
    (node.edges).replace(also.into_iter().chain([node.clone()]).collect());
    node
}

/// A tree with parent pointers.
fn document(nodes: usize) -> Gc<Node> {
    let mut all = vec![Gc::<Node>::default()];
    for index in 0..nodes {
        let (parent, child) = (&all[index / 10], Gc::<Node>::default());
        parent.edges.borrow_mut().push(child.clone());
        child.edges.borrow_mut().push(parent.clone());
        all.push(child);
    }
    all.swap_remove(0)
}

/// The most memory in use, over a run in which the last `kept` cycles are.
fn peak(turns: usize, kept: usize, mut make: impl FnMut() -> Gc<Node>) -> usize {
    let mut recent = VecDeque::new();
    let turn = |_| {
        recent.push_back(make());
        recent.drain(..recent.len().saturating_sub(kept));
        in_use()
    };
    (0..turns).map(turn).max().unwrap()
}

#[test]
fn large_cycles_that_point_at_a_large_document() {
    let document = document(200_000);
    let live = in_use() + 5 * 8 * MIB;
    let peak = peak(300, 5, || {
        let cycle = cycle([document.clone()]);
        cycle.buffer.borrow_mut().reserve_exact(8 * MIB);
        cycle
    });
    assert!(peak < bound(live, 8 * MIB), "{peak}");
}

#[test]
fn large_cycles_that_are_made_behind_a_backlog_of_candidates() {
    let live_cycles = Vec::from_iter((0..200_000).map(|_| Gc::<Node>::default()));
    // In this order, the page that the next objects go to is in the middle of the backlog.
    for node in live_cycles[100_000..].iter().chain(&live_cycles[..100_000]) {
        node.edges.borrow_mut().push(node.clone());
        drop(node.clone());
    }
    let live = in_use();
    let peak = peak(100, 0, || {
        let cycle = cycle([]);
        cycle.buffer.borrow_mut().reserve_exact(8 * MIB);
        cycle
    });
    assert!(peak < live + 32 * 8 * MIB, "{peak}");
}

#[test]
fn frames_that_each_hold_many_cloned_handles() {
    const HANDLES: usize = 50_000;
    let sprites = Vec::from_iter((0..HANDLES).map(|_| Gc::<Node>::default()));
    let live = in_use();
    let peak = peak(150, 1, || cycle(sprites.iter().cloned()));
    assert!(peak < bound(live, HANDLES * size_of::<usize>()), "{peak}");
}

#[test]
fn large_buffers_after_many_small_cycles() {
    for small in [0, 50_000, 50_011] {
        let peak = on_new_heap(|| {
            (0..small).for_each(|_| drop(cycle([])));
            peak(500, 0, || {
                let cycle = cycle([]);
                cycle.buffer.borrow_mut().reserve_exact(MIB);
                cycle
            })
        });
        assert!(peak < 26 * MIB, "{peak} after {small}");
    }
}

#[test]
fn files_in_old_cycles_beside_much_live_data() {
    const IN_USE: usize = 200;

    struct Foreign(#[expect(dead_code)] File);

    #[derive(Trace)]
    struct Connection<F>(F, Rc<()>, RefCell<Option<Gc<Connection<F>>>>);

    fn most_open<F: Trace + 'static>(own: fn(File) -> F) -> usize {
        let _live = (
            document(20_000),
            Gc::new(Vec::<u8>::with_capacity(200 * MIB)),
        );
        let (exists, mut open) = (Rc::new(()), VecDeque::new());
        let turn = |_| {
            let file = File::open(env!("CARGO_MANIFEST_PATH")).unwrap();
            let connection = Gc::new(Connection(own(file), exists.clone(), None.into()));
            connection.2.replace(Some(connection.clone()));
            open.push_back(connection);
            open.iter().for_each(|connection| drop(connection.clone()));
            open.drain(..open.len().saturating_sub(IN_USE));
            Rc::strong_count(&exists) - 1
        };
        (0..2000).map(turn).max().unwrap()
    }

    assert!(on_new_heap(|| most_open(|file| file)) < 2 * IN_USE);
    assert!(on_new_heap(|| most_open(|file| gc::Untraced(Foreign(file)))) < 2 * IN_USE);
}

/// The count of its first object never falls below what a collection last saw, so no look is drawn to it.
#[test]
fn cycles_of_unknown_size_that_gain_handles_until_they_die() {
    #[derive(Trace, Default)]
    struct Window(gc::Untraced<Vec<u8>>, RefCell<Vec<Gc<Window>>>);

    let _document = document(20_000);
    let (live, mut open) = (in_use() + 10 * MIB, VecDeque::new());
    for _ in 0..600 {
        open.push_back(Gc::new(Window(
            Vec::with_capacity(MIB).into(),
            RefCell::default(),
        )));
        for window in &open {
            drop(window.clone());
            window.1.borrow_mut().push(window.clone());
        }
        open.drain(..open.len().saturating_sub(10));
        assert!(in_use() < bound(live, MIB), "{}", in_use());
    }
}

#[test]
fn a_live_graph_whose_only_root_moves_makes_no_long_pause() {
    const ROOMS: usize = 20_000;
    const PAUSE_WORK: usize = 1024;
    let walk = |mut seed: usize| {
        let mut random = |below: usize| {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            (seed >> 8) % below
        };
        gc::configure(|config| config.pause_work = PAUSE_WORK);
        let rooms = Vec::from_iter((0..ROOMS).map(|_| Gc::<Node>::default()));
        for (at, room) in rooms.iter().enumerate() {
            (room.edges).replace(vec![
                rooms[(at + 1) % ROOMS].clone(),
                rooms[random(ROOMS)].clone(),
            ]);
        }
        let mut here = rooms[0].clone();
        drop(rooms);
        gc::set_collection_hook(|report| {
            assert!(report.objects_traced < 4 * PAUSE_WORK as u64, "{report:?}");
        });
        while gc::stats().full_collections < 3 {
            let next = here.edges.borrow()[random(2)].clone();
            here = next;
            drop(Gc::new([0_u8; 4000]));
        }
        gc::remove_collection_hook();
    };
    (1..7).for_each(|seed| on_new_heap(|| walk(seed)));
}

#[test]
fn max_bytes_counts_buffers_whenever_they_are_filled() {
    for (is_late, bytes) in [(false, MIB), (true, MIB), (false, 1000), (true, 1000)] {
        let admitted = on_new_heap(|| {
            gc::configure(|config| config.max_bytes = Some(MIB));
            let make = |_| {
                let first = Vec::<u8>::with_capacity(if is_late { 0 } else { bytes });
                let object = Gc::try_new(RefCell::new(first)).ok()?;
                object.borrow_mut().reserve_exact(bytes);
                Some(object)
            };
            Vec::from_iter((0..10_000).map_while(make)).len()
        });
        assert!(
            (MIB / 2..2 * MIB).contains(&(admitted * bytes)),
            "{admitted} of {bytes}"
        );
    }
}

/// It would run for minutes if each root took time in the number of the others.
#[test]
fn one_object_with_many_roots_of_different_names() {
    let object = Gc::new(0);
    let root = |name: usize| Root::named(object.clone(), name.to_string());
    let mut roots = Vec::from_iter((0..100_000).map(root));
    roots.drain(..99_999);
    let snapshot = gc::inspect::snapshot();
    let names = snapshot.object(Gc::id(&object)).unwrap().roots();
    assert_eq!(
        Vec::from_iter(names.iter().map(|root| root.name.as_deref())),
        [Some("99999")]
    );
}
