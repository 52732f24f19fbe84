//! Lets rustc decide each `#[cfg]` in a declaration.
//!
//! A macro cannot evaluate a predicate. So when the parser meets one that is open, the macro expands
//! to two calls of itself, one under the predicate and one under its negation, each with the answer.
//! Only one of them survives, so the work is linear in the number of predicates.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, LitBool, Meta, Result, Token};

/// The attributes that the macro itself acts on, so a `cfg_attr` around them must be decided.
const OWN: [&str; 5] = ["cfg", "cfg_attr", "label", "unreached", "allow"];

#[derive(Default)]
pub struct Conditions {
    /// The answers, in the order in which the parser meets the predicates.
    answers: Vec<bool>,
    met: Vec<TokenStream>,
}

impl Conditions {
    /// Reads the answers that [`fork`](Self::fork) wrote.
    pub fn read_answers(&mut self, input: ParseStream) -> Result<()> {
        while input.peek(LitBool) {
            self.answers.push(input.parse::<LitBool>()?.value);
        }
        Ok(())
    }

    /// The two calls that decide the first open predicate, if there is one.
    pub fn fork(&self, core: &TokenTree, declaration: &TokenStream) -> Option<TokenStream> {
        let (open, answers) = (self.met.get(self.answers.len())?, &self.answers);
        Some(quote! {
            #[cfg(all(#open))]
            #core::__automaton! { #core #(#answers)* true #declaration }
            #[cfg(not(all(#open)))]
            #core::__automaton! { #core #(#answers)* false #declaration }
        })
    }

    fn holds(&mut self, predicate: TokenStream) -> bool {
        let text = predicate.to_string();
        let known = self.met.iter().position(|met| met.to_string() == text);
        let index = known.unwrap_or_else(|| {
            self.met.push(predicate);
            self.met.len() - 1
        });
        self.answers.get(index).copied().unwrap_or(true)
    }

    /// Takes the conditions out of `attrs`, and says whether what they stand on is compiled.
    pub fn keep(&mut self, attrs: &mut Vec<Attribute>) -> bool {
        let mut kept = true;
        for attr in std::mem::take(attrs) {
            match &attr.meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    kept &= self.holds(list.tokens.clone())
                }
                _ => match conditional_attributes(&attr) {
                    Some((predicate, mut inner)) if self.holds(predicate.clone()) => {
                        kept &= self.keep(&mut inner);
                        attrs.extend(inner);
                    }
                    Some(_) => {}
                    None => attrs.push(attr),
                },
            }
        }
        kept
    }

    /// Parses attributes. Gives `None` if what they stand on is not compiled.
    pub fn attributes(&mut self, input: ParseStream) -> Result<Option<Vec<Attribute>>> {
        let mut attrs = Attribute::parse_outer(input)?;
        Ok(self.keep(&mut attrs).then_some(attrs))
    }

    pub fn retain<T>(
        &mut self,
        list: &mut Punctuated<T, Token![,]>,
        attrs: fn(&mut T) -> &mut Vec<Attribute>,
    ) {
        let trailing = list.trailing_punct();
        *list = (std::mem::take(list).into_iter())
            .filter_map(|mut item| self.keep(attrs(&mut item)).then_some(item))
            .collect();
        if trailing && !list.is_empty() {
            list.push_punct(Default::default());
        }
    }
}

/// The parts of a `cfg_attr` that holds an attribute of the macro's own.
fn conditional_attributes(attr: &Attribute) -> Option<(TokenStream, Vec<Attribute>)> {
    attr.path().is_ident("cfg_attr").then_some(())?;
    let parts = attr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let mut parts = parts.ok()?.into_iter();
    let predicate = parts.next()?.into_token_stream();
    let inner: Vec<Attribute> = parts
        .map(|meta| Attribute {
            meta,
            ..attr.clone()
        })
        .collect();
    let is_own = |attr: &Attribute| OWN.iter().any(|own| attr.path().is_ident(own));
    inner.iter().any(is_own).then_some((predicate, inner))
}

/// Removes the variants and fields that are not compiled.
impl VisitMut for Conditions {
    fn visit_item_enum_mut(&mut self, item: &mut syn::ItemEnum) {
        self.retain(&mut item.variants, |variant| &mut variant.attrs);
        visit_mut::visit_item_enum_mut(self, item);
    }

    fn visit_fields_named_mut(&mut self, fields: &mut syn::FieldsNamed) {
        self.retain(&mut fields.named, |field| &mut field.attrs);
    }

    fn visit_fields_unnamed_mut(&mut self, fields: &mut syn::FieldsUnnamed) {
        self.retain(&mut fields.unnamed, |field| &mut field.attrs);
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.retain(&mut pattern.fields, |field| &mut field.attrs);
        visit_mut::visit_pat_struct_mut(self, pattern);
    }
}
