//! On random systems, the numbered engine and each reduction agree with the plain way.

use std::cell::Cell;

use fsm_check::{Limit, Outcome};
use fsm_core::Runner;
use fsm_system::{Verdict, World};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::generated::{Built, Note, STATES, Spec};
use crate::plain_twin::{Plain, Search, search};

/// Runs `test` on `cases` systems, and gives how many of them it found telling.
fn count(cases: u32, is_symmetric: bool, test: impl Fn(&Spec) -> bool) -> u32 {
    let telling = Cell::new(0);
    let result = TestRunner::new(crate::seeded(cases)).run(&any::<u64>(), |seed| {
        let is_telling = test(&Spec::new(seed, is_symmetric));
        telling.set(telling.get() + u32::from(is_telling));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    telling.get()
}

fn has_the_plain_states(spec: &Spec, most: usize) -> bool {
    let built = spec.build();
    let checker = built.system.checker_assuming([]).max_states(20 * most);
    let plain = match search(spec, most) {
        Search::TooLarge => return false,
        Search::All(plain) => plain,
        Search::Halted => {
            assert!(checker.always(|_| true).fault().is_some());
            return false;
        }
    };
    let space = checker.explore();
    assert_eq!((space.limit(), space.len()), (None, plain.len()));
    let mut found = Vec::from_iter(space.states().map(|world| Plain::of(&world, spec, &built)));
    let mut expected = Vec::from_iter(plain.into_iter().map(Plain::shown));
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    found.len() > 10
}

type Goal = Box<dyn Fn(&World<Note>) -> bool + Sync>;

/// Goals that read different parts of a world, and treat the symmetric members alike.
fn goals(spec: &Spec, &Built { members, seen, .. }: &Built) -> Vec<Goal> {
    let (alike, last) = (spec.alike.max(1), members.at(members.len() - 1));
    let first = move || members.iter().take(alike);
    let mut goals: Vec<Goal> = vec![
        Box::new(|w| w.in_flight().count() >= 4),
        Box::new(move |w| first().any(|m| w.is_down(m)) && w[seen].contains(&0)),
        Box::new(move |w| first().all(|m| w.timers(m).count() > 0)),
        Box::new(move |w| first().any(|m| w[m].known == Some(m.id()))),
    ];
    for value in 0..3 {
        goals.push(Box::new(move |w| w[seen].iter().eq([&value])));
        goals.push(Box::new(move |w| {
            w[seen].len() == 2 && !w[seen].contains(&value)
        }));
    }
    for at in 1..STATES {
        goals.push(Box::new(move |w| first().any(|m| w[m].at == at)));
        if spec.alike < members.len() {
            goals.push(Box::new(move |w| {
                w[last].at == at && first().all(|m| w[m].at < 2)
            }));
        }
    }
    goals
}

fn assert_real(built: &Built, verdict: &Verdict<Note>, ends: impl Fn(&World<Note>) -> bool) {
    if let Some(trace) = verdict.trace() {
        let mut runner = Runner::new(&built.system, &mut ());
        assert_eq!(runner.state(), trace.start());
        runner.run(trace.events().cloned(), &mut ()).unwrap();
        assert!(runner.state() == trace.last() && ends(trace.last()));
    }
}

/// Gives the states with no reduction, with symmetry, and with both, if the search is complete.
fn reductions_keep_verdicts(spec: &Spec, most: usize) -> Option<[usize; 3]> {
    let built = spec.build();
    let system = &built.system;
    let (plain, symmetric) = (
        system.checker_assuming([]).max_states(most),
        system.checker(),
    );
    let (space, reduced) = (plain.explore(), system.reduced());
    if let Some(limit) = space.limit() {
        if limit == Limit::Fault {
            let checks = [
                symmetric.always(|_| true),
                reduced.max_states(100 * most).always(|_| true),
            ];
            for verdict in checks {
                assert!(verdict.fault().is_some(), "{verdict}");
                assert_real(&built, &verdict, World::is_halted);
            }
        }
        return None;
    }
    for goal in goals(spec, &built) {
        let expected = space.reachable(&goal).outcome();
        let mut verdicts = vec![reduced.reachable(&goal)];
        if spec.alike > 0 {
            verdicts.push(symmetric.reachable(&goal));
        }
        for verdict in verdicts {
            assert_eq!(verdict.outcome(), expected);
            assert_real(&built, &verdict, &goal);
        }
    }
    for verdict in [symmetric.no_deadlock(), reduced.no_deadlock()] {
        assert_eq!(verdict.outcome(), space.no_deadlock().outcome());
        assert_real(&built, &verdict, |_| true);
    }
    if spec.alike > 0 {
        let goal = |world: &World<Note>| !world[built.seen].is_empty();
        assert_eq!(
            symmetric.eventually(goal).outcome(),
            space.eventually(goal).outcome()
        );
        let [with, without] = [&symmetric, &plain].map(|checker| {
            let chain = checker.until(goal).choose_at_random().chain();
            chain.ok().map(|chain| chain.probability().unwrap().value())
        });
        assert!(with.zip(without).is_none_or(|(a, b)| (a - b).abs() < 1e-5));
    }
    let verdicts = [
        space.always(|_| true),
        symmetric.always(|_| true),
        reduced.always(|_| true),
    ];
    for verdict in &verdicts {
        assert_eq!(verdict.outcome(), Outcome::Holds);
        assert_eq!(verdict.notes(), verdicts[0].notes());
    }
    Some(verdicts.map(|verdict| verdict.states()))
}

fn compare_engine(cases: u32, most: usize) {
    let telling = count(cases, false, |spec| has_the_plain_states(spec, most));
    assert!(
        telling > cases / 4,
        "only {telling} systems had more than a few states"
    );
}

fn compare_partial_order(cases: u32, most: usize) {
    let is_reduced = |[all, _, reduced]: [usize; 3]| reduced < all;
    let telling = count(cases, false, |s| {
        reductions_keep_verdicts(s, most).is_some_and(is_reduced)
    });
    assert!(telling > cases / 10, "only {telling} systems were reduced");
}

fn compare_symmetry(cases: u32, most: usize) {
    let is_reduced = |[all, symmetric, _]: [usize; 3]| symmetric < all;
    let telling = count(cases, true, |s| {
        reductions_keep_verdicts(s, most).is_some_and(is_reduced)
    });
    assert!(telling > cases / 10, "only {telling} systems were reduced");
}

#[test]
fn the_numbered_engine_has_the_states_of_the_plain_twin() {
    compare_engine(150, 300);
}

#[test]
fn partial_order_reduction_keeps_every_verdict() {
    compare_partial_order(100, 200);
}

#[test]
fn symmetry_keeps_every_verdict_alone_and_with_partial_order_reduction() {
    compare_symmetry(60, 200);
}

mod large {
    #[test]
    #[ignore = "takes some seconds"]
    fn the_same_holds_on_more_and_larger_systems() {
        super::compare_engine(600, 1000);
        super::compare_partial_order(800, 500);
        super::compare_symmetry(300, 500);
    }
}
