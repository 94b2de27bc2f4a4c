//! The identity of an object.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasherDefault, Hasher};
use std::num::NonZero;

/// Identifies an object. Get one from [`Gc::id`](crate::Gc::id).
///
/// It is unique for as long as any handle to the object exists, strong or weak, and may be reused
/// afterwards. Its order is arbitrary, and differs from run to run.
///
/// # Examples
///
/// ```
/// use gc::Gc;
///
/// let (one, other) = (Gc::new(1), Gc::new(1));
/// assert_eq!(Gc::id(&one), Gc::id(&one.clone()));
/// assert_ne!(Gc::id(&one), Gc::id(&other));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(NonZero<usize>);

impl ObjectId {
    pub(crate) fn new(address: NonZero<usize>) -> ObjectId {
        ObjectId(address)
    }

    pub(crate) fn address(self) -> usize {
        self.0.get()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.address())
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ObjectId({self})")
    }
}

/// Hashes addresses, which no user chooses, with one multiplication.
pub(crate) type AddressHash = BuildHasherDefault<AddressHasher>;
/// Objects by address alone, so it may outlast them.
pub(crate) type AddressSet = HashSet<ObjectId, AddressHash>;

#[derive(Default)]
pub(crate) struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.0 = (self.0 ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn finish(&self) -> u64 {
        // The product's best bits are its highest, and a table uses both ends.
        self.0 ^ (self.0 >> 32)
    }
}
