//! Parses the lines of the table.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser as _};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, FieldValue, Ident, LitStr, Pat, Result, Token, braced, bracketed, token,
};

use super::parse::{Parser, SameSelf, keyword};
use super::{
    Action, Alphabet, Deed, Delay, Labels, Line, Next, Row, Scope, State, Target, Trigger,
};
use crate::fragments::Ungroup;

impl Parser {
    pub(super) fn table(&mut self, input: ParseStream) -> Result<Vec<Line>> {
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
            || input.peek2(Token![*])
            || input.peek2(Token![&]);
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

/// No word is reserved: `defer` is a state and `after(…)` an event wherever they can be.
pub fn settle_words(row: &mut Row, states: &[State], events: &Alphabet) -> Result<()> {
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
