//! What the derive's expansion calls. It all hangs off `Tracer`, which the signature of `trace` forces
//! to be the real one, so a user can replace none of it.

use super::facts::DEEPEST;
use super::routes::{Answer, Probe};
use super::views::{Cast, View};
use super::walk::specialised;
use super::{Facts, Trace, Tracer, Walk};
use crate::heap::{FieldName, Hiding};
use std::any::type_name;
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

impl Owner {
    fn field(self, field: &'static str) -> FieldName {
        let owner = self.0();
        FieldName { owner, field }
    }
}

#[doc(hidden)]
impl Tracer {
    pub const __NO_FACTS: Facts = Facts::NONE;
    pub const __ANY_FACTS: Facts = Facts::ANY;

    /// The derive never runs a call of this.
    pub fn __probe<T: ?Sized>() -> Probe<T> {
        unreachable!()
    }

    /// Adds the facts of a field, whose view is `V`, to those of the fields before it.
    #[inline]
    pub fn __facts<const DEPTH: u8, V: Trace>(before: Facts, _: Answer<V>) -> Facts {
        if const { DEPTH == DEEPEST } {
            before | const { Facts::unknown::<V>() }
        } else if before == Facts::ANY {
            before
        } else {
            before | V::__facts::<DEPTH>()
        }
    }

    #[inline]
    pub fn __skipped_facts<T: ?Sized>(before: Facts) -> Facts {
        before | Facts::untraced::<T>()
    }

    #[inline]
    pub fn __field<T: ?Sized, V: View<T> + Trace + ?Sized>(
        walk: &mut Walk<'_>,
        owner: Owner,
        name: &'static str,
        field: &T,
        _: Answer<V>,
    ) {
        if const { needs_drop::<V>() } {
            walk.open_field(owner, name);
        }
        // SAFETY: the two have one layout, by the rule of `View`.
        V::__walk(unsafe { Cast { value: field }.view }, walk.reborrow());
        walk.forget_acyclic();
        if const { needs_drop::<V>() } {
            walk.close_field();
        }
    }

    #[inline(always)]
    pub fn __packed_field<T: PackedField + ?Sized>() {}

    specialised! {
        /// Begins on a `T`. `OwnDrop` needs a drop if `T` implements `Drop`.
        pub fn __enter<T: ?Sized, OwnDrop>(walk: &mut Walk<'_>, _: Answer<OwnDrop>) -> Owner {
            walk.opaque_if(const { needs_drop::<OwnDrop>() });
            Owner(type_name::<T>)
        }

        pub fn __variants<T: Trace>(walk: &mut Walk<'_>) {
            walk.variants::<T>();
        }

        /// # Safety
        /// `trace` must keep the rule of `Trace`, and be safe to call on `field`.
        pub unsafe fn __field_with<T: ?Sized>(
            walk: &mut Walk<'_>,
            owner: Owner,
            name: &'static str,
            field: &T,
            trace: unsafe fn(&T, &mut Tracer),
        ) {
            walk.open_field(owner, name);
            // SAFETY: the caller's promise.
            walk.by_hand::<T>(Facts::ANY, |tracer| unsafe { trace(field, tracer) });
            walk.forget_acyclic();
            walk.close_field();
        }

        pub fn __skipped_field<T: ?Sized>(walk: &mut Walk<'_>, owner: Owner, name: &'static str) {
            walk.skipped::<T>(|| Hiding::SkippedField(owner.field(name)));
        }

        pub fn __skipped_type<T: ?Sized>(walk: &mut Walk<'_>) {
            walk.skipped::<T>(|| Hiding::SkippedType(type_name::<T>()));
        }

        /// Walks, with `fields`, a value that is marked `acyclic`.
        pub fn __acyclic(walk: &mut Walk<'_>, owner: Owner, fields: impl FnOnce(&mut Walk<'_>)) {
            let edges = |walk: &Walk<'_>| match walk {
                Walk::Name(visitor) => visitor.edges.len(),
                _ => 0,
            };
            let before = edges(walk);
            fields(walk);
            match (edges(walk) > before, walk) {
                (true, Walk::Name(visitor)) => visitor.may_hide(Hiding::Acyclic(owner.0())),
                (_, Walk::Appraise(seen)) => seen.is_acyclic = true,
                _ => {}
            }
        }
    }
}

impl Walk<'_> {
    specialised! {
        fn open_field(&mut self, owner: Owner, name: &'static str) {
            #[inline(never)]
            fn open(visitor: &mut crate::heap::Visitor, owner: Owner, name: &'static str) {
                visitor.open_field(owner.field(name));
            }

            if let Walk::Name(visitor) = self {
                open(visitor, owner, name);
            }
        }

        fn skipped<T: ?Sized>(&mut self, place: impl FnOnce() -> Hiding) {
            self.opaque_if(needs_drop::<T>());
            if let (Walk::Name(visitor), true) = (self, needs_drop::<T>()) {
                visitor.may_hide(place());
            }
        }

        fn close_field(&mut self) {
            if let Walk::Name(visitor) = self {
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
