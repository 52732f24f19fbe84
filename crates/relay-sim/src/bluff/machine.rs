//! A circuit with the parts that the game needs.

use std::time::Duration;

use fsm_core::StopReason;

use super::fraction::Exact;
use super::{Button, HARDENED, ORIGINAL};
use crate::compile::Circuit;
use crate::engine::{RunError, Simulation};
use crate::model::{PartId, PartKind};

/// Why a circuit cannot be played as a bluffing machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A part that the game needs is missing, or is of another kind.
    #[error("a bluffing machine needs a {kind} named {name}, {job}")]
    #[non_exhaustive]
    MissingPart {
        /// The name that it must have.
        name: &'static str,
        /// The kind that it must be.
        kind: PartKind,
        /// What it is for.
        job: &'static str,
    },
    /// After Choose, both claim lamps are lit, or neither.
    #[error("the machine makes no claim: after Choose, exactly one of L4 and L5 must be lit")]
    NoClaim,
    /// One of the four ways for `P9` and `DISC` to stop never comes about, so it cannot be measured.
    #[error(
        "however long Choose is held, the machine never stops with P9 {} and DISC {} its foil",
        if *.polar { "on" } else { "off" },
        if *.foil { "on" } else { "off" }
    )]
    #[non_exhaustive]
    NoChance {
        /// The position of `P9`.
        polar: bool,
        /// Whether the brush of `DISC` is on the foil.
        foil: bool,
    },
    /// A fair round, Reset included, does not make the machine ready for another.
    #[error("after a fair round and Reset, Choose does not start another draw")]
    NoNextRound,
    /// A setting is out of its range.
    #[error("{0}")]
    OutOfRange(&'static str),
    /// A match ran out of time, or was cancelled.
    #[error("{0}")]
    Stopped(StopReason),
    /// The simulation stopped.
    #[error(transparent)]
    Run(#[from] RunError),
}

impl Error {
    /// Whether a limit was reached, rather than something found wrong.
    pub fn is_limit(&self) -> bool {
        self.stop_reason().is_some()
    }

    /// The limit that was reached, if any.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Stopped(reason) => Some(*reason),
            Self::Run(error) => error.stop_reason(),
            _ => None,
        }
    }
}

/// A circuit with the front panel of the bluffing machine.
///
/// | Part | Job |
/// |---|---|
/// | buttons `KN1` to `KN4` | Choose, Believe, the shutter, Reset |
/// | lamp `L1` | ready |
/// | lamps `L2`, `L3` | the draw: green, red |
/// | lamps `L4`, `L5` | the claim: green, red |
/// | counters `SCH1`, `SCH2` | the points of the human, of the machine |
/// | polar relay `P9`, motor `DISC` | where they stop decides the draw and the lie |
#[derive(Debug)]
pub struct Machine {
    circuit: Circuit,
    pub(super) parts: Parts,
}

#[derive(Debug)]
pub(super) struct Parts {
    buttons: [PartId; 4],
    pub ready: PartId,
    /// Green, then red.
    pub drawn: [PartId; 2],
    pub claimed: [PartId; 2],
    pub human: PartId,
    pub machine: PartId,
    pub polar: PartId,
    pub disc: PartId,
}

impl Parts {
    pub fn button(&self, button: Button) -> PartId {
        self.buttons[button as usize]
    }
}

/// Where the polar relay and the disc have stopped: all the chance of one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Deal {
    pub polar: bool,
    pub foil: bool,
}

impl Deal {
    pub fn all() -> [Self; 4] {
        [(false, false), (false, true), (true, false), (true, true)]
            .map(|(polar, foil)| Self { polar, foil })
    }

    /// The place in [`Deal::all`].
    pub fn index(self) -> usize {
        2 * usize::from(self.polar) + usize::from(self.foil)
    }
}

impl Machine {
    /// The machine of the article, from [`ORIGINAL`].
    pub fn original() -> Self {
        Self::built_in(ORIGINAL)
    }

    /// The machine with its holes closed, from [`HARDENED`].
    pub fn hardened() -> Self {
        Self::built_in(HARDENED)
    }

    fn built_in(netlist: &str) -> Self {
        let circuit = Circuit::parse(netlist).expect("a built-in netlist is valid");
        Self::new(circuit).expect("a built-in netlist has the whole panel")
    }

    /// Takes a wiring of your own.
    ///
    /// # Errors
    ///
    /// If one of the parts in the table above is missing.
    pub fn new(circuit: Circuit) -> Result<Self, Error> {
        let find = |name, kind, job| {
            circuit
                .part(name)
                .filter(|&part| circuit.kind(part) == kind)
                .ok_or(Error::MissingPart { name, kind, job })
        };
        let parts = Parts {
            buttons: [
                find("KN1", PartKind::Button, "for Choose")?,
                find("KN2", PartKind::Button, "for Believe")?,
                find("KN3", PartKind::Button, "for the shutter")?,
                find("KN4", PartKind::Button, "for Reset")?,
            ],
            ready: find("L1", PartKind::Lamp, "to show that it is ready")?,
            drawn: [
                find("L2", PartKind::Lamp, "for a green draw")?,
                find("L3", PartKind::Lamp, "for a red draw")?,
            ],
            claimed: [
                find("L4", PartKind::Lamp, "for a green claim")?,
                find("L5", PartKind::Lamp, "for a red claim")?,
            ],
            human: find("SCH1", PartKind::Counter, "for the human's points")?,
            machine: find("SCH2", PartKind::Counter, "for its own points")?,
            polar: find("P9", PartKind::Polar, "to make the draw")?,
            disc: find("DISC", PartKind::Motor, "to decide the lie")?,
        };
        Ok(Self { circuit, parts })
    }

    /// The circuit.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    pub(super) fn deal(&self, simulation: &Simulation<'_>) -> Deal {
        Deal {
            polar: simulation.is_on(self.parts.polar),
            foil: simulation.is_on(self.parts.disc),
        }
    }

    /// The share of the disc that is foil, and the time of one turn.
    pub(super) fn disc(&self) -> (Exact, Duration) {
        let disc = self.circuit.disc(self.parts.disc).expect("DISC is a motor");
        let microdegrees = |angle: f64| (angle * 1e6).round() as i128;
        let foil = disc
            .sectors
            .iter()
            .map(|&(start, end)| microdegrees(end) - microdegrees(start))
            .sum();
        let turn = Duration::from_nanos(disc.period);
        (Exact::new(foil, microdegrees(360.0)), turn)
    }

    /// The chance of a deal. The two half-cycles of the mains are equally long, and the disc is
    /// taken to stop independently of them.
    pub(super) fn chance(&self, deal: Deal) -> Exact {
        let (foil, _) = self.disc();
        (if deal.foil {
            foil
        } else {
            Exact::from(1) - foil
        }) / 2
    }

    /// Amounts by which to lengthen a hold of Choose, spread evenly over a turn of the disc by the
    /// golden ratio. Whole milliseconds come first, because they read better in a script.
    pub(super) fn delays(&self) -> impl Iterator<Item = Duration> + use<> {
        let span = self
            .disc()
            .1
            .clamp(Duration::from_secs(1), Duration::from_secs(60));
        let spread = move |k: u32| span.mul_f64((f64::from(k) * 0.618_033_988_749_895).fract());
        (0..500)
            .map(move |k| Duration::from_millis(spread(k).as_millis() as u64))
            .chain((500..5000).map(spread))
    }
}
