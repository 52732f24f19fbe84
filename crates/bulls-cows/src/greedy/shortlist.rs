//! The few guesses that promise the least total, for a search that looks further ahead.

use fsm_core::support::StopCondition;

use super::best::Best;
use super::bounded::{BoundScratch, Position};
use super::cost::{Cost, GUESS};
use super::stop::LatchedStop;
use crate::kernel::{Backend, Entry, Families, Packer, Slices, dispatch};
use crate::rules::{Board, Code, Reply};
use crate::symmetry::{self, Symmetry};

/// In a set of up to this size, the best candidate is found pair by pair.
const FEW: usize = 24;

/// Expects a set of n secrets to take `2n − 1 + slope · n · ln((n + knee) / (2 + knee))` guesses.
///
/// The first term is the cost of a set that one of its secrets tells apart. Beyond the knee, where
/// the replies run out, each further guess divides the set by about `e^(1 / slope)`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast {
    pub(super) slope: f64,
    pub(super) knee: f64,
}

impl Forecast {
    /// The forecast that is right for a strategy of `total` guesses for `secrets`.
    pub fn fitted(board: &Board, secrets: usize, total: u64) -> Self {
        let knee = board.replies().count() as f64 / 2.0;
        let unit = Self { slope: 1.0, knee }.excess(secrets.max(3));
        let excess = (total + 1).saturating_sub(2 * secrets as u64);
        let slope = (excess as f64 / unit).clamp(0.2, 1.0);
        Self { slope, knee }
    }

    /// The cost of a part, but for a term whose sum is the same for every guess.
    pub fn of_part(self, size: u32) -> u64 {
        let excess = self.slope * f64::from(size) * (f64::from(size) / self.knee).ln_1p();
        u64::from(size.saturating_sub(1)) * GUESS + (excess * GUESS as f64) as u64
    }

    /// The guesses that `size` secrets are expected to take beyond `2 · size − 1`.
    pub fn excess(self, size: usize) -> f64 {
        let size = size.max(2) as f64;
        self.slope * size * ((size + self.knee) / (2.0 + self.knee)).ln()
    }
}

/// Ranks guesses by a [`Forecast`]. Costs are in units of [`GUESS`], and only their
/// differences on one set have a meaning.
pub(crate) struct Shortlister<'a> {
    board: &'a Board,
    packer: Packer,
    backend: Backend,
    cost: Cost,
    /// `None` if only candidates are guessed.
    all: Option<Families>,
    stop: LatchedStop<'a>,
}

/// One thread's memory.
pub(crate) struct ShortlistScratch {
    slices: Slices,
    listed: Families,
    scratch: BoundScratch,
    best: Best,
}

impl<'a> Shortlister<'a> {
    pub fn new(
        board: &'a Board,
        forecast: Forecast,
        candidates_only: bool,
        backend: Backend,
        stop: StopCondition<'a>,
    ) -> Self {
        Self {
            board,
            packer: Packer::new(board),
            backend,
            cost: Cost::of_forecast(forecast, board.length()),
            all: (!candidates_only).then(|| Families::all(board)),
            stop: LatchedStop::new(stop),
        }
    }

    pub fn scratch(&self) -> ShortlistScratch {
        ShortlistScratch {
            slices: Slices::new(self.packer, self.backend),
            listed: Families::new(self.packer),
            scratch: BoundScratch::new(self.backend, self.packer),
            best: Best::default(),
        }
    }

    /// The cheapest candidate of a small set, with its cost and the number of its parts.
    pub fn best_candidate(&self, set: &[Entry]) -> Option<(u64, Code, usize)> {
        (set.len() <= FEW).then(|| dispatch!(self.backend, _ => self.try_candidates(set)))
    }

    #[inline(always)]
    fn try_candidates(&self, set: &[Entry]) -> (u64, Code, usize) {
        let mut sizes = [0u8; Reply::COUNT.next_power_of_two()];
        let mut best = (u64::MAX, set[0].code, 0);
        for &guess in set {
            let mut replies = [0u8; FEW];
            for (reply, &secret) in replies.iter_mut().zip(set) {
                *reply = self.packer.score(secret, guess).index() as u8;
                sizes[usize::from(*reply) % sizes.len()] += 1;
            }
            let (mut cost, mut parts) = (0, 0);
            // Taking a size leaves 0, so each part is counted once.
            for &reply in &replies[..set.len()] {
                let size = std::mem::take(&mut sizes[usize::from(reply) % sizes.len()]);
                cost += self.cost.part(size.into());
                parts += usize::from(size > 0);
            }
            if cost < best.0 {
                best = (cost, guess.code, parts);
                if parts == set.len() {
                    break;
                }
            }
        }
        best
    }

    /// Up to `width` guesses for `set` that cost less than `cutoff`, cheapest first, with their
    /// costs. No two have the same partition, which leaves one of each orbit. `tried` holds the
    /// symbols of the clues. `None` if the search was stopped.
    pub fn list(
        &self,
        buffers: &mut ShortlistScratch,
        set: &[Entry],
        tried: u64,
        width: usize,
        cutoff: u64,
    ) -> Option<Vec<(u64, Code)>> {
        buffers.best.reset_shortlist(width, cutoff);
        let position = Position {
            length: self.packer.length,
            cost: &self.cost,
            guesses: match &self.all {
                Some(all) => all,
                None => buffers.listed.fill(set),
            },
            candidates: set,
            renamings: &[],
            symmetry: Symmetry::new(self.board, tried, symmetry::present(set)),
            candidates_tried: false,
            large: false,
            stop: &self.stop,
        };
        (buffers.scratch).search(&position, &mut buffers.slices, &mut buffers.best);
        let list = buffers.best.shortlist.iter();
        (self.stop.reason().is_none())
            .then(|| list.map(|&(cost, _, guess)| (cost, guess)).collect())
    }
}
