//! `fsm-lab relay`.

mod draw;
mod json;
mod page;
mod panel;
mod run;
mod source;
mod verify;

use std::path::PathBuf;

use relay_sim::{RunError, Spice, library};
pub use source::{compile, load};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{DIM, Table, busy};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a circuit by a script, and show what its parts do
    Run(run::Args),
    /// Draw a circuit as a ladder diagram, in SVG
    Draw(draw::Args),
    /// Search all that hands and relays can do for shorts, buzzers, races and forbidden states
    Verify(verify::Args),
    /// Work a circuit by hand, live on the terminal
    Panel(panel::Args),
    /// Print a circuit and its script as a deck that `ngspice -b` runs
    Export(ExportArgs),
    /// List the circuits that come with the program, or print one
    Library(LibraryArgs),
}

#[derive(Debug, clap::Args)]
pub struct ExportArgs {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// The kind of deck
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Spice)]
    format: Format,
    /// What the hands do [default: the library's script; for a file, a second passes]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Spice,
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
        Command::Panel(args) => panel::run(&args, context),
        Command::Export(args) => export(&args, context),
        Command::Library(args) => show_library(&args, context),
    }
}

fn export(args: &ExportArgs, context: &Context) -> Outcome {
    let circuit = load(&args.file)?;
    let script = source::load_script(&args.file, args.script.as_deref(), &circuit)?;
    let deck = match args.format {
        Format::Spice => script.iter().fold(Spice::new(&circuit), Spice::script),
    };
    let warnings = busy("looking for ties", || deck.warnings());
    warnings.iter().for_each(source::warn);
    context.report(
        || json::Export {
            deck: deck.to_string(),
            warnings: &warnings,
        },
        |out| write!(out, "{deck}"),
    )?;
    Ok(Exit::Done)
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
