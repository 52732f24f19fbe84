//! From a netlist to flat lists of parts, nets and contacts.

mod builder;
mod expand;
mod lint;
mod names;
mod options;
mod parse;
mod size;

pub use builder::{Netlist, PartOptions};

use crate::model::Wiring;
use crate::syntax::{Diagnostic, Diagnostics, Report};

/// Reads a netlist, and gives its wiring with the warnings about it, and the number of those left out.
pub(crate) fn read(text: &str) -> Result<(Wiring, Vec<Diagnostic>, usize), Diagnostics> {
    let mut report = Report::new(text);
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
