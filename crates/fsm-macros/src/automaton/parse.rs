//! Parses a declaration, and leaves out what `#[cfg]` removes.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, Expr, FieldValue, FieldsNamed, Generics, Ident, ItemEnum, ItemStruct, LitStr,
    Pat, Result, Token, Type, Visibility, braced, bracketed, parse_quote, token,
};

use super::cfg::Conditions;
use super::mentions::mentions;
use super::syntax::{
    Action, Alphabet, Declaration, Labels, Line, Next, Removed, Row, State, States, Target,
};
use crate::fragments::Ungroup;

mod keyword {
    syn::custom_keyword!(contains);
    syn::custom_keyword!(entry);
    syn::custom_keyword!(events);
    syn::custom_keyword!(exit);
    syn::custom_keyword!(ignore);
    syn::custom_keyword!(outputs);
    syn::custom_keyword!(reject);
    syn::custom_keyword!(start);
    syn::custom_keyword!(states);
    syn::custom_keyword!(stay);
    syn::custom_keyword!(table);
}

#[derive(Default)]
pub struct Parser {
    pub conditions: Conditions,
    removed: Removed,
    this: Option<Ident>,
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
                self.removed.events |= !is_whole;
                set_once(kept.then_some(&mut events), item, &word?)?;
            } else if next.peek(keyword::outputs) {
                let (item, _) = self.alphabet(input, &attrs, &vis)?;
                set_once(kept.then_some(&mut outputs), item, &word?)?;
            } else if next.peek(keyword::table) {
                let word: Ident = input.parse()?;
                set_once(
                    kept.then_some(&mut table),
                    (word.clone(), self.table(input)?),
                    &word,
                )?;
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
        let (table, lines) = table.ok_or_else(|| missing("`table { … }`"))?;
        let outputs =
            outputs.unwrap_or_else(|| Alphabet::Existing(Generics::default(), parse_quote!(())));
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
            removed: std::mem::take(&mut self.removed),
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
    fn list<T, Separator: Parse>(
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
                    self.removed.states_or_rows = true;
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
        if children.is_empty() {
            return Err(Error::new(
                owner.span(),
                format!("`{owner}` needs at least one state"),
            ));
        }
        Ok(children)
    }

    fn state(&mut self, input: ParseStream, attrs: Vec<Attribute>) -> Result<State> {
        let is_final = input.parse::<Option<Token![final]>>()?.is_some();
        let name: Ident = input.parse()?;
        if input.peek(token::Paren) {
            return Err(input.error(format!(
                "a state's fields need names, as in `{name} {{ count: u32 }}`"
            )));
        }
        let mut fields = Vec::new();
        if input.peek(token::Brace) {
            let mut named: FieldsNamed = input.parse()?;
            self.conditions.visit_fields_named_mut(&mut named);
            Ungroup.visit_fields_named_mut(&mut named);
            fields.extend(named.named);
        }
        let children = match input.parse::<Option<keyword::contains>>()? {
            Some(_) => self.children(input, &name)?,
            None => Vec::new(),
        };
        Ok(State {
            attrs,
            is_final,
            name,
            fields,
            children,
        })
    }

    fn table(&mut self, input: ParseStream) -> Result<Vec<Line>> {
        self.list::<_, Token![;]>(input, Self::line)
    }

    fn line(&mut self, input: ParseStream, attrs: Vec<Attribute>) -> Result<Line> {
        let labels = labels(&attrs)?;
        if input.peek(keyword::start) {
            let (word, actions) = (input.parse()?, self.actions(input)?);
            input.parse::<Token![=>]>()?;
            return Ok(Line::Start {
                word,
                actions,
                target: self.target(input)?,
            });
        }
        if input.peek(keyword::entry) || input.peek(keyword::exit) {
            let (word, state) = (input.parse()?, Box::new(self.pattern(input)?));
            if !input.peek(Token![/]) {
                return Err(input.error("expected `/` and an action"));
            }
            return Ok(Line::Hook {
                word,
                state,
                actions: self.actions(input)?,
                labels,
            });
        }
        let source = self.pattern(input)?;
        if input.parse::<Option<Token![+]>>()?.is_none() {
            return Err(
                input.error("expected `+`; a row reads `State + Event [guard] / actions => Next;`")
            );
        }
        let event = self.pattern(input)?;
        if input.peek(Token![if]) {
            return Err(
                input.error("a guard stands in square brackets: `State + Event [guard] => Next;`")
            );
        }
        let mut guard = None;
        if input.peek(token::Bracket) {
            let inside;
            bracketed!(inside in input);
            guard = Some(self.expr(&inside)?);
        }
        let actions = self.actions(input)?;
        input.parse::<Token![=>]>()?;
        let next = self.next(input, &actions)?;
        if input.peek(Token![/]) {
            return Err(
                input.error("actions stand before the arrow: `State + Event / actions => Next;`")
            );
        }
        Ok(Line::Row(Box::new(Row {
            labels,
            source,
            event,
            guard,
            actions,
            next,
        })))
    }

    fn pattern(&mut self, input: ParseStream) -> Result<Pat> {
        let mut pattern = Pat::parse_multi(input)?;
        self.conditions.visit_pat_mut(&mut pattern);
        Ungroup.visit_pat_mut(&mut pattern);
        Ok(pattern)
    }

    fn expr(&mut self, input: ParseStream) -> Result<Expr> {
        let mut expr = input.parse()?;
        self.tidy(&mut expr);
        Ok(expr)
    }

    fn tidy(&mut self, expr: &mut Expr) {
        Ungroup.visit_expr_mut(expr);
        SameSelf(&mut self.this).visit_expr_mut(expr);
    }

    fn actions(&mut self, input: ParseStream) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        let mut more = input.parse::<Option<Token![/]>>()?.is_some();
        while more {
            let kept = self.conditions.attributes(input)?.is_some();
            let action = self.action(input)?;
            actions.extend(kept.then_some(action));
            more = input.parse::<Option<Token![,]>>()?.is_some();
        }
        Ok(actions)
    }

    fn action(&mut self, input: ParseStream) -> Result<Action> {
        if input.peek(token::Brace) {
            let mut block = input.parse()?;
            Ungroup.visit_block_mut(&mut block);
            SameSelf(&mut self.this).visit_block_mut(&mut block);
            return Ok(Action::Block(block));
        }
        let output = self.expr(input)?.into();
        let condition = match input.parse::<Option<Token![if]>>()? {
            Some(_) => Some(self.expr(input)?.into()),
            None => None,
        };
        Ok(Action::Emit { output, condition })
    }

    fn next(&mut self, input: ParseStream, actions: &[Action]) -> Result<Next> {
        if input.parse::<Option<keyword::stay>>()?.is_some() {
            return Ok(Next::Stay);
        }
        if input.peek(keyword::ignore) || input.peek(keyword::reject) {
            let word: Ident = input.parse()?;
            if !actions.is_empty() {
                return Err(Error::new(
                    word.span(),
                    format!("a row that ends in `{word}` has no actions; did you mean `stay`?"),
                ));
            }
            return Ok(if word == "ignore" {
                Next::Stay
            } else {
                Next::Reject(self.expr(input)?)
            });
        }
        self.target(input).map(Next::Go)
    }

    fn target(&mut self, input: ParseStream) -> Result<Target> {
        let name = super::pattern::last_name(&input.call(syn::Path::parse_mod_style)?).clone();
        let mut fields = Vec::new();
        if input.peek(token::Brace) {
            let list;
            braced!(list in input);
            while !list.is_empty() && list.parse::<Option<Token![..]>>()?.is_none() {
                let mut field: FieldValue = list.parse()?;
                self.tidy(&mut field.expr);
                fields.extend(self.conditions.keep(&mut field.attrs).then_some(field));
                if !list.is_empty() {
                    list.parse::<Token![,]>()?;
                }
            }
        }
        Ok(Target { name, fields })
    }
}

/// Gives every `self` the hygiene of the first, as the rows may come from several macros.
struct SameSelf<'a>(&'a mut Option<Ident>);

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

fn labels(attrs: &[Attribute]) -> Result<Labels> {
    let mut labels = Labels::default();
    for attr in attrs.iter().filter(|attr| !attr.path().is_ident("doc")) {
        if !attr.path().is_ident("label") {
            return Err(Error::new_spanned(
                attr,
                "a row takes only doc comments, `#[cfg(…)]` and `#[label(…)]`",
            ));
        }
        attr.parse_nested_meta(|meta| {
            let slot = match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("event") => &mut labels.event,
                Some("guard") => &mut labels.guard,
                Some("action") => &mut labels.action,
                _ => return Err(meta.error("expected `event`, `guard` or `action`")),
            };
            *slot = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(labels)
}
