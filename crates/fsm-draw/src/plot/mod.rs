//! Plots, drawn by plotters. This file holds the frame that they share.

mod bars;
mod curves;
mod timing;

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use bars::Bars;
pub use curves::Plot;
pub use timing::Timing;

use crate::{Error, text};

type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// The width of the area inside the axes.
const AREA_WIDTH: u32 = 620;
/// The room above that area for the title, and below it for the axis.
const ABOVE: u32 = 44;
const BELOW: u32 = 52;
const FONT: f64 = 12.0;
const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const MAX_ROWS: usize = 1000;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
fn colour(series: usize) -> RGBColor {
    let all = [
        (0, 114, 178),
        (213, 94, 0),
        (0, 158, 115),
        (204, 121, 167),
        (230, 159, 0),
        (86, 180, 233),
        (0, 0, 0),
    ];
    let (red, green, blue) = all[series % all.len()];
    RGBColor(red, green, blue)
}

/// Plotters divides a font's size by 1.24.
fn font(size: f64, align: HPos) -> TextStyle<'static> {
    ("monospace", size * 1.24)
        .into_font()
        .color(&INK)
        .pos(Pos::new(align, VPos::Center))
}

/// The room that the widest of `labels` takes, with a gap on each side.
fn room<'a>(labels: impl IntoIterator<Item = &'a String>) -> u32 {
    labels
        .into_iter()
        .map(|label| text::width(label, FONT).ceil() as u32)
        .max()
        .unwrap_or(0)
        + 24
}

/// A range that holds all `values`, and is wide enough to divide into ticks.
fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let bounds = values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or((0.0, 1.0));
    let size = low.abs().max(high.abs());
    if high - low > (size * 1e-9).max(1e-12) {
        low..high
    } else {
        low..high + (size * 0.1).max(1.0)
    }
}

/// A number with no trailing zeros. It has six significant digits, or as many more as it takes
/// to show a difference of `resolution`.
fn number(value: f64, resolution: f64) -> String {
    let decimals =
        (value.abs().log10().floor() - resolution.log10().floor()).clamp(5.0, 16.0) as usize;
    let rounded: f64 = if value.abs() < 1e-15 {
        0.0
    } else {
        format!("{value:.decimals$e}").parse().unwrap_or(value)
    };
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// The label of a tick on an axis that shows `range`.
fn tick(value: f64, range: &Range<f64>) -> String {
    number(value, (range.end - range.start) / 10.0)
}

/// The axes of a plot and the room around them.
struct Frame<'a> {
    title: &'a str,
    x: Range<f64>,
    y: Range<f64>,
    x_label: &'a str,
    /// `None` for rows that name themselves, in place of a scale.
    y_label: Option<&'a str>,
    left: u32,
    right: u32,
    height: u32,
}

impl Frame<'_> {
    fn draw(
        self,
        contents: impl FnOnce(&Page<'_>, &mut Chart<'_, '_>) -> Drawn,
    ) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw_into(&mut svg, contents)
            .map_err(|error| Error::Backend {
                cause: error.to_string(),
            })?;
        Ok(svg)
    }

    fn draw_into(
        self,
        svg: &mut String,
        contents: impl FnOnce(&Page<'_>, &mut Chart<'_, '_>) -> Drawn,
    ) -> Drawn {
        let (x, y) = (self.x.clone(), self.y.clone());
        let x_tick = |value: &f64| tick(*value, &x);
        let y_tick = |value: &f64| tick(*value, &y);
        // Long labels take more room, so fewer of them fit on the axis.
        let ticks: Vec<String> = RangedCoordf64::from(x.clone())
            .key_points(9_usize)
            .iter()
            .map(x_tick)
            .collect();
        let tick_room = room(&ticks) - 16;
        let right = self.right.max(36).max(tick_room / 2);
        let width = (self.left + AREA_WIDTH + right).max(text::width(self.title, 14.0) as u32 + 24);
        let page =
            SVGBackend::with_string(svg, (width, ABOVE + self.height + BELOW)).into_drawing_area();
        page.fill(&WHITE)?;
        let bold = ("monospace", 14.0 * 1.24, FontStyle::Bold)
            .into_font()
            .color(&INK);
        page.draw_text(self.title, &bold, (12, 12))?;
        let mut chart = ChartBuilder::on(&page)
            .margin_top(ABOVE)
            .margin_right(right)
            .x_label_area_size(BELOW)
            .y_label_area_size(self.left)
            .build_cartesian_2d(self.x, self.y)?;
        let style = font(FONT, HPos::Center);
        let mut mesh = chart.configure_mesh();
        mesh.label_style(style.clone())
            .max_light_lines(0)
            .bold_line_style(INK.mix(0.1))
            .axis_style(INK);
        mesh.x_labels((AREA_WIDTH / tick_room).clamp(3, 9) as usize)
            .y_labels(8)
            .x_label_formatter(&x_tick)
            .y_label_formatter(&y_tick);
        if self.y_label.is_none() {
            mesh.disable_y_mesh().disable_y_axis();
        }
        mesh.draw()?;
        let (across, down) = chart.plotting_area().get_pixel_range();
        page.draw_text(
            self.x_label,
            &style,
            ((across.start + across.end) / 2, down.end + 36),
        )?;
        if let Some(label) = self.y_label {
            page.draw_text(
                label,
                &style.transform(FontTransform::Rotate270),
                (14, (down.start + down.end) / 2),
            )?;
        }
        contents(&page, &mut chart)?;
        page.present()
    }
}

/// Writes the name of the row whose middle is at `y`, left of the axes.
fn name_row(page: &Page<'_>, chart: &Chart<'_, '_>, y: f64, name: &str) -> Drawn {
    let (x, y) = chart.backend_coord(&(chart.x_range().start, y));
    page.draw_text(name, &font(FONT, HPos::Right), (x - 10, y))
}
