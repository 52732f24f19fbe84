//! Branch and bound over the guesses of one position, for the built-in measures.
//!
//! The sizes of a family's classes give a lower bound on the cost of all its guesses, which prunes
//! most families. In the others, classes are counted one at a time. A vector of guesses is dropped
//! once its estimated cost so far, plus the lower bounds of the remaining classes, exceeds the best
//! cost. Only the guesses that survive every class get an exact cost.
//!
//! Of the families that a renaming maps to each other, one is scored first. What that proves about
//! its least cost then bounds its *twins*, which are scored only if they may win a tie.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::prelude::*;
use fsm_core::support::mix;
use hashbrown::HashMap;

use super::best::{Best, Preference};
use super::cost::{Cost, Estimator};
use super::small::SmallScratch;
use super::stop::LatchedStop;
use crate::kernel::{
    BATCH, Backend, ClassSizes, Counter, Entry, FEW, Families, Family, Packer, Slices, dispatch,
    for_each_partition, ones, threads,
};
use crate::rules::{Code, MAX_LENGTH, Partition, Reply};
use crate::symmetry::{Renaming, Symmetry};

/// The pairs that are scored between two polls of the stop condition.
pub(super) const PAIRS_PER_POLL: u64 = 1 << 20;

/// The most guesses in one piece of work. A thread polls the stop condition between pieces.
const PIECE: usize = 32 * BATCH;

/// What stays the same while one guess is sought.
pub(super) struct Position<'a> {
    pub length: usize,
    pub cost: &'a Cost,
    pub guesses: &'a Families,
    /// Grouped by family.
    pub candidates: &'a [Entry],
    pub symmetry: Symmetry,
    pub renamings: &'a [Renaming],
    /// Whether the candidates have already been offered as guesses.
    pub candidates_tried: bool,
    /// Whether the work is worth sharing among threads.
    pub large: bool,
    pub stop: &'a LatchedStop<'a>,
}

/// A position, with what the families are scored against.
struct Scoring<'a> {
    position: &'a Position<'a>,
    slices: &'a Slices,
    sizes: &'a ClassSizes,
    estimator: Estimator,
    /// Whether guesses that would lose a tie are sought too, for the sake of their twins.
    keeps_ties: bool,
}

/// The memory that is kept from one position to the next.
pub(super) struct BoundScratch {
    backend: Backend,
    small: SmallScratch,
    sizes: ClassSizes,
    family_scratch: FamilyScratch,
    bounds: Vec<u64>,
    /// The families to score. Each key holds a rounded lower bound in its high half, and the
    /// index of the family in its low half.
    queue: Vec<u64>,
}

impl BoundScratch {
    pub fn new(backend: Backend, packer: Packer) -> Self {
        Self {
            backend,
            small: SmallScratch::new(packer),
            sizes: ClassSizes::default(),
            family_scratch: FamilyScratch::new(packer.length),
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

    /// Offers `best` every guess that could become the best. `slices` is only a buffer.
    #[inline(never)]
    pub fn search(&mut self, position: &Position<'_>, slices: &mut Slices, best: &mut Best) {
        if position.candidates.len() <= FEW && self.small.search(self.backend, position, best) {
            return;
        }
        slices.fill(position.candidates);
        let estimator = position.cost.estimator(position.candidates.len());
        dispatch!(self.backend, simd => self.sizes.count(simd, position.guesses, slices));
        self.line_up(position, estimator, best.cutoff());
        let twins = self.set_twins_aside(position);
        self.score_queue(position, slices, estimator, !twins.is_empty(), best);
        self.queue.clear();
        for (twin, first) in twins {
            self.bounds[twin] = self.bounds[first];
            self.queue.push(twin as u64);
        }
        self.score_queue(position, slices, estimator, false, best);
    }

    /// Queues the families that symmetry keeps and that may go below `cutoff`, lowest bound first.
    fn line_up(&mut self, position: &Position<'_>, estimator: Estimator, cutoff: u64) {
        let (guesses, cost) = (position.guesses, position.cost);
        self.bounds.clear();
        self.bounds.resize(guesses.len(), 0);
        self.queue.resize(guesses.len(), 0);
        // Written without a branch, which could not be predicted.
        let mut kept = 0;
        for (index, family) in guesses.iter().enumerate() {
            self.queue[kept] = index as u64;
            kept += usize::from(position.symmetry.keeps(family.symbol_set));
        }
        self.queue.truncate(kept);
        for shared in 0..=position.length {
            let class = (shared, self.sizes.of_class(shared));
            cost.join_bounds(
                class,
                position.candidates.len(),
                &self.queue,
                &mut self.bounds,
            );
        }
        self.queue.retain_mut(|key| {
            let bound = self.bounds[*key as usize];
            *key |= (estimator.limit(bound) as u64) << 32;
            bound < cutoff
        });
        self.queue.sort_unstable();
    }

    /// Leaves the first family of each orbit in the queue, and gives each other with that first.
    fn set_twins_aside(&mut self, position: &Position<'_>) -> Vec<(usize, usize)> {
        let mut twins = Vec::new();
        if position.renamings.is_empty() {
            return twins;
        }
        let mut firsts = HashMap::with_capacity(2 * self.queue.len());
        self.queue.retain(|&key| {
            let index = key as u32 as usize;
            let code = position.guesses[index].first.code;
            if let Some(&first) = firsts.get(&Renaming::IDENTITY.bag(code)) {
                twins.push((index, first));
                return false;
            }
            for names in position.renamings {
                firsts.insert(names.bag(code), index);
            }
            true
        });
        twins
    }

    /// Scores the families of the queue, and raises the bound of each to what that has proven.
    fn score_queue(
        &mut self,
        position: &Position<'_>,
        slices: &Slices,
        estimator: Estimator,
        keeps_ties: bool,
        best: &mut Best,
    ) {
        let scoring = Scoring {
            position,
            slices,
            sizes: &self.sizes,
            estimator,
            keeps_ties,
        };
        if position.large && threads::count() > 1 {
            return share(self.backend, &scoring, &self.queue, &mut self.bounds, best);
        }
        let mut unpolled = 0;
        for &key in &self.queue {
            let index = key as u32 as usize;
            let (bound, mut least) = (self.bounds[index], u64::MAX);
            if bound >= best.cutoff() {
                continue;
            }
            for piece in pieces(&position.guesses[index], index, bound) {
                unpolled += piece.2.len() as u64 * (16 + position.candidates.len() as u64);
                if unpolled >= PAIRS_PER_POLL {
                    unpolled = 0;
                    if position.stop.is_stopped() {
                        return;
                    }
                }
                least = least.min(
                    self.family_scratch
                        .score(self.backend, &scoring, piece, best),
                );
            }
            self.bounds[index] = bound.max(least);
        }
    }
}

/// As [`BoundScratch::score_queue`], on all threads. Each merges its best guess into the shared one
/// between pieces.
#[inline(never)]
fn share(
    backend: Backend,
    scoring: &Scoring<'_>,
    queue: &[u64],
    bounds: &mut [u64],
    best: &mut Best,
) {
    let (position, mut work) = (scoring.position, Vec::new());
    for &key in queue {
        let index = key as u32 as usize;
        let bound = std::mem::replace(&mut bounds[index], u64::MAX);
        work.extend(pieces(&position.guesses[index], index, bound));
    }
    let pool = Mutex::new((work.into_iter(), bounds, best));
    threads::for_each(0..threads::count(), &|_| {
        let (mut scratch, mut own) = (FamilyScratch::new(position.length), Best::default());
        let mut proven: Option<(usize, u64)> = None;
        while !position.stop.is_stopped() {
            let piece = {
                let (work, bounds, best) = &mut *threads::lock(&pool);
                if let Some((index, least)) = proven {
                    bounds[index] = bounds[index].min(least);
                }
                best.merge(&own);
                own.clone_from(best);
                work.find(|&(index, bound, _)| {
                    let is_open = bound < best.cutoff();
                    if !is_open {
                        bounds[index] = bounds[index].min(bound);
                    }
                    is_open
                })
            };
            let Some(piece @ (index, bound, _)) = &piece else {
                break;
            };
            let least = scratch.score(backend, scoring, piece.clone(), &mut own);
            proven = Some((*index, least.max(*bound)));
        }
    });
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

    /// Offers `best` each guess of the piece that could become the best, and gives a cost that
    /// none goes below.
    #[inline(never)]
    fn score(
        &mut self,
        backend: Backend,
        scoring: &Scoring<'_>,
        piece: Piece,
        best: &mut Best,
    ) -> u64 {
        dispatch!(backend, simd => self.score_on(simd, scoring, piece, best))
    }

    #[inline(always)]
    fn score_on<S: Simd>(
        &mut self,
        simd: S,
        scoring: &Scoring<'_>,
        (index, bound, lanes): Piece,
        best: &mut Best,
    ) -> u64 {
        let Self { counter, estimates } = self;
        let (position, slices, sizes) = (scoring.position, scoring.slices, scoring.sizes);
        let (length, cost, estimator) = (position.length, position.cost, scoring.estimator);
        let guesses = position.guesses;
        let family = &guesses[index];
        let cannot_win = position.candidates_tried || sizes.of_class(length)[index] == 0;
        // Lanes are in the order of the codes, so a tie that `guess` would lose is lost by all
        // later guesses of the family too.
        let cutoff_from = |best: &Best, guess| match scoring.keeps_ties {
            true => best.cutoff(),
            false => best.cutoff_after(Preference { cannot_win, guess }),
        };
        let (mut cutoff, mut least) = (cutoff_from(best, family.first.code), u64::MAX);
        if bound >= cutoff {
            return least.min(cutoff);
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
                    return least.min(cutoff);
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
                        least = least.min(exact);
                        let guess = guesses.code(family, start + at);
                        if best.is_shortlist() {
                            best.shortlist(exact, digest(counter, open, at), guess);
                        } else {
                            let cannot_win = cannot_win || misses;
                            best.offer(exact, Preference { cannot_win, guess });
                        }
                        cutoff = cutoff_from(best, guess);
                        if bound >= cutoff {
                            return least.min(cutoff);
                        }
                    }
                }
            }
        }
        least.min(cutoff)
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
