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
use crate::rules::MAX_LENGTH;

/// The level of a family that need not be scored.
const SKIPPED: u8 = u8::MAX;

/// Loops over places and classes are compiled for this length, and for the greatest.
const SHORT: usize = 5;

/// The memory that is kept from one position to the next.
pub(super) struct SmallScratch {
    ranker: Box<Ranker>,
    /// By family: the estimate of its lower bound.
    levels: Vec<u8>,
    unpolled: u64,
}

/// What the sizes of a family's classes tell.
struct Outline {
    /// The classes that a guess can split, those that share more symbols first.
    open: [Class; MAX_LENGTH + 1],
    open_classes: usize,
    open_candidates: usize,
    /// The cost of the other classes.
    settled: u64,
    /// A lower bound on the cost of every guess.
    bound: u64,
}

impl SmallScratch {
    pub fn new(packer: Packer) -> Self {
        Self {
            ranker: Ranker::new(packer),
            levels: Vec::new(),
            unpolled: 0,
        }
    }

    /// Offers `best` every guess that could become the best.
    #[inline(never)]
    pub fn search(&mut self, backend: Backend, position: &Position<'_>, best: &mut Best) {
        match position.length {
            ..=SHORT => dispatch!(backend, simd => self.search_on::<_, SHORT>(simd, position, best)),
            _ => dispatch!(backend, simd => self.search_on::<_, MAX_LENGTH>(simd, position, best)),
        }
    }

    #[inline(always)]
    fn search_on<S: Simd, const PLACES: usize>(
        &mut self,
        simd: S,
        position: &Position<'_>,
        best: &mut Best,
    ) {
        let (cost, count) = (position.cost, position.candidates.len());
        self.ranker.fill(position.candidates);
        let mut level = self.bound_families::<S, PLACES>(simd, position);
        let skipped = S::u8s::splat(simd, SKIPPED);
        while level < SKIPPED && cost.byte_limit(best.cutoff(), count) >= Some(level) {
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
                    if cost.byte_limit(best.cutoff_after(first_choice), count) >= Some(level) {
                        self.score::<S, PLACES>(simd, position, family, best);
                        if self.unpolled >= PAIRS_PER_POLL {
                            return;
                        }
                    }
                }
            }
            level = next.reduce_min();
        }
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
                level = position.cost.byte_bounds(class).join(simd, level, size);
            }
            level = level.min(SKIPPED - 1);
            lowest = lowest.min(level);
            level.store_slice(levels);
        }
        for (symbol, needed) in position.symmetry.conditions() {
            for (vector, slots) in self.levels.chunks_exact_mut(S::u8s::LEN).enumerate() {
                let mut breaks = guesses.hold(simd, symbol, vector * S::u8s::LEN);
                if let Some(needed) = needed {
                    breaks = breaks.saturating_sub(guesses.hold(simd, needed, vector * S::u8s::LEN));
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
        family: &Family,
        best: &mut Best,
    ) {
        let (guesses, cost, length) = (position.guesses, position.cost, position.length);
        let (count, ranker) = (position.candidates.len(), &mut self.ranker);
        let classes = ranker.classes::<S, PLACES>(simd, family);
        let cannot_win = position.candidates_tried || classes[length] == 0;
        let outline = Outline::of::<PLACES>(position, &classes, cannot_win);
        let (open, bound) = (&outline.open[..outline.open_classes], outline.bound);
        let others = open.last().map_or(0, |class| class.others);
        // Lanes are in the order of the codes, so a tie that `guess` would lose is lost by all
        // later guesses of the family too.
        let cutoff_from = |best: &Best, guess| best.cutoff_after(Preference { cannot_win, guess });
        let limit = |cutoff: u64| cost.byte_limit(cutoff, count).unwrap_or(0);
        let (mut start, mut cutoff) = (family.lanes.start, cutoff_from(best, family.first.code));
        while bound < cutoff {
            let mut end = family.lanes.end.min(start + ABREAST * S::u8s::LEN);
            let mut is_last = end == family.lanes.end;
            // If the family can at best tie, the later vectors may have no code that would win it.
            let second = start + S::u8s::LEN;
            if second < end
                && !best.is_beaten_by(bound)
                && bound >= cutoff_from(best, guesses.code(family, second))
            {
                (end, is_last) = (second, true);
            }
            let trial = Trial {
                guesses,
                family,
                lanes: start..end,
                classes: open,
                costs: cost.byte_steps(),
                limit: limit(cutoff),
            };
            if let Some(within) = ranker.score(simd, &trial) {
                for (vector, &within) in within.iter().enumerate() {
                    for lane in ones(within) {
                        let at = vector * S::u8s::LEN + usize::from(lane);
                        if ranker.estimate(at).saturating_add(others) > limit(cutoff) {
                            continue;
                        }
                        let ranks = ranker.ranks(at, outline.open_candidates);
                        let add = |sum, rank| cost.join(sum, cost.step(rank));
                        let mut exact = ranks.fold(outline.settled, add);
                        // The class of the family's own candidates is scored first.
                        let mut own = ranker.bulls(at, classes[length].count_ones() as usize);
                        let misses = !cannot_win && own.all(|bulls| usize::from(bulls) < length);
                        // Without a candidate in the family, the handicap is in the settled cost.
                        exact += if misses { cost.handicap() } else { 0 };
                        if exact >= cutoff {
                            continue;
                        }
                        let guess = guesses.code(family, start + at);
                        if best.is_shortlist() {
                            best.shortlist(exact, digest(ranker, &classes, open, at), guess);
                        } else {
                            let cannot_win = cannot_win || misses;
                            best.offer(exact, Preference { cannot_win, guess });
                        }
                        cutoff = cutoff_from(best, guess);
                        if bound >= cutoff {
                            return;
                        }
                    }
                }
            }
            self.unpolled += ((end - start) * (16 + count)) as u64;
            if self.unpolled >= PAIRS_PER_POLL {
                if position.stop.is_stopped() {
                    return;
                }
                self.unpolled = 0;
            }
            if is_last {
                return;
            }
            (start, cutoff) = (end, cutoff_from(best, guesses.code(family, end)));
        }
    }
}

impl Outline {
    /// Written without a branch on the sizes, which could not be predicted.
    #[inline(always)]
    fn of<const PLACES: usize>(
        position: &Position<'_>,
        classes: &[u32; MAX_LENGTH + 1],
        cannot_win: bool,
    ) -> Self {
        let (cost, length) = (position.cost, position.length);
        let mut outline = Self {
            open: Default::default(),
            open_classes: 0,
            open_candidates: 0,
            settled: 0,
            bound: 0,
        };
        let (mut others, mut all) = (0u8, [(0, false); MAX_LENGTH + 1]);
        for (shared, members) in classes[..=PLACES].iter().enumerate() {
            let size = members.count_ones() as usize;
            let is_open = (shared > 0) & (size > usize::from((shared != length) | cannot_win));
            let (bound, estimate) = cost.small_bound(shared, size);
            outline.bound = cost.join(outline.bound, bound);
            outline.settled = cost.join(outline.settled, bound * u64::from(!is_open));
            outline.open_candidates += size * usize::from(is_open);
            others = others.saturating_add(estimate);
            all[shared] = (estimate, is_open);
        }
        for shared in (1..=PLACES).rev() {
            let ((estimate, is_open), members) = (all[shared], classes[shared]);
            others = others.saturating_sub(estimate * u8::from(is_open));
            outline.open[outline.open_classes] = Class { members, others };
            outline.open_classes += usize::from(is_open);
        }
        outline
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
