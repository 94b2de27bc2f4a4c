//! Writing a handle as its value, without following a cycle for ever.

use super::scope::{self, Scope, Slot};
use crate::{Gc, ObjectId};
use serde::ser::{Error, Serialize, Serializer};
use std::any::type_name;
use std::collections::HashSet;

/// A long cycle would overflow the stack before it closed. So at this depth, tracing looks ahead.
const LOOK_AHEAD_DEPTH: usize = 128;

thread_local! {
    /// The objects that are being written, one inside another.
    static PATH: Slot<HashSet<ObjectId>> = const { scope::empty() };
}

struct Leave(ObjectId);

impl Drop for Leave {
    fn drop(&mut self) {
        scope::with(&PATH, |path| path.remove(&self.0));
    }
}

pub(super) fn alive<T: ?Sized, E: Error>(handle: &Gc<T>) -> Result<&T, E> {
    Gc::try_deref(handle).ok_or_else(|| {
        let name = type_name::<T>();
        E::custom(format!(
            "cannot serialize a dead Gc<{name}>: its cycle has been collected"
        ))
    })
}

pub(super) fn serialize<T: Serialize + ?Sized, S: Serializer>(
    handle: &Gc<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let value = alive(handle)?;
    let id = Gc::id(handle);
    let _outermost = scope::with(&PATH, |_| ())
        .is_none()
        .then(|| Scope::enter(&PATH, HashSet::new()));
    let Some(depth) = scope::with(&PATH, |path| path.insert(id).then_some(path.len())).flatten()
    else {
        return Err(cycle::<T, _>("contains itself"));
    };
    let _leave = Leave(id);
    if depth == LOOK_AHEAD_DEPTH && Gc::reaches_cycle(handle) {
        return Err(cycle::<T, _>("is deeply nested and leads to one"));
    }
    value.serialize(serializer)
}

#[cold]
fn cycle<T: ?Sized, E: Error>(finding: &str) -> E {
    let name = type_name::<T>();
    E::custom(format!(
        "cannot serialize a cycle, and a Gc<{name}> {finding}: wrap the value in `gc::serde::Graph`"
    ))
}
