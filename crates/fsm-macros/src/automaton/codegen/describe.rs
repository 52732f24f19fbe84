//! Writes a machine's graph as a constant.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Fields, Pat};

use crate::automaton::model::events::Event;
use crate::automaton::model::resolve::output_path;
use crate::automaton::model::table::{Effect, Hook, On, Row};
use crate::automaton::syntax::{Action, Deed, Kind, Scope};
use crate::automaton::syntax::{label, pattern};
use crate::automaton::{Machine, text};

pub fn graph(machine: &Machine<'_>) -> TokenStream {
    let Machine {
        declaration,
        states,
        table,
        timers,
        ..
    } = machine;
    let (core, name) = (&declaration.core, text(&declaration.machine.ident));
    let nodes = (0..states.nodes.len()).map(|index| describe_state(machine, index));
    let rejects = |row: &Row| matches!(row.effect, Effect::Reject(_));
    let rows = table
        .rows
        .iter()
        .filter(|row| !rejects(row))
        .map(|row| describe_row(machine, row));
    let rejections = table
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| rejects(row))
        .map(|(index, row)| {
            let (edge, row) = (table.edge(index), describe_row(machine, row));
            quote!((#edge, #row))
        });
    let start = match (declaration.is_chart, table.start.states()) {
        (true, all) => quote!(with_start(&[#(#all),*])),
        (false, all) => {
            let initial = states.entrance(all[0]);
            quote!(with_initial(#initial))
        }
    };
    let start_action = joined(machine, label::actions(&table.start_actions), ", ");
    let timers = timers.all.iter().map(|timer| {
        let (state, delay, event, repeats) = (
            timer.state,
            &timer.delay.label,
            text(pattern::last_name(&timer.event)),
            timer.delay.repeats,
        );
        quote!(#core::graph::Timer::new(#state, #delay, #event).with_repeats(#repeats))
    });
    let (events, inputs, outputs) = (
        event_names(machine),
        input_names(machine),
        output_names(machine),
    );
    quote! {
        #core::graph::Graph::new(#name, &const { [#(#nodes),*] }, &const { [#(#rows),*] })
            .#start
            #(.with_start_action(#start_action))*
            .with_rejections(&const { [#(#rejections),*] })
            .with_timers(&const { [#(#timers),*] })
            .with_events(&[#(#events),*])
            .with_inputs(&[#(#inputs),*])
            .with_outputs(&[#(#outputs),*])
    }
}

/// The parts joined, or nothing if there is no text. Either way it can be iterated in `quote!`.
fn joined(
    machine: &Machine<'_>,
    parts: impl IntoIterator<Item = String>,
    separator: &str,
) -> std::option::IntoIter<String> {
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    (!parts.is_empty())
        .then(|| machine.declaration.tests.restore(parts.join(separator)))
        .into_iter()
}

/// The list of the events that `actions` always raise, or nothing.
fn raises<'a>(actions: impl IntoIterator<Item = &'a Action>) -> std::option::IntoIter<TokenStream> {
    let certain = actions
        .into_iter()
        .filter(|action| action.condition.is_none());
    let names: Vec<String> = certain
        .filter_map(|action| {
            Some(
                action
                    .raised_variant()
                    .map_or(label::code(action.raised()?), text),
            )
        })
        .collect();
    (!names.is_empty())
        .then(|| quote!(&[#(#names),*]))
        .into_iter()
}

fn describe_state(machine: &Machine<'_>, index: usize) -> TokenStream {
    let (core, node) = (&machine.declaration.core, &machine.states.nodes[index]);
    let (name, parent) = (text(&node.name), node.parent.iter());
    let kind = match node.kind {
        Kind::Plain => quote!(Plain),
        Kind::Parallel => quote!(Parallel),
        Kind::Final => quote!(Final),
        Kind::ShallowHistory => quote!(ShallowHistory),
        Kind::DeepHistory => quote!(DeepHistory),
    };
    let label = |hook: &Hook| {
        hook.label
            .clone()
            .map_or_else(|| label::actions(&hook.actions), |label| vec![label])
    };
    let hooks = |is_entry: bool| machine.table.hooks(is_entry, index).map(|(_, hook)| hook);
    let [entry, exit] =
        [true, false].map(|is_entry| joined(machine, hooks(is_entry).flat_map(label), ", "));
    let [entry_raises, exit_raises] =
        [true, false].map(|is_entry| raises(hooks(is_entry).flat_map(|hook| &hook.actions)));
    let default = machine.table.default(index).map(|default| {
        let (targets, action) = (
            default.to.states(),
            joined(machine, label(&default.hook), ", "),
        );
        quote!(.with_initial(&[#(#targets),*]) #(.with_initial_action(#action))*)
    });
    // The expiry of a sub-machine's timer is an event of the holder's, with the timer's id in a byte.
    let held = node.machine.as_ref().map(|(ty, _)| {
        let (most, message) = match machine.declaration.events.item() {
            Some(_) => (256usize, "a sub-machine may have at most 256 timers"),
            None => (0, "this sub-machine has timers, whose expiry needs an event: declare the events with `events`"),
        };
        let check = quote::quote_spanned!(syn::spanned::Spanned::span(ty)=> ::core::assert!(<#ty as #core::Describe>::GRAPH.offsets(::core::primitive::usize::MAX).timers <= #most, #message));
        quote!(.with_machine(&const { #check; <#ty as #core::Describe>::GRAPH }))
    });
    quote! {
        #core::graph::State::new(#name).with_kind(#core::graph::Kind::#kind) #(.with_parent(#parent))* #(.with_entry(#entry))* #(.with_exit(#exit))*
            #(.with_entry_raises(#entry_raises))* #(.with_exit_raises(#exit_raises))* #default #held
    }
}

fn describe_row(machine: &Machine<'_>, row: &Row) -> TokenStream {
    let core = &machine.declaration.core;
    let mut sources = distinct(
        row.arms
            .iter()
            .filter(|arm| arm.seems_live())
            .map(|arm| row.sources[arm.source].state),
    );
    if sources.is_empty() {
        sources = distinct(row.sources.iter().map(|source| source.state));
    }
    let tests = joined(
        machine,
        distinct(
            row.sources
                .iter()
                .map(|source| label::field_tests(&source.fields)),
        ),
        " || ",
    );
    let guard = tests.chain(row.guard.iter().map(label::code)).collect();
    let mut action = label::actions(&row.actions);
    let (mut targets, mut effect) = (TokenStream::new(), None);
    match &row.effect {
        Effect::Go(to) => {
            action.extend(
                to.targets
                    .iter()
                    .flat_map(|target| label::assignments(&target.written.fields)),
            );
            targets = match &to.states()[..] {
                [only] => quote!(.with_target(#only)),
                all => quote!(.with_targets(&[#(#all),*])),
            };
            effect = match to.scope {
                Scope::Plain => None,
                Scope::Reenter => Some(quote!(Reenter)),
                Scope::Within => Some(quote!(Within)),
            };
        }
        Effect::Defer => effect = Some(quote!(Defer)),
        Effect::Pass(_) => effect = Some(quote!(Pass)),
        Effect::Stay | Effect::Reject(_) => {}
    }
    let chosen =
        |own: &Option<String>, derived: Vec<String>| own.clone().map_or(derived, |own| vec![own]);
    let (guard, action) = (
        joined(machine, chosen(&row.labels.guard, guard), ", "),
        joined(machine, chosen(&row.labels.action, action), ", "),
    );
    let rest = guard
        .clone()
        .chain(action.clone())
        .collect::<Vec<_>>()
        .join(" ");
    let event = row.labels.event.clone().unwrap_or_else(|| {
        let mut labels: Vec<(String, bool)> = row
            .events
            .iter()
            .map(|event| {
                (
                    event
                        .label
                        .clone()
                        .unwrap_or_else(|| label::event(&event.pattern, &rest)),
                    event.only_from.is_some(),
                )
            })
            .collect();
        labels.dedup_by(|later, earlier| later.1 && later == earlier);
        labels
            .into_iter()
            .map(|(label, _)| label)
            .collect::<Vec<_>>()
            .join(" | ")
    });
    let triggers = distinct(row.events.iter().flat_map(triggers));
    let triggers = (triggers != [Trigger::Event(event.clone())]).then(|| {
        let triggers = triggers.iter().map(|trigger| match trigger {
            Trigger::Event(name) => quote!(Event(#name)),
            Trigger::Any => quote!(Any),
            Trigger::Done(state) => quote!(Done(#state)),
            Trigger::Timer(timer) => quote!(Timer(#timer)),
        });
        quote!(.with_triggers(&[#(#core::graph::Trigger::#triggers),*]))
    });
    let (effect, raises) = (effect.iter(), raises(&row.actions));
    quote! {
        #core::graph::Row::new(&[#(#sources),*], #event) #(.with_guard(#guard))* #(.with_action(#action))* #targets
            #triggers #(.with_raises(#raises))* #(.with_effect(#core::graph::Effect::#effect))*
    }
}

/// The macro's side of `fsm_core::graph::Trigger`.
#[derive(PartialEq)]
enum Trigger {
    Event(String),
    Any,
    Done(usize),
    Timer(usize),
}

fn triggers(event: &Event) -> Vec<Trigger> {
    let named = |written: &Pat| match pattern::head(written) {
        _ if pattern::is_free(written) => Trigger::Any,
        Some(path) => Trigger::Event(text(pattern::last_name(&path))),
        None => Trigger::Event(label::event(written, "")),
    };
    match event.on {
        On::Event => event.alternatives().into_iter().map(named).collect(),
        On::Expiry(timer) => vec![Trigger::Timer(timer)],
        On::Done(state) => vec![Trigger::Done(state)],
        On::Eventless => Vec::new(),
    }
}

fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    all.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// The events that the table names, for an event type that is declared elsewhere.
fn matched_events<'a>(machine: &Machine<'a>) -> impl Iterator<Item = (String, &'a Pat)> {
    let events = machine.table.rows.iter().flat_map(|row| &row.events);
    events
        .map(|event| &event.pattern)
        .filter(|event| !pattern::is_free(event))
        .map(|event| {
            (
                pattern::head(event).map_or_else(
                    || label::event(event, ""),
                    |path| pattern::last_name(&path).to_string(),
                ),
                event,
            )
        })
}

fn event_names(machine: &Machine<'_>) -> Vec<String> {
    match machine.declaration.events.item() {
        Some(item) => item
            .variants
            .iter()
            .filter(|variant| !machine.timers.owns_event(&variant.ident))
            .map(|variant| text(&variant.ident))
            .collect(),
        None => distinct(matched_events(machine).map(|(name, _)| name)),
    }
}

/// The data of the events, then the machine's own fields.
fn input_names(machine: &Machine<'_>) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(item) = machine.declaration.events.item() {
        for variant in item
            .variants
            .iter()
            .filter(|variant| !machine.timers.owns_event(&variant.ident))
        {
            names.extend(variant.fields.iter().map(|field| match &field.ident {
                Some(name) => format!("{}.{name}", variant.ident),
                None => format!(
                        "{}({})",
                        variant.ident,
                        label::code(&field.ty)
                            .replace(" < ", "<")
                            .replace(" >", ">")
                    ),
            }));
        }
    } else {
        for (name, event) in matched_events(machine) {
            if let Pat::Struct(event) = event {
                names.extend(
                    event
                        .fields
                        .iter()
                        .map(|field| format!("{name}.{}", field.member.to_token_stream())),
                );
            }
        }
    }
    if let Fields::Named(fields) = &machine.declaration.machine.fields {
        let data = fields.named.iter().filter(|field| {
            !field
                .ty
                .to_token_stream()
                .to_string()
                .contains("PhantomData")
        });
        names.extend(data.map(|field| field.ident.to_token_stream().to_string()));
    }
    distinct(names)
}

fn output_names(machine: &Machine<'_>) -> Vec<String> {
    if let Some(item) = machine.declaration.outputs.item() {
        return item
            .variants
            .iter()
            .map(|variant| text(&variant.ident))
            .collect();
    }
    distinct(machine.table.all_actions().filter_map(|action| {
        let Deed::Emit(output) = &action.deed else {
            return None;
        };
        let named =
            output_path(&mut output.clone()).map(|path| pattern::last_name(path).to_string());
        Some(named.unwrap_or_else(|| label::code(output)))
    }))
}
