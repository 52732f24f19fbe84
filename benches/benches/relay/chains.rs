//! How the time for a chain or a ladder grows with its length.

#[path = "../../../crates/relay-sim/tests/sim/chain_netlists.rs"]
mod netlists;

use relay_sim::{Circuit, Simulation};

use crate::{least, seconds};

/// Each time covers parsing the netlist, and switching the chain on and off.
pub fn print_growth() {
    println!("milliseconds for 200, 2,000 and 20,000 stages, and the larger of the two ratios");
    for chain in netlists::CHAINS {
        let [short, middle, long] = [(200, 10), (2_000, 3), (20_000, 1)].map(|(stages, runs)| {
            let netlist = chain.netlist(stages);
            1e3 * least(runs, || {
                seconds(|| {
                    let circuit = Circuit::parse(&netlist).unwrap();
                    chain.run(&mut Simulation::new(&circuit), stages).unwrap();
                })
            })
        });
        let ratio = (middle / short).max(long / middle);
        println!(
            "{:<40}{short:8.2}{middle:8.1}{long:8.0}{ratio:8.1}",
            chain.name
        );
    }
}
