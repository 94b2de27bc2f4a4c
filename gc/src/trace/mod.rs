//! The `Trace` trait, and its implementations for other crates' types.

mod tracer;

pub use tracer::Tracer;

/// A type that can report the [`Gc`](crate::Gc) handles that it owns.
///
/// # Safety
///
/// Report only handles that you own exclusively, each at most once, and the same ones on every
/// call until you are mutated. Create, drop, move or change nothing.
pub unsafe trait Trace {
    /// Calls `trace` on each part of `self` that may own a handle.
    fn trace(&self, tracer: &mut Tracer);

    /// `trace`, with field names. Only snapshots call it, so names cost the collector nothing.
    #[doc(hidden)]
    #[inline]
    fn __trace_named(&self, tracer: &mut Tracer) {
        self.trace(tracer);
    }

    /// The size of the buffers that `self` owns. It folds to zero for types that own none.
    #[doc(hidden)]
    #[inline]
    fn __owned_bytes(&self) -> usize {
        0
    }

    /// Whether this type itself, its parts aside, may have a `Drop` that follows a handle.
    #[doc(hidden)]
    #[inline]
    fn __has_user_drop(&self) -> bool {
        true
    }
}

/// Whether no value of `sample`'s type can own a handle or a buffer.
#[inline]
pub(crate) fn is_plain_data<T: Trace + ?Sized>(sample: &T) -> bool {
    !std::mem::needs_drop::<T>() && !sample.__has_user_drop()
}
