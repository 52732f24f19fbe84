//! Parses a declaration, and leaves out what `#[cfg]` removes.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser as _};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, Expr, Field, FieldValue, Generics, Ident, ItemEnum, ItemStruct, LitStr, Pat,
    Result, Token, Type, Visibility, braced, bracketed, parse_quote, token,
};

use super::cfg::Conditions;
use super::in_state::StateTests;
use super::mentions::mentions;
use super::syntax::{
    Action, Alphabet, Declaration, Deed, Delay, Kind, Labels, Limits, Line, Next, Row, Scope,
    State, States, Target, Trigger,
};
use crate::fragments::Ungroup;

mod keyword {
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
    tests: StateTests,
    is_chart: bool,
    lacks_events: bool,
    allows_unreachable: bool,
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

    fn table(&mut self, input: ParseStream) -> Result<Vec<Line>> {
        if let Some((TokenTree::Group(lines), _)) = input.cursor().token_tree()
            && let Some(replaced) = self.tests.replace(lines.stream())
        {
            input.parse::<TokenTree>()?;
            let mut rebuilt = proc_macro2::Group::new(lines.delimiter(), replaced);
            rebuilt.set_span(lines.span());
            return (|input: ParseStream| self.list::<_, Token![;]>(input, Self::line))
                .parse2(rebuilt.into_token_stream());
        }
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
                targets: self.targets(input)?,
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
        // A name follows these words, so they are not the states of rows.
        let Some(word) = ["default", "timer", "output"]
            .into_iter()
            .find(|word| is_word(input, word) && input.peek2(Ident))
        else {
            return self.row(input, labels).map(|row| Line::Row(row.into()));
        };
        input.call(Ident::parse_any)?;
        self.is_chart = true;
        if word == "output" {
            let (holder, _, pattern) = (
                input.parse()?,
                input.parse::<Token![+]>()?,
                self.pattern(input)?.into(),
            );
            return Ok(Line::Output {
                holder,
                pattern,
                actions: self.actions(input)?,
            });
        }
        let state = self.pattern(input)?.into();
        if word == "default" {
            let (actions, _) = (self.actions(input)?, input.parse::<Token![=>]>()?);
            return Ok(Line::Default {
                state,
                actions,
                targets: self.targets(input)?,
                labels,
            });
        }
        let (_, event) = (
            input.parse::<Token![/]>()?,
            input.call(syn::Path::parse_mod_style)?,
        );
        if !is_word(input, "after") && !is_word(input, "every") {
            return Err(input.error(
                "a timer reads `timer State / Event after 5s;`, with an event that has no fields",
            ));
        }
        Ok(Line::Timer {
            state,
            event,
            delay: Delay::parse(input, |input| self.expr(input))?,
        })
    }

    fn row(&mut self, input: ParseStream, labels: Labels) -> Result<Row> {
        let source = self.pattern(input)?;
        let (mut head, mut triggers) = (source.to_token_stream(), Vec::new());
        let mut more = input.parse::<Option<Token![+]>>()?.is_some();
        if !(more || input.peek(token::Bracket) || input.peek(Token![/]) || input.peek(Token![=>]))
        {
            return Err(
                input.error("expected `+`; a row reads `State + Event [guard] / actions => Next;`")
            );
        }
        self.is_chart |= !more;
        while more {
            self.trigger(input, &mut head, &mut triggers)?;
            more = input.parse::<Option<Token![|]>>()?.is_some();
        }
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
        Ok(Row {
            head,
            labels,
            source,
            triggers,
            guard,
            actions,
            next,
        })
    }

    fn trigger(
        &mut self,
        input: ParseStream,
        head: &mut TokenStream,
        triggers: &mut Vec<Trigger>,
    ) -> Result<()> {
        let has_time = input.peek2(syn::Lit)
            || input.peek2(token::Paren)
            || input.peek2(token::Group)
            || input.peek2(Ident)
            || input.peek2(Token![self]);
        if (is_word(input, "after") || is_word(input, "every")) && has_time {
            let pattern = input
                .peek2(token::Paren)
                .then(|| Pat::parse_single(&input.fork()).ok())
                .flatten();
            let delay = match (Delay::parse(&input.fork(), |input| input.parse()), pattern) {
                (Err(_), Some(_)) => None,
                (_, pattern) => Some((Delay::parse(input, |input| self.expr(input))?, pattern)),
            };
            if let Some((delay, pattern)) = delay {
                delay.word.to_tokens(head);
                triggers.push(Trigger::Timer(delay.into(), pattern));
                return Ok(());
            }
        }
        let mut pattern = Pat::parse_single(input)?;
        self.conditions.visit_pat_mut(&mut pattern);
        Ungroup.visit_pat_mut(&mut pattern);
        pattern.to_tokens(head);
        triggers.extend(
            super::pattern::alternatives(&pattern)
                .into_iter()
                .cloned()
                .map(Trigger::Event),
        );
        Ok(())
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
        let deed = if input.peek(token::Brace) {
            let mut block = input.parse()?;
            Ungroup.visit_block_mut(&mut block);
            SameSelf(&mut self.this).visit_block_mut(&mut block);
            Deed::Block(block)
        } else if is_word(input, "raise")
            && (input.peek2(Ident)
                || input.peek2(syn::Lit)
                || input.peek2(Token![self])
                || input.peek2(token::Group))
        {
            input.parse::<Ident>()?;
            self.is_chart = true;
            Deed::Raise(self.expr(input)?)
        } else {
            Deed::Emit(self.expr(input)?)
        };
        let condition = match input.parse::<Option<Token![if]>>()? {
            Some(_) => Some(self.expr(input)?),
            None => None,
        };
        Ok(Action { deed, condition })
    }

    fn next(&mut self, input: ParseStream, actions: &[Action]) -> Result<Next> {
        if input.parse::<Option<keyword::stay>>()?.is_some() {
            return Ok(Next::Stay);
        }
        if input.peek(keyword::ignore) || input.peek(keyword::reject) {
            let word: Ident = input.parse()?;
            if !actions.is_empty() {
                return Err(has_no_actions(&word));
            }
            return Ok(if word == "ignore" {
                Next::Stay
            } else {
                Next::Reject(self.expr(input)?)
            });
        }
        // Alone, or with fields, these words are states.
        let has_operand = input.peek2(Ident) || input.peek2(token::Group);
        let has_value = has_operand
            || input.peek2(syn::Lit)
            || input.peek2(token::Paren)
            || input.peek2(Token![self])
            || input.peek2(Token![*]);
        let scope = match () {
            () if is_word(input, "pass") && has_value => {
                input.parse::<Ident>()?;
                self.is_chart = true;
                return self.expr(input).map(Next::Pass);
            }
            () if is_word(input, "reenter") && has_operand => Scope::Reenter,
            () if is_word(input, "within") && has_operand => Scope::Within,
            () => Scope::Plain,
        };
        if scope != Scope::Plain {
            input.parse::<Ident>()?;
            self.is_chart = true;
        }
        Ok(Next::Go(self.targets(input)?, scope))
    }

    fn targets(&mut self, input: ParseStream) -> Result<Vec<Target>> {
        let mut targets = vec![self.target(input)?];
        while input.parse::<Option<Token![&]>>()?.is_some() {
            targets.push(self.target(input)?);
            self.is_chart = true;
        }
        Ok(targets)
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

fn is_word(input: ParseStream, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(next, _)| next == word)
}

fn has_no_actions(word: &Ident) -> Error {
    Error::new(
        word.span(),
        format!("a row that ends in `{word}` has no actions; did you mean `stay`?"),
    )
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

/// No word is reserved: `defer` is a state and `after(…)` an event wherever they can be.
fn settle_words(row: &mut Row, states: &[State], events: &Alphabet) -> Result<()> {
    fn declares(states: &[State], name: &Ident) -> bool {
        states
            .iter()
            .any(|state| state.name == *name || declares(&state.children, name))
    }
    if let Next::Go(targets, Scope::Plain) = &row.next
        && let [Target { name, fields }] = &targets[..]
        && name == "defer"
        && fields.is_empty()
        && !declares(states, name)
    {
        if !row.actions.is_empty() {
            return Err(has_no_actions(name));
        }
        row.next = Next::Defer;
    }
    for trigger in &mut row.triggers {
        if let Trigger::Timer(delay, Some(pattern)) = trigger
            && events.item().is_none_or(|item| {
                item.variants
                    .iter()
                    .any(|variant| variant.ident == delay.word)
            })
        {
            *trigger = Trigger::Event(pattern.clone());
        }
    }
    Ok(())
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
