//! Immutable data costs the collector nothing, and no way of changing it hides a cycle.

use crate::support::*;
use gc::{Gc, Trace, WeakMap};
use std::cell::RefCell;

#[derive(Clone, Trace)]
enum Term {
    Name(Gc<str>),
    List(Vec<Gc<Term>>),
    Variable(Gc<RefCell<Option<Gc<Term>>>>),
}

fn name() -> Gc<Term> {
    Gc::new(Term::Name("x".into()))
}

fn list_of(term: &Gc<Term>) -> Gc<Term> {
    Gc::new(Term::List(vec![term.clone(), term.clone()]))
}

#[test]
fn a_program_of_immutable_data_traces_nothing() {
    let mut kept = name();
    for _ in 0..if cfg!(miri) { 10 } else { 5000 } {
        let scratch = (0..8).fold(name(), |term, _| list_of(&term));
        drop((list_of(&scratch), list_of(&kept)));
        kept = list_of(&kept);
    }
    gc::collect_young();
    collect_in_slices();
    gc::collect();
    assert_eq!(gc::stats().objects_traced, 0);
}

/// Closes a cycle through a frozen term that `lend` opens. Only the term's own last handle shows that it died.
fn is_collected_after(lend: fn(&mut Gc<Term>) -> &mut Term, collect: fn()) -> bool {
    let (mut term, variable) = (list_of(&name()), Gc::new(RefCell::new(None)));
    *lend(&mut term) = Term::Variable(variable.clone());
    variable.replace(Some(list_of(&term)));
    drop((variable, term));
    collect();
    live() == 0
}

#[test]
fn get_mut_thaws() {
    with_each_collection(|collect| {
        assert!(is_collected_after(
            |term| Gc::get_mut(term).unwrap(),
            collect
        ));
    });
}

#[test]
fn make_mut_thaws_in_place_and_after_a_clone_or_a_move() {
    with_each_collection(|collect| {
        assert!(is_collected_after(Gc::make_mut, collect));
        let shared: fn(&mut Gc<Term>) -> &mut Term = |term| {
            let _other = term.clone();
            Gc::make_mut(term)
        };
        let observed: fn(&mut Gc<Term>) -> &mut Term = |term| {
            let _weak = Gc::downgrade(term);
            Gc::make_mut(term)
        };
        assert!(is_collected_after(shared, collect) && is_collected_after(observed, collect));
    });
}

#[test]
fn an_entry_thaws_what_leads_to_its_key() {
    with_each_collection(|collect| {
        let (map, leaf) = (WeakMap::new(), Gc::<str>::from("x"));
        map.insert(&leaf, list_of(&Gc::new(Term::Name(leaf.clone()))));
        drop(leaf);
        collect();
        assert_eq!(live(), 0);
    });
    with_each_collection(|collect| {
        let (map, frozen) = (WeakMap::new(), name());
        map.insert(&frozen, list_of(&frozen));
        drop(frozen);
        collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_finalizers_data_thaws_what_leads_to_its_object() {
    with_each_collection(|collect| {
        let leaf = Gc::<str>::from("x");
        let holder = list_of(&Gc::new(Term::Name(leaf.clone())));
        Gc::set_finalizer_with(&leaf, holder, |_, _| {});
        drop(leaf);
        collect();
        assert_eq!(live(), 0);
    });
    with_each_collection(|collect| {
        let frozen = name();
        Gc::set_finalizer_with(&frozen, list_of(&frozen), |_, _| {});
        drop(frozen);
        collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn attachments_that_can_hold_no_handle_thaw_nothing() {
    let (map, term) = (WeakMap::new(), name());
    map.insert(&term, String::from("label"));
    Gc::set_finalizer_with(&term, String::from("data"), |_, _| {});
    drop(list_of(&term).clone());
    gc::collect();
    assert_eq!(gc::stats().objects_traced, 0);
}

#[test]
fn nothing_freezes_over_an_object_that_is_being_made() {
    with_each_collection(|collect| {
        drop(Gc::new_cyclic_strong(|this: &Gc<Term>| {
            Term::List(vec![list_of(this)])
        }));
        drop(Gc::new_cyclic_strong(|this: &Gc<Term>| {
            Term::List(vec![this.clone()])
        }));
        collect();
        assert_eq!(live(), 0);
    });
}

/// At 64 objects deep, the frozen one waits for its release at count zero while the heap thaws.
#[test]
fn an_object_that_its_finalizer_revives_after_a_thaw_is_thawed_too() {
    type Holder = Gc<std::cell::RefCell<Option<Gc<Gc<u32>>>>>;
    thread_local!(static HOLDER: std::cell::RefCell<Option<Holder>> = Default::default());

    #[derive(gc::Trace)]
    struct Thaws(Gc<u32>);

    impl Drop for Thaws {
        fn drop(&mut self) {
            Gc::set_finalizer_with(&self.0, HOLDER.with_borrow(Clone::clone), |_, _| {});
        }
    }

    #[derive(gc::Trace)]
    struct Chain(Option<Gc<Chain>>, Option<(Gc<Gc<u32>>, Thaws)>);

    let leaf = Gc::new(1);
    let frozen = Gc::new(leaf.clone());
    HOLDER.set(Some(Holder::default()));
    Gc::set_finalizer(&frozen, |frozen| {
        HOLDER.with_borrow(|holder| holder.as_ref().unwrap().replace(Some(frozen)));
    });
    let last = Gc::new(Chain(None, Some((frozen, Thaws(leaf)))));
    drop((1..64).fold(last, |next, _| Gc::new(Chain(Some(next), None))));
    assert_eq!(gc::stats().live_objects, 3);
    HOLDER.take();
    gc::collect();
    assert_eq!(gc::stats().live_objects, 0);
}
