//! Help in a real game.

use fsm_core::Automaton;

use super::{Conflict, Error};
use crate::greedy::{Choice, Solver, Turn};
use crate::rules::{Board, Breaker, Candidates, Clue, Code, Learnt, Replies, Reply};
use crate::tree::{Node, Tree};

/// Keeps the record of a game against someone else's secret, and suggests guesses.
///
/// Any guess may be played, not only the suggested one. Replies that contradict each other do not
/// end the game: the assistant holds a [`conflict`](Self::conflict) until a reply is
/// [corrected](Self::correct), the move is [undone](Self::undo), or another is
/// [entered](Self::enter) in its place. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Assistant<'a> {
    solver: Solver<'a>,
    tree: Option<&'a Tree>,
    /// The secrets that fit the longest consistent prefix of the clues.
    candidates: Candidates,
    conflict: Option<Conflict>,
}

impl<'a> Assistant<'a> {
    /// Joins a game at this position, and suggests by entropy.
    pub fn new(candidates: &Candidates) -> Self {
        Self {
            solver: Solver::new(),
            tree: None,
            candidates: candidates.clone(),
            conflict: None,
        }
    }

    /// Suggests what `solver` chooses.
    #[must_use]
    pub fn solver(mut self, solver: Solver<'a>) -> Self {
        self.solver = solver;
        self
    }

    /// Suggests the guesses of `tree` while the game stays in it, and the solver's otherwise.
    ///
    /// # Errors
    ///
    /// [`Error::OtherBoard`] if the tree was made for other rules.
    pub fn follow(mut self, tree: &'a Tree) -> Result<Self, Error> {
        if tree.board() != self.board() {
            return Err(Error::OtherBoard {
                strategy: tree.board().clone(),
                game: self.board().clone(),
            });
        }
        self.tree = Some(tree);
        Ok(self)
    }

    /// The rules.
    pub fn board(&self) -> &Board {
        self.candidates.board()
    }

    /// The secrets that are still possible. The [disputed](Self::disputed) clues are left out.
    pub fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// All moves so far, the disputed ones included.
    pub fn clues(&self) -> &[Clue] {
        self.conflict
            .as_ref()
            .map_or(self.candidates.clues(), Conflict::clues)
    }

    /// The moves from the first one that contradicts those before it.
    pub fn disputed(&self) -> &[Clue] {
        &self.clues()[self.candidates.clues().len()..]
    }

    /// Why the replies contradict each other, if they do.
    pub fn conflict(&self) -> Option<&Conflict> {
        self.conflict.as_ref()
    }

    /// Where the game stands in the tree that is [followed](Self::follow), unless it has left it.
    pub fn node(&self) -> Option<Node<'a>> {
        let tree = self.tree?;
        let played = self.candidates.clues().strip_prefix(tree.clues())?;
        played.iter().try_fold(tree.root(), |node, clue| {
            (node.guess() == clue.guess()).then(|| node.next(clue.reply()))?
        })
    }

    /// The guess to make now.
    ///
    /// # Errors
    ///
    /// If the solver's opening breaks the board's rules.
    pub fn suggest(&self) -> Result<Choice, Error> {
        match self.node() {
            Some(node) => Ok(Choice {
                guess: node.guess(),
                partition: self.candidates.partition(node.guess())?,
                sample: None,
            }),
            None => Ok(self.solver.choose(&self.candidates)?),
        }
    }

    /// Records a move, in place of any that are [disputed](Self::disputed).
    ///
    /// Gives what it told, or `None` if it has raised a [`conflict`](Self::conflict).
    ///
    /// # Errors
    ///
    /// If the guess breaks the board's rules or hard mode, the game is won, or it has
    /// [`Conflict::MAX_CLUES`] moves already.
    pub fn enter(&mut self, clue: Clue) -> Result<Option<Learnt>, Error> {
        let agreed = self.candidates.clues();
        if self.candidates.is_won() {
            return Err(crate::rules::Error::AlreadyWon.into());
        }
        if agreed.len() >= Conflict::MAX_CLUES {
            let clues = agreed.len() + 1;
            return Err(Error::TooManyClues { clues });
        }
        self.candidates.check_guess(clue.guess())?;
        let clues = [agreed, &[clue]].concat();
        let mut learnt = None;
        self.conflict = match self.step(clue, &mut learnt) {
            Ok(()) => None,
            Err(_) => Conflict::find(self.board(), &clues)?,
        };
        Ok(learnt)
    }

    fn step(&mut self, clue: Clue, learnt: &mut Option<Learnt>) -> Result<(), crate::rules::Error> {
        Breaker::new(self.board()).step(&mut self.candidates, &clue, learnt)
    }

    /// Changes the reply of the move at `index`, counted from 0. This can end a
    /// [`conflict`](Self::conflict), or raise one.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchMove`], or if the board has no such reply.
    pub fn correct(&mut self, index: usize, reply: Reply) -> Result<(), Error> {
        if reply.kind() == Replies::Counts {
            self.board().reply(reply.bulls(), reply.cows())?;
        }
        let mut clues = self.clues().to_vec();
        let moves = clues.len();
        let clue = clues.get_mut(index).ok_or(Error::NoSuchMove { moves })?;
        *clue = self.board().check_clue(Clue::new(clue.guess(), reply))?;
        self.resume(&clues)
    }

    /// Takes back the last move, and gives it.
    pub fn undo(&mut self) -> Option<Clue> {
        let mut clues = self.clues().to_vec();
        let last = clues.pop()?;
        self.resume(&clues).expect("these clues were taken before");
        Some(last)
    }

    /// Puts `clues` in the place of all moves so far. They may contradict each other.
    ///
    /// # Errors
    ///
    /// If a guess breaks the board's rules, or more than [`Conflict::MAX_CLUES`] clues conflict.
    pub fn resume(&mut self, clues: &[Clue]) -> Result<(), Error> {
        // Earlier positions are not kept: on a large board each can take tens of megabytes.
        let (mut candidates, mut conflict) = (Candidates::all(self.board()), None);
        for &clue in clues {
            let Ok(left) = candidates.with(clue) else {
                conflict = Conflict::find(self.board(), clues)?;
                break;
            };
            candidates = left;
        }
        (self.candidates, self.conflict) = (candidates, conflict);
        Ok(())
    }

    /// How the game would go on against `secret` if every suggestion were played.
    ///
    /// # Errors
    ///
    /// [`Error::NotACandidate`] if the secret does not fit the clues, or as
    /// [`suggest`](Self::suggest).
    pub fn solve(&self, secret: Code) -> Result<Vec<Turn>, Error> {
        super::challenge::check_secret(&self.candidates, secret)?;
        let (mut game, mut turns) = (self.clone(), Vec::new());
        while !game.candidates.is_won() {
            let choice = game.suggest()?;
            let clue = Clue::new(choice.guess(), self.board().answer(secret, choice.guess()));
            let mut learnt = None;
            game.step(clue, &mut learnt)?;
            turns.extend(learnt.map(|learnt| Turn {
                choice,
                clue,
                learnt,
            }));
        }
        Ok(turns)
    }
}
