//! `bulls optimal`: the strategy with the fewest guesses in all, and its proof.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use bulls_cows::optimal::{self, Optimizer, Verdict};
use bulls_cows::{Backend, Candidates, file};
use fsm_core::support::plural;
use serde::Serialize;

use super::duel::search::{self, Scores};
use super::flags::{self, BoardFlags};
use super::json::Totals;
use super::{position, show, tree};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::files;
use crate::stop::{duration, interrupted};
use crate::terminal::{BAD, GOOD, WARN, busy};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "CLUE", help = position::CLUES)]
    clues: Vec<String>,
    /// Guess only codes that can be the secret
    #[arg(long)]
    candidates_only: bool,
    /// Win every game within so many guesses, the clues counted
    #[arg(long, value_name = "D", value_parser = clap::value_parser!(u32).range(1..))]
    max_guesses: Option<u32>,
    /// Search only the strategies that begin with this guess
    #[arg(long, value_name = "GUESS")]
    opening: Option<String>,
    /// Start from this strategy file, such as the --out of a run that was stopped; it brings its
    /// own board and clues
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Seek the best score in a duel with this strategy file, which brings its own board
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Seek a strategy against which no other scores over 1/2 in a duel
    #[arg(long, conflicts_with = "against")]
    duel: bool,
    /// Stop after so long, as on Ctrl-C, with the best strategy so far: 90, 500ms, 1.5s, 30m, 2h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Mebibytes for the tables of replies and of solved sets; fewer only make it slower
    #[arg(long, value_name = "MIB", default_value_t = Optimizer::DEFAULT_MAX_MEMORY >> 20)]
    max_memory: usize,
    #[arg(long, value_name = "NAME", value_parser = flags::backend, help = flags::BACKEND)]
    backend: Option<Backend>,
    /// Write the strategy to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    board: BoardFlags,
}

impl Args {
    fn is_duel(&self) -> bool {
        self.duel || self.against.is_some()
    }
}

/// What the bounds are shown in: guesses in all or, with weights, guesses a game.
#[derive(Clone, Copy)]
struct Unit {
    /// The weight of all secrets, if they have weights.
    weight: Option<u64>,
}

impl Unit {
    fn of(args: &Args, candidates: &Candidates) -> Self {
        let is_weighted = candidates.board().is_weighted() && !args.is_duel();
        Self {
            weight: is_weighted.then(|| candidates.weight()),
        }
    }

    fn show(self, cost: u64) -> String {
        match self.weight {
            Some(weight) => format!("{:.6}", cost as f64 / weight as f64),
            None => cost.to_string(),
        }
    }
}

/// The latest bounds, as the line of progress.
struct Bounds(Mutex<Option<optimal::Progress>>, Unit);

impl Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(now) = *self.0.lock().unwrap_or_else(PoisonError::into_inner) else {
            return Ok(());
        };
        if let Some((best, bound)) = now.score().zip(now.score_bound()) {
            let (best, bound) = (best.to_f64(), bound.to_f64());
            return write!(
                f,
                "the best reply scores {best:.6} so far, and at most {bound:.6}"
            );
        }
        let (lower, unit) = (now.lower_bound(), self.1);
        match now.best() {
            Some(best) => write!(
                f,
                "at least {}, best so far {}, gap {}",
                unit.show(lower),
                unit.show(best),
                unit.show(best - lower)
            ),
            None => write!(f, "at least {}, no strategy yet", unit.show(lower)),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let read = |path: &Option<PathBuf>| {
        let tree = path.as_deref().map(|path| super::open(path, file::read));
        tree.transpose()
    };
    let (first, opponent) = (read(&args.start)?, read(&args.against)?);
    let board = match opponent.as_ref().or(first.as_ref()) {
        Some(tree) => args.board.change(tree.board())?,
        None => args.board.board()?,
    };
    // A strategy to start from brings its clues, as it brings its board.
    let clues = match &first {
        Some(tree) if args.clues.is_empty() => show::spell_clues(tree.board(), tree.clues()),
        _ => args.clues.clone(),
    };
    let Some(candidates) = position::candidates(&board, &clues, context)? else {
        return Ok(Exit::Fails);
    };
    let opening = args.opening.as_deref();
    let opening = opening
        .map(|text| flags::code(&board, "--opening", text))
        .transpose()?;
    let path = args.out.as_deref();
    path.map(files::reserve).transpose()?;

    let bounds = Bounds(Mutex::default(), Unit::of(&args, &candidates));
    let mut optimizer = Optimizer::new()
        .candidates_only(args.candidates_only)
        .max_memory(args.max_memory.saturating_mul(1 << 20))
        .backend(args.backend.unwrap_or_default())
        .cancel_on(interrupted())
        .on_progress(|&now| *bounds.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(now));
    if let Some(guesses) = args.max_guesses {
        optimizer = optimizer.max_guesses(guesses as usize);
    }
    if let Some(guess) = opening {
        optimizer = optimizer.opening(guess);
    }
    if let Some(tree) = &first {
        optimizer = optimizer.start(tree);
    }
    if let Some(tree) = &opponent {
        optimizer = optimizer.against(tree);
    }
    if args.duel {
        optimizer = optimizer.strongest();
    }
    if let Some(limit) = args.time_limit {
        optimizer = optimizer.time_limit(limit);
    }
    let start = Instant::now();
    let outcome = busy(&bounds, || optimizer.search(&candidates))?;
    let seconds = start.elapsed().as_secs_f64();

    if let Some(found) = outcome.tree() {
        tree::save(path, found)?;
    }
    context.report(
        || Report::of(&args, &candidates, &outcome),
        |out| write_report(out, &args, &candidates, &outcome, seconds),
    )?;
    Ok(match outcome.verdict() {
        Verdict::Optimal => Exit::Done,
        Verdict::Impossible => Exit::Fails,
        _ => Exit::Limit,
    })
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    totals: Totals<'a>,
    proven: bool,
    /// Null with weights, under which no plain total is bounded.
    lower_bound: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_lower_bound: Option<f64>,
    verdict: &'static str,
    #[serde(flatten)]
    scores: Option<Scores>,
}

impl<'a> Report<'a> {
    fn of(args: &Args, candidates: &Candidates, outcome: &'a optimal::Outcome) -> Self {
        let weight = Unit::of(args, candidates).weight;
        let mean = |(lower, weight): (u64, u64)| lower as f64 / weight as f64;
        let no_strategy = Totals {
            secrets: candidates.len() as u64,
            ..Totals::default()
        };
        Self {
            totals: outcome.tree().map_or(no_strategy, Totals::of),
            proven: outcome.is_proven(),
            lower_bound: outcome.lower_bound().filter(|_| weight.is_none()),
            mean_lower_bound: outcome.lower_bound().zip(weight).map(mean),
            scores: args.is_duel().then(|| Scores::of(outcome)),
            verdict: match outcome.verdict() {
                Verdict::Optimal => "optimal",
                Verdict::Impossible => "impossible",
                Verdict::TimedOut => "timed-out",
                Verdict::NoneFound => "none-found",
                _ => "interrupted",
            },
        }
    }
}

fn write_report(
    out: &mut dyn Write,
    args: &Args,
    candidates: &Candidates,
    outcome: &optimal::Outcome,
    seconds: f64,
) -> io::Result<()> {
    let mut terms = String::new();
    if let Some(opening) = &args.opening {
        terms += &format!(" after the opening {opening}");
    }
    if let Some(guesses) = args.max_guesses {
        terms += &format!(" within {}", plural(guesses, "guess"));
    }
    if args.candidates_only {
        terms += " from candidates only";
    }
    let opponent = args.against.as_deref().map(files::name);
    if let Some(found) = outcome.tree() {
        let name = match (outcome.verdict(), &opponent) {
            (Verdict::Optimal, Some(opponent)) => format!("the best reply to {opponent}"),
            (Verdict::Optimal, None) if args.duel => "the strongest".into(),
            (Verdict::Optimal, None) => "optimal".into(),
            (Verdict::NoneFound, _) => "the hardest to beat of those tried".into(),
            _ => "the best so far".into(),
        };
        tree::write_report(out, &format!("{name}{terms}"), found)?;
    }
    let secrets = plural(candidates.len(), "secret");
    let unit = Unit::of(args, candidates);
    let (scope, subject, each) = match unit.weight {
        Some(_) => ("on average", "The mean", "on average "),
        None => ("in all", "It", ""),
    };
    match (outcome.verdict(), outcome.lower_bound()) {
        (_, None) => writeln!(
            out,
            "{BAD}No strategy finds the {secrets}{terms}.{BAD:#} Proven in {seconds:.2} s."
        )?,
        _ if args.is_duel() => {
            search::write_verdict(out, outcome, &terms, seconds)?;
        }
        (Verdict::Optimal, _) => writeln!(
            out,
            "{GOOD}No strategy{terms} takes fewer guesses {scope}.{GOOD:#} Proven in {seconds:.2} s."
        )?,
        (verdict, Some(lower)) => {
            let why = match verdict {
                Verdict::TimedOut => "the time limit passed",
                _ => "interrupted",
            };
            writeln!(
                out,
                "{WARN}The optimum is not proven: {why} after {seconds:.2} s.{WARN:#}"
            )?;
            let lower = unit.show(lower);
            match outcome
                .tree()
                .map(|found| unit.show(found.weighted_total()))
            {
                Some(upper) => writeln!(out, "{subject} lies between {lower} and {upper}.")?,
                None => writeln!(
                    out,
                    "No strategy{terms} was found yet. Any takes at least {lower} guesses {each}for the {secrets}."
                )?,
            }
        }
    }
    match (&args.out, outcome.tree()) {
        (Some(path), Some(_)) => writeln!(out, "Written to {}.", files::name(path)),
        (Some(path), None) => writeln!(out, "Nothing was written to {}.", files::name(path)),
        (None, _) => Ok(()),
    }
}
