//! Timing charts, as text and as SVG.

use std::fmt;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use crate::engine::{Change, Trace};
use crate::model::{PartId, PartKind, Value, time_text};

/// A timing chart of a [`Trace`], with one row for each part. It displays as text for a terminal.
///
/// ```text
/// START ▁▁▁▆▆▆▆▆▆▆▆▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▒▁▁▁
/// K1    ▁▁▁▁▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁
///       └───────────────┴───────────────┴───────
///       0s              100ms           200ms
/// ```
///
/// A column shows the value at its end, or `▒` if the part changed more than once in it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart<'t> {
    trace: &'t Trace<'t>,
    parts: Vec<PartId>,
    width: usize,
}

impl Trace<'_> {
    /// A timing chart of the parts that changed, in the order of their first changes.
    pub fn chart(&self) -> Chart<'_> {
        let mut seen = vec![false; self.circuit.parts().len()];
        let changed = self.changes.iter().map(Change::part);
        Chart {
            trace: self,
            parts: changed
                .filter(|part| !std::mem::replace(&mut seen[part.index()], true))
                .collect(),
            width: 80,
        }
    }
}

impl Chart<'_> {
    /// Shows these parts instead, in this order. They must be of the trace's circuit.
    pub fn parts(mut self, parts: impl IntoIterator<Item = PartId>) -> Self {
        self.parts = parts.into_iter().collect();
        self
    }

    /// Sets the width of the text, names included (80). Time gets from 20 to 10,000 columns of it.
    pub fn width(mut self, columns: usize) -> Self {
        self.width = columns;
        self
    }

    /// The parts that it shows.
    pub fn rows(&self) -> &[PartId] {
        &self.parts
    }

    /// The chart as SVG.
    ///
    /// # Errors
    ///
    /// If it has more than 1,000 rows.
    #[cfg(feature = "draw")]
    pub fn svg(&self, title: impl Into<String>) -> Result<String, fsm_draw::Error> {
        let circuit = self.trace.circuit;
        let (unit, label) = if self.trace.end < 2_000_000_000 {
            (1e6, "milliseconds")
        } else {
            (1e9, "seconds")
        };
        let mut timing = fsm_draw::Timing::new(title, self.trace.end as f64 / unit).x_label(label);
        // Far more columns than the picture has pixels.
        let cells = self.cells(&Axis::new(self.trace, 1 << 14));
        for &part in &self.parts {
            let ends = cells[part.index()]
                .iter()
                .flatten()
                .flat_map(|cell| [cell.first, cell.last]);
            let values = ends.map(|change| (change.nanos as f64 / unit, change.value));
            let name = circuit.name(part);
            timing = match circuit.kind(part) {
                PartKind::Counter => {
                    timing.counter(name, values.map(|(t, value)| (t, count(value))))
                }
                _ => timing.signal(name, values.map(|(t, value)| (t, value == Value::On))),
            };
        }
        timing.svg()
    }

    /// For each part that is shown, the columns in which it changes.
    fn cells(&self, axis: &Axis) -> Vec<Option<Vec<Cell>>> {
        let mut rows: Vec<Option<Vec<Cell>>> = vec![None; self.trace.circuit.parts().len()];
        for part in &self.parts {
            rows[part.index()] = Some(Vec::new());
        }
        for &change in &self.trace.changes {
            let Some(row) = &mut rows[change.part.index()] else {
                continue;
            };
            let column = axis.column(change.nanos);
            match row.last_mut() {
                Some(cell) if cell.column == column => {
                    (cell.last, cell.changes) = (change, cell.changes + 1)
                }
                _ => row.push(Cell {
                    column,
                    changes: 1,
                    first: change,
                    last: change,
                }),
            }
        }
        rows
    }
}

/// The changes of one part within one column, so that a chart does not grow with the run.
#[derive(Clone, Copy)]
struct Cell {
    column: usize,
    changes: usize,
    #[cfg_attr(not(feature = "draw"), allow(dead_code))]
    first: Change,
    last: Change,
}

fn count(value: Value) -> u64 {
    if let Value::Count(count) = value {
        count
    } else {
        0
    }
}

/// Spreads a run over columns.
struct Axis {
    end: u64,
    columns: usize,
}

impl Axis {
    fn new(trace: &Trace<'_>, columns: usize) -> Self {
        Self {
            end: trace.end.max(1),
            columns,
        }
    }

    fn column(&self, nanos: u64) -> usize {
        ((u128::from(nanos) * self.columns as u128 / u128::from(self.end)) as usize)
            .min(self.columns - 1)
    }

    /// For each column, the value at its end and the number of changes in it.
    fn row(&self, cells: &[Cell]) -> Vec<(Value, usize)> {
        let (mut cells, mut value) = (cells.iter().peekable(), Value::Off);
        (0..self.columns)
            .map(|column| {
                let cell = cells.next_if(|cell| cell.column == column);
                value = cell.map_or(value, |cell| cell.last.value);
                (value, cell.map_or(0, |cell| cell.changes))
            })
            .collect()
    }

    /// The ruler and its labels, at round times.
    fn ruler(&self) -> [String; 2] {
        let least = (self.end / (self.columns as u64 / 10)).max(1);
        let decade = 10u64.pow(least.ilog10());
        let step = [1, 2, 5]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10 * decade);
        let (mut line, mut labels) = (vec!['─'; self.columns], String::new());
        for time in (0..=(self.end - 1) / step).map(|tick| tick * step) {
            let (column, label) = (self.column(time), time_text(Duration::from_nanos(time)));
            line[column] = if time == 0 { '└' } else { '┴' };
            if (time == 0 || labels.len() < column) && column + label.len() <= self.columns {
                labels = format!("{labels:column$}{label}");
            }
        }
        [line.into_iter().collect(), labels]
    }
}

fn signal_row(cells: &[(Value, usize)]) -> String {
    let glyph = |cell: &(Value, usize)| match cell {
        (_, 2..) => '▒',
        (Value::On, _) => '▆',
        _ => '▁',
    };
    cells.iter().map(glyph).collect()
}

/// Each new count is marked, and written out where there is room.
fn counter_row(cells: &[(Value, usize)]) -> String {
    cells
        .chunk_by(|_, next| next.1 == 0)
        .map(|stretch| {
            let mark = ["", "│", "▒"][stretch[0].1.min(2)];
            let label = format!("{mark}{}", count(stretch[0].0));
            let fits = label.width() <= stretch.len();
            format!("{:·<1$}", if fits { &label } else { mark }, stretch.len())
        })
        .collect()
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let circuit = self.trace.circuit;
        let names = self.parts.iter().map(|&part| circuit.name(part));
        let margin = names.map(str::width).max().unwrap_or(0) + 1;
        let axis = Axis::new(
            self.trace,
            self.width.saturating_sub(margin).clamp(20, 10_000),
        );
        let rows = self.cells(&axis);
        let mut line =
            |name: &str, row: &str| writeln!(f, "{name}{}{row}", " ".repeat(margin - name.width()));
        for &part in &self.parts {
            let cells = axis.row(rows[part.index()].as_deref().unwrap_or_default());
            let row = if circuit.kind(part) == PartKind::Counter {
                counter_row
            } else {
                signal_row
            };
            line(circuit.name(part), &row(&cells))?;
        }
        axis.ruler().iter().try_for_each(|row| line("", row))
    }
}
