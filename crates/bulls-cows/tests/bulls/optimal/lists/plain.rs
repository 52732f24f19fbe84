//! The definitions of the optimum and of the best reply: every guess is tried on every set.

use std::collections::{BTreeMap, HashMap};

use bulls_cows::{Board, Candidates, Clue, Code, Reply, Tree};

/// What a game of so many guesses costs against a secret.
pub type Cost<'a> = &'a dyn Fn(Code, usize) -> u64;

/// Whether hard mode lets `guess` follow `clue`, by the letter of the rule.
fn complies(board: &Board, clue: Clue, guess: Code) -> bool {
    let letters = |text: String| text.chars().collect::<Vec<_>>();
    let (earlier, later) = (
        letters(board.spell(clue.guess())),
        letters(board.spell(guess)),
    );
    let colours = letters(clue.reply().to_string());
    (0..earlier.len()).all(|place| {
        let same = |&at: &usize| earlier[at] == earlier[place] && colours[at] != 'b';
        let shown = (0..earlier.len()).filter(same).count();
        let used = later.iter().filter(|&&letter| letter == earlier[place]);
        used.count() >= shown && (colours[place] != 'g' || later[place] == earlier[place])
    })
}

fn legal_after(board: &Board, clue: Clue, guesses: &[Code]) -> Vec<Code> {
    let legal = |&guess: &Code| !board.hard() || complies(board, clue, guess);
    guesses.iter().copied().filter(legal).collect()
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub candidates_only: bool,
    pub max_guesses: Option<usize>,
    pub opening: Option<Code>,
}

struct Plain<'a> {
    board: &'a Board,
    terms: Terms,
    cost: Cost<'a>,
    known: HashMap<(Vec<Code>, Vec<Code>, usize), Option<u64>>,
}

/// The guesses that are legal in this position.
pub fn legal(candidates: &Candidates) -> Vec<Code> {
    let (board, clues) = (candidates.board(), candidates.clues().iter());
    clues.fold(board.guesses().collect(), |guesses, &clue| {
        legal_after(board, clue, &guesses)
    })
}

/// The least cost of any strategy, if there is one.
pub fn least(candidates: &Candidates, terms: Terms, cost: Cost<'_>) -> Option<u64> {
    let mut plain = Plain {
        board: candidates.board(),
        terms,
        cost,
        known: HashMap::new(),
    };
    let (set, guesses) = (Vec::from_iter(candidates.iter()), legal(candidates));
    match terms.opening {
        Some(guess) => plain.after(&set, &guesses, candidates.clues().len() + 1, guess),
        None => plain.least(&set, &guesses, candidates.clues().len() + 1),
    }
}

impl Plain<'_> {
    fn least(&mut self, set: &[Code], guesses: &[Code], number: usize) -> Option<u64> {
        let key = (set.to_vec(), guesses.to_vec(), number);
        if let Some(&cost) = self.known.get(&key) {
            return cost;
        }
        let mut least = None;
        for &guess in guesses {
            let reply = |&secret: &Code| self.board.score(secret, guess).unwrap();
            // A guess that tells nothing would never end.
            let tells = set.iter().any(|secret| reply(secret) != reply(&set[0]));
            if set.contains(&guess) || (tells && !self.terms.candidates_only) {
                let cost = self.after(set, guesses, number, guess);
                least = least.into_iter().chain(cost).min();
            }
        }
        self.known.insert(key, least);
        least
    }

    fn after(&mut self, set: &[Code], guesses: &[Code], number: usize, guess: Code) -> Option<u64> {
        if self.terms.max_guesses.is_some_and(|most| number > most) {
            return None;
        }
        let mut parts = BTreeMap::<Reply, Vec<Code>>::new();
        for &secret in set {
            let reply = self.board.score(secret, guess).unwrap();
            parts.entry(reply).or_default().push(secret);
        }
        let cost = |(reply, part): (Reply, Vec<Code>)| {
            if part == [guess] {
                return Some((self.cost)(guess, number));
            }
            let guesses = legal_after(self.board, Clue::new(guess, reply), guesses);
            self.least(&part, &guesses, number + 1)
        };
        parts.into_iter().map(cost).sum()
    }
}

/// Plays every secret, checks each guess against the rules and the terms, and adds up the cost.
pub fn played(tree: &Tree, candidates: &Candidates, terms: Terms, cost: Cost<'_>) -> u64 {
    let board = candidates.board();
    let game = |secret: Code| {
        let (guesses, mut clues) = (tree.play(secret).unwrap(), candidates.clues().to_vec());
        assert!(terms.opening.is_none_or(|opening| opening == guesses[0]));
        for (turn, &guess) in guesses.iter().enumerate() {
            assert!(!board.hard() || clues.iter().all(|&clue| complies(board, clue, guess)));
            if terms.candidates_only && (turn > 0 || terms.opening.is_none()) {
                assert!(candidates.contains(guess));
                assert!(clues.iter().all(|&clue| board.admits(clue, guess)));
            }
            clues.push(Clue::new(guess, board.score(secret, guess).unwrap()));
        }
        assert!(terms.max_guesses.is_none_or(|most| clues.len() <= most));
        cost(secret, clues.len())
    };
    candidates.iter().map(game).sum()
}
