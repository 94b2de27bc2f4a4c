//! Reading a graph.
//!
//! An entry's type is known only from a handle to it. The writer puts each entry after its first
//! handle, so a value is as a rule read straight from the input, once. It is also recorded on a tape,
//! which is kept if the value could not be finished:
//!
//! | The value | Waits until |
//! | --- | --- |
//! | came before its first handle, or before the version | a handle asks for it |
//! | has a handle that an untagged enum is guessing at | [`Stage::WholeTable`] |
//! | has a set or a map with handles in its keys | [`Stage::Last`] |
//! | claims a longer slice than the input so far makes likely | [`Stage::Last`] |
//!
//! So each value is read at most three times, and once more for each type that is guessed for it.

mod depth;
mod handle;
mod keyed;
mod objects;
mod order;
mod relay;
mod replay;
mod state;
mod table;
mod tap;
mod tape;
mod untyped;

pub(super) use handle::weak;
pub(super) use objects::{object, slice, slice_of, text};
pub(super) use state::{by_id, is_reading};

use super::format::{FIELDS, NAME, Version};
use super::message::cut;
use replay::Replay;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use state::{Pass, Stage};
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use table::Table;
use tap::Tap;
use tape::{Loan, Origin, Recorder, Tape};

pub(super) fn graph<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let read = AssertUnwindSafe(|| {
        let _reading = state::enter(deserializer.is_human_readable());
        deserializer.deserialize_struct(NAME, FIELDS, Document(PhantomData))
    });
    let outcome = catch_unwind(read).unwrap_or_else(|panic| {
        match panic
            .downcast_ref::<String>()
            .and_then(|message| looked_through(message))
        {
            Some(cause) => Err(Error::custom(cause)),
            None => resume_unwind(panic),
        }
    });
    outcome.map_err(|error| cut(&error.to_string()).map_or(error, Error::custom))
}

/// The error to give for a panic, if it is that of `*` on a dead handle. The input decides which
/// handles are dead, so this is no more than bad input.
fn looked_through(panic: &str) -> Option<String> {
    let (handle, _) = panic.strip_prefix("used a dead ")?.split_once(": ")?;
    Some(format!(
        "a value looked through a {handle} whose object had not been read, as a key on a cycle or \
         a check in `Deserialize` may: use `gc::ById` keys, and make checks after reading"
    ))
}

enum Root<'de, T> {
    Done(T),
    Waiting {
        stage: Stage,
        tape: Tape,
        loans: Vec<Loan<'de>>,
        /// As the other drafts, it drops at the end.
        drafts: Vec<T>,
    },
}

impl<'de, T: Deserialize<'de>> Root<'de, T> {
    /// Reads it from its tape, if it waits for nothing later than `now`.
    fn advance(mut self, now: Stage) -> Result<Self, String> {
        let Root::Waiting {
            stage,
            tape,
            loans,
            drafts,
        } = &mut self
        else {
            return Ok(self);
        };
        if *stage <= now {
            let replay = Replay::new(
                tape,
                loans,
                state::with(|reading| reading.is_human_readable),
            );
            let (value, waits_for) =
                state::in_pass(Pass::default(), || T::deserialize(Tap::new(replay, None)));
            let value = value.map_err(|error| format!("in the root: {error}"))?;
            let Some(later) = waits_for else {
                return Ok(Root::Done(value));
            };
            *stage = later;
            drafts.push(value);
        }
        Ok(self)
    }

    /// Does all that was left for the end of the input.
    fn finish(self) -> Result<T, String> {
        table::close();
        let root = self.advance(Stage::WholeTable)?;
        table::read_ready()?;
        table::finish(matches!(root, Root::Waiting { .. }))?;
        let root = root.advance(Stage::Last)?;
        table::check_done()?;
        match root {
            Root::Done(value) => Ok(value),
            Root::Waiting { .. } => Err("the root changed when it was read a second time".into()),
        }
    }
}

struct RootSeed<T> {
    /// Without it, the form of the handles is not known.
    has_version: bool,
    root: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for RootSeed<T> {
    type Value = Root<'de, T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let recorder = Recorder::borrowing();
        let (stage, tape, drafts) = if self.has_version {
            let tap = Tap::new(deserializer, Some(&recorder));
            match state::in_pass(Pass::default(), || T::deserialize(tap)) {
                (value, None) => return value.map(Root::Done),
                (draft, Some(stage)) => (stage, recorder.tape(Origin::Typed), vec![draft?]),
            }
        } else {
            let tape = untyped::record(deserializer, &recorder)?;
            (Stage::Input, tape, Vec::new())
        };
        let loans = recorder.into_loans();
        Ok(Root::Waiting {
            stage,
            tape,
            loans,
            drafts,
        })
    }
}

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    FormatVersion,
    Root,
    Table,
}

impl Field {
    fn name(self) -> &'static str {
        FIELDS[self as usize]
    }

    fn missing<E: Error>(self) -> E {
        E::missing_field(self.name())
    }
}

struct Document<T>(PhantomData<T>);

impl<T> Document<T> {
    fn root(&self, has_version: bool) -> RootSeed<T> {
        RootSeed {
            has_version,
            root: PhantomData,
        }
    }
}

fn set_version(version: Version) {
    state::with(|reading| reading.version = version);
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Document<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a graph, with the fields {}", FIELDS.join(", "))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let version = fields.next_element()?;
        set_version(version.ok_or_else(|| Field::FormatVersion.missing())?);
        let root = fields.next_element_seed(self.root(true))?;
        let root = root.ok_or_else(|| Field::Root.missing())?;
        let table = fields.next_element_seed(Table)?;
        table.ok_or_else(|| Field::Table.missing())?;
        root.finish().map_err(Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let _level = depth::Level::of_named_fields();
        let (mut version, mut root, mut table) = (None, None, None);
        while let Some(field) = fields.next_key::<Field>()? {
            match field {
                Field::FormatVersion if version.is_none() => {
                    set_version(*version.insert(fields.next_value()?));
                }
                Field::Root if root.is_none() => {
                    root = Some(fields.next_value_seed(self.root(version.is_some()))?);
                }
                Field::Table if table.is_none() => table = Some(fields.next_value_seed(Table)?),
                _ => return Err(Error::duplicate_field(field.name())),
            }
        }
        version.ok_or_else(|| Field::FormatVersion.missing())?;
        let root = root.ok_or_else(|| Field::Root.missing())?;
        table.ok_or_else(|| Field::Table.missing())?;
        root.finish().map_err(Error::custom)
    }
}
