//! Long-run figures and fractional rewards, against dense elimination in fractions.

use dashu_ratio::RBig;
use fsm_check::Checker;
use fsm_check::markov::{Bounds, Error};
use fsm_core::StopReason;
use proptest::collection::vec;
use proptest::prelude::*;

use super::assert_holds;
use super::oracle::{self, Outcome};
use super::rule::{Jump, model};
use crate::seeded;

type Ratio = (u64, u64);

/// Each state's targets, with weights. `labels` has the reward and the time of a step.
#[derive(Clone, Debug)]
struct Case {
    rows: Vec<Vec<(i64, u64)>>,
    labels: Vec<(Ratio, Ratio)>,
    starts: Vec<i64>,
}

fn cases() -> impl Strategy<Value = Case> {
    // Few edges, mostly to near states, make many classes and periodic ones.
    let edge = (prop_oneof![6 => -1..4i64, 1 => 0..12i64], 1..9u64);
    let row = prop_oneof![1 => vec(edge.clone(), 0), 12 => vec(edge, 1..3)];
    let labels = vec(((0..4u64, 1..8u64), (0..4u64, 1..4u64)), 7);
    (vec(row, 1..13), labels, vec(0..12i64, 1..4)).prop_map(|(mut rows, labels, starts)| {
        let count = rows.len() as i64;
        for (state, row) in (0..).zip(&mut rows) {
            row.iter_mut()
                .for_each(|edge| edge.0 = (state + edge.0).clamp(0, count - 1));
        }
        let mut starts = Vec::from_iter(starts.iter().map(|start| start % count));
        starts.sort_unstable();
        starts.dedup();
        Case {
            rows,
            labels,
            starts,
        }
    })
}

fn big((numerator, denominator): Ratio) -> RBig {
    RBig::from(numerator) / RBig::from(denominator)
}

/// Solves a regular system whose right sides are in the last column.
fn gauss(mut rows: Vec<Vec<RBig>>) -> Vec<RBig> {
    let n = rows.len();
    for column in 0..n {
        let pivot = (column..n)
            .find(|&row| !rows[row][column].is_zero())
            .unwrap();
        rows.swap(column, pivot);
        let pivot = rows[column].clone();
        for row in (0..n).filter(|&row| row != column) {
            let factor = &rows[row][column] / &pivot[column];
            (0..=n).for_each(|at| rows[row][at] -= &factor * &pivot[at]);
        }
    }
    (0..n).map(|i| &rows[i][n] / &rows[i][i]).collect()
}

impl Case {
    fn checker(&self) -> Checker<'_, Jump> {
        model(|state| vec![self.rows[state as usize].clone()]).starts(self.starts.clone())
    }

    fn label(&self, from: i64, to: i64) -> (Ratio, Ratio) {
        self.labels[(3 * from + to) as usize % self.labels.len()]
    }

    fn outcomes(&self, state: usize) -> Vec<Outcome> {
        let total: u64 = self.rows[state].iter().map(|edge| edge.1).sum();
        let outcome = |&(target, weight): &(i64, u64)| Outcome {
            target: target as usize,
            probability: big((weight, total)),
            reward: 0,
        };
        self.rows[state].iter().map(outcome).collect()
    }

    /// By the balance equations of each class. `rests` is the value of a state with no step. There
    /// is no figure if a run can come to a class that takes no time.
    fn twin(
        &self,
        earned: &dyn Fn(i64, i64) -> Ratio,
        time: &dyn Fn(i64, i64) -> Ratio,
        rests: &dyn Fn(i64) -> Option<bool>,
    ) -> Option<RBig> {
        let n = self.rows.len();
        let rows = Vec::from_iter((0..n).map(|state| self.outcomes(state)));
        let mut reach = Vec::from_iter((0..n).map(|state| 1u32 << state));
        for state in (0..n * n).map(|turn| turn % n) {
            rows[state]
                .iter()
                .for_each(|o| reach[state] |= reach[o.target]);
        }
        let mut sum = RBig::ZERO;
        for first in 0..n {
            let class = Vec::from_iter((0..n).filter(|&state| reach[first] >> state & 1 == 1));
            if class[0] != first || class.iter().any(|&state| reach[state] != reach[first]) {
                continue;
            }
            let goal = Vec::from_iter((0..n).map(|state| class.contains(&state)));
            let open = (0..n).map(|state| if goal[state] { &[][..] } else { &rows[state] });
            let odds = oracle::Chain {
                goal: &goal,
                rows: open.collect(),
            }
            .probabilities();
            let odds = self
                .starts
                .iter()
                .fold(RBig::ZERO, |sum, &s| sum + &odds[s as usize]);
            if odds.is_zero() {
                continue;
            }
            if rows[first].is_empty() {
                sum += odds * RBig::from(u8::from(rests(first as i64)?));
                continue;
            }
            let mut balance = vec![vec![RBig::ZERO; class.len() + 1]; class.len()];
            for (from, &state) in class.iter().enumerate() {
                balance[from][from] -= RBig::ONE;
                for outcome in &rows[state] {
                    balance[class.binary_search(&outcome.target).unwrap()][from] +=
                        &outcome.probability;
                }
            }
            balance[0].fill(RBig::ONE);
            let shares = gauss(balance);
            let mean = |amount: &dyn Fn(i64, i64) -> Ratio| {
                let mut sum = RBig::ZERO;
                for (&state, share) in class.iter().zip(&shares) {
                    for o in &rows[state] {
                        sum += share * &o.probability * big(amount(state as i64, o.target as i64));
                    }
                }
                sum
            };
            sum += odds * mean(earned) / Some(mean(time)).filter(|time| !time.is_zero())?;
        }
        Some(sum / RBig::from(self.starts.len()))
    }
}

#[track_caller]
fn assert_encloses(bounds: Result<Bounds, Error>, twin: &Option<RBig>) {
    let Some(twin) = twin else {
        return assert!(
            matches!(bounds, Err(Error::Standstill { .. })),
            "{bounds:?}"
        );
    };
    let bounds = bounds.unwrap();
    let [lower, upper] = [bounds.lower(), bounds.upper()].map(|end| RBig::try_from(end).unwrap());
    assert!(lower <= *twin && *twin <= upper, "{bounds:?} misses {twin}");
}

proptest! {
    #![proptest_config(seeded(1_800))]

    #[test]
    fn long_run_figures_are_those_of_the_balance_equations(case in cases(), timed: bool) {
        let checker = case.checker();
        let inside = |state: i64| state % 3 != 1;
        let reward = |from, to| case.label(from, to).0;
        let time = |from, to| if timed { case.label(from, to).1 } else { (1, 1) };
        let long_run = checker.long_run().choose_at_random();
        let long_run = if timed { long_run.per(|&from, &to| time(from, to)) } else { long_run };

        let mean = case.twin(&reward, &time, &|_| (!timed).then_some(false));
        let time_inside = |from, to| if inside(from) { time(from, to) } else { (0, 1) };
        let share = case.twin(&time_inside, &time, &|state| (!timed).then(|| inside(state)));
        assert_encloses(long_run.mean_reward(|&from, &to| reward(from, to)), &mean);
        assert_encloses(long_run.share(|&state| inside(state)), &share);
        #[cfg(feature = "exact")]
        for (exact, twin) in [
            (long_run.exact_mean_reward(|&from, &to| reward(from, to)), mean),
            (long_run.exact_share(|&state| inside(state)), share),
        ] {
            assert_eq!(exact.ok().map(|e| e.to_string()), twin.map(|t| t.to_string()));
        }
    }

    #[test]
    fn fractional_rewards_are_whole_ones_in_a_smaller_unit(case in cases()) {
        const UNIT: u64 = 420;
        let checker = case.checker();
        let until = || checker.until(|&state| state as usize + 1 == case.rows.len()).choose_at_random();
        let parts = || until().fractional_reward(|&from, &to| case.label(from, to).0);
        let wholes = || until().reward(|&from, &to| {
            let (numerator, denominator) = case.label(from, to).0;
            numerator * UNIT / denominator
        });
        let (part, whole) = (parts().chain().unwrap(), wholes().chain().unwrap());
        let alike = |part: Bounds, whole: Bounds, scale: u64| {
            let scaled = [part.lower(), part.upper()].map(|end| end * scale as f64);
            assert!(scaled[0] <= whole.upper() && whole.lower() <= scaled[1], "{part:?} {whole:?}");
        };
        alike(part.expected_reward().unwrap(), whole.expected_reward().unwrap(), UNIT);
        alike(part.reward_variance().unwrap(), whole.reward_variance().unwrap(), UNIT * UNIT);
        #[cfg(feature = "exact")]
        {
            let parse = |f: Option<fsm_check::markov::Fraction>| f.map(|f| f.to_string().parse::<RBig>().unwrap());
            let scaled = parse(part.exact_reward_variance().unwrap()).map(|v| v * RBig::from(UNIT * UNIT));
            assert_eq!(scaled, parse(whole.exact_reward_variance().unwrap()));
        }
        if part.is_almost_sure() {
            let [part, whole] = [parts(), wholes()].map(|until| until.simulate(5).unwrap().reward());
            let (part, whole) = (part.unwrap().value() * UNIT as f64, whole.unwrap().value());
            assert!((part - whole).abs() <= 1e-9 * whole);
        }
    }
}

#[test]
fn a_run_settles_in_one_of_two_periodic_rings() {
    let checker = model(|state| match state {
        0 => vec![vec![(0, 4), (10, 1), (20, 3)]],
        10 | 11 => vec![vec![(21 - state, 1)]],
        _ => vec![vec![(20 + (state - 19) % 3, 1)]],
    });
    let share = checker.long_run().share(|state| state % 10 == 0);
    assert_holds(share.unwrap(), 0.25 / 2.0 + 0.75 / 3.0, 1e-12);
    assert_holds(
        checker.long_run().mean_reward(|_, _| 5).unwrap(),
        5.0,
        1e-12,
    );
}

#[test]
fn a_tiny_share_keeps_its_digits_though_the_start_is_rare() {
    // A queue that fills twice as fast as it empties: each level is twice as likely as the last.
    let queue =
        |top: i64| model(move |jobs| vec![vec![((jobs + 1).min(top), 2), ((jobs - 1).max(0), 1)]]);
    assert_holds(
        queue(500).long_run().share(|&jobs| jobs == 0).unwrap(),
        0.5f64.powi(501),
        1e-6,
    );
    assert_holds(
        queue(3_000)
            .long_run()
            .share(|&jobs| jobs == 3_000)
            .unwrap(),
        0.5,
        1e-6,
    );
}

#[test]
fn a_policy_tells_fractions_apart_that_have_no_common_unit_in_64_bits() {
    // From `n`, one event leads on to `n + 1` and the other jumps to the end.
    let checker = model(|state| vec![vec![(state + 1, 1)], vec![(101, 1)]]).starts([1]);
    let until = checker.until(|&state| state == 101);
    let decisions = until
        .fractional_reward(|&n, _| (1, n as u64))
        .decisions()
        .unwrap();
    let (harmonic, policy) = decisions.greatest().expected_reward().unwrap();
    assert_holds(harmonic, 5.187_377_517_639_62, 1e-11);
    assert_eq!(policy.choice(&50), Some(vec![(51, 1)]));
    assert_holds(decisions.least().expected_reward().unwrap().0, 1.0, 1e-12);
}

#[test]
fn what_has_no_long_run_figure_is_refused_by_name() {
    let forked = model(|state| match state {
        1 => vec![vec![(0, 1)], vec![(1, 1)]],
        _ => vec![vec![(1, 1)]],
    });
    let refusal = |result: Result<Bounds, Error>| result.unwrap_err().to_string();
    assert_eq!(
        refusal(forked.long_run().share(|_| true)),
        "long-run figures need chance alone to decide a run, but there is a free choice after \
         step 1: give weights, or ask `choose_at_random`"
    );
    assert_holds(
        forked
            .long_run()
            .choose_at_random()
            .share(|&s| s == 0)
            .unwrap(),
        1.0 / 3.0,
        1e-12,
    );

    let line = || model(|state| vec![vec![((state + 1).min(3), 1)]]);
    assert!(refusal(line().starts([0, 1]).long_run().share(|_| true)).contains("several start"));
    assert_eq!(
        refusal(
            line()
                .long_run()
                .per(|&state, _| state < 3)
                .mean_reward(|_, _| 1)
        ),
        "after step 3 some run has ended, or `per` counts nothing for ever, so there is no mean"
    );
    let (checker, broken) = (line(), |&state: &i64, _: &i64| (0, u64::from(state != 2)));
    let until = || checker.until(|&state| state == 3).fractional_reward(broken);
    for error in [
        checker.long_run().mean_reward(broken).unwrap_err(),
        until().chain().unwrap_err(),
        until().simulate(1).unwrap_err(),
    ] {
        assert_eq!(
            error.to_string(),
            "a reward has the denominator 0, after step 2"
        );
    }
    let stopped = |checker: Checker<'_, Jump>| {
        checker
            .long_run()
            .share(|_| true)
            .unwrap_err()
            .stop_reason()
    };
    assert_eq!(stopped(line().max_states(2)), Some(StopReason::StateLimit));
    assert_eq!(
        stopped(line().time_limit(std::time::Duration::ZERO)),
        Some(StopReason::TimeLimit)
    );
}

#[test]
fn the_type_of_a_whole_reward_is_inferred() {
    let checker = model(|state| vec![vec![(state + 1, 1)]]);
    let until = || checker.until(|&state| state == 1);
    for (until, value) in [
        (until().reward(|_, _| 1 << 40), 2f64.powi(40)),
        (until().reward(|&state, _| (state == 0).into()), 1.0),
        (until().reward(|_, _| [1, 2].iter().sum()), 3.0),
    ] {
        assert_holds(
            until.chain().unwrap().expected_reward().unwrap(),
            value,
            1e-12,
        );
    }
}

mod large {
    #[test]
    #[ignore = "large"]
    fn in_full() {
        crate::in_full(&[
            super::long_run_figures_are_those_of_the_balance_equations,
            super::fractional_rewards_are_whole_ones_in_a_smaller_unit,
        ]);
    }
}
