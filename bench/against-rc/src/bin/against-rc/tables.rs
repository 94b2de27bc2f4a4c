//! The Markdown report.

use crate::suite::{Entry, Results, Series};
use crate::targets;
use clap::ValueEnum;
use harness::name;
use harness::report::{Row, document, number, section, verdict};
use programs::{Scale, Shape};

pub fn markdown(results: &Results) -> String {
    let opening = format!(
        "{}. Medians of {} runs, at scale {}. A ratio is Gc's time over Rc's.",
        results.machine, results.runs, results.scale
    );
    let details = results
        .series
        .iter()
        .map(|series| programs(series, results.scale));
    document(opening, details.chain([means(results), misses(results)]))
}

fn programs(series: &Series, scale: Scale) -> Option<String> {
    let row = |entry: &Entry| {
        let mut row = vec![name(entry.program), name(entry.program.shape())];
        match entry.compare() {
            Ok(found) => row.extend(
                [
                    found.ratio,
                    found.small_ratio,
                    found.growth(),
                    found.gc.milliseconds,
                    found.gc.peak_mebibytes,
                    found.rc.peak_mebibytes,
                    found.gc.pause_milliseconds,
                ]
                .map(number),
            ),
            Err(failure) => row.push(failure.to_owned()),
        }
        row
    };
    let small = format!("At scale {}", scale.tenth());
    let header = [
        "Program",
        "Shape",
        "Ratio",
        &small,
        "Growth",
        "Gc, ms",
        "Gc, MiB",
        "Rc, MiB",
        "Pause, ms",
    ];
    let title = format!("On the {} allocator", name(series.allocator));
    section(&title, &header, series.entries.iter().map(row).collect())
}

fn means(results: &Results) -> Option<String> {
    let row = |series: &Series, shape| {
        let (mean, worst) = (series.geometric_mean(shape)?, series.ranking(shape).pop()?);
        Some(vec![
            name(series.allocator),
            format!("{} {}", series.of_shape(shape).count(), name(shape)),
            number(mean),
            verdict(mean, Some(targets::mean_target(shape))),
            format!("{} ({})", number(worst.ratio), name(worst.program)),
        ])
    };
    let rows = results.series.iter().flat_map(|series| {
        Shape::value_variants()
            .iter()
            .filter_map(move |&shape| row(series, shape))
    });
    let header = ["Allocator", "Programs", "Geometric mean", "Target", "Worst"];
    section("Ratios by shape", &header, rows.collect())
}

fn misses(results: &Results) -> Option<String> {
    let rows = results.series.iter().flat_map(|series| {
        let row =
            |miss: targets::Miss| -> Row { vec![name(series.allocator), miss.subject, miss.what] };
        targets::misses(series).into_iter().map(row)
    });
    section(
        "Missed targets",
        &["Allocator", "Program", "Figure"],
        rows.collect(),
    )
}
