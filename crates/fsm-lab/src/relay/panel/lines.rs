//! The panel without a screen: one command a line, and time passes only in a `wait`.

use std::io::{self, IsTerminal, Write};

use fsm_core::support::without_bom;
use relay_sim::Recorder;

use super::command::{Command, describe, exit_for_script, split};
use super::view::instants;
use crate::failure::{Exit, Outcome, print_error};
use crate::terminal::{self, DIM};

const HELP: &str = "Type the steps of a script, such as \"pulse NAME\" and \"wait 1s\", \
                    or \"why PART\", or \"quit\".";
const MOST_INSTANTS: usize = 30;
/// In bytes.
const LONGEST_LINE: u64 = 1 << 16;
const LONGEST_REPEAT: usize = 1 << 24;

/// Goes on after a command that fails. Input from a file or a pipe then has the worst of their exit codes.
pub fn work(recorder: &mut Recorder<'_>, out: &mut dyn Write) -> Outcome {
    let circuit = recorder.simulation().circuit();
    let (mut input, is_typed) = (io::stdin().lock(), io::stdin().is_terminal());
    if is_typed {
        writeln!(out, "{HELP}")?;
    }
    let (mut exit, mut listed) = (Exit::Done, 0);
    let (mut text, mut open_repeats, mut number) = (String::new(), 0usize, 0);
    list_changes(recorder, &mut listed, out)?;
    while recorder.stop().is_none() && !terminal::is_abandoned() {
        let line = terminal::read_line(&mut input, LONGEST_LINE)?;
        if let Some(line) = line.as_deref().map(without_bom) {
            number += 1;
            text += line;
            match split(line).0.as_str() {
                "repeat" => open_repeats += 1,
                "end" => open_repeats = open_repeats.saturating_sub(1),
                _ => {}
            }
            if open_repeats > 0 && text.len() < LONGEST_REPEAT {
                continue;
            }
        }
        let failure = match Command::parse(&std::mem::take(&mut text), circuit) {
            Ok(Command::Quit) => break,
            Ok(Command::Help) => writeln!(out, "{HELP}").map(|()| None)?,
            Ok(Command::Why(part)) => {
                writeln!(out, "{}", recorder.simulation().why(part)).map(|()| None)?
            }
            Ok(Command::Steps(script)) => {
                let error = recorder
                    .run(&script)
                    .err()
                    .filter(|_| recorder.stop().is_none());
                list_changes(recorder, &mut listed, out)?;
                error.map(|error| (exit_for_script(&error), describe(&error, circuit)))
            }
            Err(failure) => Some((failure.exit(), failure.into_message())),
        };
        match failure {
            Some((_, message)) if is_typed => print_error(message),
            Some((code, message)) => {
                print_error(format_args!("line {number}: {message}"));
                exit = exit.max(code);
            }
            None => {}
        }
        if line.is_none() {
            break;
        }
    }
    Ok(exit)
}

/// Prints the changes after the first `listed`, or the last of them.
fn list_changes(recorder: &Recorder<'_>, listed: &mut u64, out: &mut dyn Write) -> io::Result<()> {
    let new = recorder.change_count() - std::mem::replace(listed, recorder.change_count());
    let (rows, shown) = instants(recorder, new, MOST_INSTANTS);
    if shown < new {
        writeln!(out, "{DIM}  {} earlier changes{DIM:#}", new - shown)?;
    }
    for (time, changes) in rows {
        writeln!(out, "  {:.6}  {changes}", time.as_secs_f64())?;
    }
    out.flush()
}
