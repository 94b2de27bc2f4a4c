//! How the derive traces a field that may not be `Trace`.
//!
//! Method lookup on a [`Probe`] takes the first of these that the field's type allows: it is `Trace`;
//! it is a map with foreign keys; it is `Send`. The choice is read from the type of a closure that
//! never runs, and each [`Route`] checks its own bound. So a user's trait that supplies `__route` can
//! neither run code nor make a route unsound.

use super::foreign_keys::ForeignKeys;
use super::{Trace, Untraced};
use std::marker::PhantomData;
use std::ops::Deref;

/// A way to see a `T` as something that is `Trace`.
pub trait Route<T: ?Sized> {
    fn view(field: &T) -> &(impl Trace + ?Sized);
}

pub struct Whole;
pub struct ByValues;
pub struct Foreign;

impl<T: Trace + ?Sized> Route<T> for Whole {
    #[inline(always)]
    fn view(field: &T) -> &(impl Trace + ?Sized) {
        field
    }
}

impl<T> Route<T> for ByValues
where
    ForeignKeys<T>: Trace,
{
    #[inline(always)]
    fn view(field: &T) -> &(impl Trace + ?Sized) {
        ForeignKeys::view(field)
    }
}

impl<T: Send + ?Sized> Route<T> for Foreign {
    #[inline(always)]
    fn view(field: &T) -> &(impl Trace + ?Sized) {
        Untraced::view(field)
    }
}

/// Defines a step of the lookup, which goes on to `$next` if the bound does not hold.
macro_rules! step {
    ($step:ident: $route:ident where [$($bound:tt)*] else $next:ident) => {
        pub struct $step<T: ?Sized>($next<T>);

        impl<T: ?Sized> $step<T> where $($bound)* {
            pub fn __route(&self) -> $route {
                $route
            }
        }

        impl<T: ?Sized> Deref for $step<T> {
            type Target = $next<T>;

            fn deref(&self) -> &$next<T> {
                &self.0
            }
        }
    };
}

step!(Probe: Whole where [T: Trace] else MapProbe);
step!(MapProbe: ByValues where [ByValues: Route<T>] else SendProbe);
step!(SendProbe: Foreign where [T: Send] else NoRoute);

pub struct NoRoute<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> NoRoute<T> {
    /// The bound of this route fails, so the error names the innermost type that is not `Trace`.
    pub fn __route(&self) -> Whole {
        Whole
    }
}
