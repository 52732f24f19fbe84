use relay_sim::verify::FindingKind::{Never, Oscillation, Race};
use relay_sim::verify::{Report, Verifier};

use super::{circuit, kinds, parts, replay, verify};

fn never(lines: &str, condition: &str) -> Report {
    let circuit = circuit(lines);
    let report = Verifier::new(&circuit)
        .never(condition)
        .unwrap()
        .run()
        .unwrap();
    for finding in report.findings() {
        replay(&circuit, finding).unwrap();
    }
    report
}

/// A relay that picks up late through `ohms`, and then holds `HELD` for good.
fn delay(ohms: u32) -> String {
    format!(
        "button B, no B plus a, resistor R a k ohms={ohms}, capacitor C k gnd farads=4700u, relay K k gnd, \
         no K plus h, no HELD plus h, relay HELD h gnd"
    )
}

#[test]
fn a_delayed_relay_picks_up_only_if_the_steady_voltage_is_enough() {
    let report = never(&delay(200), "K & B");
    assert!(
        kinds(&report).contains(&Never) && !kinds(&report).contains(&Oscillation),
        "{report:?}"
    );
    assert!(
        report
            .findings()
            .iter()
            .all(|finding| finding.kind() != Never || finding.is_reproduced())
    );
    assert!(never(&delay(400), "HELD").is_ok());
}

#[test]
fn a_plain_delay_is_no_fault_and_settles_only_when_it_has_run_out() {
    let plain = "button B, no B plus a, resistor R a k ohms=200, capacitor C k gnd farads=1m, relay K k gnd";
    let in_parallel = format!("{plain}, capacitor C2 gnd k farads=2m");
    for lines in [plain, &in_parallel] {
        assert!(verify(&circuit(lines)).is_ok());
        // A settled state would be preferred as the witness.
        let report = never(lines, "B & !K");
        assert!(
            report.findings()[0]
                .to_string()
                .contains("while a capacitor charges"),
            "{report:?}"
        );
        assert!(report.findings()[0].is_reproduced());
    }
}

#[test]
fn capacitors_blur_each_other_only_while_current_can_pass_between_them() {
    let two = "button B, co B a plus gnd, resistor R1 a k ohms=200, capacitor C1 k gnd farads=1m, \
               relay K k gnd, resistor R2 a j ohms=400, capacitor C2 j gnd farads=1m, relay J j gnd, \
               no J plus h, no HELD plus h, relay HELD h gnd";
    assert!(never(two, "HELD").is_ok());
    let blurred = never(&two.replace("co B a plus gnd", "no B a plus"), "HELD");
    let alarm = blurred.findings().last().unwrap();
    assert!(
        alarm.kind() == Never && !alarm.is_reproduced(),
        "{blurred:?}"
    );
}

#[test]
fn the_charging_current_of_a_capacitor_can_work_a_relay() {
    let pulse = "button B, no B plus a, capacitor C a k farads=470u, relay K k gnd, no K plus k";
    let report = never(pulse, "K");
    assert_eq!(kinds(&report), [Never]);
    assert!(report.findings()[0].is_reproduced());

    let too_small = never(&pulse.replace("470u", "1u"), "K");
    assert!(!too_small.findings()[0].is_reproduced());
}

#[test]
fn a_stored_charge_can_work_a_relay_later() {
    let stored = "button B, co B c k plus, capacitor C c gnd farads=470u, relay K k gnd, \
                  no K plus h, no HELD plus h, relay HELD h gnd";
    assert!(kinds(&never(stored, "HELD")).contains(&Never));
    assert!(never(&stored.replace("c k plus", "c k gnd"), "HELD").is_ok());
}

#[test]
fn a_flasher_oscillates() {
    let flasher =
        circuit("nc K plus a, resistor R a k ohms=200, capacitor C k gnd farads=1m, relay K k gnd");
    let report = verify(&flasher);
    assert_eq!(kinds(&report), [Oscillation]);
    assert!(report.findings()[0].is_reproduced());
}

#[test]
fn a_race_that_a_capacitor_decides_is_marked() {
    let planted = circuit(
        "button GO, no GO plus g, nc B g r, resistor R r a ohms=100, capacitor C a gnd farads=4700u, \
         relay A a gnd, no A g r, nc A g b, no B g b, relay B b gnd",
    );
    let report = Verifier::new(&planted).patient(true).run().unwrap();
    assert_eq!(kinds(&report), [Race]);
    assert_eq!(parts(&planted, &report.findings()[0]), ["A", "B"]);
    assert!(!report.findings()[0].is_reproduced());
}

#[test]
fn a_half_wave_shakes_a_relay_and_a_bridge_does_not() {
    let half = circuit("supply AC ac gnd hz=25, diode D ac k, relay K k gnd");
    assert_eq!(kinds(&verify(&half)), [Oscillation]);
    let bridge = "supply AC ac gnd hz=25, diode D1 ac p, diode D2 gnd p, diode D3 n ac, diode D4 n gnd, relay K p n";
    assert!(verify(&circuit(bridge)).is_ok());
    let smoothed =
        circuit("supply AC ac gnd hz=25, diode D ac k, relay K k gnd, capacitor C k gnd farads=1m");
    assert!(verify(&smoothed).is_ok());
}
