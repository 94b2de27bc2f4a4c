//! Turning what a document says into a `Gc`. The first handle to an id makes a placeholder, which
//! the id's entry fills.

use super::handle::{self, OTHER_KIND};
use super::keyed::Key;
use super::pass::{self, Pass};
use super::state::{self, Reading, Stage};
use super::tap::{self, AT_KEY, Erased};
use super::tape::Recorder;
use crate::pointer::{Held, Placeholder};
use crate::serde::format::{Handle, Id, TEXT, Tag, split_id};
use crate::serde::limits::short;
use crate::{Gc, Trace};
use erased_serde::Result as Outcome;
use petgraph::graph::NodeIndex;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use std::any::{Any, TypeId, type_name};
use std::cell::OnceCell;
use std::rc::Rc;

/// Slices may take this much before their items have come, beside what the data pays for.
const TRUSTED_BYTES: u64 = 1 << 20;
/// Through how many handles an untagged enum looks to choose its variant.
const TRIAL_DEPTH: u8 = 4;

/// What a handle can point at: a sized value, whose length is 0, or a slice.
pub(in crate::serde) trait Target: Trace + 'static {
    /// What the entry holds.
    type Value: DeserializeOwned + 'static;
    const ITEM_BYTES: usize = 0;

    fn length(_: &Self::Value) -> usize {
        0
    }

    /// A handle that belongs to no object of the graph. It is dead, unless it can be an empty slice.
    fn stand_in() -> Result<Gc<Self>, String> {
        Self::room(0).map(Placeholder::into_handle)
    }

    fn room(length: usize) -> Result<Placeholder<Self>, String>;
    fn fill(room: &Placeholder<Self>, value: Self::Value);
}

impl<T: DeserializeOwned + Trace + 'static> Target for T {
    type Value = T;

    fn room(_: usize) -> Result<Placeholder<T>, String> {
        Placeholder::new()
    }

    fn fill(room: &Placeholder<T>, value: T) {
        room.fill(value);
    }
}

impl<T: DeserializeOwned + Trace + 'static> Target for [T] {
    type Value = Vec<T>;
    const ITEM_BYTES: usize = size_of::<T>();

    fn length(items: &Vec<T>) -> usize {
        items.len()
    }

    fn stand_in() -> Result<Gc<[T]>, String> {
        new_object::<[T]>(Vec::new())
    }

    fn room(length: usize) -> Result<Placeholder<[T]>, String> {
        Placeholder::with_length(length)
    }

    fn fill(room: &Placeholder<[T]>, items: Vec<T>) {
        room.fill_slice(items);
    }
}

fn filled<T: Target + ?Sized>(value: T::Value) -> Result<Placeholder<T>, String> {
    let room = T::room(T::length(&value))?;
    T::fill(&room, value);
    Ok(room)
}

pub(in crate::serde) fn new_object<T: Target + ?Sized>(value: T::Value) -> Result<Gc<T>, String> {
    filled(value).map(Placeholder::into_handle)
}

/// Where an object will be. A handle gives the length before the input has shown so many items.
struct Place<T: ?Sized> {
    length: usize,
    room: OnceCell<Placeholder<T>>,
}

impl<T: Target + ?Sized> Place<T> {
    fn room(&self) -> Result<&Placeholder<T>, String> {
        if let Some(room) = self.room.get() {
            return Ok(room);
        }
        let room = T::room(self.length)?;
        Ok(self.room.get_or_init(|| room))
    }

    /// Whether there is room, or it may be made on the handle's word.
    fn is_trusted(&self) -> bool {
        let bytes = self.length.saturating_mul(T::ITEM_BYTES) as u64;
        let trust = |reading: &mut Reading| {
            let fits = bytes <= TRUSTED_BYTES + reading.allowance.earned() - reading.trusted_bytes;
            reading.trusted_bytes += if fits { bytes } else { 0 };
            fits
        };
        self.room.get().is_some() || state::with(trust)
    }
}

/// A [`Place`], to those who do not know its type.
pub(super) trait AnyPlace {
    fn as_any(&self) -> &dyn Any;
    fn type_name(&self) -> &'static str;
    fn placeholder(&self) -> Option<&dyn Held>;

    /// Reads the entry. The value becomes a draft, the object's value, or a refill for it.
    fn read<'de>(&self, entry: &mut Erased<'_, 'de>, to: &Recorder<'de>) -> Outcome<()>;
}

impl<T: Target + ?Sized> AnyPlace for Place<T> {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn placeholder(&self) -> Option<&dyn Held> {
        self.room.get().map(|room| room as _)
    }

    fn read<'de>(&self, entry: &mut Erased<'_, 'de>, to: &Recorder<'de>) -> Outcome<()> {
        let value: T::Value = tap::read(entry, to)?;
        let (found, promised) = (T::length(&value), self.length);
        if found != promised {
            let cause = format!("a slice has {found} items, but its handles give {promised}");
            return Err(Error::custom(cause));
        }
        let room = self.room().map_err(erased_serde::Error::custom)?;
        let is_draft = pass::with(|pass| pass.waits_for.is_some());
        if is_draft && state::with(|reading| reading.stage != Stage::Last) {
            state::with(|reading| reading.drafts.push(Box::new(value)));
        } else if Gc::try_deref(room.handle()).is_none() {
            T::fill(room, value);
        } else {
            let refill = room.refill_from(filled(value).map_err(erased_serde::Error::custom)?);
            state::with(|reading| reading.refills.push(refill));
        }
        Ok(())
    }
}

pub(super) fn dangling(id: Id, type_name: &str) -> String {
    format!("dangling id {id}: the table has no such {type_name}")
}

/// Finds out whether the entry can be read as this type, as an untagged enum would of a plain value.
fn try_as<T: Target + ?Sized>(id: Id, trial_depth: u8) -> Result<(), String> {
    let key = (id, TypeId::of::<T>());
    if let Some(outcome) = state::with(|reading| reading.trials.get(&key).cloned()) {
        return outcome;
    }
    let tape = state::with(|reading| reading.unasked.get(&id).cloned());
    let tape = tape.ok_or_else(|| dangling(id, type_name::<T>()))?;
    // If the entry leads back to itself, that is no reason for it not to fit.
    state::with(|reading| reading.trials.insert(key, Ok(())));
    let trial = Pass {
        trial_depth,
        ..Pass::default()
    };
    let read = trial.replay(&tape, &[], |it, to| tap::read::<T::Value, _>(it, to));
    let failure = |error| format!("in the entry for id {id}: {}", short(&error));
    let outcome = read.map(drop).map_err(failure);
    state::with(|reading| reading.trials.insert(key, outcome.clone()));
    outcome
}

/// The object with this id, which is asked for if it is new. `None` if it cannot be asked for yet.
fn index_of<T: Target + ?Sized>(id: Id, length: usize, is_guess: bool) -> Found<NodeIndex> {
    let (known, stage) = state::with(|it| (it.indices.get(&id).copied(), it.stage));
    let trial_depth = pass::with(|pass| pass.trial_depth);
    let is_guess = is_guess || trial_depth > 0;
    if known.is_some() || is_guess && stage == Stage::Input || trial_depth == TRIAL_DEPTH {
        return Ok(known);
    } else if is_guess {
        try_as::<T>(id, trial_depth + 1)?;
    }
    let room = OnceCell::new();
    let ask = |reading: &mut Reading| reading.ask_for(id, Rc::new(Place::<T> { length, room }));
    Ok((trial_depth == 0).then(|| state::with(ask)))
}

/// Notes that the value being read has a handle to `target`.
fn note_handle(reading: &mut Reading, pass: &mut Pass, target: Option<NodeIndex>) {
    reading.has_weaks |= pass.is_weak;
    let is_ready = target.is_some_and(|target| reading.objects[target].can_be_followed);
    match (pass.key, is_ready && !pass.holds_back_keys) {
        (Key::Outside | Key::Unfollowable, _) => {}
        (_, true) => pass.key = Key::Followable,
        (_, false) => pass.key = Key::Unfollowable,
    }
    let is_new_edge = !pass.is_weak && reading.stage != Stage::Last;
    if let Some((source, target)) = pass.object.zip(target).filter(|_| is_new_edge) {
        reading.objects.add_edge(source, target, ());
    }
}

/// `Ok(None)` if it has to wait, so that the value around it is a draft.
type Found<T> = Result<Option<T>, String>;

fn find<T: Target + ?Sized>(id: Id, length: usize, is_guess: bool) -> Found<Gc<T>> {
    let index = index_of::<T>(id, length, is_guess)?;
    pass::with(|pass| (!pass.is_by_id).then(|| state::with(|it| note_handle(it, pass, index))));
    let Some(index) = index else { return Ok(None) };
    let place = state::with(|reading| reading.objects[index].place.clone());
    let (first, name) = (place.type_name(), type_name::<T>());
    let mismatch = || format!("id {id} is used both for a {first} and for a {name}");
    let place: &Place<T> = place.as_any().downcast_ref().ok_or_else(mismatch)?;
    if place.length != length {
        let lengths = [place.length, length];
        return Err(format!("id {id} is given two lengths, {lengths:?}"));
    } else if !place.is_trusted() {
        pass::with(|pass| pass.wait_for(Stage::Last));
        return Ok(None);
    }
    Ok(Some(place.room()?.handle().clone()))
}

pub(in crate::serde) fn object<'de, T: Target + ?Sized, D: Deserializer<'de>>(
    tag: Tag,
    deserializer: D,
) -> Result<Gc<T>, D::Error> {
    handle::read(tag, deserializer, |handle, is_guess| {
        let found = match handle {
            Handle::Object(id) => find(id, 0, is_guess)?,
            Handle::Slice(id, length) => find(id, length, is_guess)?,
            Handle::Text(_) | Handle::Dead(_) => None,
        };
        found.map_or_else(T::stand_in, Ok)
    })
}

/// Reads what a `Weak` upgrades to.
pub(in crate::serde) fn weak<'de, T: DeserializeOwned + Trace + 'static, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Gc<T>>, D::Error> {
    let (is_by_id, key) = pass::with(|pass| (pass.is_by_id, pass.key));
    let read = || match is_by_id && AT_KEY.get() {
        true => Gc::deserialize(deserializer).map(Some),
        false => Option::deserialize(deserializer),
    };
    match pass::with_field(|pass| &mut pass.is_weak, true, read).0? {
        // Dead keys that were apart stay apart, so that their set keeps its size.
        None if is_by_id && key != Key::Outside => T::stand_in().map(Some).map_err(Error::custom),
        target => Ok(target),
    }
}

pub(in crate::serde) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<Gc<str>, D::Error> {
    handle::read(TEXT, input, |handle, _| {
        let (id, text) = match &handle {
            Handle::Text(stored) => split_id(stored).ok_or(OTHER_KIND)?,
            _ => return Err(OTHER_KIND.into()),
        };
        let known = state::with(|reading| reading.texts.get(&id).cloned());
        let known = known.map_or_else(|| Gc::try_copy(text), Ok)?;
        state::with(|reading| _ = reading.texts.entry(id).or_insert_with(|| known.clone()));
        let two_texts = || format!("repeated string id {id}: it is both {known:?} and {text:?}");
        let is_same = *known == *text;
        is_same.then(|| known.clone()).ok_or_else(two_texts)
    })
}
