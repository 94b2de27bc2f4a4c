//! The manual's chart: a panel of bars for each headline workload, on the system allocator.

use super::medians::Metric;
use super::targets::time_target_and_aim;
use crate::suite::{Entry, Results};
use anyhow::Result;
use harness::name;
use harness::process::Allocator;
use harness::report::number;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const COLUMNS: usize = 3;
const PANEL: (u32, u32) = (300, 190);
const FONT: &str = "sans-serif";
const OURS: RGBColor = RGBColor(0x1f, 0x6f, 0xeb);
const OTHERS: RGBColor = RGBColor(0xaf, 0xb8, 0xc1);

/// A longer bar, as a multiple of ours, is cut off, so that the close ones can be told apart.
const LONGEST_BAR: f64 = 10.0;

pub fn svg(results: &Results) -> Result<String> {
    let panels: Vec<_> = (results.rows())
        .filter(|entries| time_target_and_aim(entries[0].workload).is_some())
        .collect();
    let rows = panels.len().div_ceil(COLUMNS).max(1);
    let size = (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32 + 40);
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        let body = (canvas.margin(10, 0, 0, 0)).titled(
            "Time in milliseconds, reclaiming included (shorter is better)",
            (FONT, 20),
        )?;
        for (area, entries) in body.split_evenly((rows, COLUMNS)).iter().zip(panels) {
            panel(area, entries)?;
        }
        canvas.present()?;
    }
    Ok(svg)
}

fn panel(area: &DrawingArea<SVGBackend, Shift>, entries: &[Entry]) -> Result<()> {
    let title = name(entries[0].workload);
    let bars: Vec<_> = (entries.iter())
        .filter(|entry| entry.contender.allocator() == Allocator::System)
        .map(|entry| {
            (
                entry,
                entry
                    .median(Metric::Milliseconds)
                    .filter(|_| !entry.leaks()),
            )
        })
        .collect();
    let slowest = bars
        .iter()
        .filter_map(|bar| bar.1)
        .fold(f64::MIN_POSITIVE, f64::max);
    let ours = bars
        .iter()
        .find(|bar| bar.0.contender.is_ours())
        .and_then(|bar| bar.1);
    let limit = ours.map_or(slowest, |ours| slowest.min(ours * LONGEST_BAR));

    // The margins hold the names on the left, and the figures on the right.
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 18, FontStyle::Bold))
        .margin(8)
        .margin_left(80)
        .margin_right(70)
        .build_cartesian_2d(0.0..limit, bars.len() as f64..0.0)?;
    let style = |side| TextStyle::from((FONT, 15)).pos(Pos::new(side, VPos::Center));
    for (row, &(entry, time)) in bars.iter().enumerate() {
        let middle = row as f64 + 0.5;
        let length = time.unwrap_or(0.0).min(limit);
        let colour = if entry.contender.is_ours() {
            OURS
        } else {
            OTHERS
        };
        let label = match time {
            Some(time) if time > limit => format!("» {}", number(time)),
            Some(time) => number(time),
            None if entry.leaks() => "leaks".to_owned(),
            None => entry.runs.failure().to_owned(),
        };
        let corners = [(0.0, middle - 0.38), (length, middle + 0.38)];
        chart.draw_series(time.map(|_| Rectangle::new(corners, colour.filled())))?;
        chart.draw_series([
            EmptyElement::at((0.0, middle))
                + Text::new(name(entry.contender), (-6, 0), style(HPos::Right)),
            EmptyElement::at((length, middle)) + Text::new(label, (5, 0), style(HPos::Left)),
        ])?;
    }
    Ok(())
}
