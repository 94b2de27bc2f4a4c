//! The macros that users call. They pass `$crate` on, so they work under any name for this crate.

/// Makes a [`Closure`](crate::Closure): a list of captures in brackets, then a closure.
///
/// Each item of the list is a variable, which is cloned, or `name = expression`. They must be
/// `Trace`, and the body sees each as a shared reference. A variable that is a reference to a handle,
/// such as a capture of an enclosing `closure!`, gives a clone of the handle. `mut` before an item makes
/// the body see it as `&mut`, and the result is still a `Closure<dyn Fn>`.
///
/// Anything else that the body uses is moved in, and must be `Send` and `'static`. No handle is `Send`,
/// so none can be forgotten. List what is neither `Send` nor `Trace` as `name = Untraced(name)`.
///
/// Types may be left out where the context says what kind of `Closure` is wanted.
///
/// # Panics
///
/// As for [`Gc::new`](crate::Gc::new). A call panics if a `Drop` makes it while the captures lead
/// back to the object being dropped, since they are then [dead](crate::Gc#dead-handles). A closure
/// with a `mut` capture panics if it is called from inside itself.
///
/// # Examples
///
/// ```
/// use gc::{Closure, Gc, closure};
///
/// let prefix = Gc::new(String::from("> "));
/// let quote: Closure<dyn Fn(&str) -> String> =
///     closure!([prefix, mut line = 0], |text: &str| -> String {
///         *line += 1;
///         format!("{line} {prefix}{text}")
///     });
/// assert_eq!(quote("hello"), "1 > hello");
/// assert_eq!(quote("again"), "2 > again");
/// ```
#[macro_export]
macro_rules! closure {
    ($($input:tt)*) => { $crate::__callback!(closure $($input)*) };
}

/// Makes a [`OnceClosure`](crate::OnceClosure): a list of captures in brackets, then a closure.
///
/// The list is as for [`closure!`](crate::closure), but the body owns each capture,
/// and `mut` makes its variable mutable. What is not listed must be `Send` and `'static`.
///
/// # Examples
///
/// ```
/// use gc::{Gc, once};
///
/// let first = Gc::new(1);
/// let finish = once!([first, mut all = Vec::new()], |second: Gc<i32>| {
///     all.extend([first, second]);
///     all
/// });
/// assert_eq!(finish.call((Gc::new(2),)), [Gc::new(1), Gc::new(2)]);
/// ```
#[macro_export]
macro_rules! once {
    ($($input:tt)*) => { $crate::__callback!(once $($input)*) };
}

/// Makes a [`TracedFuture`](crate::TracedFuture): a list of captures in brackets, then an `async`
/// block.
///
/// The list is as for [`closure!`](crate::closure), without `mut`. The body borrows
/// each capture, and may keep what it reaches through one across an `await`. A handle that it *owns*
/// across an `await`, such as a clone, is a root. What is not listed must be `Send` and `'static`.
///
/// # Panics
///
/// As for [`Gc::new`](crate::Gc::new).
///
/// # Examples
///
/// ```
/// use gc::{Gc, TracedFuture, future};
///
/// fn length(text: &Gc<String>) -> TracedFuture<usize> {
///     future!([text], async {
///         std::future::ready(()).await;
///         text.len()
///     })
/// }
/// ```
#[macro_export]
macro_rules! future {
    ($($input:tt)*) => { $crate::__callback!(future $($input)*) };
}

/// Has the compiler find the end of each expression in the list, so that the procedural macro need
/// not parse Rust. A list that does not match goes on as it is, to get its error there.
#[doc(hidden)]
#[macro_export]
macro_rules! __callback {
    ($($before:ident)+ [$($($name:ident)+ $(= $value:expr)?),* $(,)?] $($rest:tt)*) => {
        $crate::__private::callback!($crate $($before)+ [$($($name)+ $(= $value)?),*] $($rest)*)
    };
    ($($input:tt)*) => { $crate::__private::callback!($crate $($input)*) };
}

/// Has the compiler parse a body, as one expression. In a match arm, its braces are not "unused".
#[doc(hidden)]
#[macro_export]
macro_rules! __body {
    ($body:expr $(,)?) => {
        match () {
            () => $body,
        }
    };
}
