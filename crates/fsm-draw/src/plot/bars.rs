use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{FONT, Frame, MAX_ROWS, colour, font, name_row, number, room, span};
use crate::Error;
use crate::text::one_line;

/// A chart of named horizontal bars that start at zero.
///
/// ```
/// let chart = fsm_draw::Bars::new("Mean wait").x_label("seconds").bar("one lift", 41.5).bar("two lifts", 18.0);
/// assert!(chart.svg()?.contains("41.5"));
/// # Ok::<(), fsm_draw::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Bars {
    title: String,
    x_label: String,
    bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq)]
struct Bar {
    name: String,
    value: f64,
    note: String,
}

impl Bars {
    /// A chart with no bars.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: one_line(&title.into()),
            x_label: String::new(),
            bars: Vec::new(),
        }
    }

    /// Says what the bars measure.
    pub fn x_label(mut self, label: impl Into<String>) -> Self {
        self.x_label = one_line(&label.into());
        self
    }

    /// Adds a bar below the others, with its value written at its end.
    pub fn bar(self, name: impl Into<String>, value: f64) -> Self {
        // A number with no exponent looks exact, so none of its whole digits is rounded away.
        let resolution = if value.abs() < 1e9 { 1.0 } else { value.abs() };
        self.bar_with_note(name, value, number(value, resolution))
    }

    /// Adds a bar with `note` written at its end.
    pub fn bar_with_note(
        mut self,
        name: impl Into<String>,
        value: f64,
        note: impl Into<String>,
    ) -> Self {
        self.bars.push(Bar {
            name: one_line(&name.into()),
            value,
            note: one_line(&note.into()),
        });
        self
    }

    /// The chart as SVG.
    ///
    /// # Errors
    ///
    /// [`Error::BadValue`] for a value that is not finite, and [`Error::TooLarge`] past 1,000 bars.
    pub fn svg(&self) -> Result<String, Error> {
        Error::check_size("bars", self.bars.len(), MAX_ROWS)?;
        self.bars
            .iter()
            .try_for_each(|bar| Error::check_values(&bar.name, [bar.value]))?;
        let rows = self.bars.len().max(1);
        let frame = Frame {
            title: &self.title,
            x: span(self.bars.iter().map(|bar| bar.value).chain([0.0])),
            y: 0.0..rows as f64,
            x_label: &self.x_label,
            y_label: None,
            left: room(self.bars.iter().map(|bar| &bar.name)),
            right: room(self.bars.iter().map(|bar| &bar.note)),
            height: 30 * rows as u32,
        };
        frame.draw(|page, chart| {
            for (row, bar) in self.bars.iter().rev().enumerate() {
                let y = row as f64 + 0.5;
                chart.draw_series([Rectangle::new(
                    [(0.0, y - 0.33), (bar.value, y + 0.33)],
                    colour(0).filled(),
                )])?;
                name_row(page, chart, y, &bar.name)?;
                let (x, y) = chart.backend_coord(&(bar.value.max(0.0), y));
                page.draw_text(&bar.note, &font(FONT, HPos::Left), (x + 8, y))?;
            }
            Ok(())
        })
    }
}
