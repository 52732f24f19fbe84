//! The types that hold a state, and the patterns that read them.
//!
//! Each region is a flat enum of its innermost and its parallel states, and the variant of a
//! parallel state has a field for each region in it. A table without regions is so one enum. What
//! outlives the active states, histories and deferred events, needs a struct around that enum.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Field, FieldPat, GenericParam, Generics, Ident, Member};

use crate::automaton::model::states::{Region, StateTree};
use crate::automaton::snake_case;
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{Declaration, Kind, States};

pub struct Layout<'a> {
    declaration: &'a Declaration,
    states: &'a StateTree,
    /// The enum of the outermost states.
    top: Ident,
    /// For each region and each history, its enum and the field that holds it.
    parts: Vec<Option<(Ident, Ident)>>,
    is_struct: bool,
}

/// `name`, with underscores until it is not `taken`.
fn unique(mut name: String, like: &Ident, taken: &mut Vec<String>) -> Ident {
    while taken.contains(&name) || ["self", "super", "crate", "_"].contains(&name.as_str()) {
        name.push('_');
    }
    let ident = syn::parse_str::<Ident>(&name).is_ok() && name != "gen";
    let ident = if ident {
        Ident::new(&name, like.span())
    } else {
        Ident::new_raw(&name, like.span())
    };
    taken.push(name);
    ident
}

/// The parameters of `all` that `body` uses, with the bounds that name no others.
fn used_generics(all: &Generics, body: &TokenStream) -> Generics {
    let name = |parameter: &GenericParam| match parameter {
        GenericParam::Lifetime(own) => own.lifetime.ident.clone(),
        GenericParam::Type(own) => own.ident.clone(),
        GenericParam::Const(own) => own.ident.clone(),
    };
    let (used, unused): (Vec<_>, Vec<_>) = all
        .params
        .iter()
        .cloned()
        .partition(|parameter| crate::contains(body.clone(), &name(parameter)));
    let mut generics = Generics {
        params: used.into_iter().collect(),
        ..all.clone()
    };
    if let Some(clause) = &mut generics.where_clause {
        let bounds = std::mem::take(&mut clause.predicates).into_iter();
        clause.predicates = bounds
            .filter(|bound| {
                !unused
                    .iter()
                    .any(|parameter| crate::contains(bound.to_token_stream(), &name(parameter)))
            })
            .collect();
    }
    generics
}

fn without_default(field: &Field) -> TokenStream {
    Field {
        default: None,
        ..field.clone()
    }
    .into_token_stream()
}

impl<'a> Layout<'a> {
    pub fn new(declaration: &'a Declaration, states: &'a StateTree) -> Self {
        let own = &declaration.states.name;
        let types = [
            Some(own),
            Some(&declaration.machine.ident),
            declaration.events.name(),
            declaration.outputs.name(),
        ];
        let mut types: Vec<String> = types.into_iter().flatten().map(Ident::to_string).collect();
        let fields = states.nodes.iter().flat_map(|node| node.field_names());
        let mut members: Vec<String> = fields.map(crate::automaton::text).collect();
        let is_struct = declaration.defers || states.histories(None).next().is_some();
        let mut top = own.clone();
        if is_struct {
            top = unique(format!("Active{}", own.unraw()), own, &mut types);
            members.extend(["active", "deferred"].map(String::from));
        }
        let parts = states.nodes.iter().enumerate().map(|(index, node)| {
            (node.kind.is_history() || states.region(index) == Some(index)).then(|| {
                let ty = unique(
                    format!("{}{}", node.name.unraw(), own.unraw()),
                    own,
                    &mut types,
                );
                (ty, unique(snake_case(&node.name), &node.name, &mut members))
            })
        });
        Self {
            declaration,
            states,
            parts: parts.collect(),
            top,
            is_struct,
        }
    }

    /// The enum of a region or a history, or for `None` that of the outermost states.
    pub fn enum_name(&self, part: Region) -> &Ident {
        part.and_then(|part| self.parts[part].as_ref())
            .map_or(&self.top, |(name, _)| name)
    }

    /// The field that holds a region or a history.
    pub fn member(&self, part: usize) -> &Ident {
        &self.parts[part]
            .as_ref()
            .expect("it is a region or a history")
            .1
    }

    /// The variant of an innermost or a parallel state.
    pub fn variant(&self, state: usize) -> TokenStream {
        let (owner, name) = (
            self.enum_name(self.states.region(state)),
            &self.states.nodes[state].name,
        );
        quote!(#owner::#name)
    }

    /// A pattern for the whole state, which matches while `state` is active. It binds `fields`.
    pub fn active(&self, state: usize, fields: &[FieldPat]) -> TokenStream {
        self.any_of(&self.states.variants(Some(state)), fields)
    }

    /// As [`active`](Self::active), for any of the `variants` of one region.
    pub fn any_of(&self, variants: &[usize], fields: &[FieldPat]) -> TokenStream {
        self.whole(self.within(None, variants, fields))
    }

    /// A pattern for the whole state, which binds the value of `region` with `binding`.
    pub fn region(&self, region: Region, binding: TokenStream) -> TokenStream {
        match region.and_then(|region| Some((region, self.states.nodes[region].parent?))) {
            Some((region, parallel)) => {
                self.any_of(&[parallel], &[pattern::field(self.member(region), binding)])
            }
            None => self.whole(binding),
        }
    }

    fn whole(&self, active: TokenStream) -> TokenStream {
        let name = &self.declaration.states.name;
        if self.is_struct {
            quote!(#name { active: #active, .. })
        } else {
            active
        }
    }

    /// As [`any_of`](Self::any_of), for the value of the region `outer`.
    pub fn within(&self, outer: Region, variants: &[usize], fields: &[FieldPat]) -> TokenStream {
        let (first, region) = (
            &self.states.nodes[variants[0]],
            self.states.region(variants[0]),
        );
        let is_outside = |field: &FieldPat| matches!(&field.member, Member::Named(name) if first.field_names().take(first.stored_from).any(|outer| outer == name));
        let (mut outside, own): (Vec<FieldPat>, Vec<FieldPat>) =
            fields.iter().cloned().partition(is_outside);
        let paths = variants.iter().map(|&variant| self.variant(variant));
        let own = quote!({ #(#own,)* .. });
        let pattern = if variants.len() == 1 {
            quote!(#(#paths #own)*)
        } else {
            quote!((#(#paths #own)|*))
        };
        match region
            .filter(|_| region != outer)
            .and_then(|region| Some((region, self.states.nodes[region].parent?)))
        {
            Some((region, parallel)) => {
                outside.push(pattern::field(self.member(region), pattern));
                self.within(outer, &[parallel], &outside)
            }
            None => pattern,
        }
    }

    /// The state of a new run, whose outermost enum has the value `active`.
    pub fn fresh(&self, active: TokenStream) -> TokenStream {
        let (name, histories) = (
            &self.declaration.states.name,
            self.states
                .histories(None)
                .map(|history| self.member(history)),
        );
        let room = self.declaration.limits.deferred;
        let deferred = self
            .declaration
            .defers
            .then(|| quote!(deferred: [const { ::core::option::Option::None }; #room]));
        if self.is_struct {
            quote!(#name { active: #active, #(#histories: ::core::option::Option::None,)* #deferred })
        } else {
            active
        }
    }

    /// The variants of what a history remembers: each state, with its fields and its regions.
    pub fn memories(&self, history: usize) -> Vec<(usize, &'a [Field], Vec<usize>)> {
        let (states, owner) = (self.states, self.states.owner(history));
        let is_parallel = states.nodes[owner].kind == Kind::Parallel;
        let known = states.nodes[owner].fields.len();
        let inside = |state: usize| &states.nodes[state].fields[known..];
        if states.nodes[history].kind == Kind::DeepHistory {
            let variants = states.variants(Some(owner)).into_iter();
            variants
                .map(|state| (state, inside(state), states.regions(state)))
                .collect()
        } else if is_parallel {
            vec![(owner, &[], Vec::new())]
        } else {
            states
                .children(Some(owner))
                .map(|child| (child, inside(child), Vec::new()))
                .collect()
        }
    }

    /// The types, and their methods.
    pub fn declare(&self) -> TokenStream {
        let States {
            attrs,
            vis,
            word,
            name,
            generics,
            ..
        } = &self.declaration.states;
        let nodes = &self.states.nodes;
        let is = |attr: &&syn::Attribute, name: &str| attr.path().is_ident(name);
        let shared: Vec<_> = attrs.iter().filter(|attr| !is(attr, "doc")).collect();
        let mut items = TokenStream::new();
        // An enum's regions come after it in the tree, so going backwards their types are known.
        let mut types = vec![TokenStream::new(); nodes.len()];
        let variant = |state: usize,
                       attrs: TokenStream,
                       fields: &[Field],
                       regions: &[usize],
                       types: &[TokenStream]| {
            let regions = regions.iter().map(|&region| {
                let (member, ty, doc) = (
                    self.member(region),
                    &types[region],
                    format!(" The region `{}`.", nodes[region].name),
                );
                quote!(#[doc = #doc] #member: #ty)
            });
            let (name, fields): (_, Vec<_>) = (
                &nodes[state].name,
                fields.iter().map(without_default).chain(regions).collect(),
            );
            if fields.is_empty() {
                quote!(#attrs #name)
            } else {
                quote!(#attrs #name { #(#fields),* })
            }
        };
        let region_variants = |region: Region, types: &[TokenStream]| {
            let variants = self.states.variants(region).into_iter().map(|state| {
                let (node, attrs) = (&nodes[state], &nodes[state].attrs);
                variant(
                    state,
                    quote!(#(#attrs)*),
                    &node.fields[node.stored_from..],
                    &self.states.regions(state),
                    types,
                )
            });
            quote!(#(#variants),*)
        };
        let mut declare = |name: &Ident, doc: String, variants: TokenStream| {
            let generics = used_generics(generics, &variants);
            let (_, arguments, bounds) = generics.split_for_impl();
            items.extend(quote!(#[doc = #doc] #(#shared)* #[allow(non_camel_case_types, dead_code)] #vis enum #name #generics #bounds { #variants }));
            quote!(#name #arguments)
        };
        for region in (0..nodes.len())
            .rev()
            .filter(|&state| self.states.region(state) == Some(state))
        {
            let doc = format!(" The state of the region `{}`.", nodes[region].name);
            types[region] = declare(
                self.enum_name(Some(region)),
                doc,
                region_variants(Some(region), &types),
            );
        }
        let histories: Vec<TokenStream> = self
            .states
            .histories(None)
            .map(|history| {
                let variants =
                    self.memories(history)
                        .into_iter()
                        .map(|(state, fields, regions)| {
                            let doc = format!(" `{}` was active.", nodes[state].name);
                            variant(state, quote!(#[doc = #doc]), fields, &regions, &types)
                        });
                let doc = format!(" What the history `{}` remembers.", nodes[history].name);
                let (member, ty) = (
                    self.member(history),
                    declare(
                        self.enum_name(Some(history)),
                        doc.clone(),
                        quote!(#(#variants),*),
                    ),
                );
                let attrs = &nodes[history].attrs;
                quote!(#[doc = #doc] #(#attrs)* #vis #member: ::core::option::Option<#ty>)
            })
            .collect();
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let variants = region_variants(None, &types);
        // With the user's span, rustc's advice to derive a trait points at the user's declaration.
        let item = if self.is_struct {
            let active = declare(&self.top, " The active states.".to_owned(), variants);
            let (event, room) = (
                self.declaration.events.written_type(),
                self.declaration.limits.deferred,
            );
            let deferred = self.declaration.defers.then(|| quote!(#[doc = " The deferred events, oldest first."] #vis deferred: [::core::option::Option<#event>; #room]));
            let (attrs, fields) = (
                attrs.iter().filter(|attr| !is(attr, "repr")),
                quote!(#[doc = " The active states."] #vis active: #active, #(#histories,)* #deferred),
            );
            quote_spanned!(word.span()=> #(#attrs)* #vis struct #name #generics #bounds { #fields })
        } else {
            quote_spanned!(word.span()=> #(#attrs)* #vis enum #name #generics #bounds { #variants })
        };
        let methods = self.methods();
        let methods = (!methods.is_empty()).then(|| {
            quote! {
                #[allow(dead_code, unreachable_patterns, unused_parens, clippy::style)]
                impl #parameters #name #arguments #bounds { #methods }
            }
        });
        quote!(#item #items #methods)
    }

    /// A test for each superstate. A statechart has one for every state, and a reader for each field.
    fn methods(&self) -> TokenStream {
        let (vis, nodes, is_chart) = (
            &self.declaration.states.vis,
            &self.states.nodes,
            self.declaration.is_chart,
        );
        let mut taken = Vec::new();
        let mut methods = TokenStream::new();
        for (index, node) in nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| !node.kind.is_history() && (is_chart || !node.is_leaf))
        {
            let method = unique(
                format!("is_{}", snake_case(&node.name)),
                &node.name,
                &mut taken,
            );
            let summary = format!(" Whether this state lies in `{}`.", node.name);
            let (attrs, pattern) = (
                node.attrs
                    .iter()
                    .filter(|_| !node.is_leaf && node.kind != Kind::Parallel),
                self.active(index, &[]),
            );
            methods.extend(quote! {
                #[doc = #summary]
                #[doc = ""]
                #(#attrs)*
                #vis const fn #method(&self) -> ::core::primitive::bool {
                    ::core::matches!(*self, #pattern)
                }
            });
        }
        let declared = || {
            nodes
                .iter()
                .enumerate()
                .flat_map(|(index, node)| node.own_fields().iter().map(move |field| (index, field)))
        };
        for (_, field) in declared().filter(|_| is_chart) {
            let Some(name) = &field.ident else { continue };
            let (ty, value) = (&field.ty, format_ident!("__value"));
            let namesakes: Vec<(usize, &Field)> = declared()
                .filter(|(_, other)| other.ident == field.ident)
                .collect();
            let is_one_value = namesakes.iter().all(|&(state, other)| {
                other.ty.to_token_stream().to_string() == ty.to_token_stream().to_string()
                    && namesakes
                        .iter()
                        .all(|&(rival, _)| !self.states.are_concurrent(state, rival))
            });
            if is_one_value && !taken.contains(&crate::automaton::text(name)) {
                taken.push(crate::automaton::text(name));
                let patterns = namesakes.iter().map(|&(state, _)| {
                    self.active(state, &[pattern::field(name, quote!(ref #value))])
                });
                let summary = format!(" The field `{name}`, while a state that has it is active.");
                methods.extend(quote! {
                    #[doc = #summary]
                    #vis const fn #name(&self) -> ::core::option::Option<&#ty> {
                        match *self {
                            #(#patterns => ::core::option::Option::Some(#value),)*
                            _ => ::core::option::Option::None,
                        }
                    }
                });
            }
        }
        methods
    }
}
