//! Reading what a document says in the place of a handle.

use super::state::{self, Reading};
use super::tap::{is_at_key, requests_so_far};
use crate::serde::format::{Handle, Id, Tag, Version};
use crate::serde::message::explain_merge;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, Visitor,
};
use std::fmt;

/// Whether a handle's type is surely the one that its object was written as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Typing {
    Sure,
    /// It came from serde's own buffer, where an untagged enum may be trying its variants in turn.
    Guessed,
}

pub(super) fn read<'de, D: Deserializer<'de>>(
    tag: Tag,
    deserializer: D,
) -> Result<(Handle<'static>, Typing), D::Error> {
    let (version, is_by_id, is_weak) =
        state::with(|Reading { version, pass, .. }| (*version, pass.is_by_id, pass.is_weak));
    let expected = Expected {
        tag,
        version,
        is_by_id,
        requests_before: requests_so_far(),
    };
    let may_be_key_form = version == Version::Tagged || is_by_id;
    let handle = match version {
        _ if may_be_key_form && deserializer.is_human_readable() => {
            deserializer.deserialize_any(expected)
        }
        _ if is_at_key() && (version == Version::Tagged || is_by_id && is_weak) => {
            deserializer.deserialize_string(expected)
        }
        Version::Tagged => deserializer.deserialize_map(expected),
        Version::Bare => expected.deserialize(deserializer),
    };
    let handle = handle.map_err(|error| match version {
        Version::Bare if expected.is_buffered() => {
            explain_merge(&error).map_or(error, Error::custom)
        }
        _ => error,
    })?;
    Ok(match version {
        Version::Tagged if expected.is_buffered() => (handle, Typing::Guessed),
        _ => (handle, Typing::Sure),
    })
}

/// Reads what a `Weak` upgrades to, inside a graph or outside.
pub(in crate::serde) fn weak<'de, P: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<P>, D::Error> {
    let is_key = state::is_reading() && is_at_key() && state::with(|reading| reading.pass.is_by_id);
    state::weakly(|| match is_key {
        true => P::deserialize(deserializer).map(Some),
        false => Option::deserialize(deserializer),
    })
}

#[derive(Clone, Copy)]
struct Expected {
    tag: Tag,
    version: Version,
    is_by_id: bool,
    requests_before: u64,
}

impl Expected {
    /// Serde buffers the input for `untagged`, `tag` and `flatten`, and then no request reaches a tap.
    fn is_buffered(self) -> bool {
        requests_so_far() == self.requests_before
    }

    /// Fails unless a bare handle of this kind is what is expected.
    fn bare<E: Error>(self, tag: Tag, found: Unexpected<'_>) -> Result<(), E> {
        match self.version == Version::Bare && self.tag == tag {
            true => Ok(()),
            false => Err(E::invalid_type(found, &self)),
        }
    }

    fn key_form(self, text: &str) -> Option<Handle<'static>> {
        let handle = Handle::from_key(text)?;
        let is_key = state::with(|reading| reading.pass.tagged_keys.contains(text));
        let is_dead_key = self.is_by_id && (self.tag, handle.tag()) == (Tag::Object, Tag::Dead);
        (is_key && (handle.tag() == self.tag || is_dead_key)).then_some(handle)
    }
}

/// Reads the bare form, which is also what a tag is followed by.
impl<'de> DeserializeSeed<'de> for Expected {
    type Value = Handle<'static>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let bare = Expected {
            version: Version::Bare,
            ..self
        };
        match self.tag {
            Tag::Object | Tag::Dead => deserializer.deserialize_u64(bare),
            Tag::Slice => deserializer.deserialize_tuple(2, bare),
            Tag::Text => deserializer.deserialize_string(bare),
        }
    }
}

impl<'de> Visitor<'de> for Expected {
    type Value = Handle<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.version, self.tag) {
            (Version::Tagged, tag) => write!(f, "a Gc: a map with the key {:?}", tag.name()),
            (Version::Bare, Tag::Text) => f.write_str("a string with an id, as in \"0:text\""),
            (Version::Bare, Tag::Slice) => f.write_str("the id and the length of a Gc slice"),
            (Version::Bare, _) => f.write_str("the id of a Gc"),
        }
    }

    fn visit_u64<E: Error>(self, id: u64) -> Result<Self::Value, E> {
        self.bare(Tag::Object, Unexpected::Unsigned(id))?;
        Ok(Handle::Object(Id(id)))
    }

    fn visit_i64<E: Error>(self, id: i64) -> Result<Self::Value, E> {
        let negative = |_| E::invalid_value(Unexpected::Signed(id), &self);
        self.visit_u64(id.try_into().map_err(negative)?)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        // A `ById` asks for anything, so the format leaves a number that is a key in its quotes.
        let is_bare = self.version == Version::Bare && (self.tag == Tag::Text || self.is_by_id);
        let bare = || is_bare.then(|| Handle::parse(self.tag, text))?;
        self.key_form(text)
            .or_else(bare)
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        let invalid = |_| E::invalid_value(Unexpected::Bytes(bytes), &self);
        self.visit_str(std::str::from_utf8(bytes).map_err(invalid)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Self::Value, A::Error> {
        self.bare(Tag::Slice, Unexpected::Seq)?;
        let too_short = |length| Error::invalid_length(length, &self);
        let id = pair.next_element()?.ok_or_else(|| too_short(0))?;
        let length = pair.next_element()?.ok_or_else(|| too_short(1))?;
        Ok(Handle::Slice(id, length))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut handle = None;
        if self.version == Version::Tagged {
            // A flattened handle is shown its neighbours too.
            while let Some(Key(tag)) = map.next_key()? {
                if tag != Some(self.tag) {
                    map.next_value::<IgnoredAny>()?;
                } else if handle.replace(map.next_value_seed(self)?).is_some() {
                    return Err(Error::duplicate_field(self.tag.name()));
                }
            }
        }
        handle.ok_or_else(|| Error::invalid_type(Unexpected::Map, &self))
    }
}

/// The key of a map, which may be a tag.
struct Key(Option<Tag>);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Key, D::Error> {
        String::deserialize(deserializer).map(|name| Key(Tag::named(&name)))
    }
}
