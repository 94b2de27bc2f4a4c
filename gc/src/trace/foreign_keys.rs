//! std's maps whose keys are `Send` but not `Trace`, alone or inside std's wrappers.

use super::macros::{even_gap, impl_trace};
use super::std_types::{locked, peek, try_peek};
use super::walk::Walk;
use super::{Trace, Untraced};
use crate::heap::Seek;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::mem::needs_drop;
use std::sync::{Mutex, OnceLock, RwLock};

/// It is `Trace` if `T` is such a map, and reports the map's values.
#[repr(transparent)]
pub struct ForeignKeys<T>(T);

impl<T> ForeignKeys<T> {
    #[inline(always)]
    pub(super) fn view(value: &T) -> &Self {
        // SAFETY: it is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(value).cast() }
    }
}

#[inline(always)]
fn entry<'a, K, V>((key, value): (&'a K, &'a V)) -> (&'a Untraced<K>, &'a V) {
    (Untraced::view(key), value)
}

impl_trace!(
    impl[K: Send, V: Trace, S] for ForeignKeys<HashMap<K, V, S>>, holds[Untraced<K>, V],
    user_drop = needs_drop::<S>() => |this, walk| {
        let map = &this.0;
        walk.buffer_of::<(K, V)>(map.capacity());
        walk.buffer_of::<u8>(map.capacity());
        let gap = even_gap(map.capacity(), map.len());
        walk.scattered::<(Untraced<K>, V)>(map.capacity(), gap, |walk| walk.entries(map.iter().map(entry), Seek::Scanning));
    }
);

impl_trace!(
    impl[K: Send, V: Trace] for ForeignKeys<BTreeMap<K, V>>, holds[Untraced<K>, V] => |this, walk| {
        walk.buffer_of::<(K, V)>(this.0.len());
        walk.entries(this.0.iter().map(entry), Seek::Linked);
    }
);

macro_rules! wrappers {
    ($($($wrapper:ident),+ => |$value:ident, $walk:ident| $description:expr;)+) => {$($(
        impl_trace!(
            impl[T] for ForeignKeys<$wrapper<T>>, where [ForeignKeys<T>: Trace],
            holds[ForeignKeys<T>] => |this, $walk| {
                let $value = &this.0;
                $description
            }
        );
    )+)+};
}

wrappers! {
    Option => |option, walk| walk.optional(option.as_ref().map(ForeignKeys::<T>::view));
    OnceCell, OnceLock => |cell, walk| walk.optional(cell.get().map(ForeignKeys::<T>::view));
    Cell => |cell, walk| walk.field(ForeignKeys::<T>::view(peek(cell)));
    RefCell => |cell, walk| match try_peek(cell) {
        Some(contents) => walk.field(ForeignKeys::<T>::view(contents)),
        None => walk.unseen::<T>(),
    };
    Mutex => |lock, walk| locked(walk, || lock.try_lock(), ForeignKeys::<T>::view);
    RwLock => |lock, walk| locked(walk, || lock.try_read(), ForeignKeys::<T>::view);
    Box => |boxed, walk| {
        walk.buffer_of::<T>(1);
        walk.pointee(ForeignKeys::<T>::view(boxed));
    };
    Vec, VecDeque => |list, walk| {
        walk.buffer_of::<T>(list.capacity());
        walk.elements(list.iter().map(ForeignKeys::<T>::view), Seek::Scanning);
    };
}
