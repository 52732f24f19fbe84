//! The symbols, after NEMA's for ladder diagrams. Each is drawn around the origin, on a level wire.

use std::time::Duration;

use crate::model::{Element, PartKind, Spec, Wiring, time_text};

/// A symbol's two terminals are this far from its middle.
pub(super) const REACH: i64 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Symbol {
    /// Its classes in the SVG.
    pub class: &'static str,
    /// A path.
    pub fixed: &'static str,
    /// A second path: a contact's blade or bar at rest, or the body of a load.
    pub active: &'static str,
    pub letters: &'static str,
    /// How far it reaches below its wire, as it moves too.
    pub foot: i64,
    /// Whether it matters which way round it is.
    pub is_polar: bool,
}

const LEADS: &str = "M-16 0H-12M12 0H16";
const RING: &str = "M-12 0A12 12 0 0 1 12 0A12 12 0 0 1 -12 0Z";
const STUDS: &str =
    "M-16 0H-12A2 2 0 0 1 -8 0A2 2 0 0 1 -12 0M16 0H12A2 2 0 0 1 8 0A2 2 0 0 1 12 0";

impl Symbol {
    pub fn of(wiring: &Wiring, element: Element) -> Self {
        let part = &wiring.parts[wiring.owner(element).index()];
        let whole = part.whole.map_or(part.kind, |whole| wiring.kind(whole));
        match element {
            Element::Contact(index) => {
                let normally_open = wiring.contacts[index as usize].closed_when;
                if part.kind != PartKind::Position || !part.starts_on {
                    return Self::contact(part.kind, normally_open);
                }
                // A switch stands in some position, so it is drawn in its first.
                Self {
                    class: if normally_open {
                        "no switch held"
                    } else {
                        "nc switch held"
                    },
                    ..Self::contact(part.kind, !normally_open)
                }
            }
            Element::Part(_) => Self::part(part.kind, whole, part.spec.half_period().is_some()),
        }
    }

    const fn new(class: &'static str, fixed: &'static str, active: &'static str) -> Self {
        Self {
            class,
            fixed,
            active,
            letters: "",
            foot: 12,
            is_polar: false,
        }
    }

    fn contact(owner: PartKind, normally_open: bool) -> Self {
        let plates = |class, slash| Self {
            foot: 9,
            ..Self::new(class, "M-16 0H-5M-5 -9V9M5 -9V9M5 0H16", slash)
        };
        let [no, nc] = match owner {
            PartKind::Button => [
                ("no button", "M-12 -7H12M0 -7V-14"),
                ("nc button", "M-12 3H12M0 3V-9"),
            ],
            PartKind::Switch | PartKind::Position => {
                [("no switch", "M-8 -1L9 -12"), ("nc switch", "M-8 0L13 -3")]
            }
            // The arrow points the way in which the blade is slow.
            PartKind::OnDelay => [
                ("no timer", "M-8 1L10 9M1 5V11M-3 15L1 11L5 15"),
                ("nc timer", "M-8 0L13 -3M1 -1V11M-3 15L1 11L5 15"),
            ],
            PartKind::OffDelay => [
                ("no timer", "M-8 1L10 9M1 5V15M-3 11L1 15L5 11"),
                ("nc timer", "M-8 0L13 -3M1 -1V15M-3 11L1 15L5 11"),
            ],
            // A cam works it, as it does a limit switch.
            PartKind::Motor => [
                ("no cam", "M-8 1L10 9M7 8L3 13L-1 4"),
                ("nc cam", "M-8 0L13 -3M5 -2L3 5L-3 -1"),
            ],
            _ if normally_open => return plates("no plates", ""),
            _ => return plates("nc plates", "M-10 9L10 -9"),
        };
        let (class, blade) = if normally_open { no } else { nc };
        let is_manual = owner.is_manual() || owner == PartKind::Position;
        Self {
            foot: if is_manual { 9 } else { 15 },
            ..Self::new(class, STUDS, blade)
        }
    }

    fn part(kind: PartKind, whole: PartKind, alternates: bool) -> Self {
        let coil = |letters| Self {
            letters,
            ..Self::new("load", LEADS, RING)
        };
        let polar = |symbol| Self {
            is_polar: true,
            ..symbol
        };
        match kind {
            PartKind::Supply => polar(Self::new(
                "supply",
                if alternates {
                    "M-16 0H-12A12 12 0 0 1 12 0A12 12 0 0 1 -12 0M12 0H16M-7 0A4 6 0 0 1 0 0A4 6 0 0 0 7 0"
                } else {
                    "M-16 0H-8M-8 -11V11M-3 -5V5M3 -11V11M8 -5V5M8 0H16M-16 -9H-11M-13.5 -11.5V-6.5"
                },
                "",
            )),
            PartKind::Lamp => Self::new(
                "lamp",
                "M-16 0H-12M12 0H16M-8.5 -8.5L8.5 8.5M-8.5 8.5L8.5 -8.5",
                RING,
            ),
            PartKind::Resistor => Self::new(
                "resistor",
                "M-16 0H-12L-10 -5L-6 5L-2 -5L2 5L6 -5L10 5L12 0H16",
                "",
            ),
            PartKind::Capacitor => Self::new(
                "capacitor",
                "M-16 0H-3M-3 -10V10M7 -10A14.5 14.5 0 0 0 7 10M3 0H16",
                "",
            ),
            PartKind::Diode => polar(Self::new(
                "diode",
                "M-16 0H-7M7 -8V8M7 0H16",
                "M-7 -8L7 0L-7 8Z",
            )),
            PartKind::Fuse => Self::new("fuse", "M-16 0H-12M12 0H16M-12 -5H12V5H-12Z", "M-12 0H12"),
            PartKind::Polar => polar(Self {
                fixed: "M-16 0H-12M12 0H16M-16 -11H-11M-13.5 -13.5V-8.5",
                ..coil("P")
            }),
            PartKind::Motor => coil("M"),
            PartKind::Counter => coil("CT"),
            PartKind::OnDelay => coil("TON"),
            PartKind::OffDelay => coil("TOF"),
            PartKind::Stepper => coil("ST"),
            PartKind::Latch => coil("L"),
            _ if whole == PartKind::Latch => coil("U"),
            _ => coil("CR"),
        }
    }
}

/// The value that stands below a part, if its symbol has one.
pub(super) fn rating(spec: &Spec, kind: PartKind) -> Option<String> {
    let time = |nanos| time_text(Duration::from_nanos(nanos));
    Some(match (spec, kind) {
        (&Spec::Supply { volts, hz }, _) if hz > 0.0 => {
            format!("{} {}", prefixed(volts, "V"), prefixed(hz, "Hz"))
        }
        (&Spec::Supply { volts, .. }, _) => prefixed(volts, "V"),
        (&Spec::Resistor { ohms }, _) => prefixed(ohms, "Ω"),
        (&Spec::Capacitor { farads }, _) => prefixed(farads, "F"),
        (Spec::Motor(_, disc), _) if !disc.sectors.is_empty() => format!("{} rpm", disc.rpm),
        (Spec::Coil(coil), PartKind::OnDelay) => time(coil.operate),
        (Spec::Coil(coil), PartKind::OffDelay) => time(coil.release),
        (Spec::Coil(coil), PartKind::Fuse) => prefixed(coil.pull / coil.ohms, "A"),
        _ => return None,
    })
}

/// As a parts list writes it: `4.7 kΩ`, but `4700 µF`.
fn prefixed(value: f64, unit: &str) -> String {
    let prefixes: &[(f64, &str)] = match unit {
        "F" => &[(1.0, ""), (1e-6, "µ"), (1e-9, "n"), (1e-12, "p")],
        _ => &[
            (1e9, "G"),
            (1e6, "M"),
            (1e3, "k"),
            (1.0, ""),
            (1e-3, "m"),
            (1e-6, "µ"),
        ],
    };
    let fits = prefixes
        .iter()
        .find(|&&(size, _)| value.abs() >= size * 0.9999);
    let (size, prefix) = fits.unwrap_or(&prefixes[prefixes.len() - 1]);
    format!("{} {prefix}{unit}", (value / size * 1e3).round() / 1e3)
}
