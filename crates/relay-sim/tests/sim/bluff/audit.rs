use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fsm_core::StopReason;
use relay_sim::Simulation;
use relay_sim::bluff::{Audit, AuditReport, Error, Exploit, HARDENED, Machine, Match, ORIGINAL};

use super::{half_foil, rewired};

/// The audit, after checking that each script runs and meets its expectations.
fn audit(machine: &Machine, moves: usize) -> AuditReport {
    let report = Audit::new(machine).max_moves(moves).run().unwrap();
    assert!(report.is_complete());
    for exploit in report.exploits() {
        let replayed = Simulation::new(machine.circuit()).run(exploit.script());
        assert_eq!(replayed, Ok(()), "{exploit:?}");
        assert!(exploit.gain() < report.value(), "{exploit:?}");
    }
    report
}

/// The machine's gain against the hole that is described with all of `words`.
#[track_caller]
fn gain(report: &AuditReport, words: &[&str]) -> String {
    let mut exploits = report.exploits().iter();
    let exploit = exploits.find(|exploit| {
        words
            .iter()
            .all(|word| exploit.description().contains(word))
    });
    exploit
        .unwrap_or_else(|| {
            let found: Vec<_> = report.exploits().iter().map(Exploit::description).collect();
            panic!("no {words:?} in {found:#?}")
        })
        .gain()
        .to_string()
}

#[test]
fn the_original_has_its_known_holes() {
    let report = audit(&Machine::original(), 12);
    assert!(!report.is_ok());
    let walk_away = ["Reset instead of answering", "machine 0, human 0"];
    assert_eq!(gain(&report, &walk_away), "-1/3");
    let early_reset = [
        "Reset just after the shutter has closed",
        "machine 1, human 0",
    ];
    assert_eq!(gain(&report, &early_reset), "-1/6");
    // Twelve moves leave room for three openings.
    assert_eq!(
        gain(&report, &["the shutter again", "machine 0, human 4"]),
        "0"
    );
    assert_eq!(
        gain(
            &report,
            &["Believe while Choose is held", "machine 1, human 1"]
        ),
        "0"
    );
}

#[test]
fn the_hardened_machine_has_none() {
    assert!(audit(&Machine::hardened(), 8).is_ok());
}

mod large {
    #[test]
    #[ignore = "a long search"]
    fn the_hardened_machine_has_none_in_12_moves() {
        assert!(super::audit(&super::Machine::hardened(), 12).is_ok());
    }
}

#[test]
fn each_defence_of_the_hardened_machine_is_needed() {
    for (edit, hole) in [
        (("nc P11 v24 feed", ""), "Reset instead of answering"),
        (
            ("nc P2 choose p1", "nc P9 choose p1\nno P9 choose p1"),
            "Choose instead of answering",
        ),
        (
            ("nc P11 v24 feed", "nc P11 v24 x\nnc P8 x feed"),
            "Reset just after the shutter has closed",
        ),
        (
            ("nc P8 first doubted", "no KN3 first doubted"),
            "the shutter again",
        ),
        (
            ("no KN2 undoubted p5", "no KN2 rail p5"),
            "Believe while Choose is held",
        ),
    ] {
        let report = audit(&rewired(HARDENED, &[edit]), 9);
        assert_ne!(gain(&report, &[hole]), "1/3", "{edit:?}");
    }
}

#[test]
fn the_human_uses_what_he_can_see_and_nothing_else() {
    // The ready lamp now gives the draw away, and a fair player can read it.
    let telltale = rewired(HARDENED, &[("lamp L1 ac3", "lamp L1 l3")]);
    let report = audit(&telltale, 7);
    assert_eq!(gain(&report, &["watch the panel"]), "-1/6");
    // A lamp that is not on the panel tells him nothing.
    let hidden = rewired(
        HARDENED,
        &[("lamp L1", "lamp L6 l3 gnd volts=3.5\nlamp L1")],
    );
    assert!(audit(&hidden, 7).is_ok());
}

#[test]
fn a_disc_with_too_much_foil_is_a_hole_without_any_foul() {
    assert_eq!(
        gain(&audit(&half_foil(), 7), &["Play fair", "chance 1/2"]),
        "1/4"
    );
}

#[test]
fn an_audit_that_cannot_finish_never_says_ok() {
    let machine = Machine::hardened();
    let report = Audit::new(&machine).max_states(100).run().unwrap();
    assert!(!report.is_complete() && !report.is_ok());
    assert!(matches!(
        Audit::new(&machine).max_moves(3).run(),
        Err(Error::OutOfRange(_))
    ));

    let stuck = rewired(
        HARDENED,
        &[
            ("no P5 undoubted paid", ""),
            ("no P7 asked paid", "no P1 asked paid"),
        ],
    );
    assert!(matches!(
        Audit::new(&stuck).max_moves(7).run(),
        Err(Error::NoNextRound)
    ));
    let shorting = rewired(
        ORIGINAL,
        &[("button KN4", "button KN4\nno KN2 v24 x\nno KN3 x gnd")],
    );
    assert!(matches!(Audit::new(&shorting).run(), Err(Error::Run(_))));
}

#[test]
fn an_audit_or_a_match_says_why_it_stopped() {
    let (machine, flag) = (Machine::hardened(), AtomicBool::new(true));
    let audit = || Audit::new(&machine);
    for (audit, reason) in [
        (audit().time_limit(Duration::ZERO), StopReason::TimeLimit),
        (audit().cancel_on(&flag), StopReason::Cancelled),
        (audit().max_states(10), StopReason::StateLimit),
    ] {
        let report = audit.run().unwrap();
        assert_eq!(
            (report.stop_reason(), report.is_ok()),
            (Some(reason), false)
        );
    }
    let stop = |game: Match<'_>| game.play(Match::MAX_ROUNDS).unwrap_err().stop_reason();
    assert_eq!(
        stop(Match::new(&machine).cancel_on(&flag)),
        Some(StopReason::Cancelled)
    );
    assert_eq!(
        stop(Match::new(&machine).time_limit(Duration::ZERO)),
        Some(StopReason::TimeLimit)
    );
}
