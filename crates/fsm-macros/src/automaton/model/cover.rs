//! Whether the patterns of earlier rows cover that of a later one.
//!
//! Only rustc knows what a name stands for: `zero` may be a constant, and `Some` the variant of any
//! enum. So each answer holds under a [`Reading`] of the names.

use std::ops::RangeInclusive;

use quote::ToTokens;
use syn::{Expr, Lit, Pat, Path, RangeLimits};

use crate::automaton::syntax::pattern::{
    head, is_binding, is_letter, is_surely_binding, is_variant_name, last_name,
};

/// What is assumed of the names in patterns, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reading {
    /// Nothing: a bare name matches only what the same name matches.
    Literal,
    /// A name in lower case is a variable. That can only widen a pattern, so it is sound for the one
    /// that is to be covered.
    Variables,
    /// Also, a bare `Some` and `None` are those of `Option`.
    Conventional,
    /// Also, variants with the same last name are the same.
    Loose,
}

impl Reading {
    pub const ALL: [Self; 4] = [
        Self::Literal,
        Self::Variables,
        Self::Conventional,
        Self::Loose,
    ];
}

/// Says that the value at `place`, such as `/Visit.lamp`, is built by `constructor`, such as `true`.
#[derive(Clone, PartialEq)]
pub struct Test {
    place: String,
    constructor: String,
    /// The numbers or characters that a literal or a range stands for.
    values: Option<RangeInclusive<i128>>,
}

impl Test {
    fn named(place: &str, constructor: &str) -> Self {
        Self {
            place: place.to_owned(),
            constructor: constructor.to_owned(),
            values: None,
        }
    }

    fn implies(&self, other: &Self) -> bool {
        match (&self.values, &other.values) {
            (Some(own), Some(wider)) => {
                self.place == other.place
                    && wider.contains(own.start())
                    && wider.contains(own.end())
            }
            _ => self == other,
        }
    }
}

fn values(pattern: &Pat) -> Option<RangeInclusive<i128>> {
    let number = |literal: &Lit| match literal {
        Lit::Int(number) if !number.suffix().starts_with('f') => number.base10_parse().ok(),
        Lit::Char(letter) => Some(u32::from(letter.value()).into()),
        Lit::Byte(byte) => Some(byte.value().into()),
        _ => None,
    };
    let bound = |bound: Option<&Expr>, open: i128| match bound {
        Some(Expr::Lit(literal)) => number(&literal.lit),
        Some(_) => None,
        None => Some(open),
    };
    match pattern {
        Pat::Lit(literal) => number(&literal.lit).map(|value| value..=value),
        Pat::Range(range) => {
            let excluded = range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_));
            let end = bound(range.end.as_deref(), i128::MAX)?.checked_sub(excluded.into())?;
            Some(bound(range.start.as_deref(), i128::MIN)?..=end)
        }
        _ => None,
    }
}

/// One way to match: all of these hold. An outer test comes before those inside it.
pub type Case = Vec<Test>;

/// The text by which paths are compared.
pub fn constructor(path: &Path, reading: Reading) -> String {
    let text = path.to_token_stream().to_string();
    match (reading, last_name(path)) {
        (Reading::Loose, name) if is_variant_name(name) || is_letter(name) => name.to_string(),
        (Reading::Conventional, name) if path.segments[0].ident == "Option" => name.to_string(),
        _ => text,
    }
}

/// Which of `events` a case asks for.
pub fn variant(case: &Case, events: &[String]) -> Option<usize> {
    let test = case.first().filter(|test| test.place.is_empty())?;
    events.iter().position(|event| *event == test.constructor)
}

/// The ways in which `pattern` matches the value at `place`.
/// A slice or a constant counts as a constructor that only its own text equals.
pub fn cases(pattern: &Pat, place: &str, reading: Reading) -> Vec<Case> {
    let text = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
    let cases = |pattern, place: &str| cases(pattern, place, reading);
    let constructor = match pattern {
        Pat::Path(syn::PatPath { qself: Some(_), .. }) => None,
        _ => head(pattern).map(|path| constructor(&path, reading)),
    };
    let parts: Vec<(String, &Pat)> = match pattern {
        Pat::Wild(_) | Pat::Rest(_) => return vec![Case::new()],
        Pat::Ident(name)
            if is_surely_binding(name) || (reading != Reading::Literal && is_binding(name)) =>
        {
            return name
                .subpat
                .as_ref()
                .map_or(vec![Case::new()], |(_, inner)| cases(inner, place));
        }
        Pat::Or(or) => {
            return or
                .cases
                .iter()
                .flat_map(|inner| cases(inner, place))
                .collect();
        }
        Pat::Paren(inner) => return cases(&inner.pat, place),
        Pat::Reference(inner) => return cases(&inner.pat, place),
        Pat::Struct(fields) => fields
            .fields
            .iter()
            .map(|field| (text(&field.member), &*field.pat))
            .collect(),
        Pat::TupleStruct(tuple) => numbered(&tuple.elems),
        Pat::Tuple(tuple) => numbered(&tuple.elems),
        _ => {
            let named = Test::named(place, &constructor.unwrap_or_else(|| text(pattern)));
            return vec![vec![Test {
                values: values(pattern),
                ..named
            }]];
        }
    };
    let prefix = format!("{place}/{}", constructor.as_deref().unwrap_or_default());
    let own = constructor.map(|constructor| Test::named(place, &constructor));
    parts
        .iter()
        .fold(vec![own.into_iter().collect()], |all, (name, part)| {
            both(&all, &cases(part, &format!("{prefix}.{name}")))
        })
}

/// Names the parts of a tuple. Those after `..` are counted from the end.
fn numbered<'a>(parts: impl IntoIterator<Item = &'a Pat>) -> Vec<(String, &'a Pat)> {
    let parts: Vec<&Pat> = parts.into_iter().collect();
    let rest = parts
        .iter()
        .position(|part| matches!(part, Pat::Rest(_)))
        .unwrap_or(parts.len());
    let name = |at: usize| {
        if at < rest {
            at.to_string()
        } else {
            format!("-{}", parts.len() - at)
        }
    };
    parts
        .iter()
        .enumerate()
        .map(|(at, &part)| (name(at), part))
        .collect()
}

/// The ways in which one of `first` and one of `second` both hold.
pub fn both(first: &[Case], second: &[Case]) -> Vec<Case> {
    first
        .iter()
        .flat_map(|a| second.iter().map(move |b| [&a[..], b].concat()))
        .collect()
}

/// Whether every value that matches `case` matches one of `earlier`. In doubt, the answer is no.
///
/// `events` are all the constructors at the place `""`, if they are known. The method is to split
/// `case` on a test that an earlier case makes, wherever all constructors are known.
pub fn is_covered(case: &Case, earlier: &[&Case], events: &[String], reading: Reading) -> bool {
    let conflicts = |test: &Test| {
        case.iter()
            .any(|own| own.place == test.place && !own.implies(test))
    };
    let rivals: Vec<&Case> = earlier
        .iter()
        .copied()
        .filter(|rival| !rival.iter().any(conflicts))
        .collect();
    let open: Option<Vec<&Test>> = rivals
        .iter()
        .map(|rival| {
            rival
                .iter()
                .find(|test| !case.iter().any(|own| own.implies(test)))
        })
        .collect();
    let Some(open) = open else { return true };
    let split = open.into_iter().find_map(|test| {
        let all: Vec<&str> = match test.constructor.as_str() {
            name if test.place.is_empty() && events.iter().any(|event| event == name) => {
                events.iter().map(String::as_str).collect()
            }
            "true" | "false" => vec!["true", "false"],
            "Some" if reading >= Reading::Conventional => vec!["Some", "None"],
            _ => return None,
        };
        Some((test, all))
    });
    split.is_some_and(|(test, all)| {
        all.into_iter().all(|constructor| {
            let narrower = Test::named(&test.place, constructor);
            is_covered(&[&case[..], &[narrower]].concat(), &rivals, events, reading)
        })
    })
}
