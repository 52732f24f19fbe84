//! The `key=value` options of a part, and their ranges.

use itertools::Itertools;

use crate::model::{PartKind, fold, suggest};
use crate::syntax::quantity::{self, Misread, Unit};
use crate::syntax::{Report, is_blank};

const MOST_POSITIONS: usize = 1_000;

/// What a line says; the defaults come in [`Options::design`].
#[derive(Debug, Default)]
pub(super) struct Options {
    pub volts: Option<f64>,
    pub hz: Option<f64>,
    pub ohms: Option<f64>,
    pub farads: Option<f64>,
    pub pull: Option<f64>,
    pub drop: Option<f64>,
    pub rpm: Option<f64>,
    pub angle: Option<f64>,
    pub operate: Option<u64>,
    pub release: Option<u64>,
    pub sectors: Vec<(f64, f64)>,
    /// Few lines have these, and a netlist may have a million lines.
    pub rare: Option<Box<Rare>>,
}

#[derive(Debug, Default)]
pub(super) struct Rare {
    pub delay: Option<u64>,
    pub amps: Option<f64>,
    pub ohms2: Option<f64>,
    pub positions: Vec<String>,
    pub advances_on_release: bool,
    pub start: Option<Start>,
}

/// A part's state when power comes on.
#[derive(Debug)]
pub(super) enum Start {
    On(bool),
    /// Volts, or a count.
    At(f64),
    Position(String),
}

fn keys(kind: PartKind) -> &'static [&'static str] {
    match kind {
        PartKind::Supply => &["volts", "hz"],
        PartKind::Relay | PartKind::Counter => &[
            "ohms", "volts", "pull", "drop", "operate", "release", "start",
        ],
        PartKind::OnDelay => &["delay", "ohms", "volts", "pull", "drop", "release", "start"],
        PartKind::OffDelay => &["delay", "ohms", "volts", "pull", "drop", "operate", "start"],
        PartKind::TwoCoil => &[
            "ohms", "ohms2", "volts", "pull", "drop", "operate", "release", "start",
        ],
        PartKind::Latch => &[
            "ohms", "ohms2", "volts", "pull", "operate", "release", "start",
        ],
        PartKind::Stepper => &[
            "positions",
            "advance",
            "ohms",
            "volts",
            "pull",
            "drop",
            "operate",
            "release",
            "start",
        ],
        PartKind::Selector => &["positions", "start"],
        PartKind::Fuse => &["amps", "delay", "ohms", "start"],
        PartKind::Polar => &["ohms", "volts", "pull", "operate", "start"],
        PartKind::Motor => &["rpm", "sectors", "angle", "ohms", "volts"],
        PartKind::Lamp => &["ohms", "volts"],
        PartKind::Resistor => &["ohms"],
        PartKind::Capacitor => &["farads", "start"],
        PartKind::Switch => &["start"],
        PartKind::Button | PartKind::Diode | PartKind::Winding | PartKind::Position => &[],
    }
}

/// Cuts a line before its first `key=`.
pub(super) fn split_options<T>(words: &[T], text: fn(&T) -> &str) -> (&[T], &[T]) {
    let sign = words.iter().position(|word| text(word) == "=");
    words.split_at(sign.map_or(words.len(), |sign| sign.saturating_sub(1).max(1)))
}

/// Cuts options into `key`, `=` and a value, which runs up to the next key.
pub(super) fn split_pairs<T>(mut words: &[T], text: fn(&T) -> &str) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let next = words.iter().skip(3).position(|word| text(word) == "=");
        let pair;
        (pair, words) = words.split_at(next.map_or(words.len(), |sign| sign + 2));
        (!pair.is_empty()).then_some(pair)
    })
}

pub(super) fn unit(key: &str) -> Unit {
    match key {
        "hz" => Unit::Hertz,
        "ohms" | "ohms2" => Unit::Ohms,
        "amps" => Unit::Amps,
        "farads" => Unit::Farads,
        "rpm" => Unit::Rpm,
        "angle" | "sectors" => Unit::Degrees,
        "operate" | "release" | "delay" => Unit::Seconds,
        _ => Unit::Volts,
    }
}

impl Options {
    /// Reads `key`, `=`, `value`, and so on. Gives `None` if any is at fault.
    pub fn parse(kind: PartKind, words: &[&str], report: &mut Report<'_>) -> Option<Self> {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let mut sound = true;
        for option in split_pairs(words, |word| word) {
            sound &= options.read(kind, option, &mut seen, report).is_some();
        }
        sound.then_some(options)
    }

    pub fn positions(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.positions)
    }

    fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    fn read(
        &mut self,
        kind: PartKind,
        option: &[&str],
        seen: &mut Vec<String>,
        report: &mut Report<'_>,
    ) -> Option<()> {
        let [word, "=", _, ref more @ ..] = *option else {
            report.error(
                report.stretch(option),
                "an option without its value",
                "write key=value",
            );
            return None;
        };
        let key = fold(word);
        if !keys(kind).contains(&key.as_str()) {
            let hint =
                suggest(word, keys(kind).iter().copied()).unwrap_or_else(|| match keys(kind) {
                    [] => "it takes none".into(),
                    keys => format!("it takes {}", keys.join(", ")),
                });
            report.error(word, format!("a {kind} has no option \"{word}\""), hint);
            return None;
        }
        if seen.contains(&key) {
            report.error(word, format!("\"{word}\" is given twice"), "remove one");
            return None;
        }
        seen.push(key.clone());
        let unit = unit(&key);
        if !matches!(key.as_str(), "sectors" | "positions")
            && !more.is_empty()
            && (more.len() > 1 || !quantity::is_suffix(more[0], unit))
        {
            let extra = report.stretch(more);
            let hint = "nets come before the options, and an option is key=value";
            report.error(extra, format!("\"{extra}\" is not an option"), hint);
            return None;
        }
        let value = report.stretch(&option[2..]);
        let (slot, least, most) = match key.as_str() {
            "sectors" => {
                self.sectors = report.accept(value, sectors(value))?;
                return Some(());
            }
            "positions" => {
                self.rare_mut().positions = report.accept(value, positions(kind, value))?;
                return Some(());
            }
            "advance" => {
                let choice = choice(value, ["operate", "release"]);
                self.rare_mut().advances_on_release = report.accept(value, choice)?;
                return Some(());
            }
            "start" => {
                report.check_new(word);
                self.rare_mut().start = Some(report.accept(value, start(kind, value))?);
                return Some(());
            }
            "operate" | "release" | "delay" => {
                let slot = match key.as_str() {
                    "operate" => &mut self.operate,
                    "release" => &mut self.release,
                    _ => &mut self.rare_mut().delay,
                };
                *slot = Some(report.accept(value, quantity::time(value))?);
                return Some(());
            }
            "hz" => (&mut self.hz, 1e-6, 1e6),
            "ohms" => (&mut self.ohms, 1e-6, 1e12),
            "ohms2" => (&mut self.rare_mut().ohms2, 1e-6, 1e12),
            "amps" => (&mut self.rare_mut().amps, 1e-6, 1e5),
            "farads" => (&mut self.farads, 1e-15, 1e6),
            "rpm" => (&mut self.rpm, 1e-6, 1e6),
            "angle" => (&mut self.angle, -360.0, 360.0),
            "pull" => (&mut self.pull, 1e-6, 1e6),
            "drop" => (&mut self.drop, 1e-6, 1e6),
            _ => (&mut self.volts, 1e-6, 1e6),
        };
        let number = report.accept(value, quantity::number(value, unit))?;
        if !((least..=most).contains(&number) || (key == "hz" && number == 0.0)) {
            let hint = match key.as_str() {
                "angle" => "give -360 to 360".into(),
                "volts" if number < 0.0 => "give its size, and swap the two nets".into(),
                _ => format!("give {least:e} to {most:e}"),
            };
            report.error(value, format!("{key}={value} is out of range"), hint);
            return None;
        }
        *slot = Some(number);
        Some(())
    }
}

fn sectors(text: &str) -> Result<Vec<(f64, f64)>, Misread> {
    text.split(',')
        .map(|sector| {
            let degrees = |text: &str| {
                quantity::number(text.trim(), Unit::Degrees)
                    .ok()
                    .filter(|degrees| (0.0..=360.0).contains(degrees))
            };
            sector
                .split_once(['-', '–'])
                .and_then(|(start, end)| degrees(start).zip(degrees(end)))
                .filter(|(start, end)| start != end)
                .ok_or_else(|| Misread {
                    message: format!("\"{}\" is no sector from one angle to another, within 0 to 360", sector.trim()),
                    hint: "write sectors like 0-40,120-160.5; a comma parts them, so it cannot be a decimal comma".into(),
                })
        })
        .collect()
}

/// Whether `text` is the second of two words.
fn choice(text: &str, words: [&str; 2]) -> Result<bool, Misread> {
    let at = words.iter().position(|word| *word == fold(text));
    at.map(|at| at == 1).ok_or_else(|| Misread {
        message: format!("\"{text}\" is not one of the choices"),
        hint: format!("write {}", words.join(" or ")),
    })
}

fn start(kind: PartKind, text: &str) -> Result<Start, Misread> {
    let out_of_range = |hint: &str| Misread {
        message: format!("start={text} is out of range"),
        hint: hint.into(),
    };
    match kind {
        PartKind::Selector | PartKind::Stepper => Ok(Start::Position(text.into())),
        PartKind::Fuse => choice(text, ["intact", "blown"]).map(Start::On),
        PartKind::Counter => (text.parse::<u32>().map(|count| Start::At(count.into())))
            .map_err(|_| out_of_range("give a whole number under 4 billion")),
        PartKind::Capacitor => match quantity::number(text, Unit::Volts)? {
            volts if volts.abs() <= 1e6 => Ok(Start::At(volts)),
            _ => Err(out_of_range("give -1e6 to 1e6 volts")),
        },
        _ => choice(text, ["off", "on"]).map(Start::On),
    }
}

/// Reads a count, a range such as `0..9`, or a list of names.
fn positions(kind: PartKind, text: &str) -> Result<Vec<String>, Misread> {
    let fault = |message: String| Misread {
        message,
        hint: "give 2 to 1,000 positions, like 10, 0..9 or hand,stop,auto".into(),
    };
    let (first, last) = text.split_once("..").unwrap_or(("1", text));
    let names: Vec<String> = match (first.parse::<u64>(), last.parse::<u64>()) {
        (Ok(first), Ok(last)) => (first..=last)
            .take(MOST_POSITIONS + 1)
            .map(|at| at.to_string())
            .collect(),
        _ => text
            .split(',')
            .map(|name| name.trim_matches(is_blank).into())
            .collect(),
    };
    let is_no_name = |name: &String| name.is_empty() || name.contains(|c| is_blank(c) || c == '=');
    if !(2..=MOST_POSITIONS).contains(&names.len()) || names.iter().any(is_no_name) {
        return Err(fault(format!("\"{text}\" is no list of positions")));
    }
    if let Some(twice) = names.iter().duplicates_by(|name| fold(name)).next() {
        return Err(fault(format!("the position \"{twice}\" is listed twice")));
    }
    if kind == PartKind::Stepper && names.iter().any(|name| choice(name, ["off", "on"]).is_ok()) {
        return Err(Misread {
            message: "\"on\" and \"off\" are said of a stepper's magnet".into(),
            hint: "call the positions something else, like open,closed".into(),
        });
    }
    Ok(names)
}
