//! A handle that declares its object alive.

use crate::Gc;
use crate::heap::RootInfo;
use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::panic::Location;

/// A handle that declares its object alive.
///
/// Any `Gc` outside the heap keeps its object alive, so no program needs a `Root`. It has two uses.
/// The collector stops at it, which saves tracing a large, long-lived structure. And
/// [`why_alive`](crate::inspect::why_alive) shows its name and where it was made.
///
/// It is not `Trace`, as a cycle through it would never be collected.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Root};
/// use std::cell::RefCell;
///
/// let globals = Root::named(Gc::new(RefCell::new(Vec::new())), "globals");
/// globals.borrow_mut().push(Gc::new(1));
/// ```
pub struct Root<T: ?Sized> {
    handle: Gc<T>,
    site: RootInfo,
}

impl<T: ?Sized> Root<T> {
    /// Makes a root with no name.
    ///
    /// # Panics
    ///
    /// If the handle is [dead](Gc#dead-handles).
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Root::new(gc::Gc::new(5));
    /// assert_eq!(*five, 5);
    /// ```
    #[must_use = "the object is a root only until the guard is dropped"]
    #[track_caller]
    pub fn new(handle: Gc<T>) -> Root<T> {
        let (name, location) = (None, Location::caller());
        Root::at(handle, RootInfo { name, location })
    }

    /// Makes a root with a name, for snapshots and retention paths.
    ///
    /// # Panics
    ///
    /// If the handle is [dead](Gc#dead-handles).
    ///
    /// # Examples
    ///
    /// ```
    /// let answer = gc::Gc::new(42);
    /// let root = gc::Root::named(answer.clone(), "answer");
    /// assert!(gc::inspect::why_alive(&answer).to_string().starts_with("root \"answer\""));
    /// ```
    #[must_use = "the object is a root only until the guard is dropped"]
    #[track_caller]
    pub fn named(handle: Gc<T>, name: impl Into<Cow<'static, str>>) -> Root<T> {
        let (name, location) = (Some(name.into()), Location::caller());
        Root::at(handle, RootInfo { name, location })
    }

    #[track_caller]
    fn at(handle: Gc<T>, site: RootInfo) -> Root<T> {
        let _must_be_alive: &T = &handle;
        Gc::object(&handle).add_root(&site);
        Root { handle, site }
    }

    /// The handle inside, which can be cloned into the heap.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Root};
    /// let root = Root::new(Gc::new(5));
    /// let five: Gc<i32> = Root::as_gc(&root).clone();
    /// ```
    #[inline]
    #[must_use]
    pub fn as_gc(this: &Self) -> &Gc<T> {
        &this.handle
    }

    /// Ends the root, and gives back an ordinary handle.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Root};
    /// let five = Root::into_gc(Root::new(Gc::new(5)));
    /// assert_eq!(Gc::try_unwrap(five), Ok(5));
    /// ```
    #[inline]
    #[must_use]
    pub fn into_gc(this: Self) -> Gc<T> {
        this.handle.clone()
    }
}

impl<T: ?Sized> Clone for Root<T> {
    fn clone(&self) -> Self {
        Root::at(self.handle.clone(), self.site.clone())
    }
}

impl<T: ?Sized> Deref for Root<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: ?Sized> Drop for Root<T> {
    fn drop(&mut self) {
        Gc::object(&self.handle).remove_root(&self.site);
    }
}

impl<T: fmt::Debug + ?Sized> fmt::Debug for Root<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle.fmt(f)
    }
}
