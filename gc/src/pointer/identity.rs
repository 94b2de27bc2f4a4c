//! Telling handles apart by their objects, and not by their values.

use crate::{Gc, Trace, Weak};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// A [`Gc`] or a [`Weak`] that is compared, ordered and hashed by its [`ObjectId`](crate::ObjectId).
///
/// It never looks at the value. So it is a key that works on a cycle, on a value that changes, and
/// on a [dead](Gc#dead-handles) handle. The order is arbitrary, and differs from run to run.
///
/// # Examples
///
/// ```
/// use gc::{ById, Gc};
/// use std::collections::HashSet;
///
/// let (first, second) = (Gc::new(5), Gc::new(5));
/// let seen = HashSet::from([ById(first.clone())]);
/// assert!(seen.contains(&ById(first)));
/// assert!(!seen.contains(&ById(second)));
/// ```
#[derive(Clone, Default, Trace)]
#[trace(crate = crate)]
pub struct ById<P>(pub P);

impl<P> Deref for ById<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> From<P> for ById<P> {
    #[inline]
    fn from(handle: P) -> Self {
        ById(handle)
    }
}

macro_rules! by_id {
    ($($handle:ident)+) => {$(
        impl<T: ?Sized> PartialEq for ById<$handle<T>> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $handle::ptr_eq(&self.0, &other.0)
            }
        }

        impl<T: ?Sized> Eq for ById<$handle<T>> {}

        impl<T: ?Sized> PartialOrd for ById<$handle<T>> {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T: ?Sized> Ord for ById<$handle<T>> {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                $handle::id(&self.0).cmp(&$handle::id(&other.0))
            }
        }

        impl<T: ?Sized> Hash for ById<$handle<T>> {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                $handle::id(&self.0).hash(state);
            }
        }

        impl<T: ?Sized> fmt::Debug for ById<$handle<T>> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "ById({})", $handle::id(&self.0))
            }
        }
    )+};
}

by_id!(Gc Weak);
