//! `Serialize` and `Deserialize` for handles: as an id inside a graph, and as the value elsewhere.

use super::format::{Id, join_text};
use super::{plain, read, write};
use crate::pointer::Placeholder;
use crate::{Gc, Trace, Weak};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde::ser::{Serialize, Serializer};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

impl<T: Serialize + 'static> Serialize for Gc<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match write::id_of(self) {
            Some(id) => id.serialize(serializer),
            None => plain::serialize(self, serializer),
        }
    }
}

impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Gc<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if read::is_reading() {
            read::object(Id::deserialize(deserializer)?).map_err(Error::custom)
        } else {
            Gc::try_new(T::deserialize(deserializer)?).map_err(Error::custom)
        }
    }
}

impl<T: Serialize + 'static> Serialize for Gc<[T]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match write::id_of(self) {
            Some(id) => (id, Gc::as_ptr(self).len()).serialize(serializer),
            None => plain::serialize(self, serializer),
        }
    }
}

impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Gc<[T]> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if read::is_reading() {
            let (id, length) = Deserialize::deserialize(deserializer)?;
            read::slice(id, length).map_err(Error::custom)
        } else {
            let items = Vec::deserialize(deserializer)?;
            let slice = Placeholder::with_length(items.len()).map_err(Error::custom)?;
            slice.fill_slice(items);
            Ok(slice.into_handle())
        }
    }
}

impl Serialize for Gc<str> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = plain::alive(self)?;
        match write::id_of_text(self) {
            Some(id) => join_text(id, text).serialize(serializer),
            None => text.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Gc<str> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let handle = if read::is_reading() {
            read::text(&text)
        } else {
            Gc::try_copy(&*text)
        };
        handle.map_err(Error::custom)
    }
}

/// These are written as their value inside a graph too, and so are not shared when they are read.
macro_rules! in_place {
    ($($(#[$only:meta])? $borrowed:ty: $owned:ty),+) => {$(
        $(#[$only])?
        impl Serialize for Gc<$borrowed> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                plain::alive(self)?.serialize(serializer)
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
        self.upgrade().serialize(serializer)
    }
}

/// Outside a graph nothing else holds the value, so the handle cannot be upgraded.
impl<'de, T> Deserialize<'de> for Weak<T>
where
    Gc<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let target = Option::<Gc<T>>::deserialize(deserializer)?;
        Ok(target.as_ref().map_or_else(Weak::new, Gc::downgrade))
    }
}
