//! A timing chart with a cursor, which a click moves.

use std::time::Duration;

use fsm_draw::page::{Align, Colour, Figure, Shape};

use super::fitted;
use crate::engine::Trace;
use crate::model::{PartId, Value};

const NAMES: f64 = 80.0;
/// The width of the whole run. Changes within one of these pixels are merged.
const SPAN: u32 = 300;

pub(crate) struct Timing {
    chart: Figure,
    end: Duration,
    height: f64,
}

impl Timing {
    pub fn new(trace: &Trace<'_>, parts: &[PartId]) -> Self {
        let end = trace.end().max(Duration::from_nanos(1));
        let pitch = (272.0 / parts.len() as f64).clamp(16.0, 30.0);
        let height = pitch * parts.len() as f64;
        let mut chart = Figure::new(
            "Timing: click a moment to go there",
            NAMES + f64::from(SPAN) + 20.0,
            height + 22.0,
        )
        .description("A timing chart of the whole run, with a cursor at this moment.");
        for (time, label) in ticks(end) {
            let x = NAMES + column(time, end);
            let label = Shape::text(x, height + 17.0, 12.0, label).align(Align::Middle);
            chart.extend([
                Shape::path(x, 0.0, format!("M0 0V{}", height + 4.0)).stroke(Colour::Line, 1.0),
                label.fill(Colour::Muted),
            ]);
        }
        let mut rows: Vec<Option<Row>> = vec![None; trace.circuit().parts().len()];
        for part in parts {
            rows[part.index()] = Some(Row::default());
        }
        for change in trace.changes() {
            if let Some(row) = &mut rows[change.part().index()] {
                row.change(column(change.time(), end) as u32, change.value());
            }
        }
        for (index, &part) in parts.iter().enumerate() {
            let y = pitch * (index as f64 + 0.5);
            let (name, size) = fitted(trace.circuit().name(part), NAMES - 4.0, 12.0);
            let bars = rows[part.index()].take().unwrap_or_default().path();
            chart.extend([
                Shape::text(NAMES - 8.0, y + 4.0, size, name).align(Align::End),
                Shape::path(NAMES, y, format!("M0 0H{SPAN}")).stroke(Colour::Line, 1.0),
                Shape::path(NAMES, y, bars).stroke(Colour::Blue, 0.6 * pitch),
            ]);
        }
        Self { chart, end, height }
    }

    /// The chart, with what comes after `now` veiled.
    pub fn figure(&self, now: Duration) -> Figure {
        let (mut figure, x) = (self.chart.clone(), column(now, self.end));
        let veil = Shape::rect(NAMES + x, 0.0, f64::from(SPAN) - x + 2.0, self.height);
        figure.extend([
            veil.fill(Colour::Paper).opacity(0.7),
            Shape::rect(NAMES + x - 1.0, 0.0, 2.0, self.height + 3.0).fill(Colour::Accent),
        ]);
        figure.cursor(NAMES + x)
    }
}

/// Round times from 0 to `end`, with their labels: at most six, or three if those are long.
fn ticks(end: Duration) -> impl Iterator<Item = (Duration, String)> {
    let (end, most) = (end.as_nanos(), if end.as_secs() < 100_000 { 6 } else { 3 });
    let steps = (0..30).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u128.pow(power)));
    let step = { steps }.find(|step| end / step < most).unwrap_or(end);
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1000, "µs")];
    let (unit, name) = (units.into_iter().find(|unit| end >= unit.0)).unwrap_or((1, "ns"));
    (0..=end / step).map(move |index| {
        let nanos = index * step;
        let time = Duration::new(
            (nanos / 1_000_000_000) as u64,
            (nanos % 1_000_000_000) as u32,
        );
        (time, format!("{} {name}", nanos as f64 / unit as f64))
    })
}

fn column(time: Duration, end: Duration) -> f64 {
    f64::from(SPAN) * time.div_duration_f64(end)
}

/// The columns in which a part is on, or a counter counts.
#[derive(Clone, Default)]
struct Row {
    bars: Vec<(u32, u32)>,
    is_on: bool,
}

impl Row {
    fn change(&mut self, column: u32, value: Value) {
        let width = if let Value::Count(_) = value { 2 } else { 1 };
        match self.bars.last_mut() {
            Some(bar) if self.is_on => bar.1 = bar.1.max(column),
            _ if value == Value::Off => {}
            Some(bar) if bar.1 >= column => bar.1 = column + width,
            _ => self.bars.push((column, column + width)),
        }
        self.is_on = value == Value::On;
    }

    fn path(mut self) -> String {
        self.change(SPAN, Value::Off);
        let bars = self.bars.iter().map(|(from, to)| format!("M{from} 0H{to}"));
        bars.fold("M0 0".into(), |path, bar| path + &bar)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_has_a_few_round_labels() {
        let labels = |end| Vec::from_iter(ticks(end).map(|tick| tick.1)).join(", ");
        assert_eq!(
            labels(Duration::from_millis(70)),
            "0 ms, 20 ms, 40 ms, 60 ms"
        );
        assert_eq!(
            labels(Duration::from_millis(2300)),
            "0 s, 0.5 s, 1 s, 1.5 s, 2 s"
        );
        assert_eq!(labels(Duration::from_nanos(1)), "0 ns, 1 ns");
        assert_eq!(ticks(Duration::MAX).count(), 2);
    }
}
