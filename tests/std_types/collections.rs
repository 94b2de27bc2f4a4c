//! Arrays and collections.

use crate::cycle::{Link, assert_leaf, assert_traced};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, DefaultHasher};
use std::iter::repeat_with;

/// Enough for a B-tree of several nodes.
const LENGTH: usize = 40;

/// A hasher that is not `Trace`.
#[derive(Default)]
pub struct OpaqueHasher;

impl BuildHasher for OpaqueHasher {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher::new()
    }
}

pub fn links<C: FromIterator<Link>>(link: &dyn Fn() -> Link) -> C {
    repeat_with(link).take(LENGTH).collect()
}

pub fn pairs<C: FromIterator<(Link, Link)>>(link: &dyn Fn() -> Link) -> C {
    repeat_with(|| (link(), link())).take(LENGTH).collect()
}

#[test]
fn arrays_short_and_long() {
    assert_leaf::<[Link; 0]>([]);
    assert_traced::<[Link; 12]>(|link| std::array::from_fn(|_| link()));
    assert_traced::<[Link; 13]>(|link| std::array::from_fn(|_| link()));
}

#[test]
fn sequences_and_sets() {
    assert_traced(links::<Vec<_>>);
    assert_traced(links::<LinkedList<_>>);
    assert_traced(links::<BinaryHeap<_>>);
    assert_traced(links::<BTreeSet<_>>);
    assert_traced(links::<HashSet<_, OpaqueHasher>>);
}

#[test]
fn a_deque_that_wraps_round() {
    assert_traced(|link| {
        let mut deque = VecDeque::with_capacity(4);
        deque.push_back(link());
        deque.push_front(link());
        assert!(!deque.as_slices().1.is_empty());
        deque
    });
}

#[test]
fn maps_with_handles_in_keys_values_or_both() {
    assert_traced(pairs::<BTreeMap<_, _>>);
    assert_traced(pairs::<HashMap<_, _, OpaqueHasher>>);
    assert_traced(|link| BTreeMap::from([(1, link()), (2, link())]));
    assert_traced(|link| HashMap::from([(link(), 1), (link(), 2)]));
}

#[test]
fn an_empty_first_element_does_not_end_the_walk() {
    assert_traced(|link| vec![None, Some(link())]);
    assert_traced(|link| vec![Vec::new(), vec![link()]]);
}

#[test]
fn plain_data_is_not_iterated() {
    // No loop gets through this many.
    assert_leaf(vec![(); usize::MAX]);
}
