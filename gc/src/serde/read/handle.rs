//! Reading what a document says in the place of a handle.

use super::pass::{self, Buffered};
use super::state;
use super::tap::{AT_KEY, REQUESTS};
use crate::serde::format::{Handle, Id, Tag, Version};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess};
use serde::de::{Unexpected, Visitor};
use std::any::type_name;
use std::fmt;

const FOREIGN: &str = "a Gc was read from another deserializer, where its id means nothing";

/// Whether a handle's type is surely the one that its object was written as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Typing {
    Sure,
    /// It came from serde's own buffer, where an untagged enum may be trying its variants in turn.
    Guessed,
}

/// Reads a handle of the kind that `tag` names, or a dead key in its place. `resolve` finds its object.
pub(super) fn read<'de, D: Deserializer<'de>, R>(
    tag: Tag,
    deserializer: D,
    resolve: impl FnOnce(Handle<'_>, Typing) -> Result<R, String>,
) -> Result<R, D::Error> {
    let is_tagged = state::with(|reading| reading.version == Some(Version::Tagged));
    let (buffered, is_by_id) = pass::with(|pass| (pass.buffered, pass.is_by_id));
    let (expected, requests_before) = (Expected(tag), REQUESTS.get());
    // Asked for a struct, `flatten` takes the tag away from the flattened maps that follow.
    let handle = if is_tagged && type_name::<D>().contains("FlatMapDeserializer") {
        deserializer.deserialize_struct("Gc", Tag::NAMES, expected)?
    } else if is_tagged && deserializer.is_human_readable() {
        deserializer.deserialize_any(expected)?
    } else if AT_KEY.get() && (is_tagged || is_by_id && pass::with(|pass| pass.is_weak)) {
        deserializer.deserialize_string(expected)?
    } else if is_tagged {
        deserializer.deserialize_map(expected)?
    } else if is_by_id && deserializer.is_human_readable() {
        expected.bare_by_id(Bare::deserialize(deserializer)?)?
    } else {
        expected.deserialize(deserializer)?
    };
    // If no request reached a tap, the handle came from a buffer, or from outside the document.
    let typing = match (REQUESTS.get() != requests_before, is_tagged, buffered) {
        (true, ..) | (_, false, Buffered::Data | Buffered::Handles) => Typing::Sure,
        (_, true, Buffered::Handles) => Typing::Guessed,
        _ => return Err(Error::custom(FOREIGN)),
    };
    let found = resolve(handle, typing);
    pass::with(|pass| (pass.buffered, pass.has_misfit) = (buffered, found.is_err()));
    found.map_err(Error::custom)
}

/// The handle of a `ById` in version 1. It is a string if it is a key.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected the id of a Gc")]
enum Bare {
    Object(Id),
    Slice(Id, usize),
    Text(String),
}

/// As a visitor, it reads a handle of version 2. As a seed, it reads what follows the tag there, which
/// is the whole handle in version 1.
#[derive(Clone, Copy)]
struct Expected(Tag);

impl Expected {
    fn bare_text<E: Error>(self, text: &str) -> Result<Handle<'static>, E> {
        let expected = &"a string with an id, as in \"0:text\"";
        Handle::from_text(self.0, text)
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), expected))
    }

    fn bare_by_id<E: Error>(self, bare: Bare) -> Result<Handle<'static>, E> {
        match (bare, self.0) {
            (Bare::Object(id), Tag::Object) => Ok(Handle::new(self.0, id, 0)),
            (Bare::Slice(id, length), Tag::Slice) => Ok(Handle::new(self.0, id, length)),
            (Bare::Text(text), _) => self.visit_str(&text).or_else(|_: E| self.bare_text(&text)),
            _ => Err(E::custom("expected the id of another kind of Gc")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Expected {
    type Value = Handle<'static>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let (id, length) = match self.0 {
            Tag::Object | Tag::Dead => (Id::deserialize(deserializer)?, 0),
            Tag::Slice => Deserialize::deserialize(deserializer)?,
            Tag::Text => return self.bare_text(&String::deserialize(deserializer)?),
        };
        Ok(Handle::new(self.0, id, length))
    }
}

impl<'de> Visitor<'de> for Expected {
    type Value = Handle<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a Gc: a map with the key {:?}", self.0.name())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let is_key = pass::with(|pass| pass.reserved_keys.contains(text));
        let may_be_dead = pass::with(|pass| pass.is_by_id && pass.is_weak);
        let fits =
            |it: &Handle<'_>| is_key && (it.tag == self.0 || it.tag == Tag::Dead && may_be_dead);
        let handle = Handle::from_key(text).filter(fits);
        handle.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    /// Opens one layer of a seal.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut handle = None;
        // A handle that is the whole of a tagged variant is shown its neighbours too.
        while let Some(key) = map.next_key::<String>()? {
            if key != self.0.name() {
                map.next_value::<IgnoredAny>()?;
            } else if handle.replace(map.next_value_seed(self)?).is_some() {
                return Err(Error::duplicate_field(self.0.name()));
            }
        }
        handle.ok_or_else(|| Error::invalid_type(Unexpected::Map, &self))
    }
}
