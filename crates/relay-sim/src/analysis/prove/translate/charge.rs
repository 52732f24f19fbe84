//! Follows the one capacitor of a block on DC.
//!
//! Its voltage matters only by where it lies among the *levels* at which some load changes its
//! drive. Each level gets a variable, true while the voltage is above it. The voltage heads straight
//! for where it would settle, so that tells which way it can cross a level. A crossing is a slow
//! move; a jump of charge is a quick one.

use std::time::Duration;

use fsm_core::support::StopCondition;
use itertools::Itertools;

use super::table::{Diagram, Position};
use super::{DRIVES, Drives, SOME_TIME, Translator};
use crate::analysis::prove::logic::Lit;
use crate::compile::{BlockId, Reading};
use crate::model::{Element, Fault, PartId, Spec};
use crate::solver::Drive;

const MOST_LEVELS: usize = 48;
const MOST_POSITIONS: usize = 256;
/// The most solutions in the search for the levels of one position.
const MOST_PROBES: usize = 4000;
/// Relative to the highest voltage. It is far under the simulator's tolerance for thresholds.
const NOISE: f64 = 1e-12;

pub(super) struct Levels {
    capacitor: PartId,
    volts: Vec<f64>,
    /// By position; `None` in a short.
    rows: Vec<Option<Row>>,
}

struct Row {
    /// The drives of the loads under each level, and above the last.
    drives: Vec<Vec<Drive>>,
    /// For each level, whether the voltage rises or falls there, and whether by a jump.
    crossings: Vec<Option<(bool, bool)>>,
}

/// Capacitors between the same two nets act as one. Gives each one's voltage by the first's.
fn solve(position: Position<'_>, volts: f64) -> Result<Vec<Reading>, Fault> {
    let nets = |part| position.circuit.wiring().ends(Element::Part(part));
    let first = nets(position.circuit.block_capacitors(position.block)[0]);
    position.solve(0, &|part| if nets(part) == first { volts } else { -volts })
}

/// What the loads feel at one voltage of the capacitor.
struct Probe {
    volts: f64,
    /// For each load its drive, the thresholds on either side, and its distance from the nearer one.
    bands: Vec<(Drive, [f64; 2], f64)>,
}

impl Probe {
    /// `None` in a short.
    fn new(position: Position<'_>, volts: f64) -> Option<Self> {
        let loads = position.circuit.loads(position.block).len();
        let band = |reading: &Reading| {
            let (drive, [low, high]) = position
                .circuit
                .coil(reading.part)?
                .sense()
                .band(reading.volts);
            Some((
                drive,
                [low, high],
                (reading.volts - low).min(high - reading.volts),
            ))
        };
        let bands = solve(position, volts).ok()?[..loads]
            .iter()
            .map(band)
            .collect::<Option<_>>()?;
        Some(Self { volts, bands })
    }
}

/// Adds the levels between two probes, by bisection. `None` once no `probes` are left.
fn bisect(
    position: Position<'_>,
    [low, high]: [&Probe; 2],
    noise: f64,
    probes: &mut usize,
    levels: &mut Vec<f64>,
) -> Option<()> {
    let (width, middle) = (high.volts - low.volts, low.volts.midpoint(high.volts));
    let pairs = || std::iter::zip(&low.bands, &high.bands);
    let differ = pairs().any(|(low, high)| low.1 != high.1);
    // With diodes a load's voltage may pass a threshold and turn back. But no passive network has
    // gain, so it moves no faster than the capacitor's.
    let may_stray = position.has_diodes() && pairs().any(|(low, high)| low.2 + high.2 < width);
    if width < noise {
        levels.extend(differ.then_some(middle));
    } else if differ || may_stray {
        *probes = probes.checked_sub(1)?;
        let middle = Probe::new(position, middle)?;
        bisect(position, [low, &middle], noise, probes, levels)?;
        bisect(position, [&middle, high], noise, probes, levels)?;
    }
    Some(())
}

impl Levels {
    /// `None` unless the block is on DC and has one capacitor, with few levels. One capacitor is
    /// never charged past `highest`, the sum of the sources.
    pub fn find(positions: &[Position<'_>], highest: f64, stop: StopCondition<'_>) -> Option<Self> {
        let Position { circuit, block, .. } = *positions.first()?;
        let capacitors = circuit.block_capacitors(block);
        let nets = |&part: &PartId| {
            circuit
                .wiring()
                .ends(Element::Part(part))
                .into_iter()
                .sorted()
                .collect_vec()
        };
        let capacitor = *capacitors.first()?;
        if !capacitors.iter().map(nets).all_equal()
            || !circuit.clocks(block).is_empty()
            || positions.len() > MOST_POSITIONS
        {
            return None;
        }
        let (noise, far) = (highest * NOISE, highest * 1.01);
        let mut volts = Vec::new();
        for &position in positions {
            stop.check().ok()?;
            if let Some((low, high)) = Probe::new(position, -far).zip(Probe::new(position, far)) {
                bisect(
                    position,
                    [&low, &high],
                    noise,
                    &mut { MOST_PROBES },
                    &mut volts,
                )?;
            }
            volts.sort_by(f64::total_cmp);
            volts.dedup_by(|next, last| *next - *last < 8.0 * noise);
            if volts.len() > MOST_LEVELS {
                return None;
            }
        }
        let row = |&position: &Position<'_>| {
            let bounds = itertools::chain!([-far], volts.iter().copied(), [far]);
            let drives = bounds.tuple_windows().map(|(low, high): (f64, f64)| {
                let bands = Probe::new(position, low.midpoint(high))?.bands;
                Some(bands.into_iter().map(|band| band.0).collect())
            });
            let crossings = volts.iter().map(|&level| {
                let reading = solve(position, level).ok()?[circuit.loads(block).len()];
                let mut moves = [(reading.volts, true), (reading.settled, false)].into_iter();
                let moved = moves.find(|(volts, _)| (volts - level).abs() > 8.0 * noise);
                Some(moved.map(|(volts, jumps)| (volts > level, jumps)))
            });
            Some(Row {
                drives: drives.collect::<Option<_>>()?,
                crossings: crossings.collect::<Option<_>>()?,
            })
        };
        let rows = positions
            .iter()
            .map(|position| match solve(*position, 0.0) {
                Err(Fault::Short(_)) => Some(None),
                _ => row(position).map(Some),
            });
        Some(Self {
            rows: rows.collect::<Option<_>>()?,
            capacitor,
            volts,
        })
    }

    /// Adds the variables of the levels, and gives the drives of the loads.
    pub fn translate(
        &self,
        translator: &mut Translator<'_>,
        block: BlockId,
        diagram: &Diagram,
    ) -> Vec<Drives> {
        let circuit = translator.circuit;
        let charge = translator.start.charge(circuit, self.capacitor);
        let above = self
            .volts
            .iter()
            .map(|&level| translator.add_var(self.capacitor, charge > level).lit);
        let above = above.collect_vec();
        let may_be_quick = shortest_time_constant(translator, block) < translator.slow;
        for (level, &lit) in above.iter().enumerate() {
            let aig = translator.aig();
            let can_rise = above[..level]
                .last()
                .map_or(!lit, |&under| aig.and(under, !lit));
            let can_fall = above
                .get(level + 1)
                .map_or(lit, |&over| aig.and(!over, lit));
            let [drifts, jumps] = [false, true].map(|by_jump| {
                diagram.formula(aig, |_, leaf| {
                    match self.rows[leaf]
                        .as_ref()
                        .and_then(|row| row.crossings[level])
                    {
                        Some((true, jumps)) if jumps == by_jump => can_rise,
                        Some((false, jumps)) if jumps == by_jump => can_fall,
                        _ => Lit::FALSE,
                    }
                })
            });
            let quick = if may_be_quick {
                aig.or(drifts, jumps)
            } else {
                jumps
            };
            let var = translator.var_mut(lit);
            (var.quick, var.slow, var.urgent) = (quick, drifts, jumps);
            (var.delays, var.is_exact) = ([SOME_TIME; 2], false);
        }
        if !above.is_empty() {
            let doubt = "a capacitor may take any time to charge";
            translator.out.approximated.push((self.capacitor, doubt));
        }

        let aig = translator.aig();
        let drives = (0..circuit.loads(block).len()).map(|load| {
            let may = DRIVES.map(|drive| {
                diagram.formula(aig, |aig, leaf| {
                    let Some(row) = &self.rows[leaf] else {
                        return (drive == Drive::Hold).into();
                    };
                    let is = |cell: usize| row.drives[cell][load] == drive;
                    let changes = (0..above.len()).filter(|&level| is(level) != is(level + 1));
                    changes.fold(is(0).into(), |under, level| {
                        aig.mux(above[level], is(level + 1).into(), under)
                    })
                })
            });
            Drives { may, doubt: None }
        });
        drives.collect()
    }
}

/// That of the capacitor with all the block's loads and resistors across it.
fn shortest_time_constant(translator: &Translator<'_>, block: BlockId) -> Duration {
    let (mut farads, mut siemens) = (0.0, 0.0);
    for element in translator.elements(block) {
        let &Element::Part(part) = element else {
            continue;
        };
        match translator.circuit.spec(part) {
            Spec::Capacitor { farads: more } => farads += more,
            spec => siemens += super::siemens(spec),
        }
    }
    Duration::try_from_secs_f64(farads / siemens).unwrap_or(Duration::MAX)
}
