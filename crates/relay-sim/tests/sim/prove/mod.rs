//! The prover on circuits whose answers are known. Its unit tests hold it to an explicit search.

mod empty;
mod parts;
mod tools;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use fsm_core::StopReason;
use itertools::Itertools;
use relay_sim::prove::Verdict::{Fails, Holds, Undecided};
use relay_sim::prove::{Conflicts, Proof, ProveError, Prover};
use relay_sim::{Circuit, PartId, Script, Simulation, library};

/// A circuit on 24 V, from lines parted by commas.
fn circuit(lines: &str) -> Circuit {
    crate::circuit(&format!(
        "supply BAT plus gnd\n{}",
        lines.replace(", ", "\n")
    ))
}

/// Decides a claim, and requires that the text of a reproduced script shows what it says.
#[track_caller]
fn decide(circuit: &Circuit, prover: Prover<'_>, condition: &str) -> Proof {
    let proof = prover.never(condition).unwrap().run().unwrap();
    if let Some(found) = proof.counterexample().filter(|found| found.is_reproduced()) {
        let text = found.script().to_text(circuit);
        assert!(text.contains("expect"), "{text}");
        crate::run(circuit, &text);
    }
    proof
}

#[track_caller]
fn prove(circuit: &Circuit, condition: &str) -> Proof {
    decide(circuit, Prover::new(circuit), condition)
}

#[track_caller]
fn script(circuit: &Circuit, proof: &Proof) -> String {
    let found = proof.counterexample().unwrap();
    assert!(found.is_reproduced(), "{found:?}");
    found.script().to_text(circuit).lines().join(", ")
}

fn names(circuit: &Circuit, parts: impl IntoIterator<Item = PartId>) -> String {
    parts.into_iter().map(|part| circuit.name(part)).join(" ")
}

fn junction(more: &str) -> Circuit {
    crate::circuit(&format!(
        "{}{more}",
        library::get("junction").unwrap().netlist()
    ))
}

fn signals(circuit: &Circuit) -> Conflicts {
    Prover::new(circuit)
        .conflicts(&circuit.find_matching("s#.h").unwrap())
        .unwrap()
}

fn exclusive(circuit: &Circuit, table: &Conflicts) -> String {
    assert_eq!(table.count(Undecided), 0);
    let pairs = table
        .pairs()
        .filter(|(_, decision)| decision.verdict() == Holds);
    pairs
        .map(|(pair, _)| names(circuit, pair))
        .join(", ")
        .replace(".H", "")
}

#[test]
fn the_junction_keeps_opposing_signals_apart_until_a_contact_is_bridged() {
    let sound = junction("");
    let table = signals(&sound);
    assert_eq!(
        exclusive(&sound, &table),
        "S2 S6, S2 S8, S4 S10, S4 S12, S6 S8, S10 S12"
    );
    assert!(
        table
            .alone()
            .all(|(_, decision)| decision.verdict() == Fails)
    );
    let head_on = prove(&sound, "S2.H & S4.H & (P1.N & P3.N | P1.R & P3.R)");
    assert_eq!(
        (head_on.verdict(), head_on.stuck(), head_on.unseen()),
        (Holds, &[][..], &[][..])
    );

    let faulty = junction("nc S6.AS c2 d2");
    assert!(
        script(&faulty, &prove(&faulty, "S2.H & S6.H")).ends_with("expect S2.H on, expect S6.H on")
    );
}

#[test]
fn the_answers_do_not_depend_on_the_threads() {
    let circuit = junction("");
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        format!("{:?}", pool.install(|| signals(&circuit)))
    });
    assert_eq!(one, three);
}

const WATCHDOG: &str =
    "switch GO, no GO plus g, relay OK g gnd, nc OK g t, relay WD t gnd operate=30s";

#[test]
fn a_watchdog_does_not_race_a_quick_relay_unless_it_counts_as_quick() {
    let watchdog = circuit(&format!(
        "{WATCHDOG}, no WD plus a, no ALARM plus a, relay ALARM a gnd"
    ));
    let proof = prove(&watchdog, "ALARM");
    assert_eq!(proof.verdict(), Holds);
    assert_eq!(proof.stuck(), [(watchdog.find("ALARM").unwrap(), false)]);

    let proof = decide(
        &watchdog,
        Prover::new(&watchdog).slow(Duration::from_secs(60)),
        "ALARM",
    );
    let found = proof.counterexample().unwrap();
    assert!(!found.is_reproduced());
    assert_eq!(proof.met(), ["ALARM"]);
    assert!(
        found
            .order()
            .concat()
            .contains(&(watchdog.find("WD").unwrap(), true))
    );
    Simulation::new(&watchdog).run(found.script()).unwrap();
}

#[test]
fn five_seconds_of_two_contactors_last_and_five_milliseconds_do_not() {
    let clash = |delay| {
        circuit(&format!(
            "switch RUN, no RUN plus r, relay KT r gnd operate={delay}, nc KT r f, relay FWD f gnd, relay REV r gnd"
        ))
    };
    let (long, brief) = (clash("5s"), clash("20ms"));
    let steps = script(&long, &prove(&long, "FWD & REV"));
    assert_eq!(steps, "press RUN, wait 100ms, expect FWD on, expect REV on");
    let proof = prove(&brief, "FWD & REV");
    assert!(proof.verdict() == Holds && proof.passing().unwrap().is_reproduced());
    script(
        &brief,
        &decide(&brief, Prover::new(&brief).transients(true), "FWD & REV"),
    );
}

#[test]
fn a_search_starts_where_its_script_ends_and_a_held_hand_keeps_still() {
    let circuit = circuit(
        "button ARM, switch GO, no ARM plus a, no A plus a, relay A a gnd, no A plus g, no GO g l, lamp L l gnd",
    );
    let [arm, go, lamp] = ["ARM", "GO", "L"].map(|name| circuit.find(name).unwrap());
    let unarmed = || Prover::new(&circuit).hold(arm, false);
    let proof = decide(&circuit, unarmed(), "L & GO");
    assert_eq!(
        (proof.verdict(), proof.stuck()),
        (Holds, &[(lamp, false)][..])
    );
    assert_eq!(proof.survey().held(), [(arm, false)]);

    let boot = Script::parse("press ARM\nwait 1s", &circuit).unwrap();
    let steps = script(&circuit, &decide(&circuit, unarmed().after(&boot), "L"));
    assert!(
        steps.starts_with("press ARM, wait 1s, release ARM,"),
        "{steps}"
    );
    assert_eq!(
        decide(&circuit, unarmed().after(&boot).hold(go, false), "L").verdict(),
        Holds
    );

    let refusal = Prover::new(&circuit).hold(lamp, true).run().unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "\"L\" is a lamp, which no hand can hold"
    );
    let wrong = Script::parse("expect L on", &circuit).unwrap();
    assert!(matches!(
        Prover::new(&circuit).after(&wrong).run(),
        Err(ProveError::Script(_))
    ));
}

#[test]
fn a_limit_leaves_a_claim_undecided() {
    let circuit = junction("");
    let (stop, reports) = (AtomicBool::new(false), AtomicUsize::new(0));
    let prover = Prover::new(&circuit).never("S2.H & S6.H").unwrap();
    let late = prover.clone().time_limit(Duration::ZERO).run().unwrap();
    assert_eq!(
        (late.verdict(), late.stop_reason()),
        (Undecided, Some(StopReason::TimeLimit))
    );

    let prover = prover.cancel_on(&stop).on_progress(|progress| {
        reports.fetch_add(progress.count(Undecided), Relaxed);
        stop.store(true, Relaxed);
    });
    let proof = prover.run().unwrap();
    assert_eq!(
        (proof.verdict(), proof.stop_reason()),
        (Undecided, Some(StopReason::Cancelled))
    );
    assert!(proof.survey().runs() > 0 && reports.load(Relaxed) == 1);
}

#[test]
fn a_table_takes_patterns_and_refuses_what_is_never_on() {
    let circuit = circuit(
        "relay 1H plus gnd, relay 22h plus gnd, relay XH plus gnd, relay H* plus gnd, resistor RH plus gnd ohms=1",
    );
    let found = |list| {
        circuit
            .find_matching(list)
            .map(|parts| names(&circuit, parts))
    };
    assert_eq!(found("#H").unwrap(), "1H 22h");
    assert_eq!(found("*h, 1H").unwrap(), "1H 22h XH 1H");
    assert_eq!(found("H*").unwrap(), "H*");
    assert_eq!(found("1H,Z*").unwrap_err().name(), "Z*");
    let refusal = |list| {
        Prover::new(&circuit)
            .conflicts(&circuit.find_list(list).unwrap())
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal("1H,1H").contains("2 to 500") && refusal("1H,RH").contains("\"RH\" is a resistor")
    );
}

#[cfg(feature = "draw")]
#[test]
fn the_picture_of_the_table_is_fresh_and_keeps_names_as_text() {
    let sound = junction("");
    fsm_draw::assert_fresh(
        "../../docs/img/relay-conflicts.svg",
        &signals(&sound).svg(&sound, "junction"),
    );
    let odd = circuit("button <a>, button &b");
    let table = Prover::new(&odd)
        .conflicts(&odd.find_matching("*").unwrap())
        .unwrap();
    let svg = table.svg(&odd, "</svg>");
    assert!(svg.contains("&lt;a") && svg.contains("&amp;b") && svg.matches("</svg>").count() == 1);
}
