//! `Gc::new_cyclic_strong` and `Gc::with_slice`.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Closure, Gc, Trace, WithSlice, closure, unsize};
use std::cell::RefCell;
use std::fmt::Debug;

#[derive(Trace)]
struct Ring {
    number: usize,
    next: Gc<Ring>,
}

#[test]
fn a_cycle_made_with_no_cell_is_collected() {
    with_each_collection(|collect| {
        let first = Gc::new_cyclic_strong(|first: &Gc<Ring>| {
            let next = Gc::new(Ring {
                number: 2,
                next: first.clone(),
            });
            drop(next.clone());
            gc::collect();
            Ring { number: 1, next }
        });
        collect();
        assert_eq!([first.next.number, first.next.next.number], [2, 1]);
        drop(first);
        gc::collect();
        assert_eq!(live(), 0);

        drop(Gc::new_cyclic_strong(|this: &Gc<Ring>| Ring {
            number: 0,
            next: this.clone(),
        }));
        collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn its_handles_are_dead_until_the_call_returns() {
    let mut early = None;
    let five = Gc::new_cyclic_strong(|this: &Gc<u8>| {
        let weak = Gc::downgrade(this);
        assert!(Gc::try_deref(this).is_none() && weak.upgrade().is_none());
        assert_mentions(&panic_message(|| **this), &["dead Gc", "new_cyclic_strong"]);
        early = Some((this.clone(), weak));
        5
    });
    let (strong, weak) = early.unwrap();
    assert_eq!((*strong, weak.upgrade()), (5, Some(five)));
    drop(strong);
    assert_eq!(live(), 0);
}

#[test]
fn its_handles_stay_dead_if_it_panics() {
    let mut kept = None;
    let message = panic_message(|| {
        Gc::<Actor>::new_cyclic_strong(|this| {
            kept = Some(this.clone());
            panic!("half way")
        })
    });
    assert_eq!(message, "half way");
    gc::collect();
    let neighbour = actor(|_| {});
    let kept = kept.unwrap();
    assert!(Gc::try_deref(&kept).is_none() && !Gc::ptr_eq(&kept, &neighbour));
    drop((kept, neighbour));
    assert_eq!((live(), gc::stats().external_bytes), (0, 0));
}

#[test]
fn a_closure_may_capture_its_unborn_owner() {
    #[derive(Trace)]
    struct Factorial(Closure<dyn Fn(u32) -> u32>);

    let factorial = Gc::new_cyclic_strong(|this: &Gc<Factorial>| {
        Factorial(
            closure!([this = this.clone()] |n: u32| if n == 0 { 1 } else { n * this.0(n - 1) }),
        )
    });
    assert_eq!(factorial.0(5), 120);
    drop(factorial);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn an_unborn_object_counts_towards_the_limit() {
    gc::configure(|config| config.max_bytes = Some(3000));
    Gc::new_cyclic_strong(|_| {
        assert!(Gc::try_new([0_u8; 2000]).is_err());
        [0_u8; 2000]
    });
}

#[test]
fn a_cycle_through_a_header_or_an_item_is_collected() {
    type Slot = RefCell<Option<Gc<Row>>>;

    #[derive(Trace)]
    struct Row(Gc<WithSlice<Slot, [Slot]>>);

    with_each_collection(|collect| {
        for length in [0, 1, 3, if cfg!(miri) { 40 } else { 1000 }] {
            let cells = Gc::with_slice(Slot::default(), (0..length).map(|_| Slot::default()));
            assert_eq!((cells.slice.len(), live()), (length, 1));
            let last = cells.slice.last().unwrap_or(&cells.header);
            last.replace(Some(Gc::new(Row(cells.clone()))));
            drop(cells);
            collect();
            assert_eq!(live(), 0);
        }
    });
}

#[test]
fn takes_any_sizes_and_alignments() {
    #[derive(Trace, Clone, Copy, Debug, PartialEq)]
    #[repr(align(128))]
    struct Aligned(u8);

    fn check<H, T>(header: H, item: T)
    where
        H: Trace + Clone + Debug + PartialEq + 'static,
        T: Trace + Clone + Debug + PartialEq + 'static,
    {
        for length in [0, 1, 5, if cfg!(miri) { 2 } else { 300 }] {
            let items = vec![item.clone(); length];
            let made = Gc::with_slice(header.clone(), items.clone());
            drop(made.clone());
            gc::collect();
            assert_eq!((&made.header, &made.slice), (&header, &items[..]));
            assert_eq!(Gc::as_ptr(&made).addr() % align_of_val(&*made), 0);
        }
        assert_eq!(live(), 0);
    }

    check((), ());
    check(1_u8, 2_u64);
    check(1_u64, 2_u8);
    check(String::from("header"), 2_u8);
    check(1_u8, String::from("item"));
    check(String::from("header"), ());
    check(Aligned(1), String::from("item"));
    check(String::from("header"), Aligned(2));
}

#[test]
fn an_array_unsizes_to_the_same_type() {
    let from_array: Gc<WithSlice<char, [u8]>> = unsize!(Gc::new(WithSlice {
        header: 'a',
        slice: [1, 2]
    }));
    assert_eq!(from_array, Gc::with_slice('a', [1, 2]));
}

/// Says that it has `claimed` items, whatever it has.
struct Liar<I> {
    items: I,
    claimed: usize,
}

impl<I: Iterator> Iterator for Liar<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.items.next()
    }
}

impl<I: Iterator> ExactSizeIterator for Liar<I> {
    fn len(&self) -> usize {
        self.claimed
    }
}

#[test]
fn an_iterator_that_lies_gets_a_clear_panic_and_all_that_it_gave_drops() {
    let cases = [
        (5, 3, "`len` of 5, but gave fewer"),
        (2, 3, "`len` of 2, but gave more"),
        (0, 1, "`len` of 0, but gave more"),
        (usize::MAX, 0, "too large"),
        (isize::MAX as usize / size_of::<Actor>() - 1, 0, "too large"),
    ];
    for (claimed, taken, message) in cases {
        let drops = Counter::default();
        let counted = || {
            let drops = drops.clone();
            Actor::new(move |_| drops.bump())
        };
        let items = (0..3).map(|_| counted());
        let make = || Gc::with_slice(counted(), Liar { items, claimed });
        assert_mentions(&panic_message(make), &[message]);
        assert_eq!((drops.get(), live()), (1 + taken, 0));
    }
}

#[test]
fn an_iterator_may_collect_and_may_panic() {
    let drops = Counter::default();
    let items = (0..5).map(|index| {
        gc::collect();
        assert_eq!(drops.get(), 0);
        assert!(index < 3, "in next");
        join([drops.actor()])
    });
    assert_eq!(
        panic_message(|| Gc::with_slice(drops.actor(), items)),
        "in next"
    );
    gc::collect();
    assert_eq!((drops.get(), live()), (4, 0));
}

#[test]
fn an_iterator_may_panic_as_it_drops() {
    let drops = Counter::default();
    let bomb = Actor::new(|_| panic!("in drop"));
    let items = [drops.actor()]
        .into_iter()
        .inspect(move |_| _ = std::hint::black_box(&bomb));
    assert_eq!(
        panic_message(|| Gc::with_slice(drops.actor(), items)),
        "in drop"
    );
    assert_eq!((drops.get(), live()), (2, 0));
}

#[test]
fn items_drop_if_their_iterator_ends_early_and_then_panics() {
    struct Short(Option<Gc<Node>>);
    impl Iterator for Short {
        type Item = Gc<Node>;

        fn next(&mut self) -> Option<Gc<Node>> {
            self.0.take()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (3, Some(3))
        }
    }
    impl Drop for Short {
        fn drop(&mut self) {
            panic!("in the iterator");
        }
    }

    let collect = || Short(Some(node(1))).collect::<Gc<[_]>>();
    assert_eq!(
        (panic_message(collect).as_str(), live()),
        ("in the iterator", 0)
    );
}
