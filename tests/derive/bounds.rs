//! The inferred where clause asks for what is needed, and no more.

use crate::Opaque;
use crate::cycle::{Link, assert_leaf, assert_traced};
use gc::{Gc, Trace, Weak};
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, DefaultHasher};
use std::marker::PhantomData;
use std::rc::Rc;

#[test]
fn a_type_that_is_recursive_through_box_and_vec() {
    #[derive(Trace)]
    enum Expr<T> {
        Leaf(T),
        Negate(Box<Expr<T>>),
        Sum(Vec<Self>),
    }

    assert_traced(|link| {
        Expr::Sum(vec![
            Expr::Leaf(link()),
            Expr::Negate(Box::new(Expr::Leaf(link()))),
        ])
    });
    assert_leaf(Expr::Negate(Box::new(Expr::Sum(vec![Expr::Leaf(1)]))));
}

#[test]
fn mutually_recursive_types() {
    #[derive(Trace)]
    struct Tree<T>(T, Forest<T>);
    #[derive(Trace)]
    struct Forest<T>(Vec<Tree<T>>, Option<Box<Forest<T>>>);

    let leaf = |link| Tree(link, Forest(Vec::new(), None));
    assert_traced(|link| {
        let rest = Forest(vec![leaf(link())], None);
        Tree(link(), Forest(vec![leaf(link())], Some(Box::new(rest))))
    });
}

#[test]
fn a_parameter_that_is_never_traced_needs_no_bound() {
    #[derive(Trace)]
    struct Unbounded<A, B, C, D> {
        marker: PhantomData<A>,
        _function: fn(&B, &B, &B, &B, &B) -> Option<B>,
        maybe_function: Option<fn(B) -> B>,
        #[trace(skip)]
        _skipped: C,
        shared: gc::Untraced<Rc<D>>,
        weak: Weak<D>,
        strong: Option<Gc<D>>,
        link: Link,
    }

    assert_traced(|link| Unbounded::<Opaque, Opaque, _, _> {
        marker: PhantomData,
        _function: |_, _, _, _, _| None,
        maybe_function: None,
        _skipped: Opaque,
        shared: gc::Untraced(Rc::new(Opaque)),
        weak: Weak::new(),
        strong: None,
        link: link(),
    });
}

#[test]
fn a_hasher_need_not_be_trace() {
    struct Hasher;
    impl BuildHasher for Hasher {
        type Hasher = DefaultHasher;

        fn build_hasher(&self) -> DefaultHasher {
            DefaultHasher::new()
        }
    }
    #[derive(Trace)]
    struct Index<V, S>(HashMap<u8, V, S>);

    assert_traced(|link| {
        let mut map = HashMap::with_hasher(Hasher);
        map.insert(1, link());
        Index(map)
    });
}

#[test]
fn an_associated_type_is_bounded_and_its_parameter_is_not() {
    trait Family {
        type Item;
    }
    impl Family for Opaque {
        type Item = Link;
    }
    #[derive(Trace)]
    struct Items<T: Family>(T::Item, Vec<<T as Family>::Item>);

    assert_traced(|link| Items::<Opaque>(link(), vec![link()]));
}

#[test]
fn lifetime_parameters() {
    #[derive(Trace)]
    struct Borrowed<'a, T>(&'a T, Cow<'a, str>, Link);

    assert_traced(|link| Borrowed(&Opaque, "text".into(), link()));
}

#[test]
fn a_field_whose_type_is_a_macro() {
    macro_rules! list {
        ($item:ty) => { Vec<$item> };
    }
    #[derive(Trace)]
    struct Listed<T>(list!(T));

    assert_traced(|link| Listed(vec![link()]));
}

#[test]
fn a_boxed_trait_object() {
    trait Shape<T>: Trace {}
    impl<T> Shape<T> for Link {}
    #[derive(Trace)]
    struct Scene<T>(Box<dyn Shape<T>>);

    assert_traced(|link| Scene::<Opaque>(Box::new(link())));
}

#[test]
fn the_bounds_that_the_errors_advise() {
    type Ptr<T> = Gc<T>;
    #[derive(Trace)]
    #[trace(bound = "W: Trace")]
    struct Edge<T: 'static, W>(Option<Ptr<T>>, W);

    trait Language {
        type Atom: Trace;
    }
    impl Language for Opaque {
        type Atom = (Link, Option<Box<List<Opaque>>>);
    }
    #[derive(Trace)]
    #[trace(bound = "")]
    struct Expr<L: Language>(L::Atom, List<L>);
    #[derive(Trace)]
    #[trace(bound = "")]
    struct List<L: Language>(Vec<Expr<L>>);

    assert_traced(|link| Edge::<Opaque, _>(None, link()));
    assert_traced(|link| List::<Opaque>(vec![Expr((link(), None), List(Vec::new()))]));
}

#[test]
fn generic_code_meets_an_inferred_bound_with_trace() {
    #[derive(Trace)]
    struct Inner<T>(T);
    #[derive(Trace)]
    struct Outer<T, I: Iterator>(Inner<T>, Option<I::Item>);
    fn erase<T: Trace + 'static, I: Iterator<Item: Trace> + 'static>(value: T) -> Box<dyn Trace> {
        Box::new(Outer::<T, I>(Inner(value), None))
    }

    assert_traced(|link| erase::<_, std::iter::Empty<u8>>(link()));
}

#[test]
fn the_contents_of_an_rc_need_only_be_send() {
    #[derive(Trace)]
    struct Shared<T>(Rc<T>);

    assert_leaf(Shared(Rc::new(uuid::Uuid::nil())));
}
