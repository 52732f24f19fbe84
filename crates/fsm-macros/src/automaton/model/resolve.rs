//! Resolves the names in each line of a declaration.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Error, Expr, FieldPat, Ident, ItemEnum, Member, Pat, Path, Result, parse_quote};

use super::arms;
use super::events::{Event, Events, On};
use super::states::StateTree;
use super::table::{DefaultEntry, Effect, Hook, InnerOutput, Move, Row, Source, Table, Target};
use super::timers::Timers;
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{self, Action, Declaration, Deed, Line, Next, Scope, Trigger};
use crate::automaton::{gather, respanned, unknown};

impl Table {
    pub fn new(declaration: &Declaration, states: &StateTree, timers: &Timers) -> Result<Self> {
        let names = Names {
            declaration,
            states,
            timers,
            events: Events::new(declaration),
        };
        let first = syntax::Target {
            name: states.nodes[0].name.clone(),
            fields: Vec::new(),
        };
        let mut table = Self {
            start: names.moving(&[first], Scope::Plain)?,
            start_actions: Vec::new(),
            defaults: Vec::new(),
            hooks: Vec::new(),
            outputs: Vec::new(),
            rows: Vec::new(),
            tests: gather(declaration.tests.0.iter().map(|test| source(states, test)))?,
        };
        let mut has_start = false;
        gather(declaration.lines.iter().map(|line| {
            match line {
                Line::Start { word, .. } if std::mem::replace(&mut has_start, true) => {
                    return Err(Error::new(word.span(), "the table has a `start` already"));
                }
                Line::Start {
                    actions, targets, ..
                } => {
                    (table.start, table.start_actions) = (
                        names.moving(targets, Scope::Plain)?,
                        names.actions(actions)?,
                    );
                }
                Line::Default {
                    state: written,
                    actions,
                    targets,
                    labels,
                } => {
                    let mut source = any_source(states, written)?;
                    let (state, node) = (source.state, &states.nodes[source.state]);
                    if node.is_leaf || table.default(state).is_some() {
                        let fault = if node.is_leaf {
                            "has no states inside it"
                        } else {
                            "has a default already"
                        };
                        return Err(Error::new_spanned(
                            written,
                            format!("`{}` {fault}", node.name),
                        ));
                    }
                    if node.kind.is_history() {
                        source.state = states.owner(state);
                    }
                    let hook = Hook {
                        is_entry: true,
                        source,
                        actions: names.actions(actions)?,
                        label: labels.action.clone(),
                    };
                    table.defaults.push(DefaultEntry {
                        state,
                        to: names.moving(targets, Scope::Plain)?,
                        hook,
                    });
                }
                Line::Hook {
                    word,
                    state,
                    actions,
                    labels,
                } => {
                    for state in pattern::alternatives(state) {
                        table.hooks.push(Hook {
                            is_entry: word == "entry",
                            source: source(states, state)?,
                            actions: names.actions(actions)?,
                            label: labels.action.clone(),
                        });
                    }
                }
                Line::Output {
                    holder: name,
                    pattern,
                    actions,
                } => {
                    let holder = states.find(name)?;
                    if states.nodes[holder].machine.is_none() {
                        return Err(Error::new(
                            name.span(),
                            format!("`{name}` holds no sub-machine"),
                        ));
                    }
                    table.outputs.push(InnerOutput {
                        holder,
                        pattern: (**pattern).clone(),
                        actions: names.actions(actions)?,
                    });
                }
                Line::Row(row) => table.rows.push(names.row(row)?),
                Line::Timer { .. } => {}
            }
            Ok(())
        }))?;
        arms::expand(&mut table.rows, declaration, states, timers);
        Ok(table)
    }
}

struct Names<'a> {
    declaration: &'a Declaration,
    states: &'a StateTree,
    timers: &'a Timers,
    events: Events<'a>,
}

impl Names<'_> {
    fn row(&self, row: &syntax::Row) -> Result<Row> {
        let sources = sources(self.states, &row.source)?;
        let mut events = gather(
            row.triggers
                .iter()
                .map(|trigger| self.trigger(trigger, &sources)),
        )?
        .concat();
        if row.triggers.is_empty() {
            events.push(Event::without_pattern(On::Eventless, None, String::new()));
        }
        if let Some(source) = sources
            .iter()
            .find(|source| self.states.nodes[source.state].is_final())
        {
            let node = &self.states.nodes[source.state];
            if node.parent.is_none() || events.iter().any(|event| !matches!(event.on, On::Done(_)))
            {
                let hint = if node.parent.is_some() {
                    " but one that waits for `done`"
                } else {
                    ""
                };
                return Err(Error::new_spanned(
                    &row.source,
                    format!(
                        "`{}` is final, so no row can start from it{hint}",
                        node.name
                    ),
                ));
            }
        }
        let effect = match &row.next {
            Next::Go(targets, scope) => Effect::Go(self.moving(targets, *scope)?),
            Next::Defer => Effect::Defer,
            Next::Pass(event) => Effect::Pass(event.clone().into()),
            Next::Stay => Effect::Stay,
            Next::Reject(reason) if self.declaration.rejection.is_none() => {
                return Err(Error::new_spanned(
                    reason,
                    "to reject with a reason of your own, declare `type Rejection = …;`",
                ));
            }
            Next::Reject(reason) => Effect::Reject(reason.clone().into()),
        };
        let (labels, guard, actions) = (
            row.labels.clone(),
            row.guard.clone(),
            self.actions(&row.actions)?,
        );
        refuse_early_exit(|finder| guard.iter().for_each(|guard| finder.visit_expr(guard)))?;
        Ok(Row {
            head: row.head.clone(),
            labels,
            sources,
            events,
            guard,
            actions,
            effect,
            arms: Vec::new(),
        })
    }

    /// `done` and a timer mean another event for each source.
    fn trigger(&self, trigger: &Trigger, sources: &[Source]) -> Result<Vec<Event>> {
        let (states, each) = (self.states, sources.iter().map(|source| source.state));
        let written = match trigger {
            Trigger::Event(written) => written,
            Trigger::Timer(delay, _) => {
                let label = format!("{} {}", delay.word, delay.label);
                let expiry = |state| {
                    Some(Event::without_pattern(
                        On::Expiry(self.timers.find(state, delay)?),
                        Some(state),
                        label.clone(),
                    ))
                };
                return Ok(each.filter_map(expiry).collect());
            }
        };
        let is_free = match self.declaration.events.item() {
            Some(item) => {
                self.declaration.is_chart
                    && item.variants.iter().all(|variant| variant.ident != "done")
            }
            None => (0..states.nodes.len()).any(|state| states.can_complete(state)),
        };
        let done = |state: usize, only_from: Option<usize>, label: String| {
            let name = &states.nodes[state].name;
            let message = format!(
                "`{name}` is never done: it needs a final state or a sub-machine in it, or one in each of its regions"
            );
            let event = Event::without_pattern(On::Done(state), only_from, label);
            states
                .can_complete(state)
                .then_some(event)
                .ok_or_else(|| Error::new_spanned(written, message))
        };
        match written {
            Pat::Ident(word)
                if is_free && word.ident == "done" && !pattern::is_surely_binding(word) =>
            {
                let completed = |state: usize| {
                    states.nodes[state]
                        .parent
                        .filter(|_| states.nodes[state].is_final())
                        .unwrap_or(state)
                };
                each.map(|state| done(completed(state), Some(state), "done".to_owned()))
                    .collect()
            }
            Pat::TupleStruct(word)
                if is_free && word.path.is_ident("done") && word.elems.len() == 1 =>
            {
                let state = source(states, &word.elems[0])?.state;
                Ok(vec![done(
                    state,
                    None,
                    format!("done({})", states.nodes[state].name),
                )?])
            }
            _ => Ok(vec![self.events.resolve(written, self.timers)?]),
        }
    }

    fn moving(&self, written: &[syntax::Target], scope: Scope) -> Result<Move> {
        Ok(Move {
            targets: written
                .iter()
                .map(|target| self.target(target))
                .collect::<Result<_>>()?,
            scope,
        })
    }

    fn target(&self, written: &syntax::Target) -> Result<Target> {
        let states = self.states;
        let state = states.find(&written.name)?;
        for field in &written.fields {
            // In a statechart, which states are entered depends on defaults and histories.
            let has_field = |&inner: &usize| matches!(&field.member, Member::Named(name) if states.nodes[inner].field(name).is_some());
            let holder = match self.declaration.is_chart {
                true => states.range(Some(state)).find(has_field).unwrap_or(state),
                false => states.entrance(state),
            };
            check_field(states, holder, &field.member)?;
            refuse_early_exit(|finder| finder.visit_expr(&field.expr))?;
        }
        Ok(Target {
            state,
            written: written.clone(),
        })
    }

    fn actions(&self, written: &[Action]) -> Result<Vec<Action>> {
        gather(written.iter().cloned().map(|mut action| {
            refuse_early_exit(|finder| {
                action
                    .condition
                    .iter()
                    .for_each(|condition| finder.visit_expr(condition));
                match &action.deed {
                    Deed::Block(block) => finder.visit_block(block),
                    Deed::Emit(value) | Deed::Raise(value) => finder.visit_expr(value),
                }
            })?;
            let (kind, alphabet, value) = match &mut action.deed {
                Deed::Emit(output) => ("output", &self.declaration.outputs, output),
                Deed::Raise(event) => ("event", &self.declaration.events, event),
                Deed::Block(_) => return Ok(action),
            };
            if let (Some(item), Some(path)) = (alphabet.item(), output_path(value))
                && let Some(name) = path.get_ident()
                && (pattern::is_variant_name(name)
                    || item.variants.iter().any(|variant| variant.ident == *name))
            {
                *path = variant_path(kind, item, name)?;
            }
            Ok(action)
        }))
    }
}

/// The sources of a row.
pub fn sources(states: &StateTree, written: &Pat) -> Result<Vec<Source>> {
    let each = pattern::alternatives(written)
        .into_iter()
        .map(|written| match written {
            Pat::Wild(_) => {
                let open = states
                    .children(None)
                    .filter(|&state| !states.nodes[state].is_final());
                Ok(open
                    .map(|state| Source {
                        state,
                        fields: Vec::new(),
                    })
                    .collect())
            }
            _ => Ok(vec![source(states, written)?]),
        });
    Ok(gather(each)?.concat())
}

/// A state that can be active.
pub fn source(states: &StateTree, written: &Pat) -> Result<Source> {
    let source = any_source(states, written)?;
    let node = &states.nodes[source.state];
    if node.kind.is_history() {
        return Err(Error::new_spanned(
            written,
            format!(
                "`{}` is a history, which is never active; rows can only lead to it",
                node.name
            ),
        ));
    }
    Ok(source)
}

fn any_source(states: &StateTree, written: &Pat) -> Result<Source> {
    let (name, fields): (&Ident, Vec<FieldPat>) = match written {
        Pat::Ident(name) => (&name.ident, Vec::new()),
        Pat::Path(unit) => (pattern::last_name(&unit.path), Vec::new()),
        Pat::Struct(state) => (
            pattern::last_name(&state.path),
            state.fields.iter().cloned().collect(),
        ),
        _ => {
            return Err(Error::new_spanned(
                written,
                "expected a state, as in `Idle` or `Busy { count }`",
            ));
        }
    };
    let state = states.find(name)?;
    for field in &fields {
        check_field(states, state, &field.member)?;
        if let Some(copy) = pattern::bindings(&field.pat)
            .iter()
            .find(|name| name.mutability.is_some() && name.by_ref.is_none())
        {
            let message = format!(
                "this would change a copy; to change the state, write `ref mut {}`",
                copy.ident
            );
            return Err(Error::new_spanned(copy, message));
        }
    }
    Ok(Source { state, fields })
}

fn check_field(states: &StateTree, state: usize, member: &Member) -> Result<()> {
    let node = &states.nodes[state];
    match member {
        Member::Named(name) if node.field(name).is_some() => Ok(()),
        Member::Named(name) if !node.fields.is_empty() => {
            Err(unknown("field", name, node.field_names()))
        }
        _ => Err(Error::new_spanned(
            member,
            format!("`{}` has no such field", node.name),
        )),
    }
}

pub fn variant_path(kind: &str, item: &ItemEnum, name: &Ident) -> Result<Path> {
    let known = || item.variants.iter().map(|variant| &variant.ident);
    if !known().any(|variant| variant == name) {
        return Err(unknown(kind, name, known()));
    }
    let owner = respanned(&item.ident, name.span());
    Ok(parse_quote!(#owner::#name))
}

/// The path that an output starts with, as in `Beep`, `Send(byte)` or `Move { floor }`.
pub fn output_path(output: &mut Expr) -> Option<&mut Path> {
    match output {
        Expr::Path(unit) => Some(&mut unit.path),
        Expr::Call(call) => output_path(&mut call.func),
        Expr::Struct(fields) => Some(&mut fields.path),
        _ => None,
    }
}

/// Finds a `return` or `?` that would leave the step function.
struct EarlyExit(Option<Span>);

impl Visit<'_> for EarlyExit {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Return(exit) => self.0 = Some(exit.return_token.span()),
            Expr::Try(exit) => self.0 = Some(exit.question_token.span()),
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => syn::visit::visit_expr(self, expr),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn refuse_early_exit(search: impl FnOnce(&mut EarlyExit)) -> Result<()> {
    let mut finder = EarlyExit(None);
    search(&mut finder);
    let message =
        "this would leave the step half done; to refuse an event, use a guard or a `reject` row";
    finder
        .0
        .map_or(Ok(()), |span| Err(Error::new(span, message)))
}
