//! Reads one line of a script.

use std::time::Duration;

use itertools::Itertools;

use super::Step;
use crate::model::{NO_SECTORS_HINT, PartId, PartKind, Value, Wiring, fold, suggest};
use crate::syntax::quantity::{self, Unit};
use crate::syntax::{Condition, Expression, Report, comment_hint};

const FORMS: [(&str, &str); 8] = [
    ("press", "press NAME"),
    ("release", "release NAME"),
    ("pulse", "pulse NAME\" or \"pulse NAME TIME"),
    ("turn", "turn SELECTOR POSITION"),
    ("wait", "wait TIME\" or \"wait until CONDITION within TIME"),
    ("zero", "zero COUNTER"),
    ("expect", "expect NAME on|off|COUNT|POSITION"),
    ("repeat", "repeat COUNT"),
];

const DEFAULT_PULSE: Duration = Duration::from_millis(100);
const DEFAULT_WITHIN: Duration = Duration::from_secs(3600);
const BY_HAND: &str = "name a button or a switch";

/// Whether a step starts with this word.
pub(crate) fn is_step(word: &str) -> bool {
    FORMS.iter().any(|form| form.0 == fold(word))
}

/// Whether format 1 lacks the step.
pub(super) fn is_new_step(keyword: &str, words: &[&str]) -> bool {
    matches!(keyword, "pulse" | "turn" | "repeat") || is_until(keyword, words)
}

fn is_until(keyword: &str, words: &[&str]) -> bool {
    keyword == "wait" && words.len() > 2 && words[1].eq_ignore_ascii_case("until")
}

/// Whether the words could be a number and its unit.
fn is_time(words: &[&str]) -> bool {
    match words {
        [_] => true,
        [_, unit] => quantity::is_suffix(unit, Unit::Seconds),
        _ => false,
    }
}

/// The steps of a line: three for a pulse, and none if it is at fault.
pub(super) fn read_steps(
    keyword: &str,
    words: &[&str],
    wiring: &Wiring,
    report: &mut Report<'_>,
) -> impl Iterator<Item = Step> + use<> {
    let mut line = Line {
        keyword,
        wiring,
        report,
    };
    let steps = match (keyword, &words[1..]) {
        ("pulse", [name, time @ ..]) if time.is_empty() || is_time(time) => {
            let part = line.part(name, PartKind::is_manual, BY_HAND);
            let time = match time {
                [] => Some(DEFAULT_PULSE),
                _ => line.time(time),
            };
            [
                part.map(Step::Press),
                time.map(Step::Wait),
                part.map(Step::Release),
            ]
        }
        _ => [line.step(words), None, None],
    };
    steps.into_iter().flatten()
}

struct Line<'l, 'a> {
    keyword: &'l str,
    wiring: &'l Wiring,
    report: &'l mut Report<'a>,
}

impl Line<'_, '_> {
    fn step(&mut self, words: &[&str]) -> Option<Step> {
        let is_counter = |kind| kind == PartKind::Counter;
        match (self.keyword, &words[1..]) {
            ("press", [name]) => self
                .part(name, PartKind::is_manual, BY_HAND)
                .map(Step::Press),
            ("release", [name]) => self
                .part(name, PartKind::is_manual, BY_HAND)
                .map(Step::Release),
            ("turn", [name, word]) => {
                let selector =
                    self.part(name, |kind| kind == PartKind::Selector, "name a selector")?;
                self.position(selector, word).map(Step::Press)
            }
            ("zero", [name]) => self
                .part(name, is_counter, "name a counter")
                .map(Step::Zero),
            ("expect", [name, word]) => {
                (self.value(name, word)).map(|(part, value)| Step::Expect(part, value))
            }
            _ if is_until(self.keyword, words) => self.until(&words[2..]),
            ("wait", time) if is_time(time) && !time[0].eq_ignore_ascii_case("until") => {
                self.time(time).map(Step::Wait)
            }
            _ => {
                self.misshapen(words);
                None
            }
        }
    }

    fn misshapen(&mut self, words: &[&str]) {
        let (keyword, report) = (self.keyword, &mut *self.report);
        if let Some((_, form)) = FORMS.iter().find(|form| form.0 == keyword) {
            report.error(
                report.stretch(words),
                format!("cannot read this \"{keyword}\" step"),
                format!("write \"{form}\""),
            );
        } else if report.wants(words[0]) {
            let known = FORMS.map(|form| form.0);
            let hint = comment_hint(words[0])
                .or_else(|| suggest(words[0], known))
                .unwrap_or_else(|| format!("a step is one of: {}", known.join(", ")));
            report.error(words[0], format!("\"{}\" is no step", words[0]), hint);
        }
    }

    fn time(&mut self, words: &[&str]) -> Option<Duration> {
        let time = self.report.stretch(words);
        (self.report.accept(time, quantity::time(time))).map(Duration::from_nanos)
    }

    fn part(&mut self, name: &str, fits: fn(PartKind) -> bool, hint: &str) -> Option<PartId> {
        let (wiring, report) = (self.wiring, &mut *self.report);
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
            let selector = wiring.parts[part.index()].whole.unwrap_or(part);
            let hint = match wiring.kind(selector) {
                PartKind::Selector => format!("write \"turn {} POSITION\"", wiring.name(selector)),
                _ => hint.into(),
            };
            let verb = if self.keyword == "wait" {
                "wait for"
            } else {
                self.keyword
            };
            report.error(
                name,
                format!("cannot {verb} \"{name}\", which is a {kind}"),
                hint,
            );
        }
        fits(kind).then_some(part)
    }

    fn position(&mut self, switch: PartId, word: &str) -> Option<PartId> {
        let wiring = self.wiring;
        let found = wiring.position_named(switch, word);
        if found.is_none() && self.report.wants(word) {
            let names = wiring.positions(switch).iter();
            let names = names.map(|&position| wiring.short_name(position));
            self.report.error(
                word,
                format!("\"{}\" has no position \"{word}\"", wiring.name(switch)),
                format!("it has {}", names.format(", ")),
            );
        }
        found
    }

    /// Reads `K1 on`, `SCH1 3`, `MODE auto` or `F1 blown`.
    fn value(&mut self, name: &str, word: &str) -> Option<(PartId, Value)> {
        let fits = |kind: PartKind| kind.has_value() || kind == PartKind::Selector;
        let part = self.part(name, fits, "name a part that is on or off, or a counter")?;
        let kind = self.wiring.kind(part);
        let (value, hint) = match (kind, fold(word).as_str()) {
            (PartKind::Counter, count) => {
                (count.parse().ok().map(Value::Count), "write a whole number")
            }
            (_, "on") | (PartKind::Fuse, "blown") if kind.has_value() => (Some(Value::On), ""),
            (_, "off") | (PartKind::Fuse, "intact") if kind.has_value() => (Some(Value::Off), ""),
            (PartKind::Selector | PartKind::Stepper, _) => {
                return Some((self.position(part, word)?, Value::On));
            }
            (PartKind::Fuse, _) => (None, "write blown or intact"),
            _ => (None, "write on or off"),
        };
        if value.is_none() {
            (self.report).error(
                word,
                format!("{kind} \"{name}\" cannot be \"{word}\""),
                hint,
            );
        }
        if value == Some(Value::On) && self.wiring.lacks_sectors(part) {
            let message = format!("motor \"{name}\" has no sectors, so it is never on");
            self.report.error(name, message, NO_SECTORS_HINT);
        }
        Some((part, value?))
    }

    /// Reads what follows `wait until`.
    fn until(&mut self, words: &[&str]) -> Option<Step> {
        let within = (1..words.len())
            .rfind(|&at| words[at].eq_ignore_ascii_case("within") && is_time(&words[at + 1..]));
        let time = within.map_or(Some(DEFAULT_WITHIN), |at| self.time(&words[at + 1..]));
        let condition = self.condition(&words[..within.unwrap_or(words.len())]);
        Some(Step::Until(condition?, time?))
    }

    fn condition(&mut self, words: &[&str]) -> Option<Condition> {
        if let [name, word] = *words
            && self.wiring.part(name).is_some()
            && !word.starts_with(['&', '|'])
        {
            return Some(match self.value(name, word)? {
                (counter, Value::Count(count)) => Condition::reaches(counter, count),
                (part, value) => Condition::is(part, value == Value::On),
            });
        }
        let text = self.report.stretch(words);
        let expression = Expression::parse(text, self.wiring).map_err(|error| {
            let at = text.char_indices().nth(error.column() - 1);
            let hint = "write a condition like \"K1 & !K2\", \"K1 off\" or \"COUNTER 3\"";
            (self.report).error(&text[at.map_or(0, |at| at.0)..], error.problem, hint);
        });
        let condition = Condition::new(&expression.ok()?);
        if condition.is_none() {
            let message = format!(
                "a wait cannot name more than {} parts",
                Condition::MOST_PARTS
            );
            let hint = "wait twice, or wire a lamp that shows the condition";
            self.report.error(text, message, hint);
        }
        condition
    }
}
