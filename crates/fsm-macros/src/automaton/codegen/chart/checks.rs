//! The faults of a statechart that Rust itself would not find.

use quote::{ToTokens, quote};
use syn::{Error, FieldPat, Member, Result};

use super::Chart;
use super::configuration::Construction;
use super::transitions::Reach;
use crate::automaton::checks::{changes, report_unreached, shadowed_field};
use crate::automaton::model::table::{Effect, Move, Row};
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{Kind, Scope};
use crate::automaton::{Machine, gather, syntax};

fn refuse(at: impl ToTokens, message: impl std::fmt::Display) -> Result<()> {
    Err(Error::new_spanned(at, message))
}

/// The faults that each line shows by itself.
pub fn check_lines(machine: &Machine<'_>) -> Result<()> {
    let (states, table) = (machine.states, machine.table);
    let rows = table.rows.iter().map(|row| check_row(machine, row));
    let defaults = table.defaults.iter().map(|default| {
        let (name, owner) = (&states.nodes[default.state].name, default.hook.source.state);
        for target in &default.to.targets {
            let (node, written) = (&states.nodes[target.state], &target.written);
            if target.state == owner || !states.is_within(target.state, owner) {
                return refuse(&written.name, format!("the default of `{name}` must lie inside `{}`", states.nodes[owner].name));
            }
            if default.state != owner && node.kind.is_history() && node.parent == Some(owner) {
                return refuse(&written.name, "the default of a history cannot be a history of the same state");
            }
            if let Some(field) = written.fields.iter().find(|field| matches!(&field.member, Member::Named(name) if states.nodes[owner].field(name).is_some())) {
                return refuse(&field.member, format!("this field has its value before the default of `{name}` is followed"));
            }
        }
        targets_are_concurrent(machine, &default.to)
    });
    let start = machine
        .declaration
        .tests
        .used_in(&syntax::code(&table.start_actions))
        .into_iter();
    let start = start.map(|test| {
        refuse(
            &machine.declaration.tests.0[test],
            "no state is active yet in the actions of `start`",
        )
    });
    gather(
        rows.chain(defaults)
            .chain(start)
            .chain([targets_are_concurrent(machine, &table.start)]),
    )
    .map(drop)
}

fn check_row(machine: &Machine<'_>, row: &Row) -> Result<()> {
    let states = machine.states;
    let mut sources = row
        .sources
        .iter()
        .map(|source| (source.state, &states.nodes[source.state]));
    match &row.effect {
        Effect::Reject(_) | Effect::Defer | Effect::Pass(_)
            if row.events.iter().any(|event| !event.on.is_event()) =>
        {
            refuse(
                &row.head,
                "only an event can be rejected, deferred or passed down",
            )
        }
        Effect::Defer if row.events.iter().any(|event| event.on.is_expiry()) => refuse(
            &row.head,
            "a timer's expiry cannot be deferred, as it means nothing in a later state",
        ),
        Effect::Defer if machine.declaration.events.borrows() => refuse(
            &row.head,
            "a deferred event is kept in the state, so the events cannot borrow",
        ),
        Effect::Pass(_) => match sources.find(|(_, node)| node.machine.is_none()) {
            Some((_, node)) => refuse(
                &row.head,
                format!(
                    "`{0}` holds no sub-machine to pass the event to; declare `{0} holds Machine`",
                    node.name
                ),
            ),
            None => Ok(()),
        },
        Effect::Go(to) if to.scope == Scope::Within => {
            let surrounds = |source: usize| {
                to.states()
                    .iter()
                    .all(|&target| target != source && states.is_within(target, source))
            };
            match sources.find(|&(source, node)| node.kind == Kind::Parallel || !surrounds(source))
            {
                Some((_, node)) => refuse(
                    &to.targets[0].written.name,
                    format!(
                        "`within` needs a target inside the source, and a source without regions, which `{}` is not",
                        node.name
                    ),
                ),
                None => targets_are_concurrent(machine, to),
            }
        }
        Effect::Go(to) => targets_are_concurrent(machine, to),
        _ => Ok(()),
    }
}

fn targets_are_concurrent(machine: &Machine<'_>, to: &Move) -> Result<()> {
    let states = machine.states;
    let extent = |state: usize| {
        if states.nodes[state].kind.is_history() {
            states.owner(state)
        } else {
            state
        }
    };
    for (at, later) in to.targets.iter().enumerate() {
        if let Some(earlier) = to.targets[..at]
            .iter()
            .find(|earlier| !states.are_concurrent(extent(earlier.state), extent(later.state)))
        {
            let (first, second) = (&earlier.written.name, &later.written.name);
            return refuse(
                second,
                format!(
                    "`{first}` and `{second}` are not in different regions, so one row cannot lead to both"
                ),
            );
        }
    }
    Ok(())
}

impl Chart<'_> {
    pub(super) fn check(&self, start: &Construction) -> Result<()> {
        gather(self.table.rows.iter().enumerate().map(|(index, row)| {
            let own = self
                .transitions
                .iter()
                .zip(&self.constructions)
                .filter(|(transition, _)| transition.row == index);
            own.into_iter().try_for_each(|(transition, construction)| {
                self.match_survives(row, transition.source, transition.reach)?;
                match (&row.effect, construction) {
                    (Effect::Go(to), Some(built)) => shadowed_field(
                        row,
                        &to.targets[0],
                        &built.handed_on.iter().collect::<Vec<_>>(),
                    ),
                    _ => Ok(()),
                }
            })
        }))?;
        let moves =
            self.transitions
                .iter()
                .zip(&self.constructions)
                .flat_map(|(transition, built)| {
                    let entered = built.iter().flat_map(|built| &built.entered);
                    entered.flat_map(|&to| transition.leaves.iter().map(move |&from| (from, to)))
                });
        report_unreached(self, &start.entered, &moves.collect::<Vec<_>>())
    }

    /// A row's fields are bound after the exit actions and after the rows of earlier regions, so those
    /// must not undo its match.
    fn match_survives(&self, row: &Row, source: usize, reach: Reach) -> Result<()> {
        let (states, source) = (self.states, &row.sources[source]);
        let has_rivals = states.leaves(None).any(|leaf| {
            states
                .leaves(Some(source.state))
                .any(|own| states.are_concurrent(own, leaf))
        });
        for field in source.fields.iter().filter(|field| {
            !pattern::is_free(&field.pat) && !pattern::bindings(&field.pat).is_empty()
        }) {
            let is_same = |member: &Member| {
                quote!(#member).to_string() == field.member.to_token_stream().to_string()
            };
            let changes = |fields: &[FieldPat]| {
                fields
                    .iter()
                    .any(|other| is_same(&other.member) && changes(other))
            };
            let by_exit = (has_rivals || reach != Reach::Stays)
                && self
                    .table
                    .hooks
                    .iter()
                    .any(|hook| !hook.is_entry && changes(&hook.source.fields));
            let by_row = has_rivals && self.table.rows.iter().any(|other| {
                let assigns = matches!(&other.effect, Effect::Go(to) if to.targets.iter().flat_map(|target| &target.written.fields).any(|value| is_same(&value.member)));
                let meets = |rival: usize| states.leaves(Some(rival)).any(|leaf| states.leaves(Some(source.state)).any(|own| states.are_concurrent(own, leaf)));
                let is_shared = |rival: usize| matches!(&field.member, Member::Named(name) if states.outwards(rival).any(|outer| states.is_within(source.state, outer) && states.nodes[outer].field(name).is_some()));
                other.sources.iter().any(|rival| !std::ptr::eq(rival, source) && meets(rival.state) && is_shared(rival.state) && (assigns || changes(&rival.fields)))
            });
            if by_exit || by_row {
                return refuse(
                    field,
                    "an exit action or another region may change this field before the row's actions run; bind it whole, and test it in a guard",
                );
            }
        }
        Ok(())
    }
}
