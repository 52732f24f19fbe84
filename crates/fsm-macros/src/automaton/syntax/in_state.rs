//! Turns each test `in State` into a variable, so that the code around it parses as Rust.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Ident, Pat};

use super::label;
use super::mentions::mentions;

/// The patterns of a table's tests.
#[derive(Default)]
pub struct StateTests(pub Vec<Pat>);

pub fn variable(test: usize, at: Span) -> Ident {
    Ident::new(&format!("__in{test}_"), Span::mixed_site().located_at(at))
}

impl StateTests {
    /// Blocks and the arguments of macros are left alone. Gives `None` if there is no test.
    pub fn replace(&mut self, tokens: TokenStream) -> Option<TokenStream> {
        let mut trees = tokens.into_iter().peekable();
        let (mut done, mut changed): (Vec<TokenTree>, _) = (Vec::new(), false);
        while let Some(tree) = trees.next() {
            // After an operand, `in` belongs to a `for`.
            let starts_operand = match done.last() {
                Some(TokenTree::Ident(word)) => word == "if",
                last => matches!(last, None | Some(TokenTree::Punct(_))),
            };
            let is_macro = matches!(&done[..], [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' && name != "if");
            let replacement = match &tree {
                TokenTree::Ident(word) if word == "in" && starts_operand => trees.next().and_then(|name| {
                    let fields = trees.next_if(|next| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace));
                    let pattern = syn::parse::Parser::parse2(Pat::parse_single, quote!(#name #fields)).ok()?;
                    Some(variable(self.number(pattern), name.span()).into())
                }),
                TokenTree::Group(group) if group.delimiter() != Delimiter::Brace && !is_macro => self.replace(group.stream()).map(|inside| {
                    let mut rebuilt = Group::new(group.delimiter(), inside);
                    rebuilt.set_span(group.span());
                    rebuilt.into()
                }),
                _ => None,
            };
            changed |= replacement.is_some();
            done.push(replacement.unwrap_or(tree));
        }
        changed.then(|| done.into_iter().collect())
    }

    fn number(&mut self, pattern: Pat) -> usize {
        let text = |pattern: &Pat| pattern.to_token_stream().to_string();
        self.0
            .iter()
            .position(|known| text(known) == text(&pattern))
            .unwrap_or_else(|| {
                self.0.push(pattern);
                self.0.len() - 1
            })
    }

    /// The tests that `code` makes.
    pub fn used_in(&self, code: &TokenStream) -> Vec<usize> {
        (0..self.0.len())
            .filter(|&test| !mentions(code.clone(), &variable(test, Span::call_site())).is_empty())
            .collect()
    }

    /// A label with the tests as they were written.
    pub fn restore(&self, label: String) -> String {
        self.0
            .iter()
            .enumerate()
            .fold(label, |label, (test, pattern)| {
                label.replace(
                    &variable(test, Span::call_site()).to_string(),
                    &format!("in {}", label::code(pattern)),
                )
            })
    }
}
