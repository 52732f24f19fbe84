//! Move generation and ordering: which guesses are tried on a set, and in what order.
//!
//! The order depends only on the set and its limits. So neither the threads nor the contents of the
//! transposition table change the first guess that attains a cost.

use super::limits::Limits;
use super::matrix::{BLOCK, Table};
use super::scan::{Kernel, Scan};
use super::search::Worker;
use crate::kernel::{dispatch, ones};
use crate::optimal::bounds::{Bound, Cost};
use crate::optimal::budget::Stopped;
use crate::symmetry::OrbitFilter;

/// The most secrets that a byte can count.
const BYTE: usize = u8::MAX as usize;

/// Up to this many secrets, comparing all pairs is quicker than marking replies.
const PAIRS: usize = 100;

/// So it is with a cutoff that allows no more collisions than this, as most blocks then end early.
const FEW_COLLISIONS: Cost = 64;

/// Up to this many secrets, they are rated one by one before the scan, which they often spare.
const OWN_FIRST: usize = 12;

/// Up to this many labels, it is quickest to count each.
const FEW_LABELS: usize = 28;

/// How many blocks are scored at a time when the matrix is not stored.
const STRIP: usize = 64;

/// From this many guesses on, it pays to look for symmetries.
const WORTH_ORBITS: usize = 24;

/// A guess, with a lower bound and an estimate of its cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub guess: u32,
    pub bound: Bound,
    estimate: Cost,
}

/// What a scan is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    /// Every guess whose bound is below the cutoff.
    All,
    /// The guess with the least bound, which becomes the cutoff.
    Least,
}

/// The guesses found so far for one set.
struct Listing<'s, 'p> {
    set: &'s [u32],
    limits: Limits<'p>,
    keep: Keep,
    cutoff: Cost,
    moves: Vec<Move>,
    /// The greatest spread among the guesses that were rated.
    widest: u32,
}

/// The buffers of one thread.
#[derive(Default)]
pub(super) struct Buffers {
    scan: Scan,
    strip: Table,
    starts: Vec<usize>,
    /// A bit for each guess to be scanned, and for each of those that is in the set.
    legal: Vec<u64>,
    own: Vec<u64>,
    survivors: Vec<u32>,
    /// What a unit of weight pays at each rank of a part.
    prices: Vec<Cost>,
}

impl Worker<'_> {
    /// The moves for `set` whose lower bound is below `cutoff`, one of each orbit and the most
    /// promising first. Tightens the spread in `limits`.
    pub fn list_moves(
        &mut self,
        set: &[u32],
        limits: &mut Limits<'_>,
        cutoff: Cost,
    ) -> Result<Vec<Move>, Stopped> {
        let mut moves = self.list(set, limits, cutoff, Keep::All)?;
        moves.sort_unstable_by_key(|next| (next.estimate, next.guess));
        Ok(moves)
    }

    /// The move with the least lower bound, if that is below `cutoff`.
    pub fn least_move(
        &mut self,
        set: &[u32],
        mut limits: Limits<'_>,
        cutoff: Cost,
    ) -> Result<Option<Move>, Stopped> {
        Ok(self.list(set, &mut limits, cutoff, Keep::Least)?.pop())
    }

    fn list(
        &mut self,
        set: &[u32],
        limits: &mut Limits<'_>,
        cutoff: Cost,
        keep: Keep,
    ) -> Result<Vec<Move>, Stopped> {
        let game = self.search.game;
        let mut listing = Listing {
            set,
            limits: *limits,
            keep,
            cutoff,
            moves: Vec::new(),
            widest: 0,
        };
        limits
            .below()
            .prices_by_rank(set.len(), &mut self.buffers.prices);
        let mut orbits = None;
        // A guess that cannot win makes every secret pay twice.
        let outside = (limits.price(0) + limits.price(1)) * game.weight(set);
        let own_first = set.len() <= OWN_FIRST || game.candidates_only || cutoff <= outside;
        if own_first {
            self.offer_orbits(&mut listing, set, &mut orbits)?;
        }
        let mut spread_is_known = game.candidates_only;
        if !game.candidates_only && listing.cutoff > outside {
            self.mark_guesses(set, !own_first);
            let mut survivors = std::mem::take(&mut self.buffers.survivors);
            survivors.clear();
            spread_is_known = self.scan(&mut listing, outside, &mut survivors)?;
            self.offer_orbits(&mut listing, &survivors, &mut orbits)?;
            self.buffers.survivors = survivors;
        }
        if spread_is_known {
            limits.spread = limits.spread.min(listing.widest.max(3));
        }
        Ok(listing.moves)
    }

    fn offer_orbits(
        &mut self,
        listing: &mut Listing<'_, '_>,
        guesses: &[u32],
        orbits: &mut Option<OrbitFilter>,
    ) -> Result<(), Stopped> {
        let game = self.search.game;
        if let (None, Some((board, secrets))) = (&orbits, &game.symmetric)
            && guesses.len() >= WORTH_ORBITS
            && (listing.keep == Keep::All || guesses.len() > BYTE)
        {
            let spend = |work| self.meter.spend(work);
            *orbits = Some(OrbitFilter::new(board, secrets, listing.set, spend)?);
        }
        for &guess in guesses {
            if (orbits.as_mut()).is_none_or(|orbits| orbits.admits(game.code(guess))) {
                self.offer(listing, guess)?;
            }
        }
        Ok(())
    }

    /// Rates `guess` by the weights of its parts, and keeps it if its bound is below the cutoff.
    fn offer(&mut self, listing: &mut Listing<'_, '_>, guess: u32) -> Result<(), Stopped> {
        let (search, set, limits) = (self.search, listing.set, listing.limits);
        self.label(set, guess)?;
        let (prices, weights) = (&self.buffers.prices[..], &search.game.weights[..]);
        let (mut cost, mut estimate, mut parts, mut largest, mut wins) = (0, 0, 0, 0, false);
        for (&secret, &label) in set.iter().zip(&self.labels) {
            let (weight, size) = (weights[secret as usize], &mut self.sizes[label as usize]);
            cost += weight * limits.price(0);
            if secret == guess {
                wins = true;
                continue;
            }
            cost += weight * prices[*size as usize];
            estimate += weight * Cost::from(search.estimates[*size as usize]);
            parts += u32::from(*size == 0);
            *size += 1;
            largest = largest.max(*size as usize);
        }
        (self.labels.iter()).for_each(|&label| self.sizes[label as usize] = 0);
        let spread = parts + 2 * u32::from(wins);
        listing.widest = listing.widest.max(spread);
        if cost >= listing.cutoff || largest == set.len() || !limits.below().may_fit(largest) {
            return Ok(());
        }
        if listing.keep == Keep::Least {
            listing.cutoff = cost;
            listing.moves.clear();
        }
        listing.moves.push(Move {
            guess,
            bound: Bound {
                cost,
                exact: largest <= 2,
            },
            estimate,
        });
        Ok(())
    }

    /// Finds the marked guesses that the kernels cannot rule out. It offers them, or
    /// leaves them in `survivors` to be offered. Tells whether the greatest spread will be known.
    fn scan(
        &mut self,
        listing: &mut Listing<'_, '_>,
        outside: Cost,
        survivors: &mut Vec<u32>,
    ) -> Result<bool, Stopped> {
        let (search, set) = (self.search, listing.set);
        let (matrix, words) = (search.matrix, &search.game.words);
        let legal = std::mem::take(&mut self.buffers.legal);
        let own = std::mem::take(&mut self.buffers.own);
        let mut strip = std::mem::take(&mut self.buffers.strip);
        let mut spread_is_known = true;
        let width = if matrix.stored.is_some() {
            legal.len()
        } else {
            STRIP
        };
        for (legal, first) in legal.chunks(width).zip((0..).step_by(width * BLOCK)) {
            let own = &own[first / BLOCK..];
            let guess = |block: usize, lane: u8| (first + block * BLOCK + usize::from(lane)) as u32;
            let table = match &matrix.stored {
                Some(table) => Some(table),
                None if set.len() > BYTE => None,
                None => {
                    let words = &words[first..words.len().min(first + STRIP * BLOCK)];
                    matrix.score(set, words, &mut strip, &mut self.labeller, &mut self.meter)?;
                    Some(&strip)
                }
            };
            let Some(table) = table.filter(|table| self.prepare(listing, outside, table)) else {
                for (block, &legal) in legal.iter().enumerate() {
                    survivors.extend(ones(legal).map(|lane| guess(block, lane)));
                }
                continue;
            };
            let starts = &mut self.buffers.starts;
            starts.clear();
            starts.extend(
                (set.iter().zip(0..)).map(|(&secret, row)| match matrix.stored {
                    Some(_) => secret as usize * table.stride,
                    None => row * table.stride,
                }),
            );
            let may_collide = listing.limits.guesses > 2;
            let (mut from, mut cutoff) = (0, Cost::MAX);
            self.meter.spend(legal.len() * set.len() * 4)?;
            loop {
                let Buffers { scan, starts, .. } = &mut self.buffers;
                if cutoff != listing.cutoff {
                    cutoff = listing.cutoff;
                    scan.set_cutoff(cutoff, may_collide);
                }
                let next = dispatch!(matrix.backend, simd => scan.next_survivors(simd, table, starts, [legal, own], from));
                let Some((block, alive)) = next else {
                    break;
                };
                for lane in ones(alive) {
                    let is_own = own[block] >> lane & 1 == 1;
                    if self.buffers.scan.bound(lane.into(), is_own) < listing.cutoff {
                        match listing.keep {
                            Keep::All => survivors.push(guess(block, lane)),
                            Keep::Least => self.offer(listing, guess(block, lane))?,
                        }
                    }
                }
                from = block + 1;
            }
            match self.buffers.scan.widest {
                Some(widest) => listing.widest = listing.widest.max(widest),
                None => spread_is_known = false,
            }
        }
        (self.buffers.legal, self.buffers.own, self.buffers.strip) = (legal, own, strip);
        Ok(spread_is_known)
    }

    /// Marks the legal guesses for a scan, with or without the secrets of `set`.
    fn mark_guesses(&mut self, set: &[u32], with_own: bool) {
        let (guesses, Buffers { legal, own, .. }) =
            (self.search.game.words.len(), &mut self.buffers);
        legal.clear();
        legal.resize(guesses / BLOCK, u64::MAX);
        if !guesses.is_multiple_of(BLOCK) {
            legal.push((1 << (guesses % BLOCK)) - 1);
        }
        if let Some(hard) = self.search.hard {
            hard.restrict(hard.shown(&self.played, set[0]), set[0], legal);
        }
        own.clear();
        own.resize(legal.len(), 0);
        for &secret in set {
            let (block, bit) = (secret as usize / BLOCK, 1 << (secret as usize % BLOCK));
            match with_own {
                true => own[block] |= bit,
                false => legal[block] &= !bit,
            }
        }
    }

    /// Picks a kernel for the set and prices its counts. There is none for some large sets.
    fn prepare(&mut self, listing: &Listing<'_, '_>, outside: Cost, table: &Table) -> bool {
        let (game, scan) = (self.search.game, &mut self.buffers.scan);
        let (set, limits) = (listing.set, listing.limits);
        let weights = set.iter().map(|&secret| game.weights[secret as usize]);
        let (weight, heaviest) = (game.weight(set), game.weights[set[0] as usize]);
        (scan.base, scan.discount) = (outside, limits.price(1) * heaviest);
        (scan.per_collision, scan.per_excess, scan.widest) = (limits.price(2), 0, None);
        // The weight of the collisions that the cutoff allows.
        let room =
            (listing.cutoff + scan.discount).saturating_sub(outside) / limits.price(2).max(1);
        let is_tight = room <= FEW_COLLISIONS * (weight / set.len() as Cost);
        scan.charges.clear();
        if !game.weighted && table.labels <= FEW_LABELS && set.len() > table.labels {
            let (full, before) = limits.below().third_tier();
            let filled = full - usize::from(before == limits.price(3));
            scan.base += scan.per_collision * (set.len() - table.labels) as Cost;
            (scan.per_excess, scan.widest) = (limits.price(3), Some(0));
            scan.kernel = Kernel::Sizes {
                most_parts: table.labels as u8,
                filled: filled.min(BYTE) as u8,
            };
            return set.len() <= BYTE;
        }
        if table.labels <= BYTE && set.len() > PAIRS && !is_tight {
            let unit = heaviest.div_ceil(BYTE as Cost);
            (scan.charges).extend(weights.map(|weight| weight.div_ceil(unit) as u8));
            scan.per_collision *= unit;
            scan.kernel = Kernel::Marks {
                total: weight / unit,
            };
            return true;
        }
        // The unit of weight is as small as lets a byte count up to the cutoff.
        let unit = room.min(weight).div_ceil(BYTE as Cost).max(1);
        let charge = |weight: Cost| match unit {
            1 => weight.min(BYTE as Cost) as u8,
            _ => (weight / unit).min(BYTE as Cost) as u8,
        };
        scan.charges.extend(weights.take(BYTE).map(charge));
        scan.per_collision *= unit;
        scan.kernel = Kernel::Pairs;
        set.len() <= BYTE || is_tight
    }
}
