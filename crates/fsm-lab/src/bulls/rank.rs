//! `bulls rank`.

use bulls_cows::{Choice, Partition, Replies, Solver};
use serde::{Serialize, Serializer};

use super::flags::{self, BoardFlags, MoveTimeFlag, StrategyFlags};
use super::json::{Left, SampleSize, Sampling};
use super::{position, show};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome, print_error};
use crate::terminal::{HEADING, busy};

/// Each listed guess keeps its whole partition, so a list of millions would take gigabytes.
const MAX_TOP: usize = 200_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "CLUE", help = position::CLUES)]
    clues: Vec<String>,
    /// How many guesses to list [default: 10, or all that --guess names]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Rank just this guess; repeatable
    #[arg(long = "guess", value_name = "G")]
    guesses: Vec<String>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    move_time: MoveTimeFlag,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    left: Left,
    guesses: Vec<Guess<'a>>,
    sample: Option<SampleSize>,
    #[serde(flatten)]
    sampling: Sampling,
}

#[derive(Serialize)]
struct Guess<'a> {
    guess: String,
    bits: f64,
    possible: bool,
    #[serde(serialize_with = "sizes_by_reply")]
    partition: &'a Partition,
}

fn sizes_by_reply<S: Serializer>(partition: &Partition, json: S) -> Result<S::Ok, S::Error> {
    json.collect_map(
        partition
            .parts()
            .map(|(reply, size)| (reply.to_string(), size)),
    )
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let board = args.board.board()?;
    if args.strategy.opening.is_some() {
        return Err(Failure::bad_input(
            "--opening plays no part in a ranking; to rate one guess, use --guess",
        ));
    }
    let solver = args.move_time.bound(args.strategy.solver(&board, context)?);
    let guesses: Vec<_> = args
        .guesses
        .iter()
        .map(|text| flags::guess(&board, "--guess", text))
        .collect::<Result<_, _>>()?;
    let top = args.top.unwrap_or(guesses.len().max(10));
    if top.min(board.guess_count()) > MAX_TOP {
        let message = format_args!("--top {top} is past the limit of {MAX_TOP} guesses");
        return Err(Failure::limit(message));
    }
    let Some(candidates) = position::candidates(&board, &args.clues, context)? else {
        return Ok(Exit::Fails);
    };
    let mut ranked = busy("ranking the guesses", || match guesses.is_empty() {
        true => Ok(solver.rank(&candidates, top)),
        false => solver.rank_among(&candidates, guesses),
    })?;
    ranked.truncate(top);
    let parts = ranked.iter().map(|choice| choice.partition().part_count());
    let is_cut = ranked.len() < top && parts.sum::<usize>() >= Solver::MAX_RANKED_PARTS;
    let sample = ranked.first().and_then(Choice::sample);
    context.report(
        || {
            let guesses = ranked.iter().map(|choice| Guess {
                guess: board.spell(choice.guess()),
                bits: choice.partition().bits(),
                possible: choice.partition().can_win(),
                partition: choice.partition(),
            });
            Report {
                left: Left::of(&candidates),
                guesses: guesses.collect(),
                sample: sample.map(SampleSize::of),
                sampling: Sampling::of(ranked.iter()),
            }
        },
        |out| {
            writeln!(out, "{HEADING}{}{HEADING:#}", show::left(&candidates))?;
            if candidates.len() <= 20 {
                show::write_candidates(out, &candidates, 20)?;
            }
            let Some(best) = ranked.first() else {
                return Ok(());
            };
            writeln!(out, "\nBest first, by {}:", args.strategy.name())?;
            write!(out, "{}", show::ranking(&board, &ranked))?;
            show::write_sample(out, "They are", sample)?;
            let guess = board.spell(best.guess());
            let key = match board.reply_kind() {
                Replies::Counts => "bulls,cows",
                _ => "colours",
            };
            writeln!(out, "\nHow {guess} splits them, by {key}:")?;
            show::write_split(out, &board, best.partition())
        },
    )?;
    if is_cut {
        let (listed, most) = (ranked.len(), Solver::MAX_RANKED_PARTS);
        print_error(format_args!(
            "the list ends after {listed} guesses, at the limit of {most} parts in all"
        ));
        return Ok(Exit::Limit);
    }
    Ok(Exit::Done)
}
