//! The traits that a `Gc` or a `Root` has because its value does.

use crate::trace::is_eq;
use crate::{Gc, Root};
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// It takes the values, so that a dead handle panics even beside itself.
#[inline]
fn is_surely_equal<T: ?Sized>(left: &T, right: &T) -> bool {
    is_eq::<T>() && std::ptr::addr_eq(left, right)
}

macro_rules! operators {
    ($($operator:ident)+) => {$(
        #[inline]
        fn $operator(&self, other: &Self) -> bool {
            T::$operator(self, other)
        }
    )+};
}

macro_rules! delegate {
    ($($handle:ident)+) => {$(
        /// Compares the values. As with `Rc`, two handles to one object are equal at once if `T` is
        /// `Eq`.
        impl<T: PartialEq + ?Sized> PartialEq for $handle<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                is_surely_equal::<T>(self, other) || **self == **other
            }

            #[inline]
            #[allow(clippy::partialeq_ne_impl, reason = "`Rc` calls the value's own `ne`")]
            fn ne(&self, other: &Self) -> bool {
                !is_surely_equal::<T>(self, other) && **self != **other
            }
        }

        impl<T: Eq + ?Sized> Eq for $handle<T> {}

        impl<T: PartialOrd + ?Sized> PartialOrd for $handle<T> {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                T::partial_cmp(self, other)
            }

            operators!(lt le gt ge);
        }

        impl<T: Ord + ?Sized> Ord for $handle<T> {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                T::cmp(self, other)
            }
        }

        impl<T: Hash + ?Sized> Hash for $handle<T> {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                T::hash(self, state);
            }
        }

        impl<T: fmt::Display + ?Sized> fmt::Display for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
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

delegate!(Gc Root);

impl<T: ?Sized> fmt::Pointer for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&Gc::as_ptr(self), f)
    }
}

impl<T: ?Sized> fmt::Pointer for Root<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(Root::as_gc(self), f)
    }
}

#[cfg(unix)]
mod unix {
    use crate::Gc;
    use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

    impl<T: AsFd + ?Sized> AsFd for Gc<T> {
        fn as_fd(&self) -> BorrowedFd<'_> {
            T::as_fd(self)
        }
    }

    impl<T: AsRawFd + ?Sized> AsRawFd for Gc<T> {
        fn as_raw_fd(&self) -> RawFd {
            T::as_raw_fd(self)
        }
    }
}

#[cfg(windows)]
mod windows {
    use crate::Gc;
    use std::os::windows::io::{AsHandle, AsSocket, BorrowedHandle, BorrowedSocket};

    impl<T: AsHandle + ?Sized> AsHandle for Gc<T> {
        fn as_handle(&self) -> BorrowedHandle<'_> {
            T::as_handle(self)
        }
    }

    impl<T: AsSocket + ?Sized> AsSocket for Gc<T> {
        fn as_socket(&self) -> BorrowedSocket<'_> {
            T::as_socket(self)
        }
    }
}
