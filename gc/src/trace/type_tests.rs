//! Questions about a type that generic code cannot put as a bound. Each folds to a constant.

use std::iter::FusedIterator;
use std::marker::PhantomData;

/// Defines a function that tells whether its type argument meets a bound.
///
/// `Iterator::fuse` is specialised to do nothing for a `FusedIterator`, so the probe is seen to
/// resume only if it meets the bound. Were std to stop specialising, every answer would be `false`,
/// which costs speed and nothing else.
macro_rules! bound_test {
    ($(#[$doc:meta])* $name:ident, $probe:ident: $bound:path) => {
        struct $probe<T: ?Sized>(Option<()>, PhantomData<T>);

        impl<T: ?Sized> Iterator for $probe<T> {
            type Item = ();

            #[inline(always)]
            fn next(&mut self) -> Option<()> {
                self.0.replace(())
            }
        }

        impl<T: $bound + ?Sized> FusedIterator for $probe<T> {}

        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name<T: ?Sized>() -> bool {
            let mut probe = $probe::<T>(None, PhantomData).fuse();
            probe.next();
            probe.next().is_some()
        }
    };
}

bound_test! {
    /// No handle is `Send`, so a type that is holds none. The compiler may overflow on a deeply
    /// nested type, so this is asked only of what is traced by hand.
    is_send, SendProbe: Send
}

bound_test! {
    /// Whether a pointer to `T` always points at one type, as one to a trait object does not.
    is_concrete, ConcreteProbe: Concrete
}

bound_test! {
    /// Whether every value of `T` equals itself.
    is_eq, EqProbe: Eq
}

#[allow(
    dead_code,
    reason = "Rust 1.85 does not count a use in the bound of an impl"
)]
trait Concrete {}
impl<T> Concrete for T {}
impl<T> Concrete for [T] {}
