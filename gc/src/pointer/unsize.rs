//! Unsized coercion of handles, on stable Rust, and the way back to a reference of the first type.

use crate::{Gc, Weak};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// Turns a [`Gc`] or a [`Weak`] into one of an unsized type, as Rust does by itself for an `Rc`.
///
/// It takes any coercion that a raw pointer can make: to a trait object, from an array to a slice,
/// or of a struct's last field. It does not allocate, and the trait need not extend `Trace`.
///
/// `=> Target` may be left out where the type of the result is already known, as it is for an
/// argument, a field, a returned value, or a `let` with a type.
///
/// # Examples
///
/// ```
/// use gc::{Gc, unsize};
/// use std::cell::RefCell;
/// use std::fmt::Write;
///
/// let numbers: Gc<[i32]> = unsize!(Gc::new([1, 2, 3]));
///
/// let text = Gc::new(RefCell::new(String::new()));
/// let sink = unsize!(text.clone() => RefCell<dyn Write>);
/// write!(sink.borrow_mut(), "{numbers:?}").unwrap();
/// assert_eq!(*text.borrow(), "[1, 2, 3]");
/// ```
#[macro_export]
macro_rules! unsize {
    ($handle:expr => $target:ty $(,)?) => {{
        let (unsizing, raw) = $crate::__private::Unsizing::start($handle);
        // `*mut`, since a coercion of `*const` could also shorten the lifetimes in the type.
        let raw: *mut $target = raw;
        // SAFETY: the pointer is the handle's own, changed only by a coercion.
        unsafe { $crate::__private::Unsizing::finish(unsizing, raw) }
    }};
    ($handle:expr $(,)?) => {{
        let (unsizing, raw) = $crate::__private::Unsizing::start($handle);
        // SAFETY: as above. As a method, it lets the expected type reach its argument.
        unsafe { unsizing.finish(raw) }
    }};
}

/// What `unsize!` accepts.
#[diagnostic::on_unimplemented(message = "`unsize!` takes a `Gc` or a `Weak`, not `{Self}`")]
pub trait Handle {
    type Value: ?Sized;
    type With<U: ?Sized>;

    fn into_raw(self) -> *const Self::Value;

    /// # Safety
    /// `raw` must be the result of `into_raw`, coerced.
    unsafe fn from_raw<U: ?Sized>(raw: *const U) -> Self::With<U>;
}

macro_rules! handles {
    ($($handle:ident)+) => {$(
        impl<T: ?Sized> Handle for $handle<T> {
            type Value = T;
            type With<U: ?Sized> = $handle<U>;

            #[inline]
            fn into_raw(self) -> *const T {
                $handle::into_raw(self)
            }

            #[inline]
            unsafe fn from_raw<U: ?Sized>(raw: *const U) -> $handle<U> {
                // SAFETY: the caller's promise.
                unsafe { $handle::from_raw(raw) }
            }
        }
    )+};
}

handles!(Gc Weak);

/// Remembers the kind of handle between the two halves of `unsize!`.
#[doc(hidden)]
pub struct Unsizing<H>(PhantomData<H>);

impl<H: Handle> Unsizing<H> {
    #[inline]
    pub fn start(handle: H) -> (Self, *mut H::Value) {
        (Unsizing(PhantomData), handle.into_raw().cast_mut())
    }

    /// # Safety
    /// `raw` must be the pointer that came with `self`, coerced.
    #[inline]
    pub unsafe fn finish<U: ?Sized + 'static>(self, raw: *mut U) -> H::With<U> {
        // SAFETY: the caller's promise.
        unsafe { H::from_raw(raw) }
    }
}

impl<T: ?Sized> Gc<T> {
    /// The value as the type that its object was made with, if that is `U` and the handle is not
    /// [dead](Gc#dead-handles).
    ///
    /// It works from any trait object: the trait need not extend `Any`.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, unsize};
    /// use std::fmt::Debug;
    ///
    /// let some: Gc<dyn Debug> = unsize!(Gc::new(5_u8));
    /// assert_eq!(Gc::downcast_ref::<u8>(&some), Some(&5));
    /// assert_eq!(Gc::downcast_ref::<String>(&some), None);
    /// ```
    #[must_use]
    pub fn downcast_ref<U: 'static>(this: &Self) -> Option<&U> {
        // SAFETY: the copy shares the count of `this`, and is never dropped. A clone would make the
        // object a candidate.
        let outcome = ManuallyDrop::new(unsafe { std::ptr::read(this) }.downcast::<U>());
        let value = Gc::as_ptr(outcome.as_ref().ok()?);
        // SAFETY: the value is an intact `U`, and stays so while `this` is borrowed.
        Some(unsafe { &*value })
    }
}
