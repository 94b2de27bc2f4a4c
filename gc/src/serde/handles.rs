//! `Serialize` and `Deserialize` for handles: as an id inside a graph, and as the value elsewhere.

use super::contents::alive;
use super::format::Handle;
use super::{plain, read, write};
use crate::{ById, Gc, Trace, Weak};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde::ser::{Serialize, Serializer};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

impl<T: Serialize + 'static> Serialize for Gc<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match write::id_of(self) {
            Some(id) => write::handle(&Handle::Object(id), serializer),
            None => plain::serialize(self, serializer),
        }
    }
}

impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Gc<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if read::is_reading() {
            read::object(deserializer)
        } else {
            Gc::try_new(T::deserialize(deserializer)?).map_err(Error::custom)
        }
    }
}

impl<T: Serialize + 'static> Serialize for Gc<[T]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match write::id_of(self) {
            Some(id) => write::handle(&Handle::Slice(id, Gc::as_ptr(self).len()), serializer),
            None => plain::serialize(self, serializer),
        }
    }
}

impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Gc<[T]> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if read::is_reading() {
            read::slice(deserializer)
        } else {
            read::slice_of(Vec::deserialize(deserializer)?).map_err(Error::custom)
        }
    }
}

impl Serialize for Gc<str> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = alive(self)?;
        match write::id_of_text(self) {
            Some(id) => write::handle(&Handle::Text(id, text.into()), serializer),
            None => text.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Gc<str> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if read::is_reading() {
            read::text(deserializer)
        } else {
            Gc::try_copy(&*String::deserialize(deserializer)?).map_err(Error::custom)
        }
    }
}

/// These are written as their value inside a graph too, and so are not shared when they are read.
macro_rules! in_place {
    ($($(#[$only:meta])? $borrowed:ty: $owned:ty),+) => {$(
        $(#[$only])?
        impl Serialize for Gc<$borrowed> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                alive(self)?.serialize(serializer)
            }
        }

        $(#[$only])?
        impl<'de> Deserialize<'de> for Gc<$borrowed> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Gc::try_copy(&*<$owned>::deserialize(deserializer)?).map_err(Error::custom)
            }
        }
    )+};
}

in_place!(Path: PathBuf, CStr: CString, #[cfg(any(unix, windows))] OsStr: OsString);

/// It is written as an `Option<Gc<T>>`.
impl<T: ?Sized> Serialize for Weak<T>
where
    Gc<T>: Serialize,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::weak(self.upgrade(), serializer)
    }
}

/// Outside a graph nothing else holds the value, so the handle cannot be upgraded.
impl<'de, T> Deserialize<'de> for Weak<T>
where
    Gc<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let target = read::weak::<Gc<T>, D>(deserializer)?;
        Ok(target.as_ref().map_or_else(Weak::new, Gc::downgrade))
    }
}

/// It is written as the handle inside it. In a graph, it can be a key even on a cycle.
impl<P: Serialize> Serialize for ById<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::by_id(|| self.0.serialize(serializer))
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for ById<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::by_id(|| P::deserialize(deserializer)).map(ById)
    }
}
