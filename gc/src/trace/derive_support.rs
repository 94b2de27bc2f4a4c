//! What the derive's expansion calls. It all hangs off types that the signatures in `Trace` force to be
//! the real ones, so a user can replace none of it.

use super::facts::DEEPEST;
use super::routes::{Answer, DropProbe, Probe};
use super::views::{Cast, View};
use super::walk::specialised;
use super::{Facts, Trace, Tracer, Walk};
use crate::heap::{FieldName, Hiding};
use std::any::type_name;
use std::marker::PhantomData;
use std::mem::needs_drop;

/// Names a hidden item for the derive. It shares the name of the type, so a crate that re-exports
/// `Trace` and `Tracer` has re-exported all that the derive needs.
#[doc(hidden)]
#[macro_export]
macro_rules! Tracer {
    ($(#[$attribute:meta])* impl [$($parameters:tt)*] $($rest:tt)*) => {
        $(#[$attribute])* impl $($parameters)* $crate::__private::Skipped for $($rest)* {}
    };
    ($($item:tt)*) => { $crate::__private::$($item)* };
}

/// A derived value that is being walked.
#[derive(Clone, Copy)]
pub struct Owner(fn() -> &'static str);

/// Gives the `Owner` for a `T` as a constant, which runs no code and compiles no function.
pub struct Named<T: ?Sized>(PhantomData<T>);

#[doc(hidden)]
impl<T: ?Sized> Named<T> {
    pub const OWNER: Owner = Owner(type_name::<T>);
}

impl Owner {
    /// The derive never runs a call of this.
    pub fn __probe<T: ?Sized>(self, _: &T) -> Probe<T> {
        unreachable!()
    }
}

#[doc(hidden)]
impl Tracer {
    pub const __NO_FACTS: Facts = Facts::NONE;
    pub const __ANY_FACTS: Facts = Facts::ANY;
    pub const __DEEPEST: u8 = DEEPEST;

    /// The derive never runs a call of this.
    pub fn __probe<T: ?Sized>() -> Probe<T> {
        unreachable!()
    }

    /// Nor of this.
    pub fn __drop_probe<T: ?Sized>() -> DropProbe<T> {
        unreachable!()
    }
}

#[doc(hidden)]
impl Facts {
    #[inline]
    pub fn __is_any(self) -> bool {
        self == Facts::ANY
    }

    #[inline]
    pub fn __or_unknown<T: ?Sized>(self) -> Facts {
        self | const { Facts::unknown::<T>() }
    }

    #[inline]
    pub fn __or_skipped<T: ?Sized>(self) -> Facts {
        self | const { Facts::OPAQUE.when(needs_drop::<T>()) }
    }
}

#[doc(hidden)]
impl Walk<'_> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __field<T: ?Sized, V: View<T> + Trace + ?Sized>(
        &mut self,
        owner: Owner,
        name: &'static str,
        field: &T,
        _: Answer<V>,
    ) {
        // SAFETY: the two have one layout, by the rule of `View`.
        let view = unsafe { Cast::<T, V> { value: field }.view };
        // A debug build is quicker to compile with one function for each type.
        if cfg!(debug_assertions) {
            view.__walk(self.open_field(true, owner, name));
            return self.close_field(true);
        }
        self.reborrow().field(owner, name, view);
    }

    /// It takes the walk by value, so that the optimiser sees its kind in time to inline this.
    #[inline]
    fn field<V: Trace + ?Sized>(mut self, owner: Owner, name: &'static str, view: &V) {
        // A field with nothing to drop has no edge to name.
        let is_named = needs_drop::<V>();
        view.__walk(self.open_field(is_named, owner, name));
        self.close_field(is_named);
    }

    #[inline(always)]
    pub fn __packed_field<T: PackedField + ?Sized>(&mut self) {}

    specialised! {
        /// Begins on a value. `OwnDrop` needs a drop if the value's type implements `Drop`. Taking the
        /// owner pins its type, so that a user cannot supply one with a `Drop`.
        pub fn __enter<OwnDrop>(&mut self, _: Owner, _: Answer<OwnDrop>) {
            self.opaque_if(const { needs_drop::<OwnDrop>() });
        }

        /// # Safety
        /// `trace` must keep the rule of `Trace`, and be safe to call on `field`.
        pub unsafe fn __field_with<T: ?Sized>(
            &mut self,
            owner: Owner,
            name: &'static str,
            field: &T,
            trace: unsafe fn(&T, &mut Tracer),
        ) {
            let mut walk = self.open_field(true, owner, name);
            // SAFETY: the caller's promise.
            walk.by_hand::<T>(Facts::ANY, |tracer| unsafe { trace(field, tracer) });
            self.close_field(true);
        }

        pub fn __skipped_field<T: ?Sized>(&mut self, owner: Owner, field: &'static str) {
            self.skipped::<T>(|| Hiding::SkippedField(FieldName { owner: owner.0(), field }));
        }

        pub fn __skipped_type<T: ?Sized>(&mut self) {
            self.skipped::<T>(|| Hiding::SkippedType(type_name::<T>()));
        }

        /// Walks, with `fields`, a value that is marked `acyclic`.
        pub fn __acyclic(&mut self, owner: Owner, fields: impl FnOnce(&mut Walk<'_>)) {
            let edges = |walk: &Walk<'_>| match walk {
                Walk::Name(visitor) => visitor.edges.len(),
                _ => 0,
            };
            let before = edges(self);
            fields(self);
            match (edges(self) > before, self) {
                (true, Walk::Name(visitor)) => visitor.may_hide(Hiding::Acyclic(owner.0())),
                (_, Walk::Appraise(seen)) => seen.is_acyclic = true,
                _ => {}
            }
        }

        fn open_field(&mut self, is_named: bool, owner: Owner, name: &'static str) -> Walk<'_> {
            if let (Walk::Name(visitor), true) = (&mut *self, is_named) {
                visitor.open_field(owner.0, name);
            }
            self.reborrow()
        }

        fn skipped<T: ?Sized>(&mut self, place: impl FnOnce() -> Hiding) {
            self.opaque_if(needs_drop::<T>());
            if let (Walk::Name(visitor), true) = (self, needs_drop::<T>()) {
                visitor.may_hide(place());
            }
        }

        fn close_field(&mut self, is_named: bool) {
            self.forget_acyclic();
            if let (Walk::Name(visitor), true) = (self, is_named) {
                visitor.close_field();
            }
        }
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
