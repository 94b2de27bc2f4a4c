//! Turning what a document says into a `Gc`. The first handle to an id makes a placeholder, which
//! the id's entry fills.

use super::handle::{self, Typing};
use super::replay::Replay;
use super::state::{self, Entry, Object, Pass, Stage};
use super::tap::{Tap, requests_so_far};
use super::tape::Recorder;
use crate::pointer::Placeholder;
use crate::serde::format::{Handle, Id, Tag};
use crate::serde::message::short;
use crate::{Gc, Trace};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use std::any::{Any, TypeId, type_name};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// Slices may take this much before their items have come, and this much more for each value read.
const TRUSTED_BYTES: u64 = 1 << 20;
const TRUSTED_BYTES_PER_REQUEST: u64 = 64;

/// Where an object will be.
trait Place: Sized + 'static {
    /// What the handles point at.
    type Target: ?Sized;
    /// What the entry holds.
    type Value: DeserializeOwned + 'static;

    /// A handle for a draft, which leads to no object of the graph.
    fn stand_in() -> Result<Gc<Self::Target>, String>;

    /// Sees each value that is read from the entry, drafts included.
    fn check(&self, _: &Self::Value) -> Result<(), String> {
        Ok(())
    }

    fn fill(&self, value: Self::Value);
}

impl<T: DeserializeOwned + Trace + 'static> Place for Placeholder<T> {
    type Target = T;
    type Value = T;

    fn stand_in() -> Result<Gc<T>, String> {
        Ok(Placeholder::<T>::new()?.into_handle())
    }

    fn fill(&self, value: T) {
        Placeholder::<T>::fill(self, value);
    }
}

/// A handle gives the length of a slice before the input has shown that there are so many items.
struct Slice<T> {
    length: usize,
    room: OnceCell<Placeholder<[T]>>,
    unproven_bytes: Cell<usize>,
}

impl<T: Trace + 'static> Slice<T> {
    fn room(&self) -> Result<&Placeholder<[T]>, String> {
        if let Some(room) = self.room.get() {
            return Ok(room);
        }
        let room = Placeholder::with_length(self.length)?;
        Ok(self.room.get_or_init(|| room))
    }

    /// Whether there is room, or it may be made on the handle's word.
    fn is_trusted(&self) -> bool {
        let bytes = self.length.saturating_mul(size_of::<T>());
        self.room.get().is_some()
            || state::with(|reading| {
                let requests = requests_so_far() - reading.requests_at_start;
                let total = reading.unproven_bytes.saturating_add(bytes);
                let fits = total as u64 <= TRUSTED_BYTES + requests * TRUSTED_BYTES_PER_REQUEST;
                if fits {
                    reading.unproven_bytes = total;
                    self.unproven_bytes.set(bytes);
                }
                fits
            })
    }
}

impl<T: DeserializeOwned + Trace + 'static> Place for Slice<T> {
    type Target = [T];
    type Value = Vec<T>;

    fn stand_in() -> Result<Gc<[T]>, String> {
        slice_of(Vec::new())
    }

    fn check(&self, items: &Vec<T>) -> Result<(), String> {
        let (found, promised) = (items.len(), self.length);
        if found != promised {
            return Err(format!(
                "a slice has {found} items, but its handles give {promised}"
            ));
        }
        state::with(|reading| reading.unproven_bytes -= self.unproven_bytes.take());
        self.room().map(drop)
    }

    fn fill(&self, items: Vec<T>) {
        let room = self.room.get().expect("`check` has made room");
        room.fill_slice(items);
    }
}

pub(in crate::serde) fn slice_of<T: Trace + 'static>(items: Vec<T>) -> Result<Gc<[T]>, String> {
    let slice = Placeholder::with_length(items.len())?;
    slice.fill_slice(items);
    Ok(slice.into_handle())
}

fn read_entry<'de, P: Place>(
    place: &dyn Any,
    entry: &mut dyn erased_serde::Deserializer<'de>,
    recorder: Option<&Recorder<'de>>,
) -> erased_serde::Result<()> {
    let place: &P = place
        .downcast_ref()
        .expect("a place is kept with its own type's function");
    let value = read_value::<P>(entry, recorder)?;
    place.check(&value).map_err(Error::custom)?;
    match state::with(|reading| reading.pass.waits_for) {
        None => place.fill(value),
        Some(_) => state::with(|reading| reading.drafts.push(Box::new(value))),
    }
    Ok(())
}

fn read_value<'de, P: Place>(
    entry: &mut dyn erased_serde::Deserializer<'de>,
    recorder: Option<&Recorder<'de>>,
) -> erased_serde::Result<P::Value> {
    P::Value::deserialize(Tap::new(entry, recorder))
}

pub(super) fn dangling(id: Id, type_name: &str) -> String {
    format!("dangling id {id}: the table has no such {type_name}")
}

/// Finds out whether the entry can be read as this type, as an untagged enum would of a plain value.
fn try_as<P: Place>(id: Id) -> Result<(), String> {
    let key = (id, TypeId::of::<P>());
    let (tape, is_human_readable) = state::with(|reading| {
        if let Some(failure) = reading.failed_trials.get(&key) {
            return Err(failure.clone());
        }
        let tape = reading.unasked.get(&id).cloned();
        let tape = tape.ok_or_else(|| dangling(id, type_name::<P::Target>()))?;
        Ok((tape, reading.is_human_readable))
    })?;
    let trial = Pass {
        is_trial: true,
        ..Pass::default()
    };
    let replay = Replay::new(&tape, &[], is_human_readable);
    let mut entry = <dyn erased_serde::Deserializer>::erase(replay);
    let (outcome, _) = state::in_pass(trial, || read_value::<P>(&mut entry, None));
    outcome.map(drop).map_err(|error| {
        let failure = format!("in the entry for id {id}: {}", short(&error));
        state::with(|reading| reading.failed_trials.insert(key, failure.clone()));
        failure
    })
}

/// The place of the object with this id. `None` if the handle must be a stand-in.
fn place<P: Place>(
    id: Id,
    typing: Typing,
    make: impl FnOnce() -> Result<P, String>,
) -> Result<Option<Rc<P>>, String> {
    let name = type_name::<P::Target>();
    let (known, is_trial, stage) = state::with(|reading| {
        reading.pass.followable_handles += u64::from(reading.pass.is_followable());
        let known = reading.positions.get(&id).map(|&position| {
            let object = &reading.objects[position];
            (position, object.place.clone(), object.type_name)
        });
        (known, reading.pass.is_trial, reading.stage)
    });
    let (position, place) = match known {
        Some((position, place, first_name)) => {
            let mismatch = |_| format!("id {id} is used both for a {first_name} and for a {name}");
            (position, place.downcast().map_err(mismatch)?)
        }
        None if is_trial => return Ok(None),
        None if typing == Typing::Guessed && stage == Stage::Input => {
            state::with(|reading| reading.wait_for(Stage::WholeTable));
            return Ok(None);
        }
        None => {
            if typing == Typing::Guessed {
                try_as::<P>(id)?;
            }
            let place = Rc::new(make()?);
            (ask_for(id, &place), place)
        }
    };
    state::with(|reading| {
        if reading.pass.is_followable() && !is_trial {
            reading.edges.push(position);
        }
    });
    Ok(Some(place))
}

fn ask_for<P: Place>(id: Id, place: &Rc<P>) -> usize {
    state::with(|reading| {
        let position = reading.objects.len();
        let entry = reading.unasked.remove(&id).map_or(Entry::Unseen, |tape| {
            reading.ready.push_back(position);
            Entry::Waiting(tape, Stage::Input)
        });
        reading.positions.insert(id, position);
        reading.objects.push(Object {
            id,
            place: place.clone(),
            read: read_entry::<P>,
            type_name: type_name::<P::Target>(),
            entry,
            edges: 0..0,
        });
        position
    })
}

/// Reads a handle of the kind that `tag` names, and has `resolve` find its object.
fn resolve<'de, D: Deserializer<'de>, T>(
    tag: Tag,
    deserializer: D,
    resolve: impl FnOnce(Handle<'_>, Typing) -> Option<Result<T, String>>,
) -> Result<T, D::Error> {
    let (handle, typing) = handle::read(tag, deserializer)?;
    let other_kind = || Err(format!("expected a handle of the kind {}", tag.name()));
    let found = resolve(handle, typing).unwrap_or_else(other_kind);
    found.map_err(Error::custom)
}

pub(in crate::serde) fn object<'de, T, D>(deserializer: D) -> Result<Gc<T>, D::Error>
where
    T: DeserializeOwned + Trace + 'static,
    D: Deserializer<'de>,
{
    let stand_in = <Placeholder<T> as Place>::stand_in;
    let find = |id, typing| match place(id, typing, Placeholder::<T>::new)? {
        Some(place) => Ok(place.handle().clone()),
        None => stand_in(),
    };
    resolve(Tag::Object, deserializer, |handle, typing| match handle {
        Handle::Object(id) => Some(find(id, typing)),
        Handle::Dead(_) if state::with(|reading| reading.pass.is_weak) => Some(stand_in()),
        _ => None,
    })
}

pub(in crate::serde) fn slice<'de, T, D>(deserializer: D) -> Result<Gc<[T]>, D::Error>
where
    T: DeserializeOwned + Trace + 'static,
    D: Deserializer<'de>,
{
    resolve(Tag::Slice, deserializer, |handle, typing| match handle {
        Handle::Slice(id, length) => Some(find_slice(id, length, typing)),
        _ => None,
    })
}

fn find_slice<T: DeserializeOwned + Trace + 'static>(
    id: Id,
    length: usize,
    typing: Typing,
) -> Result<Gc<[T]>, String> {
    let make = || {
        Ok(Slice::<T> {
            length,
            room: OnceCell::new(),
            unproven_bytes: Cell::new(0),
        })
    };
    match place(id, typing, make)? {
        Some(slice) if slice.length != length => Err(format!(
            "id {id} is given two lengths, {} and {length}",
            slice.length
        )),
        Some(slice) if slice.is_trusted() => Ok(slice.room()?.handle().clone()),
        _ => {
            state::with(|reading| reading.wait_for(Stage::Last));
            Slice::<T>::stand_in()
        }
    }
}

pub(in crate::serde) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<Gc<str>, D::Error> {
    resolve(Tag::Text, input, |handle, _| match handle {
        Handle::Text(id, text) => Some(find_text(id, &text)),
        _ => None,
    })
}

fn find_text(id: Id, text: &str) -> Result<Gc<str>, String> {
    match state::with(|reading| reading.texts.get(&id).cloned()) {
        Some(known) if *known == *text => Ok(known),
        Some(known) => Err(format!(
            "repeated string id {id}: it is both {known:?} and {text:?}"
        )),
        None => {
            let new = Gc::try_copy(text)?;
            state::with(|reading| reading.texts.insert(id, new.clone()));
            Ok(new)
        }
    }
}
