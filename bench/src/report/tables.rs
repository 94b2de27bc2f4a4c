//! The Markdown report.

use super::medians::Metric;
use super::targets;
use crate::contenders::Contender;
use crate::probes::Figure;
use crate::suite::{Entry, Results};
use harness::name;
use harness::process::{Allocator, Runs};
use harness::report::{Row, document, number, section, verdict};
use workloads::WorkloadName::{self, Scale1m, Scale10m, Scale100k};

const SCALES: [WorkloadName; 3] = [Scale100k, Scale1m, Scale10m];

pub fn markdown(results: &Results) -> String {
    let mut method = format!(
        "{}. Medians of {} runs, with a time-out of {} s.",
        results.machine, results.runs, results.timeout_seconds
    );
    if results.divisor.0.get() > 1 {
        method += &format!(" Every size is divided by {}.", results.divisor.0);
    }
    let all = |_: &WorkloadName| true;
    let sections = [
        speed(results, Allocator::System),
        speed(results, Allocator::Mimalloc),
        figures(results),
        matrix(results, "Time, ms", Metric::Milliseconds, all),
        matrix(results, "Peak memory, MiB", Metric::PeakMebibytes, all),
        matrix(results, "Worst pause, ms", Metric::PauseMilliseconds, all),
        matrix(
            results,
            "Time per operation, ns",
            Metric::NanosecondsPerOperation,
            |workload| SCALES.contains(workload),
        ),
        live_data(results),
    ];
    document(method, sections)
}

fn speed(results: &Results, allocator: Allocator) -> Option<String> {
    let row = |entries: &[Entry]| {
        let workload = entries[0].workload;
        let rival = results.rival(workload, allocator)?;
        let ratio = targets::ratio(results, workload, rival, Metric::Milliseconds)?;
        let mut row = vec![name(workload), name(rival), number(ratio)];
        if allocator == Allocator::System {
            let (target, aim) = targets::time_target_and_aim(workload).unzip();
            row.extend([verdict(ratio, target), verdict(ratio, aim)]);
        }
        Some(row)
    };
    let rows = results.rows().filter_map(row).collect();
    let header = ["Workload", "Rival", "Our time / rival's", "Target", "Aim"];
    match allocator {
        Allocator::System => section("Against Rc, or the fastest collector", &header, rows),
        Allocator::Mimalloc => section("Against Rc or gc-arena, on mimalloc", &header[..3], rows),
    }
}

fn figures(results: &Results) -> Option<String> {
    let row = |source: String, figure: &Figure, value: f64| {
        vec![
            source,
            figure.name.clone(),
            number(value),
            verdict(value, figure.target),
        ]
    };
    let mut rows: Vec<Row> = (targets::others(results).iter())
        .map(|(workload, figure)| row(name(*workload), figure, figure.value))
        .collect();
    for (probe, runs) in &results.probes {
        match runs {
            Runs::Finished(finished) => rows.extend(finished[0].iter().enumerate().filter_map(
                |(index, figure)| {
                    Some(row(
                        name(*probe),
                        figure,
                        runs.median(|run| run[index].value)?,
                    ))
                },
            )),
            failed => rows.push(vec![name(*probe), failed.failure().to_owned()]),
        }
    }
    section(
        "Pauses, memory and scaling",
        &["Workload", "Figure", "Ours", "Target"],
        rows,
    )
}

fn matrix(
    results: &Results,
    title: &str,
    metric: Metric,
    include: impl Fn(&WorkloadName) -> bool,
) -> Option<String> {
    let contenders = results
        .rows()
        .next()?
        .iter()
        .map(|entry| name(entry.contender));
    let header: Row = std::iter::once("Workload".to_owned())
        .chain(contenders)
        .collect();
    let cell = |entry: &Entry| match entry.median(metric) {
        Some(value) if entry.leaks() => number(value) + " (leaks)",
        Some(value) => number(value),
        None => entry.runs.failure().to_owned(),
    };
    let rows = (results.rows())
        .filter(|entries| include(&entries[0].workload))
        .map(|entries| {
            std::iter::once(name(entries[0].workload))
                .chain(entries.iter().map(cell))
                .collect()
        });
    section(title, &header, rows.collect())
}

fn live_data(results: &Results) -> Option<String> {
    let row = |workload| {
        let ours = |metric| results.median(workload, Contender::Unknot, metric);
        let (live, peak) = (ours(Metric::LiveMebibytes)?, ours(Metric::PeakMebibytes)?);
        Some(vec![
            name(workload),
            number(live),
            number(peak),
            number(peak / live),
        ])
    };
    let header = ["Workload", "Live data, MiB", "Peak memory, MiB", "Ratio"];
    section(
        "Our peak memory against live data",
        &header,
        SCALES.into_iter().filter_map(row).collect(),
    )
}
