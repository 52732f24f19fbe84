//! A whole strategy: the guess to make after every run of replies.

mod builder;
#[cfg(feature = "draw")]
mod diagram;
#[cfg(feature = "json")]
pub mod file;

use std::fmt;

pub(crate) use builder::{NodeId, TreeBuilder};

use crate::rules::{Board, Clue, Code, Reply};

/// A strategy for every secret that fits some clues.
///
/// All counts of guesses include the clues.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias("DecisionTree", "StrategyTree"))]
pub struct Tree {
    board: Board,
    clues: Vec<Clue>,
    slots: Vec<Slot>,
    distribution: Vec<u64>,
    /// The sum of the secrets' weights, and of each weight times the guesses that its secret takes.
    weights: (u64, u128),
}

/// A node as stored. Nodes lie in preorder, with siblings in the order of their replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Slot {
    guess: Code,
    /// Twice the [`span`](Self::span), plus 1 if it [`wins`](Self::wins). This keeps a slot to 16 bytes.
    span_and_win: u32,
    /// The reply that leads here. The root's is [`TreeBuilder::ROOT`].
    reply: Reply,
}

impl Slot {
    /// The number of nodes in this subtree, this one included.
    fn span(&self) -> usize {
        (self.span_and_win >> 1) as usize
    }

    /// Whether the guess is a candidate here.
    fn wins(&self) -> bool {
        self.span_and_win & 1 == 1
    }
}

impl Tree {
    /// The rules.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The clues that come before the root.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// The first guess after the clues.
    pub fn root(&self) -> Node<'_> {
        Node { slots: &self.slots }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.slots.len()
    }

    /// How many games are won in 1, 2, … guesses.
    pub fn distribution(&self) -> &[u64] {
        &self.distribution
    }

    /// The number of secrets.
    pub fn secrets(&self) -> u64 {
        self.distribution.iter().sum()
    }

    /// The number of guesses, summed over all secrets.
    pub fn total(&self) -> u64 {
        self.distribution
            .iter()
            .zip(1..)
            .map(|(games, guesses)| games * guesses)
            .sum()
    }

    /// The sum over all secrets of the [weight](Board::weight) times the number of guesses, or
    /// `u64::MAX` if that is more. Without weights, it is the [`total`](Self::total).
    pub fn weighted_total(&self) -> u64 {
        u64::try_from(self.weights.1).unwrap_or(u64::MAX)
    }

    /// The mean number of guesses in a game, with each secret as likely as its weight makes it.
    pub fn mean(&self) -> f64 {
        self.weights.1 as f64 / self.weights.0 as f64
    }

    /// The number of guesses in the longest game.
    pub fn worst(&self) -> usize {
        self.distribution.len()
    }

    /// The guesses made after the clues against `secret`, the secret last, if the tree finds it.
    pub fn play(&self, secret: Code) -> Option<Vec<Code>> {
        let mut node = self.root();
        let mut guesses = vec![node.guess()];
        while node.guess() != secret {
            node = node.next(self.board.score(secret, node.guess()).ok()?)?;
            guesses.push(node.guess());
        }
        node.can_win().then_some(guesses)
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("board", &self.board)
            .field("clues", &self.clues)
            .field("root", &self.root())
            .field("distribution", &self.distribution)
            .finish()
    }
}

/// A point in a [`Tree`]: a guess, and what follows each reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node<'t> {
    /// The whole subtree.
    slots: &'t [Slot],
}

impl<'t> Node<'t> {
    /// The guess to make here.
    pub fn guess(self) -> Code {
        self.slots[0].guess
    }

    /// Whether the guess can be the secret.
    pub fn can_win(self) -> bool {
        self.slots[0].wins()
    }

    /// The number of secrets that lead here. This walks the subtree.
    pub fn secrets(self) -> u64 {
        self.slots.iter().filter(|slot| slot.wins()).count() as u64
    }

    /// The replies that can come, in order, and where each leads. The winning reply is left out.
    pub fn children(self) -> impl Iterator<Item = (Reply, Node<'t>)> + Clone {
        let mut rest = &self.slots[1..];
        std::iter::from_fn(move || {
            let (slots, later) = rest.split_at(rest.first()?.span());
            rest = later;
            Some((slots[0].reply, Node { slots }))
        })
    }

    /// Where `reply` leads: nowhere if it wins, or if no secret gives it here.
    pub fn next(self, reply: Reply) -> Option<Node<'t>> {
        self.children()
            .find(|&(found, _)| found == reply)
            .map(|(_, node)| node)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("guess", &self.guess())
            .field("nodes", &self.slots.len())
            .finish()
    }
}
