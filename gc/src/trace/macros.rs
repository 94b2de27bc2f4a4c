//! The macros that write this crate's impls of `Trace`.

/// Implements `Trace`, in one of two forms.
///
/// ```text
/// impl[T: Trace] for Vec<T>, allocates[T] => |vec, walk| { … }   describes what the value owns
/// impl[T] for Sender<T>;                                         reports nothing
/// ```
///
/// `holds` lists the types of the parts that lie in the value itself, and `allocates` those in its
/// buffers. `facts = …` adds what neither covers. `opaque = condition` says when the type's drop does
/// more than the description shows. A `where [bounds]` may come first, and further items of the impl
/// after the description, in braces. `inline(always)` is for a common type whose walk is otherwise too
/// large for the optimiser to specialise.
///
/// A description must keep the rule of `Trace`, and must call no code that a user can supply.
macro_rules! impl_trace {
    (
        $(#[$attribute:meta])*
        impl[$($generics:tt)*] for $ty:ty $(, where [$($bounds:tt)*])?
        $(, holds[$($held:ty),*])? $(, allocates[$($allocated:ty),*])?
        $(, facts = $facts:expr)? $(, opaque = $opaque:expr)? $(, inline($always:ident))?
        => |$this:pat_param, $walk:ident| $description:expr $(, { $($item:item)* })?
    ) => {
        $(#[$attribute])*
        // SAFETY: a description names each exclusively owned part once, and only reads.
        unsafe impl<$($generics)*> $crate::Trace for $ty $(where $($bounds)*)? {
            $($($item)*)?

            #[inline]
            fn trace(&self, tracer: &mut $crate::Tracer) {
                tracer.__trace(self);
            }

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline $(($always))?)]
            fn __walk(&self, mut $walk: $crate::trace::Walk<'_>) {
                let $walk = &mut $walk;
                $($walk.opaque_if($opaque);)?
                let $this = self;
                $description
            }

            #[inline]
            #[allow(dead_code, reason = "it cannot be called on an unsized type")]
            fn __facts<const DEPTH: u8>(before: $crate::trace::Facts, _: $crate::trace::Answer<Self>) -> $crate::trace::Facts {
                $($(let before = <$held as $crate::Trace>::__facts::<DEPTH>(before, []);)*)?
                $($(let before = match DEPTH {
                    0 => <$allocated as $crate::Trace>::__facts::<1>(before, []),
                    _ => <$allocated as $crate::Trace>::__facts::<{ $crate::trace::DEEPEST }>(before, []),
                };)*
                let before = before | $crate::trace::Facts::BUFFERS;)?
                before
                    $(| $facts)?
                    $(| $crate::trace::Facts::OPAQUE.when($opaque))?
            }
        }
    };
    ($(impl[$($generics:tt)*] for $ty:ty $(, opaque = $opaque:expr)?;)+) => {$(
        $crate::trace::impl_trace!(
            #[diagnostic::do_not_recommend]
            impl[$($generics)*] for $ty $(, opaque = $opaque)? => |_, _walk| {}
        );
    )+};
}

/// Implements `Trace` for a hash map and a hash set, and for the map with foreign keys. `index` is what
/// they store beside each entry, and `gap` gives the empty slots that iteration passes for each.
macro_rules! impl_trace_for_hashed {
    ($map:ident, $set:ident, index = $index:ty, gap = $gap:expr) => {
        impl_trace_for_hashed!(@map [Trace] $map<K, V, S>, K, $index, $gap, |this| map = this, map);
        impl_trace_for_hashed!(
            @map [Send] $crate::trace::views::Lenient<$map<K, V, S>>, $crate::trace::views::Foreign<K>,
            $index, $gap, |this| map = &this.0, map.iter().map($crate::trace::views::with_foreign_key)
        );
        impl_trace!(
            impl[T: Trace, S: $crate::trace::HidesNoHandle] for $set<T, S>, allocates[T],
            opaque = std::mem::needs_drop::<S>() => |set, walk| {
                walk.buffer_of::<T>(set.capacity());
                walk.buffer_of::<$index>(set.capacity());
                if walk.searches::<T>(set.capacity(), $gap(set.capacity(), set.len())) {
                    walk.elements(set, $crate::heap::Seek::Scanning);
                }
            }
        );
    };
    (@map [$bound:path] $ty:ty, $key:ty, $index:ty, $gap:expr, |$this:ident| $map:ident = $open:expr, $entries:expr) => {
        impl_trace!(
            impl[K: $bound, V: Trace, S: $crate::trace::HidesNoHandle] for $ty, allocates[$key, V],
            opaque = std::mem::needs_drop::<S>() => |$this, walk| {
                let $map = $open;
                walk.buffer_of::<(K, V)>($map.capacity());
                walk.buffer_of::<$index>($map.capacity());
                if walk.searches::<($key, V)>($map.capacity(), $gap($map.capacity(), $map.len())) {
                    walk.entries($entries, $crate::heap::Seek::Scanning);
                }
            }
        );
    };
}

/// The empty slots for each element of a table that spreads them evenly.
#[inline]
pub(super) fn even_gap(capacity: usize, length: usize) -> usize {
    capacity.checked_div(length).unwrap_or(0)
}

pub(crate) use impl_trace;
pub(super) use impl_trace_for_hashed;
