//! The natural modes of a network of resistors and capacitors.
//!
//! With the sources off, the voltages `x` on a spanning forest of the capacitors fix all others, and
//! obey `M x' = -K x`, where `x·Mx/2` is the stored energy and `x·Kx` the heat. Both matrices are
//! symmetric, so there is a basis of modes, each of unit `x·Mx`, that decay each at its own rate.

use hashbrown::HashMap;

use super::clusters::Clusters;
use super::mesh::{self, Conductor};
use super::{NOISE, Unsolved};

const MOST_COUPLED: usize = 200;

/// A mode's number and its weight.
pub(super) type Term = (u32, f64);

#[derive(Debug, Default)]
pub(super) struct Modes {
    /// Per second. 0 is charge that has no way to leak off.
    pub rates: Vec<f64>,
    /// For each cluster, its potential in each mode that moves it.
    potentials: Vec<Vec<Term>>,
    /// The largest potential in each mode.
    peaks: Vec<f64>,
    /// The voltage in each mode between two clusters that a capacitor joins, the lower number first.
    ///
    /// A fast mode lifts both plates of a large capacitor alike. The difference of their potentials
    /// would be mostly rounding error, which that capacitor's charge would then magnify.
    on_capacitors: HashMap<[u32; 2], Vec<Term>>,
}

/// Clusters that are connected other than through cluster 0.
#[derive(Debug, Default)]
struct Island {
    clusters: Vec<u32>,
    resistors: Vec<Conductor>,
    capacitors: Vec<Conductor>,
    /// The ends of the capacitors in the spanning forest.
    states: Vec<[u32; 2]>,
}

impl Modes {
    /// Takes resistors and capacitors between clusters.
    pub fn new(
        clusters: usize,
        mut resistors: Vec<Conductor>,
        mut capacitors: Vec<Conductor>,
    ) -> Result<Self, Unsolved> {
        resistors.retain(|([a, b], _)| a != b);
        capacitors.retain(|([a, b], _)| a != b);
        let mut modes = Self::default();
        if capacitors.is_empty() {
            return Ok(modes);
        }
        modes.potentials.resize(clusters, Vec::new());
        // The largest capacitors in the forest keep `M` well conditioned.
        capacitors.sort_by(|a, b| b.1.total_cmp(&a.1));
        for island in islands(clusters, &resistors, &capacitors) {
            if island.states.len() > MOST_COUPLED {
                return Err(Unsolved::TooLarge("200 capacitors that act on each other"));
            }
            if !island.states.is_empty() {
                modes.add(&island)?;
            }
        }
        Ok(modes)
    }

    fn add(&mut self, island: &Island) -> Result<(), Unsolved> {
        let size = island.states.len();
        // The potentials with 1 V on one state and none on the others.
        let mut units = Vec::with_capacity(size);
        for state in 0..size {
            let mut held = Clusters::new(island.clusters.len());
            for (index, &[a, b]) in island.states.iter().enumerate() {
                held.join(a, b, f64::from(index == state));
            }
            units.push(mesh::potentials(&held.number(), &island.resistors, &[])?);
        }
        let (heat, energy) = (
            quadratic_form(&units, &island.resistors),
            quadratic_form(&units, &island.capacitors),
        );
        let mut modes = decompose(heat, energy);
        modes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let trapped = island.trapped_charges();
        for &(mut ends, _) in &island.capacitors {
            ends.sort_unstable();
            // The states on the forest's path between the plates, each with its sign.
            let signs = units
                .iter()
                .map(|unit| (unit[ends[0] as usize] - unit[ends[1] as usize]).round());
            let path: Vec<_> = signs.enumerate().filter(|&(_, sign)| sign != 0.0).collect();
            let weights = modes
                .iter()
                .map(|(_, mode)| path.iter().map(|&(state, sign)| sign * mode[state]).sum());
            let terms = (self.rates.len() as u32..)
                .zip(weights)
                .filter(|term| term.1 != 0.0);
            self.on_capacitors.insert(
                ends.map(|node| island.clusters[node as usize]),
                terms.collect(),
            );
        }
        for (index, (rate, mode)) in modes.into_iter().enumerate() {
            let mut peak = 0f64;
            for (node, &cluster) in island.clusters.iter().enumerate().skip(1) {
                let potential: f64 = mode
                    .iter()
                    .zip(&units)
                    .map(|(share, unit)| share * unit[node])
                    .sum();
                peak = peak.max(potential.abs());
                self.potentials[cluster as usize].push((self.rates.len() as u32, potential));
            }
            self.rates
                .push(if index < trapped { 0.0 } else { rate.max(0.0) });
            self.peaks.push(peak);
        }
        Ok(())
    }

    /// The voltage from one cluster to another, in each mode where it is not 0.
    pub fn across(&self, [a, b]: [u32; 2]) -> Vec<Term> {
        if self.rates.is_empty() {
            return Vec::new();
        }
        if let Some(terms) = self.on_capacitors.get(&[a.min(b), a.max(b)]) {
            let sign = if a < b { 1.0 } else { -1.0 };
            return terms.iter().map(|term| (term.0, sign * term.1)).collect();
        }
        let negated = self.potentials[b as usize]
            .iter()
            .map(|&(mode, weight)| (mode, -weight));
        let mut terms = sum_terms(
            self.potentials[a as usize]
                .iter()
                .copied()
                .chain(negated)
                .collect(),
        );
        terms.retain(|&(mode, weight)| weight.abs() > NOISE * self.peaks[mode as usize]);
        terms
    }
}

/// Adds up the terms of equal number.
pub(super) fn sum_terms(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_by_key(|term| term.0);
    let sum = |same: &[Term]| (same[0].0, same.iter().map(|term| term.1).sum());
    terms.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}

/// In each island the nodes are numbered afresh, with cluster 0 as node 0.
fn islands(clusters: usize, resistors: &[Conductor], capacitors: &[Conductor]) -> Vec<Island> {
    let mut joined = Clusters::new(clusters);
    for &([a, b], _) in resistors
        .iter()
        .chain(capacitors)
        .filter(|(ends, _)| !ends.contains(&0))
    {
        joined.join(a, b, 0.0);
    }
    let joined = joined.number();
    let mut islands: Vec<Island> = (0..joined.count).map(|_| Island::default()).collect();
    let mut nodes = vec![0; clusters];
    for cluster in 1..clusters {
        let members = &mut islands[joined.cluster[cluster] as usize].clusters;
        members.extend(members.is_empty().then_some(0));
        nodes[cluster] = members.len() as u32;
        members.push(cluster as u32);
    }
    let place = |[a, b]: [u32; 2]| {
        (
            joined.cluster[a.max(b) as usize] as usize,
            [nodes[a as usize], nodes[b as usize]],
        )
    };
    for &(ends, siemens) in resistors {
        let (island, ends) = place(ends);
        islands[island].resistors.push((ends, siemens));
    }
    let mut forest = Clusters::new(clusters);
    for &([a, b], farads) in capacitors {
        let (island, ends) = place([a, b]);
        islands[island].capacitors.push((ends, farads));
        islands[island]
            .states
            .extend(forest.join(a, b, 0.0).is_none().then_some(ends));
    }
    islands
}

impl Island {
    /// How many modes never decay: one for each piece that resistors do not tie to the rest.
    fn trapped_charges(&self) -> usize {
        let mut joined = Clusters::new(self.clusters.len());
        let mut joins = |conductors: &[Conductor]| {
            conductors
                .iter()
                .filter(|([a, b], _)| joined.join(*a, *b, 0.0).is_none())
                .count()
        };
        joins(&self.resistors);
        joins(&self.capacitors)
    }
}

type Matrix = Vec<Vec<f64>>;

fn quadratic_form(units: &[Vec<f64>], conductors: &[Conductor]) -> Matrix {
    let mut form = vec![vec![0.0; units.len()]; units.len()];
    let mut across = Vec::new();
    for &([a, b], weight) in conductors {
        across.clear();
        across.extend(
            units
                .iter()
                .map(|unit| unit[a as usize] - unit[b as usize])
                .enumerate(),
        );
        across.retain(|(_, volts)| volts.abs() > 1e-15);
        for &(row, first) in &across {
            for &(column, second) in &across {
                form[row][column] += weight * first * second;
            }
        }
    }
    form
}

/// The rates and modes of `heat x = rate × energy x`.
fn decompose(mut heat: Matrix, mut energy: Matrix) -> Vec<(f64, Vec<f64>)> {
    let size = heat.len();
    let mut basis: Matrix = (0..size)
        .map(|row| (0..size).map(|column| f64::from(row == column)).collect())
        .collect();
    // Gram-Schmidt turns `energy` into the identity.
    for pivot in 0..size {
        for other in pivot + 1..size {
            let share = energy[pivot][other] / energy[pivot][pivot];
            if share != 0.0 {
                change_basis(
                    [pivot, other],
                    [[1.0, 0.0], [-share, 1.0]],
                    &mut basis,
                    [&mut heat, &mut energy],
                );
            }
        }
    }
    for row in 0..size {
        let norm = energy[row][row].sqrt();
        basis[row].iter_mut().for_each(|share| *share /= norm);
        for column in 0..size {
            heat[row][column] /= norm * energy[column][column].sqrt();
        }
    }
    // Jacobi's rotations keep it so while they make `heat` diagonal, and lose no slow rate among fast ones.
    for _ in 0..60 {
        let mut rotated = false;
        for (p, q) in (0..size).flat_map(|p| (p + 1..size).map(move |q| (p, q))) {
            if heat[p][q].abs() > 1e-16 * (heat[p][p] * heat[q][q]).abs().sqrt() {
                let cotangent = (heat[q][q] - heat[p][p]) / (2.0 * heat[p][q]);
                let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
                let cos = tangent.hypot(1.0).recip();
                let sin = tangent * cos;
                change_basis([p, q], [[cos, -sin], [sin, cos]], &mut basis, [&mut heat]);
                (heat[p][q], heat[q][p], rotated) = (0.0, 0.0, true);
            }
        }
        if !rotated {
            break;
        }
    }
    (0..size).map(|mode| heat[mode][mode]).zip(basis).collect()
}

/// Replaces two vectors of the basis by mixtures of them, and rewrites the forms to match.
fn change_basis<const N: usize>(
    [p, q]: [usize; 2],
    mix: [[f64; 2]; 2],
    basis: &mut Matrix,
    forms: [&mut Matrix; N],
) {
    let mixed = |a: f64, b: f64| (mix[0][0] * a + mix[0][1] * b, mix[1][0] * a + mix[1][1] * b);
    let mix_rows = |matrix: &mut Matrix| {
        let (before, from_q) = matrix.split_at_mut(q);
        for (a, b) in before[p].iter_mut().zip(&mut from_q[0]) {
            (*a, *b) = mixed(*a, *b);
        }
    };
    mix_rows(basis);
    for form in forms {
        mix_rows(form);
        for row in form {
            (row[p], row[q]) = mixed(row[p], row[q]);
        }
    }
}
