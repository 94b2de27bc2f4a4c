//! The traits that a `Gc` or a `Root` has because its value does.

use super::equality::equal;
use super::recursion::{Operand, refusing_cycles};
use crate::trace::is_eq;
use crate::{Gc, Root};
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
#[cfg(unix)]
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
#[cfg(windows)]
use std::os::windows::io::{AsHandle, AsSocket, BorrowedHandle, BorrowedSocket};

/// It takes the values, so that a dead handle panics even beside itself.
#[inline]
fn is_surely_equal<T: ?Sized>(left: &T, right: &T) -> bool {
    is_eq::<T>() && std::ptr::addr_eq(left, right)
}

macro_rules! orderings {
    ($as_gc:path: $($method:ident -> $result:ty),+) => {$(
        #[inline]
        fn $method(&self, other: &Self) -> $result {
            let operands = [($as_gc(self), Operand::Left), ($as_gc(other), Operand::Right)];
            refusing_cycles(operands, || T::$method(self, other))
        }
    )+};
}

macro_rules! delegate {
    ($($handle:ident by $as_gc:path),+) => {$(
        /// Compares the values. As with `Rc`, two handles to one object are equal at once if `T` is
        /// `Eq`, and it recurses as deep as the graph goes.
        ///
        /// It ends on cycles: two graphs are equal if they unfold alike. Objects that were found equal
        /// are not compared again, so `T`'s `==` must be transitive, and must not change its answers
        /// in the course of one comparison.
        impl<T: PartialEq + ?Sized> PartialEq for $handle<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                is_surely_equal::<T>(self, other) || equal($as_gc(self), $as_gc(other), T::eq)
            }

            #[inline]
            #[allow(clippy::partialeq_ne_impl, reason = "`Rc` calls the value's own `ne`")]
            fn ne(&self, other: &Self) -> bool {
                !is_surely_equal::<T>(self, other)
                    && !equal($as_gc(self), $as_gc(other), |left, right| !T::ne(left, right))
            }
        }

        impl<T: Eq + ?Sized> Eq for $handle<T> {}

        /// Orders the values. It panics if it goes round a cycle on both sides: see [`ById`](crate::ById).
        impl<T: PartialOrd + ?Sized> PartialOrd for $handle<T> {
            orderings!($as_gc: partial_cmp -> Option<Ordering>);
            orderings!($as_gc: lt -> bool, le -> bool, gt -> bool, ge -> bool);
        }

        impl<T: Ord + ?Sized> Ord for $handle<T> {
            orderings!($as_gc: cmp -> Ordering);
        }

        /// Hashes the value. It panics if it goes round a cycle: see [`ById`](crate::ById).
        impl<T: Hash + ?Sized> Hash for $handle<T> {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                refusing_cycles([($as_gc(self), Operand::Hashed)], || T::hash(self, state));
            }
        }

        impl<T: fmt::Display + ?Sized> fmt::Display for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }

        impl<T: ?Sized> fmt::Pointer for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Pointer::fmt(&Gc::as_ptr($as_gc(self)), f)
            }
        }

        impl<T: ?Sized> Borrow<T> for $handle<T> {
            #[inline]
            fn borrow(&self) -> &T {
                self
            }
        }

        impl<T: ?Sized> AsRef<T> for $handle<T> {
            #[inline]
            fn as_ref(&self) -> &T {
                self
            }
        }
    )+};
}

delegate!(Gc by std::convert::identity, Root by Root::as_gc);

macro_rules! descriptor {
    ($platform:ident: $trait:ident::$method:ident -> $result:ty) => {
        #[cfg($platform)]
        impl<T: $trait + ?Sized> $trait for Gc<T> {
            fn $method(&self) -> $result {
                T::$method(self)
            }
        }
    };
}

descriptor!(unix: AsFd::as_fd -> BorrowedFd<'_>);
descriptor!(unix: AsRawFd::as_raw_fd -> RawFd);
descriptor!(windows: AsHandle::as_handle -> BorrowedHandle<'_>);
descriptor!(windows: AsSocket::as_socket -> BorrowedSocket<'_>);
