//! Safety searches by fsm-check, stateright and SPIN. Each is a process of its own, so that its
//! peak memory can be read. `SPIN` names SPIN's binary; `--small` takes seconds, not minutes.

#[expect(dead_code, reason = "only the model is used")]
#[path = "../../../crates/fsm-check/examples/two_phase_commit.rs"]
mod commit;
mod hand_packed;
mod raft;
mod same_automaton;
mod spin;

use std::error::Error;
use std::hash::Hash;
use std::process::{Command, Stdio};

use clap::{Parser, ValueEnum};
use fsm_check::Checker;
use fsm_core::Automaton;
use hand_packed::{Both, HandPacked};
use prisoners::{FirstDayLeader, Lamp, Prison, Verdict};
use same_automaton::Same;

#[derive(Parser)]
struct Flags {
    /// 11 prisoners, 7 managers and 4 terms, in place of 13, 9 and 5.
    #[arg(long)]
    small: bool,
    /// Only this model.
    #[arg(long)]
    model: Option<Model>,
    /// Only this search, in this process; it prints the count of states.
    #[arg(long, requires = "model")]
    run: Option<Tool>,
    /// The threads of `fsm-check-threads`, and the processes of `fsm-check-processes`.
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// Only these checkers, with commas between.
    #[arg(long, value_delimiter = ',')]
    tools: Vec<Tool>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Model {
    Prisoners,
    Commit,
    Raft,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
enum Tool {
    FsmCheck,
    FsmCheckThreads,
    /// Several whole searches at once, each on one thread: the most that threads could give.
    FsmCheckProcesses,
    StaterightBfs,
    StaterightDfs,
    FsmCheckHandPacked,
    StaterightBfsHandPacked,
    StaterightDfsHandPacked,
}

fn name(value: impl ValueEnum) -> String {
    let value = value.to_possible_value();
    value.map_or_else(String::new, |value| value.get_name().to_owned())
}

impl Model {
    fn size(self, small: bool) -> usize {
        match self {
            Self::Prisoners => {
                if small {
                    11
                } else {
                    13
                }
            }
            Self::Commit => {
                if small {
                    7
                } else {
                    9
                }
            }
            Self::Raft => {
                if small {
                    4
                } else {
                    5
                }
            }
        }
    }
}

/// The count of states, once stateright has proved the property.
fn search<M>(model: M, depth_first: bool) -> usize
where
    M: stateright::Model<State: Hash + Clone + PartialEq + Send + Sync, Action: Clone + PartialEq>,
    M: Send + Sync + 'static,
{
    use stateright::Checker as _;
    let builder = model.checker().threads(1);
    let (states, faults) = if depth_first {
        let done = builder.spawn_dfs().join();
        (done.unique_state_count(), done.discoveries())
    } else {
        let done = builder.spawn_bfs().join();
        (done.unique_state_count(), done.discoveries())
    };
    assert!(faults.is_empty());
    states
}

fn run_hand_packed(tool: Tool, system: impl HandPacked) -> usize {
    match tool {
        Tool::FsmCheckHandPacked => Both(system).check(),
        _ => search(Both(system), tool == Tool::StaterightDfsHandPacked),
    }
}

fn run_automaton<A>(tool: Tool, same: Same<A>) -> Result<usize, Box<dyn Error>>
where
    A: fsm_check::Checkable<State: std::fmt::Debug + Hash> + Send + 'static,
{
    if matches!(tool, Tool::StaterightBfs | Tool::StaterightDfs) {
        return Ok(search(same, tool == Tool::StaterightDfs));
    }
    let checker = Checker::with_events(same.automaton, same.events).starts(same.starts);
    let verdict = checker.always(same.safe);
    assert!(verdict.holds());
    Ok(verdict.states())
}

fn managers<const N: usize>() -> Same<commit::TwoPhaseCommit<N>> {
    Same {
        automaton: commit::TwoPhaseCommit,
        starts: vec![commit::TwoPhaseCommit.initial(&mut ())],
        events: commit::events(N),
        safe: commit::consistent,
    }
}

/// The arguments that make one search.
fn command(model: Model, tool: Tool, flags: &Flags) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--model", &name(model), "--run", &name(tool)]);
    command.args(["--threads", &flags.threads.to_string()]);
    command.args(flags.small.then_some("--small"));
    Ok(command)
}

fn run(tool: Tool, model: Model, flags: &Flags) -> Result<usize, Box<dyn Error>> {
    if tool == Tool::FsmCheckProcesses {
        let spawn = |_| {
            command(model, Tool::FsmCheck, flags)?
                .stdout(Stdio::null())
                .spawn()
        };
        let others: Vec<_> = (1..flags.threads).map(spawn).collect::<Result<_, _>>()?;
        let states = run(Tool::FsmCheck, model, flags);
        for mut other in others {
            assert!(other.wait()?.success());
        }
        return states;
    }
    let size = model.size(flags.small);
    let threads = if tool == Tool::FsmCheckThreads {
        flags.threads
    } else {
        1
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    let by_hand = tool >= Tool::FsmCheckHandPacked;
    match model {
        Model::Raft => Ok(match tool {
            Tool::StaterightBfs | Tool::StaterightDfs => {
                search(raft::cluster(size as u8), tool == Tool::StaterightDfs)
            }
            _ => raft::check(raft::cluster(size as u8)),
        }),
        Model::Prisoners if by_hand => {
            Ok(run_hand_packed(tool, hand_packed::Prisoners(size as u8)))
        }
        Model::Commit if by_hand => Ok(run_hand_packed(tool, hand_packed::Commit(size as u8))),
        Model::Commit if size == 9 => run_automaton(tool, managers::<9>()),
        Model::Commit => run_automaton(tool, managers::<7>()),
        Model::Prisoners => {
            let prison = Prison::new(FirstDayLeader::new(size)?);
            let same = Same {
                starts: vec![prison.start(Lamp::Off), prison.start(Lamp::On)],
                events: prison.prisoners().collect(),
                safe: |state: &prisoners::PrisonState<_, _>| {
                    state.verdict() != Some(Verdict::Executed)
                },
                automaton: prison,
            };
            run_automaton(tool, same)
        }
    }
}

fn compare(model: Model, flags: &Flags) -> Result<(), Box<dyn Error>> {
    let size = model.size(flags.small);
    let mut commands = Vec::new();
    for &tool in Tool::value_variants() {
        let unwritten = model == Model::Raft && tool >= Tool::FsmCheckHandPacked;
        let unwanted = !flags.tools.is_empty() && !flags.tools.contains(&tool);
        if !unwritten && !unwanted {
            commands.push((name(tool), command(model, tool, flags)?));
        }
    }
    let folder = tempfile::tempdir()?;
    let promela = match model {
        Model::Prisoners => Some(include_str!("prisoners.pml")),
        Model::Commit => Some(include_str!("commit.pml")),
        Model::Raft => None,
    };
    if let (Some(binary), Some(text)) = (benches::peer("SPIN"), promela) {
        let bits = if flags.small { 22 } else { 25 };
        let verifier = spin::verifier(&binary, folder.path(), text, size, bits)?;
        commands.push(("spin".to_owned(), verifier));
    }

    println!("\n{} {size}\n", name(model));
    println!("| Checker | States | Seconds | Against fsm-check | Peak MB | Bytes a state |");
    println!("|---|---|---|---|---|---|");
    let mut ours = None;
    for (name, command) in commands {
        let (run, peak) = benches::time_and_memory(&command)?;
        let states = run
            .stdout
            .trim()
            .parse()
            .ok()
            .or_else(|| spin::states(&run.stdout));
        let states = states.ok_or_else(|| format!("{name} proved nothing:\n{}", run.stdout))?;
        let seconds = run.wall.as_secs_f64();
        let (our_states, our_seconds) = *ours.get_or_insert((states, seconds));
        println!(
            "| {name} | {states} | {seconds:.2} | {:.2} | {:.0} | {:.1} |",
            seconds / our_seconds,
            peak as f64 / 1e6,
            peak as f64 / states as f64,
        );
        if states != our_states {
            return Err(format!("{name} searched another number of states").into());
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let flags = Flags::parse();
    if let (Some(tool), Some(model)) = (flags.run, flags.model) {
        println!("{}", run(tool, model, &flags)?);
        return Ok(());
    }
    let wanted = |model: &&Model| flags.model.is_none_or(|only| only == **model);
    let mut models = Model::value_variants().iter().filter(wanted);
    models.try_for_each(|&model| compare(model, &flags))
}
