//! How the derive chooses the [`View`](super::views::View) of a field, and learns of a `Drop`.
//!
//! Method lookup on a [`Probe`] takes the first view that the field's type allows: the type itself,
//! then `Lenient`, then `Foreign`. So `Send` is asked only of a type that is not `Trace`. The derive
//! reads the choice from the type of a call that never runs. A user's trait that supplies one of these
//! methods can therefore run no code, and can choose only among views that are sound.

use super::views::{Foreign, Lenient};
use super::{Facts, Trace, impl_trace};
use std::marker::PhantomData;
use std::ops::Deref;

/// The type of a probe's answer. It is empty, so the derive can write one without naming anything.
pub type Answer<V> = [PhantomData<V>; 0];

/// Defines a step of the lookup, which goes on to `$next` if the bounds do not hold. `__view` is for
/// walking a value, and `__sized_view` for asking the type.
macro_rules! step {
    ($step:ident: $view:ty where [$($bound:tt)*] else $next:ident) => {
        pub struct $step<T: ?Sized>($next<T>);

        impl<T: ?Sized> $step<T> where $($bound)* {
            pub fn __view(&self) -> Answer<$view> {
                []
            }
        }

        impl<T> $step<T> where $($bound)* {
            pub fn __sized_view(&self) -> Answer<$view> {
                []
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

step!(Probe: T where [T: Trace] else LenientProbe);
step!(LenientProbe: Lenient<T> where [T: Sized, Lenient<T>: Trace] else SendProbe);
step!(SendProbe: Foreign<T> where [T: Send] else LastProbe);

pub struct LastProbe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> LastProbe<T> {
    /// This view is not `Trace`, so the error names the innermost type that is to blame.
    pub fn __view(&self) -> Answer<T> {
        []
    }

    pub fn __sized_view(&self) -> Answer<Unknown> {
        []
    }
}

/// Lookup goes on to [`NoDrop`] unless `T` implements `Drop`. It is quicker to compile than a [`Probe`].
pub struct DropProbe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Deref for DropProbe<T> {
    type Target = NoDrop;

    fn deref(&self) -> &NoDrop {
        &NoDrop
    }
}

pub struct NoDrop;

impl NoDrop {
    pub fn __drop(&self) -> Answer<()> {
        []
    }
}

#[expect(drop_bounds, reason = "drop glue is not the question")]
impl<T: Drop + ?Sized> DropProbe<T> {
    /// This is exact in generic code too, as a `Drop` impl must cover every instance of its type.
    pub fn __drop(&self) -> Answer<UserDrop> {
        []
    }
}

/// Stands for a field that may be unsized, and so cannot be asked. It needs a drop, as that field may.
pub struct Unknown(pub UserDrop);

impl_trace!(#[diagnostic::do_not_recommend] impl[] for Unknown, facts = Facts::ANY => |_, _walk| {});

/// Stands for a type's own `Drop`: it needs a drop, and cannot be looked into.
type UserDrop = Foreign<Box<()>>;
