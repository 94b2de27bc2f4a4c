//! Slices, arrays and collections. Iterating over them calls no `Hash`, `Eq` or `Ord`.

use crate::Trace;
use crate::heap::Seek;
use crate::trace::macros::{even_gap, impl_trace, impl_trace_for_hashed};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

/// An array up to this long is walked as a tuple is, and costs no fuel.
const SHORT_ARRAY: usize = 12;

impl_trace!(impl[T: Trace] for [T], holds[T], inline(always) => |slice, walk| walk.slice(slice));

impl_trace!(impl[T: Trace, const N: usize] for [T; N], holds[T] => |array, walk| {
    if N <= SHORT_ARRAY {
        for element in array {
            walk.part(element);
        }
    } else {
        walk.inner(array.as_slice());
    }
});

impl_trace!(impl[T: Trace] for VecDeque<T>, allocates[T] => |deque, walk| {
    let (front, back) = deque.as_slices();
    walk.buffer_of::<T>(deque.capacity());
    walk.allocated_slice(front);
    walk.allocated_slice(back);
});

impl_trace!(impl[T: Trace] for BinaryHeap<T>, allocates[T] => |heap, walk| {
    walk.buffer_of::<T>(heap.capacity());
    walk.allocated_slice(heap.as_slice());
});

impl_trace!(impl[T: Trace] for Vec<T>, allocates[T], inline(always) => |vec, walk| {
    walk.buffer_of::<T>(vec.capacity());
    walk.allocated_slice(vec);
});

impl_trace!(impl[T: Trace] for LinkedList<T>, allocates[T] => |list, walk| {
    walk.buffer_of::<(T, [usize; 2])>(list.len());
    walk.elements(list, Seek::Linked);
});

impl_trace!(impl[T: Trace] for BTreeSet<T>, allocates[T] => |set, walk| {
    walk.buffer_of::<T>(set.len());
    walk.elements(set, Seek::Linked);
});

impl_trace!(impl[K: Trace, V: Trace] for BTreeMap<K, V>, allocates[K, V] => |map, walk| {
    walk.buffer_of::<(K, V)>(map.len());
    walk.entries(map, Seek::Linked);
});

impl_trace_for_hashed!(HashMap, HashSet, index = u8, gap = even_gap);
