//! The kernels and the matrix, against rating every guess with the plain scorer; the rollouts; and
//! the whole search, against that of the classic boards.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::game::Game;
use super::hard::HardMode;
use super::limits::Limits;
use super::matrix::Matrix;
use super::rollouts::Rollouts;
use super::run::{least_total, limits};
use super::search::Search;
use crate::greedy::Strategy;
use crate::kernel::Backend;
use crate::optimal::bounds::{Cost, NEVER};
use crate::optimal::budget::Budget;
use crate::optimal::job::Job;
use crate::optimal::{Optimizer, Outcome};
use crate::rules::{Board, BoardBuilder, Candidates, Clue, Replies, Words};
use crate::tree::Tree;

fn board(random: &mut Pcg64, length: usize, heaviest: f64) -> BoardBuilder {
    let mut word = |_| {
        let word: String = (0..length)
            .map(|_| random.random_range('a'..='h'))
            .collect();
        (word, random.random_range(1.0..=heaviest).round())
    };
    let words: BTreeMap<String, f64> = (0..450).map(&mut word).collect();
    Board::builder().words(Words::weighted(words).unwrap())
}

/// The bound of each guess that is legal after `played`, splits `set`, and may fit the depth.
fn plain_bounds(game: &Game<'_>, set: &[u32], played: u32, limits: Limits<'_>) -> Vec<(u32, Cost)> {
    let (list, word) = (game.list, |guess: u32| game.words[guess as usize]);
    let reply = list.reply(list.score(word(set[0]), word(played)));
    let legal = list.legal_guesses(&[Clue::new(game.code(played), reply)]);
    let bound = |guess: u32| {
        let mut parts = BTreeMap::<u32, Vec<u32>>::new();
        for &secret in set.iter().filter(|&&secret| secret != guess) {
            let id = list.score(word(secret), word(guess));
            parts.entry(id).or_default().push(secret);
        }
        let below = parts.values().map(|part| match part.len() == set.len() {
            true => NEVER,
            false => game.size_bound(part, limits.below()).cost,
        });
        let cost = below.fold(limits.price(0) * game.weight(set), |sum, cost| {
            (sum + cost).min(NEVER)
        });
        (guess, cost)
    };
    let guesses = (0..game.words.len() as u32).filter(|&guess| legal.contains(&word(guess)));
    let guesses = guesses.chain(set.iter().copied());
    let bounds: BTreeMap<u32, Cost> = guesses.map(bound).collect();
    bounds
        .into_iter()
        .filter(|&(_, cost)| cost < NEVER)
        .collect()
}

#[test]
fn a_scan_keeps_exactly_the_guesses_whose_bound_is_below_the_cutoff() {
    let random = &mut Pcg64::seed_from_u64(17);
    let many = |secret: &str, guess: &str| {
        let hash = |sum: u32, byte| sum.wrapping_mul(31) + u32::from(byte);
        (secret
            .bytes()
            .chain(guess.bytes())
            .take(8)
            .fold(0, |sum, b| hash(sum % 9973, b))
            % 601) as u16
    };
    let boards = [
        board(random, 5, 1.0).replies(Replies::Places),
        board(random, 5, 1.0).replies(Replies::Places).hard(true),
        board(random, 4, 5000.0).replies(Replies::Places),
        board(random, 4, 1.0).replies(Replies::Counts),
        board(random, 6, 1.0).replies(Replies::Counts),
        board(random, 5, 1.0).reply_rule(many),
    ];
    for board in boards {
        let candidates = Candidates::all(&board.build().unwrap());
        let (list, options) = (candidates.board().to_list().unwrap(), Optimizer::new());
        let game = Game::new(&list, &candidates, &options, list.is_weighted());
        let (budget, all) = (Budget::new(options.control.start()), game.secrets());
        let stored = Backend::available().map(|backend| (backend, usize::MAX));
        for (backend, bytes) in stored.chain([(Backend::default(), 0)]) {
            let matrix = Matrix::new(&game, bytes, backend, &mut budget.meter()).unwrap();
            let hard = list
                .is_hard()
                .then(|| HardMode::new(&list, &game.words, bytes));
            let search = Search::new(&game, &matrix, hard.as_ref(), 0, &budget);
            for size in [3, 8, 21, 70, 140, 300] {
                let played = *all.choose(random).unwrap();
                let mut worker = search.worker(&[played]);
                let mut set: Vec<u32> = all.sample(random, size).copied().collect();
                set.sort_unstable();
                if list.is_hard() {
                    let split = worker.split(&set, played).unwrap();
                    set = split
                        .parts()
                        .max_by_key(|part| part.len())
                        .unwrap()
                        .to_vec();
                }
                let limits = Limits {
                    prices: [&[1][..], &[3, 40, 17, 9, 0], &[1, 2, 5, 30, 2, 0]]
                        .choose(random)
                        .unwrap(),
                    guesses: *[2, 3, Limits::UNLIMITED, Limits::UNLIMITED]
                        .choose(random)
                        .unwrap(),
                    spread: random.random_range(3..=matrix.branches().min(30) + 2),
                    branches: matrix.branches(),
                };
                let mut expected = plain_bounds(&game, &set, played, limits);
                let mut costs: Vec<Cost> = expected.iter().map(|&(_, cost)| cost).collect();
                costs.sort_unstable();
                let least = worker.least_move(&set, limits, NEVER).unwrap();
                assert_eq!(least.map(|found| found.bound.cost), costs.first().copied());

                let cutoff = costs.get(costs.len() / 8).map_or(NEVER, |cost| cost + 1);
                let capped = worker.least_move(&set, limits, cutoff).unwrap();
                assert_eq!(
                    capped.map(|found| found.guess),
                    least.map(|found| found.guess)
                );
                let moves = worker.list_moves(&set, &mut { limits }, cutoff).unwrap();
                let mut found: Vec<_> = moves.iter().map(|m| (m.guess, m.bound.cost)).collect();
                found.sort_unstable();
                expected.retain(|&(_, cost)| cost < cutoff);
                assert_eq!(found, expected);
            }
        }
    }
}

#[test]
fn rollouts_give_legal_strategies_that_beat_the_greedy_ones() {
    let random = &mut Pcg64::seed_from_u64(3);
    let boards = [
        board(random, 3, 9.0).replies(Replies::Places).hard(true),
        board(random, 3, 1.0).replies(Replies::Counts),
    ];
    for board in boards {
        let all = Candidates::all(&board.build().unwrap());
        let (list, options) = (all.board().to_list().unwrap(), Optimizer::new());
        let (job, game) = (
            Job::new(&options, &all),
            Game::new(&list, &all, &options, true),
        );
        let budget = Budget::new(job.stop);
        let matrix =
            Matrix::new(&game, usize::MAX, Backend::default(), &mut budget.meter()).unwrap();
        let hard = list
            .is_hard()
            .then(|| HardMode::new(&list, &game.words, usize::MAX));
        let search = Search::new(&game, &matrix, hard.as_ref(), 1 << 20, &budget);
        search.next_turn.store(0, Relaxed);
        search.solved_below.store(6, Relaxed);

        let mut tree = job.greedy(Strategy::First, None, false).unwrap();
        let reported = AtomicU64::new(0);
        let report = |_, upper| reported.store(upper, Relaxed);
        let mut rollouts =
            Rollouts::new(&job, &tree, limits(&job, matrix.branches(), &[1]), &report);
        rollouts.take_turn(&search);
        rollouts.offer_best(&game, &mut tree);

        let mut total = 0;
        for secret in all.iter() {
            let (guesses, mut clues) = (tree.play(secret).unwrap(), Vec::new());
            for &guess in &guesses {
                all.board().check_after(&clues, guess).unwrap();
                clues.push(Clue::new(guess, all.board().answer(secret, guess)));
            }
            total += all.board().weight(secret) * guesses.len() as u64;
        }
        assert_eq!(total, reported.load(Relaxed));
        assert!(
            total
                < job
                    .greedy(Strategy::Entropy, None, false)
                    .unwrap()
                    .weighted_total()
        );
    }
}

/// Duels are the only searches that come here with a classic board, and use its symmetries.
fn assert_both_searches_agree(board: BoardBuilder, options: Optimizer<'_>) {
    let all = Candidates::all(&board.build().unwrap());
    let (ours, theirs) = (least_total(&options, &all), options.search(&all));
    let total = |outcome: Outcome| (outcome.lower_bound(), outcome.tree().map(Tree::total));
    assert_eq!(ours.map(total), theirs.map(total));
}

#[test]
fn small_boards_have_the_optima_of_the_classic_search() {
    let board = |length, symbols| Board::builder().length(length).symbols(symbols);
    assert_both_searches_agree(board(3, 6).leading_zero(false), Optimizer::new());
    assert_both_searches_agree(board(4, 4).repeats(true), Optimizer::new());
    assert_both_searches_agree(board(3, 6), Optimizer::new().max_guesses(4));
}

mod large {
    use super::*;

    #[test]
    #[ignore = "takes seconds"]
    fn large_boards_have_the_optima_of_the_classic_search() {
        let mastermind = Board::builder().symbols(6).repeats(true);
        assert_both_searches_agree(mastermind, Optimizer::new().max_guesses(5));
        assert_both_searches_agree(Board::builder(), Optimizer::new());
    }
}
