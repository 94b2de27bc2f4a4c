//! What the derive's expansion calls. It all hangs off `Tracer`, the one name that a user cannot
//! replace with an item of their own.

use super::{Trace, Tracer, is_plain_data};
use std::marker::PhantomData;
use std::ops::Deref;

#[doc(hidden)]
impl Tracer {
    /// The one place where a field must be `Trace`, so that a field that is not gives one error.
    #[inline(always)]
    pub fn __field<T: Trace + ?Sized>(field: &T) -> &(impl Trace + ?Sized) {
        field
    }

    #[inline(always)]
    pub fn __bytes_of<T: Trace + ?Sized>(field: &T) -> usize {
        field.__owned_bytes()
    }

    #[inline(always)]
    pub fn __is_plain_data<T: Trace + ?Sized>(value: &T) -> bool {
        is_plain_data(value)
    }

    #[inline(always)]
    pub fn __needs_drop<T: ?Sized>() -> bool {
        std::mem::needs_drop::<T>()
    }

    #[inline(always)]
    pub fn __probe<T: ?Sized>() -> DropProbe<T> {
        DropProbe(PhantomData)
    }

    /// Reads the answer from the question's type. The question never runs, since a user's trait
    /// could supply the method that it calls.
    #[inline(always)]
    pub fn __answer<const YES: bool>(_question: impl FnOnce() -> Answer<YES>) -> bool {
        YES
    }
}

/// Finds whether `T` implements `Drop`: method lookup reaches [`NoDrop`] only if it does not.
///
/// That is exact in generic code too, as a `Drop` impl must cover every instance of its type.
pub struct DropProbe<T: ?Sized>(PhantomData<T>);

pub struct NoDrop;

pub struct Answer<const YES: bool>;

#[expect(drop_bounds, reason = "drop glue is not the question")]
impl<T: Drop + ?Sized> DropProbe<T> {
    pub fn __implements_drop(self) -> Answer<true> {
        Answer
    }
}

impl<T: ?Sized> Deref for DropProbe<T> {
    type Target = NoDrop;

    fn deref(&self) -> &NoDrop {
        &NoDrop
    }
}

impl NoDrop {
    pub fn __implements_drop(&self) -> Answer<false> {
        Answer
    }
}
