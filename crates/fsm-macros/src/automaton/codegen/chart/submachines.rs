//! Writes what a state does for the sub-machine that it holds in its field `inner`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, FieldPat, Ident};

use super::{Chart, Note};
use crate::automaton::codegen::actions;
use crate::automaton::syntax::pattern;
use crate::automaton::{private, syntax};

/// `inner: ref __inner`, or with `ref mut`.
fn inner(borrow: TokenStream) -> [FieldPat; 1] {
    let variable = private("inner");
    [pattern::field(
        &Ident::new("inner", Span::call_site()),
        quote!(#borrow #variable),
    )]
}

/// The tokens for one holder's sub-machine.
struct Held {
    ty: TokenStream,
    /// A reference to the automaton.
    machine: TokenStream,
    offsets: TokenStream,
}

impl Chart<'_> {
    fn held(&self, holder: usize) -> Option<Held> {
        let (core, (ty, value)) = (
            &self.declaration.core,
            self.states.nodes[holder].machine.as_ref()?,
        );
        Some(Held {
            ty: quote!(#ty),
            machine: quote!(&(#value)),
            offsets: quote!(const { <Self as #core::Describe>::GRAPH.offsets(#holder) }),
        })
    }

    /// Runs `body` with `__inner`, the sub-machine's state, and `__lifted`, a sink for its outputs.
    fn drive(
        &self,
        holder: usize,
        Held { ty, offsets, .. }: &Held,
        body: TokenStream,
    ) -> TokenStream {
        let (core, [sink, output, lifted]) = (
            &self.declaration.core,
            ["sink", "output", "lifted"].map(private),
        );
        let lines: Vec<_> = self
            .table
            .outputs
            .iter()
            .filter(|line| line.holder == holder)
            .collect();
        let arms = lines.iter().map(|line| {
            let (pattern, actions) = (
                &line.pattern,
                self.actions(
                    &line.actions,
                    actions::binds_out([&line.pattern]),
                    TokenStream::new(),
                ),
            );
            quote!(#pattern => { #actions })
        });
        let span = Span::mixed_site()
            .located_at(lines.first().map_or(ty.span(), |line| line.pattern.span()));
        let shown = crate::automaton::respanned(&output, span);
        let lift = if lines.is_empty() {
            quote_spanned!(span=> {
                #[allow(unused_imports)]
                use #core::__macro::ByFrom as _;
                #core::__macro::Emitted(#shown).lift::<Self::Output>(#sink)
            })
        } else {
            quote!(match #shown { #(#arms)* })
        };
        let tests = self.state_tests(
            &lines
                .iter()
                .map(|line| syntax::code(&line.actions))
                .collect(),
            None,
        );
        let run = quote! {
            let #lifted = &mut #core::__macro::lifted::<<#ty as #core::Automaton>::Output, Self::Output, _>(&mut *#sink, #offsets, |#output, #sink| #lift);
            #body
        };
        let run = self.with_fields(holder, &inner(quote!(ref mut)), run);
        quote!({ #tests #run })
    }

    fn mark_submachine(
        &self,
        holder: usize,
        Held {
            ty,
            machine,
            offsets,
        }: &Held,
        is_entry: bool,
    ) -> TokenStream {
        let (core, [sink, variable]) = (&self.declaration.core, ["sink", "inner"].map(private));
        self.with_fields(holder, &inner(quote!(ref)), quote!(#core::__macro::mark_active::<#ty, Self::Output>(#machine, #variable, #offsets, #is_entry, &mut *#sink);))
    }

    pub(super) fn leave_submachine(&self, holder: usize) -> Option<TokenStream> {
        Some(self.mark_submachine(holder, &self.held(holder)?, false))
    }

    /// The field holds the initial state already, but its outputs are due only after the holder's entry.
    pub(super) fn enter_submachine(&self, holder: usize) -> Option<TokenStream> {
        let (held, started) = (self.held(holder)?, self.note(Note::Started(holder))?);
        let (core, Held { ty, machine, .. }, [variable, lifted]) = (
            &self.declaration.core,
            &held,
            ["inner", "lifted"].map(private),
        );
        let start = self.drive(
            holder,
            &held,
            quote!(*#variable = <#ty as #core::Automaton>::initial(#machine, #lifted);),
        );
        let (resume, done) = (
            self.mark_submachine(holder, &held, true),
            self.raise_if_done(holder, Some(holder + 1)),
        );
        Some(quote!(if #started #start else #resume #done))
    }

    pub(super) fn submachine_is_done(
        &self,
        holder: usize,
        gone_from: Option<usize>,
    ) -> Option<TokenStream> {
        let (core, Held { ty, machine, .. }, variable) =
            (&self.declaration.core, self.held(holder)?, private("inner"));
        let pattern = self.layout.active(holder, &inner(quote!(ref)));
        Some(self.is_active(
            holder,
            quote!(#pattern if <#ty as #core::Automaton>::is_final(#machine, #variable)),
            gone_from,
        ))
    }

    fn raise_if_done(&self, holder: usize, gone_from: Option<usize>) -> TokenStream {
        let (test, raise) = (
            self.submachine_is_done(holder, gone_from),
            self.raise_done(holder, gone_from),
        );
        quote!(if #test { #raise })
    }

    /// A reference to the sub-machine's event, from one or from the event itself.
    fn borrowed_event(&self, Held { ty, .. }: &Held, event: &Expr) -> TokenStream {
        let core = &self.declaration.core;
        quote_spanned!(event.span()=> ::core::borrow::Borrow::<<#ty as #core::Automaton>::Event<'_>>::borrow(&(#event)))
    }

    pub(super) fn submachine_accepts(&self, holder: usize, event: &Expr) -> Option<TokenStream> {
        let held = self.held(holder)?;
        let (core, Held { ty, machine, .. }, variable, event) = (
            &self.declaration.core,
            &held,
            private("inner"),
            self.borrowed_event(&held, event),
        );
        Some(self.with_fields(
            holder,
            &inner(quote!(ref)),
            quote!(<#ty as #core::Describe>::row_index(#machine, #variable, #event).is_some()),
        ))
    }

    pub(super) fn pass_down(&self, holder: usize, event: &Expr) -> TokenStream {
        let Some(held) = self.held(holder) else {
            return TokenStream::new();
        };
        let (core, Held { ty, machine, .. }, [variable, lifted, passed]) = (
            &self.declaration.core,
            &held,
            ["inner", "lifted", "passed"].map(private),
        );
        let step = self.drive(
            holder,
            &held,
            quote!(let _ = <#ty as #core::Automaton>::step(#machine, #variable, #passed, #lifted);),
        );
        let (event, done) = (
            self.borrowed_event(&held, event),
            self.raise_if_done(holder, Some(0)),
        );
        quote!(match #event { #passed => #step } #done)
    }

    /// The arms for the events that stand for the expiry of a sub-machine's timer.
    pub(super) fn answer_lifted_timers(&self, is_here: impl Fn(usize) -> bool) -> TokenStream {
        let (core, [state, variable, lifted, id]) = (
            &self.declaration.core,
            ["state", "inner", "lifted", "id"].map(private),
        );
        let arm = |(holder, event): &(usize, syn::Path)| {
            if !is_here(*holder) {
                return Some(quote!(#event(_) => return #core::__macro::Reaction::Unhandled,));
            }
            let held = self.held(*holder)?;
            let Held { ty, machine, .. } = &held;
            let expire = self.drive(
                *holder,
                &held,
                quote!(#core::__macro::expire_timer::<#ty>(#machine, #variable, #id, #lifted)),
            );
            let (active, done) = (
                self.layout.active(*holder, &[]),
                self.raise_if_done(*holder, None),
            );
            Some(quote!(#event(#id) => {
                if !(::core::matches!(*#state, #active) && #expire) {
                    return #core::__macro::Reaction::Unhandled;
                }
                #done
            }))
        };
        self.timers.lifted.iter().filter_map(arm).collect()
    }

    /// Emits the active states of the sub-machine of `holder`, if it holds one.
    pub(super) fn active_inside(&self, holder: usize) -> Option<TokenStream> {
        let (
            core,
            Held {
                ty,
                machine,
                offsets,
            },
            [sink, variable, id],
        ) = (
            &self.declaration.core,
            self.held(holder)?,
            ["sink", "inner", "id"].map(private),
        );
        let emit = quote!(&mut |#id: ::core::primitive::usize| #core::Sink::emit(#sink, #id + #offsets.states));
        Some(self.with_fields(
            holder,
            &inner(quote!(ref)),
            quote!(<#ty as #core::Describe>::active_states(#machine, #variable, #emit);),
        ))
    }

    /// Emits the armed timers of the sub-machine of `holder`, if it holds one.
    pub(super) fn timers_inside(&self, holder: usize) -> Option<TokenStream> {
        let (
            core,
            Held {
                ty,
                machine,
                offsets,
            },
            [state, sink, variable],
        ) = (
            &self.declaration.core,
            self.held(holder)?,
            ["state", "sink", "inner"].map(private),
        );
        let (_, event) = self
            .timers
            .lifted
            .iter()
            .find(|(known, _)| *known == holder)?;
        let pattern = self.layout.active(holder, &inner(quote!(ref)));
        Some(
            quote!(if let #pattern = *#state { #core::__macro::lift_timers::<#ty, _>(#machine, #variable, #offsets, #event, #sink); }),
        )
    }

    /// The id that the timer `__id` of the sub-machine of `holder` has outside it.
    pub(super) fn lifted_id(&self, holder: usize) -> Option<TokenStream> {
        let (Held { offsets, .. }, id) = (self.held(holder)?, private("id"));
        Some(quote!((#offsets.timers + ::core::primitive::usize::from(#id))))
    }
}
