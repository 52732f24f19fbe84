//! Writes the `Automaton` implementation: one `match` on the state and the event.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FieldPat, GenericParam, Generics, Ident, Result, Stmt, StmtMacro};

use super::syntax::{Action, Alphabet};
use super::table::{Arm, Effect, Hook, Row, Target, respanned};
use super::{Machine, gather, pattern};

/// A name that the user's code cannot see.
pub fn private(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A row's code is copied for each leaf, and its patterns are bound twice around exit actions,
/// so these lints would blame the user for what the macro did.
pub fn allowances() -> TokenStream {
    quote!(#[allow(unused_variables, unreachable_patterns, irrefutable_let_patterns, unreachable_code, unused_parens, clippy::style, clippy::complexity, clippy::pedantic)])
}

pub fn implement(machine: &Machine<'_>) -> Result<TokenStream> {
    let Machine {
        declaration,
        states,
        table,
    } = machine;
    let core = &declaration.core;
    let (this, out, state, event) = (
        machine.visible("self"),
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

    let (start_actions, first) = (
        machine.actions(&table.start_actions),
        machine.construct(None, &table.start)?,
    );
    let first_entries = machine.hooks(
        true,
        &states.path(None, table.start.state).1,
        states.entrance(table.start.state),
    );
    // One error is enough for all the arms of a row.
    let mut edges = 0..;
    let arms = gather(table.rows.iter().map(|row| {
        let edge = (!matches!(row.effect, Effect::Reject(_)))
            .then(|| edges.next())
            .flatten();
        row.arms
            .iter()
            .map(|arm| machine.arm(row, edge, arm))
            .collect::<Result<TokenStream>>()
    }))?;
    let event_name =
        declaration
            .events
            .item()
            .map_or(quote!(::core::option::Option::None), |item| {
                let arms = item.variants.iter().map(|variant| {
                    let conditions = variant
                        .attrs
                        .iter()
                        .filter(|attr| attr.path().is_ident("cfg"));
                    let (owner, name, text) =
                        (&item.ident, &variant.ident, variant.ident.to_string());
                    quote!(#(#conditions)* #owner::#name { .. } => #text,)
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
                let mut #next = { #start_actions #first };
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
                match #matched {
                    #(#arms)*
                    _ => {
                        let name = #core::Describe::state_name(#this, #state);
                        return ::core::result::Result::Err(#convert(#core::Unhandled::new(name, #event_name)));
                    }
                }
                ::core::result::Result::Ok(())
            }

            #[inline]
            fn is_final(&self, #state: &Self::State) -> bool {
                match *#state {
                    #(#finals => true,)*
                    _ => false,
                }
            }
        }
    })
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
    /// A name that the user's code can see.
    pub fn visible(&self, name: &str) -> Ident {
        Ident::new(name, self.declaration.table.span())
    }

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

    fn arm(&self, row: &Row, edge: Option<usize>, arm: &Arm) -> Result<TokenStream> {
        let fields = &row.sources[arm.source].fields;
        let (source, event) = (self.leaf_pattern(arm.leaf, fields), &row.events[arm.event]);
        let guard = row.guard.iter();
        let mut actions: TokenStream = edge
            .map(|edge| self.mark("Fired", edge))
            .into_iter()
            .collect();
        actions.extend(self.actions(&row.actions));
        let body = match &row.effect {
            Effect::Stay => actions,
            Effect::Reject(reason) => quote!(return ::core::result::Result::Err(#reason);),
            Effect::Go(target) => {
                let (left, entered) = self.states.path(Some(arm.leaf), target.state);
                let mut exits = self.hooks(false, &left, arm.leaf);
                if self
                    .table
                    .exits
                    .iter()
                    .any(|hook| left.contains(&hook.source.state))
                {
                    // The exit actions borrowed the state, which ended the row's own borrows.
                    let bound: Vec<FieldPat> = fields
                        .iter()
                        .filter(|field| !pattern::bindings(&field.pat).is_empty())
                        .cloned()
                        .collect();
                    exits.extend(self.bind(arm.leaf, &bound));
                }
                let (state, next) = (private("state"), self.construct(Some(arm.leaf), target)?);
                let entries = self.hooks(true, &entered, self.states.entrance(target.state));
                quote!(#exits #actions *#state = #next; #entries)
            }
        };
        Ok(quote!((&mut #source, &(#event)) #(if #guard)* => { #body }))
    }

    /// Binds `fields` of the state, which is known to be `leaf`.
    fn bind(&self, leaf: usize, fields: &[FieldPat]) -> TokenStream {
        let (state, pattern) = (private("state"), self.leaf_pattern(leaf, fields));
        if fields.is_empty() {
            quote!()
        } else {
            quote!(let #pattern = *#state else { ::core::unreachable!() };)
        }
    }

    /// Runs the hooks of `states`, in that order, while the state is `leaf`.
    fn hooks(&self, entering: bool, states: &[usize], leaf: usize) -> TokenStream {
        let hooks = if entering {
            &self.table.entries
        } else {
            &self.table.exits
        };
        let run = |hook: &Hook| {
            let (bind, actions) = (
                self.bind(leaf, &hook.source.fields),
                self.actions(&hook.actions),
            );
            quote!({ #bind #actions })
        };
        let pass = |&state: &usize| {
            let own: TokenStream = hooks
                .iter()
                .filter(|hook| hook.source.state == state)
                .map(run)
                .collect();
            match (entering, own.is_empty()) {
                (true, _) => [self.mark("Entered", state), own].into_iter().collect(),
                (false, true) => self.mark("Exited", state),
                (false, false) => [self.mark("Exiting", state), own, self.mark("Exited", state)]
                    .into_iter()
                    .collect::<TokenStream>(),
            }
        };
        states.iter().map(pass).collect()
    }

    fn mark(&self, kind: &str, index: usize) -> TokenStream {
        let (core, sink, kind) = (&self.declaration.core, private("sink"), private(kind));
        quote!(#core::Sink::<Self::Output>::mark(#sink, #core::Mark::#kind(#index));)
    }

    /// The statements of a block are written in line, so that its variables serve what follows.
    fn actions(&self, actions: &[Action]) -> TokenStream {
        let (core, sink, out) = (&self.declaration.core, private("sink"), self.visible("out"));
        let statements = |action: &Action| match action {
            Action::Block(block) => {
                let (body, tail) = match &block.stmts[..] {
                    [
                        body @ ..,
                        tail @ (Stmt::Expr(_, None)
                        | Stmt::Macro(StmtMacro {
                            semi_token: None, ..
                        })),
                    ] => (body, Some(tail)),
                    body => (body, None),
                };
                // A block that ends in an output would lose it, so a block has no value.
                let tail = tail.map(|tail| quote_spanned!(tail.span()=> let _: () = #tail;));
                quote!(let #out = &mut *#sink; #(#body)* #tail)
            }
            Action::Emit { output, condition } => {
                let emit = quote!(#core::Sink::<Self::Output>::emit(#sink, #output););
                condition
                    .as_ref()
                    .map_or(emit.clone(), |condition| quote!(if #condition { #emit }))
            }
        };
        actions.iter().map(statements).collect()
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
                .map(|index| format_ident!("{prefix}{index}", span = Span::mixed_site()))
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
