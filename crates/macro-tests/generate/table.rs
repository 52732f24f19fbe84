//! A random table with nested states, fields, awkward names and overlapping patterns.
//!
//! Every number is below 4. An event is a kind and a number, which [`KINDS`] spell in Rust.

use std::collections::BTreeMap;

use super::Dice;

const STATES: [&str; 16] = [
    "Some", "None", "Ok", "Err", "Option", "History", "Output", "A", "Default", "State", "Result",
    "Sink", "after", "done", "regions", "r#loop",
];
const VARIABLES: [&str; 10] = [
    "out", "state", "event", "next", "sink", "name", "value0", "after", "r#type", "level",
];

/// The variants of the events, with the number of values that each can hold.
pub const KINDS: [(&str, u8); 5] = [
    ("Go", 1),
    ("Set", 4),
    ("Pick", 3),
    ("Maybe", 4),
    ("Flag", 2),
];

pub type Name = &'static str;
pub type Values = BTreeMap<Name, u8>;
pub type Input = (usize, u8);

pub struct Table {
    pub seed: u64,
    pub states: Vec<State>,
    pub start: Target,
    pub rows: Vec<Row>,
    pub hooks: Vec<Hook>,
}

pub struct State {
    pub name: Name,
    pub parent: Option<usize>,
    /// Those of the superstates around it, and then its own.
    pub fields: Vec<Name>,
}

/// A pattern as it is written, with the values that it matches and the variable that it binds.
#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    pub values: Vec<u8>,
    pub variable: Option<Name>,
}

pub struct Row {
    pub sources: Vec<usize>,
    pub fields: Vec<(Name, Pattern)>,
    /// Alternatives, each with its kind. With none, the row takes every event.
    pub events: Vec<(usize, Pattern)>,
    /// Holds if the value is below the number.
    pub guard: Option<(Value, u8)>,
    pub actions: Vec<Action>,
    pub target: Option<Target>,
}

pub struct Target {
    pub state: usize,
    pub fields: Vec<(Name, Value)>,
}

pub struct Hook {
    pub is_entry: bool,
    pub state: usize,
    pub tag: u8,
    /// The field that it emits, and whether its pattern binds it.
    pub shown: Option<(Name, bool)>,
    /// The field that it counts up.
    pub counted: Option<Name>,
}

#[derive(Clone, Copy)]
pub enum Value {
    Number(u8),
    Variable(Name),
    /// `(variable + 1) % 4`
    Next(Name),
    /// `$two * 3 % 4`, where `$two` is the fragment `1 + 1`.
    Fragment,
}

pub enum Action {
    Emit(u8, Value),
    EmitIfOdd(u8, Value),
    EmitInBlock(u8, Value),
    Let(Name, Value),
}

impl Value {
    pub fn of(self, variables: &Values) -> u8 {
        match self {
            Self::Number(number) => number,
            Self::Variable(name) => variables[name],
            Self::Next(name) => (variables[name] + 1) % 4,
            Self::Fragment => 2,
        }
    }

    fn random(dice: &mut Dice, variables: &[Name]) -> Self {
        match dice.below(if variables.is_empty() { 2 } else { 7 }) {
            0 => Self::Number(dice.below(4) as u8),
            1 => Self::Fragment,
            2 | 3 => Self::Next(dice.pick(variables)),
            _ => Self::Variable(dice.pick(variables)),
        }
    }
}

impl Pattern {
    fn new(text: impl Into<String>, values: &[u8]) -> Self {
        Self {
            text: text.into(),
            values: values.to_vec(),
            variable: None,
        }
    }

    fn binding(variable: Name) -> Self {
        Self {
            variable: Some(variable),
            ..Self::new(variable, &[0, 1, 2, 3])
        }
    }

    fn number(dice: &mut Dice) -> Self {
        let all: [(&str, &[u8]); 9] = [
            ("zero", &[0]),
            ("zero", &[0]),
            ("N", &[1]),
            ("Low::MAX", &[1]),
            ("High::MAX", &[3]),
            ("<High>::MAX", &[3]),
            ("2", &[2]),
            ("1..3", &[1, 2]),
            ("0 | 3", &[0, 3]),
        ];
        let (text, values) = dice.pick(&all);
        Self::new(text, values)
    }

    /// What follows the variant's name.
    fn payload(dice: &mut Dice, kind: usize, variable: Option<Name>) -> Self {
        let within = |open: &str, inner: Self, close: &str| Self {
            text: format!("{open}{}{close}", inner.text),
            ..inner
        };
        let one_of = |dice: &mut Dice, texts: &[&str]| {
            let value = dice.below(texts.len());
            Self::new(texts[value], &[value as u8])
        };
        match (KINDS[kind].0, variable) {
            ("Set", Some(variable)) => within("(", Self::binding(variable), ")"),
            _ if kind == 0 || dice.one_in(3) => Self::new("", &[0, 1, 2, 3]),
            ("Set", _) => within("(", Self::number(dice), ")"),
            ("Pick", _) => one_of(dice, &["(Ticked::None)", "(Ticked::Some)", "(Ticked::All)"]),
            ("Maybe", _) => dice.pick(&[
                Self::new("(None)", &[0]),
                Self::new("(Some(_))", &[1, 2, 3]),
                Self::new("(Some(N))", &[1]),
            ]),
            _ => one_of(dice, &[" { on: false }", " { on: true }"]),
        }
    }
}

impl Row {
    /// The row's variables, if it fires.
    pub fn matches(
        &self,
        table: &Table,
        leaf: usize,
        fields: &Values,
        (kind, value): Input,
    ) -> Option<Values> {
        self.sources
            .iter()
            .find(|source| table.outwards(leaf).contains(source))?;
        let event = self
            .events
            .iter()
            .find(|(own, pattern)| *own == kind && pattern.values.contains(&value));
        (event.is_some() || self.events.is_empty()).then_some(())?;
        let mut variables = Values::new();
        let tests = self
            .fields
            .iter()
            .map(|(field, pattern)| (pattern, fields[field]));
        for (pattern, value) in tests.chain(event.map(|(_, pattern)| (pattern, value))) {
            pattern.values.contains(&value).then_some(())?;
            variables.extend(pattern.variable.map(|variable| (variable, value)));
        }
        let holds = self
            .guard
            .is_none_or(|(value, limit)| value.of(&variables) < limit);
        holds.then_some(variables)
    }
}

impl Table {
    pub fn new(seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let start = Target {
            state: 0,
            fields: Vec::new(),
        };
        let mut table = Self {
            seed,
            states: Vec::new(),
            start,
            rows: Vec::new(),
            hooks: Vec::new(),
        };
        let mut names = STATES.to_vec();
        for _ in 0..2 + dice.below(2) {
            table.add_state(dice, None, &mut names);
        }
        table.start = table.target(dice, &[], &[], &[]);
        for tag in 100..106 {
            let state = dice.below(table.states.len());
            let fields = &table.states[state].fields;
            let mut field =
                |odds| (!fields.is_empty() && dice.one_in(odds)).then(|| dice.pick(fields));
            let (shown, counted) = (field(1), field(3));
            let shown = shown
                .filter(|&shown| Some(shown) != counted)
                .map(|shown| (shown, dice.one_in(3)));
            table.hooks.push(Hook {
                is_entry: dice.one_in(2),
                state,
                tag,
                shown,
                counted,
            });
        }
        for tag in 0..20 {
            let row = table.row(dice, tag);
            if table.can_fire(&row) {
                table.rows.push(row);
            }
        }
        table
    }

    pub fn outwards(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent).collect()
    }

    pub fn children(&self, parent: Option<usize>) -> Vec<usize> {
        (0..self.states.len())
            .filter(|&state| self.states[state].parent == parent)
            .collect()
    }

    pub fn entrance(&self, state: usize) -> usize {
        self.children(Some(state))
            .first()
            .map_or(state, |&first| self.entrance(first))
    }

    fn leaves(&self, sources: &[usize]) -> Vec<usize> {
        let inside = |&state: &usize| {
            self.entrance(state) == state
                && self
                    .outwards(state)
                    .iter()
                    .any(|outer| sources.contains(outer))
        };
        (0..self.states.len()).filter(inside).collect()
    }

    fn add_state(&mut self, dice: &mut Dice, parent: Option<usize>, names: &mut Vec<Name>) {
        let mut fields = parent.map_or(Vec::new(), |parent| self.states[parent].fields.clone());
        let field = dice.pick(&VARIABLES[self.seed as usize % 7..][..4]);
        if !fields.contains(&field) && !dice.one_in(3) {
            fields.push(field);
        }
        let (index, name) = (
            self.states.len(),
            names.swap_remove(dice.below(names.len())),
        );
        self.states.push(State {
            name,
            parent,
            fields,
        });
        if self.outwards(index).len() < 3 && self.states.len() < 7 && dice.one_in(2) {
            (0..2).for_each(|_| self.add_state(dice, Some(index), names));
        }
    }

    /// A field is left out only if all `leaves` can hand it on, and no `shadows` has its name.
    fn target(
        &self,
        dice: &mut Dice,
        leaves: &[usize],
        variables: &[Name],
        shadows: &[Name],
    ) -> Target {
        let state = dice.below(self.states.len());
        let mut fields = Vec::new();
        for &field in &self.states[self.entrance(state)].fields {
            let is_at_hand = !leaves.is_empty()
                && leaves
                    .iter()
                    .all(|&leaf| self.states[leaf].fields.contains(&field));
            if !is_at_hand || shadows.contains(&field) || dice.one_in(3) {
                fields.push((field, Value::random(dice, variables)));
            }
        }
        Target { state, fields }
    }

    fn row(&self, dice: &mut Dice, tag: u8) -> Row {
        let mut sources = vec![dice.below(self.states.len())];
        let mut fields = Vec::new();
        if dice.one_in(4) {
            sources.push(dice.below(self.states.len()));
            sources.dedup();
        } else {
            for &field in &self.states[sources[0]].fields {
                match dice.below(5) {
                    0 => fields.push((field, Pattern::number(dice))),
                    1 | 2 => fields.push((field, Pattern::binding(field))),
                    _ => {}
                }
            }
        }
        let mut variables: Vec<Name> = fields
            .iter()
            .filter_map(|(_, pattern)| pattern.variable)
            .collect();
        let fresh = Some(dice.pick(&VARIABLES[self.seed as usize % 7..][..4]))
            .filter(|name| !variables.contains(name));
        let mut event = |variable| {
            let kind = dice.pick(&[0, 1, 1, 1, 2, 2, 3, 4]);
            (kind, Pattern::payload(dice, kind, variable))
        };
        let events = match tag % 10 {
            9 => Vec::new(),
            3 | 7 => vec![event(None), event(None)],
            0 | 1 | 4 => vec![event(None)],
            _ => vec![event(fresh)],
        };
        let mut shadows: Vec<Name> = events
            .iter()
            .filter_map(|(_, pattern)| pattern.variable)
            .collect();
        variables.extend(&shadows);
        let guard = (!variables.is_empty() && dice.one_in(3))
            .then(|| (Value::random(dice, &variables), 1 + dice.below(3) as u8));
        let mut actions = vec![Action::Emit(tag, Value::random(dice, &variables))];
        for _ in 0..dice.below(3) {
            let value = Value::random(dice, &variables);
            actions.push(match dice.below(3) {
                0 => Action::EmitIfOdd(tag, value),
                1 => Action::EmitInBlock(tag, value),
                _ => {
                    let name = dice.pick(&VARIABLES);
                    variables.push(name);
                    shadows.push(name);
                    Action::Let(name, value)
                }
            });
        }
        let target = (!dice.one_in(5))
            .then(|| self.target(dice, &self.leaves(&sources), &variables, &shadows));
        Row {
            sources,
            fields,
            events,
            guard,
            actions,
            target,
        }
    }

    /// By trying every state and event, since a hidden row does not compile.
    fn can_fire(&self, row: &Row) -> bool {
        self.leaves(&row.sources).into_iter().any(|leaf| {
            let names = &self.states[leaf].fields;
            (0..1 << (2 * names.len())).any(|bits: usize| {
                let fields = (names.iter().enumerate())
                    .map(|(at, &name)| (name, (bits >> (2 * at)) as u8 % 4))
                    .collect();
                inputs().into_iter().any(|input| {
                    let fires = |row: &Row| row.matches(self, leaf, &fields, input).is_some();
                    fires(row) && !self.rows.iter().any(fires)
                })
            })
        })
    }
}

pub fn inputs() -> Vec<Input> {
    (0..KINDS.len())
        .flat_map(|kind| (0..KINDS[kind].1).map(move |value| (kind, value)))
        .collect()
}
