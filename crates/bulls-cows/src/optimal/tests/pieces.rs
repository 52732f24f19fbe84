use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{config, sets};
use crate::kernel::Backend;
use crate::kernel::matrix::ReplyNumber;
use crate::optimal::bounds::{Bound, SearchLimits};
use crate::optimal::budget::Budget;
use crate::optimal::matrix::ReplyMatrix;
use crate::optimal::scan::{HOPELESS, Summary};
use crate::optimal::transposition::TranspositionTable;
use crate::rules::{Board, Candidates, Code, Reply};
use crate::symmetry::canonical_form;

/// The spread of a guess, and its penalty with and without the sizes of the parts.
fn plain_figures(
    board: &Board,
    secrets: &[Code],
    guess: Code,
    limits: SearchLimits,
) -> (u8, [u8; 2]) {
    let mut sizes = BTreeMap::<Reply, u32>::new();
    for secret in secrets {
        *sizes.entry(secret.score(guess)).or_default() += 1;
    }
    let spread = sizes.len() as u32 + u32::from(sizes.contains_key(&board.winning_reply()));
    let lack = limits.replies + 1 - spread;
    let excess: u32 = sizes
        .values()
        .map(|size| size.saturating_sub(limits.spread - 1))
        .sum();
    let whole = match sizes
        .values()
        .all(|&size| size <= limits.below().capacity().into())
    {
        true => (lack + excess).min(254) as u8,
        false => HOPELESS,
    };
    (spread as u8, [lack as u8, whole])
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn every_back_end_scans_a_set_against_itself_as_the_plain_scorer_does(
        (board, secrets) in sets(3200, 100),
        guesses in prop_oneof![Just(SearchLimits::UNLIMITED), 2..=4u32],
    ) {
        let limits = SearchLimits::new(board.replies().count(), guesses);
        let figures: Vec<_> = secrets.iter().map(|&guess| plain_figures(&board, &secrets, guess, limits)).collect();
        let set: Vec<u32> = (0..secrets.len() as u32).collect();
        let (budget, mut penalties) = (Budget::new(Default::default()), Vec::new());
        for backend in Backend::available() {
            let matrix = ReplyMatrix::new(&board, &secrets, true, 0, backend, &mut budget.meter()).unwrap();
            let summary = matrix.scan_among(&set, limits, &mut Default::default(), &mut penalties);
            prop_assert_eq!(Some(summary.spread), figures.iter().map(|f| f.0).max());
            prop_assert!(penalties.iter().zip(&figures).all(|(&penalty, f)| penalty == f.1[1]), "{}", backend);
        }
    }

    #[test]
    fn every_back_end_splits_a_set_by_its_own_secrets((board, secrets) in sets(3200, 600)) {
        let set: Vec<u32> = (0..secrets.len() as u32).collect();
        let (budget, mut square) = (Budget::new(Default::default()), Default::default());
        for backend in Backend::available() {
            let matrix = ReplyMatrix::new(&board, &secrets, true, 0, backend, &mut budget.meter()).unwrap();
            matrix.lay_out(&set, &mut square);
            for (row, &guess) in secrets.iter().enumerate().rev().step_by(17) {
                let (mut sizes, mut plain) = ([0; Reply::COUNT], [0; Reply::COUNT]);
                matrix.count_among(&square.0, row, &mut sizes);
                for secret in &secrets {
                    plain[ReplyNumber::of(secret.score(guess), board.length()).index()] += 1;
                }
                prop_assert_eq!(sizes, plain, "{}", backend);
            }
        }
    }

    #[test]
    fn every_back_end_scans_as_the_plain_scorer_does(
        (board, secrets) in sets(3200, 255),
        guesses in prop_oneof![Just(SearchLimits::UNLIMITED), 2..=4u32],
    ) {
        let limits = SearchLimits::new(board.replies().count(), guesses);
        let figures: Vec<_> = board.codes().map(|guess| plain_figures(&board, &secrets, guess, limits)).collect();
        let set: Vec<u32> = (0..secrets.len() as u32).collect();
        let budget = Budget::new(Default::default());
        for backend in Backend::available() {
            for (bytes, sizes) in [(0, false), (0, true), (1 << 30, false), (1 << 30, true)] {
                let meter = &mut budget.meter();
                let matrix = ReplyMatrix::new(&board, &secrets, false, bytes, backend, meter).unwrap();
                let expected: Vec<u8> = figures.iter().map(|f| f.1[usize::from(sizes)]).collect();
                let penalty = *expected.iter().min().unwrap();
                let spread = figures.iter().map(|f| f.0).max().unwrap();
                let (mut penalties, mut found) = (Vec::new(), Vec::new());
                let summary = matrix.scan(&set, limits, sizes, &mut penalties, meter).unwrap();
                prop_assert_eq!(summary, Summary { penalty, spread });
                prop_assert_eq!(&penalties[..expected.len()], &expected);

                let next = expected.iter().copied().filter(|&p| p > penalty).min();
                prop_assert_eq!(matrix.find(&penalties, penalty, &mut found), next.unwrap_or(HOPELESS));
                let best = (0..).zip(&expected).filter(|&(_, &p)| p == penalty);
                prop_assert_eq!(found, best.map(|(guess, _)| guess).collect::<Vec<u32>>());
            }
        }
    }
}

#[test]
fn isomorphic_sets_share_their_canonical_form() {
    let form = |board: &Board, clues: [&str; 2]| {
        let candidates = Candidates::after(board, clues.map(|c| board.parse_clue(c).unwrap()));
        let secrets = candidates.unwrap().codes().into_owned();
        let (set, mut form) = (Vec::from_iter(0..secrets.len() as u32), Vec::new());
        canonical_form(board, &secrets, &set, &mut form);
        form
    };
    let board = Board::mastermind();
    let first = form(&board, ["0012=01", "1234=11"]);
    assert_eq!(first, form(&board, ["3455=01", "1234=11"]));
    assert_ne!(first, form(&board, ["0012=01", "1234=02"]));

    // Without a leading zero, the first place is like no other.
    let board = Board::builder()
        .symbols(6)
        .repeats(true)
        .leading_zero(false)
        .build()
        .unwrap();
    assert_ne!(
        form(&board, ["1112=30", "3333=00"]),
        form(&board, ["2111=30", "3333=00"])
    );
}

#[test]
fn a_full_table_forgets_small_sets_and_keeps_large_ones() {
    let transpositions = TranspositionTable::new(1 << 17);
    let key = |members: &[u64]| transpositions.key(0, members, &mut Vec::new());
    let large = Vec::from_iter(0..100);
    transpositions.put(key(&large), Bound::at_least(300));
    transpositions.put(key(&large), Bound::at_least(290));
    (0..20_000).for_each(|n| transpositions.put(key(&[n]), Bound::exactly(n)));
    assert_eq!(transpositions.get(&key(&large)), Some(Bound::at_least(300)));
    let kept: Vec<_> = (0..20_000)
        .filter_map(|n| Some((n, transpositions.get(&key(&[n]))?)))
        .collect();
    assert!((100..2000).contains(&kept.len()), "{}", kept.len());
    assert!(kept.iter().all(|&(n, bound)| bound == Bound::exactly(n)));
}
