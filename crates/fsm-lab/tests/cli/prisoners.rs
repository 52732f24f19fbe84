//! `fsm-lab prisoners`.

use std::fs;

use serde_json::{Value, json};

use crate::{lab, lab_with};

fn list(numbers: &Value) -> String {
    let numbers: Vec<String> = numbers
        .as_array()
        .unwrap()
        .iter()
        .map(Value::to_string)
        .collect();
    numbers.join(",")
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_has(report: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(report.get(key), Some(value), "{key} of {report}");
    }
}

#[test]
fn a_schedule_frees_three_prisoners_on_day_5_and_each_has_a_journal() {
    let folder = tempfile::tempdir().unwrap();
    let journals = folder.path().join("new/journals");
    let run = lab_with(
        "prisoners run -n 3 --schedule 1,2,1,3,1 --json --journal-dir",
        &[&journals],
        "",
    );
    assert_has(
        &run.json(0),
        json!({ "days": 5, "outcome": "released", "leader": 1 }),
    );
    assert_eq!(fs::read_dir(&journals).unwrap().count(), 3);
    let journal =
        |number| fs::read_to_string(journals.join(format!("prisoner-{number}.txt"))).unwrap();
    assert!(journal(1).contains(
        "Day 5. I am the leader, with 2 counted. The lamp is on. I switch it off. I declare"
    ));
    assert!(journal(3).contains("Day 4. I am yet to signal. The lamp is off. I switch it on."));
}

#[test]
fn a_run_without_a_declaration_is_unfinished() {
    let short = lab("prisoners run -n 3 --schedule 2,1 --json").json(0);
    assert_has(
        &short,
        json!({ "days": 2, "outcome": "unfinished", "leader": 2 }),
    );
    let stalled =
        lab("prisoners run --protocol two-stage --warden spiteful --max-days 50000 --json").json(3);
    assert_has(&stalled, json!({ "days": 50_000, "outcome": "unfinished" }));
    assert_has(
        &lab("prisoners simulate --protocol overcount --json").json(3),
        json!({ "runs": 0, "mean": null }),
    );
}

#[test]
fn advice_fits_the_flags_that_were_given() {
    for (line, advice) in [
        (
            "simulate -n 3 --schedule 1,2",
            "after 2 days, when the schedule ended.",
        ),
        (
            "verify --safety-only --max-states 5",
            "or raise --max-states.",
        ),
    ] {
        let run = lab(&format!("prisoners {line}"));
        assert!(run.code == 3 && run.stdout.contains(advice), "{run:?}");
    }
}

#[test]
fn every_long_command_stops_at_its_time_limit() {
    for line in [
        "run --protocol overcount --max-days 999999999999",
        "simulate --runs 999999999999",
        "compare -n 100 --runs 999999999999",
        "verify -n 30 --no-symmetry",
        "expect --protocol fastest -n 100 --max-states 999999999",
        "tune -n 100 --runs 800000000",
    ] {
        let run = lab(&format!("prisoners {line} --time-limit 20ms"));
        assert_eq!(run.code, 3, "{run:?}");
        assert!((run.stdout + &run.stderr).contains("time"), "{line}");
    }
}

#[test]
fn a_picked_seed_repeats_the_run() {
    let first = lab("prisoners run --json").json(0);
    assert_eq!(
        lab(&format!("prisoners run --json --seed {}", first["seed"])).json(0),
        first
    );
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    for (line, cause) in [
        ("run -n 0", "at least 1 prisoner"),
        ("verify -n 0", "at least 1 prisoner"),
        ("compare -n 0", "at least 1 prisoner"),
        ("run -n -3", "invalid value '-3'"),
        (
            "run --schedule 1,11",
            "day 2 of the schedule names prisoner 11",
        ),
        ("run --schedule 1,x", "entry 2, \"x\""),
        ("run --protocol quickest", "possible values"),
        ("run --warden weighted", "needs --weights"),
        (
            "run --warden round-robin --weights 1,2",
            "only for --warden weighted",
        ),
        ("simulate -n 3 --weights 1,2", "2 weights for 3 prisoners"),
        ("simulate --runs 0", "--runs"),
        (
            "simulate --svg no/such/folder.svg",
            "cannot write no/such/folder.svg",
        ),
        ("run --plan Cargo.toml", "Cargo.toml: line 1"),
        (
            "run -n 5 --plan crates/prisoners/plans/fastest-6.plan",
            "a plan for 6",
        ),
        ("run --journal-dir Cargo.toml", "cannot make the folder"),
        ("tune --protocol double-count", "has no plan"),
        ("diagram --protocol fastest", "is staged"),
    ] {
        lab(&format!("prisoners {line}")).assert_refused(2, cause);
    }
    lab("prisoners run -n 1000001").assert_refused(3, "limit of 1000000");
}

#[test]
fn verify_proves_the_article_for_100_prisoners() {
    assert_has(
        &lab("prisoners verify -n 100 --json").json(0),
        json!({ "safe": true, "live": true, "almost_surely": true, "shortest_release_days": 199, "counterexample": null }),
    );
    let unfair = lab("prisoners verify --no-fairness --json").json(1);
    assert!(
        !unfair["counterexample"]["loop"]
            .as_array()
            .unwrap()
            .is_empty()
    );
    assert_has(
        &lab("prisoners verify --max-states 10 --json").json(3),
        json!({ "safe": null, "live": null }),
    );
}

#[test]
fn the_counterexample_of_single_counter_runs_to_an_execution() {
    let report =
        lab("prisoners verify --protocol single-counter --lamp unknown -n 10 --json").json(1);
    let found = &report["counterexample"];
    let (lamp, schedule) = (found["lamp"].as_str().unwrap(), list(&found["schedule"]));
    let run = lab(&format!(
        "prisoners run --protocol single-counter --lamp {lamp} --schedule {schedule} --json"
    ));
    assert_has(&run.json(1), json!({ "days": 17, "outcome": "executed" }));
}

#[test]
fn only_a_broken_promise_exits_1() {
    let verdicts =
        |almost_surely| json!({ "safe": true, "live": false, "almost_surely": almost_surely });
    assert_has(
        &lab("prisoners verify --protocol two-stage -n 4 --json").json(0),
        verdicts(true),
    );
    assert_has(
        &lab("prisoners verify --protocol overcount --json").json(1),
        verdicts(false),
    );
    assert_has(
        &lab("prisoners verify --protocol overcount --safety-only --json").json(0),
        json!({ "safe": true }),
    );
}

#[test]
fn expect_gives_exact_figures_or_points_to_simulate() {
    let report = lab("prisoners expect --within 93 --json").json(0);
    assert_has(
        &report,
        json!({ "mean_exact": "30061/252", "median": 116, "p99": 204 }),
    );
    assert!((number(&report["within"]) - 0.2045844454).abs() < 1e-10);
    assert!((number(&report["sd"]) - 30.58900277).abs() < 1e-8);
    assert_has(
        &lab("prisoners expect --protocol overcount --json").json(1),
        json!({ "mean": null, "probability": 0.0 }),
    );
    lab("prisoners expect --protocol fastest --max-states 9")
        .assert_refused(3, "prisoners simulate");
}

#[test]
fn simulate_does_not_depend_on_the_threads() {
    let [one, two] = [1, 2].map(|threads| {
        lab(&format!(
            "prisoners simulate --runs 50000 --seed 5 --json --threads {threads}"
        ))
        .json(0)
    });
    assert_eq!(one, two);
    assert_has(&one, json!({ "runs": 50_000, "executed": 0 }));
    assert!((number(&one["mean"]) - 30061.0 / 252.0).abs() < 4.0 * number(&one["standard_error"]));
    let careless =
        lab("prisoners simulate -n 3 --protocol single-counter --lamp on --seed 5 --json").json(1);
    assert!(number(&careless["executed"]) > 0.0);
}

#[test]
fn a_tuned_plan_is_a_protocol() {
    let folder = tempfile::tempdir().unwrap();
    let (plan, svg) = (
        folder.path().join("<mine>.plan"),
        folder.path().join("days.svg"),
    );
    let tuned = lab_with(
        "prisoners tune --protocol two-stage -n 16 --runs 4000 --seed 1 --json --out",
        &[&plan],
        "",
    )
    .json(0);
    assert_eq!(
        lab_with("prisoners plan --plan", &[&plan], "").stdout,
        tuned["plan"].as_str().unwrap()
    );
    let report = lab_with(
        "prisoners simulate --runs 80 --seed 1 --json --plan",
        &[&plan, &"--svg", &svg],
        "",
    )
    .json(0);
    assert_eq!(report["mean"], tuned["after"]["mean"]);
    assert!(fs::read_to_string(svg).unwrap().contains("&lt;mine&gt;"));
}

#[test]
fn diagram_draws_both_pictures_in_each_format() {
    for (format, start) in [
        ("dot", "digraph"),
        ("mermaid", "stateDiagram"),
        ("svg", "<svg"),
    ] {
        let states = lab(&format!("prisoners diagram --format {format}")).stdout;
        assert!(
            states.contains(start) && states.contains("Executed"),
            "{states}"
        );
        let interface = lab(&format!("prisoners diagram --interface --format {format}")).stdout;
        assert!(
            interface.contains("Declare") && !interface.contains("Executed"),
            "{interface}"
        );
    }
}

#[test]
fn compare_solves_what_it_can_and_simulates_the_rest() {
    let report = lab("prisoners compare -n 3 --runs 500 --seed 1 --json").json(0);
    let rows = report["protocols"].as_array().unwrap();
    let exact: Vec<_> = rows.iter().map(|row| row["exact"] == true).collect();
    assert_eq!(exact, [true, true, true, true, false, false, false]);
    assert!((number(&rows[1]["mean"]) - 11.5).abs() < 1e-9);
}

#[test]
fn the_keys_of_each_report_keep_their_order() {
    for (line, keys) in [
        ("run", "protocol n lamp seed days outcome leader"),
        (
            "verify",
            "protocol n lamp safe live almost_surely keeps_promise states shortest_release_days counterexample limit",
        ),
        (
            "expect",
            "protocol n lamp states probability mean mean_exact sd median p99 within",
        ),
        (
            "simulate --runs 9",
            "protocol n lamp seed runs mean standard_error sd executed unfinished min median p90 p99 max histogram",
        ),
        ("compare --runs 9", "n seed runs protocols"),
        ("tune --runs 1600", "seed runs before after plan"),
    ] {
        let report = lab(&format!("prisoners {line} -n 2 --json")).json(0);
        assert!(
            report.as_object().unwrap().keys().eq(keys.split(' ')),
            "{report}"
        );
    }
}

mod large {
    use super::*;

    #[test]
    #[ignore = "takes a second"]
    fn a_staged_protocol_for_100_is_past_the_default_limit_of_expect() {
        lab("prisoners expect --protocol fastest -n 100")
            .assert_refused(3, "more than 100000 states");
    }

    /// The manual's table takes a million runs. Its exact rows must be these, and the others must agree.
    #[test]
    #[ignore = "takes ten seconds"]
    fn the_manuals_table_and_plot_are_fresh() {
        let folder = tempfile::tempdir().unwrap();
        let svg = folder.path().join("plot.svg");
        let table = lab_with(
            "prisoners compare -n 100 --seed 1 --markdown --svg",
            &[&svg],
            "",
        )
        .stdout;
        fsm_draw::assert_fresh(
            "../../docs/img/prisoners-compare.svg",
            &fs::read_to_string(svg).unwrap(),
        );

        let manual = fs::read_to_string("../../docs/prisoners.md").unwrap();
        assert_eq!(table.lines().count(), 2 + 7);
        for row in table
            .lines()
            .filter(|&row| !manual.lines().any(|line| line == row))
        {
            let cells: Vec<&str> = row.split(" | ").collect();
            let start = format!("{} | {} | ", cells[0], cells[1]);
            let published = manual
                .lines()
                .find_map(|line| line.strip_prefix(&start)?.split(' ').next())
                .expect(row);
            let [published, mean, error] =
                [published, cells[2], cells[3]].map(|cell| cell.parse::<f64>().expect(row));
            assert!(
                (published - mean).abs() < 4.0 * error,
                "{published} against {row}"
            );
        }
    }
}
