//! Shares the probes of a hunt among threads, with a result that does not depend on them.
//!
//! Probes run in a fixed number of *lanes*, each with an equal part of the memory, and in *waves*.
//! What a lane does in a wave follows from the seed alone. The first wave that meets a fault ends
//! the hunt, and of its lanes the lowest wins.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use fsm_core::support::{Control, StopCondition, mix};

use super::probe::{Order, Prober, Tally};
use super::tracker::{Catch, Trackers};
use crate::limits::{Limit, Progress};
use crate::model::pack::Key;

/// The most threads that one hunt can use.
const LANES: usize = 16;
/// With less memory than this, a probe would be over after a few steps.
const LEAST_MEMORY: usize = 64 << 10;
/// The steps of the shortest probes.
const UNIT: u64 = 64;
/// The probes of a lane in one wave.
const WAVE: u64 = 63;
/// The steps between two reports of progress.
const REPORT: u64 = 1 << 14;

pub(super) struct Campaign<'c, 't> {
    pub trackers: Trackers<'t>,
    pub starts: &'c [Key],
    pub seed: u64,
    pub order: Option<Order>,
    pub max_steps: u64,
    pub memory: usize,
    pub stop: StopCondition<'c>,
    pub control: &'c Control<'c, Progress>,
}

/// What the lanes tell each other while they run.
#[derive(Default)]
struct Shared {
    /// The lanes from this one on cannot win.
    beaten: AtomicUsize,
    states: AtomicU64,
    steps: AtomicU64,
    held: [AtomicUsize; LANES],
}

type Lane = (Result<Option<Catch>, Limit>, Tally);

impl Campaign<'_, '_> {
    /// The first fault, or why there is none, and the work that counts towards it.
    pub fn run(&self) -> (Result<Catch, Limit>, Progress) {
        let mut total = Tally::default();
        let catch = self.waves(&mut total);
        let effort = progress(total, 0);
        self.control.report(&effort);
        (catch, effort)
    }

    fn waves(&self, total: &mut Tally) -> Result<Catch, Limit> {
        if self.memory < LEAST_MEMORY {
            return Err(Limit::Memory);
        }
        let mut probes = 1..1 + WAVE;
        while total.steps < self.max_steps {
            let shared = Shared {
                beaten: LANES.into(),
                states: total.states.into(),
                steps: total.steps.into(),
                ..Shared::default()
            };
            let left = self.max_steps - total.steps;
            let lanes = each_lane(&|lane| {
                let extra = u64::from((lane as u64) < left % LANES as u64);
                self.lane(lane, probes.clone(), left / LANES as u64 + extra, &shared)
            });
            let mut stopped = None;
            for (result, tally) in lanes {
                total.states += tally.states;
                total.steps += tally.steps;
                match result {
                    // A fault is worth having even if a lower lane ran out of time.
                    Ok(Some(catch)) => return Ok(catch),
                    Ok(None) => {}
                    Err(limit) => stopped = stopped.or(Some(limit)),
                }
            }
            stopped.map_or(Ok(()), Err)?;
            probes = probes.end..probes.end + WAVE;
        }
        Err(Limit::Steps)
    }

    /// Makes one lane's `probes`, in at most `allowed` steps.
    fn lane(&self, lane: usize, probes: Range<u64>, allowed: u64, shared: &Shared) -> Lane {
        let order = (self.order).unwrap_or([Order::Walk, Order::DepthFirst][lane % 2]);
        let mut told = Tally::default();
        let mut poll = |tally: Tally, held: usize| {
            if lane >= shared.beaten.load(Relaxed) {
                // Nobody reads the result of a lane above the winner.
                return Err(Limit::Cancelled);
            }
            shared.held[lane].store(held, Relaxed);
            let (states, steps) = (tally.states - told.states, tally.steps - told.steps);
            told = tally;
            let all = Tally {
                states: shared.states.fetch_add(states, Relaxed) + states,
                steps: shared.steps.fetch_add(steps, Relaxed) + steps,
            };
            if all.steps % REPORT < steps {
                let held = shared.held.iter().map(|held| held.load(Relaxed)).sum();
                self.control.report(&progress(all, held));
            }
            self.stop.check().map_err(Limit::interrupted)
        };
        let mut tracker = (self.trackers)();
        let mut prober = Prober::new(&mut *tracker, self.starts, self.memory / LANES);
        let mut result = Ok(None);
        for number in probes {
            let effort = (UNIT * luby(number)).min(allowed - prober.tally.steps);
            if effort == 0 || !matches!(result, Ok(None)) {
                break;
            }
            let seed = mix(mix(self.seed) ^ mix(number * LANES as u64 + lane as u64));
            result = prober.probe(order, seed, effort, &mut poll);
        }
        if let Ok(Some(_)) = result {
            shared.beaten.fetch_min(lane + 1, Relaxed);
        }
        shared.held[lane].store(0, Relaxed);
        (result, prober.tally)
    }
}

fn each_lane(run: &(dyn Fn(usize) -> Lane + Sync)) -> Vec<Lane> {
    #[cfg(feature = "parallel")]
    if rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        return (0..LANES)
            .into_par_iter()
            .with_max_len(1)
            .map(run)
            .collect();
    }
    (0..LANES).map(run).collect()
}

fn progress(tally: Tally, memory: usize) -> Progress {
    let states = usize::try_from(tally.states).unwrap_or(usize::MAX);
    Progress {
        states,
        expanded: states,
        transitions: tally.steps,
        memory,
        ..Progress::default()
    }
}

/// The sequence 1, 1, 2, 1, 1, 2, 4, … of Luby, Sinclair and Zuckerman, from place 1. Probes of
/// each length get the same time in all, since nobody knows how deep the fault lies.
fn luby(mut place: u64) -> u64 {
    while !(place + 1).is_power_of_two() {
        place -= (1 << place.ilog2()) - 1;
    }
    place.div_ceil(2)
}
