//! A table with its names resolved: states are indices, and each row has its arms.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, FieldPat, Ident, Member, Pat};

use super::arms::Arm;
use super::events::Event;
pub use super::events::On;
use super::states::StateTree;
use crate::automaton::syntax::mentions::mentions;
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{self, Action, Labels, Scope};

pub struct Table {
    pub start: Move,
    pub start_actions: Vec<Action>,
    pub defaults: Vec<DefaultEntry>,
    pub hooks: Vec<Hook>,
    pub outputs: Vec<InnerOutput>,
    pub rows: Vec<Row>,
    /// What each test `in State` asks.
    pub tests: Vec<Source>,
}

pub struct Move {
    pub targets: Vec<Target>,
    pub scope: Scope,
}

/// The `default` line of a superstate or a history.
pub struct DefaultEntry {
    pub state: usize,
    pub to: Move,
    /// Its actions, which see the fields of the superstate.
    pub hook: Hook,
}

/// What the state `holder` does when its sub-machine emits an output.
pub struct InnerOutput {
    pub holder: usize,
    pub pattern: Pat,
    pub actions: Vec<Action>,
}

/// A state as a row names it, with the patterns for its fields.
#[derive(Clone)]
pub struct Source {
    pub state: usize,
    pub fields: Vec<FieldPat>,
}

pub struct Target {
    pub state: usize,
    pub written: syntax::Target,
}

/// An entry or exit action.
pub struct Hook {
    pub is_entry: bool,
    pub source: Source,
    pub actions: Vec<Action>,
    pub label: Option<String>,
}

pub struct Row {
    /// The tokens that errors point at.
    pub head: TokenStream,
    pub labels: Labels,
    pub sources: Vec<Source>,
    pub events: Vec<Event>,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
    pub effect: Effect,
    /// The arms for which the rows above may leave something to match.
    pub arms: Vec<Arm>,
}

pub enum Effect {
    Go(Move),
    Stay,
    Reject(Box<Expr>),
    Defer,
    Pass(Box<Expr>),
}

impl Move {
    /// The only target, unless the table is a statechart.
    pub fn first(&self) -> &Target {
        &self.targets[0]
    }

    pub fn states(&self) -> Vec<usize> {
        self.targets.iter().map(|target| target.state).collect()
    }
}

impl Table {
    pub fn default(&self, state: usize) -> Option<&DefaultEntry> {
        self.defaults.iter().find(|default| default.state == state)
    }

    pub fn has_rows(&self, on: On) -> bool {
        self.rows
            .iter()
            .flat_map(|row| &row.events)
            .any(|event| event.on == on)
    }

    /// The index of a row in the graph, which leaves out the rows that reject: they are no steps.
    pub fn edge(&self, row: usize) -> usize {
        self.rows[..row]
            .iter()
            .filter(|row| !matches!(row.effect, Effect::Reject(_)))
            .count()
    }

    /// The actions of every line.
    pub fn all_actions(&self) -> impl Iterator<Item = &Action> {
        let hooks = |is_entry| {
            self.hooks
                .iter()
                .filter(move |hook| hook.is_entry == is_entry)
        };
        let hooks = hooks(true)
            .chain(hooks(false))
            .chain(self.defaults.iter().map(|default| &default.hook));
        (self.start_actions.iter())
            .chain(self.rows.iter().flat_map(|row| &row.actions))
            .chain(hooks.flat_map(|hook| &hook.actions))
            .chain(self.outputs.iter().flat_map(|line| &line.actions))
    }

    /// The entry or the exit actions of `state`, each with its index.
    pub fn hooks(&self, is_entry: bool, state: usize) -> impl Iterator<Item = (usize, &Hook)> {
        let all = self.hooks.iter().enumerate();
        all.filter(move |(_, hook)| hook.is_entry == is_entry && hook.source.state == state)
    }
}

impl Target {
    /// The fields of the next state that the row gives no value.
    pub fn left_out<'a>(&self, states: &'a StateTree) -> Vec<&'a Ident> {
        let given = |field: &Ident| {
            self.written
                .fields
                .iter()
                .any(|given| matches!(&given.member, Member::Named(name) if name == field))
        };
        states.nodes[states.entrance(self.state)]
            .field_names()
            .filter(|field| !given(field))
            .collect()
    }
}

impl Row {
    /// The code that runs once the row is picked.
    pub fn code(&self) -> TokenStream {
        let values: Vec<&Expr> = match &self.effect {
            Effect::Go(to) => to
                .targets
                .iter()
                .flat_map(|target| &target.written.fields)
                .map(|field| &field.expr)
                .collect(),
            Effect::Reject(value) | Effect::Pass(value) => vec![value],
            Effect::Stay | Effect::Defer => Vec::new(),
        };
        let actions = syntax::code(&self.actions);
        quote!(#actions #(#values;)*)
    }

    /// The patterns of a source whose variables that code reads. Only these can be bound again: a
    /// name that nothing reads may be a constant, which the field need no longer equal.
    pub fn read_fields(&self, source: usize) -> Vec<FieldPat> {
        let code = self.code();
        let is_read = |field: &&FieldPat| {
            let variables = pattern::bindings(&field.pat);
            variables.iter().any(|variable| {
                variable.by_ref.is_some() || !mentions(code.clone(), &variable.ident).is_empty()
            })
        };
        self.sources[source]
            .fields
            .iter()
            .filter(is_read)
            .cloned()
            .collect()
    }

    /// The patterns of an arm: those of the state's fields, and that of the event.
    pub fn patterns(&self, arm: &Arm) -> impl Iterator<Item = &Pat> {
        let fields = self.sources[arm.source].fields.iter();
        fields
            .map(|field| &*field.pat)
            .chain([&self.events[arm.event].pattern])
    }
}
