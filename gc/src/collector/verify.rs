//! Checks the whole heap against the invariants that `docs/internals.md` numbers. It is built under
//! `--cfg gc_verify`, and runs before and after pauses. It calls no `trace`.

#[cfg(all(test, unix, not(miri)))]
mod tests;

use super::plan::Collector;
use super::rc::Heap;
use crate::heap::{AddressSet, Amount, Hold, Invariant, Life, Link, Object, Trial};
use std::cell::Cell;

/// A heap of more objects than this is checked once in so many calls, or tests would take quadratic time.
const OBJECTS_PER_CALL: usize = 256;

thread_local!(static CALLS_SKIPPED: Cell<usize> = const { Cell::new(0) });

pub(super) fn verify(heap: &Heap, collector: &Collector) {
    Invariant::NothingOutlivesAPause.check(
        heap.deferral.is_at_rest() && collector.is_at_rest(),
        "a list or a budget",
    );
    Invariant::BoundedWork.check(collector.pacer.is_within_its_means(), "the pacer");
    let skipped = CALLS_SKIPPED.replace(CALLS_SKIPPED.get() + 1);
    if (heap.live() + heap.accounts.zombies.get()).objects > (skipped + 1) * OBJECTS_PER_CALL {
        return;
    }
    CALLS_SKIPPED.set(0);

    let in_use = heap.space.verify();
    let held: AddressSet = collector
        .pass
        .iter()
        .flat_map(|pass| pass.held())
        .map(Object::id)
        .collect();
    let sweeping: AddressSet = collector
        .region
        .unswept()
        .iter()
        .map(|object| object.id())
        .collect();
    for &object in &in_use {
        let is_candidate = object.is_candidate();
        Invariant::CandidatesHaveCards.check(
            !is_candidate || heap.space.candidates.contains(object),
            object,
        );
        let is_referenced = object.count() > 0 || object.has_weaks() || object.is_held();
        Invariant::Zombies.check(!object.is(Life::Zombie) || is_referenced, object);
        let is_pinned = object.is(Hold::Pinned);
        let is_counted = object.is(Trial::Member) || object.is(Trial::Reached);
        Invariant::NothingOutlivesAPause.check(!is_counted, object);
        Invariant::HeldByAList.check(
            is_pinned == held.contains(&object.id()) && (is_pinned || object.is(Trial::Idle)),
            object,
        );
        Invariant::PassMembersAreOld.check(!is_pinned || object.is_old(), object);
        Invariant::CondemnedBySweep.check(
            object.is(Life::Condemned) == sweeping.contains(&object.id()),
            object,
        );
        verify_entries(object);
    }
    verify_accounts(heap, &in_use);
}

fn verify_entries(object: Object) {
    let are_its_own = |entry: Object| entry.is(Link::Entry) && entry.key() == Some(object);
    let has_both_owners = |key: Object| object.handles() >= 2 && !key.is(Life::Zombie);
    Invariant::Entries.check(
        object.keyed_entries().all(are_its_own) && object.key().is_none_or(has_both_owners),
        object,
    );
}

fn verify_accounts(heap: &Heap, in_use: &[Object]) {
    let (mut live, mut zombies, mut old, mut recorded) =
        (Amount::ZERO, Amount::ZERO, Amount::ZERO, 0);
    for &object in in_use {
        let size = Amount::one(object.bytes());
        if object.is(Life::Zombie) {
            zombies = zombies + size;
        } else {
            live = live + size;
            old = old + if object.is_old() { size } else { Amount::ZERO };
        }
        recorded =
            (object.record().map_or(0, |record| record.owned_bytes.get())).wrapping_add(recorded);
    }
    let accounts = &heap.accounts;
    let found = (live, zombies, old, recorded);
    let booked = (
        heap.live(),
        accounts.zombies.get(),
        accounts.old.get(),
        accounts.recorded.get(),
    );
    Invariant::Accounts.check(found == booked, (found, booked));
}
