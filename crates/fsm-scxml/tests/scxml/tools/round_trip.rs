//! Random declarations run three ways: as declared, exported to an outside interpreter, and
//! exported and imported again. `SCXML_CHARTS` sets how many there are.

use std::collections::HashSet;
use std::process::Command;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::json;

use super::program::{EXPORT, Program, Source};
use super::random::{EVENTS, declaration};
use super::through;

const SCRIPTS: usize = 20;

/// Every third chart has more than the outside interpreter can judge.
fn is_full(number: usize) -> bool {
    number % 3 == 2
}

fn script(random: &mut Pcg64, waits: bool) -> String {
    let word = |_| match random.random_range(0..EVENTS + usize::from(waits)) {
        EVENTS => "+1000".to_owned(),
        event => format!("E{event}"),
    };
    (0..25).map(word).collect::<Vec<_>>().join(" ")
}

fn judge(cases: &[(&str, &str)]) -> Vec<String> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/judges/scxml.mjs");
    through(Command::new("node").arg(script), &json!(cases).to_string())
}

/// SCION enters and leaves the states of different regions by depth, where the standard has document
/// order. So it is held to the outputs of each step, but not to their order.
fn unordered(trace: &str) -> String {
    let step = |step: &str| {
        let (states, outputs) = step.split_once(" | ").unwrap();
        let mut outputs: Vec<_> = outputs.split(' ').collect();
        outputs.sort_unstable();
        format!("{states} | {}", outputs.join(" "))
    };
    trace.split(';').map(step).collect::<Vec<_>>().join(";")
}

/// The first step at which the traces differ.
fn difference(script: &str, ours: &str, theirs: &str) -> Option<String> {
    let words = ["start"].into_iter().chain(script.split(' '));
    let mut steps = words.zip(
        ours.split(';')
            .zip(theirs.split(';').chain(std::iter::repeat(""))),
    );
    let mut before = "";
    let (word, (ours, theirs)) = steps.find(|(_, (ours, theirs))| {
        before = if ours == theirs { ours } else { before };
        ours != theirs
    })?;
    Some(format!(
        "after [{before}] and {word}\n  declared: {ours}\n  but:      {theirs}"
    ))
}

#[test]
#[ignore = "runs cargo; needs Node.js, and `npm ci` in .ci/judges"]
fn random_charts_run_alike_as_declared_in_an_outside_interpreter_and_imported_again() {
    let count = std::env::var("SCXML_CHARTS").map_or(30, |count| count.parse().unwrap());
    let declare = |number| Source::Declared(declaration(number as u64, is_full(number)));
    let declared = Program::build("declared", &(0..count).map(declare).collect::<Vec<_>>());
    let exports = declared.play((0..count).map(|number| (number, EXPORT)));
    let exports: Vec<_> = exports
        .iter()
        .map(|line| line.replace('\t', "\n"))
        .collect();

    let mut random = Pcg64::seed_from_u64(1);
    let scripts: Vec<_> = (0..count * SCRIPTS)
        .map(|at| (at / SCRIPTS, script(&mut random, is_full(at / SCRIPTS))))
        .collect();
    let all = || scripts.iter().map(|(number, script)| (*number, &**script));
    let ours = declared.play(all());
    let steps: HashSet<_> = ours.iter().flat_map(|trace| trace.split(';')).collect();
    assert!(steps.len() > 10 * count && !steps.contains("panicked | "));

    let mut failures: Vec<(usize, &str, String)> = Vec::new();
    let judged: Vec<_> = all()
        .zip(&ours)
        .filter(|((number, _), _)| !is_full(*number))
        .collect();
    let cases: Vec<_> = judged
        .iter()
        .map(|((number, script), _)| (&*exports[*number], *script))
        .collect();
    let verdicts = judge(&cases);
    assert_eq!(verdicts.len(), cases.len());
    for (((number, script), ours), theirs) in judged.iter().zip(&verdicts) {
        let found = difference(script, &unordered(ours), &unordered(theirs));
        failures.extend(found.map(|what| (*number, "interpreted", what)));
    }

    let import = |scxml: &String| {
        let module = fsm_scxml::import(scxml).unwrap_or_else(|error| panic!("{error}\n{scxml}"));
        assert_eq!(module.notes(), []);
        Source::Imported(module.code().to_owned())
    };
    let imported = Program::build("imported", &exports.iter().map(import).collect::<Vec<_>>());
    for (((number, script), ours), theirs) in all().zip(&ours).zip(imported.play(all())) {
        failures.extend(difference(script, ours, &theirs).map(|what| (number, "imported", what)));
    }
    failures.dedup_by_key(|failure| (failure.0, failure.1));
    let report: String = (failures
        .iter()
        .map(|(number, how, what)| format!("chart {number}, {how}: {what}\n")))
    .collect();
    assert!(failures.is_empty(), "{report}");

    // The judge must notice an export that makes each deep history shallow.
    let broken: Vec<_> = exports
        .iter()
        .map(|scxml| scxml.replace("\"deep\"", "\"shallow\""))
        .collect();
    let cases: Vec<_> = judged
        .iter()
        .map(|((number, script), _)| (&*broken[*number], *script))
        .collect();
    assert_ne!(judge(&cases), verdicts);
}
