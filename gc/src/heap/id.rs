//! The identity of an object.

use std::fmt;
use std::num::NonZero;

/// Identifies an object. Get one from [`Gc::id`](crate::Gc::id).
///
/// It is unique for as long as any handle to the object exists, strong or weak, and may be reused
/// afterwards. Its order is arbitrary, and differs from run to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(NonZero<usize>);

impl ObjectId {
    pub(super) fn new(address: NonZero<usize>) -> ObjectId {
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
