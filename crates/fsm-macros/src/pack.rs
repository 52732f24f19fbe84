//! `#[derive(Pack)]` and `#[derive(Enumerate)]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;

use crate::crate_path;
use crate::fragments::Ungroup;

/// A struct, or one variant of an enum.
struct Shape {
    path: TokenStream,
    fields: Vec<Field>,
}

struct Field {
    member: syn::Member,
    ty: syn::Type,
    max: Option<syn::Expr>,
    /// The type that is packed in its place.
    via: Option<syn::Type>,
    /// Its name in a message, such as `Lift::floor`.
    label: String,
}

impl Shape {
    fn new(path: TokenStream, name: &str, fields: &syn::Fields, helper: &str) -> syn::Result<Self> {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let (max, via) = options(&field.attrs, helper)?;
            Ok(Field {
                label: format!("{name}::{}", member.to_token_stream()),
                member,
                ty: field.ty.clone(),
                max,
                via,
            })
        });
        Ok(Self {
            path,
            fields: fields.collect::<syn::Result<_>>()?,
        })
    }

    fn names(&self, prefix: &str) -> Vec<Ident> {
        (0..self.fields.len())
            .map(|index| format_ident!("__{prefix}{index}"))
            .collect()
    }

    /// The shape with these fields: a pattern or an expression.
    fn with(&self, values: impl IntoIterator<Item: ToTokens>) -> TokenStream {
        let path = &self.path;
        let members = self.fields.iter().map(|field| &field.member);
        let values = values.into_iter();
        quote!(#path { #(#members: #values),* })
    }

    /// A match arm that binds the fields, and does `action` with each.
    fn arm(&self, action: fn(&Field, &Ident) -> TokenStream) -> TokenStream {
        let names = self.names("own");
        let pattern = self.with(&names);
        let actions = self.fields.iter().zip(&names).map(|(f, n)| action(f, n));
        quote!(#pattern => { #(#actions;)* })
    }

    fn copy_arm(&self) -> TokenStream {
        let (own, other) = (self.names("own"), self.names("other"));
        let (to, from) = (self.with(&own), self.with(&other));
        let copies = self.fields.iter().map(|field| match field.via {
            Some(_) => quote!(::core::clone::Clone::clone_from),
            None => quote!(__fsm_check::Pack::copy_from),
        });
        quote!((#to, #from) => { #(#copies(#own, #other);)* })
    }

    fn same_arm(&self) -> TokenStream {
        let (own, other) = (self.names("own"), self.names("other"));
        let (left, right) = (self.with(&own), self.with(&other));
        let pairs = self.fields.iter().zip(own.iter().zip(&other));
        let sames = pairs.map(|(field, (own, other))| match field.via {
            Some(_) => quote!(::core::cmp::PartialEq::eq(#own, #other)),
            None => quote!(__fsm_check::Pack::compare(#own, #other, __how)),
        });
        quote!((#left, #right) => true #(& #sames)*,)
    }
}

impl Field {
    /// `<Type as fsm_check::Trait>`, where an error about a missing trait marks the field's type.
    fn as_trait(&self, name: &str) -> TokenStream {
        let (ty, span) = (&self.ty, Span::call_site().located_at(self.ty.span()));
        let name = Ident::new(name, span);
        quote_spanned!(span=> <#ty as __fsm_check::#name>)
    }

    fn pack(&self, name: &Ident) -> TokenStream {
        let (Self { ty, label, .. }, packed) = (self, self.as_trait("Pack"));
        match (&self.max, &self.via) {
            (Some(max), _) => quote!(__bits.put_at_most::<#ty>(*#name, #max, #label)),
            (_, Some(via)) => quote!(__bits.put_via::<#ty, #via>(#name, #label)),
            _ => quote!(#packed::pack(#name, __bits)),
        }
    }

    fn unpack(&self) -> TokenStream {
        let (ty, packed) = (&self.ty, self.as_trait("Pack"));
        match (&self.max, &self.via) {
            (Some(max), _) => quote!(__bits.take_at_most::<#ty>(#max)),
            (_, Some(via)) => quote!(__bits.take_via::<#ty, #via>()),
            _ => quote!(#packed::unpack(__bits)),
        }
    }

    fn unpack_over(&self, name: &Ident) -> TokenStream {
        if self.max.is_some() || self.via.is_some() {
            let value = self.unpack();
            quote!(*#name = #value)
        } else {
            quote!(__fsm_check::Pack::unpack_over(#name, __bits))
        }
    }
}

/// A field's `max` and its `via`, of which it may have one.
fn options(
    attributes: &[syn::Attribute],
    helper: &str,
) -> syn::Result<(Option<syn::Expr>, Option<syn::Type>)> {
    let (mut max, mut via) = (None, None);
    for attribute in attributes.iter().filter(|a| a.path().is_ident(helper)) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("max") && via.is_none() {
                Ungroup.visit_expr_mut(max.insert(meta.value()?.parse()?));
            } else if helper != "pack" {
                return Err(meta.error(format!("the only option is `#[{helper}(max = N)]`")));
            } else if meta.path.is_ident("via") && max.is_none() {
                via = Some(meta.value()?.parse()?);
            } else {
                return Err(meta.error("a field takes `#[pack(max = N)]` or `#[pack(via = Type)]`"));
            }
            Ok(())
        })?;
    }
    Ok((max, via))
}

fn refuse_options(attributes: &[syn::Attribute], helper: &str) -> syn::Result<()> {
    match attributes.iter().find(|a| a.path().is_ident(helper)) {
        Some(attribute) => Err(syn::Error::new_spanned(
            attribute,
            format!("`#[{helper}]` belongs on a field"),
        )),
        None => Ok(()),
    }
}

/// Puts `implementation` in a scope where `__fsm_check` is that crate.
fn with_crate(
    input: &syn::DeriveInput,
    helper: &str,
    implementation: TokenStream,
) -> syn::Result<TokenStream> {
    let mut path = None;
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident(helper)) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error(format!(
                    "`#[{helper}]` belongs on a field, unless it is `#[{helper}(crate = PATH)]`"
                )));
            }
            path = Some(meta.value()?.call(syn::Path::parse_mod_style)?);
            Ok(())
        })?;
    }
    let path = path.unwrap_or_else(crate_path::fsm_check);
    Ok(quote!(const _: () = { use #path as __fsm_check; #implementation };))
}

/// `helper` names the attribute that holds the derive's options.
fn shapes(input: &syn::DeriveInput, helper: &str) -> syn::Result<Vec<Shape>> {
    let name = input.ident.to_string();
    match &input.data {
        syn::Data::Struct(data) => Ok(vec![Shape::new(quote!(Self), &name, &data.fields, helper)?]),
        syn::Data::Enum(data) => (data.variants.iter())
            .map(|variant| {
                refuse_options(&variant.attrs, helper)?;
                let ident = &variant.ident;
                let name = format!("{name}::{ident}");
                Shape::new(quote!(Self::#ident), &name, &variant.fields, helper)
            })
            .collect(),
        syn::Data::Union(_) => Err(syn::Error::new(
            input.ident.span(),
            "only a struct or an enum can derive this",
        )),
    }
}

/// Bounds the fields' types rather than the parameters, so that `Vec<P::State>` works.
fn bounded(input: &syn::DeriveInput, shapes: &[Shape], bound: &TokenStream) -> syn::Generics {
    let mut generics = input.generics.clone();
    for Field { ty, via, .. } in shapes.iter().flat_map(|shape| &shape.fields) {
        let has = |name| crate::contains(ty.to_token_stream(), name);
        // A bound on a recursive field would depend on itself.
        if !has(&input.ident) && input.generics.type_params().any(|p| has(&p.ident)) {
            generics.make_where_clause().predicates.push(match via {
                Some(via) => syn::parse_quote!(#via: __fsm_check::StandIn<#ty>),
                None => syn::parse_quote!(#ty: #bound),
            });
            if via.is_some() {
                let own = syn::parse_quote!(#ty: ::core::clone::Clone + ::core::cmp::PartialEq);
                generics.make_where_clause().predicates.push(own);
            }
        }
    }
    generics
}

/// Builds the variant that `__tag` names. Among variants with fields, those without come from a
/// table, because a jump on the tag is hard to predict.
fn unpack_variant(shapes: &[Shape]) -> TokenStream {
    let build = |shape: &Shape| shape.with(shape.fields.iter().map(Field::unpack));
    let is_bare = |shape: &&Shape| shape.fields.is_empty();
    let bare = shapes.iter().filter(is_bare).count();
    let tagged = (0u64..).zip(shapes);
    let (arms, otherwise): (Vec<_>, _) = match shapes.iter().find(is_bare) {
        Some(filler) if (2..shapes.len()).contains(&bare) => {
            let table = shapes
                .iter()
                .map(|s| build(if is_bare(&s) { s } else { filler }));
            let arms = tagged.filter(|(_, shape)| !is_bare(shape)).collect();
            (
                arms,
                quote!(::core::clone::Clone::clone(&(&[#(#table),*])[__tag as ::core::primitive::usize])),
            )
        }
        _ => {
            let last = shapes.len() - 1;
            (tagged.take(last).collect(), build(&shapes[last]))
        }
    };
    let arms = arms.into_iter().map(|(tag, shape)| {
        let value = build(shape);
        quote!(#tag => #value,)
    });
    quote!(match __tag { #(#arms)* _ => #otherwise })
}

pub fn derive(mut input: syn::DeriveInput) -> syn::Result<TokenStream> {
    Ungroup.visit_derive_input_mut(&mut input);
    let shapes = shapes(&input, "pack")?;
    let name = &input.ident;
    let Some((last, others)) = shapes.split_last() else {
        let message = "an enum with no variant has no value to pack";
        return Err(syn::Error::new(name.span(), message));
    };
    let mut generics = bounded(&input, &shapes, &quote!(__fsm_check::Pack));
    if input.generics.type_params().next().is_some() {
        let clause = generics.make_where_clause();
        clause.predicates.push(syn::parse_quote! {
            Self: ::core::clone::Clone + ::core::cmp::PartialEq
                + ::core::marker::Send + ::core::marker::Sync
        });
    }
    let (parameters, arguments, clause) = generics.split_for_impl();

    // Where fields make the length vary anyway, the first variants take the tags that are spare.
    let tag_bits = shapes.len().next_power_of_two().trailing_zeros();
    let has_fields = shapes.iter().any(|shape| !shape.fields.is_empty());
    let short_tags = u64::from(has_fields) * ((1 << tag_bits) - shapes.len() as u64);
    let tags: Vec<u64> = (0..shapes.len() as u64).collect();
    let paths = shapes.iter().map(|shape| &shape.path);
    let packs = shapes.iter().map(|shape| shape.arm(Field::pack));
    let unpack = unpack_variant(&shapes);
    let copies = shapes.iter().map(Shape::copy_arm);
    let sames = shapes
        .iter()
        .filter(|s| !s.fields.is_empty())
        .map(Shape::same_arm);
    let same_variant = (!others.is_empty())
        .then(|| quote!(::core::mem::discriminant(self) == ::core::mem::discriminant(__other) &&));
    let in_all_fields = |constant: TokenStream| {
        let fields = shapes.iter().flat_map(|shape| &shape.fields);
        let each = fields.map(|field| match (&field.via, field.as_trait("Pack")) {
            (Some(_), _) => quote!(false),
            (None, packed) => quote!(#packed::#constant),
        });
        quote!(const #constant: ::core::primitive::bool = true #(&& #each)*;)
    };
    let (plain, flat) = (in_all_fields(quote!(PLAIN)), in_all_fields(quote!(FLAT)));
    let widths = shapes.iter().flat_map(|shape| &shape.fields).map(|field| {
        match (
            others.is_empty() && field.max.is_none() && field.via.is_none(),
            field.as_trait("Pack"),
        ) {
            (true, packed) => quote!(#packed::WIDTH),
            (false, _) => quote!(__fsm_check::__derive::VARIABLE),
        }
    });
    let unpack_over = if others.is_empty() {
        let arm = last.arm(Field::unpack_over);
        quote!(match self { #arm })
    } else {
        // A variant that stays keeps what its fields have allocated.
        let arms = shapes
            .iter()
            .zip(&tags)
            .filter(|(shape, _)| !shape.fields.is_empty());
        let arms = arms.map(|(shape, tag)| {
            let (path, arm) = (&shape.path, shape.arm(Field::unpack_over));
            quote!(#path { .. } if __tag == #tag => return match self { #arm _ => {} },)
        });
        quote! {
            if const { ::core::mem::needs_drop::<Self>() } {
                let __again = ::core::clone::Clone::clone(__bits);
                let __tag = __bits.take_tag(#tag_bits, #short_tags);
                match self { #(#arms)* _ => *__bits = __again }
            }
            *self = __fsm_check::Pack::unpack(__bits);
        }
    };

    // The tag has a match of its own, which compiles to a load rather than a jump.
    with_crate(
        &input,
        "pack",
        quote! {
            #[automatically_derived]
            impl #parameters __fsm_check::Pack for #name #arguments #clause {
                #plain
                #flat
                const WIDTH: ::core::primitive::u32 = __fsm_check::__derive::total_width(&[#tag_bits #(, #widths)*]);

                #[inline(always)]
                fn pack(&self, __bits: &mut __fsm_check::__derive::Writer<'_>) {
                    __bits.put_tag(match self { #(#paths { .. } => #tags,)* }, #tag_bits, #short_tags);
                    match self { #(#packs)* }
                }

                #[inline(always)]
                fn unpack(__bits: &mut __fsm_check::__derive::Reader<'_>) -> Self {
                    let __tag = __bits.take_tag(#tag_bits, #short_tags);
                    #unpack
                }

                #[inline(always)]
                #[allow(unreachable_patterns)]
                fn unpack_over(&mut self, __bits: &mut __fsm_check::__derive::Reader<'_>) {
                    #unpack_over
                }

                #[inline]
                #[allow(unreachable_patterns, unused_parens)]
                fn compare(&self, __other: &Self, __how: &mut __fsm_check::__derive::Comparison<'_>) -> ::core::primitive::bool {
                    #same_variant (match (self, __other) { #(#sames)* _ => true })
                }

                #[inline]
                #[allow(unreachable_patterns)]
                fn copy_from(&mut self, __source: &Self) {
                    if ::core::mem::needs_drop::<Self>() {
                        match (self, __source) {
                            #(#copies)*
                            (__own, _) => ::core::clone::Clone::clone_from(__own, __source),
                        }
                    } else {
                        ::core::clone::Clone::clone_from(self, __source);
                    }
                }
            }
        },
    )
}

pub fn derive_enumerate(mut input: syn::DeriveInput) -> syn::Result<TokenStream> {
    Ungroup.visit_derive_input_mut(&mut input);
    if let syn::Data::Enum(data) = &mut input.data {
        let is_mark = |attr: &syn::Attribute| {
            let alias = attr
                .parse_args::<syn::MetaNameValue>()
                .map(|alias| alias.value);
            matches!(alias, Ok(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. })) if text.value() == crate::EXPIRY_ALIAS)
        };
        let variants = std::mem::take(&mut data.variants).into_iter();
        data.variants = variants
            .filter(|variant| !variant.attrs.iter().any(is_mark))
            .collect();
    }
    let shapes = shapes(&input, "enumerate")?;
    let name = &input.ident;
    let bound = quote!(__fsm_check::Enumerate + ::core::clone::Clone);
    let generics = bounded(&input, &shapes, &bound);
    let (parameters, arguments, clause) = generics.split_for_impl();
    let loops = shapes.iter().map(|shape| {
        let names = shape.names("own");
        let value = shape.with(
            names
                .iter()
                .map(|n| quote!(::core::clone::Clone::clone(#n))),
        );
        let fields = shape.fields.iter().zip(&names).rev();
        fields.fold(quote!(__all.push(#value);), |body, (field, name)| {
            let (ty, listed) = (&field.ty, field.as_trait("Enumerate"));
            let values = match &field.max {
                Some(max) => quote!(__fsm_check::__derive::up_to::<#ty>(#max)),
                None => quote!(#listed::values()),
            };
            quote!(for #name in &#values { #body })
        })
    });
    with_crate(
        &input,
        "enumerate",
        quote! {
            #[automatically_derived]
            impl #parameters __fsm_check::Enumerate for #name #arguments #clause {
                #[allow(unused_mut)]
                fn values() -> ::std::vec::Vec<Self> {
                    let mut __all = ::std::vec::Vec::new();
                    #(#loops)*
                    __all
                }
            }
        },
    )
}
