//! Writing a handle as its value, without following a cycle for ever.

use super::contents::{Contents, Identity, alive, contents, identity};
use super::dry_run::DryRun;
use super::scope::{self, Scope, Slot};
use crate::Gc;
use serde::ser::{Error, Serialize, Serializer};
use std::any::type_name;
use std::collections::{HashMap, HashSet};

/// A long cycle would overflow the stack before it closed. So at this depth, a dry run looks ahead.
const LOOK_AHEAD_DEPTH: usize = 128;

thread_local! {
    /// The objects that are being written, one inside another.
    static PATH: Slot<HashSet<Identity>> = const { scope::empty() };
    /// During a dry run of one value, the handles that it has written.
    static MET: Slot<Vec<(Identity, Contents)>> = const { scope::empty() };
}

struct Leave(Identity);

impl Drop for Leave {
    fn drop(&mut self) {
        scope::with(&PATH, |path| path.remove(&self.0));
    }
}

pub(super) fn serialize<T: Serialize + ?Sized + 'static, S: Serializer>(
    handle: &Gc<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let value = alive(handle)?;
    let id = identity(handle);
    if scope::with(&MET, |met| met.push((id, contents(handle)))).is_some() {
        return serializer.serialize_unit();
    }
    let _outermost = scope::with(&PATH, |_| ())
        .is_none()
        .then(|| Scope::enter(&PATH, HashSet::new()));
    if is_on_path(id) {
        return Err(cycle::<T, _>("contains itself"));
    }
    let depth = scope::with(&PATH, |path| path.len() + 1);
    if depth == Some(LOOK_AHEAD_DEPTH) && leads_to_cycle(id, contents(handle), &serializer) {
        return Err(cycle::<T, _>("is deeply nested and leads to one"));
    }
    scope::with(&PATH, |path| path.insert(id));
    let _leave = Leave(id);
    value.serialize(serializer)
}

fn is_on_path(id: Identity) -> bool {
    scope::with(&PATH, |path| path.contains(&id)) == Some(true)
}

/// Follows exactly the handles that writing would, each object once, so it costs no more than that.
#[cold]
fn leads_to_cycle(id: Identity, start: Contents, serializer: &impl Serializer) -> bool {
    enum Step {
        Enter(Identity, Contents),
        Finish(Identity),
    }

    let mut entered = HashMap::new();
    let mut unfinished = HashSet::new();
    let mut steps = vec![Step::Enter(id, start)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Finish(id) => _ = unfinished.remove(&id),
            Step::Enter(id, _) if unfinished.contains(&id) || is_on_path(id) => return true,
            Step::Enter(id, _) if entered.contains_key(&id) => {}
            Step::Enter(id, value) => {
                let _met = Scope::enter(&MET, Vec::new());
                // The real run will meet the same error, before any handle that comes after it.
                _ = value.serialize(DryRun::like(serializer));
                let met = scope::with(&MET, std::mem::take).unwrap_or_default();
                unfinished.insert(id);
                entered.insert(id, value);
                steps.push(Step::Finish(id));
                steps.extend(met.into_iter().map(|(id, value)| Step::Enter(id, value)));
            }
        }
    }
    false
}

#[cold]
fn cycle<T: ?Sized, E: Error>(finding: &str) -> E {
    let name = type_name::<T>();
    E::custom(format!(
        "cannot serialize a cycle, and a Gc<{name}> {finding}: wrap the value in `gc::serde::Graph`"
    ))
}
