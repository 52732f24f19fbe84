//! Answers "why is this coil on?"

#[cfg(feature = "draw")]
mod current;
mod gaps;
mod probe;
#[cfg(feature = "draw")]
mod vicinity;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use probe::Hop;
pub(crate) use probe::Probe;
#[cfg(feature = "draw")]
pub(crate) use vicinity::Vicinities;

use super::dijkstra::shortest_paths;
use crate::compile::Circuit;
use crate::engine::Simulation;
use crate::model::{Element, Link, NetId, PartId, PartKind, Path, time_text};
use crate::solver::Drive;

/// Less than this is no voltage.
const LEAST_VOLTS: f64 = 1e-9;

/// Why a part is as it is: the voltage on it, and the path of its current.
///
/// It displays as `K1 is on: it has 24 V, by supply BAT → nc STOP → no K1 → relay K1`.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "explanation", alias = "sneak path")]
pub struct Why {
    name: String,
    kind: PartKind,
    on: bool,
    turns: bool,
    volts: f64,
    /// To the milliampere.
    amps: f64,
    path: Option<Path>,
    open_contacts: Vec<Link>,
    /// Whether no way has fewer of them.
    is_nearest: bool,
    moves_at: Option<Duration>,
    /// For a selector, a stepper or a position: where the switch stands.
    stands: Option<String>,
    second_coil: Option<Box<Why>>,
}

impl Why {
    /// As [`Simulation::volts`].
    pub fn volts(&self) -> f64 {
        self.volts
    }

    /// A shortest loop of current through the part, or `None` if it carries none.
    ///
    /// The loop starts at a supply if one feeds the part, and else at a capacitor. Only coils, lamps,
    /// motors and resistors have one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_ref()
    }

    /// For a coil, lamp or motor without voltage: the open contacts on its nearest way from a supply.
    ///
    /// That is the way with the fewest. It passes contacts, resistors and forward diodes, but no
    /// other load and no open contact of the part itself. The list is empty if there is no such way,
    /// or if one is closed and the part is shunted.
    pub fn open_contacts(&self) -> &[Link] {
        &self.open_contacts
    }

    /// For a relay with two coils: the same for the second. The rest tells of the first.
    pub fn second_coil(&self) -> Option<&Self> {
        self.second_coil.as_deref()
    }

    pub(crate) fn with_second_coil(mut self, second: Option<Self>) -> Self {
        self.second_coil = second.map(Box::new);
        self
    }

    /// For an answer that has been kept, as the other coil of a relay may start or stop its move.
    #[cfg(feature = "draw")]
    pub(crate) fn moving_at(mut self, time: Option<Duration>) -> Self {
        self.moves_at = time;
        self
    }

    /// The time at which the part will move, if nothing changes before.
    pub fn moves_at(&self) -> Option<Duration> {
        self.moves_at
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, kind, on, .. } = self;
        let volts = (self.volts.abs() * 1e3).round() / 1e3;
        let word = |yes, no| if *on { yes } else { no };
        let stands = self.stands.as_deref().unwrap_or_default();
        match kind {
            PartKind::Selector => return write!(f, "{stands}, by hand"),
            PartKind::Position => return write!(f, "{name} is {}: {stands}", word("on", "off")),
            PartKind::Stepper => write!(f, "{stands}, and its magnet is {}", word("on", "off"))?,
            PartKind::Fuse if *on => return write!(f, "{name} has blown"),
            PartKind::Fuse => write!(f, "{name} is intact")?,
            PartKind::Winding => write!(f, "the coil {name}")?,
            _ if kind.is_manual() => {
                return write!(f, "{name} is {} by hand", word("pressed", "released"));
            }
            PartKind::Counter => write!(f, "{name} has {}", word("picked up", "dropped"))?,
            PartKind::Motor => {
                let motion = if self.turns { "turns" } else { "stands still" };
                write!(
                    f,
                    "{name} {motion}, and its brush is in {} sector",
                    word("a", "no")
                )?;
            }
            _ if kind.has_value() => write!(f, "{name} is {}", word("on", "off"))?,
            _ => write!(f, "{name} is a {kind}")?,
        }
        if let Some(time) = self.moves_at {
            write!(f, " until {}", time_text(time))?;
        }
        match &self.path {
            Some(path) if *kind == PartKind::Fuse => {
                write!(f, ": it carries {} A, by {path}", self.amps)
            }
            Some(path) if *kind == PartKind::Winding => write!(f, " has {volts} V, by {path}"),
            None if *kind == PartKind::Winding && !volts.is_nan() => write!(f, " has no current"),
            None if kind.has_two_coils() && !volts.is_nan() => {
                write!(f, ": its first coil has no current")
            }
            Some(path) => write!(f, ": it has {volts} V, by {path}"),
            None if volts.is_nan() => write!(f, ": it is caught in the fault that stopped the run"),
            None if *kind == PartKind::Polar => {
                write!(f, ": no current flows, and it stays where it stopped")
            }
            None if kind.has_value() => write!(f, ": no current flows through it"),
            None => write!(f, ": it has {volts} V"),
        }?;
        if !self.open_contacts.is_empty() {
            let links = self.open_contacts.iter().format(", ");
            let way = if self.is_nearest {
                "its nearest"
            } else {
                "one"
            };
            write!(f, "; {way} way from a supply is open at {links}")?;
        }
        let Some(second) = &self.second_coil else {
            return Ok(());
        };
        write!(f, "; {second}")?;
        if *kind == PartKind::Latch && self.path.is_none() && second.path.is_none() {
            write!(f, "; it stays where it was put")?;
        }
        Ok(())
    }
}

impl Simulation<'_> {
    /// Why a part is on or off now: the closed contacts, and all else, that its current passes.
    ///
    /// ```
    /// # use relay_sim::{Circuit, Script, Simulation, library};
    /// let bridge = library::get("bridge").unwrap();
    /// let circuit = Circuit::parse(bridge.netlist())?;
    /// let mut run = Simulation::new(&circuit);
    /// run.run(&Script::parse(bridge.script(), &circuit)?)?;
    /// assert_eq!(
    ///     run.why(circuit.find("K")?).to_string(),
    ///     "K is on: it has 24 V, by supply BAT → no C → no E → no B → relay K",
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn why(&self, part: PartId) -> Why {
        let circuit = self.circuit();
        let why = Probe::new(self, circuit.layout().homes[part.index()]).why_by_one_coil(part);
        why.with_second_coil(
            circuit
                .wiring()
                .winding(part)
                .map(|winding| self.why(winding)),
        )
    }
}

impl Probe<'_, '_> {
    /// As [`Simulation::why`], for a part of the region or one without nets, but for a second coil.
    pub fn why_by_one_coil(&self, part: PartId) -> Why {
        let (run, circuit) = (self.run, self.run.circuit());
        let (kind, volts) = (circuit.kind(part), self.volts(part));
        let carries = volts.abs() > LEAST_VOLTS
            && (kind == PartKind::Resistor || circuit.coil(part).is_some());
        let is_dead = volts.abs() <= LEAST_VOLTS && circuit.coil(part).is_some();
        let gaps = (is_dead && kind != PartKind::Fuse).then(|| gaps::open_contacts(self, part));
        let switch = circuit.whole(part).unwrap_or(part);
        let stands = run.position(switch).map(|position| {
            let position = circuit.wiring().short_name(position);
            format!("{} stands at {position}", circuit.name(switch))
        });
        Why {
            stands,
            second_coil: None,
            is_nearest: true,
            amps: (circuit.coil(part))
                .map_or(0.0, |coil| (volts.abs() / coil.ohms * 1e3).round() / 1e3),
            open_contacts: Path::new(circuit.wiring(), gaps.unwrap_or_default())
                .links()
                .into(),
            name: circuit.name(part).into(),
            kind,
            on: run.is_on(part),
            turns: kind == PartKind::Motor && run.state().drive(part) == Drive::On,
            volts,
            path: carries
                .then(|| return_path(self, part, volts > 0.0))
                .flatten(),
            moves_at: run.state().deadline(part).map(Duration::from_nanos),
        }
    }
}

/// The cost of passing an element forwards and backwards, where current can.
///
/// A load is passed only from its higher voltage to its lower, so every loop holds a source.
fn costs(circuit: &Circuit, element: Element, volts: f64) -> [Option<u64>; 2] {
    const CAPACITOR: u64 = 1 << 32;
    const AGAINST_A_SUPPLY: u64 = 1 << 16;
    let Element::Part(part) = element else {
        return [Some(1); 2];
    };
    match circuit.kind(part) {
        PartKind::Diode => [Some(1), None],
        PartKind::Capacitor => [Some(CAPACITOR); 2],
        PartKind::Supply => {
            [volts < 0.0, volts > 0.0].map(|uphill| Some(if uphill { 1 } else { AGAINST_A_SUPPLY }))
        }
        _ => [volts, -volts].map(|fall| (fall > LEAST_VOLTS).then_some(1)),
    }
}

/// Follows the current from where it leaves `load` back to where it enters.
fn return_path(probe: &Probe<'_, '_>, load: PartId, forward: bool) -> Option<Path> {
    let circuit = probe.run.circuit();
    let first = (Element::Part(load), forward);
    let [entry, exit] = probe.along(first);
    let head = |hop| probe.along(hop)[1];
    let paths = shortest_paths(
        probe.net_count(),
        (0, first),
        |hop| probe.number(head(hop)),
        |cost, hop, offer| {
            for (branch, forward) in probe.leaving(head(hop)) {
                let more = costs(circuit, branch.element, branch.volts)[usize::from(!forward)];
                if let Some(more) = more.filter(|_| branch.conducts) {
                    offer(cost + more, (branch.element, forward));
                }
            }
        },
    );
    let last_hop = |net: NetId| paths[probe.number(net)].map(|(_, hop)| hop);
    let back = |&hop: &Hop| {
        let [from, to] = probe.along(hop);
        last_hop(from).filter(|_| to != exit)
    };
    let hops: Vec<_> = std::iter::successors(Some(last_hop(entry)?), back).collect();
    Some(Path::new(circuit.wiring(), hops.into_iter().rev()))
}
