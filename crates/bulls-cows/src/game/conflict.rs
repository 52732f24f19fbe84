//! Why clues contradict each other, and which changes would reconcile them.
//!
//! Each code breaks some of the clues. A set of clues conflicts if every code breaks one of them,
//! so a smallest conflict is a minimum hitting set of the codes' sets of broken clues. It is found
//! by the implicit hitting set method: solve the problem for a sample of codes, look for codes that
//! fit all the clues of that solution, add some to the sample, and repeat until there are none.

use std::collections::BTreeMap;

use fsm_core::StopReason;

use super::Error;
use super::matcher::{ClueMatcher, Set, Visitor, members};
use crate::kernel::sort_by_number;
use crate::rules::{Board, Clue, Code, Reply};

/// How many prefixes and sets the search may look at: a few seconds of work.
const BUDGET: u64 = 1 << 29;

/// Clues that no secret fits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("MUS", "UnsatCore"))]
pub struct Conflict {
    clues: Vec<Clue>,
    members: Vec<usize>,
    smallest: bool,
    corrections: Vec<Correction>,
}

/// Another reply to one guess, with which all the clues agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Correction {
    index: usize,
    reply: Reply,
    candidates: usize,
}

impl Correction {
    /// Which clue to change, counted from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// The reply that it should have.
    pub fn reply(self) -> Reply {
        self.reply
    }

    /// How many secrets are then possible.
    pub fn candidates(self) -> usize {
        self.candidates
    }
}

impl Conflict {
    /// The most clues that can be examined.
    pub const MAX_CLUES: usize = Set::BITS as usize;

    /// Examines `clues`. There is no conflict if some secret fits them all.
    ///
    /// # Errors
    ///
    /// If a guess breaks the board's rules, or there are more than [`MAX_CLUES`](Self::MAX_CLUES).
    pub fn find(board: &Board, clues: &[Clue]) -> Result<Option<Self>, Error> {
        Self::find_within(board, clues, BUDGET)
    }

    fn find_within(board: &Board, clues: &[Clue], budget: u64) -> Result<Option<Self>, Error> {
        if clues.len() > Self::MAX_CLUES {
            return Err(Error::TooManyClues { clues: clues.len() });
        }
        for clue in clues {
            board.check_clue(*clue)?;
        }
        let matcher = ClueMatcher::new(board, clues);
        if witnesses(&matcher, matcher.all(), &mut 0).is_some() {
            return Ok(None);
        }
        let corrections = corrections(board, &matcher, clues);
        // If changing one clue resolves the contradiction, that clue is in every conflict.
        let forced = corrections.iter().fold(0, |set, c| set | 1 << c.index);
        let smallest = smallest(&matcher, forced, budget);
        let set = smallest.unwrap_or_else(|| irreducible(&matcher));
        Ok(Some(Self {
            clues: clues.to_vec(),
            members: members(set).collect(),
            smallest: smallest.is_some(),
            corrections,
        }))
    }

    /// All the clues that were examined.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// The indices of a smallest set of clues that cannot all be true, in order.
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// Whether it is proven that no fewer clues conflict.
    ///
    /// The problem is NP-hard, so with dozens of clues the search may give up after a fixed
    /// amount of work. The members then still conflict, and none of them can be left out.
    pub fn is_smallest(&self) -> bool {
        self.smallest
    }

    /// [`StopReason::WorkLimit`] if the search gave up before it proved the conflict smallest.
    pub fn stop_reason(&self) -> Option<StopReason> {
        (!self.smallest).then_some(StopReason::WorkLimit)
    }

    /// Every change of one reply that makes the clues agree. If there is none, several are wrong.
    ///
    /// The likeliest come first: those that leave the most secrets, by weight. Among replies by
    /// places, those that change the fewest colours go before that.
    pub fn corrections(&self) -> &[Correction] {
        &self.corrections
    }
}

/// A code that breaks exactly one clue gives a correction: its own reply to that guess.
fn corrections(board: &Board, matcher: &ClueMatcher, clues: &[Clue]) -> Vec<Correction> {
    struct NearMisses<'c> {
        board: &'c Board,
        clues: &'c [Clue],
        /// By clue and reply: the number of secrets, and their weight.
        counts: BTreeMap<(usize, Reply), (usize, u64)>,
    }

    impl Visitor for NearMisses<'_> {
        fn admits(&mut self, broken: Set) -> bool {
            broken & broken.wrapping_sub(1) == 0
        }

        fn take(&mut self, code: Code, broken: Set) {
            for index in members(broken) {
                let reply = self.board.answer(code, self.clues[index].guess());
                let (count, weight) = self.counts.entry((index, reply)).or_default();
                *count += 1;
                *weight += match self.board.is_weighted() {
                    true => self.board.weight(code),
                    false => 1,
                };
            }
        }
    }

    let mut near = NearMisses {
        board,
        clues,
        counts: BTreeMap::new(),
    };
    matcher.walk(&mut near);
    let mut found = Vec::from_iter(near.counts);
    sort_by_number(&mut found, |&((index, reply), (_, weight))| {
        let colours = |reply: Reply| reply.colours().into_iter().flatten();
        let pairs = colours(reply).zip(colours(clues[index].reply()));
        let changes = pairs.filter(|(new, old)| new != old).count() as u64;
        // All weights together are at most 2⁴⁸.
        ((changes + 1) << 56) - weight
    });
    let correction = |((index, reply), (candidates, _))| Correction {
        index,
        reply,
        candidates,
    };
    found.into_iter().map(correction).collect()
}

/// The clues broken by some of the codes that fit all of `kept`, if any code does.
///
/// Codes that break few clues are preferred: they leave the search the fewest choices.
fn witnesses(matcher: &ClueMatcher, kept: Set, budget: &mut u64) -> Option<Vec<Set>> {
    /// How many codes that break equally many clues are taken.
    const EQUALS: usize = 64;
    /// For how many prefixes the walk looks for better codes, once it has one.
    const PATIENCE: u64 = 1 << 18;

    struct FewestBroken {
        kept: Set,
        found: Vec<Set>,
        /// A code is taken if it breaks fewer clues than this.
        cutoff: u32,
        steps: u64,
        last_step: u64,
    }

    impl Visitor for FewestBroken {
        fn admits(&mut self, broken: Set) -> bool {
            self.steps += 1;
            broken & self.kept == 0
                && self.steps < self.last_step
                && broken.count_ones() < self.cutoff
        }

        fn take(&mut self, _: Code, broken: Set) {
            self.found.push(broken);
            let enough = self.found.len().is_multiple_of(EQUALS);
            self.cutoff = broken.count_ones() + u32::from(!enough);
            self.last_step = self.last_step.min(self.steps + PATIENCE);
        }
    }

    let mut fewest = FewestBroken {
        kept,
        found: Vec::new(),
        cutoff: u32::MAX,
        steps: 0,
        last_step: u64::MAX,
    };
    matcher.walk(&mut fewest);
    *budget = budget.saturating_sub(fewest.steps);
    (!fewest.found.is_empty()).then_some(fewest.found)
}

/// A smallest conflict, given clues that are in every one, unless the budget runs out.
fn smallest(matcher: &ClueMatcher, forced: Set, mut budget: u64) -> Option<Set> {
    let (mut sample, mut chosen, mut most) = (Vec::new(), forced, 1);
    while let Some(found) = witnesses(matcher, chosen, &mut budget) {
        sample.extend(found);
        sample.sort_unstable();
        sample.dedup();
        sort_by_number(&mut sample, |set| set.count_ones().into());
        chosen = loop {
            match hitting_set(&sample, forced, 0, most, &mut budget) {
                Some(chosen) => break chosen,
                None if budget == 0 => return None,
                None => most += 1,
            }
        };
    }
    Some(chosen)
}

/// Adds at most `most` clues to `chosen`, none of them `banned`, so that it intersects all of `sets`.
fn hitting_set(
    sets: &[Set],
    chosen: Set,
    mut banned: Set,
    most: usize,
    budget: &mut u64,
) -> Option<Set> {
    let Some(missed) = sets.iter().position(|set| set & chosen == 0) else {
        return Some(chosen);
    };
    *budget = budget.saturating_sub(missed as u64 + 8);
    if most == 0 || *budget == 0 {
        return None;
    }
    members(sets[missed] & !banned).find_map(|index| {
        // A later branch that took this clue too would only repeat this one.
        banned |= 1 << index;
        let rest = &sets[missed + 1..];
        hitting_set(rest, chosen | 1 << index, banned, most - 1, budget)
    })
}

/// A minimal conflict: one from which no clue can be removed.
fn irreducible(matcher: &ClueMatcher) -> Set {
    members(matcher.all()).fold(matcher.all(), |set, index| {
        let fewer = set & !(1 << index);
        witnesses(matcher, fewer, &mut 0).map_or(fewer, |_| set)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_that_gives_up_says_so_and_still_has_no_clue_to_spare() {
        let board = Board::bulls();
        // The first two conflict, and so do the last three.
        let clues = ["2345=10", "2345=11", "0123=01", "4567=01", "0189=01"]
            .map(|clue| board.parse_clue(clue).unwrap());
        let find = |budget| Conflict::find_within(&board, &clues, budget).unwrap();
        let (hurried, thorough) = (find(0).unwrap(), find(BUDGET).unwrap());
        assert_eq!(
            (hurried.members(), hurried.is_smallest()),
            (&[2, 3, 4][..], false)
        );
        assert_eq!(hurried.stop_reason(), Some(StopReason::WorkLimit));
        assert_eq!(
            (thorough.members().len(), thorough.stop_reason()),
            (2, None)
        );
    }
}
