//! Carries a format's own errors past `erased_serde`, which would turn each into text.
//!
//! Wherever the format hands over a deserializer, an error that comes out of it is set aside, and a
//! short copy goes up in its place. When the failure comes back to the format, it gets the original.

use crate::serde::message::short;
use crate::serde::methods::{numbers, requests};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use std::cell::Cell;
use std::fmt;

/// Runs `read` on the deserializer with its type erased.
pub(super) fn erased<'de, D: Deserializer<'de>>(
    deserializer: D,
    read: impl FnOnce(&mut dyn erased_serde::Deserializer<'de>) -> erased_serde::Result<()>,
) -> Result<(), D::Error> {
    relay(deserializer, |relay| {
        read(&mut <dyn erased_serde::Deserializer>::erase(relay)).map_err(Error::custom)
    })
}

/// Wraps a part of the format.
struct Relay<'a, X, E> {
    inner: X,
    original: &'a Cell<Option<E>>,
}

/// Wraps a visitor or a seed, to which the format will hand more parts.
struct Receiver<X>(X);

fn relay<X, E, R>(inner: X, run: impl FnOnce(Relay<'_, X, E>) -> Result<R, E>) -> Result<R, E> {
    let original = &Cell::new(None);
    run(Relay { inner, original }).map_err(|copy| original.take().unwrap_or(copy))
}

fn set_aside<E: Error>(original: &Cell<Option<E>>) -> impl FnOnce(E) -> E {
    |error| {
        let copy = E::custom(short(&error));
        original.set(Some(error));
        copy
    }
}

macro_rules! pass_requests {
    ($($method:ident($($name:ident: $type:ty),*): $request:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, E> {
            self.inner.$method($($name,)* Receiver(visitor)).map_err(set_aside(self.original))
        }
    )+};
}

macro_rules! pass_seeds {
    ($($method:ident($($borrow:tt)*) -> $value:ty;)+) => {$(
        fn $method<S: DeserializeSeed<'de>>(self: $($borrow)* Self, seed: S) -> Result<$value, E> {
            self.inner.$method(Receiver(seed)).map_err(set_aside(self.original))
        }
    )+};
}

impl<'de, E: Error, D: Deserializer<'de, Error = E>> Deserializer<'de> for Relay<'_, D, E> {
    type Error = E;

    requests!(pass_requests);

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

impl<'de, E: Error, A: SeqAccess<'de, Error = E>> SeqAccess<'de> for Relay<'_, A, E> {
    type Error = E;

    pass_seeds!(next_element_seed(&mut) -> Option<S::Value>;);

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, E: Error, A: MapAccess<'de, Error = E>> MapAccess<'de> for Relay<'_, A, E> {
    type Error = E;

    pass_seeds! {
        next_key_seed(&mut) -> Option<S::Value>;
        next_value_seed(&mut) -> S::Value;
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'a, 'de, E: Error, A: EnumAccess<'de, Error = E>> EnumAccess<'de> for Relay<'a, A, E> {
    type Error = E;
    type Variant = Relay<'a, A::Variant, E>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), E> {
        let Relay { inner, original } = self;
        let (variant, inner) = inner
            .variant_seed(Receiver(seed))
            .map_err(set_aside(original))?;
        Ok((variant, Relay { inner, original }))
    }
}

impl<'de, E: Error, A: VariantAccess<'de, Error = E>> VariantAccess<'de> for Relay<'_, A, E> {
    type Error = E;

    fn unit_variant(self) -> Result<(), E> {
        self.inner.unit_variant().map_err(set_aside(self.original))
    }

    pass_seeds!(newtype_variant_seed() -> S::Value;);
    pass_requests! {
        tuple_variant(length: usize): Shape
        struct_variant(fields: &'static [&'static str]): Shape
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Receiver<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        relay(deserializer, |relay| self.0.deserialize(relay))
    }
}

macro_rules! pass_leaves {
    ($($method:ident($($type:ty)?) $(: $name:ident)?)+) => {$(
        pass_leaves!(@one $method $(value $type)?);
    )+};
    (@one $method:ident $($value:ident $type:ty)?) => {
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.0.$method($($value)?)
        }
    };
}

macro_rules! relay_parts {
    ($($method:ident($part:ident))+) => {$(
        fn $method<P: $part<'de>>(self, part: P) -> Result<V::Value, P::Error> {
            relay(part, |relay| self.0.$method(relay))
        }
    )+};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Receiver<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    numbers!(pass_leaves);
    pass_leaves! {
        visit_bool(bool) visit_char(char) visit_none() visit_unit()
        visit_str(&str) visit_borrowed_str(&'de str) visit_string(String)
        visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8]) visit_byte_buf(Vec<u8>)
    }
    relay_parts! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}
