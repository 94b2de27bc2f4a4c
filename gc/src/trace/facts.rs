//! What the values of a type may hold, decided from the type alone.
//!
//! Each type combines the facts of its parts. A type can contain itself only through a box or a
//! collection, so derived types give up once they lie behind two of those. That keeps the question
//! finite, and lets it fold to a constant. To give up is to answer "it may", which costs only time.

use super::Trace;
use std::mem::needs_drop;
use std::ops::BitOr;

/// A derived type that lies behind this many collections does not ask its fields.
pub(crate) const DEEPEST: u8 = 2;

/// A set of things that some value of a type may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Facts(u8);

impl Facts {
    pub(crate) const NONE: Facts = Facts(0);
    /// A handle that `trace` would report.
    pub(crate) const HANDLES: Facts = Facts(1);
    pub(crate) const BUFFERS: Facts = Facts(2);
    /// A user's `Drop`, or something that needs a drop and whose size cannot be seen.
    pub(crate) const OPAQUE: Facts = Facts(4);
    pub(crate) const ANY: Facts = Facts(7);

    #[inline]
    pub(crate) fn has(self, any: Facts) -> bool {
        self.0 & any.0 != 0
    }

    /// `self` if the condition holds, and otherwise nothing.
    #[inline]
    pub(crate) const fn when(self, condition: bool) -> Facts {
        if condition { self } else { Facts::NONE }
    }

    #[inline]
    pub(crate) fn of<T: Trace>() -> Facts {
        T::__facts::<0>(Facts::NONE, [])
    }

    /// Those of a type that cannot be asked, as one that may be unsized cannot.
    #[inline]
    pub(crate) const fn unknown<T: ?Sized>() -> Facts {
        Facts::ANY.when(needs_drop::<T>())
    }
}

impl BitOr for Facts {
    type Output = Facts;

    #[inline]
    fn bitor(self, other: Facts) -> Facts {
        Facts(self.0 | other.0)
    }
}
