//! What closures, once-closures and futures have in common.

use crate::Trace;
use std::cell::{RefCell, RefMut};
use std::panic::Location;

/// One use of a macro. Each declares a type for this, so that its objects need store nothing.
#[doc(hidden)]
pub trait Site: 'static {
    const LOCATION: &'static Location<'static>;
    /// [`Checked`] or [`Unchecked`].
    type Check;
}

#[doc(hidden)]
pub struct Checked;

#[doc(hidden)]
pub struct Unchecked;

/// Listed captures, as nested pairs.
pub trait List: Trace + 'static {}

impl List for () {}

impl<First: Listable, Rest: List> List for (First, Rest) {}

/// `Trace`, with advice that suits a capture.
#[diagnostic::on_unimplemented(
    message = "a capture of the type `{Self}` cannot be listed, as it does not implement `Trace`",
    label = "the collector cannot look inside this",
    note = "if the type is yours, add `#[derive(Trace)]` to it",
    note = "if it holds no `Gc`, leave it out of the list, and the body will take it by move"
)]
pub trait Listable: Trace + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Trace + 'static> Listable for T {}

/// A closure whose unlisted captures are allowed by `Check`.
#[diagnostic::on_unimplemented(
    message = "this `checked` body uses something that is not listed, and is not `Send`",
    label = "a handle could hide among the unlisted captures",
    note = "add each variable that may hold a `Gc` to the list in brackets",
    note = "if what is left holds none, as an `Rc<str>` does not, remove `checked`"
)]
pub trait Passes<Check> {}

#[diagnostic::do_not_recommend]
impl<G: Send> Passes<Checked> for G {}

#[diagnostic::do_not_recommend]
impl<G> Passes<Unchecked> for G {}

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

/// Implements `Trace` for a type that owns listed captures, and unlisted ones in a closure of the
/// type `unlisted`. Its `Site` is `S`. `hides` says when it may hold a handle somewhere else too.
macro_rules! trace_captures {
    (
        impl[$($generics:tt)*] for $ty:ty, unlisted = $unlisted:ty,
        |$this:ident| listed = $listed:expr $(, hides = $hides:expr)?
    ) => {
        // SAFETY: it owns the listed captures, and reports them once.
        unsafe impl<$($generics)*> $crate::Trace for $ty {
            #[inline]
            fn trace(&self, tracer: &mut $crate::Tracer) {
                let $this = self;
                tracer.part(&$listed);
            }

            fn __trace_named(&self, tracer: &mut $crate::Tracer) {
                let $this = self;
                $listed.__trace_named(tracer);
                if !$crate::trace::is_send::<$unlisted>() $(|| $hides)? {
                    tracer.may_hide($crate::heap::Hiding::Closure(S::LOCATION));
                }
            }

            #[inline]
            fn __owned_bytes(&self) -> usize {
                let $this = self;
                $listed.__owned_bytes()
            }

            #[inline]
            fn __has_user_drop(&self) -> bool {
                std::mem::needs_drop::<$unlisted>()
            }
        }
    };
}

pub(super) use trace_captures;
