//! Finds out, from what the collector does, which handles a value reports.

use gc::{Gc, Trace, Weak};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// Owns the value under test, which leads back to it.
#[derive(Default, Trace)]
pub struct Owner {
    value: RefCell<Option<Box<dyn Trace>>>,
    links_made: Cell<usize>,
}

/// A handle back to the [`Owner`]. Its `Drop` reads a cycle further downstream, which is intact
/// only if the types around the link let the collector know of that `Drop`.
#[derive(Trace)]
pub struct Link {
    number: usize,
    owner: Gc<Owner>,
    downstream: Gc<Owner>,
}

thread_local! {
    static LINKS_DROPPED_INTACT: Cell<usize> = const { Cell::new(0) };
}

impl Drop for Link {
    fn drop(&mut self) {
        if Gc::try_deref(&self.downstream).is_some() {
            LINKS_DROPPED_INTACT.set(LINKS_DROPPED_INTACT.get() + 1);
        }
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Link {}

impl PartialOrd for Link {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Link {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl Hash for Link {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

/// Puts the value in a cycle, checks that the cycle survives while it is held, and lets go of it.
/// Returns its owner, and the number of links in it.
#[track_caller]
fn abandon<T: Trace + 'static>(build: impl FnOnce(&dyn Fn() -> Link) -> T) -> (Weak<Owner>, usize) {
    LINKS_DROPPED_INTACT.set(0);
    let owner = Gc::new(Owner::default());
    let value = build(&|| {
        let downstream = Gc::new(Owner::default());
        downstream.value.replace(Some(Box::new(downstream.clone())));
        let number = owner.links_made.replace(owner.links_made.get() + 1);
        Link {
            number,
            owner: owner.clone(),
            downstream,
        }
    });
    // A `Vec` is walked only if the type of its elements says that they may hold a handle.
    owner.value.replace(Some(Box::new(vec![value])));
    let links = owner.links_made.get();
    assert!(links > 0, "the value is in no cycle");

    drop(owner.clone());
    gc::collect();
    assert!(
        Gc::try_deref(&owner).is_some(),
        "a handle was reported twice"
    );
    assert_eq!(LINKS_DROPPED_INTACT.get(), 0);
    (Gc::downgrade(&owner), links)
}

/// Asserts that the value reports each link that `build` puts in it, once.
#[track_caller]
pub fn assert_traced<T: Trace + 'static>(build: impl FnOnce(&dyn Fn() -> Link) -> T) {
    let (owner, links) = abandon(build);
    gc::collect();
    assert!(owner.upgrade().is_none(), "a handle was not reported");
    assert_eq!(
        LINKS_DROPPED_INTACT.get(),
        links,
        "a `Drop` met a dead handle"
    );
    assert_eq!(gc::stats().live_objects, 0);
}

/// Asserts that a link in the value is a root, and is released with the value.
#[track_caller]
pub fn assert_untraced<T: Trace + 'static>(build: impl FnOnce(&dyn Fn() -> Link) -> T) {
    let (owner, links) = abandon(build);
    gc::collect();
    owner.upgrade().expect("the link was reported").value.take();
    assert_eq!(LINKS_DROPPED_INTACT.get(), links);
    gc::collect();
    assert_eq!(gc::stats().live_objects, 0);
}

/// Asserts that a value with no handle of its own can sit in a cycle that is collected.
#[track_caller]
pub fn assert_leaf<T: Trace + 'static>(value: T) {
    assert_traced(|link| (value, link()));
}
