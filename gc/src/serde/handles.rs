//! `Serialize` and `Deserialize` for handles: as an id inside a graph, and as the value elsewhere.

use super::format::{OBJECT, SLICE};
use super::limits::with_stack;
use super::plain::{self, alive};
use super::{read, write};
use crate::{ById, Gc, Trace, Weak};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde::ser::{Serialize, Serializer};
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};

/// The impls for a `Gc` whose value has an entry in a graph's table.
macro_rules! in_table {
    ($target:ty, $tag:expr, $length:expr) => {
        impl<T: Serialize + 'static> Serialize for Gc<$target> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match write::is_writing() {
                    true => write::object(self, $length(Gc::as_ptr(self)), serializer),
                    false => plain::serialize(self, serializer),
                }
            }
        }

        impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Gc<$target> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if read::is_reading() {
                    return read::object($tag, deserializer);
                }
                let value = with_stack(|| Deserialize::deserialize(deserializer))?;
                read::new_object(value).map_err(Error::custom)
            }
        }
    };
}

in_table!(T, OBJECT, |_| None);
in_table!([T], SLICE, |items: *const [T]| Some(items.len()));

/// The impls for a `Gc` that is written as its value. Unless it names two functions to use inside a
/// graph, that is so there too, and it is not shared when it is read.
macro_rules! in_place {
    ($borrowed:ty, $owned:ty $(, $write:path, $read:path)?) => {
        impl Serialize for Gc<$borrowed> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $(if write::is_writing() { return $write(self, serializer) })?
                alive(self)?.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for Gc<$borrowed> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $(if read::is_reading() { return $read(deserializer) })?
                Gc::try_copy(&*<$owned>::deserialize(deserializer)?).map_err(Error::custom)
            }
        }
    };
}

in_place!(str, String, write::text, read::text);
in_place!(Path, PathBuf);
in_place!(CStr, CString);
#[cfg(any(unix, windows))]
in_place!(std::ffi::OsStr, std::ffi::OsString);

/// It is written as an `Option<Gc<T>>`, which is `None` unless a `Gc` in the graph holds the object.
/// Outside a graph it could only come back dead, so there a live one is an error.
impl<T: ?Sized + 'static> Serialize for Weak<T>
where
    Gc<T>: Serialize,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match write::is_writing() {
            true => write::weak(self, serializer),
            false => plain::weak(self, serializer),
        }
    }
}

/// Outside a graph nothing else holds the value, so the handle cannot be upgraded.
impl<'de, T: DeserializeOwned + Trace + 'static> Deserialize<'de> for Weak<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let target = match read::is_reading() {
            true => read::weak(deserializer)?,
            false => Option::deserialize(deserializer)?,
        };
        Ok(target.as_ref().map_or_else(Weak::new, Gc::downgrade))
    }
}

/// It is written as the handle inside it.
impl<P: Serialize> Serialize for ById<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::BY_ID.set(&(), || self.0.serialize(serializer))
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for ById<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::by_id(|| P::deserialize(deserializer)).map(ById)
    }
}
