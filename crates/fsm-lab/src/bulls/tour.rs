//! The code breaker's stop on the tour.

use std::time::Instant;

use bulls_cows::{Backend, Board, Candidates, Choice, Solver, Strategy};
use itertools::Itertools;
use serde::Serialize;

use super::json::{Left, Totals};
use crate::failure::Failure;
use crate::section::Section;
use crate::terminal::{GOOD, Table};

/// The article's example: the likeliest reply to the first guess.
pub const CLUE: &str = "0123=01";

#[derive(Serialize)]
struct Report<'a> {
    codes: usize,
    bits: f64,
    replies: usize,
    first: Guess<'a>,
    after: After,
    best: Guess<'a>,
    poor: Guess<'a>,
    entropy: Totals<'a>,
    structural: Totals<'a>,
    backend: &'a str,
}

#[derive(Serialize)]
struct Guess<'a> {
    guess: &'a str,
    bits: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    ties: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<u64>,
}

#[derive(Serialize)]
struct After {
    clue: String,
    #[serde(flatten)]
    left: Left,
}

pub fn tour() -> Result<Section, Failure> {
    let (board, solver) = (Board::bulls(), Solver::new());
    let all = Candidates::all(&board);
    let first = solver.choose(&all)?;

    // The article goes on with the best guess and a poor one.
    let clue = board.parse_clue(CLUE)?;
    let left = all.with(clue)?;
    let (best, poor) = (solver.choose(&left)?.guess(), board.parse_code("0132")?);
    let (best_bits, poor_bits) = (left.partition(best)?.bits(), left.partition(poor)?.bits());
    let ranked = solver.rank(&left, board.code_count());
    let is_tie = |choice: &Choice| best_bits - choice.partition().bits() < 1e-9;
    let ties = ranked.partition_point(is_tie);
    let best_total = solver.tree(&left)?.total();
    let poor_total = solver.clone().opening(poor).tree(&left)?.total();
    let extra = 100.0 * (poor_total as f64 / best_total as f64 - 1.0);

    let start = Instant::now();
    let entropy = solver.tree(&all)?;
    let seconds = start.elapsed().as_secs_f64();
    let structural = solver.strategy(Strategy::Structural).tree(&all)?;
    let backend = Backend::default().name();

    let (replies, first_bits) = (first.partition().part_count(), first.partition().bits());
    let [first, best, poor] = [first.guess(), best, poor].map(|code| board.spell(code));
    let mut table = Table::new(&[
        "Strategy",
        ">Guesses",
        ">Mean",
        "Games won in 1, 2, … guesses",
    ]);
    for (strategy, tree) in [
        (Strategy::Entropy, &entropy),
        (Strategy::Structural, &structural),
    ] {
        let games = tree.distribution().iter().join(", ");
        let mean = format!("{:.3}", tree.mean());
        table.row(&[&strategy, &tree.total(), &mean, &games]);
    }
    let lines = [
        format!(
            "{} secrets hold {:.2} bits. Asking {first} gets one of {replies} replies: {first_bits:.2} bits.",
            all.len(),
            all.bits(),
        ),
        format!(
            "After {}, {} secrets are left, or {:.2} bits. To finish them all,",
            board.spell_clue(clue),
            left.len(),
            left.bits(),
        ),
        format!(
            "  {best}, the first of {ties} best guesses ({best_bits:.2} bits), takes {best_total} guesses;"
        ),
        format!(
            "  {poor}, a poor one ({poor_bits:.2} bits), takes {poor_total}: {extra:.1} % more."
        ),
        format!(
            "{GOOD}All {} secrets solved{GOOD:#} in {:.1} ms, on the {backend} kernel:",
            entropy.secrets(),
            seconds * 1e3,
        ),
    ];
    let guess = |guess, bits, ties, total| Guess {
        guess,
        bits,
        ties,
        total,
    };
    let report = Report {
        codes: all.len(),
        bits: all.bits(),
        replies,
        first: guess(&first, first_bits, None, None),
        after: After {
            clue: board.spell_clue(clue),
            left: Left::of(&left),
        },
        best: guess(&best, best_bits, Some(ties), Some(best_total)),
        poor: guess(&poor, poor_bits, None, Some(poor_total)),
        entropy: Totals::of(&entropy),
        structural: Totals::of(&structural),
        backend,
    };
    Ok(Section {
        title: "Bulls and Cows, by entropy",
        json: serde_json::json!(report),
        text: lines.map(|line| format!("  {line}\n")).concat() + &table.to_string(),
    })
}
