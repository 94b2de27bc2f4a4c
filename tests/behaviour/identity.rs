//! `==`, `ById` and `Weak::id`.

#![forbid(unsafe_code)]
#![allow(clippy::eq_op, clippy::mutable_key_type)]

use crate::support::*;
use gc::{ById, Gc, Root, Trace, Weak};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

#[derive(Trace, Default, PartialEq, Eq)]
struct Term(RefCell<Vec<Gc<Term>>>);

/// A chain in which each term holds `width` handles to the one before.
fn tower(height: usize, width: usize) -> Gc<Term> {
    (0..height).fold(Gc::default(), |below, _| {
        Gc::new(Term(vec![below; width].into()))
    })
}

#[test]
fn an_object_of_an_eq_type_equals_itself_at_once() {
    on_small_stack(|| {
        let cycle = Gc::new(Term::default());
        cycle.0.borrow_mut().push(cycle.clone());
        for term in [cycle, tower(sized(200_000, 50), 1), tower(40, 2)] {
            assert_eq!([term == term.clone(), term != term.clone()], [true, false]);
            assert!(Root::new(term.clone()) == Root::new(term.clone()));
            let slice: Gc<[Gc<Term>]> = Gc::from([term]);
            assert!(slice == slice.clone());
        }
    });
}

#[test]
fn nan_differs_from_itself() {
    let nan = Gc::new(vec![f32::NAN]);
    assert_eq!([nan == nan, nan != nan], [false, true]);
}

#[test]
fn comparing_a_dead_handle_with_itself_panics() {
    #[derive(Trace, Default, PartialEq, Eq)]
    struct Narcissus(Link<Narcissus>);

    impl Drop for Narcissus {
        fn drop(&mut self) {
            let this = follow(&self.0);
            assert_mentions(&panic_message(|| this == this), &["dead Gc"]);
            assert_mentions(&panic_message(|| this != this), &["dead Gc"]);
        }
    }

    let this = Gc::new(Narcissus::default());
    link(&this.0, &this);
    drop(this);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn a_cycle_through_keys_is_collected() {
    #[derive(Trace, Default)]
    struct Peer(RefCell<HashSet<ById<Gc<Peer>>>>);

    let peers = [Gc::new(Peer::default()), Gc::default()];
    for peer in &peers {
        let twice = peers.iter().chain(&peers);
        peer.0.borrow_mut().extend(twice.cloned().map(ById));
        assert_eq!(peer.0.borrow().len(), 2);
    }
    drop(peers);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn keys_are_found_after_their_objects_die() {
    let (kept, keeper) = shared();
    let this = join([actor(move |actor| {
        keeper.borrow_mut().push(follow(&actor.next));
    })]);
    let (id, weak) = (Gc::id(&this), Gc::downgrade(&this));
    let weak_keys = [weak.clone(), Weak::new(), Weak::new()].map(ById);
    let (hashed, ordered) = (HashSet::from(weak_keys.clone()), BTreeSet::from(weak_keys));
    drop(this);
    gc::collect();

    assert_eq!(weak.id(), id);
    assert_eq!((hashed.len(), ordered.len()), (2, 2));
    assert!(hashed.contains(&ById(weak.clone())) && ordered.contains(&ById(weak)));

    let dead = ById(kept.take().remove(0));
    assert!(Gc::try_deref(&dead).is_none());
    assert!(HashSet::from([dead.clone()]).contains(&dead));
    assert!(BTreeSet::from([dead.clone()]).contains(&dead));
    assert_eq!(format!("{dead:?}"), format!("ById({id})"));
}

#[test]
fn weak_handles_to_nothing_share_an_id() {
    let unsized_nothing: Weak<[u8]> = gc::unsize!(Weak::<[u8; 2]>::new());
    assert_eq!(unsized_nothing.id(), Weak::<Node>::new().id());
    assert_ne!(unsized_nothing.id(), Gc::id(&node(1)));
}
