//! Times are whole nanoseconds.

use std::time::Duration;

/// The longest time, and the end of the clock: 100 years, in nanoseconds.
pub(crate) const LONGEST_TIME: u64 = 100 * 31_557_600 * 1_000_000_000;

/// Writes a time so that a netlist or a script reads it back exactly.
pub(crate) fn time_text(time: Duration) -> String {
    let nanos = time.as_nanos();
    let (size, unit) = match nanos {
        1..1_000 => (1, "ns"),
        1_000..1_000_000 => (1_000, "us"),
        1_000_000..1_000_000_000 => (1_000_000, "ms"),
        _ => (1_000_000_000u128, "s"),
    };
    let width = size.ilog10() as usize;
    let text = format!("{}.{:0width$}", nanos / size, nanos % size);
    format!("{}{unit}", text.trim_end_matches('0').trim_end_matches('.'))
}
