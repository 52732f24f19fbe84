//! `fsm-lab relay export`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use relay_sim::{Circuit, Spice};

use super::claim::{self, ClaimFlags};
use super::{json, source};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::stop::{self, StopFlags};
use crate::terminal::busy;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// The kind of file
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Spice)]
    format: Format,
    /// What the hands do [default: the library's script; for a file, a second passes]. For AIGER, the way to the start
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Write to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A condition that must never last; may be repeated [default: a short, or a blown fuse]
    #[arg(long, value_name = "EXPR", help_heading = "For AIGER")]
    never: Vec<String>,
    #[command(flatten, next_help_heading = "For AIGER")]
    claim: ClaimFlags,
    #[command(flatten)]
    stop: StopFlags,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// A deck that `ngspice -b` runs
    Spice,
    /// The claim of `relay prove`, in binary AIGER, for a hardware model checker
    Aiger,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    match args.format {
        Format::Spice => spice(args, &source::load(&args.file)?, context)?,
        Format::Aiger => aiger(args, &source::load_briefly(&args.file)?, context)?,
    }
    Ok(Exit::Done)
}

fn spice(args: &Args, circuit: &Circuit, context: &Context) -> Result<(), Failure> {
    if !args.never.is_empty() || args.claim.are_given() || args.stop.time_limit.is_some() {
        return Err(Failure::bad_input(
            "--never, --hold, --transients, --slow and --time-limit need --format aiger",
        ));
    }
    let script = source::load_script(&args.file, args.script.as_deref(), circuit)?;
    let path = args.out.as_deref().filter(|path| !files::is_stdout(path));
    path.map(files::reserve).transpose()?;
    if path.and_then(Path::extension).is_some_and(|it| it == "aig") {
        source::warn("this is a deck for ngspice; for AIGER, add --format aiger");
    }
    let deck = script.iter().fold(Spice::new(circuit), Spice::script);
    let warnings = busy("looking for ties", || deck.warnings());
    warnings.iter().for_each(source::warn);
    if let Some(path) = path {
        files::write(path, |out| write!(out, "{deck}"))?;
    }
    context.report(
        || json::Export {
            deck: deck.to_string(),
            warnings: &warnings,
        },
        |out| path.map_or_else(|| write!(out, "{deck}"), |_| Ok(())),
    )
}

fn aiger(args: &Args, circuit: &Circuit, context: &Context) -> Result<(), Failure> {
    let script = claim::load_script(&args.file, args.script.as_deref(), circuit)?;
    let path = args.out.as_deref().unwrap_or(Path::new("-"));
    if files::is_stdout(path) && (context.json() || io::stdout().is_terminal()) {
        return Err(Failure::bad_input(
            "AIGER is binary; name a file with --out",
        ));
    }
    files::reserve(path)?;
    let prover = args.claim.prover(circuit, script.as_ref(), &args.never)?;
    let prover = prover
        .time_limit(args.stop.limit())
        .cancel_on(stop::interrupted());
    let aiger = busy("translating", || prover.aiger())?;
    claim::warnings(circuit, aiger.survey())
        .iter()
        .for_each(source::warn);
    files::write(path, |out| out.write_all(aiger.bytes()))?;
    context.report(|| claim::survey_json(circuit, aiger.survey()), |_| Ok(()))
}
