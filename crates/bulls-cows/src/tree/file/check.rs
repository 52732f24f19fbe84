//! Plays every secret against a strategy, with the plain scorer alone.

use itertools::Itertools;

use super::Error;
use super::parse::Draft;
use crate::rules::{Board, Clue, Code};
use crate::tree::Tree;
use crate::tree::builder::NodeId;

/// How many [`Miss`]es a check keeps.
const EXAMPLES: usize = 10;

/// How a strategy did against every secret that fits its clues. Counts of guesses include the clues.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// Holds only the nodes that were reached. The caller gets it only if no secret was missed.
    tree: Tree,
    missed: u64,
    misses: Vec<Miss>,
    unreached: usize,
}

/// A secret that a strategy does not find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    secret: Code,
    clues: Vec<Clue>,
}

impl Miss {
    /// The secret.
    pub fn secret(&self) -> Code {
        self.secret
    }

    /// The game from the root up to the reply for which the strategy has no guess.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }
}

impl Check {
    pub(super) fn play(draft: Draft) -> Result<Self, Error> {
        let Draft {
            board,
            clues,
            mut nodes,
            is_sorted,
        } = draft;
        let mut reached = vec![false; nodes.slots.len()];
        let (mut missed, mut misses, mut game) = (0, Vec::new(), Vec::new());
        let fits = |&secret: &Code| {
            clues
                .iter()
                .all(|clue| board.answer(secret, clue.guess()) == clue.reply())
        };
        for secret in board.codes().filter(fits) {
            game.clear();
            let mut node = Some(NodeId(0));
            while let Some(at) = node {
                let guess = nodes.slots[at.0].guess;
                if !std::mem::replace(&mut reached[at.0], true) && board.hard() {
                    let known = [&clues[..], &game[..]].concat();
                    board.check_after(&known, guess).map_err(|cause| {
                        let after = known.iter().map(|&c| board.spell_clue(c)).join(" ");
                        Error::Illegal { after, cause }
                    })?;
                }
                if guess == secret {
                    nodes.mark_winning(at);
                    break;
                }
                let reply = board.answer(secret, guess);
                game.push(Clue::new(guess, reply));
                node = nodes
                    .children(at)
                    .find(|child| nodes.slots[child.0].reply == reply);
            }
            if node.is_none() {
                missed += 1;
                if misses.len() < EXAMPLES {
                    let clues = game.clone();
                    misses.push(Miss { secret, clues });
                }
            }
        }
        let unreached = reached.iter().filter(|&&reached| !reached).count();
        if unreached > 0 || !is_sorted {
            std::mem::take(&mut nodes).copy_sorted(NodeId(0), &reached, &mut nodes);
        }
        Ok(Self {
            tree: nodes.finish(&board, &clues),
            missed,
            misses,
            unreached,
        })
    }

    /// The rules.
    pub fn board(&self) -> &Board {
        self.tree.board()
    }

    /// The clues that come before the root.
    pub fn clues(&self) -> &[Clue] {
        self.tree.clues()
    }

    /// The number of secrets that were played, found or not.
    pub fn secrets(&self) -> u64 {
        self.tree.secrets() + self.missed
    }

    /// The number of secrets that were not found.
    pub fn missed(&self) -> u64 {
        self.missed
    }

    /// The first ten of those.
    pub fn misses(&self) -> &[Miss] {
        &self.misses
    }

    /// How many games were won in 1, 2, … guesses.
    pub fn distribution(&self) -> &[u64] {
        self.tree.distribution()
    }

    /// The number of guesses, summed over the games that were won.
    pub fn total(&self) -> u64 {
        self.tree.total()
    }

    /// The mean number of guesses in the games that were won, with the secrets' weights.
    pub fn mean(&self) -> f64 {
        self.tree.mean()
    }

    /// The number of guesses in the longest game that was won.
    pub fn worst(&self) -> usize {
        self.tree.worst()
    }

    /// The number of nodes that no secret leads to. They do no harm, but hint at an edit.
    pub fn unreached(&self) -> usize {
        self.unreached
    }

    /// The strategy, without the nodes that no secret leads to.
    ///
    /// # Errors
    ///
    /// [`Error::Incomplete`] if a secret was not found.
    pub fn into_tree(self) -> Result<Tree, Error> {
        let Some(miss) = self.misses.first() else {
            return Ok(self.tree);
        };
        let board = self.board();
        Err(Error::Incomplete {
            missed: self.missed,
            secrets: self.secrets(),
            secret: board.spell(miss.secret),
            after: miss.clues.iter().map(|&c| board.spell_clue(c)).join(" "),
        })
    }
}
