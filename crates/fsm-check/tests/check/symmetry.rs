//! Fairness that a plain quotient loses, and symmetries that are false.

use std::collections::BTreeSet;

use fsm_check::markov::Error;
use fsm_check::{Checker, Limit, Outcome, Symmetry};

use crate::evidence::replay;
use crate::graph::{Rule, rule};

type Row = Checker<'static, Rule<Vec<u8>, usize>>;

fn alike(n: usize) -> Symmetry<'static, Vec<u8>, usize> {
    Symmetry::new(n, |row: &Vec<u8>, who| row[who], |row, a, b| row.swap(a, b))
}

/// Each participant has a number and one event.
fn row(start: Vec<u8>, next: fn(&mut [u8], usize) -> bool) -> Row {
    let n = start.len();
    let next = move |row: &Vec<u8>, &who: &usize| {
        let mut row = row.clone();
        next(&mut row, who).then_some(row)
    };
    Checker::with_events(rule(start, next), 0..n).symmetry(alike(n).owner(|&who| Some(who)))
}

/// Whoever moves takes the token, 1.
fn snatch(row: &mut [u8], who: usize) -> bool {
    row.fill(0);
    row[who] = 1;
    true
}

#[test]
fn one_stored_state_gives_a_loop_through_all_participants() {
    let mut start = vec![0; 30];
    start[7] = 1;
    let checker = row(start, snatch).weakly_fair_each(|&who| Some(who));
    let verdict = checker.eventually(|_| false);
    assert_eq!(verdict.states(), 1);
    let lasso = verdict.trace().unwrap();
    replay(checker.automaton(), lasso);
    let movers: BTreeSet<_> = lasso.cycle().iter().map(|step| step.event()).collect();
    assert_eq!(movers.len(), 30);
    checker
        .eventually_each(30, |row, who| row[who] == 1)
        .assert_holds();
}

#[test]
fn a_twin_that_moves_does_not_serve_for_one_that_never_does() {
    // One participant may spin for ever in the quotient; fairness to the other ends the run.
    let checker = row(vec![0, 0], |row, who| {
        row[who] = if row.contains(&1) && row[who] == 0 {
            2
        } else {
            1
        };
        true
    });
    checker.eventually(|row| row.contains(&2)).assert_fails();
    let fair = checker.weakly_fair_each(|&who| Some(who));
    fair.eventually(|row| row.contains(&2)).assert_holds();
}

#[test]
fn each_participant_is_asked_when_the_start_tells_them_apart() {
    let verdict = row(vec![0, 0, 5, 0], |_, _| true).always_each(4, |row, who| row[who] == 0);
    assert_eq!(verdict.assert_fails().participant(), Some(2));
}

#[test]
fn a_property_that_tells_participants_apart_is_asked_of_each() {
    let checker = row(vec![0; 3], snatch);
    let last_never_holds = |row: &Vec<u8>, who: usize| who != 2 || row[who] == 0;
    let formula = |who| {
        let always = fsm_check::Ltl::parse("G p").unwrap();
        always.atom("p", move |row| last_never_holds(row, who))
    };
    for verdict in [
        checker.always_each(3, last_never_holds),
        checker.reachable_each(3, |row, who| who != 2 && row[who] == 1),
        checker.eventually_each(3, |_, who| who != 2),
        checker.leads_to_each(3, |_, who| who == 2, |_, _| false),
        checker.satisfies_each(3, formula),
    ] {
        assert_eq!(verdict.assert_fails().participant(), Some(2));
    }
}

#[test]
fn groups_are_sorted_apart() {
    let bits = || {
        row(vec![0; 5], |row, who| {
            row[who] ^= 1;
            true
        })
    };
    let states = |symmetry| bits().symmetry(symmetry).explore().len();
    assert_eq!(states(alike(5)), 6);
    assert_eq!(states(alike(5).apart(2)), 2 * 5);
    assert_eq!(states(alike(5).group([0, 3])), 3 * 4);
}

/// Participant 0 counts in twos.
fn favoured(row: &mut [u8], who: usize) -> bool {
    row[who] = (row[who] + if who == 0 { 2 } else { 1 }) % 4;
    true
}

#[test]
fn the_check_names_what_is_not_symmetric() {
    let complaint = |checker: Row| {
        let verdict = checker.check_symmetry(|_| ());
        let text = verdict.assert_fails().to_string();
        text.lines()
            .next()
            .unwrap()
            .split_once("changes ")
            .unwrap()
            .1
            .to_owned()
    };
    let true_one = || row(vec![0; 3], snatch);
    true_one()
        .check_symmetry(|row| row.contains(&1))
        .assert_holds();
    true_one().check_symmetry(|row| row[2]).assert_fails();
    assert_eq!(complaint(row(vec![0; 3], favoured)), "the steps");
    assert_eq!(
        complaint(true_one().weakly_fair(|&who| who == 1)),
        "the fairness classes"
    );
    assert_eq!(
        complaint(true_one().symmetry(alike(3).owner(|_| Some(0)))),
        "whose an event is"
    );
    let loaded = Checker::with_weights(
        rule(vec![0; 2], |row, _| Some(row.clone())),
        [(0, 1), (1, 2)],
    );
    let loaded = loaded.symmetry(alike(2).owner(|&who| Some(who)));
    assert_eq!(complaint(loaded), "whose an event is");
    let set =
        |row: &Vec<u8>, &who: &usize| Some((0..row.len()).map(|i| u8::from(i == who)).collect());
    let loaded = Checker::with_weights(rule(vec![0; 2], set), [(0, 1), (1, 2)]);
    assert_eq!(complaint(loaded.symmetry(alike(2))), "the weights");

    let mended = row(vec![0; 3], favoured).symmetry(alike(3).apart(0));
    mended.check_symmetry(|row| row[0]).assert_holds();
}

#[test]
fn a_false_symmetry_gives_no_false_trace() {
    let checker = row(vec![0; 2], favoured).symmetry(alike(2));
    let verdict = checker.reachable(|row| row.iter().all(|&count| count == 3));
    assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Asymmetry));

    // The stored state has the token in one place, and one of these runs has it in the other.
    let verdicts = [vec![0, 1], vec![1, 0]].map(|start| {
        let still = row(start, |_, _| true);
        [0, 1].map(|who| still.every_step(|row, _, _, _| row[who] == 0))
    });
    for verdict in verdicts.as_flattened() {
        let real = verdict.fails() && verdict.trace().is_some_and(|trace| trace.len() == 1);
        assert!(
            real || verdict.outcome() == Outcome::NotDecided(Limit::Asymmetry),
            "{verdict}"
        );
        assert_eq!(verdict.trace().is_some(), real);
    }
}

#[test]
fn a_goal_that_names_a_participant_gives_no_false_failure() {
    let token = row(vec![0; 3], snatch);
    let first = |row: &Vec<u8>| row[0] == 1;
    for verdict in [token.always_reachable(first), token.eventually(first)] {
        assert_eq!(verdict.outcome(), Outcome::NotDecided(Limit::Asymmetry));
        assert!(verdict.to_string().contains("`check_symmetry`"));
    }
}

#[test]
fn the_answer_for_a_favoured_participant_is_not_taken_for_the_others() {
    for size in [2, 3] {
        let fair_to_0 = row(vec![0; size], snatch).weakly_fair(|&who| who == 0);
        let verdict = fair_to_0.eventually_each(size, |row, who| row[who] == 1);
        assert!(!verdict.holds(), "{verdict}");
        let never_odd =
            row(vec![0; size], favoured).always_each(size, |row, who| row[who] % 2 == 0);
        assert!(!never_odd.holds(), "{never_odd}");
    }
}

#[test]
fn a_false_symmetry_gives_no_false_proof() {
    let undecided = Outcome::NotDecided(Limit::Asymmetry);
    // The stored states have the token in the last place, so the first never seems to hold it.
    let token = || row(vec![0; 3], snatch);
    let first = |row: &Vec<u8>| row[0] == 1;
    assert_eq!(token().always(|row| !first(row)).outcome(), undecided);
    assert_eq!(token().reachable(first).outcome(), undecided);
    assert_eq!(
        token().explore().always(|row| !first(row)).outcome(),
        undecided
    );
    assert_eq!(token().leads_to(first, |_| false).outcome(), undecided);
    let chain = token().until(first).choose_at_random().chain();
    assert!(matches!(
        chain,
        Err(Error::BrokenRule {
            rule: Limit::Asymmetry,
            ..
        })
    ));

    // Only participant 2 can reach 9, and it is never stepped as the twin of 0.
    let lucky = row(vec![0; 3], |row, who| {
        row[who] = if who == 2 && row == [0; 3] { 9 } else { 1 };
        true
    });
    assert_eq!(lucky.always(|row| !row.contains(&9)).outcome(), undecided);

    // Fairness and rewards that single one out matter only to the questions that read them.
    let partial = token().weakly_fair(|&who| who == 1);
    partial.always(|_| true).assert_holds();
    assert_eq!(
        partial.eventually(|row| row.contains(&1)).outcome(),
        undecided
    );
    let until = partial.until(|_| false).reward(|row, _| row[0].into());
    assert!(matches!(until.decisions(), Err(Error::BrokenRule { .. })));
}

#[test]
fn a_proof_names_what_it_assumes() {
    let checker = row(vec![0; 3], snatch).weakly_fair(|_| true);
    assert_eq!(
        checker.always(|_| true).to_string(),
        "holds: 2 states searched, assuming the declared symmetry"
    );
    assert_eq!(
        checker.eventually(|row| row.contains(&1)).to_string(),
        "holds: 2 states searched, assuming fairness and the declared symmetry"
    );
}

#[test]
#[should_panic = "there is no participant 3 among 3"]
fn a_stranger_cannot_be_set_apart() {
    let _ = alike(3).apart(3);
}
