//! `fsm-lab chart`.

use std::path::PathBuf;

use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;
use crate::terminal::{self, WARN};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print an SCXML chart as a Rust module that needs only fsm-core
    Import(ImportArgs),
}

#[derive(Debug, clap::Args)]
pub struct ImportArgs {
    /// The SCXML document
    file: PathBuf,
    /// Write the module to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(command: Command, context: &Context) -> Outcome {
    let Command::Import(args) = command;
    let (name, text) = (args.file.display(), files::read_text(&args.file)?);
    args.out.as_deref().map(files::reserve).transpose()?;
    let module = fsm_scxml::import(&text).map_err(|error| {
        let exit = if error.is_limit() {
            Exit::Limit
        } else {
            Exit::BadInput
        };
        Failure::new(exit, format_args!("{name}: {error}"))
    })?;
    if let Some(out) = &args.out {
        files::write(out, |out| out.write_all(module.code().as_bytes()))?;
    }
    context.report(
        || {
            let notes = module.notes().iter();
            let notes = notes.map(|note| json!({ "line": note.line(), "message": note.message() }));
            json!({ "module": module.code(), "notes": notes.collect::<Vec<_>>() })
        },
        |out| match args.out {
            Some(_) => Ok(()),
            None => out.write_all(module.code().as_bytes()),
        },
    )?;
    for note in module.notes() {
        terminal::note(format_args!("{WARN}to do:{WARN:#} {name}: {note}"));
    }
    Ok(Exit::Done)
}
