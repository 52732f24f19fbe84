//! Estimates which diodes conduct by a primal-dual interior-point method.
//!
//! Each diode has a reverse voltage and a current, both positive, and Newton's method drives their
//! product towards 0. A step is one solution of a network of resistors. It takes some dozens of
//! steps however long a chain of diodes is, where pivoting can take one for each diode.

use std::collections::VecDeque;

use super::diodes::LOOK_AHEAD;
use super::mesh::{self, Conductor};
use super::{Clusters, Law, Shape, Transient, Unsolved, model};

const MOST_STEPS: usize = 120;

/// For each diode, whether it seems to conduct.
pub(super) fn conducting(
    shape: &Shape,
    setting: &[u64],
    transient: &mut Transient,
) -> Result<Vec<bool>, Unsolved> {
    let (held, _) = model::hold(shape, setting, shape.diodes().start)?;
    let nodes = held.number();
    // The backward Euler step makes each capacitor a conductor with a source of current across it.
    let (mut conductors, mut sources) = (Vec::<Conductor>::new(), Vec::new());
    let mut charges = transient.charges.iter();
    for branch in &shape.branches[shape.loads().start..] {
        if let Law::Capacitor { farads } = branch.law {
            let siemens = farads / LOOK_AHEAD;
            conductors.push((branch.ends, siemens));
            sources.extend(charges.next().map(|volts| (branch.ends, -siemens * volts)));
        }
        conductors.extend(branch.law.siemens().map(|siemens| (branch.ends, siemens)));
    }
    let (least, most) = conductors
        .iter()
        .fold((1f64, 1f64), |(least, most), &(_, siemens)| {
            (least.min(siemens), most.max(siemens))
        });
    // A leak draws each node that floats towards 0 V, where a model puts it too.
    let leak = 1e-3 * least / shape.nodes as f64;
    conductors.extend((1..shape.nodes as u32).map(|node| ([node, 0], leak)));

    let diodes = &shape.branches[shape.diodes()];
    let scale = shape.scale;
    let mut points = vec![(scale, scale * most * shape.nodes as f64); diodes.len()];
    // Two diodes back to back cannot both be reversed, unless each conducts only from a small knee on.
    let knee = 100.0 * shape.volts_noise();
    let fixed = (conductors.len(), sources.len());
    let mut goal = points[0].0 * points[0].1;
    let mut steps = Vec::with_capacity(diodes.len());
    for _ in 0..MOST_STEPS {
        transient.effort += 1 + shape.effort();
        // A smaller voltage than this would be lost in the rounding of the potentials.
        let product = |amps: f64| (0.1 * goal).max(amps * 10.0 * shape.volts_noise());
        conductors.truncate(fixed.0);
        sources.truncate(fixed.1);
        for (diode, &(volts, amps)) in diodes.iter().zip(&points) {
            conductors.push((diode.ends, amps / volts));
            sources.push((diode.ends, amps + (product(amps) - amps * knee) / volts));
        }
        let potentials = mesh::potentials(&nodes, &conductors, &sources)?;
        steps.clear();
        let mut length = 1f64;
        for (diode, &(volts, amps)) in diodes.iter().zip(&points) {
            let [anode, cathode] = diode.ends.map(|node| potentials[node as usize]);
            let reverse = cathode - anode + knee;
            let step = (reverse - volts, (product(amps) - amps * reverse) / volts);
            // Both must stay positive.
            length = length.min(0.95 / (-step.0 / volts).max(-step.1 / amps).max(0.95));
            steps.push(step);
        }
        for (point, step) in points.iter_mut().zip(&steps) {
            *point = (point.0 + length * step.0, point.1 + length * step.1);
        }
        goal *= 1.0 - 0.9 * length;
        // The steps shrink to nothing if the diodes short a supply.
        if goal < 1e-14 * leak * scale * scale || length < 1e-6 {
            break;
        }
    }
    let at_zero = points
        .iter()
        .enumerate()
        .filter(|(_, point)| point.0 < 1e-6 * scale);
    Ok(spanning_forest(
        shape,
        held,
        at_zero.map(|(diode, point)| (diode, point.1)),
    ))
}

/// Takes diodes with their currents, and picks among them so that they close no loop.
///
/// The method spreads a current over all parallel paths, but a model gives it just one, whose
/// diodes must all point the right way. So the trees grow along the diodes from the strongest
/// sources, and against them from the strongest sinks.
fn spanning_forest(
    shape: &Shape,
    mut held: Clusters,
    diodes: impl Iterator<Item = (usize, f64)>,
) -> Vec<bool> {
    let ends = |diode: usize| shape.branches[shape.diodes().start + diode].ends;
    // For each node, the diodes with their anode there and those with their cathode there.
    let mut around = vec![[Vec::new(), Vec::new()]; shape.nodes];
    let mut outflows = vec![0f64; shape.nodes];
    for (diode, amps) in diodes {
        for (side, amps) in [amps, -amps].into_iter().enumerate() {
            around[ends(diode)[side] as usize][side].push(diode);
            outflows[ends(diode)[side] as usize] += amps;
        }
    }
    let mut roots: Vec<usize> = (0..shape.nodes).collect();
    roots.sort_by(|&a, &b| outflows[b].abs().total_cmp(&outflows[a].abs()));
    let mut picked = vec![false; shape.diodes().len()];
    for root in roots {
        let side = usize::from(outflows[root] < 0.0);
        let mut open = VecDeque::from([root]);
        while let Some(node) = open.pop_front() {
            for diode in std::mem::take(&mut around[node][side]) {
                let ends = ends(diode);
                picked[diode] |= held.join(ends[0], ends[1], 0.0).is_none();
                open.push_back(ends[1 - side] as usize);
            }
        }
    }
    picked
}
