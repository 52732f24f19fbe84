//! Whole searches against one with no pruning.

#[path = "../../../src/optimal/tests/plain.rs"]
mod plain;

use std::sync::Mutex;

use bulls_cows::optimal::{Optimizer, Verdict};
use bulls_cows::{Board, Candidates, Clue, Code, Reply};
use proptest::prelude::*;
use proptest::sample::Index;

use self::plain::Plain;
use crate::boards::{board, boards};

/// What the plain search takes as "no strategy" and as "no depth limit".
const NEVER: u64 = 1 << 40;
const UNLIMITED: u32 = u32::MAX;

/// Compares a whole search with the plain one, and plays its tree.
fn compare(candidates: &Candidates, plain: &mut Plain, candidates_only: bool, guesses: u32) {
    let clues = candidates.clues().len();
    let cost = plain.cost(plain.all_secrets, guesses);
    let total = cost + (clues * candidates.len()) as u64;
    let reports = Mutex::new(Vec::new());
    let mut optimizer = Optimizer::new()
        .candidates_only(candidates_only)
        .on_progress(|&progress| reports.lock().unwrap().push(progress));
    if guesses != UNLIMITED {
        optimizer = optimizer.max_guesses(guesses as usize + clues);
    }
    let outcome = optimizer.search(candidates).unwrap();
    let case = format!("{candidates:?}, {candidates_only}, {guesses}");
    if cost == NEVER {
        assert_eq!(outcome.verdict(), Verdict::Impossible, "{case}");
        assert_eq!((outcome.tree(), outcome.lower_bound()), (None, None));
        return;
    }
    assert_eq!(outcome.verdict(), Verdict::Optimal, "{case}");
    assert_eq!(outcome.lower_bound(), Some(total), "{case}");
    for report in reports.lock().unwrap().iter() {
        assert!(
            report.lower_bound() <= total && total <= report.best().unwrap_or(total),
            "{case}"
        );
    }
    let (tree, mut played) = (outcome.tree().unwrap(), 0);
    for secret in candidates.iter() {
        let game = tree.play(secret).unwrap();
        assert!(game.len() <= guesses as usize, "{case}");
        for (turn, &guess) in game.iter().enumerate() {
            let fits = |&earlier: &Code| guess.score(earlier) == secret.score(earlier);
            let possible = candidates.contains(guess) && game[..turn].iter().all(fits);
            assert!(
                candidates.board().contains(guess) && (possible || !candidates_only),
                "{case}"
            );
        }
        played += game.len() as u64;
    }
    assert_eq!((played, tree.total()), (cost, total), "{case}");
}

proptest! {
    #![proptest_config(crate::seeded(8, 300))]

    #[test]
    fn any_clues_cost_what_the_plain_search_says(
        board in boards(260, 12),
        secret: Index,
        moves: [Index; 6],
        candidates_only: bool,
        guesses in prop_oneof![Just(UNLIMITED), 1..=6u32],
    ) {
        let code = |index: Index| board.code_at(index.index(board.code_count())).unwrap();
        let mut candidates = Candidates::all(&board);
        for guess in moves.map(code) {
            if candidates.len() > 26 && guess != code(secret) {
                candidates = candidates.with(Clue::new(guess, code(secret).score(guess))).unwrap();
            }
        }
        let mut plain = Plain::new(&board, &Vec::from_iter(candidates.iter()), candidates_only);
        compare(&candidates, &mut plain, candidates_only, guesses);
    }
}

/// For candidates only, mmstrat's `-po` prints 132 and 196 here. Trying every strategy refutes both.
#[test]
fn no_strategy_from_candidates_reaches_the_totals_of_mmstrat() {
    for (length, symbols, repeats, least) in [(2, 6, true, 134), (3, 5, false, 197)] {
        let candidates = Candidates::all(&board(length, symbols, repeats, true).unwrap());
        let mut plain = Plain::new(candidates.board(), &Vec::from_iter(candidates.iter()), true);
        assert_eq!(plain.cost(plain.all_secrets, UNLIMITED), least);
        compare(&candidates, &mut plain, true, UNLIMITED);
    }
}

mod large {
    use super::*;

    /// These are large enough for the transposition table and for move ordering.
    #[test]
    #[ignore = "a large search"]
    fn whole_boards_cost_what_the_plain_search_says() {
        for (length, symbols, repeats, leading_zero) in [
            (4, 3, true, true),
            (3, 4, true, true),
            (6, 2, true, true),
            (2, 9, true, false),
            (3, 5, false, false),
            (4, 4, false, true),
        ] {
            let board = board(length, symbols, repeats, leading_zero).unwrap();
            let candidates = Candidates::all(&board);
            for candidates_only in [false, true] {
                let mut plain =
                    Plain::new(&board, &Vec::from_iter(candidates.iter()), candidates_only);
                for guesses in [UNLIMITED, 3, 4, 5] {
                    compare(&candidates, &mut plain, candidates_only, guesses);
                }
            }
        }
    }
}
