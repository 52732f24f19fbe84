//! Starting from a strategy, and sharing out a proof by openings.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bulls_cows::optimal::{Optimizer, Verdict};
use bulls_cows::{Error, Solver, Strategy};

use super::{all, play_all};

#[test]
fn the_least_of_the_openings_is_the_optimum() {
    let candidates = all(4, 4, true);
    let totals = ["0000", "0001", "0011", "0012", "0123"].map(|text| {
        let opening = candidates.board().parse_code(text).unwrap();
        let outcome = Optimizer::new().opening(opening).search(&candidates);
        let outcome = outcome.unwrap();
        let tree = outcome.tree().unwrap();
        assert_eq!(tree.root().guess(), opening);
        assert_eq!(outcome.lower_bound(), Some(play_all(tree, &candidates).0));
        tree.total()
    });
    let optimum = Optimizer::new().search(&candidates).unwrap().lower_bound();
    assert_eq!(totals.into_iter().min(), optimum);
    assert!(Some(totals[0]) > optimum);
}

#[test]
fn a_search_with_no_time_keeps_its_start_and_one_with_time_proves_the_optimum() {
    let candidates = all(4, 4, true);
    let best = Optimizer::new().search(&candidates).unwrap();
    let hurried = Optimizer::new().time_limit(Duration::ZERO);
    let total = |optimizer: Optimizer| {
        optimizer
            .search(&candidates)
            .unwrap()
            .tree()
            .map(|t| t.total())
    };
    assert!(total(hurried.clone()) > best.lower_bound());
    assert_eq!(
        total(hurried.start(best.tree().unwrap())),
        best.lower_bound()
    );

    // A start that is too deep is no result.
    let poor = Solver::new()
        .strategy(Strategy::First)
        .tree(&candidates)
        .unwrap();
    let within = Optimizer::new().max_guesses(poor.worst() - 1);
    assert_eq!(
        total(within.clone().start(&poor).time_limit(Duration::ZERO)),
        None
    );
    assert_eq!(total(within.clone().start(&poor)), total(within));
}

#[test]
fn a_start_for_another_question_is_refused() {
    let candidates = all(4, 4, true);
    let board = candidates.board();
    let tree = Solver::new().tree(&candidates).unwrap();
    let later = candidates
        .with(board.parse_clue("0011=10").unwrap())
        .unwrap();
    let start = || Optimizer::new().start(&tree);
    for (optimizer, candidates, why) in [
        (start(), &all(4, 5, true), "its board is"),
        (start(), &later, "it follows no clues"),
        (
            start().opening(candidates.first()),
            &candidates,
            "it opens with",
        ),
        (start().candidates_only(true), &candidates, "cannot win"),
    ] {
        let error = optimizer.search(candidates).unwrap_err();
        assert!(matches!(error, Error::UnfitStart { .. }), "{error}");
        assert!(error.to_string().contains(why), "{error}");
    }
}

mod large {
    use super::*;

    /// The opening `00123` has the better forecast, and no strategy after it was seen to go so low.
    #[test]
    #[ignore = "a large search"]
    fn an_opening_with_a_poor_forecast_gets_its_chance() {
        let (candidates, reached) = (all(5, 8, true), AtomicBool::new(false));
        let optimizer = Optimizer::new()
            .candidates_only(true)
            .time_limit(Duration::from_secs(120))
            .cancel_on(&reached)
            .on_progress(|now| reached.store(now.best().is_some_and(|n| n <= 180_020), Relaxed));
        let outcome = optimizer.search(&candidates).unwrap();
        assert_eq!(outcome.verdict(), Verdict::Cancelled);
        let opening = outcome.tree().unwrap().root().guess();
        assert_eq!(opening, candidates.board().parse_code("00112").unwrap());
    }

    /// The search is cancelled by its total, so the time limit only ends a failure.
    #[test]
    #[ignore = "a large search"]
    fn five_pegs_of_eight_colours_reach_the_published_record_within_seven_guesses() {
        let (candidates, reached) = (all(5, 8, true), AtomicBool::new(false));
        let optimizer = Optimizer::new()
            .max_guesses(7)
            .time_limit(Duration::from_secs(600))
            .cancel_on(&reached)
            .on_progress(|now| reached.store(now.best().is_some_and(|n| n <= 179_274), Relaxed));
        let outcome = optimizer.search(&candidates).unwrap();
        assert_eq!(outcome.verdict(), Verdict::Cancelled);
        let (total, worst) = play_all(outcome.tree().unwrap(), &candidates);
        assert!(total <= 179_274 && worst <= 7, "{total} in {worst}");
    }
}
