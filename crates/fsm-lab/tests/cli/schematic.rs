//! `relay draw`, and the schematic on the page of `relay run`.

use std::fs;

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

/// `.ci/run` installs the browsers, and runs these with `--ignored`.
mod tools {
    use serde_json::json;

    use super::*;
    use crate::page::tools::judge;
    use crate::page::with_page;

    fn a_reader_finds_what_works_the_contactors(browser: &str) {
        let folder = tempfile::tempdir().unwrap();
        let reversing = with_page("relay run reversing", folder.path(), "reversing.html").1;
        let [script, failed] =
            ["failed.script", "failed.html"].map(|name| folder.path().join(name));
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

        // Each step that reads is followed by words that the reader must find there.
        let steps = [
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
        ];
        let [read] = judge("reader.mjs", &[&browser, &json!(steps).to_string()]);
        let reads: Vec<_> = steps.iter().filter(|step| step[0] == "read").collect();
        assert_eq!(read.as_array().unwrap().len(), reads.len());
        for (step, text) in reads.iter().zip(read.as_array().unwrap()) {
            let is_found = text.as_str().unwrap().contains(step[2].as_str().unwrap());
            assert!(is_found, "{step} read {text}");
        }
    }

    #[test]
    #[ignore = "needs Chromium, Node.js, and `npm ci` in .ci/judges"]
    fn a_reader_finds_what_works_the_contactors_in_chromium() {
        a_reader_finds_what_works_the_contactors("chromium");
    }

    #[test]
    #[ignore = "needs Firefox, Node.js, and `npm ci` in .ci/judges"]
    fn a_reader_finds_what_works_the_contactors_in_firefox() {
        a_reader_finds_what_works_the_contactors("firefox");
    }
}
