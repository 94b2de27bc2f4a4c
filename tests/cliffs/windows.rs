//! A collection that is too long for one slice is traced through windows, and may change between them.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace};
use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};
use std::time::Duration;

/// A cycle of its own that also leads back to its owner. So each edge that is missed leaves garbage,
/// and each that is counted twice could free what lives.
#[derive(Trace)]
struct Item(Link<Item>, Gc<dyn Trace>);

trait Bag: Trace + Default + 'static {
    fn put(&mut self, key: usize, item: Gc<Item>);
    fn take_one(&mut self) -> Option<Gc<Item>>;
}

impl Bag for Vec<Gc<Item>> {
    fn put(&mut self, _: usize, item: Gc<Item>) {
        self.insert(0, item);
    }

    fn take_one(&mut self) -> Option<Gc<Item>> {
        (!self.is_empty()).then(|| self.remove(self.len() / 3))
    }
}

macro_rules! queues {
    ($($queue:ident),+) => {$(
        impl Bag for $queue<Gc<Item>> {
            fn put(&mut self, key: usize, item: Gc<Item>) {
                match key % 2 {
                    0 => self.push_front(item),
                    _ => self.push_back(item),
                }
            }

            fn take_one(&mut self) -> Option<Gc<Item>> {
                self.pop_front()
            }
        }
    )+};
}

queues!(VecDeque, LinkedList);

macro_rules! maps {
    ($($map:ident),+) => {$(
        impl Bag for $map<usize, Gc<Item>> {
            fn put(&mut self, key: usize, item: Gc<Item>) {
                self.insert(key, item);
            }

            fn take_one(&mut self) -> Option<Gc<Item>> {
                self.remove(&self.keys().copied().min()?)
            }
        }
    )+};
}

maps!(HashMap, BTreeMap);

/// One more level of collections, with handles before, between and after them.
#[derive(Trace, Default)]
struct Nested<B>(Option<Gc<Item>>, Vec<B>, Option<Gc<Item>>, Box<B>);

impl<B: Bag> Bag for Nested<B> {
    fn put(&mut self, key: usize, item: Gc<Item>) {
        self.1.resize_with(2, B::default);
        match (&mut self.0, &mut self.2, key % 3) {
            (free @ None, ..) | (_, free @ None, _) => *free = Some(item),
            (.., 2) => self.3.put(key / 3, item),
            (.., index) => self.1[index].put(key / 3, item),
        }
    }

    fn take_one(&mut self) -> Option<Gc<Item>> {
        self.1.reverse();
        self.1.iter_mut().find_map(B::take_one)
    }
}

fn add<B: Bag>(owner: &Gc<Looped<B>>, key: usize) {
    let item = Gc::new(Item(None.into(), gc::unsize!(owner.clone() => dyn Trace)));
    link(&item.0, &item);
    owner.contents.borrow_mut().put(key, item);
}

fn filled<B: Bag>(length: usize) -> Gc<Looped<B>> {
    let owner = looped(B::default());
    (0..length).for_each(|key| add(&owner, key));
    owner
}

fn set_pause_work(pause_work: usize) {
    gc::configure(|config| (config.automatic, config.pause_work) = (false, pause_work));
}

fn one_pass_is_exact<B: Bag>() {
    for pause_work in [8, 64] {
        set_pause_work(pause_work);
        for length in (0..=10).chain(30..=34).chain([65, 300]) {
            let owner = filled::<B>(length);
            collect_in_slices();
            assert_eq!(live(), length + 1);
            drop(owner);
            collect_in_slices();
            assert_eq!(live(), 0, "of {length}, with {pause_work}");
        }
    }
}

fn changes_between_slices_lose_nothing<B: Bag>() {
    const LENGTH: usize = 60;
    set_pause_work(16);
    for (period, removed, added) in [
        (1, 1, 1),
        (7, 3, 0),
        (5, 0, 2),
        (23, LENGTH, LENGTH),
        (41, LENGTH, 0),
    ] {
        let (owner, bystander) = (filled::<B>(LENGTH), Gc::downgrade(&ring(3)));
        let (mut taken, mut keys) = (Vec::new(), LENGTH..);
        for slice in 1.. {
            if !gc::step(Duration::ZERO) {
                break;
            }
            if slice % period == 0 && slice < 200 {
                taken.extend((0..removed).map_while(|_| owner.contents.borrow_mut().take_one()));
                keys.by_ref().take(added).for_each(|key| add(&owner, key));
            }
        }
        assert_eq!((bystander.strong_count(), live()), (0, keys.start + 1));
        drop((owner, taken));
        collect_in_slices();
        assert_eq!(live(), 0, "every {period} slices");
    }
}

macro_rules! cases {
    ($($name:ident: $bag:ty,)+) => {$(
        #[test]
        fn $name() {
            one_pass_is_exact::<$bag>();
            changes_between_slices_lose_nothing::<$bag>();
        }
    )+};
}

type Items = Vec<Gc<Item>>;

// A cursor points four collections deep.
cases! {
    a_vec: Items,
    a_deque: VecDeque<Gc<Item>>,
    a_linked_list: LinkedList<Gc<Item>>,
    a_hash_map: HashMap<usize, Gc<Item>>,
    a_btree_map: BTreeMap<usize, Gc<Item>>,
    two_levels: Nested<BTreeMap<usize, Gc<Item>>>,
    four_levels: Nested<Nested<Nested<Items>>>,
    five_levels: Nested<Nested<Nested<Nested<Items>>>>,
}

#[test]
fn a_pass_walks_a_tree_of_boxes_a_few_times() {
    #[derive(Trace)]
    enum Expression {
        Pair(Box<Expression>, Box<Expression>),
        Call(Meter, Vec<Gc<u8>>),
    }

    fn tree(depth: u32, argument: &Gc<u8>) -> Expression {
        let half = || Box::new(tree(depth - 1, argument));
        match depth {
            0 => Expression::Call(Meter, vec![argument.clone(); 4]),
            _ => Expression::Pair(half(), half()),
        }
    }

    gc::configure(|config| config.automatic = false);
    let walks = [13, 15].map(|depth| {
        let program = Gc::new(tree(depth, &Gc::new(0)));
        drop(program.clone());
        let before = walked();
        while gc::step(std::time::Duration::ZERO) {}
        (walked() - before) >> depth
    });
    assert!(walks.iter().all(|&walks| walks <= 8), "{walks:?} walks");
}
