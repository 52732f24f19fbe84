//! Writes a plain table as one `match` on the state and the event.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, Result};

use super::actions;
use super::step::{Bodies, guard, read_only};
use crate::automaton::model::arms::Arm;
use crate::automaton::model::table::{Effect, Row, Target};
use crate::automaton::{Machine, gather, private, respanned};

pub fn bodies(machine: &Machine<'_>) -> Result<Bodies> {
    let (table, [state, event, next]) = (machine.table, ["state", "event", "next"].map(private));
    let start = table.start.first();
    let first = machine.actions(&table.start_actions, false, machine.construct(None, start)?);
    let mut due = BTreeSet::new();
    let first_entries =
        machine.run_hooks(true, &machine.states.path(None, start.state).1, &mut due);
    let first_hooks = machine.define_hooks(std::mem::take(&mut due));
    // One error is enough for all the arms of a row.
    let arms = gather(table.rows.iter().enumerate().map(|(index, row)| {
        row.arms
            .iter()
            .map(|arm| machine.arm(row, table.edge(index), arm, &mut due))
            .collect::<Result<TokenStream>>()
    }))?;
    let (hooks, constants, unhandled) = (
        machine.define_hooks(due),
        machine.constants(),
        machine.unhandled(),
    );
    // An error about a missing `ref` then marks the word `table` and the variable, not the whole macro.
    let matched = quote_spanned!(machine.declaration.table.span()=> (&mut *#state, #event));
    Ok(Bodies {
        initial: quote! {
            #first_hooks
            let mut #next = { #first };
            let #state = &mut #next;
            #first_entries
            #next
        },
        step: quote! {
            #constants
            #hooks
            match #matched {
                #(#arms)*
                _ => return ::core::result::Result::Err(#unhandled),
            }
            ::core::result::Result::Ok(())
        },
        automaton: TokenStream::new(),
        describe: describe(machine),
        items: TokenStream::new(),
    })
}

/// The methods of `Describe`. `row_index` has the arms of `step` without their bodies.
fn describe(machine: &Machine<'_>) -> TokenStream {
    let (this, table, [state, event]) = (
        &machine.declaration.this,
        machine.table,
        ["state", "event"].map(private),
    );
    let leaves = machine.states.leaves(None).map(|leaf| {
        let pattern = machine.layout.active(leaf, &[]);
        quote!(#pattern => #leaf,)
    });
    let arms = table.rows.iter().enumerate().flat_map(|(index, row)| {
        let edge = table.edge(index);
        let answer = if matches!(row.effect, Effect::Reject(_)) {
            quote!(None)
        } else {
            quote!(Some(#edge))
        };
        row.arms.iter().map(move |arm| {
            let (fields, event) =
                read_only(&row.sources[arm.source].fields, &row.events[arm.event]);
            let (source, (event, probe)) = (machine.layout.active(arm.leaf, &fields), event.test());
            let guard = guard(probe, row);
            quote!((&#source, #event) #guard => ::core::option::Option::#answer,)
        })
    });
    quote! {
        #[inline]
        fn state_index(&self, #state: &Self::State) -> ::core::primitive::usize {
            match *#state { #(#leaves)* }
        }

        fn row_index(&#this, #state: &Self::State, #event: &Self::Event<'_>) -> ::core::option::Option<::core::primitive::usize> {
            match (#state, #event) {
                #(#arms)*
                _ => ::core::option::Option::None,
            }
        }
    }
}

impl Machine<'_> {
    /// Adds to `due` the hooks that the arm runs.
    fn arm(
        &self,
        row: &Row,
        edge: usize,
        arm: &Arm,
        due: &mut BTreeSet<usize>,
    ) -> Result<TokenStream> {
        let fields = &row.sources[arm.source].fields;
        let (source, (event, probe)) = (
            self.layout.active(arm.leaf, fields),
            row.events[arm.event].test(),
        );
        let test = quote_spanned!(row.head.span()=> (&mut #source, #event));
        let guard = guard(probe, row);
        let has_out = actions::binds_out(row.patterns(arm));
        let fired = self.mark("Fired", edge);
        let body = match &row.effect {
            Effect::Stay | Effect::Defer | Effect::Pass(_) => {
                let actions = self.actions(&row.actions, has_out, TokenStream::new());
                quote!(#fired #actions)
            }
            Effect::Reject(reason) => quote!(return ::core::result::Result::Err(#reason);),
            Effect::Go(target)
                if arm.covered_if.is_some() && !self.can_hand_on(arm.leaf, target.first()) =>
            {
                // The arm cannot be written, so rustc must confirm that it is not needed.
                let name = &self.states.nodes[arm.leaf].name;
                let reason = format!(
                    "this row can fire in `{name}`, which cannot hand on the fields that it leaves out"
                );
                let expect = quote_spanned!(row.head.span()=> #[deny(unfulfilled_lint_expectations)] #[expect(unreachable_patterns, reason = #reason)]);
                return Ok(quote!(#expect #test #guard => ::core::unreachable!("{}", #reason),));
            }
            Effect::Go(to) => {
                let target = to.first();
                let (left, entered) = self.states.path(Some(arm.leaf), target.state);
                let mut exits = self.run_hooks(false, &left, due);
                if left
                    .iter()
                    .any(|&state| self.table.hooks(false, state).next().is_some())
                {
                    exits.extend(self.bind_again(row, arm));
                }
                let (state, next) = (private("state"), self.construct(Some(arm.leaf), target)?);
                let entries = self.run_hooks(true, &entered, due);
                let rest = self.actions(&row.actions, has_out, quote!(*#state = #next; #entries));
                quote!(#exits #fired #rest)
            }
        };
        let lint = self.hidden_row_lint(row, arm);
        Ok(quote!(#lint #test #guard => { #body }))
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
    fn bind_again(&self, row: &Row, arm: &Arm) -> TokenStream {
        let fields = row.read_fields(arm.source);
        let (state, pattern) = (private("state"), self.layout.active(arm.leaf, &fields));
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
        let mut pass = |passed: usize| {
            let calls = self.table.hooks(is_entry, passed).map(|(index, _)| {
                due.insert(index);
                let hook = private(&format!("hook{index}"));
                quote!(#hook(&mut *#state, &mut *#sink);)
            });
            let calls: TokenStream = calls.collect();
            let before = (is_entry || !calls.is_empty())
                .then(|| self.mark(if is_entry { "Entered" } else { "Exiting" }, passed));
            let after = (!is_entry).then(|| self.mark("Exited", passed));
            quote!(#before #calls #after)
        };
        states.iter().map(|&passed| pass(passed)).collect()
    }

    /// Each hook is a closure that is defined before the `match`, so it sees no variable of a row.
    fn define_hooks(&self, due: BTreeSet<usize>) -> TokenStream {
        let (core, state, sink) = (&self.declaration.core, private("state"), private("sink"));
        let define = |index| {
            let (name, body) = (
                private(&format!("hook{index}")),
                self.hook_body(&self.table.hooks[index]),
            );
            quote!(let #name = #core::__macro::hook(&*#sink, #[inline(always)] |#state: &mut Self::State, #sink| { #body });)
        };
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
