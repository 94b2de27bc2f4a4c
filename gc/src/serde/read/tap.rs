//! The deserializer that every value in a graph is read through. It passes everything on, and meanwhile
//! records a tape, keeps the input within limits, and holds back keys that are not ready.
//!
//! It also carries a format's own errors past `erased_serde`, which would turn each into text. An error
//! that comes out of the format is set aside, and a short copy goes up in its place. When the failure
//! comes back to the format, it gets the original. A tap with no recorder does only that.

use super::keyed;
use super::pass::{self, Buffered, Pass};
use super::state::{self, Stage};
use super::tape::{Kind, Loan, Origin, Recorder, numbers};
use crate::serde::format::{Version, is_reserved};
use crate::serde::limits::{Side, TOO_MANY_EMPTY, deeper, short, with_stack};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny};
use serde::de::{MapAccess, SeqAccess, VariantAccess, Visitor};
use std::any::type_name;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

/// A collection reserves room for as many items as the input claims, so a larger claim is hidden.
const MAX_SIZE_HINT: usize = 256;

thread_local! {
    /// Whether the value that is about to be read is the key of a map.
    pub(super) static AT_KEY: Cell<bool> = const { Cell::new(false) };
    /// How many requests have gone through a tap on this thread.
    pub(super) static REQUESTS: Cell<u64> = const { Cell::new(0) };
}

/// Reads the root, or an entry.
pub(super) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    recorder: &Recorder<'de>,
) -> Result<T, D::Error> {
    let mut receiver = Receiver(PhantomData, Spot::default());
    receiver.1.recorder = Some(recorder);
    let value = receiver.deserialize(deserializer)?;
    // The types that a buffer's handles went to are only guesses, until their entries can be tried.
    if pass::with(|pass| pass.buffered == Buffered::Handles)
        && state::with(|it| (it.version, it.stage) == (Some(Version::Tagged), Stage::Input))
    {
        pass::with(|pass| pass.wait_for(Stage::WholeTable));
    }
    Ok(value)
}

pub(super) type Erased<'a, 'de> = dyn erased_serde::Deserializer<'de> + 'a;

/// Runs `read` on the deserializer with its type erased.
pub(super) fn erased<'de, D: Deserializer<'de>>(
    deserializer: D,
    read: impl FnOnce(&mut Erased<'_, 'de>) -> erased_serde::Result<()>,
) -> Result<(), D::Error> {
    let read = |tap: Tap<'_, 'de, D, _>| read(&mut Erased::erase(tap)).map_err(Error::custom);
    Spot::default().tap(deserializer, read)
}

/// Records a value whose type is not yet known. The format must describe itself.
pub(super) fn record_untyped<'de, D: Deserializer<'de>>(
    deserializer: D,
    recorder: &mut Recorder<'de>,
) -> Result<(), D::Error> {
    /// RON shows the names of variants only to serde's own buffer, which an untagged enum reads into.
    #[derive(serde::Deserialize)]
    #[serde(untagged)]
    enum Buffer {
        Anything(IgnoredAny),
    }

    let record = || {
        if type_name::<D::Error>().starts_with("ron::") {
            recorder.origin = Origin::UntypedRon;
            return read::<Buffer, D>(deserializer, recorder).map(drop);
        }
        recorder.origin = Origin::Untyped;
        read::<IgnoredAny, D>(deserializer, recorder).map(drop)
    };
    Pass::default().run(record).0
}

#[derive(PartialEq, Eq)]
enum Request {
    /// It uses some input in every format, as do the next two.
    Data,
    /// It takes whatever comes.
    Any,
    /// A sequence or a map of any length.
    Collection,
    /// A struct, a tuple or a unit, for which a binary format may store nothing.
    Shape,
}

/// Where in a value a tap stands.
#[derive(Clone, Copy, Default)]
struct Spot<'a, 'de> {
    recorder: Option<&'a Recorder<'de>>,
    /// Whether it is the key of a map, or the name of a variant.
    is_key: bool,
    /// The name of its type, if the value is a set or a map.
    collection: Option<&'static str>,
}

/// Wraps a deserializer, or the access to a compound. The cell is where an error is set aside.
struct Tap<'a, 'de, X, E>(X, Spot<'a, 'de>, &'a Cell<Option<E>>);

/// Wraps a visitor or a seed, to which the format will hand more parts.
struct Receiver<'a, 'de, X>(X, Spot<'a, 'de>);

fn set_aside<E: Error>(original: &Cell<Option<E>>) -> impl FnOnce(E) -> E {
    |error| {
        let copy = E::custom(short(&error));
        original.set(Some(error));
        copy
    }
}

impl<'a, 'de> Spot<'a, 'de> {
    /// Runs `run` on a tap around `inner`. If that fails, it gives the error that was set aside.
    fn tap<X, E, R, F>(self, inner: X, run: F) -> Result<R, E>
    where
        F: FnOnce(Tap<'_, 'de, X, E>) -> Result<R, E>,
    {
        let original = Cell::new(None);
        run(Tap(inner, self, &original)).map_err(|copy| original.take().unwrap_or(copy))
    }

    /// Wraps a receiver for a part of the value.
    fn part<X>(mut self, inner: X, is_key: bool) -> Receiver<'a, 'de, X> {
        (self.is_key, self.collection) = (is_key, None);
        Receiver(inner, self)
    }

    fn request<V: Visitor<'de>>(mut self, request: Request, visitor: V) -> Receiver<'a, 'de, V> {
        self.collection = None;
        if let Some(Recorder { allowance, .. }) = self.recorder {
            REQUESTS.set(REQUESTS.get() + 1);
            match request {
                Request::Any => pass::with(|it| it.buffered = it.buffered.max(Buffered::Data)),
                Request::Collection => self.collection = keyed::name_of::<V::Value>(),
                Request::Data | Request::Shape => {}
            }
            if request != Request::Shape || !allowance.has_free_shapes.get() {
                allowance.earn();
            }
        }
        Receiver(visitor, self)
    }

    /// Runs `read` on a value that lies one level down.
    fn descend<R, E: Error>(self, read: impl FnOnce() -> Result<R, E>) -> Result<R, E> {
        let Some(recorder) = self.recorder else {
            return read();
        };
        if !recorder.allowance.spend(Side::Reader) {
            return Err(E::custom(TOO_MANY_EMPTY));
        }
        let (_level, start) = (deeper(Side::Reader).map_err(E::custom)?, recorder.len());
        AT_KEY.set(self.is_key);
        let value = with_stack(read);
        AT_KEY.set(false);
        if recorder.len() == start {
            // It read nothing, but it still has a place in the row.
            recorder.leaf(Kind::Unit, &[]);
        }
        value
    }

    fn note_text(self, text: &str) {
        if self.is_key && self.recorder.is_some() && is_reserved(text) {
            pass::with(|pass| pass.buffered = Buffered::Handles);
            let whole_handle = text.contains(':').then(|| text.to_owned());
            pass::with(|pass| pass.reserved_keys.extend(whole_handle));
        }
    }
}

type Name = &'static str;

macro_rules! pass_requests {
    ($($method:ident($($name:ident: $type:ty),*): $request:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, E> {
            let visitor = self.1.request(Request::$request, visitor);
            self.0.$method($($name,)* visitor).map_err(set_aside(self.2))
        }
    )+};
}

macro_rules! pass_seeds {
    ($($method:ident($($borrow:tt)*) -> $value:ty, is_key = $is_key:literal;)+) => {$(
        fn $method<S: DeserializeSeed<'de>>(self: $($borrow)* Self, seed: S) -> Result<$value, E> {
            self.0.$method(self.1.part(seed, $is_key)).map_err(set_aside(self.2))
        }
    )+};
}

impl<'de, E: Error, D: Deserializer<'de, Error = E>> Deserializer<'de> for Tap<'_, 'de, D, E> {
    type Error = E;

    pass_requests! {
        deserialize_i8(): Data deserialize_i16(): Data deserialize_i32(): Data deserialize_i64(): Data
        deserialize_u8(): Data deserialize_u16(): Data deserialize_u32(): Data deserialize_u64(): Data
        deserialize_i128(): Data deserialize_u128(): Data deserialize_f32(): Data deserialize_f64(): Data
        deserialize_bool(): Data deserialize_char(): Data
        deserialize_str(): Data deserialize_string(): Data deserialize_option(): Data
        deserialize_bytes(): Data deserialize_byte_buf(): Data
        deserialize_enum(name: Name, variants: &'static [Name]): Data
        deserialize_any(): Any deserialize_seq(): Collection deserialize_map(): Collection
        deserialize_unit(): Shape deserialize_unit_struct(name: Name): Shape
        deserialize_newtype_struct(name: Name): Shape deserialize_tuple(length: usize): Shape
        deserialize_tuple_struct(name: Name, length: usize): Shape
        deserialize_struct(name: Name, fields: &'static [Name]): Shape
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        // The tag of an internally tagged enum is a string, which RON can tell only from the types.
        if !self.1.is_key && self.0.is_human_readable() {
            return self.deserialize_str(visitor);
        }
        let visitor = self.1.request(Request::Data, visitor);
        (self.0.deserialize_identifier(visitor)).map_err(set_aside(self.2))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        // What is recorded for a type that is yet to come must not be skipped.
        let origin = self.1.recorder.map(|recorder| recorder.origin);
        if origin.is_some_and(|origin| origin != Origin::Typed) {
            return self.deserialize_any(visitor);
        }
        let visitor = self.1.request(Request::Data, visitor);
        (self.0.deserialize_ignored_any(visitor)).map_err(set_aside(self.2))
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

impl<'de, E: Error, A: SeqAccess<'de, Error = E>> SeqAccess<'de> for Tap<'_, 'de, A, E> {
    type Error = E;

    pass_seeds!(next_element_seed(&mut) -> Option<S::Value>, is_key = false;);

    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, E> {
        let item = |items: &mut Self| items.next_element_seed(PhantomData);
        let next = keyed::next(self.1.collection, self, item, |_| Ok(()));
        Ok(next?.map(|(item, ())| item))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint().filter(|&size| size <= MAX_SIZE_HINT)
    }
}

impl<'de, E: Error, A: MapAccess<'de, Error = E>> MapAccess<'de> for Tap<'_, 'de, A, E> {
    type Error = E;

    pass_seeds! {
        next_key_seed(&mut) -> Option<S::Value>, is_key = true;
        next_value_seed(&mut) -> S::Value, is_key = false;
    }

    fn next_entry<K: Deserialize<'de>, V: Deserialize<'de>>(
        &mut self,
    ) -> Result<Option<(K, V)>, E> {
        keyed::next(self.1.collection, self, Self::next_key, Self::next_value)
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint().filter(|&size| size <= MAX_SIZE_HINT)
    }
}

impl<'a, 'de, E: Error, A: EnumAccess<'de, Error = E>> EnumAccess<'de> for Tap<'a, 'de, A, E> {
    type Error = E;
    type Variant = Tap<'a, 'de, A::Variant, E>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, to: S) -> Result<(S::Value, Self::Variant), E> {
        let Tap(inner, spot, original) = self;
        let variant = inner.variant_seed(spot.part(to, true));
        let (variant, contents) = variant.map_err(set_aside(original))?;
        Ok((variant, Tap(contents, spot, original)))
    }
}

impl<'de, E: Error, A: VariantAccess<'de, Error = E>> VariantAccess<'de> for Tap<'_, 'de, A, E> {
    type Error = E;

    fn unit_variant(self) -> Result<(), E> {
        self.0.unit_variant().map_err(set_aside(self.2))
    }

    pass_seeds!(newtype_variant_seed() -> S::Value, is_key = false;);
    pass_requests! {
        tuple_variant(length: usize): Shape
        struct_variant(fields: &'static [&'static str]): Shape
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Receiver<'_, 'de, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        let Receiver(seed, spot) = self;
        spot.descend(|| spot.tap(deserializer, |tap| seed.deserialize(tap)))
    }
}

macro_rules! record_leaves {
    ($($method:ident($($value:ident: $type:ty)?) => $record:ident($($argument:expr),+)
        $(, noting $text:expr)?;)+) => {$(
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            if let Some(recorder) = self.1.recorder { recorder.$record($($argument),+) }
            $(self.1.note_text($text);)?
            self.0.$method($($value)?)
        }
    )+};
}

macro_rules! record_numbers {
    ($($method:ident($type:ty): $kind:ident)+) => {
        record_leaves!($($method(number: $type) => leaf(Kind::$kind, &number.to_ne_bytes());)+);
    };
}

macro_rules! record_compounds {
    ($($method:ident($part:ident): $kind:ident $(and $descend:ident)?;)+) => {$(
        fn $method<P: $part<'de>>(self, part: P) -> Result<V::Value, P::Error> {
            let Receiver(visitor, spot) = self;
            let read = || spot.tap(part, |tap| visitor.$method(tap));
            $(let read = || spot.$descend(read);)?
            match spot.recorder {
                Some(recorder) => recorder.compound(Kind::$kind, read),
                None => read(),
            }
        }
    )+};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Receiver<'_, 'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    numbers!(record_numbers);
    record_leaves! {
        visit_bool(truth: bool) => leaf(Kind::Bool, &[u8::from(truth)]);
        visit_char(letter: char) => leaf(Kind::Char, &u32::from(letter).to_ne_bytes());
        visit_none() => leaf(Kind::None, &[]);
        visit_unit() => leaf(Kind::Unit, &[]);
        visit_str(text: &str) => leaf(Kind::Str, text.as_bytes()), noting text;
        visit_string(text: String) => leaf(Kind::Str, text.as_bytes()), noting &text;
        visit_borrowed_str(text: &'de str) => loan(Loan::Str(text)), noting text;
        visit_bytes(bytes: &[u8]) => leaf(Kind::Bytes, bytes);
        visit_byte_buf(bytes: Vec<u8>) => leaf(Kind::Bytes, &bytes);
        visit_borrowed_bytes(bytes: &'de [u8]) => loan(Loan::Bytes(bytes));
    }
    record_compounds! {
        visit_some(Deserializer): Some and descend;
        visit_newtype_struct(Deserializer): Newtype and descend;
        visit_seq(SeqAccess): Seq;
        visit_map(MapAccess): Map;
        visit_enum(EnumAccess): Enum;
    }
}
