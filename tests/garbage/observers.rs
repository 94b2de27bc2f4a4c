//! Dead observers stop getting events, though each event upgrades them.

use gc::{Gc, Trace, Weak};
use std::cell::RefCell;
use std::collections::VecDeque;

#[derive(Trace, Default)]
struct Widget {
    parent: Option<Gc<Widget>>,
    children: RefCell<Vec<Gc<Widget>>>,
}

fn child_of(parent: &Gc<Widget>) -> Gc<Widget> {
    Gc::new(Widget {
        parent: Some(parent.clone()),
        ..Widget::default()
    })
}

/// The longest that the list gets. One widget is mounted at a time.
fn longest_batch(allocates_between_batches: bool) -> usize {
    let mut observers: Vec<Weak<Widget>> = Vec::new();
    let event = |_| {
        let mut mounted = allocates_between_batches.then(Gc::<Widget>::default);
        observers.extend(mounted.as_ref().map(Gc::downgrade));
        observers.retain(|observer| observer.strong_count() > 0);
        let mut batch = Vec::from_iter(observers.iter().filter_map(Weak::upgrade));
        if mounted.is_none() {
            batch.push(mounted.insert(Gc::default()).clone());
            observers.extend(batch.last().map(Gc::downgrade));
        }
        for widget in &batch {
            (0..4).for_each(|_| drop(Gc::new(widget.clone())));
            widget.children.replace(vec![child_of(widget)]);
        }
        assert!(observers.len() <= 100);
        observers.len()
    };
    (0..2000).map(event).max().unwrap()
}

#[test]
fn observers_that_are_upgraded_into_a_vec_and_then_called() {
    assert!(longest_batch(true) <= 100);
}

#[test]
fn the_same_in_a_program_that_allocates_only_while_it_holds_them() {
    assert!(longest_batch(false) <= 100);
}

#[test]
fn observers_that_each_replace_a_child_when_they_are_called() {
    let (mut open, mut observers) = (VecDeque::new(), Vec::<Weak<Widget>>::new());
    let items = Vec::from_iter((0..30_000).map(|_| Gc::<Widget>::default()));
    for item in &items[..1500] {
        let view = child_of(item);
        view.children
            .replace((0..200).map(|_| child_of(&view)).collect());
        observers.push(Gc::downgrade(&view));
        open.push_back(view);
        open.drain(..open.len().saturating_sub(20));
        let redraw = |view: &Gc<Widget>| {
            let label = child_of(view);
            view.children.borrow_mut()[0] = label;
        };
        observers.retain(|observer| observer.upgrade().inspect(redraw).is_some());
        assert!(observers.len() <= 200, "{} observers", observers.len());
    }
}
