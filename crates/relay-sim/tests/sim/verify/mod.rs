//! Planted faults, and the same circuits mended.

mod capacitors;
mod conditions;
mod lasting;
mod planted;

use relay_sim::verify::{Finding, FindingKind, Report, Verifier};
use relay_sim::{Circuit, RunError, Script, Simulation};

/// A circuit on 24 V, from lines parted by commas.
fn circuit(lines: &str) -> Circuit {
    let text = format!("supply BAT plus gnd\n{}", lines.replace(',', "\n"));
    Circuit::parse(&text).unwrap()
}

fn verify(circuit: &Circuit) -> Report {
    Verifier::new(circuit).run().unwrap()
}

fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings().iter().map(Finding::kind).collect()
}

fn script(circuit: &Circuit, finding: &Finding) -> String {
    finding
        .script()
        .to_text(circuit)
        .trim_end()
        .replace('\n', ", ")
}

fn parts<'c>(circuit: &'c Circuit, finding: &Finding) -> Vec<&'c str> {
    finding
        .parts()
        .iter()
        .map(|&part| circuit.name(part))
        .collect()
}

/// Runs the finding's script from its text. Every `expect` must hold.
fn replay<'c>(circuit: &'c Circuit, finding: &Finding) -> Result<Simulation<'c>, RunError> {
    let script = Script::parse(&finding.script().to_text(circuit), circuit).unwrap();
    let mut simulation = Simulation::new(circuit);
    let Err(error) = simulation.run(&script) else {
        return Ok(simulation);
    };
    assert_eq!(error.unmet(), [], "{finding:?}");
    Err(error.stop().unwrap().clone())
}
