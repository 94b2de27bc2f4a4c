//! Futures that borrow their traced captures.
//!
//! A suspended body is the one place where a reference into the heap outlasts every root: it may
//! hold a `&T` or a `Ref` that it got through its captures, and use it when it drops. So the body
//! must drop before anything that it can reach. A task that has started has a finalizer for that,
//! which runs while the task's cycle, and all that the cycle leads to, is intact. Until the task is
//! condemned, its captures keep what they reach alive, as a handle on the stack would.

use super::captures::{Captures, List, ListEachCaptureThatIsNotSend, Site};
use crate::heap::{Block, Hiding, Role};
use crate::pointer::construct::Unborn;
use crate::pointer::vtables::callback_vtable;
use crate::trace::{Facts, Walk, impl_trace};
use crate::{Gc, Trace};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};
use std::{fmt, mem};

/// A boxed future whose captures the collector can see. Made by [`future!`](crate::future).
///
/// An object that holds a future that captures the object is collected, whether the future has been
/// polled or not. The future is then *cancelled*: its body drops, as if in a finalizer, while the
/// whole cycle is intact. It releases its captures when it completes.
///
/// # Panics
///
/// Polling panics after the future has completed, or once a collection has cancelled it. Only a
/// finalizer or a `Drop` can get hold of a cancelled future.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace, TracedFuture, future};
/// use std::cell::{Cell, RefCell};
/// use std::pin::Pin;
/// use std::task::{Context, Waker};
///
/// #[derive(Trace, Default)]
/// struct Download {
///     started: Cell<bool>,
///     task: RefCell<Option<TracedFuture<()>>>,
/// }
///
/// let download = Gc::new(Download::default());
/// let mut task = future!([download], async {
///     download.started.set(true);
///     std::future::pending::<()>().await;
/// });
/// assert!(Pin::new(&mut task).poll(&mut Context::from_waker(Waker::noop())).is_pending());
/// assert!(download.started.get());
///
/// download.task.replace(Some(task));
/// drop(download);
/// gc::collect();
/// assert_eq!(gc::stats().live_objects, 0);
/// ```
#[derive(Trace)]
#[trace(crate = crate)]
#[must_use = "a future does nothing until it is awaited or polled"]
pub struct TracedFuture<T> {
    /// `None` once it has completed.
    captures: Option<Gc<dyn Run<T>>>,
}

trait Run<T> {
    /// `this` is a handle to `self`.
    fn poll(&self, this: &Gc<dyn Run<T>>, context: &mut Context<'_>) -> Poll<T>;

    /// Drops the body.
    fn cancel(&self);
}

struct Task<C, G, B, S> {
    stage: RefCell<Stage<G, B>>,
    /// Whether the stage is `Started`. Tracing must not look there, as a body borrows from itself.
    has_locals: Cell<bool>,
    captures: C,
    site: PhantomData<S>,
}

enum Stage<G, B> {
    /// The closure that holds the unlisted captures, and makes the body.
    Waiting(G),
    /// The body, which is pinned.
    Started(B),
    Ended,
}

impl_trace!(
    impl[C: Trace, G, B, S: Site] for Task<C, G, B, S>, facts = Facts::ANY => |task, walk| {
        walk.part(&task.captures);
        walk.unseen::<Stage<G, B>>();
        if let (Walk::Name(visitor), true) = (walk, task.has_locals.get()) {
            visitor.may_hide(Hiding::Await(S::NAME));
        }
    }
);

impl<C, G, B, S> Run<B::Output> for Task<C, G, B, S>
where
    G: FnOnce(Captures<C>) -> B,
    B: Future<Output: 'static>,
{
    fn poll(&self, this: &Gc<dyn Run<B::Output>>, context: &mut Context<'_>) -> Poll<B::Output> {
        let Ok(mut stage) = self.stage.try_borrow_mut() else {
            polled_cancelled()
        };
        // A shared reference to the stage would invalidate what the body borrows from itself.
        if let Stage::Waiting(_) = &mut *stage {
            Gc::set_finalizer(this, |task| task.cancel());
            self.has_locals.set(true);
            if let Stage::Waiting(start) = mem::replace(&mut *stage, Stage::Ended) {
                *stage = Stage::Started(start(Captures(NonNull::from(&self.captures))));
            }
        }
        match &mut *stage {
            // SAFETY: an object never moves, and a body leaves the stage only by dropping in place.
            Stage::Started(body) => unsafe { Pin::new_unchecked(body) }.poll(context),
            _ => polled_cancelled(),
        }
    }

    fn cancel(&self) {
        // It is borrowed only if the body is already dropping, further up the stack.
        if let Ok(mut stage) = self.stage.try_borrow_mut() {
            self.has_locals.set(false);
            *stage = Stage::Ended;
        }
    }
}

/// Whether the object is a task whose body has started. Of the callbacks, which alone have a `release`, only
/// such a one has a finalizer.
#[cfg(feature = "serde")]
pub(in crate::pointer) fn is_suspended(object: crate::heap::Object) -> bool {
    object.has_finalizer() && object.vtable().release.is_some()
}

#[cold]
fn polled_cancelled() -> ! {
    panic!(
        "polled a dead TracedFuture: it was cancelled, since its captures are in a cycle that a \
         collection found to be garbage"
    )
}

/// Whoever is about to write a body.
#[doc(hidden)]
pub struct Borrower;

impl Borrower {
    /// # Safety
    /// The closure that the `Lender` is given must move its `Captures` into the body that it returns,
    /// and the `Captures` must never leave that.
    #[inline]
    pub unsafe fn __gc_promise(self) -> Lender {
        Lender(())
    }
}

/// The only source of a body's [`Captures`].
pub struct Lender(());

impl Lender {
    /// The marker takes `T` from the context before the compiler looks at the body.
    #[track_caller]
    pub fn into_future<T, C, G, B, S: Site>(
        self,
        _: S,
        _: PhantomData<TracedFuture<T>>,
        captures: C,
        start: G,
    ) -> TracedFuture<T>
    where
        T: 'static,
        C: List,
        G: FnOnce(Captures<C>) -> B + ListEachCaptureThatIsNotSend,
        B: Future<Output = T> + 'static,
    {
        let task = Task::<C, G, B, S> {
            stage: RefCell::new(Stage::Waiting(start)),
            has_locals: Cell::new(false),
            captures,
            site: PhantomData,
        };
        let vtable = callback_vtable::<Task<C, G, B, S>, S>();
        let unborn = Unborn::new(Block::of::<Task<C, G, B, S>>(), vtable, Role::Watched);
        // SAFETY: it was made for this type.
        let task = unsafe { unborn.fill(task) };
        TracedFuture {
            captures: Some(crate::unsize!(task)),
        }
    }
}

impl<T> Future for TracedFuture<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let handle = self.captures.as_ref();
        let handle = handle.expect("polled a TracedFuture after it had completed");
        let task = Gc::try_deref(handle).unwrap_or_else(|| polled_cancelled());
        let outcome = task.poll(handle, context);
        if outcome.is_ready() {
            *self = TracedFuture { captures: None };
        }
        outcome
    }
}

impl<T> Drop for TracedFuture<T> {
    /// The body drops now, even if the release of its task has to wait.
    fn drop(&mut self) {
        if let Some(task) = self.captures.as_ref().and_then(Gc::try_deref) {
            task.cancel();
        }
    }
}

impl<T> fmt::Debug for TracedFuture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TracedFuture").finish_non_exhaustive()
    }
}
