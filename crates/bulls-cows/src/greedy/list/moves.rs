//! Single moves and rankings, on a sample where the position is too large.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::ListSolver;
use super::pick::{Position, Visit};
use crate::greedy::best::{Preference, put_in_order};
use crate::greedy::moves::spread;
use crate::greedy::{Choice, Sample, Solver, Strategy};
use crate::rules::{Candidates, Code, Error, Partition};

/// The pairs that a move with a time limit scores whatever the clock says.
const FIRST_ROUND: u64 = 1 << 15;

/// The most pairs in a sample of words of over ten letters, or under a custom rule: a few seconds.
const SLOW_SAMPLE: u64 = 1 << 27;

/// Laying out the rows costs more than scoring this many guesses without them.
const FEW_GUESSES: usize = 16;

/// A position, before it is fitted into a budget of pairs.
struct Request<'a> {
    candidates: &'a [u32],
    /// As [`Position::guesses`].
    guesses: [&'a [u32]; 2],
    guesses_made: usize,
    top: usize,
    must_split: bool,
}

fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

impl ListSolver<'_> {
    pub fn choose(&self, candidates: &Candidates) -> Result<Choice, Error> {
        let (guess, sample) = match self.options.opening {
            Some(opening) if candidates.clues().is_empty() => (opening, None),
            _ if self.takes_first(candidates.len()) => (candidates.first(), None),
            _ => match self.best(candidates, 1, true).pop() {
                Some(choice) => return Ok(choice),
                None => (candidates.first(), self.tiny_sample()),
            },
        };
        Ok(Choice {
            guess,
            partition: candidates.partition(guess)?,
            sample,
        })
    }

    /// What a move reports if no guess of its sample split the secrets. A candidate always does.
    fn tiny_sample(&self) -> Option<Sample> {
        Some(Sample {
            guesses: 1,
            candidates: 1,
            seed: self.options.seed,
            is_timed: self.options.move_time.is_some(),
        })
    }

    pub fn rank(&self, candidates: &Candidates, top: usize) -> Vec<Choice> {
        if self.options.strategy == Strategy::First || top == 0 {
            let secrets = self.list.indices(candidates);
            let firsts = &secrets[..top.min(secrets.len())];
            let deadline = self.deadline();
            return self.choices(&secrets, firsts, None, Some(&|| has_passed(deadline)));
        }
        self.best(candidates, top, false)
    }

    pub fn rank_among(&self, candidates: &Candidates, guesses: &[Code]) -> Vec<Choice> {
        let mut guesses = Vec::from_iter(guesses.iter().filter_map(|&g| self.list.index(g)));
        guesses.sort_unstable();
        guesses.dedup();
        self.choices(&self.list.indices(candidates), &guesses, None, None)
    }

    pub fn for_each_partition(
        &self,
        candidates: &Candidates,
        visit: &mut dyn FnMut(Code, &Partition),
    ) {
        let guesses = self.list.legal_guesses(candidates.clues());
        let visit = &mut |guess, split| {
            visit(self.list.code(guess), &split);
            true
        };
        self.partitions(&self.list.indices(candidates), &guesses, visit);
    }

    fn partitions(&self, secrets: &[u32], guesses: &[u32], visit: &mut Visit) {
        if guesses.len() > FEW_GUESSES {
            return self.picker().partitions(secrets, guesses, visit);
        }
        for &guess in guesses {
            if !visit(guess, Partition::of_guess(self.list, secrets, guess)) {
                return;
            }
        }
    }

    /// `guesses`, best first, scored against all `secrets`. With `is_stopped`, the later ones are left
    /// out once it says so, or the partitions have used up their memory.
    fn choices(
        &self,
        secrets: &[u32],
        guesses: &[u32],
        sample: Option<Sample>,
        is_stopped: Option<&dyn Fn() -> bool>,
    ) -> Vec<Choice> {
        let (mut splits, mut parts) = (Vec::new(), 0);
        self.partitions(secrets, guesses, &mut |_, split| {
            parts += split.part_count();
            splits.push(split);
            is_stopped.is_none_or(|is_stopped| parts < Solver::MAX_RANKED_PARTS && !is_stopped())
        });
        let mut order = Vec::from_iter(guesses.iter().zip(&splits).map(|(&guess, split)| {
            let preference = Preference::of(self.list.code(guess), split);
            (self.options.merit(split), preference, split)
        }));
        put_in_order(&mut order);
        let choice = |&(_, Preference { guess, .. }, split): &(_, _, &Partition)| Choice {
            guess,
            partition: split.clone(),
            sample,
        };
        order.iter().map(choice).collect()
    }

    fn deadline(&self) -> Option<Instant> {
        let limit = self.options.move_time?;
        Instant::now().checked_add(limit)
    }

    /// Under a time limit, this scores ever larger samples and keeps the last that was finished.
    fn best(&self, position: &Candidates, top: usize, must_split: bool) -> Vec<Choice> {
        let deadline = self.deadline();
        let (candidates, clues) = (&self.list.indices(position), position.clues());
        let narrow = self.narrow_scope(clues.len(), candidates);
        let others = narrow.is_none().then(|| self.list.legal_guesses(clues));
        let others = others.filter(|others| others.len() > candidates.len());
        let request = Request {
            candidates,
            guesses: [
                narrow.as_deref().unwrap_or(candidates),
                others.as_deref().unwrap_or_default(),
            ],
            guesses_made: clues.len(),
            top,
            must_split,
        };
        let most = self.options.max_pairs;
        let Some(deadline) = deadline else {
            return self.within(&request, most, None).unwrap_or_default();
        };
        let (started, mut budget) = (Instant::now(), most.min(FIRST_ROUND));
        let mut best = self.within(&request, budget, None).unwrap_or_default();
        // Two passes over all candidates cannot be cut short: the one that ends a round, and the one
        // that takes in the reply. The first round has made one.
        let passes = started.elapsed();
        let deadline = deadline.checked_sub(2 * passes).unwrap_or(started);
        // Nor can the laying out of rows, which at most trebles from one round to the next.
        let mut set_up = Duration::ZERO;
        while budget < most && best.first().is_none_or(|choice| choice.sample.is_some()) {
            let round = Instant::now();
            if round + set_up >= deadline {
                break;
            }
            budget = most.min(budget.saturating_mul(8));
            match self.within(&request, budget, Some(deadline)) {
                Some(better) => best = better,
                None => break,
            }
            set_up = 3 * round.elapsed().saturating_sub(passes);
        }
        best
    }

    /// The best guesses that `budget` pairs can find, unless the deadline comes first.
    fn within(
        &self,
        asked: &Request,
        budget: u64,
        deadline: Option<Instant>,
    ) -> Option<Vec<Choice>> {
        let is_stopped = &|| has_passed(deadline);
        if is_stopped() {
            return None;
        }
        let count = asked.candidates.len();
        let guess_count = asked.guesses[0].len().max(asked.guesses[1].len());
        let weights = self.weights(asked.candidates);
        let whole = Position {
            secrets: asked.candidates,
            weights: &weights,
            guesses: asked.guesses,
            candidates: asked.candidates,
            must_split: asked.must_split,
            is_stopped,
        };
        let (best, sample) = if guess_count as u64 * count as u64 <= budget {
            (self.picker().best(&whole, asked.top), None)
        } else {
            // A pair costs far more where replies are hashed, or come from a user's rule.
            let is_slow = self.list.id_count() > 1 << 16;
            let budget = if is_slow {
                budget.min(SLOW_SAMPLE)
            } else {
                budget
            };
            let seed = self.options.seed;
            let random = &mut Pcg64Mcg::seed_from_u64(seed ^ (asked.guesses_made as u64) << 56);
            let share = (budget.isqrt() / 4).max(budget / guess_count as u64).max(4);
            let size = (count as u64).min(share) as usize;
            let (secrets, weights) = self.some_secrets(&whole, size, random);
            let affordable = (budget / size as u64).min(guess_count as u64) as usize;
            let [winners, others] = asked.guesses.map(|all| {
                // If every guess can be afforded, so can every candidate.
                let size = (all.len() as u64 * affordable as u64).div_ceil(guess_count as u64);
                Vec::from_iter(spread(size as usize, all.len(), random).map(|at| all[at]))
            });
            let sampled = Position {
                secrets: &secrets,
                weights: &weights,
                guesses: [&winners, &others],
                ..whole
            };
            let sample = Sample {
                guesses: affordable,
                candidates: secrets.len(),
                seed,
                is_timed: self.options.move_time.is_some(),
            };
            let top = (asked.top as u64).min(budget / count as u64).max(1);
            (self.picker().best(&sampled, top as usize), Some(sample))
        };
        (!is_stopped()).then(|| self.choices(asked.candidates, &best, sample, Some(is_stopped)))
    }

    /// At most `size` secrets that stand for all those of `whole`, with their weights.
    fn some_secrets(
        &self,
        whole: &Position,
        size: usize,
        random: &mut Pcg64Mcg,
    ) -> (Vec<u32>, Vec<u64>) {
        let (all, count) = (whole.secrets, whole.secrets.len());
        if whole.weights.is_empty() || size == count {
            let secrets = spread(size, count, random).map(|at| all[at]);
            return (secrets.collect(), whole.weights.to_vec());
        }
        // Evenly spaced marks on the line of all weights miss no heavy secret. A secret then weighs
        // as much as it has marks.
        let step = whole.weights.iter().sum::<u64>().div_ceil(size as u64);
        let (mut drawn, mut passed) = ((Vec::new(), Vec::new()), random.random_range(0..step));
        for (&secret, weight) in all.iter().zip(whole.weights) {
            passed += weight;
            if passed >= step {
                drawn.0.push(secret);
                drawn.1.push(passed / step);
                passed %= step;
            }
        }
        drawn
    }
}
