//! The unit of the heap's accounts.

use std::ops::{Add, Sub};

/// A number of objects and their size. Running totals wrap, and only their differences are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Amount {
    pub objects: usize,
    pub bytes: usize,
}

impl Amount {
    pub const ZERO: Amount = Amount::new(0, 0);

    #[inline(always)]
    pub const fn new(objects: usize, bytes: usize) -> Amount {
        Amount { objects, bytes }
    }
}

impl Add for Amount {
    type Output = Amount;
    #[inline(always)]
    fn add(self, Amount { objects, bytes }: Amount) -> Amount {
        Amount::new(
            self.objects.wrapping_add(objects),
            self.bytes.wrapping_add(bytes),
        )
    }
}

impl Sub for Amount {
    type Output = Amount;
    #[inline(always)]
    fn sub(self, Amount { objects, bytes }: Amount) -> Amount {
        Amount::new(
            self.objects.wrapping_sub(objects),
            self.bytes.wrapping_sub(bytes),
        )
    }
}
