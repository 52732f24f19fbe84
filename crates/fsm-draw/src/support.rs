//! Text as diagrams set it, for the other crates of the workspace. It is no part of the API.

use unicode_width::UnicodeWidthStr;

use crate::text;

/// The advance of one column, in ems.
pub const COLUMN: f64 = text::COLUMN;

/// How many columns a line takes in a monospace font.
pub fn columns(line: &str) -> usize {
    line.width()
}

/// One line that every format can hold.
pub fn line(text: &str) -> String {
    text::one_line(text)
}

/// Lines of about `columns` that every format can hold.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    text::wrap(text, columns, "")
}

/// Escapes such a line for XML.
pub fn xml(line: &str) -> String {
    text::xml(line)
}
