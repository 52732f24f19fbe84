//! The flags that name a board and a strategy.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bulls_cows::game::Assistant;
use bulls_cows::{
    Backend, Board, BoardBuilder, Candidates, Code, Replies, Solver, Strategy, Tree, Words, file,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fsm_core::support::plural;
use itertools::Itertools;

use super::show;
use crate::context::Context;
use crate::failure::Failure;
use crate::stop::duration;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardFlags {
    /// A known game, which the other board flags can change [default: bulls]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    preset: Option<Preset>,
    /// Places in a code, up to 10 [default: 4]
    #[arg(long, value_name = "L")]
    length: Option<usize>,
    /// Symbols, taken from 0-9A-Z, up to 36 [default: 10]
    #[arg(long, value_name = "S")]
    symbols: Option<usize>,
    /// The symbols themselves, such as 123456 or RGBYOP
    #[arg(long, value_name = "TEXT")]
    alphabet: Option<String>,
    /// Let a code hold a symbol more than once
    #[arg(long)]
    repeats: bool,
    /// Let no code start with the first symbol
    #[arg(long)]
    no_leading_zero: bool,
    /// Let a guess repeat symbols and start with zero, whatever binds the secret
    #[arg(long)]
    any_guess: bool,
    /// The secrets: one word a line, with an optional weight after it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["preset", "symbols", "alphabet", "repeats", "no_leading_zero"])]
    words: Option<PathBuf>,
    /// More words that may be guessed; a secret always may
    #[arg(long = "guesses", value_name = "FILE", id = "guess_list")]
    guesses: Option<PathBuf>,
    /// How a guess is answered [default: counts]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    replies: Option<Rule>,
    /// Wordle's hard mode: a guess must keep the greens and use the yellows
    #[arg(long)]
    hard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Rule {
    /// Bulls and cows, as in 0123=01
    Counts,
    /// Wordle's colour for each place, as in crane=bygbb or crane=01200
    Places,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Preset {
    /// 4 of 10 digits, all different
    Bulls,
    /// 4 of the digits 0 to 5, with repeats; --alphabet renames them
    Mastermind,
}

impl BoardFlags {
    pub fn board(&self) -> Result<Board, Failure> {
        self.change(&Board::bulls())
    }

    /// The board that the flags make of `base`, unless they name a preset to start from.
    pub fn change(&self, base: &Board) -> Result<Board, Failure> {
        let replies = self.replies.map_or(base.reply_kind(), |rule| match rule {
            Rule::Counts => Replies::Counts,
            Rule::Places => Replies::Places,
        });
        if self.hard && replies != Replies::Places {
            return Err(Failure::bad_input(
                "--hard needs --replies places; to guess only what can be the secret, use \
                 --candidates-only",
            ));
        }
        if self.guesses.is_some() && self.words.is_none() && !base.has_words() {
            return Err(Failure::bad_input(
                "--guesses needs --words, the list of secrets",
            ));
        }
        let mut builder = match &self.words {
            Some(path) => self.on_words(words(path)?)?,
            None if base.has_words() && self.preset.is_none() => {
                let weighted = |code| (base.spell(code), base.weight(code) as f64);
                self.on_words(Words::weighted(base.codes().map(weighted))?)?
            }
            None => self.codes(base),
        };
        if let Some(path) = &self.guesses {
            builder = builder.guesses(words(path)?);
        } else if base.has_words() && self.preset.is_none() {
            builder = builder.guesses(Words::new(base.guesses().map(|code| base.spell(code)))?);
        }
        let builder = builder.any_guess(self.any_guess || base.any_guess());
        Ok(builder
            .replies(replies)
            .hard(self.hard || base.hard())
            .build()?)
    }

    /// Passes on the flags that were given, for the builder to hold against its words.
    fn on_words(&self, words: Words) -> Result<BoardBuilder, Failure> {
        if let Some(length) = self.length.filter(|&length| length != words.length()) {
            let letters = plural(words.length(), "letter");
            return Err(Failure::bad_input(format_args!(
                "--length is {length}, but the words have {letters}"
            )));
        }
        let mut builder = Board::builder().words(words);
        if let Some(symbols) = self.symbols {
            builder = builder.symbols(symbols);
        }
        if let Some(alphabet) = &self.alphabet {
            builder = builder.alphabet(alphabet);
        }
        Ok(builder
            .repeats(self.repeats)
            .leading_zero(!self.no_leading_zero))
    }

    fn codes(&self, base: &Board) -> BoardBuilder {
        let preset = match self.preset {
            None => base.clone(),
            Some(Preset::Bulls) => Board::bulls(),
            Some(Preset::Mastermind) => Board::mastermind(),
        };
        let builder = Board::builder()
            .length(self.length.unwrap_or(preset.length()))
            .repeats(self.repeats || preset.repeats())
            .leading_zero(!self.no_leading_zero && preset.leading_zero());
        match (&self.alphabet, self.symbols) {
            (Some(alphabet), Some(symbols)) => builder.alphabet(alphabet).symbols(symbols),
            (Some(alphabet), None) => builder.alphabet(alphabet),
            (None, Some(symbols)) if symbols != preset.symbols() => builder.symbols(symbols),
            (None, _) => builder
                .alphabet(&String::from_iter(preset.alphabet()))
                .symbols(preset.symbols()),
        }
    }
}

/// Reads a word list. An error names the file.
fn words(path: &Path) -> Result<Words, Failure> {
    Words::parse(&crate::files::read_text(path)?).map_err(|error| {
        let exit = super::exit_for(error.is_limit(), false);
        Failure::new(exit, format_args!("{}: {error}", path.display()))
    })
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Strategy")]
pub struct StrategyFlags {
    /// How a guess is picked
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = strategies())]
    pub strategy: Strategy,
    /// Guess only codes that can be the secret
    #[arg(long)]
    candidates_only: bool,
    /// The first guess of a game, or the root of a tree
    #[arg(long, value_name = "GUESS")]
    pub opening: Option<String>,
    /// Pairs of a guess and a candidate to score for one move; past it, a seeded sample is used.
    /// A tree is never sampled
    #[arg(long, value_name = "N", default_value_t = Solver::DEFAULT_MAX_PAIRS, value_parser = clap::value_parser!(u64).range(1..))]
    max_pairs: u64,
    #[arg(long, value_name = "NAME", value_parser = backend, help = BACKEND)]
    backend: Option<Backend>,
}

fn strategies() -> impl TypedValueParser<Value = Strategy> {
    PossibleValuesParser::new(Strategy::ALL.iter().map(|strategy| strategy.name()))
        .try_map(|name| name.parse::<Strategy>())
}

pub const BACKEND: &str =
    "The vector instructions: portable, sse4.2, avx2 or avx512 [default: the fastest available]";

pub fn backend(name: &str) -> Result<Backend, String> {
    let found = Backend::available().find(|backend| backend.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let names = Backend::available().join(", ");
        format!("this processor can run {names}")
    })
}

impl StrategyFlags {
    pub fn solver<'a>(&self, board: &Board, context: &Context) -> Result<Solver<'a>, Failure> {
        let solver = Solver::new()
            .strategy(self.strategy)
            .candidates_only(self.candidates_only)
            .max_pairs(self.max_pairs)
            .backend(self.backend.unwrap_or_default())
            .seed(context.seed());
        Ok(match &self.opening {
            Some(text) => solver.opening(guess(board, "--opening", text)?),
            None => solver,
        })
    }

    /// As in `minimax, candidates only`.
    pub fn name(&self) -> String {
        let only = if self.candidates_only {
            ", candidates only"
        } else {
            ""
        };
        format!("{}{only}", self.strategy)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Strategy")]
pub struct MoveTimeFlag {
    /// The most time for one move, with all its set-up, such as 50ms or 2s; a move that needs more
    /// is the best of a sample
    #[arg(long, value_name = "TIME", value_parser = duration)]
    move_time: Option<Duration>,
}

impl MoveTimeFlag {
    pub fn bound<'a>(&self, solver: Solver<'a>) -> Solver<'a> {
        self.move_time.into_iter().fold(solver, Solver::move_time)
    }
}

/// The flags of the commands that play one game.
#[derive(Debug, clap::Args)]
pub struct GameFlags {
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    move_time: MoveTimeFlag,
    /// Follow this strategy file, which brings its own board and clues; --strategy takes over
    /// if the game leaves it
    #[arg(long, value_name = "FILE", conflicts_with = "opening")]
    strategy_file: Option<PathBuf>,
}

/// What [`GameFlags`] name.
pub struct Setup {
    pub start: Candidates,
    pub solver: Solver<'static>,
    /// The strategy's name, for people.
    pub name: String,
    pub tree: Option<Tree>,
}

impl GameFlags {
    pub fn setup(&self, context: &Context) -> Result<Setup, Failure> {
        let tree = self
            .strategy_file
            .as_deref()
            .map(|path| super::open(path, file::read))
            .transpose()?;
        let start = match &tree {
            Some(tree) => {
                // Board flags may repeat what the file says, but not contradict it.
                let asked = self.board.change(tree.board())?;
                Assistant::new(&Candidates::all(&asked)).follow(tree)?;
                Candidates::after(tree.board(), tree.clues().iter().copied())?
            }
            None => Candidates::all(&self.board.board()?),
        };
        Ok(Setup {
            solver: (self.move_time).bound(self.strategy.solver(start.board(), context)?),
            name: self.strategy.name(),
            start,
            tree,
        })
    }
}

impl Setup {
    pub fn board(&self) -> &Board {
        self.start.board()
    }

    /// An assistant at this position, with the strategy of the flags.
    pub fn assistant(&self, candidates: &Candidates) -> Result<Assistant<'_>, Failure> {
        let assistant = Assistant::new(candidates).solver(self.solver.clone());
        Ok(match &self.tree {
            Some(tree) => assistant.follow(tree)?,
            None => assistant,
        })
    }

    /// Who plays a whole game, as the subject of a sentence.
    pub fn player(&self) -> String {
        match self.tree {
            Some(_) => "The strategy file".to_owned(),
            None => format!("The solver ({})", self.name),
        }
    }
}

/// Reads a code. An error names the argument.
pub fn code(board: &Board, argument: &str, text: &str) -> Result<Code, Failure> {
    (board.parse_code(text))
        .map_err(|error| Failure::bad_input(format_args!("{argument}: {error}")))
}

/// As [`code`], for one that is meant as a guess.
pub fn guess(board: &Board, argument: &str, text: &str) -> Result<Code, Failure> {
    (board.parse_code(text))
        .map_err(|error| Failure::bad_input(format_args!("{argument}: {}", show::fault(&error))))
}
