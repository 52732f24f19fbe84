//! Runs the commands that the README and the manual show. CONTRIBUTING.md gives the rules.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Scripts that run the commands which are not our own.
const SCRIPTS: [&str; 4] = [".ci/run", ".ci/release", "benches/run", "crates/fuzz/run"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The info string and the lines of each fenced block.
fn blocks(page: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines());
    while let Some(info) = lines.find_map(|line| line.trim_start().strip_prefix("```")) {
        let body = lines.by_ref().take_while(|line| line.trim() != "```");
        blocks.push((info, body.collect()));
    }
    blocks
}

/// Each command of a block, with the lines that it is shown to print.
fn commands<'a>(info: &str, body: &'a [&'a str]) -> Vec<(&'a str, &'a [&'a str])> {
    match info.split(' ').next() {
        Some("sh") => (body.iter().map(|line| line.trim()))
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| (line, &[][..]))
            .collect(),
        Some("console") => (body.chunk_by(|_, next| !next.starts_with("$ ")))
            .map(|lines| (lines[0].trim_start_matches("$ "), &lines[1..]))
            .collect(),
        _ => Vec::new(),
    }
}

fn run(line: &str, shown: &[&str], folder: &Path) -> Result<(), String> {
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    let command = command.trim().replace("cargo run --release --", "fsm-lab");
    let Some(arguments) = command.strip_prefix("fsm-lab ") else {
        let runs_it = |script| {
            fs::read_to_string(root().join(script))
                .unwrap()
                .contains(&command)
        };
        let known = SCRIPTS
            .iter()
            .any(|script| command.ends_with(script) || runs_it(script));
        return known.then_some(()).ok_or("no script runs it".into());
    };
    let (arguments, file) = arguments.split_once(" > ").unwrap_or((arguments, ""));
    let arguments = shlex::split(arguments).unwrap().into_iter().map(|word| {
        let in_repository = word.starts_with("crates/");
        if in_repository {
            root().join(word)
        } else {
            word.into()
        }
    });
    let output = Command::new(env!("CARGO_BIN_EXE_fsm-lab"))
        .args(arguments)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    if !file.is_empty() {
        fs::write(folder.join(file), &output.stdout).unwrap();
    }
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let code = comment
        .split_once("exits ")
        .map_or(0, |(_, code)| code[..1].parse().unwrap());
    if output.status.code() != Some(code) {
        return Err(format!("{}\n{printed}", output.status));
    }
    let mut rest = printed.lines().map(str::trim);
    for line in shown
        .iter()
        .map(|line| line.trim())
        .filter(|line| !["", "…"].contains(line))
    {
        let fits = |printed: &str| match line.strip_suffix('…') {
            Some(start) => printed.starts_with(start.trim_end()),
            None => printed == line,
        };
        if !rest.any(fits) {
            return Err(format!("it does not print {line:?}, but\n{printed}"));
        }
    }
    Ok(())
}

/// Runs a page's commands in a new folder. Gives their number, and what went wrong.
fn faults(page: &str, slow: bool) -> (usize, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let blocks = blocks(page);
    for (info, body) in &blocks {
        if let Some((_, name)) = info.split_once(" file:") {
            fs::write(folder.path().join(name), body.join("\n") + "\n").unwrap();
        }
    }
    let picked = blocks
        .iter()
        .filter(|(info, _)| slow || !info.ends_with(" slow"));
    let results: Vec<_> = (picked.flat_map(|(info, body)| commands(info, body)))
        .map(|(line, shown)| {
            run(line, shown, folder.path()).map_err(|why| format!("{line}: {why}"))
        })
        .collect();
    (
        results.len(),
        results.into_iter().filter_map(Result::err).collect(),
    )
}

fn check_all_pages(slow: bool) {
    let list = |folder| {
        fs::read_dir(root().join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let readmes = list("crates").map(|folder| folder.join("README.md"));
    let (mut total, mut all) = (0, Vec::new());
    for path in list(".").chain(list("docs")).chain(readmes) {
        if path.is_file() && path.extension().is_some_and(|ending| ending == "md") {
            let (count, found) = faults(&fs::read_to_string(&path).unwrap(), slow);
            total += count;
            all.extend(
                found
                    .iter()
                    .map(|fault| format!("{}: {fault}", path.display())),
            );
        }
    }
    assert!(
        all.is_empty() && total > 30,
        "of {total} commands:\n{}",
        all.join("\n")
    );
}

#[test]
fn every_quick_command_does_what_the_manual_shows() {
    check_all_pages(false);
}

#[test]
#[ignore = "takes minutes; benches/run calls it"]
fn every_command_does_what_the_manual_shows() {
    check_all_pages(true);
}

#[test]
fn a_wrong_page_is_caught() {
    let page = "```sh\nfsm-lab bulls score 0123 0011 # exits 2\nfsm-lab bulls scare\nmake tea\n```\n\
                ```console\n$ fsm-lab bulls score 0123 0132 --json\n{\"bulls\":3…\n```";
    let (count, found) = faults(page, false);
    assert_eq!((count, found.len()), (4, 3), "{found:?}");
}
