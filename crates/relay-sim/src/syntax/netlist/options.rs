//! The `key=value` options of a part, their ranges and their defaults.

use itertools::Itertools;

use crate::model::{Coil, Disc, PartKind, Spec, fold, suggest};
use crate::syntax::Report;
use crate::syntax::quantity::{self, Misread, Unit};

const MILLISECOND: u64 = 1_000_000;
const DEFAULT_VOLTS: f64 = 24.0;
const DEFAULT_OHMS: f64 = 600.0;

/// What a line says; the defaults come in [`Options::spec`].
#[derive(Debug, Default)]
pub(super) struct Options {
    volts: Option<f64>,
    hz: Option<f64>,
    ohms: Option<f64>,
    farads: Option<f64>,
    pull: Option<f64>,
    drop: Option<f64>,
    rpm: Option<f64>,
    angle: Option<f64>,
    operate: Option<u64>,
    release: Option<u64>,
    sectors: Vec<(f64, f64)>,
}

fn keys(kind: PartKind) -> &'static [&'static str] {
    match kind {
        PartKind::Supply => &["volts", "hz"],
        PartKind::Relay | PartKind::Counter => {
            &["ohms", "volts", "pull", "drop", "operate", "release"]
        }
        PartKind::Polar => &["ohms", "volts", "pull", "operate"],
        PartKind::Motor => &["rpm", "sectors", "angle", "ohms", "volts"],
        PartKind::Lamp => &["ohms", "volts"],
        PartKind::Resistor => &["ohms"],
        PartKind::Capacitor => &["farads"],
        PartKind::Button | PartKind::Switch | PartKind::Diode => &[],
    }
}

fn unit(key: &str) -> Unit {
    match key {
        "hz" => Unit::Hertz,
        "ohms" => Unit::Ohms,
        "farads" => Unit::Farads,
        "rpm" => Unit::Rpm,
        "angle" | "sectors" => Unit::Degrees,
        "operate" | "release" => Unit::Seconds,
        _ => Unit::Volts,
    }
}

impl Options {
    /// Reads `key`, `=`, `value`, and so on. Gives `None` if any is at fault.
    pub fn parse(kind: PartKind, mut words: &[&str], report: &mut Report<'_>) -> Option<Self> {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let mut sound = true;
        while !words.is_empty() {
            // A value runs up to the next key.
            let next = words.iter().skip(3).position(|&word| word == "=");
            let option;
            (option, words) = words.split_at(next.map_or(words.len(), |sign| sign + 2));
            sound &= options.read(kind, option, &mut seen, report).is_some();
        }
        sound.then_some(options)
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
        if key != "sectors"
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
            "operate" | "release" => {
                let slot = if key == "operate" {
                    &mut self.operate
                } else {
                    &mut self.release
                };
                *slot = Some(report.accept(value, quantity::time(value))?);
                return Some(());
            }
            "hz" => (&mut self.hz, 1e-6, 1e6),
            "ohms" => (&mut self.ohms, 1e-6, 1e12),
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

    pub fn supply_volts(&self) -> f64 {
        self.volts.unwrap_or(DEFAULT_VOLTS)
    }

    /// Fills in the defaults. `supplies` holds each voltage that some supply has, once.
    pub fn spec(&self, kind: PartKind, name: &str, supplies: &[f64]) -> Result<Spec, Misread> {
        let required = |value: Option<f64>, key: &str| {
            value.ok_or_else(|| Misread {
                message: format!("{kind} \"{name}\" needs \"{key}\""),
                hint: format!("add {key}= and a value like {}", unit(key).examples()),
            })
        };
        Ok(match kind {
            PartKind::Supply => Spec::Supply {
                volts: self.supply_volts(),
                hz: self.hz.unwrap_or(0.0),
            },
            PartKind::Button | PartKind::Switch => Spec::Manual,
            PartKind::Diode => Spec::Diode,
            PartKind::Resistor => Spec::Resistor {
                ohms: required(self.ohms, "ohms")?,
            },
            PartKind::Capacitor => Spec::Capacitor {
                farads: required(self.farads, "farads")?,
            },
            PartKind::Motor => {
                let disc = Disc::new(
                    self.rpm.unwrap_or(60.0),
                    self.angle.unwrap_or(0.0),
                    &self.sectors,
                );
                Spec::Motor(self.coil(kind, name, supplies)?, Box::new(disc))
            }
            PartKind::Relay | PartKind::Polar | PartKind::Counter | PartKind::Lamp => {
                Spec::Coil(self.coil(kind, name, supplies)?)
            }
        })
    }

    fn coil(&self, kind: PartKind, name: &str, supplies: &[f64]) -> Result<Coil, Misread> {
        let volts = || match (self.volts, supplies) {
            (Some(volts), _) | (None, &[volts]) => Ok(volts),
            (None, []) => Ok(DEFAULT_VOLTS),
            (None, _) => {
                let choices = supplies.iter().take(8).format(" or volts=");
                Err(Misread {
                    message: format!("{kind} \"{name}\" needs \"volts\", as the supplies differ"),
                    hint: format!("add volts={choices}"),
                })
            }
        };
        let pull = self
            .pull
            .map_or_else(|| volts().map(|volts| volts * 2.0 / 3.0), Ok)?;
        let (drop, operate, release) = match kind {
            PartKind::Relay | PartKind::Counter => (
                self.drop
                    .map_or_else(|| volts().map(|volts| volts / 4.0), Ok)?,
                self.operate.unwrap_or(10 * MILLISECOND),
                self.release.unwrap_or(5 * MILLISECOND),
            ),
            PartKind::Polar => {
                let operate = self.operate.unwrap_or(2 * MILLISECOND);
                (pull, operate, operate)
            }
            _ => (pull, 0, 0),
        };
        if drop > pull {
            return Err(Misread {
                message: format!("\"{name}\" would drop under {drop} V, yet pick up from {pull} V"),
                hint: "give a \"drop\" that is at most \"pull\"".into(),
            });
        }
        Ok(Coil {
            ohms: self.ohms.unwrap_or(DEFAULT_OHMS),
            pull,
            drop,
            polar: kind == PartKind::Polar,
            operate,
            release,
        })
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
