//! `bulls assist`: the program suggests, the person brings the replies.

use std::cmp::Reverse;
use std::io::Write;

use bulls_cows::game::{Assistant, Explanation};
use bulls_cows::{Choice, Clue, Code, Partition};
use fsm_core::support::plural;
use serde::Serialize;

use super::dialogue::{self, Dialogue};
use super::flags::{GameFlags, Setup};
use super::json::{Contradiction, Left};
use super::request::{HELP, Request, reply_help};
use super::show;
use super::{explain, position};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{BAD, DIM, GOOD, HEADING, busy};

/// Up to this many candidates are listed at every move.
const FEW: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "CLUE", help = position::CLUES)]
    clues: Vec<String>,
    #[command(flatten)]
    game: GameFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    /// One of these two is present.
    #[serde(flatten)]
    contradiction: Option<Contradiction>,
    #[serde(flatten)]
    left: Option<Left>,
    secret: Option<String>,
    won: bool,
    clues: &'a [String],
    seed: u64,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let setup = args.game.setup(context)?;
    let board = setup.board();
    let mut assistant = setup.assistant(&setup.start)?;
    // The clues of a strategy file come first, whether or not they were typed too.
    let (given, typed) = (setup.start.clues(), position::clues(board, &args.clues)?);
    assistant.resume(&[given, typed.strip_prefix(given).unwrap_or(&typed)].concat())?;
    let mut session = Session {
        setup: &setup,
        assistant,
        dialogue: Dialogue::new(context),
        suggestion: None,
        at_prompt: None,
    };
    session.play()?;

    let (assistant, candidates) = (&session.assistant, session.assistant.candidates());
    let won = session.is_won();
    let (clues, conflict) = (
        show::spell_clues(board, assistant.clues()),
        assistant.conflict(),
    );
    context.report(
        || Report {
            contradiction: conflict.map(|conflict| Contradiction::of(board, conflict, None)),
            left: conflict.is_none().then(|| Left::of(candidates)),
            secret: (candidates.len() == 1 && conflict.is_none())
                .then(|| board.spell(candidates.first())),
            won,
            clues: &clues,
            seed: context.seed(),
        },
        |out| {
            if won {
                // A corrected reply can win a game at an earlier move than its last.
                let misses = assistant.clues().iter().take_while(|clue| !clue.is_win());
                let guesses = plural(misses.count() + 1, "guess");
                let secret = board.spell(candidates.first());
                return writeln!(
                    out,
                    "{GOOD}The secret is {secret}{GOOD:#}, found in {guesses}."
                );
            }
            match assistant.conflict() {
                Some(_) => writeln!(out, "Stopped while the replies contradict each other.")?,
                None => writeln!(out, "Stopped with {}.", show::left(candidates))?,
            }
            match clues.is_empty() {
                true => Ok(()),
                false => writeln!(out, "To go on, pass the clues {}", clues.join(" ")),
            }
        },
    )?;
    Ok(assistant.conflict().map_or(Exit::Done, |_| Exit::Fails))
}

struct Session<'a> {
    setup: &'a Setup,
    assistant: Assistant<'a>,
    dialogue: Dialogue,
    /// `None` during a conflict.
    suggestion: Option<Choice>,
    /// The guess that a bare reply answers.
    at_prompt: Option<Code>,
}

impl Session<'_> {
    fn is_won(&self) -> bool {
        self.assistant.candidates().is_won() && self.assistant.conflict().is_none()
    }

    fn play(&mut self) -> Result<(), Failure> {
        let board = self.setup.board();
        writeln!(
            self.dialogue.out,
            "The secret is {}.\nAfter each guess type its reply, {}.\n\
             {DIM}Also: GUESS=REPLY, try GUESS, explain, list, undo, help, quit.{DIM:#}",
            show::rules(board),
            reply_help(board)[0]
        )?;
        self.advise()?;
        while !self.is_won() {
            let guess = self.at_prompt.map(|guess| board.spell(guess));
            let Some(line) = self
                .dialogue
                .ask(format_args!("Reply to {}", guess.unwrap_or_default()))?
            else {
                break;
            };
            match Request::parse(board, &line) {
                Ok(Request::Quit) => break,
                Ok(request @ Request::Try(_)) => {
                    // Where B and W are symbols, a guess can be meant as pegs.
                    let pegs = (board.parse_reply(&line).ok())
                        .filter(|_| line.chars().all(char::is_alphabetic));
                    let meant = self
                        .at_prompt
                        .zip(pegs)
                        .map(|(guess, reply)| Clue::new(guess, reply));
                    self.serve(request)?;
                    if let Some(clue) = meant.map(|clue| board.spell_clue(clue)) {
                        writeln!(
                            self.dialogue.out,
                            "{DIM}If that was a reply in pegs, type {clue}.{DIM:#}"
                        )?;
                    }
                }
                Ok(request) => self.serve(request)?,
                Err(reason) => self.dialogue.object(reason)?,
            }
        }
        Ok(())
    }

    fn serve(&mut self, request: Request) -> Result<(), Failure> {
        let (board, candidates) = (self.setup.board(), self.assistant.candidates());
        let out = &mut self.dialogue.out;
        if let Request::Try(_) | Request::Top(_) | Request::List(_) | Request::Explain = request
            && self.assistant.conflict().is_some()
        {
            let number = candidates.clues().len() + 1;
            let note = format!("Before move {number}, where the contradiction begins:");
            writeln!(out, "{DIM}{note}{DIM:#}")?;
        }
        match request {
            Request::Reply(reply) => {
                let guess = self
                    .at_prompt
                    .expect("a game in play has a guess at the prompt");
                self.enter(Clue::new(guess, reply))?;
            }
            Request::Clue(clue) => self.enter(clue)?,
            Request::Try(guess) => {
                if let Err(error) = candidates.check_guess(guess) {
                    return Ok(self.dialogue.object(error)?);
                }
                let split = candidates.partition(guess)?;
                self.at_prompt = Some(guess);
                self.weigh("Your guess", guess, &split)?;
                if let Some(best) = self
                    .suggestion
                    .as_ref()
                    .filter(|best| best.guess() != guess)
                {
                    let (best, bits) = (board.spell(best.guess()), best.partition().bits());
                    let note = format!("The suggested {best} has {bits:.2}; hint brings it back.");
                    writeln!(self.dialogue.out, "{DIM}{note}{DIM:#}")?;
                }
            }
            Request::Hint => self.suggest()?,
            Request::Top(top) => {
                let ranked = busy("ranking the guesses", || {
                    self.setup.solver.rank(candidates, top)
                });
                write!(out, "{}", show::ranking(board, &ranked))?;
                show::write_sample(out, "They are", ranked.first().and_then(Choice::sample))?;
            }
            Request::List(most) => {
                show::write_candidates(out, candidates, most)?;
                if let more @ 1.. = candidates.len().saturating_sub(most) {
                    writeln!(out, "  {DIM}and {more} more{DIM:#}")?;
                }
            }
            Request::Explain => {
                let explanation = busy("sorting the candidates", || Explanation::of(candidates));
                explain::write(out, candidates, &explanation)?;
            }
            Request::Moves => self.dialogue.moves(board, self.assistant.clues())?,
            Request::Fix(index, reply) => {
                match busy("replaying the game", || {
                    self.assistant.correct(index, reply)
                }) {
                    Ok(()) => {
                        let clue = board.spell_clue(self.assistant.clues()[index]);
                        writeln!(out, "Move {} is now {clue}.", index + 1)?;
                        self.advise()?;
                    }
                    Err(error) => self.dialogue.object(error)?,
                }
            }
            Request::Undo => match busy("replaying the game", || self.assistant.undo()) {
                Some(clue) => {
                    writeln!(out, "Took back {}.", board.spell_clue(clue))?;
                    self.advise()?;
                }
                None => self.dialogue.object("there is no move to take back")?,
            },
            Request::Help => {
                let reply = [("REPLY", reply_help(board)[1])];
                self.dialogue.help(&[&reply, HELP].concat())?;
            }
            Request::Quit => {}
        }
        Ok(())
    }

    fn enter(&mut self, clue: Clue) -> Result<(), Failure> {
        let board = self.setup.board();
        let dropped = show::spell_clues(board, self.assistant.disputed());
        let learnt = match busy("checking the reply", || self.assistant.enter(clue)) {
            Ok(learnt) => learnt,
            Err(error) => return Ok(self.dialogue.object(error)?),
        };
        let out = &mut self.dialogue.out;
        if !dropped.is_empty() {
            writeln!(out, "This takes the place of {}.", dropped.join(" "))?;
        }
        let (guess, reply) = (board.spell(clue.guess()), show::in_words(clue.reply()));
        write!(out, "{guess} {} {reply}", dialogue::pegs(clue))?;
        match learnt {
            Some(learnt) => writeln!(out, ": {:.2} bits gained.", learnt.bits())?,
            None => writeln!(out, ".")?,
        }
        self.advise()
    }

    /// Prints a new position and the suggestion for it.
    fn advise(&mut self) -> Result<(), Failure> {
        self.suggestion = None;
        writeln!(self.dialogue.out)?;
        if self.is_won() {
            return Ok(());
        }
        if self.assistant.conflict().is_none() {
            let candidates = self.assistant.candidates();
            let (number, left) = (candidates.clues().len() + 1, show::left(candidates));
            writeln!(
                self.dialogue.out,
                "{HEADING}Move {number}{HEADING:#}: {left}"
            )?;
            if (2..=FEW).contains(&candidates.len()) {
                self.serve(Request::List(FEW))?;
            }
            self.suggestion = Some(busy("choosing a guess", || self.assistant.suggest())?);
        }
        self.suggest()
    }

    /// Shows the suggestion, or the conflict that stands in its way.
    fn suggest(&mut self) -> Result<(), Failure> {
        let (board, out) = (self.setup.board(), &mut self.dialogue.out);
        if let Some(conflict) = self.assistant.conflict() {
            self.at_prompt = self.assistant.disputed().first().map(|clue| clue.guess());
            writeln!(out, "{BAD}The replies contradict each other.{BAD:#}")?;
            position::write_conflict(out, board, conflict, true)?;
            writeln!(
                out,
                "{DIM}Type fix N REPLY, or undo, or the right reply.{DIM:#}"
            )?;
        } else if let Some(choice) = self.suggestion.clone() {
            self.at_prompt = Some(choice.guess());
            if self.setup.tree.is_some() && self.assistant.node().is_none() {
                let name = &self.setup.name;
                writeln!(
                    out,
                    "{DIM}The game has left the strategy file; this is by {name}.{DIM:#}"
                )?;
            }
            show::write_sample(out, "This is", choice.sample())?;
            self.weigh("Play", choice.guess(), choice.partition())?;
            self.offer_likelier(&choice)?;
        }
        Ok(())
    }

    /// The strategies break ties by the order of the words, and not by their weights.
    fn offer_likelier(&mut self, choice: &Choice) -> Result<(), Failure> {
        let (board, candidates) = (self.setup.board(), self.assistant.candidates());
        if !board.is_weighted() || candidates.len() > FEW || self.assistant.node().is_some() {
            return Ok(());
        }
        let bits = choice.partition().bits() - 1e-9;
        let tells_as_much = |&code: &Code| {
            candidates
                .partition(code)
                .is_ok_and(|split| split.bits() >= bits)
        };
        let to_beat = u64::from(choice.partition().can_win()) * board.weight(choice.guess());
        let likelier = candidates
            .iter()
            .filter(|&code| board.weight(code) > to_beat);
        let best = likelier
            .filter(tells_as_much)
            .min_by_key(|&code| Reverse(board.weight(code)));
        if let Some(word) = best.map(|code| board.spell(code)) {
            writeln!(
                self.dialogue.out,
                "{GOOD}{word}{GOOD:#} tells as much, and is likelier to win: try {word}"
            )?;
        }
        Ok(())
    }

    fn weigh(&mut self, lead: &str, guess: Code, split: &Partition) -> Result<(), Failure> {
        let (board, out) = (self.setup.board(), &mut self.dialogue.out);
        write!(out, "{lead} {GOOD}{}{GOOD:#}: ", board.spell(guess))?;
        if split.total() == 1 && split.can_win() {
            return Ok(writeln!(out, "it must be the secret.")?);
        }
        let verdict = match (split.largest() == 1 && split.total() > 1, split.can_win()) {
            (true, true) => "it tells them all apart, and can win",
            (true, false) => "it cannot win, but tells them all apart",
            (false, true) => "it can win",
            (false, false) => "it cannot win",
        };
        writeln!(out, "{:.2} bits on average; {verdict}.", split.bits())?;
        Ok(show::write_split(out, board, split)?)
    }
}
