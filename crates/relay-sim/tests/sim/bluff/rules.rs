use std::time::Duration;

use relay_sim::bluff::{Answer, Error, Machine, ORIGINAL};
use relay_sim::{Circuit, PartKind};

use super::{half_foil, rewired, run};

/// Each machine, with holds of Choose in milliseconds that give: red, a bluff, an honest green.
fn machines() -> [(Machine, [u32; 3]); 2] {
    [
        (Machine::original(), [2500, 2110, 2510]),
        (Machine::hardened(), [2002, 2009, 2012]),
    ]
}

fn choose(hold: u32) -> String {
    format!(
        "expect L1 on, press KN1, wait {hold}ms, expect L4 off, expect L5 off, release KN1, wait 1s"
    )
}

const BELIEVE: &str = "press KN2, wait 200ms, release KN2, wait 3s";
const DOUBT: &str = "press KN3, wait 500ms, release KN3, wait 3s";
const RESET: &str = "press KN4, wait 200ms, release KN4, wait 3s, expect L4 off, expect L5 off";

#[test]
fn all_five_outcomes_score_by_the_rules() {
    for (machine, [red, bluff, green]) in machines() {
        for (hold, lamps, answer, to_machine, to_human) in [
            (red, "expect L3 on, expect L5 on", BELIEVE, 1, 0),
            (red, "expect L2 off, expect L4 off", DOUBT, 2, 0),
            (bluff, "expect L2 on, expect L5 on", BELIEVE, 1, 0),
            (bluff, "expect L3 off, expect L4 off", DOUBT, 0, 2),
            (green, "expect L2 on, expect L4 on", BELIEVE, 0, 1),
        ] {
            let score = format!("expect SCH2 {to_machine}, expect SCH1 {to_human}");
            run(
                &machine,
                &format!(
                    "{}, {lamps}, {answer}, {score}, {RESET}, {score}",
                    choose(hold)
                ),
            );
        }
    }
}

#[test]
fn the_shutter_scores_nothing_on_a_green_claim() {
    for (machine, [_, _, green]) in machines() {
        let nothing = "expect SCH1 0, expect SCH2 0";
        run(
            &machine,
            &format!(
                "{}, {DOUBT}, {nothing}, {BELIEVE}, expect SCH1 1",
                choose(green)
            ),
        );
    }
}

#[test]
fn the_second_point_comes_1_to_2_s_after_the_shutter_closes() {
    for (machine, [red, bluff, _]) in machines() {
        for (hold, counter) in [(red, "SCH2"), (bluff, "SCH1")] {
            let steps = format!(
                "{}, press KN3, wait 5s, expect {counter} 1, release KN3, \
                 wait 1550ms, expect {counter} 1, wait 50ms, expect {counter} 2",
                choose(hold)
            );
            run(&machine, &steps);
        }
    }
}

#[test]
fn without_the_drain_a_short_reset_fails_and_choose_rattles_a_counter() {
    let naive = rewired(
        ORIGINAL,
        &[
            ("co P7/1 p7 doubt c3", "no P7/1 doubt c3"),
            ("relay P7 p7", "relay P7 c3"),
            ("no P7/3 c3 drain", ""),
            ("resistor R3 drain gnd ohms=10", ""),
        ],
    );
    let steps = format!(
        "{}, {DOUBT}, press KN4, wait 100ms, release KN4, wait 100ms, press KN1, wait 2s",
        choose(2500)
    );
    let points = |machine: &Machine| {
        let simulation = run(machine, &steps);
        ["SCH1", "SCH2"].map(|name| simulation.count(machine.circuit().part(name).unwrap()))
    };
    assert_eq!(points(&Machine::original()), [0, 2]);
    let [human, machine] = points(&naive);
    assert!(human + machine > 2, "{human} and {machine}");
}

#[test]
fn the_built_in_netlists_draw_no_warning_and_use_the_same_kinds_of_parts() {
    let kinds = machines().map(|(machine, _)| {
        let circuit = machine.circuit();
        assert_eq!(circuit.warnings().len(), 0, "{:?}", circuit.warnings());
        let kinds = circuit.parts().map(|part| circuit.kind(part));
        kinds.collect::<std::collections::HashSet<PartKind>>()
    });
    assert_eq!(kinds[0], kinds[1]);
}

fn solved(machine: &Machine) -> String {
    let game = machine.solve().unwrap();
    format!(
        "{:?} {} {} {}",
        game.matrix(),
        game.value(),
        game.lie(),
        game.believe()
    )
}

#[test]
fn the_game_is_worth_a_third() {
    for (machine, _) in machines() {
        assert_eq!(solved(&machine), "[[1, 0], [0, 1/2]] 1/3 1/3 1/3");
        assert_eq!(machine.solve().unwrap().wired_lie().to_string(), "1/3");
    }
}

#[test]
fn the_payoffs_come_from_the_counters() {
    let one_point_doubt = rewired(ORIGINAL, &[("no P7/2 v48 doubted", "")]);
    assert_eq!(solved(&one_point_doubt), "[[1, 0], [0, 0]] 0 0 0");
    let crossed = rewired(
        ORIGINAL,
        &[
            ("SCH1 human", "SCH1 machine"),
            ("SCH2 machine", "SCH2 human"),
        ],
    );
    assert_eq!(solved(&crossed), "[[-1, 0], [0, -1/2]] -1/3 1/3 1/3");
}

#[test]
fn the_chance_of_a_lie_comes_from_the_disc() {
    let game = half_foil().solve().unwrap();
    let gains = [Answer::Believe, Answer::Doubt].map(|answer| game.wired_gain(answer));
    assert_eq!(format!("{} {gains:?}", game.wired_lie()), "1/2 [1/2, 1/4]");

    let bare_lies = rewired(
        ORIGINAL,
        &[("no DISC", "nc DISC"), ("0-120", "0-100,180-320")],
    );
    assert_eq!(solved(&bare_lies), "[[1, 0], [0, 1/2]] 1/3 1/3 1/3");
    assert_eq!(bare_lies.solve().unwrap().wired_lie().to_string(), "1/3");
}

#[test]
fn a_circuit_that_is_no_bluffing_machine_is_named_as_such() {
    let without = Circuit::parse(&ORIGINAL.replace("SCH2", "SCH3")).unwrap();
    let error = Machine::new(without).unwrap_err().to_string();
    assert!(error.contains("counter named SCH2"), "{error}");

    let dark = rewired(ORIGINAL, &[("no P2/2 panel lamps", "no P1 panel lamps")]);
    assert!(matches!(dark.solve(), Err(Error::NoClaim)));
    let all_foil = rewired(ORIGINAL, &[("0-120", "0-360")]);
    assert!(matches!(
        all_foil.solve(),
        Err(Error::NoChance { foil: false, .. })
    ));
    let hours = Machine::original().hand_timing(&[Duration::from_secs(7200)]);
    assert!(matches!(hours, Err(Error::OutOfRange(_))));
}
