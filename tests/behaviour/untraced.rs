//! `Gc::new_untraced`.

use crate::support::*;
use gc::{Gc, Trace, WeakMap};
use std::cell::RefCell;
use std::rc::Rc;

/// It is neither `Trace` nor `Send`.
struct Foreign(Rc<()>, RefCell<Option<Gc<Holder>>>);

#[derive(Trace)]
struct Holder(Link<Holder>, Gc<Foreign>);

fn foreign(exists: &Rc<()>) -> Gc<Foreign> {
    Gc::new_untraced(Foreign(exists.clone(), None.into()))
}

#[test]
fn it_is_never_a_candidate_even_if_its_type_is_trace() {
    let (foreign, node) = (foreign(&Rc::default()), Gc::new_untraced(Node::default()));
    drop((foreign.clone(), node.clone()));
    assert_eq!((gc::collect().objects_traced, live()), (0, 2));
}

#[test]
fn it_goes_with_a_cycle_that_holds_it() {
    with_each_collection(|collect| {
        let exists = Rc::default();
        let holder = Gc::new(Holder(None.into(), foreign(&exists)));
        link(&holder.0, &holder);
        assert!(Rc::ptr_eq(&holder.1.0, &exists));
        drop(holder);
        collect();
        assert_eq!((Rc::strong_count(&exists), live()), (1, 0));
    });
}

#[test]
fn its_handles_are_roots_until_it_drops() {
    with_each_collection(|collect| {
        let holder = Gc::new(Holder(None.into(), foreign(&Rc::default())));
        link(&holder.1.1, &holder);
        let weak = Gc::downgrade(&holder);
        drop(holder);
        collect();
        weak.upgrade().unwrap().1.1.take();
        assert_eq!(live(), 0);

        let owner = Gc::new_untraced(ring(3));
        collect();
        assert_eq!(live(), 4);
        drop(owner);
        gc::collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn it_has_weaks_finalizers_and_entries_as_any_object_does() {
    let (exists, runs, map) = (Rc::default(), Counter::default(), WeakMap::new());
    let object = foreign(&exists);
    let (weak, counter) = (Gc::downgrade(&object), runs.clone());
    Gc::set_finalizer_with(&object, gc::Untraced(counter), |_, counter| counter.bump());
    map.insert(&object, 1);
    assert_eq!(map.get(&weak.upgrade().unwrap()), Some(1));
    drop(object);
    assert_eq!(
        (runs.get(), map.len(), weak.strong_count(), live()),
        (1, 0, 0, 0)
    );
}
