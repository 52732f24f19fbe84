//! What lies outside the audit: hands of any speed, many rounds in a row, and a timed Choose.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use relay_sim::bluff::{Answer, Button, Colour, Machine, Table};

/// Hits the buttons at random, down to a millisecond apart. Gives the number of claims that were
/// cleared, and of those that were not paid for by the rules.
fn mash(machine: &Machine) -> (u32, u32) {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    let mut table = Table::new(machine);
    let red_drawn = machine.circuit().part("L3").unwrap();
    let (mut rounds, mut wrong) = (0, 0);
    let mut start = table.panel().score();
    let mut standing = None;
    for _ in 0..100_000 {
        let button = [
            Button::Choose,
            Button::Believe,
            Button::Shutter,
            Button::Reset,
        ][random.random_range(0..4)];
        if table.is_held(button) {
            table.release(button).unwrap();
        } else {
            table.press(button).unwrap();
        }
        let longest = [0, 3, 12, 12, 40, 40, 2000][random.random_range(0..7)];
        let end =
            table.simulation().now() + Duration::from_millis(random.random_range(0..=longest));
        while let Some(left) = end
            .checked_sub(table.simulation().now())
            .filter(|left| !left.is_zero())
        {
            let due = table
                .simulation()
                .next_due()
                .map(|due| due - table.simulation().now());
            table.wait(due.map_or(left, |due| due.min(left))).unwrap();
            let panel = table.panel();
            match (panel.claim(), standing) {
                (Some(claim), _) => standing = Some((claim, table.simulation().is_on(red_drawn))),
                (None, Some(deal)) => {
                    let points = panel.score().since(start);
                    let lawful: &[_] = match deal {
                        (Colour::Green, _) => &[(0, 1)],
                        (Colour::Red, true) => &[(1, 0), (2, 0)],
                        (Colour::Red, false) => &[(1, 0), (0, 2)],
                    };
                    rounds += 1;
                    wrong += u32::from(!lawful.contains(&(points.machine(), points.human())));
                    (start, standing) = (panel.score(), None);
                }
                (None, None) => {}
            }
        }
    }
    (rounds, wrong)
}

#[test]
fn every_claim_is_paid_by_the_rules_however_the_buttons_are_hit() {
    let (rounds, wrong) = mash(&Machine::hardened());
    assert!(rounds > 1000, "only {rounds} rounds");
    assert_eq!(wrong, 0);
    assert!(mash(&Machine::original()).1 > 100);
}

const HAND: Duration = Duration::from_millis(20);

#[test]
fn a_hand_accurate_to_20_ms_owns_the_original_disc() {
    let hand = Machine::original().hand_timing(&[HAND]).unwrap()[0];
    assert!(hand.gain() < 0.01, "{hand:?}");
    assert!(
        hand.foil_chance().0 < 0.001 && hand.foil_chance().1 > 0.999,
        "{hand:?}"
    );
}

#[test]
fn it_gains_nothing_measurable_on_the_hardened_one() {
    let hands = Machine::hardened().hand_timing(&[HAND, HAND / 20]).unwrap();
    // A twentieth of the standard error of a match of 200,000 rounds.
    let near = |found: f64, fair: f64| (found - fair).abs() < 0.0001;
    let ((least_red, most_red), (least_foil, most_foil)) =
        (hands[0].red_chance(), hands[0].foil_chance());
    assert!(near(hands[0].gain(), 1.0 / 3.0), "{hands:?}");
    assert!(near(least_red, 0.5) && near(most_red, 0.5), "{hands:?}");
    assert!(
        near(least_foil, 1.0 / 3.0) && near(most_foil, 1.0 / 3.0),
        "{hands:?}"
    );
    assert!(
        hands[1].gain() < 0.0,
        "a hand accurate to 1 ms does gain: {hands:?}"
    );
}

#[test]
fn the_computed_gain_of_a_hand_is_what_playing_with_it_gives() {
    let machine = Machine::original();
    let accuracy = Duration::from_millis(200);
    let hand = machine.hand_timing(&[accuracy]).unwrap()[0];
    let mut random = Pcg64Mcg::seed_from_u64(4);
    let (mut leads, mut rounds) = ([0; 2], 0);
    for _ in 0..20_000 {
        let error = (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let hold = hand.aim().as_secs_f64() + error * accuracy.as_secs_f64();
        let mut table = Table::new(&machine);
        let Ok(claim) = table.choose_for(Duration::from_secs_f64(hold.max(0.0))) else {
            continue;
        };
        let sceptic = if claim == Colour::Red {
            Answer::Doubt
        } else {
            Answer::Believe
        };
        for (lead, answer) in leads.iter_mut().zip([Answer::Believe, sceptic]) {
            *lead += table.clone().answer(answer).unwrap().lead();
        }
        rounds += 1;
    }
    let played = leads[0].min(leads[1]) as f64 / f64::from(rounds);
    assert!(
        (played - hand.gain()).abs() < 0.03,
        "{played} against {hand:?}"
    );
    assert!(hand.gain() < 0.2, "{hand:?}");
}
