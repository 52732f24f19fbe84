//! Models with published figures.

#[cfg(feature = "exact")]
use fsm_check::markov::Fraction;
use fsm_core::Automaton;

use super::assert_holds;
use super::consensus::{self, SharedCoin, System};
use super::herman::{self, Ring};
use super::knuth_yao::{self, Die, Roll};
use super::retransmission::{self, Protocol, Sender};
use super::rule::model;
use crate::on_any_threads;

#[test]
fn the_examples_run() {
    knuth_yao::main().unwrap();
    herman::main().unwrap();
    retransmission::main().unwrap();
    consensus::main().unwrap();
}

#[test]
fn each_face_of_the_die_has_a_sixth() {
    let checker = knuth_yao::fair_coin();
    for face in 1..=6 {
        let chain = checker.until(|&r| r == Roll::Face(face)).chain().unwrap();
        assert_eq!(chain.states(), 13);
        assert_holds(chain.probability().unwrap(), 1.0 / 6.0, 1e-12);
        assert!(!chain.is_almost_sure());
        assert_eq!(chain.expected_steps().unwrap().lower(), f64::INFINITY);
        assert_eq!(chain.distribution().quantile(0.2), Ok(None));
        assert_holds(
            chain.distribution().within(u64::MAX).unwrap(),
            1.0 / 6.0,
            1e-12,
        );
        #[cfg(feature = "exact")]
        assert_eq!(chain.exact_probability(), Ok(Fraction::new(1, 6)));
    }
}

#[test]
fn the_die_takes_eleven_thirds_of_a_toss() {
    let checker = knuth_yao::fair_coin();
    let chain = checker.until(|roll| Die.is_final(roll)).chain().unwrap();
    assert!(chain.is_almost_sure());
    assert_eq!(chain.probability().unwrap().to_string(), "1");
    let mean = chain.expected_steps().unwrap();
    assert_holds(mean, 11.0 / 3.0, 1e-12);
    assert!(mean.to_string().starts_with("3.6666666666"));
    assert_eq!(format!("{mean:.2}"), "3.67");
    assert_holds(chain.steps_variance().unwrap().sqrt(), 4.0 / 3.0, 1e-11);

    let mut tosses = chain.distribution();
    assert_eq!(tosses.within(2).unwrap().upper(), 0.0);
    assert_holds(tosses.exactly(5).unwrap(), 3.0 / 16.0, 1e-12);
    assert_eq!(tosses.exactly(u64::MAX).unwrap().lower(), 0.0);
    let quantiles = [0.5, 0.75, 0.7501, 0.99].map(|p| tosses.quantile(p).unwrap().unwrap());
    assert_eq!(quantiles, [3, 3, 5, 9]);
    #[cfg(feature = "exact")]
    {
        let mean = chain.exact_expected_steps().unwrap().unwrap();
        assert_eq!(
            (mean.to_string(), mean.to_f64()),
            ("11/3".into(), 11.0 / 3.0)
        );
        assert_eq!(
            (mean.numerator(), mean.denominator()),
            ("11".into(), "3".into())
        );
    }
}

#[test]
fn hermans_ring_is_slowest_with_three_tokens() {
    for (processes, numerator, denominator) in [(3, 4u32, 3u32), (5, 16, 5), (7, 48, 7)] {
        let (ring, checker) = (Ring(processes), Ring(processes).checker());
        let decisions = checker.until(|&b| ring.is_stable(b)).decisions().unwrap();
        let worst = f64::from(numerator) / f64::from(denominator);
        let (rounds, policy) = decisions.greatest().expected_steps().unwrap();
        assert_holds(rounds, worst, 1e-6);
        let from_there = ring.checker().starts([*policy.start()]);
        let chain = from_there.until(|&b| ring.is_stable(b)).chain().unwrap();
        assert_holds(chain.expected_steps().unwrap(), worst, 1e-6);
        #[cfg(feature = "exact")]
        assert_eq!(
            decisions.greatest().exact_expected_steps().unwrap().0,
            Some(Fraction::new(numerator.into(), denominator.into()))
        );
    }
}

#[test]
fn the_sender_fails_as_often_as_published() {
    let checker = Protocol {
        chunks: 16,
        retries: 2,
    }
    .checker();
    let chain = checker
        .until(|t| t.sender == Sender::Failed)
        .chain()
        .unwrap();
    let failure = chain.probability().unwrap();
    assert_eq!(format!("{:.5e}", failure.value()), "4.23333e-4");
    #[cfg(feature = "exact")]
    assert_holds(failure, chain.exact_probability().unwrap().to_f64(), 1e-11);
}

/// The figures are Storm's exact ones for the PRISM suite's `coin2.nm` with K = 2.
#[test]
fn two_processes_share_a_coin() {
    let coin = SharedCoin {
        processes: 2,
        margin: 2,
    };
    let plain = coin.checker();
    assert_eq!(
        plain
            .until(System::is_finished)
            .decisions()
            .unwrap()
            .states(),
        272
    );
    for checker in [plain, coin.checker().symmetry(coin.symmetry())] {
        let finish = checker.until(System::is_finished).decisions().unwrap();
        assert_eq!(finish.least().is_almost_sure(), Ok(true));
        assert_holds(finish.least().expected_steps().unwrap().0, 48.0, 1e-6);
        assert_holds(finish.greatest().expected_steps().unwrap().0, 75.0, 1e-6);
        let heads = checker.until(|s| s.agrees_on(true)).decisions().unwrap();
        assert_holds(heads.least().probability().unwrap().0, 49.0 / 128.0, 1e-6);
        let split = checker.until(System::disagrees).decisions().unwrap();
        assert_holds(
            split.greatest().probability().unwrap().0,
            13.0 / 120.0,
            1e-6,
        );
    }
}

/// This model is wide enough for the search to share its work.
#[test]
fn threads_change_no_digit() {
    let checker = SharedCoin {
        processes: 4,
        margin: 2,
    }
    .checker();
    let steps = || {
        let finish = checker.until(System::is_finished).decisions().unwrap();
        [finish.least(), finish.greatest()].map(|steps| steps.expected_steps().unwrap().0)
    };
    let alone = on_any_threads(steps);
    assert_holds(alone[0], 192.0, 1e-6);
    assert_holds(alone[1], 363.0, 1e-6);
}

#[test]
fn a_gambler_can_be_stopped_at_ruin() {
    let walk = model(|at| vec![vec![(at + 1, 1), (at - 1, 1)]]);
    let chain = walk.until(|&at| at == 7).unless(|&at| at == -3).chain();
    assert_holds(chain.unwrap().probability().unwrap(), 0.3, 1e-12);
}
