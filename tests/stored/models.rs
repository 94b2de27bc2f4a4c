//! The types that several tests store. The fixtures hold a [`library`], so it must not change.

use gc::{Gc, Trace, Weak};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Trace, Serialize, Deserialize, Debug)]
pub struct Node(pub u32, pub RefCell<Option<Gc<Node>>>);

pub fn chain(length: u32, closed: bool) -> Gc<Node> {
    let tail = Gc::new(Node(0, None.into()));
    let head = (1..length).fold(tail.clone(), |next, value| {
        Gc::new(Node(value, Some(next).into()))
    });
    tail.1.replace(closed.then(|| head.clone()));
    head
}

#[derive(Trace, Serialize, Deserialize)]
pub struct Library {
    pub name: Gc<str>,
    pub path: Gc<Path>,
    pub books: RefCell<Gc<[Gc<Book>]>>,
    pub loans: BTreeMap<Gc<str>, Gc<u32>>,
    pub floors: BTreeMap<i8, bool>,
    pub demolished: Weak<Library>,
}

#[derive(Trace, Serialize, Deserialize)]
pub struct Book {
    pub title: Gc<str>,
    pub library: Weak<Library>,
    pub cites: RefCell<Vec<Gc<Book>>>,
    pub cover: Gc<[u8]>,
    pub copies: Gc<u32>,
    pub marks: Vec<Mark>,
    pub pages: Option<Pages>,
}

#[derive(Trace, Serialize, Deserialize)]
pub struct Pages(Vec<u16>);

#[derive(Trace, Serialize, Deserialize)]
pub struct Span(u8, u8);

#[derive(Trace, Serialize, Deserialize)]
pub enum Mark {
    New,
    Shelf(char),
    Torn(Span),
    Size(f32, f64),
    Lent { to: Gc<str>, days: i64 },
}

/// A graph with cycles, sharing, slices, strings, `Weak`s and each kind of variant.
pub fn library() -> Gc<Library> {
    let (name, reader): (Gc<str>, Gc<str>) = ("Bodley: \"old\" é".into(), "0:Ada".into());
    let (copies, cover): (_, Gc<[u8]>) = (Gc::new(3), [0, 255].into());
    let library = Gc::new(Library {
        name: name.clone(),
        path: Path::new("a/b").into(),
        books: RefCell::new([].into()),
        loans: [(reader.clone(), copies.clone())].into(),
        floors: [(-1, true), (2, false)].into(),
        demolished: Weak::new(),
    });
    let book = |title, marks, pages| {
        Gc::new(Book {
            title,
            library: Gc::downgrade(&library),
            cites: RefCell::default(),
            cover: cover.clone(),
            copies: copies.clone(),
            marks,
            pages,
        })
    };
    let marks = vec![
        Mark::New,
        Mark::Shelf('ß'),
        Mark::Torn(Span(1, 2)),
        Mark::Size(0.1, -2.5),
        Mark::Lent {
            to: reader,
            days: -7,
        },
    ];
    let (first, second) = (
        book(name, marks, Some(Pages(vec![300]))),
        book("".into(), vec![], None),
    );
    first.cites.replace(vec![second.clone(), first.clone()]);
    second.cites.replace(vec![first.clone()]);
    library.books.replace([first, second].into());
    library
}

/// Checks a copy of [`library`] without the help of the writer.
pub fn assert_is_library(library: &Gc<Library>) {
    let books = library.books.borrow();
    let [first, second] = &books[..] else {
        panic!("there are two books")
    };
    assert_eq!(
        (&*library.name, &*first.cover),
        ("Bodley: \"old\" é", &[0, 255][..])
    );
    assert!(Gc::ptr_eq(&first.title, &library.name) && Gc::ptr_eq(&first.cover, &second.cover));
    assert!(Gc::ptr_eq(&first.copies, &library.loans["0:Ada"]) && *second.copies == 3);
    assert!(Gc::ptr_eq(&second.cites.borrow()[0], first));
    assert!(Gc::ptr_eq(&second.library.upgrade().unwrap(), library));
    assert!(library.demolished.upgrade().is_none());
}

/// A level of nesting in MessagePack, with a `Some` and a newtype around it.
#[derive(Trace, Serialize, Deserialize)]
pub struct Boxes {
    pub inner: Inner,
}

#[derive(Trace, Serialize, Deserialize)]
pub struct Inner(pub Option<Box<Boxes>>);

/// Has a type compared and hashed by one thing that it holds or reaches.
macro_rules! keyed_by {
    ($type:ty, |$this:ident| $key:expr) => {
        impl Ord for $type {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                let key = |$this: &Self| $key;
                key(self).cmp(&key(other))
            }
        }

        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                let $this = self;
                $key.hash(hasher);
            }
        }
    };
}

pub(crate) use keyed_by;
