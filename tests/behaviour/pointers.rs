//! `Weak`, loans, and the corners of `Rc`'s API.

use crate::support::*;
use gc::{Gc, Trace, Tracer, Weak};
use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::pin::Pin;

#[test]
fn a_handle_is_one_word_with_a_niche() {
    assert_eq!(size_of::<Option<Gc<Node>>>(), size_of::<usize>());
    assert_eq!(size_of::<Option<Weak<Node>>>(), size_of::<usize>());
}

/// Counts the calls of its `trace`.
struct Watched(Counter, Link<Watched>, Option<Gc<Actor>>);

// SAFETY: it reports each handle once.
unsafe impl Trace for Watched {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.bump();
        self.1.trace(tracer);
        self.2.trace(tracer);
    }
}

#[test]
fn a_lent_candidate_is_not_traced_and_a_cycle_through_it_is_collected_later() {
    let traces = Counter::default();
    let collects = actor(|_| {
        gc::collect();
        drop(gc::inspect::snapshot());
    });
    let mut lent = Gc::new(Watched(traces.clone(), None.into(), Some(collects)));
    drop(lent.clone());
    *Gc::get_mut(&mut lent).unwrap() = Watched(traces.clone(), None.into(), None);
    assert_eq!(traces.get(), 0);

    // Moved into the cycle, so only an edge can end the loan.
    let holder = Gc::new(Watched(traces, None.into(), None));
    link(&Gc::get_mut(&mut lent).unwrap().1, &holder);
    holder.1.replace(Some(lent));
    drop(holder);
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn dropping_a_second_handle_ends_a_loan() {
    for was_a_candidate in [false, true] {
        let mut lent = node(0);
        if was_a_candidate {
            drop(lent.clone());
        }
        Gc::get_mut(&mut lent).unwrap().value = 1;
        link(&lent.next, &lent);
        drop(lent);
        assert_eq!(gc::collect().objects_freed, 1);
    }
}

#[test]
fn a_dropped_value_is_not_traced_while_weaks_keep_its_slot() {
    gc::configure(|config| config.stress = true);
    let traces = Counter::default();
    let strong = Gc::new(Watched(traces.clone(), None.into(), None));
    let (first, second) = (Gc::downgrade(&strong), Gc::downgrade(&strong));
    drop((strong.clone(), strong));
    assert_eq!(
        (gc::collect().objects_freed, traces.get(), live()),
        (0, 0, 0)
    );
    drop(first);
    assert!(gc::stats().reserved_bytes > 0 && second.upgrade().is_none());
    drop(second);
    assert_eq!(gc::stats().reserved_bytes, 0);
}

#[test]
fn an_object_that_is_queued_for_release_cannot_be_upgraded() {
    let queued = Counter::default();
    let head = (0..sized(200, 70)).fold(None, |next: Option<Gc<Actor>>, _| {
        let (drops, queued) = (Counter::default(), queued.clone());
        let child = drops.actor();
        let weak = Gc::downgrade(&child);
        let parent = actor(move |this| {
            this.other.take();
            assert!(weak.upgrade().is_none());
            if drops.get() == 0 {
                queued.bump();
            }
        });
        parent.other.replace(Some(child));
        parent.next.replace(next);
        Some(parent)
    });
    drop(head);
    assert!(queued.get() > 0);
}

#[test]
fn new_cyclic_survives_collections_and_panics() {
    let escaped = Cell::new(Weak::new());
    let made = Gc::new_cyclic(|this| {
        assert!(this.upgrade().is_none() && this.strong_count() == 0);
        drop((ring(2), gc::inspect::snapshot()));
        assert_eq!(gc::collect().objects_freed, 2);
        escaped.set(this.clone());
        Node::default()
    });
    assert_eq!(Gc::weak_count(&made), 1);
    assert!(Gc::ptr_eq(&escaped.take().upgrade().unwrap(), &made));

    panic_message(|| {
        Gc::new_cyclic(|this| {
            escaped.set(this.clone());
            panic!("half made")
        })
    });
    assert_eq!((escaped.take().upgrade().is_none(), live()), (true, 1));
}

#[test]
fn make_mut_is_unique_even_if_a_drop_tries_to_upgrade_meanwhile() {
    let mut number = Gc::new(1);
    let weak = Gc::downgrade(&number);
    let drops = Counter::default();
    drop(join([
        drops.actor_then(move |_| assert!(weak.upgrade().is_none()))
    ]));
    gc::configure(|config| config.stress = true);
    *Gc::make_mut(&mut number) += 1;
    assert_eq!((*number, drops.get(), live()), (2, 1, 1));
}

#[test]
fn traits_go_by_the_value() {
    let nan = Gc::new(f64::NAN);
    assert!(nan != nan.clone() && nan.partial_cmp(&nan).is_none());
    assert!(HashSet::from([Gc::<str>::from("a")]).contains("a"));
    assert_eq!(
        BTreeSet::from([2, 1, 2].map(Gc::from)).first(),
        Some(&Gc::new(1))
    );
    assert_eq!(format!("{:>5.1}", Gc::new(1.25)), "  1.2");
    assert_eq!(format!("{nan:p}"), format!("{:p}", Gc::as_ptr(&nan)));
    assert_eq!(*Pin::<Gc<u8>>::default(), 0);
    assert_eq!(format!("{:?}", Weak::<u8>::default()), "(Weak)");
}

#[cfg(unix)]
#[test]
fn file_descriptors_show_through() {
    use std::os::fd::{AsFd, AsRawFd};
    let output = Gc::new(std::io::stdout());
    assert_eq!(
        (
            AsRawFd::as_raw_fd(&output),
            AsFd::as_fd(&output).as_raw_fd()
        ),
        (1, 1)
    );
}
