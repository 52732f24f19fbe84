//! The games as they are defined, on text and one pair at a time. It shares no code with the crate.

use std::collections::{BTreeMap, BTreeSet};

use bulls_cows::{Node, Replies, Strategy, Tree};

/// Its letters.
pub type Word = Vec<String>;

/// A guess, by its index, with its reply.
pub type Move = (usize, String);

/// A reply rule with few replies, of which some guesses get only one.
pub fn custom_rule(secret: &str, guess: &str) -> u16 {
    let sum = |word: &str| word.bytes().map(u16::from).sum::<u16>();
    300 * u16::from(secret < guess) + sum(secret) % (1 + sum(guess) % 4)
}

fn colours(secret: &Word, guess: &Word) -> String {
    let misses = (0..secret.len()).filter(|&at| secret[at] != guess[at]);
    let mut unused: Vec<&String> = misses.map(|at| &secret[at]).collect();
    let colour = |at: usize| {
        if secret[at] == guess[at] {
            return 'g';
        }
        let found = unused.iter().position(|&letter| *letter == guess[at]);
        found.map(|at| unused.remove(at)).map_or('b', |_| 'y')
    };
    (0..guess.len()).map(colour).collect()
}

#[derive(Clone, Debug)]
pub struct Game {
    /// In order, each with its weight, or with 0 if it is no secret.
    pub guesses: Vec<(Word, u64)>,
    pub replies: Replies,
    pub hard: bool,
}

impl Game {
    pub fn spell(&self, guess: usize) -> String {
        self.guesses[guess].0.concat()
    }

    pub fn secrets(&self) -> Vec<usize> {
        Vec::from_iter((0..self.guesses.len()).filter(|&at| self.guesses[at].1 > 0))
    }

    pub fn reply(&self, secret: usize, guess: usize) -> String {
        let colours = colours(&self.guesses[secret].0, &self.guesses[guess].0);
        let count = |colour| colours.matches(colour).count();
        match self.replies {
            Replies::Counts => format!("{},{}", count('g'), count('y')),
            Replies::Places => colours,
            _ if secret == guess => "win".into(),
            _ => custom_rule(&self.spell(secret), &self.spell(guess)).to_string(),
        }
    }

    pub fn parts(&self, secrets: &[usize], guess: usize) -> BTreeMap<String, Vec<usize>> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &secret in secrets {
            let reply = self.reply(secret, guess);
            parts.entry(reply).or_default().push(secret);
        }
        parts
    }

    pub fn weight(&self, secrets: &[usize]) -> f64 {
        secrets.iter().map(|&at| self.guesses[at].1 as f64).sum()
    }

    pub fn is_legal(&self, moves: &[Move], guess: usize) -> bool {
        let word = &self.guesses[guess].0;
        let respects = |(earlier, reply): &Move| {
            let tiles = || self.guesses[*earlier].0.iter().zip(reply.chars());
            tiles().zip(word).all(|((letter, colour), own)| {
                let shown = tiles().filter(|tile| tile.0 == letter && tile.1 != 'b');
                let held = word.iter().filter(|&own| own == letter);
                (colour != 'g' || own == letter) && held.count() >= shown.count()
            })
        };
        !self.hard || moves.iter().all(respects)
    }
}

/// A way to play.
#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub strategy: Strategy,
    /// Whether the merit is the chance of being left with one candidate, in place of the strategy's.
    pub own_measure: bool,
    pub candidates_only: bool,
}

impl Player {
    fn merit(self, game: &Game, parts: &[Vec<usize>]) -> f64 {
        let total: f64 = parts.iter().map(|part| game.weight(part)).sum();
        let each = parts
            .iter()
            .map(|part| (part.len() as f64, game.weight(part)));
        match self.strategy {
            _ if self.own_measure => each.filter(|p| p.0 == 1.0).map(|p| p.1 / total).sum(),
            Strategy::Minimax => -each.fold(0.0, |most, part| part.0.max(most)),
            Strategy::Expected => -each.map(|part| part.0 * part.1).sum::<f64>(),
            Strategy::Parts => parts.len() as f64,
            Strategy::First => 0.0,
            _ => each.map(|p| p.1 / total * (total / p.1).log2()).sum(),
        }
    }

    fn guesses(self, game: &Game, secrets: &[usize], moves: &[Move]) -> Vec<usize> {
        if self.strategy == Strategy::Structural && moves.len() >= 2 && secrets.len() > 10 {
            let structure = |at: usize| BTreeSet::from_iter(&game.guesses[at].0);
            let size = |at| {
                secrets
                    .iter()
                    .filter(|&&s| structure(s) == structure(at))
                    .count()
            };
            let largest = secrets.iter().map(|&at| size(at)).max().unwrap();
            Vec::from_iter(secrets.iter().copied().filter(|&at| size(at) == largest))
        } else if self.candidates_only || self.strategy == Strategy::First {
            secrets.to_vec()
        } else {
            Vec::from_iter((0..game.guesses.len()).filter(|&at| game.is_legal(moves, at)))
        }
    }

    /// The guesses, best first; with `useful`, only those that split the secrets.
    pub fn rank(self, game: &Game, secrets: &[usize], moves: &[Move], useful: bool) -> Vec<usize> {
        let mut rated = Vec::new();
        for guess in self.guesses(game, secrets, moves) {
            let parts = Vec::from_iter(game.parts(secrets, guess).into_values());
            if parts.len() > 1 || !useful {
                rated.push((self.merit(game, &parts), (!secrets.contains(&guess), guess)));
            }
        }
        let mut ranked = Vec::new();
        while let Some(best) = rated.iter().map(|guess| guess.0).reduce(f64::max) {
            let equals = rated.extract_if(.., |guess| guess.0 >= best - 1e-9);
            let equals = BTreeSet::from_iter(equals.map(|guess| guess.1));
            ranked.extend(equals.iter().map(|guess| guess.1));
        }
        ranked
    }

    pub fn pick(self, game: &Game, secrets: &[usize], moves: &[Move]) -> usize {
        if secrets.len() <= 2 || self.strategy == Strategy::First {
            return secrets[0];
        }
        self.rank(game, secrets, moves, true)[0]
    }

    /// The sum of each secret's weight times its guesses, or where `node` first strays from this player.
    pub fn audit(
        self,
        (game, tree): (&Game, &Tree),
        node: Node<'_>,
        secrets: &[usize],
        moves: &[Move],
    ) -> Result<f64, String> {
        let guess = self.pick(game, secrets, moves);
        let (played, wins) = (tree.board().spell(node.guess()), secrets.contains(&guess));
        if (&played, node.can_win()) != (&game.spell(guess), wins) {
            return Err(format!(
                "{played} in place of {} after {moves:?}",
                game.spell(guess)
            ));
        }
        let mut parts = game.parts(secrets, guess);
        parts.retain(|_, part| part != &[guess]);
        if node.children().count() != parts.len() || !node.children().is_sorted_by_key(|c| c.0) {
            return Err(format!("wrong replies to {played} after {moves:?}"));
        }
        let mut total = f64::from(wins) * game.weight(&[guess]) * (moves.len() + 1) as f64;
        for (reply, child) in node.children() {
            let part = parts.get(&reply.to_string()).ok_or("no such reply")?;
            let moves = [moves, &[(guess, reply.to_string())]].concat();
            total += self.audit((game, tree), child, part, &moves)?;
        }
        Ok(total)
    }
}
