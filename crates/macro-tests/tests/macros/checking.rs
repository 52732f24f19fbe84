//! The checker on statecharts.

use machines::automaton;
use prover::{Checker, Enumerate, Pack};

automaton! {
    struct Blinker;
    #[derive(Clone, Debug, PartialEq, Pack)]
    states Lamp { On, Off, #[unreached] Blown }
    events Never {}
    table { On + after 1s => Off; Off + after 1s => On; }
}

automaton! {
    struct Beacon { retries: bool }
    #[derive(Clone, Debug, PartialEq, Pack)]
    states State { Booting, Dark, Passing, Signalling contains { history Last, Blinking holds Blinker, Stuck } }
    #[derive(Clone, Debug, PartialEq, Enumerate)]
    events Event { Jam, Poke }
    type Output = u8;
    table {
        Booting => Dark;
        Dark + after 5s => Passing;
        Passing => Last;
        Blinking + Jam => Stuck;
        Stuck + Poke [self.retries] / raise Poke => stay;
        Signalling + after 1min => Dark;
    }
}

const BEACON: Beacon = Beacon { retries: false };

#[test]
fn timers_expire_unasked_in_sub_machines_too() {
    assert_eq!(Event::values(), [Event::Jam, Event::Poke]);
    let verdict =
        Checker::with_events(BEACON, []).reachable(|state| state.inner() == Some(&Lamp::Off));
    let events: Vec<&Event> = verdict.trace().unwrap().events().into_iter().collect();
    assert_eq!(events, [&Event::DarkTimeout, &Event::BlinkingTimeout(0)]);
}

#[test]
fn a_timer_of_weight_zero_never_expires() {
    let checker = |weight| Checker::with_weights(BEACON, [(Event::DarkTimeout, weight)]);
    checker(0).always(State::is_dark).assert_holds();
    checker(1).always(State::is_dark).assert_fails();
}

#[test]
fn an_endless_chain_is_found_with_the_run_that_leads_to_it() {
    Checker::new(BEACON).no_panic().assert_holds();
    let verdict = Checker::new(Beacon { retries: true }).no_panic();
    assert!(verdict.trace().unwrap().last().is_stuck());
    assert!(verdict.to_string().contains("endless chain"), "{verdict}");
}

#[test]
fn coverage_counts_what_a_step_passes_through_and_looks_into_sub_machines() {
    let coverage = Checker::new(BEACON).coverage();
    assert_eq!(coverage.unreached_states(), ["Blinking.Blown"]);
    assert_eq!(
        coverage.unfired_rows(),
        ["Stuck: Poke [retries] / raise Poke"]
    );
}
