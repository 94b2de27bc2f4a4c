//! For each invariant, a fault in the heap makes the verifier abort and name it.

use crate::collector::pacer::Tally;
use crate::collector::plan::Collector;
use crate::collector::rc::Heap;
use crate::collector::with_heap;
use crate::heap::{Age, Invariant, Object, Role, Trial};
use crate::{Gc, WeakMap};
use std::cell::RefCell;
use std::process::Command;

/// Plants a fault, given a watched object in a page.
type Plant = fn(&Heap, Object);

const FAULTS: [(Invariant, Plant); 12] = [
    (Invariant::Zombies, |_, object| {
        object.become_zombie();
        object.set_count(0);
    }),
    (Invariant::CandidatesHaveCards, |_, object| {
        object.nominate()
    }),
    (Invariant::Entries, |_, _| {
        let (map, key) = (WeakMap::new(), Gc::new(0));
        map.insert(&key, 0);
        Gc::object(&key).keyed_entries().next().unwrap().decrement();
        std::mem::forget((map, key));
    }),
    (Invariant::HeldByAList, |_, object| object.pin()),
    (Invariant::CondemnedBySweep, |_, object| {
        // SAFETY: the process aborts before any handle is used.
        unsafe { object.condemn(Trial::Idle) }
    }),
    (Invariant::FrozenObjects, |heap, object| {
        // This thaws the heap, after which nothing may be frozen.
        heap.watch(Gc::object(&Gc::new(0)));
        object.assign(Role::Frozen);
    }),
    (Invariant::FreeLists, |_, _| {
        let freed = Gc::object(&watched());
        freed.set_count(1);
    }),
    (Invariant::PageStatus, |heap, object| {
        heap.space.plant_wrong_status(object)
    }),
    (Invariant::CardChains, |heap, object| {
        heap.space.plant_stray_card(object)
    }),
    (Invariant::Accounts, |_, object| object.grow_to(Age::Old)),
    (Invariant::NothingOutlivesAPause, |heap, _| {
        heap.deferral.set_budget(Some(1))
    }),
    (Invariant::BoundedWork, |heap, _| {
        // A second job starts, though the first has spent all the credit.
        let mut collector = Collector::default();
        for work in [1 << 30, 1] {
            let mut done = Tally::default();
            done.work += work;
            collector.pacer.note_full_work(done, true);
        }
        super::verify(heap, &collector);
    }),
];

fn watched() -> Gc<RefCell<Option<Gc<dyn crate::Trace>>>> {
    Gc::default()
}

#[test]
fn a_corrupt_heap_is_named_by_its_invariant() {
    const IN_CHILD: &str = "GC_TEST_BREAKS_INVARIANT";
    if let Ok(index) = std::env::var(IN_CHILD) {
        // The first few objects of a size are not in a page.
        let handles = [(); 20].map(|()| watched());
        let (_, plant) = FAULTS[index.parse::<usize>().unwrap()];
        with_heap(|heap| plant(heap, Gc::object(&handles[19])));
        crate::collect();
        return;
    }
    for (index, (invariant, _)) in FAULTS.into_iter().enumerate() {
        let child = Command::new(std::env::current_exe().unwrap())
            .arg("a_corrupt_heap_is_named_by_its_invariant")
            .env(IN_CHILD, index.to_string())
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&child.stderr);
        assert_eq!(child.status.code(), None, "{invariant:?} did not abort");
        let name = format!("invariant {} ({invariant:?})", index + 1);
        assert!(message.contains(&name), "no {name} in {message}");
    }
}
