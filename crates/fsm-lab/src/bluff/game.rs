//! Fair play: `bluff match`, `bluff solve` and the stop of the tour.

use relay_sim::bluff::{Answer, Human, Machine, Match, Score, Solution};

use super::{Wiring, json};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::section::Section;
use crate::terminal::{DIM, GOOD, HEADING, Progress, Table, WARN, bar};

/// As many as the article's students played.
const ROUNDS: u64 = 2000;

#[derive(Debug, clap::Args)]
pub struct MatchArgs {
    #[command(flatten)]
    wiring: Wiring,
    /// Rounds to play
    #[arg(long, value_name = "N", default_value_t = ROUNDS, allow_negative_numbers = true,
          value_parser = clap::value_parser!(u64).range(..=Match::MAX_ROUNDS))]
    rounds: u64,
    /// How the human answers a red claim; P is his chance of believing it, such as 0.4 or 1/3
    #[arg(long, value_name = "believe|doubt|optimal|P", default_value = "optimal",
          allow_negative_numbers = true, value_parser = parse_human)]
    human: Human,
}

fn parse_human(text: &str) -> Result<Human, String> {
    let number = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let chance = match text.trim().to_lowercase().as_str() {
        "believe" => return Ok(Human::believing()),
        "doubt" => return Ok(Human::doubting()),
        "optimal" => return Ok(Human::optimal()),
        other => match other.split_once('/') {
            Some((above, below)) => number(above).zip(number(below)).map(|(a, b)| a / b),
            None => number(other),
        },
    };
    let chance =
        chance.ok_or("expected believe, doubt, optimal, or a chance such as 0.4 or 1/3")?;
    Human::believing_with(chance).map_err(|error| error.to_string())
}

pub fn run_match(args: &MatchArgs, context: &Context) -> Outcome {
    let (machine, rounds, seed) = (args.wiring.machine()?, args.rounds, context.seed());
    let progress = Progress::start();
    let score = Match::new(&machine)
        .human(args.human)
        .seed(seed)
        .on_round(|round, _| {
            if round % 1024 == 0 {
                progress.show(format_args!("round {round} of {rounds}"));
            }
        })
        .play(rounds)?;
    drop(progress);
    context.report(
        || json::score(rounds, score, Some(seed)),
        |out| {
            writeln!(
                out,
                "{HEADING}The counters after {rounds} rounds{HEADING:#}"
            )?;
            write!(out, "{}", match_text(rounds, score))?;
            writeln!(out, "{DIM}Repeat this match with --seed {seed}.{DIM:#}")
        },
    )?;
    Ok(Exit::Done)
}

fn match_text(rounds: u64, score: Score) -> String {
    let most = score.machine().max(score.human()) as f64;
    let mut table = Table::new(&["", ">", ""]);
    for (name, points) in [("machine", score.machine()), ("human", score.human())] {
        table.row(&[&name, &points, &bar(points as f64, most, 40)]);
    }
    let lead = score.lead().unsigned_abs();
    let winner = if score.lead() > 0 { "machine" } else { "human" };
    let verdict = match lead {
        0 => "It is a draw.".to_owned(),
        _ => format!(
            "{GOOD}The {winner} wins by {lead}{GOOD:#}: {:.3} a round.",
            lead as f64 / rounds as f64
        ),
    };
    format!("{table}  {verdict}\n")
}

pub fn solve(machine: &Machine, context: &Context) -> Outcome {
    let solution = machine.solve()?;
    context.report(
        || json::game(&solution),
        |out| {
            writeln!(out, "{HEADING}The machine's mean gain, read off its counters{HEADING:#}")?;
            write!(out, "{}", solution_text(&solution))?;
            let [believe, doubt] = [Answer::Believe, Answer::Doubt].map(|answer| solution.wired_gain(answer));
            let lie = solution.wired_lie();
            if believe.min(doubt) == solution.value() {
                writeln!(out, "  Its disc makes it lie with chance {lie}, so it plays its best.")
            } else {
                writeln!(
                    out,
                    "  {WARN}Its disc makes it lie with chance {lie}{WARN:#}, so it gains {believe} \
                     against a\n  human who always believes and {doubt} against one who always doubts."
                )
            }
        },
    )?;
    Ok(Exit::Done)
}

fn solution_text(solution: &Solution) -> String {
    let mut table = Table::new(&["", ">human believes", ">human doubts"]);
    for (name, [believe, doubt]) in ["machine lies", "tells the truth"]
        .iter()
        .zip(solution.matrix())
    {
        table.row(&[name, &believe, &doubt]);
    }
    format!(
        "{table}  At best the machine lies with chance {} and the human believes with {}.\n  \
         The game is worth {GOOD}{}{GOOD:#} a round to the machine.\n",
        solution.lie(),
        solution.believe(),
        solution.value()
    )
}

pub fn tour(seed: u64) -> Result<Section, Failure> {
    let machine = Machine::original();
    let solution = machine.solve()?;
    let score = Match::new(&machine).seed(seed).play(ROUNDS)?;
    let json = json::Tour {
        score: json::score(ROUNDS, score, None),
        game: json::game(&solution),
    };
    Ok(Section {
        title: "The relay machine that bluffs",
        json: serde_json::json!(json),
        text: format!(
            "  Its mean gain, measured on the simulated circuit:\n{}  \
             A match of {ROUNDS} rounds against a human who plays his best:\n{}",
            solution_text(&solution),
            match_text(ROUNDS, score)
        ),
    })
}
