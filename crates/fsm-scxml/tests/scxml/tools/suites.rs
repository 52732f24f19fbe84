//! Imports whole folders of charts, compiles them, and holds each to what it should do.
//!
//! A chart with a JSON file beside it must pass through the states that the file gives. One without
//! must reach the state `pass` by itself, as the W3C's tests do. `SCXML_SUITES` names more folders,
//! separated as in `PATH`; `--nocapture` shows the count for each, and what was left out and why.

#![allow(clippy::print_stdout)]

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use super::program::{Program, Source};

/// A script, and the states that are expected after some of its words.
struct Expectation {
    script: String,
    states: Vec<Option<Vec<String>>>,
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut all: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    all.sort();
    let nested = all.into_iter().flat_map(|path| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    });
    nested
        .filter(|path| path.extension().is_some_and(|end| end == "scxml"))
        .collect()
}

fn expectation(chart: &Path) -> Expectation {
    let Ok(json) = fs::read_to_string(chart.with_extension("json")) else {
        let states = vec![None, Some(vec!["pass".to_owned()])];
        return Expectation {
            script: "+60000".to_owned(),
            states,
        };
    };
    let json: Value = serde_json::from_str(&json).unwrap();
    let ids = |list: &Value| serde_json::from_value(list.clone()).unwrap();
    let (mut script, mut states) = (
        String::new(),
        vec![Some(ids(&json["initialConfiguration"]))],
    );
    for step in json["events"].as_array().unwrap() {
        let wait = step["after"].as_u64().unwrap_or(0);
        script += &format!("+{wait} {} ", step["event"]["name"].as_str().unwrap());
        states.extend([None, Some(ids(&step["nextConfiguration"]))]);
    }
    Expectation { script, states }
}

impl Expectation {
    fn is_met_by(&self, trace: &str) -> bool {
        let steps: Vec<_> = trace.split(';').collect();
        steps.len() == self.states.len()
            && steps.iter().zip(&self.states).all(|(step, expected)| {
                let found: Vec<_> = step.split(" | ").next().unwrap().split(' ').collect();
                expected.as_ref().is_none_or(|expected| {
                    found.len() == expected.len()
                        && expected.iter().all(|id| found.contains(&&**id))
                })
            })
    }
}

/// Whether the text has what only a data model can run, conditions apart.
fn needs_data_model(text: &str) -> bool {
    let tree = roxmltree::Document::parse(text).unwrap();
    tree.descendants().any(|node| {
        let name = node.tag_name().name();
        let computes = |key: &str| {
            name != "log" && (key.ends_with("expr") || key == "namelist" || key == "idlocation")
        };
        ["data", "assign", "script", "foreach", "param", "donedata"].contains(&name)
            || node
                .attributes()
                .any(|one| computes(one.name()) && !one.value().starts_with('\''))
    })
}

#[test]
#[ignore = "runs cargo"]
fn imported_charts_compile_and_pass_through_their_expected_states() {
    let own = PathBuf::from("tests/scxml/charts");
    let more = env::var_os("SCXML_SUITES");
    let folders: Vec<_> = [own.clone()]
        .into_iter()
        .chain(more.iter().flat_map(env::split_paths))
        .collect();
    let (mut sources, mut cases, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for folder in &folders {
        for path in files_in(folder) {
            let text = fs::read_to_string(&path).unwrap();
            let is_required = *folder == own || path.with_extension("json").exists();
            // The W3C's tests have helpers, which are no tests themselves.
            if !is_required && (needs_data_model(&text) || !text.contains("\"pass\"")) {
                continue;
            }
            match fsm_scxml::import(&text) {
                Err(error) if is_required => failures.push(format!("{}: {error}", path.display())),
                Err(error) => println!("refused: {}: {error}", path.display()),
                Ok(module) => {
                    // A chart that waits for the user's code, or for another party, cannot pass alone.
                    let mut open = module.notes().iter().map(ToString::to_string);
                    let excuse = open.find(|note| {
                        note.contains("`Chart::") || note.contains("`Output::SendTo`")
                    });
                    sources.push(Source::Imported(module.code().to_owned()));
                    cases.push((
                        folder,
                        expectation(&path),
                        path,
                        excuse.filter(|_| !is_required),
                    ));
                }
            }
        }
    }
    let traces = Program::build("suites", &sources)
        .play(cases.iter().map(|case| &*case.1.script).enumerate());
    let mut passed = Vec::new();
    for ((folder, expected, path, excuse), trace) in cases.iter().zip(&traces) {
        match excuse {
            _ if expected.is_met_by(trace) => passed.push(*folder),
            Some(note) => println!("unfinished: {}: {note}", path.display()),
            None => failures.push(format!("{}: {trace}", path.display())),
        }
    }
    for folder in &folders {
        let count = passed.iter().filter(|&&one| one == folder).count();
        println!("{count} pass in {}", folder.display());
        assert!(count > 0);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    let microwave = cases
        .iter()
        .position(|case| case.2.ends_with("microwave.scxml"))
        .unwrap();
    assert!(
        !cases[microwave]
            .1
            .is_met_by(&traces[microwave].replacen("cooking", "idle", 1))
    );
}
