//! The best guess in one position: the very guess that scoring every pair would give.

use super::best::{Best, Preference, TopGuesses};
use super::bounded::{BoundScratch, Position};
use super::cost::Cost;
use super::search::{Greedy, History, Scope};
use super::stop::LatchedStop;
use crate::kernel::{Entry, FEW, Families, Family, Packer, Slices, dispatch};
use crate::rules::{Code, Partition, Reply};
use crate::symmetry::{self, Symmetry};

/// In a set of up to this size, the candidates are tried first. One of them is often the best guess.
const TRIED_FIRST: usize = 12;

/// The number of pairs of a guess and a candidate from which one move is shared among threads.
const PAIRS_FOR_THREADS: u64 = 1 << 28;

/// One thread's memory, kept from one position to the next.
pub(super) struct MoveScratch {
    pub slices: Slices,
    pub listed: Families,
    pub scratch: BoundScratch,
    best: Best,
    top_guesses: TopGuesses,
}

impl MoveScratch {
    pub fn new(search: &Greedy<'_>) -> Self {
        let packer = search.packer;
        Self {
            slices: Slices::new(packer, search.options.backend),
            listed: Families::new(packer),
            scratch: BoundScratch::new(search.options.backend, packer),
            best: Best::default(),
            top_guesses: TopGuesses::default(),
        }
    }

    /// The best `top` of `guesses`, or of all codes, against the candidates in the slices.
    pub fn leaders(
        &mut self,
        search: &Greedy<'_>,
        guesses: Option<&[Entry]>,
        top: usize,
        stop: &LatchedStop<'_>,
    ) -> Vec<Code> {
        let guesses = match guesses {
            Some(guesses) => self.listed.fill(guesses),
            None => search.all(),
        };
        let leaders = &mut self.top_guesses;
        leaders.reset(top);
        let offer = &mut |guess, split: &Partition| {
            leaders.offer(search.options.merit(split), Preference::of(guess, split));
        };
        (self.scratch).partitions(guesses, &self.slices, &|_| !stop.is_stopped(), offer);
        leaders.finish().collect()
    }
}

/// Finds the best guess in a scope. The result means nothing if `stop` has fired.
pub(super) struct Pick<'a> {
    pub search: &'a Greedy<'a>,
    pub buffers: &'a mut MoveScratch,
    pub candidates: &'a [Entry],
    pub scope: Scope<'a>,
    /// `None` if the guesses are a sample, which has no symmetry.
    pub history: Option<History>,
    pub stop: &'a LatchedStop<'a>,
}

impl Pick<'_> {
    #[inline(never)]
    pub fn guess(self) -> Code {
        let (search, candidates, scope, stop) =
            (self.search, self.candidates, self.scope, self.stop);
        let (options, board, packer) = (search.options, search.board, search.packer);
        let (buffers, cost) = (self.buffers, search.cost());
        let (slices, listed, best) = (&mut buffers.slices, &mut buffers.listed, &mut buffers.best);
        best.reset(cost.tolerance(candidates.len()));

        let candidates_tried = options.measure.is_none()
            && candidates.len() <= TRIED_FIRST
            && !matches!(scope, Scope::Listed(_));
        if candidates_tried {
            dispatch!(options.backend, _ => try_candidates(packer, cost, candidates, best));
            if scope == Scope::Candidates || !best.is_beaten_by(cost.perfect(candidates.len())) {
                return best.guess().unwrap_or(candidates[0].code);
            }
        }

        let (guesses, guess_count) = match scope {
            Scope::All => (search.all(), board.guess_count()),
            Scope::Candidates => (listed.fill(candidates), candidates.len()),
            Scope::Listed(entries) => (listed.fill(entries), entries.len()),
        };
        let symmetry = self.history.map_or_else(Symmetry::default, |history| {
            let telling = match candidates_tried {
                true => symmetry::varying(candidates),
                false => symmetry::present(candidates),
            };
            Symmetry::new(board, history.tried, telling)
        });

        if options.measure.is_some() {
            slices.fill(candidates);
            let top = &mut buffers.top_guesses;
            top.reset(1);
            let wanted = |family: &Family| symmetry.keeps(family.symbol_set) && !stop.is_stopped();
            let mut offer = |guess, split: &Partition| {
                if split.largest() < candidates.len() {
                    top.offer(options.merit(split), Preference::of(guess, split));
                }
            };

            buffers
                .scratch
                .partitions(guesses, slices, &wanted, &mut offer);
            return top.finish().next().unwrap_or(candidates[0].code);
        }

        let renamings = match self.history {
            Some(history) if candidates.len() > FEW => history.renamings(board, candidates.len()),
            _ => Vec::new(),
        };
        let position = Position {
            length: packer.length,
            cost,
            guesses,
            candidates,
            symmetry,
            renamings: &renamings,
            candidates_tried,
            large: guess_count as u64 * candidates.len() as u64 >= PAIRS_FOR_THREADS,
            stop,
        };
        buffers.scratch.search(&position, slices, best);
        best.guess().unwrap_or(candidates[0].code)
    }
}

/// Offers `best` each of a few candidates.
#[inline(always)]
fn try_candidates(packer: Packer, cost: &Cost, candidates: &[Entry], best: &mut Best) {
    let mut sizes = [0u8; Reply::COUNT.next_power_of_two()];
    let perfect = cost.perfect(candidates.len());
    for &guess in candidates {
        let preference = Preference {
            cannot_win: false,
            guess: guess.code,
        };
        let cutoff = best.cutoff_after(preference);
        if perfect >= cutoff {
            continue;
        }
        let (mut replies, mut seen) = ([0u8; TRIED_FIRST], 0u128);
        for (reply, &secret) in replies.iter_mut().zip(candidates) {
            *reply = packer.score(secret, guess).index() as u8;
            seen |= 1 << (*reply % 128);
        }
        // No partition with so many parts costs less than one of pairs and single candidates.
        let collisions = candidates.len() - seen.count_ones() as usize;
        let least = perfect + cost.of_pairs(collisions);
        if collisions <= 1 || least >= cutoff {
            best.offer(least, preference);
            continue;
        }
        for &reply in &replies[..candidates.len()] {
            sizes[usize::from(reply) % sizes.len()] += 1;
        }
        // Taking a size leaves 0, so each part is counted once.
        let total = replies[..candidates.len()].iter().fold(0, |total, &reply| {
            let size = std::mem::take(&mut sizes[usize::from(reply) % sizes.len()]);
            cost.join(total, cost.part(size.into()))
        });
        best.offer(total, preference);
    }
}
