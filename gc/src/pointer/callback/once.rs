//! Closures that are called once.

use super::captures::{List, ListEachCaptureThatIsNotSend};
use crate::Trace;
use crate::trace::{Facts, impl_trace};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop};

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
/// request.on_reply.replace(Some(once!([request], |status| request.status.set(status))));
///
/// drop(request); // No reply came.
/// assert_eq!(gc::collect().objects_freed, 1);
/// ```
pub struct OnceClosure<A, R> {
    /// `None` only while it is being called or dropped.
    parts: Option<Box<dyn Call<A, R>>>,
}

impl_trace!(impl[A, R] for OnceClosure<A, R>, facts = Facts::ANY => |this, walk| walk.part(&this.parts));

trait Call<A, R>: Trace {
    fn call(self: Box<Self>, arguments: A) -> R;

    fn into_any(self: Box<Self>) -> Box<dyn Any>;
}

struct Parts<C, G> {
    captures: C,
    function: G,
}

impl_trace!(
    impl[C: Trace, G] for Parts<C, G>, holds[C], opaque = needs_drop::<G>()
    => |this, walk| walk.part(&this.captures)
);

impl<A, R, C: List, G: FnOnce(C, A) -> R + 'static> Call<A, R> for Parts<C, G> {
    fn call(self: Box<Self>, arguments: A) -> R {
        (self.function)(self.captures, arguments)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl<A, R> OnceClosure<A, R> {
    /// The marker takes `A` and `R` from the context before the compiler looks at the function.
    #[doc(hidden)]
    #[inline]
    #[must_use = "a closure does nothing until it is called"]
    pub fn __new<C, G>(_: PhantomData<Self>, captures: C, function: G) -> Self
    where
        C: List,
        G: FnOnce(C, A) -> R + ListEachCaptureThatIsNotSend,
    {
        OnceClosure {
            parts: Some(Box::new(Parts { captures, function })),
        }
    }

    /// Runs the body, which takes over the captures.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(gc::once!([], || 1).call(()), 1);
    /// assert_eq!(gc::once!([], |a: u8| a).call((1,)), 1);
    /// assert_eq!(gc::once!([], |a: u8, b: u8| a + b).call((1, 2)), 3);
    /// ```
    #[inline]
    pub fn call(mut self, arguments: A) -> R {
        let parts = self.parts.take();
        parts
            .expect("only a call or a drop takes the parts")
            .call(arguments)
    }
}

/// Once-closures drop inside one another down to this depth. Deeper ones wait for the outermost.
const MAX_DEPTH: u32 = 32;

// Neither has a destructor, so both work inside any other thread-local's.
thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static WAITING: ManuallyDrop<RefCell<Vec<Box<dyn Any>>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Ends a drop that began at this depth, even one that panics.
struct Dropping(u32);

impl Drop for Dropping {
    fn drop(&mut self) {
        if self.0 == 0 {
            // If one of these panics, the guard drops the others.
            while let Some(parts) = WAITING.with(|waiting| waiting.borrow_mut().pop()) {
                let rest = Dropping(0);
                drop(parts);
                std::mem::forget(rest);
            }
            WAITING.with(|waiting| waiting.take());
        }
        DEPTH.set(self.0);
    }
}

impl<A, R> Drop for OnceClosure<A, R> {
    fn drop(&mut self) {
        let Some(parts) = self.parts.take() else {
            return;
        };
        if DEPTH.get() < MAX_DEPTH {
            let _dropping = Dropping(DEPTH.replace(DEPTH.get() + 1));
            drop(parts);
        } else {
            WAITING.with(|waiting| waiting.borrow_mut().push(parts.into_any()));
        }
    }
}

impl<A, R> fmt::Debug for OnceClosure<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnceClosure").finish_non_exhaustive()
    }
}
