//! Writes a closure that leaves each state, and one that enters it, with all that is active in it.
//!
//! The state is replaced in one go, between the exits and the entries. So the closures read from it
//! which states they pass, and the few things that it cannot tell them are kept in [`Note`]s.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::Chart;
use super::transitions::Reach;
use crate::automaton::model::table::{Effect, On};
use crate::automaton::syntax::{Kind, in_state, pattern};
use crate::automaton::{Machine, private, syntax};

/// A fact about the microstep under way.
#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    /// This state lies in the domain of a transition, so if it is active it is being left or entered.
    Moving(usize),
    /// This state's `default` line, which has actions, was followed.
    Default(usize),
    /// This state's sub-machine starts afresh, and does not resume.
    Started(usize),
}

pub fn notes(machine: &Machine<'_>) -> Vec<Note> {
    let (states, table) = (machine.states, machine.table);
    let code: TokenStream = table
        .all_actions()
        .map(|action| syntax::code(std::slice::from_ref(action)))
        .collect();
    let tested = machine
        .declaration
        .tests
        .used_in(&code)
        .into_iter()
        .map(|test| table.tests[test].state);
    let all = || 0..states.nodes.len();
    let ends = all().filter(|&state| {
        states.region(state).is_some()
            && (states.nodes[state].is_final() || states.nodes[state].machine.is_some())
    });
    let mut moving: Vec<usize> = tested.chain(ends).collect();
    moving.sort_unstable();
    moving.dedup();
    let defaults = all().filter(|&state| {
        table
            .default(state)
            .is_some_and(|default| !default.hook.actions.is_empty())
    });
    let holders = all().filter(|&state| states.nodes[state].machine.is_some());
    moving
        .into_iter()
        .map(Note::Moving)
        .chain(defaults.map(Note::Default))
        .chain(holders.map(Note::Started))
        .collect()
}

fn passage(is_entry: bool, state: usize) -> Ident {
    private(&format!(
        "{}{state}",
        if is_entry { "enter" } else { "leave" }
    ))
}

/// Calls the closure that enters or leaves `state`.
pub fn call(is_entry: bool, state: usize) -> TokenStream {
    let ([all, sink, queue, notes], passage) = (
        ["state", "sink", "queue", "notes"].map(private),
        passage(is_entry, state),
    );
    quote!(#passage(&mut *#all, &mut *#sink, &mut *#queue, &#notes);)
}

impl Chart<'_> {
    /// The place of a note, if it is kept.
    pub(super) fn note(&self, note: Note) -> Option<TokenStream> {
        let (notes, index) = (
            private("notes"),
            self.notes.iter().position(|&known| known == note)?,
        );
        Some(quote!(#notes[#index]))
    }

    pub(super) fn take_note(&self, note: Note) -> Option<TokenStream> {
        self.note(note).map(|place| quote!(#place = true;))
    }

    /// Defines the closures, each after those that it calls.
    pub(super) fn passages(&self, with_exits: bool) -> TokenStream {
        let (core, [state, sink, queue, notes]) = (
            &self.declaration.core,
            ["state", "sink", "queue", "notes"].map(private),
        );
        let define = |is_entry: bool, index: usize| {
            let (name, body) = (
                passage(is_entry, index),
                if is_entry {
                    self.enter(index)
                } else {
                    self.leave(index)
                },
            );
            quote!(let #name = #core::__macro::passage(&*#sink, &*#queue, &#notes, |#state: &mut Self::State, #sink, #queue, #notes| { #body });)
        };
        let states = (0..self.states.nodes.len())
            .rev()
            .filter(|&index| !self.states.nodes[index].kind.is_history());
        states
            .flat_map(|index| {
                [
                    Some(define(true, index)),
                    with_exits.then(|| define(false, index)),
                ]
            })
            .flatten()
            .collect()
    }

    fn leave(&self, index: usize) -> TokenStream {
        let (inside, submachine) = (
            self.pass_children(false, Some(index)),
            self.leave_submachine(index),
        );
        let memories = self
            .states
            .histories(Some(index))
            .map(|history| self.remember(history));
        let hooks: TokenStream = self
            .table
            .hooks(false, index)
            .map(|(_, hook)| self.hook(hook, index))
            .collect();
        let (exiting, exited) = (
            (!hooks.is_empty()).then(|| self.mark("Exiting", index)),
            self.mark("Exited", index),
        );
        // A history must not remember that a timer is spent.
        let spent = self
            .timers
            .all
            .iter()
            .filter(|timer| timer.state == index)
            .filter_map(|timer| timer.spent.as_ref());
        let slot = private("slot");
        let resets = spent.map(|spent| {
            self.with_fields(
                index,
                &[pattern::field(spent, quote!(ref mut #slot))],
                quote!(*#slot = false;),
            )
        });
        quote!(#inside #submachine #(#memories)* #exiting #hooks #(#resets)* #exited)
    }

    fn enter(&self, index: usize) -> TokenStream {
        let (state, entered) = (private("state"), self.mark("Entered", index));
        let hooks = self
            .table
            .hooks(true, index)
            .map(|(_, hook)| self.hook(hook, index));
        // A memory that nothing can read while its owner is active would only tell equal states apart.
        let histories = self
            .states
            .histories(Some(index))
            .filter(|_| !self.reads_own_history(index))
            .map(|history| self.layout.member(history));
        let (inside, submachine) = (self.enter_inside(Some(index)), self.enter_submachine(index));
        let node = &self.states.nodes[index];
        let done = node
            .parent
            .filter(|_| node.is_final())
            .map(|parent| self.raise_done(parent, Some(index + 1)));
        quote!(#(#state.#histories = ::core::option::Option::None;)* #entered #(#hooks)* #inside #submachine #done)
    }

    fn reads_own_history(&self, owner: usize) -> bool {
        self.transitions.iter().any(|transition| {
            matches!(&self.row_of(transition).effect, Effect::Go(to) if transition.reach == Reach::Inside(Some(owner))
                && self.states.histories(Some(owner)).any(|history| to.states().contains(&history)))
        })
    }

    /// Enters what is active inside `outer`, after the actions of the defaults that led there.
    pub(super) fn enter_inside(&self, outer: Option<usize>) -> TokenStream {
        let lines = outer.into_iter().flat_map(|outer| {
            std::iter::once(outer)
                .chain(self.states.histories(Some(outer)))
                .map(move |line| (outer, line))
        });
        let defaults = lines.filter_map(|(outer, line)| {
            let (note, actions) = (
                self.note(Note::Default(line))?,
                self.hook(&self.table.default(line)?.hook, outer),
            );
            Some(quote!(if #note #actions))
        });
        let children = self.pass_children(true, outer);
        quote!(#(#defaults)* #children)
    }

    /// Enters the active children of `outer` in document order, or leaves them in the reverse.
    pub(super) fn pass_children(&self, is_entry: bool, outer: Option<usize>) -> TokenStream {
        let mut children: Vec<usize> = self.states.children(outer).collect();
        if children.len() < 2 || outer.is_some_and(|outer| self.is_parallel(outer)) {
            if !is_entry {
                children.reverse();
            }
            return children
                .into_iter()
                .map(|child| call(is_entry, child))
                .collect();
        }
        let state = private("state");
        let arms = children.into_iter().map(|child| {
            let (pattern, call) = (self.layout.active(child, &[]), call(is_entry, child));
            quote!(#pattern => { #call })
        });
        quote!(match *#state { #(#arms)* _ => {} })
    }

    /// Whether `tested` matches `pattern`. Of the states that this microstep leaves or enters, those
    /// from `gone_from` on in document order count as not active: exits go backwards, entries forwards.
    pub(super) fn is_active(
        &self,
        tested: usize,
        pattern: TokenStream,
        gone_from: Option<usize>,
    ) -> TokenStream {
        let state = private("state");
        let moving = self
            .note(Note::Moving(tested))
            .filter(|_| gone_from.is_some_and(|from| tested >= from))
            .into_iter();
        quote!((::core::matches!(*#state, #pattern) #(&& !#moving)*))
    }

    /// Defines the variables of the tests `in X` that `code` makes.
    pub(super) fn state_tests(&self, code: &TokenStream, gone_from: Option<usize>) -> TokenStream {
        let define = |index: usize| {
            let (test, variable) = (
                &self.table.tests[index],
                in_state::variable(index, Span::call_site()),
            );
            let value = self.is_active(
                test.state,
                self.layout.active(test.state, &test.fields),
                gone_from,
            );
            quote!(let #variable = #value;)
        };
        self.declaration
            .tests
            .used_in(code)
            .into_iter()
            .map(define)
            .collect()
    }

    /// Raises the completion of `done`, and of each parallel state around it that is complete with it.
    pub(super) fn raise_done(&self, done: usize, gone_from: Option<usize>) -> TokenStream {
        let (core, queue) = (&self.declaration.core, private("queue"));
        let around = self
            .states
            .outwards(done)
            .skip(1)
            .take_while(|&outer| self.is_parallel(outer));
        let heard = std::iter::once(done)
            .chain(around)
            .filter(|&state| self.table.has_rows(On::Done(state)));
        let raise = |state: usize| {
            let test = if state == done {
                quote!(true)
            } else {
                self.is_done(state, gone_from)
            };
            quote!(if #test { #queue.push(#core::__macro::Input::Done(#state)); })
        };
        heard.map(raise).collect()
    }

    fn is_done(&self, state: usize, gone_from: Option<usize>) -> TokenStream {
        let children = self.states.children(Some(state));
        if let Some(test) = self.submachine_is_done(state, gone_from) {
            test
        } else if self.is_parallel(state) {
            let regions = children.map(|region| self.is_done(region, gone_from));
            quote!((#(#regions)&&*))
        } else {
            let finals = children.filter(|&child| self.states.nodes[child].kind == Kind::Final);
            let finals = finals
                .map(|child| self.is_active(child, self.layout.active(child, &[]), gone_from));
            quote!((#(#finals ||)* false))
        }
    }
}
