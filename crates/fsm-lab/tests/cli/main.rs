//! Runs the binary as its users do.

mod bluff;
mod bulls;
mod chart;
mod duel;
#[cfg(unix)]
mod files;
mod manual;
mod optimal;
mod page;
mod page_verdicts;
mod prisoners;
#[cfg(target_os = "linux")]
mod pty;
mod relay;
mod relay_panel;
mod relay_prove;
mod relay_verify;
mod schematic;
mod shell;
mod words;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// What a run printed, and its exit code.
#[derive(Debug)]
struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    /// Standard output, which must be one JSON object, of a run that must have exited with `code`.
    #[track_caller]
    fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{self:?}");
        let value: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"));
        assert!(value.is_object(), "{self:?}");
        value
    }

    #[track_caller]
    fn assert_refused(&self, code: i32, cause: &str) {
        assert_eq!(self.code, code, "{self:?}");
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:?}");
    }
}

/// Runs `fsm-lab` from the root of the workspace, with arguments split at spaces.
fn lab(line: &str) -> Run {
    lab_with(line, &[], "")
}

/// As [`lab`], with further arguments that are not split, such as paths, and with standard input.
fn lab_with(line: &str, more: &[&dyn AsRef<std::ffi::OsStr>], input: &str) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_fsm-lab"))
        .args(line.split_whitespace())
        .args(more)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may end before it has read all of its input.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    Run {
        code: output
            .status
            .code()
            .expect("fsm-lab was killed by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
