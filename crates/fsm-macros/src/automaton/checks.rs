//! The faults of a table that Rust itself would not find.

use quote::ToTokens;
use syn::{Error, FieldPat, PatIdent, Result};

use super::syntax::{Action, Declaration};
use super::table::{Effect, Row};
use super::{Machine, actions, gather, pattern};

pub fn check(machine: &Machine<'_>) -> Result<()> {
    let rows = &machine.table.rows;
    gather(
        rows.iter().map(|row| {
            row_can_fire(machine, row).and_then(|()| exits_spare_the_match(machine, row))
        }),
    )?;
    gather(
        rows.iter()
            .map(|row| handed_on_fields_are_not_shadowed(machine, row)),
    )?;
    hooks_always_apply(machine)?;
    outputs_own_their_data(machine)?;
    if machine.declaration.removed.states_or_rows {
        return Ok(());
    }
    states_are_reached(machine)
}

fn row_can_fire(machine: &Machine<'_>, row: &Row) -> Result<()> {
    let message = "this row can never fire: the rows above it take every event that it matches\n\
                   rows are tried from the top, so put the special case before the general one";
    if row.arms.is_empty() && !machine.declaration.removed.states_or_rows {
        Err(Error::new_spanned(&row.head, message))
    } else {
        Ok(())
    }
}

/// A row's fields are bound again after the exit actions, so those must not undo its match.
fn exits_spare_the_match(machine: &Machine<'_>, row: &Row) -> Result<()> {
    let Effect::Go(target) = &row.effect else {
        return Ok(());
    };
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
            .filter(|field| {
                pattern::bindings(&field.pat)
                    .iter()
                    .any(|binding| binding.mutability.is_some())
            })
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
fn handed_on_fields_are_not_shadowed(machine: &Machine<'_>, row: &Row) -> Result<()> {
    let Effect::Go(target) = &row.effect else {
        return Ok(());
    };
    let blocks = row.actions.iter().filter_map(|action| {
        if let Action::Block(block) = action {
            Some(block)
        } else {
            None
        }
    });
    let lets = blocks.flat_map(actions::lets);
    let handed_on = target.left_out(machine.states);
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
    let hooks = machine.table.hooks.iter();
    let tested = hooks
        .flat_map(|hook| &hook.source.fields)
        .filter(|field| !pattern::is_free(&field.pat));
    let message =
        "an entry or exit action always runs; bind the field, and write `Output if condition`";
    gather(tested.map(|field| Err::<(), Error>(Error::new_spanned(field, message)))).map(drop)
}

fn states_are_reached(machine: &Machine<'_>) -> Result<()> {
    let Machine { states, table, .. } = machine;
    let moves: Vec<(usize, usize)> = (table.rows.iter())
        .filter_map(|row| {
            if let Effect::Go(target) = &row.effect {
                Some((row, states.entrance(target.state)))
            } else {
                None
            }
        })
        .flat_map(|(row, to)| row.arms.iter().map(move |arm| (arm.leaf, to)))
        .collect();
    let excused = |&leaf: &usize| {
        states
            .outwards(leaf)
            .any(|state| states.nodes[state].unreached)
    };
    let mut pending: Vec<usize> = states
        .leaves(None)
        .filter(excused)
        .chain([states.entrance(table.start.state)])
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
