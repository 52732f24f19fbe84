//! Other programs read our text formats. `.ci/run` installs them and runs these tests with `--ignored`.

use std::io::Write;
use std::process::{Command, Stdio};

use fsm_core::Describe;
use fsm_draw::Diagram;

use crate::charts::Radio;
use crate::diagrams::Oven;
use crate::layout::random_chart;
use crate::{assert_each_label_stands_five_times, awkward_diagram, texts};

/// What the program prints, or its complaint if it fails or warns.
fn through(program: &str, argument: &str, input: &str) -> Result<String, String> {
    let mut child = Command::new(program)
        .arg(argument)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect(program);
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() && output.stderr.is_empty() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stderr))
    }
}

fn assert_shows_the_radio(lines: &[String]) {
    for text in [
        "Tuner",
        "Display",
        "Sound",
        "H* Last",
        "Seeking: Scan",
        "Found",
        "after 30s",
        "Alarm",
    ] {
        assert!(
            lines.iter().any(|line| line.trim() == text),
            "{text} in {lines:?}"
        );
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_accepts_the_dot_and_shows_each_label_as_written() {
    let draw = |dot: &str| {
        through("dot", "-Tsvg", dot).map(|svg| texts(&svg[svg.find("<svg").unwrap()..]))
    };
    assert_each_label_stands_five_times(&draw(&awkward_diagram().dot()).unwrap());
    assert!(
        draw(&Diagram::states(&Oven::GRAPH).dot())
            .unwrap()
            .contains(&"Reading(degrees) [degrees >= limit]".to_owned())
    );
    assert!(
        draw(&Diagram::interface(&Oven::GRAPH).dot())
            .unwrap()
            .contains(&"Reading.degrees".to_owned())
    );
    assert_shows_the_radio(&draw(&Diagram::states(&Radio::GRAPH).dot()).unwrap());
    for seed in 0..10 {
        draw(&Diagram::chart(&random_chart(seed, 14)).unwrap().dot()).unwrap();
    }
    assert!(draw("digraph { a [label=\"say \"hi\"\"] }").is_err());
}

#[test]
#[ignore = "needs Node.js, and `npm ci` in .ci/judges"]
fn mermaid_accepts_the_mermaid_and_shows_each_label_as_written() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/judges/mermaid.mjs");
    let draw = |text: &str| {
        through("node", script, text)
            .map(|lines| lines.lines().map(str::to_owned).collect::<Vec<_>>())
    };
    assert_each_label_stands_five_times(&draw(&awkward_diagram().mermaid()).unwrap());
    assert!(
        draw(&Diagram::states(&Oven::GRAPH).mermaid())
            .unwrap()
            .contains(&"Reading(degrees) [degrees >= limit]".to_owned())
    );
    assert!(
        draw(&Diagram::interface(&Oven::GRAPH).mermaid())
            .unwrap()
            .contains(&"Reading.degrees".to_owned())
    );
    assert_shows_the_radio(&draw(&Diagram::states(&Radio::GRAPH).mermaid()).unwrap());
    assert!(draw("stateDiagram-v2\nstate \"say \"hi\"\" as a {\n").is_err());
}
