//! The weak handle.

use crate::Gc;
use crate::collector::{before_upgrade, free_zombie};
use crate::heap::{Generation, Object, ObjectId};
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

/// The address of a `Weak` that never had an object. No value is there, as each is aligned to 8.
const DANGLING: usize = usize::MAX;

/// A handle that does not keep its value alive, like [`std::rc::Weak`].
///
/// Cycles need none: it is for caches and observers. A `Weak` to garbage can be upgraded until the
/// collector finds it, and that keeps it alive.
///
/// # Examples
///
/// ```
/// let five = gc::Gc::new(5);
/// let weak = gc::Gc::downgrade(&five);
/// drop(five);
/// assert!(weak.upgrade().is_none());
/// ```
#[repr(transparent)]
#[cfg_attr(gc_nightly, derive(std::marker::CoercePointee))]
pub struct Weak<T: ?Sized> {
    value: NonNull<T>,
    invariant: PhantomData<*mut T>,
}

impl<T> Weak<T> {
    /// A handle to nothing. It does not allocate.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(gc::Weak::<i32>::new().upgrade().is_none());
    /// ```
    #[inline]
    #[must_use]
    pub const fn new() -> Weak<T> {
        // SAFETY: the address is not null, and is the one that stands for no object.
        unsafe { Weak::from_raw(ptr::without_provenance(DANGLING)) }
    }
}

impl<T: ?Sized> Weak<T> {
    /// # Safety
    /// `value` must point at the place for the value, in a slot that is in use.
    #[inline]
    pub(super) unsafe fn to(value: NonNull<T>) -> Weak<T> {
        // SAFETY: the caller's promise.
        unsafe { Object::of(value) }.increment_weak();
        // SAFETY: the count was just made.
        unsafe { Weak::from_raw(value.as_ptr()) }
    }

    #[inline]
    fn object(&self) -> Option<Object> {
        // SAFETY: the weak count keeps the slot in use.
        (self.value.addr().get() != DANGLING).then(|| unsafe { Object::of(self.value) })
    }

    #[inline]
    fn live_object(&self) -> Option<Object> {
        self.object().filter(|object| object.is_alive())
    }

    /// A strong handle, unless the value has been dropped or is about to be.
    ///
    /// After a few dozen upgrades of objects that may be garbage, a young collection runs first, so that a
    /// loop over observers does not keep the dead ones alive.
    ///
    /// # Panics
    ///
    /// If a `Drop`, a finalizer or a `trace` that the collector runs panics.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert_eq!(gc::Gc::downgrade(&five).upgrade().as_deref(), Some(&5));
    /// ```
    #[inline]
    #[must_use]
    pub fn upgrade(&self) -> Option<Gc<T>> {
        let object = self.object()?;
        if object.awaits_a_look(Generation::Old) {
            before_upgrade(object);
        }
        object.is_alive().then(|| object.increment())?;
        // SAFETY: the value is intact, and the count was just made.
        Some(unsafe { Gc::adopt(self.value) })
    }

    /// The number of `Gc`s that point at the object, or 0 if it cannot be upgraded.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert_eq!(gc::Gc::downgrade(&five).strong_count(), 1);
    /// ```
    #[must_use]
    pub fn strong_count(&self) -> usize {
        self.live_object()
            .map_or(0, |object| object.count() as usize)
    }

    /// The number of `Weak`s that point at the object, or 0 if it cannot be upgraded.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert_eq!(gc::Gc::downgrade(&five).weak_count(), 1);
    /// ```
    #[must_use]
    pub fn weak_count(&self) -> usize {
        self.live_object()
            .map_or(0, |object| object.weak_count() as usize)
    }

    /// The object's identity, as [`Gc::id`] gives it. It stays the same when the value dies.
    ///
    /// All handles from [`Weak::new`] share one id, which no object has.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Weak};
    /// let five = Gc::new(5);
    /// let (id, weak) = (Gc::id(&five), Gc::downgrade(&five));
    /// drop(five);
    /// assert_eq!(weak.id(), id);
    /// assert_ne!(Weak::<i32>::new().id(), id);
    /// ```
    #[inline]
    #[must_use]
    pub fn id(&self) -> ObjectId {
        ObjectId::new(self.value.addr())
    }

    /// Whether two handles point at the same object, or both came from [`Weak::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Weak};
    /// let five = Gc::new(5);
    /// assert!(Gc::downgrade(&five).ptr_eq(&Gc::downgrade(&five)));
    /// assert!(!Gc::downgrade(&five).ptr_eq(&Weak::new()));
    /// ```
    #[inline]
    #[must_use]
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.value.addr() == other.value.addr()
    }

    /// A pointer to the value. It may be read only while the handle could be upgraded.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// assert_eq!(Gc::downgrade(&five).as_ptr(), Gc::as_ptr(&five));
    /// ```
    #[inline]
    #[must_use]
    pub fn as_ptr(&self) -> *const T {
        self.value.as_ptr()
    }

    /// Turns the handle into a pointer. It stays counted until [`Weak::from_raw`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Weak};
    /// let five = Gc::new(5);
    /// let raw = Gc::downgrade(&five).into_raw();
    /// assert_eq!(Gc::weak_count(&five), 1);
    /// // SAFETY: it came from `into_raw`, and is used once.
    /// drop(unsafe { Weak::from_raw(raw) });
    /// ```
    #[inline]
    #[must_use = "losing the pointer leaks the object's slot"]
    pub fn into_raw(self) -> *const T {
        ManuallyDrop::new(self).as_ptr()
    }

    /// Turns a pointer from [`Weak::into_raw`] back into a handle.
    ///
    /// # Safety
    ///
    /// The pointer must have come from `Weak::into_raw` on this thread, and its count must not have
    /// been given up. `T` must be the type that it had then, or one that it unsizes to.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::{Gc, Weak};
    /// let five = Gc::new(5);
    /// let raw = Gc::downgrade(&five).into_raw();
    /// // SAFETY: it came from `into_raw`, and is used once.
    /// assert_eq!(unsafe { Weak::from_raw(raw) }.upgrade(), Some(five));
    /// ```
    #[inline]
    pub const unsafe fn from_raw(ptr: *const T) -> Self {
        Weak {
            // SAFETY: `into_raw` never gives null.
            value: unsafe { NonNull::new_unchecked(ptr.cast_mut()) },
            invariant: PhantomData,
        }
    }
}

impl<T: ?Sized> Clone for Weak<T> {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(object) = self.object() {
            object.increment_weak();
        }
        Weak { ..*self }
    }
}

impl<T: ?Sized> Drop for Weak<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(object) = self.object() {
            object.decrement_weak();
            if object.is_dead() && !object.has_weaks() {
                // SAFETY: this handle's claim has just ended.
                unsafe { free_zombie(object) };
            }
        }
    }
}

impl<T> Default for Weak<T> {
    fn default() -> Self {
        Weak::new()
    }
}

impl<T: ?Sized> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}

crate::trace::impl_trace! { impl[T: ?Sized] for Weak<T>; }
