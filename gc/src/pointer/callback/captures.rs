//! What closures, once-closures and futures have in common.

use crate::{Closure, Gc, Trace, Weak};
use std::cell::{RefCell, RefMut};
use std::ops::Deref;
use std::ptr::NonNull;

/// One use of a macro. Each declares a type for this, so that its objects need store nothing.
#[doc(hidden)]
pub trait Site: 'static {
    /// The macro, with its file, line and column.
    const NAME: &'static str;
}

/// Listed captures, as nested pairs.
pub trait List: Trace + 'static {}

impl List for () {}

impl<First: Listable, Rest: List> List for (First, Rest) {}

/// `Trace`, with advice that suits a capture.
#[diagnostic::on_unimplemented(
    message = "a capture of the type `{Self}` cannot be listed, as it does not implement `Trace`",
    label = "the collector cannot look inside this",
    note = "if the type is yours, add `#[derive(Trace)]` to it; in place of an `Rc`, use a `Gc`",
    note = "if it is `Send`, leave it out of the list, and the body will take it by move",
    note = "if it is not, but holds no `Gc`, list it as `name = Untraced(name)`"
)]
pub trait Listable: Trace + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Trace + 'static> Listable for T {}

/// A body whose unlisted captures hide no handle. The compiler's error names the capture that is not
/// `Send`, and then this trait, whose name says what to do.
pub trait ListEachCaptureThatIsNotSend: 'static {}

impl<G: Send + 'static> ListEachCaptureThatIsNotSend for G {}

/// How a closure's function, or a future's body, finds its listed captures.
#[doc(hidden)]
pub struct Captures<C>(pub(super) NonNull<C>);

// SAFETY: it never leaves its object. It is neither `Clone` nor `Sync`, so the function around it is
// neither, and a `Closure` gives out only `&`. A body is never given out. With this impl, a function is
// `Send` exactly when its unlisted captures are.
unsafe impl<C> Send for Captures<C> {}

impl<C> Captures<C> {
    #[inline(always)]
    pub fn get(&self) -> &C {
        // SAFETY: by the promise of `__gc_split` or `__gc_promise`, `self` stays in its function or body, which
        // is in the object that has the captures. A body drops before them, and before all that they reach.
        unsafe { self.0.as_ref() }
    }
}

/// A variable in the list. Method lookup clones what it refers to if that is a shared pointer, and
/// otherwise goes on to [`AnyVariable`].
#[doc(hidden)]
pub struct Variable<'a, T>(pub AnyVariable<'a, T>);

#[doc(hidden)]
pub struct AnyVariable<'a, T>(pub &'a T);

/// A type whose clone is as good as a reference to it.
pub trait Shared: Clone {}

impl<T: ?Sized> Shared for Gc<T> {}
impl<T: ?Sized> Shared for Weak<T> {}
impl<F: ?Sized> Shared for Closure<F> {}
impl<T: ?Sized> Shared for std::rc::Rc<T> {}
impl<T: ?Sized> Shared for std::sync::Arc<T> {}
impl<T: Shared> Shared for Option<T> {}

impl<T: Shared> Variable<'_, &T> {
    #[inline]
    pub fn __gc_capture(&self) -> T {
        T::clone(self.0.0)
    }
}

impl<'a, T> Deref for Variable<'a, T> {
    type Target = AnyVariable<'a, T>;

    #[inline]
    fn deref(&self) -> &AnyVariable<'a, T> {
        &self.0
    }
}

impl<T> AnyVariable<'_, T> {
    #[inline]
    pub fn __gc_capture(&self) -> T
    where
        T: Clone,
    {
        self.0.clone()
    }
}

/// Borrows the `mut` capture called `name`, for one call.
#[inline]
#[track_caller]
#[doc(hidden)]
pub fn borrow_mutably<'a, T>(capture: &'a RefCell<T>, name: &'static str) -> RefMut<'a, T> {
    match capture.try_borrow_mut() {
        Ok(capture) => capture,
        Err(_) => called_again(name),
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn called_again(name: &str) -> ! {
    panic!(
        "a Closure was called from inside itself, so its capture `mut {name}` is already \
         borrowed. To allow that, list a `Cell` or a `RefCell` without `mut`"
    )
}
