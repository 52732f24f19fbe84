//! What reports for people are made of. The output stream drops the styles where they do not belong.

mod progress;
mod screen;
mod table;

use anstyle::AnsiColor;

pub use progress::{Progress, busy};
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
    use unicode_width::UnicodeWidthStr;

    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < 80 => line.extend([" ", word]),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}
