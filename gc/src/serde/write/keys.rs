//! A serializer that passes everything on, and notes when it is at the key of a map.
//!
//! JSON, TOML and `#[serde(flatten)]` take only strings as keys, so a handle that is a key needs another form.

use super::WRITING;
use crate::serde::format::Tag;
use crate::serde::methods::{compound_writers, compounds, leaf_writers};
use crate::serde::scope;
use serde::ser::{self, Error, Serialize, Serializer};
use std::any::type_name;
use std::fmt::Display;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Value,
    /// The key of a map, in a format that people can read.
    TextKey,
    BinaryKey,
    /// A key that is a `ById` of a `Weak`. It is always a string, since not all formats take a `None`.
    WeakKey,
}

pub(super) struct Placed<'a, T: ?Sized>(pub &'a T, pub Place);

impl<T: Serialize + ?Sized> Serialize for Placed<'_, T> {
    fn serialize<S: Serializer>(&self, inner: S) -> Result<S::Ok, S::Error> {
        let &Placed(value, place) = self;
        let write = || value.serialize(Tracking { inner, place });
        scope::with_field(&WRITING, |writing| &mut writing.place, place, write)
    }
}

struct Tracking<S> {
    inner: S,
    place: Place,
}

struct Compound<C> {
    inner: C,
    key_place: Place,
    has_tag: bool,
}

macro_rules! pass_leaves {
    ($($method:ident($($name:ident: $type:ty),*))+) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($name),*)
        }
    )+};
}

macro_rules! wrap_compounds {
    ($($method:ident($($name:ident: $type:ty),*) -> $compound:ident)+) => {$(
        type $compound = Compound<S::$compound>;

        fn $method(self, $($name: $type),*) -> Result<Self::$compound, S::Error> {
            let key_place = if self.is_human_readable() { Place::TextKey } else { Place::BinaryKey };
            let inner = self.inner.$method($($name),*)?;
            Ok(Compound { inner, key_place, has_tag: false })
        }
    )+};
}

macro_rules! keep_place {
    ($($method:ident($($name:ident: $type:ty),*))+) => {$(
        fn $method<T>(self, $($name: $type,)* value: &T) -> Result<S::Ok, S::Error>
        where
            T: Serialize + ?Sized,
        {
            self.inner.$method($($name,)* &Placed(value, self.place))
        }
    )+};
}

impl<S: Serializer> Serializer for Tracking<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    leaf_writers!(pass_leaves);
    compound_writers!(wrap_compounds);
    keep_place! {
        serialize_some()
        serialize_newtype_struct(name: &'static str)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = Placed(value, Place::Value);
        self.inner
            .serialize_newtype_variant(name, index, variant, &value)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.collect_str(value)
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! place_parts {
    ($($compound:ident::$method:ident($($name:ident)?))+) => {$(
        impl<C: ser::$compound> ser::$compound for Compound<C> {
            type Ok = C::Ok;
            type Error = C::Error;

            fn $method<T>(&mut self, $($name: &'static str,)? part: &T) -> Result<(), C::Error>
            where
                T: Serialize + ?Sized,
            {
                self.inner.$method($($name,)? &Placed(part, Place::Value))
            }

            $(fn skip_field(&mut self, $name: &'static str) -> Result<(), C::Error> {
                self.inner.skip_field($name)
            })?

            fn end(self) -> Result<C::Ok, C::Error> {
                self.inner.end()
            }
        }
    )+};
}

compounds!(place_parts);

impl<C: ser::SerializeMap> ser::SerializeMap for Compound<C> {
    type Ok = C::Ok;
    type Error = C::Error;

    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), C::Error> {
        self.inner.serialize_key(&Placed(key, self.key_place))
    }

    fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), C::Error> {
        self.inner.serialize_value(&Placed(value, Place::Value))
    }

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), C::Error>
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        let is_tag = type_name::<K>() == type_name::<Tag>();
        if is_tag && std::mem::replace(&mut self.has_tag, true) {
            return Err(Error::custom(
                "cannot flatten two Gcs into one map: a reader could not tell them apart",
            ));
        }
        let (key, value) = (Placed(key, self.key_place), Placed(value, Place::Value));
        self.inner.serialize_entry(&key, &value)
    }

    fn end(self) -> Result<C::Ok, C::Error> {
        self.inner.end()
    }
}
