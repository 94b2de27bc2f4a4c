//! Reading a value from a [`Tape`].
//!
//! An untyped tape has what the format stores, which is less than serde's model: an enum may be a
//! string or a map, `Some` may be left out, and a key may be a number in quotes. The request says
//! which was meant.

use super::tape::{Kind, Loan, Origin, Tape, split_first};
use crate::serde::methods::numbers;
use erased_serde::{Error, Result};
use serde::de::value::SeqDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

/// Some values in a row. As a `Deserializer`, it is the first of them.
#[derive(Clone, Copy)]
pub(super) struct Replay<'a, 'de> {
    bytes: &'a [u8],
    loans: &'a [Loan<'de>],
    origin: Origin,
    is_human_readable: bool,
    is_key: bool,
}

fn mismatch() -> Error {
    Error::custom("a value asked for different things when it was read a second time")
}

fn array<const N: usize>(body: &[u8]) -> Result<[u8; N]> {
    body.try_into().map_err(|_| mismatch())
}

impl<'a, 'de> Replay<'a, 'de> {
    pub fn new(tape: &'a Tape, loans: &'a [Loan<'de>], is_human_readable: bool) -> Self {
        Replay {
            bytes: &tape.bytes,
            loans,
            origin: tape.origin,
            is_human_readable,
            is_key: false,
        }
    }

    /// The kind of the first value, and its body.
    fn first(self) -> Result<(Kind, Self)> {
        let (kind, bytes, _) = split_first(self.bytes).ok_or_else(mismatch)?;
        Ok((kind, Replay { bytes, ..self }))
    }

    /// As `first`, but `None` for a typed tape, which needs no interpreting.
    fn untyped(self) -> Option<(Kind, Self)> {
        self.first().ok().filter(|_| self.origin != Origin::Typed)
    }

    fn pop(&mut self, is_key: bool) -> Option<Self> {
        let (_, _, rest) = split_first(self.bytes)?;
        let bytes = &self.bytes[..self.bytes.len() - rest.len()];
        self.bytes = rest;
        Some(Replay {
            bytes,
            is_key,
            ..*self
        })
    }

    fn count(mut self) -> usize {
        std::iter::from_fn(|| self.pop(false)).count()
    }

    fn body_as_loan(self) -> Result<Loan<'de>> {
        let index = usize::from_ne_bytes(array(self.bytes)?);
        self.loans.get(index).copied().ok_or_else(mismatch)
    }

    /// The first value, if it is a string or bytes on an untyped tape.
    fn untyped_text(self) -> Option<Loan<'a>> {
        match self.untyped()? {
            (Kind::Str, body) => std::str::from_utf8(body.bytes).ok().map(Loan::Str),
            (Kind::Bytes, body) => Some(Loan::Bytes(body.bytes)),
            (Kind::Loan, body) => body.body_as_loan().ok(),
            _ => None,
        }
    }

    fn quoted_key<T: std::str::FromStr>(self) -> Option<T> {
        match self.untyped_text() {
            Some(Loan::Str(text)) if self.is_key => text.parse().ok(),
            _ => None,
        }
    }

    /// Passes over tags, such as CBOR's, which a format shows as enums to those who ask for anything.
    fn without_tags(mut self) -> Self {
        while let Some((Kind::Enum, mut body)) = self.untyped() {
            body.pop(false);
            self = body;
        }
        self
    }

    /// What follows the name of a struct, if RON wrote one.
    fn after_name(self, name: &str) -> Option<Self> {
        let (kind, mut rest) = self
            .untyped()
            .filter(|_| self.origin == Origin::UntypedRon)?;
        let first = match kind {
            Kind::Map if rest.count() == 2 => rest.pop(false)?,
            _ => {
                rest.bytes = &[];
                self
            }
        };
        matches!(first.untyped_text()?, Loan::Str(text) if text == name).then_some(rest)
    }

    /// Lets `visit` take the values, which must be all of them.
    fn visit_all<T>(mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let all = self;
        let value = visit(&mut self)?;
        match self.bytes {
            [] => Ok(value),
            _ => Err(Error::invalid_length(all.count(), &"fewer elements")),
        }
    }
}

macro_rules! visit_numbers {
    ($($method:ident($type:ty): $kind:ident)+) => {
        fn visit_number<'de, V: Visitor<'de>>(kind: Kind, body: &[u8], to: V) -> Result<V::Value> {
            match kind {
                $(Kind::$kind => to.$method(<$type>::from_ne_bytes(array(body)?)),)+
                _ => Err(mismatch()),
            }
        }
    };
}

numbers!(visit_numbers);

macro_rules! unquote_keys {
    ($($method:ident $visit:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.quoted_key() {
                Some(key) => visitor.$visit(key),
                None => self.without_tags().deserialize_any(visitor),
            }
        }
    )+};
}

macro_rules! read_as_stored {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.without_tags().deserialize_any(visitor)
        }
    )+};
}

type Names = &'static [&'static str];

impl<'de> Deserializer<'de> for Replay<'_, 'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (kind, body) = self.first()?;
        match kind {
            Kind::Bool => visitor.visit_bool(body.bytes == [1]),
            Kind::Char => {
                let code = u32::from_ne_bytes(array(body.bytes)?);
                visitor.visit_char(char::from_u32(code).ok_or_else(mismatch)?)
            }
            Kind::Str => visitor.visit_str(std::str::from_utf8(body.bytes).map_err(Error::custom)?),
            Kind::Bytes => visitor.visit_bytes(body.bytes),
            Kind::Loan => match body.body_as_loan()? {
                Loan::Str(text) => visitor.visit_borrowed_str(text),
                Loan::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            },
            Kind::None => visitor.visit_none(),
            Kind::Unit => visitor.visit_unit(),
            Kind::Some => visitor.visit_some(body),
            Kind::Newtype => visitor.visit_newtype_struct(body),
            Kind::Seq => body.visit_all(|items| visitor.visit_seq(items)),
            Kind::Map => body.visit_all(|entries| visitor.visit_map(entries)),
            Kind::Enum => visitor.visit_enum(body),
            number => visit_number(number, body.bytes, visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.untyped() {
            None | Some((Kind::Some, _)) => self.deserialize_any(visitor),
            Some((Kind::None | Kind::Unit, _)) => visitor.visit_none(),
            Some(_) => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.untyped() {
            Some((Kind::None | Kind::Seq, Replay { bytes: [], .. })) => visitor.visit_unit(),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value> {
        match self.after_name(name) {
            Some(Replay { bytes: [], .. }) => visitor.visit_unit(),
            _ => self.deserialize_unit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        match self.untyped() {
            None | Some((Kind::Newtype, _)) => self.deserialize_any(visitor),
            Some((Kind::Seq, only)) if self.origin == Origin::UntypedRon && only.count() == 1 => {
                visitor.visit_newtype_struct(only)
            }
            Some(_) => visitor.visit_newtype_struct(self.after_name(name).unwrap_or(self)),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.after_name(name)
            .unwrap_or(self)
            .deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        _: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.after_name(name)
            .unwrap_or(self)
            .deserialize_map(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.without_tags();
        match value.untyped_text() {
            Some(Loan::Bytes(bytes)) => {
                SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
            }
            _ => value.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        match self.untyped() {
            Some((Kind::Map, body)) if body.count() == 2 => visitor.visit_enum(body),
            Some((Kind::Str | Kind::Loan, _)) => visitor.visit_enum(self),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    unquote_keys! {
        deserialize_bool visit_bool deserialize_f32 visit_f32 deserialize_f64 visit_f64
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32
        deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_u64 visit_u64 deserialize_u128 visit_u128
    }

    read_as_stored! {
        deserialize_char deserialize_str deserialize_string deserialize_identifier
        deserialize_bytes deserialize_byte_buf deserialize_map
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

impl<'de> SeqAccess<'de> for Replay<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.pop(false)
            .map(|item| seed.deserialize(item))
            .transpose()
    }
}

impl<'de> MapAccess<'de> for Replay<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.pop(true).map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.next_element_seed(seed)?.ok_or_else(mismatch)
    }
}

impl<'de> EnumAccess<'de> for Replay<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self)> {
        self.is_key = false;
        Ok((self.next_value_seed(seed)?, self))
    }
}

impl Replay<'_, '_> {
    fn payload(self) -> Result<Self> {
        let expected = &"a variant with contents";
        match self.bytes {
            [] => Err(Error::invalid_type(de::Unexpected::UnitVariant, expected)),
            _ => Ok(self),
        }
    }
}

impl<'de> VariantAccess<'de> for Replay<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.payload().map_or(Ok(()), de::Deserialize::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.payload()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.payload()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: Names, visitor: V) -> Result<V::Value> {
        self.payload()?.deserialize_map(visitor)
    }
}
