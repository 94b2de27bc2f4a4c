//! The serializer that every value in a graph is written through. It passes everything on, and meanwhile
//! notes when it is at the key of a map, and refuses what a reader could not read back.
//!
//! In a dry run it has no serializer inside, and only visits the parts of the value.

use super::{WRITING, Writing};
use crate::serde::format::{TAGS, is_reserved};
use crate::serde::limits::{Side, deeper, with_stack};
use serde::ser::{self, Error, Serialize, Serializer};
use std::cell::Cell;
use std::fmt;

thread_local! {
    /// JSON, TOML and `flatten` take only strings as keys, so a handle there needs another form.
    pub(super) static AT_KEY: Cell<bool> = const { Cell::new(false) };
}

/// Wraps a value, or an `Option` of a serializer or a compound.
pub(super) struct Tracker<'a, X> {
    inner: X,
    writing: &'a Writing,
    is_key: bool,
    /// Whether it is a map that has a handle in it.
    has_tag: bool,
}

impl<'a, X> Tracker<'a, X> {
    pub fn new(inner: X, writing: &'a Writing) -> Self {
        Tracker {
            inner,
            writing,
            is_key: false,
            has_tag: false,
        }
    }

    fn key_if(self, is_key: bool) -> Self {
        Tracker { is_key, ..self }
    }
}

impl<T: Serialize + ?Sized> Tracker<'_, &T> {
    fn run<S: Serializer>(&self, serializer: Option<S>) -> Result<Option<S::Ok>, S::Error> {
        if !self.writing.allowance.spend(Side::Writer) {
            self.writing.has_too_many_values.set(true);
        }
        let tracker = Tracker::new(serializer, self.writing).key_if(self.is_key);
        let _level = deeper(Side::Writer).map_err(S::Error::custom)?;
        AT_KEY.set(self.is_key);
        let written = with_stack(|| self.inner.serialize(tracker));
        AT_KEY.set(false);
        written
    }

    pub fn run_dry(&self) -> fmt::Result {
        self.run(None::<&mut fmt::Formatter<'_>>).map(drop)
    }

    /// Has `write` pass it to a serializer or a compound, if there is one.
    fn pass<X, R, E: Error>(
        &self,
        to: Option<X>,
        write: impl FnOnce(X, &Self) -> Result<R, E>,
    ) -> Result<Option<R>, E> {
        match to {
            Some(to) => write(to, self).map(Some),
            None => self.run_dry().map(|()| None).map_err(Error::custom),
        }
    }
}

impl<T: Serialize + ?Sized> Serialize for Tracker<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = self.run(Some(serializer))?;
        Ok(written.expect("only a dry run gives nothing"))
    }
}

/// In these lists, `earn` marks a method that stores something in every format.
macro_rules! leaves {
    ($($method:ident($($name:ident: $type:ty),*) $($earn:ident)?;)+) => {$(
        fn $method(self, $($name: $type),*) -> Result<Self::Ok, S::Error> {
            $(self.writing.allowance.$earn();)?
            self.inner.map(|inner| inner.$method($($name),*)).transpose()
        }
    )+};
}

macro_rules! wrappers {
    ($($method:ident($($name:ident: $type:ty),*) $($earn:ident)?, keeps_key = $keeps:literal;)+) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($name: $type,)* value: &T) -> Result<Self::Ok, S::Error> {
            $(self.writing.allowance.$earn();)?
            let value = Tracker::new(value, self.writing).key_if(self.is_key && $keeps);
            value.pass(self.inner, |inner, value| inner.$method($($name,)* value))
        }
    )+};
}

macro_rules! compounds {
    ($($method:ident($($name:ident: $type:ty),*) $($earn:ident)? -> $compound:ident;)+) => {$(
        type $compound = Tracker<'a, Option<S::$compound>>;

        fn $method(self, $($name: $type),*) -> Result<Self::$compound, S::Error> {
            $(self.writing.allowance.$earn();)?
            let inner = self.inner.map(|inner| inner.$method($($name),*)).transpose()?;
            Ok(Tracker::new(inner, self.writing))
        }
    )+};
}

type Name = &'static str;

impl<'a, S: Serializer> Serializer for Tracker<'a, Option<S>> {
    type Ok = Option<S::Ok>;
    type Error = S::Error;

    leaves! {
        serialize_i8(n: i8) earn; serialize_i16(n: i16) earn; serialize_i32(n: i32) earn;
        serialize_u8(n: u8) earn; serialize_u16(n: u16) earn; serialize_u32(n: u32) earn;
        serialize_i64(n: i64) earn; serialize_i128(n: i128) earn; serialize_f32(n: f32) earn;
        serialize_u64(n: u64) earn; serialize_u128(n: u128) earn; serialize_f64(n: f64) earn;
        serialize_bool(truth: bool) earn; serialize_char(letter: char) earn;
        serialize_bytes(bytes: &[u8]) earn; serialize_none() earn;
        serialize_unit_variant(name: Name, index: u32, variant: Name) earn;
        serialize_unit(); serialize_unit_struct(name: Name);
    }
    wrappers! {
        serialize_some() earn, keeps_key = true;
        serialize_newtype_struct(name: Name), keeps_key = true;
        serialize_newtype_variant(name: Name, index: u32, variant: Name) earn, keeps_key = false;
    }
    compounds! {
        serialize_seq(length: Option<usize>) earn -> SerializeSeq;
        serialize_map(length: Option<usize>) earn -> SerializeMap;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_tuple_struct(name: Name, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize) earn
            -> SerializeTupleVariant;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize) earn
            -> SerializeStructVariant;
    }

    fn serialize_str(self, text: &str) -> Result<Self::Ok, S::Error> {
        let Tracker { inner, writing, .. } = self;
        // A graph inside this one checks its own keys.
        if self.is_key && is_reserved(text) && WRITING.with(|it| std::ptr::eq(it, writing)) {
            match writing.handles_on_the_way.get().checked_sub(1) {
                Some(left) => writing.handles_on_the_way.set(left),
                None => writing.reserved_key.set(Some(text.into())),
            }
            writing.is_after_tag.set(TAGS.contains(&text));
        }
        writing.allowance.earn();
        inner.map(|inner| inner.serialize_str(text)).transpose()
    }

    fn is_human_readable(&self) -> bool {
        self.writing.is_human_readable
    }
}

macro_rules! parts {
    ($($compound:ident::$method:ident($($name:ident)?) $({ $more:item })?)+) => {$(
        impl<C: ser::$compound> ser::$compound for Tracker<'_, Option<C>> {
            type Ok = Option<C::Ok>;
            type Error = C::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? part: &T) -> Result<(), C::Error> {
                let part = Tracker::new(part, self.writing);
                part.pass(self.inner.as_mut(), |inner, part| inner.$method($($name,)? part)).map(drop)
            }

            $(fn skip_field(&mut self, $name: Name) -> Result<(), C::Error> {
                self.inner.as_mut().map_or(Ok(()), |inner| inner.skip_field($name))
            })?
            $($more)?

            fn end(self) -> Result<Self::Ok, C::Error> {
                self.inner.map(C::end).transpose()
            }
        }
    )+};
}

parts! {
    SerializeSeq::serialize_element() SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field() SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name) SerializeStructVariant::serialize_field(name)
    SerializeMap::serialize_value() {
        fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), C::Error> {
            let key = Tracker::new(key, self.writing).key_if(true);
            key.pass(self.inner.as_mut(), |inner, key| inner.serialize_key(key))?;
            if self.writing.is_after_tag.take() && std::mem::replace(&mut self.has_tag, true) {
                let cause = "cannot flatten two Gcs into one map: a reader could not tell them apart";
                return Err(Error::custom(cause));
            }
            Ok(())
        }
    }
}
