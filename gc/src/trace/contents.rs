//! What the values of a type may hold, decided from the type alone.
//!
//! The search goes through the types of parts, with [`Trace::__may_hold`]. It has two ends, so that
//! it is finite and folds to a constant: a type that contains itself adds nothing new, and each
//! derived type costs one unit of fuel. Where it cannot tell, the answer is "it may".

use super::type_tests::{is_concrete, is_send};
use super::{Trace, is_plain_data};
use crate::heap::Role;
use std::mem::needs_drop;

/// What a search looks for. It is a primitive because the derive can name no type of ours but
/// `Tracer`.
pub(crate) type Sought = u8;

/// A handle that `trace` would report.
pub(super) const HANDLE: Sought = 0;
/// A handle, unless the value is marked `acyclic`.
pub(super) const CYCLE: Sought = 1;
/// A user's code that dropping the value would run.
pub(super) const USER_DROP: Sought = 2;

/// How many derived types, one inside the next, a search enters.
pub(super) const FULL_TANK: u8 = 6;

/// What the collector has to know of an object that holds `value`, whatever it comes to hold.
#[inline(always)]
pub(crate) fn role_for<T: Trace + ?Sized>(value: &T) -> Role {
    if is_plain_data(value) || is_send::<T>() || !value.__value_may_hold(HANDLE) {
        Role::Leaf
    } else if value.__value_may_hold(CYCLE) {
        Role::Watched
    } else {
        Role::Acyclic
    }
}

#[inline(always)]
pub(super) fn is_handle_free<T: Trace>() -> bool {
    size_of::<T>() == 0 || is_send::<T>() || !may_hold::<T>(HANDLE)
}

#[inline(always)]
pub(super) fn may_hold<T: Trace>(sought: Sought) -> bool {
    T::__may_hold::<(), FULL_TANK>(sought)
}

/// The answer for a type whose parts cannot be asked.
#[inline(always)]
pub(super) fn opaque_may_hold<T: ?Sized>(sought: Sought) -> bool {
    match sought {
        USER_DROP => needs_drop::<T>(),
        _ => !is_send::<T>(),
    }
}

/// The answer for a type that is not traced.
#[inline(always)]
pub(super) fn untraced_may_hold<T: ?Sized>(sought: Sought) -> bool {
    sought == USER_DROP && needs_drop::<T>()
}

/// The answer for whatever a `Box<T>` that now points at `pointee` may come to point at.
#[inline(always)]
pub(super) fn pointee_may_hold<T: Trace + ?Sized>(pointee: &T, sought: Sought) -> bool {
    opaque_may_hold::<T>(sought) && (!is_concrete::<T>() || pointee.__value_may_hold(sought))
}

/// Asks a field of the derived type `Parent`, which was entered with `FUEL`.
#[inline(always)]
pub(super) fn field_may_hold<T: Trace, Parent: ?Sized, const FUEL: u8>(sought: Sought) -> bool {
    // Stable Rust has no `FUEL - 1` in a type. Only the branch that is taken is compiled.
    macro_rules! with_one_less {
        ($($less:literal)+) => {
            $(if const { FUEL == $less + 1 } {
                T::__may_hold::<Parent, $less>(sought)
            } else)+ {
                true
            }
        };
    }
    with_one_less!(5 4 3 2 1 0)
}

/// The hidden methods of `Trace` that say what a type holds, for one that owns no handle and runs
/// no user's code when it drops.
macro_rules! holds_nothing {
    () => {
        #[inline]
        fn __may_hold<Parent: ?Sized, const FUEL: u8>(_: u8) -> bool {
            false
        }

        #[inline]
        fn __value_may_hold(&self, _: u8) -> bool {
            false
        }
    };
}

pub(crate) use holds_nothing;

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::RefCell;
    use std::collections::HashMap;

    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Tree(Box<str>, RefCell<Vec<u8>>, Vec<Option<Box<Tree>>>);

    #[test]
    fn buffers_run_no_user_drop() {
        assert!(!may_hold::<HashMap<String, Vec<Vec<u8>>>>(USER_DROP));
        assert!(!may_hold::<Tree>(USER_DROP));
        assert!(may_hold::<Vec<Option<std::io::Error>>>(USER_DROP));
    }
}
