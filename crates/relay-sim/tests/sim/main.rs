//! Tests the crate through its public interface.

mod bluff;
mod chains;
mod electrical;
mod format_2;
mod formats;
mod judge;
mod library;
mod parts;
#[cfg(feature = "prove")]
mod prove;
mod random;
mod recorder;
mod tools;
#[cfg(feature = "check")]
mod verify;
mod views;

use relay_sim::{Circuit, Script, Simulation};

#[track_caller]
fn circuit(netlist: &str) -> Circuit {
    Circuit::parse(netlist).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Runs a script, in which `;` parts the steps too, and requires that every `expect` holds.
#[track_caller]
fn run<'c>(circuit: &'c Circuit, script: &str) -> Simulation<'c> {
    let script = Script::parse(&script.replace(';', "\n"), circuit)
        .unwrap_or_else(|errors| panic!("{errors}"));
    let mut run = Simulation::traced(circuit);
    run.run(&script).unwrap_or_else(|error| panic!("{error}"));
    run
}
