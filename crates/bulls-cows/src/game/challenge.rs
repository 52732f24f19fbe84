//! A secret for a person to break.

use fsm_core::{Automaton, Runner};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::Error;
use crate::greedy::{Choice, Solver, Strategy, TOLERANCE};
use crate::rules::{Breaker, Candidates, Clue, Code, Learnt, Partition, Reply};

/// Keeps a secret, replies to guesses, and afterwards says how good each was.
///
/// ```
/// use bulls_cows::game::Challenge;
/// use bulls_cows::{Board, Candidates, Solver};
///
/// let board = Board::bulls();
/// let mut game = Challenge::new(&Candidates::all(&board), board.parse_code("4719")?)?;
/// for guess in ["0123", "0132", "4719"] {
///     game.guess(board.parse_code(guess)?)?;
/// }
/// let second = &game.review(&Solver::new())?[1];
/// assert_eq!(board.spell(second.best().guess()), "1456");
/// assert_eq!(format!("{:.2} bits", second.shortfall()), "2.21 bits");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Challenge {
    secret: Code,
    start: Candidates,
    candidates: Candidates,
}

pub(super) fn check_secret(candidates: &Candidates, secret: Code) -> Result<(), Error> {
    let board = candidates.board();
    if candidates.contains(board.check_secret(secret)?) {
        return Ok(());
    }
    let secret = board.spell(secret);
    Err(Error::NotACandidate { secret })
}

impl Challenge {
    /// A game that starts at this position, with this secret.
    ///
    /// # Errors
    ///
    /// If the secret is not one of the candidates.
    pub fn new(candidates: &Candidates, secret: Code) -> Result<Self, Error> {
        check_secret(candidates, secret)?;
        Ok(Self {
            secret,
            start: candidates.clone(),
            candidates: candidates.clone(),
        })
    }

    /// A game whose secret is drawn from the candidates: evenly, or by their weights.
    pub fn random(candidates: &Candidates, seed: u64) -> Self {
        let mut random = Pcg64::seed_from_u64(seed);
        let index = match candidates.weights() {
            None => random.random_range(0..candidates.len() as u32) as usize,
            Some(weights) => {
                let rest = random.random_range(0..candidates.weight());
                let passed = weights.scan(rest, |rest, weight| {
                    rest.checked_sub(weight).map(|left| *rest = left)
                });
                passed.count()
            }
        };
        let secret = candidates.get(index).expect("it is in range");
        Self::new(candidates, secret).expect("it is a candidate")
    }

    /// The secret.
    pub fn secret(&self) -> Code {
        self.secret
    }

    /// What the player can know: the secrets that fit the replies so far.
    pub fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// The player's moves. Clues that were given at the start are not among them.
    pub fn moves(&self) -> &[Clue] {
        &self.candidates.clues()[self.start.clues().len()..]
    }

    /// Whether the secret has been guessed.
    pub fn is_won(&self) -> bool {
        self.candidates.is_won()
    }

    /// Replies to a guess.
    ///
    /// # Errors
    ///
    /// If the guess breaks the board's rules or hard mode, or the game is won.
    pub fn guess(&mut self, guess: Code) -> Result<Reply, Error> {
        if self.is_won() {
            return Err(crate::rules::Error::AlreadyWon.into());
        }
        self.candidates.check_guess(guess)?;
        let reply = self.start.board().answer(self.secret, guess);
        let breaker = Breaker::new(self.start.board());
        breaker.step(&mut self.candidates, &Clue::new(guess, reply), &mut ())?;
        Ok(reply)
    }

    /// Sets each of the player's moves beside the guess with the most bits.
    ///
    /// Only the seed, the back end and the [`max_pairs`](Solver::max_pairs) of `solver` are used.
    ///
    /// # Errors
    ///
    /// As [`Solver::choose`].
    pub fn review(&self, solver: &Solver) -> Result<Vec<Review>, Error> {
        let entropy = solver
            .clone()
            .strategy(Strategy::Entropy)
            .candidates_only(false)
            .without_opening();
        let mut game = Runner::from_state(Breaker::new(self.start.board()), self.start.clone());
        let mut reviews = Vec::new();
        for &clue in self.moves() {
            let partition = game.state().partition(clue.guess())?;
            let mut best = entropy.choose(game.state())?;
            // The player's guess counts as the best if it is as good. It can beat one from a sample.
            let lead = partition.bits() - best.partition.bits();
            let wins_as_well = partition.can_win() || !best.partition.can_win();
            if lead > TOLERANCE || (lead >= -TOLERANCE && wins_as_well) {
                (best.guess, best.partition) = (clue.guess(), partition.clone());
            }
            let mut learnt = None;
            game.step(&clue, &mut learnt)?;
            reviews.extend(learnt.map(|learnt| Review {
                clue,
                partition,
                learnt,
                best,
            }));
        }
        Ok(reviews)
    }
}

/// One move of a [`Challenge`], beside the best one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    clue: Clue,
    partition: Partition,
    learnt: Learnt,
    best: Choice,
}

impl Review {
    /// The guess and its reply.
    pub fn clue(&self) -> Clue {
        self.clue
    }

    /// How the guess split the candidates. Its bits are the skill of the move.
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// What the reply told, luck included.
    pub fn learnt(&self) -> Learnt {
        self.learnt
    }

    /// The guess with the most bits: the player's own, if none was better.
    pub fn best(&self) -> &Choice {
        &self.best
    }

    /// How many more bits the best guess would have brought on average.
    pub fn shortfall(&self) -> f64 {
        (self.best.partition.bits() - self.partition.bits()).max(0.0)
    }
}
