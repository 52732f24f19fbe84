//! Finds which ideal diodes conduct.
//!
//! This is a linear complementarity problem with a positive semidefinite matrix. All diodes that are
//! wrong are flipped at once while that makes them fewer, and otherwise only the first, which is
//! Murty's rule and cannot cycle. A jump of charge outranks any current, and a voltage its slope.

use std::ops::Deref;

use super::model::{Diode, Model};
use super::{ExponentialSum, Shape, Unsolved, set_bit};

/// A diode that passed a jump may block just after it, and so let others jump.
const MOST_JUMPS: usize = 8;
/// How often a diode at 0 V is tried for its slope alone. Rounding could make that a cycle.
const MOST_NUDGES: u8 = 3;

/// The clock overshoots a diode's turning on by up to a nanosecond, and the jump that mends this can
/// push another diode off. The two would take turns for ever, so one that is this near counts as on.
const NEAR_NANOS: u64 = 2;

/// The model in which every diode is right. `charges` become those after any jump through a diode.
pub(super) fn settle<M: Deref<Target = Model>>(
    shape: &Shape,
    setting: &[u64],
    charges: &mut [f64],
    effort: &mut u64,
    model_for: impl Fn(&[u64]) -> Result<M, Unsolved>,
) -> Result<M, Unsolved> {
    let mut search = Search {
        shape,
        setting: setting.to_vec(),
        amplitudes: Vec::new(),
        nudges: vec![0; shape.diodes().len()],
        waveform: ExponentialSum::default(),
    };
    let mut jumps = 0;
    loop {
        let model = search.pivot(charges, effort, &model_for)?;
        let passed_charge = |diode: &Diode| search.jump(&model, diode, charges) > 0.0;
        jumps += 1;
        if jumps == MOST_JUMPS || !model.diodes.iter().any(passed_charge) {
            return Ok(model);
        }
        for (charge, branch) in charges.iter_mut().zip(shape.capacitors()) {
            *charge = model.start(branch, &search.amplitudes);
        }
        search.nudges.fill(0);
    }
}

struct Search<'s> {
    shape: &'s Shape,
    setting: Vec<u64>,
    amplitudes: Vec<f64>,
    nudges: Vec<u8>,
    waveform: ExponentialSum,
}

impl Search<'_> {
    fn pivot<M: Deref<Target = Model>>(
        &mut self,
        charges: &[f64],
        effort: &mut u64,
        model_for: &impl Fn(&[u64]) -> Result<M, Unsolved>,
    ) -> Result<M, Unsolved> {
        let diodes = self.shape.diodes();
        let (mut fewest, mut patience) = (usize::MAX, 0);
        let mut wrong = Vec::new();
        for _ in 0..1_000 + 20 * diodes.len() {
            *effort += 1 + self.shape.effort();
            let model = model_for(&self.setting)?;
            model.project(self.shape, charges, &mut self.amplitudes);
            wrong.clear();
            for (index, diode) in model.diodes.iter().enumerate() {
                self.set(index, matches!(diode, Diode::Conducts(_)));
                wrong.extend(self.is_wrong(&model, index, charges).then_some(index));
            }
            if wrong.is_empty() {
                return Ok(model);
            } else if wrong.len() < fewest {
                (fewest, patience) = (wrong.len(), 3);
            } else if patience > 0 {
                patience -= 1;
            } else {
                wrong.truncate(1);
            }
            for &index in &wrong {
                self.flip(&model, index)?;
            }
        }
        Err(Unsolved::TooLarge(
            "20 trials for each diode, to find which of them conduct",
        ))
    }

    fn set(&mut self, diode: usize, conducts: bool) {
        set_bit(&mut self.setting, self.shape.diode_bit(diode), conducts);
    }

    fn flip(&mut self, model: &Model, index: usize) -> Result<(), Unsolved> {
        let diodes = self.shape.diodes();
        match &model.diodes[index] {
            Diode::Shorting(path) => {
                // It takes over from a diode that faces it on the loop. With none, nothing stops the current.
                let facing = path
                    .iter()
                    .filter(|&&(branch, forward)| !forward && diodes.contains(&(branch as usize)));
                let &(branch, _) = facing.min().ok_or_else(|| Unsolved::Short(path.clone()))?;
                self.set(branch as usize - diodes.start, false);
            }
            Diode::Blocks
                if model.start(diodes.start + index, &self.amplitudes)
                    <= self.shape.volts_tolerance() =>
            {
                self.nudges[index] += 1;
            }
            _ => {}
        }
        self.set(index, !matches!(model.diodes[index], Diode::Conducts(_)));
        Ok(())
    }

    /// The charge that jumps through a diode, or 0 if that is rounding error.
    fn jump(&self, model: &Model, diode: &Diode, charges: &[f64]) -> f64 {
        let Diode::Conducts(jumps) = diode else {
            return 0.0;
        };
        let (mut coulombs, mut noise) = (0f64, 0.0);
        for &(capacitor, farads) in jumps {
            let after = model.start(
                self.shape.capacitors().start + capacitor as usize,
                &self.amplitudes,
            );
            let step = after - charges[capacitor as usize];
            if step.abs() > self.shape.volts_tolerance() {
                coulombs += farads * step;
                noise += (farads * step).abs() * super::TOLERANCE;
            }
        }
        if coulombs.abs() > noise {
            coulombs
        } else {
            0.0
        }
    }

    fn is_wrong(&mut self, model: &Model, index: usize, charges: &[f64]) -> bool {
        let (shape, diode) = (self.shape, &model.diodes[index]);
        let branch = shape.diodes().start + index;
        let start = model.start(branch, &self.amplitudes);
        match diode {
            Diode::Shorting(_) => true,
            Diode::Conducts(_) => {
                let jump = self.jump(model, diode, charges);
                if jump == 0.0 {
                    start < -shape.amps_tolerance()
                } else {
                    jump + start.max(0.0) * 2e-9 * (NEAR_NANOS as f64) < 0.0
                }
            }
            Diode::Blocks if start > shape.volts_tolerance() => true,
            Diode::Blocks => {
                model.response(
                    branch,
                    &self.amplitudes,
                    shape.volts_noise(),
                    &mut self.waveform,
                );
                self.nudges[index] < MOST_NUDGES
                    && self.waveform.rises()
                    && self.waveform.at(NEAR_NANOS) >= -shape.volts_tolerance()
            }
        }
    }
}
