//! The ratios that this library is held to. One whose runs are missing is left out.

use super::medians::Metric;
use crate::contenders::Contender;
use crate::probes::Figure;
use crate::suite::Results;
use harness::name;
use workloads::WorkloadName::{self, *};

/// Our time over the rival's: the most that it may be, and what tuning aims at.
pub fn time_target_and_aim(workload: WorkloadName) -> Option<(f64, f64)> {
    match workload {
        Trees => Some((0.6, 0.35)),
        Walk => Some((1.15, 1.0)),
        Dom | Rewire => Some((0.8, 0.5)),
        Cycles | OldHeap => Some((0.6, 0.5)),
        _ => None,
    }
}

/// Our figure over another contender's on the same allocator.
pub fn ratio(
    results: &Results,
    workload: WorkloadName,
    other: Contender,
    metric: Metric,
) -> Option<f64> {
    let ours = results.median(workload, Contender::ours(other.allocator()), metric)?;
    Some(ours / results.median(workload, other, metric)?)
}

/// The targets for pauses, memory and scaling.
pub fn others(results: &Results) -> Vec<(WorkloadName, Figure)> {
    use Contender::{GcArena, Rc, UnknotMimalloc};
    use Metric::*;

    let ours = |workload, metric| results.median(workload, Contender::Unknot, metric);
    let mut figures = Vec::new();
    let mut add = |workload, name: &str, value: Option<f64>, target| {
        figures.extend(value.map(|value| (workload, Figure::new(name, value).at_most(target))));
    };
    let divide = |a: Option<f64>, b: Option<f64>| Some(a? / b?);

    for (workload, what, metric, other, target) in [
        (Trees, "peak memory", PeakMebibytes, Rc, 1.0),
        (OldHeap, "worst pause", PauseMilliseconds, GcArena, 1.0),
        (OldHeap, "peak memory", PeakMebibytes, GcArena, 1.0),
        (Rewire, "worst pause", PauseMilliseconds, GcArena, 0.1),
        (Rewire, "peak memory", PeakMebibytes, GcArena, 1.0),
        (Scale1m, "time", Milliseconds, GcArena, 1.0),
        (Scale10m, "time", Milliseconds, GcArena, 1.0),
    ] {
        let label = format!("{what} / {}'s", name(other));
        add(
            workload,
            &label,
            ratio(results, workload, other, metric),
            target,
        );
    }

    for workload in [Trees, Walk, Dom, Cycles, OldHeap, Rewire] {
        let on_mimalloc = results.median(workload, UnknotMimalloc, PeakMebibytes);
        let growth = divide(on_mimalloc, ours(workload, PeakMebibytes));
        add(
            workload,
            "peak memory on mimalloc / on the system allocator",
            growth,
            1.25,
        );
    }

    let destructors = divide(ours(CyclesDrop, Milliseconds), ours(Cycles, Milliseconds));
    add(CyclesDrop, "time / that of cycles", destructors, 1.5);

    let per_operation = |workload| ours(workload, NanosecondsPerOperation);
    let slowdown = divide(per_operation(Scale10m), per_operation(Scale1m));
    add(
        Scale10m,
        "time per operation / that of scale-1m",
        slowdown,
        2.0,
    );
    let overhead = divide(ours(Scale10m, PeakMebibytes), ours(Scale10m, LiveMebibytes));
    add(Scale10m, "peak memory / live data", overhead, 2.5);

    add(
        Buffers,
        "peak memory, MiB",
        ours(Buffers, PeakMebibytes),
        64.0,
    );
    figures
}
