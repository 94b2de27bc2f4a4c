//! A compact record of what a format told a visitor, from which a value can be read again.
//!
//! Each value is a [`Kind`] and then its body. Where the kind does not fix the size of the body, the
//! size comes first. The body of a sequence, a map, an enum or a wrapper is the values inside it.

use crate::serde::limits::Allowance;
use serde::de::{Error, Visitor};
use std::cell::RefCell;
use std::rc::Rc;

const SIZE_BYTES: usize = size_of::<usize>();

/// Calls the macro with the methods of `Visitor` that take a number, and a name for each type.
macro_rules! numbers {
    ($each:ident) => {
        $each! {
            visit_i8(i8): I8 visit_i16(i16): I16 visit_i32(i32): I32 visit_i64(i64): I64
            visit_u8(u8): U8 visit_u16(u16): U16 visit_u32(u32): U32 visit_u64(u64): U64
            visit_i128(i128): I128 visit_u128(u128): U128 visit_f32(f32): F32 visit_f64(f64): F64
        }
    };
}

macro_rules! kinds {
    ($($method:ident($type:ty): $number:ident)+) => {
        kinds!(@all $($number = Some(size_of::<$type>()),)+
            Bool = Some(1), Char = Some(4), None = Some(0), Unit = Some(0), Loan = Some(SIZE_BYTES),
            Str = None, Bytes = None, Some = None, Newtype = None, Seq = None, Map = None, Enum = None,
        );

        /// Shows a number, a `bool` or a `char`.
        pub(super) fn visit_number<'de, V, E>(kind: Kind, body: &[u8], to: V) -> Result<V::Value, E>
        where
            V: Visitor<'de>,
            E: Error,
        {
            let word = || u32::from_ne_bytes(array(body));
            match kind {
                $(Kind::$number => to.$method(<$type>::from_ne_bytes(array(body))),)+
                Kind::Bool => to.visit_bool(body == [1]),
                _ => to.visit_char(char::from_u32(word()).expect("a `char` was recorded")),
            }
        }
    };
    (@all $($kind:ident = $size:expr,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind { $($kind,)+ }

        /// Each kind, at its own number, with the size of its body if that is fixed.
        const KINDS: &[(Kind, Option<usize>)] = &[$((Kind::$kind, $size),)+];
    };
}

numbers!(kinds);
pub(super) use numbers;

fn array<const N: usize>(body: &[u8]) -> [u8; N] {
    body.try_into().expect("the kind fixes the size")
}

/// A part of the input itself, which the root may borrow.
#[derive(Clone, Copy)]
pub(super) enum Loan<'de> {
    Str(&'de str),
    Bytes(&'de [u8]),
}

/// How a value came to be on a tape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Its own type read it, so the tape has just what that type expects.
    Typed,
    /// Its type was not known, so the tape has what the format makes of it unaided.
    Untyped,
    /// Likewise, from RON, which writes a newtype as a tuple of one, and may name its structs.
    UntypedRon,
}

/// One recorded value.
#[derive(Clone)]
pub(super) struct Tape {
    pub bytes: Rc<[u8]>,
    pub origin: Origin,
}

/// Splits off the first value, as its kind, its body and what follows.
pub(super) fn split_first(bytes: &[u8]) -> Option<(Kind, &[u8], &[u8])> {
    let (&number, rest) = bytes.split_first()?;
    let (kind, fixed_size) = *KINDS.get(usize::from(number))?;
    let stated = || {
        rest.split_first_chunk()
            .map(|(size, rest)| (usize::from_ne_bytes(*size), rest))
    };
    let (size, rest) = fixed_size.map(|size| (size, rest)).or_else(stated)?;
    let (body, rest) = rest.split_at_checked(size)?;
    Some((kind, body, rest))
}

/// Records one value.
pub(super) struct Recorder<'de> {
    pub origin: Origin,
    pub allowance: Rc<Allowance>,
    /// `None` if what is read must own its data.
    pub loans: Option<RefCell<Vec<Loan<'de>>>>,
    bytes: RefCell<Vec<u8>>,
}

impl<'de> Recorder<'de> {
    pub fn new(allowance: Rc<Allowance>) -> Self {
        Recorder {
            origin: Origin::Typed,
            allowance,
            loans: None,
            bytes: Vec::with_capacity(256).into(),
        }
    }

    pub fn leaf(&self, kind: Kind, body: &[u8]) {
        let mut bytes = self.bytes.borrow_mut();
        bytes.push(kind as u8);
        if KINDS[kind as usize].1.is_none() {
            bytes.extend(body.len().to_ne_bytes());
        }
        bytes.extend_from_slice(body);
    }

    pub fn loan(&self, loan: Loan<'de>) {
        match (&self.loans, loan) {
            (None, Loan::Str(text)) => self.leaf(Kind::Str, text.as_bytes()),
            (None, Loan::Bytes(bytes)) => self.leaf(Kind::Bytes, bytes),
            (Some(loans), _) => {
                self.leaf(Kind::Loan, &loans.borrow().len().to_ne_bytes());
                loans.borrow_mut().push(loan);
            }
        }
    }

    /// Records a value whose body is all that `read` records.
    pub fn compound<R>(&self, kind: Kind, read: impl FnOnce() -> R) -> R {
        self.leaf(kind, &[]);
        let start = self.len();
        let result = read();
        let size = self.len() - start;
        self.bytes.borrow_mut()[start - SIZE_BYTES..start].copy_from_slice(&size.to_ne_bytes());
        result
    }

    pub fn len(&self) -> usize {
        self.bytes.borrow().len()
    }

    pub fn tape(&self) -> Tape {
        let (bytes, origin) = (self.bytes.borrow()[..].into(), self.origin);
        Tape { bytes, origin }
    }
}
