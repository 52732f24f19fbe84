//! Writes the `Describe` implementation: the graph as constants, and where in it a run is.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Fields, Pat, PatIdent};

use super::step::{allowances, guard};
use super::syntax::Action;
use super::table::{Effect, Row, output_path};
use super::{Machine, label, pattern, private, text};

pub fn implement(machine: &Machine<'_>) -> TokenStream {
    let Machine {
        declaration,
        states,
        table,
    } = machine;
    let (core, this, state, event) = (
        &declaration.core,
        &declaration.this,
        private("state"),
        private("event"),
    );
    let name = text(&declaration.machine.ident);
    let nodes = (0..states.nodes.len()).map(|index| describe_state(machine, index));
    let rows = table
        .rows
        .iter()
        .filter(|row| is_edge(row))
        .map(|row| describe_row(machine, row));
    let initial = states.entrance(table.start.state);
    let (events, inputs, outputs) = (
        event_names(machine),
        input_names(machine),
        output_names(machine),
    );
    let leaves = states.leaves(None).map(|leaf| {
        let pattern = machine.leaf_pattern(leaf, &[]);
        quote!(#pattern => #leaf,)
    });
    let (header, allowances, arms) = (
        machine.header(quote!(#core::Describe)),
        allowances(),
        row_arms(machine),
    );
    quote! {
        #allowances
        #header {
            const GRAPH: #core::graph::Graph = #core::graph::Graph::new(#name, &[#(#nodes),*], &[#(#rows),*])
                .with_initial(#initial)
                .with_events(&[#(#events),*])
                .with_inputs(&[#(#inputs),*])
                .with_outputs(&[#(#outputs),*]);

            #[inline]
            fn state_index(&self, #state: &Self::State) -> ::core::primitive::usize {
                match *#state { #(#leaves)* }
            }

            fn row_index(&#this, #state: &Self::State, #event: &Self::Event<'_>) -> ::core::option::Option<::core::primitive::usize> {
                match (#state, #event) {
                    #arms
                    _ => ::core::option::Option::None,
                }
            }
        }
    }
}

/// A row that rejects is no step, so the graph leaves it out.
fn is_edge(row: &Row) -> bool {
    !matches!(row.effect, Effect::Reject(_))
}

/// The arms of `step` without their bodies, over a state that is only read.
fn row_arms(machine: &Machine<'_>) -> TokenStream {
    struct ReadOnly;
    impl VisitMut for ReadOnly {
        fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
            pattern.mutability = None;
            syn::visit_mut::visit_pat_ident_mut(self, pattern);
        }
    }
    let mut arms = TokenStream::new();
    let mut index: usize = 0;
    for row in &machine.table.rows {
        let answer = if is_edge(row) {
            quote!(Some(#index))
        } else {
            quote!(None)
        };
        index += usize::from(is_edge(row));
        for arm in &row.arms {
            let (mut fields, mut event) = (
                row.sources[arm.source].fields.clone(),
                row.events[arm.event].clone(),
            );
            fields
                .iter_mut()
                .for_each(|field| ReadOnly.visit_field_pat_mut(field));
            ReadOnly.visit_pat_mut(&mut event.pattern);
            let (source, (event, probe)) = (machine.leaf_pattern(arm.leaf, &fields), event.test());
            let guard = guard(probe, row);
            arms.extend(quote!((&#source, #event) #guard => ::core::option::Option::#answer,));
        }
    }
    arms
}

/// The parts joined, or nothing if there is no text. Either way it can be iterated in `quote!`.
fn joined(
    parts: impl IntoIterator<Item = String>,
    separator: &str,
) -> std::option::IntoIter<String> {
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    (!parts.is_empty())
        .then(|| parts.join(separator))
        .into_iter()
}

fn describe_state(machine: &Machine<'_>, index: usize) -> TokenStream {
    let (core, node) = (&machine.declaration.core, &machine.states.nodes[index]);
    let (name, is_final, parent) = (text(&node.name), node.is_final, node.parent.iter());
    let words = |is_entry: bool| {
        let own = machine.table.hooks(is_entry, index).map(|(_, hook)| hook);
        joined(
            own.flat_map(|hook| {
                hook.label
                    .clone()
                    .map_or_else(|| label::actions(&hook.actions), |label| vec![label])
            }),
            ", ",
        )
    };
    let (entry, exit) = (words(true), words(false));
    quote!(#core::graph::State::new(#name).with_final(#is_final) #(.with_parent(#parent))* #(.with_entry(#entry))* #(.with_exit(#exit))*)
}

fn describe_row(machine: &Machine<'_>, row: &Row) -> TokenStream {
    let core = &machine.declaration.core;
    let all_in_doubt = !row.arms.iter().any(|arm| arm.seems_live());
    let arms = row
        .arms
        .iter()
        .filter(|arm| all_in_doubt || arm.seems_live());
    let sources = distinct(arms.map(|arm| row.sources[arm.source].state));
    let tests = joined(
        distinct(
            row.sources
                .iter()
                .map(|source| label::field_tests(&source.fields)),
        ),
        " || ",
    );
    let guard = tests.chain(row.guard.iter().map(label::code)).collect();
    let mut action = label::actions(&row.actions);
    let mut target = None;
    if let Effect::Go(to) = &row.effect {
        action.extend(label::assignments(&to.written.fields));
        target = Some(to.state);
    }
    let chosen =
        |own: &Option<String>, derived: Vec<String>| own.clone().map_or(derived, |own| vec![own]);
    let (guard, action) = (
        joined(chosen(&row.labels.guard, guard), ", "),
        joined(chosen(&row.labels.action, action), ", "),
    );
    let rest: Vec<String> = guard.clone().chain(action.clone()).collect();
    let event = row.labels.event.clone().unwrap_or_else(|| {
        label::events(
            row.events.iter().map(|event| &event.pattern),
            &rest.join(" "),
        )
    });
    let target = target.iter();
    quote!(#core::graph::Row::new(&[#(#sources),*], #event) #(.with_guard(#guard))* #(.with_action(#action))* #(.with_target(#target))*)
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
            .map(|variant| text(&variant.ident))
            .collect(),
        None => distinct(matched_events(machine).map(|(name, _)| name)),
    }
}

/// The data of the events, then the machine's own fields.
fn input_names(machine: &Machine<'_>) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(item) = machine.declaration.events.item() {
        for variant in &item.variants {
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
    let table = machine.table;
    let hooks = [true, false].into_iter().flat_map(|is_entry| {
        table
            .hooks
            .iter()
            .filter(move |hook| hook.is_entry == is_entry)
    });
    let hooks = hooks.flat_map(|hook| &hook.actions);
    let actions = table
        .start_actions
        .iter()
        .chain(table.rows.iter().flat_map(|row| &row.actions))
        .chain(hooks);
    distinct(actions.filter_map(|action| {
        let Action::Emit { output, .. } = action else {
            return None;
        };
        let named =
            output_path(&mut output.clone()).map(|path| pattern::last_name(path).to_string());
        Some(named.unwrap_or_else(|| label::code(output)))
    }))
}
