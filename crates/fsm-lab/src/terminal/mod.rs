//! What reports for people are made of. The output stream drops the styles where they do not belong.

pub mod live;
mod progress;
mod prompt;
mod screen;
mod table;

use std::io::{self, BufRead, Read};

use anstyle::AnsiColor;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

pub use progress::{Progress, busy};
pub use prompt::LineEditor;
pub use screen::*;
pub use table::Table;

pub const HEADING: Style = Style(anstyle::Style::new().bold());
pub const GOOD: Style = Style(AnsiColor::Green.on_default().bold());
pub const BAD: Style = Style(AnsiColor::Red.on_default().bold());
pub const WARN: Style = Style(AnsiColor::Yellow.on_default().bold());
pub const DIM: Style = Style(anstyle::Style::new().dimmed());

/// A bar that is `width` cells long at `max`, in eighths of a cell. Any value above 0 shows.
pub fn bar(value: f64, max: f64, width: usize) -> String {
    if value <= 0.0 || max <= 0.0 {
        return String::new();
    }
    let eighths = ((value / max).min(1.0) * 8.0 * width as f64)
        .round()
        .max(1.0) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Breaks plain text at spaces into lines of at most 80 columns, each starting with `indent`.
pub fn wrap(text: &str, indent: &str) -> String {
    let lines = wrap_to(text, 80usize.saturating_sub(indent.width()));
    lines
        .iter()
        .map(|line| format!("{indent}{line}"))
        .join("\n")
}

/// Breaks plain text at spaces into lines of at most `width` columns. A longer word has a line to itself.
pub fn wrap_to(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// The next line of a dialogue, or `None` at its end. What passes `longest` bytes is skipped.
pub fn read_line(input: &mut impl BufRead, longest: u64) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let length = input.take(longest).read_until(b'\n', &mut line)?;
    if length as u64 == longest && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        line.push(b'\n');
    }
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
