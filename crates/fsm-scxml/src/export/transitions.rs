//! Rows as transitions, which SCXML chooses by another rule.
//!
//! In a table the first row that applies wins. In SCXML the innermost does. So a transition gives
//! way, by its condition, to each earlier row of a state around its source.

use fsm_core::view::{Chart, Effect, Kind, Row};

use super::names::{Names, machine_of};
use crate::condition::Condition;

#[derive(Clone)]
pub(super) struct Transition<'c> {
    pub row: &'c Row,
    /// Empty for an eventless one.
    pub events: Vec<String>,
    pub condition: Condition,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    External,
    Internal,
    Rejection,
    /// It does nothing, while a transition further in moves one region.
    Placeholder,
    /// It leaves a parallel state of which the row leaves only some regions.
    TooWide,
}

/// All rows, each with whether it rejects. One that does still hides the rows below it.
fn table_order(chart: &Chart) -> Vec<(&Row, bool)> {
    let rejections = chart
        .rejections
        .iter()
        .map(|(above, row)| (*above, row, true));
    let rows = (0..)
        .zip(&chart.rows)
        .map(|(index, row)| (index, row, false));
    let mut all: Vec<_> = rejections.chain(rows).collect();
    all.sort_by_key(|&(index, ..)| index);
    all.into_iter()
        .map(|(_, row, rejects)| (row, rejects))
        .collect()
}

/// The transitions of each state, in document order.
pub(super) fn by_state<'c>(chart: &'c Chart, names: &Names<'_>) -> Vec<Vec<Transition<'c>>> {
    let mut as_written: Vec<Vec<Transition<'c>>> = vec![Vec::new(); chart.states.len()];
    let mut placed = as_written.clone();
    for (row, rejects) in table_order(chart) {
        for &source in &row.sources {
            let machine = machine_of(chart, source);
            let mut events = Vec::new();
            for event in row
                .triggers
                .iter()
                .flat_map(|trigger| names.descriptors(machine, trigger))
            {
                if !events.contains(&event) {
                    events.push(event);
                }
            }
            let guard = row
                .guard
                .as_ref()
                .map(|label| names.condition(machine, label));
            let condition = payload_test(row).and(guard.unwrap_or(Condition::Literal(true)));
            for (state, role, further) in placings(chart, row, source) {
                let transition = Transition {
                    row,
                    events: events.clone(),
                    condition: condition.clone().and(further),
                    role: if rejects { Role::Rejection } else { role },
                };
                let outer = (chart.outwards(state).skip(1))
                    .filter(|&outer| machine_of(chart, outer) == machine)
                    .flat_map(|outer| &as_written[outer]);
                placed[state].extend(giving_way(&transition, &outer.collect::<Vec<_>>()));
                as_written[state].push(transition);
            }
        }
    }
    placed
}

/// The row's patterns as a condition, if they test an event's data rather than just name it.
fn payload_test(row: &Row) -> Condition {
    let is_variable = |part: &str| {
        let name = part.trim().trim_start_matches("ref ");
        name == ".."
            || !matches!(name, "true" | "false")
                && name.starts_with(|first: char| first.is_lowercase() || first == '_')
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let tests = |pattern: &str| {
        let data = pattern
            .split_once('(')
            .filter(|(name, _)| !["done", "after", "every"].contains(&name.trim()));
        data.is_some_and(|(_, data)| {
            !data
                .strip_suffix(')')
                .unwrap_or(data)
                .split(',')
                .all(is_variable)
        })
    };
    if crate::condition::split(&row.event, " | ")
        .into_iter()
        .any(tests)
    {
        Condition::Opaque(format!("event is {}", row.event))
    } else {
        Condition::Literal(true)
    }
}

/// The states on which `row` stands for its `source`, each with its role and a further condition.
///
/// A plain row into its own source keeps every active state around its targets. That is an internal
/// transition of each superstate on the way, of which SCXML takes the innermost that is active.
fn placings(chart: &Chart, row: &Row, source: usize) -> Vec<(usize, Role, Condition)> {
    let only = |state, role| (state, role, Condition::Literal(true));
    let surrounds = |outer| {
        let mut targets = row.targets.iter();
        targets.all(|&target| target != outer && chart.is_within(target, outer))
    };
    let target = match (
        row.targets.first().filter(|_| surrounds(source)),
        row.effect,
    ) {
        (Some(&target), Effect::Plain) => target,
        (Some(_), Effect::Within) => return vec![only(source, Role::Internal)],
        _ => return vec![only(source, Role::External)],
    };
    let (parallel, plain): (Vec<_>, Vec<_>) = (chart.outwards(target))
        .filter(|&outer| chart.is_within(outer, source) && surrounds(outer))
        .partition(|&outer| chart.states[outer].kind == Kind::Parallel);
    let mut all: Vec<_> = plain
        .iter()
        .map(|&outer| only(outer, Role::Internal))
        .collect();
    if parallel.is_empty() {
        return all;
    }
    // The other regions pick this row too, and must neither fire it again nor go on to a later row.
    for (outer, &inner) in all.iter_mut().skip(1).zip(&plain) {
        outer.2 = Condition::In(inner).not();
    }
    all.push(only(
        source,
        if plain.is_empty() {
            Role::TooWide
        } else {
            Role::Placeholder
        },
    ));
    all
}

/// `inner`, split by the conditions under which none of `outer` takes each of its events.
fn giving_way<'c>(inner: &Transition<'c>, outer: &[&Transition<'c>]) -> Vec<Transition<'c>> {
    let mut events: Vec<Option<&String>> = inner.events.iter().map(Some).collect();
    if events.is_empty() {
        events.push(None);
    }
    let mut parts: Vec<Transition<'c>> = Vec::new();
    for event in events {
        let takes = |rival: &&&Transition<'_>| match event {
            Some(event) => rival
                .events
                .iter()
                .any(|other| other == event || other == "*"),
            None => rival.events.is_empty(),
        };
        let rivals = outer.iter().filter(takes);
        let condition = rivals.fold(inner.condition.clone(), |all, rival| {
            all.and(rival.condition.clone().not())
        });
        match parts.iter_mut().find(|part| part.condition == condition) {
            _ if condition == Condition::Literal(false) => {}
            Some(part) => part.events.extend(event.cloned()),
            None => parts.push(Transition {
                events: event.cloned().into_iter().collect(),
                condition,
                ..*inner
            }),
        }
    }
    parts
}
