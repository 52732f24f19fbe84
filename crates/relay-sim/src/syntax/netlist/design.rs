//! Fills in the defaults of a part's options.

use itertools::Itertools;

use super::options::{Options, Rare, Start, unit};
use crate::model::{Coil, Disc, PartKind, Spec, fold};
use crate::syntax::quantity::Misread;

const MILLISECOND: u64 = 1_000_000;
const DEFAULT_VOLTS: f64 = 24.0;
const DEFAULT_OHMS: f64 = 600.0;
/// What a fuse drops at its rated current, unless its `ohms` are given.
const FUSE_VOLTS: f64 = 0.1;

/// The values of a part, as each instance of its line gets them.
#[derive(Debug)]
pub(super) struct Design {
    pub spec: Spec,
    pub starts_on: bool,
    pub starts_at: f64,
    pub advances_when: bool,
    /// Each with its name within the part's.
    pub members: Vec<(String, PartKind, Design)>,
}

impl Design {
    pub fn new(spec: Spec, starts_on: bool) -> Self {
        Self {
            spec,
            starts_on,
            starts_at: 0.0,
            advances_when: true,
            members: Vec::new(),
        }
    }
}

fn missing(kind: PartKind, name: &str, key: &str) -> Misread {
    let examples = match key {
        "positions" => "10, 0..9 or hand,stop,auto",
        _ => unit(key).examples(),
    };
    Misread {
        message: format!("{kind} \"{name}\" needs \"{key}\""),
        hint: format!("add {key}= and a value like {examples}"),
    }
}

impl Options {
    pub fn supply_volts(&self) -> f64 {
        self.volts.unwrap_or(DEFAULT_VOLTS)
    }

    /// `supplies` holds each voltage that some supply has, once.
    pub fn design(&self, kind: PartKind, name: &str, supplies: &[f64]) -> Result<Design, Misread> {
        let none = Rare::default();
        let rare = self.rare.as_deref().unwrap_or(&none);
        let spec = self.spec(kind, name, rare, supplies)?;
        let starts_on = match &spec {
            Spec::Motor(_, disc) => disc.starts_on(),
            _ => matches!(rare.start, Some(Start::On(true))),
        };
        let mut design = Design::new(spec, starts_on);
        design.advances_when = !rare.advances_on_release;
        if let Some(Start::At(start)) = rare.start {
            design.starts_at = start;
        }
        if let Some(&first) = design.spec.coil().filter(|_| kind.has_two_coils()) {
            let ohms = rare.ohms2.unwrap_or(first.ohms);
            let second = Design::new(Spec::Coil(Coil { ohms, ..first }), false);
            let name = if kind == PartKind::Latch {
                "reset"
            } else {
                "2"
            };
            design
                .members
                .push((name.into(), PartKind::Winding, second));
        }
        if matches!(kind, PartKind::Selector | PartKind::Stepper) {
            let start = first_position(kind, name, rare)?;
            design
                .members
                .extend(rare.positions.iter().enumerate().map(|(at, name)| {
                    (
                        name.clone(),
                        PartKind::Position,
                        Design::new(Spec::Position, at == start),
                    )
                }));
        }
        Ok(design)
    }

    fn spec(
        &self,
        kind: PartKind,
        name: &str,
        rare: &Rare,
        supplies: &[f64],
    ) -> Result<Spec, Misread> {
        let required = |value: Option<f64>, key| value.ok_or_else(|| missing(kind, name, key));
        Ok(match kind {
            PartKind::Supply => Spec::Supply {
                volts: self.supply_volts(),
                hz: self.hz.unwrap_or(0.0),
            },
            PartKind::Button | PartKind::Switch => Spec::Manual,
            PartKind::Selector => Spec::Selector,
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
                Spec::Motor(self.coil(kind, name, rare, supplies)?, Box::new(disc))
            }
            PartKind::Fuse => {
                let amps = required(rare.amps, "amps")?;
                let ohms = self.ohms.unwrap_or(FUSE_VOLTS / amps);
                let delay = rare.delay.unwrap_or(10 * MILLISECOND);
                Spec::Coil(Coil {
                    ohms,
                    pull: amps * ohms,
                    drop: 0.0,
                    polar: false,
                    operate: delay,
                    release: delay,
                })
            }
            _ => Spec::Coil(self.coil(kind, name, rare, supplies)?),
        })
    }

    fn coil(
        &self,
        kind: PartKind,
        name: &str,
        rare: &Rare,
        supplies: &[f64],
    ) -> Result<Coil, Misread> {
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
        let pull = (self.pull).map_or_else(|| volts().map(|volts| volts * 2.0 / 3.0), Ok)?;
        let drop = || (self.drop).map_or_else(|| volts().map(|volts| volts / 4.0), Ok);
        let delay = || rare.delay.ok_or_else(|| missing(kind, name, "delay"));
        let operate = self.operate.unwrap_or(10 * MILLISECOND);
        let release = self.release.unwrap_or(5 * MILLISECOND);
        let (drop, operate, release) = match kind {
            PartKind::Lamp | PartKind::Motor => (pull, 0, 0),
            PartKind::Polar => {
                let operate = self.operate.unwrap_or(2 * MILLISECOND);
                (pull, operate, operate)
            }
            PartKind::Latch => (0.0, operate, self.release.unwrap_or(operate)),
            PartKind::OnDelay => (drop()?, delay()?, release),
            PartKind::OffDelay => (drop()?, operate, delay()?),
            _ => (drop()?, operate, release),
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

/// The index of the position at which a selector or a stepper starts.
fn first_position(kind: PartKind, name: &str, rare: &Rare) -> Result<usize, Misread> {
    match &rare.start {
        _ if rare.positions.is_empty() => Err(missing(kind, name, "positions")),
        Some(Start::Position(start)) => {
            let found = rare
                .positions
                .iter()
                .position(|other| fold(other) == fold(start));
            found.ok_or_else(|| Misread {
                message: format!("\"{name}\" has no position \"{start}\" to start at"),
                hint: format!("it has {}", rare.positions.join(", ")),
            })
        }
        _ => Ok(0),
    }
}
