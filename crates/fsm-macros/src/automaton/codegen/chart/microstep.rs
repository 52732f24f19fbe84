//! Writes one microstep: each region picks a transition, conflicts are removed, and then come all
//! exits, all rows' actions and all entries.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::passages::call;
use super::transitions::{Poll, Reach, Transition};
use super::{Chart, Note};
use crate::automaton::codegen::actions;
use crate::automaton::codegen::step::{guard, read_only};
use crate::automaton::model::arms::Arm;
use crate::automaton::model::table::{Effect, On, Row};
use crate::automaton::private;
use crate::automaton::syntax::pattern;

/// The stages of a microstep, each of which every picked transition goes through before the next.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Note,
    /// Rows that pass the event down, which must come before another region can leave the holder.
    Pass,
    Leave,
    Act,
    Switch,
    Enter,
}

const PHASES: [Phase; 6] = [
    Phase::Note,
    Phase::Pass,
    Phase::Leave,
    Phase::Act,
    Phase::Switch,
    Phase::Enter,
];

fn number(index: usize) -> Literal {
    Literal::usize_unsuffixed(index)
}

impl Chart<'_> {
    pub(super) fn microstep(&self) -> TokenStream {
        let (core, [input, event, notes]) = (
            &self.declaration.core,
            ["input", "event", "notes"].map(private),
        );
        let on =
            |wanted: On| {
                self.answer(&self.among(|transition| {
                    self.row_of(transition).events[transition.event].on == wanted
                }))
            };
        let completions = (0..self.states.nodes.len())
            .filter(|&state| self.table.has_rows(On::Done(state)))
            .map(|state| {
                let answer = on(On::Done(state));
                quote!(#core::__macro::Input::Done(#state) => { #answer })
            });
        let (passages, events, eventless, count) = (
            self.passages(true),
            self.answer_events(),
            on(On::Eventless),
            self.notes.len(),
        );
        let (constants, doubts) = (self.constants(), self.doubtful_rows());
        quote! {
            #constants
            let mut #notes = [false; #count];
            #passages
            match #input {
                #core::__macro::Input::Event(#event) => { #doubts #events }
                #(#completions)*
                #core::__macro::Input::Done(_) => return #core::__macro::Reaction::Unhandled,
                #core::__macro::Input::Eventless => { #eventless }
            }
            #core::__macro::Reaction::Fired
        }
    }

    /// For each row that seems hidden, a `match` that never runs and that rustc refuses if it is.
    fn doubtful_rows(&self) -> TokenStream {
        let (rows, [state, event]) = (&self.table.rows, ["state", "event"].map(private));
        let test = |row: &Row, arm: &Arm| {
            let (fields, event) =
                read_only(&row.sources[arm.source].fields, &row.events[arm.event]);
            let (source, (event, probe)) = (self.layout.active(arm.leaf, &fields), event.test());
            (probe.is_none() && row.events[arm.event].on == On::Event)
                .then(|| quote_spanned!(row.head.span()=> (&#source, #event)))
        };
        let doubt = |(index, row): (usize, &Row)| {
            let arm = row.arms.first()?;
            let (lint, own) = (self.hidden_row_lint(row, arm)?, test(row, arm)?);
            let above = rows[..index]
                .iter()
                .filter(|other| other.guard.is_none() && !matches!(other.effect, Effect::Pass(_)));
            let above = above.flat_map(|other| {
                other
                    .arms
                    .iter()
                    .filter(|rival| rival.leaf == arm.leaf)
                    .filter_map(|rival| test(other, rival))
            });
            Some(
                quote!(if false { match (&*#state, #event) { #(#above => {})* #lint #own => {} _ => {} } }),
            )
        };
        rows.iter().enumerate().filter_map(doubt).collect()
    }

    fn among(&self, wanted: impl Fn(&Transition) -> bool) -> Vec<usize> {
        (0..self.transitions.len())
            .filter(|&index| wanted(&self.transitions[index]))
            .collect()
    }

    /// Branches first on which outermost parallel state is active, if any, as one would by hand: most
    /// events mean nothing to most of them, and such a branch is easier to predict.
    fn answer_events(&self) -> TokenStream {
        let (parallel, plain): (Vec<usize>, Vec<usize>) = self
            .states
            .variants(None)
            .into_iter()
            .partition(|&variant| self.is_parallel(variant));
        let groups = parallel
            .into_iter()
            .map(|variant| vec![variant])
            .chain((!plain.is_empty()).then_some(plain));
        let arms = groups.map(|variants| {
            let (pattern, answer) = (
                self.layout.any_of(&variants, &[]),
                self.answer_events_in(&variants),
            );
            quote!(#pattern => { #answer })
        });
        let state = private("state");
        quote!(match *#state { #(#arms)* })
    }

    /// Branches on the event's variant, so that only the regions that know it are asked.
    fn answer_events_in(&self, variants: &[usize]) -> TokenStream {
        let is_here = |leaf: usize| {
            variants
                .iter()
                .any(|&variant| self.states.is_within(leaf, variant))
        };
        let takes = |variant: Option<&Ident>| {
            self.among(|transition| {
                transition.leaves.iter().any(|&leaf| is_here(leaf))
                    && self.row_of(transition).events[transition.event]
                        .may_take(variant, self.timers)
            })
        };
        let Some(item) = self.declaration.events.item() else {
            return self.answer(&takes(None));
        };
        let mut classes: Vec<(Vec<usize>, Vec<&Ident>)> = Vec::new();
        let is_lifted = |name: &Ident| {
            self.timers
                .lifted
                .iter()
                .any(|(_, event)| pattern::last_name(event) == name)
        };
        for name in item
            .variants
            .iter()
            .map(|variant| &variant.ident)
            .filter(|name| !is_lifted(name))
        {
            let among = takes(Some(name));
            match classes.iter_mut().find(|(known, _)| *known == among) {
                Some((_, names)) => names.push(name),
                None => classes.push((among, vec![name])),
            }
        }
        let (event, owner, lifted) = (
            private("event"),
            &item.ident,
            self.answer_lifted_timers(is_here),
        );
        let arms = classes.iter().map(|(among, names)| {
            let answer = self.answer(among);
            quote!(#(#owner::#names { .. })|* => { #answer })
        });
        quote!(match *#event { #(#arms)* #lifted })
    }

    /// Fires the transitions that the regions pick from `among`, or returns. A pick is a place in `among`.
    fn answer(&self, among: &[usize]) -> TokenStream {
        let (core, picks) = (&self.declaration.core, private("picks"));
        let polls = self.polls(among);
        if polls.is_empty() {
            return quote!(return #core::__macro::Reaction::Unhandled;);
        }
        let place = |transition: usize| number(among.partition_point(|&other| other < transition));
        let fires = |transition: &usize| {
            self.transitions[*transition].reach != Reach::Yields && !self.refuses(*transition)
        };
        let asked = among
            .iter()
            .map(|&transition| self.row_of(&self.transitions[transition]))
            .map(|row| match (&row.guard, &row.effect) {
                (guard, Effect::Pass(value) | Effect::Reject(value)) => quote!(#guard; #value;),
                (guard, _) => quote!(#guard;),
            });
        let tests = self.state_tests(&asked.collect(), None);
        let choose = polls.iter().map(|poll| self.choose(poll, &place));
        let refusals = among
            .iter()
            .filter(|&&transition| self.refuses(transition))
            .map(|&transition| {
                let (place, refusal) = (
                    place(transition),
                    self.refusal(&self.transitions[transition]),
                );
                quote!(#place => { #refusal })
            });
        let pairs: Vec<_> = self
            .concurrent_picks(&polls)
            .filter(|(first, second)| fires(first) && fires(second))
            .collect();
        let resolve = pairs
            .iter()
            .any(|&(first, second)| self.conflict(first, second))
            .then(|| {
                let reaches = among
                    .iter()
                    .map(|&transition| self.reach(&self.transitions[transition]));
                quote!(#core::__macro::remove_conflicts(&mut #picks, &[#(#reaches),*]);)
            });
        let declarations = among
            .iter()
            .filter_map(|&transition| Some(&self.constructions[transition].as_ref()?.declare));
        let run = |at: usize, phases: &[Phase]| {
            let arms = polls[at]
                .choices
                .iter()
                .map(|(transition, _)| transition)
                .filter(|transition| fires(transition));
            let arms = arms.filter_map(|&transition| {
                let (place, code): (_, TokenStream) = (
                    place(transition),
                    phases
                        .iter()
                        .map(|&phase| self.phase(phase, transition))
                        .collect(),
                );
                (!code.is_empty()).then(|| quote!(#place => { #code }))
            });
            let arms: TokenStream = arms.collect();
            (!arms.is_empty()).then(|| quote!(match #picks[#at] { #arms _ => {} }))
        };
        let slots: Vec<usize> = (0..polls.len()).collect();
        let stages: Vec<_> = if pairs.is_empty() {
            slots.iter().map(|&at| run(at, &PHASES)).collect()
        } else {
            let order = |phase: Phase, at: usize| {
                if phase == Phase::Leave {
                    polls.len() - 1 - at
                } else {
                    at
                }
            };
            PHASES
                .iter()
                .flat_map(|&phase| slots.iter().map(move |&at| (phase, at)))
                .map(|(phase, at)| run(order(phase, at), &[phase]))
                .collect()
        };
        quote! {
            #tests
            let mut #picks = [#(#choose),*];
            // A row that rejects or defers decides only if no region has picked a row above it.
            match #core::__macro::NO_PICK #(.min(#picks[#slots]))* {
                #(#refusals)*
                #core::__macro::NO_PICK => return #core::__macro::Reaction::Unhandled,
                _ => {}
            }
            #resolve
            #(#declarations)*
            #(#stages)*
        }
    }

    fn choose(&self, poll: &Poll, place: &dyn Fn(usize) -> Literal) -> TokenStream {
        let (core, state) = (&self.declaration.core, private("state"));
        let arms = poll.choices.iter().map(|(index, variants)| {
            let transition = &self.transitions[*index];
            let row = self.row_of(transition);
            let (fields, event) = read_only(
                &row.sources[transition.source].fields,
                &row.events[transition.event],
            );
            let (source, (pattern, probe)) = (self.layout.any_of(variants, &fields), event.test());
            let mut guard = guard(probe, row);
            if let Effect::Pass(event) = &row.effect {
                let accepts = self.submachine_accepts(self.source_of(transition), event);
                guard = match (probe, &row.guard) {
                    (None, None) => quote!(if (#accepts)),
                    (probe, own) => {
                        let (probe, own) = (probe.into_iter(), own.iter());
                        quote!(if #((#probe) &&)* #((#own) &&)* (#accepts))
                    }
                };
            }
            let pick = if transition.reach == Reach::Yields {
                quote!(#core::__macro::NO_PICK)
            } else {
                let place = place(*index);
                quote!(#place)
            };
            let pattern = if event.on.is_event() {
                pattern
            } else {
                quote!(_)
            };
            quote!((&#source, #pattern) #guard => #pick,)
        });
        let is_event = poll.choices.iter().any(|&(index, _)| {
            self.row_of(&self.transitions[index]).events[self.transitions[index].event]
                .on
                .is_event()
        });
        let event = if is_event {
            let event = private("event");
            quote!(#event)
        } else {
            quote!(())
        };
        quote!(match (&*#state, #event) { #(#arms)* _ => #core::__macro::NO_PICK })
    }

    fn refuses(&self, transition: usize) -> bool {
        matches!(
            self.row_of(&self.transitions[transition]).effect,
            Effect::Reject(_) | Effect::Defer
        )
    }

    fn refusal(&self, transition: &Transition) -> TokenStream {
        let (core, row) = (&self.declaration.core, self.row_of(transition));
        if let Effect::Reject(reason) = &row.effect {
            return self.in_row(
                transition,
                quote!(return #core::__macro::Reaction::Rejected(#reason);),
            );
        }
        let edge = self.table.edge(transition.row);
        quote!(return #core::__macro::Reaction::Deferred(#edge);)
    }

    fn conflict(&self, first: usize, second: usize) -> bool {
        let holds = |outer: Option<usize>, inner: Option<usize>| {
            outer.is_none_or(|outer| inner.is_some_and(|inner| self.states.is_within(inner, outer)))
        };
        first == second
            || matches!((self.transitions[first].reach, self.transitions[second].reach), (Reach::Inside(a), Reach::Inside(b)) if holds(a, b) || holds(b, a))
    }

    fn reach(&self, transition: &Transition) -> TokenStream {
        let range = |state: Option<usize>| {
            let std::ops::Range { start, end } = self.states.range(state);
            quote!(#start..#end)
        };
        let domain = match transition.reach {
            Reach::Inside(domain) => range(domain),
            _ => quote!(0..0),
        };
        let (core, source) = (
            &self.declaration.core,
            range(Some(self.source_of(transition))),
        );
        quote!(#core::__macro::Reach { source: #source, domain: #domain })
    }

    /// Runs `body` with the variables of the row's patterns.
    fn in_row(&self, transition: &Transition, body: TokenStream) -> TokenStream {
        let row = self.row_of(transition);
        let fields = row.read_fields(transition.source);
        let (event, pattern) = (private("event"), &row.events[transition.event].pattern);
        let bind = (!pattern::bindings(pattern).is_empty())
            .then(|| quote!(let &(#pattern) = #event else { ::core::unreachable!() };));
        self.with_fields(self.source_of(transition), &fields, quote!(#bind #body))
    }

    fn phase(&self, phase: Phase, index: usize) -> TokenStream {
        let transition = &self.transitions[index];
        let (row, construction) = (self.row_of(transition), self.constructions[index].as_ref());
        let acts_in = if matches!(row.effect, Effect::Pass(_)) {
            Phase::Pass
        } else {
            Phase::Act
        };
        if phase == acts_in {
            let rest = match &row.effect {
                Effect::Pass(event) => self.pass_down(self.source_of(transition), event),
                _ => construction
                    .map(|built| built.evaluate.clone())
                    .unwrap_or_default(),
            };
            let patterns = row.sources[transition.source]
                .fields
                .iter()
                .map(|field| &*field.pat)
                .chain([&row.events[transition.event].pattern]);
            let body = self.in_row(
                transition,
                self.actions(&row.actions, actions::binds_out(patterns), rest),
            );
            let (fired, tests) = (
                self.mark("Fired", self.table.edge(transition.row)),
                self.state_tests(&row.code(), (phase == Phase::Act).then_some(0)),
            );
            return quote!(#fired #tests #body);
        }
        let (Reach::Inside(domain), Some(construction), Effect::Go(to)) =
            (transition.reach, construction, &row.effect)
        else {
            return TokenStream::new();
        };
        // The child of the domain that holds all of `states`, if there is one.
        let child = |states: &[usize]| {
            self.states.children(domain).find(|&child| {
                states
                    .iter()
                    .all(|&state| self.states.is_within(state, child))
            })
        };
        match phase {
            Phase::Note => {
                let inside = self
                    .states
                    .range(domain)
                    .filter(|&state| Some(state) != domain);
                inside
                    .filter_map(|state| self.take_note(Note::Moving(state)))
                    .collect()
            }
            Phase::Leave => child(&transition.leaves).map_or_else(
                || self.pass_children(false, domain),
                |child| call(false, child),
            ),
            Phase::Enter => child(&to.states())
                .map_or_else(|| self.enter_inside(domain), |child| call(true, child)),
            Phase::Pass | Phase::Act => TokenStream::new(),
            Phase::Switch => {
                let ([state, slot, next], value) =
                    (["state", "slot", "next"].map(private), &construction.value);
                let place = self.layout.region(
                    domain.and_then(|domain| self.states.region(domain)),
                    quote!(ref mut #slot),
                );
                quote!({
                    let #next = #value;
                    let #place = *#state else { ::core::unreachable!() };
                    *#slot = #next;
                })
            }
        }
    }
}
