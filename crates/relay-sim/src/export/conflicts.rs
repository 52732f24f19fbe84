//! Draws a conflict table.

use std::fmt::Write;
use std::time::Duration;

use fsm_draw::support::{COLUMN, columns, line, xml};
use itertools::Itertools;

use crate::analysis::prove::{Conflicts, Decision, Verdict};
use crate::compile::Circuit;

const CELL: usize = 20;
const FONT: usize = 13;
const MARGIN: usize = 16;

/// The fill of each kind of cell, the mark on it, and its meaning. The marks do without colour.
const KINDS: [(&str, &str, &str); 4] = [
    (
        "#1f4e79",
        "M6 6l8 8m0-8l-8 8\" stroke=\"#fff",
        "never on together: proved",
    ),
    (
        "#e3f1df",
        "M8 10a2 2 0 1 0 4 0a2 2 0 1 0-4 0\" stroke=\"#2d6a2e",
        "can be on together",
    ),
    (
        "#fde7c2",
        "M5 11q2.5-5 5-1t5-1\" stroke=\"#8a4b00",
        "can be, with other timing",
    ),
    (
        "#fff",
        "M7 8a3 3 0 1 1 3 3v2m0 1.5v1.5\" stroke=\"#b3261e",
        "undecided",
    ),
];

fn kind(decision: &Decision) -> usize {
    match (decision.verdict(), decision.counterexample()) {
        (Verdict::Holds, _) => 0,
        (_, Some(found)) => 2 - usize::from(found.is_reproduced()),
        _ => 3,
    }
}

fn width(text: &str) -> usize {
    (columns(text) as f64 * COLUMN * FONT as f64).ceil() as usize
}

impl Conflicts {
    /// What a reader of the picture alone has to know, a line each.
    fn notes(&self, circuit: &Circuit) -> Vec<String> {
        let survey = self.survey();
        let mut notes = vec!["The grey diagonal is each part alone.".to_owned()];
        notes.push(match survey.slow() {
            Duration::ZERO => "Any part may move at any time.".into(),
            slow => format!("Hands and timers wait out delays under {slow:?}."),
        });
        notes.push(match survey.transients() || survey.slow().is_zero() {
            true => "Every state counts.".into(),
            false => "Only states that last count.".into(),
        });
        let held = survey.held().iter();
        notes.extend(
            held.map(|&(part, on)| format!("Held: {}.", circuit.describe(part, on.into()))),
        );
        for (parts, what) in [
            (survey.buzzers(), "It can buzz"),
            (survey.outlasted(), "Quick parts can outlast a timer"),
        ] {
            notes.extend((!parts.is_empty()).then(|| format!("{what}; no proof covers that.")));
        }
        notes
    }

    /// The table as an SVG file, with what the search assumed. Its diagonal shows whether each part can be on at all.
    ///
    /// # Panics
    ///
    /// May panic if the table is of another circuit.
    pub fn svg(&self, circuit: &Circuit, title: &str) -> String {
        let names = self
            .parts()
            .iter()
            .map(|&part| line(circuit.name(part)))
            .collect_vec();
        let (title, side) = (line(title), CELL * names.len());
        let label = names.iter().map(|name| width(name)).max().unwrap_or(0) + 6;
        let (left, top) = (MARGIN + label, MARGIN + 2 * FONT + label);
        let cell = |kind: usize, x: usize, y: usize| {
            format!("<use href=\"#k{kind}\" x=\"{x}\" y=\"{y}\"/>")
        };

        let mut body = format!("<title>{}</title>\n<defs>\n", xml(&title));
        for (kind, (fill, mark, _)) in KINDS.iter().enumerate() {
            let _ = writeln!(
                body,
                "<g id=\"k{kind}\"><rect width=\"{CELL}\" height=\"{CELL}\" fill=\"{fill}\" stroke=\"#b8c0c8\"/>\
                 <path d=\"{mark}\" fill=\"none\" stroke-width=\"1.5\"/></g>"
            );
        }
        body += "</defs>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";
        let _ = writeln!(
            body,
            "<text x=\"{MARGIN}\" y=\"{}\" font-weight=\"bold\">{}</text>",
            MARGIN + FONT,
            xml(&title)
        );
        for (row, name) in names.iter().map(|name| xml(name)).enumerate() {
            let (x, y) = (left + CELL * row, top + CELL * row);
            let _ = writeln!(
                body,
                "<text transform=\"translate({} {})rotate(-90)\">{name}</text>\
                 <text x=\"{}\" y=\"{}\" text-anchor=\"end\">{name}</text>",
                x + 15,
                top - 6,
                left - 6,
                y + 15
            );
            body.extend(
                (0..names.len())
                    .map(|column| cell(kind(self.at(row, column)), left + CELL * column, y)),
            );
            let _ = writeln!(
                body,
                "<rect x=\"{x}\" y=\"{y}\" width=\"{CELL}\" height=\"{CELL}\" fill=\"#1b232c\" opacity=\".2\"/>"
            );
        }

        let counts = self.pairs().map(|(_, decision)| kind(decision)).counts();
        let (mut right, mut y) = (
            (left + side).max(MARGIN + width(&title)),
            top + side + MARGIN,
        );
        for (kind, (_, _, meaning)) in KINDS.iter().enumerate() {
            let text = format!("{meaning} ({})", counts.get(&kind).unwrap_or(&0));
            let x = MARGIN + CELL + 8;
            let _ = writeln!(
                body,
                "{}<text x=\"{x}\" y=\"{}\">{text}</text>",
                cell(kind, MARGIN, y),
                y + 15
            );
            (right, y) = (right.max(x + width(&text)), y + CELL + 4);
        }
        for note in self.notes(circuit).iter().map(|note| line(note)) {
            y += FONT + 5;
            let _ = writeln!(body, "<text x=\"{MARGIN}\" y=\"{y}\">{}</text>", xml(&note));
            right = right.max(MARGIN + width(&note));
        }
        let (width, height) = (right + MARGIN, y + MARGIN);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"monospace\" font-size=\"{FONT}\" \
             fill=\"#1b232c\">\n{body}</svg>\n"
        )
    }
}
