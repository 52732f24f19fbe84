//! Every fast path against the plain one.

use std::time::Duration;

use bulls_cows::{Backend, Board, Candidates, Clue, Code, Partition, Solver, Strategy};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::Strategy as Values;

use super::plain::{self, Rule};
use super::{after, board, on_threads};
use crate::boards::boards;

const MEASURED: [Strategy; 4] = [
    Strategy::Entropy,
    Strategy::Minimax,
    Strategy::Expected,
    Strategy::Parts,
];

fn code(board: &Board, index: Index) -> Code {
    board.code_at(index.index(board.code_count())).unwrap()
}

/// A game after up to three true clues, none of which wins.
fn positions(most: usize) -> impl Values<Value = Candidates> {
    (
        boards(most, Board::MAX_SYMBOLS),
        any::<Index>(),
        prop::collection::vec(any::<Index>(), 0..4),
    )
        .prop_map(|(board, secret, guesses)| {
            let secret = code(&board, secret);
            let guesses = guesses
                .into_iter()
                .map(|guess| code(&board, guess))
                .filter(|&guess| guess != secret);
            Candidates::after(
                &board,
                guesses.map(|guess| Clue::new(guess, secret.score(guess))),
            )
            .unwrap()
        })
}

fn rules() -> impl Values<Value = Rule> {
    let measures: [fn(&[usize]) -> f64; 3] = [
        |sizes| sizes.iter().filter(|&&size| size == 1).count() as f64,
        // The worst guesses, and merits that crowd the tolerance.
        |sizes| -(sizes.len() as f64),
        |sizes| sizes.iter().map(|&size| (size * size) as f64).sum::<f64>() * -3.1e-10,
    ];
    let custom = measures.map(|measure| Rule {
        measure: Some(measure),
        ..Rule::new(Strategy::Entropy)
    });
    let rules: Vec<Rule> = Strategy::ALL
        .iter()
        .copied()
        .map(Rule::new)
        .chain(custom)
        .collect();
    (select(rules), prop::bool::weighted(0.3)).prop_map(|(rule, candidates_only)| Rule {
        candidates_only,
        ..rule
    })
}

fn solver(rule: Rule) -> Solver<'static> {
    let solver = Solver::new()
        .strategy(rule.strategy)
        .candidates_only(rule.candidates_only);
    match rule.measure {
        Some(measure) => {
            solver.measure(move |partition| measure(&partition.sizes().collect::<Vec<_>>()))
        }
        None => solver,
    }
}

fn parts(partition: &Partition) -> Vec<((usize, usize), usize)> {
    partition
        .parts()
        .map(|(reply, size)| ((reply.bulls(), reply.cows()), size))
        .collect()
}

proptest! {
    #![proptest_config(crate::seeded(1, 200))]

    #[test]
    fn every_back_end_scores_as_the_plain_scorer(
        position in positions(50_000),
        guesses in prop::collection::vec(any::<Index>(), 1..12),
    ) {
        let candidates: Vec<Code> = position.iter().collect();
        let guesses: Vec<Code> = guesses.into_iter().map(|guess| code(position.board(), guess)).collect();
        for backend in Backend::available() {
            let rated = Solver::new().backend(backend).rank_among(&position, guesses.clone()).unwrap();
            for &guess in &guesses {
                let choice = rated.iter().find(|choice| choice.guess() == guess).unwrap();
                prop_assert_eq!(parts(choice.partition()), plain::parts(&candidates, guess), "{}", backend);
                prop_assert_eq!(choice.partition(), &position.partition(guess).unwrap());
            }
        }
    }

    #[test]
    fn the_kernel_visits_every_code_once_with_its_partition(position in positions(800)) {
        let candidates: Vec<Code> = position.iter().collect();
        let plain: Vec<_> = position.board().codes().map(|guess| (guess, plain::parts(&candidates, guess))).collect();
        for backend in Backend::available() {
            let mut visited = Vec::new();
            Solver::new().backend(backend).for_each_partition(&position, |guess, partition| visited.push((guess, parts(partition))));
            visited.sort();
            prop_assert_eq!(&visited, &plain, "{}", backend);
        }
    }

    #[test]
    fn the_tuned_tree_is_the_plain_one(
        position in positions(700),
        rule in rules(),
        opening in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let opening = opening.map(|index| code(position.board(), index));
        let solver = opening.into_iter().fold(solver(rule), Solver::opening);
        let tree = on_threads(1, || solver.tree(&position)).unwrap();
        prop_assert_eq!(rule.audit(&tree, &position, opening), Ok(()));
        prop_assert_eq!(tree.secrets(), position.len() as u64);
        for backend in Backend::available() {
            let other = on_threads(2, || solver.clone().backend(backend).tree(&position));
            prop_assert_eq!(other.as_ref(), Ok(&tree), "{}", backend);
        }
    }

    #[test]
    fn a_clue_keeps_the_codes_that_the_plain_scorer_keeps(position in positions(20_000), guess: Index, secret: Index) {
        let guess = code(position.board(), guess);
        let reply = position.get(secret.index(position.len())).unwrap().score(guess);
        let fitting = position.iter().filter(|code| code.score(guess) == reply);
        prop_assert!(position.with(Clue::new(guess, reply)).unwrap().iter().eq(fitting));
    }

    #[test]
    fn a_move_with_time_to_spare_is_the_untimed_one(position in positions(150), rule in rules(), top in 0..20usize) {
        let timed = solver(rule).move_time(Duration::MAX);
        prop_assert_eq!(timed.choose(&position), solver(rule).choose(&position));
        prop_assert_eq!(timed.rank(&position, top), solver(rule).rank(&position, top));
    }

    #[test]
    fn a_move_with_no_time_is_lawful_and_tells_something(position in positions(1_500), rule in rules()) {
        let hurried = solver(rule).move_time(Duration::ZERO);
        let (choice, ranking) = (hurried.choose(&position).unwrap(), hurried.rank(&position, 5));
        prop_assert!(choice.partition().can_win() || (!rule.candidates_only && choice.partition().part_count() > 1));
        prop_assert!(choice.sample().is_some_and(|sample| sample.is_timed()) || choice == solver(rule).choose(&position).unwrap());
        prop_assert!(!ranking.is_empty());
        for choice in ranking.iter().chain([&choice]) {
            prop_assert_eq!(choice.partition(), &position.partition(choice.guess()).unwrap());
        }
    }

    #[test]
    fn moves_and_rankings_are_the_plain_ones(position in positions(2_000), rule in rules(), top in 0..90usize) {
        let (board, made) = (position.board(), position.clues().len());
        let candidates: Vec<Code> = position.iter().collect();
        let choice = solver(rule).choose(&position).unwrap();
        prop_assert_eq!((choice.guess(), choice.sample()), (rule.pick(board, &candidates, made), None));
        let ranked: Vec<Code> = solver(rule).rank(&position, top).iter().map(|choice| choice.guess()).collect();
        prop_assert_eq!(ranked, rule.rank(board, &candidates, made, top, false));
    }
}

#[test]
fn the_audit_catches_a_tree_of_another_strategy() {
    let position = after(&Board::mastermind(), &["0011=10"]);
    let tree = Solver::new()
        .strategy(Strategy::Expected)
        .tree(&position)
        .unwrap();
    assert_eq!(
        Rule::new(Strategy::Expected).audit(&tree, &position, None),
        Ok(())
    );
    assert!(
        Rule::new(Strategy::Parts)
            .audit(&tree, &position, None)
            .is_err()
    );
}

mod large {
    use super::*;

    /// Random small boards reach neither long codes with many symbols, nor families of many batches.
    #[test]
    #[ignore = "a large search"]
    fn trees_deep_in_large_boards_are_the_plain_ones() {
        for (length, symbols, repeats, most) in [
            (7, 7, false, 150),
            (8, 8, false, 20),
            (9, 3, true, 40),
            (10, 3, true, 15),
            (3, 33, true, 12),
            (3, 20, false, 60),
            (5, 10, false, 30),
        ] {
            let board = board(length, symbols, repeats);
            let secret = board.code_at(board.code_count() / 3).unwrap();
            let mut position = Candidates::all(&board);
            while position.len() > most {
                let guess = position
                    .iter()
                    .filter(|&code| code != secret)
                    .nth(position.len() / 2)
                    .unwrap();
                position = position
                    .with(Clue::new(guess, secret.score(guess)))
                    .unwrap();
            }
            for strategy in [Strategy::Entropy, Strategy::Minimax] {
                let trees: Vec<_> = Backend::available()
                    .map(|backend| {
                        Solver::new()
                            .strategy(strategy)
                            .backend(backend)
                            .tree(&position)
                            .unwrap()
                    })
                    .collect();
                assert_eq!(
                    Rule::new(strategy).audit(&trees[0], &position, None),
                    Ok(()),
                    "{board}"
                );
                assert!(trees.iter().all(|tree| *tree == trees[0]), "{board}");
            }
        }
    }

    /// A measure of one's own takes no bounds and no estimates, so it checks them at a size that the
    /// plain scorer cannot reach. At this size the threads have work too.
    #[test]
    #[ignore = "a large search"]
    fn bounds_and_threads_change_no_guess_on_a_large_board() {
        let all = Candidates::all(&board(5, 8, true));
        let squares = |partition: &Partition| {
            -(partition.sizes().map(|size| size * size).sum::<usize>() as f64)
        };
        for (strategy, unbounded) in [
            (Strategy::Entropy, Solver::new().measure(Partition::bits)),
            (Strategy::Expected, Solver::new().measure(squares)),
        ] {
            let solver = Solver::new().strategy(strategy);
            let tree = on_threads(1, || solver.tree(&all)).unwrap();
            assert_eq!(on_threads(2, || solver.tree(&all)).unwrap(), tree);
            let first = tree.root().guess();
            for (reply, node) in tree.root().children() {
                let position = all.with(Clue::new(first, reply)).unwrap();
                assert_eq!(unbounded.choose(&position).unwrap().guess(), node.guess());
            }
        }
    }

    /// A ranking scores every guess in full.
    #[test]
    #[ignore = "a large search"]
    fn one_move_heads_the_ranking_on_any_number_of_threads() {
        let position = after(&board(6, 7, true), &["001123=11"]);
        for strategy in MEASURED {
            let solver = Solver::new().strategy(strategy);
            let expected = solver.rank(&position, 1).remove(0);
            assert_eq!(expected.sample(), None);
            for threads in [1, 2, 3] {
                assert_eq!(
                    on_threads(threads, || solver.choose(&position)).unwrap(),
                    expected
                );
            }
        }
    }

    #[test]
    #[ignore = "a large search"]
    fn costs_do_not_overflow_on_a_million_candidates() {
        let board = board(4, 32, true);
        let all = Candidates::all(&board);
        let kinds =
            ["0000", "0001", "0011", "0012", "0123"].map(|text| board.parse_code(text).unwrap());
        for strategy in MEASURED {
            let solver = Solver::new().strategy(strategy);
            assert_eq!(
                solver.choose(&all).unwrap(),
                solver.rank_among(&all, kinds).unwrap()[0]
            );
        }
    }

    #[test]
    #[ignore = "a large search"]
    fn the_largest_board_is_scored_as_by_the_plain_scorer() {
        let board = board(8, 8, true);
        let position = after(&board, &["77777766=42"]);
        let candidates: Vec<Code> = position.iter().collect();
        let guesses = board
            .code_at(0)
            .into_iter()
            .chain(candidates.iter().copied().rev().step_by(97));
        for choice in Solver::new().rank_among(&position, guesses).unwrap() {
            assert_eq!(
                parts(choice.partition()),
                plain::parts(&candidates, choice.guess())
            );
        }
    }
}
