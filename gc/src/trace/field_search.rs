//! How a derived type asks its fields what they may hold.
//!
//! `Box<T>` and the cells cannot ask their `T`, which may be unsized. The derive sees whole types, so
//! it peels such wrappers off first. Method lookup makes each choice, inside a closure that never
//! runs: a user's trait that supplies one of these methods can change an answer, but can run no code.

use super::contents::{
    CYCLE, Sought, USER_DROP, field_may_hold, may_hold, opaque_may_hold, untraced_may_hold,
};
use super::derive_support::Answer;
use super::type_tests::{is_same, is_send};
use super::{Trace, Tracer};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;

#[doc(hidden)]
impl Tracer {
    /// Whether a search must look at the fields of `T`, having come through `Parent`.
    #[inline(always)]
    pub fn __enters<T: ?Sized, Parent: ?Sized>(sought: Sought) -> bool {
        needs_drop::<T>() && (sought == USER_DROP || !is_send::<T>()) && !is_same::<T, Parent>()
    }

    #[inline(always)]
    pub fn __own_drop_is_sought<const YES: bool>(
        _implements_drop: impl FnOnce() -> Answer<YES>,
        sought: Sought,
    ) -> bool {
        YES && sought == USER_DROP
    }

    #[inline(always)]
    pub fn __untraced_may_hold<T: ?Sized>(sought: Sought) -> bool {
        untraced_may_hold::<T>(sought)
    }

    #[inline(always)]
    pub fn __field_may_hold<Parent: ?Sized, const FUEL: u8, C: Core>(
        _core: impl FnOnce() -> C,
        sought: Sought,
    ) -> bool {
        C::may_hold_inside::<Parent, FUEL>(sought)
    }

    #[inline(always)]
    pub fn __self_may_hold<C: Core>(
        _core: impl FnOnce() -> C,
        acyclic: bool,
        sought: Sought,
    ) -> bool {
        !(acyclic && sought == CYCLE) && C::may_hold(sought)
    }

    pub fn __layers<T: ?Sized>() -> Layers<T> {
        Layers(Unpeeled(PhantomData))
    }
}

/// A type that may hold exactly what its `Inner` may.
pub trait Wrapper {
    type Inner: ?Sized;
}

macro_rules! wrappers {
    ($([$($generics:tt)*] $ty:ty;)+) => {$(
        impl<$($generics)*> Wrapper for $ty {
            type Inner = T;
        }
    )+};
}

wrappers! {
    [T: ?Sized] Box<T>;
    [T: ?Sized] Cell<T>;
    [T: ?Sized] RefCell<T>;
    [T] OnceCell<T>;
    [T] Option<T>;
    [T] Vec<T>;
    [T] VecDeque<T>;
    [T] [T];
    [T, const N: usize] [T; N];
}

/// Its methods apply where their bounds hold. Lookup otherwise goes on to [`Unpeeled`].
pub struct Layers<T: ?Sized>(Unpeeled<T>);

pub struct Unpeeled<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Deref for Layers<T> {
    type Target = Unpeeled<T>;

    fn deref(&self) -> &Unpeeled<T> {
        &self.0
    }
}

impl<T: Wrapper + ?Sized> Layers<T> {
    pub fn __peel(self) -> Layers<T::Inner> {
        Tracer::__layers()
    }
}

impl<T: Trace> Layers<T> {
    pub fn __core(self) -> Known<T> {
        Known(PhantomData)
    }
}

impl<T: ?Sized> Unpeeled<T> {
    pub fn __peel(&self) -> Layers<T> {
        Tracer::__layers()
    }

    pub fn __core(&self) -> Opaque<T> {
        Opaque(PhantomData)
    }
}

/// What is left of a type when its wrappers are off.
pub trait Core {
    fn may_hold(sought: Sought) -> bool;

    fn may_hold_inside<Parent: ?Sized, const FUEL: u8>(sought: Sought) -> bool;
}

pub struct Known<T>(PhantomData<T>);

impl<T: Trace> Core for Known<T> {
    #[inline(always)]
    fn may_hold(sought: Sought) -> bool {
        may_hold::<T>(sought)
    }

    #[inline(always)]
    fn may_hold_inside<Parent: ?Sized, const FUEL: u8>(sought: Sought) -> bool {
        field_may_hold::<T, Parent, FUEL>(sought)
    }
}

/// A type that is unsized, or is not `Trace`.
pub struct Opaque<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Core for Opaque<T> {
    #[inline(always)]
    fn may_hold(sought: Sought) -> bool {
        opaque_may_hold::<T>(sought)
    }

    #[inline(always)]
    fn may_hold_inside<Parent: ?Sized, const FUEL: u8>(sought: Sought) -> bool {
        opaque_may_hold::<T>(sought)
    }
}
