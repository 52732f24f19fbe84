//! Times whole processes, for the benchmarks that set fsm-lab beside programs built elsewhere.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What one run of a program took and printed.
#[derive(Clone, Debug)]
pub struct Timed {
    pub wall: Duration,
    pub stdout: String,
}

/// Runs `command` to its end. A failing exit status is an error.
pub fn time(command: &mut Command) -> io::Result<Timed> {
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).output()?;
    let wall = start.elapsed();
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!(
            "{command:?} ended with {}: {stderr}",
            output.status
        )));
    }
    Ok(Timed {
        wall,
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
    })
}

/// The fastest of as many runs as start within `budget`, and at least one.
pub fn fastest(command: &mut Command, budget: Duration) -> io::Result<Timed> {
    let start = Instant::now();
    let mut best = time(command)?;
    while start.elapsed() < budget {
        let run = time(command)?;
        if run.wall < best.wall {
            best = run;
        }
    }
    Ok(best)
}

/// Runs `command` under GNU time, and gives its peak resident memory in bytes as well.
pub fn time_and_memory(command: &Command) -> io::Result<(Timed, u64)> {
    let report = std::env::temp_dir().join(format!("fsm-lab-peak-{}", std::process::id()));
    let mut wrapped = Command::new("time");
    wrapped
        .args(["-f", "%M", "-o"])
        .arg(&report)
        .arg(command.get_program())
        .args(command.get_args());
    wrapped.envs(
        command
            .get_envs()
            .filter_map(|(key, value)| Some((key, value?))),
    );
    if let Some(folder) = command.get_current_dir() {
        wrapped.current_dir(folder);
    }
    let timed = time(&mut wrapped)?;
    let kibibytes: u64 = std::fs::read_to_string(&report)?
        .trim()
        .parse()
        .map_err(io::Error::other)?;
    std::fs::remove_file(report)?;
    Ok((timed, kibibytes * 1024))
}

/// The path that the environment variable `name` gives for a peer. Says so when there is none.
pub fn peer(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os(name).map(PathBuf::from);
    if path.is_none() {
        println!("{name} is not set, so that peer is left out");
    }
    path
}

/// Builds the release binary of `fsm-lab` and gives its path, unless `FSM_LAB` names a binary.
pub fn fsm_lab() -> io::Result<PathBuf> {
    if let Some(path) = std::env::var_os("FSM_LAB") {
        return std::path::absolute(path);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    time(
        Command::new(env!("CARGO"))
            .args(["build", "--release", "-p", "fsm-lab"])
            .current_dir(&root),
    )?;
    let target = std::env::var_os("CARGO_TARGET_DIR")
        .map_or_else(|| root.join("target"), |dir| root.join(dir));
    Ok(target
        .join("release")
        .join(format!("fsm-lab{}", std::env::consts::EXE_SUFFIX)))
}
