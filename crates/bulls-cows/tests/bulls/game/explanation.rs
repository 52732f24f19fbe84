use std::collections::{BTreeMap, BTreeSet};

use bulls_cows::game::Explanation;
use bulls_cows::{Candidates, Code, Solver};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{after, seeded, small_board, truthful};

fn separates(guess: Code, candidates: &Candidates) -> bool {
    let replies: BTreeSet<_> = candidates.iter().map(|code| code.score(guess)).collect();
    replies.len() == candidates.len()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_explanation_equals_a_plain_count(
        board in small_board(),
        secret in 0..9999usize,
        guesses in vec(0..9999usize, 0..4),
    ) {
        let candidates = Candidates::after(&board, truthful(&board, secret, &guesses)).unwrap();
        let explanation = Explanation::of(&candidates);
        let spelt: Vec<Vec<char>> =
            candidates.iter().map(|code| board.spell(code).chars().collect()).collect();

        let mut sets = BTreeMap::new();
        for code in &spelt {
            *sets.entry(Vec::from_iter(BTreeSet::from_iter(code.clone()))).or_insert(0) += 1;
        }
        let structures = explanation.structures();
        prop_assert!(structures.is_sorted_by(|a, b| a.size() >= b.size()));
        let found = structures.iter().map(|found| (found.symbols().to_vec(), found.size()));
        prop_assert_eq!(BTreeMap::from_iter(found), sets);

        for (index, symbol) in board.alphabet().iter().enumerate() {
            let holding = spelt.iter().filter(|code| code.contains(symbol)).count();
            prop_assert_eq!(explanation.shares()[index], holding);
            for (place, shares) in explanation.shares_by_place().enumerate() {
                let there = spelt.iter().filter(|code| code[place] == *symbol).count();
                prop_assert_eq!(shares[index], there);
            }
        }

        let any = board.codes().any(|guess| separates(guess, &candidates));
        prop_assert_eq!(explanation.separator().is_some(), any);
        if let Some(separator) = explanation.separator() {
            let can_win = candidates.iter().any(|guess| separates(guess, &candidates));
            prop_assert_eq!(separator.can_win(), can_win);
            prop_assert!(separates(separator.guess(), &candidates));
            prop_assert_eq!(separator.outcomes().len(), candidates.len());
            for &(reply, secret) in separator.outcomes() {
                prop_assert_eq!(secret.score(separator.guess()), reply);
            }
        }
    }
}

#[test]
fn a_separator_need_not_be_a_candidate() {
    // 0127, 0128 and 0129: each gives the other two the same reply.
    let candidates = after("0123=30 0124=30 3456=00");
    let explanation = Explanation::of(&candidates);
    let separator = explanation.separator().unwrap();
    assert_eq!(
        (separator.outcomes().len(), separator.can_win()),
        (3, false)
    );
}

#[test]
fn the_structural_strategy_aims_at_a_largest_structure() {
    let candidates = after("0123=01 1456=11");
    let solver = Solver::new().strategy(bulls_cows::Strategy::Structural);
    let guess = solver.choose(&candidates).unwrap().guess();
    let symbols = Vec::from_iter(BTreeSet::from_iter(candidates.board().spell(guess).chars()));
    let explanation = Explanation::of(&candidates);
    let structures = explanation.structures();
    let aimed_at = structures.iter().find(|found| found.symbols() == symbols);
    assert_eq!(aimed_at.unwrap().size(), structures[0].size());
    assert!(structures.last().unwrap().size() < structures[0].size());
}
