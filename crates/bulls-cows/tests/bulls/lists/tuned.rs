//! The tuned path against the plain one, on random games.

use std::collections::BTreeMap;
use std::time::Duration;

use bulls_cows::{Backend, Board, Candidates, Code, Partition, Replies, Solver, Strategy, Words};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::Strategy as Values;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::plain::{Game, Move, Player, Word, custom_rule};
use crate::solver::on_threads;

const RULES: [(Replies, bool); 6] = [
    (Replies::Counts, false),
    (Replies::Counts, false),
    (Replies::Places, false),
    (Replies::Places, false),
    (Replies::Places, true),
    (Replies::Custom, false),
];

/// What a random list is drawn from.
#[derive(Clone, Copy, Debug)]
struct Shape {
    length: usize,
    letters: u32,
    /// Latin, Cyrillic, letters of two characters, or Chinese.
    script: u8,
    secrets: usize,
    others: usize,
    /// The weights are spread over so many binary orders of magnitude.
    spread: u32,
    seed: u64,
}

impl Shape {
    fn game(self, (replies, hard): (Replies, bool)) -> Game {
        let mut random = Pcg64::seed_from_u64(self.seed);
        let letter = |index: u32| match self.script {
            0 => char::from_u32('a' as u32 + index).unwrap().to_string(),
            1 => char::from_u32('а' as u32 + index).unwrap().to_string(),
            2 => ["q", "q\u{303}", "x", "x\u{303}", "z"][index as usize % 5].to_owned(),
            _ => char::from_u32('一' as u32 + index).unwrap().to_string(),
        };
        let letters = self.letters * if self.script == 3 { 12 } else { 1 };
        let mut words = BTreeMap::new();
        for at in 0..self.secrets + self.others {
            // As in a language, some letters are commoner than others.
            let mut index = || {
                random
                    .random_range(0..letters)
                    .min(random.random_range(0..letters))
            };
            let word: Word = (0..self.length).map(|_| letter(index())).collect();
            let order = random.random_range(0..=self.spread);
            let weight = random.random_range(1..=1u64 << order) * u64::from(at < self.secrets);
            words.entry(word.concat()).or_insert((word, weight));
        }
        let guesses = words.into_values().collect();
        Game {
            guesses,
            replies,
            hard,
        }
    }
}

fn with_rule(builder: bulls_cows::BoardBuilder, game: &Game) -> Board {
    let builder = match game.replies {
        Replies::Custom => builder.reply_rule(custom_rule),
        replies => builder.replies(replies),
    };
    builder.hard(game.hard).build().unwrap()
}

fn board_of(game: &Game) -> Board {
    let weighted = |&at: &usize| (game.spell(at), game.weight(&[at]));
    let secrets = Words::weighted(game.secrets().iter().rev().map(weighted)).unwrap();
    let guesses = Words::new((0..game.guesses.len()).map(|at| game.spell(at))).unwrap();
    with_rule(Board::builder().words(secrets).guesses(guesses), game)
}

fn word_games(most: usize) -> impl Values<Value = (Game, Board)> {
    let length = prop_oneof![6 => 3..=5usize, 1 => 1..=2usize, 2 => 6..=15usize];
    let spread = select(&[0, 0, 0, 0, 1, 6, 36][..]);
    let shape = (
        length,
        2..=12u32,
        0..4u8,
        1..most,
        0..most,
        spread,
        any::<u64>(),
    );
    let game = |((length, letters, script, secrets, others, spread, seed), rule)| {
        let game = Shape {
            length,
            letters,
            script,
            secrets,
            others,
            spread,
            seed,
        }
        .game(rule);
        let board = board_of(&game);
        (game, board)
    };
    (shape, select(&RULES[..])).prop_map(game)
}

/// Boards of codes with any guess, or with other replies than counts.
fn code_games() -> impl Values<Value = (Game, Board)> {
    let shapes = [
        (1, 3),
        (2, 2),
        (2, 7),
        (3, 3),
        (3, 5),
        (4, 4),
        (5, 3),
        (7, 2),
    ];
    let flags = any::<[bool; 3]>();
    let game = |((length, symbols), [repeats, zero, free], (replies, hard)): (_, [bool; 3], _)| {
        let (repeats, free) = (
            repeats || length > symbols,
            free || replies == Replies::Counts,
        );
        let mut guesses = Vec::new();
        for number in 0..usize::pow(symbols, length as u32) {
            let digit = |place: usize| (number / symbols.pow(place as u32) % symbols).to_string();
            let word: Word = (0..length).rev().map(digit).collect();
            let has_repeat = (0..length).any(|at| word[..at].contains(&word[at]));
            let is_secret = (repeats || !has_repeat) && (zero || word[0] != "0");
            guesses.extend((is_secret || free).then_some((word, is_secret.into())));
        }
        let game = Game {
            guesses,
            replies,
            hard,
        };
        let builder = Board::builder()
            .length(length)
            .symbols(symbols)
            .repeats(repeats);
        let board = with_rule(builder.leading_zero(zero).any_guess(free), &game);
        (game, board)
    };
    (select(shapes.to_vec()), flags, select(&RULES[..])).prop_map(game)
}

/// One position, as the plain twin and the crate hold it.
#[derive(Debug)]
pub struct Position {
    pub game: Game,
    pub secrets: Vec<usize>,
    pub moves: Vec<Move>,
    pub candidates: Candidates,
}

impl Position {
    fn start(game: Game, board: &Board) -> Self {
        let (secrets, candidates) = (game.secrets(), Candidates::all(board));
        Self {
            game,
            secrets,
            moves: Vec::new(),
            candidates,
        }
    }

    pub fn code(&self, guess: usize) -> Code {
        self.candidates
            .board()
            .parse_code(&self.game.spell(guess))
            .unwrap()
    }

    fn play(&mut self, secret: usize, guess: usize) {
        let reply = self.game.reply(secret, guess);
        let text = format!("{}={reply}", self.game.spell(guess));
        let clue = self.candidates.board().parse_clue(&text).unwrap();
        self.candidates = self.candidates.with(clue).unwrap();
        self.secrets
            .retain(|&other| self.game.reply(other, guess) == reply);
        self.moves.push((guess, reply));
    }
}

/// A game after up to two true clues, none of which wins.
pub fn positions(most: usize) -> impl Values<Value = Position> {
    let games = prop_oneof![3 => word_games(most), 1 => code_games()];
    let guesses = select(&[0, 0, 1, 2][..]);
    (games, guesses, any::<[Index; 3]>()).prop_map(|((game, board), moves, picks)| {
        let mut position = Position::start(game, &board);
        let secret = *picks[2].get(&position.secrets);
        for pick in &picks[..moves] {
            match pick.index(position.game.guesses.len()) {
                guess if guess == secret => {}
                guess => position.play(secret, guess),
            }
        }
        position
    })
}

fn players() -> impl Values<Value = Player> {
    let [own, only] = [0.1, 0.2].map(prop::bool::weighted);
    (select(Strategy::ALL), own, only).prop_map(|(strategy, own_measure, candidates_only)| Player {
        strategy: if own_measure {
            Strategy::Entropy
        } else {
            strategy
        },
        own_measure,
        candidates_only,
    })
}

fn solver(player: Player) -> Solver<'static> {
    let solver = Solver::new()
        .strategy(player.strategy)
        .candidates_only(player.candidates_only);
    let luck = |split: &Partition| {
        let singles = split.parts().filter(|part| part.1 == 1);
        singles.map(|part| split.chance(part.0)).sum()
    };
    if player.own_measure {
        solver.measure(luck)
    } else {
        solver
    }
}

fn parts(split: &Partition) -> BTreeMap<String, usize> {
    split
        .parts()
        .map(|(reply, size)| (reply.to_string(), size))
        .collect()
}

proptest! {
    #![proptest_config(crate::seeded(17, 160))]

    #[test]
    fn every_legal_guess_splits_the_candidates_as_defined(position in positions(50)) {
        let Position { game, secrets, moves, candidates } = &position;
        prop_assert!(candidates.iter().eq(secrets.iter().map(|&at| position.code(at))));
        prop_assert!(candidates.board().guesses().eq((0..game.guesses.len()).map(|at| position.code(at))));
        let mut visited = BTreeMap::new();
        Solver::new().for_each_partition(candidates, |guess, split| {
            assert!(visited.insert(guess, split.clone()).is_none());
        });
        for guess in 0..game.guesses.len() {
            let (code, plain) = (position.code(guess), game.parts(secrets, guess));
            let split = candidates.partition(code).unwrap();
            prop_assert_eq!(parts(&split), plain.iter().map(|(reply, part)| (reply.clone(), part.len())).collect());
            let chances = plain.values().map(|part| game.weight(part) / game.weight(secrets));
            prop_assert!((split.bits() + chances.map(|p| p * p.log2()).sum::<f64>()).abs() < 1e-12);
            let is_legal = game.is_legal(moves, guess);
            prop_assert_eq!(candidates.check_guess(code).is_ok(), is_legal);
            prop_assert_eq!(visited.get(&code), is_legal.then_some(&split));
        }
    }

    #[test]
    fn the_tuned_tree_is_the_plain_one(position in positions(80), player in players()) {
        let Position { game, secrets, moves, candidates } = &position;
        let tree = solver(player).tree(candidates).unwrap();
        let total = player.audit((game, &tree), tree.root(), secrets, moves).map_err(TestCaseError::fail)?;
        prop_assert!((tree.mean() - total / game.weight(secrets)).abs() < 1e-9);
        for backend in Backend::available() {
            prop_assert_eq!(&solver(player).backend(backend).tree(candidates).unwrap(), &tree);
        }
    }

    #[test]
    fn moves_and_rankings_are_the_plain_ones(position in positions(80), player in players(), top in 0..40usize) {
        let Position { game, secrets, moves, candidates } = &position;
        let choice = solver(player).choose(candidates).unwrap();
        prop_assert_eq!((choice.guess(), choice.sample()), (position.code(player.pick(game, secrets, moves)), None));
        let plain = player.rank(game, secrets, moves, false).into_iter().take(top);
        let ranked = Vec::from_iter(solver(player).rank(candidates, top).iter().map(|choice| choice.guess()));
        prop_assert_eq!(ranked, Vec::from_iter(plain.map(|at| position.code(at))));
    }

    #[test]
    fn a_sampled_game_is_legal_and_is_won(position in positions(80), player in players(), pairs in 0..300u64) {
        let (board, secret) = (position.candidates.board(), position.code(position.secrets[0]));
        let mut left = Candidates::all(board);
        for turn in solver(player).max_pairs(pairs).solve(board, secret).unwrap() {
            prop_assert_eq!(left.check_guess(turn.clue().guess()), Ok(()));
            prop_assert_eq!(turn.choice().partition(), &left.partition(turn.clue().guess()).unwrap());
            prop_assert!(turn.learnt().after() < left.len() || turn.clue().is_win());
            left = left.with(turn.clue()).unwrap();
        }
        prop_assert!(left.is_won());
    }
}

/// A list like a language's.
fn language(length: usize, secrets: usize, spread: u32, rule: (Replies, bool)) -> Position {
    let (letters, script, others, seed) = (20, 0, secrets, 5);
    let game = Shape {
        length,
        letters,
        script,
        secrets,
        others,
        spread,
        seed,
    }
    .game(rule);
    let board = board_of(&game);
    Position::start(game, &board)
}

/// Each built-in strategy as a measure of one's own, which takes no bounds.
fn unbounded() -> [(Strategy, Solver<'static>); 3] {
    [
        (Strategy::Entropy, Solver::new().measure(Partition::bits)),
        (
            Strategy::Minimax,
            Solver::new().measure(|split| -(split.largest() as f64)),
        ),
        (
            Strategy::Parts,
            Solver::new().measure(|split| split.part_count() as f64),
        ),
    ]
}

#[test]
fn the_audit_catches_a_tree_of_another_strategy() {
    let position = language(4, 60, 0, RULES[0]);
    let tree = Solver::new().tree(&position.candidates).unwrap();
    let audit = |strategy| {
        let player = Player {
            strategy,
            own_measure: false,
            candidates_only: false,
        };
        player.audit((&position.game, &tree), tree.root(), &position.secrets, &[])
    };
    assert_eq!(audit(Strategy::Entropy), Ok(tree.total() as f64));
    assert!(audit(Strategy::Parts).is_err());
}

/// The sizes lie on both sides of those at which one kind of bound gives way to another.
#[test]
fn bounds_change_no_move_on_hundreds_of_candidates() {
    for (secrets, spread) in [(100, 0), (250, 0), (300, 0), (300, 20)] {
        for rule in [RULES[0], RULES[2]] {
            let all = language(5, secrets, spread, rule).candidates;
            for (strategy, unbounded) in unbounded() {
                let best = unbounded.rank(&all, 3);
                assert_eq!(Solver::new().strategy(strategy).rank(&all, 3), best);
            }
        }
    }
}

#[test]
fn bounds_change_no_move_where_letters_repeat_often() {
    let codes = Board::builder().length(7).symbols(2).repeats(true);
    let all = Candidates::all(&codes.replies(Replies::Places).build().unwrap());
    for (strategy, unbounded) in unbounded() {
        assert_eq!(
            Solver::new().strategy(strategy).rank(&all, 9),
            unbounded.rank(&all, 9)
        );
    }
}

#[test]
fn a_move_with_no_time_comes_from_a_sample_and_one_with_plenty_does_not() {
    let all = language(5, 300, 3, RULES[2]).candidates;
    let choose = |limit| Solver::new().move_time(limit).choose(&all).unwrap();
    let hurried = choose(Duration::ZERO);
    assert!(hurried.sample().is_some());
    assert_eq!(
        hurried.partition(),
        &all.partition(hurried.guess()).unwrap()
    );
    assert_eq!(
        Ok(choose(Duration::from_secs(999))),
        Solver::new().choose(&all)
    );
}

#[test]
fn a_tree_stops_at_its_limit() {
    let all = language(5, 100, 0, RULES[2]).candidates;
    let stopped = Solver::new().time_limit(Duration::ZERO).tree(&all);
    assert!(stopped.unwrap_err().is_limit());
}

mod large {
    use super::*;

    /// At this size the threads have work, and a count no longer fits a byte.
    #[test]
    #[ignore = "a large search"]
    fn bounds_and_threads_change_no_guess_on_a_large_list() {
        for (length, spread, rule) in [(5, 0, 0), (5, 0, 2), (5, 20, 2), (6, 0, 4)] {
            let all = language(length, 9000, spread, RULES[rule]).candidates;
            for (strategy, unbounded) in unbounded() {
                let solver = Solver::new().strategy(strategy);
                let tree = on_threads(1, || solver.tree(&all)).unwrap();
                assert_eq!(on_threads(2, || solver.tree(&all)).unwrap(), tree);
                let first = unbounded.choose(&all).unwrap().guess();
                assert_eq!(tree.root().guess(), first);
                for (reply, node) in tree.root().children().step_by(3) {
                    let position = all.with(bulls_cows::Clue::new(first, reply)).unwrap();
                    assert_eq!(unbounded.choose(&position).unwrap().guess(), node.guess());
                }
            }
        }
    }

    #[test]
    #[ignore = "a large search"]
    fn a_ranking_of_long_words_ends_at_its_budget() {
        let all = language(14, 6000, 0, RULES[2]).candidates;
        let ranked = Solver::new().rank(&all, usize::MAX);
        let parts: usize = ranked
            .iter()
            .map(|choice| choice.partition().part_count())
            .sum();
        assert!((Solver::MAX_RANKED_PARTS..Solver::MAX_RANKED_PARTS + 6000).contains(&parts));
        assert_eq!(ranked[..5], Solver::new().rank(&all, 5));
    }
}
