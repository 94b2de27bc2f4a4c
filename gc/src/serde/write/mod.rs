//! Writing a graph: the root, and then each object that a handle has been written for.

mod keys;

use super::contents::{Contents, Identity, contents, identity};
use super::dry_run::DryRun;
use super::format::{FIELDS, Handle, Id, NAME, Tag, Version};
use super::message::explain_merge;
use super::scope::{self, Scope, Slot};
use crate::{Gc, ObjectId};
use keys::{Place, Placed};
use serde::ser::{Error, Serialize, SerializeMap, SerializeSeq, SerializeStruct, Serializer};
use std::collections::HashMap;
use std::ops::RangeFrom;

#[derive(Clone)]
struct Writing {
    version: Version,
    ids: HashMap<Identity, Id>,
    /// By id.
    table: Vec<Contents>,
    texts: HashMap<ObjectId, (Id, Gc<str>)>,
    dead_keys: RangeFrom<u64>,
    place: Place,
    is_by_id: bool,
}

thread_local! {
    static WRITING: Slot<Writing> = const { scope::empty() };
}

/// The object's id, with which it will be in the table. `None` if no graph is being written.
pub(super) fn id_of<T: Serialize + ?Sized + 'static>(handle: &Gc<T>) -> Option<Id> {
    scope::with(&WRITING, |Writing { ids, table, .. }| {
        *ids.entry(identity(handle)).or_insert_with(|| {
            table.push(contents(handle));
            Id(table.len() as u64 - 1)
        })
    })
}

pub(super) fn id_of_text(handle: &Gc<str>) -> Option<Id> {
    scope::with(&WRITING, |Writing { texts, .. }| {
        let next = Id(texts.len() as u64);
        texts
            .entry(Gc::id(handle))
            .or_insert_with(|| (next, handle.clone()))
            .0
    })
}

/// Writes a `Weak`, given what it upgrades to.
pub(super) fn weak<P: Serialize, S: Serializer>(
    target: Option<P>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let is_key = |writing: &mut Writing| writing.is_by_id && writing.place != Place::Value;
    if scope::with(&WRITING, is_key) != Some(true) {
        return target.serialize(serializer);
    }
    let write = || match target {
        Some(target) => target.serialize(serializer),
        None => {
            let number = scope::with(&WRITING, |writing| writing.dead_keys.next());
            handle(
                &Handle::Dead(Id(number.flatten().unwrap_or_default())),
                serializer,
            )
        }
    };
    scope::with_field(
        &WRITING,
        |writing| &mut writing.place,
        Place::WeakKey,
        write,
    )
}

/// Runs `write`, which writes the handle of a `ById`.
pub(super) fn by_id<R>(write: impl FnOnce() -> R) -> R {
    scope::with_field(&WRITING, |writing| &mut writing.is_by_id, true, write)
}

/// Writes `value` so that the handles in it know whether they are keys.
pub(super) fn track_keys<T: Serialize + ?Sized, S: Serializer>(
    value: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    Placed(value, Place::Value).serialize(serializer)
}

enum Form {
    Bare,
    Tagged,
    Key,
}

impl Writing {
    fn form(&self, tag: Tag) -> Form {
        match (self.version, self.place) {
            (_, Place::WeakKey) => Form::Key,
            (Version::Bare, Place::TextKey) if self.is_by_id && tag == Tag::Slice => Form::Key,
            (Version::Bare, _) => Form::Bare,
            (Version::Tagged, Place::Value) => Form::Tagged,
            (Version::Tagged, _) => Form::Key,
        }
    }
}

pub(super) fn handle<S: Serializer>(handle: &Handle<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    match scope::with(&WRITING, |writing| writing.form(handle.tag())) {
        Some(Form::Key) => serializer.serialize_str(&handle.to_key()),
        Some(Form::Tagged) => {
            let mut map = serializer.serialize_map(Some(1))?;
            map.serialize_entry(&handle.tag(), handle)?;
            map.end()
        }
        Some(Form::Bare) | None => handle
            .serialize(serializer)
            .map_err(|error| explain_merge(&error).map_or(error, Error::custom)),
    }
}

struct Table;

impl Table {
    /// Writing an object may add more to the table.
    fn entries() -> impl Iterator<Item = (Id, Contents)> {
        (0..).map_while(|index| {
            let contents = scope::with(&WRITING, |writing| writing.table.get(index).cloned())??;
            Some((Id(index as u64), contents))
        })
    }

    /// How long the table will be. The dry run numbers objects in a copy of the state.
    fn count<S: Serializer>(serializer: &S) -> Result<usize, S::Error> {
        let _copy = scope::with(&WRITING, |writing| writing.clone())
            .map(|copy| Scope::enter(&WRITING, copy));
        Table::entries().try_fold(0, |count, (_, contents)| {
            let outcome = contents.serialize(DryRun::like(serializer));
            outcome.map(|()| count + 1).map_err(Error::custom)
        })
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Text closes a sequence with a bracket. A binary format may have to start with the length.
        let length = match serializer.is_human_readable() {
            true => None,
            false => Some(Table::count(&serializer)?),
        };
        let mut table = serializer.serialize_seq(length)?;
        let mut written = 0;
        for (id, contents) in Table::entries() {
            table.serialize_element(&(id, &*contents))?;
            written += 1;
        }
        if length.is_some_and(|length| length != written) {
            return Err(Error::custom(
                "the graph changed while it was written: a binary format serializes each object \
                 twice, and the two runs met different numbers of objects",
            ));
        }
        table.end()
    }
}

pub(super) fn graph<T: Serialize, S: Serializer>(
    version: Version,
    root: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let writing = Writing {
        version,
        ids: HashMap::new(),
        table: Vec::new(),
        texts: HashMap::new(),
        dead_keys: 0..,
        place: Place::Value,
        is_by_id: false,
    };
    let _writing = Scope::enter(&WRITING, writing);
    let [version_field, root_field, table_field] = FIELDS;
    let mut graph = serializer.serialize_struct(NAME, FIELDS.len())?;
    graph.serialize_field(version_field, &version)?;
    graph.serialize_field(root_field, &Placed(root, Place::Value))?;
    graph.serialize_field(table_field, &Table)?;
    graph.end()
}
