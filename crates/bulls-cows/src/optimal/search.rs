//! Branch and bound over sets of secrets.
//!
//! Each search has a cutoff: it gives the exact cost of a set only if that is below the cutoff, and
//! otherwise a lower bound that reaches it. Nearly all guesses are no better than one that is
//! already known, and bounds can show that without solving their parts.

use std::ops::Range;

use super::bounds::{Bound, Cost, NEVER, SearchLimits, estimate};
use super::budget::{Budget, Stopped, WorkMeter};
use super::matrix::ReplyMatrix;
use super::transposition::{Key, TranspositionTable};
use crate::kernel::Entry;
use crate::kernel::matrix::{ReplyNumber, Square};
use crate::rules::{Code, Reply};
use crate::symmetry::canonical_form;

/// The "cost" of a set that has a strategy, when any will do.
pub(super) const FITS: Cost = NEVER - 1;

/// Up to this size, solving a set takes hardly longer than bounding it.
const SOLVED_OUTRIGHT: usize = 8;

/// Up to this size, one of a set's own secrets is often an optimal guess.
const TRIES_OWN_SECRETS: usize = 10;

/// The sizes of the sets that go into the transposition table. Smaller ones are quicker to solve
/// than to look up, unless the board has few replies.
const STORED_SIZES: Range<usize> = 20..1 << 20;

/// What a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Cheapest,
    /// Any strategy within the guesses that are left. The cost is [`FITS`] or [`NEVER`].
    Any,
}

/// What all threads share.
pub(super) struct Search<'a> {
    pub matrix: ReplyMatrix<'a>,
    pub candidates_only: bool,
    transpositions: TranspositionTable,
    pub budget: &'a Budget<'a>,
    estimates: Vec<u64>,
}

impl<'a> Search<'a> {
    pub fn new(
        matrix: ReplyMatrix<'a>,
        candidates_only: bool,
        memo_bytes: usize,
        budget: &'a Budget<'a>,
    ) -> Self {
        Self {
            estimates: (0..=matrix.secrets.len().min(1024)).map(estimate).collect(),
            matrix,
            candidates_only,
            transpositions: TranspositionTable::new(memo_bytes),
            budget,
        }
    }

    pub fn estimate(&self, size: usize) -> u64 {
        self.estimates
            .get(size)
            .copied()
            .unwrap_or_else(|| estimate(size))
    }

    pub fn worker(&self) -> Worker<'_> {
        Worker {
            search: self,
            meter: self.budget.meter(),
            spare_splits: Vec::new(),
            spare_scans: Vec::new(),
            square: Default::default(),
            image: Vec::new(),
            bytes: Vec::new(),
        }
    }
}

/// One thread's search, with its buffers.
pub(super) struct Worker<'a> {
    pub search: &'a Search<'a>,
    pub meter: WorkMeter<'a>,
    spare_splits: Vec<Split>,
    pub spare_scans: Vec<(Vec<u8>, Vec<u32>)>,
    pub square: (Square, Vec<Entry>),
    image: Vec<u64>,
    bytes: Vec<u8>,
}

/// A set, grouped by the replies to one guess.
#[derive(Default)]
pub(super) struct Split {
    members: Vec<u32>,
    /// Without the winning part.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    start: u32,
    size: u32,
    bound: Bound,
}

impl Split {
    pub fn members(&self, part: Part) -> &[u32] {
        &self.members[part.start as usize..][..part.size as usize]
    }
}

impl Worker<'_> {
    /// The cost of `set` if it is below `cutoff`, and otherwise a bound of at least `cutoff`.
    pub fn solve(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        cutoff: Cost,
        goal: Goal,
    ) -> Result<Bound, Stopped> {
        let limits = limits.for_size(set.len());
        if goal == Goal::Any && limits.guesses == SearchLimits::UNLIMITED {
            return Ok(Bound::exactly(FITS));
        }
        let mut known = self.static_bound(set, limits);
        if goal == Goal::Any && known.cost < NEVER {
            known.cost = FITS;
        }
        if known.settles(cutoff) {
            return Ok(known);
        }
        self.with_transpositions(set, limits, goal, known, |worker, known, _| {
            if known.settles(cutoff) {
                return Ok(known);
            }
            Ok(worker
                .best_guess(set, limits, known.cost..cutoff, goal)?
                .bound)
        })
    }

    /// A lower bound from the partitions of `set` under every guess, with no recursion.
    fn shallow_bound(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        cutoff: Cost,
    ) -> Result<Bound, Stopped> {
        if set.len() <= SOLVED_OUTRIGHT {
            return self.solve(set, limits, cutoff, Goal::Cheapest);
        }
        let limits = limits.for_size(set.len());
        let known = limits.size_bound(set.len());
        let scan = |worker: &mut Self, known, was_stored| match was_stored {
            true => Ok(known),
            false => Ok(worker.best_guess(set, limits, 0..0, Goal::Cheapest)?.bound),
        };
        self.with_transpositions(set, limits, Goal::Cheapest, known, scan)
    }

    /// A lower bound from the size of `set`. A small set also tries its own secrets as guesses.
    fn static_bound(&self, set: &[u32], limits: SearchLimits) -> Bound {
        let size_bound = limits.size_bound(set.len());
        let perfect = 2 * set.len() as Cost - 1;
        if size_bound.exact || set.len() > TRIES_OWN_SECRETS || size_bound.cost > perfect + 1 {
            return size_bound;
        }
        let (matrix, mut most) = (&self.search.matrix, 0);
        for &secret in set {
            let mut seen = 0u128;
            matrix.replies(set, matrix.guess_of(secret), |reply| seen |= 1 << reply.0);
            most = most.max(seen.count_ones() as usize);
            if most == set.len() {
                return Bound::exactly(perfect);
            }
        }
        // A candidate that leaves one pair does as well as any other guess can.
        Bound {
            cost: perfect + 1,
            exact: most + 1 == set.len() && limits.guesses >= 3,
        }
    }

    /// Combines `known` with the transposition table's bound, lets `learn` improve on that, and
    /// stores the result.
    /// `learn` is also told whether the table had the set.
    pub fn with_transpositions(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        goal: Goal,
        known: Bound,
        learn: impl FnOnce(&mut Self, Bound, bool) -> Result<Bound, Stopped>,
    ) -> Result<Bound, Stopped> {
        let key = self.key(set, limits, goal)?;
        let stored = key
            .as_ref()
            .and_then(|key| self.search.transpositions.get(key));
        let known = stored.map_or(known, |stored| stored.and(known));
        let bound = learn(self, known, stored.is_some())?.and(known);
        if let Some(key) = key
            && stored != Some(bound)
        {
            self.search.transpositions.put(key, bound);
        }
        Ok(bound)
    }

    fn key(
        &mut self,
        set: &[u32],
        limits: SearchLimits,
        goal: Goal,
    ) -> Result<Option<Key>, Stopped> {
        if set.len() < STORED_SIZES.start.min(limits.spread as usize * 3 / 2)
            || set.len() >= STORED_SIZES.end
        {
            return Ok(None);
        }
        self.meter.spend(200 + 16 * set.len())?;
        let matrix = &self.search.matrix;
        canonical_form(matrix.board, matrix.secrets, set, &mut self.image);
        let question =
            u64::from(limits.guesses.wrapping_add(1)) << 1 | u64::from(goal == Goal::Any);
        let table = &self.search.transpositions;
        Ok(Some(table.key(question, &self.image, &mut self.bytes)))
    }

    /// Groups `set` by its replies to `guess`, smallest part first. Each part stays sorted.
    pub fn split(
        &mut self,
        set: &[u32],
        guess: u32,
        limits: SearchLimits,
    ) -> Result<Split, Stopped> {
        let matrix = &self.search.matrix;
        let mut places = [0u32; Reply::COUNT];
        self.bytes.clear();
        self.bytes.resize(set.len(), 0);
        for (set, replies) in set.chunks(4096).zip(self.bytes.chunks_mut(4096)) {
            self.meter.spend(100 + set.len() * (matrix.effort() + 2))?;
            let mut at = 0;
            matrix.replies(set, guess, |reply| {
                places[reply.index()] += 1;
                replies[at] = reply.0;
                at += 1;
            });
        }
        Ok(self.group(set, places, limits))
    }

    /// As [`split`](Self::split), for a code that need not be among the matrix's guesses.
    pub fn split_by(
        &mut self,
        set: &[u32],
        guess: Code,
        limits: SearchLimits,
    ) -> Result<Split, Stopped> {
        let secrets = self.search.matrix.secrets;
        let mut sizes = [0u32; Reply::COUNT];
        self.bytes.clear();
        for &secret in set {
            self.meter.spend(16)?;
            let reply = ReplyNumber::of(secrets[secret as usize].score(guess), guess.length());
            sizes[reply.index()] += 1;
            self.bytes.push(reply.0);
        }
        Ok(self.group(set, sizes, limits))
    }

    /// Groups `set` by the replies in `self.bytes`. `places` holds the size of each part.
    #[inline]
    fn group(
        &mut self,
        set: &[u32],
        mut places: [u32; Reply::COUNT],
        limits: SearchLimits,
    ) -> Split {
        let matrix = &self.search.matrix;
        let mut split = self.spare_splits.pop().unwrap_or_default();
        split.parts.clear();
        split.members.resize(set.len(), 0);
        // Each part as its size and its start, in one number that sorts by both.
        let (mut keys, mut count, mut start) = ([0u64; Reply::COUNT], 0, 0);
        for (reply, place) in places[..matrix.reply_count()].iter_mut().enumerate() {
            let size = std::mem::replace(place, start);
            keys[count] = u64::from(size) << 32 | u64::from(start);
            count += usize::from(size > 0 && reply != ReplyNumber::WIN.index());
            start += size;
        }
        keys[..count].sort_unstable();
        let below = limits.below();
        split.parts.extend(keys[..count].iter().map(|&key| {
            let (start, size) = (key as u32, (key >> 32) as u32);
            let bound = below.size_bound(size as usize);
            Part { start, size, bound }
        }));
        for (&secret, &reply) in set.iter().zip(&self.bytes) {
            let place = &mut places[usize::from(reply)];
            split.members[*place as usize] = secret;
            *place += 1;
        }
        split
    }

    /// As [`solve`](Self::solve), for the strategies that open with `opening` if there is one.
    pub fn solve_after(
        &mut self,
        set: &[u32],
        opening: Option<Code>,
        limits: SearchLimits,
        cutoff: Cost,
        goal: Goal,
    ) -> Result<Bound, Stopped> {
        let Some(opening) = opening else {
            return self.solve(set, limits, cutoff, goal);
        };
        let mut split = self.split_by(set, opening, limits)?;
        match goal {
            Goal::Cheapest => self.add_up(&mut split, limits.below(), cutoff),
            Goal::Any => self.all_fit(&split, limits.below()),
        }
    }

    /// As [`solve`](Self::solve), for the strategies that open with `guess`.
    pub fn try_guess(
        &mut self,
        set: &[u32],
        guess: u32,
        limits: SearchLimits,
        cutoff: Cost,
        goal: Goal,
    ) -> Result<Bound, Stopped> {
        let mut split = self.split(set, guess, limits)?;
        let splits_nothing = matches!(split.parts[..], [part] if part.size as usize == set.len());
        let bound = match goal {
            _ if splits_nothing => Ok(Bound::exactly(NEVER)),
            Goal::Cheapest => self.add_up(&mut split, limits.below(), cutoff),
            Goal::Any => self.all_fit(&split, limits.below()),
        };
        self.spare_splits.push(split);
        bound
    }

    fn all_fit(&mut self, split: &Split, limits: SearchLimits) -> Result<Bound, Stopped> {
        for &part in split.parts.iter().rev() {
            let any = self.solve(split.members(part), limits, NEVER, Goal::Any)?;
            if any.cost == NEVER {
                return Ok(Bound::exactly(NEVER));
            }
        }
        Ok(Bound::exactly(FITS))
    }

    /// Raises the bounds of the parts until their sum reaches `cutoff` or all are exact.
    fn add_up(
        &mut self,
        split: &mut Split,
        limits: SearchLimits,
        cutoff: Cost,
    ) -> Result<Bound, Stopped> {
        let parts = split.parts.iter().map(|part| part.bound.cost);
        let mut total = split.members.len() as Cost + parts.sum::<Cost>();
        for index in (0..split.parts.len()).rev() {
            let part = split.parts[index];
            if total >= cutoff {
                return Ok(Bound::at_least(total));
            }
            if !part.bound.exact {
                let bound = self.shallow_bound(
                    split.members(part),
                    limits,
                    part.bound.cost + cutoff - total,
                )?;
                total += bound.cost - part.bound.cost;
                split.parts[index].bound = bound;
            }
        }
        // The closer a bound comes to the true cost, the more work each further unit takes. So what
        // is missing is divided among the parts by size. Small parts go first, and are asked for
        // more than their share.
        loop {
            let open = split.parts.iter().filter(|part| !part.bound.exact);
            let mut waiting: u64 = open.map(|part| u64::from(part.size)).sum();
            if waiting == 0 {
                return Ok(Bound::exactly(total));
            }
            for index in 0..split.parts.len() {
                let part = split.parts[index];
                if total >= cutoff {
                    return Ok(Bound::at_least(total));
                }
                if !part.bound.exact {
                    let size = u64::from(part.size);
                    waiting -= size;
                    let missing = (cutoff - total).min(1 << 32);
                    let share = (missing * size).div_ceil(size + waiting / 2);
                    let target = (part.bound.cost + share).min(NEVER);
                    let bound = self.solve(split.members(part), limits, target, Goal::Cheapest)?;
                    total += bound.cost - part.bound.cost;
                    split.parts[index].bound = bound;
                }
            }
        }
    }
}
