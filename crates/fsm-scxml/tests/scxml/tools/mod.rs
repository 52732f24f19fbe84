//! Tests that need cargo or Node.js. `.ci/run` runs them with `--ignored`.

mod program;
mod random;
mod round_trip;
mod suites;

use std::io::Write;
use std::process::{Command, Stdio};

/// The lines that `command` prints for `input`. It must succeed.
fn through(command: &mut Command, input: &str) -> Vec<String> {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}
