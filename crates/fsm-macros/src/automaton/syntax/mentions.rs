//! Finds where the user's code names a variable.
//!
//! This reads tokens and not syntax trees, so that it sees into the arguments of macros and into
//! format strings.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;

/// One place where a name stands for a value.
pub struct Mention {
    /// The name, with the hygiene of that place.
    pub name: Ident,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Value,
    /// A reference would serve as well: `name.len()`, `name[0]`, `"{name}"`.
    Borrowed,
    /// `*name`
    Dereferenced,
    /// `name(…)`, which may be a function.
    Called,
    /// `name.emit(…)`
    Emits,
}

pub fn mentions(tokens: TokenStream, name: &Ident) -> Vec<Mention> {
    let mut found = Vec::new();
    search(tokens, &name.unraw().to_string(), name, &mut found);
    found
}

fn search(tokens: TokenStream, text: &str, name: &Ident, found: &mut Vec<Mention>) {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, tree) in trees.iter().enumerate() {
        let usage = match tree {
            TokenTree::Group(group) => {
                search(group.stream(), text, name, found);
                None
            }
            TokenTree::Ident(word) if word.unraw() == text => usage(&trees[..at], &trees[at + 1..]),
            TokenTree::Literal(literal) if captures(&literal.to_string(), text) => {
                Some(Usage::Borrowed)
            }
            _ => None,
        };
        found.extend(usage.map(|usage| {
            let mut name = name.clone();
            name.set_span(tree.span());
            Mention { name, usage }
        }));
    }
}

fn is(tree: &TokenTree, mark: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_alone(tree: &TokenTree, mark: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark && punct.spacing() == Spacing::Alone)
}

/// How a word between these tokens is used, unless it is a member, a label or a part of a path.
fn usage(before: &[TokenTree], after: &[TokenTree]) -> Option<Usage> {
    match before {
        [.., first, second] if is(first, '.') && is(second, '.') => {}
        [.., first, second] if is(first, ':') && is(second, ':') => return None,
        [.., last] if is(last, '.') || is(last, '\'') => return None,
        [.., TokenTree::Punct(_), star] | [star] if is(star, '*') => {
            return Some(Usage::Dereferenced);
        }
        [.., TokenTree::Ident(word), star] if is(star, '*') && word == "if" => {
            return Some(Usage::Dereferenced);
        }
        _ => {}
    }
    Some(match after {
        [next, ..] if is(next, ':') || is_alone(next, '!') => return None,
        [dot, TokenTree::Ident(method), ..] if is(dot, '.') && method == "emit" => Usage::Emits,
        [dot, ..] if is_alone(dot, '.') => Usage::Borrowed,
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Bracket => Usage::Borrowed,
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Parenthesis => {
            Usage::Called
        }
        _ => Usage::Value,
    })
}

/// Whether a format string reads the variable, as `{name}`, `{name:?}` or a width `{:name$}`.
fn captures(literal: &str, name: &str) -> bool {
    literal.split('{').skip(1).any(|field| {
        let field = field.split('}').next().unwrap_or_default();
        field.split(':').next() == Some(name) || field.contains(&format!("{name}$"))
    })
}
