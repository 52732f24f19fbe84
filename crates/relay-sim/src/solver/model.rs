//! The linear solution of a shape in one setting.

use std::ops::Range;

use super::clusters::{Clusters, Forest};
use super::mesh::{self, Conductor};
use super::modes::{Modes, Term, sum_terms};
use super::{Drive, ExponentialSum, Hop, Law, Shape, Unsolved};

const LONGEST_REPEATED_CUT: usize = 32;
const MOST_TERMS: usize = 10_000_000;

/// A voltage or a current: its steady value `rest`, plus a weighted sum of the modes' amplitudes.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub rest: f64,
    terms: Range<u32>,
}

#[derive(Debug)]
pub(super) enum Diode {
    /// Its probe is its voltage.
    Blocks,
    /// Its probe is its current. When charges jump, it passes these coulombs per volt of each
    /// capacitor on its cut. Numbers past the last capacitor stand for [`Model::shared_cuts`].
    Conducts(Vec<Term>),
    /// It is off, but sources alone bias it forward. This is the loop that it would short.
    ///
    /// Many diodes may share one long loop, so a model holds only the first loops.
    Shorting(Option<Vec<Hop>>),
}

#[derive(Debug)]
pub(crate) struct Model {
    /// The drive of each load at rest. It holds at all times unless the load is `varying`.
    pub drives: Vec<Drive>,
    /// Whether a reversal of AC could change anything.
    pub feels_ac: bool,
    /// The loads whose voltage depends on a capacitor.
    pub(super) varying: Vec<u32>,
    pub(super) diodes: Vec<Diode>,
    /// Long cuts, each of which the diodes further up a chain refer to instead of repeating it.
    pub(super) shared_cuts: Vec<Vec<Term>>,
    /// One for each branch from the first diode on.
    probes: Vec<Probe>,
    first_probed: usize,
    terms: Vec<Term>,
    rates: Vec<f64>,
}

/// A current into a node, as the terms of a probe, and the charge that jumps into it.
#[derive(Clone, Debug, Default)]
struct Flow {
    rest: f64,
    terms: Vec<Term>,
    jumps: Vec<Term>,
}

impl Model {
    pub(super) fn build(shape: &Shape, setting: &[u64]) -> Result<Self, Unsolved> {
        let (held, tree) = hold(shape, setting, shape.diodes().end)?;
        let nodes = held.number();
        let passive = &shape.branches[shape.loads().start..];
        let conductors = |value: fn(&Law) -> Option<f64>| -> Vec<Conductor> {
            passive
                .iter()
                .filter_map(|branch| Some((branch.ends, value(&branch.law)?)))
                .collect()
        };
        let clusters = |ends: [u32; 2]| ends.map(|node| nodes.cluster[node as usize]);
        let resistors = conductors(Law::siemens);
        let rests = mesh::potentials(&nodes, &resistors, &[])?;
        let modes = if shape.capacitors().is_empty() {
            Modes::default()
        } else {
            let joined = |list: Vec<Conductor>| {
                list.into_iter()
                    .map(|(ends, value)| (clusters(ends), value))
                    .collect()
            };
            Modes::new(
                nodes.count,
                joined(resistors),
                joined(conductors(Law::farads)),
            )?
        };

        let mut model = Self {
            drives: Vec::new(),
            feels_ac: false,
            varying: Vec::new(),
            diodes: shape.diodes().map(|_| Diode::Blocks).collect(),
            shared_cuts: Vec::new(),
            probes: Vec::with_capacity(shape.diodes().len() + passive.len()),
            first_probed: shape.diodes().start,
            terms: Vec::new(),
            rates: modes.rates.clone(),
        };
        for branch in &shape.branches[model.first_probed..] {
            let volts = rests[branch.ends[0] as usize] - rests[branch.ends[1] as usize];
            let mut terms = modes.across(clusters(branch.ends));
            if branch.law.siemens().is_some() {
                terms.retain(|&(mode, _)| modes.rates[mode as usize] > 0.0);
            }
            let probe = model.add_probe(
                if volts.abs() > shape.volts_noise() {
                    volts
                } else {
                    0.0
                },
                terms,
            );
            model.probes.push(probe);
        }
        for (load, branch) in shape.loads().enumerate() {
            let probe = model.probe(branch).clone();
            model.drives.push(shape.sense(load).drive(probe.rest));
            model
                .varying
                .extend((!probe.terms.is_empty()).then_some(load as u32));
        }
        if !shape.diodes().is_empty() {
            let forest = Forest::new(shape.nodes, &tree);
            let mut hops = 0;
            for (diode, branch) in shape.diodes().enumerate() {
                let ends = shape.branches[branch].ends;
                if matches!(clusters(ends), [a, b] if a == b)
                    && model.probe(branch).rest > shape.volts_tolerance()
                {
                    let path = (hops < 8 * shape.branches.len())
                        .then(|| forest.close_loop((branch as u32, true), ends));
                    hops += path.as_ref().map_or(0, Vec::len);
                    model.diodes[diode] = Diode::Shorting(path);
                }
            }
            model.add_currents(shape, &forest)?;
        }
        Ok(model)
    }

    fn add_probe(&mut self, rest: f64, terms: Vec<Term>) -> Probe {
        let start = self.terms.len() as u32;
        self.terms.extend(terms);
        Probe {
            rest,
            terms: start..self.terms.len() as u32,
        }
    }

    /// Finds the current in each conducting diode by Kirchhoff's law: all that flows into the
    /// subtree below a branch of the forest must pass up through that branch.
    fn add_currents(&mut self, shape: &Shape, forest: &Forest) -> Result<(), Unsolved> {
        let mut flows = vec![Flow::default(); shape.nodes];
        for (index, branch) in shape.branches.iter().enumerate().skip(shape.loads().start) {
            let probe = self.probe(index);
            for (node, sign) in branch.ends.into_iter().zip([-1.0, 1.0]) {
                let (flow, terms) = (&mut flows[node as usize], self.terms(probe).iter());
                if let Some(siemens) = branch.law.siemens() {
                    flow.rest += sign * siemens * probe.rest;
                    flow.terms
                        .extend(terms.map(|&(mode, weight)| (mode, sign * siemens * weight)));
                } else if let Some(farads) = branch.law.farads() {
                    flow.terms.extend(terms.map(|&(mode, weight)| {
                        (mode, -sign * farads * self.rates[mode as usize] * weight)
                    }));
                    flow.jumps
                        .push(((index - shape.capacitors().start) as u32, sign * farads));
                }
            }
        }
        for &node in forest.order.iter().rev() {
            let Some((parent, (branch, forward))) = forest.up[node as usize] else {
                continue;
            };
            let mut flow = std::mem::take(&mut flows[node as usize]);
            if shape.diodes().contains(&(branch as usize)) {
                let (diode, sign) = (
                    branch as usize - self.first_probed,
                    if forward { 1.0 } else { -1.0 },
                );
                (flow.terms, flow.jumps) = (sum_terms(flow.terms), sum_terms(flow.jumps));
                let signed = |terms: &[Term]| {
                    terms
                        .iter()
                        .filter(|term| term.1 != 0.0)
                        .map(|term| (term.0, sign * term.1))
                        .collect()
                };
                self.probes[diode] = self.add_probe(sign * flow.rest, signed(&flow.terms));
                self.diodes[diode] = Diode::Conducts(signed(&flow.jumps));
                if flow.jumps.len() > LONGEST_REPEATED_CUT {
                    let number = (shape.capacitors().len() + self.shared_cuts.len()) as u32;
                    self.shared_cuts
                        .push(std::mem::replace(&mut flow.jumps, vec![(number, 1.0)]));
                }
                if self.terms.len() > MOST_TERMS {
                    return Err(Unsolved::TooLarge(
                        "10 million terms in the currents of diodes that feed many capacitors",
                    ));
                }
            }
            let above = &mut flows[parent as usize];
            above.rest += flow.rest;
            for (into, from) in [
                (&mut above.terms, &mut flow.terms),
                (&mut above.jumps, &mut flow.jumps),
            ] {
                if into.len() < from.len() {
                    std::mem::swap(into, from);
                }
                into.append(from);
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn probe(&self, branch: usize) -> &Probe {
        &self.probes[branch - self.first_probed]
    }

    #[inline]
    fn terms(&self, probe: &Probe) -> &[Term] {
        &self.terms[probe.terms.start as usize..probe.terms.end as usize]
    }

    /// The amplitude of each mode, given the capacitors' voltages.
    ///
    /// The modes are orthonormal in energy, so this is a projection. Where the voltages do not fit
    /// the setting, as with a capacitor just put across another, it is the one that conserves charge.
    #[inline]
    pub(super) fn project(&self, shape: &Shape, charges: &[f64], amplitudes: &mut Vec<f64>) {
        amplitudes.clear();
        amplitudes.extend(self.rates.iter().map(|_| 0.0));
        for (branch, volts) in shape.capacitors().zip(charges) {
            let probe = self.probe(branch);
            let coulombs =
                shape.branches[branch].law.farads().unwrap_or(0.0) * (volts - probe.rest);
            for &(mode, weight) in self.terms(probe) {
                amplitudes[mode as usize] += weight * coulombs;
            }
        }
    }

    /// The first value of a branch's probe.
    pub(super) fn start(&self, branch: usize, amplitudes: &[f64]) -> f64 {
        let probe = self.probe(branch);
        self.terms(probe)
            .iter()
            .fold(probe.rest, |sum, &(mode, weight)| {
                sum + weight * amplitudes[mode as usize]
            })
    }

    /// How much a branch's probe changes in a backward Euler step, and the sum of the sizes of the
    /// terms of that change. Modes that add less than `noise` to the probe are left out.
    pub(super) fn euler_step(
        &self,
        branch: usize,
        amplitudes: &[f64],
        seconds: f64,
        noise: f64,
    ) -> (f64, f64) {
        let (mut change, mut size) = (0.0, 0.0);
        for &(mode, weight) in self.terms(self.probe(branch)) {
            let amplitude = weight * amplitudes[mode as usize];
            if amplitude.abs() > noise {
                let decay = self.rates[mode as usize] * seconds;
                let term = -amplitude * decay / (1.0 + decay);
                (change, size) = (change + term, size + term.abs());
            }
        }
        (change, size)
    }

    /// Writes a branch's probe, as a function of time, into `waveform`.
    #[inline]
    pub(super) fn response(
        &self,
        branch: usize,
        amplitudes: &[f64],
        noise: f64,
        waveform: &mut ExponentialSum,
    ) {
        let probe = self.probe(branch);
        let terms = self.terms(probe).iter();
        waveform.set(
            probe.rest,
            terms.map(|&(mode, weight)| {
                (
                    weight * amplitudes[mode as usize],
                    self.rates[mode as usize],
                )
            }),
            noise,
        );
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let diodes = self.diodes.iter().map(|diode| match diode {
            Diode::Blocks => 0,
            Diode::Conducts(jumps) => size_of_val(&jumps[..]),
            Diode::Shorting(path) => path.as_deref().map_or(0, size_of_val),
        });
        self.drives.capacity()
            + self.varying.capacity() * size_of::<u32>()
            + self.terms.capacity() * size_of::<Term>()
            + size_of_val(&self.diodes[..])
            + size_of_val(&self.probes[..])
            + size_of_val(&self.rates[..])
            + self
                .shared_cuts
                .iter()
                .map(|cut| size_of_val(&cut[..]))
                .sum::<usize>()
            + diodes.sum::<usize>()
    }
}

type Tree = Vec<(u32, [u32; 2])>;

/// Joins the nodes that closed contacts, supplies and conducting diodes hold together, of the
/// branches before `end`.
///
/// A diode that would close a loop is left off.
pub(super) fn hold(
    shape: &Shape,
    setting: &[u64],
    end: usize,
) -> Result<(Clusters, Tree), Unsolved> {
    let mut held = Clusters::new(shape.nodes);
    let mut tree = Vec::with_capacity(shape.nodes);
    for branch in 0..end {
        let Some(volts) = shape.holds(branch, setting) else {
            continue;
        };
        let ends = shape.branches[branch].ends;
        match held.join(ends[0], ends[1], volts) {
            None => tree.push((branch as u32, ends)),
            Some(found)
                if branch < shape.diodes().start
                    && (found - volts).abs() > shape.volts_tolerance() =>
            {
                let path = Forest::new(shape.nodes, &tree)
                    .close_loop((branch as u32, found > volts), ends);
                return Err(Unsolved::Short(path));
            }
            Some(_) => {}
        }
    }
    Ok((held, tree))
}
