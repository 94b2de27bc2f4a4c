//! `unsize!` with no target, `downcast_ref` and `Root::into_gc`.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Gc, Root, Trace, Weak, unsize};
use std::any::Any;
use std::cell::RefCell;
use std::fmt::{Debug, Display};

#[test]
fn the_target_comes_from_the_context() {
    struct Label {
        text: Gc<dyn Display>,
    }

    fn returned(number: u8) -> Option<Gc<dyn Display>> {
        match number {
            0 => Some(unsize!(Gc::new("zero"))),
            _ => Some(unsize!(Gc::new(number))),
        }
    }

    let label = Label {
        text: unsize!(Gc::new('a')),
    };
    let mut all: Vec<Gc<dyn Display>> = vec![label.text, unsize!(Gc::new(1.5))];
    all.push(unsize!(Gc::new(true),));
    all.extend([0, 7].into_iter().filter_map(returned));
    let shown = Vec::from_iter(all.iter().map(ToString::to_string));
    assert_eq!(shown, ["a", "1.5", "true", "zero", "7"]);

    let cells = Gc::new(RefCell::new([1, 2]));
    let weak: Weak<RefCell<[i32]>> = unsize!(Gc::downgrade(&cells));
    assert_eq!(weak.upgrade().unwrap().borrow().len(), 2);
}

#[test]
fn downcast_ref_borrows_the_value_and_gives_the_collector_no_work() {
    let some: Gc<dyn Debug> = unsize!(node(7));
    assert_eq!(Gc::downcast_ref::<Node>(&some).unwrap().value, 7);
    assert!(Gc::downcast_ref::<usize>(&some).is_none());
    assert_eq!(Gc::strong_count(&some), 1);
    assert_eq!(gc::collect().objects_traced, 0);
}

#[test]
fn downcast_ref_leaves_the_method_of_any_alone() {
    let any: Gc<dyn Any> = unsize!(Gc::new(5_u8));
    assert_eq!(any.downcast_ref::<u8>(), Some(&5));
}

#[test]
fn downcast_ref_refuses_a_dead_handle() {
    let seen = Counter::default();
    drop(join([seen.actor_then(|actor| {
        let this: Gc<dyn Trace> = unsize!(follow(&actor.next));
        assert!(Gc::downcast_ref::<Actor>(&this).is_none());
    })]));
    gc::collect();
    assert_eq!(seen.get(), 1);
}

#[test]
fn a_root_that_became_a_handle_no_longer_stops_the_collector() {
    let head = Root::into_gc(Root::new(ring(3)));
    assert_eq!(Gc::strong_count(&head), 2);
    assert_eq!(gc::collect().objects_freed, 0);
    drop(head);
    assert_eq!(gc::collect().objects_freed, 3);
}
