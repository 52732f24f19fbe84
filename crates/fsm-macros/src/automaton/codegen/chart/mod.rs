//! Writes a statechart: a table with regions, history, timers or any other feature of SCXML's.
//!
//! The macro writes one microstep of Appendix D, with all that the table decides worked out here:
//! which regions can answer each event, what each transition leaves, and which can conflict.
//! `fsm_core` has the loop that runs microsteps until the state is stable.

mod chains;
mod checks;
mod configuration;
mod microstep;
mod passages;
mod submachines;
mod timing;
mod transitions;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use crate::automaton::codegen::step::{Bodies, allowances};
use crate::automaton::model::table::On;
use crate::automaton::syntax::Kind;
use crate::automaton::{Machine, gather, private, syntax};
use configuration::Construction;
use passages::Note;
use transitions::Transition;

struct Chart<'a> {
    machine: &'a Machine<'a>,
    /// In the order of the table.
    transitions: Vec<Transition>,
    /// For each transition that moves, the state that it builds.
    constructions: Vec<Option<Construction>>,
    notes: Vec<Note>,
}

impl<'a> std::ops::Deref for Chart<'a> {
    type Target = Machine<'a>;

    fn deref(&self) -> &Machine<'a> {
        self.machine
    }
}

pub fn bodies(machine: &Machine<'_>) -> Result<Bodies> {
    checks::check_lines(machine)?;
    let mut chart = Chart {
        machine,
        transitions: transitions::expand(machine),
        constructions: Vec::new(),
        notes: passages::notes(machine),
    };
    // One error is enough for all the transitions of a row.
    let rows = (0..machine.table.rows.len()).map(|row| {
        let own = chart
            .transitions
            .iter()
            .enumerate()
            .filter(|(_, transition)| transition.row == row);
        own.map(|(index, transition)| chart.construct_move(index, transition))
            .collect::<Result<Vec<_>>>()
    });
    chart.constructions = gather(rows)?.into_iter().flatten().collect();
    let start = chart.construct_start()?;
    chart.check(&start)?;
    chart.check_chains()?;
    Ok(chart.write(&start))
}

impl Chart<'_> {
    fn write(&self, start: &Construction) -> Bodies {
        let (core, this) = (&self.declaration.core, &self.declaration.this);
        let [state, event, sink, queue, notes, next, input] =
            ["state", "event", "sink", "queue", "notes", "next", "input"].map(private);
        let limits = &self.declaration.limits;
        let has_eventless_rows = self.table.has_rows(On::Eventless);
        let raises = self
            .table
            .all_actions()
            .any(|action| action.raised().is_some())
            || (0..self.states.nodes.len()).any(|state| self.table.has_rows(On::Done(state)));
        let (room, has_chains) = (
            if raises { limits.raised } else { 0 },
            raises || has_eventless_rows || self.declaration.defers,
        );

        let moving = self
            .notes
            .iter()
            .map(|note| matches!(note, Note::Moving(_)));
        let count = self.notes.len();
        let declare_notes =
            quote!(let mut #notes: [::core::primitive::bool; #count] = [#(#moving),*];);
        let values = self.actions(&self.table.start_actions, false, start.evaluate.clone());
        let (declare, value, entries, enter) = (
            &start.declare,
            self.layout.fresh(start.value.clone()),
            self.passages(false),
            self.enter_inside(None),
        );
        let complete =
            has_chains.then(|| quote!(#core::__macro::complete(#this, #state, #sink, #queue);));
        let initial = quote! {
            let #queue = &mut #core::__macro::Queue::<Self::Event<'static>, #room>::default();
            #declare_notes
            #entries
            #declare
            { #values }
            let mut #next = #value;
            let (#state, #notes) = (&mut #next, &#notes);
            #enter
            #complete
            #next
        };
        let unhandled = self.unhandled();
        let step = quote! {
            #core::__macro::step::<Self, #room>(#this, #state, #event, #sink).map_err(|#next| match #next {
                ::core::option::Option::Some(#next) => #next,
                ::core::option::Option::None => #unhandled,
            })
        };

        let (header, allowances, longest) = (
            self.header(quote!(#core::__macro::Statechart)),
            allowances(),
            limits.chain,
        );
        let (microstep, expire) = (self.microstep(), self.expire());
        let deferring = self.declaration.defers.then(|| quote! {
            #[inline]
            fn deferred<'__s, '__e>(#state: &'__s mut Self::State) -> &'__s mut [::core::option::Option<Self::Event<'__e>>] {
                &mut #state.deferred
            }

            #[inline]
            fn copy<'__e>(#event: &Self::Event<'__e>) -> ::core::option::Option<Self::Event<'__e>> {
                ::core::option::Option::Some(::core::clone::Clone::clone(#event))
            }
        });
        let items = quote! {
            #allowances
            #header {
                const HAS_EVENTLESS_ROWS: ::core::primitive::bool = #has_eventless_rows;
                const HAS_CHAINS: ::core::primitive::bool = #has_chains;
                const LONGEST_CHAIN: ::core::primitive::usize = #longest;

                #[inline]
                fn microstep<'__e, const __ROOM: ::core::primitive::usize>(
                    &#this,
                    #state: &mut Self::State,
                    #input: #core::__macro::Input<&Self::Event<'__e>>,
                    #sink: &mut impl #core::Sink<Self::Output>,
                    #queue: &mut #core::__macro::Queue<Self::Event<'__e>, __ROOM>,
                ) -> #core::__macro::Reaction<Self::Rejection> {
                    #microstep
                }

                #expire
                #deferring
            }
        };
        Bodies {
            initial,
            step,
            automaton: self.timer_methods(),
            describe: self.describe(),
            items,
        }
    }

    /// The methods of `Describe`.
    fn describe(&self) -> TokenStream {
        let (core, this) = (&self.declaration.core, &self.declaration.this);
        let [state, event, sink] = ["state", "event", "sink"].map(private);
        let index = quote!(::core::primitive::usize);
        let firsts = self.states.leaves(None).map(|leaf| {
            let pattern = self.layout.active(leaf, &[]);
            quote!(#pattern => #leaf,)
        });
        let active = self.states.leaves(None).map(|leaf| {
            let pattern = self.layout.active(leaf, &[]);
            let emit = self
                .active_inside(leaf)
                .unwrap_or_else(|| quote!(#core::Sink::emit(#sink, #leaf);));
            quote!(if let #pattern = *#state { #emit })
        });
        quote! {
            fn state_index(&self, #state: &Self::State) -> #index {
                match *#state { #(#firsts)* }
            }

            fn row_index(&self, #state: &Self::State, #event: &Self::Event<'_>) -> ::core::option::Option<#index> {
                #core::__macro::first_row(self, #state, #event)
            }

            fn active_states(&#this, #state: &Self::State, #sink: &mut impl #core::Sink<#index>) {
                #(#active)*
            }

            fn fired_rows(&self, #state: &Self::State, #event: &Self::Event<'_>, #sink: &mut impl #core::Sink<#index>) {
                #core::__macro::fired_rows(self, #state, #event, #sink);
            }
        }
    }

    fn is_parallel(&self, state: usize) -> bool {
        self.states.nodes[state].kind == Kind::Parallel
    }

    /// Runs `body` with `fields` of the state `active` bound.
    fn with_fields(
        &self,
        active: usize,
        fields: &[syn::FieldPat],
        body: TokenStream,
    ) -> TokenStream {
        let (state, pattern) = (private("state"), self.layout.active(active, fields));
        let bind = (!fields.is_empty())
            .then(|| quote!(let #pattern = *#state else { ::core::unreachable!() };));
        quote!({ #bind #body })
    }

    /// A hook's actions, in which a test `in X` sees the states up to `at` as they are by then.
    fn hook(&self, hook: &crate::automaton::model::table::Hook, at: usize) -> TokenStream {
        let (tests, body) = (
            self.state_tests(&syntax::code(&hook.actions), Some(at + 1)),
            self.hook_body(hook),
        );
        quote!({ #tests #body })
    }
}
