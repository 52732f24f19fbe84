//! The code lock that `docs/tutorial.md` builds. A test holds the tutorial to this file.

#![allow(missing_docs, clippy::print_stdout)]

use fsm_core::journal::TextJournal;
use fsm_core::{Runner, automaton};

automaton! {
    /// A door with a keypad. Too many wrong codes in a row block it.
    ///
    #[cfg_attr(doc, doc = include_str!("lock.svg"))]
    #[derive(Debug)]
    pub struct Lock { code: u16, tries: u8 }

    #[derive(Clone, Debug, PartialEq)]
    #[cfg_attr(test, derive(fsm_check::Pack))]
    pub states State {
        Locked { wrong: u8 },
        Unlocked contains { Shut, Open },
        Blocked,
    }

    #[derive(Clone, Debug)]
    pub events Event { Enter(u16), Pull, Push, Timeout }

    #[derive(Clone, Debug, PartialEq)]
    pub outputs Output { DrawBolt, ThrowBolt, Siren }

    table {
        start => Locked { wrong: 0 };

        Locked           + Enter(code) [code == self.code]      => Unlocked;
        Locked { wrong } + Enter [wrong + 1 < self.tries]       => Locked { wrong: wrong + 1 };
        Locked           + Enter / Siren                        => Blocked;
        Shut             + Pull                                 => Open;
        Open             + Push                                 => Shut;
        Shut | Blocked   + Timeout                              => Locked { wrong: 0 };
        _                + Timeout                              => ignore;

        entry Unlocked / DrawBolt;
        exit Unlocked / ThrowBolt;
    }
}

const LOCK: Lock = Lock {
    code: 1984,
    tries: 3,
};

fn main() -> std::io::Result<()> {
    let journal = TextJournal::new(std::io::stdout());
    let mut lock = Runner::new(LOCK, &mut ()).with_observer(journal);
    for event in [
        Event::Enter(1111),
        Event::Pull,
        Event::Enter(1984),
        Event::Timeout,
    ] {
        // The journal records a rejected event, and the run goes on.
        let _ = lock.step(&event, &mut |output: Output| {
            println!("   (do: {output:?})")
        });
    }
    lock.into_observer().finish()?;
    Ok(())
}

#[test]
fn the_diagram_is_fresh() {
    use fsm_core::Describe;
    fsm_draw::Diagram::states(&Lock::GRAPH).assert_fresh("examples/lock/lock.svg");
}

#[test]
fn the_bolt_is_never_thrown_on_an_open_door() {
    use fsm_core::sampling::Runs;
    use proptest::prelude::*;

    let events = prop::sample::select(&[
        Event::Enter(1984),
        Event::Enter(0),
        Event::Pull,
        Event::Push,
        Event::Timeout,
    ]);
    let config = ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    };
    proptest!(config, |(run in Runs::new(LOCK, events))| {
        for (before, _event, outputs, _after) in run.steps() {
            prop_assert!(!(*before == State::Open && outputs.contains(&Output::ThrowBolt)));
        }
    });
}

#[test]
fn every_run_is_safe_and_no_row_is_missing() {
    use Event::*;
    let events = [Enter(1984), Enter(0), Pull, Push, Timeout];
    let checker = fsm_check::Checker::with_events(LOCK, events);
    checker
        .every_step(|before, _event, outputs, _after| {
            !(*before == State::Open && outputs.contains(&Output::ThrowBolt))
        })
        .assert_holds();
    checker
        .no_rejection_where(|state, event| match event {
            Timeout => true,
            Enter(_) => matches!(state, State::Locked { .. }),
            Pull => *state == State::Shut,
            Push => *state == State::Open,
        })
        .assert_holds();
}

#[test]
fn the_tutorial_shows_this_code() {
    let squeeze = |code: &str| code.split_whitespace().collect::<String>();
    let source = squeeze(&include_str!("main.rs").replace("examples/lock/", "src/"));
    let tutorial = std::fs::read_to_string("../../docs/tutorial.md").unwrap();
    let blocks: Vec<&str> = tutorial
        .split("```rust")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert_eq!(blocks.len(), 5);
    blocks.iter().for_each(|block| {
        assert!(
            source.contains(&squeeze(block)),
            "the tutorial is stale:{block}"
        )
    });
}
