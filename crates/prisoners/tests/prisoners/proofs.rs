//! Verdicts on the right protocols and on the wrong ones.

use fsm_check::{Limit, Pack};
use prisoners::{
    FirstDayLeader, Lamp, LampAtStart, NamedCounter, Outcome, Prison, Promise, Proof, Protocol,
    Staged, Verdict, Warden,
};

use crate::random_plans::{plans, runner};

fn verdicts(proof: &Proof) -> [Option<bool>; 3] {
    [proof.safe(), proof.live(), proof.almost_surely()]
}

/// Replays the lasso, which must come back to the same state. Says whether the loop names everyone.
fn lasso_is_fair<P: Protocol>(prison: &Prison<P>, proof: &Proof) -> bool {
    let lasso = proof.counterexample().unwrap();
    let mut runner = fsm_core::Runner::from_state(prison, prison.start(lasso.lamp()));
    let mut follow = |numbers: &[usize]| {
        runner
            .run(
                numbers
                    .iter()
                    .map(|number| prisoners::Prisoner::from_index(number - 1)),
                &mut (),
            )
            .unwrap();
        runner.state().clone()
    };
    assert!(!lasso.cycle().is_empty());
    assert_eq!(follow(lasso.schedule()), follow(lasso.cycle()));
    prison
        .prisoners()
        .all(|prisoner| lasso.cycle().contains(&prisoner.number()))
}

#[test]
fn the_article_is_right_for_100_prisoners() {
    let proof = Prison::new(FirstDayLeader::new(100).unwrap())
        .analysis()
        .verify();
    assert_eq!(verdicts(&proof), [Some(true); 3]);
    assert_eq!(
        (proof.shortest_release(), proof.counterexample()),
        (Some(199), None)
    );
}

#[test]
fn ten_prisoners_have_383432_states() {
    let proof = Prison::new(FirstDayLeader::new(10).unwrap())
        .analysis()
        .symmetry(false)
        .verify_safety();
    assert_eq!(verdicts(&proof), [Some(true), None, None]);
    assert_eq!(
        (
            proof.states(),
            proof.shortest_release(),
            proof.keeps_promise()
        ),
        (383_432, Some(19), Some(true))
    );
}

#[test]
fn an_unfair_warden_keeps_them_for_ever() {
    let prison = Prison::new(FirstDayLeader::new(10).unwrap());
    let proof = prison.analysis().fairness(false).verify();
    assert_eq!(verdicts(&proof), [Some(true), Some(false), Some(true)]);
    assert!(!lasso_is_fair(&prison, &proof));
    let report = proof.to_string();
    assert!(
        report.contains("ends under every warden: fails\n") && report.contains("\n  for ever  "),
        "{report}"
    );
}

#[test]
fn an_unknown_lamp_hangs_the_single_counter_on_day_2n_minus_3() {
    for n in [2, 3, 10] {
        let prison = Prison::new(NamedCounter::single(n).unwrap()).with_lamp(LampAtStart::Unknown);
        let proof = prison.analysis().verify();
        assert_eq!(
            (proof.safe(), proof.keeps_promise()),
            (Some(false), Some(false))
        );
        let found = proof.counterexample().unwrap();
        assert_eq!(
            (found.lamp(), found.schedule().len(), found.cycle()),
            (Lamp::On, 2 * n - 3, &[][..])
        );
        let prison = prison.with_lamp(LampAtStart::On);
        let run = prison
            .simulation()
            .warden(Warden::schedule(found.schedule().to_vec()))
            .run()
            .unwrap();
        assert_eq!(run.outcome(), Outcome::Declared(Verdict::Executed));
    }
}

#[test]
fn overcount_is_safe_and_never_ends() {
    let prison = Prison::new(NamedCounter::overcount(10).unwrap());
    let proof = prison.analysis().verify();
    assert_eq!(verdicts(&proof), [Some(true), Some(false), Some(false)]);
    assert_eq!(
        (proof.shortest_release(), proof.keeps_promise()),
        (None, Some(false))
    );
    assert!(lasso_is_fair(&prison, &proof));
}

fn assert_keeps_promise<P: Protocol<State: Pack, Date: Pack>>(protocol: P) {
    let prison = Prison::new(protocol);
    let proof = prison.analysis().verify();
    assert_eq!(proof.keeps_promise(), Some(true));
    if proof.live() == Some(false) {
        assert_eq!(prison.protocol().promises(), Promise::RandomWarden);
        assert!(lasso_is_fair(&prison, &proof));
    }
    if prison.prisoners().len() <= 4 {
        let plain = prison.analysis().symmetry(false).verify();
        assert_eq!(
            (verdicts(&plain), plain.shortest_release()),
            (verdicts(&proof), proof.shortest_release())
        );
    }
}

#[test]
fn every_sound_protocol_keeps_its_promise_with_and_without_symmetry() {
    for n in 1..=6 {
        crate::for_each_sound!(n, |protocol| assert_keeps_promise(protocol));
    }
}

#[test]
fn a_fair_warden_can_stall_the_stages() {
    let small = include_str!("../../plans/fastest-6.plan").parse();
    for protocol in [Staged::binary_tokens(4), Staged::two_stage(4), small] {
        let prison = Prison::new(protocol.unwrap());
        let proof = prison.analysis().verify();
        assert_eq!(verdicts(&proof), [Some(true), Some(false), Some(true)]);
        assert!(lasso_is_fair(&prison, &proof));
    }
}

#[test]
fn a_limit_leaves_the_verdicts_open() {
    let prison = Prison::new(FirstDayLeader::new(10).unwrap());
    for proof in [
        prison.analysis().max_states(20).verify(),
        prison.analysis().max_states(20).verify_safety(),
    ] {
        assert_eq!(
            (verdicts(&proof), proof.keeps_promise(), proof.limit()),
            ([None; 3], None, Some(Limit::States))
        );
        assert_eq!(proof.stop_reason(), Some(fsm_core::StopReason::StateLimit));
    }
}

#[test]
fn a_proof_reads_as_a_report() {
    let prison = Prison::new(NamedCounter::single(2).unwrap()).with_lamp(LampAtStart::On);
    let report = prison.analysis().verify_safety().to_string();
    assert!(
        report.starts_with("safe under every warden: fails\nearliest release: day 2\n")
            && report
                .ends_with("executed on day 1 if the lamp starts on and the warden takes\n  1"),
        "{report}"
    );
}

/// Those who have not visited pack to many words of zeros, which the checker does not store.
#[test]
fn a_large_prison_stops_at_its_limit() {
    let prison = Prison::new(FirstDayLeader::new(1000).unwrap());
    let proof = prison.analysis().max_states(100).verify();
    assert_eq!((proof.safe(), proof.limit()), (None, Some(Limit::States)));
}

fn prove_random_plans(cases: u32, prisoners: u32) {
    let property = |plan: String| {
        let proof = Prison::new(plan.parse::<Staged>()?).analysis().verify();
        proptest::prop_assert_eq!(
            (proof.safe(), proof.almost_surely()),
            (Some(true), Some(true))
        );
        Ok(())
    };
    runner(cases).run(&plans(..=prisoners), property).unwrap();
}

#[test]
fn every_tiny_plan_is_proved_safe_and_sure_to_end() {
    prove_random_plans(30, 3);
}

mod large {
    #[test]
    #[ignore = "takes ten seconds"]
    fn every_small_plan_is_proved_safe_and_sure_to_end() {
        super::prove_random_plans(60, 6);
    }
}
