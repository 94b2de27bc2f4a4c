//! The `Trace` trait, and its implementations for other crates' types.

mod derive_support;
mod std_types;
mod third_party;
mod tracer;
mod walk;

pub use tracer::Tracer;

/// A type that can report the [`Gc`](crate::Gc) handles that it owns.
///
/// # Safety
///
/// Report only handles that you own exclusively, each at most once, and the same ones on every
/// call until you are mutated. Create, drop, move or change nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Trace`",
    label = "the collector cannot look inside `{Self}`",
    note = "if the type is yours, add `#[derive(Trace)]` to it",
    note = "or mark the field that holds it `#[trace(skip)]`: that is safe, but a cycle through a skipped field is never collected"
)]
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

/// Whether no value of `sample`'s type reports a handle or a buffer.
///
/// A hand-written impl is never plain. The derive and this crate's impls report nothing when they
/// are, so the answer holds even if one of their parts hides a handle from the drop glue.
#[inline]
pub(crate) fn is_plain_data<T: Trace + ?Sized>(sample: &T) -> bool {
    !std::mem::needs_drop::<T>() && !sample.__has_user_drop()
}
