//! `never` and the states that last, and races that the stated times decide.

use std::time::Duration;

use relay_sim::verify::FindingKind::{Never, Race};
use relay_sim::verify::Verifier;

use super::{circuit, kinds, replay, script};

/// The description and the script of the finding for `condition`, which must be reproduced.
#[track_caller]
fn found(lines: &str, condition: &str) -> Option<(String, String)> {
    let circuit = circuit(lines);
    let [hasty, patient] = [false, true].map(|patient| {
        let verifier = Verifier::new(&circuit)
            .patient(patient)
            .never(condition)
            .unwrap();
        let report = verifier.run().unwrap();
        let finding = report
            .findings()
            .iter()
            .find(|finding| finding.kind() == Never)?;
        assert!(finding.is_reproduced(), "{finding:?}");
        replay(&circuit, finding).unwrap();
        Some((finding.to_string(), script(&circuit, finding)))
    });
    assert_eq!(hasty, patient);
    patient
}

/// `FWD` and `REV` are both in until `KT` has picked up.
fn clash(delay: &str) -> String {
    format!(
        "switch RUN, no RUN plus r, relay KT r gnd operate={delay}, nc KT r f, relay FWD f gnd, relay REV r gnd"
    )
}

#[test]
fn a_clash_that_a_timer_ends_is_found() {
    let (description, script) = found(&clash("5s"), "FWD & REV").unwrap();
    assert_eq!(
        description,
        "the circuit can stay with FWD & REV while KT takes 5s to pick up"
    );
    assert_eq!(
        script,
        "press RUN, wait 100ms, expect FWD on, expect REV on"
    );
    assert!(found(&clash("100ms"), "FWD & REV").is_some());
}

#[test]
fn a_clash_that_a_quick_part_ends_is_named_as_passing_and_the_line_can_be_moved() {
    let circuit = circuit(&clash("99ms"));
    let verifier = || {
        Verifier::new(&circuit)
            .never("FWD & REV")
            .unwrap()
            .never("KT & !KT")
            .unwrap()
    };
    let report = verifier().run().unwrap();
    assert!(report.is_ok());
    assert_eq!(report.passing(), ["FWD & REV"]);
    for millis in [0, 50, 99] {
        let report = verifier()
            .slow(Duration::from_millis(millis))
            .run()
            .unwrap();
        assert_eq!((kinds(&report), report.passing().len()), (vec![Never], 0));
        assert!(report.findings()[0].is_reproduced());
        replay(&circuit, &report.findings()[0]).unwrap();
    }
}

#[test]
fn a_part_is_slow_only_in_the_direction_of_its_long_delay() {
    let off_delay = "switch S, no S plus k, relay K k gnd release=2s";
    assert!(
        found(off_delay, "K & !S")
            .unwrap()
            .0
            .ends_with("K takes 2s to drop")
    );
    assert_eq!(found(off_delay, "S & !K"), None);
    assert!(
        found(
            "switch S, co S p plus gnd, co S q gnd plus, polar P p q operate=1s",
            "P & !S"
        )
        .is_some()
    );
}

#[test]
fn the_star_phase_of_a_starter_on_ac_lasts() {
    let starter = "supply CTL L N volts=24 hz=50, button START, button STOP, nc STOP L b, no START b c, no KM1 b c, \
        relay KM1 c N operate=20ms release=12ms, relay KT c N operate=30s release=10ms, co KT c d s, \
        nc KMD s s2, relay KMY s2 N operate=20ms release=12ms, nc KMY d d2, relay KMD d2 N operate=20ms release=12ms, \
        no KMD c w, relay WARM w N operate=60s";
    assert_eq!(
        found(starter, "KMY").unwrap().1,
        "press START, wait 100ms, expect KMY on"
    );
    assert!(
        found(starter, "KMD & !WARM")
            .unwrap()
            .1
            .contains("wait 30.1s")
    );
    assert_eq!(found(starter, "KMY & KMD"), None);
}

#[test]
fn each_phase_of_a_traffic_light_lasts_though_it_never_settles() {
    let lights = "switch RUN, no RUN plus r, nc T4 r r1, relay T1 r1 gnd operate=20s, no T1 r1 a, \
        relay T2 a gnd operate=3s, no T2 a b, relay T3 b gnd operate=20s, no T3 b c, \
        relay T4 c gnd operate=3s release=100ms, nc T1 r nsg, lamp NSG nsg gnd, no T2 r y, nc T3 y ewg, lamp EWG ewg gnd";
    assert_eq!(
        found(lights, "NSG").unwrap().1,
        "press RUN, wait 100ms, expect NSG on"
    );
    assert_eq!(
        found(lights, "EWG").unwrap().1,
        "press RUN, wait 23.1s, expect EWG on"
    );
    assert_eq!(found(lights, "NSG & EWG"), None);
}

#[test]
fn a_buzzer_hides_no_clash() {
    let alarm = format!("{}, nc BUZZ f z, relay BUZZ z gnd", clash("5s"));
    assert!(
        found(&alarm, "FWD & REV")
            .unwrap()
            .0
            .ends_with("KT takes 5s to pick up")
    );
    // The buzzer cannot keep a quick relay from moving.
    assert_eq!(found(&alarm, "RUN & !REV"), None);
}

#[test]
fn a_lamp_shows_what_a_capacitor_or_slow_ac_gives_it() {
    let fading = "switch S, no S plus a, resistor R a l ohms=100, capacitor C l gnd farads=10m, lamp L l gnd";
    assert!(found(fading, "L & !S").is_some() && found(fading, "S & !L").is_some());
    let blinker = |hz| format!("supply AC ac gnd hz={hz}, diode D ac l, lamp L l gnd");
    assert!(found(&blinker(1), "!L").is_some());
    assert_eq!(found(&blinker(50), "!L"), None);
    assert!(found("supply AC ac gnd hz=1, diode D ac k, relay K k gnd", "K").is_some());
}

#[test]
fn a_race_says_whom_the_stated_times_favour() {
    let favourite = |delay: &str| {
        let watchdog = circuit(&format!(
            "switch GO, no GO plus g, relay OK g gnd, nc OK g t, relay WD t gnd operate={delay}, \
             no WD plus a, no ALARM plus a, relay ALARM a gnd"
        ));
        let report = Verifier::new(&watchdog).patient(true).run().unwrap();
        assert_eq!(kinds(&report)[0], Race);
        let (part, margin) = report.findings()[0].favourite()?;
        Some((watchdog.name(part).to_owned(), margin.as_millis()))
    };
    assert_eq!(favourite("30s"), Some(("OK".into(), 29_990)));
    assert_eq!(favourite("4ms"), Some(("WD".into(), 6)));
    assert_eq!(favourite("10ms"), None);
}
