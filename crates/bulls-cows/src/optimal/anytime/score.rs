//! How good a subtree is, and the best of two.

use std::ops::{Add, Sub};

use crate::optimal::bounds::SearchLimits;
use crate::rules::{Code, Reply};
use crate::tree::{Node, TreeBuilder};

/// The guesses of some games. Those past the depth limit are compared first, so that a tree which
/// is too deep can be mended step by step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub late: i32,
    pub total: i32,
}

impl Score {
    /// As one number, in which a late guess counts `weight` more.
    pub fn weighed(self, weight: i64) -> i64 {
        i64::from(self.total) + weight * i64::from(self.late)
    }

    /// Of the subtree at `node`.
    pub fn of(node: Node<'_>, at: Place) -> Self {
        fn walk(node: Node<'_>, at: Place, so_far: Score) -> Score {
            let so_far = so_far + at.guess_for(1);
            let own = if node.can_win() {
                so_far
            } else {
                Score::default()
            };
            let below = at.after(None);
            node.children()
                .fold(own, |sum, (_, child)| sum + walk(child, below, so_far))
        }
        walk(node, at, Self::default())
    }
}

impl Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            late: self.late + other.late,
            total: self.total + other.total,
        }
    }
}

impl Sub for Score {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            late: self.late - other.late,
            total: self.total - other.total,
        }
    }
}

/// Where in a game a set of secrets is met.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// How many guesses the game may still take.
    pub guesses: u32,
    /// The symbols that have been tried, a bit each.
    pub tried: u64,
}

impl Place {
    /// One guess later. Without the guess, only the count moves on.
    pub fn after(self, guess: Option<Code>) -> Self {
        Self {
            guesses: match self.guesses {
                SearchLimits::UNLIMITED => self.guesses,
                guesses => guesses.saturating_sub(1),
            },
            tried: self.tried | guess.map_or(0, Code::symbol_set),
        }
    }

    /// The score of a guess that is made here in `games` games.
    pub fn guess_for(self, games: usize) -> Score {
        Score {
            late: if self.guesses == 0 { games as i32 } else { 0 },
            total: games as i32,
        }
    }
}

/// Appends the best of two subtrees for one set. Where they make the same guess, each reply takes
/// the better way on.
pub(super) fn merge(reply: Reply, [old, new]: [Node<'_>; 2], at: Place, out: &mut TreeBuilder) {
    if old.guess() != new.guess() {
        let is_better = Score::of(new, at) < Score::of(old, at);
        return out.copy(reply, if is_better { new } else { old });
    }
    let node = out.open(reply, old.guess(), old.can_win());
    for ((reply, old), (_, new)) in old.children().zip(new.children()) {
        merge(reply, [old, new], at.after(None), out);
    }
    out.close(node);
}
