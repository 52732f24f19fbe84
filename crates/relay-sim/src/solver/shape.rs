//! A block's wiring and values without its names.

use std::ops::Range;
use std::sync::Arc;

use super::cache::{Budget, Cache};
use super::{NOISE, Sense, TOLERANCE};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Law {
    Contact { control: u32, closed_when: bool },
    Supply { volts: f64, clock: Option<u32> },
    Diode,
    Load { siemens: f64, sense: Sense },
    Capacitor { farads: f64 },
    Resistor { siemens: f64 },
}

impl Law {
    /// The branches of a shape are sorted by this.
    pub fn rank(&self) -> usize {
        match self {
            Self::Contact { .. } => 0,
            Self::Supply { .. } => 1,
            Self::Diode => 2,
            Self::Load { .. } => 3,
            Self::Capacitor { .. } => 4,
            Self::Resistor { .. } => 5,
        }
    }

    pub(super) fn siemens(&self) -> Option<f64> {
        match *self {
            Self::Load { siemens, .. } | Self::Resistor { siemens } => Some(siemens),
            _ => None,
        }
    }

    pub(super) fn farads(&self) -> Option<f64> {
        match *self {
            Self::Capacitor { farads } => Some(farads),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub ends: [u32; 2],
    pub law: Law,
}

/// Equal just for branches that behave alike.
pub(crate) type BranchKey = ([u32; 3], [u64; 3]);

impl Branch {
    pub fn key(&self) -> BranchKey {
        let values = match self.law {
            Law::Contact {
                control,
                closed_when,
            } => [control.into(), closed_when.into(), 0],
            Law::Supply { volts, clock } => [volts.to_bits(), clock.map_or(u64::MAX, u64::from), 0],
            Law::Diode => [0; 3],
            Law::Load { siemens, sense } => [siemens.to_bits(), sense.key()[0], sense.key()[1]],
            Law::Capacitor { farads: value } | Law::Resistor { siemens: value } => {
                [value.to_bits(), 0, 0]
            }
        };
        ([self.ends[0], self.ends[1], self.law.rank() as u32], values)
    }
}

/// A *setting* of a shape is a set of bits: which clocks are reversed, which controls are on, and
/// which diodes conduct. Callers leave the diodes' bits clear.
#[derive(Debug)]
pub(crate) struct Shape {
    pub branches: Vec<Branch>,
    /// Node 0 is the reference.
    pub(super) nodes: usize,
    /// Where the branches of each rank start.
    starts: [usize; 6],
    pub(crate) clocks: usize,
    controls: usize,
    /// The sum of the supplies' voltages, against which errors are judged.
    pub(super) scale: f64,
    most_siemens: f64,
    pub(super) cache: Cache,
}

impl Shape {
    pub fn new(branches: Vec<Branch>, budget: Arc<Budget>) -> Self {
        let (mut clocks, mut controls, mut scale) = (0, 0, 0.0);
        for branch in &branches {
            match branch.law {
                Law::Contact { control, .. } => controls = controls.max(control as usize + 1),
                Law::Supply { volts, clock } => {
                    scale += volts.abs();
                    clocks = clocks.max(clock.map_or(0, |clock| clock as usize + 1));
                }
                _ => {}
            }
        }
        let starts: [usize; 6] =
            std::array::from_fn(|rank| branches.partition_point(|branch| branch.law.rank() < rank));
        Self {
            nodes: branches
                .iter()
                .flat_map(|branch| branch.ends)
                .max()
                .map_or(1, |last| last as usize + 1),
            most_siemens: branches
                .iter()
                .filter_map(|branch| branch.law.siemens())
                .fold(1e-12, f64::max),
            cache: Cache::new(clocks + controls + starts[3] - starts[2], budget),
            scale: if scale > 0.0 { scale } else { 1.0 },
            branches,
            starts,
            clocks,
            controls,
        }
    }

    /// The shape of a piece of this one. It judges errors on the same scale.
    pub(super) fn piece(&self, branches: Vec<Branch>) -> Arc<Self> {
        self.cache.piece(branches, |branches, budget| Self {
            scale: self.scale,
            ..Self::new(branches, budget)
        })
    }

    pub(super) fn contacts(&self) -> Range<usize> {
        0..self.starts[1]
    }

    #[inline]
    pub fn diodes(&self) -> Range<usize> {
        self.starts[2]..self.starts[3]
    }

    #[inline]
    pub fn loads(&self) -> Range<usize> {
        self.starts[3]..self.starts[4]
    }

    #[inline]
    pub fn capacitors(&self) -> Range<usize> {
        self.starts[4]..self.starts[5]
    }

    /// What one solution counts for against the limit on events.
    #[inline]
    pub fn effort(&self) -> u64 {
        self.branches.len() as u64 / 64
    }

    pub fn control_bit(&self, control: usize) -> usize {
        self.clocks + control
    }

    pub(super) fn diode_bit(&self, diode: usize) -> usize {
        self.clocks + self.controls + diode
    }

    #[inline]
    pub fn setting_words(&self) -> usize {
        self.diode_bit(self.diodes().len()) / 64 + 1
    }

    pub(super) fn sense(&self, load: usize) -> &Sense {
        match &self.branches[self.loads().start + load].law {
            Law::Load { sense, .. } => sense,
            _ => unreachable!("branches are sorted by rank"),
        }
    }

    /// The voltage that a branch holds if it is a supply, a closed contact or a conducting diode.
    pub(super) fn holds(&self, branch: usize, setting: &[u64]) -> Option<f64> {
        match self.branches[branch].law {
            Law::Contact {
                control,
                closed_when,
            } => (bit(setting, self.control_bit(control as usize)) == closed_when).then_some(0.0),
            Law::Supply { volts, clock } => {
                Some(if clock.is_some_and(|clock| bit(setting, clock as usize)) {
                    -volts
                } else {
                    volts
                })
            }
            Law::Diode => bit(setting, self.diode_bit(branch - self.diodes().start)).then_some(0.0),
            _ => None,
        }
    }

    pub(super) fn volts_tolerance(&self) -> f64 {
        TOLERANCE * self.scale
    }

    pub fn volts_noise(&self) -> f64 {
        NOISE * self.scale
    }

    pub(super) fn amps_tolerance(&self) -> f64 {
        self.volts_noise() * self.most_siemens
    }
}

pub(super) fn bit(setting: &[u64], bit: usize) -> bool {
    setting[bit / 64] >> (bit % 64) & 1 == 1
}

#[inline]
pub(crate) fn set_bit(setting: &mut [u64], bit: usize, value: bool) {
    let word = &mut setting[bit / 64];
    *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
}
