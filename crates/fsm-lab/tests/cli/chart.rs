use std::fs;

use crate::{lab, lab_with};

const CHARTS: &str = "crates/fsm-scxml/tests/scxml/charts";

#[test]
fn import_prints_just_the_module_from_utf_8_and_utf_16() {
    let kept = |name| fs::read_to_string(format!("../../{CHARTS}/{name}")).unwrap();
    let run = lab(&format!("chart import {CHARTS}/microwave.scxml"));
    assert_eq!((run.code, &*run.stderr), (0, ""));
    assert!(run.stdout.lines().eq(kept("microwave.rs").lines()));

    let folder = tempfile::tempdir().unwrap();
    let (wide, out) = (
        folder.path().join("wide.scxml"),
        folder.path().join("out.rs"),
    );
    let text = format!(
        "\u{FEFF}{}",
        kept("microwave.scxml").replace("UTF-8", "UTF-16")
    );
    fs::write(
        &wide,
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(
        lab_with("chart import", &[&wide, &"--out", &out], "").stdout,
        ""
    );
    assert_eq!(fs::read_to_string(out).unwrap(), run.stdout);
}

#[test]
fn import_lists_what_is_left_to_do() {
    let run = lab(&format!("chart import {CHARTS}/content.scxml --json"));
    assert!(
        run.stderr
            .contains("content.scxml: line 29: give the data `count` a field"),
        "{run:?}"
    );
    assert_eq!(run.json(0)["notes"][0]["line"], 7);
}

#[test]
fn import_refuses_a_bad_chart_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.scxml");
    let deep = format!(
        "<scxml>{}{}</scxml>",
        "\n<state>".repeat(9000),
        "</state>".repeat(9000)
    );
    for (text, code, cause) in [
        (
            "<scxml>\n<state initial='x'/></scxml>",
            2,
            "bad.scxml: line 2: no state has the id \"x\"",
        ),
        (&deep, 3, "line 65: elements are nested"),
    ] {
        fs::write(&path, text).unwrap();
        lab_with("chart import", &[&path], "").assert_refused(code, cause);
    }
}
