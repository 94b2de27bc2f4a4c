//! What the derive's expansion calls. It all hangs off `Tracer`, the one name that a user cannot
//! replace with an item of their own.

use super::contents::HANDLE;
use super::routes::{Probe, Route};
use super::type_tests::is_send;
use super::{Trace, Tracer, is_plain_data};
use crate::heap::{FieldName, Hiding};
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Deref;

#[doc(hidden)]
impl Tracer {
    /// Every method of the expansion takes its fields through here. So the errors about a field
    /// that is not `Trace` are identical, and the compiler shows one.
    #[inline(always)]
    pub fn __field<T: ?Sized, R: Route<T>>(
        pass: &mut impl Pass,
        name: &'static str,
        field: &T,
        _route: impl FnOnce(Probe<T>) -> R,
    ) {
        pass.field(name, R::view(field));
    }

    /// # Safety
    /// `trace` must keep the rule of `Trace`, and be safe to call on `field`.
    #[inline(always)]
    pub unsafe fn __field_with<T: ?Sized>(
        pass: &mut impl Pass,
        name: &'static str,
        field: &T,
        trace: unsafe fn(&T, &mut Tracer),
    ) {
        pass.field(name, &With { field, trace });
    }

    #[inline(always)]
    pub fn __packed_field<T: PackedField + ?Sized>() {}

    #[inline(always)]
    pub fn __naming<'a, T: Trace + ?Sized>(&'a mut self, value: &T, acyclic: bool) -> Naming<'a> {
        let owner = type_name::<T>();
        if acyclic && !is_send::<T>() && value.__value_may_hold(HANDLE) {
            self.may_hide(Hiding::Acyclic(owner));
        }
        Naming {
            tracer: self,
            owner,
            is_plain: is_plain_data(value),
        }
    }

    pub fn __skipped_field<T: ?Sized>(naming: &mut Naming<'_>, field: &'static str) {
        if !is_send::<T>() {
            let owner = naming.owner;
            (naming.tracer).may_hide(Hiding::SkippedField(FieldName { owner, field }));
        }
    }

    pub fn __skipped_type<T: ?Sized>(&mut self) {
        if !is_send::<T>() {
            self.may_hide(Hiding::SkippedType(type_name::<T>()));
        }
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

/// A field, with the user's function that traces it.
struct With<'a, T: ?Sized> {
    field: &'a T,
    trace: unsafe fn(&T, &mut Tracer),
}

#[diagnostic::do_not_recommend]
// SAFETY: the caller of `__field_with` promises that the function keeps the rule.
unsafe impl<T: ?Sized> Trace for With<'_, T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: as above.
        unsafe { (self.trace)(self.field, tracer) }
    }
}

/// A type that owns no handle, and so need not be borrowed.
#[diagnostic::on_unimplemented(
    message = "a packed struct cannot trace `{Self}`, since its fields cannot be borrowed",
    label = "only a `Copy` field is known to hold no `Gc`",
    note = "if it holds a `Gc`, remove `packed`; if it holds none, mark it `#[trace(skip)]`"
)]
pub trait PackedField {}

#[diagnostic::do_not_recommend]
impl<T: Copy> PackedField for T {}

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

pub struct Naming<'a> {
    tracer: &'a mut Tracer,
    owner: &'static str,
    /// Plain data reports no handle to a snapshot, since it reports none to the collector.
    is_plain: bool,
}

impl Pass for Naming<'_> {
    #[inline(always)]
    fn field<T: Trace + ?Sized>(&mut self, name: &'static str, field: &T) {
        let holder = FieldName {
            owner: self.owner,
            field: name,
        };
        if !self.is_plain {
            (self.tracer).held_by(holder, |tracer| tracer.named_part(name, field));
        }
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
