//! Random graphs and random formulas.

use std::fmt;

use fsm_check::ltl::Property;
use fsm_check::{Checker, Ltl};
use fsm_core::{Automaton, Sink};
use rand::RngExt;
use rand_pcg::Pcg64;

pub const EVENTS: u8 = 3;

/// A state, and the event that leaves it: none, where a run has ended.
pub type Point = (u8, Option<u8>);

#[derive(Clone, Debug)]
pub struct Graph {
    pub next: Vec<[Option<u8>; EVENTS as usize]>,
    /// The atoms `a`, `b` and `c` of each state. The atom `e` is true of a step by event 0.
    pub labels: Vec<[bool; 3]>,
    pub starts: Vec<u8>,
    /// For each fairness class: whether it is strong, and its events as bits.
    pub fairness: Vec<(bool, u8)>,
}

impl Automaton for Graph {
    type State = u8;
    type Event<'e> = u8;
    type Output = u8;
    type Rejection = ();

    fn initial(&self, _: &mut impl Sink<u8>) -> u8 {
        0
    }

    fn step(&self, state: &mut u8, &event: &u8, out: &mut impl Sink<u8>) -> Result<(), ()> {
        *state = self.next[*state as usize][event as usize].ok_or(())?;
        out.emit(event);
        Ok(())
    }
}

impl Graph {
    pub fn random(random: &mut Pcg64, classes: usize) -> Self {
        let len = random.random_range(1..=6);
        let density = random.random_range(0.4..0.9);
        let mut edge = |_| {
            random
                .random_bool(density)
                .then(|| random.random_range(0..len))
        };
        let next = (0..len).map(|_| std::array::from_fn(&mut edge)).collect();
        Self {
            next,
            labels: (0..len)
                .map(|_| [0.5, 0.3, 0.8].map(|p| random.random_bool(p)))
                .collect(),
            starts: if random.random_bool(0.2) {
                vec![0, len - 1]
            } else {
                vec![0]
            },
            fairness: (0..classes)
                .map(|_| (random.random_bool(0.5), random.random_range(1..7)))
                .collect(),
        }
    }

    pub fn checker(&self) -> Checker<'static, Self> {
        let checker = Checker::with_events(self.clone(), 0..EVENTS).starts(self.starts.clone());
        self.fairness
            .iter()
            .fold(checker, |checker, &(strong, events)| {
                let class = move |event: &u8| events >> event & 1 == 1;
                if strong {
                    checker.strongly_fair(class)
                } else {
                    checker.weakly_fair(class)
                }
            })
    }

    pub fn property(&self, text: &str) -> Property<'_, u8, u8, u8> {
        let stepping = Ltl::parse(text)
            .unwrap()
            .step_atom("e", |_, _, outputs: &[u8], _| outputs == [0]);
        ["a", "b", "c"]
            .iter()
            .enumerate()
            .fold(stepping, |property, (atom, name)| {
                property.atom(name, move |&state: &u8| self.labels[state as usize][atom])
            })
    }

    /// The points at which a run can be in `state`.
    pub fn points(&self, state: u8) -> Vec<Point> {
        let events =
            (0..EVENTS).filter(|&event| self.next[state as usize][event as usize].is_some());
        let points: Vec<Point> = events.map(|event| (state, Some(event))).collect();
        if points.is_empty() {
            vec![(state, None)]
        } else {
            points
        }
    }

    pub fn after(&self, (state, event): Point) -> u8 {
        event.map_or(state, |event| {
            self.next[state as usize][event as usize].unwrap()
        })
    }

    pub fn atom(&self, (state, event): Point, atom: usize) -> bool {
        *self.labels[state as usize]
            .get(atom)
            .unwrap_or(&(event == Some(0)))
    }

    /// Whether a run that goes through just these points again and again is fair.
    pub fn is_fair(&self, points: &[Point]) -> bool {
        self.fairness.iter().all(|&(strong, events)| {
            let mut enabled = points.iter().map(|&(state, _)| self.enables(state, events));
            let owed = if strong {
                enabled.any(|on| on)
            } else {
                enabled.all(|on| on)
            };
            !owed
                || points
                    .iter()
                    .any(|&(_, event)| event.is_some_and(|event| events >> event & 1 == 1))
        })
    }

    pub fn enables(&self, state: u8, events: u8) -> bool {
        (0..EVENTS).any(|event| {
            events >> event & 1 == 1 && self.next[state as usize][event as usize].is_some()
        })
    }
}

/// Operators with the indices of their operands, which come before them.
#[derive(Clone, Debug)]
pub struct Formula(pub Vec<(&'static str, usize, usize)>);

pub const ATOMS: [&str; 4] = ["a", "b", "c", "e"];
pub const TEMPORAL: [&str; 7] = ["X", "F", "G", "U", "R", "W", "M"];

impl Formula {
    pub fn random(random: &mut Pcg64, most_operators: usize) -> Self {
        let mut formula = Self(Vec::new());
        let operators = random.random_range(1..=most_operators);
        formula.grow(random, operators);
        formula
    }

    fn grow(&mut self, random: &mut Pcg64, operators: usize) -> usize {
        let mut pick = |signs: &[&'static str]| signs[random.random_range(0..signs.len())];
        let node = if operators == 0 {
            (
                pick(&[
                    "a", "a", "a", "b", "b", "b", "c", "c", "c", "e", "e", "e", "true", "false",
                ]),
                0,
                0,
            )
        } else {
            match pick(&[
                "!", "X", "F", "F", "G", "G", "G", "&", "|", "->", "->", "<->", "xor", "U", "R",
                "W", "M",
            ]) {
                sign @ ("!" | "X" | "F" | "G") => (sign, self.grow(random, operators - 1), 0),
                sign => {
                    let left = random.random_range(0..operators);
                    (
                        sign,
                        self.grow(random, left),
                        self.grow(random, operators - 1 - left),
                    )
                }
            }
        };
        self.0.push(node);
        self.0.len() - 1
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut texts: Vec<String> = Vec::new();
        for &(sign, a, b) in &self.0 {
            texts.push(match sign {
                "a" | "b" | "c" | "e" | "true" | "false" => sign.to_owned(),
                "!" | "X" | "F" | "G" => format!("{sign}({})", texts[a]),
                _ => format!("({}) {sign} ({})", texts[a], texts[b]),
            });
        }
        f.write_str(texts.last().unwrap())
    }
}
