//! Probabilities and expected values beside Storm, on models of the PRISM benchmark suite, and
//! long-run figures on the two models of this folder.
//!
//! `STORM_PYTHON` is a Python that can import `stormpy`, and `PRISM_SUITE` is the suite's folder,
//! the one that holds `models`. An argument picks the cases whose names contain it. Both sides run
//! on one thread with no symmetry reduction, and the run fails if their answers differ.

#![allow(clippy::print_stdout)]

#[allow(dead_code)]
#[path = "../../../crates/fsm-check/examples/consensus.rs"]
mod consensus;
#[allow(dead_code)]
#[path = "../../../crates/fsm-check/examples/herman.rs"]
mod herman;
mod long_run;
#[allow(dead_code)]
#[path = "../../../crates/fsm-check/examples/retransmission.rs"]
mod retransmission;

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use consensus::{SharedCoin, System};
use fsm_check::Checker;
use fsm_check::markov::{self, Bounds, Decisions, Policy};
use herman::Ring;
use long_run::{Jump, rings, tandem};
use retransmission::{Protocol, Sender};
use serde_json::Value;

/// The relative error that both sides are asked for. It is the default of each.
const PRECISION: f64 = 1e-6;

struct Case {
    name: &'static str,
    /// Storm's model, constants and property. A model with no folder is one of ours.
    storm: [&'static str; 3],
    ours: fn() -> Result<Answer, markov::Error>,
}

struct Answer {
    states: usize,
    bounds: Bounds,
    /// The clock when the model was ready.
    built: f64,
}

const CASES: &[Case] = &[
    Case {
        name: "brp, N = 10000, MAX = 5: the sender fails",
        storm: ["dtmcs/brp/brp.pm", "N=10000,MAX=5", "P=? [F s=5]"],
        ours: || retransmission(10_000, 5),
    },
    Case {
        name: "herman, 15 processes: steps from the worst start",
        storm: ["dtmcs/herman/herman15.pm", "", r#"R=? [F "stable"]"#],
        ours: || herman(15),
    },
    Case {
        name: "consensus, 2 processes, K = 64: greatest steps",
        storm: [
            "mdps/consensus/coin2.nm",
            "K=64",
            r#"Rmax=? [F "finished"]"#,
        ],
        ours: || {
            consensus(2, 64, System::is_finished, |d| {
                d.greatest().expected_steps()
            })
        },
    },
    Case {
        name: "consensus, 4 processes, K = 4: least steps",
        storm: ["mdps/consensus/coin4.nm", "K=4", r#"Rmin=? [F "finished"]"#],
        ours: || consensus(4, 4, System::is_finished, |d| d.least().expected_steps()),
    },
    Case {
        name: "consensus, 6 processes, K = 2: greatest disagreement",
        storm: [
            "mdps/consensus/coin6.nm",
            "K=2",
            r#"Pmax=? [F "finished" & !"agree"]"#,
        ],
        ours: || consensus(6, 2, System::disagrees, |d| d.greatest().probability()),
    },
    Case {
        name: "long run, tandem, N = 100: the second queue is full",
        storm: ["tandem.pm", "N=100", "LRA=? [b=N]"],
        ours: || settled(tandem(100), |c| c.long_run().share(|&(_, b)| b == 100)),
    },
    Case {
        name: "long run, tandem, N = 100: a fractional reward",
        storm: ["tandem.pm", "N=100", "R=? [LRA]"],
        ours: || {
            settled(tandem(100), |c| {
                c.long_run()
                    .mean_reward(|&(a, b), _| (1, u64::from(1 + a + b)))
            })
        },
    },
    Case {
        name: "long run, rings, N = 100: two periodic classes",
        storm: ["rings.pm", "N=100", "LRA=? [y<10]"],
        ours: || settled(rings(100), |c| c.long_run().share(|&(_, y)| y < 10)),
    },
];

/// This thread's processor time in seconds, which other work on the machine hardly changes. Where
/// the system does not tell it, the wall clock stands in.
fn clock() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let counters = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanoseconds = counters
        .split(' ')
        .next()
        .and_then(|n| n.parse::<f64>().ok());
    nanoseconds.map_or_else(|| START.elapsed().as_secs_f64(), |n| n / 1e9)
}

fn retransmission(chunks: u32, retries: u8) -> Result<Answer, markov::Error> {
    let checker = Protocol { chunks, retries }.checker();
    let chain = checker.until(|t| t.sender == Sender::Failed).chain()?;
    Ok(Answer {
        built: clock(),
        states: chain.states(),
        bounds: chain.probability()?,
    })
}

fn herman(processes: u32) -> Result<Answer, markov::Error> {
    let (ring, checker) = (Ring(processes), Ring(processes).checker());
    let decisions = checker.until(|&bits| ring.is_stable(bits)).decisions()?;
    Ok(Answer {
        built: clock(),
        states: decisions.states(),
        bounds: decisions.greatest().expected_steps()?.0,
    })
}

type Figure<'d> = Result<(Bounds, Policy<'d, SharedCoin>), markov::Error>;

fn consensus(
    processes: usize,
    margin: i16,
    goal: fn(&System) -> bool,
    figure: for<'d> fn(&'d Decisions<'d, SharedCoin>) -> Figure<'d>,
) -> Result<Answer, markov::Error> {
    let checker = SharedCoin { processes, margin }.checker();
    let decisions = checker.until(goal).decisions()?;
    Ok(Answer {
        built: clock(),
        states: decisions.states(),
        bounds: figure(&decisions)?.0,
    })
}

/// A long-run figure makes its own search, so all its time counts as solving. The search before it
/// only counts the states, and its time is charged to us all the same.
fn settled(
    checker: Checker<'_, Jump>,
    figure: fn(&Checker<'_, Jump>) -> Result<Bounds, markov::Error>,
) -> Result<Answer, markov::Error> {
    let states = checker.always(|_| true).states();
    Ok(Answer {
        built: clock(),
        states,
        bounds: figure(&checker)?,
    })
}

fn compare(
    case: &Case,
    ours: &Answer,
    seconds: f64,
    python: &Path,
    suite: Option<&Path>,
) -> Result<(), Box<dyn Error>> {
    let [model, constants, property] = case.storm;
    let mut command = Command::new(python);
    command.args(["-c", include_str!("storm.py")]);
    command.arg(match (model.contains('/'), suite) {
        (true, Some(suite)) => suite.join("models").join(model),
        (true, None) => return Ok(()),
        (false, _) => Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("benches/markov_peers")
            .join(model),
    });
    let printed = benches::time(command.args([constants, property]))?.stdout;
    let report: Value = serde_json::from_str(printed.lines().last().unwrap_or_default())?;
    let number = |value: &Value| value.as_f64().ok_or("Storm's report lacks a number");
    let (states, build) = (number(&report["states"])?, number(&report["build"])?);
    for mode in ["sound", "unsound"] {
        let (value, solve) = (
            number(&report[mode]["value"])?,
            number(&report[mode]["solve"])?,
        );
        let off = (value / ours.bounds.value() - 1.0).abs();
        println!(
            "  Storm, {mode:<8}{states:>9} states  {build:>7.2} + {solve:>6.2} = {:>7.2} s  \
             {value:.9e}, off by {off:.0e}; {:.1} times as long",
            build + solve,
            (build + solve) / seconds,
        );
        if mode == "sound" && off > 2.0 * PRECISION {
            return Err(format!("{}: Storm gives {value}, not {}", case.name, ours.bounds).into());
        }
    }
    match states == ours.states as f64 {
        true => Ok(()),
        false => Err(format!("{}: the models differ in size", case.name).into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    let (python, suite) = (benches::peer("STORM_PYTHON"), benches::peer("PRISM_SUITE"));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("processor time for building + solving");
    for case in CASES {
        if filter.as_ref().is_some_and(|f| !case.name.contains(f)) {
            continue;
        }
        let (start, ours, end) = pool.install(|| (clock(), (case.ours)(), clock()));
        let ours = ours?;
        let (build, seconds) = (ours.built - start, end - start);
        println!(
            "{}\n  fsm-check      {:>9} states  {build:>7.2} + {:>6.2} = {seconds:>7.2} s  {:.9e} to {:.9e}",
            case.name,
            ours.states,
            seconds - build,
            ours.bounds.lower(),
            ours.bounds.upper(),
        );
        if let Some(python) = &python {
            compare(case, &ours, seconds, python, suite.as_deref())?;
        }
    }
    Ok(())
}
