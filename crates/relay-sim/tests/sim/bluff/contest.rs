use relay_sim::bluff::{Human, Machine, Match};

use super::half_foil;

/// `deviation` is that of one round. Four standard errors are allowed.
#[track_caller]
fn assert_gain(machine: &Machine, human: Human, rounds: u64, mean: f64, deviation: f64) {
    let score = Match::new(machine)
        .human(human)
        .seed(2)
        .play(rounds)
        .unwrap();
    let gain = score.lead() as f64 / rounds as f64;
    assert!(
        (gain - mean).abs() < 4.0 * deviation / (rounds as f64).sqrt(),
        "{gain}, not {mean}"
    );
}

fn the_machine_gains_a_third_against_any_human(rounds: u64) {
    for (human, deviation) in [
        (Human::believing(), 0.943),
        (Human::doubting(), 1.7),
        (Human::optimal(), 1.491),
    ] {
        assert_gain(&Machine::original(), human, rounds, 1.0 / 3.0, deviation);
    }
}

fn half_a_disc_of_foil_gains_a_half_or_a_quarter(rounds: u64) {
    assert_gain(&half_foil(), Human::believing(), rounds, 0.5, 0.867);
    assert_gain(&half_foil(), Human::doubting(), rounds, 0.25, 1.786);
}

fn the_hardened_machine_gains_a_third(rounds: u64) {
    assert_gain(
        &Machine::hardened(),
        Human::believing(),
        rounds,
        1.0 / 3.0,
        0.943,
    );
    assert_gain(
        &Machine::hardened(),
        Human::doubting(),
        rounds,
        1.0 / 3.0,
        1.7,
    );
}

#[test]
fn short_matches_end_near_the_value_of_the_game() {
    the_machine_gains_a_third_against_any_human(5_000);
    half_a_disc_of_foil_gains_a_half_or_a_quarter(5_000);
    the_hardened_machine_gains_a_third(1_000);
}

mod large {
    #[test]
    #[ignore = "over a million rounds"]
    fn long_matches_end_near_the_value_of_the_game() {
        super::the_machine_gains_a_third_against_any_human(200_000);
        super::half_a_disc_of_foil_gains_a_half_or_a_quarter(200_000);
        super::the_hardened_machine_gains_a_third(30_000);
    }
}

#[test]
fn a_seed_fixes_the_match() {
    let machine = Machine::original();
    let play = |seed| {
        let score = Match::new(&machine).seed(seed).play(2000).unwrap();
        (score.machine(), score.human())
    };
    assert_eq!(play(1), (1841, 1039));
    assert_ne!(play(2), play(1));
}

#[test]
fn a_match_that_is_too_long_is_refused_at_once() {
    let refusal = Match::new(&Machine::original()).play(Match::MAX_ROUNDS + 1);
    assert!(refusal.unwrap_err().to_string().contains("100 million"));
}

#[test]
fn a_chance_is_from_0_to_1() {
    for chance in [-0.1, 1.1, f64::NAN] {
        assert!(Human::believing_with(chance).is_err());
    }
    assert_eq!(Human::believing_with(1.0).unwrap(), Human::believing());
}
