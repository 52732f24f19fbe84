//! Single moves and rankings, on a sample where the position is too large.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::best::{Preference, put_in_order};
use super::pick::{MoveScratch, Pick};
use super::search::{Greedy, History, Scope, StructureScratch};
use super::stop::LatchedStop;
use super::timed::Timed;
use super::{Choice, Sample, Strategy};
use crate::kernel::Entry;
use crate::rules::{Candidates, Code, Error, Partition};
use crate::symmetry::Symmetry;

/// The most candidates that a move slices at once.
pub(super) const MOST_SLICED: usize = 1 << 21;

/// The most guesses that are drawn at random. Drawing one costs as much as scoring 2000 pairs.
pub(super) const MOST_DRAWN: usize = 1 << 18;

/// A sampled code is tried in this many arrangements, which the kernel scores for the price of one.
const ARRANGEMENTS: usize = 32;

/// The pairs that are scored for one move.
struct Plan {
    candidates: Vec<Entry>,
    /// `None` for every code.
    guesses: Option<Vec<Entry>>,
    /// Whether the guesses are the candidates.
    among_candidates: bool,
    sample: Option<Sample>,
}

impl Greedy<'_> {
    pub fn choose(&self, candidates: &Candidates) -> Result<Choice, Error> {
        let is_fixed = self.options.opening.is_some() && candidates.clues().is_empty();
        match self.options.move_time {
            Some(limit) if !is_fixed && !self.takes_first(candidates.len()) => {
                Ok(Timed::new(self, candidates, limit).best(1, false).remove(0))
            }
            _ => self.choose_until(candidates, &LatchedStop::default()),
        }
    }

    /// The result means nothing if `stop` has fired.
    pub fn choose_until(
        &self,
        candidates: &Candidates,
        stop: &LatchedStop<'_>,
    ) -> Result<Choice, Error> {
        let history = History::of(candidates);
        let openings = self.openings(history);
        let (mut guess, sample) = match (self.options.opening, openings.as_deref()) {
            (Some(opening), _) if history.guesses == 0 => (opening, None),
            _ if self.takes_first(candidates.len()) => (candidates.first(), None),
            (_, Some([only])) => (only.code, None),
            _ => {
                let symmetry = Symmetry::new(self.board, history.tried, u64::MAX);
                let plan = self.plan(candidates, openings, symmetry);
                let pick = Pick {
                    search: self,
                    buffers: &mut MoveScratch::new(self),
                    candidates: &plan.candidates,
                    scope: match &plan.guesses {
                        _ if plan.among_candidates => Scope::Candidates,
                        Some(guesses) => Scope::Listed(guesses),
                        None => Scope::All,
                    },
                    // A sample of guesses is not symmetric. Every code, against any sample, is.
                    history: match plan.sample {
                        None => Some(history),
                        Some(_) => plan.guesses.is_none().then(|| history.without_places()),
                    },
                    stop,
                };
                (pick.guess(), plan.sample)
            }
        };
        let mut partition = candidates.partition(guess)?;
        if sample.is_some() && partition.part_count() == 1 {
            // No guess of a tiny sample split the candidates. A candidate always does.
            guess = candidates.first();
            partition = candidates.partition(guess)?;
        }
        Ok(Choice {
            guess,
            partition,
            sample,
        })
    }

    pub fn rank(&self, candidates: &Candidates, top: usize) -> Vec<Choice> {
        match self.options.move_time {
            _ if top == 0 => Vec::new(),
            Some(limit) => Timed::new(self, candidates, limit).best(top, true),
            None if self.options.strategy == Strategy::First => {
                let firsts: Vec<Code> = candidates.iter().take(top).collect();
                self.rank_among(candidates, &firsts, None)
            }
            None => self.rank_until(candidates, top, &LatchedStop::default()),
        }
    }

    /// Gives nothing if `stop` has fired.
    pub fn rank_until(
        &self,
        candidates: &Candidates,
        top: usize,
        stop: &LatchedStop<'_>,
    ) -> Vec<Choice> {
        let plan = self.plan(candidates, None, Symmetry::default());
        let affordable = (self.options.max_pairs / candidates.len() as u64).max(1);
        let mut buffers = MoveScratch::new(self);
        let top = plan
            .sample
            .map_or(top, |_| affordable.min(top as u64) as usize);
        buffers.slices.fill(&plan.candidates);
        let best = buffers.leaders(self, plan.guesses.as_deref(), top, stop);
        match stop.reason() {
            Some(_) => Vec::new(),
            None => self.rank_among(candidates, &best, plan.sample),
        }
    }

    pub fn rank_among(
        &self,
        candidates: &Candidates,
        guesses: &[Code],
        sample: Option<Sample>,
    ) -> Vec<Choice> {
        let mut guesses = self.packer.entries(guesses.iter().copied());
        guesses.dedup();
        let mut partitions = vec![Partition::empty(self.packer.length); guesses.len()];
        let mut buffers = MoveScratch::new(self);
        buffers.listed.fill(&guesses);
        // The candidates go in blocks that are small enough to be sorted within the cache.
        let mut rest = candidates.iter();
        for _ in 0..candidates.len().div_ceil(1 << 16) {
            buffers
                .slices
                .fill(&self.packer.entries(rest.by_ref().take(1 << 16)));
            let mut sums = partitions.iter_mut();
            let add = &mut |_, block: &Partition| {
                let sums = sums.next().expect("one visit for each guess").slots_mut();
                sums.iter_mut()
                    .zip(block.slots())
                    .for_each(|(sum, size)| *sum += size);
            };
            buffers
                .scratch
                .partitions(&buffers.listed, &buffers.slices, &|_| true, add);
        }
        let mut order = Vec::with_capacity(guesses.len());
        for (guess, split) in guesses.iter().zip(&partitions) {
            order.push((
                self.options.merit(split),
                Preference::of(guess.code, split),
                split,
            ));
        }
        put_in_order(&mut order);
        let choice = |&(_, Preference { guess, .. }, split): &(_, _, &Partition)| Choice {
            guess,
            partition: split.clone(),
            sample,
        };
        order.iter().map(choice).collect()
    }

    pub fn for_each_partition(
        &self,
        candidates: &Candidates,
        visit: &mut dyn FnMut(Code, &Partition),
    ) {
        let mut buffers = MoveScratch::new(self);
        buffers.slices.fill(&self.entries(candidates));
        buffers
            .scratch
            .partitions(self.all(), &buffers.slices, &|_| true, visit);
    }

    /// Fits a move into the budget of pairs. Only the guesses that `symmetry` keeps are charged.
    fn plan(
        &self,
        candidates: &Candidates,
        openings: Option<Vec<Entry>>,
        symmetry: Symmetry,
    ) -> Plan {
        let (options, history, count) = (self.options, History::of(candidates), candidates.len());
        let structural = options.strategy.aims_at_structures(history.guesses, count);
        let listed = openings.or_else(|| {
            structural.then(|| {
                StructureScratch::default()
                    .largest_structures(&self.entries(candidates))
                    .to_vec()
            })
        });
        let among_candidates = listed.is_none() && options.candidates_only;
        let guess_count = match &listed {
            Some(listed) => listed.len(),
            None if among_candidates => count,
            None => {
                let kept = self
                    .all()
                    .iter()
                    .filter(|family| symmetry.keeps(family.symbol_set));
                kept.map(|family| family.lanes.len()).sum()
            }
        };
        let budget = options.max_pairs;
        if guess_count as u64 * count as u64 <= budget && count <= MOST_SLICED {
            let candidates = self.entries(candidates);
            let guesses = listed.or_else(|| among_candidates.then(|| candidates.clone()));
            return Plan {
                candidates,
                guesses,
                among_candidates,
                sample: None,
            };
        }

        // Ten thousand candidates tell a good guess from a poor one, so guesses get the larger share.
        let share = (budget.isqrt() / 4)
            .max(budget / guess_count as u64)
            .clamp(4, MOST_SLICED as u64 / 8);
        let secrets = count.min(share as usize);
        let affordable = (budget / secrets as u64).min(guess_count as u64) as usize;
        let mut random = self.random(history);
        let some_candidates = |size, random: &mut Pcg64Mcg| {
            self.packer
                .entries(spread(size, count, random).filter_map(|index| candidates.get(index)))
        };
        let guesses = match listed {
            Some(listed) => Some(
                spread(affordable, listed.len(), &mut random)
                    .map(|index| listed[index])
                    .collect(),
            ),
            None if among_candidates => Some(some_candidates(affordable, &mut random)),
            None if affordable == guess_count => None,
            None => {
                let affordable = affordable.min(MOST_DRAWN);
                let mut guesses = some_candidates(count.min(affordable.div_ceil(16)), &mut random);
                self.add_random_codes(&mut guesses, affordable, &mut random);
                Some(guesses)
            }
        };
        let sample = Sample {
            guesses: guesses.as_ref().map_or(guess_count, Vec::len),
            candidates: secrets,
            seed: options.seed,
            is_timed: false,
        };
        Plan {
            candidates: some_candidates(secrets, &mut random),
            guesses,
            among_candidates: false,
            sample: Some(sample),
        }
    }

    /// The random numbers of one move.
    pub fn random(&self, history: History) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.options.seed ^ (history.guesses as u64) << 56)
    }

    /// Fills `guesses` up to at most `size` different codes, and sorts them.
    pub fn add_random_codes(&self, guesses: &mut Vec<Entry>, size: usize, random: &mut Pcg64Mcg) {
        let mut symbols = Vec::new();
        for draw in 0..size - guesses.len() {
            if draw % ARRANGEMENTS == 0 {
                let board = self.board.guess_board();
                let code = board.code_at(random.random_range(0..board.code_count()));
                symbols = code.into_iter().flat_map(Code::symbols).collect();
            }
            symbols.shuffle(random);
            if self.board.leading_zero() || self.board.any_guess() || symbols[0] != 0 {
                guesses.push(self.packer.entry(Code::from_symbols(&symbols)));
            }
        }
        guesses.sort_unstable();
        guesses.dedup();
    }
}

/// `size` different indices below `count`, in order: one from each of `size` equal ranges.
pub(super) fn spread(
    size: usize,
    count: usize,
    random: &mut Pcg64Mcg,
) -> impl Iterator<Item = usize> {
    let edge = move |index: usize| (index as u64 * count as u64 / size as u64) as usize;
    (0..size).map(move |index| random.random_range(edge(index)..edge(index + 1)))
}
