//! Reading a graph.
//!
//! An entry's type is known only from a handle to it. The writer puts each entry after its first
//! handle, so a value is as a rule read straight from the input, once. It is also recorded on a tape,
//! which is kept if that reading was only a *draft*:
//!
//! | The value | Waits until |
//! | --- | --- |
//! | came before its first handle, or before the version | a handle asks for it |
//! | has a handle that went into serde's own buffer, as for an untagged enum | [`Stage::WholeTable`] |
//! | has a set or a map with handles in its keys | [`Stage::Last`] |
//! | claims a longer slice than the input so far makes likely | [`Stage::Last`] |

mod handle;
mod keyed;
mod objects;
mod pass;
mod replay;
mod state;
mod table;
mod tap;
mod tape;

pub(super) use objects::{new_object, object, text, weak};
pub(crate) use pass::note_dead_handle;
pub(super) use pass::{by_id, is_reading};

use super::format::Version;
use super::limits::cut;
use pass::Pass;
use serde::de::{Deserialize, Deserializer, Error};
use state::{READING, Reading, Stage};
use std::cell::RefCell;
use table::{EntryId, EntryValue};
use tape::{Kind, Loan, Tape, split_first};

/// Reading a field tells the thread's state what it holds, so the fields may come in any order.
#[derive(serde::Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
#[serde(expecting = "a graph, with the fields format_version, root and table")]
#[serde(bound = "'a: 'de, 'de: 'a, T: Deserialize<'de>")]
struct Document<'a, T> {
    #[serde(rename = "format_version", deserialize_with = "read_version")]
    _version: (),
    #[serde(deserialize_with = "Root::read")]
    root: Root<'a, T>,
    #[serde(rename = "table")]
    _table: Vec<(EntryId, EntryValue)>,
}

pub(super) fn graph<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let reading = RefCell::<Reading>::default();
    reading.borrow_mut().is_human_readable = deserializer.is_human_readable();
    let outcome = READING.set(&reading, || {
        let document = Document::deserialize(deserializer)?;
        document.root.finish().map_err(D::Error::custom)
    });
    outcome.map_err(|error| cut(&error.to_string()).map_or(error, Error::custom))
}

fn read_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    let recorder = state::recorder();
    let (number, _) = Pass::default().run(|| tap::read::<u32, D>(deserializer, &recorder));
    let unknown = |it| format!("the graph has format version {it}, and this release reads 1 and 2");
    let version = match number? {
        1 => Version::Bare,
        2 => Version::Tagged,
        other => return Err(Error::custom(unknown(other))),
    };
    // A binary format that stores types shows a number as it was stored. One that shows just the type
    // that it was asked for stores none, and so may store nothing at all for a unit.
    let is_as_asked = matches!(split_first(&recorder.tape().bytes), Some((Kind::U32, ..)));
    state::with(|reading| {
        let has_free_shapes = is_as_asked && !reading.is_human_readable;
        reading.allowance.has_free_shapes.set(has_free_shapes);
        reading.version = Some(version);
    });
    Ok(())
}

/// The wrapped value. Unlike an entry, it may borrow from the input.
struct Root<'de, T> {
    /// Its readings so far. The drafts drop late, when the objects that they point at are whole.
    readings: Vec<T>,
    /// `None` if the last reading is final.
    waits_for: Option<Stage>,
    tape: Tape,
    loans: Vec<Loan<'de>>,
}

impl<'de, T: Deserialize<'de>> Root<'de, T> {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Without the version, the form of the handles is not known.
        let has_version = state::with(|reading| reading.version.is_some());
        let mut recorder = state::recorder();
        recorder.loans = Some(Default::default());
        let (readings, waits_for) = if has_version {
            let (value, pass) = Pass::default().run(|| tap::read(deserializer, &recorder));
            (vec![value?], pass.waits_for)
        } else {
            tap::record_untyped(deserializer, &mut recorder)?;
            (Vec::new(), Some(Stage::Input))
        };
        Ok(Root {
            readings,
            waits_for,
            tape: recorder.tape(),
            loans: recorder.loans.unwrap_or_default().into_inner(),
        })
    }

    /// Reads it from its tape, if it waits for nothing later than `now`.
    fn advance(&mut self, now: Stage) -> Result<(), String> {
        if self.waits_for.is_some_and(|stage| stage <= now) {
            let read = Pass::default().replay(&self.tape, &self.loans, |it, to| tap::read(it, to));
            let (value, waits_for) = read.map_err(|error| format!("in the root: {error}"))?;
            self.readings.push(value);
            self.waits_for = waits_for;
        }
        Ok(())
    }

    /// Does all that was left for the end of the input.
    fn finish(mut self) -> Result<T, String> {
        table::close();
        self.advance(Stage::WholeTable)?;
        table::read_ready()?;
        table::check_whole()?;
        let doubts = keyed::fill_in_order(self.waits_for.is_some())?;
        if !doubts.is_empty() {
            // No object can be given another value while a handle outside the table leads to it.
            self.readings.clear();
            self.waits_for = Some(Stage::Last);
            keyed::refill(&doubts)?;
        }
        self.advance(Stage::Last)?;
        table::check_whole()?;
        let value = self.readings.pop().filter(|_| self.waits_for.is_none());
        value.ok_or_else(|| "the root changed when it was read a second time".into())
    }
}
