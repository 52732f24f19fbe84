//! The secrets that are still possible.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use itertools::Either;

use super::halves::Halves;
use super::partition::entropy;
use super::scorer::GuessScorer;
use super::{Board, Clue, Code, Error, Partition};

/// The secrets that fit some clues. There is always at least one. Cloning is cheap.
#[derive(Clone, PartialEq, Eq, Hash)]
#[doc(alias("consistent", "eligible"))]
pub struct Candidates {
    board: Board,
    clues: Vec<Clue>,
    /// In order. `None` before the first clue, to avoid listing millions of codes.
    listed: Option<Arc<Vec<Code>>>,
}

impl Candidates {
    /// Every secret of the board.
    pub fn all(board: &Board) -> Self {
        Self {
            board: board.clone(),
            clues: Vec::new(),
            listed: None,
        }
    }

    /// The codes that fit all of `clues`.
    ///
    /// # Errors
    ///
    /// As [`with`](Self::with), for the first clue that fails.
    pub fn after(board: &Board, clues: impl IntoIterator<Item = Clue>) -> Result<Self, Error> {
        clues
            .into_iter()
            .try_fold(Self::all(board), |candidates, clue| candidates.with(clue))
    }

    /// Those of these candidates that also fit `clue`.
    ///
    /// # Errors
    ///
    /// [`Error::Contradiction`] if none does, and [`Error::ForeignCode`] or
    /// [`Error::ForeignReply`] if the clue is not of this board. Hard mode is not asked: a clue is
    /// true even if its guess was not [allowed](Self::check_guess).
    pub fn with(&self, clue: Clue) -> Result<Self, Error> {
        self.board.check_clue(clue)?;
        let mut codes = Vec::new();
        if let Some(list) = self.board.list() {
            let guess = list.index(clue.guess()).expect("it was checked");
            let (id, secrets) = (list.exact_id(clue.reply()), list.indices(self));
            let replies = secrets.iter().zip(list.scores(&secrets, guess));
            let fitting = replies.filter(|&(_, reply)| Some(reply) == id);
            codes.extend(fitting.map(|(&secret, _)| list.code(secret)));
        } else if let Some(listed) = &self.listed {
            codes = GuessScorer::new(clue.guess()).fitting(listed, clue.reply());
        } else {
            codes = Halves::new(&self.board, clue.guess()).fitting(clue.reply());
        }
        if codes.is_empty() {
            return Err(Error::Contradiction {
                number: self.clues.len() + 1,
                clue: self.board.spell_clue(clue),
            });
        }
        Ok(Self {
            board: self.board.clone(),
            clues: [&self.clues[..], &[clue]].concat(),
            listed: Some(Arc::new(codes)),
        })
    }

    /// The rules.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The clues so far, in the order in which they came.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// The number of candidates.
    #[expect(clippy::len_without_is_empty, reason = "there is always a candidate")]
    pub fn len(&self) -> usize {
        self.listed
            .as_ref()
            .map_or_else(|| self.board.code_count(), |codes| codes.len())
    }

    /// The sum of the candidates' [weights](Board::weight): their number, if all are equally likely.
    pub fn weight(&self) -> u64 {
        self.weights().map_or(self.len() as u64, Iterator::sum)
    }

    /// The weights in order, unless all secrets are equally likely.
    pub(crate) fn weights(&self) -> Option<impl Iterator<Item = u64>> {
        let list = self.board.list().filter(|list| list.is_weighted())?;
        Some(list.indices(self).into_iter().map(|s| list.weight(s)))
    }

    /// What is still unknown, after Hartley: log₂ of the number of candidates. With weights, it is
    /// the entropy of their chances.
    pub fn bits(&self) -> f64 {
        match self.weights() {
            Some(weights) => entropy(weights, self.weight()),
            None => (self.len() as f64).log2(),
        }
    }

    /// Whether `guess` may be played now.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] if it breaks the board's rules, and [`Error::HardMode`] if it ignores
    /// a clue that it must respect.
    pub fn check_guess(&self, guess: Code) -> Result<(), Error> {
        self.board.check_after(&self.clues, guess).map(drop)
    }

    /// Whether one of the clues was the winning guess.
    pub fn is_won(&self) -> bool {
        self.clues.iter().any(|clue| clue.is_win())
    }

    /// The candidates, in order.
    pub fn iter(&self) -> impl Iterator<Item = Code> + Clone {
        match &self.listed {
            Some(codes) => Either::Left(codes.iter().copied()),
            None => Either::Right(self.board.codes()),
        }
    }

    /// The first candidate.
    pub fn first(&self) -> Code {
        self.get(0).expect("there is always a candidate")
    }

    /// The candidate that has `index` candidates before it, or `None` past the last.
    pub fn get(&self, index: usize) -> Option<Code> {
        match &self.listed {
            Some(codes) => codes.get(index).copied(),
            None => self.board.code_at(index),
        }
    }

    /// Whether `code` can be the secret.
    pub fn contains(&self, code: Code) -> bool {
        let fits = |clue: &Clue| self.board.answer(code, clue.guess()) == clue.reply();
        self.board.contains(code) && self.clues.iter().all(fits)
    }

    /// The candidates as a sorted slice.
    pub(crate) fn codes(&self) -> Cow<'_, [Code]> {
        match &self.listed {
            Some(codes) => Cow::Borrowed(codes),
            None => self.board.codes().collect(),
        }
    }

    /// How `guess` would split the candidates.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] if the guess breaks this board's rules.
    pub fn partition(&self, guess: Code) -> Result<Partition, Error> {
        self.board.check(guess)?;
        if let Some(list) = self.board.list() {
            let guess = list.index(guess).expect("it was checked");
            return Ok(Partition::of_guess(list, &list.indices(self), guess));
        }
        let mut partition = Partition::empty(self.board.length());
        match &self.listed {
            Some(listed) => GuessScorer::new(guess).count(listed, partition.slots_mut()),
            None => Halves::new(&self.board, guess).count(partition.slots_mut()),
        }
        Ok(partition)
    }
}

impl fmt::Debug for Candidates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |&clue| self.board.spell_clue(clue);
        let clues: Vec<_> = self.clues.iter().map(spell).collect();
        f.debug_struct("Candidates")
            .field("board", &format_args!("{}", self.board))
            .field("clues", &clues)
            .field("len", &self.len())
            .finish()
    }
}
