//! Solves a network of resistors by taking out one node at a time (the star-mesh transform).
//!
//! Conductances are only ever added, so milliohms beside gigaohms lose no digits, and a piece that
//! floats shows as a node with no conductance left. The node with the fewest neighbours goes first,
//! which makes series and parallel wiring cost time in proportion to its size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Unsolved;
use super::clusters::Numbered;

const MOST_FILL: usize = 20_000_000;

/// Two nodes and the siemens between them.
pub(super) type Conductor = ([u32; 2], f64);

/// The potential of each node above node 0. A piece that floats gets some consistent potentials.
///
/// Each of `sources` carries so many amps from its first node to its second.
pub(super) fn potentials(
    nodes: &Numbered,
    conductors: &[Conductor],
    sources: &[([u32; 2], f64)],
) -> Result<Vec<f64>, Unsolved> {
    let clusters = |ends: [u32; 2]| ends.map(|node| nodes.cluster[node as usize]);
    let mut between = conductors
        .iter()
        .filter(|(ends, _)| matches!(clusters(*ends), [a, b] if a != b))
        .peekable();
    if between.peek().is_none() {
        return Ok(nodes.offset.clone());
    }
    let mut mesh = Mesh {
        stars: vec![Star::default(); nodes.count],
    };
    for &(ends, siemens) in between {
        let [a, b] = clusters(ends);
        let amps = siemens * (nodes.offset[ends[0] as usize] - nodes.offset[ends[1] as usize]);
        mesh.connect(a, b, siemens);
        mesh.stars[a as usize].inflow -= amps;
        mesh.stars[b as usize].inflow += amps;
    }
    for &(ends, amps) in sources {
        let [a, b] = clusters(ends);
        if a != b {
            mesh.stars[a as usize].inflow -= amps;
            mesh.stars[b as usize].inflow += amps;
        }
    }
    let volts = mesh.solve()?;
    Ok(nodes
        .cluster
        .iter()
        .zip(&nodes.offset)
        .map(|(&cluster, offset)| volts[cluster as usize] + offset)
        .collect())
}

#[derive(Clone, Debug, Default)]
struct Star {
    /// May repeat a neighbour, or name one that is gone.
    arms: Vec<(u32, f64)>,
    /// How many arms lead to neighbours that are still there.
    live: usize,
    /// Siemens to cluster 0, which has no arms of its own.
    to_ground: f64,
    inflow: f64,
    gone: bool,
}

struct Mesh {
    stars: Vec<Star>,
}

impl Mesh {
    fn connect(&mut self, a: u32, b: u32, siemens: f64) {
        if a == 0 || b == 0 {
            self.stars[a.max(b) as usize].to_ground += siemens;
            return;
        }
        for (from, to) in [(a, b), (b, a)] {
            let star = &mut self.stars[from as usize];
            star.arms.push((to, siemens));
            star.live += 1;
        }
    }

    /// Drops the arms to what is gone, and merges parallel ones.
    fn tidy(&mut self, node: usize) {
        let mut arms = std::mem::take(&mut self.stars[node].arms);
        arms.retain(|&(to, _)| !self.stars[to as usize].gone);
        arms.sort_by_key(|&(to, _)| to);
        arms.dedup_by(|next, last| {
            let parallel = next.0 == last.0;
            if parallel {
                last.1 += next.1;
            }
            parallel
        });
        self.stars[node].live = arms.len();
        self.stars[node].arms = arms;
    }

    fn solve(mut self) -> Result<Vec<f64>, Unsolved> {
        let mut queue: BinaryHeap<_> = (1..self.stars.len())
            .map(|node| Reverse((self.stars[node].live, node)))
            .collect();
        let mut taken = Vec::with_capacity(queue.len());
        let mut fill = 0;
        while let Some(Reverse((live, node))) = queue.pop() {
            if self.stars[node].gone || self.stars[node].live != live {
                continue;
            }
            self.tidy(node);
            let gone = Star {
                gone: true,
                ..Star::default()
            };
            let Star {
                arms,
                to_ground,
                inflow,
                ..
            } = std::mem::replace(&mut self.stars[node], gone);
            fill += arms.len() * arms.len() / 2;
            if fill > MOST_FILL {
                return Err(Unsolved::TooLarge(
                    "20 million terms in the equations of one mesh of loads",
                ));
            }
            let total = arms.iter().fold(to_ground, |sum, arm| sum + arm.1);
            for (index, &(to, siemens)) in arms.iter().enumerate() {
                let share = siemens / total;
                for &(other, across) in &arms[..index] {
                    self.connect(to, other, share * across);
                }
                let star = &mut self.stars[to as usize];
                star.to_ground += share * to_ground;
                star.inflow += share * inflow;
                star.live = star.live.saturating_sub(1);
            }
            for &(to, _) in &arms {
                // Tidying a hub each time would take quadratic time.
                if self.stars[to as usize].arms.len() <= 8 * arms.len() {
                    self.tidy(to as usize);
                }
                queue.push(Reverse((self.stars[to as usize].live, to as usize)));
            }
            taken.push((node, arms, inflow, total));
        }
        let mut volts = vec![0.0; self.stars.len()];
        for (node, arms, inflow, total) in taken.into_iter().rev().filter(|star| star.3 > 0.0) {
            volts[node] = arms.iter().fold(inflow, |sum, &(to, siemens)| {
                sum + siemens * volts[to as usize]
            }) / total;
        }
        Ok(volts)
    }
}
