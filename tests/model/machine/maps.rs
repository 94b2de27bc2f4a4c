//! The operations on a node's `WeakMap`.

use super::handles::{Held, Pointer};
use super::nodes::{Body, Node};
use super::oracle;
use super::program::{Field, Insertion, Transfer};
use gc::Gc;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub fn insert(owner: &Body, key: &Held, value: &Held, by: Insertion) -> Option<()> {
    let (_ticket, erased) = key.erased()?;
    if oracle::with(|oracle| std::mem::replace(&mut oracle.is_inserting, true)) {
        return None;
    }
    let old = oracle::with(|oracle| oracle.remove_entry(owner.id(), key.id()));
    let handle = value.clone().into_handle();
    let outcome = catch_unwind(AssertUnwindSafe(|| match by {
        Insertion::Insert => owner.map.insert(&erased, handle),
        Insertion::TryInsert => {
            if let Err(refusal) = owner.map.try_insert(&erased, handle) {
                // `insert` panics with the same words, so the refusal is checked as its is.
                resume_unwind(Box::new(refusal.to_string()));
            }
        }
        Insertion::Replace => {
            let replaced = owner.map.replace(&erased, handle);
            let found = replaced.as_ref().map(|handle| handle.id);
            let expected = old.filter(|_| key.takes_attachments());
            ensure!(
                found == expected,
                "replace gave {found:?}, and not {expected:?}"
            );
        }
    }));
    let stored = match outcome {
        Ok(()) => key.takes_attachments().then_some(value.id()),
        // The panic came either before the new entry was made, or from dropping the old one.
        Err(_) => owner.map.get(&erased).map(|handle| handle.id),
    };
    ensure!(
        outcome.is_ok() || [old, Some(value.id())].contains(&stored),
        "a panic in insert left {stored:?}"
    );
    oracle::with(|oracle| {
        oracle[owner.id()]
            .entries
            .extend(stored.map(|value| (key.id(), value)));
        oracle.is_inserting = false;
    });
    outcome.map_err(|panic| resume_unwind(panic)).ok()
}

pub fn look_up(owner: &Body, key: &Held, transfer: Transfer) -> Option<Held> {
    if oracle::with(|oracle| oracle.is_inserting) {
        return None;
    }
    let (_ticket, erased) = key.erased()?;
    let expected = oracle::with(|oracle| oracle[owner.id()].entries.get(&key.id()).copied());
    let expected = expected.filter(|_| key.takes_attachments());
    ensure!(
        owner.map.contains_key(&erased) == expected.is_some(),
        "contains_key should find {expected:?}"
    );
    let found = match transfer {
        Transfer::Clone => owner.map.get(&erased),
        Transfer::Move => {
            oracle::with(|oracle| expected.and_then(|_| oracle.remove_entry(owner.id(), key.id())));
            owner.map.remove(&erased)
        }
    };
    let id = found.as_ref().map(|handle| handle.id);
    ensure!(
        id == expected,
        "the map of {:?} gave {id:?}, and not {expected:?}",
        owner.id()
    );
    found.map(Held::new)
}

/// Gives one of the keys.
pub fn keys(owner: &Body, kept: Field) -> Option<Held> {
    if oracle::with(|oracle| oracle.is_inserting) {
        return None;
    }
    let keys = owner.map.keys();
    let ids = BTreeSet::from_iter(keys.iter().map(|key| key.id()));
    ensure!(ids.len() == keys.len(), "keys gave one twice");
    oracle::with(|oracle| {
        let distances = oracle.distances();
        let entries = &oracle[owner.id()].entries;
        for &id in &ids {
            ensure!(
                oracle.is_alive(id) && entries.contains_key(&id),
                "keys gave {id:?}"
            );
        }
        for &id in entries.keys().filter(|&&id| distances[id] > 0) {
            let may_be_borrowed = oracle[id].was_lent || oracle[id].is_moving;
            ensure!(ids.contains(&id) || may_be_borrowed, "keys left out {id:?}");
        }
        oracle.turn.disturbed |= ids.iter().any(|&id| distances[id] == 0);
    });
    let hold = |key: Gc<dyn Node>| Held::to(key.id(), Pointer::Object(key));
    let keys = Vec::from_iter(keys.into_iter().map(hold));
    keys.get(kept.0).cloned()
}
