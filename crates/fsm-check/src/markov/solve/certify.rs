//! Sound bounds for a component that has cycles.
//!
//! The equations `x = F(x)` are monotone and have one solution. So a vector with `F(u) ≤ u` lies
//! above it and one with `F(l) ≥ l` below, wherever they came from, and one pass with outward
//! rounding checks that. To find such vectors, every step is made a little dearer, or a little
//! cheaper, and those equations are solved to within less than that slack. The bounds then lie
//! apart by about the slack times the steps that a run spends in the component.

use super::Sense;
use super::component::Component;
use super::eliminate::{Effort, Halt, WORK_PER_STATE, eliminate};
use super::iterate::{Aim, Equations};
use super::wide::Wide;
use crate::limits::Limit;
use crate::markov::bounds::{Bounds, TINY};
use crate::markov::budget::Budget;

/// Up to this size, elimination is tried before iteration.
const SMALL: usize = 2_000;
/// An edge costs about this much more in elimination than in a sweep.
const DEARER: usize = 16;
/// More than all that underflow can lose in one row.
const UNDERFLOW: f64 = 1e-305;

pub(super) struct Solved {
    pub values: Vec<Bounds>,
    /// A row for each state. Its values lie within the bounds too.
    pub policy: Vec<u32>,
    /// The relative width that this component added.
    width: f64,
}

/// Bounds that add a relative width of about `tolerance` to that of `constants`, if floats can.
/// Where they cannot, anything up to `enough` is taken without a second try.
///
/// Elimination is quick on thin graphs, however slowly they mix, and iteration on graphs that mix
/// well, however thick. The two take turns with growing effort, so the better one finishes.
pub(super) fn solve(
    component: &Component,
    constants: &[Bounds],
    sense: Sense,
    tolerance: f64,
    enough: f64,
    budget: &Budget<'_>,
) -> Result<Solved, Limit> {
    let free = constants.iter().all(|constant| constant.upper == 0.0);
    if free || constants.iter().any(|c| c.upper.is_infinite()) {
        return Ok(unsolved(component, if free { 0.0 } else { f64::INFINITY }));
    }
    let mut search = Search::new(component, constants, sense, tolerance);
    let mut work = 256 * component.size() + 1_000_000;
    let mut skip_elimination = component.size() > SMALL;
    loop {
        let effort = |left| Effort { budget, left };
        if !std::mem::take(&mut skip_elimination)
            && let Some(solved) = attempt(search.by_elimination(&mut effort(work / DEARER)))?
        {
            return Ok(solved);
        }
        if let Some(solved) = attempt(search.by_iteration(&mut effort(work)))? {
            if solved.width <= enough {
                return Ok(solved);
            }
            let left = work.saturating_add(64 * WORK_PER_STATE * component.len());
            let other = attempt(search.by_elimination(&mut effort(left)))?;
            return Ok(other.filter(|o| o.width < solved.width).unwrap_or(solved));
        }
        work = work.saturating_mul(4);
    }
}

/// Elimination that runs out of memory is no failure, while iteration may yet finish.
fn attempt(result: Result<Solved, Halt>) -> Result<Option<Solved>, Limit> {
    match result {
        Ok(solved) => Ok(Some(solved)),
        Err(Halt::Effort | Halt::Trapped | Halt::Limit(Limit::Memory)) => Ok(None),
        Err(Halt::Limit(limit)) => Err(limit),
    }
}

fn unsolved(component: &Component, upper: f64) -> Solved {
    Solved {
        values: vec![Bounds { lower: 0.0, upper }; component.len()],
        policy: component.leaving_policy(),
        width: upper,
    }
}

type Solver<'s> = &'s mut dyn FnMut(&Equations, Aim, &mut [f64]) -> Result<(), Halt>;

struct Search<'c> {
    equations: Equations<'c>,
    constants: &'c [Bounds],
    tolerance: f64,
    /// The best guess so far, kept from one attempt to the next.
    guess: Vec<f64>,
    /// The slack for the next attempt by iteration, relative to a state's value.
    slack: f64,
    /// The least slack that stands clear of rounding.
    least_slack: f64,
}

impl<'c> Search<'c> {
    fn new(
        component: &'c Component,
        constants: &'c [Bounds],
        sense: Sense,
        tolerance: f64,
    ) -> Self {
        let terms = (0..component.rows.len()).map(|row| component.edges(row).len());
        let least_slack = 3.0 * (terms.max().unwrap_or(0) + 6) as f64 * f64::EPSILON;
        Self {
            equations: Equations::new(component, sense),
            constants,
            tolerance,
            guess: vec![0.0; component.len()],
            slack: (tolerance / 1e3).max(least_slack),
            least_slack,
        }
    }

    fn by_iteration(&mut self, effort: &mut Effort) -> Result<Solved, Halt> {
        let mut slack = self.slack;
        let solved = self.enclose(&mut slack, &mut |eq, aim, x| eq.iterate(aim, x, effort));
        self.slack = slack;
        solved
    }

    fn by_elimination(&mut self, effort: &mut Effort) -> Result<Solved, Halt> {
        let component = self.equations.component;
        let mut policy = component.leaving_policy();
        let mut direct = None;
        if !component.has_choice() {
            let ends = |row: usize| [self.constants[row].lower, self.constants[row].upper];
            let constants = |row| ends(row).map(Wide::from_f64);
            let (values, roundings) = eliminate(component, &policy, constants, effort)?;
            let widen = |[low, high]: [Wide; 2]| {
                Bounds::widened(low.to_f64(), high.to_f64().max(TINY), roundings)
            };
            let solved = Solved {
                values: values.into_iter().map(widen).collect(),
                policy: policy.clone(),
                width: 2.0 * roundings as f64 * f64::EPSILON,
            };
            if solved.width <= self.tolerance.max(1e-12) {
                return Ok(solved);
            }
            // The bound known beforehand is the worst case; a checked one may be closer.
            effort.left = usize::MAX;
            direct = Some(solved);
        }
        let mut slack = self.least_slack;
        let checked = self.enclose(&mut slack, &mut |equations, aim, x| {
            equations.improve(aim, x, &mut policy, effort)
        });
        let checked = match checked {
            // Even the least slack pays for a loop: the rewards differ by more than floats hold.
            Err(Halt::Trapped) => unsolved(component, f64::INFINITY),
            checked => checked?,
        };
        Ok(direct
            .filter(|d| d.width < checked.width)
            .unwrap_or(checked))
    }

    fn enclose(&mut self, slack: &mut f64, solver: Solver<'_>) -> Result<Solved, Halt> {
        let component = self.equations.component;
        let mut least_slack = self.least_slack;
        let mut constants: Vec<f64> = Vec::new();
        let mut scale = vec![TINY; component.len()];
        while *slack < 1e-3 {
            let mut solve = |end: fn(&Bounds) -> f64, shift: f64, scale: &[f64], x: &mut [f64]| {
                constants.clear();
                for (state, scale) in scale.iter().enumerate() {
                    let rows = self.constants[component.rows_of(state)].iter();
                    constants.extend(rows.map(|constant| end(constant) + shift * scale));
                }
                let aim = Aim {
                    constants: &constants,
                    scale,
                    tolerance: *slack / 3.0,
                };
                solver(&self.equations, aim, x)
            };
            scale.fill(TINY);
            solve(Bounds::upper, 0.0, &scale, &mut self.guess)?;
            for (scale, guess) in scale.iter_mut().zip(&self.guess) {
                *scale = guess.max(TINY);
            }
            let mut upper = self.guess.clone();
            solve(Bounds::upper, *slack, &scale, &mut upper)?;
            let gaps = upper.iter().zip(&scale).map(|(up, scale)| up / scale - 1.0);
            let width = 4.0 * gaps.fold(0.0, f64::max);
            if width > self.tolerance && *slack > least_slack {
                *slack = (*slack * self.tolerance / width / 4.0).max(least_slack);
                continue;
            }
            let mirrored = (self.guess.iter().zip(&upper)).map(|(x, up)| (x - (up - x)).max(0.0));
            let mut lower: Vec<f64> = mirrored.collect();
            if let Err(halt) = solve(Bounds::lower, -*slack, &scale, &mut lower) {
                // The slack may be paying for a cheap loop, which then sinks without end.
                *slack = (*slack / 16.0).max(least_slack);
                return Err(halt);
            }
            if let Some(policy) = self.check(&lower, &upper) {
                let ends = lower.iter().zip(&upper);
                let values = ends.map(|(&low, &high)| Bounds::widened(low, high, 0));
                return Ok(Solved {
                    values: values.collect(),
                    policy,
                    width,
                });
            }
            *slack *= 4.0;
            least_slack = *slack;
        }
        Ok(unsolved(component, f64::INFINITY))
    }

    /// The proof. If the vectors are bounds, gives a policy whose own values lie between them.
    fn check(&self, lower: &[f64], upper: &[f64]) -> Option<Vec<u32>> {
        let (equations, constants) = (&self.equations, self.constants);
        let component = equations.component;
        let choose = |state: usize| {
            let terms = component.rows_of(state).map(|r| component.edges(r).len());
            let error = (terms.max()? + 6) as f64 * f64::EPSILON;
            let (low_row, low) = equations.best(state, |row| constants[row].lower, lower);
            let (high_row, high) = equations.best(state, |row| constants[row].upper, upper);
            let low = (low * (1.0 - error) - UNDERFLOW).max(0.0);
            let high = high * (1.0 + error) + UNDERFLOW;
            let holds = low.is_finite() && lower[state] <= low && high < upper[state];
            holds.then_some(match equations.sense {
                Sense::Least => high_row as u32,
                Sense::Greatest => low_row as u32,
            })
        };
        (0..component.len()).map(choose).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markov::matrix::{Branch, Matrix, NONE};
    use crate::markov::solve::Quantity;
    use crate::markov::solve::graph::{Graph, Predecessors};
    use crate::markov::solve::problem::Problem;

    #[test]
    fn a_solver_that_is_slightly_wrong_is_not_believed() {
        // Two states, each as likely to lead to the other as to the goal: two steps on average.
        let mut matrix = Matrix::new();
        for targets in [[1, 2], [0, 2]] {
            let branch = |target| Branch {
                target,
                reward: 0.into(),
                weight: 1,
            };
            matrix.push_row(&mut targets.map(branch).into()).unwrap();
            matrix.end_state();
        }
        matrix.end_state();
        let graph = Graph {
            matrix: &matrix,
            predecessors: &Predecessors::new(&matrix),
            budget: &Budget::new(Default::default(), usize::MAX),
        };
        let (goal, sense) = ([false, false, true], Sense::Greatest);
        let problem = Problem::new(graph, &goal, Quantity::Steps, sense).unwrap();
        let component = Component::new(&problem, &[0, 1], &mut [NONE; 3]);
        let search = Search::new(&component, &[Bounds::ONE; 2], sense, 1e-6);

        let (below, above) = ([2.0 - 1e-12; 2], [2.0 + 1e-12; 2]);
        assert!(search.check(&below, &above).is_some());
        assert!(search.check(&below, &below).is_none());
        assert!(search.check(&above, &above).is_none());
        assert!(search.check(&below, &[above[0], below[1]]).is_none());
        assert!(search.check(&below, &[f64::NAN; 2]).is_none());
    }
}
