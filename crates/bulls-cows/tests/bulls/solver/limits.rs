//! Samples, progress and limits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bulls_cows::{Board, Candidates, Error, Solver, StopReason, Strategy};

use super::{after, board, on_threads};

#[test]
fn a_sampled_move_keeps_its_budget_says_so_and_is_good() {
    let position = after(&board(5, 8, true), &["00112=11"]);
    let exact = Solver::new().choose(&position).unwrap();
    assert_eq!(exact.sample(), None);
    let solver = Solver::new().max_pairs(2_000_000).seed(7);
    let choice = on_threads(1, || solver.choose(&position)).unwrap();
    let sample = choice.sample().unwrap();
    assert!((1_000_000..=2_000_000).contains(&(sample.guesses() * sample.candidates())));
    assert_eq!(sample.seed(), 7);
    assert_eq!(
        choice.partition(),
        &position.partition(choice.guess()).unwrap()
    );
    assert!(choice.partition().bits() > exact.partition().bits() - 0.1);
    assert_eq!(on_threads(2, || solver.choose(&position)).unwrap(), choice);
    let guess = |seed| solver.clone().seed(seed).choose(&position).unwrap().guess();
    assert!((0..5).any(|seed| guess(seed) != choice.guess()));

    let ranked = solver.rank(&position, 5);
    assert_eq!(ranked.len(), 5);
    assert!(ranked.iter().all(|choice| choice.sample().is_some()));
    assert!(ranked.is_sorted_by(|a, b| a.partition().bits() >= b.partition().bits() - 1e-9));
}

#[test]
fn every_game_ends_on_the_smallest_budget() {
    let no_zero = Board::builder().leading_zero(false).build().unwrap();
    for board in [no_zero, Board::mastermind(), board(2, 36, true)] {
        let solvers = Strategy::ALL
            .iter()
            .map(|&strategy| Solver::new().strategy(strategy));
        for solver in solvers.chain([Solver::new().measure(|split| -split.bits())]) {
            for (index, secret) in board.codes().step_by(401).enumerate() {
                let only = index % 2 == 1;
                let turns = solver
                    .clone()
                    .candidates_only(only)
                    .max_pairs(0)
                    .solve(&board, secret)
                    .unwrap();
                assert_eq!(turns.last().unwrap().clue().guess(), secret);
                for choice in turns.iter().map(|turn| turn.choice()) {
                    assert!(choice.partition().can_win() || !only);
                    assert!(
                        choice
                            .sample()
                            .is_none_or(|sample| sample.guesses() * sample.candidates() <= 64)
                    );
                }
            }
        }
    }
}

#[test]
fn progress_reaches_every_secret() {
    let all = Candidates::all(&board(5, 7, true));
    for threads in [1, 2] {
        let reports = Mutex::new(Vec::new());
        let solver = Solver::new().on_progress(|progress| {
            reports
                .lock()
                .unwrap()
                .push((progress.solved(), progress.secrets()))
        });
        on_threads(threads, || solver.tree(&all)).unwrap();
        let reports = reports.lock().unwrap();
        assert!(reports.len() > 20 && reports.is_sorted());
        assert_eq!(reports.last(), Some(&(16807, 16807)));
    }
}

#[test]
fn a_tree_stops_when_cancelled_or_out_of_time() {
    let all = Candidates::all(&board(5, 7, true));
    let flag = AtomicBool::new(false);
    let solver = Solver::new()
        .cancel_on(&flag)
        .on_progress(|progress| flag.store(progress.solved() > 1000, Ordering::Relaxed));
    let error = on_threads(2, || solver.tree(&all)).unwrap_err();
    assert!(
        matches!(
            error,
            Error::Stopped {
                cancelled: true,
                solved: 1000..16807,
                secrets: 16807,
                ..
            }
        ),
        "{error}"
    );
    assert!(error.is_limit());
    assert_eq!(error.stop_reason(), Some(StopReason::Cancelled));
    let error = Solver::new()
        .time_limit(Duration::ZERO)
        .tree(&all)
        .unwrap_err();
    assert!(matches!(
        error,
        Error::Stopped {
            cancelled: false,
            ..
        }
    ));
    assert_eq!(error.stop_reason(), Some(StopReason::TimeLimit));
    assert_eq!(Error::AlreadyWon.stop_reason(), None);
    assert!(Solver::new().time_limit(Duration::MAX).tree(&all).is_ok());
}

mod large {
    use super::*;

    #[test]
    #[ignore = "a large search"]
    fn a_secret_among_millions_is_found() {
        let board = board(10, 10, false);
        let secret = board.parse_code("7305918264").unwrap();
        let turns = Solver::new()
            .max_pairs(1 << 25)
            .solve(&board, secret)
            .unwrap();
        assert_eq!(turns.last().unwrap().clue().guess(), secret);
        assert!(turns.len() <= 14, "{} guesses", turns.len());
        assert_eq!(turns[0].choice().sample(), None);
        assert!(turns[1].choice().sample().is_some());
    }
}
