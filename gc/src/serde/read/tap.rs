//! The deserializer that every value in a graph is read through. It passes everything on, and meanwhile
//! records a tape, keeps the input within limits, and holds back keys that are not ready.

use super::depth::Level;
use super::keyed::Keys;
use super::state;
use super::tape::{FREE_VALUES, Kind, Loan, Recorder};
use crate::serde::format::TAG_PREFIX;
use crate::serde::methods::{numbers, requests};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

/// A collection reserves room for as many items as the input claims, so a larger claim is hidden.
const MAX_SIZE_HINT: usize = 256;

thread_local! {
    static AT_KEY: Cell<bool> = const { Cell::new(false) };
    static REQUESTS: Cell<u64> = const { Cell::new(0) };
}

/// How many requests have gone through a tap on this thread. It measures how much has been read.
pub(super) fn requests_so_far() -> u64 {
    REQUESTS.get()
}

/// Whether the value that is about to be read is the key of a map.
pub(super) fn is_at_key() -> bool {
    AT_KEY.get()
}

#[derive(PartialEq, Eq)]
enum Request {
    /// It uses some input in every format.
    Data,
    /// A sequence or a map of any length. It uses some input too.
    Collection,
    /// A struct, a tuple or a unit, for which a binary format may store nothing.
    Shape,
}

/// Wraps a deserializer, a visitor, a seed, or the access to a compound.
pub(super) struct Tap<'a, 'de, X> {
    inner: X,
    recorder: Option<&'a Recorder<'de>>,
    is_key: bool,
    /// Set for the visitor of a set or a map, and for its access.
    keys: Option<Keys>,
}

impl<'a, 'de, X> Tap<'a, 'de, X> {
    /// Starts on the root, or on an entry.
    pub fn new(inner: X, recorder: Option<&'a Recorder<'de>>) -> Self {
        AT_KEY.set(false);
        Tap::around(inner, recorder)
    }

    fn around(inner: X, recorder: Option<&'a Recorder<'de>>) -> Self {
        Tap {
            inner,
            recorder,
            is_key: false,
            keys: None,
        }
    }

    /// Wraps something that stands for the same value.
    fn same<Y>(&self, inner: Y) -> Tap<'a, 'de, Y> {
        Tap {
            is_key: self.is_key,
            keys: self.keys,
            ..self.part(inner)
        }
    }

    /// Wraps something that stands for a part of the value.
    fn part<Y>(&self, inner: Y) -> Tap<'a, 'de, Y> {
        Tap::around(inner, self.recorder)
    }

    fn record(&self, record: impl FnOnce(&Recorder<'de>)) {
        self.recorder.map(record);
    }

    fn note_text(&self, text: &str) {
        if self.is_key && text.starts_with(TAG_PREFIX) && text.contains(':') {
            state::with(|reading| reading.pass.tagged_keys.insert(text.to_owned()));
        }
    }
}

impl<'a, 'de, D: Deserializer<'de>> Tap<'a, 'de, D> {
    fn request<V: Visitor<'de>>(&self, request: Request, visitor: V) -> Tap<'a, 'de, V> {
        REQUESTS.set(REQUESTS.get() + 1);
        if request != Request::Shape || self.inner.is_human_readable() {
            self.record(Recorder::earn);
        }
        let keys = (request == Request::Collection).then(Keys::of::<V::Value>);
        Tap {
            keys: keys.flatten(),
            ..self.same(visitor)
        }
    }
}

macro_rules! pass_requests {
    ($($method:ident($($name:ident: $type:ty),*): $request:ident)+) => {$(
        fn $method<V>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error>
        where
            V: Visitor<'de>,
        {
            let visitor = self.request(Request::$request, visitor);
            self.inner.$method($($name,)* visitor)
        }
    )+};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Tap<'_, 'de, D> {
    type Error = D::Error;

    requests!(pass_requests);

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Tap<'_, 'de, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        AT_KEY.set(self.is_key);
        let deserializer = self.same(deserializer);
        let Some(recorder) = self.recorder else {
            return self.inner.deserialize(deserializer);
        };
        if !recorder.spend() {
            return Err(too_many_empty_values());
        }
        let start = recorder.len();
        let value = self.inner.deserialize(deserializer);
        if recorder.len() == start {
            // It read nothing, but it still has a place in the row.
            recorder.leaf(Kind::Unit, &[]);
        }
        value
    }
}

#[cold]
fn too_many_empty_values<E: Error>() -> E {
    E::custom(format_args!(
        "the graph claims more than {FREE_VALUES} values that hold no data"
    ))
}

macro_rules! record_leaves {
    ($($method:ident($($value:ident: $type:ty)?) => $record:ident($($argument:expr),+)
        $(, $note:ident)?;)+) => {$(
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.record(|recorder| recorder.$record($($argument),+));
            record_leaves!(@note self $($note)?, $($value)?);
            self.inner.$method($($value)?)
        }
    )+};
    (@note $tap:ident $note:ident, $value:ident) => { $tap.$note(&$value) };
    (@note $tap:ident, $($value:ident)?) => {};
}

macro_rules! record_numbers {
    ($($method:ident($type:ty): $kind:ident)+) => {
        record_leaves!($($method(number: $type) => leaf(Kind::$kind, &number.to_ne_bytes());)+);
    };
}

macro_rules! record_compounds {
    ($($method:ident($part:ident): $kind:ident)+) => {$(
        fn $method<P: $part<'de>>(self, part: P) -> Result<V::Value, P::Error> {
            let _level = Level::enter(Kind::$kind)?;
            let opened = self.recorder.map(|recorder| (recorder, recorder.open(Kind::$kind)));
            let part = self.same(part);
            let value = self.inner.$method(part);
            if let Some((recorder, opened)) = opened {
                recorder.close(opened);
            }
            value
        }
    )+};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Tap<'_, 'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    numbers!(record_numbers);
    record_leaves! {
        visit_bool(truth: bool) => leaf(Kind::Bool, &[u8::from(truth)]);
        visit_char(letter: char) => leaf(Kind::Char, &u32::from(letter).to_ne_bytes());
        visit_none() => leaf(Kind::None, &[]);
        visit_unit() => leaf(Kind::Unit, &[]);
        visit_str(text: &str) => leaf(Kind::Str, text.as_bytes()), note_text;
        visit_string(text: String) => leaf(Kind::Str, text.as_bytes()), note_text;
        visit_borrowed_str(text: &'de str) => loan(Loan::Str(text)), note_text;
        visit_bytes(bytes: &[u8]) => leaf(Kind::Bytes, bytes);
        visit_byte_buf(bytes: Vec<u8>) => leaf(Kind::Bytes, &bytes);
        visit_borrowed_bytes(bytes: &'de [u8]) => loan(Loan::Bytes(bytes));
    }
    record_compounds! {
        visit_some(Deserializer): Some visit_newtype_struct(Deserializer): Newtype
        visit_seq(SeqAccess): Seq visit_map(MapAccess): Map visit_enum(EnumAccess): Enum
    }
}

impl<X> Tap<'_, '_, X> {
    /// Reads a key or an element, and says whether its collection may have it yet.
    fn next_key_of<K, E: Error>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Option<K>, E>,
    ) -> Result<Option<(K, bool)>, E> {
        let mark = self.keys.map(|_| Keys::mark());
        let Some(key) = read(self)? else {
            return Ok(None);
        };
        let is_ready = match self.keys.as_mut().zip(mark) {
            Some((keys, mark)) => keys.admit::<K>(mark).map_err(E::custom)?,
            None => true,
        };
        Ok(Some((key, is_ready)))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Tap<'_, 'de, A> {
    type Error = A::Error;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.inner.next_element_seed(self.part(seed))
    }

    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, A::Error> {
        if self.keys.is_none() {
            return self.next_element_seed(PhantomData);
        }
        loop {
            match self.next_key_of(|items| items.next_element_seed(PhantomData))? {
                Some((_, false)) => {}
                next => return Ok(next.map(|(item, _)| item)),
            }
        }
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|&size| size <= MAX_SIZE_HINT)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Tap<'_, 'de, A> {
    type Error = A::Error;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let mut seed = self.part(seed);
        seed.is_key = true;
        self.inner.next_key_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.part(seed))
    }

    fn next_entry<K, V>(&mut self) -> Result<Option<(K, V)>, A::Error>
    where
        K: Deserialize<'de>,
        V: Deserialize<'de>,
    {
        while let Some((key, is_ready)) = self.next_key_of(Self::next_key)? {
            let value = self.next_value()?;
            if is_ready {
                return Ok(Some((key, value)));
            }
        }
        Ok(None)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|&size| size <= MAX_SIZE_HINT)
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Tap<'a, 'de, A> {
    type Error = A::Error;
    type Variant = Tap<'a, 'de, A::Variant>;

    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let seed = self.part(seed);
        let (variant, contents) = self.inner.variant_seed(seed)?;
        Ok((variant, Tap::around(contents, self.recorder)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Tap<'_, 'de, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        let seed = self.part(seed);
        self.inner.newtype_variant_seed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, size: usize, visitor: V) -> Result<V::Value, A::Error> {
        let visitor = self.part(visitor);
        self.inner.tuple_variant(size, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        let visitor = self.part(visitor);
        self.inner.struct_variant(fields, visitor)
    }
}
