//! The `Trace` trait, and its implementations for other crates' types.

mod appraisal;
mod derive_support;
mod facts;
mod macros;
mod routes;
mod std_types;
mod third_party;
mod tracer;
mod type_tests;
mod untraced;
mod views;
mod walk;

pub(crate) use appraisal::{Appraisal, Shape, appraise};
pub use derive_support::Named;
pub(crate) use facts::DEEPEST;
pub use facts::Facts;
pub(crate) use macros::impl_trace;
pub(crate) use routes::Answer;
pub use tracer::Tracer;
pub(crate) use type_tests::is_eq;
pub use untraced::Untraced;
pub use views::Skipped;
pub use walk::Walk;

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
/// - Any allocation, and `Weak::upgrade`, may call `trace`. Do not look at, or report, contents that are mutably borrowed
///   at that moment, as those of an `UnsafeCell` can be.
/// - A deeply nested part that you trace may be read after your `trace` has returned, though before
///   the program goes on. So do not trace a temporary, or what another thread could change by then.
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
    message = "`{Self}` does not implement `Trace`: derive it, or, if it holds no `Gc`, wrap it in `Untraced`",
    label = "the collector cannot look inside `{Self}`",
    note = "if it is a callback, use `Closure`; if it is a trait object, box one of a trait that extends `Trace`, or use `Gc<dyn …>`, or add `+ Send`",
    note = "if it is from `arrayvec`, `either`, `hashbrown`, `indexmap`, `slotmap`, `smallvec` or `thin-vec`, turn on the feature of `unknot-gc` with that name",
    note = "if it comes from a type parameter, add `{Self}: Trace` to `#[trace(bound = \"…\")]` on the type that holds it",
    note = "if it is another foreign type that holds a `Gc`, trace the field with `#[trace(unsafe(with = path))]`",
    note = "`Untraced`, `#[trace(skip)]` and `Gc::new_untraced` hide what they cover, and leak any cycle through a `Gc` in it"
)]
pub unsafe trait Trace {
    /// Calls `trace` on each part of `self` that may own a handle. See the trait's example.
    fn trace(&self, tracer: &mut Tracer);

    /// Describes what the value owns. An impl by hand can only be traced.
    #[doc(hidden)]
    #[inline]
    fn __walk(&self, mut walk: Walk<'_>) {
        walk.by_hand::<Self>(facts_by_hand::<Self>(), |tracer| self.trace(tracer));
    }

    /// Adds to `before` what any value of this type may hold, if it lies behind `DEPTH` collections.
    #[doc(hidden)]
    #[inline]
    fn __facts<const DEPTH: u8>(before: Facts, _: Answer<Self>) -> Facts
    where
        Self: Sized,
    {
        before | facts_by_hand::<Self>()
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

#[inline]
fn facts_by_hand<T: ?Sized>() -> Facts {
    match type_tests::is_send::<T>() {
        true => (Facts::BUFFERS | Facts::OPAQUE).when(std::mem::needs_drop::<T>()),
        false => Facts::ANY,
    }
}

/// `Send`, for the contents of a type that the collector cannot look into. No handle is `Send`.
#[diagnostic::on_unimplemented(
    message = "a `Gc` could hide in `{Self}`, which is not `Send`, and is kept where the collector cannot look",
    label = "a cycle through this would leak",
    note = "use `Gc` in place of `Rc` or `Arc`, `Closure` in place of `Rc<dyn Fn()>`, and a `VecDeque` in place of a channel or a `Peekable`",
    note = "if it is a trait object or a type parameter that holds no `Gc`, add `+ Send`",
    note = "if it holds no `Gc`, put `#[trace(skip)]` on its type or on the field, or wrap its owner in `Untraced`"
)]
pub trait HidesNoHandle {}

#[diagnostic::do_not_recommend]
impl<T: Send + ?Sized> HidesNoHandle for T {}
