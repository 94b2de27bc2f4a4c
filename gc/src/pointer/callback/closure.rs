//! Shared closures.

use super::handle::Handle;
use crate::Trace;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

/// A shared callable whose captures the collector can see. Made by [`closure!`](crate::closure).
///
/// A handle inside a `Box<dyn Fn()>` cannot be traced, so an object that holds a callback that
/// captures the object leaks. With a `Closure`, it is collected.
///
/// It is two words, and points at one object. It derefs to `F`, so `&*closure` is an `impl Fn`.
///
/// # Examples
///
/// ```
/// use gc::{Closure, Gc, Trace, closure};
/// use std::cell::{Cell, RefCell};
///
/// #[derive(Trace, Default)]
/// struct Button {
///     clicks: Cell<u32>,
///     on_click: RefCell<Vec<Closure<dyn Fn(u32)>>>,
/// }
///
/// let button = Gc::new(Button::default());
/// let count = closure!([button] |times: u32| button.clicks.set(button.clicks.get() + times));
/// count(2);
/// assert_eq!(button.clicks.get(), 2);
///
/// button.on_click.borrow_mut().push(count);
/// drop(button);
/// gc::collect();
/// assert_eq!(gc::stats().live_objects, 0);
/// ```
#[derive(Trace)]
#[trace(crate = crate)]
pub struct Closure<F: ?Sized> {
    captures: Handle,
    function: PhantomData<F>,
}

impl Handle {
    /// A `Handle` comes only from `Unfinished::__gc_split`, whose promise covers this call.
    #[inline(always)]
    #[must_use = "a closure does nothing until it is called"]
    pub fn into_closure<F: ?Sized>(self, function: *const F) -> Closure<F> {
        Closure {
            captures: self.viewed_as(function),
            function: PhantomData,
        }
    }
}

impl<F: ?Sized> Closure<F> {
    /// Whether two closures are clones of one, as when a listener is to be removed.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Closure, closure};
    ///
    /// let first = closure!([] || 1);
    /// assert!(Closure::ptr_eq(&first, &first.clone()));
    /// assert!(!Closure::ptr_eq(&first, &closure!([] || 1)));
    /// ```
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.captures.ptr_eq(&other.captures)
    }
}

impl<F: ?Sized> Clone for Closure<F> {
    #[inline]
    fn clone(&self) -> Self {
        Closure {
            captures: self.captures.clone(),
            function: PhantomData,
        }
    }
}

impl<F: ?Sized> Deref for Closure<F> {
    type Target = F;

    #[inline]
    fn deref(&self) -> &F {
        // SAFETY: `into_closure` gave the handle a pointer to an `F`.
        unsafe { self.captures.function() }
    }
}

impl<F: ?Sized> Unpin for Closure<F> {}

impl<F: ?Sized> fmt::Debug for Closure<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}
