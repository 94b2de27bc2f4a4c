//! The unit of the heap's accounts.

use std::ops::{Add, Sub};

/// A number of objects and their size. Running totals wrap, and only their differences are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Amount {
    pub objects: usize,
    pub bytes: usize,
}

impl Amount {
    pub const ZERO: Amount = Amount {
        objects: 0,
        bytes: 0,
    };

    #[inline(always)]
    pub fn one(bytes: usize) -> Amount {
        Amount { objects: 1, bytes }
    }
}

impl Add for Amount {
    type Output = Amount;
    #[inline(always)]
    fn add(self, other: Amount) -> Amount {
        Amount {
            objects: self.objects.wrapping_add(other.objects),
            bytes: self.bytes.wrapping_add(other.bytes),
        }
    }
}

impl Sub for Amount {
    type Output = Amount;
    #[inline(always)]
    fn sub(self, other: Amount) -> Amount {
        Amount {
            objects: self.objects.wrapping_sub(other.objects),
            bytes: self.bytes.wrapping_sub(other.bytes),
        }
    }
}
