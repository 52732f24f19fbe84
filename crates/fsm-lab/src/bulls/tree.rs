//! `bulls tree`, `bulls check` and `bulls diagram`: whole strategies.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bulls_cows::{Board, Clue, Tree, file};
use fsm_core::support::plural;
use serde::Serialize;

use super::flags::{BoardFlags, StrategyFlags};
use super::json::Totals;
use super::position;
use super::show::spell_clues;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::terminal::{BAD, GOOD, HEADING, Progress, Table, WARN, bar};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "CLUE", help = position::CLUES)]
    clues: Vec<String>,
    /// Write the strategy to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give up after so long, as on Ctrl-C: 90, 500ms, 1.5s, 30m, 2h
    #[arg(long, value_name = "TIME", value_parser = crate::stop::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let board = args.board.board()?;
    let mut solver = args.strategy.solver(&board, context)?;
    if let Some(limit) = args.time_limit {
        solver = solver.time_limit(limit);
    }
    let Some(candidates) = position::candidates(&board, &args.clues, context)? else {
        return Ok(Exit::Fails);
    };
    let path = args.out.as_deref();
    path.map(files::reserve).transpose()?;
    let tree = {
        let progress = Progress::start();
        let solver = solver.cancel_on(crate::stop::interrupted());
        let solver = solver.on_progress(|now| {
            progress.show(format_args!(
                "{} of {} secrets solved",
                now.solved(),
                now.secrets()
            ));
        });
        solver.tree(&candidates)?
    };
    save(path, &tree)?;
    context.report(
        || Totals::of(&tree),
        |out| {
            write_report(out, &args.strategy.name(), &tree)?;
            path.map_or(Ok(()), |path| {
                writeln!(out, "Written to {}.", files::name(path))
            })
        },
    )?;
    Ok(Exit::Done)
}

/// Writes the strategy file, if `--out` names one.
pub fn save(path: Option<&Path>, tree: &Tree) -> Result<(), Failure> {
    path.map_or(Ok(()), |path| {
        files::write(path, |out| file::write(tree, out))
    })
}

/// The heading, the totals and a chart of the games, for the strategy called `name`.
pub fn write_report(out: &mut dyn Write, name: &str, tree: &Tree) -> io::Result<()> {
    write_heading(out, name, tree.board(), tree.clues())?;
    writeln!(
        out,
        "{} in {HEADING}{}{HEADING:#}: {:.4} a game{}, {} at worst. It {} {}.",
        plural(tree.secrets(), "secret"),
        plural(tree.total(), "guess"),
        tree.mean(),
        if tree.board().is_weighted() {
            " by weight"
        } else {
            ""
        },
        tree.worst(),
        if tree.clues().is_empty() {
            "opens with"
        } else {
            "goes on with"
        },
        tree.board().spell(tree.root().guess()),
    )?;
    write!(out, "{}", games(tree.distribution(), tree.clues().len()))
}

fn write_heading(out: &mut dyn Write, name: &str, board: &Board, clues: &[Clue]) -> io::Result<()> {
    let after = if clues.is_empty() { "" } else { " after " };
    let clues = spell_clues(board, clues).join(" ");
    writeln!(out, "{HEADING}{board}{after}{clues}: {name}{HEADING:#}")
}

/// How many games are won in each number of guesses, past the clues.
fn games(distribution: &[u64], clues: usize) -> Table {
    let most = distribution.iter().copied().max().unwrap_or(0) as f64;
    let mut table = Table::new(&[">Guesses", ">Games", ""]);
    for (&games, guesses) in distribution.iter().zip(1..).skip(clues) {
        table.row(&[&guesses, &games, &bar(games as f64, most, 40)]);
    }
    table
}

#[derive(Debug, clap::Args)]
pub struct CheckArgs {
    /// A strategy file, as `tree --out` and `optimal --out` write it
    file: PathBuf,
}

/// `T` is [`Totals`] if every secret was found, and otherwise [`GamesWon`].
#[derive(Serialize)]
struct CheckReport<'a, T> {
    #[serde(flatten)]
    totals: T,
    missed: u64,
    misses: &'a [Miss],
    unreached: usize,
}

#[derive(Serialize)]
struct GamesWon<'a> {
    secrets: u64,
    total: u64,
    worst: usize,
    distribution: &'a [u64],
}

#[derive(Serialize)]
struct Miss {
    secret: String,
    after: Vec<String>,
}

pub fn check(args: CheckArgs, context: &Context) -> Outcome {
    let check = super::open(&args.file, file::check)?;
    let (name, unreached) = (args.file.display().to_string(), check.unreached());
    let write_unreached = |out: &mut dyn Write| match unreached {
        0 => Ok(()),
        _ => {
            let guesses = plural(unreached, "guess");
            writeln!(
                out,
                "{WARN}No secret leads to {guesses} in the file.{WARN:#}"
            )
        }
    };
    if check.missed() == 0 {
        let tree = check.into_tree().map_err(Failure::bad_input)?;
        context.report(
            || CheckReport {
                totals: Totals::of(&tree),
                missed: 0,
                misses: &[],
                unreached,
            },
            |out| {
                write_report(out, &name, &tree)?;
                write_unreached(out)?;
                writeln!(out, "{GOOD}Every secret was played and found.{GOOD:#}")
            },
        )?;
        return Ok(Exit::Done);
    }
    let board = check.board();
    let miss = |miss: &file::Miss| Miss {
        secret: board.spell(miss.secret()),
        after: spell_clues(board, miss.clues()),
    };
    let misses: Vec<Miss> = check.misses().iter().map(miss).collect();
    context.report(
        || CheckReport {
            totals: GamesWon {
                secrets: check.secrets(),
                total: check.total(),
                worst: check.worst(),
                distribution: check.distribution(),
            },
            missed: check.missed(),
            misses: &misses,
            unreached,
        },
        |out| {
            write_heading(out, &name, board, check.clues())?;
            let (missed, secrets) = (check.missed(), plural(check.secrets(), "secret"));
            writeln!(out, "{BAD}Not found: {missed} of {secrets}.{BAD:#}")?;
            let mut table = Table::new(&["Secret", "The file has no guess after"]);
            for Miss { secret, after } in &misses {
                table.row(&[secret, &after.join(" ")]);
            }
            write!(out, "{table}")?;
            if let more @ 1.. = missed - check.misses().len() as u64 {
                writeln!(out, "  and {more} more")?;
            }
            write_unreached(out)
        },
    )?;
    Ok(Exit::Fails)
}

#[derive(Debug, clap::Args)]
pub struct DiagramArgs {
    /// A strategy file, as `tree --out` and `optimal --out` write it
    file: PathBuf,
    /// How many guesses of each game to draw
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    levels: u16,
    /// The language of the picture
    #[arg(long, default_value = "svg", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
}

pub fn diagram(args: DiagramArgs, context: &Context) -> Outcome {
    let diagram = super::open(&args.file, file::read)?.diagram(args.levels.into());
    let picture = match args.format {
        Format::Dot => diagram.dot(),
        Format::Mermaid => diagram.mermaid(),
        Format::Svg => diagram.svg().map_err(|error| {
            Failure::limit(format_args!("{error}; use fewer --levels, or --format dot"))
        })?,
    };
    context.document("diagram", &picture)?;
    Ok(Exit::Done)
}
