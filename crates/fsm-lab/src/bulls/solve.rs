//! `bulls score` and `bulls solve`: one secret.

use bulls_cows::Turn;
use fsm_core::support::plural;
use serde::Serialize;

use super::flags::{self, BoardFlags, GameFlags};
use super::json::{SampleSize, Sampling};
use super::show;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::{HtmlFlag, refusal};
use crate::terminal::{GOOD, Table, bar, busy};

#[derive(Debug, clap::Args)]
pub struct ScoreArgs {
    /// The hidden code
    secret: String,
    /// The code that is tried against it
    guess: String,
    #[command(flatten)]
    board: BoardFlags,
}

#[derive(Serialize)]
struct Score {
    bulls: usize,
    cows: usize,
    /// The colours, by places.
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
}

pub fn score(args: ScoreArgs, context: &Context) -> Outcome {
    let board = args.board.board()?;
    let secret = flags::code(&board, "the secret", &args.secret)?;
    // A word that is only a guess can be scored, though no game has it as its secret.
    if !board.has_words() {
        board.parse_secret(&args.secret)?;
    }
    let reply = board.score(secret, flags::guess(&board, "the guess", &args.guess)?)?;
    context.report(
        || Score {
            bulls: reply.bulls(),
            cows: reply.cows(),
            reply: reply.colours().map(|_| reply.to_string()),
        },
        |out| writeln!(out, "{}", show::in_words(reply)),
    )?;
    Ok(Exit::Done)
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The code to break
    secret: String,
    #[command(flatten)]
    game: GameFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

#[derive(Serialize)]
struct Report {
    guesses: Vec<String>,
    moves: Vec<Move>,
    #[serde(flatten)]
    sampling: Sampling,
}

#[derive(Serialize)]
struct Move {
    guess: String,
    reply: String,
    bits: f64,
    gained: f64,
    candidates: usize,
    sample: Option<SampleSize>,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    args.html.check()?;
    let setup = args.game.setup(context)?;
    let board = setup.board();
    let secret = flags::code(board, "the secret", &args.secret)?;
    let assistant = setup.assistant(&setup.start)?;
    let turns = busy("breaking the code", || assistant.solve(secret))?;
    args.html.write(|| {
        let scene = setup
            .start
            .scene(format!("Breaking a code: {board}"), &turns);
        Ok(scene.map_err(|error| refusal(&error, ""))?.html())
    })?;
    let given = setup.start.clues();
    let mut left = setup.start.clone();
    let mut unknown = Vec::new();
    for turn in &turns {
        if board.is_weighted() {
            left = left.with(turn.clue())?;
            unknown.push(left.bits());
        } else {
            unknown.push((turn.learnt().after() as f64).log2());
        }
    }
    context.report(
        || {
            let clues = given.iter().copied().chain(turns.iter().map(Turn::clue));
            let moves = turns.iter().map(|turn| Move {
                guess: board.spell(turn.clue().guess()),
                reply: turn.clue().reply().to_string(),
                bits: turn.choice().partition().bits(),
                gained: turn.learnt().bits(),
                candidates: turn.learnt().after(),
                sample: turn.choice().sample().map(SampleSize::of),
            });
            Report {
                guesses: clues.map(|clue| board.spell(clue.guess())).collect(),
                moves: moves.collect(),
                sampling: Sampling::of(turns.iter().map(Turn::choice)),
            }
        },
        |out| {
            writeln!(out, "{}", show::left(&setup.start))?;
            let headings = [
                ">#",
                "Guess",
                "Reply",
                ">Expected",
                ">Gained",
                ">Left",
                "Bits left",
            ];
            let mut table = Table::new(&headings);
            for (clue, number) in given.iter().zip(1..) {
                table.row(&[&number, &board.spell(clue.guess()), &clue.reply(), &"given"]);
            }
            for ((turn, &bits), number) in turns.iter().zip(&unknown).zip(given.len() + 1..) {
                table.row(&[
                    &number,
                    &board.spell(turn.clue().guess()),
                    &turn.clue().reply(),
                    &format!("{:.2}", turn.choice().partition().bits()),
                    &format!("{:.2}", turn.learnt().bits()),
                    &turn.learnt().after(),
                    &format!("{bits:5.2} {}", bar(bits, setup.start.bits(), 20)),
                ]);
            }
            write!(out, "{table}")?;
            for (turn, number) in turns.iter().zip(given.len() + 1..) {
                show::write_sample(out, &format!("Move {number} is"), turn.choice().sample())?;
            }
            let (player, secret) = (setup.player(), board.spell(secret));
            let guesses = plural(given.len() + turns.len(), "guess");
            writeln!(out, "{player} found {GOOD}{secret}{GOOD:#} in {guesses}.")
        },
    )?;
    Ok(Exit::Done)
}
