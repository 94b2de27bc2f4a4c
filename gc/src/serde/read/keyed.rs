//! Sets and maps, which look through the handles in a key as soon as they are given it.
//!
//! A key is held back until its handles can be followed, and the value around it is read again. In the
//! last stage that is done targets first, which finishes a graph in which no key leads back to its own
//! collection. Where one does, the object first gets a value without that key. Once every object has a
//! value, all keys can be followed, and the objects are read again and refilled.

use super::pass::{self, Pass};
use super::state::{self, Stage};
use super::table::replay_object;
use super::tape::Tape;
use crate::pointer::{handles_to, refill_all};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::NodeIndex;
use std::any::type_name;
use std::mem::take;

/// Serde does not tell a set from a list, so these are known by the ends of their names.
const SETS: [&str; 5] = ["HashSet", "BTreeSet", "IndexSet", "OrdSet", "BinaryHeap"];
const MAPS: [&str; 4] = ["HashMap", "BTreeMap", "IndexMap", "OrdMap"];
const PANICKED: &str = "hashing or comparing a key panicked, as it does if it follows a cycle";
const EXPOSED: &str = "a collection whose keys lead back to it cannot be filled while a handle to it \
                       is kept outside the graph, hidden from tracing, or held by a suspended future: \
                       use `gc::ById` keys";

/// The name of the type, if it is a collection that looks at its keys.
pub(super) fn name_of<Collection>() -> Option<&'static str> {
    let name = type_name::<Collection>();
    let path = name.split_once('<').map_or(name, |(path, _)| path);
    let is_keyed = SETS.iter().chain(&MAPS).any(|end| path.ends_with(end));
    is_keyed.then_some(name)
}

/// What has been found in the key that is being read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Key {
    /// No key is being read.
    #[default]
    Outside,
    NoHandle,
    Followable,
    Unfollowable,
}

/// Reads the next key and value from `access`. If they are for a `collection` that looks at its keys,
/// it passes over those whose key cannot be followed yet.
pub(super) fn next<A, K, V, E>(
    collection: Option<&'static str>,
    access: &mut A,
    read_key: impl Fn(&mut A) -> Result<Option<K>, E>,
    read_value: impl Fn(&mut A) -> Result<V, E>,
) -> Result<Option<(K, V)>, E> {
    loop {
        let (key, found) = match collection {
            Some(_) => pass::with_field(|pass| &mut pass.key, Key::NoHandle, || read_key(access)),
            None => (read_key(access), Key::Outside),
        };
        let entry = key?.map(|key| Ok((key, read_value(access)?))).transpose()?;
        let Some(name) = collection else {
            return Ok(entry);
        };
        pass::with(|pass| pass.blame = (found == Key::Followable).then_some((PANICKED, name)));
        if found != Key::Unfollowable {
            return Ok(entry);
        }
        pass::with(|pass| pass.wait_for(Stage::Last));
        state::with(|it| (it.stage == Stage::Last).then(|| it.short_collections.insert(name)));
    }
}

/// The objects whose collections may be short or out of order, with their entries.
type Doubts = Vec<(NodeIndex, Tape)>;

/// Gives every object that still waits a value, each after all that its `Gc`s reach.
pub(super) fn fill_in_order(root_waits: bool) -> Result<Doubts, String> {
    let components = state::with(|reading| {
        reading.stage = Stage::Last;
        let mut objects = reading.objects.node_weights();
        let any_waits = root_waits || objects.any(|it| it.waiting.is_some());
        any_waits.then(|| kosaraju_scc(&reading.objects))
    });
    let mut filled = Vec::new();
    for component in components.unwrap_or_default() {
        for &index in &component {
            if let Some((tape, _)) = state::with(|reading| reading.objects[index].waiting.take()) {
                // A key may yet fail, if it looks through a `Weak` to an object that comes later.
                let mut cautious = Pass::of(index);
                cautious.holds_back_keys = true;
                replay_object(&tape, Pass::of(index))
                    .or_else(|_| replay_object(&tape, cautious))?;
                filled.push((index, tape));
            }
        }
        for &index in &component {
            state::with(|reading| reading.objects[index].can_be_followed = true);
        }
    }
    let is_in_doubt = state::with(|it| it.has_weaks || !it.short_collections.is_empty());
    Ok(if is_in_doubt { filled } else { Vec::new() })
}

/// Reads the entries again, in rounds. A key may look at a collection of another type, which only the
/// round before put right. So there is a round for each type, and more while keys are gained.
pub(super) fn refill(doubts: &Doubts) -> Result<(), String> {
    drop(state::with(|reading| take(&mut reading.drafts)));
    let (places, short_types) = state::with(|reading| {
        let places = reading.objects.node_weights().map(|it| it.place.clone());
        (Vec::from_iter(places), reading.short_collections.len())
    });
    let placeholders = Vec::from_iter(places.iter().filter_map(|place| place.placeholder()));
    for round in 1.. {
        let handles_before = handles_to(&placeholders);
        for (index, tape) in doubts {
            replay_object(tape, Pass::of(*index))?;
        }
        let is_refilled = refill_all(&placeholders, state::with(|it| take(&mut it.refills)));
        if !is_refilled && short_types > 0 {
            return Err(EXPOSED.into());
        } else if round >= short_types && handles_to(&placeholders) <= handles_before {
            break;
        }
    }
    Ok(())
}
