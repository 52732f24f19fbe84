use std::time::Duration;

use relay_sim::{Circuit, PartId, Simulation, library};

use crate::{circuit, run};

fn named(name: &str) -> Circuit {
    circuit(library::get(name).unwrap().netlist())
}

fn numbered(circuit: &Circuit, prefix: &str, count: usize) -> Vec<PartId> {
    (0..count)
        .map(|index| circuit.find(&format!("{prefix}{index}")).unwrap())
        .collect()
}

fn number(run: &Simulation<'_>, bits: &[PartId]) -> usize {
    bits.iter()
        .rev()
        .fold(0, |number, &bit| 2 * number + usize::from(run.is_on(bit)))
}

/// Visits every position of the switches, each one flick from the last, and lets the circuit settle.
fn for_all_positions(
    circuit: &Circuit,
    switches: &[PartId],
    mut check: impl FnMut(&Simulation<'_>),
) {
    let mut run = Simulation::new(circuit);
    let mut seen = vec![false; 1 << switches.len()];
    for step in 1..=seen.len() {
        assert!(run.settle(Duration::from_secs(1)).unwrap());
        seen[number(&run, switches)] = true;
        check(&run);
        if let Some(&switch) = switches.get(step.trailing_zeros() as usize) {
            if run.is_on(switch) {
                run.release(switch)
            } else {
                run.press(switch)
            }
            .unwrap();
        }
    }
    assert!(seen.iter().all(|&seen| seen));
}

#[test]
fn every_circuit_meets_its_script_and_draws_no_warning() {
    for entry in library::all() {
        let circuit = circuit(entry.netlist());
        assert_eq!(circuit.warnings(), [], "{}", entry.name());
        assert!(
            entry.script().contains("expect") && entry.summary().starts_with(char::is_uppercase)
        );
        run(&circuit, entry.script());
    }
}

#[test]
fn the_adder_is_right_on_all_65536_inputs() {
    let adder = named("adder");
    let (a, b, mut sum) = (
        numbered(&adder, "A", 8),
        numbered(&adder, "B", 8),
        numbered(&adder, "S", 8),
    );
    sum.push(adder.find("CARRY").unwrap());
    for_all_positions(&adder, &[&a[..], &b].concat(), |run| {
        assert_eq!(number(run, &sum), number(run, &a) + number(run, &b));
    });
}

#[test]
fn the_staircase_light_is_the_parity_of_its_switches() {
    let stairs = named("staircase");
    let switches = ["BOTTOM", "MIDDLE", "TOP"].map(|name| stairs.find(name).unwrap());
    for_all_positions(&stairs, &switches, |run| {
        assert_eq!(
            run.is_on(stairs.find("LIGHT").unwrap()),
            number(run, &switches).count_ones() % 2 == 1
        );
    });
}

#[test]
fn the_bridge_sneaks_until_a_diode_mends_it() {
    let netlist = library::get("bridge").unwrap().netlist();
    let mended = netlist.replace("no E top bottom", "diode D1 top e\nno E e bottom");
    for (bridge, sneaks) in [(circuit(netlist), true), (circuit(&mended), false)] {
        let switches = ["A", "B", "C", "D", "E"].map(|name| bridge.find(name).unwrap());
        for_all_positions(&bridge, &switches, |run| {
            let [a, b, c, d, e] = switches.map(|switch| run.is_on(switch));
            let meant = a && b || c && d || a && e && d;
            assert_eq!(
                run.is_on(bridge.find("K").unwrap()),
                meant || sneaks && c && e && b
            );
        });
    }
}

#[test]
fn the_counter_counts_round_three_times() {
    let counter = named("counter");
    let (pulse, bits) = (counter.find("PULSE").unwrap(), numbered(&counter, "Q", 4));
    let mut run = Simulation::new(&counter);
    for count in 1..=48 {
        run.press(pulse).unwrap();
        run.settle(Duration::from_secs(1)).unwrap();
        run.release(pulse).unwrap();
        run.settle(Duration::from_secs(1)).unwrap();
        assert_eq!(number(&run, &bits), count % 16);
    }
    assert_eq!(run.count(counter.find("EIGHTS").unwrap()), 3);
}

#[test]
fn the_register_stores_every_byte() {
    let register = named("register");
    let (load, outputs) = (register.find("LOAD").unwrap(), numbered(&register, "Q", 8));
    let inputs = numbered(&register, "D", 8);
    let (mut run, mut stored) = (Simulation::new(&register), 0);
    for byte in (1..=256).map(|step| step * 101 % 256) {
        for (bit, &input) in inputs.iter().enumerate() {
            let work = [Simulation::release, Simulation::press][byte >> bit & 1];
            work(&mut run, input).unwrap();
        }
        run.settle(Duration::from_secs(1)).unwrap();
        assert_eq!(number(&run, &outputs), stored);
        run.press(load).unwrap();
        run.settle(Duration::from_secs(1)).unwrap();
        run.release(load).unwrap();
        stored = byte;
    }
}
