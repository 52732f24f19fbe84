//! Sequence diagrams. One list of rows, laid out in columns of text, serves all three formats.

mod mermaid;
mod rows;
mod svg;
mod text;

use fsm_draw::support::columns;

/// A run as a sequence diagram, from [`Pictures::sequence`](super::Pictures::sequence).
///
/// Each member has a lifeline, and time runs down. A message is drawn in the step in which it
/// arrives or is lost. One that is still in flight at the end is drawn where it was sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    title: String,
    /// One line each.
    names: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    step: usize,
    part: Part,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Arrow(Arrow),
    /// Side by side, in the order of their members.
    Notes(Vec<Note>),
    /// What concerns all members.
    Banner(Vec<String>, Tone),
    /// The rows after this repeat for ever.
    Loop,
}

/// Between two different members.
#[derive(Clone, Debug, PartialEq)]
struct Arrow {
    from: usize,
    to: usize,
    lines: Vec<String>,
    fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Arrives,
    ArrivesAgain,
    Lost,
    InFlight,
}

#[derive(Clone, Debug, PartialEq)]
struct Note {
    member: usize,
    lines: Vec<String>,
    tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tone {
    /// A state.
    Plain,
    /// What makes a member step with no message.
    Cause,
    Observation,
    Trouble,
    Crash,
    Restart,
}

const FOR_EVER: &str = "for ever";

fn widest(lines: &[String]) -> usize {
    lines.iter().map(|line| columns(line)).max().unwrap_or(0)
}

impl Arrow {
    /// The member at the left of the gap in which the label stands, beside the sender.
    fn gap(&self) -> usize {
        self.from - usize::from(self.to < self.from)
    }
}

/// Places in columns of text.
struct Layout {
    /// The width of the steps' numbers.
    margin: usize,
    lifelines: Vec<usize>,
    width: usize,
}

impl Sequence {
    /// The diagram as lines of text, for a terminal or a log.
    pub fn text(&self) -> String {
        text::render(self)
    }

    /// The diagram as Mermaid's `sequenceDiagram`.
    ///
    /// Mermaid draws nothing past 50,000 characters, unless its `maxTextSize` is raised.
    pub fn mermaid(&self) -> String {
        mermaid::render(self)
    }

    /// The diagram as SVG, with no style sheet and no ids, so that a page can hold several.
    pub fn svg(&self) -> String {
        svg::render(self)
    }

    /// The rows, each with its step's number if it is the first of that step.
    fn numbered(&self) -> impl Iterator<Item = (Option<usize>, &Part)> {
        let mut last = None;
        self.rows.iter().map(move |row| {
            let is_first = row.part != Part::Loop && last.replace(row.step) != Some(row.step);
            (is_first.then_some(row.step), &row.part)
        })
    }

    fn layout(&self) -> Layout {
        let half = |width: usize| width.div_ceil(2) + 2;
        let mut reach: Vec<_> = self.names.iter().map(|name| half(columns(name))).collect();
        let mut gaps: Vec<_> = reach.windows(2).map(|two| two[0] + two[1] + 2).collect();
        let mut banner = FOR_EVER.len();
        for row in &self.rows {
            match &row.part {
                Part::Arrow(arrow) => {
                    let gap = &mut gaps[arrow.gap()];
                    *gap = (widest(&arrow.lines) + 6).max(*gap);
                }
                Part::Notes(notes) => {
                    let own = |note: &Note| half(widest(&note.lines));
                    for note in notes {
                        reach[note.member] = reach[note.member].max(own(note));
                    }
                    for two in notes.windows(2) {
                        let gap = &mut gaps[two[0].member];
                        *gap = (own(&two[0]) + own(&two[1]) + 2).max(*gap);
                    }
                }
                Part::Banner(lines, _) => banner = banner.max(widest(lines)),
                Part::Loop => {}
            }
        }
        let margin = self.rows.last().map_or(1, |row| row.step.to_string().len());
        let mut lifelines = vec![margin + 2 + reach.first().unwrap_or(&0)];
        for (left, gap) in gaps.into_iter().enumerate() {
            lifelines.push(lifelines[left] + gap.max(reach[left].max(reach[left + 1]) + 2));
        }
        lifelines.truncate(self.names.len());
        let right = (lifelines.last().zip(reach.last())).map_or(0, |(x, reach)| x + reach + 1);
        Layout {
            margin,
            lifelines,
            width: right.max(margin + banner + 10),
        }
    }
}
