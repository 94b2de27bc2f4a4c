//! The argument of `Trace::trace`.

use super::{Trace, Walk};
use crate::heap::Visitor;

/// Receives the handles that a value reports. Pass it on to [`Trace::trace`] of each field.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace, Tracer};
///
/// struct Pair(Gc<String>, Gc<String>);
///
/// // SAFETY: it reports each handle that it owns, once.
/// unsafe impl Trace for Pair {
///     fn trace(&self, tracer: &mut Tracer) {
///         self.0.trace(tracer);
///         self.1.trace(tracer);
///     }
/// }
/// ```
#[repr(transparent)]
pub struct Tracer(Visitor);

impl Tracer {
    /// Reports memory that the value owns outside its own object, from an impl written by hand.
    ///
    /// The collector then runs sooner where garbage holds much of it, and snapshots count it. Leave
    /// out the buffers of parts that you trace, which report their own. A wrong size is never unsafe.
    ///
    /// The collector learns of the size only when it traces the value. To charge the heap at once,
    /// use [`ExternalBytes`](crate::ExternalBytes).
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace, Tracer};
    ///
    /// struct Image(Box<[u8]>);
    ///
    /// // SAFETY: it reports no handle.
    /// unsafe impl Trace for Image {
    ///     fn trace(&self, tracer: &mut Tracer) {
    ///         tracer.owned_bytes(self.0.len());
    ///     }
    /// }
    ///
    /// let image = Gc::new(Image(vec![0; 4096].into()));
    /// let snapshot = gc::inspect::snapshot();
    /// assert_eq!(snapshot.object(Gc::id(&image)).unwrap().owned_bytes(), 4096);
    /// ```
    #[inline]
    pub fn owned_bytes(&mut self, bytes: usize) {
        Walk::Trace(&mut self.0).buffer(bytes);
    }

    #[inline]
    pub(crate) fn wrap(visitor: &mut Visitor) -> &mut Tracer {
        // SAFETY: `Tracer` is a transparent wrapper of `Visitor`.
        unsafe { &mut *std::ptr::from_mut(visitor).cast() }
    }

    /// The body of every `trace` that is not written by hand.
    #[doc(hidden)]
    #[inline]
    pub fn __trace<T: Trace + ?Sized>(&mut self, value: &T) {
        value.__walk(self.walk());
    }

    #[inline]
    pub(super) fn walk(&mut self) -> Walk<'_> {
        match self.0.is_for_snapshot {
            true => Walk::Name(&mut self.0),
            false => Walk::Trace(&mut self.0),
        }
    }
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}
