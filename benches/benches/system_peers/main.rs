//! Systems of automata by fsm-system, beside stateright's actor model and SPIN's reduction.
//!
//! Each search is a process of its own on one thread, so that its peak memory can be read. `SPIN`
//! names SPIN's binary, and `STATERIGHT_EXAMPLES` the folder of stateright's own built examples.

#![expect(dead_code, reason = "only the examples' models are used")]

mod actors;
#[path = "../../../crates/fsm-system/tests/system/models/election.rs"]
mod election;
#[path = "../../../crates/fsm-system/examples/paxos/main.rs"]
mod paxos;
#[path = "../../../crates/fsm-system/examples/ring.rs"]
mod ring;
#[path = "../../../crates/fsm-system/tests/system/models/single_copy.rs"]
mod single_copy;

use std::path::Path;
use std::process::Command;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Flags {
    /// Only this model.
    #[arg(long)]
    model: Option<Model>,
    /// Clients, terms or nodes, in place of the usual number.
    #[arg(long, requires = "model")]
    size: Option<usize>,
    /// Only this search, in this process; it prints the count of states.
    #[arg(long, requires = "model")]
    run: Option<Tool>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Model {
    Paxos,
    SingleCopyRegister,
    Election,
    Ring,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tool {
    FsmSystem,
    FsmSystemReduced,
    StaterightBfs,
    StaterightDfs,
}

fn name(value: impl ValueEnum) -> String {
    let value = value.to_possible_value();
    value.map_or_else(String::new, |value| value.get_name().to_owned())
}

impl Model {
    fn size(self) -> usize {
        match self {
            Self::Paxos => 3,
            Self::SingleCopyRegister => 4,
            Self::Election => 5,
            Self::Ring => 8,
        }
    }

    fn tools(self) -> &'static [Tool] {
        use Tool::*;
        match self {
            Self::Paxos => &[FsmSystem, FsmSystemReduced, StaterightBfs, StaterightDfs],
            Self::SingleCopyRegister => &[FsmSystem, StaterightBfs, StaterightDfs],
            Self::Election | Self::Ring => &[FsmSystem, FsmSystemReduced],
        }
    }
}

fn run(tool: Tool, model: Model, size: usize) -> Result<usize> {
    if !model.tools().contains(&tool) {
        return Err(format!("{} has no search by {}", name(model), name(tool)).into());
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let (reduce, depth_first) = (tool == Tool::FsmSystemReduced, tool == Tool::StaterightDfs);
    let is_peer = depth_first || tool == Tool::StaterightBfs;
    Ok(match model {
        Model::Paxos if is_peer => actors::paxos(size, depth_first),
        Model::Paxos => paxos::verify(size, false, reduce)?.assert_holds().states(),
        Model::SingleCopyRegister if is_peer => actors::single_copy(size, depth_first),
        Model::SingleCopyRegister => single_copy::verify(1, size).assert_holds().states(),
        Model::Election => election::verify(size.try_into()?, reduce)
            .assert_holds()
            .states(),
        Model::Ring => {
            let (system, leaders) = ring::ring(&Vec::from_iter((0..size.try_into()?).rev()))?;
            let verdict = match reduce {
                true => system.reduced().always(|world| world[leaders].len() <= 1),
                false => system.checker().always(|world| world[leaders].len() <= 1),
            };
            verdict.assert_holds().states()
        }
    })
}

/// One row of the table.
struct Row {
    tool: String,
    states: usize,
    seconds: f64,
    bytes: u64,
}

fn measure(tool: String, command: &Command, count: fn(&str) -> Option<&str>) -> Result<Row> {
    let (timed, bytes) = benches::time_and_memory(command)?;
    let states = count(&timed.stdout).ok_or_else(|| format!("{tool} said {}", timed.stdout))?;
    Ok(Row {
        states: states.trim().parse()?,
        seconds: timed.wall.as_secs_f64(),
        tool,
        bytes,
    })
}

/// Stateright's own example of the same protocol, which takes a thread for each processor it sees.
fn own_example(folder: &Path, model: Model, size: usize) -> Result<Row> {
    let mut command = Command::new("taskset");
    command.args(["-c", "0"]).arg(folder.join(name(model)));
    command.args(["check", &size.to_string()]);
    measure("stateright's example".into(), &command, |report| {
        report.rsplit_once("unique=")?.1.split(',').next()
    })
}

/// SPIN's search of the ring. Building its verifier is not timed.
fn spin(spin: &Path, size: usize, reduce: bool) -> Result<Row> {
    let folder = tempfile::tempdir()?;
    let model = format!("#define N {size}\n{}", include_str!("ring.pml"));
    std::fs::write(folder.path().join("ring.pml"), model)?;
    benches::time(
        Command::new(spin)
            .args(["-a", "ring.pml"])
            .current_dir(&folder),
    )?;
    let mut compile = Command::new("cc");
    compile.args(["-O2", "-DSAFETY", "-o", "pan", "pan.c"]);
    benches::time(
        compile
            .args((!reduce).then_some("-DNOREDUCE"))
            .current_dir(&folder),
    )?;
    let mut pan = Command::new(folder.path().join("pan"));
    pan.current_dir(&folder);
    measure(
        if reduce { "spin-reduced" } else { "spin" }.into(),
        &pan,
        |report| {
            let line = report.lines().find(|line| line.contains("states, stored"));
            line.filter(|_| report.contains("errors: 0"))?
                .split_whitespace()
                .next()
        },
    )
}

fn table(model: Model, size: usize) -> Result<()> {
    let mut rows = Vec::new();
    for &tool in model.tools() {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["--model", &name(model), "--run", &name(tool)]);
        command.args(["--size", &size.to_string()]);
        rows.push(measure(name(tool), &command, |count| Some(count))?);
    }
    if model.tools().contains(&Tool::StaterightBfs) {
        if let Some(folder) = benches::peer("STATERIGHT_EXAMPLES") {
            rows.push(own_example(&folder, model, size)?);
        }
        let mut peers = rows.iter().filter(|row| row.tool.starts_with("stateright"));
        assert!(
            peers.all(|row| row.states == rows[0].states),
            "the counts of states differ"
        );
    }
    if let Some(binary) = (model == Model::Ring)
        .then(|| benches::peer("SPIN"))
        .flatten()
    {
        rows.extend([spin(&binary, size, false)?, spin(&binary, size, true)?]);
    }
    println!("\n{}, size {size}", name(model));
    for row in &rows {
        println!(
            "  {:22}{:>10} states {:>8.2} s {:>7.1} × {:>8.1} MB {:>6.1} ×",
            row.tool,
            row.states,
            row.seconds,
            row.seconds / rows[0].seconds,
            row.bytes as f64 / 1e6,
            row.bytes as f64 / rows[0].bytes as f64,
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    for &model in Model::value_variants() {
        let size = flags.size.unwrap_or(model.size());
        match (flags.model.is_none_or(|only| only == model), flags.run) {
            (false, _) => {}
            (true, Some(tool)) => println!("{}", run(tool, model, size)?),
            (true, None) => table(model, size)?,
        }
    }
    Ok(())
}
