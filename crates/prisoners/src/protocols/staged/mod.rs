//! Protocols in which the meaning of the lamp changes with the date.

pub(crate) mod plan;
mod presets;
mod purse;
mod text;

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use fsm_core::{Automaton, Sink};

use self::plan::{Plan, Task};
pub use self::purse::Purse;
use self::purse::Rule;
use crate::protocols::{Action, Error, Event, Lamp, LampAtStart, Prisoner, Promise, Protocol};

/// A protocol that moves tokens and badges through the lamp, by a plan of stages.
///
/// Each prisoner starts with one *token*. A *badge* makes its holder a counter, and comes with a
/// debt: his quota of tokens. The quotas add up to n. The plan says what a lit lamp carries on
/// each night. A visitor first takes what it carried last night, and then may leave tonight's
/// cargo, so nothing is made or lost when a stage changes. Nobody parts with his last badge while
/// in debt. Whoever holds every badge and no debt therefore knows that nobody else has a token
/// left, and declares. That holds for every plan and every warden.
///
/// A plan is text, which [`FromStr`] reads and [`Display`](fmt::Display) writes:
///
/// ```
/// use prisoners::{Prison, Staged};
///
/// let protocol: Staged = "
///     format 1
///     prisoners 9
///     named quota 3 crown                    # prisoner 1 is the head counter
///     named quota 3
///     round quota 3 wait 0 grow 2 linger 0   # a snowball finds the third counter
///     repeat
///     tokens days 60                         # tokens go to counters in debt
///     collect 1 days 40                      # badges go to the head, 1 at a time
/// ".parse()?;
/// assert_eq!(Prison::new(protocol).simulation().repeat(1000)?.executed(), 0);
/// # Ok::<(), prisoners::Error>(())
/// ```
///
/// | Line | Meaning |
/// |---|---|
/// | `named quota Q [crown]` | The next prisoner, from 1, starts with a badge. |
/// | `round quota Q wait W grow G linger L [crown]` | A snowball round. For W nights the lamp carries a token. For G nights it carries the badge and one token more each night, and the first visitor who cannot add his own keeps it all. For L more nights it waits for a visitor who can. |
/// | `deal B` | No tokens and no counters: all start with a badge, and prisoner 1 with the rest of B. |
/// | `tokens days D` | Spare tokens go to counters in debt. |
/// | `pair K days D` | Bundles of K badges merge in pairs. |
/// | `elect K days D` | The crown joins a bundle of K, and stays with the first who has a badge to add. |
/// | `collect K days D` | Bundles of K go to the holder of the crown. |
/// | `repeat` | The stages from here on repeat for ever. |
///
/// A plan that could not end under a random warden is refused, with [`Error::Plan`]. A stage takes
/// at most 2 × 10⁹ days, and a part of a round at most 10,000.
///
/// A later version may give [`fastest`](Self::fastest) and its like quicker plans. To keep one as
/// it is, store its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged {
    pub(crate) plan: Plan,
    badges: i32,
    named: Vec<Purse>,
    pub(crate) spans: Vec<Span>,
}

/// Consecutive days on which a lit lamp carries the same cargo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    rule: Rule,
    pub days: u32,
    /// What a lit lamp carries on the night after each of these days.
    pub cargo: Purse,
    /// What it carried on the night before the first.
    pub inherited: Purse,
    /// What the plan hands to the visitor of the first day.
    pub issued: Purse,
    pub next: u32,
}

/// A place in the stages of a [`Staged`] protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(fsm_check::Pack))]
pub struct StageDate {
    pub(crate) span: u32,
    pub(crate) day: u32,
}

impl Staged {
    /// Lays out the calendar of a plan that has passed its check.
    pub(crate) fn new(plan: Plan) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        let mut push = |rule, days, cargo, issued| {
            if days > 0 {
                let inherited = spans.last().map_or(Purse::EMPTY, |span| span.cargo);
                spans.push(Span {
                    rule,
                    days,
                    cargo,
                    inherited,
                    issued,
                    next: spans.len() as u32 + 1,
                });
            }
        };
        let mut named = Vec::new();
        for counter in &plan.counters {
            let badge = Purse::new(-(counter.quota as i32), 1, counter.crown);
            let Some(round) = counter.round else {
                named.push(badge.plus(Purse::TOKEN));
                continue;
            };
            push(Rule::Spare, round.wait, Purse::TOKEN, Purse::EMPTY);
            let mut pile = if round.wait > 0 {
                badge.plus(Purse::TOKEN)
            } else {
                badge
            };
            for day in 0..round.grow {
                pile = pile.plus(Purse::TOKEN);
                push(
                    Rule::Roll,
                    1,
                    pile,
                    if day == 0 { badge } else { Purse::EMPTY },
                );
            }
            push(Rule::Roll, round.linger, pile, Purse::EMPTY);
        }
        // The first stage of the cycle is laid out twice, because it follows two different nights.
        for stage in plan.stages.iter().chain([&plan.stages[plan.repeat_from]]) {
            let bundle = |badges: u32, crown| Purse::new(0, badges as i32, crown);
            match stage.task {
                Task::Tokens => push(Rule::Spare, stage.days, Purse::TOKEN, Purse::EMPTY),
                Task::Pair(size) => push(Rule::Pair, stage.days, bundle(size, false), Purse::EMPTY),
                Task::Collect(size) => {
                    push(Rule::Report, stage.days, bundle(size, false), Purse::EMPTY)
                }
                Task::Elect(size) => {
                    push(Rule::Elect, stage.days, bundle(size, true), Purse::CROWN)
                }
            }
        }
        let last = spans.len() - 1;
        spans[last].next = (spans.len() - (plan.stages.len() - plan.repeat_from)) as u32;
        Self {
            badges: plan.badges() as i32,
            plan,
            named,
            spans,
        }
    }
}

impl Automaton for Staged {
    type State = Purse;
    type Event<'e> = Event<StageDate>;
    type Output = Action;
    type Rejection = Infallible;

    fn initial(&self, _: &mut impl Sink<Action>) -> Purse {
        match self.plan.dealt {
            Some(_) => Purse::new(0, 1, false),
            None => Purse::TOKEN,
        }
    }

    /// A date that this plan does not have is a day on which he touches nothing.
    #[inline(always)]
    fn step(
        &self,
        purse: &mut Purse,
        event: &Event<StageDate>,
        out: &mut impl Sink<Action>,
    ) -> Result<(), Infallible> {
        let &Event::Visit { date, lamp } = event else {
            return Ok(());
        };
        let Some(span) = self.spans.get(date.span as usize) else {
            return Ok(());
        };
        let held = match (date.day, lamp) {
            (0, Lamp::On) => purse.plus(span.issued).plus(span.inherited),
            (0, Lamp::Off) => purse.plus(span.issued),
            (_, Lamp::On) => purse.plus(span.cargo),
            (_, Lamp::Off) => *purse,
        };
        let complete = (held.badges == self.badges) & (held.tokens == 0);
        if !complete && span.rule.gives(held, span.cargo) {
            *purse = held.minus(span.cargo);
            if lamp == Lamp::Off {
                out.emit(Action::SwitchOn);
            }
        } else {
            *purse = held;
            if lamp == Lamp::On {
                out.emit(Action::SwitchOff);
            }
            if complete {
                out.emit(Action::Declare);
            }
        }
        Ok(())
    }
}

impl Protocol for Staged {
    type Date = StageDate;

    fn prisoners(&self) -> usize {
        self.plan.prisoners as usize
    }

    #[inline]
    fn tomorrow(&self, StageDate { span, day }: StageDate) -> StageDate {
        match self.spans.get(span as usize) {
            Some(current) if day + 1 < current.days => StageDate { span, day: day + 1 },
            Some(current) => StageDate {
                span: current.next,
                day: 0,
            },
            None => StageDate { span, day },
        }
    }

    fn assumes(&self) -> LampAtStart {
        LampAtStart::Off
    }

    fn role(&self, prisoner: Prisoner) -> Purse {
        match self.plan.dealt {
            Some(badges) if prisoner.index() == 0 => {
                Purse::new(0, (badges - self.plan.prisoners + 1) as i32, false)
            }
            _ => self
                .named
                .get(prisoner.index())
                .copied()
                .unwrap_or_else(|| self.initial(&mut ())),
        }
    }

    fn promises(&self) -> Promise {
        Promise::RandomWarden
    }

    fn leads(&self, purse: &Purse) -> bool {
        purse.has_crown()
    }

    fn describe(&self, purse: &Purse) -> String {
        format!("holding {purse}")
    }
}

impl FromStr for Staged {
    type Err = Error;

    fn from_str(plan: &str) -> Result<Self, Error> {
        text::parse(plan).map(Self::new)
    }
}

impl fmt::Display for Staged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)
    }
}
