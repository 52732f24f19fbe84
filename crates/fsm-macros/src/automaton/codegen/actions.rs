//! Writes actions, and keeps each one's names to itself.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprIf, FieldPat, Ident, Member, Pat, PatIdent, Stmt, StmtMacro, Type, parse_quote,
};

use crate::automaton::model::table::{Effect, Hook};
use crate::automaton::syntax::mentions::{Usage, mentions};
use crate::automaton::syntax::pattern;
use crate::automaton::syntax::{Action, Deed, code, lets};
use crate::automaton::{Machine, private};

/// The name of the sink in a block.
fn out() -> Ident {
    Ident::new("out", Span::call_site())
}

pub fn binds_out<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> bool {
    let mut variables = patterns.into_iter().flat_map(pattern::bindings);
    variables.any(|variable| variable.ident == "out")
}

/// Sends `out.emit(…)` to the sink where the user has a variable `out` of their own.
struct EmitToSink;

impl VisitMut for EmitToSink {
    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        if call.method == "emit"
            && matches!(&*call.receiver, Expr::Path(name) if name.path.is_ident("out"))
        {
            let sink = private("sink");
            call.receiver = parse_quote!(#sink);
        }
        visit_mut::visit_expr_method_call_mut(self, call);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

impl Machine<'_> {
    /// Writes `actions` and then `rest`, which sees the variables of their blocks. `has_out` says
    /// that the user has bound the name `out`.
    pub fn actions(&self, actions: &[Action], has_out: bool, rest: TokenStream) -> TokenStream {
        let (core, sink) = (&self.declaration.core, private("sink"));
        let [Action { deed, condition }, later @ ..] = actions else {
            return rest;
        };
        let own = match deed {
            Deed::Emit(output) => quote!(#core::Sink::<Self::Output>::emit(#sink, #output);),
            Deed::Raise(event) => {
                let queue = private("queue");
                quote!(#core::__macro::Queue::push(#queue, #core::__macro::Input::Event(#event));)
            }
            Deed::Block(block) => {
                let (mut block, mut sinks) = (block.clone(), Vec::new());
                if has_out {
                    EmitToSink.visit_block_mut(&mut block);
                } else {
                    sinks = mentions(block.to_token_stream(), &out());
                    sinks.retain(|mention| mention.usage != Usage::Called);
                }
                let (statements, sinks) = (
                    statements(&block),
                    sinks.first().map(|mention| &mention.name).into_iter(),
                );
                let own = quote!(#(let #sinks = &mut *#sink;)* #statements);
                if condition.is_none() {
                    let later = self.actions(later, has_out || binds_out(lets(&block)), rest);
                    return quote!({ #own #later });
                }
                own
            }
        };
        let (own, later) = (
            only_if(condition.as_ref(), own),
            self.actions(later, has_out, rest),
        );
        quote!(#own #later)
    }

    /// The statements that run `hook` on the state and the sink.
    pub fn hook_body(&self, hook: &Hook) -> TokenStream {
        let mut fields = hook.source.fields.clone();
        fields
            .iter_mut()
            .for_each(|field| OnlyVariables.visit_field_pat_mut(field));
        let copies = self.bind_named_fields(hook, &mut fields);
        let has_out = binds_out(fields.iter().map(|field| &*field.pat));
        let (state, pattern) = (
            private("state"),
            self.layout.active(hook.source.state, &fields),
        );
        let bind = (!fields.is_empty())
            .then(|| quote!(let #pattern = *#state else { ::core::unreachable!() };));
        let actions = self.actions(&hook.actions, has_out, TokenStream::new());
        quote!(#bind #copies #actions)
    }

    /// Adds to `fields` those of the hook's state that its actions name but its pattern does not.
    /// Gives the statements that turn some of those references into values.
    fn bind_named_fields(&self, hook: &Hook, fields: &mut Vec<FieldPat>) -> TokenStream {
        let code = code(&hook.actions);
        let mut copies = TokenStream::new();
        for field in &self.states.nodes[hook.source.state].fields {
            let Some(name) = &field.ident else { continue };
            let is_taken = hook.source.fields.iter().any(|bound| {
                matches!(&bound.member, Member::Named(member) if member == name)
                    || pattern::bindings(&bound.pat)
                        .iter()
                        .any(|variable| variable.ident == *name)
            });
            let mut found = mentions(code.clone(), name);
            found.retain(|mention| match mention.usage {
                Usage::Called => matches!(field.ty, Type::FnPtr(_)),
                Usage::Emits => name != "out",
                _ => true,
            });
            let (Some(first), false) = (found.first(), is_taken) else {
                continue;
            };
            let variable = &first.name;
            let any = |usage: Usage| found.iter().any(|mention| mention.usage == usage);
            let is_primitive = matches!(&field.ty, Type::Path(ty) if !pattern::is_capitalised(pattern::last_name(&ty.path)));
            let as_in_rows = (!is_primitive || any(Usage::Dereferenced))
                .then(|| self.borrow_in_rows(hook, name));
            let borrow = as_in_rows.flatten().unwrap_or_else(|| {
                if !any(Usage::Dereferenced)
                    && (is_primitive || any(Usage::Value) || any(Usage::Called))
                {
                    copies.extend(quote!(let #variable = ::core::clone::Clone::clone(#variable);));
                }
                quote!(ref)
            });
            fields.push(pattern::field(name, quote!(#borrow #variable)));
        }
        copies
    }

    /// `ref` or `ref mut`, if every row that runs `hook` binds `name` so. The hook's code then reads
    /// like theirs, as in `*count += 1`.
    fn borrow_in_rows(&self, hook: &Hook, name: &Ident) -> Option<TokenStream> {
        let mut mutable = None;
        for row in self
            .table
            .rows
            .iter()
            .filter(|_| !self.declaration.is_chart)
        {
            let Effect::Go(target) = &row.effect else {
                continue;
            };
            for arm in row.arms.iter().filter(|arm| arm.seems_live()) {
                let (left, entered) = self.states.path(Some(arm.leaf), target.first().state);
                if if hook.is_entry { entered } else { left }.contains(&hook.source.state) {
                    let mut variables = row.patterns(arm).flat_map(pattern::bindings);
                    let variable = variables.find(|variable| variable.ident == *name)?;
                    variable.by_ref?;
                    *mutable.get_or_insert(true) &= variable.mutability.is_some();
                }
            }
        }
        mutable.map(|mutable| {
            if mutable {
                quote!(ref mut)
            } else {
                quote!(ref)
            }
        })
    }
}

/// Writes `name @ _` for `name`, which rustc refuses if it is a constant: a hook must always match.
struct OnlyVariables;

impl VisitMut for OnlyVariables {
    fn visit_field_pat_mut(&mut self, field: &mut FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        if !pattern::is_surely_binding(pattern) {
            pattern.subpat = Some((Default::default(), parse_quote!(_)));
        }
    }
}

/// `syn` prints the condition with the parentheses that it needs in this place.
fn only_if(condition: Option<&Expr>, body: TokenStream) -> TokenStream {
    let Some(condition) = condition else {
        return body;
    };
    let mut test: ExprIf = parse_quote!(if true {});
    *test.cond = condition.clone();
    test.then_branch
        .stmts
        .push(Stmt::Expr(Expr::Verbatim(body), None));
    test.into_token_stream()
}

/// A block that ends in an output would lose it, so a block has no value.
fn statements(block: &Block) -> TokenStream {
    match &block.stmts[..] {
        [
            body @ ..,
            tail @ (Stmt::Expr(_, None)
            | Stmt::Macro(StmtMacro {
                semi_token: None, ..
            })),
        ] => {
            let has_attributes = tail.to_token_stream().to_string().starts_with('#');
            let value = if has_attributes {
                quote!({ #tail })
            } else {
                quote!(#tail)
            };
            let tail = quote_spanned!(tail.span()=> let _: () = #value;);
            quote!(#(#body)* #tail)
        }
        body => quote!(#(#body)*),
    }
}
