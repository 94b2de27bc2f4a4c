//! The `Trace` trait, and its implementations for other crates' types.

mod contents;
mod derive_support;
mod estimate;
mod field_search;
mod foreign_keys;
#[cfg(test)]
mod hiding_tests;
mod macros;
mod own_types;
mod routes;
mod std_types;
mod third_party;
mod tracer;
mod traverse;
mod type_tests;
mod untraced;
mod walk;

pub(crate) use contents::{holds_nothing, role_for};
pub use tracer::Tracer;
pub(crate) use type_tests::{is_eq, is_send};
pub use untraced::Untraced;

/// A type that can report the [`Gc`](crate::Gc) handles that it owns.
///
/// Derive it: [`#[derive(Trace)]`](macro@crate::Trace) is safe, and lets the collector take
/// shortcuts that it cannot take for an impl written by hand. A handle that is not reported is never
/// unsafe. It counts as a root, so a cycle through it leaks.
///
/// # Safety
///
/// Report only handles that you own exclusively, each at most once, and the same ones on every
/// call until you are mutated. Create, drop, move or change nothing.
///
/// - The rule covers all that runs inside `trace`. So call no code that a safe caller can supply,
///   such as a type parameter's `Deref` or `Iterator`.
/// - `trace` may panic. But the panic hook runs before unwinding starts, so it must then keep the
///   rule too.
/// - A collection whose clones share nodes, as a persistent map's do, does not own its elements
///   exclusively. Do not report them.
/// - Any allocation may call `trace`. Do not look at, or report, contents that are mutably borrowed
///   at that moment, as those of an `UnsafeCell` can be.
/// - Implement `trace` alone, and none of the hidden methods.
///
/// # Examples
///
/// An impl by hand is for a type whose fields cannot say what they hold:
///
/// ```
/// use gc::{Trace, Tracer};
/// use std::ptr::NonNull;
///
/// struct Owned<T>(NonNull<T>);
///
/// // SAFETY: `Owned` is the only owner of its `T`, which it reports once.
/// unsafe impl<T: Trace> Trace for Owned<T> {
///     fn trace(&self, tracer: &mut Tracer) {
///         // SAFETY: the pointer is valid for as long as `self` is.
///         unsafe { self.0.as_ref() }.trace(tracer);
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    // The compiler drops the notes where it can suggest a borrow, as it can in a call of `Gc::new`.
    message = "`{Self}` does not implement `Trace`: derive it, or, for an object that holds no `Gc`, use `Gc::new_untraced`",
    label = "the collector cannot look inside `{Self}`",
    note = "if it comes from a type parameter, add `{Self}: Trace` to `#[trace(bound = \"…\")]` on the type that holds it",
    note = "if it is a callback, use `Closure`; if it is an object of your own trait, make `Trace` a supertrait",
    note = "if it is a foreign type that holds a `Gc`, trace the field with `#[trace(unsafe(with = path))]`",
    note = "if it holds no `Gc`, wrap it alone in `Untraced`; `#[trace(skip)]` hides the whole field, and leaks any cycle through a `Gc` in it"
)]
pub unsafe trait Trace {
    /// Calls `trace` on each part of `self` that may own a handle. See the trait's example.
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

    /// Whether any value of this type may hold what is sought. `Parent` is the nearest derived type
    /// that the search came through.
    #[doc(hidden)]
    #[inline]
    fn __may_hold<Parent: ?Sized, const FUEL: u8>(sought: contents::Sought) -> bool
    where
        Self: Sized,
    {
        contents::opaque_may_hold::<Self>(sought)
    }

    /// `__may_hold`, for callers that do not know that the type is sized. It answers for every value
    /// that could take the place of `self`.
    #[doc(hidden)]
    #[inline]
    fn __value_may_hold(&self, sought: contents::Sought) -> bool {
        contents::opaque_may_hold::<Self>(sought)
    }

    /// The type behind a trait object, for `Gc::downcast`.
    #[doc(hidden)]
    fn __type_id(&self, _: Sealed) -> std::any::TypeId
    where
        Self: 'static,
    {
        std::any::TypeId::of::<Self>()
    }
}

/// No other crate can name it, so none can override a method that takes it.
pub struct Sealed;

/// Whether no value of `sample`'s type reports a handle or a buffer.
///
/// A hand-written impl is never plain. The derive and this crate's impls report nothing when they
/// are, so the answer holds even if one of their parts hides a handle from the drop glue.
#[inline]
pub(crate) fn is_plain_data<T: Trace + ?Sized>(sample: &T) -> bool {
    !std::mem::needs_drop::<T>() && !sample.__has_user_drop()
}
