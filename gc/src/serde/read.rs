//! Reading a graph. The first handle to an id makes a placeholder, which its table entry fills.

use super::Graph;
use super::format::{FIELDS, Id, NAME, VERSION, split_text};
use super::scope::{self, Scope, Slot};
use crate::pointer::Placeholder;
use crate::{Gc, Trace};
use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess,
    Visitor,
};
use std::any::{Any, type_name};
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

/// Reads an object's value into its placeholder, whose type only this function knows.
type Fill = fn(&dyn Any, &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<()>;

struct Known {
    placeholder: Rc<dyn Any>,
    type_name: &'static str,
    /// `None` once its entry has been met.
    fill: Option<Fill>,
}

#[derive(Default)]
struct Reading {
    /// In the order of first mention, so that they are dropped in an order that is the same each run.
    objects: Vec<Known>,
    positions: HashMap<Id, usize>,
    texts: HashMap<Id, Gc<str>>,
}

thread_local! {
    static READING: Slot<Reading> = const { scope::empty() };
}

pub(super) fn is_reading() -> bool {
    scope::with(&READING, |_| ()).is_some()
}

fn with_reading<R>(f: impl FnOnce(&mut Reading) -> R) -> R {
    scope::with(&READING, f).expect("a graph is being read")
}

impl Reading {
    fn known(&mut self, id: Id) -> Option<&mut Known> {
        self.objects.get_mut(*self.positions.get(&id)?)
    }
}

fn placeholder<T: ?Sized + 'static>(
    id: Id,
    make: impl FnOnce() -> Result<Placeholder<T>, String>,
    fill: Fill,
) -> Result<Rc<Placeholder<T>>, String> {
    let name = type_name::<T>();
    let known = with_reading(|reading| {
        reading
            .known(id)
            .map(|known| (known.placeholder.clone(), known.type_name))
    });
    if let Some((placeholder, first_name)) = known {
        let mismatch = |_| format!("id {id} is used both for a {first_name} and for a {name}");
        return placeholder.downcast().map_err(mismatch);
    }
    let new = Rc::new(make()?);
    with_reading(|reading| {
        reading.positions.insert(id, reading.objects.len());
        reading.objects.push(Known {
            placeholder: new.clone(),
            type_name: name,
            fill: Some(fill),
        });
    });
    Ok(new)
}

fn own_type<T: ?Sized + 'static>(placeholder: &dyn Any) -> &Placeholder<T> {
    placeholder
        .downcast_ref()
        .expect("a placeholder is kept with its own type's function")
}

pub(super) fn object<T: DeserializeOwned + Trace + 'static>(id: Id) -> Result<Gc<T>, String> {
    let fill: Fill = |placeholder, value| {
        own_type::<T>(placeholder).fill(erased_serde::deserialize(value)?);
        Ok(())
    };
    Ok(placeholder(id, Placeholder::<T>::new, fill)?.handle())
}

pub(super) fn slice<T: DeserializeOwned + Trace + 'static>(
    id: Id,
    length: usize,
) -> Result<Gc<[T]>, String> {
    let fill: Fill = |placeholder, value| {
        let (slice, items) = (
            own_type::<[T]>(placeholder),
            erased_serde::deserialize::<Vec<T>>(value)?,
        );
        let (found, promised) = (items.len(), slice.length());
        if found != promised {
            let message = format!("a slice has {found} items, but its handles give {promised}");
            return Err(Error::custom(message));
        }
        slice.fill_slice(items);
        Ok(())
    };
    let slice = placeholder(id, || Placeholder::with_length(length), fill)?;
    if slice.length() != length {
        return Err(format!(
            "id {id} is given two lengths, {} and {length}",
            slice.length()
        ));
    }
    Ok(slice.handle())
}

pub(super) fn text(joined: &str) -> Result<Gc<str>, String> {
    let (id, text) = split_text(joined).ok_or_else(|| {
        format!("expected a string with an id, as in \"0:text\", found {joined:?}")
    })?;
    match with_reading(|reading| reading.texts.get(&id).cloned()) {
        Some(known) if *known == *text => Ok(known),
        Some(known) => Err(format!(
            "repeated string id {id}: it is both {known:?} and {text:?}"
        )),
        None => {
            let new = Gc::try_copy(text)?;
            with_reading(|reading| reading.texts.insert(id, new.clone()));
            Ok(new)
        }
    }
}

/// Reads the value of the table entry with this id.
struct Value(Id);

impl<'de> DeserializeSeed<'de> for Value {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Value(id) = self;
        let known = with_reading(|reading| {
            reading
                .known(id)
                .map(|known| (known.placeholder.clone(), known.fill.take()))
        });
        match known {
            None => Err(Error::custom(format!(
                "id {id} is in the table before any handle to it"
            ))),
            Some((_, None)) => Err(Error::custom(format!("repeated id {id} in the table"))),
            Some((placeholder, Some(fill))) => {
                let mut value = <dyn erased_serde::Deserializer>::erase(deserializer);
                fill(&*placeholder, &mut value).map_err(Error::custom)
            }
        }
    }
}

struct Entry;

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Entry, D::Error> {
        deserializer.deserialize_tuple(2, Entry)
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table entry: an id and a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Entry, A::Error> {
        let id = pair
            .next_element()?
            .ok_or_else(|| Error::invalid_length(0, &self))?;
        pair.next_element_seed(Value(id))?
            .ok_or_else(|| Error::invalid_length(1, &self))?;
        Ok(Entry)
    }
}

/// Reading an entry fills its placeholder, so there is nothing to keep.
type Table = Vec<Entry>;

fn check_version<E: Error>(version: u32) -> Result<(), E> {
    if version == VERSION {
        return Ok(());
    }
    Err(E::custom(format!(
        "the graph has format version {version}, and this release reads {VERSION}"
    )))
}

fn check_complete<E: Error>() -> Result<(), E> {
    let dangling = with_reading(
        |Reading {
             objects, positions, ..
         }| {
            let unfilled = positions
                .iter()
                .filter(|&(_, &position)| objects[position].fill.is_some());
            unfilled
                .map(|(&id, &position)| (id, objects[position].type_name))
                .min()
        },
    );
    match dangling {
        None => Ok(()),
        Some((id, name)) => Err(E::custom(format!(
            "dangling id {id}: the table has no such {name}"
        ))),
    }
}

struct Document<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Document<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a graph, with the fields {}", FIELDS.join(", "))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let missing = |index: usize| Error::missing_field(FIELDS[index]);
        check_version(fields.next_element()?.ok_or_else(|| missing(0))?)?;
        let root = fields.next_element()?.ok_or_else(|| missing(1))?;
        fields.next_element::<Table>()?.ok_or_else(|| missing(2))?;
        check_complete().map(|()| root)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let [version, root, table] = FIELDS;
        check_version(next_field(&mut fields, version)?)?;
        let root = next_field(&mut fields, root)?;
        next_field::<Table, _>(&mut fields, table)?;
        if let Some(extra) = fields.next_key::<String>()? {
            return Err(Error::unknown_field(&extra, FIELDS));
        }
        check_complete().map(|()| root)
    }
}

fn next_field<'de, V: Deserialize<'de>, A: MapAccess<'de>>(
    fields: &mut A,
    name: &'static str,
) -> Result<V, A::Error> {
    match fields.next_key::<String>()? {
        Some(key) if key == name => fields.next_value(),
        Some(key) => Err(Error::custom(format!(
            "expected the graph's field `{name}`, found `{key}`"
        ))),
        None => Err(Error::missing_field(name)),
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Graph<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let _reading = Scope::enter(&READING, Reading::default());
        deserializer
            .deserialize_struct(NAME, FIELDS, Document(PhantomData))
            .map(Graph)
    }
}
