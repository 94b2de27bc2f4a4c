//! Reading the entries of the table: from the input if it can, and else from their tapes.

use super::objects::dangling;
use super::pass::Pass;
use super::state::{self, Stage};
use super::tap;
use super::tape::Tape;
use crate::serde::format::Id;
use serde::de::{Deserialize, Deserializer, Error};
use std::mem::replace;

/// The first half of an entry. What it holds goes to the thread's state.
pub(super) struct EntryId;

impl<'de> Deserialize<'de> for EntryId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<EntryId, D::Error> {
        let id = Id::deserialize(deserializer)?;
        let is_repeated = state::with(|reading| {
            reading.next_id = Some(id);
            reading.allowance.earn();
            match reading.indices.get(&id) {
                Some(&index) => replace(&mut reading.objects[index].has_entry, true),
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
        let waiting = pass.waits_for.map(|stage| (recorder.tape(), stage));
        state::with(|reading| reading.objects[index].waiting = waiting);
        read_ready().map(|()| EntryValue).map_err(Error::custom)
    }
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
        if let Some((tape, _)) = state::with(|reading| reading.objects[index].waiting.take()) {
            let waiting = replay_object(&tape, Pass::of(index))?.map(|stage| (tape, stage));
            state::with(|reading| reading.objects[index].waiting = waiting);
        }
    }
    Ok(())
}

/// Starts the stage that follows the input.
pub(super) fn close() {
    state::with(|reading| {
        reading.stage = Stage::WholeTable;
        for index in reading.objects.node_indices() {
            if let Some((_, Stage::WholeTable)) = reading.objects[index].waiting {
                reading.ready.push_back(index);
            }
        }
    });
}

/// Fails if a handle has no entry, or if an entry was asked for too late to be read.
pub(super) fn check_whole() -> Result<(), String> {
    state::with(|reading| {
        let unseen = reading.objects.node_weights().filter(|it| !it.has_entry);
        if let Some(object) = unseen.min_by_key(|object| object.id) {
            return Err(dangling(object.id, object.place.type_name()));
        }
        let late = "an entry was asked for only when a value was read a second time";
        reading.ready.front().map_or(Ok(()), |_| Err(late.into()))
    })
}
