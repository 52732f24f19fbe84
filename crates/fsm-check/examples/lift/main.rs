//! A lift controller with a planted fault: find it, mend it, prove that each call is served, and
//! get the mean wait. `lift.svg` is the controller's diagram.

#![allow(missing_docs, clippy::print_stdout)]

mod controller;

use controller::{Event, FLOORS, Lift, Output, Rule, State};
use fsm_check::markov::Error;
use fsm_check::{Checker, Enumerate, Verdict};
use fsm_core::Automaton;

const TOP: usize = FLOORS - 1;

/// The odds of a tick, against 1 for a call from each floor.
const TICK: u64 = 20;

/// One environment serves the proofs, which read no weights, and the means, which need no fairness.
fn house(rule: Rule) -> Checker<'static, Lift> {
    let weigh = |event| (event, if event == Event::Tick { TICK } else { 1 });
    // Without fairness, a run could press a button for ever while the clock stands still.
    Checker::with_weights(Lift { rule }, Event::values().into_iter().map(weigh))
        .weakly_fair(|event| *event == Event::Tick)
}

fn each_call_is_served(rule: Rule) -> Verdict<State, Event> {
    house(rule).leads_to_each(
        FLOORS,
        |state, floor| state.lit()[floor],
        |state, floor| state.is_open_at(floor),
    )
}

/// The state just after a call to the lift that rests on the ground floor.
fn called_to(floor: usize) -> State {
    let lift = Lift { rule: Rule::Sweep };
    let mut state = lift.initial(&mut ());
    (lift.step(&mut state, &Event::Call(floor), &mut ())).expect("a call is always taken");
    state
}

/// A wait starts at the call. Calls are steps too, so a reward counts the ticks among them.
fn wait_at_the_top(rule: Rule) -> Result<f64, Error> {
    let house = house(rule).starts([called_to(TOP)]);
    let wait = house.until(|state| state.is_open_at(TOP));
    let ticks = wait.reward(|_, event| u64::from(*event == Event::Tick));
    Ok(ticks.chain()?.expected_reward()?.value())
}

/// The mean over all lit calls, in the long run: the ticks that calls wait, per call answered.
fn mean_wait(rule: Rule) -> Result<f64, Error> {
    let wait = house(rule)
        .long_run()
        .per(|state, event| *event == Event::Tick && state.is_arriving())
        .mean_reward(|state, event| u64::from(*event == Event::Tick) * waiting(state))?;
    Ok(wait.value())
}

fn waiting(state: &State) -> u64 {
    state.lit().into_iter().map(u64::from).sum()
}

pub(crate) fn main() -> Result<(), Error> {
    let faulty = each_call_is_served(Rule::DownFirst);
    println!("Down first: service {}\n", faulty.assert_fails());
    let mended = each_call_is_served(Rule::Sweep);
    println!("Sweeping: service {}", mended.assert_holds());

    let house = house(Rule::Sweep);
    // A lift that left its shaft would overflow `floor`, or its `max`.
    house.no_panic().assert_holds();
    house.coverage().assert_holds();
    let brakes_first = house.every_step(|before, _, outputs, _| {
        let arrives = matches!(before, State::Moving { .. }) && !outputs.is_empty();
        !arrives || outputs == [Output::Brake, Output::OpenDoors]
    });
    brakes_first.assert_holds();

    let (top, all) = (wait_at_the_top(Rule::Sweep)?, mean_wait(Rule::Sweep)?);
    println!("With the lift on the ground floor, the top waits {top:.4} ticks on average");
    println!("In the long run a call waits {all:.4} ticks on average");
    Ok(())
}

#[test]
fn the_faulty_lift_shuttles_below_the_floor_that_it_starves() {
    let verdict = each_call_is_served(Rule::DownFirst);
    assert_eq!(verdict.participant(), Some(2));
    let cycle = verdict.trace().unwrap().cycle();
    assert!(cycle.iter().all(|step| step.state().lit()[2]));
    let stops = |floor| cycle.iter().any(|step| step.state().is_open_at(floor));
    assert!(stops(0) && stops(1));
}

#[test]
fn the_wait_at_the_top_is_three_floors_and_the_stops_on_the_way() {
    // The chances that a tick comes before a call from one floor, and before one from either of two.
    let [one, two] = [1, 2].map(|floors| TICK as f64 / (TICK + floors) as f64);
    let passes_second = two * one + (one - two) * one * one;
    let by_hand = 3.0 + (1.0 - one) + (1.0 - passes_second);
    assert!((wait_at_the_top(Rule::Sweep).unwrap() - by_hand).abs() < 1e-9);
}

#[test]
fn the_mean_wait_is_that_of_a_long_plain_run() {
    use rand::{Rng, SeedableRng};
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let mut lift = fsm_core::Runner::new(Lift { rule: Rule::Sweep }, &mut ());
    let (mut waited, mut calls) = (0, 0);
    for _ in 0..1_000_000 {
        let before = waiting(lift.state());
        let event = match random.next_u64() % (FLOORS as u64 + TICK) {
            floor if floor < FLOORS as u64 => Event::Call(floor as usize),
            _ => Event::Tick,
        };
        lift.step(&event, &mut ()).unwrap();
        waited += u64::from(event == Event::Tick) * before;
        calls += waiting(lift.state()).saturating_sub(before);
    }
    let (mean, seen) = (
        mean_wait(Rule::Sweep).unwrap(),
        waited as f64 / calls as f64,
    );
    assert!((mean - seen).abs() < 0.02, "{mean} against {seen}");
    assert_eq!(format!("{mean:.2}"), "2.43");
}

#[cfg(feature = "draw")]
#[test]
fn the_diagram_is_fresh() {
    use fsm_core::Describe;
    fsm_draw::Diagram::states(&Lift::GRAPH).assert_fresh("examples/lift/lift.svg");
}
