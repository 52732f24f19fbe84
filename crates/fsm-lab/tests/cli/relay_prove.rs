use serde_json::{Value, json};

use crate::relay_verify::{TWO_RELAYS, relay, run_script};
use crate::{lab, lab_with};

#[test]
fn each_verdict_has_its_exit_code_and_a_failure_has_a_script_that_run_takes() {
    let report = relay("prove --json --never FWD&REV", TWO_RELAYS, &[]).json(1);
    assert_eq!(
        (&report["verdict"], &report["reproduced"]),
        (&json!("fails"), &json!(true))
    );
    assert_eq!(
        run_script(TWO_RELAYS, &report).json(0)["final"]["REV"],
        true
    );

    let report = relay("prove --json --never FWD&REV --hold r=OFF", TWO_RELAYS, &[]).json(0);
    assert_eq!(
        (&report["verdict"], &report["script"]),
        (&json!("holds"), &Value::Null)
    );
    assert_eq!(
        (&report["held"], &report["stuck"]),
        (&json!({"R": false}), &json!({"REV": false}))
    );
    let report = relay("prove --json --never FWD&!F", TWO_RELAYS, &[]).json(0);
    assert!(report["passing"].as_str().unwrap().contains("release F"));
    let report = relay("prove --json --never FWD&!F --never REV", TWO_RELAYS, &[]).json(1);
    assert_eq!(report["met"], json!(["REV"]));
    relay("prove --json --never FWD&!F --transients", TWO_RELAYS, &[]).json(1);

    let report = relay("prove --json --never FWD --time-limit 0", TWO_RELAYS, &[]).json(3);
    assert_eq!(report["verdict"], "undecided");
    assert!(report["limit"].as_str().unwrap().contains("time"));

    let short = "button B, no B plus gnd";
    let report = relay("prove --json", short, &[]).json(1);
    assert!(run_script(short, &report).json(1)["short"].is_array());
}

#[test]
fn bad_questions_are_refused_with_the_cause() {
    for (command, cause) in [
        ("prove --never FWD&RVE", "did you mean \"REV\""),
        ("prove --hold F", "NAME=on"),
        ("prove --hold F=up", "NAME=on"),
        ("prove --hold F=on --hold f=off", "contradicts"),
        ("prove --hold G=on", "no part is named \"G\""),
        ("prove --hold FWD=on", "no hand can hold"),
        ("conflicts --parts FWD,X*", "no part is named \"X*\""),
        ("conflicts --parts FW*", "2 to 500"),
        ("export --never FWD", "need --format aiger"),
        ("export --format aiger --json", "--out"),
    ] {
        relay(command, TWO_RELAYS, &[]).assert_refused(2, cause);
    }
}

#[test]
fn a_table_lists_each_pair_once_and_exits_3_if_one_is_undecided() {
    let report = relay(
        "conflicts --json --parts F*,L --hold R=off",
        TWO_RELAYS,
        &[],
    )
    .json(0);
    let pairs = report["pairs"].as_array().unwrap();
    assert_eq!((pairs.len(), &pairs[2]["parts"]), (3, &json!(["FWD", "L"])));
    for pair in pairs {
        assert_eq!(pair["verdict"], "fails");
        run_script(TWO_RELAYS, pair).json(0);
    }
    let report = relay(
        "conflicts --json --parts F*,L --time-limit 0",
        TWO_RELAYS,
        &[],
    )
    .json(3);
    assert_eq!(report["pairs"][0]["verdict"], "undecided");
    assert!(
        lab("relay conflicts reversing --parts KF,KR --svg -")
            .stdout
            .starts_with("<svg")
    );
}

#[test]
fn aiger_goes_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("claim.aig");
    let run = lab_with(
        "relay export reversing --format aiger --never KF&KR --json --out",
        &[&file],
        "",
    );
    assert_eq!(run.json(0)["buzzers"], json!([]));
    let bytes = std::fs::read(file).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.starts_with("aig ") && text.contains(" move=STOP\n") && text.contains(" KF=on\n"));
}
