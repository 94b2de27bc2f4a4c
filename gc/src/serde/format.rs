//! The names and numbers of the graph formats. `docs/serde.md` describes them.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// A handle is a number, a pair or a string. It is only read.
    Bare = 1,
    /// A handle is a map, whose one key is a [`Tag`].
    Tagged = 2,
}

/// An object's number in one document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Id(pub u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The kind of a [`Handle`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Object,
    Slice,
    Text,
    /// A `Weak` with no object, as a key.
    Dead,
}

impl Tag {
    pub const NAMES: &[&str] = &["$gc", "$gc_slice", "$gc_str", "$gc_dead"];

    pub fn name(self) -> &'static str {
        Tag::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Tag> {
        let tags = [Tag::Object, Tag::Slice, Tag::Text, Tag::Dead];
        tags.into_iter().find(|tag| tag.name() == name)
    }
}

/// Whether the key of a map is a tag, or is a whole handle in the form of [`Handle::to_key`].
pub(super) fn is_reserved(key: &str) -> bool {
    key.starts_with(Tag::Object.name())
        && (Tag::named(key).is_some() || Handle::from_key(key).is_some())
}

/// What a document says in the place of a handle. It serializes as what follows the tag.
pub(super) struct Handle<'a> {
    pub tag: Tag,
    /// For a dead key, the number only keeps such keys apart.
    pub id: Id,
    /// Of a slice.
    pub length: usize,
    /// A `Gc<str>` is written in place, so that it is whole as soon as it is read.
    pub text: Cow<'a, str>,
}

impl Handle<'_> {
    pub fn new(tag: Tag, id: Id, length: usize) -> Self {
        let text = Cow::Borrowed("");
        Handle {
            tag,
            id,
            length,
            text,
        }
    }

    /// The form for the key of a map, which many formats allow only to be a string.
    pub fn to_key(&self) -> String {
        format!("{}:{}", self.tag.name(), self.to_text())
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let (tag, rest) = key.split_once(':')?;
        Handle::from_text(Tag::named(tag)?, rest)
    }

    fn to_text(&self) -> String {
        match self.tag {
            Tag::Object | Tag::Dead => self.id.to_string(),
            Tag::Slice => format!("{}:{}", self.id, self.length),
            Tag::Text => format!("{}:{}", self.id, self.text),
        }
    }

    pub fn from_text(tag: Tag, text: &str) -> Option<Self> {
        let (id, rest) = match tag {
            Tag::Object | Tag::Dead => (text, ""),
            Tag::Slice | Tag::Text => text.split_once(':')?,
        };
        let mut handle = Handle::new(tag, Id(id.parse().ok()?), 0);
        match tag {
            Tag::Slice => handle.length = rest.parse().ok()?,
            _ => handle.text = rest.to_owned().into(),
        }
        Some(handle)
    }
}

impl Serialize for Handle<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.tag {
            Tag::Object | Tag::Dead => self.id.serialize(serializer),
            Tag::Slice => (self.id, self.length).serialize(serializer),
            Tag::Text => self.to_text().serialize(serializer),
        }
    }
}
