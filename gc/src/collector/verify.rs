//! Checks the whole heap against the invariants that `docs/internals.md` numbers. It is built under
//! `--cfg gc_verify`, and runs before and after pauses. It calls no `trace`.

// They start processes, and some of their faults need pages.
#[cfg(all(test, unix, not(any(miri, gc_no_pages))))]
mod tests;

use super::plan::Collector;
use super::rc::Heap;
use crate::heap::{
    AddressSet, Amount, Generation, Heft, Invariant, Life, Link, Object, Queue, Role, Trial,
};
use std::cell::Cell;

/// A heap of n times this many objects is checked at every nth call, or tests would take quadratic time.
const OBJECTS_PER_CALL: usize = 256;

thread_local!(static CALLS_SKIPPED: Cell<usize> = const { Cell::new(0) });

pub(super) fn verify(heap: &Heap, collector: &Collector) {
    Invariant::NothingOutlivesAPause.check(
        heap.deferral.is_at_rest()
            && collector.region.is_empty()
            && collector.region.sweep.unswept().is_empty()
            && collector.components.held().next().is_none(),
        "a list or a budget",
    );
    Invariant::BoundedWork.check(collector.pacer.is_within_its_means(), "the pacer");
    let skipped = CALLS_SKIPPED.replace(CALLS_SKIPPED.get() + 1);
    if heap.live().objects > (skipped + 1) * OBJECTS_PER_CALL {
        return;
    }
    CALLS_SKIPPED.set(0);

    let in_use = heap.space.verify();
    let held: AddressSet = collector
        .pass
        .iter()
        .flat_map(|pass| pass.held())
        .chain(collector.sliced.members.iter().copied())
        .map(Object::id)
        .collect();
    let sweeping: AddressSet = collector
        .sliced
        .sweep
        .unswept()
        .iter()
        .map(|object| object.id())
        .collect();
    for &object in &in_use {
        Invariant::CandidatesHaveCards
            .check(!object.is_candidate() || is_listed(heap, object), object);
        let is_referenced = object.count() > 0 || object.has_weaks() || object.is_held();
        Invariant::Zombies.check(!object.is(Life::Zombie) || is_referenced, object);
        let is_counted = object.is(Trial::Member) || object.is(Trial::Reached);
        Invariant::NothingOutlivesAPause.check(!is_counted, object);
        Invariant::HeldByAList.check(object.is_held() == held.contains(&object.id()), object);
        Invariant::CondemnedBySweep.check(
            object.is(Life::Condemned) == sweeping.contains(&object.id()),
            object,
        );
        verify_entries(heap, object);
    }
    verify_accounts(heap, &in_use);
}

/// Whether a collection will come to this candidate.
fn is_listed(heap: &Heap, object: Object) -> bool {
    let candidates = &heap.space.candidates;
    match object.is(Role::Parked) {
        true => candidates.contains(object, Queue::Parked),
        false => {
            candidates.contains(object, Queue::waiting(Generation::of(object))) || object.is_held()
        }
    }
}

fn verify_entries(heap: &Heap, object: Object) {
    let are_its_own = |entry: Object| entry.is(Link::Entry) && entry.key() == Some(object);
    let has_both_owners =
        |key: Object| object.handles() >= 2 && (!key.is(Life::Zombie) || key.is(Role::Unborn));
    let are_leaves = object.keyed_entries().all(|entry| entry.is(Role::Leaf));
    let may_be_frozen = heap.may_freeze() && !object.is(Life::Lent);
    Invariant::FrozenObjects.check(
        !object.is_alive()
            || (are_leaves || !object.is_leaf()) && (may_be_frozen || !object.is(Role::Frozen)),
        object,
    );
    Invariant::Entries.check(
        object.keyed_entries().all(are_its_own) && object.key().is_none_or(has_both_owners),
        object,
    );
}

fn verify_accounts(heap: &Heap, in_use: &[Object]) {
    let total = |is_counted: fn(Object) -> bool| {
        let live = in_use.iter().filter(|object| !object.is(Life::Zombie));
        (live.filter(|&&it| is_counted(it))).fold(Amount::ZERO, |sum, it| sum + it.amount())
    };
    let sum = |bytes: fn(&Object) -> Option<usize>| {
        (in_use.iter().filter_map(bytes)).fold(0, usize::wrapping_add)
    };
    let recorded = sum(|object| Some(object.record()?.owned_bytes.get()));
    let sampled = sum(|object| Some(object.sampled_bytes()?.get()));
    let buffers = (recorded, sampled);
    let opaque = total(|object| object.is(Heft::Opaque)).objects;
    let found = (total(|_| true), total(Object::is_old), buffers, opaque);
    let books = &heap.accounts;
    let booked = (
        heap.live(),
        books.old(),
        (books.recorded.get(), books.sampled.get()),
        books.opaque(),
    );
    Invariant::Accounts.check(found == booked, (found, booked));
}
