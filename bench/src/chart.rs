//! Panels of bars, each of which is a ratio of two times, on a logarithmic axis.

use crate::report::number;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const PANEL_WIDTH: u32 = 450;
const ROW_HEIGHT: u32 = 18;
const FONT: &str = "sans-serif";
const FASTER: RGBColor = RGBColor(0x1f, 0x6f, 0xeb);
const SLOWER: RGBColor = RGBColor(0xd9, 0x77, 0x06);
const RULES: RGBColor = RGBColor(0xd8, 0xde, 0xe4);

/// How many doublings the axis shows on each side of 1. A longer bar is cut off.
const DOUBLINGS: i32 = 2;

/// A title, and the name and ratio of each bar.
pub type Panel = (String, Vec<(String, Result<f64, &'static str>)>);

pub fn draw(path: &Path, title: &str, panels: &[Panel]) -> Result<()> {
    let bars = panels.iter().fold(1, |most, panel| panel.1.len().max(most));
    let rows = panels.len().div_ceil(2).max(1);
    let height = rows as u32 * (ROW_HEIGHT * bars as u32 + 75) + 35;
    let canvas = SVGBackend::new(path, (2 * PANEL_WIDTH, height)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let body = canvas.margin(10, 0, 0, 0).titled(title, (FONT, 22))?;
    for (area, panel) in body.split_evenly((rows, 2)).iter().zip(panels) {
        draw_panel(area, panel, bars)?;
    }
    Ok(canvas.present()?)
}

fn draw_panel(
    area: &DrawingArea<SVGBackend, Shift>,
    (title, bars): &Panel,
    rows: usize,
) -> Result<()> {
    let edge = f64::from(DOUBLINGS);
    // The margins hold the names on the left, and the figures on the right.
    let area = (area.margin(10, 0, 0, 0)).titled(title, (FONT, 18, FontStyle::Bold))?;
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_left(140)
        .margin_right(75)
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
    for (row, (name, ratio)) in bars.iter().enumerate() {
        let middle = row as f64 + 0.5;
        let end = ratio.map_or(0.0, f64::log2).clamp(-edge, edge);
        let colour = if end <= 0.0 { FASTER } else { SLOWER };
        let figure = ratio.map_or_else(String::from, number);
        let corners = [(0.0, middle - 0.36), (end, middle + 0.36)];
        chart.draw_series([Rectangle::new(corners, colour.filled())])?;
        chart.draw_series([
            EmptyElement::at((-edge, middle))
                + Text::new(name.clone(), (-8, 0), style(HPos::Right)),
            EmptyElement::at((edge, middle)) + Text::new(figure, (8, 0), style(HPos::Left)),
        ])?;
    }
    Ok(())
}
