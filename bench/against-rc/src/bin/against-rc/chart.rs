//! The README's chart: a bar for each program, which starts at `Rc`'s time, on a logarithmic axis.

use crate::suite::{Results, Series};
use anyhow::{Context, Result};
use harness::name;
use harness::report::number;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use programs::Shape;

const PANEL_WIDTH: u32 = 450;
const ROW_HEIGHT: u32 = 18;
const FONT: &str = "sans-serif";
const FASTER: RGBColor = RGBColor(0x1f, 0x6f, 0xeb);
const SLOWER: RGBColor = RGBColor(0xd9, 0x77, 0x06);
const RULES: RGBColor = RGBColor(0xd8, 0xde, 0xe4);

/// How many doublings the axis shows on each side of 1. A longer bar is cut off.
const DOUBLINGS: i32 = 2;

pub fn svg(results: &Results) -> Result<String> {
    let series = results.series.first().context("there are no results")?;
    let shapes = [Shape::Acyclic, Shape::Cyclic];
    let rows = shapes
        .iter()
        .fold(1, |most, &shape| series.of_shape(shape).count().max(most));
    let mut svg = String::new();
    {
        let size = (2 * PANEL_WIDTH, ROW_HEIGHT * rows as u32 + 110);
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        let body = (canvas.margin(10, 0, 0, 0)).titled(
            "Gc's time over Rc's, reclaiming included (under 1 is faster)",
            (FONT, 22),
        )?;
        for (area, shape) in body.split_evenly((1, 2)).iter().zip(shapes) {
            panel(area, series, shape, rows)?;
        }
        canvas.present()?;
    }
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    series: &Series,
    shape: Shape,
    rows: usize,
) -> Result<()> {
    let Some(mean) = series.geometric_mean(shape) else {
        return Ok(());
    };
    let title = match shape {
        Shape::Acyclic => "No cycles",
        Shape::Cyclic => "Cycles, which Rc must break or avoid",
    };
    let (edge, bars) = (f64::from(DOUBLINGS), series.ranking(shape));

    // The margins hold the names on the left, and the figures on the right.
    let area = (area.margin(10, 0, 0, 0)).titled(
        &format!("{title}: mean {}", number(mean)),
        (FONT, 18, FontStyle::Bold),
    )?;
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_left(140)
        .margin_right(65)
        .margin_bottom(30)
        .build_cartesian_2d(-edge..edge, rows as f64..0.0)?;
    let style = |side| TextStyle::from((FONT, 15)).pos(Pos::new(side, VPos::Center));

    for doublings in -DOUBLINGS..=DOUBLINGS {
        let foot = (f64::from(doublings), bars.len() as f64);
        let colour = if doublings == 0 { BLACK } else { RULES };
        chart.draw_series([PathElement::new([(foot.0, 0.0), foot], colour)])?;
        let label = Text::new(foot.0.exp2().to_string(), (0, 12), style(HPos::Center));
        chart.draw_series([EmptyElement::at(foot) + label])?;
    }
    for (row, found) in bars.iter().enumerate() {
        let middle = row as f64 + 0.5;
        let end = found.ratio.log2().clamp(-edge, edge);
        let colour = if end <= 0.0 { FASTER } else { SLOWER };
        let cut = if end == edge { "» " } else { "" };
        let figure = format!("{cut}{}", number(found.ratio));
        let corners = [(0.0, middle - 0.36), (end, middle + 0.36)];
        chart.draw_series([Rectangle::new(corners, colour.filled())])?;
        chart.draw_series([
            EmptyElement::at((-edge, middle))
                + Text::new(name(found.program), (-8, 0), style(HPos::Right)),
            EmptyElement::at((edge, middle)) + Text::new(figure, (8, 0), style(HPos::Left)),
        ])?;
    }
    Ok(())
}
