//! Strings, slices and trait objects.

use crate::support::*;
use gc::{Gc, Trace, Weak, unsize};
use std::any::Any;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, OsStr};
use std::path::Path;
use std::rc::Rc;

trait Shape: Trace {
    fn sides(&self) -> usize;
    fn attach(&self, other: Gc<dyn Shape>);
}

#[derive(Trace, Default)]
#[repr(align(64))]
struct Square(Cell<Option<Gc<dyn Shape>>>);

impl Shape for Square {
    fn sides(&self) -> usize {
        4
    }

    fn attach(&self, other: Gc<dyn Shape>) {
        self.0.set(Some(other));
    }
}

#[test]
fn a_trait_object_is_traced_and_downcast_however_it_was_made() {
    let boxed: Box<dyn Shape> = Box::new(Square::default());
    for shape in [
        unsize!(Gc::new(Square::default()) => dyn Shape),
        Gc::from(boxed),
    ] {
        shape.attach(shape.clone());
        assert_eq!(shape.sides(), 4);
        let Err(shape) = shape.downcast::<u8>() else {
            panic!("it is no u8")
        };
        assert!(Gc::as_ptr(&shape.downcast::<Square>().ok().unwrap()).is_aligned());
        assert_eq!(gc::collect().objects_freed, 1);
    }
}

#[test]
fn cells_boxes_and_weaks_unsize_too() {
    let cell = Gc::new(RefCell::new(Square::default()));
    let weak = unsize!(Gc::downgrade(&cell) => RefCell<dyn Shape>);
    let cell = unsize!(cell => RefCell<dyn Shape>);
    assert_eq!(weak.upgrade().unwrap().borrow_mut().sides(), 4);
    assert!(cell.downcast::<RefCell<Square>>().is_ok());
    assert!(unsize!(Weak::<[u8; 2]>::new() => [u8]).upgrade().is_none());

    let inner = unsize!(Gc::new(Square::default()) => dyn Shape);
    let boxed: Box<dyn Shape> = Box::new(Square(Cell::new(Some(inner))));
    let holder = Gc::new(boxed);
    assert_eq!(
        gc::inspect::snapshot()
            .object(Gc::id(&holder))
            .unwrap()
            .edges()
            .len(),
        1
    );
}

#[derive(Trace, Clone, Default)]
struct Item(RefCell<Option<Gc<[Item]>>>);

#[test]
fn a_slice_is_one_object_that_is_traced_and_dropped() {
    manual();
    for length in [1, 3, 1000] {
        let items = vec![Item::default(); length];
        let slices: [Gc<[Item]>; 5] = [
            Gc::from(&items[..]),
            items.iter().filter(|_| true).cloned().collect(),
            Gc::from(items.clone().into_boxed_slice()),
            Gc::from(Cow::Borrowed(&items[..])),
            Gc::from(items),
        ];
        for slice in slices {
            assert_eq!(slice.len(), length);
            slice[length - 1].0.replace(Some(slice.clone()));
        }
        assert_eq!(gc::collect().objects_freed, 5);
    }
}

#[test]
fn zero_sized_items_are_each_dropped() {
    thread_local!(static DROPS: Cell<usize> = const { Cell::new(0) });

    #[derive(Trace)]
    struct Nothing;

    impl Drop for Nothing {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
        }
    }

    let nothings: Gc<[Nothing]> = (0..7).map(|_| Nothing).collect();
    let holder = Gc::new((nothings, RefCell::new(None::<Gc<dyn Any>>)));
    holder.1.replace(Some(unsize!(holder.clone() => dyn Any)));
    drop(holder);
    assert_eq!((gc::collect().objects_freed, DROPS.get()), (2, 7));
}

#[test]
fn strings_and_arrays_convert_as_for_rc() {
    assert_eq!(
        (&*Gc::<str>::from(String::from("é")), &*Gc::<str>::default()),
        ("é", "")
    );
    assert_eq!(
        *Gc::<[u8]>::from(Gc::<str>::from(Box::<str>::from("ab"))),
        *b"ab"
    );
    assert_eq!(
        (&*Gc::<CStr>::from(c"c".to_owned()), &*Gc::<CStr>::default()),
        (c"c", c"")
    );
    assert_eq!(&*Gc::<Path>::from(Path::new("a/b")), Path::new("a/b"));
    assert_eq!(&*Gc::<OsStr>::from(Cow::Borrowed(OsStr::new("os"))), "os");
    assert!(Gc::<[Item]>::default().is_empty());

    let slice = Gc::<[String]>::from(vec![String::from("a"); 2]);
    let slice = Gc::<[String; 3]>::try_from(slice).unwrap_err();
    let array = Gc::<[String; 2]>::try_from(slice).unwrap();
    assert_eq!(
        *unsize!(array => dyn Any).downcast::<[String; 2]>().unwrap(),
        ["a", "a"]
    );
}

#[test]
fn make_mut_works_on_slices_and_strings() {
    let mut words = Gc::<[String]>::from([String::from("a")]);
    let (shared, weak) = (words.clone(), Gc::downgrade(&words));
    Gc::make_mut(&mut words)[0].push('b');
    let weak_to_new = Gc::downgrade(&words);
    Gc::make_mut(&mut words)[0].push('c');
    assert_eq!(
        (
            &*words[0],
            &*shared[0],
            weak.strong_count(),
            weak_to_new.strong_count()
        ),
        ("abc", "a", 1, 0)
    );

    let mut text = Gc::<str>::from("text");
    Gc::make_mut(&mut text).make_ascii_uppercase();
    assert_eq!(&*text, "TEXT");
}

#[test]
fn a_panic_while_a_slice_is_built_leaks_nothing() {
    #[derive(Trace)]
    struct Touchy(Rc<()>, Gc<Node>);

    impl Clone for Touchy {
        fn clone(&self) -> Self {
            gc::collect();
            assert!(self.1.value < 2, "third clone");
            Touchy(self.0.clone(), self.1.clone())
        }
    }

    let alive = Rc::new(());
    let items: Vec<_> = (0..4)
        .map(|value| Touchy(alive.clone(), node(value)))
        .collect();
    assert_eq!(
        panic_message(|| Gc::<[Touchy]>::from(&items[..])),
        "third clone"
    );
    assert_eq!(
        panic_message(|| items.iter().cloned().collect::<Gc<[Touchy]>>()),
        "third clone"
    );
    assert_eq!((Rc::strong_count(&alive), live()), (5, 4));
}

#[test]
fn an_iterator_may_lie_about_its_length() {
    struct Liar(std::ops::Range<usize>, usize);

    impl Iterator for Liar {
        type Item = Gc<Node>;

        fn next(&mut self) -> Option<Gc<Node>> {
            self.0.next().map(node)
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }

    for claimed in [0, 2, 50] {
        let slice: Gc<[_]> = Liar(0..5, claimed).collect();
        assert_eq!((slice.len(), slice[4].value, live()), (5, 4, 6));
    }
    let too_large = panic_message(|| Liar(0..5, usize::MAX / 4).collect::<Gc<[_]>>());
    assert_mentions(&too_large, &["too large"]);
}
