//! A random statechart with regions, histories, final states, and raised and deferred events.
//!
//! The state `S3` may have the field `n3`, which counts. The events are `E0` to `E3`.

use super::Dice;

pub const EVENTS: usize = 4;
pub const LONGEST_CHAIN: usize = 20;

pub struct Chart {
    pub states: Vec<State>,
    pub start: Vec<usize>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Atomic,
    Compound,
    Parallel,
    Final,
    History { deep: bool },
}

pub struct State {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub counts: bool,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
    pub default: Option<(Vec<usize>, Vec<Action>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Event(usize),
    Any,
    Done(usize),
    Eventless,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Plain,
    Reenter,
    Within,
    Defer,
}

pub struct Row {
    pub source: usize,
    pub trigger: Trigger,
    pub guard: Option<Test>,
    /// Whether it adds one to the field of its source.
    pub counts: bool,
    pub actions: Vec<Action>,
    pub targets: Vec<usize>,
    pub effect: Effect,
}

/// Holds if whether the state is active equals the flag.
pub type Test = (usize, bool);

pub struct Action {
    /// The event that it raises, or else the number that it emits.
    pub deed: Result<usize, usize>,
    pub condition: Option<Test>,
}

impl Chart {
    pub fn new(seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let mut chart = Self {
            states: Vec::new(),
            start: vec![0],
            rows: Vec::new(),
        };
        chart.add(dice, None, Kind::Parallel);
        let second = dice.pick(&[Kind::Atomic, Kind::Atomic, Kind::Compound]);
        chart.add(dice, None, second);
        if dice.one_in(3) {
            chart.start = chart.targets(dice, None);
        }
        for state in 0..chart.states.len() {
            let (kind, parent) = (chart.states[state].kind, chart.states[state].parent);
            if matches!(kind, Kind::History { .. }) {
                let targets = chart.targets(dice, parent);
                let is_sound = targets.iter().all(|&target| {
                    !chart.is_history(target) || chart.states[target].parent != parent
                });
                chart.states[state].default = (is_sound && dice.one_in(2))
                    .then(|| (targets, chart.actions(dice, 300 + state)));
                continue;
            }
            (chart.states[state].entry, chart.states[state].exit) = (
                chart.actions(dice, 100 + state),
                chart.actions(dice, 200 + state),
            );
            if matches!(kind, Kind::Compound | Kind::Parallel) && dice.one_in(4) {
                chart.states[state].default = Some((
                    chart.targets(dice, Some(state)),
                    chart.actions(dice, 300 + state),
                ));
            }
        }
        chart.rows = (0..24).map(|tag| chart.row(dice, tag)).collect();
        // Mostly inner rows first, as SCXML has it, or the outer ones would hide them.
        let mut keys: Vec<(usize, Row)> = chart
            .rows
            .drain(..)
            .map(|row| (row.source + dice.below(6), row))
            .collect();
        keys.sort_by_key(|(key, _)| std::cmp::Reverse(*key));
        chart.rows = keys.into_iter().map(|(_, row)| row).collect();
        chart
    }

    pub fn is_history(&self, state: usize) -> bool {
        matches!(self.states[state].kind, Kind::History { .. })
    }

    /// The superstates around `state`, from the inside out.
    pub fn ancestors(&self, state: usize) -> Vec<usize> {
        std::iter::successors(self.states[state].parent, |&outer| {
            self.states[outer].parent
        })
        .collect()
    }

    /// Whether `state` lies strictly inside `outer`.
    pub fn is_inside(&self, state: usize, outer: Option<usize>) -> bool {
        outer.is_none_or(|outer| self.ancestors(state).contains(&outer))
    }

    pub fn children(&self, parent: Option<usize>) -> Vec<usize> {
        (0..self.states.len())
            .filter(|&state| self.states[state].parent == parent && !self.is_history(state))
            .collect()
    }

    fn add(&mut self, dice: &mut Dice, parent: Option<usize>, kind: Kind) {
        let counts =
            matches!(kind, Kind::Atomic | Kind::Compound | Kind::Parallel) && dice.one_in(3);
        let index = self.states.len();
        self.states.push(State {
            kind,
            parent,
            counts,
            entry: Vec::new(),
            exit: Vec::new(),
            default: None,
        });
        if !matches!(kind, Kind::Compound | Kind::Parallel) {
            return;
        }
        if dice.one_in(2) {
            let deep = dice.one_in(2);
            self.add(dice, Some(index), Kind::History { deep });
        }
        for at in 0..2 {
            let has_room = self.ancestors(index).len() < 3 && self.states.len() < 11;
            let kinds: &[Kind] = match (kind, has_room) {
                (Kind::Parallel, true) => &[
                    Kind::Compound,
                    Kind::Compound,
                    Kind::Compound,
                    Kind::Compound,
                    Kind::Parallel,
                    Kind::Atomic,
                ],
                (Kind::Parallel, false) => &[Kind::Compound],
                (_, true) if at == 0 => &[
                    Kind::Atomic,
                    Kind::Atomic,
                    Kind::Atomic,
                    Kind::Compound,
                    Kind::Parallel,
                ],
                _ if at == 0 => &[Kind::Atomic],
                _ => &[Kind::Atomic, Kind::Final],
            };
            let child = dice.pick(kinds);
            self.add(dice, Some(index), child);
        }
    }

    fn any(&self, dice: &mut Dice, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let all: Vec<usize> = (0..self.states.len())
            .filter(|&state| wanted(state))
            .collect();
        (!all.is_empty()).then(|| dice.pick(&all))
    }

    /// A state inside `outer`, and sometimes one in another region.
    fn targets(&self, dice: &mut Dice, outer: Option<usize>) -> Vec<usize> {
        let first = self
            .any(dice, |state| self.is_inside(state, outer))
            .expect("a superstate has states");
        let extent = |state: usize| {
            if self.is_history(state) {
                self.ancestors(state)[0]
            } else {
                state
            }
        };
        let second = self.any(dice, |state| {
            let (a, b) = (extent(first), extent(state));
            let common = self
                .ancestors(a)
                .into_iter()
                .find(|&common| self.is_inside(b, Some(common)));
            let are_apart = a != b && !self.is_inside(a, Some(b)) && !self.is_inside(b, Some(a));
            self.is_inside(state, outer)
                && are_apart
                && common.is_some_and(|common| self.states[common].kind == Kind::Parallel)
        });
        std::iter::once(first)
            .chain(second.filter(|_| dice.one_in(4)))
            .collect()
    }

    fn test(&self, dice: &mut Dice, odds: usize) -> Option<Test> {
        let state = self.any(dice, |state| !self.is_history(state))?;
        dice.one_in(odds).then(|| (state, dice.one_in(2)))
    }

    fn actions(&self, dice: &mut Dice, tag: usize) -> Vec<Action> {
        let mut actions = vec![Action {
            deed: Err(tag),
            condition: self.test(dice, 3),
        }];
        if dice.one_in(14) {
            actions.push(Action {
                deed: Ok(dice.below(EVENTS)),
                condition: self.test(dice, 2),
            });
        }
        actions
    }

    fn can_complete(&self, state: usize) -> bool {
        let mut children = self.children(Some(state)).into_iter();
        match self.states[state].kind {
            Kind::Parallel => children.all(|region| self.can_complete(region)),
            _ => children.any(|child| self.states[child].kind == Kind::Final),
        }
    }

    fn row(&self, dice: &mut Dice, tag: usize) -> Row {
        let source = self
            .any(dice, |state| {
                matches!(
                    self.states[state].kind,
                    Kind::Atomic | Kind::Compound | Kind::Parallel
                )
            })
            .expect("there are states");
        let trigger = match (
            dice.below(24),
            self.any(dice, |state| self.can_complete(state)),
        ) {
            (0, _) => Trigger::Any,
            (1, _) if self.states[source].kind == Kind::Atomic => Trigger::Eventless,
            (2..6, Some(done)) => Trigger::Done(done),
            _ => Trigger::Event(dice.below(EVENTS)),
        };
        let near = self
            .ancestors(source)
            .into_iter()
            .find(|&outer| self.states[outer].kind == Kind::Compound);
        let has_children = !self.children(Some(source)).is_empty();
        let (targets, effect) = match dice.below(12) {
            0 if matches!(trigger, Trigger::Event(_)) && dice.one_in(2) => {
                (Vec::new(), Effect::Defer)
            }
            0 | 1 if trigger != Trigger::Eventless => (Vec::new(), Effect::Plain),
            2 if self.states[source].kind == Kind::Compound => {
                (self.targets(dice, Some(source)), Effect::Within)
            }
            3 if has_children => (self.targets(dice, Some(source)), Effect::Reenter),
            4..7 if has_children => (self.targets(dice, Some(source)), Effect::Plain),
            7..9 => (self.targets(dice, None), Effect::Plain),
            _ => (self.targets(dice, near), Effect::Plain),
        };
        // An eventless row that waits for its target to be inactive seldom runs for ever.
        let eventless_guard = targets
            .first()
            .filter(|_| trigger == Trigger::Eventless)
            .map(|&target| {
                (
                    if self.is_history(target) {
                        self.ancestors(target)[0]
                    } else {
                        target
                    },
                    false,
                )
            });
        let acts = effect != Effect::Defer;
        let actions = if acts {
            self.actions(dice, tag)
        } else {
            Vec::new()
        };
        Row {
            source,
            trigger,
            guard: self
                .test(dice, 4)
                .filter(|_| trigger != Trigger::Eventless)
                .or(eventless_guard),
            counts: acts && self.states[source].counts,
            actions,
            targets,
            effect,
        }
    }
}
