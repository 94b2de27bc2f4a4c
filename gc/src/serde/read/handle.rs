//! Reading what a document says in the place of a handle.

use super::pass::{self, Buffered};
use super::state;
use super::tap::{AT_KEY, REQUESTS};
use crate::serde::format::{Handle, Id, SLICE, TAGS, TEXT, Tag, Version};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess};
use serde::de::{Unexpected, Visitor};
use std::any::type_name;
use std::fmt;

const FOREIGN: &str = "a Gc was read from another deserializer, where its id means nothing";
pub(super) const OTHER_KIND: &str = "expected the id of another kind of Gc";

/// Reads a handle of the kind that `tag` names, or a dead key in its place. `resolve` finds its object.
///
/// `resolve` is told if the handle's type is only a guess. That is so if it came from serde's own
/// buffer, where an untagged enum may be trying its variants in turn.
pub(super) fn read<'de, D: Deserializer<'de>, R>(
    tag: Tag,
    deserializer: D,
    resolve: impl FnOnce(Handle, bool) -> Result<R, String>,
) -> Result<R, D::Error> {
    let is_tagged = state::with(|reading| reading.version == Some(Version::Tagged));
    let (buffered, is_by_id) = pass::with(|pass| (pass.buffered, pass.is_by_id));
    let (expected, requests_before) = (Expected(tag), REQUESTS.get());
    // Asked for a struct, `flatten` takes the tag away from the flattened maps that follow.
    let handle = if is_tagged && type_name::<D>().contains("FlatMapDeserializer") {
        deserializer.deserialize_struct("Gc", TAGS, expected)?
    } else if is_tagged && deserializer.is_human_readable() {
        deserializer.deserialize_any(expected)?
    } else if AT_KEY.get() && (is_tagged || is_by_id && pass::with(|pass| pass.is_weak)) {
        deserializer.deserialize_string(expected)?
    } else if is_tagged {
        deserializer.deserialize_map(expected)?
    } else if is_by_id && deserializer.is_human_readable() {
        expected.bare_by_id(Handle::deserialize(deserializer)?)?
    } else {
        expected.deserialize(deserializer)?
    };
    // If no request reached a tap, the handle came from a buffer, or from outside the document.
    let is_guess = match (REQUESTS.get() != requests_before, is_tagged, buffered) {
        (true, ..) | (_, false, Buffered::Data | Buffered::Handles) => false,
        (_, true, Buffered::Handles) => true,
        _ => return Err(Error::custom(FOREIGN)),
    };
    let found = resolve(handle, is_guess);
    pass::with(|pass| (pass.buffered, pass.has_misfit) = (buffered, found.is_err()));
    found.map_err(Error::custom)
}

/// As a visitor, it reads a handle of version 2. As a seed, it reads what follows the tag there, which
/// is the whole handle in version 1.
#[derive(Clone, Copy)]
struct Expected(Tag);

impl Expected {
    fn bare_text<E: Error>(self, text: &str) -> Result<Handle, E> {
        let expected = &"a string with an id, as in \"0:text\"";
        Handle::from_text(self.0, text)
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), expected))
    }

    /// The handle of a `ById` in version 1. It is a string if it is a key.
    fn bare_by_id<E: Error>(self, handle: Handle) -> Result<Handle, E> {
        match handle {
            Handle::Text(text) => self.visit_str(&text).or_else(|_: E| self.bare_text(&text)),
            handle if handle.tag() == self.0 => Ok(handle),
            _ => Err(E::custom(OTHER_KIND)),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Expected {
    type Value = Handle;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        match self.0 {
            TEXT => self.bare_text(&String::deserialize(input)?),
            SLICE => Deserialize::deserialize(input).map(|(id, length)| Handle::Slice(id, length)),
            _ => Id::deserialize(input).map(Handle::Object),
        }
    }
}

impl<'de> Visitor<'de> for Expected {
    type Value = Handle;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a Gc: a map with the key {:?}", self.0)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let is_key = pass::with(|pass| pass.reserved_keys.contains(text));
        let may_be_dead = pass::with(|pass| pass.is_by_id && pass.is_weak);
        match Handle::from_key(text).filter(|_| is_key) {
            Some(handle) if handle.tag() == self.0 => Ok(handle),
            Some(dead @ Handle::Dead(_)) if may_be_dead => Ok(dead),
            _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }

    /// Opens one layer of a seal.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut handle = None;
        // A handle that is the whole of a tagged variant is shown its neighbours too.
        while let Some(key) = map.next_key::<String>()? {
            if key != self.0 {
                map.next_value::<IgnoredAny>()?;
            } else if handle.replace(map.next_value_seed(self)?).is_some() {
                return Err(Error::duplicate_field(self.0));
            }
        }
        handle.ok_or_else(|| Error::invalid_type(Unexpected::Map, &self))
    }
}
