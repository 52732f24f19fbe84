//! `fsm-lab relay draw`.

use std::path::PathBuf;

use fsm_core::support::plural;
use itertools::Itertools;
use relay_sim::{Circuit, PartId};

use super::{page, source};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::files;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A netlist, or the name of a circuit in the library
    file: PathBuf,
    /// Draw only the circuits of these parts or instances; for a button or a switch, those that it works. * stands for any text
    #[arg(long, value_name = "PART,…")]
    around: Vec<String>,
    /// Draw only this sheet, counted from 1 [default: all, one below another]
    #[arg(long, value_name = "N")]
    sheet: Option<usize>,
    /// Write the SVG to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let circuit = source::load_briefly(&args.file)?;
    let around = args.around.iter().map(|list| find(&circuit, list));
    let around: Vec<PartId> = around.flatten_ok().try_collect()?;
    let out = args.out.as_deref().filter(|path| !files::is_stdout(path));
    out.map(files::reserve).transpose()?;
    let extension = out.and_then(|path| path.extension());
    if let Some(extension) = extension.filter(|extension| !extension.eq_ignore_ascii_case("svg")) {
        source::warn(format_args!(
            "the file will hold SVG, though its name ends in .{}",
            extension.display()
        ));
    }

    let mut title = page::name(&args.file);
    let schematic = if args.around.is_empty() {
        circuit.schematic()
    } else {
        let names = args.around.iter().map(|list| {
            circuit
                .part(list)
                .map_or(list.as_str(), |part| circuit.name(part))
        });
        title += &format!(", around {}", names.format(", "));
        circuit.schematic_around(around)
    };
    let schematic = schematic
        .map_err(|error| Failure::limit(format_args!("{error}; draw less of it with --around")))?
        .title(title);
    let sheets = plural(schematic.sheet_count(), "sheet");
    let svg = match args.sheet {
        None => schematic.svg(),
        Some(number) => schematic.sheet_svg(number).ok_or_else(|| {
            Failure::bad_input(format_args!(
                "there is no sheet {number}: the schematic has {sheets}, counted from 1"
            ))
        })?,
    };
    let Some(path) = out else {
        context.document("svg", &svg)?;
        return Ok(Exit::Done);
    };
    files::write(path, |out| out.write_all(svg.as_bytes()))?;
    let drawn = args.sheet.map_or(sheets, |number| {
        format!("sheet {number} of {}", schematic.sheet_count())
    });
    context.report(
        || serde_json::json!({ "sheets": schematic.sheet_count() }),
        |out| writeln!(out, "Drew {drawn} in {}.", files::name(path)),
    )?;
    Ok(Exit::Done)
}

/// One name, whatever signs it holds; or else a list of names and patterns, or an instance of a module.
fn find(circuit: &Circuit, list: &str) -> Result<Vec<PartId>, Failure> {
    if let Some(part) = circuit.part(list) {
        return Ok(vec![part]);
    }
    let instance = |unknown| circuit.find_matching(&format!("{list}.*")).or(Err(unknown));
    (circuit.find_matching(list).or_else(instance)).map_err(Failure::bad_input)
}
