//! What only the last handle to an object may do.

use super::enrol::enrol_attachments;
use crate::collector::{releasing, with_heap};
use crate::heap::{Object, OnDrop};
use crate::{Gc, Trace};
use std::mem::{self, ManuallyDrop};

impl<T> Gc<T> {
    /// Moves the value out, if this is the only `Gc` to it. That cancels its finalizer.
    ///
    /// # Errors
    ///
    /// Gives the handle back if there are others, or if it is [dead](Gc#dead-handles).
    ///
    /// # Panics
    ///
    /// If the `Drop` of something that ends with the object does: its finalizer's data, or a
    /// [`WeakMap`](crate::WeakMap) value whose key it is. The value is then dropped too.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// assert_eq!(Gc::try_unwrap(Gc::new(3)), Ok(3));
    ///
    /// let shared = Gc::new(4);
    /// assert!(Gc::try_unwrap(shared.clone()).is_err());
    /// ```
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        let object = Gc::object(&this);
        if !is_only_handle(object) {
            return Err(this);
        }
        // SAFETY: no other handle can reach the value, and the object is ended without dropping it.
        unsafe {
            let value = Gc::pointer(&ManuallyDrop::new(this)).read();
            releasing(|heap| heap.release_moved(object));
            Ok(value)
        }
    }

    /// Moves the value out if this is the only `Gc` to it, and drops the handle otherwise.
    ///
    /// # Panics
    ///
    /// As for [`Gc::try_unwrap`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let first = Gc::new(3);
    /// let second = first.clone();
    /// assert_eq!(Gc::into_inner(first), None);
    /// assert_eq!(Gc::into_inner(second), Some(3));
    /// ```
    #[inline]
    pub fn into_inner(this: Self) -> Option<T> {
        Gc::try_unwrap(this).ok()
    }

    /// Moves the value out if this is the only `Gc` to it, and clones it otherwise.
    ///
    /// # Panics
    ///
    /// If the handle is [dead](Gc#dead-handles), and as for [`Gc::try_unwrap`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let shared = Gc::new(String::from("text"));
    /// assert_eq!(Gc::unwrap_or_clone(shared.clone()), "text");
    /// ```
    #[inline]
    pub fn unwrap_or_clone(this: Self) -> T
    where
        T: Clone,
    {
        Gc::try_unwrap(this).unwrap_or_else(|shared| T::clone(&shared))
    }
}

impl<T: ?Sized> Gc<T> {
    /// A mutable reference, if there is no other `Gc` or [`Weak`](crate::Weak) to the object, and
    /// the handle is not [dead](Gc#dead-handles).
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let mut number = Gc::new(3);
    /// *Gc::get_mut(&mut number).unwrap() = 4;
    ///
    /// let other = number.clone();
    /// assert!(Gc::get_mut(&mut number).is_none());
    /// ```
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        let object = Gc::object(this);
        // SAFETY: checked here.
        (is_only_handle(object) && object.weak_count() == 0).then(|| unsafe { Gc::lend(this) })
    }

    /// # Safety
    /// The object must be alive, with no other handle of any kind.
    #[inline]
    unsafe fn lend(this: &mut Self) -> &mut T {
        let object = Gc::object(this);
        object.lend();
        if mem::needs_drop::<T>() && object.is_leaf() {
            // Its buffers can now grow unseen.
            with_heap(|heap| heap.count_as_opaque(object));
        }
        // SAFETY: no other handle exists, and the collector leaves a lent object alone.
        unsafe { Gc::pointer(this).as_mut() }
    }

    /// A mutable reference, after cloning the value into a new object if another `Gc` shares it.
    ///
    /// A clone has no finalizer and no [`WeakMap`](crate::WeakMap) entries. If only
    /// [`Weak`](crate::Weak)s share the value, it moves to a new object with a new id, and they are left
    /// dead. Its finalizer and entries follow it. `T` is any `Clone` type, a slice of one, or a string type.
    ///
    /// # Panics
    ///
    /// If the handle is [dead](Gc#dead-handles), and as for [`Gc::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let mut mine = Gc::new(5);
    /// let yours = mine.clone();
    /// *Gc::make_mut(&mut mine) += 1;
    /// assert_eq!((*mine, *yours), (6, 5));
    /// ```
    #[track_caller]
    pub fn make_mut(this: &mut Self) -> &mut T
    where
        T: ToOwned + Trace + 'static,
        Gc<T>: From<T::Owned>,
    {
        loop {
            let object = Gc::object(this);
            if !is_only_handle(object) {
                *this = Gc::from(T::to_owned(this));
            } else if object.weak_count() > 0 {
                // SAFETY: checked just above.
                unsafe { Gc::leave_weaks_behind(this) };
            } else {
                // SAFETY: checked above, after the last user code that could make a handle.
                return unsafe { Gc::lend(this) };
            }
        }
    }

    /// # Safety
    /// `this` must be the only `Gc` to a live object.
    #[track_caller]
    unsafe fn leave_weaks_behind(this: &mut Self)
    where
        T: Trace + 'static,
    {
        // Allocating may run a `Drop`, which must not upgrade a `Weak` to the value as it moves.
        let old = Gc::object(this);
        old.set_count(0);
        let restore = OnDrop(|| with_heap(|heap| heap.revive(old)));
        // SAFETY: the value is intact, and the old object is ended below without dropping it.
        let moved = unsafe { Gc::move_from(Gc::pointer(this)) };
        drop(restore);
        old.move_attachments(Gc::object(&moved));
        enrol_attachments(Gc::object(&moved));
        mem::forget(mem::replace(this, moved));
        // SAFETY: the forgotten handle's count was the only one.
        releasing(|heap| unsafe { heap.release_moved(old) });
    }
}

#[inline]
fn is_only_handle(object: Object) -> bool {
    object.count() == 1 && !object.is_dead()
}
