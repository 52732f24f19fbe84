use proptest::prelude::*;
use proptest::sample::Index;

use super::plain::Plain;
use super::{boards, config, sets};
use crate::kernel::Backend;
use crate::optimal::bounds::{Bound, NEVER, SearchLimits};
use crate::optimal::budget::Budget;
use crate::optimal::matrix::ReplyMatrix;
use crate::optimal::search::{FITS, Goal, Search};
use crate::rules::{Board, Candidates, Clue, Code};

fn depths() -> impl Strategy<Value = u32> {
    prop_oneof![Just(SearchLimits::UNLIMITED), 1..=6u32]
}

fn searching<T>(
    board: &Board,
    secrets: &[Code],
    candidates_only: bool,
    bytes: usize,
    work: impl FnOnce(&Search<'_>, &[u32]) -> T,
) -> T {
    let budget = Budget::new(Default::default());
    let matrix = ReplyMatrix::new(
        board,
        secrets,
        candidates_only,
        bytes,
        Backend::default(),
        &mut budget.meter(),
    );
    let all_secrets: Vec<u32> = (0..secrets.len() as u32).collect();
    work(
        &Search::new(matrix.unwrap(), candidates_only, bytes, &budget),
        &all_secrets,
    )
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn any_set_costs_what_the_plain_search_says_and_no_bound_is_higher(
        (board, secrets) in sets(130, 28),
        candidates_only: bool,
        guesses in depths(),
        bytes in prop_oneof![Just(0), Just(1 << 20)],
    ) {
        let mut plain = Plain::new(&board, &secrets, candidates_only);
        let cost = plain.cost(plain.all_secrets, guesses);
        let limits = SearchLimits::new(board.replies().count(), guesses);
        let holds = |bound: Bound| bound.cost <= cost && (!bound.exact || bound.cost == cost);
        searching(&board, &secrets, candidates_only, bytes, |search, set| {
            let mut worker = search.worker();
            assert!(holds(limits.size_bound(set.len())));
            assert!(holds(worker.best_guess(set, limits, 0..0, Goal::Cheapest).unwrap().bound));
            let fits = worker.solve(set, limits, NEVER, Goal::Any).unwrap();
            assert_eq!(fits, Bound::exactly(if cost < NEVER { FITS } else { NEVER }));
            // Each question finds the answers to those before it in the table.
            for cutoff in (1..=cost.min(200) + 1).chain([NEVER]) {
                let bound = worker.solve(set, limits, cutoff, Goal::Cheapest).unwrap();
                assert!(holds(bound) && bound.settles(cutoff), "{bound:?} for {cost} below {cutoff}");
            }
        });
        // The route of large sets, which no plain search could follow on a set that is large.
        searching(&board, &secrets, candidates_only, bytes, |search, set| {
            let mut worker = search.worker();
            let list = worker.list_moves(set, limits, NEVER).unwrap();
            let found = worker.search_moves(set, &list.moves, list.limits, 0..NEVER, Goal::Cheapest);
            assert_eq!(found.unwrap().bound, Bound::exactly(cost));
        });
    }

    #[test]
    fn a_guess_is_filtered_out_only_after_one_that_costs_the_same(
        board in boards(130, 12),
        secret: Index,
        guess: Index,
    ) {
        let code = |index: Index| board.code_at(index.index(board.code_count())).unwrap();
        let clue = Clue::new(code(guess), code(secret).score(code(guess)));
        let secrets: Vec<Code> = board.codes().filter(|&code| clue.admits(code)).collect();
        let mut plain = Plain::new(&board, &secrets, false);
        searching(&board, &secrets, false, 0, |search, set| {
            let mut filter = search.worker().orbits(set).unwrap();
            let mut admitted = Vec::new();
            for (number, guess) in board.codes().enumerate() {
                let mut replies: Vec<_> = secrets.iter().map(|secret| secret.score(guess)).collect();
                replies.sort();
                let cost = (secrets.len() <= 24).then(|| plain.cost_after(plain.all_secrets, number, SearchLimits::UNLIMITED));
                let traits = (replies, cost);
                if filter.admits(guess) {
                    admitted.push(traits);
                } else {
                    assert!(admitted.contains(&traits), "{guess:?} after {clue:?}");
                }
            }
        });
    }
}

#[test]
fn the_filter_leaves_one_guess_of_each_orbit() {
    let classes = |board: Board, clues: &[&str]| {
        let clues = clues.iter().map(|clue| board.parse_clue(clue).unwrap());
        let candidates = Candidates::after(&board, clues).unwrap();
        searching(&board, &candidates.codes(), false, 0, |search, set| {
            let mut filter = search.worker().orbits(set).unwrap();
            board.codes().filter(|&guess| filter.admits(guess)).count()
        })
    };
    assert_eq!(classes(Board::bulls(), &[]), 1);
    assert_eq!(classes(Board::mastermind(), &[]), 5);
    // Nineteen, and the first guess once more.
    assert_eq!(classes(Board::bulls(), &["0123=01"]), 20);
}
