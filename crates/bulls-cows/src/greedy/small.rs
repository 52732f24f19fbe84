//! Branch and bound over the guesses for a small set, which is what most of a tree consists of.
//!
//! It does what [`bounded`](super::bounded) does, with less work for each set and each family. All
//! estimates are bytes, and count only the excess over a perfect split. The families are bounded a
//! vector at a time and taken level by level, so nothing is sorted, and the [`Ranker`] scores them.

use fearless_simd::prelude::*;
use fsm_core::support::mix;

use super::best::{Best, Preference};
use super::bounded::{PAIRS_PER_POLL, Position};
use crate::kernel::{ABREAST, Backend, Class, Family, Packer, Ranker, Trial, dispatch, ones};
use crate::rules::{Code, MAX_LENGTH};

/// The level of a family that need not be scored.
const SKIPPED: u8 = u8::MAX;

/// If every family is above this level, the best estimate may be past what a byte holds.
const HIGHEST_START: u8 = 170;

/// Loops over places and classes are compiled for this length, and for the greatest.
const SHORT: usize = 5;

/// The memory that is kept from one position to the next.
pub(super) struct SmallScratch {
    ranker: Box<Ranker>,
    /// By family: the estimate of its lower bound.
    levels: Vec<u8>,
    unpolled: u64,
}

impl SmallScratch {
    pub fn new(packer: Packer) -> Self {
        Self {
            ranker: Ranker::new(packer),
            levels: Vec::new(),
            unpolled: 0,
        }
    }

    /// Offers `best` every guess that could become the best. Gives `false`, having offered none, if
    /// the costs are too high for a byte.
    #[inline(never)]
    pub fn search(&mut self, backend: Backend, position: &Position<'_>, best: &mut Best) -> bool {
        match position.length {
            ..=SHORT => {
                dispatch!(backend, simd => self.search_on::<_, SHORT>(simd, position, best))
            }
            _ => dispatch!(backend, simd => self.search_on::<_, MAX_LENGTH>(simd, position, best)),
        }
    }

    #[inline(always)]
    fn search_on<S: Simd, const PLACES: usize>(
        &mut self,
        simd: S,
        position: &Position<'_>,
        best: &mut Best,
    ) -> bool {
        let (cost, skipped) = (position.cost, S::u8s::splat(simd, SKIPPED));
        let perfect = cost.perfect(position.candidates.len());
        let limit = |cutoff| cost.bytes.limit(cutoff, perfect);
        self.ranker.fill(position.candidates);
        let mut level = self.bound_families::<S, PLACES>(simd, position);
        if level > HIGHEST_START {
            return false;
        }
        while level < SKIPPED && limit(best.cutoff()) >= Some(level) {
            let mut next = skipped;
            for first in (0..self.levels.len()).step_by(S::u8s::LEN) {
                let levels = S::u8s::from_slice(simd, &self.levels[first..][..S::u8s::LEN]);
                next = next.min(levels.simd_gt(level).select(levels, skipped));
                for lane in ones(levels.simd_eq(level).to_bitmask()) {
                    let family = &position.guesses[first + usize::from(lane)];
                    let first_choice = Preference {
                        cannot_win: position.candidates_tried,
                        guess: family.first.code,
                    };
                    if limit(best.cutoff_after(first_choice)) >= Some(level) {
                        self.score::<S, PLACES>(simd, position, (family, level), perfect, best);
                        if self.unpolled >= PAIRS_PER_POLL {
                            return true;
                        }
                    }
                }
            }
            level = next.reduce_min();
        }
        true
    }

    /// Finds the level of every family, and gives the lowest.
    #[inline(always)]
    fn bound_families<S: Simd, const PLACES: usize>(&mut self, simd: S, position: &Position) -> u8 {
        let guesses = position.guesses;
        (self.levels).resize(guesses.len().next_multiple_of(S::u8s::LEN), 0);
        let (zero, skipped) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, SKIPPED));
        let mut lowest = skipped;
        for (vector, levels) in self.levels.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let (first, mut level) = (vector * S::u8s::LEN, zero);
            let sizes = self.ranker.class_sizes::<S, PLACES>(simd, guesses, first);
            for (class, &size) in sizes[..=PLACES].iter().enumerate() {
                let [first, beyond] = &position.cost.bytes.bounds[class];
                level = beyond.join(simd, first.join(simd, level, size), size.saturating_sub(15));
            }
            level = level.min(SKIPPED - 1);
            lowest = lowest.min(level);
            level.store_slice(levels);
        }
        for (symbol, needed) in position.symmetry.conditions() {
            for (vector, slots) in self.levels.chunks_exact_mut(S::u8s::LEN).enumerate() {
                let mut breaks = guesses.hold(simd, symbol, vector * S::u8s::LEN);
                if let Some(needed) = needed {
                    breaks =
                        breaks.saturating_sub(guesses.hold(simd, needed, vector * S::u8s::LEN));
                }
                (S::u8s::from_slice(simd, slots) | (zero - breaks)).store_slice(slots);
            }
        }
        self.levels[guesses.len()..].fill(SKIPPED);
        lowest.reduce_min()
    }

    /// Offers `best` each guess of a family that could become the best. If the search is stopped,
    /// `unpolled` stays past its limit.
    #[inline(always)]
    fn score<S: Simd, const PLACES: usize>(
        &mut self,
        simd: S,
        position: &Position<'_>,
        (family, level): (&Family, u8),
        perfect: u64,
        best: &mut Best,
    ) {
        let (guesses, cost, length) = (position.guesses, position.cost, position.length);
        let classes = self.ranker.classes::<S, PLACES>(simd, family);
        let cannot_win = position.candidates_tried || classes[length] == 0;

        // The classes that a guess can split, listed without a branch. Those that share more symbols
        // go first: they split less evenly, and so prune more.
        let (mut open, mut count) = ([Class::default(); PLACES], 0);
        let mut others = if cost.bytes.steps.by_maximum {
            0
        } else {
            level
        };
        for shared in (1..=PLACES).rev() {
            let (members, size) = (classes[shared], classes[shared].count_ones() as usize);
            let is_open = size > usize::from((shared != length) | cannot_win);
            let own = cost.bytes.bound(shared, size);
            others = others.saturating_sub(own * u8::from(is_open));
            open[count] = Class { members, others };
            count += usize::from(is_open);
        }

        // Lanes are in the order of the codes, so a tie that `guess` would lose is lost by all
        // later guesses of the family too.
        let limit_from = |best: &Best, guess| {
            let cutoff = best.cutoff_after(Preference { cannot_win, guess });
            (cost.bytes.limit(cutoff, perfect)).filter(|&limit| limit >= level)
        };
        let (mut start, mut first) = (family.lanes.start, family.first.code);
        while let Some(mut limit) = limit_from(best, first) {
            let mut end = family.lanes.end.min(start + ABREAST * S::u8s::LEN);
            let mut is_last = end == family.lanes.end;
            // If the family can at best tie, the later vectors may have no code that would win it.
            let second = start + S::u8s::LEN;
            if second < end
                && limit == level
                && limit_from(best, guesses.code(family, second)).is_none()
            {
                (end, is_last) = (second, true);
            }
            let trial = Trial {
                guesses,
                family,
                lanes: start..end,
                classes: &open[..count],
                costs: &cost.bytes.steps,
                limit,
            };
            if let Some(within) = self.ranker.score(simd, &trial) {
                for (vector, &within) in within.iter().enumerate() {
                    for lane in ones(within) {
                        let at = vector * S::u8s::LEN + usize::from(lane);
                        if self.ranker.estimate(at).saturating_add(others) <= limit {
                            let guess = self.offer(position, &trial, &classes, at, best);
                            match limit_from(best, guess) {
                                Some(lower) => limit = lower,
                                None => return,
                            }
                        }
                    }
                }
            }
            self.unpolled += ((end - start) * (16 + position.candidates.len())) as u64;
            if self.unpolled >= PAIRS_PER_POLL {
                if position.stop.is_stopped() {
                    return;
                }
                self.unpolled = 0;
            }
            if is_last {
                return;
            }
            (start, first) = (end, guesses.code(family, end));
        }
    }

    /// Offers `best` one guess of the last trial at its exact cost, and gives that guess.
    #[inline(always)]
    fn offer(
        &self,
        position: &Position<'_>,
        trial: &Trial<'_>,
        classes: &[u32],
        at: usize,
        best: &mut Best,
    ) -> Code {
        let (cost, length) = (position.cost, position.length);
        let size = |members: u32| members.count_ones() as usize;
        let scored = trial
            .classes
            .iter()
            .fold(0, |all, class| all | class.members);
        // All other candidates share nothing, or are alone in their class.
        let alone = position.candidates.len() - size(scored | classes[0]);
        let mut exact = cost.join(cost.part(classes[0].count_ones()), cost.perfect(alone));
        let cutoff = best.cutoff();
        for rank in self.ranker.ranks(at, size(scored)) {
            exact = cost.join(exact, cost.bytes.exact_step(rank));
            if exact >= cutoff {
                break;
            }
        }
        // The class of the family's own candidates is scored first.
        let mut own = self.ranker.bulls(at, size(classes[length]));
        let cannot_win = position.candidates_tried || own.all(|bulls| usize::from(bulls) < length);
        exact += if cannot_win { cost.handicap() } else { 0 };
        let guess = trial.guesses.code(trial.family, trial.lanes.start + at);
        if !best.is_shortlist() {
            best.offer(exact, Preference { cannot_win, guess });
        } else if exact < cutoff {
            best.shortlist(
                exact,
                digest(&self.ranker, classes, trial.classes, at),
                guess,
            );
        }
        guess
    }
}

/// A hash of the sizes of a guess's parts, reply by reply.
#[inline(never)]
fn digest(ranker: &Ranker, classes: &[u32], open: &[Class], guess: usize) -> u64 {
    let size = |members: u32| members.count_ones() as usize;
    let mut bulls = ranker.bulls(guess, open.iter().map(|class| size(class.members)).sum());
    let sizes = (classes.iter()).fold(0, |digest, &members| digest << 6 | size(members) as u64);
    open.iter().fold(mix(sizes), |digest, class| {
        let own = bulls.by_ref().take(size(class.members));
        mix(digest ^ own.map(|bulls| 1 << (6 * bulls)).sum::<u64>())
    })
}
