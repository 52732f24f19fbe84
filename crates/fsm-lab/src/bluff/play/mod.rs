//! `fsm-lab bluff play`: in real time on a terminal, and line by line anywhere else.

mod lines;
mod live;
mod panel;

use std::io::{self, IsTerminal};

use fsm_core::support::plural;
use relay_sim::bluff::{Colour, Machine, RoundTracker, Table};

use self::panel::paint;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::terminal::{self, DIM, HEADING};

const RULES: &str = "\
The machine draws red or green behind the shutter, and claims a colour.
Green is your point. Red is its point, if you believe it. Doubt a red claim
and the stake doubles: 2 to the machine if it was true, 2 to you for a bluff.";

pub fn run(machine: &Machine, context: &Context) -> Outcome {
    let mut table = Table::new(machine).seed(context.seed());
    let mut round = RoundTracker::default();
    let is_live = !context.json() && io::stdin().is_terminal() && live::has_room();
    if is_live {
        live::play(&mut table, &mut round)?;
    } else if context.json() {
        lines::play(&mut table, &mut round, &mut terminal::stderr())?;
    } else {
        lines::play(&mut table, &mut round, &mut terminal::stdout())?;
    }
    let (rounds, score, seed) = (round.rounds(), table.panel().score(), context.seed());
    context.report(
        || super::json::score(rounds, score, Some(seed)),
        |out| {
            let verdict = match score.lead() {
                ..0 => "You win!",
                0 => "It is a draw.",
                1.. => "The machine wins.",
            };
            let (human, machine) = (score.human(), score.machine());
            let rounds = plural(rounds, "round");
            writeln!(
                out,
                "After {rounds}: you {human}, the machine {machine}. {HEADING}{verdict}{HEADING:#}"
            )?;
            if is_live {
                return Ok(());
            }
            writeln!(out, "{DIM}Repeat these draws with --seed {seed}.{DIM:#}")
        },
    )?;
    Ok(Exit::Done)
}

/// The round so far, in words.
fn sentence(round: &RoundTracker) -> String {
    let Some(claim) = round.claim() else {
        return String::new();
    };
    let seen = match round.draw() {
        Some(draw) if draw == claim => format!(" It is {}.", paint(draw)),
        Some(draw) => format!(" It is {}: a bluff!", paint(draw)),
        None => String::new(),
    };
    let scored = |points: u64, to: &str| match points {
        0 => String::new(),
        _ => format!(" {} to {to}.", plural(points, "point")),
    };
    format!(
        "The machine says {}.{seen}{}{}",
        paint(claim),
        scored(round.points().machine(), "the machine"),
        scored(round.points().human(), "you")
    )
}

/// What the player can do about a claim that stands.
fn question(round: &RoundTracker) -> &'static str {
    match round.claim() {
        Some(Colour::Green) => "Nothing to doubt: press B and take your point.",
        _ => "Believe it (B), or doubt it (D)?",
    }
}
