//! Giving filled placeholders other values. Reading a graph needs it where the keys of a set lead back
//! to the set: they can be hashed only once their objects have values of some kind.
//!
//! A value may be replaced only if nothing borrows from it. Every borrow starts at a handle, so it is
//! enough that all the handles which lead to the object are known: each is a placeholder's own, or lies
//! in an object of which the same is true. The exception is a suspended future, whose body borrows through
//! handles that are traced.

use super::callback::is_suspended;
use super::placeholder::Placeholder;
use crate::collector::with_heap;
use crate::heap::{Life, Object, Visitor};
use crate::{Gc, Trace};
use std::collections::{HashMap, HashSet};

/// A placeholder of any type.
pub(crate) trait Held {
    fn object(&self) -> Object;
}

impl<T: Trace + ?Sized + 'static> Held for Placeholder<T> {
    fn object(&self) -> Object {
        Gc::object(self.handle())
    }
}

/// How many `Gc`s and `Weak`s point at these objects.
pub(crate) fn handles_to(placeholders: &[&dyn Held]) -> u64 {
    let objects = placeholders.iter().map(|held| held.object());
    objects
        .map(|object| u64::from(object.count()) + u64::from(object.weak_count()))
        .sum()
}

/// The next value of an object. It waits in an object of its own, where it can be traced.
pub(crate) struct Refill {
    /// It is not kept alive, so its value is used only once it has been found among the placeholders.
    target: Object,
    source: Box<dyn Held>,
    /// The size of each of the two values.
    size: usize,
    /// Keeps the target's slot from being given to another object.
    _slot: Box<dyn std::any::Any>,
}

impl<T: Trace + ?Sized + 'static> Placeholder<T> {
    /// # Panics
    ///
    /// Unless both are filled, with values of one length.
    pub fn refill_from(&self, source: Placeholder<T>) -> Refill {
        let size = size_of_val::<T>(self.handle());
        assert_eq!(size, size_of_val::<T>(source.handle()));
        Refill {
            target: self.object(),
            size,
            source: Box::new(source),
            _slot: Box::new(Gc::downgrade(self.handle())),
        }
    }
}

/// Gives each target its next value, and drops the old ones. Nothing may be borrowed through the
/// handles of `placeholders`, which include the targets. It changes nothing, and returns `false`, if
/// some other handle could lead to a target.
pub(crate) fn refill_all(placeholders: &[&dyn Held], refills: Vec<Refill>) -> bool {
    let sources = refills.iter().map(|refill| &*refill.source);
    let held = HashSet::from_iter((placeholders.iter().copied().chain(sources)).map(Held::object));
    let exposed = exposed(&held);
    let is_private = |object| held.contains(&object) && !exposed.contains(&object);
    let is_safe =
        (refills.iter()).all(|it| is_private(it.target) && is_private(it.source.object()));
    for refill in refills.iter().filter(|_| is_safe) {
        let [old, new] = [refill.target, refill.source.object()].map(Object::value::<u8>);
        // SAFETY: they are whole values of one type and size, in two objects that are held. Neither is
        // exposed, so neither is borrowed, and no user code has run since that was found.
        unsafe { std::ptr::swap_nonoverlapping(old.as_ptr(), new.as_ptr(), refill.size) };
    }
    is_safe
}

/// The objects that can be reached from an unknown handle or a suspended future, among those that `held`
/// reach. Each of `held` has one known handle besides those that tracing finds.
fn exposed(held: &HashSet<Object>) -> HashSet<Object> {
    let mut known: HashMap<Object, u64> = held.iter().map(|&object| (object, 1)).collect();
    let mut work = Vec::from_iter(held.iter().copied());
    let mut visitor = Visitor::new(usize::MAX);
    let mut targets_of = HashMap::new();
    while let Some(object) = work.pop() {
        let first = visitor.edges.len();
        // SAFETY: it is run only on an intact object, whose value is whole and not lent.
        let mut trace = || with_heap(|heap| unsafe { heap.trace_alone(object, &mut visitor) });
        if object.is(Life::Intact) && trace().is_err() {
            return held.clone();
        }
        targets_of.insert(object, first..visitor.edges.len());
        for &target in &visitor.edges[first..] {
            *known.entry(target).or_insert_with(|| {
                work.push(target);
                0
            }) += 1;
        }
    }
    let may_lend =
        |&&object: &&Object| u64::from(object.count()) != known[&object] || is_suspended(object);
    work.extend(known.keys().filter(may_lend));
    let mut exposed = HashSet::new();
    while let Some(object) = work.pop() {
        if exposed.insert(object) {
            work.extend(&visitor.edges[targets_of[&object].clone()]);
        }
    }
    exposed
}
