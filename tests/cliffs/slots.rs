//! The slots and pages of objects that die by count are used again or given back, with no collection.

use crate::meter::*;
use crate::support::*;
use std::collections::VecDeque;

const MIB: usize = 1 << 20;

#[test]
fn a_queue_of_candidates_reuses_its_slots_at_any_length() {
    for (length, is_suspended) in [(1000, true), (150_000, true), (150_000, false)] {
        on_new_heap(|| {
            let _guard = is_suspended.then(gc::suspend);
            let mut queue: VecDeque<_> = (0..length).map(|each| touched(node(each))).collect();
            let full = gc::stats().reserved_bytes;
            for each in 0..150_000 {
                queue.pop_front();
                queue.push_back(touched(node(each)));
            }
            let reserved = gc::stats().reserved_bytes;
            assert!(reserved <= full + MIB / 2, "{full} grew to {reserved}");
        });
    }
}

#[test]
fn a_heap_that_empties_by_count_gives_its_pages_back() {
    const OBJECTS: usize = 200_000;
    for (are_candidates, are_old) in [(false, false), (true, false), (true, true)] {
        on_new_heap(|| {
            let _guard = (!are_old).then(gc::suspend);
            let make = |value| match are_candidates {
                true => touched(node(value)),
                false => node(value),
            };
            let mut nodes: Vec<_> = (0..OBJECTS).map(make).collect();
            let full = gc::stats().reserved_bytes;
            nodes.retain(|node| node.value % (OBJECTS / 2 - 1) == 0);
            if are_old {
                // A pass that is under way keeps the slots of its members until allocation ends it.
                (0..OBJECTS / 4).for_each(|each| drop(node(each)));
            }
            let reserved = gc::stats().reserved_bytes;
            assert_eq!(live(), 3);
            assert!(reserved <= full / 4, "{full} fell only to {reserved}");
        });
    }
}

#[test]
fn large_objects_that_die_by_count_are_given_back() {
    let objects: Vec<_> = (0..4000).map(|_| touched(looped([0_u8; 4000]))).collect();
    objects.iter().for_each(|object| drop(object.this.take()));
    drop(objects);
    assert!(gc::stats().reserved_bytes <= 2 * MIB);
}

/// glibc keeps what is freed unless it is asked not to, so this looks at the process, and needs its own.
#[cfg(all(target_os = "linux", target_env = "gnu", not(gc_no_pages)))]
#[test]
fn a_heap_that_empties_by_count_stops_being_resident() {
    const IN_CHILD: &str = "GC_TEST_MEASURES_ITS_PROCESS";
    if std::env::var_os(IN_CHILD).is_none() {
        let child = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["stops_being_resident"])
            .env(IN_CHILD, "1")
            .output()
            .unwrap();
        return assert!(
            child.status.success(),
            "{}",
            String::from_utf8_lossy(&child.stdout)
        );
    }
    let resident_pages = || -> usize {
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
        sizes.split(' ').nth(1).unwrap().parse().unwrap()
    };
    let fill = || Vec::from_iter((0..120_000).map(|_| gc::Gc::new([1_u8; 480])));
    // Once it has freed a large block, glibc takes smaller ones from its heap.
    drop(std::hint::black_box(vec![1_u8; 4 * MIB]));
    let mut objects = fill();
    let full = resident_pages();
    objects.drain(..objects.len() - 3);
    (0..100_000).for_each(|each| drop(node(each)));
    assert!(
        resident_pages() < full / 2,
        "{full} fell only to {}",
        resident_pages()
    );
}
