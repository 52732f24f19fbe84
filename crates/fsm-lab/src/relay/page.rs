//! The pages of `relay run` and `relay verify`.

use std::path::Path;

use fsm_draw::page::{Colour, Frame};
use relay_sim::verify::Finding;
use relay_sim::{Circuit, PartId, Trace};

use crate::failure::Failure;
use crate::page::{refusal, tabs};

pub fn name(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The run, and after it a frame for each of `failures`.
pub fn run(
    file: &Path,
    trace: &Trace<'_>,
    parts: &[PartId],
    mut failures: impl Iterator<Item = String>,
) -> Result<String, Failure> {
    let scene = trace
        .scene(name(file), parts.iter().copied())
        .and_then(|mut scene| {
            failures.try_for_each(|failure| {
                scene.add_frame(Frame::new("Error", failure).colour(Colour::Red))
            })?;
            Ok(scene)
        });
    Ok(scene
        .map_err(|error| refusal(&error, "; pick some parts with --show"))?
        .html())
}

pub fn findings(file: &Path, circuit: &Circuit, findings: &[Finding]) -> Result<String, Failure> {
    tabs(&name(file), findings, |number, finding| {
        let scene = finding.scene(format!("Finding {number}: {}", finding.kind()), circuit);
        scene.map_err(|error| refusal(&error, ""))
    })
}
