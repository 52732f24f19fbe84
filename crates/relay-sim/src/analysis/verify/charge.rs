//! An interval abstraction of the capacitors, for the search without a clock.
//!
//! A capacitor is known only to lie in an interval: from where it was when the contacts last
//! moved, to where it is heading. A relay may move if any voltage in that interval would move it.
//! That tells how far the capacitor has come, so the interval shrinks. Its ends are thresholds
//! and steady voltages, of which a circuit has few.

use fsm_check::Pack;
use itertools::Itertools;

use crate::compile::{BlockId, Circuit, Reading};
use crate::model::{Coil, Element, Fault, PartId, PartKind, Spec};
use crate::solver::{Clusters, Drive};

const MICROVOLTS: f64 = 1e6;
/// Each frequency of AC in a region doubles the work.
const MOST_CLOCKS: usize = 8;

/// An interval of microvolts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pack)]
pub(super) struct Charge {
    pub low: i64,
    pub high: i64,
}

impl Charge {
    fn at(volts: f64) -> Self {
        let microvolts = (volts * MICROVOLTS).round() as i64;
        Self {
            low: microvolts,
            high: microvolts,
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.hull(other) == self
    }
}

/// The charges of one region.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack)]
pub(super) struct Charges {
    /// One for each bank.
    pub banks: Vec<Charge>,
    pub at_rest: bool,
}

/// Which voltages of a load are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Now,
    AtRest,
    Ever,
}

/// A piece of the circuit that is electrically independent of the rest.
#[derive(Debug)]
pub(super) struct Region<'c> {
    circuit: &'c Circuit,
    block: BlockId,
    /// Capacitors between the same two nets are one bank. For each capacitor, its bank and its sign.
    members: Vec<(usize, f64)>,
    /// For each bank, the place of its first capacitor among the region's.
    leaders: Vec<usize>,
    /// Stands for a charge of which nothing is known.
    unknown: Charge,
}

/// The solver's readings at the corners of the charges: `[half-cycle][corner][load or capacitor]`.
#[derive(Debug)]
pub(super) struct CornerAnalysis {
    readings: Vec<Vec<Vec<Reading>>>,
    loads: usize,
}

impl<'c> Region<'c> {
    pub fn all(circuit: &'c Circuit) -> Vec<Self> {
        let supplies = circuit.parts().filter_map(|part| match circuit.spec(part) {
            Spec::Supply { volts, .. } => Some(volts.abs()),
            _ => None,
        });
        let far = 1000.0 * supplies.sum::<f64>().min(1e9);
        let unknown = Charge::at(-far).hull(Charge::at(far));
        let region = |block| {
            let nets = |part| circuit.wiring().ends(Element::Part(part));
            let capacitors = circuit.block_capacitors(block);
            let (mut members, mut leaders) = (Vec::new(), Vec::new());
            for (index, &part) in capacitors.iter().enumerate() {
                let [a, b] = nets(part);
                let same = |&leader: &usize| [[a, b], [b, a]].contains(&nets(capacitors[leader]));
                let bank = leaders.iter().position(same).unwrap_or_else(|| {
                    leaders.push(index);
                    leaders.len() - 1
                });
                let aligned = nets(capacitors[leaders[bank]]) == [a, b];
                members.push((bank, if aligned { 1.0 } else { -1.0 }));
            }
            Self {
                circuit,
                block,
                members,
                leaders,
                unknown,
            }
        };
        circuit.regions().map(region).collect()
    }

    pub fn loads(&self) -> &'c [PartId] {
        self.circuit.loads(self.block)
    }

    pub fn controls(&self) -> &'c [PartId] {
        self.circuit.controls(self.block)
    }

    /// The longest half-cycle of the AC in the region, in nanoseconds.
    pub fn longest_half_cycle(&self) -> Option<u64> {
        let clocks = self.circuit.clocks(self.block).iter();
        clocks
            .map(|&clock| self.circuit.half_periods()[clock as usize])
            .max()
    }

    pub fn has_capacitors(&self) -> bool {
        !self.leaders.is_empty()
    }

    /// Capacitors of one bank that start at different voltages share their charge, and land between them.
    pub fn at_power_on(&self) -> Charges {
        let capacitors = self.circuit.block_capacitors(self.block);
        let start = |index: usize| {
            let volts = self.circuit.wiring().parts[capacitors[index].index()].starts_at;
            Charge::at(volts * self.members[index].1)
        };
        let mut banks = self
            .leaders
            .iter()
            .map(|&leader| start(leader))
            .collect_vec();
        for (index, &(bank, _)) in self.members.iter().enumerate() {
            banks[bank] = banks[bank].hull(start(index));
        }
        Charges {
            banks,
            at_rest: true,
        }
    }

    pub fn analyse(&self, on: &[bool], banks: &[Charge]) -> Result<CornerAnalysis, Fault> {
        let clocks = self.circuit.clocks(self.block);
        if clocks.len() > MOST_CLOCKS {
            return Err(Fault::TooLarge("8 frequencies of AC"));
        }
        // A load depends on one bank at most, unless the banks are coupled. All low and all high
        // cover the first case; for the second, each bank also goes high alone.
        let wide: Vec<usize> = (0..banks.len())
            .filter(|&k| banks[k].low < banks[k].high)
            .collect();
        let corners = 1 + wide.len() + usize::from(wide.len() > 1);
        let solve = |phase: usize, corner: usize| {
            let charge = |part| {
                let capacitors = self.circuit.block_capacitors(self.block);
                let index = capacitors.iter().position(|&other| other == part);
                let (bank, sign) = self.members[index.unwrap_or_default()];
                let is_high = corner == 1 || (corner > 1 && wide[corner - 2] == bank);
                let Charge { low, high } = banks[bank];
                sign * if is_high { high } else { low } as f64 / MICROVOLTS
            };
            let reversed = |clock| {
                let bit = clocks.iter().position(|&other| other as usize == clock);
                bit.is_some_and(|bit| phase >> bit & 1 == 1)
            };
            self.circuit
                .solve(self.block, &|part| on[part.index()], &charge, &reversed)
        };
        let readings = (0..1 << clocks.len())
            .map(|phase| (0..corners).map(|corner| solve(phase, corner)).collect())
            .collect::<Result<_, _>>()?;
        let loads = self.loads().len();
        Ok(CornerAnalysis { readings, loads })
    }

    /// Widens the charges, after contacts have moved, to all that they will pass through.
    pub fn relax(&self, on: &[bool], charges: &mut Charges) -> Result<(), Fault> {
        let mut analysis = self.analyse(on, &charges.banks)?;
        if !self.has_capacitors() {
            return Ok(());
        }
        let couples = self.couples(on);
        let moves = |bank: usize| {
            let leader = self.leaders[bank];
            let jumps = analysis.charge(leader, When::Now) != charges.banks[bank];
            analysis.is_moving(leader) || (jumps && couples[bank].len() > 1)
        };
        let moving: Vec<bool> = (0..self.leaders.len()).map(moves).collect();
        charges.at_rest = !moving.contains(&true);
        // Coupled banks can overshoot, so nothing is known of them while they move.
        let lost =
            |bank: usize| couples[bank].len() > 1 && couples[bank].iter().any(|&k| moving[k]);
        for (bank, &leader) in self.leaders.iter().enumerate() {
            charges.banks[bank] = if lost(bank) {
                self.unknown
            } else {
                analysis.charge(leader, When::Ever)
            };
        }
        // On AC, each half-cycle starts from where the last one left off.
        for round in 0.. {
            if analysis.readings.len() == 1 {
                break;
            }
            analysis = self.analyse(on, &charges.banks)?;
            let mut grew = false;
            for (charge, &leader) in charges.banks.iter_mut().zip(&self.leaders) {
                let reach = analysis.charge(leader, When::Ever);
                if *charge != self.unknown && !charge.contains(reach) {
                    *charge = if round < 4 {
                        charge.hull(reach)
                    } else {
                        self.unknown
                    };
                    grew = true;
                }
            }
            if !grew {
                break;
            }
        }
        Ok(())
    }

    /// Lets all the time pass that the capacitors need.
    pub fn rest(&self, on: &[bool], charges: &mut Charges) -> Result<(), Fault> {
        let analysis = self.analyse(on, &charges.banks)?;
        if !analysis.ripples() {
            for (charge, &leader) in charges.banks.iter_mut().zip(&self.leaders) {
                let rest = analysis.charge(leader, When::AtRest);
                *charge = if self.unknown.contains(rest) {
                    rest
                } else {
                    self.unknown
                };
            }
        }
        charges.at_rest = true;
        Ok(())
    }

    /// Narrows the charges to those that are left once the load has been driven to `drive`.
    pub fn narrow(
        &self,
        on: &[bool],
        charges: &mut Charges,
        load: usize,
        drive: Drive,
    ) -> Result<(), Fault> {
        if charges.at_rest {
            return Ok(());
        }
        let analysis = self.analyse(on, &charges.banks)?;
        let Some(coil) = self
            .circuit
            .coil(self.loads()[load])
            .filter(|coil| !analysis.ripples() && !analysis.must_drive(load, coil, drive))
        else {
            return Ok(());
        };
        for (bank, couple) in self.couples(on).into_iter().enumerate() {
            if couple.len() > 1 {
                continue;
            }
            let rest = analysis.charge(self.leaders[bank], When::AtRest);
            let mut banks = charges.banks.clone();
            let mut between = |a: i64, b: i64| {
                (banks[bank].low, banks[bank].high) = (a.min(b), a.max(b));
                self.analyse(on, &banks)
            };
            // The first point on the way from `start` to `goal` by which the load has been driven.
            let mut first_driven = |start: i64, goal: i64| {
                let driven =
                    |analysis: CornerAnalysis| analysis.may_drive(load, coil, drive, When::Now);
                if start == goal {
                    return Ok(start);
                }
                let at_start = between(start, start)?;
                let feels_it = !at_start.reads_as(&between(goal, goal)?, load);
                if !feels_it || driven(at_start) {
                    return Ok(start);
                }
                let (mut before, mut after) = (start, goal);
                while before.abs_diff(after) > 1 {
                    let middle = before.midpoint(after);
                    match driven(between(start, middle)?) {
                        true => after = middle,
                        false => before = middle,
                    }
                }
                Ok::<_, Fault>(after)
            };
            let Charge { low, high } = charges.banks[bank];
            charges.banks[bank] = Charge {
                low: first_driven(low, rest.low.clamp(low, high))?,
                high: first_driven(high, rest.high.clamp(low, high))?,
            };
        }
        Ok(())
    }

    /// For each bank, those that lie on a loop with it, itself included. Nets that closed contacts
    /// and supplies join count as one node, and two branches share a loop unless a cut vertex
    /// separates them.
    fn couples(&self, on: &[bool]) -> Vec<Vec<usize>> {
        let banks = self.leaders.len();
        let mut couples = vec![(0..banks).collect::<Vec<_>>(); banks];
        if banks < 2 {
            return couples;
        }
        let wiring = self.circuit.wiring();
        let mut nodes = Clusters::new(wiring.nets.len());
        let mut branches = Vec::new();
        for &element in &self.circuit.layout().details[self.block.index()].elements {
            let ([a, b], owner) = (wiring.ends(element), wiring.owner(element));
            let joins = match element {
                Element::Contact(index) => {
                    wiring.contacts[index as usize].closed_when == on[owner.index()]
                }
                Element::Part(_) if self.circuit.kind(owner) == PartKind::Supply => true,
                Element::Part(_) => {
                    branches.push((owner, [a.0, b.0]));
                    false
                }
            };
            if joins {
                nodes.join(a.0, b.0, 0.0);
            }
        }
        let ends: Vec<[u32; 2]> = branches
            .iter()
            .map(|(_, ends)| ends.map(|net| nodes.root(net)))
            .collect();
        let capacitors = self.circuit.block_capacitors(self.block);
        let branch_of = |bank: usize| {
            let leader = capacitors[self.leaders[bank]];
            branches
                .iter()
                .position(|&(part, _)| part == leader)
                .unwrap_or_default() as u32
        };
        let cuts: Vec<u32> = ends.iter().flatten().copied().sorted().dedup().collect();
        for &cut in &cuts {
            let mut sides = Clusters::new(ends.len() + cuts.len());
            for (branch, ends) in ends.iter().enumerate() {
                for node in ends.iter().filter(|&&node| node != cut) {
                    let node = branches.len() + cuts.partition_point(|other| other < node);
                    sides.join(branch as u32, node as u32, 0.0);
                }
            }
            let side: Vec<u32> = (0..banks).map(|bank| sides.root(branch_of(bank))).collect();
            for (bank, couple) in couples.iter_mut().enumerate() {
                couple.retain(|&other| side[other] == side[bank]);
            }
        }
        couples
    }
}

impl CornerAnalysis {
    fn volts(corners: &[Vec<Reading>], index: usize, when: When) -> impl Iterator<Item = f64> {
        corners.iter().flat_map(move |readings| {
            let Reading { volts, settled, .. } = readings[index];
            match when {
                When::Now => [volts, volts],
                When::AtRest => [settled, settled],
                When::Ever => [volts, settled],
            }
        })
    }

    /// The drives that the load's voltages give in one half-cycle, from one extreme to the other.
    fn drives(corners: &[Vec<Reading>], load: usize, coil: &Coil, when: When) -> [Drive; 3] {
        let (low, high) = Self::volts(corners, load, when)
            .fold((f64::MAX, f64::MIN), |(low, high), volts| {
                (low.min(volts), high.max(volts))
            });
        [low, high, 0f64.clamp(low, high)].map(|volts| coil.drive(volts))
    }

    pub fn may_drive(&self, load: usize, coil: &Coil, drive: Drive, when: When) -> bool {
        self.readings
            .iter()
            .any(|corners| Self::drives(corners, load, coil, when).contains(&drive))
    }

    /// Whether the load is driven so whatever the charges are.
    pub fn must_drive(&self, load: usize, coil: &Coil, drive: Drive) -> bool {
        self.readings
            .iter()
            .all(|corners| Self::drives(corners, load, coil, When::Ever) == [drive; 3])
    }

    /// Whether at some charges the load is driven so through every half-cycle.
    pub fn may_keep(&self, load: usize, coil: &Coil, drive: Drive, when: When) -> bool {
        self.readings
            .iter()
            .all(|corners| Self::drives(corners, load, coil, when).contains(&drive))
    }

    /// Whether the load has the same extremes in both analyses.
    pub fn reads_as(&self, other: &Self, load: usize) -> bool {
        let span = |corners| {
            Self::volts(corners, load, When::Now)
                .map(Charge::at)
                .reduce(Charge::hull)
        };
        self.readings
            .iter()
            .zip(&other.readings)
            .all(|(ours, theirs)| span(ours) == span(theirs))
    }

    fn charge(&self, capacitor: usize, when: When) -> Charge {
        self.readings
            .iter()
            .flat_map(|corners| Self::volts(corners, self.loads + capacitor, when))
            .map(Charge::at)
            .reduce(Charge::hull)
            .unwrap_or_default()
    }

    fn is_moving(&self, capacitor: usize) -> bool {
        self.readings
            .iter()
            .flatten()
            .map(|readings| readings[self.loads + capacitor])
            .any(|reading| (reading.volts - reading.settled).abs() * MICROVOLTS > 1.0)
    }

    /// Whether AC keeps some capacitor from ever coming to rest.
    pub fn ripples(&self) -> bool {
        let (first, others) = self.readings.split_first().expect("there is a half-cycle");
        let differ = |a: &Reading, b: &Reading| Charge::at(a.settled) != Charge::at(b.settled);
        (others.iter().flat_map(|corners| corners.iter().zip(first)))
            .any(|(a, b)| a.iter().zip(b).skip(self.loads).any(|(a, b)| differ(a, b)))
    }
}
