//! `relay draw`, and the schematic on the page of `relay run`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::page::with_page;
use crate::{lab, lab_with};

#[test]
fn a_drawing_goes_to_standard_output_or_to_a_file() {
    let whole = lab("relay draw reversing");
    assert_eq!((whole.code, whole.stderr.as_str()), (0, ""));
    assert!(whole.stdout.starts_with("<svg xmlns") && whole.stdout.contains(">ASTERN<"));
    assert_eq!(lab("relay draw reversing --out -").stdout, whole.stdout);
    assert_eq!(
        lab("relay draw reversing --json").json(0)["svg"],
        whole.stdout
    );
    let forward = lab("relay draw reversing --around kf").stdout;
    assert!(forward.contains("reversing, around KF") && !forward.contains("ASTERN"));

    let stage = lab("relay draw counter --around b1").stdout;
    assert!(stage.contains("around b1") && stage.contains("B1.M") && !stage.contains("B3."));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("adder.svg");
    let run = |flags: &str| lab_with(&format!("relay draw adder {flags} --out"), &[&path], "");
    assert_eq!(run("--sheet 2 --json").json(0)["sheets"], 3);
    run("--sheet 4").assert_refused(2, "there is no sheet 4: the schematic has 3 sheets");
    run("--sheet 0").assert_refused(2, "counted from 1");
    run("--around CARY").assert_refused(2, "CARRY");
    let kept = fs::read_to_string(&path).unwrap();
    assert!(kept.contains("sheet 2 of 3") && !kept.contains("sheet 1 of 3"));
}

/// The steps by which a reader in a browser learns what works the contactors, and why an `expect` fails.
pub fn readers_steps(folder: &Path) -> Vec<Value> {
    let reversing = with_page("relay run reversing", folder, "reversing.html").1;
    let [script, failed] = ["failed.script", "failed.html"].map(|name| folder.join(name));
    fs::write(
        &script,
        "press START\nwait 70ms\nexpect K1 off\npress STOP\nwait 30ms",
    )
    .unwrap();
    lab_with(
        "relay run starter --script",
        &[&script, &"--html", &failed],
        "",
    );
    vec![
        json!(["open", reversing]),
        json!(["until", "FORWARD is released"]),
        json!(["click", "KF"]),
        json!([
            "read",
            ".remark",
            "It picked up at 0.030 s, through nc STOP, no FORWARD, nc REVERSE, nc KR."
        ]),
        json!([
            "read",
            ".remark",
            "by supply BAT → nc STOP → no KF → nc REVERSE → nc KR → relay KF"
        ]),
        json!(["until", "REVERSE is pressed"]),
        json!(["click", "KR"]),
        json!([
            "read",
            ".remark",
            "its nearest way from a supply is open at nc KF."
        ]),
        json!(["read", ".nc.cited:not(.closed) text", "KF\n(2)"]),
        json!(["open", failed]),
        json!([
            "read",
            ".verdict",
            "line 3: expected K1 off, but found on at 70ms"
        ]),
        json!(["click", "line 3 fails"]),
        json!(["read", "li[aria-current]", "expect K1 off"]),
        json!(["read", ".remark", "K1 is on"]),
    ]
}
