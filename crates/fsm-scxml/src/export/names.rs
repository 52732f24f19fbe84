//! Ids and names of events. None has a dot, by which SCXML would take one for a prefix of another.

use std::collections::{HashMap, HashSet};

use fsm_core::view::{Chart, Trigger};

/// The state that holds a sub-machine, or `None` for the outermost machine.
pub(super) type Machine = Option<usize>;

#[derive(Default)]
struct Unique(HashSet<String>);

impl Unique {
    fn name(&mut self, text: &str) -> String {
        let fits = |letter: char| {
            letter == '_' || letter.is_alphanumeric() && unicode_ident::is_xid_continue(letter)
        };
        let words = text
            .split(|letter| !fits(letter))
            .filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        if !stem.starts_with(|letter| letter == '_' || unicode_ident::is_xid_start(letter)) {
            stem.insert(0, '_');
        }
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut candidates = [stem.clone()].into_iter().chain(numbered);
        candidates
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }
}

/// `text` in the characters that a name may have.
pub(super) fn token(text: &str) -> String {
    Unique::default().name(text)
}

pub(super) struct Names<'c> {
    chart: &'c Chart,
    pub ids: Vec<String>,
    /// The id for a state that only runs the start's actions.
    pub start: String,
    states: HashMap<(Machine, &'c str), usize>,
    events: HashMap<(Machine, &'c str), String>,
    /// The events of each machine that a row for any event takes.
    any: HashMap<Machine, Vec<String>>,
}

pub(super) fn machine_of(chart: &Chart, state: usize) -> Machine {
    chart
        .outwards(state)
        .skip(1)
        .find(|&outer| chart.states[outer].machine.is_some())
}

impl<'c> Names<'c> {
    pub fn of(chart: &'c Chart) -> Self {
        let all = 0..chart.states.len();
        let mut unique = Unique::default();
        let ids: Vec<_> = all
            .clone()
            .map(|state| unique.name(&chart.path_name(state)))
            .collect();
        let scoped = |state, name: &'c str| (machine_of(chart, state), name);
        let mut mentions: Vec<_> = chart.events.iter().map(|name| (None, &**name)).collect();
        let mut expiries = HashSet::new();
        for row in chart
            .rows
            .iter()
            .chain(chart.rejections.iter().map(|(_, row)| row))
        {
            if let Some(&source) = row.sources.first() {
                mentions.extend(row.raises.iter().map(|name| scoped(source, name)));
                for trigger in &row.triggers {
                    match trigger {
                        Trigger::Event(name) => mentions.push(scoped(source, name)),
                        Trigger::Timer(timer) => {
                            _ = expiries.insert(scoped(source, &chart.timers[*timer].event))
                        }
                        _ => {}
                    }
                }
            }
        }
        for (index, state) in chart.states.iter().enumerate() {
            mentions.extend(
                state
                    .entry_raises
                    .iter()
                    .chain(&state.exit_raises)
                    .map(|name| scoped(index, name)),
            );
        }
        mentions.extend(
            chart
                .timers
                .iter()
                .map(|timer| scoped(timer.state, &timer.event)),
        );

        let mut names = Self {
            chart,
            start: unique.name("Start"),
            states: all
                .map(|state| (scoped(state, &chart.states[state].name), state))
                .collect(),
            events: HashMap::new(),
            any: HashMap::new(),
            ids,
        };
        // As events these would match completions and the interpreter's errors.
        let mut unique = Unique(["done", "error"].map(str::to_owned).into());
        for key @ (machine, name) in mentions {
            if !names.events.contains_key(&key) {
                let event = unique.name(&names.qualified(machine, name));
                if !expiries.contains(&key) {
                    names.any.entry(machine).or_default().push(event.clone());
                }
                names.events.insert(key, event);
            }
        }
        names
    }

    /// Two uses of one sub-machine must not hear each other's events.
    fn qualified(&self, machine: Machine, event: &str) -> String {
        machine.map_or_else(
            || event.to_owned(),
            |holder| format!("{}_{event}", self.ids[holder]),
        )
    }

    pub fn state(&self, machine: Machine, name: &str) -> Option<usize> {
        self.states.get(&(machine, name)).copied()
    }

    pub fn event(&self, machine: Machine, name: &str) -> String {
        let known = self.events.get(&(machine, name)).cloned();
        known.unwrap_or_else(|| token(&self.qualified(machine, name)))
    }

    pub fn targets(&self, states: &[usize]) -> String {
        states
            .iter()
            .map(|&state| &*self.ids[state])
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// `*` would also take completions and expiries, so it serves only if the events are not known.
    pub fn descriptors(&self, machine: Machine, trigger: &Trigger) -> Vec<String> {
        match trigger {
            Trigger::Event(name) => vec![self.event(machine, name)],
            Trigger::Timer(timer) => vec![self.event(machine, &self.chart.timers[*timer].event)],
            Trigger::Done(state) => vec![format!("done.state.{}", self.ids[*state])],
            _ => match self.any.get(&machine) {
                Some(all) if machine.is_some() || !self.chart.events.is_empty() => all.clone(),
                _ => vec!["*".to_owned()],
            },
        }
    }
}
