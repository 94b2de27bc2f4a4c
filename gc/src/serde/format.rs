//! The names and numbers of the graph formats. `docs/serde.md` describes them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// A handle is a number, a pair or a string. It is only read.
    Bare = 1,
    /// A handle is a map, whose one key is a [`Tag`].
    Tagged = 2,
}

/// An object's number in one document.
pub(super) type Id = u64;

/// The kind of a [`Handle`].
pub(super) type Tag = &'static str;
pub(super) const OBJECT: Tag = "$gc";
pub(super) const SLICE: Tag = "$gc_slice";
pub(super) const TEXT: Tag = "$gc_str";
const DEAD: Tag = "$gc_dead";
pub(super) const TAGS: &[Tag] = &[OBJECT, SLICE, TEXT, DEAD];

/// Whether the key of a map is a tag, or is a whole handle in the form of [`Handle::to_key`].
pub(super) fn is_reserved(key: &str) -> bool {
    key.starts_with(OBJECT) && (TAGS.contains(&key) || Handle::from_key(key).is_some())
}

/// What a document says in the place of a handle. It is stored as what follows the tag, which is the
/// whole handle in version 1.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the id of a Gc")]
pub(super) enum Handle {
    Object(Id),
    /// With its length.
    Slice(Id, usize),
    /// A `Gc<str>` is written in place, as `id:text`, so that it is whole as soon as it is read.
    Text(String),
    /// A `Weak` with no object, as a key. The number only keeps such keys apart.
    Dead(u64),
}

impl Handle {
    pub fn tag(&self) -> Tag {
        match self {
            Handle::Object(_) => OBJECT,
            Handle::Slice(..) => SLICE,
            Handle::Text(_) => TEXT,
            Handle::Dead(_) => DEAD,
        }
    }

    /// The form for the key of a map, which many formats allow only to be a string.
    pub fn to_key(&self) -> String {
        match self {
            Handle::Object(number) | Handle::Dead(number) => format!("{}:{number}", self.tag()),
            Handle::Slice(id, length) => format!("{SLICE}:{id}:{length}"),
            Handle::Text(text) => format!("{TEXT}:{text}"),
        }
    }

    pub fn from_key(key: &str) -> Option<Handle> {
        let (tag, rest) = key.split_once(':')?;
        Handle::from_text(tag, rest)
    }

    pub fn from_text(tag: &str, text: &str) -> Option<Handle> {
        match (tag, split_id(text)) {
            (OBJECT, _) => text.parse().ok().map(Handle::Object),
            (DEAD, _) => text.parse().ok().map(Handle::Dead),
            (SLICE, Some((id, length))) => Some(Handle::Slice(id, length.parse().ok()?)),
            (TEXT, Some(_)) => Some(Handle::Text(text.into())),
            _ => None,
        }
    }
}

/// The two parts of `id:rest`.
pub(super) fn split_id(text: &str) -> Option<(Id, &str)> {
    let (id, rest) = text.split_once(':')?;
    Some((id.parse().ok()?, rest))
}
