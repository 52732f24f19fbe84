//! The tuner's simulator, which skips the idle days of a uniform warden by the next-reaction method.
//!
//! Within a stage, only prisoners who would give matter while the lamp is off, and only those who
//! would take while it is on. So each state of the lamp has a clock, which runs only in that state,
//! and each such prisoner has an alarm on it with an exponential delay. The first of k alarms to
//! ring is uniform among them, and its delay converts exactly into the geometric number of days
//! until one of k prisoners visits. The visit itself is the protocol's own step.
//!
//! An alarm's delay depends on the rank of a purse and not on who holds it. So two similar plans
//! on one seed have common random numbers, and their difference has little variance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fsm_core::Automaton;
use fsm_core::support::mix;
use rand::distr::{Distribution, Uniform};

use super::warden::{stream, uniform};
use crate::protocols::{Action, Event, Lamp, Prisoner, Protocol, Purse, StageDate, Staged};

/// A reusable simulator for one number of prisoners.
pub(crate) struct Skipper {
    visitors: Uniform<u32>,
    /// For k alarms, the days that a unit of their clock is worth.
    days_per_unit: Vec<f64>,
    /// The purses; those of the other prisoners are empty.
    purses: Vec<Purse>,
    /// For each purse, its version (how often its alarms were set), and on which clocks one is set.
    versions: Vec<(u32, [bool; 2])>,
    clocks: [Clock; 2],
    lamp: Lamp,
}

#[derive(Default)]
struct Clock {
    now: f64,
    /// Each alarm's time (as bits, which sort as positive floats do), its purse, and that purse's
    /// version when it was set. An alarm of an older version is stale.
    alarms: BinaryHeap<Reverse<(u64, u32, u32)>>,
    /// The alarms that are not stale.
    set: usize,
}

impl Skipper {
    pub(crate) fn new(prisoners: u32) -> Self {
        let rate = |k: u32| -f64::from(k) / (-f64::from(k) / f64::from(prisoners)).ln_1p();
        Self {
            visitors: uniform(prisoners),
            days_per_unit: (0..=prisoners).map(rate).collect(),
            purses: Vec::new(),
            versions: Vec::new(),
            clocks: Default::default(),
            lamp: Lamp::Off,
        }
    }

    /// The days of one run. A plan with hopeless lengths is given up after a thousand cycles.
    pub(crate) fn run(&mut self, protocol: &Staged, seed: u64) -> u64 {
        let first_stage = protocol.spans.len() - protocol.plan.stages.len() - 1;
        self.lamp = Lamp::Off;
        self.purses.clear();
        self.purses.extend(
            (0..protocol.prisoners()).map(|index| protocol.role(Prisoner::from_index(index))),
        );
        let (mut days, mut span, mut seed) = (0, 0, seed);
        let mut random = stream(seed, 0);
        for _ in 0..first_stage + 1000 * protocol.plan.stages.len() {
            let current = &protocol.spans[span as usize];
            let is_stage = span as usize >= first_stage;
            if is_stage || !current.issued.is_empty() {
                seed = mix(seed);
                random = stream(seed, 0);
            }
            // Rounds are short, and the first day of a stage has its own cargo: play those plainly.
            for day in 0..if is_stage { 1 } else { current.days } {
                let mut index = self.visitors.sample(&mut random) as usize;
                if index >= self.purses.len() {
                    index = self.purses.len();
                    self.purses.push(Purse::EMPTY);
                }
                if visit(
                    protocol,
                    StageDate { span, day },
                    &mut self.purses[index],
                    &mut self.lamp,
                ) {
                    return days + u64::from(day) + 1;
                }
            }
            if is_stage && let Some(day) = self.rest_of_stage(protocol, span, seed) {
                return days + day + 1;
            }
            days += u64::from(current.days);
            span = current.next;
        }
        days
    }

    /// Runs a stage from its second day, and gives the day of the declaration, counted from 0.
    fn rest_of_stage(&mut self, protocol: &Staged, span: u32, seed: u64) -> Option<u64> {
        let date = StageDate { span, day: 1 };
        // On these days an empty purse gives nothing and keeps nothing.
        self.purses.retain(|purse| !purse.is_empty());
        self.purses
            .sort_unstable_by_key(|purse| (-purse.crowns, -purse.badges, purse.tokens));
        self.versions.clear();
        self.versions.resize(self.purses.len(), (0, [false; 2]));
        for clock in &mut self.clocks {
            clock.alarms.clear();
            (clock.now, clock.set) = (0.0, 0);
        }
        for index in 0..self.purses.len() {
            self.set_alarms(protocol, date, index, seed);
        }
        let mut day = 0_u64;
        loop {
            let clock = &mut self.clocks[self.lamp as usize];
            let Reverse((time, index, version)) = clock.alarms.pop()?;
            let (time, index) = (f64::from_bits(time), index as usize);
            if version != self.versions[index].0 {
                continue;
            }
            day += 1 + ((time - clock.now) * self.days_per_unit[clock.set]) as u64;
            clock.now = time;
            if day >= u64::from(protocol.spans[span as usize].days) {
                return None;
            }
            if visit(protocol, date, &mut self.purses[index], &mut self.lamp) {
                return Some(day);
            }
            self.set_alarms(protocol, date, index, seed);
        }
    }

    /// Sets an alarm on each clock for which a visit would change the purse at `index`.
    fn set_alarms(&mut self, protocol: &Staged, date: StageDate, index: usize, seed: u64) {
        let (version, is_set) = &mut self.versions[index];
        *version += 1;
        for found in [Lamp::Off, Lamp::On] {
            let (mut purse, mut lamp) = (self.purses[index], found);
            let acts = visit(protocol, date, &mut purse, &mut lamp) || lamp != found;
            let clock = &mut self.clocks[found as usize];
            clock.set -= usize::from(std::mem::replace(&mut is_set[found as usize], acts));
            if acts {
                let bits =
                    mix(seed ^ ((index as u64) << 33 | u64::from(*version) << 1 | found as u64));
                let time = clock.now - (((bits >> 11) + 1) as f64 / (1_u64 << 53) as f64).ln();
                clock
                    .alarms
                    .push(Reverse((time.to_bits(), index as u32, *version)));
                clock.set += 1;
            }
        }
    }
}

/// Makes one visit, and tells whether the visitor declares.
#[inline(always)]
fn visit(protocol: &Staged, date: StageDate, purse: &mut Purse, lamp: &mut Lamp) -> bool {
    let mut declares = false;
    let Ok(()) =
        protocol.step(
            purse,
            &Event::Visit { date, lamp: *lamp },
            &mut |action| match action {
                Action::SwitchOn => *lamp = Lamp::On,
                Action::SwitchOff => *lamp = Lamp::Off,
                Action::Declare => declares = true,
            },
        );
    declares
}
