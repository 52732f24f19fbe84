//! Random automata, against the oracle.

use fsm_check::{Limit, Outcome, Trace, Verdict};
use fsm_core::Automaton;
use proptest::prelude::*;

use crate::crowd::{Crowd, Declared, Move, State, declared, fairness, small_crowd};
use crate::evidence::{assert_escapes, assert_real};
use crate::oracle::{Oracle, Test, accepted};
use crate::{on_any_threads, seeded};

fn length(verdict: &Verdict<State, Move>) -> Option<usize> {
    verdict.trace().map(Trace::len)
}

fn outcome(holds: bool) -> Outcome {
    if holds {
        Outcome::Holds
    } else {
        Outcome::Fails
    }
}

/// Safety, reachability and deadlock, by a search each and from one state space.
fn compare_searches(crowd: &Crowd, oracle: &Oracle, declared: Option<Declared>, bad: Test) {
    let checker = crowd.checker(&[], declared);
    let ask = || {
        [
            checker.always(|s| !bad(s)),
            checker.reachable(bad),
            checker.no_deadlock(),
        ]
    };
    let wide = oracle.states.len() > 1_000;
    let [always, reachable, deadlock] = if wide { on_any_threads(ask) } else { ask() };
    let nearest = oracle.nearest(|id| bad(&oracle.states[id]));
    assert_eq!(
        (always.outcome(), length(&always)),
        (outcome(nearest.is_none()), nearest)
    );
    assert_eq!(
        (reachable.outcome(), length(&reachable)),
        (outcome(nearest.is_some()), nearest)
    );
    let stuck = |state: &State| accepted(crowd, state).is_empty() && !crowd.is_final(state);
    let nearest = oracle.nearest(|id| stuck(&oracle.states[id]));
    assert_eq!(
        (deadlock.outcome(), length(&deadlock)),
        (outcome(nearest.is_none()), nearest)
    );
    for (verdict, test) in [(&always, bad), (&reachable, bad), (&deadlock, &stuck)] {
        if let Some(trace) = verdict.trace() {
            assert_real(crowd, trace);
            assert!(test(trace.last()));
        }
    }

    let space = checker.explore();
    let again = [
        space.always(|s| !bad(s)),
        space.reachable(bad),
        space.no_deadlock(),
    ];
    for (first, again) in [always, reachable, deadlock].iter().zip(again) {
        assert_eq!(
            (first.outcome(), first.trace()),
            (again.outcome(), again.trace())
        );
    }
    match declared {
        None => {
            assert_eq!(space.states().collect::<Vec<_>>(), oracle.states);
            let moves: Vec<_> = (0..space.len()).map(|id| space.moves(id)).collect();
            assert_eq!(moves, oracle.edges);
        }
        Some(Declared { blind: 0, .. }) => {
            let orbit = |state: &State| {
                let mut views: Vec<_> = (0..crowd.size).map(|who| crowd.view(state, who)).collect();
                views.sort_unstable();
                (views, state.shared)
            };
            let orbits: std::collections::HashSet<_> = oracle.states.iter().map(orbit).collect();
            assert_eq!(space.len(), orbits.len());
            assert!(oracle.states.iter().all(|s| space.index_of(s).is_some()));
        }
        Some(_) => {}
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn searches_agree_with_brute_force(crowd in small_crowd(), declared in declared(), eighths in 0..3u64) {
        let oracle = Oracle::new(&crowd);
        for declared in [None, Some(declared)] {
            compare_searches(&crowd, &oracle, declared, &|s| crowd.property(s, 1, eighths));
        }
        crowd.checker(&[], Some(declared)).check_symmetry(|s| crowd.property(s, 1, 4)).assert_holds();
    }

    #[test]
    fn steps_agree_with_brute_force(crowd in small_crowd(), declared in declared(), eighths in 0..5u64) {
        let oracle = Oracle::new(&crowd);
        let bad = |before: &State, event: &Move, after: &State| {
            event.kind != 1 && crowd.property(before, 1, 4) && crowd.property(after, 2, eighths)
        };
        let has_bad = |id: usize| {
            oracle.edges[id].iter().any(|(event, to)| bad(&oracle.states[id], event, &oracle.states[*to]))
        };
        let shortest = oracle.nearest(has_bad).map(|steps| steps + 1);
        for declared in [None, Some(declared)] {
            let checker = crowd.checker(&[], declared);
            let verdict = checker.every_step(|before, event, _, after| !bad(before, event, after));
            prop_assert_eq!((verdict.outcome(), length(&verdict)), (outcome(shortest.is_none()), shortest));
            if let Some(trace) = verdict.trace() {
                assert_real(&crowd, trace);
                let (last, earlier) = trace.steps().split_last().unwrap();
                let before = earlier.last().map_or(trace.start(), |step| step.state());
                prop_assert!(bad(before, last.event(), last.state()));
            }
        }
    }

    #[test]
    fn liveness_agrees_with_brute_force(
        crowd in small_crowd(), fairness in fairness(), declared in declared(), eighths in 0..5u64, from_start: bool,
    ) {
        let goal: Test = &|s| crowd.property(s, 1, eighths);
        let cause: Test = &|s| crowd.property(s, 2, 3);
        let cause = (!from_start).then_some(cause);
        let stem = Oracle::new(&crowd).escape(&fairness, cause, goal);
        for declared in [None, Some(declared)] {
            let checker = crowd.checker(&fairness, declared);
            let verdicts = match cause {
                Some(cause) => [checker.leads_to(cause, goal), checker.explore().leads_to(cause, goal)],
                None => [checker.eventually(goal), checker.explore().eventually(goal)],
            };
            for verdict in verdicts {
                prop_assert_eq!(verdict.outcome(), outcome(stem.is_none()));
                prop_assert_eq!(verdict.trace().map(|trace| trace.stem().len()), stem);
                if let Some(trace) = verdict.trace() {
                    assert_escapes(&crowd, &fairness, (cause, goal), trace);
                }
            }
        }
    }

    #[test]
    fn questions_for_each_participant_agree_with_brute_force(
        crowd in small_crowd(), fairness in fairness(), declared in declared(), eighths in 1..6u64,
    ) {
        let (n, oracle) = (crowd.size, Oracle::new(&crowd));
        let goal = |s: &State, who| crowd.dice(&[3, crowd.view(s, who), s.shared.into()])(8) < eighths;
        let cause = |s: &State, who: usize| s.locals[who] == 0;
        let nearest = |who, wanted| oracle.nearest(|id| goal(&oracle.states[id], who) == wanted);
        let expected = [
            (0..n).find(|&who| nearest(who, false).is_some()),
            (0..n).find(|&who| nearest(who, true).is_none()),
            (0..n).find(|&who| oracle.escape(&fairness, None, &|s| goal(s, who)).is_some()),
            (0..n).find(|&who| oracle.escape(&fairness, Some(&|s| cause(s, who)), &|s| goal(s, who)).is_some()),
        ];
        for declared in [None, Some(declared)] {
            let checker = crowd.checker(&fairness, declared);
            let verdicts = [
                checker.always_each(n, goal),
                checker.reachable_each(n, goal),
                checker.eventually_each(n, goal),
                checker.leads_to_each(n, cause, goal),
            ];
            for (verdict, who) in verdicts.iter().zip(expected) {
                prop_assert_eq!(verdict.outcome(), outcome(who.is_none()));
                prop_assert_eq!(verdict.participant().filter(|_| verdict.fails()), who);
            }
            if let (Some(who), Some(trace)) = (expected[0], verdicts[0].trace()) {
                assert_real(&crowd, trace);
                prop_assert!(!goal(trace.last(), who) && Some(trace.len()) == nearest(who, false));
            }
            if let (Some(who), Some(trace)) = (expected[3], verdicts[3].trace()) {
                assert_escapes(&crowd, &fairness, (Some(&|s| cause(s, who)), &|s| goal(s, who)), trace);
            }
        }
    }

    #[test]
    fn a_limit_never_gives_a_wrong_verdict(crowd in small_crowd(), fairness in fairness(), declared in declared(), most in 0..12usize) {
        let goal: Test = &|s| crowd.property(s, 1, 2);
        let whole = crowd.checker(&fairness, Some(declared));
        let cut = crowd.checker(&fairness, Some(declared)).max_states(most);
        let ask = |c: &fsm_check::Checker<'_, &Crowd>| {
            [c.eventually(goal), c.always(|s| !goal(s)), c.reachable(goal), c.no_deadlock(), c.explore().no_deadlock()]
        };
        for (whole, cut) in ask(&whole).iter().zip(ask(&cut)) {
            prop_assert!(cut.states() <= most);
            let undecided = cut.outcome() == Outcome::NotDecided(Limit::States) && whole.states() > most;
            prop_assert!(undecided || cut.outcome() == whole.outcome());
        }
        if let Some(trace) = cut.eventually(goal).trace() {
            assert_escapes(&crowd, &fairness, (None, goal), trace);
        }
    }

    #[test]
    fn components_are_the_states_that_reach_each_other(crowd in small_crowd()) {
        let mut oracle = Oracle::new(&crowd);
        oracle.edges.iter_mut().for_each(|edges| edges.retain(|(event, _)| event.kind != 1));
        let components = crowd.checker(&[], None).explore().components(|_, event, _| event.kind != 1);
        let place = |id| components.iter().position(|c| c.contains(&id)).unwrap();
        let all = vec![true; oracle.states.len()];
        let reach: Vec<_> = (0..all.len()).map(|id| (place(id), oracle.reach(id, &all))).collect();
        for (a, (of_a, from_a)) in reach.iter().enumerate() {
            for (b, (of_b, from_b)) in reach.iter().enumerate().filter(|&(b, _)| a != b) {
                prop_assert_eq!(of_a == of_b, from_a[b] && from_b[a]);
                prop_assert!(!from_a[b] || of_b <= of_a);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    /// Wide enough that the threads share the queue, and that the index grows several times.
    #[test]
    fn wide_searches_are_the_same_on_any_threads(seed: u64, fairness in fairness(), owner: bool) {
        let crowd = Crowd {
            size: 3, locals: 6, shared: 40, density: 6, leader: false, token: true, pairs: false, starts: 2, seed,
        };
        let oracle = Oracle::new(&crowd);
        prop_assert!(oracle.states.len() > 20_000);
        let rare: Test = &|s| (1..5).all(|salt| crowd.property(s, salt, 1));
        for declared in [None, Some(Declared { owner, blind: 0 })] {
            compare_searches(&crowd, &oracle, declared, rare);
            let checker = || crowd.checker(&fairness, declared);
            let [live, states, memory] = on_any_threads(|| [
                checker().leads_to(|_| true, rare),
                checker().max_states(3_000).always(|_| true),
                checker().max_memory(200_000).explore().always(|_| true),
            ]);
            on_any_threads(|| {
                let checker = checker();
                let space = checker.explore();
                let edges: Vec<_> = (0..space.len()).flat_map(|id| space.successors(id)).collect();
                (space.states().collect::<Vec<_>>(), edges, space.trace_to(space.len() - 1))
            });
            assert_escapes(&crowd, &fairness, (Some(&|_| true), rare), live.trace().unwrap());
            prop_assert_eq!((states.outcome(), states.states()), (Outcome::NotDecided(Limit::States), 3_000));
            prop_assert_eq!(memory.outcome(), Outcome::NotDecided(Limit::Memory));
        }
    }
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn with_all_cases() {
        crate::in_full(&[
            super::searches_agree_with_brute_force,
            super::steps_agree_with_brute_force,
            super::liveness_agrees_with_brute_force,
            super::questions_for_each_participant_agree_with_brute_force,
            super::a_limit_never_gives_a_wrong_verdict,
            super::components_are_the_states_that_reach_each_other,
            super::wide_searches_are_the_same_on_any_threads,
        ]);
    }
}
