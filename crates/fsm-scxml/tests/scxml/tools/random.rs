//! Random declarations, with their rows in any order.
//!
//! No step of one can go on for ever. A row for `E1` raises only later events. All else that a step
//! sets off, which is `Late`, completions and eventless rows, moves only to a later sibling.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub const EVENTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Leaf,
    Final,
    Compound,
    Parallel,
    History { deep: bool },
}

struct State {
    kind: Kind,
    parent: Option<usize>,
}

struct Generator {
    random: Pcg64,
    states: Vec<State>,
    /// Also final states, timers, and `in` among actions, in which the outside interpreter departs from the standard.
    is_full: bool,
    outputs: usize,
}

/// The source of a module with a random `Chart`.
pub fn declaration(seed: u64, is_full: bool) -> String {
    let mut generator = Generator {
        random: Pcg64::seed_from_u64(seed),
        states: Vec::new(),
        is_full,
        outputs: 0,
    };
    let states = generator.children(None, 0);
    let lines = generator.table().join("\n        ");
    let events: Vec<_> = (0..EVENTS).map(|number| format!("E{number}")).collect();
    let arms: String = events
        .iter()
        .map(|event| format!("{event:?} => Some(Self::{event}), "))
        .collect();
    format!(
        "fsm_core::automaton! {{
    pub struct Chart;
    #[derive(Clone, Debug)]
    pub states State {{ {states} }}
    #[derive(Clone, Debug)]
    pub events Event {{ {}, Late }}
    #[derive(Debug)]
    pub outputs Output {{ Say(u32) }}
    limits {{ raised: 200 }}
    #[allow(unreachable)]
    table {{
        {lines}
    }}
}}
impl Event {{
    pub fn from_name(name: &str) -> Option<Self> {{ match name {{ {arms}_ => None }} }}
}}
pub fn active(state: &State) -> Vec<&'static str> {{
    let states = <Chart as fsm_core::Describe>::GRAPH.states();
    fsm_core::view::View::active(&Chart, state).into_iter().map(|index| states[index].name()).collect()
}}
",
        events.join(", ")
    )
}

impl Generator {
    fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    fn pick(&mut self, fits: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let all: Vec<_> = (0..self.states.len())
            .filter(|&state| fits(self, state))
            .collect();
        all.choose(&mut self.random).copied()
    }

    fn outwards(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&inner| self.states[inner].parent)
    }

    fn is_inside(&self, state: usize, outer: usize) -> bool {
        self.outwards(state).skip(1).any(|around| around == outer)
    }

    fn is_history(&self, state: usize) -> bool {
        matches!(self.states[state].kind, Kind::History { .. })
    }

    fn children(&mut self, parent: Option<usize>, depth: usize) -> String {
        let in_parallel = parent.is_some_and(|parent| self.states[parent].kind == Kind::Parallel);
        let count = self.random.random_range(2..4);
        let has_history = parent.is_some() && self.chance(0.5);
        let mut all = Vec::new();
        for place in 0..count + usize::from(has_history) {
            let may_nest = depth < 3 && self.states.len() < 14;
            let kind = match self.random.random_range(0..10) {
                draw if place == count => Kind::History { deep: draw < 5 },
                _ if depth == 0 && place == 0 => {
                    [Kind::Parallel, Kind::Compound][self.random.random_range(0..3) / 2]
                }
                0..8 if in_parallel && depth < 4 && self.states.len() < 20 => Kind::Compound,
                0..2 if may_nest => Kind::Compound,
                2 | 8 if may_nest => Kind::Parallel,
                5..8 if self.is_full && !in_parallel && depth > 0 && place > 0 => Kind::Final,
                _ => Kind::Leaf,
            };
            let index = self.states.len();
            self.states.push(State { kind, parent });
            all.push(match kind {
                Kind::Leaf => format!("S{index}"),
                Kind::Final => format!("final S{index}"),
                Kind::History { deep } => {
                    format!("{}history S{index}", if deep { "deep " } else { "" })
                }
                Kind::Compound => format!(
                    "S{index} contains {{ {} }}",
                    self.children(Some(index), depth + 1)
                ),
                Kind::Parallel => format!(
                    "S{index} regions {{ {} }}",
                    self.children(Some(index), depth + 1)
                ),
            });
        }
        all.join(", ")
    }

    /// One state that `fits`, and now and then a second in another region.
    fn targets(&mut self, fits: impl Fn(&Self, usize) -> bool) -> Option<(String, Vec<usize>)> {
        let first = self.pick(&fits)?;
        let second = self.pick(|this, other| {
            let common = this
                .outwards(first)
                .find(|&outer| outer == other || this.is_inside(other, outer));
            let is_own_history =
                |at: usize| this.is_history(at) && this.states[at].parent == common;
            fits(this, other)
                && common.is_some_and(|at| {
                    at != first && at != other && this.states[at].kind == Kind::Parallel
                })
                && !is_own_history(first)
                && !is_own_history(other)
        });
        Some(match second.filter(|_| self.chance(0.25)) {
            Some(second) => (format!("S{first} & S{second}"), vec![first, second]),
            None => (format!("S{first}"), vec![first]),
        })
    }

    fn condition(&mut self) -> String {
        let [one, other] =
            [(); 2].map(|()| self.pick(|this, state| !this.is_history(state)).unwrap());
        match self.random.random_range(0..4) {
            0 => format!("in S{one}"),
            1 => format!("!in S{one}"),
            2 => format!("in S{one} || in S{other}"),
            _ => format!("!(in S{one} && in S{other})"),
        }
    }

    fn actions(&mut self, raise: Option<String>) -> String {
        self.outputs += 1;
        let mut actions = format!("/ Say({})", self.outputs);
        if let Some(event) = raise.filter(|_| self.chance(0.35)) {
            actions += &format!(", raise {event}");
        }
        if self.is_full && self.chance(0.2) {
            actions += &format!(" if {}", self.condition());
        }
        actions
    }

    fn row(&mut self, source: usize) -> String {
        let event = self.random.random_range(0..EVENTS);
        let (events, last) = match self.random.random_range(0..12) {
            0 if event > 0 => (format!("E0 | E{event}"), event),
            1 | 2 if self.is_full => (
                format!("after {}us", self.random.random_range(500_000..3_000_000)),
                0,
            ),
            _ => (format!("E{event}"), event),
        };
        let guard = if self.chance(0.3) {
            format!("[{}]", self.condition())
        } else {
            String::new()
        };
        let raise =
            (last + 1 < EVENTS).then(|| format!("E{}", self.random.random_range(last + 1..EVENTS)));
        let parent = self.states[source].parent;
        let targets = match self.random.random_range(0..10) {
            0 => None,
            1 | 2 => self.targets(|this, state| this.is_inside(state, source)),
            3..7 => self
                .targets(|this, state| parent.is_none_or(|parent| this.is_inside(state, parent))),
            _ => self.targets(|_, _| true),
        };
        let Some((names, targets)) = targets else {
            // Interpreters differ on the order of a superstate's targetless transition and a region's.
            let actions = self
                .actions(raise.filter(|_| self.is_full || self.states[source].kind == Kind::Leaf));
            return format!("S{source} + {events} {guard} {actions} => stay;");
        };
        let is_inward = targets.iter().all(|&target| self.is_inside(target, source));
        // SCXML cannot say exactly what a plain row does that goes through a parallel state in its source.
        let is_parallel = |at: usize| at >= source && self.states[at].kind == Kind::Parallel;
        let is_exact = !self.outwards(targets[0]).skip(1).any(is_parallel);
        let ways: &[_] = match self.states[source].kind {
            Kind::Compound if is_inward && is_exact => &["", "reenter", "within"],
            Kind::Compound if is_inward => &["reenter", "within"],
            _ if is_inward => &["reenter"],
            _ => &["", "reenter"],
        };
        let way = ways.choose(&mut self.random).unwrap();
        format!(
            "S{source} + {events} {guard} {} => {way} {names};",
            self.actions(raise)
        )
    }

    fn forward_row(&mut self, source: usize) -> Option<String> {
        let parent = self.states[source].parent;
        let sibling = self.pick(|this, state| {
            state > source && this.states[state].parent == parent && !this.is_history(state)
        })?;
        if parent.is_some_and(|parent| self.states[parent].kind == Kind::Parallel) {
            return None;
        }
        let has_final = self
            .states
            .iter()
            .any(|state| state.parent == Some(source) && state.kind == Kind::Final);
        let trigger = match self.random.random_range(0..8) {
            _ if has_final => "+ done".to_owned(),
            0 => format!("[{}]", self.condition()),
            1..3 => "+ Late".to_owned(),
            _ => return None,
        };
        Some(format!(
            "S{source} {trigger} {} => S{sibling};",
            self.actions(None)
        ))
    }

    fn table(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.chance(0.5) {
            let (targets, _) = self.targets(|_, _| true).unwrap();
            let actions = if self.chance(0.5) {
                "/ Say(0)".to_owned()
            } else {
                String::new()
            };
            lines.push(format!("start {actions} => {targets};"));
        }
        for state in 0..self.states.len() {
            let State { kind, parent } = self.states[state];
            let owner = parent.filter(|_| self.is_history(state)).unwrap_or(state);
            if (kind == Kind::Compound || owner != state) && self.chance(0.5) {
                let (targets, _) = self
                    .targets(|this, at| this.is_inside(at, owner) && !this.is_history(at))
                    .unwrap();
                // Appendix D drops a history's actions if its owner is active already, and a table does not.
                let actions = if (owner == state || self.is_full) && self.chance(0.5) {
                    self.actions(None)
                } else {
                    String::new()
                };
                lines.push(format!("default S{state} {actions} => {targets};"));
            }
            if owner != state {
                continue;
            }
            for hook in ["entry", "exit"] {
                let raise = self.chance(0.4).then(|| "Late".to_owned());
                lines.push(format!("{hook} S{state} {};", self.actions(raise)));
            }
            if kind != Kind::Final {
                let count = self.random.random_range(0..3) + usize::from(kind == Kind::Leaf);
                lines.extend((0..count).map(|_| self.row(state)).collect::<Vec<_>>());
                lines.extend(self.forward_row(state));
            }
            if self.is_full && kind != Kind::Final && self.chance(0.1) {
                let period = self.random.random_range(500_000..3_000_000);
                lines.push(format!(
                    "S{state} + every {period}us {} => stay;",
                    self.actions(Some("E2".into()))
                ));
            }
        }
        lines.shuffle(&mut self.random);
        lines
    }
}
