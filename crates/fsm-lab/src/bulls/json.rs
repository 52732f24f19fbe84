//! The parts that several JSON reports share. Other programs rely on the keys.

use bulls_cows::game::Conflict;
use bulls_cows::{Board, Candidates, Choice, Clue, Sample, Tree};
use serde::Serialize;

#[derive(Serialize)]
pub struct Left {
    candidates: usize,
    bits: f64,
}

impl Left {
    pub fn of(candidates: &Candidates) -> Self {
        Self {
            candidates: candidates.len(),
            bits: candidates.bits(),
        }
    }
}

/// The figures of a whole strategy. All but `secrets` are null if there is none.
#[derive(Default, Serialize)]
pub struct Totals<'a> {
    pub secrets: u64,
    pub total: Option<u64>,
    pub worst: Option<usize>,
    pub distribution: Option<&'a [u64]>,
    pub mean: Option<f64>,
    pub opening: Option<String>,
}

impl<'a> Totals<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        Self {
            secrets: tree.secrets(),
            total: Some(tree.total()),
            worst: Some(tree.worst()),
            distribution: Some(tree.distribution()),
            mean: Some(tree.mean()),
            opening: Some(tree.board().spell(tree.root().guess())),
        }
    }
}

#[derive(Serialize)]
pub struct Contradiction {
    /// Always 0.
    candidates: usize,
    conflict: Vec<NumberedClue>,
    smallest: bool,
    corrections: Vec<NumberedClue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct NumberedClue {
    number: usize,
    clue: String,
    /// What a correction leaves.
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<usize>,
}

impl Contradiction {
    pub fn of(board: &Board, conflict: &Conflict, error: Option<String>) -> Self {
        let clues = conflict.clues();
        let numbered = |index: usize, reply, candidates| NumberedClue {
            number: index + 1,
            clue: board.spell_clue(Clue::new(clues[index].guess(), reply)),
            candidates,
        };
        let (members, corrections) = (conflict.members().iter(), conflict.corrections().iter());
        Self {
            candidates: 0,
            conflict: members
                .map(|&index| numbered(index, clues[index].reply(), None))
                .collect(),
            smallest: conflict.is_smallest(),
            corrections: corrections
                .map(|fix| numbered(fix.index(), fix.reply(), Some(fix.candidates())))
                .collect(),
            error,
        }
    }
}

#[derive(Serialize)]
pub struct SampleSize {
    guesses: usize,
    candidates: usize,
}

impl SampleSize {
    pub fn of(sample: Sample) -> Self {
        Self {
            guesses: sample.guesses(),
            candidates: sample.candidates(),
        }
    }
}

/// Whether any guess came from a sample, and if so with which seed.
#[derive(Serialize)]
pub struct Sampling {
    sampled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

impl Sampling {
    pub fn of<'c>(mut choices: impl Iterator<Item = &'c Choice>) -> Self {
        let seed = choices.find_map(Choice::sample).map(Sample::seed);
        Self {
            sampled: seed.is_some(),
            seed,
        }
    }
}
