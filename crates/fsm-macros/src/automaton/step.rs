//! Writes the `Automaton` implementation: one `match` on the state and the event.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FieldPat, GenericParam, Generics, Ident, Result};

use super::arms::Arm;
use super::mentions::mentions;
use super::syntax::Alphabet;
use super::table::{Effect, Row, Target};
use super::{Machine, actions, gather, pattern, private, respanned, text};

/// A row's code is copied for each leaf, and its patterns are bound twice around exit actions,
/// so these lints would blame the user for what the macro did.
pub fn allowances() -> TokenStream {
    quote!(#[allow(unused_variables, unreachable_patterns, irrefutable_let_patterns, unreachable_code, unused_parens, non_shorthand_field_patterns, clippy::style, clippy::complexity, clippy::pedantic)])
}

pub fn implement(machine: &Machine<'_>) -> Result<TokenStream> {
    let Machine {
        declaration,
        states,
        table,
    } = machine;
    let core = &declaration.core;
    let (this, out, state, event) = (
        &declaration.this,
        private("sink"),
        private("state"),
        private("event"),
    );
    let state_type = named_type(&declaration.states.name, &declaration.states.generics, None);
    let (event_lifetime, event_type) = machine.event_type();
    let output_type = match &declaration.outputs {
        Alphabet::Declared(item) => named_type(&item.ident, &item.generics, None),
        Alphabet::Existing(_, existing) => existing.to_token_stream(),
    };
    let rejection = declaration
        .rejection
        .as_ref()
        .map_or(quote!(#core::Unhandled), ToTokens::to_token_stream);

    let first = machine.actions(
        &table.start_actions,
        false,
        machine.construct(None, &table.start)?,
    );
    let mut due = BTreeSet::new();
    let first_entries = machine.run_hooks(true, &states.path(None, table.start.state).1, &mut due);
    let first_hooks = machine.define_hooks(std::mem::take(&mut due));
    // One error is enough for all the arms of a row.
    let arms = gather(table.rows.iter().map(|row| {
        row.arms
            .iter()
            .map(|arm| machine.arm(row, arm, &mut due))
            .collect::<Result<TokenStream>>()
    }))?;
    let hooks = machine.define_hooks(due);
    let constants = table
        .rows
        .iter()
        .flat_map(|row| &row.events)
        .flat_map(|event| &event.constants);
    let event_name =
        declaration
            .events
            .item()
            .map_or(quote!(::core::option::Option::None), |item| {
                let arms = item.variants.iter().map(|variant| {
                    let (owner, name, text) = (&item.ident, &variant.ident, text(&variant.ident));
                    quote!(#owner::#name { .. } => #text,)
                });
                quote!(::core::option::Option::Some(match *#event { #(#arms)* }))
            });
    let finals = states
        .leaves(None)
        .filter(|&leaf| states.nodes[leaf].is_final)
        .map(|leaf| machine.leaf_pattern(leaf, &[]));
    let (header, allowances, next) = (
        machine.header(quote!(#core::Automaton)),
        allowances(),
        private("next"),
    );
    let name = private("name");
    // An error about a missing `ref` then marks the word `table` and the variable, not the whole macro.
    let matched = quote_spanned!(declaration.table.span()=> (&mut *#state, #event));
    let convert = quote_spanned!(rejection.span()=> <#rejection as ::core::convert::From<#core::Unhandled>>::from);

    Ok(quote! {
        #allowances
        #header {
            type State = #state_type;
            type Event<#event_lifetime> = #event_type;
            type Output = #output_type;
            type Rejection = #rejection;

            fn initial(&#this, #out: &mut impl #core::Sink<Self::Output>) -> Self::State {
                #first_hooks
                let mut #next = { #first };
                let #state = &mut #next;
                #first_entries
                #next
            }

            #[inline]
            fn step(
                &#this,
                #state: &mut Self::State,
                #event: &Self::Event<'_>,
                #out: &mut impl #core::Sink<Self::Output>,
            ) -> ::core::result::Result<(), Self::Rejection> {
                #(let _ = &#constants;)*
                #hooks
                match #matched {
                    #(#arms)*
                    _ => {
                        let #name = #core::Describe::state_name(#this, #state);
                        return ::core::result::Result::Err(#convert(#core::Unhandled::new(#name, #event_name)));
                    }
                }
                ::core::result::Result::Ok(())
            }

            #[inline]
            fn is_final(&self, #state: &Self::State) -> ::core::primitive::bool {
                match *#state {
                    #(#finals => true,)*
                    _ => false,
                }
            }
        }
    })
}

/// The `if` of an arm: the test that its event needs, if any, and the row's guard.
pub fn guard(probe: Option<&TokenStream>, row: &Row) -> TokenStream {
    match (probe, &row.guard) {
        (None, None) => quote!(),
        (None, Some(guard)) => quote!(if #guard),
        (Some(probe), None) => quote!(if #probe),
        (Some(probe), Some(guard)) => quote!(if (#probe) && (#guard)),
    }
}

/// `Name<T, …>`. Lifetimes that `machine` does not declare become `'__event`.
fn named_type(name: &Ident, generics: &Generics, machine: Option<&Generics>) -> TokenStream {
    let arguments = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(own)
            if machine
                .is_some_and(|all| all.lifetimes().all(|other| other.lifetime != own.lifetime)) =>
        {
            quote!('__event)
        }
        GenericParam::Lifetime(own) => own.lifetime.to_token_stream(),
        GenericParam::Type(own) => own.ident.to_token_stream(),
        GenericParam::Const(own) => own.ident.to_token_stream(),
    });
    quote_spanned!(name.span()=> #name<#(#arguments),*>)
}

impl Machine<'_> {
    pub fn header(&self, of: TokenStream) -> TokenStream {
        let machine = &self.declaration.machine;
        let (name, (parameters, arguments, bounds)) =
            (&machine.ident, machine.generics.split_for_impl());
        quote!(impl #parameters #of for #name #arguments #bounds)
    }

    fn event_type(&self) -> (TokenStream, TokenStream) {
        match &self.declaration.events {
            Alphabet::Declared(item) => (
                quote!('__event),
                named_type(
                    &item.ident,
                    &item.generics,
                    Some(&self.declaration.machine.generics),
                ),
            ),
            Alphabet::Existing(generics, existing) => (
                generics
                    .lifetimes()
                    .next()
                    .map_or(quote!('__event), ToTokens::to_token_stream),
                existing.to_token_stream(),
            ),
        }
    }

    pub fn leaf_pattern(&self, leaf: usize, fields: &[FieldPat]) -> TokenStream {
        let (owner, name) = (&self.declaration.states.name, &self.states.nodes[leaf].name);
        quote!(#owner::#name { #(#fields,)* .. })
    }

    /// Adds to `due` the hooks that the arm runs.
    fn arm(&self, row: &Row, arm: &Arm, due: &mut BTreeSet<usize>) -> Result<TokenStream> {
        let fields = &row.sources[arm.source].fields;
        let (source, (event, probe)) = (
            self.leaf_pattern(arm.leaf, fields),
            row.events[arm.event].test(),
        );
        let test = quote_spanned!(row.head.span()=> (&mut #source, #event));
        let guard = guard(probe, row);
        let has_out = actions::binds_out(row.patterns(arm));
        let body = match &row.effect {
            Effect::Stay => self.actions(&row.actions, has_out, TokenStream::new()),
            Effect::Reject(reason) => quote!(return ::core::result::Result::Err(#reason);),
            Effect::Go(target)
                if arm.covered_if.is_some() && !self.can_hand_on(arm.leaf, target) =>
            {
                // The arm cannot be written, so rustc must confirm that it is not needed.
                let name = &self.states.nodes[arm.leaf].name;
                let reason = format!(
                    "this row can fire in `{name}`, which cannot hand on the fields that it leaves out"
                );
                let expect = quote_spanned!(row.head.span()=> #[deny(unfulfilled_lint_expectations)] #[expect(unreachable_patterns, reason = #reason)]);
                return Ok(quote!(#expect #test #guard => ::core::unreachable!("{}", #reason),));
            }
            Effect::Go(target) => {
                let (left, entered) = self.states.path(Some(arm.leaf), target.state);
                let mut exits = self.run_hooks(false, &left, due);
                if !exits.is_empty() {
                    exits.extend(self.bind_again(row, target, arm));
                }
                let (state, next) = (private("state"), self.construct(Some(arm.leaf), target)?);
                let entries = self.run_hooks(true, &entered, due);
                let rest = self.actions(&row.actions, has_out, quote!(*#state = #next; #entries));
                quote!(#exits #rest)
            }
        };
        let lint = self.hidden_row_lint(row, arm);
        Ok(quote!(#lint #test #guard => { #body }))
    }

    /// Has rustc refuse a row that seems hidden, where the answer for one arm is that for all.
    fn hidden_row_lint(&self, row: &Row, arm: &Arm) -> Option<TokenStream> {
        let is_like = |other: &Arm| {
            other.covered_if.is_some() && other.rivalry == arm.rivalry && other.is_one_case()
        };
        let reason = "this row can never fire: rows are tried from the top, so put the special case before the general one";
        (std::ptr::eq(arm, &row.arms[0]) && row.arms.iter().all(is_like) && !self.declaration.removed.states_or_rows)
            .then(|| quote_spanned!(row.head.span()=> #[deny(unreachable_patterns, reason = #reason)]))
    }

    /// Whether `leaf` has each field that `target` leaves out, with a type that reads the same.
    fn can_hand_on(&self, leaf: usize, target: &Target) -> bool {
        let ty = |state: usize, name| {
            Some(
                self.states.nodes[state]
                    .field(name)?
                    .ty
                    .to_token_stream()
                    .to_string(),
            )
        };
        let entrance = self.states.entrance(target.state);
        target
            .left_out(self.states)
            .into_iter()
            .all(|name| ty(leaf, name) == ty(entrance, name))
    }

    /// The exit actions borrow the state, which ends the row's own borrows, and may change it. So
    /// the fields that the rest of the row reads are bound a second time.
    fn bind_again(&self, row: &Row, target: &Target, arm: &Arm) -> TokenStream {
        let (actions, values) = (
            actions::code(&row.actions),
            target.written.fields.iter().map(|field| &field.expr),
        );
        let code = quote!(#actions #(#values;)*);
        let is_read = |field: &&FieldPat| {
            let variables = pattern::bindings(&field.pat);
            variables.iter().any(|variable| {
                variable.by_ref.is_some() || !mentions(code.clone(), &variable.ident).is_empty()
            })
        };
        let fields: Vec<FieldPat> = row.sources[arm.source]
            .fields
            .iter()
            .filter(is_read)
            .cloned()
            .collect();
        let (state, pattern) = (private("state"), self.leaf_pattern(arm.leaf, &fields));
        if fields.is_empty() {
            quote!()
        } else {
            quote!(let #pattern = *#state else { ::core::unreachable!() };)
        }
    }

    /// Calls the entry or the exit actions of `states`, in that order, and adds them to `due`.
    fn run_hooks(
        &self,
        is_entry: bool,
        states: &[usize],
        due: &mut BTreeSet<usize>,
    ) -> TokenStream {
        let (state, sink) = (private("state"), private("sink"));
        let hooks = states
            .iter()
            .flat_map(|&state| self.table.hooks(is_entry, state));
        let call = |(index, _)| {
            due.insert(index);
            let hook = private(&format!("hook{index}"));
            quote!(#hook(&mut *#state, &mut *#sink);)
        };
        hooks.map(call).collect()
    }

    fn define_hooks(&self, due: BTreeSet<usize>) -> TokenStream {
        let define =
            |index| self.define_hook(&private(&format!("hook{index}")), &self.table.hooks[index]);
        due.into_iter().map(define).collect()
    }

    /// The expression for the next state. Fields that the row leaves out come from the state `from`.
    fn construct(&self, from: Option<usize>, target: &Target) -> Result<TokenStream> {
        let (written, node) = (
            &target.written,
            &self.states.nodes[self.states.entrance(target.state)],
        );
        let span = written.name.span();
        let (owner, name) = (
            respanned(&self.declaration.states.name, span),
            respanned(&node.name, span),
        );
        let carried = target.left_out(self.states);
        let source = from.map(|leaf| &self.states.nodes[leaf]);
        if let Some(field) = carried.iter().find(|&&field| {
            source.is_none_or(|source| source.field_names().all(|own| own != field))
        }) {
            let message = match source {
                Some(source) => format!(
                    "`{name}` needs a value for `{field}`, and `{}` has no field of that name to hand on",
                    source.name
                ),
                None => format!(
                    "the run starts in `{name}`, which needs a value for `{field}`: write `start => {name} {{ {field}: … }};`"
                ),
            };
            return Err(Error::new(span, message));
        }
        let given = &written.fields;
        let Some(source) = source.filter(|_| !carried.is_empty()) else {
            return Ok(quote!(#owner::#name { #(#given),* }));
        };

        // All of the user's code runs before the fields are moved, so a panic never leaves the stand-in behind.
        let locals = |prefix: &str, count: usize| -> Vec<Ident> {
            (0..count)
                .map(|index| private(&format!("{prefix}{index}")))
                .collect()
        };
        let (values, moved) = (locals("value", given.len()), locals("moved", carried.len()));
        let (members, exprs) = (
            given.iter().map(|field| &field.member),
            given.iter().map(|field| &field.expr),
        );
        let (state, source) = (private("state"), &source.name);
        let stand_in = self
            .states
            .leaves(None)
            .map(|leaf| &self.states.nodes[leaf])
            .find(|leaf| leaf.fields.is_empty());
        let old = match stand_in.map(|leaf| &leaf.name) {
            Some(stand_in) => quote!(::core::mem::replace(#state, #owner::#stand_in)),
            None => quote!(::core::clone::Clone::clone(&*#state)),
        };
        Ok(quote!({
            #(let #values = #exprs;)*
            let #owner::#source { #(#carried: #moved,)* .. } = #old else { ::core::unreachable!() };
            #owner::#name { #(#members: #values,)* #(#carried: #moved,)* }
        }))
    }
}
