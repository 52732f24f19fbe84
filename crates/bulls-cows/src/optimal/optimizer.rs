//! The entry type.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::support::Control;
use itertools::Itertools;

use super::{Outcome, Progress, lists, run};
use crate::kernel::Backend;
use crate::rules::{Candidates, Clue, Code, Error};
use crate::tree::{Node, Tree};

/// A search for the strategy with the least total number of guesses. It proves the optimum if it
/// has the time, and can be stopped at any moment for the best strategy so far.
///
/// The same options and candidates give the same strategy on any number of threads and with any
/// memory budget, unless the search is stopped.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("exact", "BranchAndBound"))]
pub struct Optimizer<'a> {
    aim: Aim<'a>,
    pub(super) candidates_only: bool,
    pub(super) max_guesses: Option<usize>,
    pub(super) opening: Option<Code>,
    pub(super) start: Option<&'a Tree>,
    pub(super) max_memory: usize,
    pub(super) backend: Backend,
    pub(super) control: Control<'a, Progress>,
}

#[derive(Clone, Copy, Debug)]
enum Aim<'a> {
    LeastTotal,
    BestReply(&'a Tree),
    Strongest,
}

impl Default for Optimizer<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Optimizer<'a> {
    /// The default of [`max_memory`](Self::max_memory): 512 MiB.
    pub const DEFAULT_MAX_MEMORY: usize = 512 << 20;

    /// A search that may guess any code, to any depth, for as long as it takes.
    pub fn new() -> Self {
        Self {
            aim: Aim::LeastTotal,
            candidates_only: false,
            max_guesses: None,
            opening: None,
            start: None,
            max_memory: Self::DEFAULT_MAX_MEMORY,
            backend: Backend::default(),
            control: Control::default(),
        }
    }

    /// Guesses only codes that can be the secret.
    pub fn candidates_only(mut self, candidates_only: bool) -> Self {
        self.candidates_only = candidates_only;
        self
    }

    /// Admits only strategies that win every game within `guesses`, the clues counted.
    pub fn max_guesses(mut self, guesses: usize) -> Self {
        self.max_guesses = Some(guesses);
        self
    }

    /// Admits only strategies whose first guess after the clues is `guess`, even if that is no
    /// candidate. The verdict and the lower bound then speak of those strategies alone.
    pub fn opening(mut self, guess: Code) -> Self {
        self.opening = Some(guess);
        self
    }

    /// Starts from `tree`, such as the result of a search that was stopped, and never ends worse.
    ///
    /// A tree that is deeper than [`max_guesses`](Self::max_guesses) is no result, but the search
    /// tries to mend it.
    #[doc(alias("resume", "warm_start"))]
    pub fn start(mut self, tree: &'a Tree) -> Self {
        self.start = Some(tree);
        self
    }

    /// Seeks the best [score](crate::duel::Duel::score) in a duel with `opponent`, in place of the
    /// least total. The other options bind the reply, and not the opponent.
    #[doc(alias("best_reply", "best_response"))]
    pub fn against(mut self, opponent: &'a Tree) -> Self {
        self.aim = Aim::BestReply(opponent);
        self
    }

    /// Seeks a strategy against which no other scores over 1/2 in a [duel](crate::duel), in place of
    /// the least total. The other options bind both sides. Not every game has one: see
    /// [`Verdict::NoneFound`](super::Verdict::NoneFound).
    #[doc(alias("duel", "equilibrium"))]
    pub fn strongest(mut self) -> Self {
        self.aim = Aim::Strongest;
        self
    }

    /// The budget for the tables of replies and of solved sets. Less only makes the search slower.
    ///
    /// The lists of codes and the strategy itself come on top, and grow with the number of codes.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = bytes;
        self
    }

    /// Runs on these vector instructions, not on the fastest. The result is the same.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Stops after `limit`, with the best strategy so far.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.control.time_limit = Some(limit);
        self
    }

    /// Stops once `flag` is set, with the best strategy so far.
    pub fn cancel_on(mut self, flag: &'a AtomicBool) -> Self {
        self.control.cancel = Some(flag);
        self
    }

    /// Calls `listener` at the start, and whenever one of the two bounds moves.
    pub fn on_progress(mut self, listener: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.control.on_progress(listener);
        self
    }

    /// Searches for the best strategy against `candidates`, each as likely as its
    /// [weight](crate::Board::weight) makes it.
    ///
    /// # Errors
    ///
    /// [`Error::AlreadyWon`] if the clues hold the winning guess, [`Error::ForeignCode`] if the
    /// opening breaks the board's rules, and [`Error::UnfitStart`] if the tree to start from has
    /// another board, other clues, another opening, or a guess that `candidates_only` forbids.
    /// In hard mode the opening must heed the clues. An opponent must play the same game, or it is
    /// [`Error::DifferentBoards`]. Duels and the games that are not classic have the limits
    /// [`Error::TooManyGuesses`] and [`Error::TooDeep`].
    /// Being stopped is no error: see [`Outcome::verdict`].
    pub fn search(&self, candidates: &Candidates) -> Result<Outcome, Error> {
        if candidates.is_won() {
            return Err(Error::AlreadyWon);
        }
        if let Some(opening) = self.opening {
            candidates
                .board()
                .check_after(candidates.clues(), opening)?;
        }
        if let Some(reason) = self.start.and_then(|tree| self.why_unfit(tree, candidates)) {
            return Err(Error::UnfitStart { reason });
        }
        match self.aim {
            Aim::LeastTotal if candidates.board().is_classic() => Ok(run::search(self, candidates)),
            Aim::LeastTotal => lists::least_total(self, candidates),
            Aim::BestReply(opponent) => lists::best_reply(self, candidates, opponent),
            Aim::Strongest => lists::strongest(self, candidates),
        }
    }

    pub(super) fn why_unfit(&self, tree: &Tree, candidates: &Candidates) -> Option<String> {
        fn misses(node: Node<'_>) -> Option<Code> {
            let below = || node.children().find_map(|(_, child)| misses(child));
            (!node.can_win()).then(|| node.guess()).or_else(below)
        }
        let (board, root) = (candidates.board(), tree.root());
        let spell = |clues: &[Clue]| match clues {
            [] => "no clues".to_owned(),
            _ => clues.iter().map(|&clue| board.spell_clue(clue)).join(" "),
        };
        if tree.board() != board {
            return Some(format!("its board is {}, not {board}", tree.board()));
        }
        if tree.clues() != candidates.clues() {
            let (own, given) = (spell(tree.clues()), spell(candidates.clues()));
            return Some(format!("it follows {own}, and the search follows {given}"));
        }
        if let Some(opening) = self.opening.filter(|&opening| opening != root.guess()) {
            let (own, given) = (board.spell(root.guess()), board.spell(opening));
            return Some(format!("it opens with {own}, not {given}"));
        }
        let miss = match self.opening {
            _ if !self.candidates_only => None,
            Some(_) => root.children().find_map(|(_, child)| misses(child)),
            None => misses(root),
        };
        miss.map(|guess| format!("it guesses {} where that cannot win", board.spell(guess)))
    }
}
