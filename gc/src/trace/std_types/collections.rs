//! Slices, arrays and collections. Iterating over them calls no `Hash`, `Eq` or `Ord`.

use crate::Trace;
use crate::trace::walk::{Walk, impl_trace, impl_trace_for_hashed};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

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

impl_trace_for_hashed!(HashMap, HashSet, index = u8);
