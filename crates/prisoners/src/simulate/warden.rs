//! Who is taken to the room on each day.

use fsm_core::support::mix;
use rand::distr::{Uniform, weighted::WeightedIndex};
use rand_pcg::Pcg64Mcg;

use crate::protocols::headcount;
use crate::protocols::{Error, Event, PrisonState, Protocol};

/// A rule for picking each day's visitor. The default is [`uniform`](Self::uniform).
///
/// For a rule of your own, step the [`Prison`](crate::Prison) with a [`fsm_core::Runner`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "scheduler", alias = "adversary")]
pub struct Warden(Rule);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Rule {
    #[default]
    Uniform,
    Weighted(Vec<u32>),
    RoundRobin,
    Schedule(Vec<usize>),
    Spiteful(u64),
}

impl Warden {
    /// Picks each prisoner with the same chance.
    pub fn uniform() -> Self {
        Self(Rule::Uniform)
    }

    /// Picks each prisoner with a chance in proportion to his weight, which must be at least 1.
    pub fn weighted(weights: impl IntoIterator<Item = u32>) -> Self {
        Self(Rule::Weighted(weights.into_iter().collect()))
    }

    /// Takes prisoners 1 to n in turn, again and again.
    pub fn round_robin() -> Self {
        Self(Rule::RoundRobin)
    }

    /// Takes the prisoners with these numbers, which count from 1, and then stops.
    pub fn schedule(numbers: impl IntoIterator<Item = usize>) -> Self {
        Self(Rule::Schedule(numbers.into_iter().collect()))
    }

    /// Takes the prisoners in turn, but puts off each visit that would change anything.
    ///
    /// He brings yesterday's visitor back instead, until the visit would be idle or he has waited
    /// `patience` days. So he is fair: nobody stays away for more than n × (`patience` + 1) days.
    pub fn spiteful(patience: u64) -> Self {
        Self(Rule::Spiteful(patience))
    }

    /// Checks the rule against the number of prisoners, and builds its tables.
    pub(crate) fn scheduler(&self, prisoners: usize) -> Result<Scheduler<'_>, Error> {
        let count = headcount(prisoners)?;
        Ok(match &self.0 {
            Rule::Uniform => Scheduler::Uniform(uniform(count)),
            Rule::Weighted(weights) => {
                if weights.len() != prisoners {
                    return Err(Error::WeightCount {
                        weights: weights.len(),
                        prisoners,
                    });
                }
                if let Some(index) = weights.iter().position(|&weight| weight == 0) {
                    return Err(Error::ZeroWeight { number: index + 1 });
                }
                let table = WeightedIndex::new(weights.iter().map(|&weight| u64::from(weight)));
                Scheduler::Weighted(table.expect("a million positive 32-bit weights fit 64 bits"))
            }
            Rule::RoundRobin => Scheduler::RoundRobin { patience: 0 },
            Rule::Spiteful(patience) => Scheduler::RoundRobin {
                patience: *patience,
            },
            Rule::Schedule(numbers) => {
                let stranger = |number: &usize| !(1..=prisoners).contains(number);
                if let Some(index) = numbers.iter().position(stranger) {
                    return Err(Error::NoSuchPrisoner {
                        day: index + 1,
                        number: numbers[index],
                        prisoners,
                    });
                }
                Scheduler::Schedule(numbers)
            }
        })
    }
}

/// A [`Warden`] that has been checked against the number of prisoners, with its tables.
pub(crate) enum Scheduler<'a> {
    Uniform(Uniform<u32>),
    Weighted(WeightedIndex<u64>),
    RoundRobin { patience: u64 },
    Schedule(&'a [usize]),
}

/// Draws the index of one of `prisoners`, who must be at least 1.
pub(crate) fn uniform(prisoners: u32) -> Uniform<u32> {
    Uniform::new(0, prisoners).expect("there is a prisoner")
}

/// What a round-robin or spiteful warden remembers.
#[derive(Default)]
pub(crate) struct RoundRobin {
    due: usize,
    last: Option<usize>,
    waited: u64,
}

impl RoundRobin {
    /// The index of today's visitor.
    pub(crate) fn pick<P: Protocol>(
        &mut self,
        protocol: &P,
        prison: &PrisonState<P::State, P::Date>,
        patience: u64,
    ) -> usize {
        match self.last {
            Some(last) if self.waited < patience && !is_idle(protocol, prison, self.due) => {
                self.waited += 1;
                last
            }
            _ => {
                let visitor = self.due;
                *self = Self {
                    due: (visitor + 1) % prison.cells.len(),
                    last: Some(visitor),
                    waited: 0,
                };
                visitor
            }
        }
    }
}

/// Whether the prisoner at `index` would do nothing and learn nothing today.
fn is_idle<P: Protocol>(
    protocol: &P,
    prison: &PrisonState<P::State, P::Date>,
    index: usize,
) -> bool {
    let before = &prison.cells[index].state;
    let (mut after, mut action) = (before.clone(), None);
    let visit = Event::Visit {
        date: prison.date(),
        lamp: prison.lamp(),
    };
    let _ = protocol.step(&mut after, &visit, &mut action);
    action.is_none() && after == *before
}

/// Stream `number` of a seed. Simulations take the numbers below 2⁶³, and the tuner the rest.
pub(crate) fn stream(seed: u64, number: u64) -> Pcg64Mcg {
    // Three Feistel rounds give each pair of words a state of its own.
    let high = seed ^ mix(number);
    let low = number ^ mix(high);
    Pcg64Mcg::new(u128::from(high ^ mix(low)) << 64 | u128::from(low))
}
