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
    all_run_for_a_second(200);
}

#[test]
fn circuits_in_which_rounding_decides_run_for_a_second() {
    for seed in [6_988, 18_776, 18_935, 40_886, 104_057] {
        let circuit = circuit(&netlist(seed));
        let mut run = Simulation::traced(&circuit).max_events(200_000);
        assert_eq!(run.wait(Duration::from_secs(1)), Ok(()), "seed {seed}");
    }
}

mod large {
    #[test]
    #[ignore = "takes long"]
    fn two_thousand_random_circuits_run_for_a_second() {
        super::all_run_for_a_second(2_000);
    }
}

mod tools {
    use std::fmt::Write;
    use std::process::Command;
    use std::time::Duration;

    use relay_sim::{PartKind, Simulation};

    use crate::circuit;

    /// A netlist without its contacts, and with a resistor behind each supply, so that no charge
    /// jumps. How a jump divides among diodes would depend on the parasitics that ngspice needs.
    fn without_jumps(netlist: &str) -> String {
        let line = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            ["no" | "nc", ..] => String::new(),
            ["supply", name, plus, minus, volts, hz] => format!(
                "supply {name} in{name} {minus} {volts} {hz}\nresistor R{name} in{name} {plus} ohms=1000\n"
            ),
            _ => format!("{line}\n"),
        };
        netlist.lines().map(line).collect()
    }

    /// A deck that prints each capacitor's voltage at 45 ms. Its diodes leak far less than those
    /// of an exported deck, which would drain 100 pF in that time.
    fn deck(netlist: &str) -> String {
        let mut deck = String::from(
            "random\n.options method=gear abstol=1e-9 reltol=1e-5 rshunt=1e13\n.tran 2u 46m 0 2u uic\n",
        );
        for line in netlist.lines() {
            let words: Vec<_> = line.split([' ', '=']).collect();
            let [a, b] = [words[2], words[3]].map(|net| if net == "n1" { "0" } else { net });
            let name = words[1];
            match (words[0], &words[4..]) {
                ("supply", &[_, volts, _, "0"]) => writeln!(deck, "V{name} {a} {b} {volts}"),
                ("supply", &[_, volts, _, hz]) => {
                    let half = 0.5 / hz.parse::<f64>().unwrap();
                    let times = format!("{half} 1n 1n {} {}", half - 1e-9, 2.0 * half);
                    writeln!(deck, "V{name} {a} {b} pulse({volts} -{volts} {times})")
                }
                ("diode", _) => writeln!(deck, "B{name} {a} {b} I=v({a},{b})*(v({a},{b})>0 ? 1e3 : 1e-13)"),
                ("capacitor", &[_, farads]) => writeln!(
                    deck,
                    "R{name} {a} c{name} 1m\nC{name} c{name} {b} {farads} ic=0\nE{name} e{name} 0 {a} {b} 1\n.meas tran {name} find v(e{name}) at=45m"
                ),
                ("resistor", &[_, ohms]) => writeln!(deck, "R{name} {a} {b} {ohms}"),
                _ => writeln!(deck, "R{name} {a} {b} 600"),
            }
            .unwrap();
        }
        deck + ".end\n"
    }

    /// The largest difference in a capacitor's voltage, as a share of the highest supply's.
    /// `None` if there is nothing to compare: no capacitor, a short, or ngspice gives up.
    fn difference(ours: &str, theirs: &str) -> Option<f64> {
        let circuit = circuit(ours);
        let of_kind =
            |kind| Vec::from_iter(circuit.parts().filter(|&part| circuit.kind(part) == kind));
        let mut run = Simulation::new(&circuit);
        run.wait(Duration::from_millis(45)).unwrap();
        let supplies = of_kind(PartKind::Supply).into_iter();
        let scale = supplies
            .map(|part| run.volts(part).abs())
            .fold(0.0, f64::max);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, deck(theirs)).unwrap();
        let mut ngspice = Command::new("timeout");
        ngspice.args(["5", "ngspice", "-n", "-b"]).arg(file.path());
        let printed = ngspice.env("OMP_NUM_THREADS", "1").output().unwrap().stdout;
        let printed = String::from_utf8_lossy(&printed).to_uppercase();
        let differences = of_kind(PartKind::Capacitor).into_iter().map(|part| {
            let start = format!("{} ", circuit.name(part));
            let line = printed.lines().find(|line| line.starts_with(&start))?;
            let volts: f64 = line.split_once('=')?.1.trim().parse().ok()?;
            Some((volts - run.volts(part)).abs() / scale)
        });
        differences
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .reduce(f64::max)
    }

    #[test]
    #[ignore = "needs ngspice"]
    fn ngspice_agrees_on_random_circuits() {
        let netlists = (0..60).map(|seed| without_jumps(&super::netlist(seed)));
        let differences: Vec<_> = netlists
            .map(|netlist| difference(&netlist, &netlist))
            .collect();
        let compared = differences.iter().flatten().count();
        let worst = differences.iter().flatten().copied().fold(0.0, f64::max);
        #[allow(clippy::print_stdout)]
        {
            println!("{compared} circuits, within {:.3} %", 100.0 * worst);
        }
        assert!(compared >= 40 && worst < 0.005, "{differences:?}");
    }

    #[test]
    #[ignore = "needs ngspice"]
    fn ngspice_agrees_on_a_diode_among_large_capacitors_and_not_on_a_reversed_one() {
        let netlist = "supply S p n1 volts=24 hz=50\ndiode D p a\ncapacitor C1 p b farads=470u\n\
                       capacitor C2 a b farads=4700u\nresistor R b n1 ohms=";
        // The capacitors behind 1 MΩ get only 0.3 mV, so this is within a hundredth of that.
        let slow = format!("{netlist}1e6");
        assert!(difference(&slow, &slow).unwrap() < 1e-7);
        let fast = format!("{netlist}100");
        assert!(difference(&fast, &fast.replace("D p a", "D a p")).unwrap() > 0.005);
    }
}
