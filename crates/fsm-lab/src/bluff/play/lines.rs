//! One command a line. A simulated hand holds Choose, for a time drawn from the seed.

use std::io::{self, Write};
use std::time::Duration;

use fsm_core::support::without_bom;
use relay_sim::bluff::{Answer, Button, RoundTracker, Table};

use super::{RULES, panel, question, sentence};
use crate::failure::Failure;

const COMMANDS: &str =
    "Type c or nothing to choose, b to believe, d to doubt, r to reset, q to quit.";
/// How long the shutter is open when its picture is taken.
const GLANCE: Duration = Duration::from_millis(100);
/// No command is nearly as long; the rest of such a line is skipped.
const LONGEST_LINE: u64 = 1024;

pub fn play(
    table: &mut Table<'_>,
    round: &mut RoundTracker,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    writeln!(out, "{RULES}\n{}{COMMANDS}", panel::draw(table))?;
    let mut input = io::stdin().lock();
    while !crate::terminal::is_abandoned()
        && let Some(line) = crate::terminal::read_line(&mut input, LONGEST_LINE)?
    {
        match without_bom(&line).trim().to_lowercase().as_str() {
            "" | "c" | "choose" if round.awaits_answer() => writeln!(out, "{}", question(round))?,
            "" | "c" | "choose" => deal(table, round, out)?,
            "b" | "believe" => answer(table, round, Answer::Believe, out)?,
            "d" | "doubt" => answer(table, round, Answer::Doubt, out)?,
            "r" | "reset" => {
                table.reset()?;
                round.observe(table.panel());
                let news = if round.claim().is_some() {
                    "The claim still stands."
                } else {
                    "The lamps are out."
                };
                writeln!(out, "{news}")?;
            }
            "q" | "quit" | "exit" => break,
            "?" | "h" | "help" => writeln!(out, "{RULES}\n{COMMANDS}")?,
            other => writeln!(out, "{other:?} is no command. {COMMANDS}")?,
        }
    }
    Ok(())
}

fn deal(
    table: &mut Table<'_>,
    round: &mut RoundTracker,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    if round.claim().is_some() {
        table.reset()?;
        round.observe(table.panel());
    }
    table.choose()?;
    round.observe(table.panel());
    Ok(writeln!(
        out,
        "{}{} {}",
        panel::draw(table),
        sentence(round),
        question(round)
    )?)
}

fn answer(
    table: &mut Table<'_>,
    round: &mut RoundTracker,
    answer: Answer,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    if !round.awaits_answer() {
        deal(table, round, out)?;
    }
    if answer == Answer::Doubt {
        table.press(Button::Shutter)?;
        table.wait(GLANCE)?;
        round.observe(table.panel());
        write!(out, "{}", panel::draw(table))?;
    }
    table.answer(answer)?;
    round.observe(table.panel());
    let score = table.panel().score();
    write!(out, "{} ", sentence(round))?;
    if round.awaits_answer() {
        writeln!(out, "{}", question(round))?;
    } else {
        writeln!(
            out,
            "You {}, the machine {}.",
            score.human(),
            score.machine()
        )?;
    }
    Ok(())
}
