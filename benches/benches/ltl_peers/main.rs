//! Temporal formulas: the time to translate those that Spot's `genltl` lists, and one proof under
//! weak fairness beside SPIN. `GENLTL` and `SPIN` name the binaries; `--small` takes a second.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use fsm_check::ltl::Property;
use fsm_check::{Checker, Ltl, Pack};
use fsm_core::{Automaton, Sink};

const WAITING: u8 = 9;
const CRITICAL: u8 = 10;

/// The model of `ring.pml`.
struct Ring {
    nodes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
struct State {
    phase: [u8; 6],
    holder: u8,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Advance(usize),
    Restart(usize),
}

impl Automaton for Ring {
    type State = State;
    type Event<'e> = Event;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> State {
        State::default()
    }

    fn step(&self, state: &mut State, &event: &Event, _: &mut impl Sink<()>) -> Result<(), ()> {
        let (Event::Advance(node) | Event::Restart(node)) = event;
        let phase = &mut state.phase[node];
        match (event, usize::from(state.holder) == node) {
            (Event::Advance(_), false) if *phase < WAITING => *phase += 1,
            (Event::Restart(_), false) if *phase == WAITING - 1 => *phase = 0,
            (Event::Advance(_), true) if *phase == WAITING => *phase = CRITICAL,
            (Event::Advance(_), true) => {
                *phase %= CRITICAL;
                state.holder = ((node + 1) % self.nodes) as u8;
            }
            _ => return Err(()),
        }
        Ok(())
    }
}

fn prove(nodes: usize) -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let served = Ltl::parse("G (waiting -> F critical)")?
        .atom("waiting", |state: &State| state.phase[0] == WAITING)
        .atom("critical", |state: &State| state.phase[0] == CRITICAL);
    let events = (0..nodes).flat_map(|node| [Event::Advance(node), Event::Restart(node)]);
    let checker = Checker::with_events(Ring { nodes }, events)
        .weakly_fair_each(|&(Event::Advance(node) | Event::Restart(node))| Some(node));
    println!(
        "{} states",
        checker.satisfies(&served).assert_holds().states()
    );
    Ok(())
}

/// SPIN's verifier, with its own partial-order reduction. The build is not timed.
fn verifier(spin: &Path, folder: &Path, nodes: usize) -> std::io::Result<Command> {
    let model = format!("#define N {nodes}\n{}", include_str!("ring.pml"));
    std::fs::write(folder.join("ring.pml"), model)?;
    benches::time(
        Command::new(spin)
            .args(["-a", "ring.pml"])
            .current_dir(folder),
    )?;
    let flags = [
        "-O2",
        "-DNOBOUNDCHECK",
        "-DNFAIR=3",
        "-DMEMLIM=16000",
        "-o",
        "pan",
        "pan.c",
    ];
    benches::time(Command::new("cc").args(flags).current_dir(folder))?;
    let mut pan = Command::new(folder.join("pan"));
    let sizes = if nodes < 6 {
        ["-w22", "-m1000000"]
    } else {
        ["-w25", "-m10000000"]
    };
    pan.args(["-a", "-f"]).args(sizes).current_dir(folder);
    Ok(pan)
}

fn translate(genltl: &Path) -> Result<(), Box<dyn Error>> {
    let patterns = benches::time(Command::new(genltl).arg("--dac-patterns"))?.stdout;
    let mut slowest = Duration::ZERO;
    for text in patterns.lines() {
        let start = Instant::now();
        let formula = Ltl::parse(text)?;
        // The checker translates both a formula and its negation.
        for asked in [formula.clone(), !formula.clone()] {
            let property = Property::<(), (), ()>::new(asked);
            let atoms = formula.atoms().into_iter();
            atoms
                .fold(property, |all, name| all.atom(name, |()| true))
                .validate()?;
        }
        slowest = slowest.max(start.elapsed());
    }
    println!(
        "the slowest of {} patterns took {slowest:.1?}",
        patterns.lines().count()
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let has = |flag: &str| std::env::args().any(|argument| argument == flag);
    let nodes = if has("--small") { 5 } else { 6 };
    if has("--prove") {
        return prove(nodes);
    }
    benches::peer("GENLTL").map_or(Ok(()), |genltl| translate(&genltl))?;

    let mut ours = Command::new(std::env::current_exe()?);
    ours.arg("--prove")
        .args(has("--small").then_some("--small"));
    let (ours, peak) = benches::time_and_memory(&ours)?;
    println!(
        "fsm-check: {}, {:.2?}, {} MB",
        ours.stdout.trim(),
        ours.wall,
        peak / 1_000_000
    );
    if let Some(spin) = benches::peer("SPIN") {
        let folder = tempfile::tempdir()?;
        let (run, peak) = benches::time_and_memory(&verifier(&spin, folder.path(), nodes)?)?;
        let complete = !run.stdout.contains("too small") && !run.stdout.contains("not completed");
        if !(complete && run.stdout.contains("errors: 0")) {
            return Err(format!("SPIN proved nothing:\n{}", run.stdout).into());
        }
        let ratio = run.wall.div_duration_f64(ours.wall);
        println!(
            "SPIN: {:.2?}, {} MB; {ratio:.1} times as long",
            run.wall,
            peak / 1_000_000
        );
    }
    Ok(())
}
