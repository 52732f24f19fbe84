//! The code breaker as an automaton.

use fsm_core::{Automaton, Sink};

use super::{Board, Candidates, Clue, Error};

/// What a code breaker knows, as an [`Automaton`].
///
/// Its state is the [`Candidates`], an event is a [`Clue`], and each step emits what was
/// [`Learnt`]. A contradiction is rejected. The state is final once the secret has been guessed.
///
/// ```
/// use bulls_cows::{Board, Breaker};
/// use fsm_core::Runner;
///
/// let board = Board::bulls();
/// let mut game = Runner::new(Breaker::new(&board), &mut ());
/// let mut learnt = Vec::new();
/// game.step(&board.parse_clue("0123=00")?, &mut learnt)?;
/// assert_eq!((learnt[0].before(), learnt[0].after()), (5040, 360));
///
/// // That would leave only two digits for four places.
/// assert!(game.step(&board.parse_clue("4567=00")?, &mut learnt).is_err());
/// assert_eq!(game.state().len(), 360);
/// # Ok::<(), bulls_cows::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breaker {
    board: Board,
}

impl Breaker {
    /// A code breaker for this board.
    pub fn new(board: &Board) -> Self {
        Self {
            board: board.clone(),
        }
    }

    /// The rules.
    pub fn board(&self) -> &Board {
        &self.board
    }
}

impl Automaton for Breaker {
    type State = Candidates;
    type Event<'e> = Clue;
    type Output = Learnt;
    type Rejection = Error;

    fn initial(&self, _: &mut impl Sink<Learnt>) -> Candidates {
        Candidates::all(&self.board)
    }

    fn step(
        &self,
        candidates: &mut Candidates,
        clue: &Clue,
        out: &mut impl Sink<Learnt>,
    ) -> Result<(), Error> {
        let (before, weight) = (candidates.len(), candidates.weight());
        *candidates = candidates.with(*clue)?;
        out.emit(Learnt {
            before,
            after: candidates.len(),
            weights: (weight, candidates.weight()),
        });
        Ok(())
    }

    fn is_final(&self, candidates: &Candidates) -> bool {
        candidates.is_won()
    }
}

/// What one clue told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias("InformationGain", "Learned"))]
pub struct Learnt {
    before: usize,
    after: usize,
    /// Before and after.
    weights: (u64, u64),
}

impl Learnt {
    /// The number of candidates before the clue.
    pub fn before(self) -> usize {
        self.before
    }

    /// The number of candidates after it.
    pub fn after(self) -> usize {
        self.after
    }

    /// The information gained: log₂(before / after). With weights, their sums stand for the numbers.
    pub fn bits(self) -> f64 {
        (self.weights.0 as f64 / self.weights.1 as f64).log2()
    }
}
