//! What the derive's expansion calls. It all hangs off `Tracer`, the one name that a user cannot
//! replace with an item of their own.

use super::{Trace, Tracer, is_plain_data};
use std::marker::PhantomData;
use std::ops::Deref;

#[doc(hidden)]
impl Tracer {
    /// Every method of the expansion takes its fields through here. So the errors about a field
    /// that is not `Trace` are identical, and the compiler shows one.
    #[inline(always)]
    pub fn __field<T: Trace + ?Sized>(pass: &mut impl Pass, name: &'static str, field: &T) {
        pass.field(name, field);
    }

    #[inline(always)]
    pub fn __naming(&mut self) -> Naming<'_> {
        Naming(self)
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

/// What one method of `Trace` does with a field.
pub trait Pass {
    fn field<T: Trace + ?Sized>(&mut self, name: &'static str, field: &T);
}

impl Pass for Tracer {
    #[inline(always)]
    fn field<T: Trace + ?Sized>(&mut self, _name: &'static str, field: &T) {
        self.part(field);
    }
}

pub struct Naming<'a>(&'a mut Tracer);

impl Pass for Naming<'_> {
    #[inline(always)]
    fn field<T: Trace + ?Sized>(&mut self, name: &'static str, field: &T) {
        self.0.named_part(name, field);
    }
}

/// A running total of owned bytes.
impl Pass for usize {
    #[inline(always)]
    fn field<T: Trace + ?Sized>(&mut self, _name: &'static str, field: &T) {
        *self = self.wrapping_add(field.__owned_bytes());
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
