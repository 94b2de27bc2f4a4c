//! Each corruption of a heap makes the next pause abort, and name the invariant by its number.

use crate::Gc;
use crate::collector::rc::Heap;
use crate::collector::with_heap;
use crate::heap::{Age, Object};
use std::process::Command;

type Corrupt = fn(&Heap, Object);

const CORRUPTIONS: [(&str, Corrupt); 4] = [
    ("2", |_, object| object.nominate()),
    ("4", |_, object| object.pin()),
    ("10", |_, object| object.grow_to(Age::Old)),
    ("11", |heap, _| heap.deferral.set_budget(Some(1))),
];

#[test]
fn a_corrupt_heap_is_named_by_its_invariant() {
    const IN_CHILD: &str = "GC_TEST_BREAKS_INVARIANT";
    let chosen = std::env::var(IN_CHILD).ok();
    for (number, corrupt) in CORRUPTIONS {
        if chosen.is_none() {
            let child = Command::new(std::env::current_exe().unwrap())
                .arg("a_corrupt_heap_is_named_by_its_invariant")
                .env(IN_CHILD, number)
                .output()
                .unwrap();
            let message = String::from_utf8_lossy(&child.stderr);
            assert_eq!(child.status.code(), None, "{number} did not abort");
            assert!(
                message.contains(&format!("invariant {number} (")),
                "{message}"
            );
        } else if chosen.as_deref() == Some(number) {
            let handle = Gc::new(Gc::new(0));
            with_heap(|heap| corrupt(heap, Gc::object(&handle)));
            crate::collect();
        }
    }
}
