//! Long chains and ladders. The limit on events counts the solver's effort too, so it holds them to
//! a cost in proportion to their length.

use std::time::Duration;

use relay_sim::{Circuit, Simulation};

use crate::circuit;

#[path = "chain_netlists.rs"]
mod netlists;

#[test]
fn chains_cost_in_proportion_to_their_length() {
    const STAGES: usize = 1_000;
    for chain in netlists::CHAINS {
        let circuit = circuit(&chain.netlist(STAGES));
        let mut run = Simulation::new(&circuit).max_events(chain.events * STAGES as u64);
        let outcome = chain.run(&mut run, STAGES);
        assert_eq!(outcome, Ok(()), "{}", chain.name);
    }
}

fn chain(start: &str, stage: impl Fn(usize, usize) -> String, end: &str) -> Circuit {
    let stages: String = (0..1_000).map(|at| stage(at, at + 1) + ";").collect();
    circuit(&format!("{start};{stages}{end}").replace(';', "\n"))
}

#[test]
fn each_relay_of_a_chain_picks_up_ten_milliseconds_after_the_last() {
    let circuit = chain(
        "supply S plus gnd; switch GO; no GO plus n0",
        |at, next| format!("relay K{at} n{at} gnd; no K{at} n{at} n{next}"),
        "",
    );
    let run = crate::run(&circuit, "press GO; wait 1h; release GO; wait 5ms");
    let changes = run.trace().unwrap().changes().iter();
    let times: Vec<_> = changes.map(|change| change.time().as_millis()).collect();
    let expected = (0..=1_000).map(|at| 10 * at).chain([3_600_000]);
    assert_eq!(times, Vec::from_iter(expected.chain([3_600_005; 1_000])));
}

#[test]
fn a_ladder_is_clamped_up_to_the_node_where_its_loads_take_over() {
    // Each node is fed 12 µA, and the resistor at the end draws what the last 500 get.
    let circuit = chain(
        "supply S plus gnd; supply CLAMP clamp gnd volts=12",
        |at, next| {
            format!(
                "resistor R{at} n{at} n{next} ohms=1m; resistor UP{at} plus n{at} ohms=1M; diode D{at} n{at} clamp"
            )
        },
        "resistor END n1000 gnd ohms=2k",
    );
    let mut run = Simulation::new(&circuit);
    run.wait(Duration::ZERO).unwrap();
    let volts = |name| run.volts(circuit.find(name).unwrap());
    assert_eq!([volts("D0"), volts("D490")], [0.0; 2]);
    assert!(volts("D510") < 0.0);
    // The current grows evenly to 6 mA along 0.5 Ω.
    assert!((volts("END") - (12.0 - 0.0015)).abs() < 1e-5);
}

#[test]
fn a_chain_of_diodes_across_the_supply_is_a_short() {
    let circuit = chain(
        "supply S n0 n1000",
        |at, next| format!("diode D{at} n{at} n{next}"),
        "",
    );
    let error = Simulation::new(&circuit).wait(Duration::ZERO).unwrap_err();
    assert!(matches!(error, relay_sim::RunError::Short(path) if path.links().len() == 1_001));
}
