//! Proofs of real interlockings, beside ABC. Arguments pick sections: `claims`, `sizes`, `tables`,
//! `abc`, `faults`, or the name of an interlocking for its table alone.
//!
//! All runs on one thread, and every time and limit is processor time, so it needs Linux.

mod faults;

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fs, thread};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use relay_sim::prove::{Conflicts, Proof, Prover, Verdict};
use relay_sim::verify::Verifier;
use relay_sim::{Circuit, Script, Simulation, library};

const PLANTS: [&str; 4] = ["progman", "islington", "atlantic", "irt240"];
const SIGNALS: &str = "#H";

/// The processor time of this process so far, in seconds.
fn clock() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.split(' ').skip(13).take(2);
    ticks
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

fn peak_megabytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmHWM"))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        / 1024
}

fn seconds(variable: &str, default: u32) -> u32 {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// Runs `work` with a flag that is set after `limit` seconds, and gives its time as well.
fn within<T>(limit: u32, work: impl FnOnce(&AtomicBool) -> T) -> (T, f64) {
    let (start, stop) = (clock(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !stop.fetch_or(clock() - start >= limit.into(), Relaxed) {
                thread::sleep(Duration::from_millis(20));
            }
        });
        let result = work(&stop);
        stop.store(true, Relaxed);
        (result, clock() - start)
    })
}

struct Plant {
    circuit: Circuit,
    boot: Script,
}

impl Plant {
    fn new(folder: &Path, netlist: &str) -> Self {
        let circuit = Circuit::parse(netlist).unwrap();
        let boot = fs::read_to_string(folder.join("boot.script")).unwrap();
        let boot = Script::parse(&boot, &circuit).unwrap();
        Self { circuit, boot }
    }

    fn load(folder: &Path, name: &str) -> Self {
        Self::new(folder, &netlist(folder, name))
    }

    fn prover(&self) -> Prover<'_> {
        Prover::new(&self.circuit).after(&self.boot)
    }

    fn prove(&self, condition: &str, limit: u32) -> (Proof, f64) {
        let prover = self.prover().never(condition).unwrap();
        within(limit, |stop| prover.cancel_on(stop).run().unwrap())
    }

    fn table(&self, limit: u32) -> (Conflicts, f64) {
        let signals = self.circuit.find_matching(SIGNALS).unwrap();
        within(limit, |stop| {
            self.prover().cancel_on(stop).conflicts(&signals).unwrap()
        })
    }
}

fn netlist(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(format!("{name}.relay"))).unwrap()
}

fn claims(folder: &Path) {
    for (name, condition) in [
        ("progman", "10H & 14H"),
        ("islington", "12H & 16H"),
        ("progman", "8H & 10H"),
        ("progman", "14H"),
        ("progman", "15NWZ & 15RWZ"),
        ("progman", "8H & 14H"),
        ("progman", "16H & 18H"),
    ] {
        let start = clock();
        let plant = Plant::load(folder, name);
        let (proof, _) = plant.prove(condition, 10);
        let time = clock() - start;
        let script = proof.counterexample().map_or(String::new(), |found| {
            Simulation::new(&plant.circuit).run(found.script()).unwrap();
            format!(
                ", {} steps, reproduced: {}",
                found.script().steps().len(),
                found.is_reproduced()
            )
        });
        println!(
            "{name}, {condition}: {} in {time:.2} s{script}",
            proof.verdict()
        );
    }
    for name in PLANTS {
        let plant = Plant::load(folder, name);
        let (proof, time) = within(10, |stop| plant.prover().cancel_on(stop).run().unwrap());
        println!("{name}, shorts: {} in {time:.2} s", proof.verdict());
    }
}

fn sizes() {
    let prove = |what: &str, netlist: &str, conditions: Vec<String>| {
        let (proof, time) = within(60, |stop| {
            let circuit = Circuit::parse(netlist).unwrap();
            Prover::new(&circuit)
                .never(&conditions.join(" | "))
                .unwrap()
                .cancel_on(stop)
                .run()
                .unwrap()
        });
        let unmoved = proof.stuck().len() + proof.unseen().len();
        println!(
            "{what}: {} in {time:.2} s, {unmoved} parts not seen to move",
            proof.verdict()
        );
    };
    let mut ring = String::from("supply BAT plus gnd\n");
    for i in 0..1000 {
        let (before, after) = ((i + 999) % 1000, (i + 1) % 1000);
        ring += &format!(
            "button ON{i}\nbutton OFF{i}\nno ON{i} plus a{i}\nno K{i} plus a{i}\nnc OFF{i} a{i} b{i}\n\
             nc K{before} b{i} c{i}\nnc K{after} c{i} d{i}\nrelay K{i} d{i} gnd\n"
        );
    }
    prove("a ring of 1,000, one pair", &ring, vec!["K0 & K1".into()]);
    let neighbours = (0..1000).map(|i| format!("K{i} & K{}", (i + 1) % 1000));
    prove(
        "a ring of 1,000, all neighbours",
        &ring,
        neighbours.collect(),
    );

    let register = library::get("register").unwrap().netlist();
    let register = register
        .replace("0..7", "0..63")
        .replace("width=8", "width=64");
    let wrong = (0..64).map(|i| format!("LOAD & (D{i} & !Q{i} | !D{i} & Q{i})"));
    prove("a register of 64 bits", &register, wrong.collect());

    let relay = |i| format!("button B{i}\nno B{i} plus k{i}\nrelay K{i} k{i} gnd\n");
    let unrelated = format!(
        "supply BAT plus gnd\n{}",
        (0..20).map(relay).collect::<String>()
    );
    let (report, time) = within(60, |_| {
        let verify = || {
            Verifier::new(&Circuit::parse(&unrelated).unwrap())
                .run()
                .unwrap()
        };
        std::iter::repeat_with(verify).take(100).last().unwrap()
    });
    assert!(report.is_ok());
    println!(
        "verify, 20 unrelated relays: {} states in {:.1} ms",
        report.states(),
        time * 10.0
    );
}

fn table(folder: &Path, name: &str) {
    let (plant, limit) = (Plant::load(folder, name), seconds("TABLE_SECONDS", 90));
    let (table, time) = plant.table(limit);
    let scripts = || {
        table
            .pairs()
            .filter_map(|(_, decision)| decision.counterexample())
    };
    for found in scripts().filter(|found| found.is_reproduced()) {
        Simulation::new(&plant.circuit).run(found.script()).unwrap();
    }
    let [holds, fails, open] =
        [Verdict::Holds, Verdict::Fails, Verdict::Undecided].map(|it| table.count(it));
    println!(
        "{name}: {} signals, {holds} pairs hold, {fails} fail ({} only with other timing), {open} undecided; \
         {:.1} % decided in {time:.1} s of {limit}; peak so far {} MB",
        table.parts().len(),
        scripts().filter(|found| !found.is_reproduced()).count(),
        100.0 * (holds + fails) as f64 / (holds + fails + open) as f64,
        peak_megabytes(),
    );
}

fn abc_verdict(abc: &Path, file: &Path, limit: u32) -> Verdict {
    let mut command = Command::new("prlimit");
    command.arg(format!("--cpu={limit}")).arg(abc);
    let output = command
        .arg("-c")
        .arg(format!("read {}; pdr", file.display()))
        .output()
        .unwrap();
    match String::from_utf8_lossy(&output.stdout) {
        text if text.contains("Property proved") => Verdict::Holds,
        text if text.contains("was asserted in frame") => Verdict::Fails,
        text => {
            assert_eq!(
                output.status.code(),
                None,
                "ABC ended with no verdict: {text}"
            );
            Verdict::Undecided
        }
    }
}

/// Each pair is a run of its own, on both sides.
fn beside_abc(folder: &Path, abc: &Path) {
    let (plant, limit) = (Plant::load(folder, "progman"), seconds("PAIR_SECONDS", 5));
    let signals = plant.circuit.find_matching(SIGNALS).unwrap();
    let names: Vec<_> = signals
        .iter()
        .map(|&signal| plant.circuit.name(signal))
        .collect();
    let pairs = (0..names.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut pairs: Vec<_> = pairs
        .map(|(a, b)| format!("{} & {}", names[b], names[a]))
        .collect();
    pairs.shuffle(&mut Pcg64Mcg::seed_from_u64(1));
    let file = env::temp_dir().join(format!("fsm-lab-pair-{}.aig", std::process::id()));
    let (mut counts, mut total) = ([[0; 3]; 2], 0.0);
    for condition in &pairs[..40] {
        fs::write(
            &file,
            plant
                .prover()
                .never(condition)
                .unwrap()
                .aiger()
                .unwrap()
                .bytes(),
        )
        .unwrap();
        let (proof, time) = plant.prove(condition, limit);
        let verdicts = [proof.verdict(), abc_verdict(abc, &file, limit)];
        assert!(
            verdicts[0] == verdicts[1] || verdicts.contains(&Verdict::Undecided),
            "{condition}: {verdicts:?}"
        );
        for (counts, verdict) in counts.iter_mut().zip(verdicts) {
            counts[verdict as usize] += 1;
        }
        total += time;
    }
    fs::remove_file(file).unwrap();
    for (who, [holds, fails, open]) in ["ours", "ABC"].into_iter().zip(counts) {
        println!("40 pairs, {limit} s each, {who}: {holds} hold, {fails} fail, {open} undecided");
    }
    println!("ours took {total:.1} s in all");
}

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .unwrap();
    let picked: Vec<String> = env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let wants = |section: &str| picked.is_empty() || picked.iter().any(|word| word == section);
    if wants("sizes") {
        sizes();
    }
    let Some(folder) = benches::peer("INTERLOCKINGS") else {
        return;
    };
    if wants("claims") {
        claims(&folder);
    }
    for name in PLANTS
        .into_iter()
        .filter(|name| wants("tables") || wants(name))
    {
        table(&folder, name);
    }
    if let Some(abc) = wants("abc").then(|| benches::peer("ABC")).flatten() {
        beside_abc(&folder, &abc);
    }
    if wants("faults") {
        faults::run(&folder, seconds("FAULT_SECONDS", 60));
    }
}
