use std::fmt::{self, Display};

use unicode_width::UnicodeWidthStr;

use super::{HEADING, plain};

/// Columns of text. Cells may be styled.
#[derive(Debug)]
pub struct Table {
    right_aligned: Vec<bool>,
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading that starts with `>` makes its column right-aligned. If all are empty, none is printed.
    pub fn new(headings: &[&str]) -> Self {
        Self {
            right_aligned: headings
                .iter()
                .map(|heading| heading.starts_with('>'))
                .collect(),
            headings: headings
                .iter()
                .map(|heading| heading.trim_start_matches('>').to_owned())
                .collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: &[&dyn Display]) -> &mut Self {
        self.rows
            .push(cells.iter().map(ToString::to_string).collect());
        self
    }

    fn line(&self, cells: &[String], widths: &[usize]) -> String {
        let mut line = String::new();
        for ((cell, &column), &right) in cells.iter().zip(widths).zip(&self.right_aligned) {
            let padding = " ".repeat(column - width(cell));
            line.extend(if right {
                ["  ", &padding, cell]
            } else {
                ["  ", cell, &padding]
            });
        }
        line.trim_end().to_owned()
    }
}

fn width(cell: &str) -> usize {
    plain(cell).width()
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths: Vec<usize> = self.headings.iter().map(|heading| width(heading)).collect();
        for row in &self.rows {
            for (column, cell) in widths.iter_mut().zip(row) {
                *column = width(cell).max(*column);
            }
        }
        if self.headings.iter().any(|heading| !heading.is_empty()) {
            writeln!(
                f,
                "{HEADING}{}{HEADING:#}",
                self.line(&self.headings, &widths)
            )?;
        }
        self.rows
            .iter()
            .try_for_each(|row| writeln!(f, "{}", self.line(row, &widths)))
    }
}
