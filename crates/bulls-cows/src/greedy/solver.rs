//! The entry type: one move, a ranking, one game, or every game.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::Runner;
use fsm_core::support::Control;

use super::list::ListSolver;
use super::options::Options;
use super::search::Greedy;
use super::{Choice, Progress, Strategy, Turn};
use crate::kernel::Backend;
use crate::rules::{Board, Breaker, Candidates, Clue, Code, Error, Partition};
use crate::tree::Tree;

/// Picks guesses: for one move, for one game, or for every secret at once.
///
/// It holds only options, so one solver serves any board. `'a` is what its closures and its cancel
/// flag borrow. The [crate's first page](crate) has an example.
#[derive(Clone)]
#[must_use]
#[doc(alias("greedy", "heuristic"))]
pub struct Solver<'a> {
    options: Options<'a>,
    control: Control<'a, Progress>,
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Solver<'a> {
    /// The default of [`max_pairs`](Self::max_pairs).
    pub const DEFAULT_MAX_PAIRS: u64 = 1 << 31;

    /// A [`rank`](Self::rank)ing ends early once its partitions have this many parts in all, which
    /// take 256 MiB. Only words, and replies that are not by counts, are held to it.
    pub const MAX_RANKED_PARTS: usize = 1 << 24;

    /// A solver that plays [`Strategy::Entropy`] and may guess any code.
    pub fn new() -> Self {
        let options = Options {
            strategy: Strategy::Entropy,
            measure: None,
            candidates_only: false,
            opening: None,
            backend: Backend::default(),
            seed: 0,
            max_pairs: Self::DEFAULT_MAX_PAIRS,
            move_time: None,
        };
        Self {
            options,
            control: Control::default(),
        }
    }

    /// Plays a built-in strategy, in place of any earlier strategy or measure.
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.options.strategy = strategy;
        self.options.measure = None;
        self
    }

    /// Plays the guess whose partition has the highest `merit`, in place of any earlier strategy.
    ///
    /// Ties are broken as [`Strategy`] says, and merits within 10⁻⁹ of the best are equal. NaN
    /// is the lowest merit. A guess that can neither win nor split the candidates is never
    /// played, so every game ends. Equal partitions must get equal merits. With one or two
    /// candidates left, the first is played and `merit` is not asked.
    ///
    /// ```
    /// use bulls_cows::{Board, Candidates, Solver};
    ///
    /// // Entropy, with a bonus for the chance to win at once.
    /// let solver = Solver::new()
    ///     .measure(|split| split.bits() + f64::from(split.can_win()) / split.total() as f64);
    /// let tree = solver.tree(&Candidates::all(&Board::mastermind()))?;
    /// assert!(tree.total() < Solver::new().tree(&Candidates::all(&Board::mastermind()))?.total());
    /// # Ok::<(), bulls_cows::Error>(())
    /// ```
    #[doc(alias("heuristic", "objective"))]
    pub fn measure(mut self, merit: impl Fn(&Partition) -> f64 + Send + Sync + 'a) -> Self {
        self.options.strategy = Strategy::Entropy;
        self.options.measure = Some(Arc::new(merit));
        self
    }

    /// Guesses only codes that can be the secret.
    pub fn candidates_only(mut self, candidates_only: bool) -> Self {
        self.options.candidates_only = candidates_only;
        self
    }

    /// Fixes the first guess of a game, and the root of a [`tree`](Self::tree), even after clues.
    pub fn opening(mut self, guess: Code) -> Self {
        self.options.opening = Some(guess);
        self
    }

    /// Pins the vector instructions. This changes the speed and nothing else.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.options.backend = backend;
        self
    }

    /// The seed of the samples that [`max_pairs`](Self::max_pairs) may call for: 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// How many pairs of a guess and a candidate may be scored to find one move. Fewer than 64
    /// count as 64.
    ///
    /// A move that needs more works on a seeded [`Sample`](crate::Sample), and says so. So does one
    /// with more than 2²¹ candidates, to save memory. A tree is never sampled.
    pub fn max_pairs(mut self, pairs: u64) -> Self {
        self.options.max_pairs = pairs.max(64);
        self
    }

    /// Bounds the time of one move or ranking, with all its set-up. It leaves time to apply the
    /// reply with [`Candidates::with`].
    ///
    /// A move whose search fits is the same as without a limit. Any other is the best of a
    /// [`Sample`](crate::Sample) whose size depends on the clock, so its seed need not repeat it, and
    /// such a ranking may be shorter than was asked. However short the limit, the partition is exact,
    /// which takes a few nanoseconds for each candidate. A tree takes no notice of the limit.
    #[doc(alias("deadline", "think_time"))]
    pub fn move_time(mut self, limit: Duration) -> Self {
        self.options.move_time = Some(limit);
        self
    }

    /// Gives up a [`tree`](Self::tree) that takes longer than this.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Gives up a [`tree`](Self::tree) once `flag` is set.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `listener` now and then while a [`tree`](Self::tree) grows, from any thread.
    pub fn on_progress(mut self, listener: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(listener);
        self
    }

    /// Undoes [`opening`](Self::opening).
    pub(crate) fn without_opening(mut self) -> Self {
        self.options.opening = None;
        self
    }

    /// The search for a board that lists its guesses. All others go to [`Greedy`].
    fn on_list<'s>(&'s self, board: &'s Board) -> Option<ListSolver<'s>> {
        Some(ListSolver::new(&self.options, board.list()?))
    }

    /// The guess to make now.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] if the opening breaks the board's rules.
    pub fn choose(&self, candidates: &Candidates) -> Result<Choice, Error> {
        if let Some(search) = self.on_list(candidates.board()) {
            return search.choose(candidates);
        }
        Greedy::new(&self.options, candidates.board()).choose(candidates)
    }

    /// The `top` best guesses of those that the strategy looks at, best first.
    ///
    /// The opening plays no part. Pass `usize::MAX` for them all. A ranking from a
    /// [`Sample`](crate::Sample) lists no more guesses than [`max_pairs`](Self::max_pairs) can
    /// score against all the candidates. See also [`MAX_RANKED_PARTS`](Self::MAX_RANKED_PARTS).
    pub fn rank(&self, candidates: &Candidates, top: usize) -> Vec<Choice> {
        if let Some(search) = self.on_list(candidates.board()) {
            return search.rank(candidates, top);
        }
        Greedy::new(&self.options, candidates.board()).rank(candidates, top)
    }

    /// Just these guesses, best first and once each, scored against every candidate.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] if one breaks the board's rules, and [`Error::HardMode`] if one may
    /// not follow the clues.
    pub fn rank_among(
        &self,
        candidates: &Candidates,
        guesses: impl IntoIterator<Item = Code>,
    ) -> Result<Vec<Choice>, Error> {
        let board = candidates.board();
        let guesses: Result<Vec<_>, _> = guesses
            .into_iter()
            .map(|guess| board.check_after(candidates.clues(), guess))
            .collect();
        if let Some(search) = self.on_list(board) {
            return Ok(search.rank_among(candidates, &guesses?));
        }
        Ok(Greedy::new(&self.options, board).rank_among(candidates, &guesses?, None))
    }

    /// Gives `visit` the partition of every guess that may be played, in no promised order.
    ///
    /// This is the bare kernel, on one thread: every pair is scored, whatever the strategy and
    /// [`max_pairs`](Self::max_pairs).
    pub fn for_each_partition(
        &self,
        candidates: &Candidates,
        mut visit: impl FnMut(Code, &Partition),
    ) {
        if let Some(search) = self.on_list(candidates.board()) {
            return search.for_each_partition(candidates, &mut visit);
        }
        Greedy::new(&self.options, candidates.board()).for_each_partition(candidates, &mut visit);
    }

    /// Plays one game against `secret`, by running a [`Breaker`]. The last turn wins.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] if the secret or the opening breaks the board's rules, and
    /// [`Error::NotASecret`] if the secret may only be guessed.
    pub fn solve(&self, board: &Board, secret: Code) -> Result<Vec<Turn>, Error> {
        board.check_secret(secret)?;
        let search = Greedy::new(&self.options, board);
        let mut turns = Vec::new();
        let mut breaker = Runner::new(Breaker::new(board), &mut |_| {});
        while !breaker.is_final() {
            let choice = match self.on_list(board) {
                Some(search) => search.choose(breaker.state())?,
                None => search.choose(breaker.state())?,
            };
            let clue = Clue::new(choice.guess, board.answer(secret, choice.guess));
            breaker.step(&clue, &mut |learnt| {
                turns.push(Turn {
                    choice: choice.clone(),
                    clue,
                    learnt,
                })
            })?;
        }
        Ok(turns)
    }

    /// Plays every one of `candidates`, and gives the whole strategy.
    ///
    /// # Errors
    ///
    /// [`Error::AlreadyWon`] if the clues hold the winning guess, [`Error::ForeignCode`] if the
    /// opening breaks the board's rules, [`Error::HardMode`] if it may not follow the clues, and
    /// [`Error::Stopped`] at the time limit or on cancellation.
    pub fn tree(&self, candidates: &Candidates) -> Result<Tree, Error> {
        if candidates.is_won() {
            return Err(Error::AlreadyWon);
        }
        if let Some(search) = self.on_list(candidates.board()) {
            return search.tree(candidates, &self.control);
        }
        Greedy::new(&self.options, candidates.board()).tree(candidates, &self.control)
    }
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let strategy = if self.options.measure.is_some() {
            "a measure"
        } else {
            self.options.strategy.name()
        };
        f.debug_struct("Solver")
            .field("strategy", &strategy)
            .field("candidates_only", &self.options.candidates_only)
            .field("opening", &self.options.opening)
            .field("backend", &self.options.backend)
            .field("seed", &self.options.seed)
            .field("max_pairs", &self.options.max_pairs)
            .field("move_time", &self.options.move_time)
            .field("time_limit", &self.control.time_limit)
            .finish_non_exhaustive()
    }
}
