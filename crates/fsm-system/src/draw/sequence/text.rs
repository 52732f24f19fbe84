//! A sequence diagram as lines of text.

use fsm_draw::support::columns;

use super::{Arrow, FOR_EVER, Fate, Layout, Part, Sequence, Tone, widest};

struct Canvas {
    layout: Layout,
    is_down: Vec<bool>,
    /// The number for the next line's margin.
    step: Option<usize>,
    text: String,
}

impl Canvas {
    /// Adds a line of `pieces`, each at its column and from left to right, over the lifelines.
    fn line(&mut self, pieces: impl IntoIterator<Item = (usize, String)>) {
        let (margin, lifelines) = (self.layout.margin, &self.layout.lifelines);
        let number = self.step.take().map_or(String::new(), |n| n.to_string());
        let (mut line, mut column) = (format!("{number:>margin$}"), margin);
        let end = (self.layout.width, String::new());
        for (start, piece) in pieces.into_iter().chain([end]) {
            line.extend((column..start).map(|x| match lifelines.binary_search(&x) {
                Ok(member) if self.is_down[member] => '┊',
                Ok(_) => '│',
                Err(_) => ' ',
            }));
            column = start.max(column) + columns(&piece);
            line += &piece;
        }
        self.text += line.trim_end();
        self.text.push('\n');
    }

    fn arrow(&mut self, arrow: &Arrow) {
        let lifelines = &self.layout.lifelines;
        let (from, to) = (lifelines[arrow.from], lifelines[arrow.to]);
        let start = match from < to {
            true => from + 2,
            false => from - 1 - widest(&arrow.lines),
        };
        for line in &arrow.lines {
            self.line([(start, line.clone())]);
        }
        let (shaft, heads, short) = match arrow.fate {
            Fate::Arrives => ("─", ["▶", "◀"], 0),
            Fate::ArrivesAgain => ("╌", ["▶", "◀"], 0),
            Fate::Lost => ("─", ["✗", "✗"], 2),
            Fate::InFlight => ("┄", ["▷", "◁"], 2),
        };
        let shaft = shaft.repeat(from.abs_diff(to) - 2 - short);
        self.line([match from < to {
            true => (from + 1, shaft + heads[0]),
            false => (to + 1 + short, heads[1].to_owned() + &shaft),
        }]);
    }

    fn rule(&mut self, sign: &str, text: &str) {
        let start = self.layout.margin + 2;
        let rest = self.layout.width - start - columns(text) - 4;
        self.line([(start, format!("{sign}{sign} {text} {}", sign.repeat(rest)))]);
    }
}

pub(super) fn render(sequence: &Sequence) -> String {
    let mut canvas = Canvas {
        layout: sequence.layout(),
        is_down: vec![false; sequence.names.len()],
        step: None,
        text: String::new(),
    };
    let lifelines = canvas.layout.lifelines.clone();
    let names = sequence.names.iter().zip(&lifelines);
    canvas.line(names.map(|(name, x)| (x - columns(name) / 2, name.clone())));
    canvas.line([]);
    for (step, part) in sequence.numbered() {
        canvas.step = step;
        match part {
            Part::Arrow(arrow) => canvas.arrow(arrow),
            Part::Notes(notes) => {
                let height = notes.iter().map(|note| note.lines.len()).max();
                for place in 0..height.unwrap_or(0) {
                    canvas.line(notes.iter().filter_map(|note| {
                        let (line, width) = (note.lines.get(place)?, widest(&note.lines));
                        let [open, close] = match note.tone {
                            Tone::Plain => ['[', ']'],
                            Tone::Cause | Tone::Observation | Tone::Trouble => ['(', ')'],
                            Tone::Crash | Tone::Restart => ['*', '*'],
                        };
                        let padding = " ".repeat(width - columns(line));
                        let start = lifelines[note.member] - width / 2 - 1;
                        Some((start, format!("{open}{line}{padding}{close}")))
                    }));
                }
                for note in notes {
                    if let Tone::Crash | Tone::Restart = note.tone {
                        canvas.is_down[note.member] = note.tone == Tone::Crash;
                    }
                }
            }
            Part::Banner(lines, tone) => {
                let sign = if *tone == Tone::Trouble { "!" } else { "~" };
                lines.iter().for_each(|line| canvas.rule(sign, line));
            }
            Part::Loop => canvas.rule("═", FOR_EVER),
        }
    }
    canvas.line([]);
    canvas.text
}
