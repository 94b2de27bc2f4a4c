//! Handles as raw pointers.

use crate::Gc;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

impl<T: ?Sized> Gc<T> {
    /// A pointer to the value. It may be read for as long as a handle that is not dead exists.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert!(std::ptr::eq(gc::Gc::as_ptr(&five), &*five));
    /// ```
    #[inline]
    #[must_use]
    pub fn as_ptr(this: &Self) -> *const T {
        Gc::pointer(this).as_ptr()
    }

    /// Turns the handle into a pointer. It stays counted, as a root, until [`Gc::from_raw`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let raw = Gc::into_raw(Gc::new(5));
    /// // SAFETY: it came from `into_raw`, and is used once.
    /// assert_eq!(*unsafe { Gc::from_raw(raw) }, 5);
    /// ```
    #[inline]
    #[must_use = "losing the pointer leaks the object"]
    pub fn into_raw(this: Self) -> *const T {
        Gc::as_ptr(&ManuallyDrop::new(this))
    }

    /// Turns a pointer from [`Gc::into_raw`] back into a handle.
    ///
    /// # Safety
    ///
    /// The pointer must have come from `Gc::into_raw` on this thread, and its count must not have
    /// been given up. `T` must be the type that it had then, or one that it unsizes to.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let raw = Gc::into_raw(Gc::new([1, 2, 3])) as *const [i32];
    /// // SAFETY: it came from `into_raw`, and is used once.
    /// assert_eq!(unsafe { Gc::from_raw(raw) }.len(), 3);
    /// ```
    #[inline]
    pub unsafe fn from_raw(ptr: *const T) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Gc::adopt(NonNull::new_unchecked(ptr.cast_mut())) }
    }

    /// Adds a count to the object behind a pointer from [`Gc::into_raw`].
    ///
    /// # Safety
    ///
    /// As for [`Gc::from_raw`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let raw = Gc::into_raw(Gc::new(5));
    /// // SAFETY: each of the two counts is given up once.
    /// unsafe {
    ///     Gc::increment_strong_count(raw);
    ///     assert_eq!(Gc::strong_count(&Gc::from_raw(raw)), 2);
    ///     Gc::decrement_strong_count(raw);
    /// }
    /// ```
    #[inline]
    pub unsafe fn increment_strong_count(ptr: *const T) {
        // SAFETY: the caller's promise. The handle is only borrowed.
        Gc::object(&ManuallyDrop::new(unsafe { Gc::from_raw(ptr) })).increment();
    }

    /// Gives up a count on the object behind a pointer from [`Gc::into_raw`].
    ///
    /// # Safety
    ///
    /// As for [`Gc::from_raw`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// let raw = Gc::into_raw(five.clone());
    /// // SAFETY: it came from `into_raw`, and is used once.
    /// unsafe { Gc::decrement_strong_count(raw) };
    /// assert_eq!(Gc::strong_count(&five), 1);
    /// ```
    #[inline]
    pub unsafe fn decrement_strong_count(ptr: *const T) {
        // SAFETY: the caller's promise.
        drop(unsafe { Gc::from_raw(ptr) });
    }
}
