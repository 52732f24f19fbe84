//! `bulls play --duel`: the person and the program each break the other's secret, a guess a round.

use std::io::Write;

use bulls_cows::game::{Assistant, Challenge};
use bulls_cows::{Clue, Code};
use fsm_core::support::plural;
use serde::Serialize;

use crate::bulls::dialogue::{self, Dialogue};
use crate::bulls::flags::{self, Setup};
use crate::bulls::request::Request;
use crate::bulls::{play, position, show};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{BAD, DIM, GOOD, HEADING, WARN, busy};

const HELP: &[(&str, &str)] = &[
    ("REPLY", "what your secret says to my guess"),
    ("fix N REPLY", "correct your reply to my guess N"),
    ("moves", "my guesses so far"),
    ("quit", "give up, and see my secret"),
];

/// How the duel ended for the person.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Win,
    Draw,
    Loss,
    Unfinished,
}

#[derive(Serialize)]
struct Report<'a> {
    seed: u64,
    secret: &'a str,
    result: Ending,
    yours: Vec<String>,
    mine: Vec<String>,
}

/// The program's side. `secret` is the person's, if the program is to score its own guesses.
struct Rival<'a> {
    assistant: Assistant<'a>,
    secret: Option<Code>,
}

/// The number of the guess that won.
fn winning_guess(clues: &[Clue]) -> Option<usize> {
    clues.iter().position(|clue| clue.is_win()).map(|at| at + 1)
}

pub fn run(setup: &Setup, mut game: Challenge, secret: Option<&str>, context: &Context) -> Outcome {
    let board = setup.board();
    let read = |text| -> Result<Code, Failure> {
        let code = flags::code(board, "--my-secret", text)?;
        Ok(Challenge::new(&setup.start, code)?.secret())
    };
    let secret = secret.map(read).transpose()?;
    let mut dialogue = Dialogue::new(context);
    let assistant = setup.assistant(&setup.start)?;
    let mut rival = Rival { assistant, secret };
    play::introduce(setup, &mut dialogue)?;
    let yours = match secret {
        Some(_) => "I score my guesses against your secret, and do not look at it",
        None => "Think of a secret too, and reply to my guesses",
    };
    writeln!(
        dialogue.out,
        "{HEADING}A duel{HEADING:#}: fewer guesses win, and equal counts draw. {yours}.\n"
    )?;
    let mut finished = false;
    while !finished
        && play::take_turn(setup, &mut game, &mut dialogue, true)?
        && rival.take_turn(game.candidates().clues().len(), &mut dialogue)?
    {
        writeln!(dialogue.out)?;
        finished = game.is_won() || rival.assistant.candidates().is_won();
    }

    let (yours, mine) = (game.candidates().clues(), rival.assistant.clues());
    // A corrected reply can win my game at an earlier guess than its last.
    let (result, guesses) = match (winning_guess(yours), winning_guess(mine)) {
        _ if !finished => (Ending::Unfinished, 0),
        (Some(you), Some(me)) if you == me => (Ending::Draw, me),
        (_, Some(me)) => (Ending::Loss, me),
        (_, None) => (Ending::Win, yours.len()),
    };
    let (secret, guesses) = (board.spell(game.secret()), plural(guesses, "guess"));
    context.report(
        || Report {
            seed: context.seed(),
            secret: &secret,
            result,
            yours: show::spell_clues(board, yours),
            mine: show::spell_clues(board, mine),
        },
        |out| {
            match result {
                Ending::Win => write!(out, "{GOOD}You win, in {guesses}.{GOOD:#}"),
                Ending::Draw => write!(out, "{WARN}A draw, in {guesses} each.{WARN:#}"),
                Ending::Loss => write!(out, "{BAD}I win, in {guesses}.{BAD:#}"),
                Ending::Unfinished => write!(out, "The duel is unfinished."),
            }?;
            writeln!(out, " My secret was {HEADING}{secret}{HEADING:#}.")
        },
    )?;
    Ok(Exit::Done)
}

impl Rival<'_> {
    /// Guesses until it has as many consistent replies as `round`, or has won. False if the person quits.
    fn take_turn(&mut self, round: usize, dialogue: &mut Dialogue) -> Result<bool, Failure> {
        let board = self.assistant.board().clone();
        loop {
            let guess = match (self.assistant.conflict(), self.assistant.disputed()) {
                (Some(conflict), [disputed, ..]) => {
                    let out = &mut dialogue.out;
                    writeln!(out, "{BAD}Your replies contradict each other.{BAD:#}")?;
                    position::write_conflict(out, &board, conflict, true)?;
                    writeln!(out, "{DIM}Type fix N REPLY, or the right reply.{DIM:#}")?;
                    disputed.guess()
                }
                _ if self.assistant.candidates().is_won() => return Ok(true),
                _ if self.assistant.clues().len() >= round => return Ok(true),
                _ => busy("choosing a guess", || self.assistant.suggest())?.guess(),
            };
            if let Some(secret) = self.secret {
                self.enter(Clue::new(guess, board.score(secret, guess)?), dialogue)?;
            } else if !self.ask(guess, dialogue)? {
                return Ok(false);
            }
        }
    }

    /// Reads lines until one changes the replies. False if the person quits.
    fn ask(&mut self, guess: Code, dialogue: &mut Dialogue) -> Result<bool, Failure> {
        let board = self.assistant.board().clone();
        let prompt = format!("I guess {}. Your reply", board.spell(guess));
        while let Some(line) = dialogue.ask(&prompt)? {
            match Request::parse(&board, &line) {
                Ok(Request::Quit) => break,
                Ok(Request::Reply(reply)) => {
                    self.enter(Clue::new(guess, reply), dialogue)?;
                    return Ok(true);
                }
                Ok(Request::Fix(index, reply)) => match self.assistant.correct(index, reply) {
                    Ok(()) => return Ok(true),
                    Err(error) => dialogue.object(error)?,
                },
                Ok(Request::Moves) => dialogue.moves(&board, self.assistant.clues())?,
                Ok(Request::Help) => dialogue.help(HELP)?,
                Ok(Request::Undo) => {
                    dialogue.object("a guess cannot be taken back; fix N REPLY changes a reply")?
                }
                Ok(_) => dialogue.object("type the reply to my guess, or help")?,
                Err(reason) => dialogue.object(reason)?,
            }
        }
        Ok(false)
    }

    fn enter(&mut self, clue: Clue, dialogue: &mut Dialogue) -> Result<(), Failure> {
        busy("checking the reply", || self.assistant.enter(clue))?;
        let guess = self.assistant.board().spell(clue.guess());
        write!(dialogue.out, "  {}  my guess {guess}", dialogue::pegs(clue))?;
        if self.assistant.conflict().is_none() && !clue.is_win() {
            let left = show::left(self.assistant.candidates());
            write!(dialogue.out, "    {DIM}{left}{DIM:#}")?;
        }
        Ok(writeln!(dialogue.out)?)
    }
}
