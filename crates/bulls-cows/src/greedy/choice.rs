//! What the solver reports.

use crate::rules::{Clue, Code, Learnt, Partition};

/// A guess, and how it splits the candidates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) guess: Code,
    pub(crate) partition: Partition,
    pub(crate) sample: Option<Sample>,
}

impl Choice {
    /// The guess.
    pub fn guess(&self) -> Code {
        self.guess
    }

    /// How it splits all the candidates. This is exact even if the guess came from a sample.
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// The sample in which the guess was found, if there were too many pairs to score them all.
    pub fn sample(&self) -> Option<Sample> {
        self.sample
    }
}

/// The part of a large position that was scored. A better guess may lie outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub(crate) guesses: usize,
    pub(crate) candidates: usize,
    pub(crate) seed: u64,
    pub(crate) is_timed: bool,
}

impl Sample {
    /// How many guesses were tried.
    pub fn guesses(self) -> usize {
        self.guesses
    }

    /// How many candidates each was scored against.
    pub fn candidates(self) -> usize {
        self.candidates
    }

    /// The seed that repeats the sample, unless it [`is_timed`](Self::is_timed).
    pub fn seed(self) -> u64 {
        self.seed
    }

    /// Whether the sample depends on the clock, under [`move_time`](crate::Solver::move_time).
    pub fn is_timed(self) -> bool {
        self.is_timed
    }
}

/// One move of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub(crate) choice: Choice,
    pub(crate) clue: Clue,
    pub(crate) learnt: Learnt,
}

impl Turn {
    /// The guess, and what was expected of it.
    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// The guess with its reply.
    pub fn clue(&self) -> Clue {
        self.clue
    }

    /// What the reply told.
    pub fn learnt(&self) -> Learnt {
        self.learnt
    }
}

/// How far a tree has grown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub(crate) solved: u64,
    pub(crate) secrets: u64,
}

impl Progress {
    /// The secrets whose games are complete.
    pub fn solved(&self) -> u64 {
        self.solved
    }

    /// The number of secrets.
    pub fn secrets(&self) -> u64 {
        self.secrets
    }
}
