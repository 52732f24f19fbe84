//! From a netlist to flat lists of parts, nets and contacts.

mod blocks;
mod braces;
mod builder;
mod contacts;
mod design;
mod expand;
mod include;
mod lint;
mod names;
mod options;
mod parse;
mod size;
mod template;

use std::path::Path;

pub use builder::{Netlist, PartOptions};
pub(crate) use include::Reader;
use include::Sources;

use crate::model::Wiring;
use crate::syntax::{Diagnostic, Diagnostics, Report};

/// Reads a netlist, and gives its wiring with the warnings about it, and the number of those left out.
pub(crate) fn read(
    text: &str,
    path: &Path,
    read: Reader<'_>,
) -> Result<(Wiring, Vec<Diagnostic>, usize), Diagnostics> {
    let sources = Sources::load(text, path, read)?;
    let (mut text, mut report) = (
        &*sources.text,
        Report::of_files(&sources.text, &sources.files),
    );
    let written_out;
    if sources.need_writing_out() {
        written_out = template::write_out(&sources, &mut report);
        if !report.is_clean() {
            return Err(report.into_errors());
        }
        report.follow(&written_out);
        text = &written_out.text;
    }
    let expanded =
        parse::parse(text, &mut report).and_then(|file| expand::flatten(&file, &mut report));
    match expanded {
        Some((wiring, places)) if report.is_clean() => {
            lint::warn(&wiring, &places, &mut report);
            let omitted = report.omitted();
            Ok((wiring, report.into_list(), omitted))
        }
        _ => Err(report.into_errors()),
    }
}
