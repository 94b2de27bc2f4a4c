//! Function pointers, which own nothing.

// `fn(A)` and `for<'a> fn(&'a A)` are different types, and the compiler accepts an impl for each.
#![allow(coherence_leak_check)]

use crate::trace::macros::impl_trace;

/// Each number of arguments up to the list's length, taken by value.
macro_rules! by_value {
    ($($first:ident $($rest:ident)*)?) => {
        impl_trace! {
            impl[R, $($first, $($rest),*)?] for fn($($first, $($rest),*)?) -> R;
            impl[R, $($first, $($rest),*)?] for unsafe fn($($first, $($rest),*)?) -> R;
            impl[R, $($first, $($rest),*)?] for extern "C" fn($($first, $($rest),*)?) -> R;
            impl[R, $($first, $($rest),*)?] for unsafe extern "C" fn($($first, $($rest),*)?) -> R;
        }
        $(by_value!($($rest)*);)?
    };
}

by_value!(A B C D E F G H I J K L);

/// Each way to take the remaining arguments by value, by `&` or by `&mut`, with at least one borrow.
macro_rules! borrowing {
    (owned $generics:tt $arguments:tt) => {};
    (borrowed [$($generics:tt)*] [$($arguments:tt)*]) => {
        impl_trace! { impl[$($generics)* R] for fn($($arguments)*) -> R; }
    };
    ($so_far:ident [$($generics:tt)*] [$($arguments:tt)*] $next:ident $($rest:ident)*) => {
        borrowing!($so_far [$($generics)* $next,] [$($arguments)* $next,] $($rest)*);
        borrowing!(borrowed [$($generics)* $next: ?Sized,] [$($arguments)* &$next,] $($rest)*);
        borrowing!(borrowed [$($generics)* $next: ?Sized,] [$($arguments)* &mut $next,] $($rest)*);
    };
}

borrowing!(owned [] [] A);
borrowing!(owned [] [] A B);
borrowing!(owned [] [] A B C);
borrowing!(owned [] [] A B C D);

impl_trace! {
    impl[A: ?Sized, R: ?Sized] for fn(&A) -> &R;
    impl[A: ?Sized, R: ?Sized] for fn(&mut A) -> &mut R;
}
