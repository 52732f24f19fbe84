//! The faults of a table that Rust itself would not find.

use quote::ToTokens;
use syn::{Error, FieldPat, Ident, PatIdent, Result};

use crate::automaton::model::table::{Effect, Row, Target};
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{Declaration, Deed};
use crate::automaton::{Machine, gather, syntax};

/// A statechart makes the checks that depend on what a row leaves and enters by itself.
pub fn check(machine: &Machine<'_>) -> Result<()> {
    let (rows, states) = (&machine.table.rows, machine.states);
    let plain_move = |row| match row {
        &Row {
            effect: Effect::Go(ref to),
            ..
        } if !machine.declaration.is_chart => Some(to.first()),
        _ => None,
    };
    gather(rows.iter().map(|row| {
        row_can_fire(machine, row)?;
        plain_move(row).map_or(Ok(()), |target| exits_spare_the_match(machine, row, target))
    }))?;
    let moves = || rows.iter().filter_map(|row| Some((row, plain_move(row)?)));
    gather(moves().map(|(row, target)| shadowed_field(row, target, &target.left_out(states))))?;
    hooks_always_apply(machine)?;
    outputs_own_their_data(machine)?;
    if machine.declaration.is_chart {
        return Ok(());
    }
    let moves = moves().flat_map(|(row, target)| {
        row.arms
            .iter()
            .map(|arm| (arm.leaf, states.entrance(target.state)))
    });
    report_unreached(
        machine,
        &[states.entrance(machine.table.start.first().state)],
        &moves.collect::<Vec<_>>(),
    )
}

/// Whether the pattern lets an action change the field.
pub fn changes(field: &FieldPat) -> bool {
    pattern::bindings(&field.pat)
        .iter()
        .any(|binding| binding.mutability.is_some())
}

fn row_can_fire(machine: &Machine<'_>, row: &Row) -> Result<()> {
    let message = "this row can never fire: the rows above it take every event that it matches\n\
                   rows are tried from the top, so put the special case before the general one";
    if row.arms.is_empty() && !machine.declaration.allows_unreachable {
        Err(Error::new_spanned(&row.head, message))
    } else {
        Ok(())
    }
}

/// A row's fields are bound again after the exit actions, so those must not undo its match.
fn exits_spare_the_match(machine: &Machine<'_>, row: &Row, target: &Target) -> Result<()> {
    let name = |field: &FieldPat| field.member.to_token_stream().to_string();
    for arm in &row.arms {
        let (left, _) = machine.states.path(Some(arm.leaf), target.state);
        let exits = machine
            .table
            .hooks
            .iter()
            .filter(|hook| !hook.is_entry && left.contains(&hook.source.state));
        let changed: Vec<String> = exits
            .flat_map(|hook| &hook.source.fields)
            .filter(|field| changes(field))
            .map(name)
            .collect();
        let fragile = |field: &&FieldPat| {
            changed.contains(&name(field))
                && !pattern::is_free(&field.pat)
                && !pattern::bindings(&field.pat).is_empty()
        };
        if let Some(field) = row.sources[arm.source].fields.iter().find(fragile) {
            let message = "an exit action may change this field before the row's actions run; bind it whole, and test it in a guard";
            return Err(Error::new_spanned(field, message));
        }
    }
    Ok(())
}

/// In `Set { total } => Idle`, the reader expects the event's `total`, and would get the old state's.
pub fn shadowed_field(row: &Row, target: &Target, handed_on: &[&Ident]) -> Result<()> {
    let blocks = row.actions.iter().filter_map(|action| match &action.deed {
        Deed::Block(block) => Some(block),
        _ => None,
    });
    let lets = blocks.flat_map(syntax::lets);
    match row
        .events
        .iter()
        .map(|event| &event.pattern)
        .chain(lets)
        .flat_map(pattern::bindings)
        .find(|bound| handed_on.contains(&&bound.ident))
    {
        Some(PatIdent { ident: field, .. }) => {
            let state = &target.written.name;
            let message = format!(
                "`{state}` would not get this `{field}`; write `{state} {{ {field} }}`, or give the variable another name"
            );
            Err(Error::new(field.span(), message))
        }
        None => Ok(()),
    }
}

fn outputs_own_their_data(machine: &Machine<'_>) -> Result<()> {
    let Declaration {
        machine: automaton,
        outputs,
        ..
    } = machine.declaration;
    let mut lifetimes = outputs
        .item()
        .into_iter()
        .flat_map(|item| item.generics.lifetimes());
    let foreign = lifetimes.find(|own| {
        automaton
            .generics
            .lifetimes()
            .all(|other| other.lifetime != own.lifetime)
    });
    let message = "an output cannot borrow from an event; emit a range or a length, and let the caller take the data from the event";
    foreign.map_or(Ok(()), |lifetime| {
        Err(Error::new_spanned(lifetime, message))
    })
}

fn hooks_always_apply(machine: &Machine<'_>) -> Result<()> {
    let hooks = machine
        .table
        .hooks
        .iter()
        .chain(machine.table.defaults.iter().map(|default| &default.hook));
    let tested = hooks
        .flat_map(|hook| &hook.source.fields)
        .filter(|field| !pattern::is_free(&field.pat));
    let message =
        "an entry or exit action always runs; bind the field, and write `Output if condition`";
    gather(tested.map(|field| Err::<(), Error>(Error::new_spanned(field, message)))).map(drop)
}

/// `moves` are pairs of innermost states, from and to.
pub fn report_unreached(
    machine: &Machine<'_>,
    start: &[usize],
    moves: &[(usize, usize)],
) -> Result<()> {
    let states = machine.states;
    if machine.declaration.allows_unreachable {
        return Ok(());
    }
    let excused = |&leaf: &usize| {
        states
            .outwards(leaf)
            .any(|state| states.nodes[state].unreached)
    };
    let mut pending: Vec<usize> = states
        .leaves(None)
        .filter(excused)
        .chain(start.iter().copied())
        .collect();
    let mut reached = vec![false; states.nodes.len()];
    while let Some(leaf) = pending.pop() {
        if !std::mem::replace(&mut reached[leaf], true) {
            pending.extend(
                moves
                    .iter()
                    .filter(|&&(from, _)| from == leaf)
                    .map(|&(_, to)| to),
            );
        }
    }
    let error = |leaf: usize| {
        let name = &states.nodes[leaf].name;
        let fault = if moves.iter().any(|&(from, to)| to == leaf && from != leaf) {
            format!("the rows that lead to `{name}` all start from states that no run reaches")
        } else {
            format!("no row leads to `{name}`")
        };
        Err::<(), Error>(Error::new(
            name.span(),
            format!("{fault}\nif a run only ever starts there, mark it `#[unreached]`"),
        ))
    };
    gather(
        states
            .leaves(None)
            .filter(|&leaf| !reached[leaf])
            .map(error),
    )
    .map(drop)
}
