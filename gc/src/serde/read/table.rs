//! Reading the entries of the table: from the input if it can, and else from their tapes.

use super::objects::dangling;
use super::replay::Replay;
use super::state::{self, Entry, Pass, Stage};
use super::tape::{Origin, Recorder, Tape};
use super::{order, relay, untyped};
use crate::serde::format::Id;
use serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use std::fmt;

/// Reads the object at `position` once. `tape` is asked for if that gave only a draft.
fn read_object<'de>(
    position: usize,
    entry: &mut dyn erased_serde::Deserializer<'de>,
    recorder: Option<&Recorder<'de>>,
    tape: impl FnOnce() -> Tape,
) -> erased_serde::Result<()> {
    let (place, read, first_edge) = state::with(|reading| {
        let object = &reading.objects[position];
        (object.place.clone(), object.read, reading.edges.len())
    });
    let (outcome, waits_for) = state::in_pass(Pass::default(), || read(&*place, entry, recorder));
    outcome?;
    state::with(|reading| {
        let object = &mut reading.objects[position];
        object.edges = first_edge..reading.edges.len();
        object.entry = waits_for.map_or(Entry::Done, |stage| Entry::Waiting(tape(), stage));
    });
    Ok(())
}

/// Reads the object at `position` from its tape, if it is waiting.
fn replay_object(position: usize) -> Result<(), String> {
    let waiting = state::with(|reading| {
        let object = &reading.objects[position];
        match &object.entry {
            Entry::Waiting(tape, _) => Some((object.id, tape.clone(), reading.is_human_readable)),
            Entry::Unseen | Entry::Done => None,
        }
    });
    let Some((id, tape, is_human_readable)) = waiting else {
        return Ok(());
    };
    let replay = Replay::new(&tape, &[], is_human_readable);
    let mut entry = <dyn erased_serde::Deserializer>::erase(replay);
    read_object(position, &mut entry, None, || tape.clone())
        .map_err(|error| format!("in the entry for id {id}: {error}"))
}

/// Reads the stored entries that handles have since asked for, and those that these ask for.
pub(super) fn read_ready() -> Result<(), String> {
    while let Some(position) = state::with(|reading| reading.ready.pop_front()) {
        replay_object(position)?;
    }
    Ok(())
}

/// Starts the stage that follows the input.
pub(super) fn close() {
    state::with(|reading| {
        reading.stage = Stage::WholeTable;
        for (position, object) in reading.objects.iter().enumerate() {
            if matches!(object.entry, Entry::Waiting(_, Stage::WholeTable)) {
                reading.ready.push_back(position);
            }
        }
    });
}

/// Reads every entry that still waits, each after all that it reaches.
pub(super) fn finish(root_waits: bool) -> Result<(), String> {
    check_seen()?;
    let order = state::with(|reading| {
        reading.stage = Stage::Last;
        let objects = &reading.objects;
        if !root_waits
            && objects
                .iter()
                .all(|object| matches!(object.entry, Entry::Done))
        {
            return Vec::new();
        }
        let targets = |position: usize| &reading.edges[objects[position].edges.clone()];
        let order = order::of(objects.len(), targets);
        reading.is_on_cycle = order.is_on_cycle;
        order.targets_first
    });
    order.into_iter().try_for_each(replay_object)
}

fn check_seen() -> Result<(), String> {
    state::with(|reading| {
        let objects = reading.objects.iter();
        let unseen = objects.filter(|object| matches!(object.entry, Entry::Unseen));
        match unseen.min_by_key(|object| object.id) {
            Some(object) => Err(dangling(object.id, object.type_name)),
            None => Ok(()),
        }
    })
}

/// Only a `Deserialize` that reads the same input in two ways can leave an object without a value.
pub(super) fn check_done() -> Result<(), String> {
    state::with(|reading| {
        let mut objects = reading.objects.iter();
        match objects.find(|object| !matches!(object.entry, Entry::Done)) {
            Some(object) => Err(format!(
                "id {} was asked for only when a value was read a second time",
                object.id
            )),
            None => Ok(()),
        }
    })
}

/// The seed and visitor of the table.
pub(super) struct Table;

impl<'de> DeserializeSeed<'de> for Table {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a graph's table: a sequence of entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let recorder = Recorder::owning();
        while entries.next_element_seed(Pair(&recorder))?.is_some() {
            recorder.clear();
            read_ready().map_err(Error::custom)?;
        }
        Ok(())
    }
}

struct Pair<'a, 'de>(&'a Recorder<'de>);

impl<'de> DeserializeSeed<'de> for Pair<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_tuple(2, self)
    }
}

impl<'de> Visitor<'de> for Pair<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table entry: an id and a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        let id = pair
            .next_element()?
            .ok_or_else(|| Error::invalid_length(0, &self))?;
        pair.next_element_seed(Value(id, self.0))?
            .ok_or_else(|| Error::invalid_length(1, &self))
    }
}

/// Reads the value of the entry with this id.
struct Value<'a, 'de>(Id, &'a Recorder<'de>);

impl<'de> DeserializeSeed<'de> for Value<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Value(id, recorder) = self;
        let (position, is_repeated) = state::with(|reading| match reading.positions.get(&id) {
            Some(&at) => (
                Some(at),
                !matches!(reading.objects[at].entry, Entry::Unseen),
            ),
            None => (None, reading.unasked.contains_key(&id)),
        });
        if is_repeated {
            return Err(Error::custom(format!("repeated id {id} in the table")));
        }
        let Some(position) = position else {
            let tape = untyped::record(deserializer, recorder)?;
            state::with(|reading| reading.unasked.insert(id, tape));
            return Ok(());
        };
        let tape = || recorder.tape(Origin::Typed);
        relay::erased(deserializer, |entry| {
            read_object(position, entry, Some(recorder), tape)
        })
    }
}
