//! Slices, arrays and collections. Iterating over them calls no `Hash`, `Eq` or `Ord`.

use crate::Trace;
use crate::trace::walk::{Walk, impl_trace};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::mem::needs_drop;

/// An array up to this long is measured at allocation, as a tuple is.
const SHORT_ARRAY: usize = 12;

impl_trace!(impl[T: Trace] for [T] => |slice, walk| walk.elements(slice));

impl_trace!(impl[T: Trace, const N: usize] for [T; N] => |array, walk| {
    if N <= SHORT_ARRAY {
        array.iter().for_each(|element| walk.field(element));
    } else {
        walk.elements(array);
    }
});

macro_rules! contiguous {
    ($($collection:ident),+) => {$(
        impl_trace!(impl[T: Trace] for $collection<T> => |collection, walk| {
            walk.buffer_of::<T>(collection.capacity());
            walk.elements(collection);
        });
    )+};
}

contiguous!(Vec, VecDeque, BinaryHeap);

impl_trace!(impl[T: Trace] for LinkedList<T> => |list, walk| {
    walk.buffer_of::<(T, [usize; 2])>(list.len());
    walk.elements(list);
});

impl_trace!(impl[T: Trace] for BTreeSet<T> => |set, walk| {
    walk.buffer_of::<T>(set.len());
    walk.elements(set);
});

impl_trace!(impl[K: Trace, V: Trace] for BTreeMap<K, V> => |map, walk| {
    walk.buffer_of::<(K, V)>(map.len());
    walk.entries(map);
});

impl_trace!(impl[T: Trace, S] for HashSet<T, S>, user_drop = needs_drop::<S>() => |set, walk| {
    walk.table_of::<T>(set.capacity());
    walk.elements(set);
});

impl_trace!(
    impl[K: Trace, V: Trace, S] for HashMap<K, V, S>, user_drop = needs_drop::<S>()
    => |map, walk| {
        walk.table_of::<(K, V)>(map.capacity());
        walk.entries(map);
    }
);
