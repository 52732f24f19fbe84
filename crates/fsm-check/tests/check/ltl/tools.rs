//! Spot judges the checker. `.ci/run` installs it and runs these tests with `--ignored`.

use std::fmt::Write;
use std::process::Command;

use fsm_check::Ltl;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::model::{Formula, Graph};
use super::random::assert_refutes;

fn spot(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .output()
        .expect(program);
    // Spot's filters exit with 1 if nothing passes.
    assert!(
        matches!(output.status.code(), Some(0 | 1)) && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The runs of `graph`, as an automaton in the Hanoi format.
fn hoa(graph: &Graph) -> String {
    let mut text = format!("HOA: v1 States: {}", graph.next.len());
    graph
        .starts
        .iter()
        .for_each(|start| write!(text, " Start: {start}").unwrap());
    text += r#" AP: 4 "a" "b" "c" "e" Acceptance: 0 t --BODY--"#;
    for state in 0..graph.next.len() as u8 {
        write!(text, "\nState: {state}").unwrap();
        for point in graph.points(state) {
            let literal =
                |atom| format!("{}{atom}", if graph.atom(point, atom) { "" } else { "!" });
            write!(
                text,
                " [{}] {}",
                [0, 1, 2, 3].map(literal).join("&"),
                graph.after(point)
            )
            .unwrap();
        }
    }
    text + "\n--END--\n"
}

#[test]
#[ignore = "needs Spot"]
fn ten_thousand_random_formulas_agree_with_spot() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let [formulas_file, automata_file, graph_file] =
        ["formulas.ltl", "violations.hoa", "graph.hoa"].map(|name| format!("{folder}/{name}"));
    let mut failures = 0;
    for seed in 0..200 {
        let random = &mut Pcg64::seed_from_u64(seed);
        let mut graph = Graph::random(random, 0);
        graph.starts.dedup();
        let formulas: Vec<Formula> = (0..50).map(|_| Formula::random(random, 10)).collect();
        std::fs::write(
            &formulas_file,
            formulas
                .iter()
                .map(|formula| format!("{formula}\n"))
                .collect::<String>(),
        )
        .unwrap();
        std::fs::write(&graph_file, hoa(&graph)).unwrap();
        spot(
            "ltl2tgba",
            &[
                "--negate",
                "--any",
                "--low",
                "--name=%L",
                "-F",
                &formulas_file,
                "-o",
                &automata_file,
            ],
        );
        let violated = spot(
            "autfilt",
            &[&automata_file, "--intersect", &graph_file, "--stats=%M"],
        );
        for (line, formula) in (1..).zip(&formulas) {
            let verdict = graph
                .checker()
                .satisfies(&graph.property(&formula.to_string()));
            if violated.lines().any(|name| name.parse() == Ok(line)) {
                assert_refutes(
                    &graph,
                    formula,
                    verdict
                        .trace()
                        .unwrap_or_else(|| panic!("{formula} {graph:?} {verdict}")),
                );
                failures += 1;
            } else {
                assert!(verdict.holds(), "{formula} {graph:?} {verdict}");
            }
        }
    }
    assert!((3000..8000).contains(&failures), "{failures}");
}

#[test]
#[ignore = "needs Spot"]
fn spots_own_text_is_read_as_spot_means_it() {
    let patterns = spot("genltl", &["--dac-patterns"]);
    assert_eq!(patterns.lines().count(), 55);
    let unbracketed = [
        "a -> b <-> c -> d",
        "a | b xor c & d",
        "a U b W c & d R e",
        "!a U Fb -> GXc M d",
        "[]<>a && b V c || X1",
    ];
    for text in patterns.lines().chain(unbracketed) {
        let formula = Ltl::parse(text).unwrap();
        assert_eq!(
            spot("ltlfilt", &["-f", &formula.to_string()]),
            spot("ltlfilt", &["-f", text])
        );
        let mut property = fsm_check::ltl::Property::<u8, u8, u8>::new(formula.clone());
        for atom in formula.atoms() {
            property = property.atom(atom, |_| true);
        }
        property.validate().unwrap();
    }
}
