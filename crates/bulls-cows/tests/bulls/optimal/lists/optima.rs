//! The least weighted total.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bulls_cows::optimal::{Optimizer, Progress, Verdict};
use bulls_cows::{Backend, Board, Candidates, Error, Replies, Solver, Strategy, Words};
use proptest::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::plain::{self, Terms};
use super::{optimizer, questions, words};
use crate::seeded;
use crate::solver::on_threads;

proptest! {
    #![proptest_config(seeded(171, 500))]

    #[test]
    fn the_optimum_is_that_of_a_plain_search((candidates, terms) in questions()) {
        let cost = |secret, guesses| candidates.board().weight(secret) * guesses as u64;
        let least = plain::least(&candidates, terms, &cost);
        let outcome = optimizer(terms).search(&candidates).unwrap();
        prop_assert!(outcome.is_proven());
        prop_assert_eq!(outcome.lower_bound(), least);
        let played = outcome.tree().map(|tree| plain::played(tree, &candidates, terms, &cost));
        prop_assert_eq!(played, least);
        prop_assert_eq!(optimizer(terms).max_memory(0).search(&candidates).unwrap(), outcome);
    }
}

/// A game like Wordle, large enough for threads and for every round of the proof.
fn wordle(secrets: usize, hard: bool) -> Candidates {
    let random = &mut Pcg64::seed_from_u64(5);
    let mut list = |count| Words::new(words(random, count, 4, 12)).unwrap();
    let board = Board::builder().words(list(secrets)).guesses(list(60));
    Candidates::all(&board.replies(Replies::Places).hard(hard).build().unwrap())
}

#[test]
fn threads_back_ends_and_memory_do_not_change_the_strategy() {
    for (candidates, guesses) in [(wordle(130, false), 9), (wordle(130, true), 4)] {
        let optimizer = Optimizer::new().max_guesses(guesses);
        let search = |optimizer: &Optimizer| optimizer.search(&candidates).unwrap();
        let alone = on_threads(1, || search(&optimizer));
        assert_eq!(alone.verdict(), Verdict::Optimal);
        assert_eq!(on_threads(3, || search(&optimizer)), alone);
        assert_eq!(search(&optimizer.clone().backend(Backend::PORTABLE)), alone);
        assert_eq!(search(&optimizer.max_memory(30_000)), alone);
    }
}

#[test]
fn a_search_cancelled_at_any_point_has_a_whole_strategy_and_a_true_bound() {
    let candidates = wordle(160, false);
    let optimum = Optimizer::new()
        .search(&candidates)
        .unwrap()
        .lower_bound()
        .unwrap();
    let mut stopped = 0;
    for reports in [1, 2, 3, 5, 8] {
        let (flag, seen) = (AtomicBool::new(false), Mutex::new(Vec::new()));
        let optimizer = Optimizer::new().cancel_on(&flag).on_progress(|&now| {
            let mut seen = seen.lock().unwrap();
            seen.push((now.lower_bound(), now.best().unwrap_or(u64::MAX)));
            flag.store(seen.len() >= reports, Relaxed);
        });
        let outcome = optimizer.search(&candidates).unwrap();
        let tree = outcome.tree().unwrap();
        let total = plain::played(tree, &candidates, Terms::default(), &|_, n| n as u64);
        assert!((outcome.lower_bound().unwrap()..=total).contains(&optimum));
        let seen = seen.lock().unwrap();
        assert!(seen.is_sorted_by(|a, b| a.0 <= b.0 && a.1 >= b.1));
        assert_eq!(seen.last(), Some(&(outcome.lower_bound().unwrap(), total)));
        stopped += usize::from(outcome.verdict() == Verdict::Cancelled);

        let resumed = Optimizer::new().start(tree).time_limit(Duration::ZERO);
        assert!(resumed.search(&candidates).unwrap().tree().unwrap().total() <= total);
    }
    assert!(stopped >= 3);
}

#[test]
fn a_heavy_word_is_guessed_first_though_it_tells_less() {
    let list = [("ab", 1.0), ("ba", 1.0), ("bb", 1.0), ("zz", 10.0)];
    let board = Board::builder().words(Words::weighted(list).unwrap());
    let board = board.replies(Replies::Places).build().unwrap();
    let outcome = Optimizer::new().search(&Candidates::all(&board)).unwrap();
    let tree = outcome.tree().unwrap();
    assert_eq!(board.spell(tree.root().guess()), "zz");
    assert_eq!((tree.total(), tree.mean()), (9, 18.0 / 13.0));
}

#[test]
fn hard_mode_refuses_an_opening_that_ignores_the_clues() {
    let board = Board::builder().words(Words::new(["bat", "cat", "hat", "dog"]).unwrap());
    let board = board.replies(Replies::Places).hard(true).build().unwrap();
    let candidates = Candidates::after(&board, [board.parse_clue("bat=bgg").unwrap()]).unwrap();
    let dog = board.parse_code("dog").unwrap();
    assert!(Optimizer::new().opening(dog).search(&candidates).is_err());
}

#[test]
fn a_game_of_hundreds_of_guesses_is_refused() {
    let list = Words::new((0..300).map(|number| format!("{number:03}"))).unwrap();
    let board = Board::builder()
        .words(list)
        .reply_rule(|_: &str, _: &str| 0);
    let candidates = Candidates::all(&board.build().unwrap());
    let first = Solver::new().strategy(Strategy::First).tree(&candidates);
    assert_eq!(first.unwrap().worst(), 300);
    let error = Optimizer::new().search(&candidates).unwrap_err();
    assert!(matches!(error, Error::TooDeep { guesses: 300, .. }) && error.is_limit());
}

mod large {
    use super::*;

    /// With replies by counts this game is far too large to prove.
    #[test]
    #[ignore = "takes seconds"]
    fn a_stopped_search_passes_every_greedy_tree_with_a_good_opening() {
        let list = Words::new(words(&mut Pcg64::seed_from_u64(5), 1200, 5, 26)).unwrap();
        let candidates = Candidates::all(&Board::builder().words(list).build().unwrap());
        let mut greedy = u64::MAX;
        for opening in Solver::new().rank(&candidates, 10) {
            for &strategy in Strategy::ALL.iter() {
                let solver = Solver::new().strategy(strategy).opening(opening.guess());
                greedy = greedy.min(solver.tree(&candidates).unwrap().total());
            }
        }
        let flag = AtomicBool::new(false);
        let optimizer = Optimizer::new()
            .time_limit(Duration::from_secs(60))
            .cancel_on(&flag);
        let stop =
            |now: &Progress| flag.store(now.best().is_some_and(|best| best < greedy), Relaxed);
        let outcome = optimizer.on_progress(stop).search(&candidates).unwrap();
        assert_eq!(outcome.verdict(), Verdict::Cancelled);
        let total = plain::played(
            outcome.tree().unwrap(),
            &candidates,
            Terms::default(),
            &|_, n| n as u64,
        );
        assert!(total < greedy);
    }
}
