//! Keeps the grouping of what `macro_rules!` substitutes.
//!
//! A fragment such as `$x:expr` arrives in a group with invisible delimiters, which rustc ignores
//! when a procedural macro gives it back: with `1 + 1` for `$x`, `$x * 2` would be 3.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Type};

/// Takes expressions and types out of their invisible groups. When `syn` prints an expression, it
/// adds the parentheses that its tree needs.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Group(group) = expr {
            *expr = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        while let Type::Group(group) = ty {
            *ty = match &*group.elem {
                Type::TraitObject(object) if object.bounds.len() > 1 => {
                    syn::parse_quote!((#object))
                }
                inner => inner.clone(),
            };
        }
        visit_mut::visit_type_mut(self, ty);
    }
}

/// Puts parentheses around a fragment `a | b` that follows `@` or `&`, since `syn` keeps no group
/// in a pattern. Gives `None` if there is none: a stream that is rebuilt loses its other groups.
pub fn bracket_alternatives(tokens: TokenStream) -> Option<TokenStream> {
    let is = |tree: &TokenTree, marks: &str| matches!(tree, TokenTree::Punct(mark) if marks.contains(mark.as_char()));
    let mut trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut changed = false;
    for at in 0..trees.len() {
        let TokenTree::Group(group) = &trees[at] else {
            continue;
        };
        let binds_tighter = group.delimiter() == Delimiter::None
            && at > 0
            && is(&trees[at - 1], "@&")
            && group.stream().into_iter().any(|tree| is(&tree, "|"));
        let mut rebuilt = match bracket_alternatives(group.stream()) {
            inner if binds_tighter => Group::new(
                Delimiter::Parenthesis,
                inner.unwrap_or_else(|| group.stream()),
            ),
            Some(inner) => Group::new(group.delimiter(), inner),
            None => continue,
        };
        rebuilt.set_span(group.span());
        (trees[at], changed) = (rebuilt.into(), true);
    }
    changed.then(|| trees.into_iter().collect())
}
