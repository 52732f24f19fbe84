//! Scores, best replies and strongest strategies.

use std::cmp::Ordering;
use std::time::Duration;

use bulls_cows::duel::{Duel, Fraction};
use bulls_cows::optimal::{Optimizer, Verdict};
use bulls_cows::{Board, Candidates, Error, Solver, Strategy as Greedy, Tree, Words};
use proptest::prelude::*;

use super::plain::{self, Terms};
use super::{optimizer, questions};
use crate::optimal::all;
use crate::seeded;
use crate::solver::on_threads;

fn greedy(candidates: &Candidates, strategy: Greedy) -> Tree {
    Solver::new().strategy(strategy).tree(candidates).unwrap()
}

/// The length of every game.
fn games(tree: &Tree) -> Vec<usize> {
    let candidates = Candidates::after(tree.board(), tree.clues().iter().copied()).unwrap();
    let length = |secret| tree.play(secret).unwrap().len() + tree.clues().len();
    candidates.iter().map(length).collect()
}

fn is(fraction: Fraction, numerator: usize, denominator: usize) -> bool {
    fraction.numerator() * denominator as u64 == fraction.denominator() * numerator as u64
}

/// The best score against `opponent`, as a fraction, by the plain search.
fn best_score(candidates: &Candidates, terms: Terms, opponent: &Tree) -> Option<(usize, usize)> {
    let theirs = games(opponent);
    let lost_halves = |_, own: usize| theirs.iter().map(|n| (own.cmp(n) as i64 + 1) as u64).sum();
    let halves = 2 * candidates.len() * theirs.len();
    plain::least(candidates, terms, &lost_halves).map(|lost| (halves - lost as usize, halves))
}

proptest! {
    #![proptest_config(seeded(172, 200))]

    #[test]
    fn a_score_counts_every_pair_of_secrets((candidates, _) in questions()) {
        let first = greedy(&candidates, Greedy::First);
        let second = greedy(&Candidates::all(candidates.board()), Greedy::Entropy);
        let (ours, theirs) = (games(&first), games(&second));
        let pairs = || ours.iter().flat_map(|a| theirs.iter().map(move |b| a.cmp(b)));
        let count = |order| pairs().filter(|&found| found == order).count();
        let [wins, draws, losses] = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(count);
        let (duel, all) = (Duel::between(&first, &second).unwrap(), pairs().count());
        prop_assert!(is(duel.wins(), wins, all) && is(duel.draws(), draws, all));
        prop_assert!(is(duel.losses(), losses, all) && is(duel.score(), 2 * wins + draws, 2 * all));
    }

    #[test]
    fn the_best_reply_is_that_of_a_plain_search((candidates, terms) in questions(), by_entropy: bool) {
        let strategy = if by_entropy { Greedy::Entropy } else { Greedy::First };
        let opponent = greedy(&Candidates::all(candidates.board()), strategy);
        let outcome = optimizer(terms).against(&opponent).search(&candidates).unwrap();
        prop_assert!(outcome.is_proven());
        let best = best_score(&candidates, terms, &opponent);
        prop_assert_eq!(outcome.tree().is_some(), best.is_some());
        if let (Some(tree), Some((halves, all))) = (outcome.tree(), best) {
            plain::played(tree, &candidates, terms, &|_, _| 0);
            let duel = Duel::between(tree, &opponent).unwrap();
            prop_assert!(is(duel.score(), halves, all), "{} is not {halves}/{all}", duel.score());
            prop_assert_eq!((outcome.duel(), outcome.score_bound()), (Some(duel), Some(duel.score())));
        }
    }

    #[test]
    fn no_plain_reply_beats_the_strongest((candidates, terms) in questions()) {
        let outcome = optimizer(terms).strongest().search(&candidates).unwrap();
        let Some(tree) = outcome.tree() else {
            prop_assert_eq!(outcome.verdict(), Verdict::Impossible);
            prop_assert_eq!(plain::least(&candidates, terms, &|_, _| 0), None);
            return Ok(());
        };
        plain::played(tree, &candidates, terms, &|_, _| 0);
        let (halves, all) = best_score(&candidates, terms, tree).unwrap();
        prop_assert!(is(outcome.duel().unwrap().score(), all - halves, all));
        let verdict = if 2 * halves == all { Verdict::Optimal } else { Verdict::NoneFound };
        prop_assert_eq!(outcome.verdict(), verdict);
    }
}

#[test]
fn fractions_are_in_lowest_terms_and_ordered_by_value() {
    let candidates = all(1, 3, false);
    let tree = greedy(&candidates, Greedy::First);
    let duel = Duel::between(&tree, &tree).unwrap();
    assert_eq!(format!("{} {:>4}", duel.wins(), duel.score()), "1/3  1/2");
    assert!(duel.wins() < Fraction::HALF && duel.score() == Fraction::HALF);
    let tree = greedy(&all(1, 1, false), Greedy::First);
    let duel = Duel::between(&tree, &tree).unwrap();
    assert_eq!(format!("{} {}", duel.wins(), duel.draws()), "0 1");
}

/// The openings `a`, `b` and `c` sort the other secrets into groups, and later guesses tell nothing.
/// The sizes of the groups make them rock, paper and scissors.
#[test]
fn replies_that_run_in_a_circle_give_no_strongest_strategy() {
    let rule = |secret: &str, guess: &str| {
        let groups = match guess {
            "a" => b"xyz0000001234567",
            "b" => b"xyz0001122334455",
            "c" => b"xyz0000111223456",
            _ => return 0,
        };
        u16::from(groups[usize::from(secret.as_bytes()[0] - b'a')])
    };
    let words = Words::new(('a'..='p').map(String::from)).unwrap();
    let candidates = Candidates::all(
        &Board::builder()
            .words(words)
            .reply_rule(rule)
            .build()
            .unwrap(),
    );
    let optimizer = Optimizer::new().candidates_only(true);
    let outcome = optimizer.clone().strongest().search(&candidates).unwrap();
    assert_eq!(
        (outcome.verdict(), outcome.is_proven()),
        (Verdict::NoneFound, false)
    );
    let tree = outcome.tree().unwrap();
    let reply = optimizer.against(tree).search(&candidates).unwrap();
    assert_eq!(
        outcome.duel(),
        Duel::between(tree, reply.tree().unwrap()).ok()
    );
    assert!(outcome.duel().unwrap().score() < Fraction::HALF);
}

#[test]
fn a_duel_needs_one_board() {
    let (small, large) = (all(2, 4, false), Candidates::all(&Board::mastermind()));
    let (first, second) = (greedy(&small, Greedy::First), greedy(&large, Greedy::First));
    let error = Duel::between(&first, &second).unwrap_err();
    assert!(matches!(error, Error::DifferentBoards { .. }));
    assert_eq!(Optimizer::new().against(&second).search(&small), Err(error));
}

#[test]
fn threads_and_memory_do_not_change_the_best_reply() {
    let candidates = all(4, 4, true);
    let opponent = greedy(&candidates, Greedy::Minimax);
    let optimizer = Optimizer::new().against(&opponent);
    let on = |threads| on_threads(threads, || optimizer.search(&candidates).unwrap());
    let alone = on(1);
    assert!(alone.duel().unwrap().score() > Fraction::HALF);
    assert_eq!(on(3), alone);
    assert_eq!(
        optimizer.max_memory(50_000).search(&candidates).unwrap(),
        alone
    );
}

#[test]
fn a_stopped_search_claims_no_more_than_it_knows() {
    let candidates = Candidates::all(&Board::bulls());
    let opponent = greedy(&candidates, Greedy::Entropy);
    let stopped = Optimizer::new().time_limit(Duration::ZERO);
    let reply = stopped
        .clone()
        .against(&opponent)
        .search(&candidates)
        .unwrap();
    assert_eq!(reply.verdict(), Verdict::TimedOut);
    assert_eq!(reply.duel().unwrap().score(), Fraction::HALF);
    assert_eq!(reply.score_bound().unwrap().to_string(), "1");
    let strongest = stopped.strongest().search(&candidates).unwrap();
    assert_eq!(
        (strongest.verdict(), strongest.duel()),
        (Verdict::TimedOut, None)
    );
    assert_eq!(strongest.tree().unwrap().secrets(), 5040);
}

mod large {
    use super::*;

    /// It is not the strategy of least total, and has the manual's scores.
    #[test]
    #[ignore = "a large search"]
    fn bulls_and_cows_has_a_strongest_strategy() {
        let candidates = Candidates::all(&Board::bulls());
        let strongest = Optimizer::new().strongest().search(&candidates).unwrap();
        assert_eq!(strongest.verdict(), Verdict::Optimal);
        let strongest = strongest.tree().unwrap();
        let reply = Optimizer::new()
            .against(strongest)
            .search(&candidates)
            .unwrap();
        assert_eq!(reply.score_bound(), Some(Fraction::HALF));
        let least = Optimizer::new().search(&candidates).unwrap();
        let least = least.into_tree().unwrap();
        assert!(strongest.total() > least.total());

        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/duels.md");
        let manual = std::fs::read_to_string(manual).unwrap();
        let named = |&strategy: &Greedy| (format!("`{strategy}`"), greedy(&candidates, strategy));
        let opponents = Greedy::ALL.iter().map(named);
        let row = |(name, tree): (String, Tree)| {
            let score = Duel::between(strongest, &tree).unwrap().score();
            format!(
                "| {name} | {} | {:.6} | {score} |",
                tree.total(),
                score.to_f64()
            )
        };
        let rows = Vec::from_iter(
            opponents
                .chain([("the least total".into(), least)])
                .map(row),
        );
        assert!(
            rows.iter().all(|row| manual.contains(row)),
            "{}",
            rows.join("\n")
        );
    }
}
