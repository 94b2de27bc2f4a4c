//! Values that hold strong handles to themselves from the start.

use super::construct::Unborn;
use super::placeholder::Placeholder;
use crate::{Gc, Trace};
use std::alloc::Layout;

impl<T: Trace + 'static> Gc<T> {
    /// Makes a value that holds a `Gc` to itself, with no cell and no `Option`.
    ///
    /// The handle that `make` is given is [dead](Gc#dead-handles) until this call returns: it may be
    /// cloned, stored and downgraded, but not followed. If `make` panics, it stays dead for ever.
    /// It may be given a finalizer, and be a [`WeakMap`](crate::WeakMap)'s key. A panic drops both unused.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`], and if `make` does.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace};
    ///
    /// #[derive(Trace)]
    /// struct Ring {
    ///     number: u8,
    ///     next: Gc<Ring>,
    /// }
    ///
    /// let first = Gc::new_cyclic_strong(|first: &Gc<Ring>| {
    ///     let second = Gc::new(Ring { number: 2, next: first.clone() });
    ///     Ring { number: 1, next: second }
    /// });
    /// assert_eq!(first.next.next.number, 1);
    ///
    /// drop(first);
    /// assert_eq!(gc::collect().objects_freed, 2);
    /// ```
    #[track_caller]
    pub fn new_cyclic_strong<F: FnOnce(&Gc<T>) -> T>(make: F) -> Gc<T> {
        let unborn = Unborn::for_layout::<T>(Layout::new::<T>());
        let place = unborn.place();
        // SAFETY: it was made for a `T`.
        let placeholder = unsafe { Placeholder::from_unborn(unborn, place) };
        placeholder.fill(make(placeholder.handle()));
        placeholder.into_handle()
    }
}
