//! What the heap takes from the system allocator.

use crate::watched::{bytes_held, bytes_left_by};
use crate::{Node, RUNTIME_BYTES};
use gc::Gc;
use std::rc::Rc;

const KIB: usize = 1024;

/// The bytes that the result of `make` holds.
fn cost<T>(make: impl FnOnce() -> T) -> usize {
    let before = bytes_held();
    let _made = make();
    bytes_held() - before
}

#[test]
fn a_thread_with_few_objects_of_many_sizes_holds_about_what_rc_would() {
    fn assorted<P: From<Vec<usize>>>() -> Vec<P> {
        (1..=40).map(|length| vec![0; length].into()).collect()
    }

    bytes_left_by(|| {
        let (on_rc, on_gc) = (cost(assorted::<Rc<[usize]>>), cost(assorted::<Gc<[usize]>>));
        assert!(on_gc <= 2 * on_rc + 16 * KIB, "{on_gc} against {on_rc}");
    });
}

#[test]
fn a_thread_with_few_objects_of_one_size_takes_no_page_or_one_small_chunk() {
    for (objects, most) in [
        (1, 16 * KIB),
        (16, 16 * KIB),
        (17, 64 * KIB),
        (40, 64 * KIB),
    ] {
        bytes_left_by(move || {
            let bytes = cost(|| Vec::from_iter((0..objects).map(|_| Gc::<Node>::default())));
            assert!(bytes <= most + RUNTIME_BYTES.end(), "{bytes} for {objects}");
        });
    }
}

#[test]
fn a_weak_needs_no_allocation() {
    bytes_left_by(|| {
        let objects: Vec<Gc<Node>> = (0..100).map(|_| Gc::default()).collect();
        let mut weaks = Vec::with_capacity(2000);
        assert_eq!(cost(|| weaks.extend(objects.iter().map(Gc::downgrade))), 0);
        assert_eq!(cost(|| weaks.resize(350, weaks[0].clone())), 0);
    });
}

#[test]
fn the_count_of_very_many_weaks_is_given_back_with_the_object() {
    for object_goes_first in [false, true] {
        let left = bytes_left_by(move || {
            let mut object = Some(Gc::<Node>::default());
            let weak = Gc::downgrade(object.as_ref().unwrap());
            object.take_if(|_| object_goes_first);
            let _weaks = vec![weak; 2000];
            drop(object);
        });
        assert_eq!(left, 0);
    }
}

#[cfg(not(gc_no_pages))]
#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn an_entry_of_a_weak_map_takes_under_150_bytes() {
    // Just over a power of two, where the table has the most room to spare.
    const ENTRIES: usize = 66_000;
    bytes_left_by(|| {
        let keys: Vec<Gc<Node>> = (0..ENTRIES).map(|_| Gc::default()).collect();
        let map = gc::WeakMap::new();
        let bytes = cost(|| keys.iter().for_each(|key| map.insert(key, 0_u64)));
        assert!(bytes < 150 * ENTRIES, "{} each", bytes / ENTRIES);
    });
}
