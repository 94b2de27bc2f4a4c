//! The strong handle.

use crate::Weak;
use crate::collector::{handle_dropped, release};
use crate::heap::{Object, ObjectId};
use crate::trace::{Facts, Walk, impl_trace};
use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

/// A shared pointer, like [`Rc`](std::rc::Rc), whose cycles are reclaimed.
///
/// The value drops as soon as its last handle does. Cycles are found by this thread's collector,
/// which runs as the heap grows. As with `Rc`, most functions are called as `Gc::f(&handle)`, so
/// that they do not hide methods of `T`.
///
/// # Dead handles
///
/// The values of a cycle cannot all outlive one another. So inside a `Drop`, a handle that leads
/// back to the object being dropped is *dead*. It may be cloned, stored and dropped, but `*` panics
/// on it. Use [`Gc::try_deref`] there, or [`Gc::set_finalizer`], which sees the cycle intact.
///
/// A handle is also dead while [`Gc::new_cyclic_strong`] is making its value.
///
/// # Panics
///
/// Comparing, hashing, displaying or borrowing a dead handle panics, as `*` does. Every `From`,
/// `Default` and `FromIterator` that makes an object panics when [`Gc::new`] would.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace};
/// use std::cell::RefCell;
///
/// #[derive(Trace)]
/// struct Person {
///     name: String,
///     friends: RefCell<Vec<Gc<Person>>>,
/// }
///
/// let ada = Gc::new(Person { name: "Ada".into(), friends: RefCell::default() });
/// let bob = Gc::new(Person { name: "Bob".into(), friends: RefCell::new(vec![ada.clone()]) });
/// ada.friends.borrow_mut().push(bob);
/// assert_eq!(ada.friends.borrow()[0].name, "Bob");
///
/// drop(ada);
/// assert_eq!(gc::collect().objects_freed, 2);
/// ```
#[repr(transparent)]
#[cfg_attr(gc_nightly, derive(std::marker::CoercePointee))]
pub struct Gc<T: ?Sized> {
    value: NonNull<T>,
    /// The collector drops the value as the type that it was made with, so that must not vary.
    invariant: PhantomData<*mut T>,
}

impl<T: ?Sized> Gc<T> {
    /// # Safety
    /// `value` must point at an object's value, as its own type or one that it unsizes to. The
    /// caller must own a count on the object, which the handle takes over.
    #[inline(always)]
    pub(crate) unsafe fn adopt(value: NonNull<T>) -> Gc<T> {
        Gc {
            value,
            invariant: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn pointer(this: &Self) -> NonNull<T> {
        this.value
    }

    #[inline(always)]
    pub(crate) fn object(this: &Self) -> Object {
        // SAFETY: the handle's count keeps the slot in use.
        unsafe { Object::of(this.value) }
    }

    /// The value, or `None` if the handle is [dead](Gc#dead-handles).
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace};
    /// use std::cell::OnceCell;
    ///
    /// #[derive(Trace)]
    /// struct Ring(OnceCell<Gc<Ring>>);
    ///
    /// impl Drop for Ring {
    ///     fn drop(&mut self) {
    ///         assert!(self.0.get().and_then(Gc::try_deref).is_none());
    ///     }
    /// }
    ///
    /// let ring = Gc::new(Ring(OnceCell::new()));
    /// assert!(Gc::try_deref(ring.0.get_or_init(|| ring.clone())).is_some());
    /// drop(ring);
    /// gc::collect();
    /// ```
    #[inline]
    #[must_use]
    pub fn try_deref(this: &Self) -> Option<&T> {
        if Gc::object(this).is_dead() {
            return None;
        }
        // SAFETY: the value is intact until it is flagged dead, and that needs every handle to it
        // to be inside garbage, which a borrowed handle is not.
        Some(unsafe { this.value.as_ref() })
    }

    /// The object's identity, which all handles to it share, whatever their type.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// assert_eq!(Gc::id(&five), Gc::id(&five.clone()));
    /// assert_ne!(Gc::id(&five), Gc::id(&Gc::new(5)));
    /// ```
    #[inline]
    #[must_use]
    pub fn id(this: &Self) -> ObjectId {
        Gc::object(this).id()
    }

    /// Whether two handles point at the same object.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// assert!(Gc::ptr_eq(&five, &five.clone()));
    /// assert!(!Gc::ptr_eq(&five, &Gc::new(5)));
    /// ```
    #[inline]
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        Gc::object(this) == Gc::object(other)
    }

    /// The number of `Gc`s that point at the object, those in uncollected garbage included.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// let again = five.clone();
    /// assert_eq!(Gc::strong_count(&five), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn strong_count(this: &Self) -> usize {
        Gc::object(this).handles() as usize
    }

    /// The number of [`Weak`]s that point at the object.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// let weak = Gc::downgrade(&five);
    /// assert_eq!(Gc::weak_count(&five), 1);
    /// ```
    #[inline]
    #[must_use]
    pub fn weak_count(this: &Self) -> usize {
        Gc::object(this).weak_count() as usize
    }

    /// Makes a [`Weak`] handle to the object.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let five = Gc::new(5);
    /// assert_eq!(Gc::downgrade(&five).upgrade(), Some(five));
    /// ```
    #[inline]
    #[must_use]
    pub fn downgrade(this: &Self) -> Weak<T> {
        // SAFETY: the handle keeps the slot in use.
        unsafe { Weak::to(this.value) }
    }

    /// Gives the handle the type that its object was made with, if that is `U`.
    ///
    /// It works from any trait object: the trait need not extend `Any`.
    ///
    /// # Errors
    ///
    /// Gives the handle back if the type is another, or the handle is [dead](Gc#dead-handles).
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, unsize};
    /// use std::fmt::Debug;
    ///
    /// let some: Gc<dyn Debug> = unsize!(Gc::new(5_u8) => dyn Debug);
    /// let some = some.downcast::<String>().unwrap_err();
    /// assert_eq!(*some.downcast::<u8>().unwrap(), 5);
    /// ```
    pub fn downcast<U: 'static>(self) -> Result<Gc<U>, Self> {
        match Gc::downcast_ref::<U>(&self) {
            // SAFETY: the value is a `U`, and the count moves to the new handle.
            Some(_) => Ok(unsafe { Gc::from_raw(Gc::into_raw(self).cast()) }),
            None => Err(self),
        }
    }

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
        let object = Some(Gc::object(this)).filter(|object| object.is_alive())?;
        // SAFETY: the value is intact, and this handle is not lending it.
        let is_same_type = unsafe { (object.vtable().type_id)(object) } == TypeId::of::<U>();
        // SAFETY: the value is an intact `U`, and stays so while `this` is borrowed.
        is_same_type.then(|| unsafe { this.value.cast().as_ref() })
    }
}

/// A finalizer or a `WeakMap` keeps its view of a `Gc<str>` that has since become a `Gc<[u8]>`, and been changed.
pub(super) fn assert_still_text<T: ?Sized + 'static>(handle: &Gc<T>) {
    if let Some(text) = (handle as &dyn Any).downcast_ref::<Gc<str>>() {
        let bytes = Gc::<[u8]>::from(text.clone());
        let is_text = std::str::from_utf8(&bytes).is_ok();
        assert!(
            is_text,
            "a Gc<str> cannot be given to its finalizer, or as a key: its bytes are no longer UTF-8"
        );
    }
}

impl<T: ?Sized> Clone for Gc<T> {
    #[inline]
    fn clone(&self) -> Self {
        Gc::object(self).increment();
        // SAFETY: the count was just made.
        unsafe { Gc::adopt(self.value) }
    }
}

impl<T: ?Sized> Deref for Gc<T> {
    type Target = T;

    /// # Panics
    ///
    /// If the handle is [dead](Gc#dead-handles).
    #[inline]
    #[track_caller]
    fn deref(&self) -> &T {
        match Gc::try_deref(self) {
            Some(value) => value,
            None => used_dead::<T>(),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn used_dead<T: ?Sized>() -> ! {
    #[cfg(feature = "serde")]
    crate::serde::note_dead_handle(type_name::<T>());
    let other_cause = match cfg!(feature = "serde") {
        true => ". Or a `Graph` is being read and has not reached it",
        false => "",
    };
    panic!(
        "used a dead Gc<{}>: its cycle is being collected, or has been. In a `Drop`, use \
         `Gc::try_deref`; to see a whole cycle before it dies, use a finalizer \
         (`Gc::set_finalizer`). Or `Gc::new_cyclic_strong` has not returned it{other_cause}",
        type_name::<T>()
    )
}

impl<T: ?Sized> Drop for Gc<T> {
    #[inline]
    fn drop(&mut self) {
        let object = Gc::object(self);
        if object.decrement() == 0 {
            // SAFETY: that was the last handle.
            unsafe { release(self.value) };
        } else if object.is_watched() {
            handle_dropped(object);
        }
    }
}

// A handle owns one count, and reports it once.
impl_trace!(impl[T: ?Sized] for Gc<T>, facts = Facts::HANDLES => |handle, walk| {
    let address = Some(std::ptr::from_ref(handle).addr());
    if !matches!(walk, Walk::Name(visitor) if visitor.ignored_handle == address) {
        walk.handle(Gc::object(handle));
    }
});

/// Nothing implements this. It words the error for a handle where only `Send` values may go.
#[diagnostic::on_unimplemented(
    message = "the handle `{Self}` is not `Send`, so it cannot be hidden from the collector or sent to another thread",
    label = "a handle is used here",
    note = "if the body of a `closure!`, `once!` or `future!` uses it, list its variable in the brackets",
    note = "if a finalizer uses it, pass it to `Gc::set_finalizer_with` as data"
)]
pub trait SendableHandle {}

#[doc(hidden)]
// SAFETY: the bound never holds, since no other crate can name the trait.
unsafe impl<T: ?Sized> Send for Gc<T> where Gc<T>: SendableHandle {}
