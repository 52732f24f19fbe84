//! What patterns bind and name.

use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Ident, Pat, PatIdent, Path};

/// The alternatives of a pattern at its top level.
pub fn alternatives(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Or(or) => or.cases.iter().flat_map(alternatives).collect(),
        Pat::Paren(inner) => alternatives(&inner.pat),
        _ => vec![pattern],
    }
}

/// Whether a name is spelt as a variant is, and not as a variable or a `CONSTANT`.
pub fn is_variant_name(name: &Ident) -> bool {
    is_capitalised(name) && name.unraw().to_string().chars().any(char::is_lowercase)
}

/// Whether a name is one capital, which suits a variant and a constant alike.
pub fn is_letter(name: &Ident) -> bool {
    is_capitalised(name) && name.unraw().to_string().chars().count() == 1
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Whether the grammar makes this a variable. A bare name may be a constant, however it is spelt.
pub fn is_surely_binding(pattern: &PatIdent) -> bool {
    pattern.by_ref.is_some() || pattern.mutability.is_some() || pattern.subpat.is_some()
}

/// Whether this is a variable, by the grammar or by Rust's conventions.
pub fn is_binding(pattern: &PatIdent) -> bool {
    is_surely_binding(pattern) || !is_capitalised(&pattern.ident)
}

/// The path that a pattern starts with, if it names a variant, a struct or a constant.
pub fn head(pattern: &Pat) -> Option<Path> {
    match pattern {
        Pat::Ident(name) if !is_binding(name) => Some(name.ident.clone().into()),
        Pat::Path(unit) => Some(unit.path.clone()),
        Pat::Struct(fields) => Some(fields.path.clone()),
        Pat::TupleStruct(tuple) => Some(tuple.path.clone()),
        _ => None,
    }
}

pub fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// The variables that a pattern binds.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Found<'a>(Vec<&'a PatIdent>);
    impl<'a> Visit<'a> for Found<'a> {
        fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
            self.0.extend(is_binding(pattern).then_some(pattern));
            syn::visit::visit_pat_ident(self, pattern);
        }
    }
    let mut found = Found(Vec::new());
    found.visit_pat(pattern);
    found.0
}

/// Whether a pattern matches anything, as far as its text shows.
pub fn is_free(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(name) => {
            is_binding(name) && name.subpat.as_ref().is_none_or(|(_, inner)| is_free(inner))
        }
        Pat::Or(or) => or.cases.iter().any(is_free),
        Pat::Paren(inner) => is_free(&inner.pat),
        Pat::Reference(inner) => is_free(&inner.pat),
        Pat::Tuple(tuple) => tuple.elems.iter().all(is_free),
        _ => false,
    }
}

/// `name: pattern`
pub fn field(name: &Ident, pattern: proc_macro2::TokenStream) -> syn::FieldPat {
    syn::FieldPat {
        attrs: Vec::new(),
        member: name.clone().into(),
        colon_token: Some(Default::default()),
        pat: syn::parse_quote!(#pattern),
    }
}
