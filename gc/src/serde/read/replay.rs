//! Reading a value from a [`Tape`].
//!
//! An untyped tape has what the format stores, which is less than serde's model: an enum may be a
//! string or a map, `Some` may be left out, and a key may be a number in quotes. The request says
//! which was meant.
//!
//! For `untagged`, `tag` and `flatten`, serde asks for anything, and then tries types on its own copy.
//! A handle looks like a map or a string there, so the wrong type could take it for data. So it is
//! *sealed*: wrapped in newtypes, which maps, structs and strings refuse, and a `Gc` opens.

use super::state;
use super::tape::{Kind, Loan, Origin, Tape, split_first, visit_number};
use crate::serde::format::{Handle, TAGS};
use erased_serde::{Error, Result};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use std::iter::{from_fn, once};

/// Each newtype struct around a map opens one layer of a seal, so one layer would not do.
pub(super) const SEAL_LAYERS: u8 = 4;

/// Some values in a row. As a `Deserializer`, it is the first of them, or a unit if there is none.
#[derive(Clone, Copy)]
pub(super) struct Replay<'a, 'de> {
    bytes: &'a [u8],
    loans: &'a [Loan<'de>],
    origin: Origin,
    is_human_readable: bool,
    is_key: bool,
    /// How many newtypes go around a handle.
    seal_layers: u8,
}

impl<'de> Iterator for Replay<'_, 'de> {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        let (_, _, rest) = split_first(self.bytes)?;
        let (bytes, rest) = self.bytes.split_at(self.bytes.len() - rest.len());
        (self.bytes, self.is_key) = (rest, false);
        Some(Replay { bytes, ..*self })
    }
}

impl<'de> IntoDeserializer<'de, Error> for Replay<'_, 'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a, 'de> Replay<'a, 'de> {
    pub fn new(tape: &'a Tape, loans: &'a [Loan<'de>], seal_layers: u8) -> Self {
        Replay {
            bytes: &tape.bytes,
            loans,
            origin: tape.origin,
            is_human_readable: state::with(|reading| reading.is_human_readable),
            is_key: false,
            seal_layers,
        }
    }

    /// The kind of the first value, and its body.
    fn first(self) -> (Kind, Self) {
        let (kind, bytes, _) = split_first(self.bytes).unwrap_or((Kind::Unit, &[], &[]));
        (kind, Replay { bytes, ..self })
    }

    /// As `first`, but `None` for a typed tape, which needs no interpreting.
    fn untyped(self) -> Option<(Kind, Self)> {
        (self.origin != Origin::Typed).then(|| self.first())
    }

    fn loan(self) -> Option<Loan<'de>> {
        let (_, body) = Some(self.first()).filter(|(kind, _)| *kind == Kind::Loan)?;
        let index = usize::from_ne_bytes(body.bytes.try_into().ok()?);
        self.loans.get(index).copied()
    }

    /// The first value, if it is a string.
    fn string(self) -> Option<&'a str> {
        match (self.first(), self.loan()) {
            ((Kind::Str, body), _) => std::str::from_utf8(body.bytes).ok(),
            (_, Some(Loan::Str(text))) => Some(text),
            _ => None,
        }
    }

    fn is_handle(self) -> bool {
        let is_tag = |key| TAGS.contains(&key);
        match self.first() {
            (Kind::Map, body) => body.string().is_some_and(is_tag) && body.count() == 2,
            _ => self.is_key && self.string().and_then(Handle::from_key).is_some(),
        }
    }

    /// Passes over tags, such as CBOR's, which a format shows as enums to those who ask for anything.
    fn without_tags(mut self) -> Self {
        while let Some((Kind::Enum, body)) = self.untyped() {
            self = body;
            self.next();
        }
        self
    }

    /// The value without the name of its struct, if RON wrote one.
    fn without_name(self, name: &str) -> Self {
        let (kind, mut rest) = self.first();
        let is_ron_map = self.origin == Origin::UntypedRon && kind == Kind::Map;
        let is_named = is_ron_map && rest.string() == Some(name) && rest.count() == 2;
        rest.next().filter(|_| is_named).map_or(self, |_| rest)
    }

    /// Shows the value as it is stored.
    fn show<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (kind, mut body) = self.first();
        let key = |key, is_key| Replay { is_key, ..key };
        match (kind, self.loan()) {
            (_, Some(Loan::Str(text))) => visitor.visit_borrowed_str(text),
            (_, Some(Loan::Bytes(bytes))) => visitor.visit_borrowed_bytes(bytes),
            (Kind::Str, _) => visitor.visit_str(self.string().expect("a string was recorded")),
            (Kind::Bytes, _) => visitor.visit_bytes(body.bytes),
            (Kind::None, _) => visitor.visit_none(),
            (Kind::Unit, _) => visitor.visit_unit(),
            (Kind::Some, _) => visitor.visit_some(body),
            (Kind::Newtype, _) => visitor.visit_newtype_struct(body),
            (Kind::Seq, _) => SeqDeserializer::new(body).deserialize_any(visitor),
            (Kind::Map, _) => {
                let entries = from_fn(|| Some((key(body.next()?, true), body.next()?)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
            (Kind::Enum, _) => body.show_as_variant(visitor),
            (number, _) => visit_number(number, body.bytes, visitor),
        }
    }

    /// Shows the first value as the name of a variant, and the second as its contents.
    fn show_as_variant<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let name = self.next().ok_or_else(|| Error::missing_field("variant"))?;
        let variant = MapDeserializer::new(once((name, self)));
        visitor.visit_enum(MapAccessDeserializer::new(variant))
    }
}

/// Each request names the visit that gets a key which is in quotes, if there is one.
macro_rules! as_stored {
    ($($method:ident $(or $visit:ident)?),+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            $(if let (true, Some(_), Some(Ok(key))) = (self.is_key, self.untyped(), self.string().map(str::parse)) {
                return visitor.$visit(key);
            })?
            self.without_tags().show(visitor)
        }
    )+};
}

/// Each request is that for a sequence or a map, once the name of a struct is out of the way.
macro_rules! as_collection {
    ($($method:ident($($name:ident)? $(, _: $unused:ty)?) as $collection:ident;)+) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: &str,)? $(_: $unused,)? visitor: V) -> Result<V::Value> {
            self$(.without_name($name))?.$collection(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for Replay<'_, 'de> {
    type Error = Error;

    as_stored! {
        deserialize_i8 or visit_i8, deserialize_i16 or visit_i16, deserialize_i32 or visit_i32,
        deserialize_u8 or visit_u8, deserialize_u16 or visit_u16, deserialize_u32 or visit_u32,
        deserialize_i64 or visit_i64, deserialize_i128 or visit_i128, deserialize_f32 or visit_f32,
        deserialize_u64 or visit_u64, deserialize_u128 or visit_u128, deserialize_f64 or visit_f64,
        deserialize_bool or visit_bool, deserialize_char, deserialize_str, deserialize_string,
        deserialize_identifier, deserialize_bytes, deserialize_byte_buf, deserialize_map
    }
    as_collection! {
        deserialize_tuple(, _: usize) as deserialize_seq;
        deserialize_tuple_struct(name, _: usize) as deserialize_seq;
        deserialize_struct(name, _: &[&str]) as deserialize_map;
    }

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        if self.seal_layers == 0 || !self.is_handle() {
            return self.show(visitor);
        }
        self.seal_layers -= 1;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.untyped() {
            None | Some((Kind::Some, _)) => self.show(visitor),
            Some((Kind::None | Kind::Unit, _)) => visitor.visit_none(),
            Some(_) => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.untyped() {
            Some((Kind::None | Kind::Seq, Replay { bytes: [], .. })) => visitor.visit_unit(),
            _ => self.show(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value> {
        match self.origin == Origin::UntypedRon && self.string() == Some(name) {
            true => visitor.visit_unit(),
            false => self.without_name(name).deserialize_unit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, to: V) -> Result<V::Value> {
        let is_ron = self.origin == Origin::UntypedRon;
        match self.untyped() {
            None | Some((Kind::Newtype, _)) => self.show(to),
            Some((Kind::Seq, only)) if is_ron && only.count() == 1 => to.visit_newtype_struct(only),
            Some(_) => to.visit_newtype_struct(self.without_name(name)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.without_tags();
        let bytes = match (value.untyped(), value.loan()) {
            (Some((Kind::Bytes, body)), _) => body.bytes,
            (Some(_), Some(Loan::Bytes(bytes))) => bytes,
            _ => return value.show(visitor),
        };
        SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], to: V) -> Result<V::Value> {
        match self.untyped() {
            Some((Kind::Map, body)) if body.count() == 2 => body.show_as_variant(to),
            Some((Kind::Str | Kind::Loan, _)) => self.show_as_variant(to),
            _ => self.show(to),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}
