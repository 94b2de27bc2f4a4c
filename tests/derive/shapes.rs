//! Structs and enums of every form.

use crate::cycle::{Link, assert_leaf, assert_traced};
use gc::{Gc, Trace};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[test]
fn structs() {
    #[derive(Trace)]
    struct Unit;
    #[derive(Trace)]
    struct EmptyTuple();
    #[derive(Trace)]
    struct EmptyBraces {}
    #[derive(Trace)]
    struct Tuple(Link, u8, Link);
    #[derive(Trace)]
    struct Named {
        first: Link,
        text: String,
        last: Link,
    }

    assert_leaf((Unit, EmptyTuple(), EmptyBraces {}));
    assert_traced(|link| Tuple(link(), 1, link()));
    assert_traced(|link| Named {
        first: link(),
        text: "text".into(),
        last: link(),
    });
}

#[test]
fn enums() {
    #[derive(Trace)]
    enum Never {}
    #[derive(Trace)]
    #[repr(u8)]
    enum Mixed {
        Unit = 3,
        Tuple(u8, Link, Link) = 5,
        Named { link: Link } = 8,
    }

    assert_leaf((None::<Never>, Mixed::Unit));
    assert_traced(|link| Mixed::Tuple(1, link(), link()));
    assert_traced(|link| Mixed::Named { link: link() });
}

#[test]
fn const_generics_defaults_and_where_clauses() {
    #[derive(Trace)]
    struct Row<T = Link, const N: usize = 2>([T; N])
    where
        T: Ord;

    assert_traced::<Row>(|link| Row([link(), link()]));
    assert_traced(|link| Row([link()]));
}

#[test]
fn an_unsized_last_field() {
    #[derive(Trace)]
    struct Tail<T: ?Sized> {
        head: Link,
        tail: T,
    }

    assert_traced::<Box<Tail<[Link]>>>(|link| {
        Box::new(Tail {
            head: link(),
            tail: [link(), link()],
        })
    });
}

#[test]
fn raw_identifiers() {
    #[derive(Trace)]
    #[allow(non_camel_case_types)]
    enum r#enum {
        r#match { r#type: Link },
    }

    assert_traced(|link| r#enum::r#match { r#type: link() });
}

#[test]
fn cfg_on_fields_and_variants() {
    #[derive(Trace)]
    enum Configured {
        #[cfg(not(test))]
        Absent(Missing),
        Present(
            #[cfg(not(test))] Missing,
            #[cfg(test)] Link,
            #[cfg_attr(test, trace(skip))] crate::Opaque,
        ),
    }

    assert_traced(|link| Configured::Present(link(), crate::Opaque));
}

#[test]
fn deprecated_parts_give_no_warning() {
    #[derive(Trace)]
    enum Ageing {
        #[deprecated]
        Old {
            #[deprecated]
            link: Link,
        },
    }

    #[expect(deprecated)]
    assert_traced(|link| Ageing::Old { link: link() });
}

#[test]
fn a_type_may_be_destructured() {
    #[derive(Trace)]
    struct Pair(Gc<u8>, Gc<u8>);

    let Pair(left, right) = Gc::into_inner(Gc::new(Pair(Gc::new(1), Gc::new(2)))).unwrap();
    assert_eq!((*left, *right), (1, 2));
}

#[test]
fn a_generic_type_may_implement_drop_and_use_its_fields() {
    #[derive(Trace)]
    struct Pool(RefCell<Option<Gc<Pool>>>);
    #[derive(Trace)]
    struct Connection<T> {
        peer: RefCell<Option<Gc<Self>>>,
        pool: Gc<Pool>,
        saw_pool: Rc<Cell<bool>>,
        payload: T,
    }
    impl<T> Drop for Connection<T> {
        fn drop(&mut self) {
            self.saw_pool.set(self.pool.0.borrow().is_some());
        }
    }

    let saw_pool = Rc::new(Cell::new(false));
    let pool = Gc::new(Pool(RefCell::default()));
    pool.0.replace(Some(pool.clone()));
    let connection = Gc::new(Connection {
        peer: RefCell::default(),
        pool,
        saw_pool: saw_pool.clone(),
        payload: 1,
    });
    connection.peer.replace(Some(connection.clone()));
    drop(connection);
    assert_eq!(gc::collect().objects_freed, 2);
    assert!(saw_pool.get());
}

#[test]
fn a_packed_struct_of_copy_fields() {
    #[derive(Trace)]
    #[repr(C, packed)]
    struct Header<T>(u8, u64, T, *const u8, #[trace(skip)] String);

    crate::cycle::assert_leaf(Header(1, 2, [3_u32], std::ptr::null(), String::new()));
}
