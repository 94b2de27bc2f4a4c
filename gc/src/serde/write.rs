//! Writing a graph: the root, and then each object that a handle has been written for.

use super::format::{FIELDS, Id, NAME, VERSION};
use super::scope::{self, Scope, Slot};
use super::{Graph, plain};
use crate::{Gc, ObjectId};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
struct Writing {
    /// An object that is held as two types, such as an array and a slice, is written as two.
    ids: HashMap<(ObjectId, TypeId), Id>,
    /// By id. The handles are kept to the end, so that no `ObjectId` is reused.
    table: Vec<Rc<dyn erased_serde::Serialize>>,
    texts: HashMap<ObjectId, (Id, Gc<str>)>,
}

thread_local! {
    static WRITING: Slot<Writing> = const { scope::empty() };
}

/// An object's value, where a `Gc` would be its id.
struct Contents<T: ?Sized>(Gc<T>);

impl<T: Serialize + ?Sized> Serialize for Contents<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        plain::alive(&self.0)?.serialize(serializer)
    }
}

/// The object's id, with which it will be in the table. `None` if no graph is being written.
pub(super) fn id_of<T: Serialize + ?Sized + 'static>(handle: &Gc<T>) -> Option<Id> {
    scope::with(&WRITING, |Writing { ids, table, .. }| {
        *ids.entry((Gc::id(handle), TypeId::of::<T>()))
            .or_insert_with(|| {
                table.push(Rc::new(Contents(handle.clone())));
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

struct Table;

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Writing an object may add more to the table.
        serializer.collect_seq((0..).map_while(|index| {
            let contents = scope::with(&WRITING, |writing| writing.table.get(index).cloned())??;
            Some(Entry(Id(index as u64), contents))
        }))
    }
}

struct Entry(Id, Rc<dyn erased_serde::Serialize>);

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.0, &*self.1).serialize(serializer)
    }
}

impl<T: Serialize> Serialize for Graph<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let _writing = Scope::enter(&WRITING, Writing::default());
        let [version, root, table] = FIELDS;
        let mut graph = serializer.serialize_struct(NAME, FIELDS.len())?;
        graph.serialize_field(version, &VERSION)?;
        graph.serialize_field(root, &self.0)?;
        graph.serialize_field(table, &Table)?;
        graph.end()
    }
}
