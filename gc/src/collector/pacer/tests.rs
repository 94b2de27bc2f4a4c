//! The pacer on simulated programs. They assert bounds that any good tuning keeps.

mod simulation;

use super::Config;
use super::constants::CHEAP_GROWTH;
use simulation::{Kind, OBJECT_BYTES, Simulation};

const MIB: usize = 1 << 20;
/// A full collection of the simulated heap costs 3 for each object, and a young one costs 2.
const WORK_PER_OBJECT: u64 = 24;

fn bytes(objects: usize) -> usize {
    objects * OBJECT_BYTES
}

/// The most that a heap may hold, garbage included, while this much of it is live.
fn most_for(live_bytes: usize) -> usize {
    5 * live_bytes / 2 + 3 * CHEAP_GROWTH as usize / 2
}

/// A heap with this many objects that live for ever.
fn beside(live_objects: usize) -> Simulation {
    let mut heap = Simulation::new(Config::DEFAULT);
    heap.run(live_objects, Kind::IMMORTAL);
    heap
}

#[test]
fn cycles_that_die_young_cost_little_work_and_memory_beside_any_live_heap() {
    for live in [0, 100_000, 4_000_000] {
        let mut heap = beside(live);
        heap.run(4_000_000, Kind::living_for(10));
        let phase = heap.run(8_000_000, Kind::living_for(10));
        assert!(phase.work <= WORK_PER_OBJECT / 4 * 8_000_000, "{phase:?}");
        assert!(
            phase.most_bytes <= 5 * bytes(live) / 4 + 8 * MIB,
            "{phase:?}"
        );
    }
}

#[test]
fn a_steady_program_has_bounded_work_and_garbage_whatever_its_objects_lifetime() {
    for lifetime in [1000, 10_000, 100_000, 1_000_000] {
        let phase = beside(0).run(10_000_000, Kind::living_for(lifetime));
        assert!(phase.work <= WORK_PER_OBJECT * 10_000_000, "{phase:?}");
        assert!(phase.most_bytes <= most_for(bytes(lifetime)), "{phase:?}");
    }
}

#[test]
fn a_growing_heap_costs_the_same_for_each_object_at_any_size() {
    let mut heap = beside(250_000);
    for objects in [1_000_000, 4_000_000, 16_000_000] {
        let phase = heap.run(objects, Kind::IMMORTAL);
        assert!(phase.work <= WORK_PER_OBJECT * objects as u64, "{phase:?}");
        assert!(phase.full_collections <= 8, "{phase:?}");
    }
}

#[test]
fn a_heap_that_shrinks_is_collected_though_it_never_grows_again() {
    for churn in [Kind::COUNTED, Kind::living_for(10)] {
        let mut heap = beside(500_000);
        heap.run(2_000_000, churn);
        heap.drop_everything();
        heap.run(64 * 500_000, churn);
        assert!(heap.bytes() <= 4 * MIB, "{}", heap.bytes());
    }
}

#[test]
fn bursts_do_not_pile_up() {
    const BURST: usize = 500_000;
    let mut heap = beside(0);
    for _ in 0..12 {
        let burst = heap.run(BURST, Kind::IMMORTAL);
        heap.drop_everything();
        let lull = heap.run(BURST / 2, Kind::living_for(10));
        assert!(burst.work + lull.work <= WORK_PER_OBJECT * 2 * BURST as u64);
        assert!(burst.most_bytes <= most_for(bytes(BURST)), "{burst:?}");
    }
}

#[test]
fn large_buffers_bring_collections_whether_or_not_allocation_sees_them() {
    for (buffer, lifetime) in [(64 << 10, 1), (64 << 10, 200), (8 * MIB, 1), (MIB, 20)] {
        for is_late in [false, true] {
            let kind = Kind {
                buffer,
                is_late,
                ..Kind::living_for(lifetime)
            };
            let mut heap = beside(0);
            // Until it has seen a few, the pacer cannot know.
            heap.run(1000, kind);
            let phase = heap.run(10_000, kind);
            let live = (lifetime + 2) * buffer;
            assert!(phase.most_bytes <= most_for(live), "{kind:?}: {phase:?}");
        }
    }
}

#[test]
fn a_soft_limit_holds_garbage_under_it_and_costs_bounded_work_when_live_data_is_over_it() {
    let mut heap = Simulation::new(Config {
        soft_limit: Some(bytes(200_000)),
        ..Config::DEFAULT
    });
    let under = heap.run(2_000_000, Kind::living_for(150_000));
    assert!(under.most_bytes <= bytes(200_000), "{under:?}");
    heap.run(400_000, Kind::IMMORTAL);
    let over = heap.run(2_000_000, Kind::living_for(150_000));
    assert!(over.work <= 2 * WORK_PER_OBJECT * 2_000_000, "{over:?}");
}

#[test]
fn a_program_with_no_candidate_is_never_collected() {
    assert_eq!(beside(0).run(10_000_000, Kind::COUNTED).work, 0);
}

#[test]
fn a_larger_growth_factor_trades_memory_for_work() {
    let [eager, lazy] = [1.25, 3.0].map(|growth_factor| {
        let config = Config {
            growth_factor,
            ..Config::DEFAULT
        };
        Simulation::new(config).run(12_000_000, Kind::living_for(2_000_000))
    });
    assert!(eager.work > lazy.work && eager.most_bytes < lazy.most_bytes);
}
