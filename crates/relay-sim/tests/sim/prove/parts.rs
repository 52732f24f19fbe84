//! Each kind of part, and each way to translate a block.

use itertools::Itertools;
use relay_sim::library;
use relay_sim::prove::Verdict::{Fails, Holds, Undecided};
use relay_sim::prove::{Obstacle, ProveError, Prover};

use super::{circuit, decide, names, prove, script};

#[test]
fn a_register_of_latches_copies_its_switches() {
    let register = crate::circuit(library::get("register").unwrap().netlist());
    let wrong = (0..8)
        .map(|i| format!("D{i} & !Q{i} | !D{i} & Q{i}"))
        .join(" | ");
    let proof = prove(&register, &format!("LOAD & ({wrong})"));
    assert_eq!(
        (proof.verdict(), proof.stuck(), proof.unseen()),
        (Holds, &[][..], &[][..])
    );
    script(&register, &prove(&register, "!LOAD & Q0 & Q7 & !D0 & !D7"));
}

#[test]
fn a_selector_turns_straight_to_any_position_unless_it_is_held() {
    // SEEN remembers the position between the other two.
    let circuit = circuit(
        "selector MODE positions=hand,off,auto start=auto, no MODE.off plus s, no SEEN plus s, relay SEEN s gnd",
    );
    assert_eq!(
        prove(
            &circuit,
            "MODE.hand & MODE.off | !(MODE.hand | MODE.off | MODE.auto)"
        )
        .verdict(),
        Holds
    );
    assert!(script(&circuit, &prove(&circuit, "MODE.hand & !SEEN")).contains("turn MODE hand"));
    let held = Prover::new(&circuit).hold(circuit.find("MODE.hand").unwrap(), true);
    assert_eq!(decide(&circuit, held, "SEEN | !MODE.hand").verdict(), Holds);
}

#[test]
fn a_stepper_passes_its_positions_in_order() {
    let circuit = circuit(
        "button B, no B plus m, stepper S m gnd positions=12 start=3, no S.7 plus k, no K plus k, relay K k gnd",
    );
    assert_eq!(prove(&circuit, "S.9 & !K").verdict(), Holds);
    assert_eq!(
        script(&circuit, &prove(&circuit, "S.2"))
            .matches("press")
            .count(),
        11
    );
}

/// Thirty relays behind one fuse: far too many positions for a table.
fn fused(amps: &str, more: &str) -> relay_sim::Circuit {
    let relay = |i| {
        format!(
            "button B{i}, no B{i} feed a{i}, nc K{} a{i} k{i}, relay K{i} k{i} gnd",
            (i + 1) % 31
        )
    };
    let relays = (0..30).map(relay).join(", ");
    circuit(&format!(
        "fuse F plus feed amps={amps}, button K30, {relays}{more}"
    ))
}

#[test]
fn a_main_fuse_changes_nothing_until_it_can_blow() {
    let ample = fused("10", "");
    let proof = prove(&ample, "K3 & K4");
    assert_eq!(
        (proof.verdict(), proof.survey().approximated()),
        (Holds, &[][..])
    );
    assert_eq!(Prover::new(&ample).run().unwrap().verdict(), Holds);
    // This short drops its own relays in 5 ms, so it blows only a fuse that is quicker.
    let short = ", no K1 feed x, no K5 x gnd";
    let too_slow = fused("10", short);
    assert_eq!(Prover::new(&too_slow).run().unwrap().verdict(), Undecided);
    crate::run(&too_slow, "press B1; press B5; wait 1s; expect F intact");
    for faulty in [fused("100m", ""), fused("10 delay=1ms", short)] {
        let proof = Prover::new(&faulty).run().unwrap();
        let steps = script(&faulty, &proof);
        assert!(steps.ends_with("expect F blown"), "{steps}");
        crate::run(&faulty, &steps.replace(',', ";"));
    }
}

#[test]
fn a_capacitor_is_a_slow_delay_that_reaches_only_what_it_can() {
    let with = |ohms| {
        circuit(&format!(
            "switch GO, no GO plus g, relay A g gnd, no A plus r, resistor R r c ohms={ohms}, \
             capacitor C c gnd farads=4700u, relay K c gnd"
        ))
    };
    let (timer, weak) = (with(200), with(400));
    for condition in ["A & !K", "K", "K & !A"] {
        script(&timer, &prove(&timer, condition));
    }
    assert_eq!(prove(&weak, "K").verdict(), Holds);
}

#[test]
fn what_cannot_be_translated_is_named_and_never_holds_for_that_reason() {
    // Twenty lamps share a dropping resistor, so any one alone lights, and no three together do.
    let lamps = (0..20)
        .map(|i| format!("switch S{i}, no S{i} feed l{i}, lamp L{i} l{i} gnd"))
        .join(", ");
    let wide = circuit(&format!("resistor R plus feed ohms=120, {lamps}"));
    script(&wide, &prove(&wide, "L0 & L1"));
    assert_eq!(prove(&wide, "L0 & !S0").verdict(), Holds);
    assert_eq!(Prover::new(&wide).run().unwrap().verdict(), Holds);
    let proof = prove(&wide, "L0 & L1 & L2");
    let Some(Obstacle::Approximation(parts)) = proof.decision().obstacle() else {
        panic!("{proof:?}");
    };
    assert_eq!(
        (proof.verdict(), &*names(&wide, parts.iter().copied())),
        (Undecided, "L0 L1 L2")
    );

    // Only a doubler gives K enough, though a diode always joins it to the supply.
    let doubler = circuit(&format!(
        "switch UP, co UP y plus gnd, capacitor C x y farads=10m, diode D plus x, \
         relay K x gnd volts=48, resistor R x feed ohms=100k, {lamps}"
    ));
    assert_eq!(prove(&doubler, "K").verdict(), Fails);

    let two_supplies = circuit(&format!(
        "supply AUX aux gnd, resistor R plus feed ohms=120, no S0 aux feed, {lamps}"
    ));
    let refusal = Prover::new(&two_supplies).run().unwrap_err();
    assert!(
        matches!(&refusal, ProveError::Untranslatable { part, .. } if part == "L0"),
        "{refusal}"
    );
    assert_eq!(prove(&two_supplies, "L0").verdict(), Fails);
}
