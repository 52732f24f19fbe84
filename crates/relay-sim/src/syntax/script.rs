//! Scripts: what the hands do, and what they expect to see.

use std::time::Duration;

use super::{Diagnostics, Report, check_format, check_plain, comment_hint, line_breaks, lines};
use crate::model::{LONGEST_TIME, NO_SECTORS_HINT, PartId, PartKind, Value, Wiring, fold, suggest};
use crate::syntax::quantity::{self, Unit};

/// One line of a [`Script`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Turns a button or a switch on.
    Press(PartId),
    /// Turns a button or a switch off.
    Release(PartId),
    /// Lets time pass.
    Wait(Duration),
    /// Sets a counter to 0.
    Zero(PartId),
    /// Checks a part's value.
    Expect(PartId, Value),
}

impl Step {
    /// The step that moves a button or a switch which `is_on`, or is not.
    pub(crate) fn toggle(part: PartId, is_on: bool) -> Self {
        if is_on {
            Self::Release(part)
        } else {
            Self::Press(part)
        }
    }

    pub(crate) fn duration(&self) -> Duration {
        match *self {
            Self::Wait(time) => time,
            _ => Duration::ZERO,
        }
    }
}

/// The steps of a run of one [`Circuit`](crate::Circuit). Parse it from a `.script` file, or collect it from [`Step`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    steps: Vec<Step>,
    lines: Vec<usize>,
}

const FORMS: [(&str, &str); 5] = [
    ("press", "press NAME"),
    ("release", "release NAME"),
    ("wait", "wait TIME"),
    ("zero", "zero COUNTER"),
    ("expect", "expect NAME on|off|COUNT"),
];

impl Script {
    pub(crate) fn read(text: &str, wiring: &Wiring) -> Result<Self, Diagnostics> {
        let mut report = Report::new(text);
        let mut script = Self::default();
        let (mut line, mut counted, mut clock) = (1, 0, 0);
        for words in lines(text) {
            let at = report.offset(words[0]);
            line += line_breaks(&text[counted..at]);
            counted = at;
            if !check_plain(&words, &mut report) {
                continue;
            }
            if fold(words[0]) == "format" {
                if check_format(&words, &mut report) {
                    continue;
                }
                break;
            }
            let Some(step) = read_step(&words, wiring, &mut report) else {
                continue;
            };
            if let Step::Wait(time) = step {
                clock += time.as_nanos();
                if clock > LONGEST_TIME.into() {
                    report.limit(
                        words[1],
                        "with this wait the clock passes its limit of 100 years",
                        "wait less",
                    );
                    break;
                }
            }
            script.steps.push(step);
            script.lines.push(line);
        }
        if report.is_clean() {
            Ok(script)
        } else {
            Err(report.into_errors())
        }
    }

    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The sum of the waits.
    pub fn duration(&self) -> Duration {
        self.steps
            .iter()
            .map(Step::duration)
            .fold(Duration::ZERO, Duration::saturating_add)
    }

    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, Step)> {
        self.lines.iter().copied().zip(self.steps.iter().copied())
    }
}

/// The steps count as lines 1, 2, and so on.
impl FromIterator<Step> for Script {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let (lines, steps) = (1..).zip(steps).unzip();
        Self { steps, lines }
    }
}

/// Whether a step starts with this word.
pub(crate) fn is_step(word: &str) -> bool {
    FORMS.iter().any(|form| form.0 == fold(word))
}

fn read_step(words: &[&str], wiring: &Wiring, report: &mut Report<'_>) -> Option<Step> {
    let keyword = fold(words[0]);
    let mut part = |name: &str, fits: fn(PartKind) -> bool, hint: &str| {
        let Some(part) = wiring.part(name) else {
            if report.wants(name) {
                let fitting = wiring.parts.iter().filter(|part| fits(part.kind));
                let hint = suggest(name, fitting.map(|part| part.name.as_str()))
                    .unwrap_or_else(|| hint.into());
                report.error(name, format!("no part is named \"{name}\""), hint);
            }
            return None;
        };
        let kind = wiring.kind(part);
        if !fits(kind) {
            report.error(
                name,
                format!("cannot {keyword} \"{name}\", which is a {kind}"),
                hint,
            );
        }
        fits(kind).then_some(part)
    };
    const BY_HAND: &str = "name a button or a switch";
    match (keyword.as_str(), &words[1..]) {
        ("press", [name]) => part(name, PartKind::is_manual, BY_HAND).map(Step::Press),
        ("release", [name]) => part(name, PartKind::is_manual, BY_HAND).map(Step::Release),
        ("zero", [name]) => {
            part(name, |kind| kind == PartKind::Counter, "name a counter").map(Step::Zero)
        }
        ("expect", [name, word]) => {
            let part = part(
                name,
                PartKind::has_value,
                "name a part that is on or off, or a counter",
            )?;
            let is_counter = wiring.kind(part) == PartKind::Counter;
            let value = match fold(word).as_str() {
                count if is_counter => count.parse().ok().map(Value::Count),
                "on" => Some(Value::On),
                "off" => Some(Value::Off),
                _ => None,
            };
            if value.is_none() {
                let hint = if is_counter {
                    "write a whole number"
                } else {
                    "write on or off"
                };
                report.error(
                    word,
                    format!("{} \"{name}\" cannot be \"{word}\"", wiring.kind(part)),
                    hint,
                );
            }
            if value == Some(Value::On) && wiring.lacks_sectors(part) {
                let message = format!("motor \"{name}\" has no sectors, so it is never on");
                report.error(name, message, NO_SECTORS_HINT);
            }
            Some(Step::Expect(part, value?))
        }
        ("wait", [_, unit @ ..])
            if unit.len() <= 1
                && unit
                    .iter()
                    .all(|unit| quantity::is_suffix(unit, Unit::Seconds)) =>
        {
            let time = report.stretch(&words[1..]);
            report
                .accept(time, quantity::time(time))
                .map(|nanos| Step::Wait(Duration::from_nanos(nanos)))
        }
        _ => {
            if let Some((_, form)) = FORMS.iter().find(|form| form.0 == keyword) {
                report.error(
                    report.stretch(words),
                    format!("cannot read this \"{keyword}\" step"),
                    format!("write \"{form}\""),
                );
            } else if report.wants(words[0]) {
                let hint = comment_hint(words[0])
                    .or_else(|| suggest(words[0], FORMS.map(|form| form.0)))
                    .unwrap_or_else(|| "a step is press, release, wait, zero or expect".into());
                report.error(words[0], format!("\"{}\" is no step", words[0]), hint);
            }
            None
        }
    }
}
