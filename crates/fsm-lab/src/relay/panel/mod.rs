//! `fsm-lab relay panel`: live on a terminal, and line by line anywhere else.

mod clock;
mod command;
mod desk;
mod lines;
mod pane;
mod view;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use console::Term;
use fsm_core::support::plural;
use relay_sim::{Recorder, Script, Simulation, Step};

use self::desk::Desk;
use super::json::{self, seconds};
use super::run::summary;
use super::{exit_for, source};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome, print_error};
use crate::files;
use crate::stop::duration;
use crate::terminal::live::{Area, Live};
use crate::terminal::{self, DIM, busy};

#[derive(Debug, clap::Args)]
#[command(after_help = format!("Keys:\n{}", view::help().join("\n")))]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// Save what was done as a script, which `relay run --script` replays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take these steps first, as fast as they run
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// The circuit's seconds in a real one, from 0.001 to 1000; with 0 the clock starts paused
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = clock::speed)]
    speed: f64,
    /// How long a key presses a button, in the circuit's time
    #[arg(long, value_name = "TIME", default_value = "200ms", value_parser = duration)]
    tap: Duration,
    /// Start with only the parts that have one of these texts in their names
    #[arg(long, value_name = "TEXT,…")]
    find: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = source::load(&args.file)?;
    let first_steps = match &args.script {
        Some(script) => source::load_script(&args.file, Some(script), &circuit)?,
        None => None,
    };
    args.record.as_deref().map_or(Ok(()), files::reserve)?;

    let mut recorder = Recorder::new(&circuit);
    let first_steps = first_steps.unwrap_or_default();
    let failed = busy("running the script", || recorder.run(&first_steps)).err();
    let mut exit = failed.as_ref().map_or(Exit::Done, command::exit_for_script);
    let failed = failed.map(|error| format!("in the script, {error}"));
    let recorded;
    if let Some(screen) = screen().filter(|_| !context.json()) {
        let mut live = Live::take(screen, Area::Screen)?;
        Desk::new(args, &mut recorder, failed.clone()).work(&mut live);
        live.give_back();
        recorded = record(args, &recorder).inspect_err(|_| {
            // What was done by hand is too dear to lose to a full disk.
            terminal::note(text(&recorder.script(), &recorder));
        });
        failed.iter().for_each(print_error);
    } else {
        failed.iter().for_each(print_error);
        let mut out = match context.json() {
            true => terminal::stderr(),
            false => terminal::stdout(),
        };
        let worked = lines::work(&mut recorder, &mut out);
        recorded = record(args, &recorder);
        exit = exit.max(worked?);
    }
    let (script, run) = (recorded?, recorder.simulation());
    let error = (recorder.stop()).map(|error| format!("at {} s, {error}", seconds(run.now())));
    exit = recorder.stop().map_or(exit, exit_for);
    context.report(
        || json::Panel {
            ok: exit == Exit::Done,
            end: json::end(run),
            script: script.to_text(&circuit),
            error: error.clone(),
        },
        |out| {
            writeln!(out, "{}", summary(run, false))?;
            write_replay(out, args, &script, &recorder)
        },
    )?;
    error.iter().for_each(print_error);
    Ok(exit)
}

/// The terminal to draw on. That is standard error if the output goes elsewhere, as a recording may.
fn screen() -> Option<Term> {
    let has_keys = io::stdin().is_terminal() && !console::is_dumb();
    let mut streams = [Term::stdout(), Term::stderr()].into_iter();
    streams.find(|stream| has_keys && stream.is_term())
}

fn text(script: &Script, recorder: &Recorder<'_>) -> String {
    let steps = script.to_text(recorder.simulation().circuit());
    format!("# Recorded by fsm-lab relay panel.\nformat 2\n{steps}")
}

fn record(args: &Args, recorder: &Recorder<'_>) -> Result<Script, Failure> {
    let script = recorder.script();
    if let Some(path) = &args.record {
        files::write(path, |out| {
            out.write_all(text(&script, recorder).as_bytes())
        })?;
    }
    Ok(script)
}

fn write_replay(
    out: &mut dyn Write,
    args: &Args,
    script: &Script,
    recorder: &Recorder<'_>,
) -> io::Result<()> {
    let Some(path) = &args.record else {
        return Ok(());
    };
    let is_action = |step: &&Step| !matches!(step, Step::Expect(..));
    let steps = plural(script.steps().iter().filter(is_action).count(), "step");
    let limit = match recorder.change_count() {
        changes if changes <= Simulation::DEFAULT_MAX_CHANGES as u64 => String::new(),
        changes => format!(" --max-changes {changes}"),
    };
    let script = match files::is_stdout(path) {
        true => "FILE".into(),
        false => path.display().to_string(),
    };
    writeln!(
        out,
        "Recorded {steps}. {DIM}Replay with: fsm-lab relay run {} --script {script}{limit}{DIM:#}",
        args.file.display()
    )
}
