//! The definition of the cost: every guess is tried on every set, with no bound and no symmetry.

use std::collections::{BTreeMap, HashMap};

use super::{Board, Code, NEVER, Reply, UNLIMITED};

/// Sets are bit masks over at most 128 secrets.
pub struct Plain {
    /// For each guess: the secret that it is, if any, and its other parts.
    guesses: Vec<(u128, Vec<u128>)>,
    candidates_only: bool,
    known: HashMap<(u128, u32), u64>,
    pub all_secrets: u128,
}

impl Plain {
    pub fn new(board: &Board, secrets: &[Code], candidates_only: bool) -> Self {
        let split = |guess| {
            let mut parts = BTreeMap::<Reply, u128>::new();
            for (number, secret) in secrets.iter().enumerate() {
                *parts.entry(secret.score(guess)).or_default() |= 1 << number;
            }
            let won = parts.remove(&board.winning_reply()).unwrap_or(0);
            (won, parts.into_values().collect())
        };
        Self {
            guesses: board.codes().map(split).collect(),
            candidates_only,
            known: HashMap::new(),
            all_secrets: u128::MAX >> (128 - secrets.len()),
        }
    }

    pub fn cost(&mut self, set: u128, guesses: u32) -> u64 {
        if set == 0 {
            return 0;
        }
        if guesses == 0 {
            return NEVER;
        }
        if let Some(&cost) = self.known.get(&(set, guesses)) {
            return cost;
        }
        let costs = (0..self.guesses.len()).map(|guess| self.cost_after(set, guess, guesses));
        let cost = costs.min().unwrap();
        self.known.insert((set, guesses), cost);
        cost
    }

    /// The cost of opening with the board's code number `guess`.
    pub fn cost_after(&mut self, set: u128, guess: usize, guesses: u32) -> u64 {
        if self.candidates_only && self.guesses[guess].0 & set == 0 {
            return NEVER;
        }
        let left = guesses - u32::from(guesses != UNLIMITED);
        let mut cost = u64::from(set.count_ones());
        for reply in 0..self.guesses[guess].1.len() {
            let part = self.guesses[guess].1[reply] & set;
            // A guess that tells nothing would never end.
            cost += if part == set {
                NEVER
            } else {
                self.cost(part, left)
            };
        }
        cost.min(NEVER)
    }
}
