//! A position as a person thinks of it.

use hashbrown::HashMap;

use crate::greedy::{Solver, Strategy};
use crate::kernel::{ones, sort_by_number};
use crate::rules::{Candidates, Code, Reply};

/// The structures of a position, each symbol's share in it, and its separator.
///
/// ```
/// use bulls_cows::game::Explanation;
/// use bulls_cows::{Board, Candidates};
///
/// let board = Board::bulls();
/// let candidates = Candidates::after(&board, [board.parse_clue("0123=22")?])?;
/// let explanation = Explanation::of(&candidates);
/// assert_eq!(explanation.structures()[0].symbols(), ['0', '1', '2', '3']);
/// assert_eq!(explanation.shares()[..5], [6, 6, 6, 6, 0]);
/// # Ok::<(), bulls_cows::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    structures: Vec<Structure>,
    shares: Vec<usize>,
    places: Vec<Vec<usize>>,
    separator: Option<Separator>,
}

/// The candidates that share one set of symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Structure {
    symbols: Vec<char>,
    size: usize,
    first: Code,
}

/// A guess to which every candidate gives a different reply. It need not be a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "discriminator")]
pub struct Separator {
    guess: Code,
    outcomes: Vec<(Reply, Code)>,
}

impl Explanation {
    /// Describes this position. Nothing is sampled, whatever its size.
    pub fn of(candidates: &Candidates) -> Self {
        let board = candidates.board();
        let mut places = vec![vec![0; board.symbols()]; board.length()];
        let mut shares = vec![0; board.symbols()];
        let mut structures = Vec::new();
        let mut add = |set: &mut dyn Iterator<Item = usize>, (first, size)| {
            let set = set.inspect(|&symbol| shares[symbol] += size);
            structures.push(Structure {
                symbols: set.map(|symbol| board.alphabet()[symbol]).collect(),
                size,
                first,
            });
        };
        if let Some(list) = board.list() {
            let mut sets = HashMap::new();
            for secret in list.indices(candidates) {
                let set = sets.entry(list.structure(secret));
                set.or_insert((list.code(secret), 0)).1 += 1;
                for (place, &letter) in places.iter_mut().zip(list.letters(secret)) {
                    place[usize::from(letter)] += 1;
                }
            }
            for (set, members) in sets {
                let later = set[1..].iter().take_while(|&&letter| letter != set[0]);
                add(
                    &mut set[..1].iter().chain(later).map(|&l| l.into()),
                    members,
                );
            }
        } else {
            let mut sets = HashMap::new();
            for code in candidates.iter() {
                sets.entry(code.symbol_set()).or_insert((code, 0)).1 += 1;
                for (place, symbol) in places.iter_mut().zip(code.symbols()) {
                    place[usize::from(symbol)] += 1;
                }
            }
            for (set, members) in sets {
                add(&mut ones(set).map(usize::from), members);
            }
        }
        // Largest first, and then by the first member. A board has at most 2²⁴ codes.
        sort_by_number(&mut structures, |structure| {
            let first = board.index_of(structure.first).unwrap_or(0);
            ((candidates.len() - structure.size) as u64) << 24 | first as u64
        });
        Self {
            structures,
            shares,
            places,
            separator: Separator::find(candidates),
        }
    }

    /// All structures, the largest first.
    pub fn structures(&self) -> &[Structure] {
        &self.structures
    }

    /// For each symbol of the alphabet, how many candidates hold it.
    pub fn shares(&self) -> &[usize] {
        &self.shares
    }

    /// For each place from the left, and each symbol, how many candidates hold it there.
    pub fn shares_by_place(&self) -> impl ExactSizeIterator<Item = &[usize]> + Clone {
        self.places.iter().map(Vec::as_slice)
    }

    /// The separator, if the board has one for this position. A candidate is preferred.
    pub fn separator(&self) -> Option<&Separator> {
        self.separator.as_ref()
    }
}

impl Structure {
    /// The symbols, each once, in the order of the alphabet, and as [`Board::alphabet`](crate::Board::alphabet)
    /// gives them.
    pub fn symbols(&self) -> &[char] {
        &self.symbols
    }

    /// The number of candidates.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The first of them.
    pub fn first(&self) -> Code {
        self.first
    }
}

impl Separator {
    fn find(candidates: &Candidates) -> Option<Self> {
        let board = candidates.board();
        board.replies().nth(candidates.len() - 1)?;
        // No guess has a smaller largest part than a separator, so minimax picks one if there is any.
        let solver = Solver::new().strategy(Strategy::Minimax);
        let best = solver.max_pairs(u64::MAX).choose(candidates).ok()?;
        if best.partition().largest() > 1 {
            return None;
        }
        let guess = best.guess();
        let mut outcomes: Vec<_> = candidates
            .iter()
            .map(|c| (board.answer(c, guess), c))
            .collect();
        sort_by_number(&mut outcomes, |(reply, _)| reply.ordinal());
        Some(Self { guess, outcomes })
    }

    /// The guess.
    pub fn guess(&self) -> Code {
        self.guess
    }

    /// The replies in order, each with the secret that it reveals.
    pub fn outcomes(&self) -> &[(Reply, Code)] {
        &self.outcomes
    }

    /// Whether the guess is itself a candidate.
    pub fn can_win(&self) -> bool {
        self.outcomes
            .iter()
            .any(|&(_, secret)| secret == self.guess)
    }
}
