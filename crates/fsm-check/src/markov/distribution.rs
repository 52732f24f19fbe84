//! The distribution of the time to the goal, by moving the probability forward step by step.

use std::fmt;
use std::ops::Range;

use super::bounds::TINY;
use super::budget::Budget;
use super::mdp::Mdp;
use super::{Bounds, Error};

/// The distribution of the number of steps to the goal, from
/// [`Chain::distribution`](super::Chain::distribution).
///
/// It is worked out as far as a question needs and kept, so later questions are cheap. Each step
/// costs one pass over the states in which a run may be by then.
pub struct Distribution<'c> {
    mdp: &'c Mdp<'c>,
    nodes: Vec<Node>,
    /// The edges between different states that may yet reach the goal.
    edges: Vec<(u32, f64)>,
    /// The probability of being in each state. It is 0 outside `window`.
    masses: Vec<f64>,
    next: Vec<f64>,
    window: Range<usize>,
    /// One for each step so far, from 0.
    steps: Vec<Step>,
    /// The probability of being on the way still.
    alive: f64,
    /// The probability that was let go because it had become too small for a float.
    dropped: f64,
    /// The most roundings that one step adds to a mass.
    roundings: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    stay: f64,
    finish: f64,
    edges: (u32, u32),
    /// The least and the greatest of the state and its targets.
    span: (u32, u32),
}

#[derive(Clone, Copy)]
struct Step {
    exactly: f64,
    within: f64,
    dropped: f64,
}

impl<'c> Distribution<'c> {
    pub(super) fn new(mdp: &'c Mdp<'c>, reaches_goal: &[bool]) -> Self {
        let (matrix, states) = (&mdp.matrix, mdp.states());
        let is_on_the_way = |state: usize| reaches_goal[state] && !mdp.goal[state];
        let (mut nodes, mut edges) = (vec![Node::default(); states], Vec::new());
        let mut incoming = vec![0u32; states];
        for state in (0..states).filter(|&state| is_on_the_way(state)) {
            let (row, first) = (matrix.rows(state).start, edges.len() as u32);
            let share = |weight: u64| weight as f64 / matrix.total(row) as f64;
            let unit = matrix.total(row) as f64;
            let (mut stay, mut finish, mut span) = (0, 0, (state as u32, state as u32));
            for branch in matrix.branches(row) {
                let target = branch.target as usize;
                if target == state {
                    stay += branch.weight;
                } else if mdp.goal[target] {
                    finish += branch.weight;
                } else if reaches_goal[target] {
                    edges.push((branch.target, branch.weight as f64 / unit));
                    incoming[target] += 1;
                    span = (span.0.min(branch.target), span.1.max(branch.target));
                }
            }
            nodes[state] = Node {
                stay: share(stay),
                finish: share(finish),
                edges: (first, edges.len() as u32),
                span,
            };
        }
        let (mut masses, mut done) = (vec![0.0; states], 0.0);
        for &start in &mdp.starts {
            masses[start as usize] += f64::from(is_on_the_way(start as usize));
            done += f64::from(mdp.goal[start as usize]);
        }
        let starts = mdp.starts.len() as f64;
        masses.iter_mut().for_each(|mass| *mass /= starts);
        Self {
            mdp,
            nodes,
            edges,
            alive: masses.iter().sum(),
            masses,
            next: vec![0.0; states],
            window: 0..mdp.starts.len().min(states),
            steps: vec![Step {
                exactly: done / starts,
                within: done / starts,
                dropped: 0.0,
            }],
            dropped: 0.0,
            roundings: incoming.into_iter().max().unwrap_or(0) as usize + 5,
        }
    }

    /// The probability of reaching the goal in at most `steps` steps.
    ///
    /// # Errors
    ///
    /// At a limit. What was worked out is kept, so asking again goes on from there.
    pub fn within(&mut self, steps: u64) -> Result<Bounds, Error> {
        let budget = self.mdp.budget();
        while self.last() < steps {
            let reached = self.steps[self.last() as usize];
            if self.alive <= reached.within * f64::EPSILON {
                // No later step can change a digit.
                return Ok(self.bounds(reached.within, self.alive + self.dropped, self.last()));
            }
            self.advance(&budget)?;
        }
        let step = self.steps[steps as usize];
        Ok(self.bounds(step.within, step.dropped, steps))
    }

    /// The probability of reaching the goal in just `steps` steps, and no sooner.
    ///
    /// # Errors
    ///
    /// As for [`within`](Self::within).
    pub fn exactly(&mut self, steps: u64) -> Result<Bounds, Error> {
        let budget = self.mdp.budget();
        while self.last() < steps {
            if self.alive == 0.0 {
                return Ok(self.bounds(0.0, self.dropped, self.last()));
            }
            self.advance(&budget)?;
        }
        let step = self.steps[steps as usize];
        Ok(self.bounds(step.exactly, step.dropped, steps))
    }

    /// The least number of steps within which the goal is reached with at least `probability`:
    /// 0.5 gives the median. There is none if the goal is less likely than that.
    ///
    /// A probability that only rounding could tell from the one asked for counts as equal to it.
    ///
    /// # Errors
    ///
    /// As for [`within`](Self::within).
    ///
    /// # Panics
    ///
    /// Unless `probability` is above 0 and below 1.
    pub fn quantile(&mut self, probability: f64) -> Result<Option<u64>, Error> {
        assert!(
            probability > 0.0 && probability < 1.0,
            "a quantile must be above 0 and below 1, not {probability}"
        );
        let budget = self.mdp.budget();
        let mut steps = 0;
        loop {
            let step = self.steps[steps as usize];
            if self.bounds(step.within, 0.0, steps).upper >= probability {
                return Ok(Some(steps));
            }
            if steps == self.last() {
                if self.bounds(step.within, self.alive, steps).upper < probability {
                    return Ok(None);
                }
                self.advance(&budget)?;
            }
            steps += 1;
        }
    }

    fn last(&self) -> u64 {
        self.steps.len() as u64 - 1
    }

    /// Bounds from `value` up to `doubt` more, for sums that were made after `steps` steps.
    fn bounds(&self, value: f64, doubt: f64, steps: u64) -> Bounds {
        let roundings = (steps as usize + 1) * (self.roundings + 1) + self.nodes.len();
        Bounds::widened(value, value + doubt, roundings).at_most_one()
    }

    fn advance(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        let held = 48 * self.nodes.len() + size_of_val(&*self.edges) + size_of_val(&*self.steps);
        (budget.spend(4 * self.window.len() + 4))
            .and_then(|()| budget.hold(held))
            .map_err(|limit| self.mdp.stopped(limit))?;
        let (mut exactly, mut least, mut greatest) = (0.0, u32::MAX, 0);
        let (next, window) = (&mut self.next[..], self.window.clone());
        for (state, node) in window.clone().zip(&self.nodes[window]) {
            let mass = std::mem::take(&mut self.masses[state]);
            if mass < TINY {
                self.dropped += mass;
                continue;
            }
            exactly += mass * node.finish;
            next[state] += mass * node.stay;
            for &(target, share) in &self.edges[node.edges.0 as usize..node.edges.1 as usize] {
                next[target as usize] += mass * share;
            }
            (least, greatest) = (least.min(node.span.0), greatest.max(node.span.1));
        }
        self.window = least.min(greatest) as usize..greatest as usize + 1;
        self.alive = sum(&next[self.window.clone()]);
        std::mem::swap(&mut self.masses, &mut self.next);
        self.steps.push(Step {
            exactly,
            within: self.steps[self.last() as usize].within + exactly,
            dropped: self.dropped,
        });
        Ok(())
    }
}

/// A sum in several lanes, so that the additions need not wait for each other.
fn sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = (chunks.iter()).fold([0.0; 8], |lanes, chunk| {
        std::array::from_fn(|lane| lanes[lane] + chunk[lane])
    });
    lanes.iter().chain(rest).sum()
}

impl fmt::Debug for Distribution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distribution")
            .field("steps", &self.last())
            .finish_non_exhaustive()
    }
}
