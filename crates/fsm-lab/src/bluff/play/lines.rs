//! One command a line. A simulated hand holds Choose, for a time drawn from the seed.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use relay_sim::bluff::{Answer, Button, Table};

use super::{RULES, Story, panel};
use crate::failure::Failure;

const COMMANDS: &str =
    "Type c or nothing to choose, b to believe, d to doubt, r to reset, q to quit.";
/// How long the shutter is open when its picture is taken.
const GLANCE: Duration = Duration::from_millis(100);
/// No command is nearly as long; the rest of such a line is skipped.
const LONGEST_LINE: u64 = 1024;

pub fn play(table: &mut Table<'_>, story: &mut Story, out: &mut dyn Write) -> Result<(), Failure> {
    writeln!(out, "{RULES}\n{}{COMMANDS}", panel::draw(table))?;
    let mut input = io::stdin().lock();
    while !crate::terminal::is_abandoned()
        && let Some(line) = read_line(&mut input)?
    {
        match line
            .trim_start_matches('\u{feff}')
            .trim()
            .to_lowercase()
            .as_str()
        {
            "" | "c" | "choose" if story.is_asking() => writeln!(out, "{}", story.question())?,
            "" | "c" | "choose" => deal(table, story, out)?,
            "b" | "believe" => answer(table, story, Answer::Believe, out)?,
            "d" | "doubt" => answer(table, story, Answer::Doubt, out)?,
            "r" | "reset" => {
                table.reset()?;
                story.watch(table.panel());
                let news = if story.claim.is_some() {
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

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let length = input.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}

fn deal(table: &mut Table<'_>, story: &mut Story, out: &mut dyn Write) -> Result<(), Failure> {
    if story.claim.is_some() {
        table.reset()?;
        story.watch(table.panel());
    }
    table.choose()?;
    story.watch(table.panel());
    Ok(writeln!(
        out,
        "{}{} {}",
        panel::draw(table),
        story.sentence(),
        story.question()
    )?)
}

fn answer(
    table: &mut Table<'_>,
    story: &mut Story,
    answer: Answer,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    if !story.is_asking() {
        deal(table, story, out)?;
    }
    if answer == Answer::Doubt {
        table.press(Button::Shutter)?;
        table.wait(GLANCE)?;
        story.watch(table.panel());
        write!(out, "{}", panel::draw(table))?;
    }
    table.answer(answer)?;
    story.watch(table.panel());
    let score = table.panel().score();
    write!(out, "{} ", story.sentence())?;
    if story.is_asking() {
        writeln!(out, "{}", story.question())?;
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
