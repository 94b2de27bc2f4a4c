//! The names and numbers of the graph formats. `docs/serde.md` describes them.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

pub(super) const NAME: &str = "Graph";
/// In the order in which they are written, which is the one that a reader need not buffer.
pub(super) const FIELDS: &[&str; 3] = &["format_version", "root", "table"];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub(super) enum Version {
    /// A handle is a number, a pair or a string.
    Bare = 1,
    /// A handle is a map, whose one key is a [`Tag`].
    Tagged = 2,
}

impl From<Version> for u32 {
    fn from(version: Version) -> u32 {
        version as u32
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Version, String> {
        [Version::Bare, Version::Tagged]
            .into_iter()
            .find(|&version| u32::from(version) == number)
            .ok_or_else(|| {
                format!("the graph has format version {number}, and this release reads 1 and 2")
            })
    }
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

/// What every [`Tag`] starts with.
pub(super) const TAG_PREFIX: &str = "$gc";

/// The kind of a [`Handle`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Object,
    Slice,
    Text,
    Dead,
}

impl Tag {
    pub fn name(self) -> &'static str {
        match self {
            Tag::Object => "$gc",
            Tag::Slice => "$gc_slice",
            Tag::Text => "$gc_str",
            Tag::Dead => "$gc_dead",
        }
    }

    pub fn named(name: &str) -> Option<Tag> {
        [Tag::Object, Tag::Slice, Tag::Text, Tag::Dead]
            .into_iter()
            .find(|tag| tag.name() == name)
    }
}

impl Serialize for Tag {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// What a document says in the place of a handle. It serializes as in version 1.
pub(super) enum Handle<'a> {
    Object(Id),
    Slice(Id, usize),
    /// A `Gc<str>` is written in place, so that it is whole as soon as it is read.
    Text(Id, Cow<'a, str>),
    /// A `Weak` with no object, as a key. The number only keeps such keys apart.
    Dead(Id),
}

impl Handle<'_> {
    pub fn tag(&self) -> Tag {
        match self {
            Handle::Object(_) => Tag::Object,
            Handle::Slice(..) => Tag::Slice,
            Handle::Text(..) => Tag::Text,
            Handle::Dead(_) => Tag::Dead,
        }
    }

    /// The form for the key of a map, which many formats allow only to be a string.
    pub fn to_key(&self) -> String {
        format!("{}:{self}", self.tag().name())
    }

    pub fn from_key(key: &str) -> Option<Handle<'static>> {
        let (tag, rest) = key.split_once(':')?;
        Handle::parse(Tag::named(tag)?, rest)
    }

    /// The reverse of `Display`.
    pub fn parse(tag: Tag, text: &str) -> Option<Handle<'static>> {
        let id = |digits: &str| digits.parse().ok().map(Id);
        let pair = text.split_once(':');
        Some(match tag {
            Tag::Object => Handle::Object(id(text)?),
            Tag::Slice => Handle::Slice(id(pair?.0)?, pair?.1.parse().ok()?),
            Tag::Text => Handle::Text(id(pair?.0)?, pair?.1.to_owned().into()),
            Tag::Dead => Handle::Dead(id(text)?),
        })
    }
}

impl fmt::Display for Handle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Handle::Object(id) | Handle::Dead(id) => write!(f, "{id}"),
            Handle::Slice(id, length) => write!(f, "{id}:{length}"),
            Handle::Text(id, text) => write!(f, "{id}:{text}"),
        }
    }
}

impl Serialize for Handle<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Handle::Object(id) | Handle::Dead(id) => id.serialize(serializer),
            Handle::Slice(id, length) => (id, length).serialize(serializer),
            Handle::Text(..) => self.to_string().serialize(serializer),
        }
    }
}
