//! A wrapper that keeps the collector out.

use super::macros::impl_trace;
use std::borrow::{Borrow, BorrowMut};
use std::error::Error;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// Makes any type [`Trace`](crate::Trace), by reporting nothing.
///
/// Use it for a foreign type inside another type, where `#[trace(skip)]` would hide the handles
/// beside it too. A handle inside it is a root, so a cycle through it is never collected.
///
/// It dereferences to the value, and compares, hashes, prints and serializes as the value does.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace, Untraced};
/// use std::cell::RefCell;
///
/// struct Pattern; // From another crate.
///
/// #[derive(Trace, Default)]
/// struct State {
///     transitions: RefCell<Vec<(Untraced<Pattern>, Gc<State>)>>,
/// }
///
/// let state = Gc::new(State::default());
/// state.transitions.borrow_mut().push((Untraced(Pattern), state.clone()));
/// drop(state);
/// assert_eq!(gc::collect().objects_freed, 1);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
#[repr(transparent)]
pub struct Untraced<T: ?Sized>(pub T);

impl<T: ?Sized> Untraced<T> {
    #[inline(always)]
    pub(crate) fn view(value: &T) -> &Untraced<T> {
        // SAFETY: it is a transparent wrapper.
        unsafe { &*(std::ptr::from_ref(value) as *const Untraced<T>) }
    }
}

impl_trace!(
    impl[T: ?Sized] for Untraced<T>, opaque = std::mem::needs_drop::<T>()
    => |_, walk| walk.hidden::<Self>()
);

impl<T> From<T> for Untraced<T> {
    #[inline]
    fn from(value: T) -> Self {
        Untraced(value)
    }
}

impl<T: ?Sized> Deref for Untraced<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> DerefMut for Untraced<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

macro_rules! lend {
    ($($trait:ident::$method:ident($($mutable:tt)?)),+) => {$(
        impl<T: ?Sized> $trait<T> for Untraced<T> {
            #[inline]
            fn $method(&$($mutable)? self) -> &$($mutable)? T {
                &$($mutable)? self.0
            }
        }
    )+};
}

lend!(AsRef::as_ref(), AsMut::as_mut(mut), Borrow::borrow(), BorrowMut::borrow_mut(mut));

macro_rules! formats {
    ($($trait:ident),+) => {$(
        impl<T: fmt::$trait + ?Sized> fmt::$trait for Untraced<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

formats!(Debug, Display);

impl<T: Error + ?Sized> Error for Untraced<T> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()
    }
}
