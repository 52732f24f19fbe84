use std::sync::atomic::AtomicBool;

use fsm_check::ltl::Property;
use fsm_check::{Checker, Limit, Ltl, Outcome};
use proptest::prelude::*;

use crate::crowd::{Crowd, Declared, Move, State, declared, fairness, small_crowd};
use crate::evidence::assert_real;
use crate::graph::{graph, rule, spelt};
use crate::seeded;

/// The atom `s2` is true in the state 2, and `a` of a step by the event `a`.
fn property(text: &str) -> Property<'static, u8, char, ()> {
    let start = Property::new(Ltl::parse(text).unwrap());
    let states = (0..5).fold(start, |all, n| {
        all.atom(&format!("s{n}"), move |&state| state == n)
    });
    ('a'..='c').fold(states, |all, c| {
        all.step_atom(&c.to_string(), move |_, &event, _, _| event == c)
    })
}

fn first_line(verdict: impl ToString) -> String {
    verdict.to_string().lines().next().unwrap().to_owned()
}

#[test]
fn a_safety_formula_gets_a_shortest_trace() {
    let ring = graph("0a1 1a2 2a3 3a0 0b2 2c4 4c4");
    for (text, events) in [
        ("G !s3", "ba"),
        ("G !c", "bc"),
        ("G (b -> X X s3)", "bc"),
        ("!s2 W s1", "b"),
        ("G (s4 -> X false)", "bc"),
    ] {
        assert_eq!(
            spelt(ring.satisfies(&property(text)).trace()),
            [events, ""],
            "{text}"
        );
    }
}

#[test]
fn a_run_that_ends_repeats_its_last_state_with_no_step() {
    let line = graph("0a1 1b2");
    line.satisfies(&property("F G (s2 & !a & !b) & X X X X s2"))
        .assert_holds();
    for text in ["G F b", "X X X X !s2"] {
        let verdict = line.satisfies(&property(text));
        assert_eq!(
            first_line(&verdict),
            "fails: a run ends after 2 steps, and its last state repeats for ever"
        );
    }
}

#[test]
fn a_premise_that_never_comes_is_named() {
    let ring = graph("0a1 1b0");
    let said = |text| ring.satisfies(&property(text)).assert_holds().to_string();
    assert!(!said("G (s1 -> F s0) & (G F a -> G F b)").contains("premise"));
    assert!(
        said("G (s1 -> F s0) & G (s3 -> F s4)").contains("vacuously: the premise `s3` never comes")
    );
    assert!(said("F G s0 -> G F c").contains("the premise `F G s0`"));
    assert!(said("G (s1 -> X (b -> c))").contains("the premise `b`"));
    assert_eq!(
        said("G (s3 -> a) & G (s3 -> b)").matches("premise").count(),
        1
    );

    let each = ring.satisfies_each(4, |who| {
        property(["G (s0 -> F s1)", "G (s3 -> F s1)"][who / 2])
    });
    let [note] = each.assert_holds().notes() else {
        panic!("{each}")
    };
    assert!(
        note.starts_with("for participant 2, it holds vacuously"),
        "{note}"
    );
}

#[test]
fn a_shallow_fault_is_found_in_an_endless_space_and_nothing_is_proved_there() {
    let counter = || Checker::with_events(rule(0_u32, |&n, &by: &u32| Some(n + by)), [0, 1]);
    let formula = |text| {
        Ltl::parse(text)
            .unwrap()
            .atom("ten", |&n: &u32| n == 10)
            .atom("far", |&n: &u32| n == 40_000)
    };
    assert_eq!(
        counter()
            .satisfies(&formula("G !ten"))
            .trace()
            .unwrap()
            .len(),
        10
    );
    assert_eq!(
        counter()
            .satisfies(&formula("F ten"))
            .trace()
            .unwrap()
            .cycle()
            .len(),
        1
    );
    assert_eq!(
        counter()
            .max_states(50_000)
            .satisfies(&formula("G !far"))
            .trace()
            .unwrap()
            .len(),
        40_000
    );

    let (true_one, cancelled) = (formula("G (ten -> !far)"), AtomicBool::new(true));
    for (checker, limit) in [
        (counter().max_states(50_000), Limit::States),
        (counter().max_memory(1 << 20), Limit::Memory),
    ] {
        assert_eq!(
            checker.satisfies(&true_one).outcome(),
            Outcome::NotDecided(limit)
        );
    }
    assert_eq!(
        counter()
            .cancel_on(&cancelled)
            .satisfies(&true_one)
            .outcome(),
        Outcome::NotDecided(Limit::Cancelled)
    );
}

#[test]
fn symmetry_refuses_atoms_that_it_cannot_judge() {
    let crowd = Crowd {
        size: 3,
        locals: 3,
        shared: 1,
        density: 8,
        leader: false,
        token: true,
        pairs: true,
        starts: 1,
        seed: 1,
    };
    let checker = crowd.checker(
        &[],
        Some(Declared {
            owner: true,
            blind: 0,
        }),
    );
    let never = || Ltl::parse("G !p").unwrap();
    for (property, message) in [
        (
            never().atom("p", |s: &State| s.holder == Some(1)),
            "singles out a participant",
        ),
        (
            never().atom("p", |s: &State| s.locals == [1, 2, 0]),
            "singles out a participant",
        ),
        (
            never().step_atom("p", |_, event: &Move, _, _| event.kind == 0),
            "looks at steps",
        ),
    ] {
        let verdict = checker.satisfies(&property);
        assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Formula));
        assert!(verdict.to_string().contains(message), "{verdict}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn symmetry_changes_no_verdict(crowd in small_crowd(), fairness in fairness(), declared in declared()) {
        let [plain, reduced] = [None, Some(declared)].map(|declared| crowd.checker(&fairness, declared));
        let cause = |s: &State, who: usize| s.locals[who] == 1;
        let goal = |s: &State, who: usize| s.locals[who] == 0 || crowd.property(s, 1, 2);
        let about = |text, who: usize| {
            let formula = Ltl::parse(text).unwrap();
            formula.atom("p", move |s: &State| cause(s, who)).atom("q", move |s: &State| goal(s, who))
        };
        let responds = reduced.satisfies_each(crowd.size, |who| about("G (p -> F q)", who));
        prop_assert_eq!(responds.outcome(), plain.leads_to_each(crowd.size, cause, goal).outcome());
        for text in ["G F p -> G F q", "F G !p | G (p -> X X q)", "G (p -> X q)"] {
            let [plain, reduced] = [&plain, &reduced].map(|checker| checker.satisfies_each(crowd.size, |who| about(text, who)));
            prop_assert_eq!((plain.outcome(), plain.participant()), (reduced.outcome(), reduced.participant()));
            reduced.trace().inspect(|trace| assert_real(&crowd, trace));
        }
    }
}
