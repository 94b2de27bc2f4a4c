//! A compact record of what a format told a visitor, from which a value can be read again.
//!
//! Each value is a [`Kind`] and then its body. Where the kind does not fix the size of the body, the
//! size comes first. The body of a sequence, a map, an enum or a wrapper is the values inside it.

use crate::serde::methods::numbers;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const SIZE_BYTES: usize = size_of::<usize>();

macro_rules! kinds {
    ($($method:ident($type:ty): $number:ident)+) => {
        kinds!(@all $($number = Some(size_of::<$type>()),)+
            Bool = Some(1), Char = Some(4), None = Some(0), Unit = Some(0), Loan = Some(SIZE_BYTES),
            Str = None, Bytes = None, Some = None, Newtype = None, Seq = None, Map = None,
            Enum = None,
        );
    };
    (@all $($kind:ident = $size:expr,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind {
            $($kind,)+
        }

        /// Each kind, at its own number, with the size of its body if that is fixed.
        const KINDS: &[(Kind, Option<usize>)] = &[$((Kind::$kind, $size),)+];
    };
}

numbers!(kinds);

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
    let (size, rest) = match fixed_size {
        Some(size) => (size, rest),
        None => {
            let (size, rest) = rest.split_first_chunk()?;
            (usize::from_ne_bytes(*size), rest)
        }
    };
    let (body, rest) = rest.split_at_checked(size)?;
    Some((kind, body, rest))
}

/// How many values that take no input a document may hold, beside those that its data pays for.
pub(super) const FREE_VALUES: u64 = 1 << 20;
/// How many such values each piece of data pays for.
const VALUES_PER_DATUM: u64 = 64;

pub(super) struct Recorder<'de> {
    bytes: RefCell<Vec<u8>>,
    /// `None` if what is read must own its data.
    loans: Option<RefCell<Vec<Loan<'de>>>>,
    /// In a binary format, eight bytes can claim 2^64 units, and no input runs out.
    allowance: Cell<u64>,
}

/// Where the body of an unfinished value starts.
pub(super) struct Opened(usize);

impl<'de> Recorder<'de> {
    pub fn owning() -> Self {
        Recorder {
            bytes: RefCell::default(),
            loans: None,
            allowance: Cell::new(FREE_VALUES),
        }
    }

    pub fn borrowing() -> Self {
        Recorder {
            loans: Some(RefCell::default()),
            ..Recorder::owning()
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

    pub fn open(&self, kind: Kind) -> Opened {
        self.leaf(kind, &[]);
        Opened(self.len())
    }

    pub fn close(&self, Opened(start): Opened) {
        let size = self.len() - start;
        self.bytes.borrow_mut()[start - SIZE_BYTES..start].copy_from_slice(&size.to_ne_bytes());
    }

    pub fn len(&self) -> usize {
        self.bytes.borrow().len()
    }

    /// Notes that some input has been used.
    pub fn earn(&self) {
        let allowance = self.allowance.get().saturating_add(VALUES_PER_DATUM);
        self.allowance.set(allowance);
    }

    /// Says whether there may be one more value.
    pub fn spend(&self) -> bool {
        self.allowance
            .replace(self.allowance.get().saturating_sub(1))
            > 0
    }

    pub fn clear(&self) {
        self.bytes.borrow_mut().clear();
    }

    pub fn tape(&self, origin: Origin) -> Tape {
        let bytes = self.bytes.borrow().as_slice().into();
        Tape { bytes, origin }
    }

    pub fn into_loans(self) -> Vec<Loan<'de>> {
        self.loans.unwrap_or_default().into_inner()
    }
}
