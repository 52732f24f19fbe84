//! The bluffing machine: its rules by scripts, its matches, and its holes.

mod audit;
mod contest;
mod hardened;
mod rules;

use relay_sim::bluff::{Machine, ORIGINAL};
use relay_sim::{Circuit, Script, Simulation};

/// A copy of `netlist` with each `(old, new)` replaced.
fn rewired(netlist: &str, edits: &[(&str, &str)]) -> Machine {
    let text = edits.iter().fold(netlist.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "the netlist has no {old:?}");
        text.replace(old, new)
    });
    Machine::new(Circuit::parse(&text).unwrap()).unwrap()
}

fn half_foil() -> Machine {
    rewired(ORIGINAL, &[("sectors=0-120", "sectors=0-180")])
}

/// Runs a script whose steps are parted by commas. Every `expect` must hold.
#[track_caller]
fn run<'m>(machine: &'m Machine, steps: &str) -> Simulation<'m> {
    let script = Script::parse(&steps.replace(',', "\n"), machine.circuit()).unwrap();
    let mut simulation = Simulation::new(machine.circuit());
    assert_eq!(simulation.run(&script), Ok(()), "{steps}");
    simulation
}
