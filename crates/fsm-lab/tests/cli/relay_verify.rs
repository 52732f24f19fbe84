use std::ffi::OsStr;
use std::fs;

use serde_json::{Value, json};

use crate::{Run, lab_with};

/// Runs `relay COMMAND` on a circuit of 24 V, from lines parted by commas.
pub fn relay(command: &str, lines: &str, more: &[&dyn AsRef<OsStr>]) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        format!("supply BAT plus gnd\n{}", lines.replace(',', "\n")),
    )
    .unwrap();
    let path = file.path();
    lab_with(
        &format!("relay {command}"),
        &[&[&path as &dyn AsRef<OsStr>], more].concat(),
        "",
    )
}

pub fn run_script(lines: &str, finding: &Value) -> Run {
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, finding["script"].as_str().unwrap()).unwrap();
    relay("run --json", lines, &[&"--script", &script.path()])
}

pub const TWO_RELAYS: &str = "button F, button R, no F plus f, relay FWD f gnd, no R plus r, relay REV r gnd, \
                          no FWD plus l, no REV plus l, lamp L l gnd";

#[test]
fn each_planted_fault_has_a_script_that_run_takes_and_its_mended_circuit_passes() {
    let never: &[&dyn AsRef<OsStr>] = &[&"--never", &"FWD & REV"];
    let interlocked = TWO_RELAYS.replace("no F plus f", "no F plus f1, nc R f1 f");
    for (kind, planted, mended, flags, exit) in [
        (
            "short",
            "button B, no B plus gnd",
            "button B, no B plus l, lamp L l gnd",
            &[][..],
            1,
        ),
        (
            "oscillation",
            "button B, no B plus a, nc K a k, relay K k gnd",
            "button B, no B plus k, no K plus k, relay K k gnd",
            &[],
            0,
        ),
        (
            "race",
            "button B, no B plus g, relay A g gnd, nc A g k, no K g k, relay K k gnd",
            "button B, no B plus g, relay A g gnd, no A g k, no K g k, relay K k gnd",
            &[],
            0,
        ),
        ("never", TWO_RELAYS, &interlocked, never, 0),
    ] {
        let report = relay("verify --json", planted, flags).json(1);
        assert_eq!(report["ok"], false);
        let [finding] = &report["findings"].as_array().unwrap()[..] else {
            panic!("{report}");
        };
        assert_eq!(
            (&finding["kind"], &finding["reproduced"]),
            (&json!(kind), &json!(true))
        );
        assert_eq!(run_script(planted, finding).code, exit, "{finding}");
        assert!(relay("verify", planted, flags).stdout.starts_with(kind));

        let report = relay("verify --json", mended, flags).json(0);
        assert_eq!(
            (&report["ok"], &report["findings"]),
            (&json!(true), &json!([]))
        );
        assert!(report["states"].as_u64().unwrap() > 1);
    }
}

#[test]
fn never_may_be_repeated() {
    let report = relay(
        "verify --json --never FWD --never L&!FWD&!REV --never REV",
        TWO_RELAYS,
        &[],
    )
    .json(1);
    let parts: Vec<&Value> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["parts"])
        .collect();
    assert_eq!(parts, [&json!(["FWD"]), &json!(["REV"])]);
}

#[test]
fn a_bad_condition_exits_2_and_a_limit_exits_3() {
    relay("verify --never FWD&RVE", TWO_RELAYS, &[]).assert_refused(2, "did you mean \"REV\"");
    relay("verify --never (FWD", TWO_RELAYS, &[]).assert_refused(2, "never closed");
    let report = relay("verify --json --max-states 4", TWO_RELAYS, &[]).json(3);
    assert_eq!(report["ok"], false);
}

#[test]
fn never_sees_a_timer_run_and_says_which_states_it_looked_at() {
    let clash = "switch RUN, no RUN plus r, relay KT r gnd operate=5s, nc KT r f, relay FWD f gnd, relay REV r gnd";
    let report = relay("verify --json --never FWD&REV", clash, &[]).json(1);
    assert_eq!(
        (&report["findings"][0]["kind"], &report["slow"]),
        (&json!("never"), &json!(0.1))
    );
    run_script(clash, &report["findings"][0]).json(0);

    relay("verify --never FWD&REV --slow 6m", clash, &[]).assert_refused(2, "ms for milliseconds");
    let lenient = relay("verify --never FWD&REV --slow 6s", clash, &[]);
    assert_eq!(lenient.code, 0);
    for said in [
        "FWD&REV is met, but only until",
        "the states that last",
        "6s or more",
    ] {
        assert!(
            lenient.stdout.replace('\n', " ").contains(said),
            "{lenient:?}"
        );
    }
}

#[test]
fn a_race_with_a_watchdog_is_marked_with_its_margin() {
    let watchdog = "switch GO, no GO plus g, relay OK g gnd, nc OK g t, relay WD t gnd operate=30s, \
                    no WD plus a, no ALARM plus a, relay ALARM a gnd";
    let report = relay("verify --json --patient", watchdog, &[]).json(1);
    assert_eq!(
        report["findings"][0]["favoured"],
        json!({ "part": "OK", "margin": 29.99 })
    );
    assert!(
        relay("verify --patient", watchdog, &[])
            .stdout
            .contains("The stated times favour OK, by 29.99 s.")
    );
}

#[test]
fn a_search_that_runs_out_of_time_exits_3() {
    let run = relay("verify --time-limit 0", TWO_RELAYS, &[]);
    assert!(
        run.code == 3
            && run.stdout.contains("Raise --time-limit")
            && run.stdout.contains("relay prove"),
        "{run:?}"
    );
}
