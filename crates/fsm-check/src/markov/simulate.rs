//! Monte Carlo: random runs through the same environment that the search explores.

use std::ops::Range;

use fsm_core::support::{StopCondition, mix};
use rand::RngExt;
use rand_pcg::Pcg64;

use super::sample::{Ending, Run};
use super::{Amount, Error, Sample, Until};
use crate::limits::{Limit, Limits, Progress};
use crate::model::environment::Choices;
use crate::model::pack::Pack;
use crate::model::{Checkable, Event};

/// The most runs that are made before their results are counted.
const BATCH: u64 = 1 << 14;

/// Why a run gave no result.
enum Halt {
    Limit(Limit),
    Error(Error),
}

/// Makes the runs with these numbers.
type Runs<'r> = &'r (dyn Fn(Range<u64>) -> Vec<Result<Run, Halt>> + Sync);

pub(super) fn sample<A: Checkable>(until: &Until<'_, '_, A>, runs: u64) -> Result<Sample, Error> {
    let stop = until.limits.control.start();
    collect(until.limits, runs, &|numbers| {
        let mut walker = Walker::new(until);
        numbers
            .map(|number| walker.run(until, &stop, number))
            .collect()
    })
}

fn collect(limits: &Limits<'_>, runs: u64, make: Runs<'_>) -> Result<Sample, Error> {
    let mut sample = Sample::default();
    let mut progress = Progress::default();
    while sample.runs() < runs {
        // Batches double, so that a small job is over before it would start any thread.
        let first = sample.runs();
        let numbers = first..first + first.clamp(1, BATCH).min(runs - first);
        for run in batch(make, numbers, progress.transitions > 50_000) {
            match run {
                Ok(run) => {
                    progress.transitions += run.steps;
                    sample.add(run);
                }
                Err(Halt::Error(error)) => return Err(error),
                Err(Halt::Limit(limit)) => return Ok(sample.stopped_by(limit)),
            }
        }
        limits.control.report(&progress);
    }
    Ok(sample)
}

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
fn batch(make: Runs<'_>, numbers: Range<u64>, heavy: bool) -> Vec<Result<Run, Halt>> {
    #[cfg(feature = "parallel")]
    if heavy && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        let size = (numbers.end - numbers.start).div_ceil(16 * rayon::current_num_threads() as u64);
        let firsts = Vec::from_iter(numbers.clone().step_by(size as usize));
        let part = |&first: &u64| make(first..numbers.end.min(first + size));
        let parts: Vec<_> = firsts.par_iter().map(part).collect();
        return parts.into_iter().flatten().collect();
    }
    make(numbers)
}

/// The stream of one run. SplitMix64's mixing keeps near seeds and near numbers unrelated.
fn stream(seed: u64, number: u64) -> Pcg64 {
    let low = mix(mix(seed).wrapping_add(number));
    Pcg64::new(u128::from(mix(low ^ seed)) << 64 | u128::from(low), 0)
}

/// One of `count` things. A single one costs no random number.
fn pick(count: u64, random: &mut Pcg64) -> u64 {
    match count {
        1 => 0,
        _ => random.random_range(0..count),
    }
}

/// The buffers of one thread.
struct Walker<A: Checkable> {
    state: A::State,
    other: A::State,
    offers: Choices<Event<A>>,
    choices: Vec<Range<usize>>,
    rejected: Vec<usize>,
    rejections: u64,
}

impl<A: Checkable> Walker<A> {
    fn new(until: &Until<'_, '_, A>) -> Self {
        Self {
            state: until.model.starts[0].clone(),
            other: until.model.starts[0].clone(),
            offers: Choices::new(),
            choices: Vec::new(),
            rejected: Vec::new(),
            rejections: 0,
        }
    }

    fn run(
        &mut self,
        until: &Until<'_, '_, A>,
        stop: &StopCondition<'_>,
        number: u64,
    ) -> Result<Run, Halt> {
        let mut random = stream(until.seed, number);
        let starts = &until.model.starts;
        self.state
            .copy_from(&starts[pick(starts.len() as u64, &mut random) as usize]);
        // Whole rewards are summed apart, with no rounding.
        let (mut steps, mut whole, mut parts) = (0, 0, 0.0);
        let ending = loop {
            if steps % 256 == 0 {
                stop.check()
                    .map_err(|reason| Halt::Limit(Limit::interrupted(reason)))?;
            }
            if let Some(inspector) = &until.model.inspector {
                let visit = inspector.visit(&self.state, &0.into(), until.limits.max_memory);
                visit.map_err(Halt::Limit)?;
            }
            if (until.goal)(&self.state) {
                break Ending::Reached;
            }
            if until.is_stop(&self.state) {
                break Ending::Missed;
            }
            let Some(earned) = self.step(until, &mut random, steps)? else {
                break Ending::Missed;
            };
            if steps == until.max_steps {
                break Ending::CutOff;
            }
            steps += 1;
            match earned.denominator {
                0 => return Err(Halt::Error(Error::ZeroDenominator { step: steps - 1 })),
                1 => whole += u128::from(earned.numerator),
                _ => parts += earned.to_f64(),
            }
        };
        Ok(Run {
            ending,
            steps,
            reward: whole as f64 + parts,
            rejections: std::mem::take(&mut self.rejections),
        })
    }

    /// Takes a random step and gives its reward, if any event is accepted.
    ///
    /// It draws among all that is offered, and again among the rest after a rejection. That gives
    /// the odds of a draw among the accepted, and mostly tries one event.
    fn step(
        &mut self,
        until: &Until<'_, '_, A>,
        random: &mut Pcg64,
        step: u64,
    ) -> Result<Option<Amount>, Halt> {
        let (automaton, state, other) = (&until.model.automaton, &mut self.state, &mut self.other);
        let offers = until.model.offers(state, &mut self.offers);
        self.choices.clear();
        self.choices.extend(offers.groups());
        let mut rejected = |before: &A::State, after: &A::State| {
            if !before.same(after) {
                let (rule, step) = (Limit::DirtyRejection, Some(step));
                return Err(Halt::Error(Error::BrokenRule { rule, step }));
            }
            let counts = !automaton.is_final(before);
            self.rejections += u64::from(counts);
            match counts && until.refuse_rejections {
                true => Err(Halt::Error(Error::Rejection { step })),
                false => Ok(()),
            }
        };
        other.copy_from(state);
        if !until.at_random && self.choices.len() > 1 {
            self.choices.clear();
            for choice in offers.groups() {
                for event in &offers.events[choice.clone()] {
                    if until.model.step(other, event) {
                        other.copy_from(state);
                        self.choices.push(choice);
                        break;
                    }
                    rejected(state, other)?;
                }
            }
            if self.choices.len() > 1 {
                return Err(Halt::Error(Error::FreeChoice { step }));
            }
        }
        while !self.choices.is_empty() {
            let choice = self
                .choices
                .swap_remove(pick(self.choices.len() as u64, random) as usize);
            let mut total: u64 = choice
                .clone()
                .map(|offer| offers.lotteries.weight(offer))
                .sum();
            self.rejected.clear();
            while total > 0 {
                let mut ticket = pick(total, random);
                let mut rest = choice.clone().filter(|o| !self.rejected.contains(o));
                let holds_ticket =
                    |&offer: &usize| match ticket.checked_sub(offers.lotteries.weight(offer)) {
                        Some(left) => {
                            ticket = left;
                            false
                        }
                        None => true,
                    };
                let offer = rest.find(holds_ticket).expect("a ticket below the total");
                let event = &offers.events[offer];
                if automaton.step(state, event, &mut ()).is_ok() {
                    return Ok(Some(
                        until
                            .reward
                            .as_ref()
                            .map_or(Amount::ZERO, |r| r(other, event)),
                    ));
                }
                rejected(other, state)?;
                total -= offers.lotteries.weight(offer);
                self.rejected.push(offer);
            }
        }
        Ok(None)
    }
}
