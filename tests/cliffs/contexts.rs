//! Many objects point at one large container, in which there is no handle to find.

use crate::meter::*;
use gc::{Gc, Trace};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};

const SIZE: usize = 30_000;

#[derive(Trace)]
struct Task<C>(Gc<RefCell<C>>, [usize; 8]);

/// Piles up a task for each element of the context.
#[track_caller]
fn assert_linear<C: Trace + 'static>(context: fn() -> C) {
    const MOST: usize = 16 * SIZE;
    let walked = on_new_heap(|| {
        let context = Gc::new(RefCell::new(context()));
        let task = |_| touched(Gc::new(Task(touched(context.clone()), [0; 8])));
        let tasks = (0..SIZE).map(task).take_while(|_| walked() < MOST);
        let _tasks: Vec<_> = tasks.collect();
        walked()
    });
    assert!(walked < MOST, "{walked}");
}

fn vacant<C: FromIterator<Slot>>(length: usize) -> C {
    (0..length).map(|_| Slot::default()).collect()
}

fn keyed<V, C: FromIterator<(usize, V)>>(value: fn() -> V) -> C {
    (0..SIZE).map(|key| (key, value())).collect()
}

#[test]
fn a_sequence_whose_elements_could_hold_handles() {
    assert_linear(|| vacant::<Vec<_>>(SIZE));
    assert_linear(|| vacant::<Box<[_]>>(SIZE));
    assert_linear(|| vacant::<VecDeque<_>>(SIZE));
    assert_linear(|| vacant::<LinkedList<_>>(SIZE));
}

#[test]
fn a_map_whose_values_could_hold_handles() {
    assert_linear(|| keyed::<Slot, HashMap<_, _>>(Slot::default));
    assert_linear(|| keyed::<Slot, BTreeMap<_, _>>(Slot::default));
}

#[test]
fn short_collections_inside_one_another() {
    assert_linear(|| vec![vec![vacant::<Vec<_>>(30); 30]; SIZE / 900]);
}

#[test]
fn a_tree_whose_first_elements_understate_its_buffers() {
    #[derive(Trace)]
    struct Tree(Slot, Vec<Tree>);

    fn tree(depth: u32) -> Tree {
        let children = (0..depth.min(1) * 2).map(|_| tree(depth - 1));
        Tree(Slot::default(), children.collect())
    }

    assert_linear(|| tree(SIZE.ilog2()));
}

#[test]
fn a_sequence_whose_first_element_overstates_its_buffers() {
    assert_linear(|| {
        let mut values: Vec<(Slot, String)> = vec![Default::default(); SIZE];
        values[0].1.reserve(64 << 10);
        values
    });
}

#[test]
fn a_container_whose_type_can_hold_no_handle() {
    assert_linear(|| vec![(Meter, String::from("text")); SIZE]);
    assert_linear(|| keyed::<_, HashMap<_, _>>(|| (Meter, String::from("text"))));
}

#[test]
fn a_table_that_is_nearly_all_empty_slots_is_seldom_searched() {
    let walked = on_new_heap(|| {
        let mut table = HashMap::<usize, Slot>::with_capacity(1 << 20);
        table.insert(0, Slot::default());
        let context = Gc::new(RefCell::new(table));
        let task = |_| touched(Gc::new(Task(touched(context.clone()), [0; 8])));
        let _tasks: Vec<_> = (0..SIZE).map(task).collect();
        walked()
    });
    assert!(walked < 16, "{walked}");
}
