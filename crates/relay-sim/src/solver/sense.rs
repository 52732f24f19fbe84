//! How a load answers to its voltage.

use super::TOLERANCE;
use crate::model::{Coil, PartKind};

/// Where a load's voltage sends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Drive {
    Off,
    /// It stays as it is.
    Hold,
    On,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sense {
    pull: f64,
    drop: f64,
    polar: bool,
    /// Under `pull` it stays as it is, however low the voltage.
    latches: bool,
}

impl Sense {
    /// A voltage that is on a threshold but for rounding counts as having reached it.
    pub fn new(pull: f64, drop: f64, polar: bool) -> Self {
        Self {
            pull: pull * (1.0 - TOLERANCE),
            drop: drop * (1.0 - TOLERANCE),
            polar,
            latches: polar || drop == 0.0,
        }
    }

    pub fn drive(&self, volts: f64) -> Drive {
        self.band(volts).0
    }

    /// The drive at `volts`, and the voltages on either side between which it stays the same.
    pub fn band(&self, volts: f64) -> (Drive, [f64; 2]) {
        let Self {
            pull,
            drop,
            polar,
            latches,
        } = *self;
        let signed = |low: f64, high: f64| {
            if volts < 0.0 {
                [-high, -low]
            } else {
                [low, high]
            }
        };
        if volts.abs() >= pull {
            let drive = if polar && volts < 0.0 {
                Drive::Off
            } else {
                Drive::On
            };
            (drive, signed(pull, f64::INFINITY))
        } else if latches {
            (Drive::Hold, [-pull, pull])
        } else if volts.abs() >= drop {
            (Drive::Hold, signed(drop, pull))
        } else {
            (Drive::Off, [-drop, drop])
        }
    }

    pub fn key(&self) -> [u64; 2] {
        [
            self.pull.to_bits(),
            if self.polar {
                u64::MAX
            } else {
                self.drop.to_bits()
            },
        ]
    }
}

impl PartKind {
    /// Where a relay with two coils is sent, given where each alone would send a plain relay.
    pub(crate) fn combine(self, first: Drive, second: Drive) -> Drive {
        match (self == Self::Latch, first, second) {
            (true, Drive::On, Drive::On) => Drive::Hold,
            (true, _, Drive::On) | (false, Drive::Off, Drive::Off) => Drive::Off,
            (_, Drive::On, _) | (_, _, Drive::On) => Drive::On,
            _ => Drive::Hold,
        }
    }
}

impl Coil {
    pub fn sense(&self) -> Sense {
        Sense::new(self.pull, self.drop, self.polar)
    }

    #[cfg_attr(not(feature = "check"), allow(dead_code))]
    pub fn drive(&self, volts: f64) -> Drive {
        self.sense().drive(volts)
    }
}
