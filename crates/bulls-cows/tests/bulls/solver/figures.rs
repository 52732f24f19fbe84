//! Published figures, and those of programs that share no code with this one.

use bulls_cows::{Backend, Board, Candidates, Solver, Strategy};

use super::after;

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!(
        (found - expected).abs() < within,
        "{found} is not {expected}"
    );
}

#[test]
fn the_first_guess_yields_2_77_of_12_3_bits() {
    let board = Board::bulls();
    let all = Candidates::all(&board);
    assert_eq!((all.len(), board.replies().count()), (5040, 14));
    assert_near(all.bits(), 12.299208, 1e-6);
    let first = Solver::new().choose(&all).unwrap();
    assert_eq!(board.spell(first.guess()), "0123");
    assert_near(first.partition().bits(), 2.7711521658, 1e-10);
    let sizes: Vec<usize> = first.partition().parts().map(|part| part.1).collect();
    assert_eq!(
        sizes,
        [360, 1440, 1260, 264, 9, 480, 720, 216, 8, 180, 72, 6, 24, 1]
    );
    assert!(
        first
            .partition()
            .parts()
            .map(|part| part.0)
            .eq(board.replies())
    );
}

#[test]
fn the_best_second_guess_is_the_first_of_1440_that_tie() {
    let board = Board::bulls();
    let position = after(&board, &["0123=01"]);
    assert_eq!(position.len(), 1440);
    assert_near(position.bits(), 10.491853, 1e-6);
    let ranked = Solver::new().rank(&position, usize::MAX);
    assert_eq!(
        (ranked.len(), board.spell(ranked[0].guess())),
        (5040, "1456".into())
    );
    let best = |bits: f64| (bits - 2.8588645483).abs() < 1e-10;
    assert_eq!(
        ranked
            .iter()
            .take_while(|choice| best(choice.partition().bits()))
            .count(),
        1440
    );
    let poor = position
        .partition(board.parse_code("0132").unwrap())
        .unwrap();
    assert_near(poor.bits(), 0.6500224216, 1e-10);
}

#[test]
fn a_poor_second_guess_costs_a_thousand_more() {
    let board = Board::bulls();
    for (second, total) in [("1456", 7989), ("0132", 9084)] {
        let solver = Solver::new().opening(board.parse_code(second).unwrap());
        assert_eq!(
            solver.tree(&after(&board, &["0123=01"])).unwrap().total(),
            total
        );
    }
}

#[test]
fn each_strategy_has_its_total_and_distribution() {
    let table: [(Strategy, u64, &[u64]); 6] = [
        (
            Strategy::Entropy,
            26424,
            &[1, 5, 62, 611, 2483, 1779, 98, 1],
        ),
        (
            Strategy::Structural,
            26823,
            &[1, 5, 100, 551, 2231, 1912, 239, 1],
        ),
        (Strategy::Minimax, 27139, &[1, 3, 44, 515, 2124, 2151, 202]),
        (Strategy::Expected, 26551, &[1, 4, 59, 574, 2430, 1885, 87]),
        (
            Strategy::Parts,
            26751,
            &[1, 11, 80, 556, 2277, 1929, 183, 3],
        ),
        (
            Strategy::First,
            28024,
            &[1, 13, 108, 596, 1668, 1768, 752, 129, 5],
        ),
    ];
    for (strategy, total, distribution) in table {
        for backend in Backend::available() {
            let solver = Solver::new().strategy(strategy).backend(backend);
            let tree = solver.tree(&Candidates::all(&Board::bulls())).unwrap();
            assert_eq!(
                (tree.total(), tree.distribution()),
                (total, distribution),
                "{solver:?}"
            );
            assert_eq!((tree.secrets(), tree.worst()), (5040, distribution.len()));
        }
    }
}

#[test]
fn mastermind_and_candidates_only_have_their_totals() {
    for (strategy, mastermind, candidates_only) in [
        (Strategy::Entropy, 5722, 26781),
        (Strategy::Minimax, 5801, 26983),
        (Strategy::Expected, 5696, 26808),
        (Strategy::Parts, 5668, 26991),
        (Strategy::First, 7471, 28024),
    ] {
        let total = |solver: Solver, board| solver.tree(&Candidates::all(&board)).unwrap().total();
        let solver = Solver::new().strategy(strategy);
        assert_eq!(
            total(solver.clone(), Board::mastermind()),
            mastermind,
            "{strategy}"
        );
        assert_eq!(
            total(solver.candidates_only(true), Board::bulls()),
            candidates_only,
            "{strategy}"
        );
    }
}

#[test]
fn a_game_follows_the_tree_and_learns_every_bit() {
    let board = Board::bulls();
    for &strategy in Strategy::ALL {
        let solver = Solver::new()
            .strategy(strategy)
            .opening(board.parse_code("9517").unwrap());
        let tree = solver.tree(&Candidates::all(&board)).unwrap();
        for secret in board.codes().step_by(331) {
            let turns = solver.solve(&board, secret).unwrap();
            let guesses = turns.iter().map(|turn| turn.clue().guess()).collect();
            assert_eq!(tree.play(secret), Some(guesses));
            assert_near(
                turns.iter().map(|turn| turn.learnt().bits()).sum(),
                5040f64.log2(),
                1e-9,
            );
        }
    }
}
