//! The macros that write this crate's impls of `Trace`.

/// Implements `Trace`, in one of two forms.
///
/// ```text
/// impl[T: Trace] for Vec<T>, holds[T] => |vec, walk| { … }    describes what the value owns
/// impl[T] for Sender<T>;                                      reports nothing
/// ```
///
/// `holds` lists the type of every part that the description gives to its `Walk`. A type that may
/// be unsized cannot be asked what it holds, so it is written `holds[?T]`, and `ask = |value,
/// sought| …` may then put the question to a value. `user_drop = condition` comes last, and says
/// when the type's drop may run a user's code that the description does not cover. A `where [bounds]`
/// may come before `holds`, and further items of the impl after the description, in braces.
///
/// A description must keep the rule of `Trace`, and must call no code that a user can supply.
macro_rules! impl_trace {
    (
        impl[$($generics:tt)*] for $ty:ty, $(where [$($bounds:tt)*],)? holds $parts:tt
        $(, ask = |$asked:ident, $sought:ident| $answer:expr)?
        $(, user_drop = $user_drop:expr)?
        => |$this:ident, $walk:ident| $description:expr $(, { $($item:item)* })?
    ) => {
        // SAFETY: a description names each exclusively owned part once, and only reads.
        unsafe impl<$($generics)*> $crate::Trace for $ty $(where $($bounds)*)? {
            $($($item)*)?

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

            impl_trace!(@contents $parts, false $(|| $user_drop)? $(, |$asked, $sought| $answer)?);
        }
    };
    ($(impl[$($generics:tt)*] for $ty:ty $(, user_drop = $user_drop:expr)?;)+) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: it reports nothing.
        unsafe impl<$($generics)*> $crate::Trace for $ty {
            #[inline]
            fn trace(&self, _: &mut $crate::Tracer) {}

            impl_trace!(@contents [], false $(|| $user_drop)?);
        }
    )+};
    (@describe $value:expr, $to:ident, |$this:ident, $walk:ident| $description:expr) => {
        if !$crate::trace::is_plain_data($value) {
            let ($this, $walk) = ($value, &mut *$to);
            $description;
        }
    };
    (@contents $parts:tt, $user_drop:expr $(, |$asked:ident, $sought:ident| $answer:expr)?) => {
        #[inline]
        fn __has_user_drop(&self) -> bool {
            $user_drop
        }

        #[inline]
        #[allow(dead_code, reason = "it cannot be called on an unsized type")]
        fn __may_hold<Parent: ?Sized, const FUEL: u8>(sought: u8) -> bool {
            impl_trace!(@search $parts, $user_drop, sought, Parent, FUEL)
        }

        #[inline]
        fn __value_may_hold(&self, sought: u8) -> bool {
            impl_trace!(@search $parts, $user_drop, sought, (), { $crate::trace::contents::FULL_TANK })
                $(&& {
                    let ($asked, $sought) = (self, sought);
                    $answer
                })?
        }
    };
    (@search $parts:tt, $user_drop:expr, $sought:ident, $parent:ty, $fuel:tt) => {
        (std::mem::needs_drop::<Self>()
            && ($sought == $crate::trace::contents::USER_DROP && $user_drop
                || impl_trace!(@parts $parts, $sought, $parent, $fuel)))
    };
    (@parts [? $part:ty], $sought:ident, $parent:ty, $fuel:tt) => {
        $crate::trace::contents::opaque_may_hold::<$part>($sought)
    };
    (@parts [$($part:ty),*], $sought:ident, $parent:ty, $fuel:tt) => {
        false $(|| <$part as $crate::Trace>::__may_hold::<$parent, $fuel>($sought))*
    };
}

/// Implements `Trace` for a hash map and a hash set. `index` is what they store beside each entry,
/// and `gap` gives the empty slots that iteration passes for each.
macro_rules! impl_trace_for_hashed {
    ($map:ident, $set:ident, index = $index:ty, gap = $gap:expr) => {
        impl_trace!(
            impl[K: Trace, V: Trace, S] for $map<K, V, S>, holds[K, V],
            user_drop = std::mem::needs_drop::<S>() => |map, walk| {
                walk.buffer_of::<(K, V)>(map.capacity());
                walk.buffer_of::<$index>(map.capacity());
                walk.scattered::<(K, V)>(map.capacity(), $gap(map.capacity(), map.len()), |walk| walk.entries(map, $crate::heap::Seek::Scanning));
            }
        );
        impl_trace!(
            impl[T: Trace, S] for $set<T, S>, holds[T],
            user_drop = std::mem::needs_drop::<S>() => |set, walk| {
                walk.buffer_of::<T>(set.capacity());
                walk.buffer_of::<$index>(set.capacity());
                walk.scattered::<T>(set.capacity(), $gap(set.capacity(), set.len()), |walk| walk.elements(set, $crate::heap::Seek::Scanning));
            }
        );
    };
}

/// The empty slots for each element of a table that spreads them evenly.
#[inline]
pub(super) fn even_gap(capacity: usize, length: usize) -> usize {
    capacity.checked_div(length).unwrap_or(0)
}

pub(super) use {impl_trace, impl_trace_for_hashed};
