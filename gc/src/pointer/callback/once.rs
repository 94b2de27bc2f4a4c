//! Closures that are called once.

use super::captures::{List, Passes, Site, trace_captures};
use crate::Trace;
use std::fmt;
use std::marker::PhantomData;

/// A `Box<dyn FnOnce>` whose captures the collector can see. Made by [`once!`](crate::once).
///
/// `A` is the tuple of its arguments, and `R` is its result. It owns its captures as a field would,
/// so a `Drop` may call it, and finds [dead](crate::Gc#dead-handles) only those that lead back.
///
/// # Examples
///
/// ```
/// use gc::{Gc, OnceClosure, Trace, once};
/// use std::cell::{Cell, RefCell};
///
/// #[derive(Trace, Default)]
/// struct Request {
///     status: Cell<u16>,
///     on_reply: RefCell<Option<OnceClosure<(u16,), ()>>>,
/// }
///
/// let request = Gc::new(Request::default());
/// request.on_reply.replace(Some(once!([request] |status| request.status.set(status))));
///
/// drop(request); // No reply came.
/// assert_eq!(gc::collect().objects_freed, 1);
/// ```
#[derive(Trace)]
#[trace(crate = crate, bound = "")]
pub struct OnceClosure<A, R> {
    captures: Box<dyn Call<A, R>>,
}

trait Call<A, R>: Trace {
    fn call(self: Box<Self>, arguments: A) -> R;
}

struct Parts<C, G, S> {
    captures: C,
    function: G,
    site: PhantomData<S>,
}

trace_captures!(
    impl[C: Trace, G, S: Site] for Parts<C, G, S>, unlisted = G,
    |this| listed = this.captures
);

impl<A, R, C: Trace, G: FnOnce(C, A) -> R, S: Site> Call<A, R> for Parts<C, G, S> {
    fn call(self: Box<Self>, arguments: A) -> R {
        (self.function)(self.captures, arguments)
    }
}

impl<A, R> OnceClosure<A, R> {
    /// The marker takes `A` and `R` from the context before the compiler looks at the function.
    #[doc(hidden)]
    #[inline]
    #[must_use = "a closure does nothing until it is called"]
    pub fn __new<C, G, S: Site>(_: S, _: PhantomData<Self>, captures: C, function: G) -> Self
    where
        C: List,
        G: FnOnce(C, A) -> R + Passes<S::Check> + 'static,
    {
        OnceClosure {
            captures: Box::new(Parts::<C, G, S> {
                captures,
                function,
                site: PhantomData,
            }),
        }
    }

    /// Runs the body, which takes over the captures.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(gc::once!([] || 1).call(()), 1);
    /// assert_eq!(gc::once!([] |a: u8| a).call((1,)), 1);
    /// assert_eq!(gc::once!([] |a: u8, b: u8| a + b).call((1, 2)), 3);
    /// ```
    #[inline]
    pub fn call(self, arguments: A) -> R {
        self.captures.call(arguments)
    }
}

impl<A, R> fmt::Debug for OnceClosure<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnceClosure").finish_non_exhaustive()
    }
}
