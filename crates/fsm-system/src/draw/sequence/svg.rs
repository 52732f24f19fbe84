//! A sequence diagram as SVG.

use std::fmt::Write;

use fsm_draw::support::{COLUMN, xml};

use super::{Arrow, FOR_EVER, Fate, Part, Sequence, Tone, widest};

const FONT: f64 = 13.0;
const LINE: f64 = 16.0;
/// Between rows, and around the picture.
const SPACE: f64 = 8.0;

const INK: &str = "#1f2933";
const MUTED: &str = "#59636f";
const RULE: &str = "#c3cad3";
const RED: &str = "#c2262e";
const BLUE: &str = "#1d62c4";

fn x(column: usize) -> f64 {
    SPACE + column as f64 * COLUMN * FONT
}

fn width(lines: &[String]) -> f64 {
    x(widest(lines)) - SPACE
}

/// The outline and the fill.
fn colours(tone: Tone) -> [&'static str; 2] {
    match tone {
        Tone::Plain => [RULE, "#f1f3f6"],
        Tone::Cause => ["#c2410c", "#ffe8d1"],
        Tone::Observation => [BLUE, "#e4eefc"],
        Tone::Trouble | Tone::Crash => [RED, "#fde7e7"],
        Tone::Restart => ["#147a4a", "#e1f5ea"],
    }
}

#[derive(Default)]
struct Layer(String);

impl Layer {
    fn path(&mut self, data: std::fmt::Arguments<'_>, stroke: &str, more: &str) {
        _ = writeln!(self.0, r#"<path d="{data}" stroke="{stroke}" {more}/>"#);
    }

    fn rect(&mut self, [x, y, width, height]: [f64; 4], [stroke, fill]: [&str; 2]) {
        _ = writeln!(
            self.0,
            r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" rx="4" stroke="{stroke}" fill="{fill}"/>"#
        );
    }

    fn lines(&mut self, x: f64, top: f64, lines: &[String], more: &str) {
        for (place, line) in lines.iter().enumerate() {
            let (y, line) = (top + LINE * place as f64 + 12.0, xml(line));
            _ = writeln!(self.0, r#"<text x="{x:.1}" y="{y}"{more}>{line}</text>"#);
        }
    }

    /// Gives its height.
    fn boxed(&mut self, centre: f64, top: f64, lines: &[String], tone: Tone, more: &str) -> f64 {
        let (width, height) = (width(lines), LINE * lines.len() as f64 + 6.0);
        let left = centre - width / 2.0;
        self.rect([left - 7.0, top, width + 14.0, height], colours(tone));
        self.lines(left, top + 3.0, lines, more);
        height
    }

    /// Gives its height.
    fn arrow(&mut self, arrow: &Arrow, from: f64, to: f64, top: f64) -> f64 {
        let (ink, dashes, short) = match arrow.fate {
            Fate::Arrives => (INK, "none", 1.0),
            Fate::ArrivesAgain => (BLUE, "7 3", 1.0),
            Fate::Lost => (RED, "none", 22.0),
            Fate::InFlight => (MUTED, "2 3", 18.0),
        };
        let (way, height) = ((to - from).signum(), LINE * arrow.lines.len() as f64 + 9.0);
        let left = from + way * 12.0 - if way < 0.0 { width(&arrow.lines) } else { 0.0 };
        self.lines(left, top, &arrow.lines, &format!(r#" fill="{ink}""#));
        let (y, tip, back) = (top + height - 5.0, to - way * short, -9.0 * way);
        let shaft = format!(r#"stroke-width="1.4" stroke-dasharray="{dashes}""#);
        self.path(format_args!("M{from:.1} {y}H{tip:.1}"), ink, &shaft);
        if arrow.fate == Fate::Lost {
            let cross = format_args!("M{tip:.1} {y}m-5 -5l10 10m0 -10l-10 10");
            self.path(cross, ink, r#"stroke-width="2""#);
        } else {
            let fill = if arrow.fate == Fate::InFlight {
                "white"
            } else {
                ink
            };
            let head = format_args!("M{tip:.1} {y}l{back} -4v8z");
            self.path(head, ink, &format!(r#"fill="{fill}""#));
        }
        height
    }

    fn lifeline(&mut self, x: f64, top: f64, bottom: f64, is_down: bool) {
        let (ink, more) = match is_down {
            true => (RED, r#"stroke-dasharray="2 4""#),
            false => (RULE, r#"stroke-width="2""#),
        };
        self.path(format_args!("M{x:.1} {top}V{bottom}"), ink, more);
    }
}

pub(super) fn render(sequence: &Sequence) -> String {
    let layout = sequence.layout();
    let lifelines: Vec<_> = layout.lifelines.iter().map(|&column| x(column)).collect();
    let (left, right) = (x(layout.margin + 1), x(layout.width));
    let (mut back, mut front, mut y) = (Layer::default(), Layer::default(), SPACE);
    for (name, &centre) in sequence.names.iter().zip(&lifelines) {
        let name = std::slice::from_ref(name);
        front.boxed(centre, y, name, Tone::Plain, r#" font-weight="bold""#);
    }
    // Where each lifeline was last drawn to, and whether its member is down.
    let mut drawn = vec![(y, false); lifelines.len()];
    let mut loop_top = None;
    y += LINE + 3.0 * SPACE;
    for (step, part) in sequence.numbered() {
        if let Some(step) = step {
            y += SPACE / 2.0;
            let more = format!(r#" text-anchor="end" fill="{MUTED}""#);
            front.lines(x(layout.margin), y + 2.0, &[step.to_string()], &more);
        }
        let mut height = 0.0;
        match part {
            Part::Arrow(arrow) => {
                height = front.arrow(arrow, lifelines[arrow.from], lifelines[arrow.to], y);
            }
            Part::Notes(notes) => {
                for note in notes {
                    let centre = lifelines[note.member];
                    height = front
                        .boxed(centre, y, &note.lines, note.tone, "")
                        .max(height);
                    if let Tone::Crash | Tone::Restart = note.tone {
                        let next = (y, note.tone == Tone::Crash);
                        let (top, is_down) = std::mem::replace(&mut drawn[note.member], next);
                        back.lifeline(centre, top, y, is_down);
                    }
                }
            }
            Part::Banner(lines, tone) => {
                height = LINE * lines.len() as f64 + 6.0;
                let inner = right - left - 2.0 * SPACE;
                front.rect([left + SPACE, y, inner, height], colours(*tone));
                front.lines((left + right - width(lines)) / 2.0, y + 3.0, lines, "");
            }
            Part::Loop => {
                let label = [FOR_EVER.to_owned()];
                let centre = left + 7.0 + width(&label) / 2.0;
                height = front.boxed(centre, y, &label, Tone::Plain, r#" font-weight="bold""#);
                loop_top = Some(y);
            }
        }
        y += height + SPACE / 2.0;
    }
    y += SPACE;
    if let Some(top) = loop_top {
        front.rect([left, top, right - left, y - top], [INK, "none"]);
        y += SPACE;
    }
    for (&centre, (top, is_down)) in lifelines.iter().zip(drawn) {
        back.lifeline(centre, top, y, is_down);
    }
    let (width, height, title) = ((right + SPACE).ceil(), y + SPACE, xml(&sequence.title));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" style=\"max-width:100%;height:auto\" \
         font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" font-size=\"{FONT}\" fill=\"{INK}\">\n\
         <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{}{}</svg>\n",
        back.0, front.0
    )
}
