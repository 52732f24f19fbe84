//! The macros never change what the user's Rust means.

#[allow(
    dead_code,
    reason = "the build script uses the other half of the generator"
)]
#[path = "../../generate/mod.rs"]
mod generate;

mod charts;
mod checking;
mod conditions;
mod derives;
mod fragments;
mod names;
mod scopes;
mod tables;

use machines::Automaton;

/// The state after `events`, all of which must be accepted, and the outputs of the whole run.
#[track_caller]
fn run<A: Automaton>(automaton: A, events: &[A::Event<'_>]) -> (A::State, Vec<A::Output>) {
    let mut outputs = Vec::new();
    let mut state = automaton.initial(&mut outputs);
    for (at, event) in events.iter().enumerate() {
        assert!(
            automaton.step(&mut state, event, &mut outputs).is_ok(),
            "event {at} was rejected"
        );
    }
    (state, outputs)
}
