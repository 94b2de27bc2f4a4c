//! Unsized coercion of handles, on stable Rust.

use crate::{Gc, Weak};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute_copy};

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

/// What `unsize!` accepts: a transparent wrapper of a pointer to its `Value`.
#[diagnostic::on_unimplemented(message = "`unsize!` takes a `Gc` or a `Weak`, not `{Self}`")]
pub trait Handle {
    type Value: ?Sized;
    type With<U: ?Sized>;
}

impl<T: ?Sized> Handle for Gc<T> {
    type Value = T;
    type With<U: ?Sized> = Gc<U>;
}

impl<T: ?Sized> Handle for Weak<T> {
    type Value = T;
    type With<U: ?Sized> = Weak<U>;
}

/// Remembers the kind of handle between the two halves of `unsize!`.
#[doc(hidden)]
pub struct Unsizing<H>(PhantomData<H>);

impl<H: Handle> Unsizing<H> {
    #[inline]
    pub fn start(handle: H) -> (Self, *mut H::Value) {
        // SAFETY: a handle is such a pointer, and no other crate can name the trait.
        let raw = unsafe { transmute_copy(&ManuallyDrop::new(handle)) };
        (Unsizing(PhantomData), raw)
    }

    /// # Safety
    /// `raw` must be the pointer that came with `self`, coerced.
    #[inline]
    pub unsafe fn finish<U: ?Sized + 'static>(self, raw: *mut U) -> H::With<U> {
        // SAFETY: the caller's promise. The new handle takes over the count of the old.
        unsafe { transmute_copy(&raw) }
    }
}
