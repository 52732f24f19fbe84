//! Finds a table's timers, and declares the events and the fields that they and sub-machines need.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Error, Field, FieldPat, Ident, Pat, Path, Result, parse_quote};

use super::resolve::variant_path;
use super::states::StateTree;
use super::{resolve, table};
use crate::EXPIRY_ALIAS;
use crate::automaton::snake_case;
use crate::automaton::syntax::mentions::mentions;
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{
    Alphabet, Declaration, Delay, Line, Next, Row, Scope, State, Trigger,
};

pub struct Timer {
    pub state: usize,
    /// The fields that the delay reads.
    pub fields: Vec<FieldPat>,
    pub delay: Delay,
    pub event: Path,
    /// Whether the macro declared the event, which then can mean nothing else.
    pub owns_event: bool,
    /// The field that says that the timer has expired, if its state can outlast that.
    pub spent: Option<Ident>,
}

#[derive(Default)]
pub struct Timers {
    pub all: Vec<Timer>,
    /// Each state that holds a sub-machine, with the event for the expiry of that machine's timers.
    pub lifted: Vec<(usize, Path)>,
}

impl Timers {
    pub fn declare(declaration: &mut Declaration) -> Result<Self> {
        let states = StateTree::new(&declaration.states)?;
        let mut timers = Self::default();
        for line in &declaration.lines {
            match line {
                Line::Timer {
                    state,
                    event,
                    delay,
                } => {
                    let source = resolve::source(&states, state)?;
                    let event = match declaration.events.item() {
                        Some(item) => variant_path("event", item, pattern::last_name(event))?,
                        None => event.clone(),
                    };
                    timers.add(&states, source, delay, event, false)?;
                }
                Line::Row(row) => {
                    for delay in row.triggers.iter().filter_map(Trigger::delay) {
                        for source in resolve::sources(&states, &row.source)? {
                            if timers.find(source.state, delay).is_none() {
                                let event = declare_event(&mut declaration.events, &states, source.state, None).ok_or_else(|| {
                                    let message = "this timer needs an event of its own, so declare the events with `events`; or name one, as in `timer Idle / Key::Timeout after 5s;`";
                                    Error::new(delay.word.span(), message)
                                })?;
                                timers.add(&states, source, delay, event, true)?;
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        let core = &declaration.core;
        for timer in timers.all.iter_mut().filter(|timer| !timer.delay.repeats) {
            if !timer.owns_event || !always_leaves(&declaration.lines, &states, timer) {
                let name =
                    format_ident!("{}_expired", snake_case(pattern::last_name(&timer.event)));
                let field = quote::quote!(#[doc = " Whether the timer has expired."] #name: ::core::primitive::bool);
                add_field(
                    &mut declaration.states.outermost,
                    &states.nodes[timer.state].name,
                    field,
                    parse_quote!(false),
                )?;
                timer.spent = Some(name);
            }
        }
        for (holder, node) in states.nodes.iter().enumerate() {
            if let Some((ty, value)) = &node.machine {
                let field = quote::quote!(#[doc = " The state of the sub-machine."] inner: <#ty as #core::Automaton>::State);
                let first = parse_quote!(<#ty as #core::Automaton>::initial(&(#value), &mut ()));
                add_field(&mut declaration.states.outermost, &node.name, field, first)?;
                let id = quote::quote!((::core::primitive::u8));
                timers.lifted.extend(
                    declare_event(&mut declaration.events, &states, holder, Some(id))
                        .map(|event| (holder, event)),
                );
            }
        }
        Ok(timers)
    }

    /// The timer of the rows from `state` that wait for `delay`.
    pub fn find(&self, state: usize, delay: &Delay) -> Option<usize> {
        self.all.iter().position(|timer| {
            timer.owns_event && timer.state == state && timer.delay.is_same(delay)
        })
    }

    /// Whether the macro declared the variant `name` of the events.
    pub fn owns_event(&self, name: &Ident) -> bool {
        let own = self
            .all
            .iter()
            .filter(|timer| timer.owns_event)
            .map(|timer| &timer.event);
        own.chain(self.lifted.iter().map(|(_, event)| event))
            .any(|event| pattern::last_name(event) == name)
    }

    fn add(
        &mut self,
        states: &StateTree,
        source: table::Source,
        delay: &Delay,
        event: Path,
        owns_event: bool,
    ) -> Result<()> {
        let (state, name) = (source.state, pattern::last_name(&event));
        let meets = |other: usize| {
            states.is_within(state, other)
                || states.is_within(other, state)
                || states.are_concurrent(state, other)
        };
        if self
            .all
            .iter()
            .any(|other| pattern::last_name(&other.event) == name && meets(other.state))
        {
            let message = format!(
                "another timer that gives `{name}` can run at the same time, so the event would not say which has expired"
            );
            return Err(Error::new(name.span(), message));
        }
        let value = &delay.value;
        let is_read = |field: &FieldPat| {
            let variables = pattern::bindings(&field.pat);
            variables
                .iter()
                .any(|variable| !mentions(quote::quote!(#value), &variable.ident).is_empty())
        };
        let fields = source.fields.into_iter().filter(is_read).collect();
        self.all.push(Timer {
            state,
            fields,
            delay: delay.clone(),
            event,
            owns_event,
            spent: None,
        });
        Ok(())
    }
}

/// Adds the variant `StateTimeout`, or `StateTimeout2` if that is taken.
fn declare_event(
    events: &mut Alphabet,
    states: &StateTree,
    state: usize,
    fields: Option<proc_macro2::TokenStream>,
) -> Option<Path> {
    let Alphabet::Declared(item) = events else {
        return None;
    };
    let state = &states.nodes[state].name;
    let numbers = std::iter::once(String::new()).chain((2..).map(|number: u32| number.to_string()));
    let name = numbers
        .map(|number| format_ident!("{}Timeout{number}", state.unraw(), span = state.span()))
        .find(|name| item.variants.iter().all(|variant| variant.ident != *name))?;
    let doc = format!(" The expiry of a timer in `{state}`.");
    item.variants
        .push(parse_quote!(#[doc = #doc] #[doc(alias = #EXPIRY_ALIAS)] #[allow(non_camel_case_types, dead_code)] #name #fields));
    let owner = &item.ident;
    Some(parse_quote!(#owner::#name))
}

fn add_field(
    states: &mut [State],
    owner: &Ident,
    field: proc_macro2::TokenStream,
    default: syn::Expr,
) -> Result<()> {
    for state in states {
        if state.name == *owner {
            let mut field = Field::parse_named.parse2(field.clone())?;
            field.default = Some((Default::default(), default.clone()));
            state.fields.push(field);
        }
        add_field(&mut state.children, owner, field.clone(), default.clone())?;
    }
    Ok(())
}

/// Whether every expiry of `timer` leaves its state, so that nothing need remember it.
fn always_leaves(lines: &[Line], states: &StateTree, timer: &Timer) -> bool {
    let leaves = |row: &Row| match &row.next {
        Next::Go(targets, scope) => {
            let is_inside = |target: &crate::automaton::syntax::Target| {
                states
                    .find(&target.name)
                    .is_ok_and(|to| to != timer.state && states.is_within(to, timer.state))
            };
            *scope == Scope::Reenter || !targets.iter().all(is_inside)
        }
        _ => false,
    };
    for line in lines {
        let Line::Row(row) = line else { continue };
        let is_named = |trigger: &Trigger| matches!(trigger, Trigger::Event(Pat::Ident(name)) if name.ident == *pattern::last_name(&timer.event));
        if row.triggers.iter().any(is_named) {
            return false;
        }
        let sources = resolve::sources(states, &row.source).unwrap_or_default();
        let waits = row
            .triggers
            .iter()
            .filter_map(Trigger::delay)
            .any(|delay| delay.is_same(&timer.delay));
        if let Some(source) = sources
            .iter()
            .find(|source| waits && source.state == timer.state)
        {
            if !leaves(row) {
                return false;
            }
            if row.guard.is_none()
                && source
                    .fields
                    .iter()
                    .all(|field| pattern::is_free(&field.pat))
            {
                return true;
            }
        }
    }
    false
}
