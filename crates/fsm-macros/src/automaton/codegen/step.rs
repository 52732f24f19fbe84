//! Writes the implementations of `Automaton` and `Describe` around the code of a table or a statechart.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{FieldPat, GenericParam, Generics, Ident, PatIdent};

use super::describe;
use crate::automaton::model::arms::Arm;
use crate::automaton::model::events::Event;
use crate::automaton::model::table::Row;
use crate::automaton::syntax::Alphabet;
use crate::automaton::{Machine, private, text};

/// The code in which a plain table and a statechart differ.
pub struct Bodies {
    pub initial: TokenStream,
    pub step: TokenStream,
    /// Further methods of `Automaton`.
    pub automaton: TokenStream,
    /// The methods of `Describe`.
    pub describe: TokenStream,
    pub items: TokenStream,
}

/// A row's code is copied for each leaf, and its patterns are bound twice around exit actions,
/// so these lints would blame the user for what the macro did.
pub fn allowances() -> TokenStream {
    quote!(#[allow(unused_variables, unreachable_patterns, irrefutable_let_patterns, unreachable_code, unused_parens, non_shorthand_field_patterns, clippy::style, clippy::complexity, clippy::pedantic)])
}

pub fn implement(machine: &Machine<'_>, bodies: Bodies) -> TokenStream {
    let Bodies {
        initial,
        step,
        automaton,
        describe,
        items,
    } = bodies;
    let (declaration, states) = (machine.declaration, machine.states);
    let (core, this, [out, state, event]) = (
        &declaration.core,
        &declaration.this,
        ["sink", "state", "event"].map(private),
    );
    let state_type = named_type(&declaration.states.name, &declaration.states.generics, None);
    let (event_lifetime, event_type) = machine.event_type();
    let output_type = match &declaration.outputs {
        Alphabet::Declared(item) => named_type(&item.ident, &item.generics, None),
        Alphabet::Existing(_, existing) => existing.to_token_stream(),
    };
    let finals = states
        .children(None)
        .filter(|&leaf| states.nodes[leaf].is_final())
        .map(|leaf| machine.layout.active(leaf, &[]));
    let (allowances, rejection, graph) =
        (allowances(), machine.rejection(), describe::graph(machine));
    let names = states.nodes.iter().map(|node| text(&node.name));
    let [header, described] =
        [quote!(#core::Automaton), quote!(#core::Describe)].map(|of| machine.header(of));
    quote! {
        #allowances
        #header {
            type State = #state_type;
            type Event<#event_lifetime> = #event_type;
            type Output = #output_type;
            type Rejection = #rejection;

            fn initial(&#this, #out: &mut impl #core::Sink<Self::Output>) -> Self::State {
                #initial
            }

            #[inline]
            fn step(
                &#this,
                #state: &mut Self::State,
                #event: &Self::Event<'_>,
                #out: &mut impl #core::Sink<Self::Output>,
            ) -> ::core::result::Result<(), Self::Rejection> {
                #step
            }

            #[inline]
            fn is_final(&self, #state: &Self::State) -> ::core::primitive::bool {
                match *#state {
                    #(#finals => true,)*
                    _ => false,
                }
            }

            #automaton
        }

        #allowances
        #described {
            const GRAPH: #core::graph::Graph = #graph;

            // The provided method would keep the whole graph in a firmware's image.
            #[inline]
            fn state_name(&self, #state: &Self::State) -> &'static ::core::primitive::str {
                (&[#(#names),*])[#core::Describe::state_index(self, #state)]
            }

            #describe
        }

        #items
    }
}

struct ReadOnly;

impl VisitMut for ReadOnly {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        pattern.mutability = None;
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}

/// The patterns with `ref` for `ref mut`, for a state that is only read.
pub fn read_only_fields(fields: &[FieldPat]) -> Vec<FieldPat> {
    let mut fields = fields.to_vec();
    fields
        .iter_mut()
        .for_each(|field| ReadOnly.visit_field_pat_mut(field));
    fields
}

pub fn read_only(fields: &[FieldPat], event: &Event) -> (Vec<FieldPat>, Event) {
    let mut event = event.clone();
    ReadOnly.visit_pat_mut(&mut event.pattern);
    (read_only_fields(fields), event)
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

    /// Has rustc refuse a row that seems hidden, where the answer for one arm is that for all.
    pub fn hidden_row_lint(&self, row: &Row, arm: &Arm) -> Option<TokenStream> {
        let is_like = |other: &Arm| {
            other.covered_if.is_some() && other.rivalry == arm.rivalry && other.is_one_case()
        };
        let reason = "this row can never fire: rows are tried from the top, so put the special case before the general one";
        (std::ptr::eq(arm, &row.arms[0]) && row.arms.iter().all(is_like) && !self.declaration.allows_unreachable)
            .then(|| quote_spanned!(row.head.span()=> #[deny(unreachable_patterns, reason = #reason)]))
    }

    /// Tells the sink of a `Mark`.
    pub fn mark(&self, kind: &str, index: usize) -> TokenStream {
        let (core, sink, kind) = (
            &self.declaration.core,
            private("sink"),
            quote::format_ident!("{kind}"),
        );
        quote!(#core::Sink::<Self::Output>::mark(#sink, #core::Mark::#kind(#index));)
    }

    /// Fails to compile unless each event that is spelt as a constant is one.
    pub fn constants(&self) -> TokenStream {
        let constants = self
            .table
            .rows
            .iter()
            .flat_map(|row| &row.events)
            .flat_map(|event| &event.constants);
        quote!(#(let _ = &#constants;)*)
    }

    fn rejection(&self) -> TokenStream {
        let core = &self.declaration.core;
        self.declaration
            .rejection
            .as_ref()
            .map_or(quote!(#core::Unhandled), ToTokens::to_token_stream)
    }

    /// The rejection of an event that no row takes.
    pub fn unhandled(&self) -> TokenStream {
        let (core, this, state, event) = (
            &self.declaration.core,
            &self.declaration.this,
            private("state"),
            private("event"),
        );
        let name =
            self.declaration
                .events
                .item()
                .map_or(quote!(::core::option::Option::None), |item| {
                    let arms = item.variants.iter().map(|variant| {
                        let (owner, name, text) =
                            (&item.ident, &variant.ident, text(&variant.ident));
                        quote!(#owner::#name { .. } => #text,)
                    });
                    quote!(::core::option::Option::Some(match *#event { #(#arms)* }))
                });
        let rejection = self.rejection();
        let convert = quote_spanned!(rejection.span()=> <#rejection as ::core::convert::From<#core::Unhandled>>::from);
        quote!(#convert(#core::Unhandled::new(#core::Describe::state_name(#this, #state), #name)))
    }
}
