//! Random circuits with ordinary values, from the slowest time constants to the fastest.

use std::fmt::Write;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use relay_sim::{RunError, Simulation};

use crate::circuit;

/// The netlist of a seed. Seeds differ in size, in their supplies, and in which parts are common.
fn netlist(seed: u64) -> String {
    let random = &mut Pcg64::seed_from_u64(seed);
    let nets = random.random_range(3..=10);
    let parts = random.random_range(nets..=3 * nets);
    let mut text = String::new();
    for (name, nets, chance) in [("S", "n0 n1", 1.0), ("AUX", "n2 n1", 0.25)] {
        if random.random_bool(chance) {
            let volts = pick(random, &[5, 12, 24, 24, 24, 230]);
            let hz = pick(random, &[0, 50, 50, 60]);
            writeln!(text, "supply {name} {nets} volts={volts} hz={hz}").unwrap();
        }
    }
    // Values are either the ends of the range and some between, or spread evenly over its decades.
    let spread = random.random_bool(0.5);
    let value = |random: &mut Pcg64, usual: &[f64]| {
        let (least, most) = (usual[0], usual[usual.len() - 1]);
        if spread {
            least * (most / least).powf(random.random())
        } else {
            pick(random, usual)
        }
    };
    let kinds = pick(random, &["DDCCR", "DCCCRK", "DDDCCRRKKNNL", "DCRR", "DDCK"]);
    let mut relays = Vec::new();
    for part in 0..parts {
        let a = random.random_range(0..nets);
        let ends = format!("n{a} n{}", (a + random.random_range(1..nets)) % nets);
        match pick(random, kinds.as_bytes()) {
            b'D' => writeln!(text, "diode X{part} {ends}"),
            b'C' => {
                let farads = value(random, &[1e-10, 1e-9, 1e-7, 1e-5, 4.7e-4, 4.7e-3]);
                writeln!(text, "capacitor X{part} {ends} farads={farads:.2e}")
            }
            b'R' => {
                let ohms = value(random, &[1.0, 10.0, 100.0, 1e3, 47e3, 1e6]);
                writeln!(text, "resistor X{part} {ends} ohms={ohms:.2e}")
            }
            b'L' => writeln!(text, "lamp X{part} {ends} volts=12"),
            b'N' if !relays.is_empty() => {
                let (kind, relay) = (pick(random, &["no", "nc"]), pick(random, &relays));
                writeln!(text, "{kind} X{relay} {ends}")
            }
            _ => {
                relays.push(part);
                let kind = pick(random, &["relay", "relay", "relay", "polar"]);
                writeln!(text, "{kind} X{part} {ends} volts=12")
            }
        }
        .unwrap();
    }
    text
}

fn pick<T: Copy>(random: &mut Pcg64, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

/// Runs circuits for a second each, until `count` have got there without a short.
fn all_run_for_a_second(count: usize) {
    // Far below the default limit, so that a stall which happens to end is caught too.
    const EVENTS: u64 = Simulation::DEFAULT_MAX_EVENTS / 10;
    let times = std::env::var("RELAY_CASES").map_or(1, |times| times.parse().unwrap());
    let (mut finished, mut stopped) = (0, Vec::new());
    for seed in 0.. {
        let circuit = circuit(&netlist(seed));
        let mut run = Simulation::traced(&circuit).max_events(EVENTS);
        match run.wait(Duration::from_secs(1)) {
            Ok(()) => finished += 1,
            Err(RunError::Short(_)) => {}
            Err(error) => stopped.push(format!("seed {seed}: {error}\n{}", netlist(seed))),
        }
        if finished == count * times || stopped.len() == 20 {
            break;
        }
    }
    stopped.sort_by_key(String::len);
    assert!(
        stopped.is_empty(),
        "{finished} ran, but not:\n{}",
        stopped.join("\n")
    );
}

#[test]
fn random_circuits_run_for_a_second() {
    all_run_for_a_second(300);
}

mod large {
    #[test]
    #[ignore = "takes long"]
    fn twenty_thousand_random_circuits_run_for_a_second() {
        super::all_run_for_a_second(20_000);
    }
}
