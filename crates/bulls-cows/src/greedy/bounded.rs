//! Branch and bound over the guesses of one position, for the built-in measures.
//!
//! The sizes of a family's classes give a lower bound on the cost of all its guesses, which prunes
//! most families. In the others, classes are counted one at a time. A vector of guesses is dropped
//! once its estimated cost so far, plus the lower bounds of the remaining classes, exceeds the best
//! cost. Only the guesses that survive every class get an exact cost.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::prelude::*;
use fsm_core::support::mix;

use super::best::{Best, Preference};
use super::cost::{Cost, Estimator};
use super::stop::LatchedStop;
use crate::kernel::{
    BATCH, Backend, ClassSizes, Counter, Families, Family, Slices, dispatch, for_each_partition,
    ones, threads,
};
use crate::rules::{Code, MAX_LENGTH, Partition, Reply};
use crate::symmetry::Symmetry;

/// From this many candidates, it pays to try the families with the lowest bounds first.
const WORTH_SORTING: usize = 24;

/// The pairs that are scored between two polls of the stop condition.
const PAIRS_PER_POLL: u64 = 1 << 20;

/// The most guesses in one piece of work. A thread polls the stop condition between pieces.
const PIECE: usize = 32 * BATCH;

/// What stays the same while one guess is sought.
pub(super) struct Position<'a> {
    pub length: usize,
    pub cost: &'a Cost,
    pub estimator: Estimator,
    pub guesses: &'a Families,
    pub slices: &'a Slices,
    pub candidates: usize,
    pub symmetry: Symmetry,
    /// Whether the candidates have already been offered as guesses.
    pub candidates_tried: bool,
    /// Whether the work is worth sharing among threads.
    pub large: bool,
    pub stop: &'a LatchedStop<'a>,
}

/// The memory that is kept from one position to the next.
pub(super) struct BoundScratch {
    backend: Backend,
    sizes: ClassSizes,
    family_scratch: FamilyScratch,
    bounds: Vec<u64>,
    /// The families to score. Each key holds a rounded lower bound in its high half, and the
    /// index of the family in its low half.
    queue: Vec<u64>,
}

impl BoundScratch {
    pub fn new(backend: Backend, length: usize) -> Self {
        Self {
            backend,
            sizes: ClassSizes::default(),
            family_scratch: FamilyScratch::new(length),
            bounds: Vec::new(),
            queue: Vec::new(),
        }
    }

    /// Scores each `wanted` family in full, with no bounds.
    pub fn partitions(
        &mut self,
        guesses: &Families,
        slices: &Slices,
        wanted: &dyn Fn(&Family) -> bool,
        visit: &mut dyn FnMut(Code, &Partition),
    ) {
        let scratch = (&mut self.sizes, &mut self.family_scratch.counter);
        for_each_partition(self.backend, guesses, slices, scratch, wanted, visit);
    }

    /// Offers `best` every guess that could become the best.
    #[inline(never)]
    pub fn search(&mut self, position: &Position<'_>, best: &mut Best) {
        dispatch!(self.backend, simd => self.search_on(simd, position, best));
    }

    #[inline(always)]
    fn search_on<S: Simd>(&mut self, simd: S, position: &Position<'_>, best: &mut Best) {
        let (guesses, cost, candidates) = (position.guesses, position.cost, position.candidates);
        self.sizes.count(simd, guesses, position.slices);
        self.bounds.clear();
        self.bounds.resize(guesses.len(), 0);
        for shared in 0..=position.length {
            let sizes = self.sizes.of_class(shared);
            cost.join_bounds(shared, sizes, candidates, &mut self.bounds);
        }
        // Written without a branch, which could not be predicted.
        let (cutoff, mut kept) = (best.cutoff(), 0);
        self.queue.resize(guesses.len(), 0);
        for (index, (&bound, family)) in self.bounds.iter().zip(guesses.iter()).enumerate() {
            self.queue[kept] = (position.estimator.limit(bound) as u64) << 32 | index as u64;
            kept += usize::from((bound < cutoff) & position.symmetry.keeps(family.symbol_set));
        }
        let queue = &mut self.queue[..kept];
        if candidates >= WORTH_SORTING {
            queue.sort_unstable();
        }
        if position.large && threads::count() > 1 {
            return self.share(position, kept, best);
        }
        let mut unpolled = 0;
        for &key in &*queue {
            let index = key as u32 as usize;
            let bound = self.bounds[index];
            if bound >= best.cutoff() {
                continue;
            }
            for piece in pieces(&guesses[index], index, bound) {
                unpolled += piece.2.len() as u64 * (16 + candidates as u64);
                if unpolled >= PAIRS_PER_POLL {
                    unpolled = 0;
                    if position.stop.is_stopped() {
                        return;
                    }
                }
                self.family_scratch
                    .score(simd, position, &self.sizes, piece, best);
            }
        }
    }

    /// Shares the first `kept` families of the queue among threads. Each merges its best guess
    /// into the shared one between pieces.
    #[inline(never)]
    fn share(&self, position: &Position<'_>, kept: usize, best: &mut Best) {
        let work = self.queue[..kept].iter().flat_map(|&key| {
            let index = key as u32 as usize;
            pieces(&position.guesses[index], index, self.bounds[index])
        });
        let pool = Mutex::new((work, best));
        threads::for_each(0..threads::count(), &|_| {
            let (mut scratch, mut own) = (FamilyScratch::new(position.length), Best::default());
            while !position.stop.is_stopped() {
                let piece = {
                    let (work, best) = &mut *threads::lock(&pool);
                    best.merge(&own);
                    own.clone_from(best);
                    work.find(|&(_, bound, _)| bound < best.cutoff())
                };
                let Some(piece) = piece else { break };
                dispatch!(self.backend, simd => scratch.score(simd, position, &self.sizes, piece, &mut own));
            }
        });
    }
}

/// Some lanes of the family at `index`, and the lower bound on its costs.
type Piece = (usize, u64, Range<usize>);

#[inline(always)]
fn pieces(family: &Family, index: usize, bound: u64) -> impl Iterator<Item = Piece> {
    let Range { start, end } = family.lanes;
    let piece = move |start| (index, bound, start..end.min(start + PIECE));
    (start..end).step_by(PIECE).map(piece)
}

/// The memory for scoring one family.
struct FamilyScratch {
    counter: Counter,
    /// By guess of the batch, the estimate of the classes counted so far.
    estimates: [i32; BATCH],
}

impl FamilyScratch {
    fn new(length: usize) -> Self {
        Self {
            counter: Counter::new(length),
            estimates: [0; BATCH],
        }
    }

    /// Offers `best` each guess of the piece that could become the best. It is not inlined, so
    /// that it is compiled once for each back end.
    #[inline(never)]
    fn score<S: Simd>(
        &mut self,
        simd: S,
        position: &Position<'_>,
        sizes: &ClassSizes,
        piece: Piece,
        best: &mut Best,
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.score_inline(simd, position, sizes, piece, best),
        );
    }

    #[inline(always)]
    fn score_inline<S: Simd>(
        &mut self,
        simd: S,
        position: &Position<'_>,
        sizes: &ClassSizes,
        (index, bound, lanes): Piece,
        best: &mut Best,
    ) {
        let Self { counter, estimates } = self;
        let (length, cost, estimator) = (position.length, position.cost, position.estimator);
        let (guesses, slices) = (position.guesses, position.slices);
        let family = &guesses[index];
        let cannot_win = position.candidates_tried || sizes.of_class(length)[index] == 0;
        // Lanes are in the order of the codes, so a tie that `guess` would lose is lost by all
        // later guesses of the family too.
        let cutoff_from = |best: &Best, guess| best.cutoff_after(Preference { cannot_win, guess });
        let mut cutoff = cutoff_from(best, family.first.code);
        if bound >= cutoff {
            return;
        }

        // `open` has a bit for each class that a guess can split, and `settled` is the cost of the
        // others. `below[shared]` bounds the open classes that share fewer than `shared` symbols.
        counter.sizes = sizes.of_family(index, length);
        let (mut open, mut settled) = (0u32, cost.part(counter.sizes[0]));
        let (mut below, mut bounds) = ([0; MAX_LENGTH + 1], 0);
        for (shared, &size) in counter.sizes[..=length].iter().enumerate().skip(1) {
            let is_open = size > u32::from(shared < length || cannot_win);
            let bound = cost.bound(shared, size);
            open |= u32::from(is_open) << shared;
            below[shared] = bounds;
            bounds = cost.join(bounds, if is_open { bound } else { 0 });
            settled = cost.join(settled, if is_open { 0 } else { bound });
        }
        counter.select(simd, family, slices);

        for start in lanes.clone().step_by(BATCH) {
            let mut end = lanes.end.min(start + BATCH);
            if start > lanes.start {
                cutoff = cutoff_from(best, guesses.code(family, start));
                if bound >= cutoff {
                    return;
                }
            }
            // If the family can at best tie, score only the vectors with codes that would win the tie.
            if end - start > S::u8s::LEN && !best.is_beaten_by(bound) {
                let mut firsts = (start + S::u8s::LEN..end).step_by(S::u8s::LEN);
                end = firsts
                    .find(|&lane| bound >= cutoff_from(best, guesses.code(family, lane)))
                    .unwrap_or(end);
            }
            let mut vectors = counter.load(simd, guesses, family, start..end, slices);
            let mut alive = [u64::MAX; BATCH / 16];

            // Classes that share more symbols go first: they split less evenly, and so prune more.
            let mut rest = open;
            while rest != 0 && vectors != 0 {
                let (shared, first) = (rest.ilog2() as usize, rest == open);
                rest ^= 1 << shared;
                counter.count(simd, slices, shared, vectors);
                let allowance = cost.allowance(cutoff - 1, cost.join(settled, below[shared]));
                let limit = S::i32s::splat(simd, estimator.limit(allowance));
                for vector in ones(vectors) {
                    let at = usize::from(vector) * S::u8s::LEN % BATCH;
                    let class = estimator.class(simd, counter, shared, at);
                    let mut over = 0;
                    for (quarter, &class) in class.iter().enumerate() {
                        let kept = &mut estimates[at + quarter * S::i32s::LEN..][..S::i32s::LEN];
                        let sum = if first {
                            class
                        } else {
                            estimator.join::<S>(S::i32s::from_slice(simd, kept), class)
                        };
                        sum.store_slice(kept);
                        over |= sum.simd_gt(limit).to_bitmask() << (quarter * S::i32s::LEN);
                    }
                    let left = &mut alive[at / S::u8s::LEN];
                    *left &= !over & u64::MAX >> (64 - S::u8s::LEN.min(end - start - at));
                    vectors ^= u64::from(*left == 0) << vector;
                }
            }

            for vector in ones(vectors) {
                for lane in ones(alive[usize::from(vector)]) {
                    let at = usize::from(vector) * S::u8s::LEN + usize::from(lane);
                    if usize::from(lane) >= S::u8s::LEN || start + at >= end {
                        break;
                    }
                    if open != 0
                        && estimates[at] > estimator.limit(cost.allowance(cutoff - 1, settled))
                    {
                        continue;
                    }
                    let mut exact = settled;
                    for shared in ones(open.into()) {
                        exact = cost.join(exact, cost.class(counter, shared.into(), at));
                    }
                    let win = Reply::count(length) - 1;
                    let misses = !cannot_win && counter.size(length, win, at) == 0;
                    // Without a candidate in the family, the handicap is in the settled cost.
                    exact += if misses { cost.handicap() } else { 0 };
                    if exact < cutoff {
                        let guess = guesses.code(family, start + at);
                        if best.is_shortlist() {
                            best.shortlist(exact, digest(counter, open, at), guess);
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
        }
    }
}

/// A hash of the sizes of a guess's parts, reply by reply.
#[inline(never)]
fn digest(counter: &Counter, open: u32, guess: usize) -> u64 {
    let add = |digest: u64, size: u32| mix(digest ^ u64::from(size));
    let parts = ones(open.into()).flat_map(|shared| {
        Counter::parts(shared.into()).map(move |part| counter.size(shared.into(), part, guess))
    });
    parts.fold(counter.sizes.into_iter().fold(0, add), add)
}
