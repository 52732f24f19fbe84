//! Parses a declaration, and leaves out what `#[cfg]` removes.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, Expr, Field, Generics, Ident, ItemEnum, ItemStruct, Pat, Result, Token, Type,
    Visibility, braced, parse_quote, token,
};

use super::cfg::Conditions;
use super::in_state::StateTests;
use super::mentions::mentions;
use super::parse_lines::settle_words;
use super::{Alphabet, Declaration, Kind, Limits, Line, Next, State, States};
use crate::fragments::Ungroup;

pub mod keyword {
    syn::custom_keyword!(contains);
    syn::custom_keyword!(entry);
    syn::custom_keyword!(events);
    syn::custom_keyword!(exit);
    syn::custom_keyword!(ignore);
    syn::custom_keyword!(limits);
    syn::custom_keyword!(outputs);
    syn::custom_keyword!(regions);
    syn::custom_keyword!(holds);
    syn::custom_keyword!(reject);
    syn::custom_keyword!(start);
    syn::custom_keyword!(states);
    syn::custom_keyword!(stay);
    syn::custom_keyword!(table);
}

#[derive(Default)]
pub struct Parser {
    pub conditions: Conditions,
    pub(super) tests: StateTests,
    pub(super) is_chart: bool,
    lacks_events: bool,
    allows_unreachable: bool,
    pub(super) this: Option<Ident>,
}

fn set_once<T>(slot: Option<&mut Option<T>>, value: T, word: &Ident) -> Result<()> {
    match slot.and_then(|slot| slot.replace(value)) {
        Some(_) => Err(Error::new(
            word.span(),
            format!("`{word}` is declared twice"),
        )),
        None => Ok(()),
    }
}

impl Parser {
    /// Gives `None` if `#[cfg]` removes the struct, and the whole machine with it.
    pub fn declaration(
        &mut self,
        core: TokenTree,
        input: ParseStream,
    ) -> Result<Option<Declaration>> {
        let mut machine: ItemStruct = input.parse()?;
        if !self.conditions.keep(&mut machine.attrs) {
            return input.parse::<TokenStream>().map(|_| None);
        }
        self.conditions.visit_item_struct_mut(&mut machine);
        Ungroup.visit_item_struct_mut(&mut machine);
        let (mut states, mut events, mut outputs, mut rejection, mut table) =
            (None, None, None, None, None);
        let mut limits = None;
        while !input.is_empty() {
            let (attrs, vis) = (
                self.conditions.attributes(input)?,
                input.parse::<Visibility>()?,
            );
            let (kept, attrs) = (attrs.is_some(), attrs.unwrap_or_default());
            let word = input.fork().parse::<Ident>();
            let next = input.lookahead1();
            if next.peek(keyword::states) {
                set_once(
                    kept.then_some(&mut states),
                    self.states(input, attrs, vis)?,
                    &word?,
                )?;
            } else if next.peek(keyword::events) {
                let (item, is_whole) = self.alphabet(input, &attrs, &vis)?;
                self.lacks_events |= !is_whole;
                set_once(kept.then_some(&mut events), item, &word?)?;
            } else if next.peek(keyword::outputs) {
                let (item, _) = self.alphabet(input, &attrs, &vis)?;
                set_once(kept.then_some(&mut outputs), item, &word?)?;
            } else if next.peek(keyword::table) {
                let word: Ident = input.parse()?;
                self.allows_unreachable |= attrs.iter().any(|attr| {
                    attr.path().is_ident("allow")
                        && attr
                            .parse_args::<Ident>()
                            .is_ok_and(|lint| lint == "unreachable")
                });
                set_once(
                    kept.then_some(&mut table),
                    (word.clone(), self.table(input)?),
                    &word,
                )?;
            } else if next.peek(keyword::limits) {
                set_once(kept.then_some(&mut limits), parse_limits(input)?, &word?)?;
            } else if next.peek(Token![type]) {
                input.parse::<Token![type]>()?;
                let (name, generics): (Ident, Generics) = (input.parse()?, input.parse()?);
                input.parse::<Token![=]>()?;
                let mut existing: Type = input.parse()?;
                Ungroup.visit_type_mut(&mut existing);
                input.parse::<Token![;]>()?;
                let alphabet = Alphabet::Existing(generics, existing.clone().into());
                match name.to_string().as_str() {
                    "Event" => set_once(kept.then_some(&mut events), alphabet, &name)?,
                    "Output" => set_once(kept.then_some(&mut outputs), alphabet, &name)?,
                    "Rejection" => set_once(kept.then_some(&mut rejection), existing, &name)?,
                    _ => {
                        return Err(Error::new(
                            name.span(),
                            "expected `Event`, `Output` or `Rejection`",
                        ));
                    }
                }
            } else {
                return Err(next.error());
            }
        }
        let name = machine.ident.clone();
        let missing = |what: &str| Error::new(name.span(), format!("`{name}` needs {what}"));
        let states = states.ok_or_else(|| missing("`states Name { … }`"))?;
        let events = events.ok_or_else(|| missing("`events Name { … }` or `type Event = …;`"))?;
        let (table, mut lines) = table.ok_or_else(|| missing("`table { … }`"))?;
        let outputs =
            outputs.unwrap_or_else(|| Alphabet::Existing(Generics::default(), parse_quote!(())));
        let mut defers = false;
        for line in &mut lines {
            if let Line::Row(row) = line {
                settle_words(row, &states.outermost, &events)?;
                defers |= matches!(row.next, Next::Defer);
                self.is_chart |= row.triggers.iter().any(|trigger| trigger.delay().is_some());
            }
        }
        Ok(Some(Declaration {
            core,
            machine,
            states,
            events,
            outputs,
            rejection,
            this: self
                .this
                .take()
                .unwrap_or_else(|| Ident::new("self", table.span())),
            table,
            lines,
            limits: limits.unwrap_or_default(),
            is_chart: self.is_chart || defers || !self.tests.0.is_empty(),
            tests: std::mem::take(&mut self.tests),
            defers,
            lacks_events: self.lacks_events,
            allows_unreachable: self.allows_unreachable,
        }))
    }

    /// Parses from the word `events` or `outputs` on, as an enum, and says whether all of it is compiled.
    fn alphabet(
        &mut self,
        input: ParseStream,
        attrs: &[Attribute],
        vis: &Visibility,
    ) -> Result<(Alphabet, bool)> {
        let mut tokens = quote!(#(#attrs)* #vis);
        Token![enum](input.parse::<Ident>()?.span()).to_tokens(&mut tokens);
        loop {
            let tree: TokenTree = input.parse()?;
            tree.to_tokens(&mut tokens);
            if matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace) {
                break;
            }
        }
        let mut item: ItemEnum = syn::parse2(tokens)?;
        let written = item.variants.len();
        self.conditions.visit_item_enum_mut(&mut item);
        Ungroup.visit_item_enum_mut(&mut item);
        let is_whole = item.variants.len() == written;
        Ok((Alphabet::Declared(item.into()), is_whole))
    }

    /// Parses `{ item, item }`, and keeps the items that are compiled.
    pub(super) fn list<T, Separator: Parse>(
        &mut self,
        input: ParseStream,
        item: fn(&mut Self, ParseStream, Vec<Attribute>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (list, mut items);
        braced!(list in input);
        items = Vec::new();
        while !list.is_empty() {
            match self.conditions.attributes(&list)? {
                Some(attrs) => items.push(item(self, &list, attrs)?),
                None => {
                    item(self, &list, Vec::new())?;
                    self.allows_unreachable = true;
                }
            }
            if !list.is_empty() {
                list.parse::<Separator>()?;
            }
        }
        Ok(items)
    }

    fn states(
        &mut self,
        input: ParseStream,
        attrs: Vec<Attribute>,
        vis: Visibility,
    ) -> Result<States> {
        let word = input.parse()?;
        let (name, mut generics): (Ident, Generics) = (input.parse()?, input.parse()?);
        generics.where_clause = input.parse()?;
        let outermost = self.children(input, &name)?;
        Ok(States {
            attrs,
            vis,
            word,
            name,
            generics,
            outermost,
        })
    }

    fn children(&mut self, input: ParseStream, owner: &Ident) -> Result<Vec<State>> {
        let children = self.list::<_, Token![,]>(input, Self::state)?;
        if children.iter().all(|child| child.kind.is_history()) {
            return Err(Error::new(
                owner.span(),
                format!("`{owner}` needs at least one state"),
            ));
        }
        Ok(children)
    }

    fn state(&mut self, input: ParseStream, attrs: Vec<Attribute>) -> Result<State> {
        let mut kind = history(input)?.unwrap_or(Kind::Plain);
        if input.parse::<Option<Token![final]>>()?.is_some() {
            kind = Kind::Final;
        }
        let name: Ident = input.parse()?;
        if input.peek(token::Paren) {
            return Err(input.error(format!(
                "a state's fields need names, as in `{name} {{ count: u32 }}`"
            )));
        }
        let fields = if input.peek(token::Brace) {
            self.fields(input)?
        } else {
            Vec::new()
        };
        let (mut children, mut machine) = (Vec::new(), None);
        if input.peek(keyword::contains)
            || input.peek(keyword::regions)
            || input.peek(keyword::holds)
        {
            let word: Ident = input.parse()?;
            if kind == Kind::Final {
                return Err(Error::new(
                    name.span(),
                    "a final state has nothing inside it",
                ));
            }
            if word == "holds" {
                machine = Some(self.submachine(input)?);
            } else {
                children = self.children(input, &name)?;
                kind = if word == "regions" {
                    Kind::Parallel
                } else {
                    kind
                };
            }
        }
        self.is_chart |= !matches!(kind, Kind::Plain | Kind::Final)
            || machine.is_some()
            || children.iter().any(|child| child.kind == Kind::Final);
        Ok(State {
            attrs,
            kind,
            name,
            fields,
            children,
            machine,
        })
    }

    fn fields(&mut self, input: ParseStream) -> Result<Vec<Field>> {
        let (list, mut fields);
        braced!(list in input);
        fields = Vec::new();
        while !list.is_empty() {
            let mut field = Field::parse_named(&list)?;
            if list.peek(Token![=]) {
                field.default = Some((list.parse()?, list.parse()?));
            }
            Ungroup.visit_type_mut(&mut field.ty);
            if let Some((_, default)) = &mut field.default {
                self.tidy(default);
                self.is_chart = true;
            }
            fields.extend(self.conditions.keep(&mut field.attrs).then_some(field));
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        Ok(fields)
    }

    /// `Type = value`, or the name of a unit struct.
    fn submachine(&mut self, input: ParseStream) -> Result<(Type, Expr)> {
        let mut ty: Type = input.parse()?;
        Ungroup.visit_type_mut(&mut ty);
        let value = match input.parse::<Option<Token![=]>>()? {
            Some(_) => self.expr(input)?,
            None => syn::parse2(ty.to_token_stream()).map_err(|_| {
                Error::new_spanned(
                    &ty,
                    "give the sub-machine's value, as in `holds Door = self.door`",
                )
            })?,
        };
        Ok((ty, value))
    }

    pub(super) fn pattern(&mut self, input: ParseStream) -> Result<Pat> {
        let mut pattern = Pat::parse_multi(input)?;
        self.conditions.visit_pat_mut(&mut pattern);
        Ungroup.visit_pat_mut(&mut pattern);
        Ok(pattern)
    }

    pub(super) fn expr(&mut self, input: ParseStream) -> Result<Expr> {
        let mut expr = input.parse()?;
        self.tidy(&mut expr);
        Ok(expr)
    }

    pub(super) fn tidy(&mut self, expr: &mut Expr) {
        Ungroup.visit_expr_mut(expr);
        SameSelf(&mut self.this).visit_expr_mut(expr);
    }
}

/// Parses `history` or `deep history`, unless that is the name of a state.
fn history(input: ParseStream) -> Result<Option<Kind>> {
    for (words, kind) in [
        (&["history"][..], Kind::ShallowHistory),
        (&["deep", "history"], Kind::DeepHistory),
    ] {
        let ahead = input.fork();
        let has_words = words
            .iter()
            .all(|word| ahead.parse::<Ident>().is_ok_and(|next| next == word));
        let is_keyword = ahead.peek(keyword::contains)
            || ahead.peek(keyword::regions)
            || ahead.peek(keyword::holds);
        if has_words && ahead.parse::<Ident>().is_ok() {
            if ahead.is_empty() || ahead.peek(Token![,]) {
                return words
                    .iter()
                    .try_for_each(|_| input.parse::<Ident>().map(drop))
                    .map(|()| Some(kind));
            }
            if !is_keyword {
                return Err(ahead
                    .error("a history is only a name: it has no fields, and nothing inside it"));
            }
        }
    }
    Ok(None)
}

fn parse_limits(input: ParseStream) -> Result<Limits> {
    let (list, mut limits);
    input.parse::<keyword::limits>()?;
    braced!(list in input);
    limits = Limits::default();
    while !list.is_empty() {
        let (name, _, value): (Ident, Token![:], syn::LitInt) =
            (list.parse()?, list.parse()?, list.parse()?);
        let (slot, most) = match name.to_string().as_str() {
            // `serde` stores arrays of at most 32.
            "deferred" => (&mut limits.deferred, 32),
            "raised" => (&mut limits.raised, 4096),
            "chain" => (&mut limits.chain, 1 << 30),
            _ => {
                return Err(Error::new(
                    name.span(),
                    "expected `deferred`, `raised` or `chain`",
                ));
            }
        };
        *slot = value.base10_parse()?;
        if !(1..=most).contains(slot) {
            return Err(Error::new(
                value.span(),
                format!("`{name}` must be from 1 to {most}"),
            ));
        }
        list.parse::<Option<Token![,]>>()?;
    }
    Ok(limits)
}

/// Gives every `self` the hygiene of the first, as the rows may come from several macros.
pub struct SameSelf<'a>(pub &'a mut Option<Ident>);

impl VisitMut for SameSelf<'_> {
    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if expr.path.is_ident("self") {
            let own = &mut expr.path.segments[0].ident;
            let first = self.0.get_or_insert_with(|| own.clone());
            own.set_span(first.span().located_at(own.span()));
        }
        visit_mut::visit_expr_path_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        if self.0.is_none() {
            let found = mentions(
                call.tokens.clone(),
                &Ident::new("self", proc_macro2::Span::call_site()),
            );
            *self.0 = found.into_iter().next().map(|mention| mention.name);
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
