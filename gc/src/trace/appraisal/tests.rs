#![allow(dead_code, reason = "the fields are there to be appraised")]

use super::Shape::{Acyclic, Frozen, Mutable, Plain, Store};
use super::{Shape, appraise};
use crate::{Gc, Trace, Tracer, Untraced, Weak, WeakMap};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Mutex;

struct Foreign(String);

#[derive(crate::Trace, Default)]
#[trace(crate = crate)]
struct Record {
    name: String,
    tags: Vec<(u8, String)>,
    visits: Cell<usize>,
}

#[derive(crate::Trace)]
#[trace(crate = crate)]
enum Term {
    Number(f64),
    Text(Gc<str>),
    List(Vec<Term>),
    Slot(RefCell<Option<Gc<Term>>>),
}

struct ByHand<T>(T);

// SAFETY: it reports nothing.
unsafe impl<T> Trace for ByHand<T> {
    fn trace(&self, _: &mut Tracer) {
        panic!("an appraisal ran a user's code");
    }
}

fn shape(value: impl Trace) -> Shape {
    appraise(&value).shape()
}

fn leaf() -> Gc<str> {
    Gc::from("leaf")
}

fn texts(count: usize) -> Vec<String> {
    (0..count).map(|_| String::with_capacity(100)).collect()
}

#[test]
fn a_type_that_holds_no_handle_is_plain() {
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Wrapper(Foreign, #[trace(skip)] Gc<str>);

    let shapes = [
        shape(String::new()),
        shape(vec![0.5; 1000]),
        shape(texts(64)),
        shape(Record::default()),
        shape(vec![Record::default()]),
        shape(Box::new(Record::default())),
        shape((Rc::<str>::from(""), Weak::<u8>::new())),
        shape(Wrapper(Foreign(String::new()), leaf())),
    ];
    assert_eq!(shapes, [Plain; 8]);
}

#[test]
fn buffers_that_can_grow_or_were_not_seen_make_a_store() {
    let shapes = [
        shape(RefCell::new(String::new())),
        shape(RefCell::new(Record::default())),
        shape(Cell::new(None::<Vec<u8>>)),
        shape(Mutex::new(Vec::<u8>::new())),
        shape(OnceCell::<String>::new()),
        shape(texts(65)),
        shape(ByHand(String::new())),
    ];
    assert_eq!(shapes, [Store; 7]);
}

#[test]
fn fixed_handles_to_leaves_are_frozen() {
    let shapes = [
        shape(leaf()),
        shape(None::<Gc<Term>>),
        shape(Term::Number(1.0)),
        shape(Term::List(vec![Term::Text(leaf())])),
        shape((leaf(), Cell::new(0_usize), String::new())),
        shape(vec![leaf(); 64]),
        shape(HashMap::from([(1, leaf())])),
        shape(Box::new(leaf()) as Box<dyn Trace>),
        shape(Box::new(1) as Box<dyn Trace>),
    ];
    assert_eq!(shapes, [Frozen; 9]);
}

#[test]
fn whatever_could_come_to_be_on_a_cycle_is_mutable() {
    let slot = || Term::Slot(RefCell::new(None));
    let chain = (0..65).fold(Box::new(()) as Box<dyn Trace>, |rest, _| Box::new(rest));
    let shapes = [
        shape(slot()),
        shape(Gc::new(slot())),
        shape(Term::List(vec![Term::Number(1.0), slot()])),
        shape(Cell::new(leaf())),
        shape(OnceCell::<Gc<str>>::new()),
        shape(Mutex::new(Vec::<Gc<str>>::new())),
        shape(RefCell::new(Term::Number(1.0))),
        shape(RefCell::new(Box::new(1) as Box<dyn Trace>)),
        shape((leaf(), RefCell::new(String::new()))),
        shape(vec![leaf(); 65]),
        shape(chain),
        shape(WeakMap::<u8, u8>::new()),
        shape(ByHand(leaf())),
    ];
    assert_eq!(shapes, [Mutable; 13]);
}

#[test]
fn a_handle_to_an_object_with_no_value_yet_is_not_frozen() {
    Gc::<u8>::new_cyclic_strong(|this| {
        assert_eq!(shape(this.clone()), Mutable);
        0
    });
}

#[test]
fn acyclic_covers_cells_and_boxes_of_the_type_alone() {
    #[derive(crate::Trace, Default)]
    #[trace(acyclic, crate = crate)]
    struct Marked(RefCell<Option<Gc<Term>>>);

    #[derive(crate::Trace)]
    #[trace(acyclic, crate = crate)]
    struct Tag;
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Tagged(RefCell<Option<Gc<Term>>>, Tag);

    assert_eq!(shape(Tagged(RefCell::default(), Tag)), Mutable);
    assert_eq!(shape(RefCell::new(Box::<Marked>::default())), Acyclic);
    assert_eq!(shape((Marked::default(),)), Mutable);
    assert_eq!(shape(vec![Marked::default()]), Mutable);
    assert_eq!(shape(Box::<Marked>::default() as Box<dyn Trace>), Mutable);
}

#[test]
fn buffers_are_added_up_and_a_long_collection_is_estimated() {
    let bytes = |texts: Vec<String>| appraise(&texts).owned_bytes - size_of_val(&*texts);
    assert_eq!([bytes(texts(3)), bytes(texts(200))], [300, 20_000]);

    let mut uneven = texts(200);
    uneven[1] = String::with_capacity(100_000);
    assert_eq!(bytes(uneven), 100_000 + 199 * 100);
}

#[test]
fn what_may_drop_unseen_is_opaque() {
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    enum Part {
        Seen(Record, #[trace(skip)] *const u8),
        Foreign(Foreign),
        Skipped(#[trace(skip)] String),
        Guarded(Guard),
    }
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {}
    }
    fn is_opaque(value: impl Trace) -> bool {
        appraise(&value).is_opaque
    }

    assert!(!is_opaque(Part::Seen(Record::default(), std::ptr::null())));
    assert!(!is_opaque((texts(100), leaf(), Untraced(1))));
    assert!(is_opaque(Part::Foreign(Foreign(String::new()))));
    assert!(is_opaque(Part::Skipped(String::new())));
    assert!(is_opaque(vec![Box::new(Part::Guarded(Guard))]));
    assert!(is_opaque(Untraced(String::new())));
    assert!(is_opaque(ByHand(String::new())) && !is_opaque(ByHand(0)));
    assert!(super::Facts::of::<std::fs::File>().has(super::Facts::OPAQUE));
}

#[test]
fn a_once_closure_is_appraised_by_its_captures() {
    let (text, number, unlisted) = (leaf(), 1, String::new());
    let seen = appraise(&crate::once!([text], || text.len() + number));
    assert_eq!(
        (seen.shape(), seen.owned_bytes, seen.is_opaque),
        (Frozen, 3 * size_of::<usize>(), false)
    );
    assert!(appraise(&crate::once!([], || unlisted)).is_opaque);
}
