//! `automaton!`: tokens → declaration → state tree and table → checks → code and description.

mod checks;
mod codegen;
mod model;
mod syntax;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser as _};
use syn::{Error, Ident, Result};

use crate::fragments::bracket_alternatives;
use codegen::layout::Layout;
use codegen::{chart, flat, step};
use model::states::StateTree;
use model::table::Table;
use model::timers::Timers;
use syntax::Declaration;
use syntax::parse::Parser;

/// A declaration with its names resolved.
struct Machine<'a> {
    declaration: &'a Declaration,
    states: &'a StateTree,
    layout: &'a Layout<'a>,
    timers: &'a Timers,
    table: &'a Table,
}

/// `input` is the path of `fsm_core`, the answers to `#[cfg]`s so far, and the user's declaration.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let mut parser = Parser::default();
    let split = |input: ParseStream| {
        let core = input.parse()?;
        parser.conditions.read_answers(input)?;
        Ok((core, input.parse::<TokenStream>()?))
    };
    let (core, written): (proc_macro2::TokenTree, _) = split.parse2(input)?;
    let tokens = bracket_alternatives(written.clone()).unwrap_or_else(|| written.clone());
    let parsed = (|input: ParseStream| parser.declaration(core.clone(), input)).parse2(tokens);
    match parser.conditions.fork(&core, &written) {
        Some(fork) => Ok(fork),
        None => parsed?.map_or_else(|| Ok(TokenStream::new()), declare),
    }
}

fn declare(mut declaration: Declaration) -> Result<TokenStream> {
    let timers = Timers::declare(&mut declaration);
    let states = StateTree::new(&declaration.states)?;
    let layout = Layout::new(&declaration, &states);
    let (machine, events, outputs) = (
        &declaration.machine,
        declaration.events.item(),
        declaration.outputs.item(),
    );
    let state_types = layout.declare();
    // The types are declared even if the table is wrong, so that its errors bring no others with them.
    let implementations = timers.and_then(|timers| {
        let table = Table::new(&declaration, &states, &timers)?;
        implement(&Machine {
            declaration: &declaration,
            states: &states,
            layout: &layout,
            timers: &timers,
            table: &table,
        })
    });
    let implementations = implementations.unwrap_or_else(Error::into_compile_error);
    Ok(quote!(#machine #state_types #events #outputs #implementations))
}

fn implement(machine: &Machine<'_>) -> Result<TokenStream> {
    checks::check(machine)?;
    let bodies = if machine.declaration.is_chart {
        chart::bodies(machine)?
    } else {
        flat::bodies(machine)?
    };
    Ok(step::implement(machine, bodies))
}

/// A variable that the user's code cannot see. Constants have no hygiene, hence the underscores.
fn private(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The same name, shown in errors at `span`.
fn respanned(name: &Ident, span: Span) -> Ident {
    let mut name = name.clone();
    name.set_span(name.span().located_at(span));
    name
}

/// A name as diagrams and messages give it.
fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for letter in name.unraw().to_string().chars() {
        if letter.is_uppercase() && after_lower {
            snake.push('_');
        }
        after_lower = letter.is_lowercase() || letter.is_numeric();
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// Gives all the values, or all the errors.
fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let mut errors: Option<Error> = None;
    for result in results {
        match (result, &mut errors) {
            (Ok(value), _) => values.push(value),
            (Err(error), Some(errors)) => errors.combine(error),
            (Err(error), None) => errors = Some(error),
        }
    }
    errors.map_or(Ok(values), Err)
}

/// The error for a name that is none of `known`.
fn unknown<'a>(kind: &str, name: &Ident, known: impl IntoIterator<Item = &'a Ident>) -> Error {
    let known: Vec<String> = known.into_iter().map(Ident::to_string).collect();
    let written = name.to_string().to_lowercase();
    let distance = |other: &String| strsim::damerau_levenshtein(&written, &other.to_lowercase());
    let hint = match known.iter().min_by_key(|other| distance(other)) {
        Some(nearest) if distance(nearest) <= written.chars().count().div_ceil(3) => {
            format!("; did you mean `{nearest}`?")
        }
        Some(_) => format!("; expected one of `{}`", known.join("`, `")),
        None => String::new(),
    };
    Error::new(name.span(), format!("unknown {kind} `{name}`{hint}"))
}
