//! Random small models against the oracle: with and without symmetry.

use dashu_ratio::RBig;
use fsm_check::markov::{Bounds, Extreme, Policy, Until};
use fsm_check::{Checker, Pack, Symmetry};
use fsm_core::{Automaton, Sink};
use proptest::collection::vec;
use proptest::prelude::*;

use super::oracle::{self, Choice, Outcome, Value};
use crate::seeded;

/// Participants with a flag each, around one shared number. With one, it is any small graph.
#[derive(Clone, Debug)]
struct Model {
    participants: usize,
    /// The lotteries that a participant offers, by the shared number and its flag.
    lotteries: Vec<Vec<Vec<(Effect, u64)>>>,
    /// By the shared number, and whether any flag is up.
    goal: Vec<bool>,
    starts: Vec<State>,
    /// Copies of each state, among which steps scatter. They change no value, but make components
    /// too large and thick for elimination.
    copies: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Effect {
    shared: u8,
    flag: bool,
    reward: u64,
    rejected: bool,
}

#[derive(Clone, Debug, PartialEq, Pack)]
struct State {
    shared: u8,
    flags: Vec<bool>,
    copy: u32,
}

type Event = (usize, Effect, u32);

impl Automaton for Model {
    type State = State;
    type Event<'e> = Event;
    type Output = ();
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<()>) -> State {
        self.starts[0].clone()
    }

    fn step(&self, state: &mut State, event: &Event, _: &mut impl Sink<()>) -> Result<(), ()> {
        let &(who, effect, scatter) = event;
        if effect.rejected {
            return Err(());
        }
        (state.shared, state.flags[who]) = (effect.shared, effect.flag);
        state.copy = (state.copy * 3 + scatter) % self.copies;
        Ok(())
    }
}

/// The reachable part of a model, as the oracle wants it.
struct Unfolded {
    states: Vec<State>,
    goal: Vec<bool>,
    choices: Vec<Vec<Choice>>,
    starts: Vec<usize>,
}

impl Model {
    fn offers(&self, state: &State) -> Vec<Vec<(Event, u64)>> {
        let scatters = 0..self.copies.min(3);
        let mut offers = Vec::new();
        for (who, &flag) in state.flags.iter().enumerate() {
            for lottery in &self.lotteries[2 * usize::from(state.shared) + usize::from(flag)] {
                let events =
                    |&(effect, weight)| scatters.clone().map(move |s| ((who, effect, s), weight));
                offers.push(lottery.iter().flat_map(events).collect());
            }
        }
        offers
    }

    fn is_goal(&self, state: &State) -> bool {
        self.goal[2 * usize::from(state.shared) + usize::from(state.flags.contains(&true))]
    }

    /// 0 has no symmetry, 1 has, and 2 also knows whose each event is.
    fn checker(&self, symmetry: u8) -> Checker<'_, &Self> {
        let checker = Checker::with_choices(self, |model, state, choices| {
            for lottery in model.offers(state) {
                choices.lottery(lottery);
            }
        });
        let checker = checker.starts(self.starts.clone());
        let view = |state: &State, i: usize| state.flags[i];
        let alike = Symmetry::new(self.participants, view, |s, i, j| s.flags.swap(i, j));
        match symmetry {
            0 => checker,
            1 => checker.symmetry(alike),
            _ => checker.symmetry(alike.owner(|event: &Event| Some(event.0))),
        }
    }

    fn outcomes(&self, from: &State, lottery: &[(Event, u64)], states: &mut Vec<State>) -> Choice {
        let accepted = || {
            lottery
                .iter()
                .filter(|(e, weight)| !e.1.rejected && *weight > 0)
        };
        let total: u64 = accepted().map(|(_, weight)| weight).sum();
        let outcome = |(event, weight): &(Event, u64)| {
            let mut next = from.clone();
            self.step(&mut next, event, &mut ()).unwrap();
            Outcome {
                target: number(&next, states),
                probability: RBig::from(*weight) / RBig::from(total),
                reward: event.1.reward,
            }
        };
        accepted().map(outcome).collect()
    }

    fn unfold(&self) -> Unfolded {
        let mut states = Vec::new();
        let starts = self.starts.iter().map(|s| number(s, &mut states)).collect();
        let mut choices = Vec::new();
        while let Some(state) = states.get(choices.len()).cloned() {
            let offers = self
                .offers(&state)
                .into_iter()
                .filter(|_| !self.is_goal(&state));
            let own = offers.map(|lottery| self.outcomes(&state, &lottery, &mut states));
            choices.push(own.filter(|choice| !choice.is_empty()).collect());
        }
        let goal = states.iter().map(|state| self.is_goal(state)).collect();
        Unfolded {
            states,
            goal,
            choices,
            starts,
        }
    }
}

fn number(state: &State, states: &mut Vec<State>) -> usize {
    states.iter().position(|s| s == state).unwrap_or_else(|| {
        states.push(state.clone());
        states.len() - 1
    })
}

fn until<'c, 'm>(checker: &'c Checker<'m, &'m Model>) -> Until<'c, 'm, &'m Model> {
    let until = checker.until(|state| checker.automaton().is_goal(state));
    until.reward(|_, event| event.1.reward)
}

impl Unfolded {
    /// Every choice as likely as any other.
    fn mixed(&self) -> Vec<Choice> {
        let mix = |own: &Vec<Choice>| {
            let scale = |outcome: &Outcome| Outcome {
                probability: &outcome.probability / RBig::from(own.len()),
                ..*outcome
            };
            own.iter().flatten().map(scale).collect()
        };
        self.choices.iter().map(mix).collect()
    }

    fn chain<'m>(&'m self, rows: &'m [Choice]) -> oracle::Chain<'m> {
        let rows = rows.iter().map(Vec::as_slice).collect();
        oracle::Chain {
            goal: &self.goal,
            rows,
        }
    }

    /// One of the figures, if the real states follow `policy`.
    fn follow(&self, model: &Model, policy: &Policy<'_, &Model>, figure: usize) -> Value {
        let mut states = self.states.clone();
        let row = |(state, own): (&State, &Vec<Choice>)| {
            let choice = policy.choice(state);
            assert_eq!(choice.is_none(), own.is_empty());
            model.outcomes(state, &choice.unwrap_or_default(), &mut states)
        };
        let rows: Vec<Choice> = self.states.iter().zip(&self.choices).map(row).collect();
        self.chain(&rows).figures()[figure][number(policy.start(), &mut states)].clone()
    }
}

/// Compares with no rounding.
#[track_caller]
fn assert_encloses(bounds: Bounds, value: &Value) {
    let exact = |end: f64| RBig::try_from(end).map_or(Value::Infinite, Value::Finite);
    let holds = exact(bounds.lower()) <= *value && *value <= exact(bounds.upper());
    assert!(holds, "{bounds:?} misses {value:?}");
}

#[cfg(feature = "exact")]
#[track_caller]
fn assert_equals(fraction: Option<fsm_check::markov::Fraction>, value: &Value) {
    let parsed = fraction.map(|fraction| fraction.to_string().parse().unwrap());
    assert_eq!(parsed.map_or(Value::Infinite, Value::Finite), *value);
}

fn floats<'d, 'm>(extreme: &Extreme<'d, &'m Model>) -> [(Bounds, Policy<'d, &'m Model>); 3] {
    [
        extreme.probability(),
        extreme.expected_steps(),
        extreme.expected_reward(),
    ]
    .map(Result::unwrap)
}

fn check_chain(checker: &Checker<'_, &Model>, plain: &Unfolded) {
    let rows = plain.mixed();
    let (oracle, starts) = (plain.chain(&rows), &plain.starts);
    let [probability, steps, reward] = oracle.figures().map(|v| oracle::average(&v, starts));
    let steps_variance = oracle.variance(starts, |_| 1);
    let reward_variance = oracle.variance(starts, |outcome| outcome.reward);
    let within = oracle.within(starts, 6);

    let until = checker.until(|state| checker.automaton().is_goal(state));
    let until = until.reward(|_, event| event.1.reward).choose_at_random();
    let chain = until.chain().unwrap();
    assert_eq!(
        chain.is_almost_sure(),
        probability == Value::Finite(RBig::ONE)
    );
    assert_encloses(chain.probability().unwrap(), &probability);
    assert_encloses(chain.expected_steps().unwrap(), &steps);
    assert_encloses(chain.expected_reward().unwrap(), &reward);
    assert_encloses(chain.steps_variance().unwrap(), &steps_variance);
    assert_encloses(chain.reward_variance().unwrap(), &reward_variance);
    let mut distribution = chain.distribution();
    let mut before = RBig::ZERO;
    for (step, within) in (0..).zip(&within) {
        let bounds = distribution.within(step).unwrap();
        assert!(bounds.upper() - bounds.lower() < 1e-10);
        assert_encloses(bounds, &Value::Finite(within.clone()));
        assert_encloses(
            distribution.exactly(step).unwrap(),
            &Value::Finite(within - before),
        );
        before = within.clone();
    }
    let median = within.iter().position(|p| p + p >= RBig::ONE);
    let found = distribution
        .quantile(0.5)
        .unwrap()
        .map(|steps| steps as usize);
    assert_eq!(found.filter(|&steps| steps < within.len()), median);
    #[cfg(feature = "exact")]
    if checker.automaton().copies == 1 {
        assert_equals(chain.exact_probability().ok(), &probability);
        assert_equals(chain.exact_expected_steps().unwrap(), &steps);
        assert_equals(chain.exact_expected_reward().unwrap(), &reward);
        assert_equals(chain.exact_steps_variance().unwrap(), &steps_variance);
        assert_equals(chain.exact_reward_variance().unwrap(), &reward_variance);
        assert_equals(chain.exact_within(6).ok(), &Value::Finite(before));
    }
}

fn check_decisions<'m>(checker: &Checker<'m, &'m Model>, plain: &Unfolded, best: &[[Value; 3]; 2]) {
    let model = *checker.automaton();
    let decisions = until(checker).decisions().unwrap();
    for (extreme, values) in [decisions.least(), decisions.greatest()].iter().zip(best) {
        assert_eq!(
            extreme.is_almost_sure(),
            Ok(values[0] == Value::Finite(RBig::ONE))
        );
        for (figure, (bounds, policy)) in floats(extreme).into_iter().enumerate() {
            assert_encloses(bounds, &values[figure]);
            if model.copies == 1 {
                assert_encloses(bounds, &plain.follow(model, &policy, figure));
            }
        }
        #[cfg(feature = "exact")]
        if model.copies == 1 {
            let probability = extreme
                .exact_probability()
                .map(|(p, policy)| (Some(p), policy));
            let all = [
                probability,
                extreme.exact_expected_steps(),
                extreme.exact_expected_reward(),
            ];
            for (figure, (fraction, policy)) in all.map(Result::unwrap).into_iter().enumerate() {
                assert_equals(fraction, &values[figure]);
                assert_eq!(plain.follow(model, &policy, figure), values[figure]);
            }
        }
    }
}

/// The last shared number is a goal, and the one before it often a dead end.
fn models() -> impl Strategy<Value = Model> {
    let shapes = prop_oneof![(Just(1), 3..=6u8), (Just(2), 3..=4u8), (Just(3), 2..=3u8)];
    shapes.prop_flat_map(|(participants, shared): (usize, u8)| {
        let reward = prop_oneof![Just(0), Just(0), 0..5u64];
        let effect = (0..shared, any::<bool>(), reward, prop::bool::weighted(0.1));
        let effect = effect.prop_map(|(shared, flag, reward, rejected)| Effect {
            shared,
            flag,
            reward,
            rejected,
        });
        let lottery = vec((effect, prop_oneof![1 => Just(0), 9 => 1..5u64]), 1..=3);
        let own = vec(lottery, 1..=4 - participants);
        let start = (vec(any::<bool>(), participants)).prop_map(|flags| State {
            shared: 0,
            flags,
            copy: 0,
        });
        let rows = 2 * usize::from(shared);
        let parts = (
            vec(own, rows),
            vec(prop::bool::weighted(0.05), rows),
            vec(start, 1..=3),
            any::<bool>(),
        );
        parts.prop_map(move |(mut lotteries, mut goal, starts, dead_end)| {
            goal[rows - 2..].fill(true);
            if dead_end && shared > 2 {
                lotteries[rows - 4..].iter_mut().for_each(Vec::clear);
            }
            Model {
                participants,
                lotteries,
                goal,
                starts,
                copies: 1,
            }
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn chains_agree_with_the_oracle(model in models()) {
        let plain = model.unfold();
        (0..3).for_each(|s| check_chain(&model.checker(s), &plain));
    }

    #[test]
    fn extremes_and_policies_agree_with_the_oracle(model in models()) {
        let plain = model.unfold();
        prop_assume!(oracle::policies(&plain.choices) <= 300);
        let best = oracle::extremes(&plain.goal, &plain.choices, &plain.starts);
        (0..3).for_each(|s| check_decisions(&model.checker(s), &plain, &best));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn iteration_agrees_with_the_oracle(model in models(), symmetry in 0..3u8) {
        let plain = model.unfold();
        prop_assume!(oracle::policies(&plain.choices) <= 300 && plain.states.len() > 4);
        let best = oracle::extremes(&plain.goal, &plain.choices, &plain.starts);
        let large = Model { copies: 401, ..model };
        check_chain(&large.checker(symmetry), &plain);
        check_decisions(&large.checker(symmetry), &plain, &best);
    }

    #[test]
    fn simulation_agrees_with_the_oracle(model in models(), seed in any::<u64>()) {
        let (plain, checker) = (model.unfold(), model.checker(0));
        let rows = plain.mixed();
        let within = plain.chain(&rows).within(&plain.starts, 3)[3].to_f64().value();
        let until = until(&checker).choose_at_random().seed(seed).max_steps(3);
        let share = until.simulate(4_000).unwrap().probability().unwrap().value();
        prop_assert!((share - within).abs() <= 4.5 * (within * (1.0 - within) / 4_000.0).sqrt());
    }
}

mod large {
    #[test]
    #[ignore = "takes seconds"]
    fn with_all_cases() {
        crate::in_full(&[
            super::chains_agree_with_the_oracle,
            super::extremes_and_policies_agree_with_the_oracle,
            super::iteration_agrees_with_the_oracle,
            super::simulation_agrees_with_the_oracle,
        ]);
    }
}
