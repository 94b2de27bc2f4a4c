//! An object whose type can hold no handle, or is marked `acyclic`, is never a candidate.

use gc::{ExternalBytes, Gc, Trace, Tracer, Weak};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Mutex;

fn is_traced_after_a_drop<T: ?Sized>(object: Gc<T>) -> bool {
    drop(object.clone());
    gc::collect().objects_traced > 0
}

/// The cell makes the answer depend on the type. A value that cannot change is judged by what it holds.
fn becomes_candidate<T: Trace + 'static>(value: T) -> bool {
    is_traced_after_a_drop(Gc::new(RefCell::new(value)))
}

/// Asserts the answer for the default value of each type.
macro_rules! assert_candidates {
    ($expected:literal: $($ty:ty),+ $(,)?) => {
        $(assert_eq!(becomes_candidate(<$ty>::default()), $expected, stringify!($ty));)+
    };
}

#[test]
fn std_types_that_are_send() {
    assert_candidates!(false: String, Vec<f64>, HashMap<String, Vec<String>>, Mutex<Vec<Box<str>>>);
    assert!(!is_traced_after_a_drop(Gc::<[String]>::from(vec![
        String::new()
    ])));
}

#[test]
fn std_types_that_are_not_send() {
    assert_candidates!(false:
        Rc<str>, Weak<u8>, ExternalBytes, Vec<(Rc<str>, Weak<u8>)>, RefCell<Vec<Rc<str>>>,
        Cell<Option<Rc<u8>>>, Box<RefCell<Rc<str>>>, Box<[Rc<str>]>, HashMap<Rc<str>, u8>,
    );
}

#[test]
fn an_empty_value_may_come_to_hold_a_handle() {
    assert_candidates!(true:
        Option<Gc<u8>>, RefCell<Vec<Gc<u8>>>, Box<[Gc<u8>]>, HashMap<u8, Gc<u8>>,
        Vec<Box<dyn Trace>>, (String, Mutex<Option<Gc<u8>>>),
    );
}

#[test]
fn a_value_that_cannot_change_and_points_only_at_leaves() {
    assert!(!is_traced_after_a_drop(Gc::new(None::<Gc<u8>>)));
    assert!(!is_traced_after_a_drop(Gc::new(Some(Gc::new(0_u8)))));
}

#[test]
fn a_boxed_trait_object_may_be_replaced() {
    let slot = Gc::new(RefCell::new(Box::new(String::new()) as Box<dyn Trace>));
    *slot.borrow_mut() = Box::new(slot.clone());
    drop(slot);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn recursive_types_may_hold_a_handle() {
    #[derive(Trace, Default)]
    struct Expr<T>(T, Option<Box<Expr<T>>>, Vec<Statement<T>>);
    #[derive(Trace, Default)]
    struct Statement<T>(Vec<Expr<T>>, HashMap<u8, Statement<T>>);
    #[derive(Trace, Default)]
    struct Tree<T>(Option<Box<Self>>, RefCell<Vec<Option<Box<Tree<T>>>>>, T);

    assert_candidates!(true:
        Expr<Option<Gc<u8>>>, Statement<Option<Gc<u8>>>, Tree<Option<Gc<u8>>>,
    );
}

#[test]
fn a_handle_is_found_at_any_depth() {
    #[derive(Trace, Default)]
    struct A<T>(T);
    type Deep<T> = A<A<A<A<A<A<A<A<A<A<T>>>>>>>>>>;

    assert_candidates!(true: A<A<Option<Gc<u8>>>>, Deep<Option<Gc<u8>>>);
    assert_candidates!(false: A<A<A<A<A<A<Rc<str>>>>>>>, Deep<String>);
}

#[test]
fn skipped_parts_hold_nothing_that_is_traced() {
    #[derive(Trace, Default)]
    struct Field(#[trace(skip)] Option<Gc<u8>>, RefCell<Vec<Rc<str>>>);
    #[derive(Trace, Default)]
    #[trace(skip)]
    struct Whole(Option<Gc<u8>>);

    assert!(Field::default().0.or(Whole::default().0).is_none());
    assert_candidates!(false: Field, Whole, Vec<Whole>);
}

#[test]
fn a_foreign_field_that_is_send_holds_nothing() {
    #[derive(Trace)]
    struct Rule<T>(regex::Regex, RefCell<Vec<uuid::Uuid>>, T);
    fn rule<T>(beside: T) -> Rule<T> {
        Rule(regex::Regex::new("a").unwrap(), RefCell::default(), beside)
    }

    assert!(!becomes_candidate(rule(0_u32)));
    assert!(!becomes_candidate(rule(Rc::new(0))));
    assert!(becomes_candidate(rule(None::<Gc<u8>>)));
}

#[test]
fn an_impl_by_hand_may_hold_handles_unless_it_is_send() {
    #[derive(Default)]
    struct ByHand<T>(PhantomData<T>);
    // SAFETY: it reports nothing.
    unsafe impl<T> Trace for ByHand<T> {
        fn trace(&self, _: &mut Tracer) {}
    }

    assert_candidates!(false: ByHand<u8>, (Rc<str>, Vec<ByHand<u8>>));
    assert_candidates!(true: ByHand<Rc<u8>>, Vec<ByHand<Rc<u8>>>);
}

#[derive(Trace, Default)]
#[trace(acyclic)]
struct Acyclic(RefCell<Option<Gc<dyn Trace>>>);

#[test]
fn acyclic_covers_the_type_and_a_cell_of_it() {
    assert!(!is_traced_after_a_drop(Gc::<Acyclic>::default()));
    assert_candidates!(false: Acyclic);
}

#[test]
fn an_acyclic_type_is_still_traced() {
    #[derive(Trace, Default)]
    struct Holder(Vec<Acyclic>, Box<Acyclic>);

    let holder = Gc::new(Holder(vec![Acyclic::default()], Box::default()));
    let object = Gc::new(Acyclic::default());
    object
        .0
        .replace(Some(gc::unsize!(holder.clone() => dyn Trace)));
    holder
        .1
        .0
        .replace(Some(gc::unsize!(holder.clone() => dyn Trace)));
    holder.0[0]
        .0
        .replace(Some(gc::unsize!(object => dyn Trace)));
    drop(holder);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn an_untraced_object_is_no_candidate_and_roots_what_it_holds() {
    struct Foreign(Gc<RefCell<Option<Gc<Foreign>>>>);

    assert!(!is_traced_after_a_drop(Gc::new_untraced(Some(Gc::new(0)))));

    let foreign = Gc::new_untraced(Foreign(Gc::default()));
    foreign.0.replace(Some(foreign.clone()));
    let weak = Gc::downgrade(&foreign);
    drop(foreign);
    assert_eq!(gc::collect().objects_freed, 0);
    drop(weak.upgrade().unwrap().0.take());
    assert_eq!(gc::stats().live_objects, 0);
}
