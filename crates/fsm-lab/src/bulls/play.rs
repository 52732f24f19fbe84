//! `bulls play`: the program keeps a secret, the person guesses.

use std::io::{self, Write};

use bulls_cows::game::{Challenge, Review};
use bulls_cows::{Board, Clue, Code, Replies, Turn};
use fsm_core::support::plural;
use serde::Serialize;

use super::dialogue::{self, Dialogue};
use super::flags::{self, GameFlags, Setup};
use super::{duel, show};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{DIM, GOOD, HEADING, Table, bar, busy};

const HELP: &[(&str, &str)] = &[
    (
        "GUESS",
        "● is a symbol in its place (a bull), ○ is one in another place (a cow)",
    ),
    (
        "try GUESS",
        "the same, for a guess that reads like a command",
    ),
    ("hint", "what the strategy would play"),
    ("moves", "the game so far"),
    ("quit", "give up, and see the secret"),
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The secret, if a friend sets it [default: drawn from the seed]
    #[arg(long, value_name = "CODE")]
    secret: Option<String>,
    /// Keep a secret too, and take turns with the strategy: fewer guesses win
    #[arg(long)]
    duel: bool,
    /// Your secret in a duel, if the program is to score its own guesses
    #[arg(long, value_name = "CODE", requires = "duel")]
    my_secret: Option<String>,
    #[command(flatten)]
    game: GameFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    seed: u64,
    secret: &'a str,
    won: bool,
    moves: Vec<Move>,
    solver: Vec<String>,
    sampled: bool,
}

#[derive(Serialize)]
struct Move {
    guess: String,
    reply: String,
    bits: f64,
    possible: bool,
    best: String,
    best_bits: f64,
    gained: f64,
    candidates: usize,
}

impl Move {
    fn of(board: &Board, review: &Review) -> Self {
        Self {
            guess: board.spell(review.clue().guess()),
            reply: review.clue().reply().to_string(),
            bits: review.partition().bits(),
            possible: review.partition().can_win(),
            best: board.spell(review.best().guess()),
            best_bits: review.best().partition().bits(),
            gained: review.learnt().bits(),
            candidates: review.learnt().after(),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let setup = args.game.setup(context)?;
    let board = setup.board();
    let mut game = match &args.secret {
        Some(text) => Challenge::new(&setup.start, flags::code(board, "--secret", text)?)?,
        None => Challenge::random(&setup.start, context.seed()),
    };
    if args.duel {
        return duel::play::run(&setup, game, args.my_secret.as_deref(), context);
    }
    let mut dialogue = Dialogue::new(context);
    introduce(&setup, &mut dialogue)?;
    while !game.is_won() && take_turn(&setup, &mut game, &mut dialogue, false)? {}

    let reviews = busy("reviewing the game", || game.review(&setup.solver))?;
    let assistant = setup.assistant(&setup.start)?;
    let rival = busy("playing the same secret", || assistant.solve(game.secret()))?;
    let given = setup.start.clues().len();
    let secret = board.spell(game.secret());
    let sample = rival.iter().find_map(|turn| turn.choice().sample());
    context.report(
        || Report {
            seed: context.seed(),
            secret: &secret,
            won: game.is_won(),
            moves: reviews
                .iter()
                .map(|review| Move::of(board, review))
                .collect(),
            solver: rival
                .iter()
                .map(|turn| board.spell(turn.clue().guess()))
                .collect(),
            sampled: sample.is_some() || reviews.iter().any(|r| r.best().sample().is_some()),
        },
        |out| {
            let guesses = plural(given + reviews.len(), "guess");
            match game.is_won() {
                true => writeln!(out, "\n{GOOD}You found {secret} in {guesses}.{GOOD:#}")?,
                false => writeln!(out, "\nThe secret was {HEADING}{secret}{HEADING:#}.")?,
            }
            write_review(out, board, &reviews, given)?;
            let guesses = plural(given + rival.len(), "guess");
            writeln!(out, "{} takes {guesses}:", setup.player())?;
            let clues = setup.start.clues().iter().copied();
            let clues = clues.chain(rival.iter().map(Turn::clue));
            show::write_words(out, clues.map(|clue| board.spell_clue(clue)))?;
            show::write_sample(out, "Some are", sample)?;
            match args.secret {
                Some(_) => Ok(()),
                None => writeln!(
                    out,
                    "{DIM}Replay this secret with --seed {}.{DIM:#}",
                    context.seed()
                ),
            }
        },
    )?;
    Ok(Exit::Done)
}

pub fn introduce(setup: &Setup, dialogue: &mut Dialogue) -> Result<(), Failure> {
    let board = setup.board();
    let key = match board.reply_kind() {
        Replies::Counts => "A bull ● is a symbol in its place; a cow ○ is one in another place.",
        _ => "Green ● is a letter in its place, yellow ○ is one in another place, and · is a miss.",
    };
    writeln!(
        dialogue.out,
        "I have a secret: {}.\n{key}\n\
         {DIM}Type a guess, or hint, moves, help, quit.{DIM:#}\n",
        show::rules(board)
    )?;
    if !setup.start.clues().is_empty() {
        dialogue.moves(board, setup.start.clues())?;
    }
    Ok(())
}

/// Reads lines until one is a guess. False if the person quits.
pub fn take_turn(
    setup: &Setup,
    game: &mut Challenge,
    dialogue: &mut Dialogue,
    is_duel: bool,
) -> Result<bool, Failure> {
    let (board, number) = (setup.board(), game.candidates().clues().len() + 1);
    while game.candidates().clues().len() < number {
        let Some(line) = dialogue.ask(format_args!("Guess {number}"))? else {
            return Ok(false);
        };
        let (word, rest) = dialogue::command(&line);
        if ["help", "moves", "history", "hint"].contains(&&*word) && board.parse_code(&line).is_ok()
        {
            let note = format!("To guess that word, type: try {word}");
            writeln!(dialogue.out, "{DIM}{note}{DIM:#}")?;
        }
        let guess = match (word.as_str(), rest, board.parse_code(&line)) {
            // Where a single letter is a code, it is no short form of a command.
            ("h" | "q" | "?", "", Ok(guess)) => Ok(guess),
            ("quit" | "exit" | "q", "", _) => return Ok(false),
            ("help" | "h" | "?", "", _) => {
                dialogue.help(HELP)?;
                continue;
            }
            ("moves" | "history", "", _) => {
                dialogue.moves(board, game.candidates().clues())?;
                continue;
            }
            ("hint", "", _) => {
                hint(setup, game, &mut dialogue.out)?;
                continue;
            }
            ("try", _, Err(_)) => board.parse_code(rest),
            (.., guess) => guess,
        };
        match guess {
            Ok(guess) => reply(game, guess, dialogue)?,
            Err(_) if word == "fix" && is_duel => {
                dialogue.object("guess first, and fix a reply when I ask for the next")?;
            }
            Err(_) if word == "undo" => dialogue.object("a guess cannot be taken back")?,
            Err(_) if dialogue::symbols_in(board, &line) == 0 => dialogue.object(format_args!(
                "a guess is {}; type help for the commands",
                show::rules(board)
            ))?,
            Err(error) => dialogue.object(show::fault(&error))?,
        }
    }
    Ok(true)
}

fn reply(game: &mut Challenge, guess: Code, dialogue: &mut Dialogue) -> Result<(), Failure> {
    let mut earlier = game.candidates().clues().iter().zip(1..);
    if let Some((clue, number)) = earlier.find(|(clue, _)| clue.guess() == guess) {
        let words = show::in_words(clue.reply());
        return Ok(dialogue.object(format_args!("that was guess {number}: {words}"))?);
    }
    let clue = match game.guess(guess) {
        Ok(reply) => Clue::new(guess, reply),
        Err(error) => return Ok(dialogue.object(error)?),
    };
    let (pegs, words) = (dialogue::pegs(clue), show::in_words(clue.reply()));
    match game.is_won() {
        true => writeln!(dialogue.out, "  {pegs}  {words}")?,
        false => {
            let left = show::left(game.candidates());
            writeln!(dialogue.out, "  {pegs}  {words:<16} {DIM}{left}{DIM:#}")?;
        }
    }
    Ok(())
}

fn hint(setup: &Setup, game: &Challenge, out: &mut dyn Write) -> Result<(), Failure> {
    let assistant = setup.assistant(game.candidates())?;
    let choice = busy("choosing a guess", || assistant.suggest())?;
    let (guess, split) = (setup.board().spell(choice.guess()), choice.partition());
    match split.total() {
        1 => writeln!(out, "  Only {guess} fits the replies.")?,
        _ => writeln!(out, "  Try {guess}: {:.2} bits on average.", split.bits())?,
    }
    Ok(show::write_sample(out, "  It is", choice.sample())?)
}

fn write_review(
    out: &mut dyn Write,
    board: &Board,
    reviews: &[Review],
    given: usize,
) -> io::Result<()> {
    if reviews.is_empty() {
        return Ok(());
    }
    let headings = [
        ">#", "Guess", "Reply", ">Bits", "Best", ">Bits", "", ">Gained", ">Left",
    ];
    let mut table = Table::new(&headings);
    for (review, number) in reviews.iter().zip(given + 1..) {
        let (guess, best) = (review.clue().guess(), review.best());
        let (bits, best_bits) = (review.partition().bits(), best.partition().bits());
        let verdict = if best.guess() == guess {
            format!("{GOOD}a best move{GOOD:#}")
        } else if review.shortfall() < 1e-6 {
            "cannot win".to_owned()
        } else {
            let share = (100.0 * bits / best_bits).floor();
            format!("{share:2} % {}", bar(bits, best_bits, 8))
        };
        table.row(&[
            &number,
            &board.spell(guess),
            &review.clue().reply(),
            &format!("{bits:.2}"),
            &board.spell(best.guess()),
            &format!("{best_bits:.2}"),
            &verdict,
            &format!("{:.2}", review.learnt().bits()),
            &review.learnt().after(),
        ]);
    }
    writeln!(out, "\n{table}")?;
    for (review, number) in reviews.iter().zip(given + 1..) {
        show::write_sample(out, &format!("Best {number} is"), review.best().sample())?;
    }
    let lost: f64 = reviews.iter().map(Review::shortfall).sum();
    let luck: f64 = reviews
        .iter()
        .map(|review| review.learnt().bits() - review.partition().bits())
        .sum();
    writeln!(
        out,
        "{DIM}Bits: what a guess brings on average. Gained: what its reply really told.{DIM:#}\n\
         You gave away {lost:.2} bits to the best moves, and luck {} {:.2}.",
        if luck < 0.0 { "took" } else { "gave you" },
        luck.abs()
    )
}
