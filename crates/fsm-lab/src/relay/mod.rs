//! `fsm-lab relay`.

mod claim;
mod conflicts;
mod draw;
mod export;
mod json;
mod page;
mod panel;
mod prove;
mod run;
mod source;
mod verify;

use relay_sim::{RunError, library};
pub use source::{compile, load};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{DIM, Table};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a circuit by a script, and show what its parts do
    Run(run::Args),
    /// Draw a circuit as a ladder diagram, in SVG
    Draw(draw::Args),
    /// Search all that hands and relays can do for shorts, buzzers, races and forbidden states
    Verify(verify::Args),
    /// Prove that a condition never lasts, or that nothing shorts, in a circuit of any size
    Prove(prove::Args),
    /// Decide for each pair of some parts whether both can be on together
    Conflicts(conflicts::Args),
    /// Write a circuit as a deck for ngspice, or as AIGER for a hardware model checker
    Export(export::Args),
    /// Work a circuit by hand, live on the terminal
    Panel(panel::Args),
    /// List the circuits that come with the program, or print one
    Library(LibraryArgs),
}

#[derive(Debug, clap::Args)]
pub struct LibraryArgs {
    /// Print this circuit's netlist
    #[arg(ignore_case = true, value_parser = library::all().iter().map(library::Entry::name).collect::<Vec<_>>())]
    name: Option<String>,
    /// Print its script instead
    #[arg(long, requires = "name")]
    script: bool,
}

pub fn run(command: Command, context: &Context) -> Outcome {
    match command {
        Command::Run(args) => run::run(&args, context),
        Command::Draw(args) => draw::run(&args, context),
        Command::Verify(args) => verify::run(args, context),
        Command::Prove(args) => prove::run(&args, context),
        Command::Conflicts(args) => conflicts::run(&args, context),
        Command::Export(args) => export::run(&args, context),
        Command::Panel(args) => panel::run(&args, context),
        Command::Library(args) => show_library(&args, context),
    }
}

fn show_library(args: &LibraryArgs, context: &Context) -> Outcome {
    match args.name.as_deref().and_then(library::get) {
        Some(entry) if args.script => context.document("script", entry.script())?,
        Some(entry) => context.document("netlist", entry.netlist())?,
        None => context.report(
            json::library,
            |out| {
                let mut table = Table::new(&["", ""]);
                for entry in library::all() {
                    table.row(&[&entry.name(), &entry.summary()]);
                }
                writeln!(out, "{table}\n{DIM}Try fsm-lab relay run NAME, or print one with fsm-lab relay library NAME.{DIM:#}")
            },
        )?,
    }
    Ok(Exit::Done)
}

fn exit_for(error: &RunError) -> Exit {
    match error {
        RunError::Short(_) | RunError::WaitedInVain { .. } => Exit::Fails,
        _ if error.is_limit() => Exit::Limit,
        _ => Exit::BadInput,
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        Self::new(exit_for(&error), error)
    }
}
