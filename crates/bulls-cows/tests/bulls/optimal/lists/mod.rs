//! The exact search on lists of words, and duels.

mod duels;
mod optima;
mod plain;

use bulls_cows::optimal::Optimizer;
use bulls_cows::{Board, Candidates, Clue, Replies, Words};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use self::plain::Terms;

/// Up to `count` different words, in which the early letters are the commonest.
fn words(random: &mut Pcg64, count: usize, length: usize, letters: u8) -> Vec<String> {
    let mut letter = || {
        let draws = [(); 2].map(|()| random.random_range(0..letters));
        char::from(b'a' + draws[0].min(draws[1]))
    };
    let word = |_| (0..length).map(|_| letter()).collect();
    let words: std::collections::BTreeSet<String> = (0..count).map(word).collect();
    words.into_iter().collect()
}

/// A game with few enough secrets for the plain search.
fn small_board(random: &mut Pcg64) -> Board {
    let kind = random.random_range(0..8);
    if kind == 0 {
        let (length, symbols) = *[(2, 4), (2, 5), (3, 3), (3, 4)].choose(random).unwrap();
        let board = Board::builder().length(length).symbols(symbols);
        let board = board
            .leading_zero(random.random())
            .any_guess(random.random());
        return board.build().unwrap();
    }
    let (length, letters) = *[(2, 9), (2, 20), (3, 4), (3, 12), (5, 3), (6, 3)]
        .choose(random)
        .unwrap();
    let (secrets, guesses) = (random.random_range(1..20), random.random_range(1..12));
    let secrets = words(random, secrets, length, letters);
    let heaviest: f64 = *[0.0, 0.0, 2.0, 12.0].choose(random).unwrap();
    let weigh = |word| (word, random.random_range(0.0..=heaviest).exp2().round());
    let board = Board::builder()
        .words(Words::weighted(secrets.iter().map(weigh)).unwrap())
        .guesses(Words::new(words(random, guesses, length, letters)).unwrap());
    let board = match kind {
        1 | 2 => board.replies(Replies::Counts),
        3 => board.reply_rule(|secret: &str, guess: &str| u16::from(secret < guess)),
        4 => board.replies(Replies::Places),
        _ => board.replies(Replies::Places).hard(true),
    };
    board.build().unwrap()
}

/// A position of a small game, and what is asked of the strategy.
fn questions() -> impl Strategy<Value = (Candidates, Terms)> {
    any::<u64>().prop_map(|seed| {
        let random = &mut Pcg64::seed_from_u64(seed);
        let board = small_board(random);
        let mut candidates = Candidates::all(&board);
        let secret = candidates
            .get(random.random_range(0..candidates.len()))
            .unwrap();
        let guess = *plain::legal(&candidates).choose(random).unwrap();
        if random.random_ratio(1, 5) && guess != secret {
            candidates =
                (candidates.with(Clue::new(guess, board.score(secret, guess).unwrap()))).unwrap();
        }
        let opening = plain::legal(&candidates).choose(random).copied();
        let terms = Terms {
            candidates_only: random.random_ratio(1, 5),
            max_guesses: Some(random.random_range(1..10)).filter(|&most| most < 6),
            opening: opening.filter(|_| random.random_ratio(1, 4)),
        };
        (candidates, terms)
    })
}

fn optimizer<'a>(terms: Terms) -> Optimizer<'a> {
    let mut optimizer = Optimizer::new().candidates_only(terms.candidates_only);
    if let Some(guesses) = terms.max_guesses {
        optimizer = optimizer.max_guesses(guesses);
    }
    match terms.opening {
        Some(guess) => optimizer.opening(guess),
        None => optimizer,
    }
}
