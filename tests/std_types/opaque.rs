//! Iterators, lazy cells and trait objects.

use crate::cycle::{Link, assert_leaf, assert_traced, assert_untraced};
use gc::Gc;
use std::any::Any;
use std::cell::{LazyCell, RefCell};
use std::error::Error;
use std::io::{self, Write};
use std::sync::LazyLock;

#[test]
fn an_owning_iterator_reports_what_is_left() {
    assert_traced(|link| {
        let mut rest = vec![None, Some(link()), Some(link())].into_iter();
        rest.next();
        (rest, [link()].into_iter())
    });
}

#[test]
fn an_owning_iterator_does_not_report_what_it_gave_out() {
    assert_traced(|link| {
        let mut rest = vec![link(), link()].into_iter();
        (rest.next(), rest)
    });
}

#[test]
fn those_that_cannot_show_their_contents_are_send() {
    assert_leaf(vec![String::new()].into_iter().peekable());
    assert_leaf(Box::new(1) as Box<dyn Any + Send>);
    assert_leaf(Box::new(io::sink()) as Box<dyn Write + Send>);
    assert_leaf(Err::<Link, _>(Box::<dyn Error + Send + Sync>::from(
        "failed",
    )));
}

#[test]
fn a_lazy_value_is_reported_where_std_can_show_it() {
    let forced = |link: &dyn Fn() -> Link| {
        thread_local!(static LINKS: RefCell<Vec<Link>> = const { RefCell::new(Vec::new()) });
        LINKS.set(vec![link(), link()]);
        let next = || LINKS.with_borrow_mut(Vec::pop);
        let lazy = (LazyCell::new(next), LazyLock::new(next));
        let _forced = (&*lazy.0, &*lazy.1);
        lazy
    };
    if rustversion::cfg!(since(1.94)) {
        assert_traced(forced);
    } else {
        assert_untraced(forced);
    }
}

#[test]
fn a_boxed_any_downcasts_from_its_object() {
    let object = Gc::<dyn Any + Send>::from(Box::new(7_u8) as Box<dyn Any + Send>);
    assert_eq!(Gc::downcast::<u8>(object).ok().as_deref(), Some(&7));
}
