//! The pages of `relay run` and `relay verify`.

use std::path::Path;

use relay_sim::verify::Finding;
use relay_sim::{Circuit, Replay};

use crate::failure::Failure;
use crate::page::{refusal, tabs};
use crate::terminal::busy;

pub fn name(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

pub fn run(replay: Replay<'_>) -> Result<String, Failure> {
    let scene = busy("drawing the page", || replay.scene());
    Ok((scene.map_err(|error| refusal(&error, "; pick some parts with --show"))?).html())
}

pub fn findings(file: &Path, circuit: &Circuit, findings: &[Finding]) -> Result<String, Failure> {
    tabs(&name(file), findings, |number, finding| {
        let scene = finding.scene(format!("Finding {number}: {}", finding.kind()), circuit);
        scene.map_err(|error| refusal(&error, ""))
    })
}
