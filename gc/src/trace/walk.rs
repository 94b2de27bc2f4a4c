//! How this crate implements `Trace`: a type describes what it owns once, to a [`Walk`], and
//! [`impl_trace!`] makes each method of the trait from that description.

use super::{Trace, Tracer, is_plain_data};
use std::mem::needs_drop;

/// Takes the description of what one value owns.
pub(super) trait Walk {
    /// A part stored in the value itself.
    fn field<T: Trace + ?Sized>(&mut self, part: &T);

    /// An allocation of the value's own.
    fn buffer(&mut self, bytes: usize);

    /// Contents that will drop with the value, but cannot be looked at now.
    fn unseen<T: ?Sized>(&mut self);

    /// Parts that may lead arbitrarily far, which a shallow walk leaves out.
    fn deep(&mut self, parts: impl FnOnce(&mut Self));

    /// A field that may be absent.
    #[inline]
    fn optional<T: Trace>(&mut self, part: Option<&T>) {
        if let Some(part) = part {
            self.field(part);
        }
    }

    /// A buffer with room for `capacity` values of `T`.
    #[inline]
    fn buffer_of<T>(&mut self, capacity: usize) {
        self.buffer(capacity.wrapping_mul(size_of::<T>()));
    }

    /// The elements of a collection. Plain data is not iterated.
    #[inline]
    fn elements<'a, T: Trace + 'a>(&mut self, elements: impl IntoIterator<Item = &'a T>) {
        self.deep(|walk| {
            for element in elements {
                if is_plain_data(element) {
                    break;
                }
                walk.field(element);
            }
        });
    }

    /// The entries of a map. Plain data is not iterated.
    #[inline]
    fn entries<'a, K: Trace + 'a, V: Trace + 'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a K, &'a V)>,
    ) {
        self.deep(|walk| {
            for (key, value) in entries {
                if is_plain_data(key) && is_plain_data(value) {
                    break;
                }
                walk.field(key);
                walk.field(value);
            }
        });
    }
}

/// Reports everything to a tracer; with `NAMED`, derived parts give their field names too.
pub(super) struct Tracing<'a, const NAMED: bool>(pub &'a mut Tracer);

impl<const NAMED: bool> Walk for Tracing<'_, NAMED> {
    #[inline]
    fn field<T: Trace + ?Sized>(&mut self, part: &T) {
        if NAMED {
            part.__trace_named(self.0);
        } else {
            self.0.part(part);
        }
    }

    #[inline]
    fn buffer(&mut self, bytes: usize) {
        self.0.buffer(bytes);
    }

    #[inline]
    fn unseen<T: ?Sized>(&mut self) {
        if needs_drop::<T>() {
            self.0.user_drop();
        }
    }

    #[inline]
    fn deep(&mut self, parts: impl FnOnce(&mut Self)) {
        parts(self);
    }
}

/// Adds up the buffers that can be found in constant time.
pub(super) struct ShallowBytes(pub usize);

impl Walk for ShallowBytes {
    #[inline]
    fn field<T: Trace + ?Sized>(&mut self, part: &T) {
        self.buffer(part.__owned_bytes());
    }

    #[inline]
    fn buffer(&mut self, bytes: usize) {
        self.0 = self.0.wrapping_add(bytes);
    }

    #[inline]
    fn unseen<T: ?Sized>(&mut self) {}

    #[inline]
    fn deep(&mut self, _parts: impl FnOnce(&mut Self)) {}
}

/// Implements `Trace`, in one of two forms.
///
/// ```text
/// impl[T: Trace] for Vec<T> => |vec, walk| { … }    describes what the value owns
/// impl[T] for Rc<T>;                                reports nothing
/// ```
///
/// `, user_drop = condition` after the type says when its drop may run a user's code that the
/// description does not cover.
///
/// A description must keep the rule of `Trace`, and must call no code that a user can supply.
macro_rules! impl_trace {
    (
        impl[$($generics:tt)*] for $ty:ty $(, user_drop = $user_drop:expr)?
        => |$this:ident, $walk:ident| $description:expr
    ) => {
        // SAFETY: a description names each exclusively owned part once, and only reads.
        unsafe impl<$($generics)*> $crate::Trace for $ty {
            #[inline]
            fn trace(&self, tracer: &mut $crate::Tracer) {
                let walk = &mut $crate::trace::walk::Tracing::<false>(tracer);
                impl_trace!(@describe self, walk, |$this, $walk| $description);
            }

            #[inline]
            fn __trace_named(&self, tracer: &mut $crate::Tracer) {
                let walk = &mut $crate::trace::walk::Tracing::<true>(tracer);
                impl_trace!(@describe self, walk, |$this, $walk| $description);
            }

            #[inline]
            fn __owned_bytes(&self) -> usize {
                let walk = &mut $crate::trace::walk::ShallowBytes(0);
                impl_trace!(@describe self, walk, |$this, $walk| $description);
                walk.0
            }

            #[inline]
            fn __has_user_drop(&self) -> bool {
                false $(|| $user_drop)?
            }
        }
    };
    ($(impl[$($generics:tt)*] for $ty:ty $(, user_drop = $user_drop:expr)?;)+) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: it reports nothing.
        unsafe impl<$($generics)*> $crate::Trace for $ty {
            #[inline]
            fn trace(&self, _: &mut $crate::Tracer) {}

            #[inline]
            fn __has_user_drop(&self) -> bool {
                false $(|| $user_drop)?
            }
        }
    )+};
    (@describe $value:expr, $to:ident, |$this:ident, $walk:ident| $description:expr) => {
        if !$crate::trace::is_plain_data($value) {
            let ($this, $walk) = ($value, &mut *$to);
            $description;
        }
    };
}

/// Implements `Trace` for a hash map and a hash set. `index` is what they store beside each entry.
macro_rules! impl_trace_for_hashed {
    ($map:ident, $set:ident, index = $index:ty) => {
        impl_trace!(
            impl[K: Trace, V: Trace, S] for $map<K, V, S>, user_drop = std::mem::needs_drop::<S>()
            => |map, walk| {
                walk.buffer_of::<(K, V)>(map.capacity());
                walk.buffer_of::<$index>(map.capacity());
                walk.entries(map);
            }
        );
        impl_trace!(
            impl[T: Trace, S] for $set<T, S>, user_drop = std::mem::needs_drop::<S>()
            => |set, walk| {
                walk.buffer_of::<T>(set.capacity());
                walk.buffer_of::<$index>(set.capacity());
                walk.elements(set);
            }
        );
    };
}

pub(super) use {impl_trace, impl_trace_for_hashed};
