//! Reading the entries of the table: from the input if it can, and else from their tapes.

use super::objects::dangling;
use super::pass::Pass;
use super::state::{self, Entry, Stage};
use super::tap;
use super::tape::Tape;
use crate::serde::format::Id;
use petgraph::graph::NodeIndex;
use serde::de::{Deserialize, Deserializer, Error};
use std::mem::take;

/// The first half of an entry. What it holds goes to the thread's state.
pub(super) struct EntryId;

impl<'de> Deserialize<'de> for EntryId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<EntryId, D::Error> {
        let id = Id::deserialize(deserializer)?;
        let is_repeated = state::with(|reading| {
            reading.next_id = Some(id);
            reading.allowance.earn();
            match reading.indices.get(&id) {
                Some(&index) => !matches!(reading.objects[index].entry, Entry::Unseen),
                None => reading.unasked.contains_key(&id),
            }
        });
        match is_repeated {
            true => Err(Error::custom(format!("repeated id {id} in the table"))),
            false => Ok(EntryId),
        }
    }
}

/// The second half of an entry. What it holds goes to its object, or onto a tape.
pub(super) struct EntryValue;

impl<'de> Deserialize<'de> for EntryValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<EntryValue, D::Error> {
        let id = state::with(|reading| reading.next_id).expect("the id comes first");
        let mut recorder = state::recorder();
        let Some(index) = state::with(|reading| reading.indices.get(&id).copied()) else {
            tap::record_untyped(deserializer, &mut recorder)?;
            state::with(|reading| reading.unasked.insert(id, recorder.tape()));
            return Ok(EntryValue);
        };
        let place = state::with(|reading| reading.objects[index].place.clone());
        let read = || tap::erased(deserializer, |entry| place.read(entry, &recorder));
        let (outcome, pass) = Pass::of(index).run(read);
        outcome?;
        set_entry(index, pass.waits_for, || recorder.tape());
        read_ready().map(|()| EntryValue).map_err(Error::custom)
    }
}

fn set_entry(index: NodeIndex, waits_for: Option<Stage>, tape: impl FnOnce() -> Tape) {
    let entry = waits_for.map_or(Entry::Done, |stage| Entry::Waiting(tape(), stage));
    state::with(|reading| reading.objects[index].entry = entry);
}

/// Reads the object of `pass` from its tape, and says what stage it now waits for.
pub(super) fn replay_object(tape: &Tape, pass: Pass) -> Result<Option<Stage>, String> {
    let index = pass.object.expect("the pass is an object's");
    let (id, place) = state::with(|it| (it.objects[index].id, it.objects[index].place.clone()));
    let outcome = pass.replay(tape, &[], |entry, recorder| place.read(entry, recorder));
    let ((), waits_for) = outcome.map_err(|error| format!("in the entry for id {id}: {error}"))?;
    Ok(waits_for)
}

/// Reads the stored entries that handles have since asked for, and those that these ask for.
pub(super) fn read_ready() -> Result<(), String> {
    while let Some(index) = state::with(|reading| reading.ready.pop_front()) {
        if let Entry::Waiting(tape, _) = state::with(|it| take(&mut it.objects[index].entry)) {
            set_entry(index, replay_object(&tape, Pass::of(index))?, || tape);
        }
    }
    Ok(())
}

/// Starts the stage that follows the input.
pub(super) fn close() {
    state::with(|reading| {
        reading.stage = Stage::WholeTable;
        for index in reading.objects.node_indices() {
            if let Entry::Waiting(_, Stage::WholeTable) = reading.objects[index].entry {
                reading.ready.push_back(index);
            }
        }
    });
}

/// Fails if a handle has no entry, or if an entry was asked for too late to be read.
pub(super) fn check_whole() -> Result<(), String> {
    state::with(|reading| {
        let objects = reading.objects.node_weights();
        let unseen = objects.filter(|object| matches!(object.entry, Entry::Unseen));
        if let Some(object) = unseen.min_by_key(|object| object.id) {
            return Err(dangling(object.id, object.place.type_name()));
        }
        let late = "an entry was asked for only when a value was read a second time";
        reading.ready.front().map_or(Ok(()), |_| Err(late.into()))
    })
}
