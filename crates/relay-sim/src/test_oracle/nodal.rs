//! Textbook nodal analysis, which shares no code with the solver.

use crate::compile::Circuit;
use crate::model::{NetId, Spec};

const SMALL: f64 = 1e-9;

pub(super) fn sign(supply: &Spec, now: u64) -> f64 {
    if supply.half_period().is_some_and(|half| now / half % 2 == 1) {
        -1.0
    } else {
        1.0
    }
}

pub(super) struct Network<'c> {
    circuit: &'c Circuit,
    /// Supplies and closed contacts.
    sources: Vec<([usize; 2], f64)>,
    diodes: Vec<[usize; 2]>,
    /// The diodes that conducted last time, as bits; they are tried first.
    conducting: usize,
}

impl<'c> Network<'c> {
    pub fn new(circuit: &'c Circuit, on: &[bool], now: u64) -> Self {
        let wiring = circuit.wiring();
        let closed = wiring
            .contacts
            .iter()
            .filter(|contact| contact.closed_when == on[contact.part.index()]);
        let mut sources: Vec<_> = closed
            .map(|contact| (contact.nets.map(NetId::index), 0.0))
            .collect();
        let mut diodes = Vec::new();
        for (spec, nets) in Self::parts(circuit) {
            match spec {
                Spec::Supply { volts, .. } => sources.push((nets, volts * sign(spec, now))),
                Spec::Diode => diodes.push(nets),
                _ => {}
            }
        }
        Self {
            circuit,
            sources,
            diodes,
            conducting: 0,
        }
    }

    fn parts(circuit: &Circuit) -> impl Iterator<Item = (&Spec, [usize; 2])> {
        circuit.wiring().parts.iter().map(|part| {
            (
                &part.spec,
                part.nets.map_or([0; 2], |nets| nets.map(NetId::index)),
            )
        })
    }

    /// Bellman and Ford: the potentials climb for ever just if some loop does not cancel.
    fn is_shorted(&self) -> bool {
        let both_ways = self
            .sources
            .iter()
            .flat_map(|&([a, b], volts)| [(b, a, volts), (a, b, -volts)]);
        let rises: Vec<_> = both_ways
            .chain(self.diodes.iter().map(|&[a, b]| (a, b, 0.0)))
            .collect();
        let mut potentials = vec![0.0; self.circuit.wiring().nets.len()];
        (0..=potentials.len()).all(|_| {
            let mut climbed = false;
            for &(from, to, volts) in &rises {
                if potentials[from] + volts > potentials[to] + SMALL {
                    (potentials[to], climbed) = (potentials[from] + volts, true);
                }
            }
            climbed
        })
    }

    /// The voltage on each part, or `None` on a short. Every set of diodes is tried until one fits.
    ///
    /// With `euler`, which is each part's voltage some seconds ago, this is a backward Euler step.
    pub fn volts(&mut self, euler: Option<(&[f64], f64)>) -> Option<Vec<f64>> {
        if self.is_shorted() {
            return None;
        }
        let (conducting, potentials) = (0..1 << self.diodes.len())
            .map(|flips| self.conducting ^ flips)
            .find_map(|conducting| Some((conducting, self.potentials(conducting, euler)?)))
            .expect("some set of diodes fits");
        self.conducting = conducting;
        Some(
            Self::parts(self.circuit)
                .map(|(_, [a, b])| potentials[a] - potentials[b])
                .collect(),
        )
    }

    fn potentials(&self, conducting: usize, euler: Option<(&[f64], f64)>) -> Option<Vec<f64>> {
        let nets = self.circuit.wiring().nets.len();
        let diodes = self
            .diodes
            .iter()
            .enumerate()
            .filter(|(index, _)| conducting >> index & 1 == 1);
        let sources: Vec<_> = self
            .sources
            .iter()
            .copied()
            .chain(diodes.map(|(_, &nets)| (nets, 0.0)))
            .collect();
        let size = nets + sources.len();
        let mut rows = vec![vec![0.0; size + 1]; size];
        for (index, (spec, [a, b])) in Self::parts(self.circuit).enumerate() {
            let (siemens, before) = match (spec, euler) {
                (Spec::Coil(coil) | Spec::Motor(coil, _), _) => (coil.ohms.recip(), 0.0),
                (Spec::Resistor { ohms }, _) => (ohms.recip(), 0.0),
                (Spec::Capacitor { farads }, Some((volts, seconds))) => {
                    (farads / seconds, volts[index])
                }
                _ => continue,
            };
            for (net, sign) in [(a, 1.0), (b, -1.0)] {
                rows[net][a] += sign * siemens;
                rows[net][b] -= sign * siemens;
                rows[net][size] += sign * siemens * before;
            }
        }
        for (index, &([a, b], volts)) in sources.iter().enumerate() {
            for (net, sign) in [(a, 1.0), (b, -1.0)] {
                rows[net][nets + index] += sign;
                rows[nets + index][net] += sign;
            }
            rows[nets + index][size] = volts;
        }
        let unknowns = eliminate(rows)?;
        let forward = unknowns[nets + self.sources.len()..]
            .iter()
            .all(|&amps| amps > -SMALL);
        (forward
            && self
                .diodes
                .iter()
                .all(|&[a, b]| unknowns[a] - unknowns[b] < 100.0 * SMALL))
        .then_some(unknowns)
    }
}

/// Gauss and Jordan. An unknown that the equations leave open is 0; `None` if they contradict each other.
fn eliminate(mut rows: Vec<Vec<f64>>) -> Option<Vec<f64>> {
    let size = rows.len();
    let mut pivots = Vec::new();
    for column in 0..size {
        let done = pivots.len();
        let best = (done..size)
            .max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()))?;
        if rows[best][column].abs() < SMALL {
            continue;
        }
        rows.swap(done, best);
        let pivot: Vec<f64> = rows[done]
            .iter()
            .map(|value| value / rows[done][column])
            .collect();
        for row in rows.iter_mut().filter(|row| row[column] != 0.0) {
            let factor = row[column];
            row.iter_mut()
                .zip(&pivot)
                .for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[done] = pivot;
        pivots.push(column);
    }
    let mut unknowns = vec![0.0; size];
    for (row, &column) in pivots.iter().enumerate() {
        unknowns[column] = rows[row][size];
    }
    rows[pivots.len()..]
        .iter()
        .all(|row| row[size].abs() < 1e3 * SMALL)
        .then_some(unknowns)
}
