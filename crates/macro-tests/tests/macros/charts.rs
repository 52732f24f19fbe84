//! Generated statecharts agree, step by step, with the algorithm of SCXML's Appendix D, run on sets.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use machines::{Describe, Mark, Sink};

use crate::generate::Dice;
use crate::generate::chart::{Action, Chart, EVENTS, Effect, Kind, LONGEST_CHAIN, Test, Trigger};

#[derive(Debug, Default, PartialEq)]
struct Step {
    is_accepted: bool,
    active: Vec<usize>,
    outputs: Vec<(usize, u8)>,
    marks: Vec<Mark>,
}

impl Sink<(usize, u8)> for Step {
    fn emit(&mut self, output: (usize, u8)) {
        self.outputs.push(output);
    }

    fn mark(&mut self, mark: Mark) {
        self.marks.push(mark);
    }
}

fn drive<A: Describe<Output = (usize, u8), State: PartialEq>>(
    machine: &A,
    events: &[A::Event<'_>],
    inputs: &[usize],
) -> Vec<Step> {
    let mut step = Step {
        is_accepted: true,
        ..Step::default()
    };
    let mut state = machine.initial(&mut step);
    machine.active_states(&state, &mut step.active);
    let mut steps = vec![step];
    for &input in inputs {
        let (mut step, before) = (Step::default(), state.clone());
        step.is_accepted = machine.step(&mut state, &events[input], &mut step).is_ok();
        assert!(step.is_accepted || state == before);
        machine.active_states(&state, &mut step.active);
        steps.push(step);
    }
    steps
}

#[allow(dead_code, clippy::all, reason = "the code is generated")]
mod compiled {
    use super::{Step, drive};

    type Run = fn(&[usize]) -> Vec<Step>;

    include!(concat!(env!("OUT_DIR"), "/charts.rs"));
}

/// A row that fires, with its domain if it has targets.
type Transition = (usize, Option<Option<usize>>);

#[derive(Default)]
struct Entry {
    states: BTreeSet<usize>,
    /// The `default` lines that were followed.
    defaults: BTreeSet<usize>,
    remembered: BTreeMap<usize, u8>,
}

struct Interpreter<'a> {
    chart: &'a Chart,
    configuration: BTreeSet<usize>,
    fields: BTreeMap<usize, u8>,
    /// For each history, the states to enter and the fields to restore.
    memories: BTreeMap<usize, (Vec<usize>, BTreeMap<usize, u8>)>,
    raised: VecDeque<Trigger>,
    deferred: Vec<Trigger>,
    step: Step,
}

impl Interpreter<'_> {
    /// Stops before a step whose chain is too long.
    fn run(chart: &Chart, inputs: &[usize]) -> Vec<Step> {
        let mut run = Interpreter {
            chart,
            configuration: BTreeSet::new(),
            fields: BTreeMap::new(),
            memories: BTreeMap::new(),
            raised: VecDeque::new(),
            deferred: Vec::new(),
            step: Step::default(),
        };
        let mut entry = Entry::default();
        run.add_targets(&chart.start, None, &mut entry);
        run.enter(&entry, &[]);
        let mut steps = Vec::new();
        let mut inputs = inputs.iter();
        let mut outcome = Some(true);
        while (outcome != Some(true) || run.complete()) && run.deferred.len() < 32 {
            let active = run.atomic_states();
            steps.push(Step {
                is_accepted: outcome.is_some(),
                active,
                ..std::mem::take(&mut run.step)
            });
            let Some(&input) = inputs.next() else { break };
            outcome = run.offer(Trigger::Event(input), true);
        }
        steps
    }

    fn atomic_states(&self) -> Vec<usize> {
        self.configuration
            .iter()
            .copied()
            .filter(|&state| self.chart.children(Some(state)).is_empty())
            .collect()
    }

    fn complete(&mut self) -> bool {
        for _ in 0..=LONGEST_CHAIN {
            let mut has_moved = self.offer(Trigger::Eventless, false) == Some(true);
            while !has_moved && let Some(raised) = self.raised.pop_front() {
                has_moved = self.offer(raised, true) == Some(true);
            }
            let mut at = 0;
            while !has_moved && at < self.deferred.len() {
                match self.offer(self.deferred[at], false) {
                    Some(false) => at += 1,
                    outcome => (has_moved, _) = (outcome.is_some(), self.deferred.remove(at)),
                }
            }
            if !has_moved {
                return true;
            }
        }
        false
    }

    /// `Some(true)` if a row fired, and `Some(false)` if the event is deferred.
    fn offer(&mut self, trigger: Trigger, is_new: bool) -> Option<bool> {
        let chart = self.chart;
        let mut enabled: Vec<Transition> = Vec::new();
        for leaf in self.atomic_states() {
            let first = chart.rows.iter().position(|row| {
                (row.source == leaf || chart.is_inside(leaf, Some(row.source)))
                    && (row.trigger == trigger
                        || (row.trigger == Trigger::Any && matches!(trigger, Trigger::Event(_))))
                    && self.holds(row.guard)
            });
            let transition = first.map(|row| (row, self.domain(row)));
            enabled
                .extend(transition.filter(|new| {
                    !enabled.contains(new) && chart.is_inside(leaf, new.1.flatten())
                }));
        }
        let top = enabled.iter().min()?.0;
        if chart.rows[top].effect == Effect::Defer {
            if is_new {
                self.deferred.push(trigger);
                self.step.mark(Mark::Fired(top));
            }
            return Some(false);
        }
        enabled.retain(|&(row, _)| chart.rows[row].effect != Effect::Defer);
        let enabled = self.remove_conflicts(&enabled);
        self.microstep(&enabled);
        Some(true)
    }

    fn holds(&self, test: Option<Test>) -> bool {
        test.is_none_or(|(state, is_active)| self.configuration.contains(&state) == is_active)
    }

    fn domain(&self, row: usize) -> Option<Option<usize>> {
        let (chart, row) = (self.chart, &self.chart.rows[row]);
        let holds_targets = |outer: usize| {
            row.targets
                .iter()
                .all(|&target| chart.is_inside(target, Some(outer)))
        };
        let mut around = chart
            .ancestors(*row.targets.first()?)
            .into_iter()
            .filter(|&outer| holds_targets(outer) && chart.states[outer].kind == Kind::Compound);
        Some(match row.effect {
            Effect::Within => Some(row.source),
            Effect::Plain if holds_targets(row.source) => {
                around.find(|outer| self.configuration.contains(outer))
            }
            _ => around.find(|&outer| chart.is_inside(row.source, Some(outer))),
        })
    }

    fn exit_set(&self, transitions: &[Transition]) -> BTreeSet<usize> {
        let is_left = |&state: &usize| {
            transitions
                .iter()
                .filter_map(|transition| transition.1)
                .any(|domain| self.chart.is_inside(state, domain))
        };
        self.configuration.iter().copied().filter(is_left).collect()
    }

    fn remove_conflicts(&self, enabled: &[Transition]) -> Vec<Transition> {
        let source = |transition: Transition| self.chart.rows[transition.0].source;
        let mut kept: Vec<Transition> = Vec::new();
        for &new in enabled {
            let conflicts =
                |&old: &Transition| !self.exit_set(&[new]).is_disjoint(&self.exit_set(&[old]));
            if kept
                .iter()
                .filter(|old| conflicts(old))
                .all(|&old| self.chart.is_inside(source(new), Some(source(old))))
            {
                kept.retain(|old| !conflicts(old));
                kept.push(new);
            }
        }
        kept
    }

    fn microstep(&mut self, transitions: &[Transition]) {
        let (chart, left) = (self.chart, self.exit_set(transitions));
        for history in (0..chart.states.len()).filter(|&state| chart.is_history(state)) {
            let (owner, is_deep) = (
                chart.states[history].parent,
                chart.states[history].kind == Kind::History { deep: true },
            );
            if owner.is_some_and(|owner| left.contains(&owner)) {
                let inside = || {
                    left.iter().copied().filter(|&state| {
                        chart.is_inside(state, owner)
                            && (is_deep || chart.states[state].parent == owner)
                    })
                };
                let has_fields = is_deep
                    || owner.is_some_and(|owner| chart.states[owner].kind == Kind::Compound);
                let fields = inside()
                    .filter(|_| has_fields)
                    .map(|state| (state, self.fields[&state]));
                let states =
                    inside().filter(|&state| !is_deep || chart.children(Some(state)).is_empty());
                self.memories
                    .insert(history, (states.collect(), fields.collect()));
            }
        }
        for &state in left.iter().rev() {
            self.step.mark(Mark::Exiting(state));
            self.act(&chart.states[state].exit, self.fields[&state]);
            self.configuration.remove(&state);
            self.step.mark(Mark::Exited(state));
        }
        let mut entry = Entry::default();
        for &(index, domain) in transitions {
            let row = &chart.rows[index];
            self.step.mark(Mark::Fired(index));
            self.fields
                .entry(row.source)
                .and_modify(|count| *count = count.wrapping_add(row.counts.into()));
            self.act(&row.actions, 0);
            if let Some(domain) = domain {
                self.add_targets(&row.targets, domain, &mut entry);
            }
        }
        self.enter(&entry, transitions);
    }

    fn act(&mut self, actions: &[Action], field: u8) {
        for action in actions {
            match action.deed {
                _ if !self.holds(action.condition) => {}
                Ok(event) => self.raised.push_back(Trigger::Event(event)),
                Err(tag) => self.step.emit((tag, field)),
            }
        }
    }

    fn add_targets(&self, targets: &[usize], outer: Option<usize>, entry: &mut Entry) {
        let chart = self.chart;
        for &target in targets {
            self.add_descendants(target, entry);
        }
        for &target in targets {
            for ancestor in chart
                .ancestors(target)
                .into_iter()
                .take_while(|&ancestor| Some(ancestor) != outer)
            {
                entry.states.insert(ancestor);
                self.add_regions(ancestor, entry);
            }
        }
        if let Some(outer) = outer {
            self.add_regions(outer, entry);
        }
    }

    fn add_regions(&self, state: usize, entry: &mut Entry) {
        let chart = self.chart;
        for region in chart
            .children(Some(state))
            .into_iter()
            .filter(|_| chart.states[state].kind == Kind::Parallel)
        {
            if !entry
                .states
                .iter()
                .any(|&other| other == region || chart.is_inside(other, Some(region)))
            {
                self.add_descendants(region, entry);
            }
        }
    }

    fn add_descendants(&self, state: usize, entry: &mut Entry) {
        let chart = self.chart;
        let (mut line, mut owner) = (Some(state), state);
        if chart.is_history(state) {
            owner = chart.ancestors(state)[0];
            if let Some((states, fields)) = self.memories.get(&state) {
                entry.remembered.extend(fields);
                return self.add_targets(states, Some(owner), entry);
            }
            let is_usable = |(targets, _): &(Vec<usize>, _)| {
                targets.iter().all(|&target| {
                    !chart.is_history(target) || chart.states[target].parent != Some(owner)
                })
            };
            line = [state, owner]
                .into_iter()
                .find(|&line| chart.states[line].default.as_ref().is_some_and(is_usable));
        } else {
            entry.states.insert(state);
        }
        match line.and_then(|line| Some((line, chart.states[line].default.as_ref()?))) {
            Some((line, (targets, _))) => {
                entry.defaults.insert(line);
                self.add_targets(targets, Some(owner), entry);
            }
            None if chart.states[owner].kind == Kind::Compound => {
                self.add_descendants(chart.children(Some(owner))[0], entry)
            }
            None => self.add_regions(owner, entry),
        }
    }

    fn run_defaults(&mut self, owner: usize, entry: &Entry) {
        let chart = self.chart;
        for &line in entry.defaults.iter().filter(|&&line| {
            line == owner || (chart.is_history(line) && chart.states[line].parent == Some(owner))
        }) {
            self.act(
                &chart.states[line]
                    .default
                    .as_ref()
                    .expect("it was followed")
                    .1,
                0,
            );
        }
    }

    fn enter(&mut self, entry: &Entry, transitions: &[Transition]) {
        let chart = self.chart;
        let domains: BTreeSet<usize> = transitions
            .iter()
            .filter_map(|transition| transition.1?)
            .collect();
        for &state in entry.states.union(&domains) {
            if !domains.contains(&state) {
                self.configuration.insert(state);
                self.fields
                    .insert(state, entry.remembered.get(&state).copied().unwrap_or(0));
                self.step.mark(Mark::Entered(state));
                self.act(&chart.states[state].entry, self.fields[&state]);
            }
            self.run_defaults(state, entry);
            if chart.states[state].kind == Kind::Final {
                let ancestors = chart.ancestors(state);
                let parallel = ancestors[1..].iter().take_while(|&&outer| {
                    chart.states[outer].kind == Kind::Parallel && self.is_done(outer)
                });
                let done: Vec<Trigger> = ancestors[..1]
                    .iter()
                    .chain(parallel)
                    .map(|&done| Trigger::Done(done))
                    .collect();
                self.raised.extend(done);
            }
        }
    }

    fn is_done(&self, state: usize) -> bool {
        let mut children = self.chart.children(Some(state)).into_iter();
        match self.chart.states[state].kind {
            Kind::Parallel => children.all(|region| self.is_done(region)),
            _ => children.any(|child| {
                self.chart.states[child].kind == Kind::Final && self.configuration.contains(&child)
            }),
        }
    }
}

#[test]
fn generated_statecharts_agree_with_appendix_d() {
    let (mut compared, mut offered) = (0, 0);
    for (seed, compiled) in (0..).zip(compiled::ALL) {
        let (chart, mut dice) = (Chart::new(seed), Dice::new(seed));
        for _ in 0..20 {
            let inputs: Vec<usize> = (0..25).map(|_| dice.below(EVENTS)).collect();
            let expected = Interpreter::run(&chart, &inputs);
            offered += inputs.len();
            let Some(count) = expected.len().checked_sub(1) else {
                continue;
            };
            for (at, (step, expected)) in
                compiled(&inputs[..count]).iter().zip(&expected).enumerate()
            {
                assert_eq!(
                    step,
                    expected,
                    "after {:?} in\n{}",
                    &inputs[..at],
                    chart.source()
                );
            }
            compared += count;
        }
    }
    assert!(
        compared * 2 > offered,
        "only {compared} of {offered} steps end"
    );
}

#[test]
fn the_comparison_sees_rows_in_another_order() {
    type Compiled = fn(&[usize]) -> Vec<Step>;
    let differs = |(seed, compiled): (u64, &Compiled)| {
        let (mut chart, inputs) = (Chart::new(seed), [0, 1, 2, 3]);
        let is_complete = Interpreter::run(&chart, &inputs).len() > inputs.len();
        chart.rows.reverse();
        let active = |steps: Vec<Step>| {
            steps
                .into_iter()
                .map(|step| step.active)
                .collect::<Vec<_>>()
        };
        is_complete && active(compiled(&inputs)) != active(Interpreter::run(&chart, &inputs))
    };
    assert!((0..).zip(compiled::ALL).any(differs));
}
