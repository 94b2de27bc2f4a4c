//! Recording a value whose type is not yet known. The format must describe itself.

use super::state::{self, Pass};
use super::tap::Tap;
use super::tape::{Origin, Recorder, Tape};
use crate::serde::methods::numbers;
use serde::de::{
    Deserialize, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};
use std::any::type_name;
use std::fmt;

pub(super) fn record<'de, D: Deserializer<'de>>(
    deserializer: D,
    recorder: &Recorder<'de>,
) -> Result<Tape, D::Error> {
    let tap = Tap::new(deserializer, Some(recorder));
    let (origin, _) = state::in_pass(Pass::default(), || {
        if type_name::<D::Error>().starts_with("ron::") {
            Buffered::deserialize(tap).map(|_| Origin::UntypedRon)
        } else {
            Anything::deserialize(tap).map(|_| Origin::Untyped)
        }
    });
    Ok(recorder.tape(origin?))
}

/// RON shows the names of variants only to serde's own buffer, which an untagged enum reads into.
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Buffered {
    Anything(IgnoredAny),
}

/// Like `IgnoredAny`, but the format may not skip what it holds.
struct Anything;

impl<'de> Deserialize<'de> for Anything {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Anything, D::Error> {
        deserializer.deserialize_any(Anything)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?) $(: $name:ident)?)+) => {$(
        fn $method<E: Error>(self, $(_: $type)?) -> Result<Anything, E> {
            Ok(Anything)
        }
    )+};
}

impl<'de> Visitor<'de> for Anything {
    type Value = Anything;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    numbers!(accept);
    accept!(visit_bool(bool) visit_str(&str) visit_bytes(&[u8]) visit_none() visit_unit());

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Anything, D::Error> {
        Anything::deserialize(inner)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Anything, D::Error> {
        Anything::deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Anything, A::Error> {
        while let Some(Anything) = items.next_element()? {}
        Ok(Anything)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Anything, A::Error> {
        while let Some((Anything, Anything)) = entries.next_entry()? {}
        Ok(Anything)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<Anything, A::Error> {
        variant.variant::<Anything>()?.1.newtype_variant()
    }
}
