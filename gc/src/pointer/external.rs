//! Charging the heap for memory that tracing cannot see.

use crate::collector::with_heap;
use crate::trace::{Walk, impl_trace};
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

/// Charges this thread's heap for memory that tracing cannot see, until it is dropped.
///
/// Put one beside a GPU texture, a mapped file or a foreign buffer. Collections then come sooner,
/// and the bytes count towards [`max_bytes`](crate::Config::max_bytes). A charge is never refused and
/// never collects: the next allocation does both.
///
/// # Examples
///
/// ```
/// use gc::{ExternalBytes, Gc, Trace};
///
/// #[derive(Trace)]
/// struct Texture {
///     name: u32,
///     on_gpu: ExternalBytes,
/// }
///
/// let texture = Gc::new(Texture { name: 1, on_gpu: ExternalBytes::new(4 << 20) });
/// assert_eq!(gc::stats().external_bytes, 4 << 20);
/// ```
#[derive(Default)]
#[must_use = "the charge ends when the guard is dropped"]
pub struct ExternalBytes {
    bytes: Cell<usize>,
    this_thread: PhantomData<*const ()>,
}

impl ExternalBytes {
    /// Charges `bytes`.
    ///
    /// # Panics
    ///
    /// If the thread's charges would add up to more than `usize::MAX`.
    ///
    /// # Examples
    ///
    /// ```
    /// let charge = gc::ExternalBytes::new(1024);
    /// drop(charge);
    /// assert_eq!(gc::stats().external_bytes, 0);
    /// ```
    #[track_caller]
    pub fn new(bytes: usize) -> ExternalBytes {
        let charge = ExternalBytes::default();
        charge.set(bytes);
        charge
    }

    /// Changes the charge.
    ///
    /// # Panics
    ///
    /// If the thread's charges would add up to more than `usize::MAX`.
    ///
    /// # Examples
    ///
    /// ```
    /// let charge = gc::ExternalBytes::new(1024);
    /// charge.set(64);
    /// assert_eq!(gc::stats().external_bytes, 64);
    /// ```
    #[track_caller]
    pub fn set(&self, bytes: usize) {
        with_heap(|heap| heap.charge_external(self.get(), bytes));
        self.bytes.set(bytes);
    }

    /// The charge.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(gc::ExternalBytes::new(1024).get(), 1024);
    /// ```
    #[inline]
    #[must_use]
    pub fn get(&self) -> usize {
        self.bytes.get()
    }
}

impl Clone for ExternalBytes {
    /// Charges the same amount again.
    ///
    /// # Panics
    ///
    /// As for [`ExternalBytes::new`].
    #[track_caller]
    fn clone(&self) -> Self {
        ExternalBytes::new(self.get())
    }
}

impl Drop for ExternalBytes {
    fn drop(&mut self) {
        self.set(0);
    }
}

impl fmt::Debug for ExternalBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ExternalBytes").field(&self.get()).finish()
    }
}

// Pacing has these bytes already, so only snapshots are told.
impl_trace!(impl[] for ExternalBytes => |charge, walk| {
    if let Walk::Name(_) = walk {
        walk.buffer(charge.get());
    }
});
