//! The relay simulator on one thread: its speed, how that scales, its memory, and ngspice beside it.
//!
//! `cargo bench -p benches --bench relay` runs criterion and then prints the ratios; with `-- ratios`
//! it prints only those. ngspice comes from `NGSPICE`, or else from the path.

mod chains;
#[path = "../../../crates/relay-sim/tests/sim/judge.rs"]
mod judge;

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use relay_sim::bluff::{Machine, Match};
use relay_sim::{Change, Circuit, Netlist, Script, Simulation, Spice, library};

const RELAYS_IN_A_COUNTER: usize = 25;
/// A clock's period, in which each counter counts once.
const TICK: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, Debug)]
enum Bank {
    /// All clocks tick at the same instants.
    InStep,
    /// Each clock is a little faster than the last, so nearly each operation has an instant to itself.
    OutOfStep,
    /// As `InStep`, with everything fed through one contact.
    MasterSwitch,
}

/// Eight-bit counters of the library's divide-by-two, each with a buzzer as its clock. All run at once.
fn counters(relays: usize, bank: Bank) -> Circuit {
    let mut netlist = Netlist::new();
    netlist.module("half", ["plus", "gnd", "in", "out"], |half| {
        half.relay("C", "in", "gnd");
        half.relay("M", "m", "gnd");
        half.relay("S", "s", "gnd");
        half.co("S", "plus", "out", "not_s").no("M", "plus", "is_m");
        half.co("C", "m", "not_s", "is_m")
            .co("C", "s", "out", "is_m");
    });
    if let Bank::MasterSwitch = bank {
        netlist
            .switch("OFF")
            .nc("OFF", "battery", "plus")
            .supply("BAT", "battery", "gnd");
    } else {
        netlist.supply("BAT", "plus", "gnd");
    }
    for counter in 0..relays / RELAYS_IN_A_COUNTER {
        let name = |part: &str, bit: usize| format!("N{counter}.{part}{bit}");
        let haste = if let Bank::OutOfStep = bank {
            counter as u64 * 499
        } else {
            0
        };
        netlist
            .relay(name("CLOCK", 0), name("coil", 0), "gnd")
            .operate(TICK / 2 - Duration::from_nanos(haste))
            .release(TICK / 2);
        netlist.co(name("CLOCK", 0), "plus", name("q", 0), name("coil", 0));
        for bit in 0..8 {
            netlist.instance(
                "half",
                name("B", bit),
                ["plus", "gnd", &name("q", bit), &name("q", bit + 1)],
            );
        }
    }
    netlist.compile().unwrap()
}

/// A run that has met all its contact positions.
fn warm(circuit: &Circuit) -> Simulation<'_> {
    let mut run = Simulation::new(circuit).max_events(u64::MAX);
    run.wait(8 * TICK).unwrap();
    run
}

/// Runs on for at least this many pick-ups and drops, and gives the seconds for each.
fn seconds_per_operation(run: &mut Simulation<'_>, at_least: u64) -> f64 {
    let (start, mut operations) = (Instant::now(), 0);
    while operations < at_least {
        run.wait_with(4 * TICK, &mut |_: Change| operations += 1)
            .unwrap();
    }
    start.elapsed().as_secs_f64() / operations as f64
}

fn play_a_match() {
    black_box(
        Match::new(&Machine::original())
            .seed(1)
            .play(2_000)
            .unwrap(),
    );
}

fn suites(criterion: &mut Criterion) {
    const BATCH: u64 = 100_000;
    let mut group = criterion.benchmark_group("relay operations");
    group
        .throughput(Throughput::Elements(BATCH))
        .sample_size(10);
    for relays in [RELAYS_IN_A_COUNTER, 1_000, 10_000, 100_000] {
        let circuit = std::cell::LazyCell::new(|| counters(relays, Bank::InStep));
        let mut run = None;
        group.bench_function(format!("{relays} relays"), |bencher| {
            let run = run.get_or_insert_with(|| warm(&circuit));
            bencher.iter_custom(|batches| {
                Duration::from_secs_f64(
                    seconds_per_operation(run, batches * BATCH) * (batches * BATCH) as f64,
                )
            });
        });
    }
    group.finish();
    criterion.bench_function("bluffing match of 2000 rounds", |bencher| {
        bencher.iter(play_a_match)
    });
}

fn least(runs: usize, mut measure: impl FnMut() -> f64) -> f64 {
    (0..runs).map(|_| measure()).fold(f64::INFINITY, f64::min)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn resident_kibibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| {
        line.strip_prefix("VmRSS:")?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}

fn one_counter() {
    let circuit = counters(RELAYS_IN_A_COUNTER, Bank::InStep);
    let mut run = warm(&circuit);
    seconds_per_operation(&mut run, 100_000);
    let before = resident_kibibytes();
    let each = least(10, || seconds_per_operation(&mut run, 1_000_000));
    let after = resident_kibibytes();
    println!(
        "one counter: {:.1} million operations a second",
        1e-6 / each
    );
    if let Some((before, after)) = before.zip(after) {
        println!("resident memory: {before} KiB before 10 million operations, {after} KiB after");
    }
    println!(
        "a match of 2,000 rounds: {:.1} ms",
        1e3 * least(3, || seconds(play_a_match))
    );
}

fn scaling() {
    for bank in [Bank::InStep, Bank::OutOfStep, Bank::MasterSwitch] {
        let [small, large] = [1_000, 100_000].map(|relays| {
            let circuit = counters(relays, bank);
            let mut run = warm(&circuit);
            1e9 * least(4, || seconds_per_operation(&mut run, 500_000))
        });
        println!(
            "{bank:?}: {small:.0} ns an operation among 1,000 relays, {large:.0} ns among 100,000: {:.2} times",
            large / small
        );
    }
}

/// Our time includes reading both texts and solving each contact position for the first time.
fn beside_ngspice() {
    let ngspice = std::env::var_os("NGSPICE").map_or_else(|| "ngspice".into(), PathBuf::from);
    if std::process::Command::new(&ngspice)
        .arg("--version")
        .output()
        .is_err()
    {
        return println!(
            "{} does not run, so that peer is left out",
            ngspice.display()
        );
    }
    let netlist = library::get("counter").unwrap().netlist();
    let steps =
        "wait 20ms\n".to_owned() + &"press PULSE\nwait 50ms\nrelease PULSE\nwait 70ms\n".repeat(32);
    let ours = least(50, || {
        seconds(|| {
            let circuit = Circuit::parse(netlist).unwrap();
            let mut run = Simulation::traced(&circuit);
            run.run(&Script::parse(&steps, &circuit).unwrap()).unwrap();
            black_box(run.trace());
        })
    });
    let circuit = Circuit::parse(netlist).unwrap();
    let script = Script::parse(&steps, &circuit).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for step in [
        100_000, 50_000, 20_000, 15_000, 10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 25,
    ]
    .map(Duration::from_micros)
    {
        let deck = Spice::new(&circuit).script(&script).max_step(step);
        let Ok(edges) = judge::spice_edges(&ngspice, folder.path(), &circuit, &deck) else {
            continue;
        };
        if let Ok(worst) = judge::compare(&circuit, &script, &edges) {
            let theirs = benches::fastest(
                &mut judge::command(&ngspice, folder.path()),
                Duration::from_secs(1),
            )
            .unwrap()
            .wall
            .as_secs_f64();
            println!(
                "ngspice at a step of {step:?} agrees on {} events within {:.2} %",
                edges.len(),
                100.0 * worst
            );
            return println!(
                "ngspice {:.0} ms, relay-sim {:.3} ms: {:.0} times",
                1e3 * theirs,
                1e3 * ours,
                theirs / ours
            );
        }
    }
    panic!("ngspice agrees at no step");
}

fn main() {
    let mut criterion = Criterion::default()
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    suites(&mut criterion);
    criterion.final_summary();

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let filter = arguments.iter().find(|argument| !argument.starts_with('-'));
    if arguments.iter().any(|argument| argument == "--bench") {
        for (name, print) in [
            ("ratios/counter", one_counter as fn()),
            ("ratios/scaling", scaling),
            ("ratios/chains", chains::print_growth),
            ("ratios/ngspice", beside_ngspice),
        ] {
            if filter.is_none_or(|filter| name.contains(filter)) {
                print();
            }
        }
    }
}
