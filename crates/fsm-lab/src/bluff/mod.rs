//! `fsm-lab bluff`.

mod audit;
mod game;
mod json;
mod page;
mod play;

use std::path::{Path, PathBuf};

use relay_sim::bluff::{self, Error, Machine};

pub use self::game::tour;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::{files, relay};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Play against the machine at its front panel
    Play(Wiring),
    /// Let a simulated human play a match, and read the counters
    Match(game::MatchArgs),
    /// Measure the payoffs on the circuit, and solve the game exactly
    Solve(Wiring),
    /// Search a round for ways to cheat the machine
    Audit(audit::AuditArgs),
    /// Measure what a steady hand gains by timing Choose
    Timing(audit::TimingArgs),
    /// Print the machine's netlist
    Circuit(Wiring),
}

#[derive(Debug, clap::Args)]
pub struct Wiring {
    /// The machine's wiring
    #[arg(
        long,
        value_name = "original|hardened|FILE",
        default_value = "original"
    )]
    circuit: PathBuf,
}

impl Wiring {
    fn name(&self) -> String {
        self.circuit.display().to_string()
    }

    fn netlist(&self) -> Result<String, Failure> {
        match self.name().to_lowercase().as_str() {
            "original" => Ok(bluff::ORIGINAL.into()),
            "hardened" => Ok(bluff::HARDENED.into()),
            _ if !Path::exists(&self.circuit) => Err(Failure::bad_input(format_args!(
                "--circuit takes original, hardened or a file, and there is no file \"{}\"",
                self.name()
            ))),
            _ => files::read_text(&self.circuit),
        }
    }

    fn machine(&self) -> Result<Machine, Failure> {
        self.compile(&self.netlist()?)
    }

    fn compile(&self, netlist: &str) -> Result<Machine, Failure> {
        Machine::new(relay::compile(&self.name(), netlist)?)
            .map_err(|error| Failure::bad_input(format_args!("{}: {error}", self.name())))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Run(error) => error.into(),
            error if error.is_limit() => Self::limit(error),
            error => Self::bad_input(error),
        }
    }
}

pub fn run(command: Command, context: &Context) -> Outcome {
    match command {
        Command::Play(wiring) => play::run(&wiring.machine()?, context),
        Command::Match(args) => game::run_match(&args, context),
        Command::Solve(wiring) => game::solve(&wiring.machine()?, context),
        Command::Audit(args) => audit::run(&args, context),
        Command::Timing(args) => audit::timing(&args, context),
        Command::Circuit(wiring) => {
            let netlist = wiring.netlist()?;
            wiring.compile(&netlist)?;
            context.document("netlist", &netlist)?;
            Ok(Exit::Done)
        }
    }
}
