//! Resolves the event pattern of a row: qualifies the variant, and lets it leave out its fields.
//!
//! `Key::Code { .. }` matches a variant of any shape but no constant, and a bare `Key::Code` matches
//! a constant but no variant with fields. So a bare path must be told to be one or the other.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ItemEnum, Pat, PatIdent, Path, Result, Type, parse_quote};

use super::resolve::variant_path;
use super::timers::Timers;
use crate::automaton::syntax::pattern::{self, is_letter, is_variant_name, last_name};
use crate::automaton::syntax::{Alphabet, Declaration, Line, Trigger};
use crate::automaton::{gather, private};

/// What a row waits for. Patterns can cover each other only if they agree in this.
#[derive(Clone, Copy, PartialEq)]
pub enum On {
    Event,
    /// The event that the macro declared for this timer.
    Expiry(usize),
    Done(usize),
    Eventless,
}

impl On {
    pub fn is_event(self) -> bool {
        matches!(self, Self::Event | Self::Expiry(_))
    }

    pub fn is_expiry(self) -> bool {
        matches!(self, Self::Expiry(_))
    }
}

#[derive(Clone)]
pub struct Event {
    pub on: On,
    /// The one source of the row that it is meant for, if any.
    pub only_from: Option<usize>,
    /// What a diagram calls it, if that is not its pattern.
    pub label: Option<String>,
    pub pattern: Pat,
    /// A test that stands in for the pattern, where only rustc can tell a variant from a constant.
    probe: Option<TokenStream>,
    /// The bare names that must be constants. As variables they would take every event.
    pub constants: Vec<Ident>,
}

impl Event {
    pub fn without_pattern(on: On, only_from: Option<usize>, label: String) -> Self {
        Self {
            on,
            only_from,
            label: Some(label),
            pattern: parse_quote!(_),
            probe: None,
            constants: Vec::new(),
        }
    }

    /// The alternatives of the pattern, seen through `name @ …`.
    pub fn alternatives(&self) -> Vec<&Pat> {
        match &self.pattern {
            Pat::Ident(PatIdent {
                subpat: Some((_, inner)),
                ..
            }) => pattern::alternatives(inner),
            whole => vec![whole],
        }
    }

    /// Whether it may match an event of `variant`; `None` stands for any event of a type declared elsewhere.
    pub fn may_take(&self, variant: Option<&Ident>, timers: &Timers) -> bool {
        match (self.on, variant) {
            (On::Expiry(timer), Some(variant)) => last_name(&timers.all[timer].event) == variant,
            (On::Event, Some(variant)) => {
                let may_match = |written: &&Pat| match written {
                    Pat::Struct(syn::PatStruct { path, .. })
                    | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => {
                        last_name(path) == variant
                    }
                    _ => true,
                };
                !timers.owns_event(variant) && self.alternatives().iter().any(may_match)
            }
            (on, _) => on == On::Event,
        }
    }

    /// Whether it matches every event of each variant that it may take.
    pub fn takes_whole_variants(&self) -> bool {
        self.alternatives().iter().all(|written| match written {
            Pat::Struct(variant) => variant
                .fields
                .iter()
                .all(|field| pattern::is_free(&field.pat)),
            Pat::TupleStruct(variant) => variant.elems.iter().all(pattern::is_free),
            other => pattern::is_free(other),
        })
    }

    /// The pattern for a reference to the event, and a guard that goes with it.
    pub fn test(&self) -> (TokenStream, Option<&TokenStream>) {
        let pattern = &self.pattern;
        match &self.probe {
            Some(probe) => (quote!(_), Some(probe)),
            None => (quote!(&(#pattern)), None),
        }
    }
}

pub struct Events<'a> {
    declaration: &'a Declaration,
    /// The owners, such as `Key` or nothing, of the paths in the table that are plainly variants.
    enums: Vec<String>,
}

fn owner(path: &Path) -> String {
    let owner = path.segments.iter().rev().nth(1);
    owner
        .map(|segment| segment.ident.to_string())
        .unwrap_or_default()
}

impl<'a> Events<'a> {
    pub fn new(declaration: &'a Declaration) -> Self {
        let triggers = declaration.lines.iter().flat_map(|line| match line {
            Line::Row(row) => &row.triggers[..],
            _ => &[],
        });
        let patterns = triggers.filter_map(|trigger| match trigger {
            Trigger::Event(pattern) => Some(pattern),
            Trigger::Timer(..) => None,
        });
        let variants = patterns.filter_map(|event| {
            let path = pattern::head(event)?;
            let has_fields = matches!(event, Pat::Struct(_) | Pat::TupleStruct(_));
            let is_the_type = declaration.events.name() == Some(last_name(&path));
            (!is_the_type && (has_fields || is_variant_name(last_name(&path))))
                .then(|| owner(&path))
        });
        Self {
            declaration,
            enums: variants.collect(),
        }
    }

    pub fn resolve(&self, written: &Pat, timers: &Timers) -> Result<Event> {
        let mut constants = Vec::new();
        let pattern = self.pattern(written, &mut constants)?;
        let probe = match written {
            Pat::Path(unit) if unit.qself.is_none() => self.probe(&unit.path),
            _ => None,
        };
        let names = |timer: &super::timers::Timer| {
            timer.owns_event
                && pattern::head(&pattern)
                    .is_some_and(|path| last_name(&path) == last_name(&timer.event))
        };
        Ok(Event {
            on: timers
                .all
                .iter()
                .position(names)
                .map_or(On::Event, On::Expiry),
            only_from: None,
            label: None,
            pattern,
            probe,
            constants,
        })
    }

    fn pattern(&self, written: &Pat, constants: &mut Vec<Ident>) -> Result<Pat> {
        let declared = self.declaration.events.item();
        let path = match written {
            Pat::Ident(
                binding @ PatIdent {
                    subpat: Some((at, inner)),
                    ..
                },
            ) => {
                let inner = pattern::alternatives(inner).into_iter();
                let inner = gather(inner.map(|event| self.pattern(event, constants)))?;
                let subpat = Some((*at, Box::new(parse_quote!((#(#inner)|*)))));
                return Ok(Pat::Ident(PatIdent {
                    subpat,
                    ..binding.clone()
                }));
            }
            // A bare `go` would bind the event, and so take every one.
            Pat::Ident(name @ PatIdent { by_ref: None, .. }) if declared.is_some() => {
                Some(name.ident.clone().into())
            }
            Pat::Path(unit) if unit.qself.is_some() => None,
            _ => pattern::head(written),
        };
        let Some(mut path) = path else {
            return Ok(written.clone());
        };
        let is_bare = matches!(written, Pat::Ident(_) | Pat::Path(_));
        let is_variant = match declared {
            Some(item) if is_bare && is_constant(item, last_name(&path)) => {
                constants.extend(path.get_ident().cloned());
                false
            }
            Some(item) => {
                let own = variant_path("event", item, last_name(&path))?;
                if ["", "Self", &item.ident.to_string()].contains(&owner(&path).as_str()) {
                    path = own;
                }
                true
            }
            None => self.is_variant(&path),
        };
        Ok(match written {
            Pat::Struct(event) => {
                let fields = event.fields.iter();
                parse_quote!(#path { #(#fields,)* .. })
            }
            Pat::TupleStruct(event) => Pat::TupleStruct(syn::PatTupleStruct {
                path,
                ..event.clone()
            }),
            _ if is_variant => parse_quote!(#path { .. }),
            _ => written.clone(),
        })
    }

    /// A wrong answer is a compile error, and `<Button>::Start` or `Key::ESC(..)` mends it.
    fn is_variant(&self, path: &Path) -> bool {
        let (name, owner) = (last_name(path), owner(path));
        let is_of_the_type = |ty: &Ident| *ty == owner || ty == name;
        match self.declaration.events.name() {
            Some(ty) if !pattern::is_capitalised(ty) => false,
            ty if is_letter(name) => self.enums.contains(&owner) || ty.is_some_and(is_of_the_type),
            _ => is_variant_name(name),
        }
    }

    /// For `Button::A`, where nothing in the table shows whether `Button` is an enum. Both forms are
    /// written, and the one that does not suit the type is tried on a stand-in.
    fn probe(&self, path: &Path) -> Option<TokenStream> {
        let Alphabet::Existing(_, ty) = &self.declaration.events else {
            return None;
        };
        let (core, name, event) = (&self.declaration.core, last_name(path), private("event"));
        let is_plain = matches!(&**ty, Type::Path(ty) if ty.path.segments.iter().all(|segment| segment.arguments.is_none()));
        let is_open = is_letter(name)
            && !self.enums.contains(&owner(path))
            && self
                .declaration
                .events
                .name()
                .is_some_and(|ty| *ty == owner(path));
        let side = |is_enum: bool| quote!(<#ty as #core::__macro::Either<{ #core::__macro::is_enum::<#ty>() == #is_enum }, __StandIn>>);
        let (variant, constant) = (side(true), side(false));
        (is_plain && is_open).then(|| {
            quote!({
                #[allow(dead_code)]
                enum __StandIn { #name }
                type __Enum = #variant::Chosen;
                type __Other = #constant::Chosen;
                ::core::matches!(#variant::cast(#event), ::core::option::Option::Some(__Enum::#name { .. }))
                    || ::core::matches!(#constant::cast(#event), ::core::option::Option::Some(&__Other::#name))
            })
        })
    }
}

/// Whether `name` is no variant of `item`, and is spelt as a constant.
fn is_constant(item: &ItemEnum, name: &Ident) -> bool {
    pattern::is_capitalised(name)
        && !is_variant_name(name)
        && item.variants.iter().all(|variant| variant.ident != *name)
}
