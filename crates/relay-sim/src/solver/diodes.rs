//! Finds which ideal diodes conduct.
//!
//! This takes two linear complementarity problems, each with a positive semidefinite matrix. The
//! first finds the charge that jumps at once. The second starts from the charges after that jump,
//! and finds the currents in one backward Euler step of [`LOOK_AHEAD`].
//!
//! Both are solved by principal pivoting. All diodes that are wrong are flipped at once while that
//! makes them fewer, and otherwise only the first, which is Murty's rule. That rule cannot cycle in
//! exact arithmetic, so a cycle shows that rounding decides a test, and the tolerances are widened.

use std::ops::Deref;

use super::model::{Diode, Model};
use super::modes::Term;
use super::{Shape, TOLERANCE, Transient, Unsolved, interior_point, set_bit};

/// In seconds. The clock passes a diode's turning on by up to a nanosecond, and the jump that mends
/// this can push another diode just off. Looking further ahead keeps the two from taking turns.
pub(super) const LOOK_AHEAD: f64 = 2e-9;

/// A diode this near to 0 V is at 0 V. The unit is the noise, as waveforms drop smaller terms.
pub(super) const NEAR_ZERO: f64 = 4.0;
/// The error of one projection onto the modes, in the same unit.
const ROUNDING: f64 = 1e-2;

/// Pivoting may advance along a chain by one diode a trial. So after this many trials, a shape with
/// more diodes than that goes on from the estimate of an interior-point method.
const TRIALS_BEFORE_ESTIMATE: usize = 16;
/// The search gives up when its trials have covered this many branches.
const MOST_BRANCHES_TRIED: usize = 100_000_000;
const MOST_SLACK: f64 = 1e5;
/// A diode may pass one more small jump in the second phase, and block just after it.
const MOST_JUMPS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Jump,
    Flow,
}

/// The model in which every diode is right.
///
/// It leaves in `transient` the charges after any jump, the amplitudes of the modes, and the factor
/// by which the tolerances had to be widened.
pub(super) fn settle<M: Deref<Target = Model>>(
    shape: &Shape,
    setting: &[u64],
    transient: &mut Transient,
    model_for: impl Fn(&[u64]) -> Result<M, Unsolved>,
) -> Result<M, Unsolved> {
    transient.slack = 1.0;
    transient.effort += 1 + shape.effort();
    let mut model = model_for(setting)?;
    let mut search = Search {
        shape,
        setting: setting.to_vec(),
        transient,
    };
    if shape.capacitors().is_empty() {
        return search.pivot(Phase::Flow, model, &model_for);
    }
    model = search.pivot(Phase::Jump, model, &model_for)?;
    for _ in 0..MOST_JUMPS {
        let transient = &mut *search.transient;
        for (charge, branch) in transient.charges.iter_mut().zip(shape.capacitors()) {
            *charge = model.start(branch, &transient.amplitudes);
        }
        model = search.pivot(Phase::Flow, model, &model_for)?;
        let is_reversed = |(branch, diode): (usize, &Diode)| {
            matches!(diode, Diode::Conducts(_)) && search.is_reverse(search.amps(&model, branch))
        };
        if !shape.diodes().zip(&model.diodes).any(is_reversed) {
            break;
        }
    }
    Ok(model)
}

struct Search<'s> {
    shape: &'s Shape,
    setting: Vec<u64>,
    transient: &'s mut Transient,
}

impl Search<'_> {
    fn pivot<M: Deref<Target = Model>>(
        &mut self,
        phase: Phase,
        mut model: M,
        model_for: &impl Fn(&[u64]) -> Result<M, Unsolved>,
    ) -> Result<M, Unsolved> {
        let shape = self.shape;
        // The fewest wrong diodes so far, and the trials since there were so few.
        let (mut fewest, mut fruitless) = (usize::MAX, 0usize);
        let (mut wrong, mut checkpoint) = (Vec::new(), Vec::new());
        for trial in 1..=MOST_BRANCHES_TRIED / shape.branches.len().clamp(100, 500_000) {
            let transient = &mut *self.transient;
            model.project(shape, &transient.charges, &mut transient.amplitudes);
            self.find_jumps(&model);
            wrong.clear();
            for (index, diode) in model.diodes.iter().enumerate() {
                self.set(index, matches!(diode, Diode::Conducts(_)));
                wrong.extend(self.is_wrong(phase, &model, index).then_some(index));
            }
            if wrong.is_empty() {
                return Ok(model);
            }
            fruitless += 1;
            if wrong.len() < fewest {
                (fewest, fruitless) = (wrong.len(), 0);
                checkpoint.clear();
            } else if fruitless >= 4 {
                wrong.truncate(1);
                // Brent's method finds a cycle.
                if self.setting == checkpoint {
                    fewest = usize::MAX;
                    self.transient.slack *= 4.0;
                    if self.transient.slack > MOST_SLACK {
                        return Err(Unsolved::TooLarge(
                            "precision: its values are too far apart to tell which diodes conduct",
                        ));
                    }
                    continue;
                } else if fruitless.is_power_of_two() {
                    checkpoint.clone_from(&self.setting);
                }
            }
            if trial == TRIALS_BEFORE_ESTIMATE && model.diodes.len() > trial {
                let estimate = interior_point::conducting(shape, &self.setting, self.transient)?;
                for (index, conducts) in estimate.into_iter().enumerate() {
                    self.set(index, conducts);
                }
                fewest = usize::MAX;
            } else {
                for &index in &wrong {
                    self.flip(&model, index)?;
                }
            }
            self.transient.effort += 1 + shape.effort();
            model = model_for(&self.setting)?;
        }
        Err(Unsolved::TooLarge(
            "100 million steps in one search for the diodes that conduct",
        ))
    }

    fn set(&mut self, diode: usize, conducts: bool) {
        set_bit(&mut self.setting, self.shape.diode_bit(diode), conducts);
    }

    fn flip(&mut self, model: &Model, index: usize) -> Result<(), Unsolved> {
        let diodes = self.shape.diodes();
        if let Diode::Shorting(path) = &model.diodes[index] {
            let Some(path) = path else { return Ok(()) };
            // It takes over from a diode that faces it on the loop. With none, nothing stops the current.
            let facing = path
                .iter()
                .filter(|&&(branch, forward)| !forward && diodes.contains(&(branch as usize)));
            let &(branch, _) = facing.min().ok_or_else(|| Unsolved::Short(path.clone()))?;
            self.set(branch as usize - diodes.start, false);
        }
        self.set(index, !matches!(model.diodes[index], Diode::Conducts(_)));
        Ok(())
    }

    fn is_wrong(&self, phase: Phase, model: &Model, index: usize) -> bool {
        let (shape, transient) = (self.shape, &*self.transient);
        let branch = shape.diodes().start + index;
        let start = model.start(branch, &transient.amplitudes);
        let slack = transient.slack;
        let (tolerance, noise) = (slack * shape.volts_tolerance(), slack * shape.volts_noise());
        match (&model.diodes[index], phase) {
            (Diode::Shorting(_), _) => true,
            (Diode::Blocks, Phase::Jump) => start > tolerance,
            (Diode::Blocks, Phase::Flow) => {
                // At 0 V but for rounding, the slope decides.
                // Leaving out the tiniest terms may itself have caused a cycle.
                let least = if slack > 1.0 { 0.0 } else { noise };
                let (change, size) =
                    model.euler_step(branch, &transient.amplitudes, LOOK_AHEAD, least);
                let rises = change > slack * TOLERANCE * size;
                start + change > if rises { -NEAR_ZERO * noise } else { tolerance }
            }
            (Diode::Conducts(cut), Phase::Jump) => {
                let jump = Jump::over(cut, &transient.jumps);
                jump.sum < -ROUNDING * noise * jump.weight
            }
            (Diode::Conducts(cut), Phase::Flow) => {
                // Turning on a diode that is a little short of 0 V makes a jump that must not count.
                let jump = Jump::over(cut, &transient.jumps);
                let ignored = -2.0 * NEAR_ZERO * noise..ROUNDING * shape.volts_noise();
                let counts = jump.weight > 0.0 && !ignored.contains(&(jump.sum / jump.weight));
                let coulombs = if counts { jump.sum } else { 0.0 };
                self.is_reverse(coulombs / LOOK_AHEAD + self.amps(model, branch))
            }
        }
    }

    /// The current in a conducting diode, at the end of the backward Euler step.
    fn amps(&self, model: &Model, branch: usize) -> f64 {
        let amplitudes = &self.transient.amplitudes;
        model.start(branch, amplitudes) + model.euler_step(branch, amplitudes, LOOK_AHEAD, 0.0).0
    }

    fn is_reverse(&self, amps: f64) -> bool {
        amps < -self.transient.slack * self.shape.amps_tolerance()
    }

    /// Finds how far each capacitor jumps in a model.
    fn find_jumps(&mut self, model: &Model) {
        let Transient {
            charges,
            amplitudes,
            jumps,
            ..
        } = &mut *self.transient;
        jumps.clear();
        jumps.extend(self.shape.capacitors().zip(charges).map(|(branch, volts)| {
            let step = model.start(branch, amplitudes) - *volts;
            Jump {
                sum: step,
                weight: 1.0,
            }
        }));
        for cut in &model.shared_cuts {
            jumps.push(Jump::over(cut, jumps));
        }
    }
}

/// A weighted sum of the steps in some capacitors' voltages. Weighted by farads over a diode's cut,
/// it is the charge that jumps through the diode.
///
/// Every step counts, however small: nanovolts on a large capacitor are volts on a small one in series.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Jump {
    sum: f64,
    /// The sum of the weights' sizes, by which rounding errors grow.
    weight: f64,
}

impl Jump {
    fn over(cut: &[Term], jumps: &[Self]) -> Self {
        cut.iter().fold(Self::default(), |all, &(index, weight)| {
            let jump = jumps[index as usize];
            Self {
                sum: all.sum + weight * jump.sum,
                weight: all.weight + weight.abs() * jump.weight,
            }
        })
    }
}
