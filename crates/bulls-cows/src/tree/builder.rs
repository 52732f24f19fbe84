//! The only code that lays out the nodes of a [`Tree`].

use super::{Node, Slot, Tree};
use crate::rules::{Board, Clue, Code, Reply};

/// Takes nodes in preorder: [`open`](Self::open) a node, add its children in the order of their
/// replies, and [`close`](Self::close) it.
#[derive(Default)]
pub(crate) struct TreeBuilder {
    pub(super) slots: Vec<Slot>,
}

/// The position of a node in its builder.
#[derive(Clone, Copy)]
#[must_use]
pub(crate) struct NodeId(pub(super) usize);

impl TreeBuilder {
    /// The reply to pass for the root, to which no reply leads.
    pub const ROOT: Reply = Reply::new(0, 0);

    /// With enough room for a typical tree of `secrets` secrets.
    pub fn for_secrets(secrets: usize) -> Self {
        Self {
            slots: Vec::with_capacity(secrets + secrets / 4),
        }
    }

    /// Adds the node that follows `reply`. It `wins` if its guess is a candidate there.
    #[inline]
    pub fn open(&mut self, reply: Reply, guess: Code, wins: bool) -> NodeId {
        self.slots.push(Slot {
            guess,
            span_and_win: 2 | u32::from(wins),
            reply,
        });
        NodeId(self.slots.len() - 1)
    }

    /// Makes all nodes that were added since `node` its descendants.
    #[inline]
    pub fn close(&mut self, node: NodeId) {
        let span = (self.slots.len() - node.0) as u32;
        let slot = &mut self.slots[node.0];
        slot.span_and_win = span << 1 | slot.span_and_win & 1;
    }

    /// Adds the node that guesses the only secret left.
    #[inline]
    pub fn leaf(&mut self, reply: Reply, secret: Code) {
        let _ = self.open(reply, secret, true);
    }

    /// Adds a subtree of another tree.
    pub fn copy(&mut self, reply: Reply, node: Node<'_>) {
        self.slots.push(Slot {
            reply,
            ..node.slots[0]
        });
        self.slots.extend_from_slice(&node.slots[1..]);
    }

    /// Adds a subtree that was built separately.
    pub fn append(&mut self, subtree: &Self) {
        self.slots.extend_from_slice(&subtree.slots);
    }

    /// Puts `subtree` in the place of `node`, which must be the node that was closed last.
    pub fn replace(&mut self, node: NodeId, subtree: &Self) {
        self.slots.truncate(node.0);
        self.append(subtree);
    }

    /// The tree, once its root is closed.
    pub fn finish(self, board: &Board, clues: &[Clue]) -> Tree {
        let Self { slots } = self;
        debug_assert_eq!(slots[0].span(), slots.len());
        let (mut distribution, mut weights) = (Vec::new(), (0, 0));
        let is_weighted = board.is_weighted();
        // Where the subtree of each ancestor ends.
        let mut ends: Vec<usize> = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            while ends.last() == Some(&index) {
                ends.pop();
            }
            if slot.wins() {
                let depth = clues.len() + ends.len();
                distribution.resize(distribution.len().max(depth + 1), 0);
                distribution[depth] += 1;
                let weight = if is_weighted {
                    board.weight(slot.guess)
                } else {
                    1
                };
                weights.0 += weight;
                weights.1 += u128::from(weight) * (depth as u128 + 1);
            }
            ends.push(index + slot.span());
        }
        Tree {
            board: board.clone(),
            clues: clues.to_vec(),
            slots,
            distribution,
            weights,
        }
    }
}

/// For the reader of files, which meets the parts of a node in any order.
#[cfg(feature = "json")]
impl TreeBuilder {
    pub(super) fn set_guess(&mut self, node: NodeId, guess: Code) {
        self.slots[node.0].guess = guess;
    }

    pub(super) fn mark_winning(&mut self, node: NodeId) {
        self.slots[node.0].span_and_win |= 1;
    }

    /// The children of a closed node.
    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let after = |NodeId(at)| at + self.slots[at].span();
        let end = after(node);
        let within = move |at| (at < end).then_some(NodeId(at));
        std::iter::successors(within(node.0 + 1), move |&child| within(after(child)))
    }

    /// Copies the subtree at `node` to `out`, with children sorted by reply and only those that
    /// `keep` marks by position.
    pub(super) fn copy_sorted(&self, node: NodeId, keep: &[bool], out: &mut Self) {
        let slot = self.slots[node.0];
        let copy = out.open(slot.reply, slot.guess, slot.wins());
        let mut children: Vec<_> = self.children(node).filter(|child| keep[child.0]).collect();
        crate::kernel::sort_by_number(&mut children, |child| self.slots[child.0].reply.ordinal());
        for child in children {
            self.copy_sorted(child, keep, out);
        }
        out.close(copy);
    }
}
