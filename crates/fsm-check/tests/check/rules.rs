//! Models that break a rule on which proofs rest, or lack a row. None of them may get a "holds".

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU8, Ordering};

use fsm_check::markov::Error;
use fsm_check::{Checker, Limit, Outcome, Pack, Symmetry};
use fsm_core::{Automaton, Sink, automaton};

use crate::graph::rule;

/// Steps a list in place, so that it can reject after it has changed it or emitted.
struct InPlace(Vec<u8>, fn(&mut Vec<u8>, usize, &mut dyn FnMut()) -> bool);

impl Automaton for InPlace {
    type State = Vec<u8>;
    type Event<'e> = usize;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> Vec<u8> {
        self.0.clone()
    }

    fn step(&self, list: &mut Vec<u8>, &at: &usize, out: &mut impl Sink<()>) -> Result<(), ()> {
        self.1(list, at, &mut || out.emit(()))
            .then_some(())
            .ok_or(())
    }
}

const DIRTY: Outcome = Outcome::NotDecided(Limit::DirtyRejection);

/// Takes a packet off the wire, and then lets the receiver reject it if it is 0.
fn wire(packets: &[u8]) -> InPlace {
    InPlace(packets.to_vec(), |wire, at, _| {
        at < wire.len() && wire.remove(at) != 0
    })
}

#[test]
fn a_rejection_that_changes_the_state_is_reported() {
    for events in [[0, 1], [1, 0]] {
        let checker = Checker::with_events(wire(&[0, 1]), events);
        let space = checker.explore();
        assert_eq!(
            (space.limit(), space.stop_reason()),
            (Some(Limit::DirtyRejection), None)
        );
        for verdict in [
            checker.always(|wire| wire != &[1]),
            checker.reachable(|wire| wire == &[1]),
            checker.no_deadlock(),
            checker.no_panic(),
            checker.no_rejection_where(|_, _| false),
            checker.every_step(|_, _, _, _| true),
            checker.eventually(|wire| wire.len() < 2),
            checker.leads_to(|_| false, |_| true),
            checker.always_each(2, |_, _| true),
            space.always(|_| true),
            space.no_deadlock(),
        ] {
            assert_eq!((verdict.outcome(), verdict.rejected()), (DIRTY, Some(&0)));
        }
    }
    let later = InPlace(vec![2], |list, _, _| {
        list[0] -= 1;
        list[0] > 0
    });
    assert_eq!(
        Checker::with_events(later, [7])
            .always(|_| true)
            .to_string(),
        "is not decided: the automaton rejected an event, but changed the state or emitted an \
         output: 7, after 1 step\n  0  start  [2]\n  1  7      [1]"
    );
}

#[test]
fn two_rejections_that_undo_each_other_are_reported() {
    let toggle = InPlace(vec![0], |list, _, _| {
        list[0] ^= 1;
        false
    });
    let verdict = Checker::with_events(toggle, [0, 1]).always(|list| list == &[0]);
    assert_eq!(verdict.outcome(), DIRTY);
}

#[test]
fn a_small_state_is_compared_after_each_of_many_rejections() {
    struct Sloppy(u8);
    impl Automaton for Sloppy {
        type State = bool;
        type Event<'e> = u8;
        type Output = ();
        type Rejection = ();

        fn initial(&self, _: &mut impl Sink<()>) -> bool {
            false
        }

        fn step(&self, on: &mut bool, &event: &u8, _: &mut impl Sink<()>) -> Result<(), ()> {
            *on |= event == self.0;
            Err(())
        }
    }
    for event in [0, 63, 64, 255] {
        let verdict = Checker::new(Sloppy(event)).always(|on| !on);
        assert_eq!(
            (verdict.outcome(), verdict.rejected()),
            (DIRTY, Some(&event))
        );
    }
}

#[test]
fn a_rejection_that_swaps_one_item_of_a_set_is_reported() {
    struct Swap(u8);
    impl Automaton for Swap {
        type State = Vec<BTreeSet<u8>>;
        type Event<'e> = usize;
        type Output = ();
        type Rejection = ();

        fn initial(&self, _: &mut impl Sink<()>) -> Self::State {
            vec![(0..30).map(|n| 2 * n).collect(); 2]
        }

        fn step(
            &self,
            sets: &mut Self::State,
            &at: &usize,
            _: &mut impl Sink<()>,
        ) -> Result<(), ()> {
            if sets[at].remove(&self.0) {
                sets[at].insert(self.0 + 1);
            }
            Err(())
        }
    }
    for (item, outcome) in [(0, DIRTY), (30, DIRTY), (58, DIRTY), (1, Outcome::Holds)] {
        for at in 0..2 {
            assert_eq!(
                Checker::with_events(Swap(item), [at])
                    .always(|_| true)
                    .outcome(),
                outcome
            );
        }
    }
}

#[test]
fn a_dirty_rejection_under_symmetry_names_the_real_event() {
    let count = InPlace(vec![1, 0], |list, who, _| {
        list[who] += 1;
        list[who] < 2
    });
    let symmetry = Symmetry::new(2, |list: &Vec<u8>, i| list[i], |list, i, j| list.swap(i, j));
    let verdict = Checker::with_events(count, [0, 1])
        .symmetry(symmetry)
        .no_deadlock();
    assert_eq!((verdict.outcome(), verdict.rejected()), (DIRTY, Some(&0)));
}

#[test]
fn a_dirty_rejection_gives_no_probability() {
    let lottery = Checker::with_weights(wire(&[0, 1]), [(0, 1), (1, 1)]);
    let choice = Checker::with_events(wire(&[0, 1]), [0, 1]);
    let done = |wire: &Vec<u8>| wire.len() < 2;
    for error in [
        lottery.until(done).chain().unwrap_err(),
        lottery.until(done).simulate(100).unwrap_err(),
        choice.until(done).decisions().unwrap_err(),
        choice.until(done).simulate(100).unwrap_err(),
    ] {
        assert!(matches!(
            error,
            Error::BrokenRule {
                rule: Limit::DirtyRejection,
                step: Some(0),
                ..
            }
        ));
        assert!(!error.is_limit());
    }
}

#[test]
fn a_rejection_that_emits_cannot_hide_an_output() {
    let noisy = InPlace(vec![], |_, _, emit| {
        emit();
        false
    });
    let checker = Checker::with_events(noisy, [3]);
    let silent = fsm_check::Ltl::parse("G !emits").unwrap();
    for verdict in [
        checker.every_step(|_, _, outputs, _| outputs.is_empty()),
        checker.satisfies(&silent.step_atom("emits", |_, _, outputs: &[_], _| !outputs.is_empty())),
    ] {
        assert_eq!((verdict.outcome(), verdict.rejected()), (DIRTY, Some(&3)));
    }
}

#[test]
fn memory_outside_the_state_is_noticed() {
    let calls = AtomicU8::new(0);
    let third_time = rule(0u8, move |_, _: &char| {
        Some(u8::from(calls.fetch_add(1, Ordering::Relaxed) == 2))
    });
    let verdict = Checker::with_events(third_time, ['a']).always(|&state| state == 0);
    assert_eq!(
        verdict.outcome(),
        Outcome::NotDecided(Limit::Nondeterminism)
    );
}

#[test]
fn an_equality_that_leaves_a_field_out_hides_no_step() {
    #[derive(Clone, Debug, Pack)]
    struct Session {
        tries: u8,
    }
    impl PartialEq for Session {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }
    let retry = rule(vec![Some(Session { tries: 0 })], |all, _: &char| {
        Some(vec![
            all[0].as_ref().map(|s| Session { tries: s.tries + 1 }),
        ])
    });
    let checker = Checker::with_events(retry, ['a']);
    let verdict = checker.always(|all| all[0].as_ref().is_some_and(|s| s.tries < 3));
    assert_eq!(verdict.assert_fails().trace().unwrap().len(), 3);
}

automaton! {
    struct Client { forgetful: bool }
    #[derive(Clone, Debug, PartialEq, Pack)]
    states State { Idle, Waiting, final Done, final Failed }
    #[derive(Clone, Debug, PartialEq)]
    events Event { Send, Reply, Fault }
    table {
        Idle + Send => Waiting;
        Waiting + Reply => Done;
        Waiting + Fault [!self.forgetful] => Failed;
    }
}

fn client(forgetful: bool) -> Checker<'static, Client> {
    Checker::with_choices(Client { forgetful }, |_, state, choices| match state {
        State::Idle => choices.event(Event::Send),
        _ => choices.lottery([(Event::Reply, 1), (Event::Fault, 99)]),
    })
}

#[test]
fn a_forgotten_row_is_found() {
    assert_eq!(
        client(true).no_rejection().to_string(),
        "fails: after 1 step, Fault is rejected\n  0  start  Idle\n  1  Send   Waiting"
    );
    client(true)
        .no_rejection_where(|state, event| *state == State::Waiting && *event == Event::Reply)
        .assert_holds();
    client(false).no_rejection().assert_holds();
    let in_final_states = client(false).no_rejection_where(|_, _| true);
    assert_eq!(in_final_states.rejected(), Some(&Event::Reply));
}

#[test]
fn a_chain_tells_of_the_events_that_it_left_out_or_refuses_them() {
    let (forgetful, whole) = (client(true), client(false));
    let done = |state: &State| *state == State::Done;
    assert_eq!(
        forgetful.until(done).chain().unwrap().first_rejection(),
        Some(1)
    );
    assert_eq!(
        forgetful.until(done).decisions().unwrap().first_rejection(),
        Some(1)
    );
    assert!(forgetful.until(done).simulate(100).unwrap().rejections() > 90);
    let strict = || forgetful.until(done).refuse_rejections();
    for error in [
        strict().chain().unwrap_err(),
        strict().simulate(100).unwrap_err(),
    ] {
        assert!(matches!(error, Error::Rejection { step: 1, .. }));
    }

    let strict = || whole.until(done).refuse_rejections();
    assert!(
        strict()
            .chain()
            .unwrap()
            .probability()
            .unwrap()
            .contains(0.01)
    );
    assert_eq!(strict().simulate(100).unwrap().rejections(), 0);
}

#[cfg(debug_assertions)]
#[test]
fn the_advised_profile_lets_no_panic_see_an_overflow() {
    let manual = include_str!("../../../../docs/checker.md");
    assert!(manual.contains("[profile.release]\noverflow-checks = true"));
    let verdict =
        Checker::with_events(rule(0u8, |&credit, _: &char| Some(credit - 1)), ['a']).no_panic();
    assert_eq!(
        verdict.panic(),
        Some((&'a', "attempt to subtract with overflow"))
    );
}
