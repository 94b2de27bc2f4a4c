//! Closures whose captures are traced.

use crate::{Gc, Trace, Weak};
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// A shared callable whose captures the collector can see. Made by [`closure!`](crate::closure).
///
/// A handle inside a `Box<dyn Fn()>` cannot be traced, so an object that holds a callback that
/// captures the object leaks. With a `Closure`, it is collected.
///
/// # Examples
///
/// ```
/// use gc::{Closure, Gc, Trace, closure};
/// use std::cell::{Cell, RefCell};
///
/// #[derive(Trace, Default)]
/// struct Button {
///     clicks: Cell<u32>,
///     on_click: RefCell<Vec<Closure<dyn Fn(u32)>>>,
/// }
///
/// let button = Gc::new(Button::default());
/// let count = closure!([button] |times: u32| button.clicks.set(button.clicks.get() + times));
/// count(2);
/// assert_eq!(button.clicks.get(), 2);
///
/// button.on_click.borrow_mut().push(count);
/// drop(button);
/// gc::collect();
/// assert_eq!(gc::stats().live_objects, 0);
/// ```
#[derive(Trace)]
#[trace(crate = crate)]
pub struct Closure<F: ?Sized> {
    captures: Gc<dyn Trace>,
    /// It holds the captures weakly, so that the only strong handle is the traced one above.
    function: Rc<F>,
}

/// Makes a [`Closure`](crate::Closure): a list of captures in brackets, then a closure.
///
/// Each item of the list is a variable, which is cloned, or `name = expression`. They must be
/// `Trace`, and the body sees each as a shared reference. Anything else that the body uses is moved
/// in and not traced, so a `Gc` among it is a root.
///
/// Types may be left out where the context says what kind of `Closure` is wanted.
///
/// # Panics
///
/// As for [`Gc::new`]. And a call panics if a `Drop` makes it while the captures lead back to the
/// object being dropped, since they are then [dead](Gc#dead-handles).
///
/// # Examples
///
/// ```
/// use gc::{Closure, Gc, closure};
/// use std::cell::Cell;
///
/// let prefix = Gc::new(String::from("> "));
/// let quote: Closure<dyn Fn(&str) -> String> =
///     closure!([prefix, line = Cell::new(0)] |text: &str| -> String {
///         line.set(line.get() + 1);
///         format!("{} {prefix}{text}", line.get())
///     });
/// assert_eq!(quote("hello"), "1 > hello");
/// assert_eq!(quote("again"), "2 > again");
/// ```
#[macro_export]
macro_rules! closure {
    ([$($captures:tt)*] move $($rest:tt)+) => {
        $crate::closure!([$($captures)*] $($rest)+)
    };
    ([$($captures:tt)*] || $($rest:tt)+) => {
        $crate::__closure!(@body [$($captures)*] [] $($rest)+)
    };
    ([$($captures:tt)*] | $($rest:tt)+) => {
        $crate::__closure!(@parameters [$($captures)*] [] $($rest)+)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __closure {
    (@parameters $captures:tt $parameters:tt | $($rest:tt)+) => {
        $crate::__closure!(@body $captures $parameters $($rest)+)
    };
    (@parameters $captures:tt [$($done:tt)*] $($rest:tt)+) => {
        $crate::__closure!(@pattern $captures [$($done)*] [] $($rest)+)
    };

    (@pattern $captures:tt [$($done:tt)*] $pattern:tt : $ty:ty, $($rest:tt)+) => {
        $crate::__closure!(@parameters $captures [$($done)* ($pattern $ty)] $($rest)+)
    };
    (@pattern $captures:tt [$($done:tt)*] $pattern:tt : $ty:ty | $($rest:tt)+) => {
        $crate::__closure!(@body $captures [$($done)* ($pattern $ty)] $($rest)+)
    };
    (@pattern $captures:tt [$($done:tt)*] $pattern:tt, $($rest:tt)+) => {
        $crate::__closure!(@parameters $captures [$($done)* ($pattern)] $($rest)+)
    };
    (@pattern $captures:tt [$($done:tt)*] $pattern:tt | $($rest:tt)+) => {
        $crate::__closure!(@body $captures [$($done)* ($pattern)] $($rest)+)
    };
    (@pattern $captures:tt $done:tt [$($pattern:tt)*] $next:tt $($rest:tt)+) => {
        $crate::__closure!(@pattern $captures $done [$($pattern)* $next] $($rest)+)
    };

    (@body $captures:tt $parameters:tt -> $result:ty $body:block $(,)?) => {
        $crate::__closure!(@make $captures $parameters $result, $body)
    };
    (@body $captures:tt $parameters:tt $body:expr $(,)?) => {
        $crate::__closure!(@make $captures $parameters _, $body)
    };

    (@make $captures:tt [$(($pattern:tt $ty:ty))*] $result:ty, $body:expr) => {
        $crate::__closure!(@new [dyn ::core::ops::Fn($($ty),*) -> $result] $captures [$($pattern)*] $body)
    };
    // With a type left out, only the context can say whether that parameter is borrowed.
    (@make $captures:tt [$(([$($pattern:tt)*] $($ty:ty)?))*] $result:ty, $body:expr) => {
        $crate::__closure!(@new [_] $captures [$([$($pattern)* $(: $ty)?])*] $body)
    };

    (
        @new [$function:ty] [$($name:ident $(= $value:expr)?),* $(,)?] [$([$($parameter:tt)*])*]
        $body:expr
    ) => {{
        let captures = $crate::__closure!(@list $(($crate::__closure!(@value $name $($value)?)))*);
        let (captures, weak) = $crate::__private::Captures::share(captures);
        $crate::Closure::<$function>::__new(
            captures,
            $crate::__private::Rc::new(move |$($($parameter)*),*| {
                let captures = $crate::__private::Captures::hold(&weak);
                let $crate::__closure!(@list $($name)*) = &captures.0;
                $body
            }),
        )
    }};
    (@value $name:ident) => { ::core::clone::Clone::clone(&$name) };
    (@value $name:ident $value:expr) => { $value };
    (@list) => { () };
    (@list $first:tt $($rest:tt)*) => { ($first, $crate::__closure!(@list $($rest)*)) };
}

/// The object that holds a closure's captures, as a nested pair.
#[doc(hidden)]
#[derive(Trace)]
#[trace(crate = crate)]
pub struct Captures<C>(pub C);

impl<C: Trace + 'static> Captures<C> {
    #[track_caller]
    pub fn share(captures: C) -> (Gc<dyn Trace>, Weak<Self>) {
        let captures = Gc::new(Captures(captures));
        let weak = Gc::downgrade(&captures);
        (crate::unsize!(captures => dyn Trace), weak)
    }

    /// Keeps the captures alive for one call, even if that call drops the closure's owner.
    #[inline]
    #[track_caller]
    pub fn hold(captures: &Weak<Self>) -> Gc<Self> {
        captures.upgrade().expect(
            "called a dead Closure: its captures are in a cycle that is being collected, or has \
             been. To use a cycle before it dies, use a finalizer (`Gc::set_finalizer`)",
        )
    }
}

impl<F: ?Sized> Closure<F> {
    #[doc(hidden)]
    #[must_use = "a closure does nothing until it is called"]
    pub fn __new(captures: Gc<dyn Trace>, function: Rc<F>) -> Self {
        Closure { captures, function }
    }

    /// Whether two closures are clones of one, as when a listener is to be removed.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Closure, closure};
    ///
    /// let first = closure!([] || 1);
    /// assert!(Closure::ptr_eq(&first, &first.clone()));
    /// assert!(!Closure::ptr_eq(&first, &closure!([] || 1)));
    /// ```
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        Gc::ptr_eq(&this.captures, &other.captures)
    }
}

impl<F: ?Sized> Clone for Closure<F> {
    fn clone(&self) -> Self {
        Closure {
            captures: self.captures.clone(),
            function: self.function.clone(),
        }
    }
}

impl<F: ?Sized> Deref for Closure<F> {
    type Target = F;

    #[inline]
    fn deref(&self) -> &F {
        &self.function
    }
}

impl<F: ?Sized> fmt::Debug for Closure<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}
