//! The transient of a block: its voltages from now until a contact moves, and the first time at
//! which a load passes a threshold or a diode switches.

use super::cache::ModelRef;
use super::model::{Diode, Model};
use super::{Drive, ExponentialSum, Shape, Unsolved, diodes};

/// With more frequencies than this in a block, every reversal is an event, without a test of
/// whether it changes anything.
const MOST_CLOCKS_EXAMINED: usize = 3;

/// Aiming this share past a threshold keeps rounding from waking a block just short of it.
const OVERSHOOT: f64 = 1e-11;

/// The input and the results of [`Shape::solve`], kept to save allocations.
#[derive(Debug, Default)]
pub(crate) struct Transient {
    /// The input: each capacitor's voltage.
    pub charges: Vec<f64>,
    /// An input: how many times to double the margin by which a threshold must be passed.
    pub hysteresis: u32,
    /// Each capacitor's voltage from now on.
    pub waveforms: Vec<ExponentialSum>,
    pub drives: Vec<Drive>,
    /// In how many nanoseconds a drive or a diode changes.
    pub next: Option<u64>,
    pub feels_ac: bool,
    /// What the searches count for against the limit on events.
    pub effort: u64,
    /// The factor on the tolerances under which the diodes were found to be right.
    pub(super) slack: f64,
    pub(super) amplitudes: Vec<f64>,
    pub(super) jumps: Vec<diodes::Jump>,
    waveform: ExponentialSum,
}

/// A transient is scratch space, and no part of the state that holds it.
impl Clone for Transient {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Shape {
    /// Whether the diodes depend on the charges, and so cannot be settled once for a setting.
    #[inline]
    fn diodes_vary(&self) -> bool {
        !self.diodes().is_empty() && !self.capacitors().is_empty()
    }

    /// The model of a setting, if it does not depend on the charges: the shape has no capacitors,
    /// or no diodes.
    #[inline]
    pub fn static_model(&self, setting: &[u64]) -> Result<ModelRef<'_>, Unsolved> {
        self.cache
            .get_or_build(setting, || self.build_static_model(setting))
    }

    #[cold]
    fn build_static_model(&self, setting: &[u64]) -> Result<Model, Unsolved> {
        let build = |setting: &[u64]| {
            diodes::settle(self, setting, &mut Transient::default(), |trial| {
                Model::build(self, trial).map(Box::new)
            })
        };
        let mut model = *build(setting)?;
        model.feels_ac = self.any_reversal_differs(setting, |reversed| {
            build(reversed).map_or(true, |other| {
                let varying = model
                    .varying
                    .iter()
                    .map(|&load| self.loads().start + load as usize);
                let moved = |branch| {
                    (model.probe(branch).rest - other.probe(branch).rest).abs()
                        > self.volts_tolerance()
                };
                model.drives != other.drives || self.capacitors().chain(varying).any(moved)
            })
        });
        Ok(model)
    }

    fn any_reversal_differs(
        &self,
        setting: &[u64],
        mut differs: impl FnMut(&[u64]) -> bool,
    ) -> bool {
        self.clocks > MOST_CLOCKS_EXAMINED
            || (1..1u64 << self.clocks).any(|flips| {
                let mut reversed = setting.to_vec();
                reversed[0] ^= flips;
                differs(&reversed)
            })
    }

    /// The model for the transient's charges. It also fills in the amplitudes of the modes.
    #[inline]
    fn excited_model(
        &self,
        setting: &[u64],
        transient: &mut Transient,
    ) -> Result<ModelRef<'_>, Unsolved> {
        if self.diodes_vary() {
            return diodes::settle(self, setting, transient, |trial| {
                self.cache.get_or_build(trial, || Model::build(self, trial))
            });
        }
        let model = self.static_model(setting)?;
        model.project(self, &transient.charges, &mut transient.amplitudes);
        Ok(model)
    }

    /// Fills in `transient` from its charges.
    #[inline]
    pub fn solve(&self, setting: &[u64], transient: &mut Transient) -> Result<(), Unsolved> {
        transient.effort = 0;
        let model = self.excited_model(setting, transient)?;
        self.predict(&model, transient);
        if self.clocks > 0 && self.diodes_vary() {
            transient.feels_ac = self.any_reversal_differs(setting, |reversed| {
                self.differs(&model, transient, reversed)
            });
        }
        Ok(())
    }

    #[inline]
    fn predict(&self, model: &Model, transient: &mut Transient) {
        let noise = self.volts_noise();
        if transient.waveforms.len() < self.capacitors().len() {
            transient
                .waveforms
                .resize(self.capacitors().len(), ExponentialSum::default());
        }
        for (branch, waveform) in self.capacitors().zip(&mut transient.waveforms) {
            model.response(branch, &transient.amplitudes, noise, waveform);
        }
        transient.drives.clone_from(&model.drives);
        transient.feels_ac = model.feels_ac;
        transient.next = None;
        for &load in &model.varying {
            model.response(
                self.loads().start + load as usize,
                &transient.amplitudes,
                noise,
                &mut transient.waveform,
            );
            let (drive, [low, high]) = self.sense(load as usize).band(transient.waveform.start());
            transient.drives[load as usize] = drive;
            let margin = OVERSHOOT * f64::from(1 << transient.hysteresis);
            transient.wake_on_exit([low - margin * low.abs(), high + margin * high.abs()]);
        }
        if self.diodes_vary() {
            self.find_diode_switching(model, transient);
        }
    }

    fn find_diode_switching(&self, model: &Model, transient: &mut Transient) {
        for (branch, diode) in self.diodes().zip(&model.diodes) {
            let conducts = matches!(diode, Diode::Conducts(_));
            let tolerance = transient.slack
                * if conducts {
                    self.amps_tolerance()
                } else {
                    self.volts_tolerance()
                };
            model.response(
                branch,
                &transient.amplitudes,
                1e-3 * tolerance,
                &mut transient.waveform,
            );
            let tolerance = tolerance * f64::from(1 << transient.hysteresis);
            if conducts {
                transient.wake_on_exit([-2.0 * tolerance, f64::INFINITY]);
            } else if transient.wake_on_exit([f64::NEG_INFINITY, 2.0 * tolerance])
                && transient.waveform.start()
                    < -diodes::NEAR_ZERO * transient.slack * self.volts_noise()
            {
                // It does turn on, so wake at 0 V: the jump back from further on would disturb others.
                transient.wake_on_exit([f64::NEG_INFINITY, 0.0]);
            }
        }
    }

    /// Whether the block behaves differently under the setting `reversed`. If not, `transient.next`
    /// becomes the earlier of the two settings' next events.
    fn differs(&self, model: &Model, transient: &mut Transient, reversed: &[u64]) -> bool {
        let capacitors = self.capacitors().len();
        let mut other = Transient {
            charges: transient.waveforms[..capacitors]
                .iter()
                .map(ExponentialSum::start)
                .collect(),
            hysteresis: transient.hysteresis,
            ..Transient::default()
        };
        let Ok(other_model) = self.excited_model(reversed, &mut other) else {
            return true;
        };
        self.predict(&other_model, &mut other);
        transient.effort += other.effort;
        let tolerance = self.volts_tolerance();
        let differs = transient.drives != other.drives
            || other
                .waveforms
                .iter()
                .zip(&transient.waveforms)
                .any(|(a, b)| !a.is_like(b, tolerance))
            || self.loads().any(|branch| {
                model.response(
                    branch,
                    &transient.amplitudes,
                    self.volts_noise(),
                    &mut transient.waveform,
                );
                other_model.response(
                    branch,
                    &other.amplitudes,
                    self.volts_noise(),
                    &mut other.waveform,
                );
                !(transient.waveform.is_steady() && other.waveform.is_steady()
                    || transient.waveform.is_like(&other.waveform, tolerance))
            });
        if !differs {
            transient.next = transient.next.into_iter().chain(other.next).min();
        }
        differs
    }

    /// The voltage on each load and capacitor now, and when the capacitors have come to rest.
    pub fn volts_now_and_at_rest(
        &self,
        setting: &[u64],
        charges: &[f64],
    ) -> Result<Vec<[f64; 2]>, Unsolved> {
        let mut transient = Transient {
            charges: charges.to_vec(),
            ..Transient::default()
        };
        let branches = self.loads().start..self.capacitors().end;
        let mut model = self.excited_model(setting, &mut transient)?;
        let now: Vec<f64> = branches
            .clone()
            .map(|branch| model.start(branch, &transient.amplitudes))
            .collect();
        for _ in 0..if self.diodes_vary() {
            100 + 10 * self.diodes().len()
        } else {
            0
        } {
            transient.next = None;
            self.find_diode_switching(&model, &mut transient);
            let Some(next) = transient.next else { break };
            for (branch, charge) in self.capacitors().zip(&mut transient.charges) {
                model.response(
                    branch,
                    &transient.amplitudes,
                    self.volts_noise(),
                    &mut transient.waveform,
                );
                *charge = transient.waveform.at(next);
            }
            model = self.excited_model(setting, &mut transient)?;
        }
        let at_rest = branches.map(|branch| {
            model.response(
                branch,
                &transient.amplitudes,
                self.volts_noise(),
                &mut transient.waveform,
            );
            transient.waveform.rest
        });
        Ok(now.into_iter().zip(at_rest).map(Into::into).collect())
    }

    /// For each branch, its voltage and whether it can carry current. An open contact reads 0 V.
    pub fn inspect(
        &self,
        setting: &[u64],
        transient: &mut Transient,
    ) -> Result<Vec<(f64, bool)>, Unsolved> {
        let model = self.excited_model(setting, transient)?;
        let read = |branch: usize| {
            if branch < self.diodes().start {
                self.holds(branch, setting)
                    .map_or((0.0, false), |volts| (volts, true))
            } else {
                match model.diodes.get(branch - self.diodes().start) {
                    Some(Diode::Conducts(_)) => (0.0, true),
                    diode => (model.start(branch, &transient.amplitudes), diode.is_none()),
                }
            }
        };
        Ok((0..self.branches.len()).map(read).collect())
    }
}

impl Transient {
    /// Brings `next` forward to when the scratch waveform leaves `band`, and says whether it does by then.
    #[inline]
    fn wake_on_exit(&mut self, band: [f64; 2]) -> bool {
        let mut terms = 0;
        let exit = self.waveform.first_exit(band, self.next, &mut terms);
        self.next = exit.or(self.next);
        self.effort += terms / 32;
        exit.is_some()
    }
}
