//! The anytime search alone, run until it has nothing left to try.

use std::collections::BTreeSet;

use fsm_core::support::StopCondition;
use proptest::prelude::*;

use super::boards::{board, boards};
use super::{config, sets};
use crate::greedy::{Forecast, GUESS, Shortlister, Solver, Strategy as Greedy};
use crate::kernel::{Backend, Packer};
use crate::optimal::Optimizer;
use crate::optimal::anytime::Improver;
use crate::optimal::job::Job;
use crate::rules::{Candidates, Code};
use crate::tree::Tree;

/// What the search makes of the tree that always guesses the first candidate.
fn improved(options: &Optimizer<'_>, candidates: &Candidates) -> Option<Tree> {
    let job = Job::new(options, candidates);
    let mut improver = Improver::new(&job);
    improver.offer(&job.greedy(Greedy::First, None, false).unwrap());
    improver.take_turn(1 << 50);
    let tree = improver.into_tree()?;
    let games = candidates.iter().map(|secret| tree.play(secret).unwrap());
    assert_eq!(
        games.map(|game| game.len() as u64).sum::<u64>(),
        tree.total()
    );
    assert_eq!(job.bounds().1, tree.total());
    Some(tree)
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn no_greedy_tree_with_any_opening_is_better(board in boards(64, 8), only: bool) {
        let (all, options) = (Candidates::all(&board), Optimizer::new().candidates_only(only));
        let tree = improved(&options, &all).unwrap();
        prop_assert_eq!(options.why_unfit(&tree, &all), None);
        for (&strategy, opening) in Greedy::ALL.iter().cycle().zip(board.codes()) {
            let solver = Solver::new().strategy(strategy).candidates_only(only).opening(opening);
            prop_assert!(tree.total() <= solver.tree(&all).unwrap().total());
        }
    }

    #[test]
    fn a_shortlist_holds_the_lowest_forecasts((board, set) in sets(700, 60), width in 1..30usize) {
        let forecast = Forecast::fitted(&board, set.len(), 4 * set.len() as u64);
        let plain = |guess: Code| {
            let size = |reply| set.iter().filter(|code| code.score(guess) == reply).count();
            let parts = board.replies().map(|reply| forecast.of_part(size(reply) as u32));
            parts.sum::<u64>() + GUESS * u64::from(!set.contains(&guess))
        };
        let costs: BTreeSet<u64> = board.codes().map(plain).collect();
        let entries = Packer::new(&board).entries(set.iter().copied());
        for backend in Backend::available() {
            let lister = Shortlister::new(&board, forecast, false, backend, StopCondition::default());
            let list = lister.list(&mut lister.scratch(), &entries, u64::MAX, width, u64::MAX).unwrap();
            prop_assert!(list.iter().all(|&(cost, guess)| cost == plain(guess)), "{}", backend);
            let last = if list.len() < width { u64::MAX } else { list[width - 1].0 };
            let listed: BTreeSet<u64> = list.iter().map(|&(cost, _)| cost).collect();
            prop_assert!(listed.iter().eq(costs.range(..=last)), "{}", backend);
        }
    }
}

#[test]
fn it_reaches_the_optimum_of_a_small_board_with_no_proof() {
    let all = Candidates::all(&board(4, 4, true, true).unwrap());
    for options in [
        Optimizer::new(),
        Optimizer::new().candidates_only(true),
        Optimizer::new().max_guesses(4),
    ] {
        let optimum = options.search(&all).unwrap().into_tree().unwrap();
        assert_eq!(improved(&options, &all).unwrap().total(), optimum.total());
    }
    assert_eq!(improved(&Optimizer::new().max_guesses(3), &all), None);
}
