//! `fsm-lab bluff play`: in real time on a terminal, and line by line anywhere else.

mod lines;
mod live;
mod panel;
#[cfg(unix)]
mod signals;

use std::io::{self, IsTerminal};

use relay_sim::bluff::{Colour, Machine, Panel, Score, Table};
use serde_json::json;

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
    let mut story = Story::default();
    let is_live = !context.json() && io::stdin().is_terminal() && live::has_room();
    if is_live {
        live::play(&mut table, &mut story)?;
    } else if context.json() {
        lines::play(&mut table, &mut story, &mut terminal::stderr())?;
    } else {
        lines::play(&mut table, &mut story, &mut terminal::stdout())?;
    }
    let (rounds, score, seed) = (story.rounds, table.panel().score(), context.seed());
    context.report(
        || json!({ "rounds": rounds, "machine": score.machine(), "human": score.human(), "seed": seed }),
        |out| {
            let verdict = match score.lead() {
                ..0 => "You win!",
                0 => "It is a draw.",
                1.. => "The machine wins.",
            };
            let (human, machine) = (score.human(), score.machine());
            let plural = if rounds == 1 { "" } else { "s" };
            writeln!(out, "After {rounds} round{plural}: you {human}, the machine {machine}. {HEADING}{verdict}{HEADING:#}")?;
            if is_live {
                return Ok(());
            }
            writeln!(out, "{DIM}Repeat these draws with --seed {seed}.{DIM:#}")
        },
    )?;
    Ok(Exit::Done)
}

/// The round so far, as told by the lamps and the counters.
#[derive(Debug, Default)]
struct Story {
    /// Those in which a point was scored.
    rounds: u64,
    claim: Option<Colour>,
    draw: Option<Colour>,
    start: Score,
    points: Score,
}

impl Story {
    fn watch(&mut self, panel: Panel) {
        if self.claim.is_none() {
            let score = panel.score();
            (self.draw, self.start, self.points) = (None, score, Score::default());
        }
        self.claim = panel.claim();
        self.draw = panel.draw().or(self.draw);
        let was_answered = self.is_answered();
        self.points = panel.score().since(self.start);
        self.rounds += u64::from(self.is_answered() && !was_answered);
    }

    fn is_answered(&self) -> bool {
        self.points != Score::default()
    }

    fn is_asking(&self) -> bool {
        self.claim.is_some() && !self.is_answered()
    }

    fn sentence(&self) -> String {
        let Some(claim) = self.claim else {
            return String::new();
        };
        let seen = match self.draw {
            Some(draw) if draw == claim => format!(" It is {}.", paint(draw)),
            Some(draw) => format!(" It is {}: a bluff!", paint(draw)),
            None => String::new(),
        };
        let scored = |points: u64, to: &str| match points {
            0 => String::new(),
            1 => format!(" 1 point to {to}."),
            _ => format!(" {points} points to {to}."),
        };
        format!(
            "The machine says {}.{seen}{}{}",
            paint(claim),
            scored(self.points.machine(), "the machine"),
            scored(self.points.human(), "you")
        )
    }

    /// What is there to do about a claim that stands.
    fn question(&self) -> &'static str {
        match self.claim {
            Some(Colour::Green) => "Nothing to doubt: press B and take your point.",
            _ => "Believe it (B), or doubt it (D)?",
        }
    }
}
